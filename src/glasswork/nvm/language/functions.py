"""The text of a program, gathered from a live function and all that it refers to."""

import ast
import inspect
import textwrap
from decimal import Decimal
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

from glasswork.core.errors import InputError, quote
from glasswork.nvm.language.imports import MODULES
from glasswork.nvm.language.scopes import names_in


def source_of(function: Any) -> tuple[str, str]:
    """A module's text, and the function's name in it. Nothing of the user's is called."""
    if not isinstance(plain := inspect.unwrap(function), FunctionType):
        raise InputError(f"a program is text or a Python function, not {quote(function)}")
    name = plain.__name__.strip("<>").replace("lambda", "program")
    gathering = _Gathering()
    gathering.define(name, function)
    return "\n\n\n".join(["\n".join(gathering.head), *gathering.functions]).strip() + "\n", name


class _Gathering:
    def __init__(self) -> None:
        self.head, self.functions, self.values = list[str](), list[str](), dict[str, Any]()

    def define(self, name: str, value: Any) -> None:
        if self.values.setdefault(name, value) is not value:
            raise InputError(f"the function uses two things called {name}; rename either")
        if line := _import(name, value):
            self.head.insert(0, line)
        elif isinstance(plain := inspect.unwrap(value), FunctionType):
            self._function(name, plain)
        elif isinstance(value, Decimal):
            self.head += ["from decimal import Decimal", f"{name} = {value!r}"]
        else:  # Whatever is not a literal is then refused with its line.
            shown = f"float('{value}')" if repr(value) in ("inf", "-inf", "nan") else repr(value)
            self.head.append(f"{name} = {shown}")

    def _function(self, name: str, function: FunctionType) -> None:
        text = _text(name, function)
        tree = ast.parse(text)
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        outer = function.__globals__ | {key: cell.cell_contents for key, cell in cells}
        used = dict.fromkeys(node.id for node, hidden in names_in(tree) if node.id not in hidden)
        for other in used:
            if other in outer and self.values.get(other, self) is not outer[other]:
                self.define(other, outer[other])
        self.functions.append(text)


def _text(name: str, function: FunctionType) -> str:
    try:
        lines, first = inspect.findsource(function)
    except (OSError, TypeError):
        raise InputError(f"Python has kept no source for {name}; pass its text") from None
    if function.__name__ == "<lambda>":
        nodes = (
            node for node in ast.walk(ast.parse("".join(lines))) if isinstance(node, ast.Lambda)
        )
        found = [node for node in nodes if node.lineno == function.__code__.co_firstlineno]
        if len(found) != 1:
            raise InputError(f"{name} shares its line with another lambda; define it with def")
        return f"{name} = {ast.unparse(found[0])}"
    written = "".join(inspect.getblock(lines[first:]))
    block: Any = ast.parse("if 1:\n" * written[0].isspace() + written).body[0]
    node: Any = block.body[0] if isinstance(block, ast.If) else block
    text = textwrap.dedent(written).rstrip()
    if text[0].isspace() or ast.dump(ast.parse(text).body[0]) != ast.dump(node):
        text = ast.unparse(node)  # Taking the indentation away would change a string.
    return text if name == node.name else f"{text}\n\n\n{name} = {node.name}"


def _import(name: str, value: Any) -> str | None:
    """The statement that gives a name to a module, or to a class or function from one."""
    if isinstance(value, ModuleType):
        return f"import {value.__name__}" + f" as {name}" * (name != value.__name__)
    for module in (*MODULES, "typing") if callable(value) else ():
        members = vars(import_module(module))
        for own in (name, getattr(value, "__name__", name)):
            if members.get(own) is value and not (own[0] == "_" or value.__module__ == "builtins"):
                return f"from {module} import {own}" + f" as {name}" * (name != own)
    return None
