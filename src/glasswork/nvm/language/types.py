"""The types of values. Nobody writes them down: they are inferred, and only ever widen."""

import zlib
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from enum import Enum
from itertools import count
from typing import Any, NamedTuple

import attrs

from glasswork.nvm.language.names import Classes, Function

MAX_DEPTH, MAX_PARTS = 8, 200
TOO_DEEP = (
    f"lists or tuples may come to be nested more than {MAX_DEPTH} deep, or a list contains itself"
)


class Clash(Exception):
    """Types that do not agree. The message says how, and the caller adds the line."""


class Fatal(Clash):
    """A clash that stands, whichever members of unions a run meets."""


class NeedsGeneral(Exception):
    """A program has something for which only a `general` lattice has types."""


class Scalar(Enum):
    """The types without parts, and how a message names each."""

    TRUTH = "a truth value"
    INT = "a whole number"
    NUMBER = "a number that may be a truth value"
    SYMBOL = "a symbol"
    TEXT = "text"
    NOTHING = "no value"

    __hash__ = object.__hash__  # Several times faster than that of Enum.


TRUTH, INT, NUMBER, SYMBOL, TEXT, NOTHING = Scalar
NUMBERS = (TRUTH, INT, NUMBER)
ATOMS = (*NUMBERS, SYMBOL)
"""The types whose values are equal exactly when their words are."""


class SymbolWord(int):
    """A constant that is a symbol."""


_LISTS = count()


class ListType:
    """Lists that may be one and the same share a `root`, which knows the type of their items."""

    def __init__(self, item: "Type" = None) -> None:
        self._item, self._link, self._age = item, self, next(_LISTS)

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


@attrs.frozen
class RecordType:
    """A value of the class `name`, such as float or Counter, which is stored as an `inner` one."""

    name: str
    inner: "Type"
    factory: Function | None = None


@attrs.frozen
class UnionType:
    """A value of one of several classes. It is stored as a tuple of its `tag` and itself."""

    members: tuple["Type", ...]

    def member(self, like: "Type") -> "Type":
        """The one of the same class as another type."""
        return next(each for each in self.members if tag(each) == tag(like))


@attrs.define(eq=False)
class GeneratorType:
    """The generators that one typed function makes. `slots` has the types in their frames."""

    number: int
    origin: Any
    slots: dict[int, ListType] = attrs.Factory(dict)
    resume: Any = None


_Whole = ListType | TupleType | RowType | SetType | DictType | RecordType
Type = Scalar | _Whole | OptionalType | UnionType | GeneratorType | Function | Classes | None
"""None is the type of a value that never comes to be, such as an item of an empty list."""
NONE = OptionalType(None)
FLOAT = RecordType("float", TupleType((INT, INT, INT)))
"""A sign, a significand and a power of two."""
DECIMAL = RecordType("Decimal", TupleType((INT, INT, INT)))
"""A sign, a coefficient and a power of ten."""
LAZY = ("range", "dict_keys", "dict_values", "dict_items")
FLOAT_DIGITS = 34
REALS = (*NUMBERS, FLOAT, DECIMAL)
TABLES = {"Counter": Counter, "defaultdict": defaultdict, "OrderedDict": OrderedDict}
FACTORIES = {kind.__name__: kind for kind in (int, float, bool, str, list, tuple, set, dict)}
_CLASSES = {TRUTH: "bool", INT: "int", TEXT: "str", ListType: "list", SetType: "set"}
_CLASSES |= {TupleType: "tuple", RowType: "tuple", DictType: "dict", GeneratorType: "generator"}
_CLASSES |= {Function: "function"}


def class_name(kind: Type) -> str:
    """The name of Python's class for a type that is not a union."""
    if isinstance(kind, RecordType):
        return kind.name
    if not (name := _CLASSES.get(kind if isinstance(kind, Scalar) else type(kind))):
        raise Clash(f"{describe(kind)} has no class{advice(kind)}")
    return name


def tag(kind: Type) -> int:
    """A number that is the same for types that can be joined without a union."""
    return zlib.crc32(_family(kind).encode()) % 10**7


def _family(kind: Type) -> str:
    match kind:
        case Function() | GeneratorType():
            return f"{class_name(kind)} {kind.name if isinstance(kind, Function) else kind.number}"
        case RecordType(name="partial", inner=TupleType(items=[function, *bound])):
            return f"partial {' '.join(map(_family, members(function)))} {len(bound)}"
        case RecordType(name=name, factory=Function(name=factory)):
            return f"{name} {factory}"
    return class_name(kind)


def members(kind: Type) -> Sequence[Type]:
    """The types that a value may have, if it is not None."""
    kind = present(kind)
    return kind.members if isinstance(kind, UnionType) else [kind] if kind else []


def inner(kind: Type) -> Type:
    """What a record is stored as. Any other type is itself."""
    return kind.inner if isinstance(kind, RecordType) else kind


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
        case UnionType(members=each):
            return each
        case RecordType(name=name, inner=value) if name not in ("float", "Decimal"):
            return [value]
    return []


def inside(*kinds: Type) -> list[Type]:
    """Some types, and all their parts at any depth."""
    found, seen = [*kinds], set[object]()
    for kind in found:
        if (key := identity(kind)) not in seen:  # A type may contain itself.
            seen.add(key)
            found += parts(kind)
    return found


def has_tags(*kinds: Type) -> bool:
    """Whether some types have a union or a record among them, or inside them."""
    return any(isinstance(part, UnionType | RecordType) for part in inside(*kinds))


SCALARS: dict[type, Type] = {
    **{bool: TRUTH, int: INT, str: TEXT, float: FLOAT, Decimal: DECIMAL},
    **{SymbolWord: SYMBOL, type(None): NONE},
}


def identity(kind: Type) -> object:
    """A key that is equal for types that can never again differ."""
    if type(kind) is Scalar:
        return kind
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
        case RecordType():
            return kind.name, identity(kind.inner), kind.factory
        case UnionType():
            return UnionType, *map(identity, kind.members)
    return kind


def describe(kind: Type, depth: int = 0) -> str:
    """A type in words."""
    if depth > MAX_DEPTH:
        raise Fatal(TOO_DEEP)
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
        case UnionType(members=each):  # It is not spelled out, as it may contain itself.
            return f"any of {', '.join(dict.fromkeys(map(class_name, each)))}"
        case RecordType(name=name, inner=value) if name not in ("float", "Decimal", "partial"):
            return f"a {name} ({describe(value, depth + 1)})"
        case RecordType() | GeneratorType() | Function():
            return f"a {class_name(kind).replace('partial', 'function')}"
        case Classes():
            return "a class"
    return (kind or NOTHING).value


def advice(*kinds: Type) -> str:
    """What to do about a clash of these types, where there is a usual remedy."""
    involved = {*map(present, kinds)}
    if SYMBOL in involved:
        return "; a plain list's symbols only move and compare, so write list[int] or list[str]"
    if any(
        isinstance(kind, GeneratorType) or getattr(kind, "name", "") in LAZY for kind in involved
    ):
        return "; put it in list(...)"
    if NUMBER in involved:
        return "; put int(...) round the truth value"
    return "; convert one with str(...) or int(...)" if involved == {TEXT, INT} else ""


def with_symbols(value: Any, kind: Type, convert: Callable[[Any], Any]) -> Any:
    """A program's result, with each of its symbols converted."""
    if value is None or SYMBOL not in inside(kind):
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
