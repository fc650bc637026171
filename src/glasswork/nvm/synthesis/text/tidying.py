"""Rewrites that make a result read well, and keep its meaning."""

from decimal import Decimal

from glasswork.nvm.synthesis.text.steps import joined, parts_of, text_of
from glasswork.nvm.terms.operations.calendars import WRITE_DATE
from glasswork.nvm.terms.operations.cutting import LEFT, MIDDLE, WITHOUT_LEFT
from glasswork.nvm.terms.operations.decimals import (
    AS_DECIMAL,
    MINUS,
    OVER,
    PLUS,
    TIMES,
    WRITE_NUMBER,
)
from glasswork.nvm.terms.operations.editing import APPEND, LITERAL
from glasswork.nvm.terms.operations.strings import WRITE
from glasswork.nvm.terms.term import Call, Constant, Term, call, is_call


def tidy(term: Term) -> Term:
    """The same term, with the fields of a date in one pattern, and a slice of a slice as one."""
    if not isinstance(term, Call):
        return term
    if term.primitive is APPEND:
        return joined(_merged_dates([*map(tidy, parts_of(term))]))
    term = Call(term.primitive, tuple(map(tidy, term.arguments)))
    match term.arguments:
        case (Call(inner, (text, start)), n) if (term.primitive, inner) == (LEFT, WITHOUT_LEFT):
            return call(MIDDLE, text, start, n)
        case (number, Constant(int() | Decimal() as by)) if term.primitive is PLUS and by < 0:
            return call(MINUS, number, Constant(-by))
        case (number, Constant(Decimal() as by)) if term.primitive is TIMES and _is_tenths(by):
            return call(OVER, number, Constant(int(1 / by)))
        case (Call(inner, (a, b)), Constant(int() | Decimal() as by)) if (
            term.primitive in (TIMES, OVER) and inner is MINUS and by < 0
        ):
            return call(term.primitive, call(MINUS, b, a), Constant(-by))
        case (Call(inner, (whole,)), *options) if term.primitive is WRITE_NUMBER:
            if inner is AS_DECIMAL and options == [*map(Constant, (0, 1, "", ".", "0"))]:
                return call(WRITE, whole)
    return term


def _is_tenths(number: Decimal) -> bool:
    return 0 < number < Decimal("0.1") and number.as_tuple().digits == (1,)


def _merged_dates(parts: list[Term]) -> list[Term]:
    merged: list[Term] = []
    for part in parts:
        between = merged[-1:] if merged and is_call(merged[-1], LITERAL) else []
        match [*merged[-1 - len(between) :], part]:
            case [Call(a, (date, Constant(start))), *_, Call(b, (same, Constant(end)))] if (
                a is b is WRITE_DATE and date == same
            ):
                text = "".join(text_of(each).replace("%", "%%") for each in between)
                merged[-1 - len(between) :] = [call(WRITE_DATE, date, Constant(start + text + end))]
            case _:
                merged.append(part)
    return merged
