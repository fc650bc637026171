"""The patterns of `format_date` that the outputs suggest.

A time of day is one pattern, so that its hour and its AM or PM cannot come from different times.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from glasswork.nvm.synthesis.text.steps import Step, step
from glasswork.nvm.terms.operations.calendars import DAY_BITS, FIGURES_BITS, LONE_BITS, WRITE_DATE

_CLOCK = re.compile(r"\d(?:([:.h]?)\d\d(?:(\1\d\d)([.,]\d{3})?)?)?( ?[AP]M| ?[ap]m)?(?!\d)")


def day_patterns(outputs: Sequence[str]) -> list[Step]:
    """Each field of a date, and dates in figures whose day and month are padded alike."""
    found = [*DAY_BITS]
    marks = {mark for output in outputs for mark in re.findall(r"\d([-/. _]|(?=\d{5}))\d", output)}
    for mark, order, flag in product(sorted(marks), FIGURES_BITS, ("", "-")):
        if mark or not flag:
            fields = (f"%{flag if field in 'md' else ''}{field}" for field in order)
            found.append(mark.join(fields))
    return _steps(found)


def time_patterns(outputs: Sequence[str]) -> list[Step]:
    """The times of day, each from its hour on."""
    forms = product(dict.fromkeys(_endings(outputs)), "HI", ("", "-"))
    return _steps(f"%{flag}{hour}{ending}{half}" for (ending, half), hour, flag in forms)


def lone_time_fields() -> list[Step]:
    """The fields of a time without its hour."""
    return _steps(LONE_BITS)


def _endings(outputs: Sequence[str]) -> Iterator[tuple[str, str]]:
    """What follows the hour: the minutes and so on, and the half of the day."""
    yield "", ""
    for output in outputs:
        for start in range(len(output)):
            if match := _CLOCK.match(output, start):
                mark, seconds, fraction, half = match.groups()
                ending = "" if mark is None else f"{mark}%M"
                ending += f"{mark}%S" if seconds else ""
                ending += f"{fraction[0]}%L" if fraction else ""
                yield ending, half[:-2] + ("%p" if half.isupper() else "%P") if half else ""


def _steps(patterns: Iterable[str]) -> list[Step]:
    return [step(WRITE_DATE, pattern) for pattern in patterns]
