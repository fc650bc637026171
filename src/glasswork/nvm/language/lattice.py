"""Joining two types into the narrowest that holds both."""

from collections import deque
from typing import Any

import attrs

from glasswork.nvm.language.names import Classes, Function
from glasswork.nvm.language.types import (
    FLOAT_DIGITS,
    INT,
    MAX_DEPTH,
    NOTHING,
    NUMBER,
    NUMBERS,
    SCALARS,
    SYMBOL,
    TOO_DEEP,
    Clash,
    DictType,
    Fatal,
    ListType,
    NeedsGeneral,
    OptionalType,
    RecordType,
    RowType,
    SetType,
    SymbolWord,
    TupleType,
    Type,
    UnionType,
    advice,
    describe,
    identity,
    members,
    present,
    tag,
)

MAX_MEMBERS = 24
_PLAIN = {bool, int, str, SymbolWord, type(None), list, tuple, set, dict}


class Lattice:
    """Joins types. It counts its `changes`, and notes whether numbers ever stand for symbols.

    Only a `general` one has unions, and the types of constants that are more than one word.
    """

    def __init__(self, general: bool = False) -> None:
        self.general, self.changes, self.mixes = general, 0, False
        self.orders_symbols = False
        self.digits = 0  # That the constants need.
        self._constants: dict[int, tuple[Any, Type]] = {}

    def join(self, a: Type, b: Type, depth: int = 0) -> Type:
        """The narrowest type that holds both."""
        if a is b:
            return a
        if depth > MAX_DEPTH:
            raise Fatal(TOO_DEEP)
        match a, b:
            case _ if a is None or b is None:
                return a or b
            case ListType(), ListType():
                if a.root is not b.root:
                    older, newer = sorted((a.root, b.root), key=lambda root: root._age)
                    item, newer._link = newer.item, older  # So old instances keep their keys.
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
            case _ if a in NUMBERS and b in NUMBERS and (NUMBER in (a, b) or not self.general):
                return NUMBER
            case RecordType(), RecordType() if a.name == b.name and tag(a) == tag(b):
                return attrs.evolve(a, inner=self.join(a.inner, b.inner, depth))
            case _ if a == b:
                return a
            case _ if {a, b} == {INT, SYMBOL}:
                self.mixes = True
                return SYMBOL
            case _ if self.general and not {a, b} & {NOTHING, NUMBER, SYMBOL}:
                found: dict[int, Type] = {}
                for each in (*members(a), *members(b)):
                    found[tag(each)] = self.join(found.get(tag(each)), each, depth)
                if len(found) <= MAX_MEMBERS:
                    return UnionType(tuple(found[key] for key in sorted(found)))
        raise Clash(f"{describe(a)} and {describe(b)} cannot stand in the same place{advice(a, b)}")

    def widen(self, kind: Type, other: Type) -> Type:
        """Join a type that is kept with another, and count it if that is a change."""
        joined = self.join(kind, other)
        self.changes += joined is not kind and identity(joined) != identity(kind)
        return joined

    def hold(self, whole: ListType, item: Type, depth: int = 0) -> None:
        """Widen a list's items to take `item` too."""
        joined = self.join(whole.item, item, depth + 1)
        if joined is not whole.item and identity(joined) != identity(whole.item):
            whole.root._item = joined
            self.changes += 1
            describe(whole)

    def of(self, value: Any, depth: int = 0) -> Type:
        """The type of a constant."""
        if type(value) is int:
            return INT
        if depth > MAX_DEPTH:
            raise Clash("a constant is nested too deeply")
        if type(value) not in _PLAIN and not self.general:
            raise NeedsGeneral
        if type(value) in SCALARS or isinstance(value, Function | Classes):
            self.digits = max(self.digits, FLOAT_DIGITS * (type(value) is float))
            return SCALARS.get(type(value), value)
        if id(value) not in self._constants:
            self._constants[id(value)] = value, self._whole(value, depth)
        return self._constants[id(value)][1]

    def constant_types(self) -> list[Type]:
        """Those of the lists, tuples, sets and dicts that `of` has seen. A run may add to these."""
        return [kind for _, kind in self._constants.values()]

    def _whole(self, value: Any, depth: int) -> Type:
        match value:
            case tuple():
                return TupleType(tuple(self.of(item, depth + 1) for item in value))
            case set():
                return SetType(self._list([*value], depth))
            case dict():
                table = DictType(self._list([*value], depth), self._list([*value.values()], depth))
                if isinstance(factory := getattr(value, "default_factory", None), type):
                    factory = Function(factory.__name__, defined=False)
                return (
                    table
                    if type(value) is dict
                    else RecordType(type(value).__name__, table, factory)
                )
            case deque() | range():
                return RecordType(type(value).__name__, self._list([*value], depth))
            case list():
                return self._list(value, depth)
        raise Clash("a constant is a number, text, a function, or a collection of these")

    def _list(self, items: list[Any], depth: int) -> ListType:
        whole = ListType()
        for item in items:
            self.hold(whole, self.of(item, depth + 1), depth)
        return whole
