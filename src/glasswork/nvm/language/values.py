"""Floats, decimals and the other records, as the numbers and tuples that the machine holds."""

import math
from collections import deque
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from glasswork.core.errors import InputError
from glasswork.nvm.language import types
from glasswork.nvm.language.types import Type

_LEAST, _SPECIAL, _BITS = -1074, 972, 53  # As in `builtins/floats.py`.


def fields(number: float | Decimal) -> tuple[int, int, int]:
    """A float's or a decimal's sign, its significand and its exponent."""
    if isinstance(number, Decimal):
        negative, digits, power = number.as_tuple()
        if not isinstance(power, int):
            raise InputError(f"a decimal must be finite, and {number} is not")
        return 1 - 2 * negative, int(Decimal((0, digits, 0))), power
    sign = int(math.copysign(1, number))
    if not math.isfinite(number):
        return sign, 2 ** (_BITS - 1) + math.isnan(number), _SPECIAL
    power = max(math.frexp(number)[1] - _BITS, _LEAST) if number else _LEAST
    return sign, int(math.ldexp(abs(number), -power)), power


def _float(parts: tuple[int, int, int]) -> float:
    sign, significand, power = parts
    special = math.nan if significand % 2 else math.inf
    return math.copysign(special if power == _SPECIAL else math.ldexp(significand, power), sign)


def _decimal(parts: tuple[int, int, int]) -> Decimal:
    return Decimal(f"{'-' * (parts[0] < 0)}{parts[1]}E{parts[2]}")


MAKERS: dict[str, Callable[[Any], Any]] = {
    "set": set,
    "dict": dict,
    "float": _float,
    "Decimal": _decimal,
    "deque": deque,
    "Counter": lambda pairs: types.TABLES["Counter"](dict(pairs)),
    "OrderedDict": types.TABLES["OrderedDict"],
    "defaultdict": lambda pair: types.TABLES["defaultdict"](types.FACTORIES[pair[0]], pair[1]),
}
"""From what a network writes after each tag, in `builtins/streams.py`, to the value."""


def member_of(value: Any, union: types.UnionType) -> Type:
    """The member of a union that has a value's class, if any has."""
    name = type(value).__name__
    return next((each for each in union.members if types.class_name(each) == name), None)
