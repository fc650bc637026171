"""The types of the primitives: the few operations that the compiler turns into rules itself.

`builtins/machine.py` says what each one does.
"""

from collections.abc import Callable, Sequence
from typing import Any

from glasswork.nvm.language.instructions import Constant, Operand
from glasswork.nvm.language.lattice import Lattice
from glasswork.nvm.language.types import (
    FACTORIES,
    INT,
    NONE,
    NOTHING,
    TEXT,
    TRUTH,
    Clash,
    DictType,
    ListType,
    RecordType,
    RowType,
    SetType,
    TupleType,
    Type,
    class_name,
    describe,
    inner,
    present,
)

CASTS = (
    *("_address", "_whole", "_like", "_list", "_dict", "_item_of"),
    *("_characters", "_tuple_items", "_unpackable", "_key"),
    *("_row", "_set_of", "_members", "_present", "_prefixed", "_any_order"),
    *("_record", "_inner", "_factory", "_generator", "_slot", "_unboxed"),
)
"""These only change the type of their first operand."""
_GIVE_NOTHING = (
    *("_holds", "_store", "_in_memory", "_set_heap", "_emit"),
    *("_adopts", "_nothing", "_commutes"),
)
_MANY_CLASSES = ("generator", "function", "partial", "comparer", "ordered")  # In CPython, that is.
SAME_AS = {
    "_reach": "_length",
    "_adopts": "_holds",
} | dict.fromkeys(("_nothing", "_commutes", "_needs"), "_unwatched")
"""Primitives that differ from another only in their types."""


def result_type(
    name: str,
    types: Sequence[Any],
    operands: Sequence[Operand],
    lattice: Lattice,
    own_list: Callable[[], ListType],
) -> Type:
    """The type that a primitive gives. `own_list` has the list type of this place in the code."""
    known: list[Any] = [
        operand.value if isinstance(operand, Constant) else None for operand in operands
    ]
    match name:
        case "_list":
            return own_list()
        case "_tuple_items" | "_members" if not isinstance(types[0], TupleType):
            return types[0].items
        case "_row":
            return RowType(types[0])
        case "_set_of":
            return SetType(types[0])
        case "_present":
            return present(types[0])
        case "_characters" | "_tuple_items":
            for item in [TEXT] if name == "_characters" else types[0].items:
                lattice.hold(own_list(), item)
            return own_list()
        case "_holds":
            lattice.hold(*types)
        case "_adopts":
            lattice.hold(types[0], types[1].item)
        case "_record":
            return RecordType(known[1], types[0], types[2] if types[2] != NONE else None)
        case "_inner":
            return inner(types[0])
        case "_factory":
            return types[0].factory
        case "_name_of":
            if types[0].defined or types[0].name not in FACTORIES:
                raise Clash("a defaultdict with its own factory is no result; put it in dict(...)")
            return TEXT
        case "_class_name":
            if class_name(types[0]) in _MANY_CLASSES:
                raise Clash(f"the class of {describe(types[0])} has no name here")
            return TEXT
        case "_slot":
            return types[0].slots.setdefault(known[1], ListType())
        case "_unboxed":
            return TupleType((INT, types[0].members[known[1]]))
        case "_item_of":
            return types[1].item
        case "_like":
            return types[1]
        case "_dict":
            return DictType(*types[1:])
        case "_keys" | "_values":
            return getattr(inner(types[0]), name[1:])
        case "_key":
            return _key(types[0])
        case "_tuple":
            describe(made := TupleType(tuple(types[1:])))
            return made
        case "_field":
            return _field(types[0], known[1])
        case "_prefixed":
            return TupleType((types[1], *types[2].items))
        case "_rest":
            return TupleType(types[0].items[1:])
        case "_unpackable":
            if isinstance(types[0], TupleType) and len(types[0].items) != known[1]:
                raise Clash(f"{len(types[0].items)} values cannot be unpacked into {known[1]}")
            return types[0]
        case "_property":
            return TRUTH if known[1][:2] == "is" else INT if known[1] in NUMERIC else TEXT
    return NOTHING if name in _GIVE_NOTHING else INT


NUMERIC = ("code", "decimal", "digit")
"""The properties of a character that are numbers."""


def _field(whole: TupleType, place: object) -> Type:
    if not isinstance(place, int) or not -len(whole.items) <= place < len(whole.items):
        raise Clash(f"{describe(whole)} is too short for this")
    return whole.items[place]


def _key(kind: Type) -> Type:
    match inner(present(kind)):
        case ListType() | DictType() | SetType():
            raise Clash("a list, a set or a dict cannot be a key or stand in a set; use a tuple")
        case TupleType(items=items):
            for item in items:
                _key(item)
        case RowType(items=row):
            _key(row.item)
    return kind
