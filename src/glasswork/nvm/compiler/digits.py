"""Numbers as rows of decimal digits, and tests of them that survive noise.

A word of n digits is held modulo 10ⁿ, so a negative number is its ten's complement. Its range says
which number the digits mean.

A test never weighs one digit above another, since a small error in a large weight would then decide
it. It is a sum of *boxes*, each of which only asks that some digits lie in some sets. For two
digits, x < 37 is [tens < 3] + [tens = 3 and units < 7]. A box is one unit of the controller.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from glasswork.nvm.machine.network import BASE

Layer = tuple[str, int]
"""A register's name, and the place of a digit in it."""
Table = bytes
"""A digit for each of the ten digits."""
Digit = tuple[Layer, Table]
"""A digit that is looked up from what a layer holds."""

DIGITS = range(BASE)
SAME = Table(DIGITS)
ZERO: Layer = ("zero", 0)
"""The layer that constants are recalled from. It always holds 0."""


class Sensor(NamedTuple):
    """A unit without state, which is on while one digit is `above` the one `below`."""

    above: Digit
    below: Digit


Box = frozenset[tuple[Layer | Sensor, int]]
"""For some layers, a bit for each digit that is allowed. For a sensor, `ON` or `OFF`."""
Condition = dict[Box, int]
"""Boxes with their coefficients. The sum is 1 if the condition holds, and otherwise 0."""
OFF, ON, _ANY = 1, 2, 2**BASE - 1
TRUE: Condition = {frozenset(): 1}


class Value(NamedTuple):
    """A number from `low` to `high`, in the first `held` layers of a register, or a constant."""

    register: str
    low: int
    high: int
    held: int = 0

    @classmethod
    def constant(cls, number: int) -> "Value":
        """The value that needs no register."""
        return cls("", number, number)

    def __str__(self) -> str:
        return self.register or str(self.low)

    def digit(self, place: int) -> Digit:
        """Any of its digits. Those above the ones that it needs follow from its sign."""
        if not self.register:
            return constant(self.low // BASE**place % BASE)
        if place < self.held:
            return (self.register, place), SAME
        top = size(self.low, self.high) - 1
        if self.low >= 0:
            return constant(0)
        negative = BASE - _shift(self.low, top + 1)
        return (self.register, top), Table((BASE - 1) * (digit >= negative) for digit in DIGITS)


@cache
def constant(digit: int) -> Digit:
    """A digit that is always the same."""
    return ZERO, Table([digit] * BASE)


@lru_cache(maxsize=2**14)
def plus(digit: Digit, amount: int) -> Digit:
    """A digit plus a constant, with the carry left out."""
    return digit[0], Table((each + amount) % BASE for each in digit[1])


@lru_cache(maxsize=4096)
def size(low: int, high: int) -> int:
    """How many digits tell the numbers of a range apart, with the sign plain in the top one."""
    digits = len(str(max(high, -low - 1, 0)))
    while high >= (BASE - _shift(low, digits)) * BASE ** (digits - 1):
        digits += 1
    return digits


def _shift(low: int, digits: int) -> int:
    """How many of the top digit's values stand for negative numbers."""
    return max(-(low // BASE ** (digits - 1)), 0)


def spell(number: int, width: int) -> list[int]:
    """A word's digits from the units up."""
    return [*map(int, reversed(str(number % BASE**width).zfill(width)))]


def number(digits: Sequence[int], low: int = 0) -> int:
    """The inverse of `spell`, for a word that is at least `low`."""
    unsigned = int("".join(map(str, reversed(digits))))
    return unsigned - BASE ** len(digits) * (digits[-1] >= BASE - _shift(low, len(digits)))


def both(a: Condition, b: Condition) -> Condition:
    """The condition that two hold."""
    if a == TRUE:
        return b
    total: Condition = defaultdict(int)
    for one, times in a.items():
        for other, more in b.items():
            if (box := _box(one | other)) is not None:
                total[box] += times * more
    return {box: times for box, times in total.items() if times}


def negated(condition: Condition) -> Condition:
    """The condition that one does not hold."""
    total = {box: -times for box, times in condition.items()}
    total[frozenset()] = total.get(frozenset(), 0) + 1
    return {box: times for box, times in total.items() if times}


def _box(demands: Box) -> Box | None:
    """The box that meets all the demands, unless they contradict each other."""
    if len(dict(demands)) == len(demands):
        return demands
    masks: dict[Layer | Sensor, int] = {}
    for key, mask in demands:
        masks[key] = masks.get(key, _ANY) & mask
    return None if 0 in masks.values() else frozenset(masks.items())


@lru_cache(maxsize=4096)
def within(value: Value, low: Any, high: Any) -> Condition:
    """The condition that a value lies from `low` to `high`."""
    if high < value.low or low > value.high:
        return {}
    width = size(value.low, value.high)
    offset = _shift(value.low, width) * BASE ** (width - 1)
    first = 0 if low <= value.low else low + offset
    last = BASE**width - 1 if high >= value.high else high + offset
    return between(_unsigned(value, value.low, width), first, last)


def _unsigned(value: Value, low: int, width: int) -> tuple[Digit, ...]:
    """The digits of a value plus a constant that makes all from `low` up non-negative."""
    *digits, (layer, table) = map(value.digit, range(width))
    return *digits, plus((layer, table), _shift(low, width))


@lru_cache(maxsize=2**14)
def between(digits: tuple[Digit, ...], first: int, last: int) -> Condition:
    """The condition that some digits spell a number from `first` to `last`, in the fewest boxes."""
    end = BASE ** len(digits) - 1
    inside = _boxes(digits, first, last, {})
    outside = chain(_boxes(digits, 0, first - 1, {}), _boxes(digits, last + 1, end, {}))
    holds, fails = Condition(), Condition()
    for box, other in zip_longest(inside, outside):  # Only as far as the shorter goes.
        if box is None:
            return holds
        if other is None:
            return negated(fails)
        holds[box] = fails[other] = 1
    return holds


def _boxes(
    digits: Sequence[Digit], first: int, last: int, masks: dict[Layer | Sensor, int]
) -> Iterator[Box]:
    """The boxes for a span of numbers, each with the demands in `masks` too."""
    if first > last:
        return
    masks = masks.copy()
    for place in reversed(range(len(digits))):
        (layer, table), unit = digits[place], BASE**place
        allowed, low, high = masks.get(layer, _ANY), first // unit, last // unit
        whole = range(-(-first // unit), (last + 1) // unit)
        if low == high and not whole:  # All the numbers have this digit.
            if not (mask := allowed & _mask(table, low, low + 1)):
                return
            masks.update({layer: mask} if mask != _ANY else {})
            first, last = first % unit, last % unit
            continue
        edges = [top for top in sorted({low, high}) if top not in whole]
        for tops in (whole, *(range(top, top + 1) for top in edges)):
            if mask := allowed & _mask(table, tops.start, tops.stop):
                narrowed = masks | {layer: mask} if mask != _ANY else masks
                if tops is whole:
                    yield frozenset(narrowed.items())
                else:
                    span = (
                        max(first - tops.start * unit, 0),
                        min(last - tops.start * unit, unit - 1),
                    )
                    yield from _boxes(digits[:place], *span, narrowed)
        return
    yield frozenset(masks.items())


@cache
def _mask(table: Table, start: int, stop: int) -> int:
    """A bit for each digit that a table takes into a range."""
    return sum(1 << digit for digit in DIGITS if start <= table[digit] < stop)


@lru_cache(maxsize=4096)
def compared(a: Value, b: Value, equal: bool) -> Condition:
    """The condition that a == b, or else that a < b, as sensors saw them in the tick before."""
    low = min(a.low, b.low)
    width = size(low, max(a.high, b.high))
    alike, less = Box(), Condition()
    for x, y in reversed([*zip(*(_unsigned(v, low, width) for v in (a, b)), strict=True)]):
        less[alike | {(Sensor(y, x), ON)}] = 1
        alike |= {(Sensor(y, x), OFF), (Sensor(x, y), OFF)}
    return {alike: 1} if equal else less
