"""Pieces that read a date or a time, round or shift it, and write one of its fields."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from glasswork.nvm.language.library.dates import day_number
from glasswork.nvm.synthesis.text.date_patterns import day_patterns, lone_time_fields, time_patterns
from glasswork.nvm.synthesis.text.steps import Piece, Step, Values, step
from glasswork.nvm.terms.operations import calendars
from glasswork.nvm.terms.operations.calendars import ADD_DAYS, ADD_TIME, HOUR, MINUTE, ROUND_TIME
from glasswork.nvm.terms.operations.cutting import INITIAL

_MAX_TRIED, _MAX_SOURCES, _MAX_ROUNDED, _MAX_LENGTH = 60, 10, 3, 200
_READERS = [step(calendars.READ_DATE, order) for order in calendars.ORDER_BITS]
_READERS.insert(1, step(calendars.READ_CLOCK_DIGITS))
_OUTPUT_READERS = [step(calendars.READ_DATE, order) for order in ("mdy", "dmy")]
_INITIAL = step(INITIAL).dearer(3)
_LAST_UNIT_BITS = {0: 0, HOUR: 1.8, MINUTE: 1.9, 1: 2}  # A range may end a unit early.
_DAY_SHIFTS = [
    *(step(calendars.START_OF_WEEK, day) for day in ("Monday", "Sunday")),
    step(calendars.END_OF_MONTH),
    *(step(ADD_DAYS, days) for days in (1, -1, 7, -7, 14, 30)),
]


def date_sources(regions: Sequence[Piece], outputs: Sequence[str]) -> list[Piece]:
    """The cheapest ways to read dates. Those with the same values follow one another."""
    sources: dict[Values, list[Piece]] = {}
    short_years, cells = set(), {r.chain[0]: r.values for r in regions if len(r.chain) == 1}
    for region in regions[:_MAX_TRIED]:
        if any(text and len(text) > _MAX_LENGTH for text in region.values):
            continue
        for reader in _READERS:
            dates = reader.over(region.values)
            if _known(dates) or (len(region.chain) == 1 and any(dates)):
                read = reader.dearer(_doubt(region, dates))
                source = Piece((*region.chain, read), region.bits + read.bits, dates)
                sources.setdefault(dates, []).append(source)
                pairs = zip(dates, cells.get(region.chain[0], region.values), strict=True)
                if all(date[0] > 0 and str(date[0]) not in text for date, text in pairs if date):
                    short_years.add(dates)
    cheapest = sorted(sources.values(), key=lambda each: each[0].bits - _known(each[0].values))
    found = [source for equivalents in cheapest[:_MAX_SOURCES] for source in equivalents[:6]]
    short = (each[0] for each in cheapest[:_MAX_ROUNDED] if each[0].values in short_years)
    return found + [each for source in short for each in _in_centuries(source, outputs)]


def _in_centuries(source: Piece, outputs: Sequence[str]) -> Iterator[Piece]:
    """Dates with years of two digits, in the other spans of a hundred years that may be meant."""
    years = {date[0] % 100 for date in source.values if date}
    shown = [int(year) for text in outputs for year in re.findall(r"(?:18|19|20)\d\d", text)]
    shown = [year for year in shown if year % 100 in years]
    bounds = [min(shown), min(shown) // 10 * 10, max(shown) - 99] if shown else []
    for first in dict.fromkeys([*calendars.CENTURY_BITS, *bounds]):
        yield source.then(step(calendars.IN_CENTURY, first))


def date_pieces(
    sources: Sequence[Piece], shifted: Iterable[Piece], outputs: Sequence[str]
) -> Iterator[Piece]:
    """Each date written in every pattern, as it is and moved. The sources' values must differ.

    The `shifted` dates are only written, and only if the outputs seem to show them.
    """
    numbers = [_numbers(output) for output in outputs]
    days, times = day_patterns(outputs), time_patterns(outputs)
    for moved in shifted:
        if _shown(moved, numbers, _shows_day) or _shown(moved, numbers, _shows_time):
            yield from map(moved.then, days + times)
    rounded: list[Values] = []
    for rank, source in enumerate(sources):
        for field in map(source.then, days + times + lone_time_fields()):
            yield field
            if field.chain[-1].constants[0] in ("%p", "%a", "%b"):
                yield field.then(_INITIAL)
        for moved in map(source.then, _DAY_SHIFTS if rank < _MAX_ROUNDED else ()):
            if _shown(moved, numbers, _shows_day):
                yield from map(moved.then, days)
        for moved in map(source.then, _offsets(source, outputs) if rank < _MAX_ROUNDED else ()):
            yield from map(moved.then, days + times)
        time = tuple(date[3] if date else -1 for date in source.values)
        if max(time) >= 0 and time not in rounded and len(rounded) < _MAX_ROUNDED:
            rounded.append(time)
            for moved in _moved_times(source):
                if _shown(moved, numbers, _shows_time):
                    pairs = zip(moved.values, source.values, strict=True)
                    past_midnight = any(new and new[:3] != old[:3] for new, old in pairs)
                    yield from map(moved.then, times + days if past_midnight else times)


def _offsets(source: Piece, outputs: Sequence[str]) -> Iterator[Step]:
    """Adding the days, or the time, by which each output differs from its input."""
    if len(set(source.values)) < 2 or None in source.values:
        return
    for reader in _OUTPUT_READERS:
        pairs = list(zip(source.values, reader.over(outputs), strict=True))
        if all(new and min(*old[:3], *new[:3]) > 0 for old, new in pairs):
            days, *others = {day_number(*new[:3]) - day_number(*old[:3]) for old, new in pairs}
            if days and not others:
                yield step(ADD_DAYS, days)
            months, *others = {12 * (new[0] - old[0]) + new[1] - old[1] for old, new in pairs}
            if months and not others:
                yield step(calendars.ADD_MONTHS, months)
        if all(new and min(old[3], new[3]) >= 0 for old, new in pairs):
            minutes, *others = {(new[3] // 60_000 - old[3] // 60_000) % 1440 for old, new in pairs}
            if minutes % 60 and not others:
                for sign, size in (("", minutes), ("-", 1440 - minutes)):
                    yield step(ADD_TIME, sign + _duration(MINUTE * size)).dearer(12.5 + size / 720)


def _known(dates: Values) -> float:
    """The mean number of known fields, where a time counts twice and a lone field not at all."""
    counts = [sum(field >= 0 for field in (*date, date[3])) for date in dates if date]
    return sum(count for count in counts if count > 1) / len(dates)


def _doubt(region: Piece, dates: Values) -> float:
    """The bits for taking as dates what may well be other numbers."""
    odd_year = any(date[0] >= 0 and not 1500 <= date[0] < 2500 for date in dates if date)
    cut_digits = len(region.chain) > 1 and all(text.isdecimal() for text in region.values if text)
    return 4 * (not _known(dates)) + 6 * odd_year + 3 * cut_digits + (len(region.chain) > 1)


def _numbers(output: str) -> set[int]:
    """The numbers of one or two digits in an output, which may run together as in 0930."""
    found = set()
    for run in re.findall(r"[0-9]+", output):
        found |= {int(run[max(0, end - 2) : end]) for end in range(len(run), 0, -2)}
    return found


def _shown(piece: Piece, numbers: Sequence[set[int]], shows: Callable[..., bool]) -> bool:
    """Whether the numbers in most outputs could be those of this date."""
    pairs = zip(piece.values, numbers, strict=True)
    return 2 * sum(bool(date and shows(date, found)) for date, found in pairs) > len(numbers)


def _shows_day(date: tuple[int, ...], numbers: set[int]) -> bool:
    return date[2] in numbers


def _shows_time(date: tuple[int, ...], numbers: set[int]) -> bool:
    hour, minute = divmod(date[3] // (1000 * MINUTE), 60)
    return bool(numbers & {hour, (hour + 11) % 12 + 1}) and (minute == 0 or minute in numbers)


def _moved_times(source: Piece) -> Iterator[Piece]:
    for rounding, shifts in _roundings():
        rounded = source.then(rounding)
        yield rounded
        yield from map(rounded.then, shifts)


@cache
def _roundings() -> list[tuple[Step, list[Step]]]:
    """Each way to round or move a time, with the shifts that give the other end of its range."""
    found: list[tuple[Step, list[Step]]] = []
    for period in calendars.PERIOD_BITS:
        size = _duration(period)
        ends = {period - unit: bits for unit, bits in _LAST_UNIT_BITS.items() if unit < period}
        shifts = [step(ADD_TIME, _duration(end)).dearer(bits) for end, bits in ends.items()]
        found.append((step(ROUND_TIME, size, "nearest", "0:00"), []))
        found.append((step(ROUND_TIME, size, "down", "0:00"), shifts))
        found.append((step(ROUND_TIME, size, "up", "0:00"), [step(ADD_TIME, f"-{size}").dearer(2)]))
        grid = HOUR if period > 2 * HOUR else 30 * MINUTE if period > HOUR else 15 * MINUTE
        for start in range(grid, period if period < 12 * HOUR else 0, grid):
            rounding = step(ROUND_TIME, size, "down", _duration(start))
            found.append((rounding.dearer(0.5 * (2 * start != period)), shifts))
    for hours in (sign * hours for hours in range(1, 13) for sign in (1, -1)):
        found.append((step(ADD_TIME, f"{hours}:00").dearer(10), []))
    return found


def _duration(seconds: int) -> str:
    text = f"{seconds // HOUR}:{seconds // MINUTE % 60:02d}"
    return f"{text}:{seconds % 60:02d}" if seconds % 60 else text
