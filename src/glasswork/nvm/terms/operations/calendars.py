"""Reading dates and times, moving them, measuring between them, and writing them.

A spreadsheet holds a date as its number of days, and DuckDB as a timestamp.
"""

import re
from collections.abc import Callable, Iterator
from math import log2

from glasswork.nvm.language.library.date_reading import date_fields
from glasswork.nvm.language.library.dates import WEEKDAY_NAMES, duration_length
from glasswork.nvm.terms.operations.decimals import ORDINAL
from glasswork.nvm.terms.operations.editing import literal_bits
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.spelling import Spelt, formula_text, sql_text

MINUTE, HOUR = 60, 3600
ORDER_BITS = {"mdy": 0, "dmy": 0.1, "ymd": 1, "ydm": 3.5, "my": 2.5, "ym": 3.5}
CENTURY_BITS = {1930: 0, 1950: 0.5, 2000: 0, 1900: 1}
DAY_BITS = {
    "%Y": 0.5, "%y": 2, "%m": 0.9, "%-m": 1, "%B": 0.6, "%b": 0.5, "%d": 1, "%-d": 0.9, "%A": 1,
    "%a": 0.9, "%o": 2, "%q": 4, "%j": 4, "%-j": 3.9, "%V": 4, "%-V": 3.9, "%G": 6,
    "%u": 7, "%K": 6,
}  # fmt: skip
LONE_BITS = {"%M": 3.5, "%-M": 4, "%S": 3.5, "%-S": 4, "%p": 3, "%P": 3.5, "%L": 4, "%M:%S": 4}
FIGURES_BITS = {"Ymd": 1, "mdY": 1, "dmY": 1, "mdy": 2, "dmy": 2, "ymd": 3, "md": 1, "dm": 1}
PERIOD_BITS = {
    **dict.fromkeys((1, 5, 10, 15, 30), 5.5),
    **{minutes * MINUTE: 3 for minutes in (15, 30, 60)},
    **{minutes * MINUTE: 4 for minutes in (1, 5, 10, 120)},
    **{minutes * MINUTE: 5 for minutes in (20, 180, 240, 360)},
    **{minutes * MINUTE: 6 for minutes in (2, 3, 6, 12, 40, 45, 90, 150, 300, 480, 720, 1440)},
}
"""The periods to round a time to, in seconds."""

_CODE = re.compile(r"(%-?.)")
_MOVE, _SPAN = "d: date, n: int -> date", "a: date, b: date -> int"
_FORMULA_FIELDS = {
    "Y": "YEAR({0})", "y": "MOD(YEAR({0}),100)", "m": "MONTH({0})", "d": "DAY({0})",
    "H": "HOUR({0})", "I": "MOD(HOUR({0})+11,12)+1", "M": "MINUTE({0})", "S": "SECOND({0})",
    "q": "INT((MONTH({0})+2)/3)", "K": "INT((DAY({0})+6)/7)", "u": "WEEKDAY({0},2)",
    "j": "INT({0})-DATE(YEAR({0}),1,0)", "V": "_xlfn.ISOWEEKNUM({0})",
    "G": "YEAR({0}+4-WEEKDAY({0},2))", "L": "MOD(ROUND(({0})*86400000,0),1000)",
}  # fmt: skip
_FORMULA_CODES = {
    "%Y": "yyyy", "%y": "yy", "%m": "mm", "%-m": "m", "%d": "dd", "%-d": "d", "%B": "mmmm",
    "%b": "mmm", "%A": "dddd", "%a": "ddd",
}  # fmt: skip
_SQL_TEXTS = {
    "%q": "quarter({0})::VARCHAR", "%K": "((day({0}) + 6) // 7)::VARCHAR",
    "%L": "strftime({0}, '%g')", "%-V": "week({0})::VARCHAR",
    "%P": "lower(strftime({0}, '%p'))",
    "%o": str(ORDINAL.sql).replace("{0.atom}", "day({0})"),
}  # fmt: skip


def pattern_bits(pattern: str) -> float:
    """For a field, a date in figures or a time of day. A longer pattern costs what its parts do."""
    if pattern in DAY_BITS or pattern in LONE_BITS:
        return (DAY_BITS | LONE_BITS)[pattern]
    if match := re.fullmatch(r"%(-?)([HI])((?:[^%]?%[MSL])*)( ?%[pP]|)", pattern):
        flag, hour, ending, half = match.groups()
        unusual = 3 * ((hour == "I") != bool(half)) + 0.1 * (
            bool(ending and not half) == bool(flag)
        )
        return 1 + literal_bits(re.sub("%.", "", ending + half)) / 2 + unusual
    codes, marks = _CODE.findall(pattern), _CODE.sub("", pattern)
    order = "".join(code[-1] for code in codes)
    if order in FIGURES_BITS and len(set(marks)) < 2 and len(marks) < len(order):
        return FIGURES_BITS[order] + len(order) + 0.1 * (("/" in marks) != ("%-" in pattern))
    return 2 * len(codes) + literal_bits(marks)


def _seconds(duration: str) -> int:
    return duration_length(duration) // 1000


def _formula_fields(text: Spelt, pattern: str) -> dict[str, str]:
    """A formula for the text of each field, or none if they cannot be told apart."""
    found = [date_fields(each, pattern) for each in text.values]
    widths = {code: {len(fields[code]) for fields in found} for code in found[0]}
    fixed = all(len(widths[code]) == 1 for code in widths) and not re.search("%[BA]", pattern)
    if fixed and all(min(widths[code]) > 1 for code in widths):
        offsets = _offsets(pattern, {code: min(each) for code, each in widths.items()})
        return {code: f"MID({text},{start + 1},{min(widths[code])})" for code, start in offsets}
    marks, fields = sorted(set(re.findall(r"[^\w%]|_", pattern)) - {" "}), {}
    spaced: str = text
    for mark in marks:
        spaced, pattern = (
            f'SUBSTITUTE({spaced},{formula_text(mark)}," ")',
            pattern.replace(mark, " "),
        )
    for k, part in enumerate(pattern.split()):
        word = f'TRIM(MID(SUBSTITUTE(TRIM({spaced})," ",REPT(" ",99)),{99 * k + 1},99))'
        first = part[1] if part[0] == "%" else ""  # Only this field may vary in width.
        rest = part[2:] if first else part
        if any(len(widths[code[1]]) > 1 for code in _CODE.findall(rest)):
            return {}
        *starts, (_, length) = _offsets(
            f"{rest}%$", {code: min(each) for code, each in widths.items()}
        )
        fields[first] = f"LEFT({word},LEN({word})-{length})" if length else word
        for code, start in starts:
            fields[code] = f"LEFT(RIGHT({word},{length - start}),{min(widths[code])})"
    return fields


def _offsets(pattern: str, widths: dict[str, int]) -> Iterator[tuple[str, int]]:
    start = 0
    for part in _CODE.split(pattern):
        if part.startswith("%"):
            yield part[1], start
        start += widths.get(part[1], 0) if part.startswith("%") else len(part)


def _formula_parsed(text: Spelt, patterns: Spelt) -> str:
    if text.stored:
        return text.stored
    if len(patterns.value) > 1 or not (f := _formula_fields(text, patterns.value[0])):
        return ""
    year = f"MOD({f['y']}-69,100)+1969" if "y" in f else f.get("Y", "2000")
    name, month = f.get("b") or f.get("B"), f.get("m", "1")
    if name:
        month = f'(SEARCH(LEFT({name},3),"JanFebMarAprMayJunJulAugSepOctNovDec")+2)/3'
    parts = [f"DATE({year},{month},{f.get('d', '1')})"]
    if hour := f.get("H") or f.get("I"):
        hour = f'MOD({hour},12)+12*({f["p"]}="pm")' if "p" in f else hour
        parts.append(f"TIME({hour},{f.get('M', '0')},{f.get('S', '0')})")
    if "f" in f:
        parts.append(f'LEFT({f["f"]}&"00",3)/86400000')
    return "+".join(parts)


def _sql_parsed(text: Spelt, patterns: Spelt) -> str:
    """DuckDB writes a column that it has taken for dates or times in its own way."""
    day, clock = (any(re.search(f"%[{c}]", each) for each in patterns.value) for c in ("d", "HI"))
    own = " ".join(["%Y-%m-%d"] * day + ["%H:%M:%S"] * clock)
    ordered = sorted(patterns.value, key=lambda each: "%Y" in each)  # Its %Y takes two digits too.
    listed = dict.fromkeys([*ordered, *[own] * bool(own)])
    return f"try_strptime({text}, [{', '.join(map(sql_text, listed))}])"


def _formula_written(date: Spelt, pattern: Spelt) -> str:
    fractions = any(each[3] > 0 and each[3] % 1000 for each in date.values)
    whole = f"INT(ROUND({date.factor}*86400,3))/86400" if fractions else date
    timed = any(each[3] > 0 for each in date.values) and "/86400" in date
    day = f"ROUND({date},9)" if timed else date
    parts = []
    for days, code, text in re.findall(
        r"(%-?[YymdBbAa](?:[-/, ]+%-?[YymdBbAa])*)|%(-?[^%])|((?:%%|[^%])+)", pattern.value
    ):
        if days:
            codes = _CODE.sub(lambda match: _FORMULA_CODES[match[0]], days).replace("/", "\\/")
            parts.append(f'TEXT({day},"{codes}")')
        elif code in ("p", "P"):
            parts.append(f"IF(HOUR({whole})<12," + ('"AM","PM")' if code == "p" else '"am","pm")'))
        elif code == "o":
            parts.append(str(ORDINAL.formula).format(f"DAY({day})"))
        elif code:
            width = 1 if code[0] == "-" or code in "quKG" else 3 if code in "jL" else 2
            field = _FORMULA_FIELDS[code[-1]].format(date if code == "L" else whole)
            parts.append(f'TEXT({field},"{"0" * width}")')
        else:
            parts.append(formula_text(text.replace("%%", "%")))
    return "&".join(parts)


def _sql_written(date: Spelt, pattern: Spelt) -> str:
    parts = re.findall(r"%-V|%[qKLPo]|(?:%%|%-?[^qKLPo-](?<!-V)|[^%])+", pattern.value)
    spelt = (
        _SQL_TEXTS.get(part, "strftime({0}, {1})").format(date, sql_text(part)) for part in parts
    )
    return " || ".join(spelt)


def _rounded(floor: str, seconds: str, step: Spelt, way: Spelt, start: Spelt) -> str:
    length, origin = _seconds(step.value), _seconds(start.value)
    lift = {"nearest": length / 2, "up": length - 0.0005, "down": 0}[way.value] - origin
    return f"{floor}(({seconds}{lift:+.10g})/{length})*{length}{origin:+}".replace("+0)", ")")


def _span(code: str, bits: float, name: str, formula: str, sql: str) -> Primitive:
    return Primitive(_SPAN, code, bits, name=name, formula=formula, sql=sql)


def _moved(
    code: str, bits: float, formula: str, sql: str, price: Callable[[int], float]
) -> Primitive:
    return Primitive(
        _MOVE, code, bits, options={"n": price}, name="later", formula=formula, sql=sql
    )


READ_DATE = Primitive(
    "s: str, order: str -> date",
    "read_date(s, order)",
    2.5,
    options={"order": ORDER_BITS.__getitem__},
    name="date",
)
READ_CLOCK_DIGITS = Primitive(
    "s: str -> date",
    "read_clock_digits(s)",
    7,
    name="time",
    formula=lambda s: (
        f"DATE(2000,1,1)+TIME(INT({s.atom}/100),MOD({s},100),0)"
        * all(len(each) in (3, 4) for each in s.values)
    ),
    sql=lambda s: (
        f"try_strptime(lpad({s}, 4, '0'), '%H%M')" * all(len(each) in (3, 4) for each in s.values)
    ),
)
PARSE_DATE = Primitive(
    "s: str, patterns: list[str] -> date",
    "parse_date(s, patterns)",
    2.5,
    options={"patterns": lambda _: 0},
    name="date",
    formula=_formula_parsed,
    sql=_sql_parsed,
)
IN_CENTURY = Primitive(
    "d: date, year: int -> date",
    "in_century(d, year)",
    1,
    options={"year": lambda year: CENTURY_BITS.get(year, 3 if year % 10 == 0 else 4)},
    name="date",
    formula="DATE({1}+MOD(YEAR({0})-{1},100),MONTH({0}),DAY({0}))+MOD({0},1)",
    sql="{0} + to_years(({1} + (year({0}) - {1} + 2000) % 100 - year({0}))::INTEGER)",
)

ADD_DAYS = _moved(
    "add_days(d, n)",
    3,
    "{0}+{1}",
    "{0} + to_days({1})",
    lambda n: 8 if n in (1, -1, 7, -7, 14, 30) else 6 + log2(abs(n)),
)
ADD_MONTHS = _moved(
    "add_months(d, n)",
    5,
    "EDATE({0},{1})+MOD({0},1)",
    "{0} + to_months({1})",
    lambda n: 6 + log2(abs(n if n % 12 else n / 12)),
)
ADD_SECONDS = _moved(
    "add_seconds(d, n)", 3, "{0}+{1.factor}/86400", "{0} + to_seconds({1})", lambda _: 8
)
ADD_TIME = Primitive(
    "d: date, duration: str -> date",
    "add_time(d, duration)",
    1,
    options={"duration": lambda _: 0},
    name="later",
    formula=lambda d, duration: f"{d}{_seconds(duration.value):+}/86400",
    sql=lambda d, duration: f"{d} + to_seconds({_seconds(duration.value)})",
)
ROUND_TIME = Primitive(
    "d: date, step: str, way: str, start: str -> date",
    "round_time(d, step, way, start=start)",
    0,
    options={
        "step": lambda step: PERIOD_BITS[_seconds(step)],
        "way": lambda way: 1.5 * (way == "up"),
        "start": lambda start: 3 * bool(_seconds(start)),
    },
    name="rounded",
    formula=lambda d, *how: (
        f"INT({d})+({_rounded('INT', f'ROUND(MOD({d},1)*86400,3)', *how)})/86400"
    ),
    sql=lambda d, *how: (
        f"{d.atom}::DATE + to_seconds({_rounded('floor', f'epoch({d.atom}::TIME)', *how)})"
    ),
)
START_OF_WEEK = Primitive(
    "d: date, first: str -> date",
    "start_of_week(d, first)",
    8,
    options={"first": lambda first: float(first != "Monday")},
    name="first",
    formula=lambda d, first: f"{d}-MOD(WEEKDAY({d},3)-{WEEKDAY_NAMES.index(first.value)},7)",
    sql=lambda d, first: (
        f"{d} - to_days(((isodow({d}) + {6 - WEEKDAY_NAMES.index(first.value)}) % 7)::INTEGER)"
    ),
)
END_OF_MONTH = Primitive(
    "d: date -> date",
    "end_of_month(d)",
    8,
    name="last",
    formula="EOMONTH({0},0)+MOD({0},1)",
    sql="last_day({0}) + {0.atom}::TIME",
)

DAYS_BETWEEN = _span(
    "days_between(a, b)", 1, "days", "INT({1})-INT({0})", "date_diff('day', {0}, {1})"
)
MONTHS_BETWEEN = _span(
    "months_between(a, b)",
    3,
    "months",
    'DATEDIF({0},{1},"m")',
    "date_diff('month', {0}, {1}) - (day({1}) < day({0}))::INTEGER",
)
YEARS_BETWEEN = _span(
    "months_between(a, b) // 12",
    2,
    "years",
    'DATEDIF({0},{1},"y")',
    "year({1}) - year({0}) - (strftime({1}, '%m%d') < strftime({0}, '%m%d'))::INTEGER",
)
WORKDAYS_BETWEEN = _span(
    "workdays_between(a, b)",
    5,
    "days",
    "NETWORKDAYS({0},{1})",
    "len([day FOR day IN generate_series({0.atom}::DATE, {1.atom}::DATE, INTERVAL 1 DAY)"
    " IF isodow(day) < 6])",
)
SECONDS_BETWEEN = _span(
    "86400 * days_between(a, b) + clock_seconds(b) - clock_seconds(a)",
    1,
    "seconds",
    "ROUND(({1}-{0.factor})*86400,0)",
    "date_diff('second', {0}, {1})",
)
SECONDS_UNTIL = _span(
    "(clock_seconds(b) - clock_seconds(a)) % 86400",
    1,
    "seconds",
    "MOD(ROUND(({1}-{0.factor})*86400,0),86400)",
    "(date_diff('second', {0.atom}::TIME, {1.atom}::TIME) + 86400) % 86400",
)
"""From one time of day to the next time that the clock shows the other."""

DATE_FIELD = Primitive(
    "d: date, code: str -> int",
    "date_field(d, code)",
    2,
    options={"code": lambda _: 0},
    formula=lambda d, code: _FORMULA_FIELDS[code.value].format(d),
    sql=lambda d, code: f"strftime({d}, '%{code.value}')::INTEGER",
)
WRITE_DATE = Primitive(
    "d: date, pattern: str -> str",
    "format_date(d, pattern)",
    0,
    options={"pattern": pattern_bits},
    formula=_formula_written,
    sql=_sql_written,
)
