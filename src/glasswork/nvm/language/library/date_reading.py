"""Reading dates and times as people write them. Names of months and weekdays are English."""

from glasswork.nvm.language.library.dates import (
    MONTH_NAMES,
    WEEKDAY_NAMES,
    date_of_day,
    day_number,
    month_length,
)
from glasswork.nvm.language.library.text import plain_runs, plain_spans


def half_of_day(text: str) -> str:
    """The "am" or "pm" that the text starts with, in any spelling, or else empty text."""
    start = text[:6].lstrip().lower().replace(".", "")
    if start[:2] in ["am", "pm"] and not start[2:3].isalpha():
        return start[:2]
    return start + "m" if start in ["a", "p"] else ""


def clock_time(parts: list[str], half: str) -> int:
    """The milliseconds since midnight, from the digits of an hour and whatever follows it."""
    fields = parts.copy()
    while len(fields[0]) > 2:  # No marks, as in 1830.
        fields.insert(1, fields[0][-2:])
        fields[0] = fields[0][:-2]
    while len(fields) < 4:
        fields.append("0")
    hour = int(fields[0])
    if hour > (23 if half == "" else 12) or int(fields[1]) > 59 or int(fields[2]) > 59:
        raise ValueError("there is no such time")
    if half != "":
        hour = hour % 12 + (12 if half == "pm" else 0)
    seconds = (hour * 60 + int(fields[1])) * 60 + int(fields[2])
    return seconds * 1000 + int(fields[3][:3].ljust(3, "0"))


def split_time(text: str) -> tuple[str, int]:
    """The text without its time of day and the offset from UTC, and that time, or -1."""
    spans = plain_spans(text, "digits")
    for first in range(len(spans)):
        start, end = spans[first]
        parts = [text[start:end]]
        for later, stop in spans[first + 1 : first + 4]:
            marks = [":h", ":", ".,"][len(parts) - 1]
            if len(parts) == 1 and text[end] == "." and half_of_day(text[stop:]) != "":
                marks = "."
            if later != end + 1 or text[end] not in marks or len(parts[0]) > 2:
                break
            parts.append(text[later:stop])
            end = stop
        half = half_of_day(text[end:])
        if len(parts) > 1 or (half != "" and end - start <= 4):
            rest = text[end:].lstrip()
            offset = rest[1:6].replace(":", "")
            if rest[:1] in ["+", "-"] and len(offset) == 4 and offset.isdecimal():
                rest = rest[6:]
            return (text[:start] + " " + rest, clock_time(parts, half))
    return (text, -1)


def name_number(word: str, names: list[str]) -> int:
    """Which of the names, counting from 1, starts with a word of 3 letters or more, or else -1."""
    if len(word) >= 3:
        start = word.capitalize()
        for number, name in enumerate(names):
            if name.startswith(start):
                return number + 1
    return -1


def split_digits(digits: str, order: str) -> list[str]:
    """The fields of a date that is written without marks, as in 19690720."""
    long_year = len(digits) > 2 * len(order)
    rest = digits.zfill(2 * len(order) + (2 if long_year else 0))
    fields: list[str] = []
    for field in order:
        width = 4 if field == "y" and long_year else 2
        fields.append(rest[:width])
        rest = rest[width:]
    if rest != "":
        raise ValueError("there are too many digits for a date")
    return fields


def calendar_date(numbers: list[str], named_month: int, order: str) -> tuple[int, int, int]:
    """The year, month and day. A year of four digits is known wherever it stands."""
    year = -1
    month = named_month
    day = -1
    rest = [number for number in numbers if len(number) != 4]
    fields = order
    if len(rest) == len(numbers) - 1:
        year = max(int(number) for number in numbers if len(number) == 4)
        fields = "md" if len(numbers[0]) == 4 and order == "dmy" else order.replace("y", "")
    if month > 0:
        fields = fields.replace("m", "")
    for spare in "yd":
        if len(rest) < len(fields):
            fields = fields.replace(spare, "")
    if len(rest) > len(fields) or len(numbers) - len(rest) > 1:
        raise ValueError("there are too many numbers for a date")
    for position, number in enumerate(rest):
        field = fields[position]
        if len(number) > 3:
            raise ValueError("there are too many digits for a date")
        if field == "y":
            year = int(number) + (2000 if int(number) < 69 else 1900)
        elif field == "d":
            day = int(number)
        elif year > 0 and len(numbers) == 2 and (len(number) == 3 or int(number) > 12):
            found = date_of_day(day_number(year, 1, int(number)), 0)  # The day of the year.
            month = found[1] if found[0] == year else 0
            day = found[2]
        else:
            month = int(number)
    if year == 0 or month == 0 or month > 12 or day == 0 or day > month_length(year, month):
        raise ValueError("there is no such date")
    return (year, month, day)


def week_date(numbers: list[str], weekday: int) -> int:
    """The `day_number` of a year, an ISO week and a weekday, as in 1969-W29-7."""
    years = [int(number) for number in numbers if len(number) == 4]
    rest = [int(number) for number in numbers if len(number) < 3]
    if len(years) != 1 or len(rest) == 0 or not 1 <= rest[0] <= 53:
        raise ValueError("there is no such week")
    fourth = day_number(years[0], 1, 4)  # Always in the first week.
    day = rest[1] if len(rest) > 1 else max(weekday, 1)
    return fourth - fourth % 7 + 7 * (rest[0] - 1) + day - 1


def read_date(text: str, order: str = "mdy") -> tuple[int, int, int, int]:
    """The date and time in a text. `order` tells the fields apart where nothing else does.

    >>> read_date("20 July 1969, 8:17 pm"), read_date("4/10/57", "dmy")
    ((1969, 7, 20, 73020000), (2057, 10, 4, -1))
    """
    rest, time = split_time(text)
    numbers = plain_runs(rest, "digits")
    if len(numbers) == 1 and len(numbers[0]) in [12, 14]:
        numbers = [numbers[0][:8], numbers[0][8:]]
    if len(numbers) == 2 and len(numbers[0]) == 8 and len(numbers[1]) in [4, 6]:
        time = clock_time([numbers.pop()], "")
    if len(numbers) == 1 and len(numbers[0]) > 4:
        numbers = split_digits(numbers[0], order)
    lowered = rest.lower()
    words = plain_runs(lowered, "letters") if lowered != rest.upper() else []
    month = -1
    weekday = -1
    for word in words:
        if month < 0:
            month = name_number(word, MONTH_NAMES)
        if weekday < 0:
            weekday = name_number(word, WEEKDAY_NAMES)
    if month < 0 and any(word in ["w", "wk", "week"] for word in words):
        return date_of_day(week_date(numbers, weekday), time)
    year, month, day = calendar_date(numbers, month, order)
    if year > 0 and weekday > 0 and 1 <= day <= 5:
        first = (weekday - 1 - day_number(year, month, 1)) % 7 + 1
        if first != day or (len(numbers[0]) == 4 and name_number(words[-1], WEEKDAY_NAMES) > 0):
            day = first + 7 * (day - 1)  # A count, as in "3rd Sunday of July 1969".
    if max(year, month, day, time) < 0 or day > month_length(year, month):
        raise ValueError("there is no date or time")
    return (year, month, day, time)


def read_clock_digits(text: str) -> tuple[int, int, int, int]:
    """A time that is written without marks, such as 930 or 183005."""
    digits = text.strip()
    if not digits.isdecimal() or len(digits) > 6:
        raise ValueError("there is no time")
    return (-1, -1, -1, clock_time([digits], ""))


def field_end(text: str, start: int, code: str) -> int:
    """Where the field of `strptime` that starts at some place ends."""
    end = start
    most = 4 if code == "Y" else 6 if code == "f" else 9 if code in "BbAa" else 2
    while end < min(len(text), start + most) and (
        text[end].isalpha() if code in "BbAap" else "0" <= text[end] <= "9"
    ):
        end += 1
    return end


def date_fields(text: str, pattern: str) -> dict[str, str]:
    """The text of each field of a pattern, by its code. There are none if it does not match."""
    fields: dict[str, str] = {}
    parts = pattern.split("%")
    at = len(parts[0])
    for part in parts[1:]:
        end = field_end(text, at, part[0])
        field = text[at:end]
        names = MONTH_NAMES if part[0] in "Bb" else WEEKDAY_NAMES
        if part[0] in "BA":
            fits = field.capitalize() in names
        elif part[0] in "ba":
            fits = len(field) == 3 and name_number(field, names) > 0
        elif part[0] in "Yyp":
            fits = len(field) == (4 if part[0] == "Y" else 2)
        else:
            fits = field != ""
        at = end + len(part) - 1
        if not fits or text[end:at] != part[1:]:
            return {}
        fields[part[0]] = field
    return fields if at == len(text) and text.startswith(parts[0]) else {}


def parse_date(text: str, patterns: list[str]) -> tuple[int, int, int, int]:
    """A date and time in the first of some patterns of `strptime` that matches.

    The codes are %Y %y %m %B %b %d %A %a %H %I %M %S %f and %p.

    >>> parse_date("20 Jul 69", ["%d/%m/%Y", "%d %b %y"])
    (1969, 7, 20, -1)
    """
    for pattern in patterns:
        fields = date_fields(text, pattern)
        if len(fields) > 0:
            year = int(fields.get("Y", fields.get("y", "-1")))
            if "y" in fields:
                year += 2000 if year < 69 else 1900
            name = fields.get("B", fields.get("b", ""))
            month = int(fields["m"]) if "m" in fields else name_number(name, MONTH_NAMES)
            day = int(fields.get("d", "-1"))
            if year != 0 and month != 0 and month <= 12 and 0 != day <= month_length(year, month):
                hour = fields.get("H", fields.get("I", ""))
                clock = [hour, fields.get("M", "0"), fields.get("S", "0"), fields.get("f", "0")]
                half = fields.get("p", "").lower()
                return (year, month, day, clock_time(clock, half) if hour != "" else -1)
    raise ValueError("the date has none of the patterns")
