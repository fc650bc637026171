"""Arithmetic on dates and times of the Gregorian calendar, and writing them.

A date is (year, month, day, milliseconds since midnight), with -1 for whatever is not known.
A duration is text: "2:30" is two and a half hours, and "-0:00:01" a second back.
"""

from glasswork.nvm.language.library.numerals import ordinal_suffix

MONTH_NAMES = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
]  # fmt: skip
WEEKDAY_NAMES = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def month_length(year: int, month: int) -> int:
    """The days in a month. If the year is not known, February has 29."""
    if month != 2:
        return 30 if month in [4, 6, 9, 11] else 31
    return 29 if year < 0 or (year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)) else 28


def day_number(year: int, month: int, day: int) -> int:
    """The days since Monday, 1 January of the year 1. So the weekday is this modulo 7."""
    if year < 1 or month < 1 or day < 1:
        raise ValueError("the date needs a year, a month and a day")
    years = year - 1 if month < 3 else year  # Counted from March, so that leap days come last.
    leap_days = years // 4 - years // 100 + years // 400
    return 365 * years + leap_days + (153 * ((month + 9) % 12) + 2) // 5 + day - 307


def date_of_day(number: int, time: int) -> tuple[int, int, int, int]:
    """The date with a given `day_number`."""
    year = max(1, number * 400 // 146097)
    while day_number(year + 1, 1, 1) <= number:
        year += 1
    month = 1
    day = number - day_number(year, 1, 1) + 1
    while day > month_length(year, month):
        day -= month_length(year, month)
        month += 1
    return (year, month, day, time)


def add_days(date: tuple[int, int, int, int], days: int) -> tuple[int, int, int, int]:
    """The date so many days later."""
    return date_of_day(day_number(date[0], date[1], date[2]) + days, date[3])


def add_months(date: tuple[int, int, int, int], months: int) -> tuple[int, int, int, int]:
    """The same day so many months later, or the last day of a month that has no such day."""
    year, month = divmod(12 * known_field(date[0]) + known_field(date[1]) - 1 + months, 12)
    return (year, month + 1, min(date[2], month_length(year, month + 1)), date[3])


def in_century(date: tuple[int, int, int, int], first_year: int) -> tuple[int, int, int, int]:
    """A date whose year has two digits, placed in the hundred years from `first_year` on."""
    return (first_year + (known_field(date[0]) - first_year) % 100, date[1], date[2], date[3])


def days_between(start: tuple[int, int, int, int], end: tuple[int, int, int, int]) -> int:
    """The days from one date to another, whatever their times."""
    return day_number(end[0], end[1], end[2]) - day_number(start[0], start[1], start[2])


def months_between(start: tuple[int, int, int, int], end: tuple[int, int, int, int]) -> int:
    """The whole months from one date to a later one. Twelve of them are a year of age."""
    if days_between(start, end) < 0:
        raise ValueError("the end is before the start")
    return 12 * (end[0] - start[0]) + end[1] - start[1] - int(end[2] < start[2])


def workdays_between(start: tuple[int, int, int, int], end: tuple[int, int, int, int]) -> int:
    """The days from Monday to Friday between one date and a later one, counting both."""
    first = day_number(start[0], start[1], start[2])
    stop = day_number(end[0], end[1], end[2]) + 1
    if stop <= first:
        raise ValueError("the end is before the start")
    return 5 * (stop // 7 - first // 7) + min(stop % 7, 5) - min(first % 7, 5)


def clock_seconds(date: tuple[int, int, int, int]) -> int:
    """The whole seconds since midnight."""
    return known_field(date[3]) // 1000


def start_of_week(date: tuple[int, int, int, int], first: str) -> tuple[int, int, int, int]:
    """The latest date up to this one that falls on the weekday named `first`."""
    number = day_number(date[0], date[1], date[2])
    return date_of_day(number - (number - WEEKDAY_NAMES.index(first)) % 7, date[3])


def end_of_month(date: tuple[int, int, int, int]) -> tuple[int, int, int, int]:
    """The last day of a date's month."""
    return (date[0], date[1], month_length(known_field(date[0]), known_field(date[1])), date[3])


def known_field(field: int) -> int:
    """A field of a date, which must be known."""
    if field < 0:
        raise ValueError("a part of the date or time is missing")
    return field


def duration_length(duration: str) -> int:
    """A duration in milliseconds."""
    parts = (duration.lstrip("-") + ":0").split(":")
    length = ((int(parts[0]) * 60 + int(parts[1])) * 60 + int(parts[2])) * 1000
    return -length if duration.startswith("-") else length


def at_time(date: tuple[int, int, int, int], time: int) -> tuple[int, int, int, int]:
    """The date with another time, which may lie on an earlier or later day."""
    days, rest = divmod(time, 86400000)
    if days == 0:
        return (date[0], date[1], date[2], rest)
    if min(date[0], date[1], date[2]) < 0:
        return (-1, -1, -1, rest)
    return add_days((date[0], date[1], date[2], rest), days)


def add_seconds(date: tuple[int, int, int, int], seconds: int) -> tuple[int, int, int, int]:
    """The date and time so many seconds later."""
    return at_time(date, known_field(date[3]) + 1000 * seconds)


def add_time(date: tuple[int, int, int, int], duration: str) -> tuple[int, int, int, int]:
    """The date and time a duration later."""
    return at_time(date, known_field(date[3]) + duration_length(duration))


def round_time(
    date: tuple[int, int, int, int], step: str, way: str = "nearest", start: str = "0:00"
) -> tuple[int, int, int, int]:
    """The time rounded "down", "up" or to the "nearest" of the steps that run from `start`.

    >>> format_date(round_time((1969, 7, 20, 73060000), "0:15", "down"), "%H:%M")
    '20:15'
    """
    length = duration_length(step)
    origin = duration_length(start) - length
    lift = length // 2 if way == "nearest" else length - 1 if way == "up" else 0
    return at_time(date, origin + (known_field(date[3]) - origin + lift) // length * length)


def date_field(date: tuple[int, int, int, int], code: str) -> int:
    """The number that a code of `format_date` stands for."""
    year, month, day, time = date
    if code in "HIMSL":
        seconds, milliseconds = divmod(known_field(time), 1000)
        hour = seconds // 3600
        fields = [hour, (hour + 11) % 12 + 1, seconds // 60 % 60, seconds % 60, milliseconds]
        return fields["HIMSL".index(code)]
    if code in "Yy":
        return year % 100 if known_field(year) > 0 and code == "y" else year
    if code in "mq":
        return (month + 2) // 3 if known_field(month) > 0 and code == "q" else month
    if code in "dK":
        return (day + 6) // 7 if known_field(day) > 0 and code == "K" else day
    number = day_number(year, month, day)
    if code == "u":
        return number % 7 + 1
    if code == "j":
        return number - day_number(year, 1, 1) + 1
    thursday = date_of_day(number - number % 7 + 3, 0)  # It decides which year a week is in.
    if code == "G":
        return thursday[0]
    return (number - number % 7 + 3 - day_number(thursday[0], 1, 1)) // 7 + 1


def date_text(date: tuple[int, int, int, int], code: str, padded: bool) -> str:
    """The text that a code of `format_date` stands for."""
    if code in "Bb":
        name = MONTH_NAMES[date_field(date, "m") - 1]
        return name if code == "B" else name[:3]
    if code in "Aa":
        name = WEEKDAY_NAMES[date_field(date, "u") - 1]
        return name if code == "A" else name[:3]
    if code in "pP":
        half = "AM" if date_field(date, "H") < 12 else "PM"
        return half if code == "p" else half.lower()
    if code == "o":
        return ordinal_suffix(date_field(date, "d"))
    width = 1 if not padded or code in "quK" else 4 if code in "YG" else 3 if code in "jL" else 2
    return str(date_field(date, code)).zfill(width)


def format_date(date: tuple[int, int, int, int], pattern: str) -> str:
    """A date written with the codes of `strftime`: %Y %y %m %B %b %d %A %a %u %j %G %V %H %I %M %S.

    There are also %p and %P for AM and am, %q for the quarter, %L for milliseconds, %o for the
    day's ending, as in 1st, and %K for which of the month's Mondays, say, this one is. A hyphen
    after the % leaves out leading zeros.

    >>> format_date((1969, 7, 20, -1), "%A, %-d%o %B %Y")
    'Sunday, 20th July 1969'
    """
    written: list[str] = []
    for stretch in pattern.split("%%"):
        parts = stretch.split("%")
        text = parts[0]
        for part in parts[1:]:
            at = 1 if part[0] == "-" else 0
            text += date_text(date, part[at], at == 0) + part[at + 1 :]
        written.append(text)
    return "%".join(written)
