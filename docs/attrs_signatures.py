"""Give the reference the signatures of attrs classes, whose `__init__` is not in the source."""

import inspect
from pkgutil import resolve_name
from typing import Any

import attrs
import griffe


class AttrsSignatures(griffe.Extension):
    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        if not any(each.callable_path.startswith("attrs.") for each in cls.decorators):
            return
        if "__init__" in cls.members or not cls.parent.is_module:
            return
        if not cls.docstring or ">>> " not in cls.docstring.value:
            return  # Only a public class has an example, and other modules may be slow to import.
        real = resolve_name(cls.path)
        fields = {field.alias: field for field in attrs.fields(real)}
        parameters = [griffe.Parameter("self")]
        for name, given in inspect.signature(real).parameters.items():
            field, declared = fields[name], cls.members.get(fields[name].name)
            parameter = griffe.Parameter(
                name,
                annotation=declared.annotation if declared else str(field.type),
                kind=griffe.ParameterKind[given.kind.name.lower()],
                default=_default(field),
            )
            parameters.append(parameter)
        cls.set_member(
            "__init__", griffe.Function("__init__", parameters=griffe.Parameters(*parameters))
        )


def _default(field: attrs.Attribute) -> str | None:
    if field.default is attrs.NOTHING:
        return None
    return "..." if isinstance(field.default, attrs.Factory) else repr(field.default)
