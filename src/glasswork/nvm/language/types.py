"""The types of values. Nobody writes them down: they are inferred, and only ever widen."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, NamedTuple

import attrs

MAX_DEPTH, MAX_PARTS = 8, 200


class Clash(Exception):
    """Types that do not agree. The message says how, and the caller adds the line."""


class Scalar(Enum):
    """The types without parts, and how a message names each."""

    TRUTH = "a truth value"
    INT = "a whole number"
    NUMBER = "a number that may be a truth value"
    SYMBOL = "a symbol"
    TEXT = "text"
    NOTHING = "no value"


TRUTH, INT, NUMBER, SYMBOL, TEXT, NOTHING = Scalar
NUMBERS = (TRUTH, INT, NUMBER)
ATOMS = (*NUMBERS, SYMBOL)
"""The types whose values are equal exactly when their words are."""


class SymbolWord(int):
    """A constant that is a symbol."""


class ListType:
    """Lists that may be one and the same share a `root`, which knows the type of their items."""

    def __init__(self, item: "Type" = None) -> None:
        self._item, self._link = item, self

    @property
    def root(self) -> "ListType":
        """The representative of this type's class, as in union-find."""
        while self._link._link is not self._link:
            self._link = self._link._link
        return self._link

    @property
    def item(self) -> "Type":
        """The type of the items."""
        return self.root._item


@attrs.frozen
class TupleType:
    """A tuple has a type for each place."""

    items: tuple["Type", ...]
    parts: int = attrs.field(init=False, eq=False)

    @parts.default
    def _count_parts(self) -> int:
        parts = sum(item.parts if isinstance(item, TupleType) else 1 for item in self.items)
        if parts > MAX_PARTS:
            raise Clash(f"a tuple has more than {MAX_PARTS} parts; use a list")
        return max(parts, 1)


class DictType(NamedTuple):
    """A dict is a list of keys beside a list of values."""

    keys: ListType
    values: ListType


@attrs.frozen
class RowType:
    """A tuple whose length is not known before the run, so that its items have one type."""

    items: ListType


@attrs.frozen
class SetType:
    """A set is a list of distinct items, whose order a program cannot see."""

    items: ListType


@attrs.frozen
class OptionalType:
    """Python's None, or else a value of some type."""

    present: "Type"


Type = Scalar | ListType | TupleType | RowType | SetType | DictType | OptionalType | None
"""None is the type of a value that never comes to be, such as an item of an empty list."""
NONE = OptionalType(None)


def present(kind: Type) -> Type:
    """The type of a value once it is known not to be None."""
    return kind.present if isinstance(kind, OptionalType) else kind


def parts(kind: Type) -> Sequence[Type]:
    """The types directly inside a type."""
    match kind:
        case ListType(item=item) | RowType(ListType(item=item)) | SetType(ListType(item=item)):
            return [item]
        case TupleType(items=items):
            return items
        case DictType(keys=keys, values=values):
            return [keys.item, values.item]
        case OptionalType(present=value):
            return [value]
    return []


def includes(kind: Type, part: Type) -> bool:
    """Whether a type is, or has anywhere inside it, a scalar type."""
    return kind is part or any(includes(each, part) for each in parts(kind))


SCALARS: dict[type, Type] = {
    **{bool: TRUTH, int: INT, str: TEXT},
    **{SymbolWord: SYMBOL, type(None): NONE},
}


class Lattice:
    """Joins types. It counts its `changes`, and notes whether numbers ever stand for symbols."""

    def __init__(self) -> None:
        self.changes, self.mixes = 0, False
        self._constants: dict[int, Type] = {}

    def join(self, a: Type, b: Type, depth: int = 0) -> Type:
        """The narrowest type that holds both."""
        if depth > MAX_DEPTH:
            raise Clash("lists are nested too deeply, or a list contains itself")
        match a, b:
            case _ if a is b or a is None or b is None:
                return a or b
            case ListType(), ListType():
                if a.root is not b.root:
                    item, b.root._link = b.item, a.root
                    self.changes += 1
                    self.hold(a, item, depth)
                return a
            case TupleType(items=left), TupleType(items=right) if len(left) == len(right):
                pairs = zip(left, right, strict=True)
                return TupleType(tuple(self.join(*pair, depth + 1) for pair in pairs))
            case (RowType(one), RowType(other)) | (SetType(one), SetType(other)):
                self.join(one, other, depth)
                return a
            case TupleType() | RowType(), TupleType() | RowType():
                rows = [kind for kind in (a, b) if isinstance(kind, RowType)]
                row = rows[0] if rows else RowType(ListType())
                for item in (
                    i for kind in (a, b) if isinstance(kind, TupleType) for i in kind.items
                ):
                    self.hold(row.items, item, depth)
                return row
            case (OptionalType(), _) | (_, OptionalType()) if NOTHING not in (a, b):
                return OptionalType(self.join(present(a), present(b), depth))
            case DictType(), DictType():
                self.join(a.keys, b.keys, depth)
                self.join(a.values, b.values, depth)
                return a
            case _ if a in NUMBERS and b in NUMBERS:
                return NUMBER
            case _ if {a, b} == {INT, SYMBOL}:
                self.mixes = True
                return SYMBOL
        raise Clash(f"{describe(a)} and {describe(b)} cannot stand in the same place{advice(a, b)}")

    def hold(self, whole: ListType, item: Type, depth: int = 0) -> None:
        """Widen a list's items to take `item` too."""
        joined = self.join(whole.item, item, depth + 1)
        if identity(joined) != identity(whole.item):
            whole.root._item = joined
            self.changes += 1
            describe(whole)

    def of(self, value: Any, depth: int = 0) -> Type:
        """The type of a constant."""
        if depth > MAX_DEPTH:
            raise Clash("a constant is nested too deeply")
        if type(value) in SCALARS:
            return SCALARS[type(value)]
        if id(value) not in self._constants:
            self._constants[id(value)] = self._whole(value, depth)
        return self._constants[id(value)]

    def _whole(self, value: Any, depth: int) -> Type:
        match value:
            case tuple():
                return TupleType(tuple(self.of(item, depth + 1) for item in value))
            case set():
                return SetType(self._list([*value], depth))
            case dict():
                return DictType(self._list([*value], depth), self._list([*value.values()], depth))
        return self._list(value, depth)

    def _list(self, items: list[Any], depth: int) -> ListType:
        whole = ListType()
        for item in items:
            self.hold(whole, self.of(item, depth + 1), depth)
        return whole


def identity(kind: Type) -> object:
    """A key that is equal for types that can never again differ."""
    match kind:
        case ListType():
            return kind.root
        case TupleType(items=items):
            return tuple(map(identity, items))
        case DictType():
            return dict, kind.keys.root, kind.values.root
        case RowType() | SetType():
            return type(kind), kind.items.root
        case OptionalType():
            return OptionalType, identity(kind.present)
    return kind


def describe(kind: Type, depth: int = 0) -> str:
    """A type in words."""
    if depth > MAX_DEPTH:
        raise Clash("lists are nested too deeply, or a list contains itself")
    match kind:
        case ListType(item=item):
            return f"a list of ({describe(item, depth + 1)})" if item else "an empty list"
        case TupleType(items=items):
            return f"a tuple of ({', '.join(describe(item, depth + 1) for item in items)})"
        case DictType(keys=keys, values=values):
            ends = describe(keys.item, depth + 1), describe(values.item, depth + 1)
            return "a dict from ({}) to ({})".format(*ends)
        case RowType(items=row):
            return f"a tuple of any number of ({describe(row.item, depth + 1)})"
        case SetType(items=members):
            return f"a set of ({describe(members.item, depth + 1)})"
        case OptionalType(present=value):
            return f"{describe(value, depth)} or None" if value else "None"
    return (kind or NOTHING).value


def advice(*kinds: Type) -> str:
    """What to do about a clash of these types, where there is a usual remedy."""
    involved = {*map(present, kinds)}
    if SYMBOL in involved:
        return "; a plain list's symbols only move and compare, so write list[int] or list[str]"
    if NUMBER in involved:
        return "; put int(...) round the truth value"
    return "; convert one with str(...) or int(...)" if involved == {TEXT, INT} else ""


def with_symbols(value: Any, kind: Type, convert: Callable[[Any], Any]) -> Any:
    """A program's result, with each of its symbols converted."""
    if value is None or not includes(kind, SYMBOL):
        return value
    match present(kind):
        case ListType() | RowType() | SetType() as whole:
            [item] = parts(whole)
            if item is SYMBOL:
                return type(value)(map(convert, value))
            return type(value)(with_symbols(each, item, convert) for each in value)
        case TupleType(items=items):
            return tuple(with_symbols(*pair, convert) for pair in zip(value, items, strict=True))
        case DictType() as table:
            entry = TupleType(tuple(parts(table)))
            return dict(with_symbols(each, entry, convert) for each in value.items())
    return convert(value)
