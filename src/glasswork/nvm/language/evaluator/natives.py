"""Python's own functions and classes, by the names that the checker admits."""

import builtins
import functools
import math
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from glasswork.nvm.language.names import FUNCTIONS, Function
from glasswork.nvm.language.types import FACTORIES

_MOST_POWER, _MOST_EXACT = 100_000, 64


def real_power(x: float, y: float) -> float:
    """The float nearest to the true power. CPython asks the C library, which may be one bit off."""
    if not y:
        return 1.0
    if not (math.isfinite(x) and abs(y) <= _MOST_POWER and (x >= 0 or y.is_integer())):
        raise NotImplementedError
    near = x**y
    if not x or y == 0.5:
        return math.sqrt(x) if x else near
    if y.is_integer() and abs(y) <= _MOST_EXACT:
        return math.copysign(Fraction(x) ** int(y), near)
    return float(Context(50).power(Decimal(x), Decimal(y))) if near else near


def _defaultdict(factory: Function) -> Any:
    own = factory.defined or factory.name not in FACTORIES
    return defaultdict(factory if own else FACTORIES[factory.name])


def _one_value(value: Any) -> Any:
    if type(value) is tuple and len(value) != 1:
        raise NotImplementedError
    return value[0] if type(value) is tuple else value


PLAIN: dict[str, Callable[..., Any]] = {
    **{name: getattr(builtins, name) for name in FUNCTIONS},
    **{
        f"math.{f.__name__}": f
        for f in (math.sqrt, math.floor, math.ceil, math.trunc, math.copysign)
    },
    **{f"collections.{kind.__name__}": kind for kind in (Counter, OrderedDict, deque)},
    "collections.defaultdict": _defaultdict,
    "decimal.Decimal": Decimal,
    "functools.partial": functools.partial,
    "functools.cmp_to_key": functools.cmp_to_key,
    "dict.fromkeys": dict.fromkeys,
    "class name": lambda value: type(value).__name__,
    "same truth": lambda value, truth: value is truth,
    "one value": _one_value,
    "real": float,
}
