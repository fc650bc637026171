"""Making a term read its numbers and dates in just the ways that the table writes them.

The learner's readers take almost any spelling. A plain `Decimal(price)` or a date's own pattern is
shorter and faster, says what was assumed, and has a spelling in formulas and SQL.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import filterfalse, islice, product

from glasswork.core.numbers import decimal_marks
from glasswork.nvm.language.library.date_reading import name_number, parse_date
from glasswork.nvm.language.library.dates import MONTH_NAMES, WEEKDAY_NAMES, date_field
from glasswork.nvm.synthesis.text.shapes import varied
from glasswork.nvm.terms.operations.calendars import PARSE_DATE, READ_DATE
from glasswork.nvm.terms.operations.decimals import AS_WHOLE, READ_NUMBER, READ_PLAIN, READ_WHOLE
from glasswork.nvm.terms.rows import Rows, over
from glasswork.nvm.terms.term import Call, Constant, Term, call, is_call

Date = tuple[int, int, int, int]
_PLAIN = re.compile(r"(?=.{1,16}$)-?[0-9]+(\.[0-9]+)?")
_TOKEN = re.compile(r"[0-9]+|[^\W\d_]+|.", re.DOTALL)
_PACKED = {8: ["%Y%m%d", "%m%d%Y", "%d%m%Y"], 6: ["%y%m%d", "%m%d%y", "%d%m%y", "%H%M%S", "%Y%m"]}
_PACKED |= {4: ["%Y", "%H%M"], 12: ["%Y%m%d%H%M"], 14: ["%Y%m%d%H%M%S"]}
_MOST_PATTERNS, _MOST_TEXTS, _MOST_TRIED = 12, 300, 5000


def specialised(terms: Sequence[Term], rows: Rows, comma: bool) -> list[Term]:
    """The terms for these rows. With `comma`, the user has said that it is the decimal mark."""

    @cache
    def visit(term: Term) -> Term:
        if not isinstance(term, Call) or term in rows.given:
            return term
        return _reader(Call(term.primitive, tuple(map(visit, term.arguments))), rows, comma)

    return [*map(visit, terms)]


def _reader(term: Call, rows: Rows, comma: bool) -> Term:
    if term.primitive is READ_NUMBER and term.arguments[1] == Constant("."):
        text = term.arguments[0]
        odd = [*filterfalse(_PLAIN.fullmatch, filter(None, set(rows.values(text))))]
        if comma or decimal_marks(odd) == {","}:
            return call(READ_NUMBER, text, Constant(","))
        if not any(re.search(r"(?i)\d|nan|inf", each) for each in odd):
            return call(READ_PLAIN, text)
    if term.primitive is AS_WHOLE and is_call(number := term.arguments[0], READ_PLAIN):
        assert isinstance(number, Call)
        if not any(each and each.endswith(".0") for each in rows.values(number.arguments[0])):
            return call(READ_WHOLE, *number.arguments)
    if term.primitive is READ_DATE and isinstance(order := term.arguments[1], Constant):
        texts = [(each,) for each in dict.fromkeys(rows.values(term.arguments[0])) if each]
        sample = [texts[k][0] for k in varied(texts, _MOST_TEXTS)]
        dates = over(READ_DATE.function, sample, [order.value] * len(sample))
        if patterns := _patterns(dict(zip(sample, dates, strict=True))):
            return call(PARSE_DATE, term.arguments[0], Constant(patterns))
    return term


def _patterns(dates: dict[str, Date | None]) -> list[str]:
    """Few patterns that together read some texts as these dates, or none if there are no such."""
    if any(date and date[0] < 0 and date[1:3] == (2, 29) for date in dates.values()):
        return []  # Other systems take a date without a year to be in 1900.
    patterns: list[str] = []
    left = {text: date for text, date in dates.items() if date}

    def read(texts: Sequence[str], patterns: list[str]) -> list[Date | None]:
        return over(parse_date, texts, [patterns] * len(texts))

    def misread(pattern: str) -> dict[str, Date]:
        results = zip(left.items(), read([*left], [pattern]), strict=True)
        return {text: date for (text, date), got in results if got != date}

    while left and len(patterns) < _MOST_PATTERNS:
        text, date = next(iter(left.items()))
        fitting = [each for each in _candidates(text, date) if read([text], [each]) == [date]]
        if not fitting:
            return []
        wrong = {each: misread(each) for each in fitting}
        patterns.append(min(fitting, key=lambda each: len(wrong[each])))
        left = wrong[patterns[-1]]
    return patterns if read([*dates], patterns) == [*dates.values()] else []


def _candidates(text: str, date: Date) -> Iterator[str]:
    """Patterns in which each number or name of a text is a field that has its value."""
    fields = {code: over(date_field, [date], [code])[0] for code in "YymdHIMS"}
    has_half = bool(re.search(r"(?i)(?<![a-z])[ap]m\b", text))

    def options(token: str) -> list[str]:
        if token.isascii() and token.isdecimal():
            codes = [
                c for c in fields if fields[c] == int(token) and c != ("H" if has_half else "I")
            ]
            return [*(f"%{code}" for code in codes), *_PACKED.get(len(token), ()), "%f"]
        for names, letters in ((MONTH_NAMES, "bB"), (WEEKDAY_NAMES, "aA")):
            if name_number(token, names) > 0:
                return [f"%{code}" for code in letters]
        return ["%p"] if token.lower() in ("am", "pm") else [token] * (token != "%")

    for parts in islice(product(*map(options, _TOKEN.findall(text))), _MOST_TRIED):
        codes = re.findall("%(.)", pattern := "".join(parts))
        if len(codes) == len(set(codes)) and not re.search(r"(?<!%S[.,])%f", pattern):
            yield pattern
