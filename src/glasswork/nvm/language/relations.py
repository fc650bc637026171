"""How a branch tests its relation, given the types of its operands."""

from collections.abc import Sequence

from glasswork.nvm.language import types
from glasswork.nvm.language.instances import Site
from glasswork.nvm.language.instructions import Branch, Constant, Operand
from glasswork.nvm.language.lattice import Lattice
from glasswork.nvm.language.names import Classes, Function
from glasswork.nvm.language.types import Clash, Type

_ALIKE = [
    {"bool", "int", "float", "Decimal"},
    {"dict", *types.TABLES},
    {"set", "dict_keys", "dict_items"},
    {"function", "partial"},
]
"""Classes whose values may equal each other's."""


def foregone(relation: str, given: Sequence[Type]) -> bool | None:
    """The outcome of a test, where the types alone settle it."""
    if relation == "bool" and isinstance(given[0], types.TupleType):
        return bool(given[0].items)
    if relation == "bool" and isinstance(given[0], Function | types.GeneratorType):
        return True
    if relation == "is" and given[1] == types.NONE and given[0] is not types.NOTHING:
        optional = isinstance(given[0], types.OptionalType)
        return given[0] == types.NONE or (None if optional else False)
    if relation == "is" and isinstance(given[1], Classes):
        names = {*map(types.class_name, types.members(given[0]))}
        names |= {"NoneType"} if isinstance(given[0], types.OptionalType) else set()
        return names <= given[1].names or (None if names & given[1].names else False)
    if relation == "==" and all([k] == types.members(k) for k in given):
        known = not {*given} & {types.NOTHING, types.NUMBER, types.SYMBOL}
        return False if known and _are_unlike(*given) else None
    return None


def tested_by(branch: Branch, given: Sequence[Type], lattice: Lattice) -> Site | str | None:
    """A test of the words themselves, or else the name of an operation. None always fails."""
    relation, values, required = branch.relation, [*map(types.present, given)], tuple[int, ...]()
    if relation == "bool":
        direct = given[0] in types.NUMBERS
    elif types.NOTHING in given:
        raise Clash("comparing cannot take no value")
    elif relation == "is" or types.NONE in given:
        if relation not in ("is", "=="):
            return None
        direct = not isinstance(given[1], Classes)
    elif all(kind in types.ATOMS for kind in values):
        direct = True
        if relation != "==":
            required = tuple(k for k, kind in enumerate(given) if kind != values[k])
        if types.SYMBOL in values:
            lattice.join(values[0], values[1])
            lattice.orders_symbols |= relation != "=="
    else:
        direct = (
            relation == "==" and values[0] is values[1] and any(map(_is_short, branch.operands))
        )
    if direct:
        return Site(None, branch.operands, given, required)
    return "compare" if relation[0] in "<>" and not any(map(_has_no_order, values)) else relation


def _are_unlike(a: Type, b: Type) -> bool:
    pair = {types.class_name(a), types.class_name(b)}
    return len(pair) == 2 and not any(pair <= alike for alike in _ALIKE)


def _is_short(operand: Operand) -> bool:
    """Texts of one character or none are stored once each, so equal ones have equal words."""
    return isinstance(operand, Constant) and type(operand.value) is str and len(operand.value) <= 1


def _has_no_order(kind: Type) -> bool:
    """Whether two values may be neither in order nor equal, as sets and NaN are."""
    return kind == types.FLOAT or isinstance(kind, types.SetType | types.UnionType)
