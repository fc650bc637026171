"""Functions of the library again, far shorter, as they use Python's standard library."""

import re
from contextlib import suppress
from datetime import datetime, timedelta


def parse_date(text: str, patterns: list[str]) -> tuple[int, int, int, int]:
    for pattern in patterns:
        with suppress(ValueError):
            t = datetime.strptime(text, pattern)
            seconds = 3600 * t.hour + 60 * t.minute + t.second
            return (t.year, t.month, t.day, 1000 * seconds + t.microsecond // 1000)
    raise ValueError("the date has none of the patterns")


def format_date(date: tuple[int, int, int, int], pattern: str) -> str:
    year, month, day, milliseconds = date
    t = datetime(abs(year), abs(month), abs(day)) + timedelta(milliseconds=max(milliseconds, 0))
    ending = "th" if 3 < day < 21 or day % 10 > 3 else ["th", "st", "nd", "rd"][day % 10]
    own = {"o": ending, "q": (month + 2) // 3, "K": (day + 6) // 7, "P": f"{t:%p}".lower()}
    own["L"] = f"{milliseconds % 1000:03}"

    def field(code: re.Match[str]) -> str:
        text = str(own.get(code[2]) or t.strftime(f"%{code[2]}"))
        return str(int(text)) if code[1] else text

    return re.sub(r"%(-?)(.)", field, pattern)


def date_field(date: tuple[int, int, int, int], code: str) -> int:
    return int(format_date(date, f"%{code}"))


def day_number(year: int, month: int, day: int) -> int:
    return datetime(year, month, 1).toordinal() + day - 2


def date_of_day(number: int, time: int) -> tuple[int, int, int, int]:
    t = datetime.fromordinal(number + 1)
    return (t.year, t.month, t.day, time)
