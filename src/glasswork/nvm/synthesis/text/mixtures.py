"""Pieces in which one column says what to do with another: where to cut, or how far to move."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

from glasswork.nvm.synthesis.text.steps import Piece, combined, constant, step
from glasswork.nvm.terms.operations import calendars, cutting, decimals, editing

_MOST = 5
_AT_ONE = (
    cutting.LEFT,
    cutting.RIGHT,
    cutting.WITHOUT_LEFT,
    cutting.WITHOUT_RIGHT,
    editing.PAD_ZEROS,
)


def cut_by_columns(texts: Sequence[Piece], counts: Sequence[Piece]) -> Iterator[Piece]:
    """Cuts at positions that other columns hold, counted from 0 or from 1, and at their text."""
    counts = [each for each in counts if all(0 <= n < 200 for n in each.values)][:_MOST]
    places = [(count, count) for count in counts]
    places += [(count, combined(decimals.ONE_LESS, count)) for count in counts]
    for text, (count, place) in product(texts[:_MOST], places):
        yield from (combined(primitive, text, place) for primitive in _AT_ONE)
        yield combined(cutting.MIDDLE, text, place, constant(1, 0, text))
        yield combined(cutting.WORD, text, place)
        for other in (each for each in counts if each is not count):
            yield from (combined(p, text, place, other) for p in (cutting.MIDDLE, cutting.BETWEEN))
    for text, part in permutations(texts[:_MOST], 2):
        if all(a and b and b in a for a, b in zip(text.values, part.values, strict=True)):
            first = constant(0, 1, text)
            yield from (combined(p, text, part, first) for p in (cutting.BEFORE, cutting.AFTER))
            for new in (constant("", 0, text), *texts[:_MOST]):
                yield combined(editing.SUBSTITUTE, text, part, new)


def moved_by_columns(dates: Sequence[Piece], numbers: Sequence[Piece]) -> Iterator[Piece]:
    """A date or a time, later or earlier by what another column holds."""
    for date, number in product(dates[:3], numbers[:_MOST]):
        units = [(calendars.ADD_SECONDS, 60), (calendars.ADD_SECONDS, 3600)]
        if not any(each % 1 for each in number.values):
            units += [(calendars.ADD_DAYS, 1), (calendars.ADD_DAYS, 7)]
            units += [(calendars.ADD_MONTHS, 1), (calendars.ADD_MONTHS, 12)]
        for (primitive, unit), sign in product(units, (1, -1)):
            scaled = number.then(step(decimals.TIMES, sign * unit)) if sign * unit != 1 else number
            if max(map(abs, scaled.values)) < (10**9 if unit >= 60 else 50_000):
                yield combined(primitive, date, scaled.then(step(decimals.AS_WHOLE)))
