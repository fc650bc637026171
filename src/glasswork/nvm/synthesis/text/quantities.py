"""The numbers that a row holds for arithmetic: its cells, spans between its dates, and so on."""

import re
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import permutations, product
from math import log2

from glasswork.nvm.language.library.dates import (
    add_days,
    add_months,
    date_of_day,
    day_number,
    format_date,
)
from glasswork.nvm.synthesis.text.arithmetic import Target
from glasswork.nvm.synthesis.text.steps import Piece, combined, constant, step
from glasswork.nvm.terms.operations import calendars, decimals
from glasswork.nvm.terms.operations.decimals import AS_DECIMAL, MINUS, PLUS, READ_NUMBER
from glasswork.nvm.terms.term import Constant, call

_MOST_DATES, _MANY, _MOST_OUTER = 5, 3, 2
_OR_ZERO = step(decimals.OR_ZERO)
_DAY_SPANS = (
    calendars.DAYS_BETWEEN,
    calendars.YEARS_BETWEEN,
    calendars.MONTHS_BETWEEN,
    calendars.WORKDAYS_BETWEEN,
)


def cell_numbers(cells: Sequence[Piece]) -> Iterator[Piece]:
    """The number or the duration in each whole cell. One that is part of a code costs more."""
    for cell in cells:
        texts = [text or "" for text in cell.values]
        coded = 4 * any(re.search(r"[^\W\d]-?\d", text) for text in texts)
        readers = [step(READ_NUMBER, point) for point in (".,"[: 1 + ("," in "".join(texts))])]
        filled = cell.then(_OR_ZERO) if "" in cell.values and any(texts) else cell
        for reader in [*readers, step(decimals.READ_MINUTES)]:
            if None not in (number := filled.then(reader.dearer(coded))).values:
                yield number


def across(numbers: Sequence[Piece]) -> Iterator[Piece]:
    """The sum, the greatest and the least of many columns, perhaps without the outermost.

    If one of them counts an empty cell as zero, they all do.
    """
    by_cell: dict[object, Piece] = {}
    numbers = [each for each in numbers if by_cell.setdefault(each.chain[0], each) is each]
    gaps = any(_OR_ZERO in each.chain for each in numbers)
    for first, last in product(range(_MOST_OUTER + 1), repeat=2):
        if len(run := numbers[first : len(numbers) - last]) >= _MANY:
            for primitive in (PLUS, decimals.GREATEST, decimals.LEAST):
                parts = map(_with_gaps, run) if gaps else run
                whole = reduce(partial(combined, primitive), parts)
                bits = run[0].bits + primitive.bits + 3 + 2 * log2((1 + first) * (1 + last))
                yield Piece.of(whole.term, bits, whole.values)


def _with_gaps(number: Piece) -> Piece:
    cell, *_, reader = number.chain
    return number._replace(chain=(cell, _OR_ZERO, reader))


def complements(numbers: Sequence[Piece]) -> Iterator[Piece]:
    """What is left of a whole after a rate, and the whole with the rate on top."""
    for number in numbers:
        whole = 1 if max(number.values) <= 1 else 100
        if min(number.values) >= 0 and max(number.values) <= whole:
            yield from (combined(p, constant(whole, 1, number), number) for p in (MINUS, PLUS))


def spans(dates: Sequence[Piece]) -> Iterator[Piece]:
    """The year of each date, and the time from each date to each other."""
    dates = [date for date in dates if None not in date.values][:_MOST_DATES]
    found = [date.then(step(calendars.DATE_FIELD, "Y")) for date in dates]
    for start, end in permutations(dates, 2):
        if start.chain[0] is not end.chain[0] or start.chain[:-1] != end.chain[:-1]:
            has_days = min(start.values[0][:3]) > 0
            seconds = calendars.SECONDS_BETWEEN if has_days else calendars.SECONDS_UNTIL
            found += [combined(primitive, start, end) for primitive in (seconds, *_DAY_SPANS)]
    return (each.then(step(AS_DECIMAL)) for each in found if None not in each.values)


def to_fixed_days(dates: Sequence[Piece], target: Target) -> Iterator[Piece]:
    """Ages and days, counted to or from one day that the table does not hold."""
    if len(target) < 3 or any(each % 1 or abs(each) > 50_000 for each in target):
        return
    for date in (each for each in dates[:_MOST_DATES] if None not in each.values):
        if min(min(day[:3]) for day in date.values) < 1:
            continue
        pairs = [(day, int(number)) for day, number in zip(date.values, target, strict=True)]
        found = [
            (calendars.DAYS_BETWEEN, s, day_number(*pairs[0][0][:3]) + s * pairs[0][1], 0.0)
            for s in (1, -1)
        ]
        for primitive, months in ((calendars.YEARS_BETWEEN, 12), (calendars.MONTHS_BETWEEN, 1)):
            if min(target) >= 0:
                first = max(day_number(*add_months(day, months * n)[:3]) for day, n in pairs)
                stop = min(day_number(*add_months(day, months * (n + 1))[:3]) for day, n in pairs)
                found += [(primitive, 1, day, shared) for day, shared in _likeliest(first, stop)]
        for primitive, sign, day, shared in (each for each in found if 600_000 < each[2] < 900_000):
            fixed = _fixed(day, date, shared)
            span = combined(primitive, *(date, fixed)[::sign]).then(step(AS_DECIMAL))
            if span.values == target:
                yield span


def _likeliest(first: int, stop: int) -> Iterator[tuple[int, float]]:
    """The ends of a range of days, which stand for all of it, and any turn of the year in it."""
    for day in range(first, stop):
        if day in (first, stop - 1):
            yield day, log2(max((stop - first) / 2, 1))
        if date_of_day(day, -1)[1:3] in ((1, 1), (12, 31)):
            yield day, 0


def _fixed(day: int, like: Piece, shared: float) -> Piece:
    date = date_of_day(day, -1)
    turn = (1, 1) in (date[1:3], add_days(date, 1)[1:3])
    text = Constant(format_date(date, "%Y-%m-%d"))
    term = call(calendars.PARSE_DATE, text, Constant(["%Y-%m-%d"]))
    return Piece.of(term, 4 if turn else 13.5 - shared, [date] * len(like.values))


def whole_numbers(numbers: Sequence[Piece]) -> list[Piece]:
    """Those that are whole in every example, as positions and counts are."""
    whole = (n for n in numbers if not any(x % 1 or abs(x) > 100_000 for x in n.values))
    return [number.then(step(decimals.AS_WHOLE)) for number in whole]
