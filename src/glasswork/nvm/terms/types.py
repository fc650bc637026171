"""The types of plain values, which are read from examples or from an annotation."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple


class Type(NamedTuple):
    """A type's `name`, and the types of its `parts`. `str` gives it as a Python annotation.

    A union is named "|", and a tuple of any length has the parts (item, `...`).
    """

    name: str
    parts: tuple["Type", ...] = ()

    def __str__(self) -> str:
        if self.name == "|":
            return " | ".join(map(str, self.parts))
        if self.name == "list" and self.parts == (SYMBOL,):
            return "list"
        if self.name == "tuple" and not self.parts:
            return "tuple[()]"
        return f"{self.name}[{', '.join(map(str, self.parts))}]" if self.parts else self.name

    @property
    def item(self) -> "Type | None":
        """What a loop over a list or a text is given."""
        return self if self == TEXT else self.parts[0] if self.name == "list" else None

    def walk(self) -> Iterator["Type"]:
        """This type, and all the types inside it."""
        yield self
        for part in self.parts:
            if part != ELLIPSIS:
                yield from part.walk()

    def bound(self, variables: Mapping["Type", "Type"]) -> "Type":
        """The type with others in place of some of those in it."""
        if self in variables:
            return variables[self]
        return Type(self.name, tuple(part.bound(variables) for part in self.parts))


INT, BOOL, TEXT, NONE = Type("int"), Type("bool"), Type("str"), Type("None")
FLOAT, DECIMAL, ELLIPSIS = Type("float"), Type("Decimal"), Type("...")
SYMBOL = Type("Any")
"""An item that a program only moves and compares."""


def list_of(item: Type) -> Type:
    """The type of lists of such items."""
    return Type("list", (item,))


def type_of(values: Iterable[Any]) -> Type:
    """The narrowest type of some values. The items of lists that are all empty are numbers."""
    kinds: dict[type, list[Any]] = {}
    for value in values:
        kinds.setdefault(type(value), []).append(value)
    found = sorted(map(_type_of_alike, kinds.values()), key=lambda each: (each == NONE, each))
    return Type("|", tuple(found)) if len(found) > 1 else found[0] if found else INT


def _type_of_alike(values: list[Any]) -> Type:
    first = values[0]
    if isinstance(first, dict):
        keys, entries = chain.from_iterable(values), chain.from_iterable(map(dict.values, values))
        return Type("dict", (type_of(keys), type_of(entries)))
    if isinstance(first, tuple) and first and len(set(map(len, values))) == 1:
        return Type("tuple", tuple(map(type_of, zip(*values, strict=True))))
    if isinstance(first, list | tuple | set):
        item = type_of(chain.from_iterable(values))
        return Type(type(first).__name__, (item, ELLIPSIS)[: 1 + isinstance(first, tuple)])
    return NONE if first is None else Type(type(first).__name__)


def annotated(node: ast.expr) -> Type:
    """The type that an annotation names. `typing`'s capitals mean the same as small letters."""
    if isinstance(node, ast.BinOp):
        sides = annotated(node.left), annotated(node.right)
        members = chain.from_iterable(s.parts if s.name == "|" else [s] for s in sides)
        return Type("|", tuple(sorted(members, key=lambda each: (each == NONE, each))))
    if isinstance(node, ast.Subscript):
        inner = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return Type(ast.unparse(node.value).lower(), tuple(map(annotated, inner)))
    name = ast.unparse(node)
    return list_of(SYMBOL) if name in ("list", "List") else Type(name)
