"""Solving for the constants of a calculation, when its outputs may have been rounded.

Each output confines the unrounded value to an interval, and so confines a factor or an offset to
another. The constants in all those intervals fit, and the one with the fewest digits is likeliest.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import ceil, floor, log2, log10
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswork.nvm.synthesis.text.steps import Step, step
from glasswork.nvm.terms.operations.decimals import (
    ROUND,
    ROUND_DIGITS,
    STEP_BITS,
    UNITS,
    number_bits,
)

Floats = NDArray[np.float64]
_SLACK, _MOST_DIGITS, _RIVAL_BITS = 1e-13, 12, 8
_FINEST_DIRECTED = 1e-4  # Rounding up or down any finer would only make up for a wrong constant.
_DIRECTED_BITS = 1.5  # Boxes and days are often rounded up or down, and cents seldom.


class Rounding(NamedTuple):
    """A way that the outputs may have come about, and the values that would give each of them."""

    step: Step | None
    low: Floats
    high: Floats

    def select(self, examples: Sequence[int]) -> "Rounding":
        """The same for some of the outputs."""
        return Rounding(self.step, self.low[[*examples]], self.high[[*examples]])


class Solution(NamedTuple):
    """A constant. If it is `inverse`, the factor that fits is 1 / `value`."""

    bits: float
    value: Decimal
    inverse: bool = False


def roundings(outputs: Sequence[Decimal]) -> Iterator[Rounding]:
    """No rounding, and the roundings that the outputs show: to a step, or to so many digits."""
    y = np.array(outputs, float)
    slack = _SLACK * np.maximum(abs(y), abs(y).max() / 100)
    yield Rounding(None, y - slack, y + slack)
    written = [each.normalize().as_tuple() for each in outputs if each]
    finest = f"{Decimal(1).scaleb(min(0, *(int(each.exponent) for each in written))):f}"
    steps = [
        size
        for size in STEP_BITS
        if not any(each % Decimal(size) for each in outputs if each.adjusted() < 15)
    ]
    for size in dict.fromkeys([finest, max(steps, key=float)] if finest in steps else []):
        ways = {"nearest": 0.5, "down": 0, "up": 1} | (
            {"towards zero": y < 0} if min(y) < 0 else {}
        )
        for way, below in [*ways.items()][: 1 if float(size) < _FINEST_DIRECTED else None]:
            low = y - float(size) * np.asarray(below)
            rounding = step(ROUND, size, way).dearer(
                _DIRECTED_BITS * (way != "nearest" and "." in size)
            )
            yield Rounding(rounding, low - slack, low + float(size) + slack)
    digits = max(len(each.digits) for each in written)
    fine = float(finest) < 0.01  # Then one size of output does not show what is held fixed.
    if digits > 2 and (fine or len({each.adjusted() for each in outputs if each}) > 1):
        half = np.array([5 * 10.0 ** (each.adjusted() - digits) for each in outputs]) * (y != 0)
        yield Rounding(step(ROUND_DIGITS, digits).dearer(-fine), y - half - slack, y + half + slack)


def factor_bounds(values: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """For each row of values, the least and the greatest factor that brings all within bounds."""
    values = np.where(values == 0, 1e-200, values)
    ends = low / values, high / values
    return np.minimum(*ends).max(-1), np.maximum(*ends).min(-1)


def solutions(low: float, high: float, factor: bool) -> list[Solution]:
    """The likeliest constants in an interval, which come with the rivals that differ most."""
    if not low <= high or low <= 0 <= high or not 1e-15 < abs(low) <= 1e15 or abs(high) > 1e15:
        return []
    sign, (low, high) = (1 if low > 0 else -1), sorted((abs(low), abs(high)))
    found = [Solution(bits, sign * value) for bits, value in _within(low, high)]
    if factor:
        inverses = _within(1 / high, 1 / low)
        found += [Solution(bits + 0.5, sign * value, True) for bits, value in inverses if value > 1]
    found.sort()
    return [each for each in found if each.bits <= found[0].bits + _RIVAL_BITS]


def _within(low: float, high: float) -> Iterator[tuple[float, Decimal]]:
    """For each number of digits, the first and the last constant, which stand for all between."""
    top, seen, lengths = floor(log10(high)), set(), 0
    for unit in UNITS:
        shift = top - unit.adjusted()
        if low <= (value := unit.scaleb(shift)) <= high and (shift == 0 or unit % 1):
            seen.add(value)
            yield number_bits(unit) + 2 * bool(shift), _plain(value)
    for power in range(top, top - _MOST_DIGITS, -1):
        first, last = ceil(low / 10.0**power), floor(high / 10.0**power)
        ends = {Decimal(k).scaleb(power) for k in (first, last) if first <= last} - seen
        shared = log2(max((last - first + 1) / 2, 1)) if seen else 0
        yield from ((number_bits(value) - shared, _plain(value)) for value in sorted(ends))
        seen |= ends
        if (lengths := lengths + bool(ends)) == 3:
            return


def _plain(value: Decimal) -> Decimal:
    return Decimal(f"{value.normalize():f}")


def estimates(value: float) -> list[Decimal]:
    """An estimate of a constant, rounded to one digit, to two, and so on."""
    found = (_plain(Decimal(f"{value:.{digits}g}")) for digits in range(1, 7))
    return [each for each in dict.fromkeys(found) if each]
