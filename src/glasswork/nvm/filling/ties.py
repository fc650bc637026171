"""The rivals that differ from a function only in a constant which the typed rows leave open.

The search prefers round thresholds and the last word, but that is no evidence. So these rivals tie
with the function, and it is in doubt wherever one of them disagrees.
"""

from collections.abc import Iterator, Sequence

from glasswork.nvm.filling.forms import count_parts
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.thresholds import THRESHOLDS, calls_on_constants, ends_of_gap
from glasswork.nvm.terms.operations import cutting
from glasswork.nvm.terms.operations.calendars import IN_CENTURY, PARSE_DATE
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import Call, Constant, Term, call, is_call, substituted


def ties(term: Term, problem: Problem) -> list[Term]:
    """Those that fit every typed row."""
    typed, found = problem.examples, list[Term]()
    for each in calls_on_constants(term):
        found += (substituted(term, {each: other}) for other in _others(each, term, typed))
    fitting = (each for each in found if typed.values(each) == [*problem.outputs])
    return [each for each in dict.fromkeys(fitting) if each != term]


def _others(part: Call, term: Term, typed: Rows) -> Sequence[Term]:
    """What may stand for a call in a term."""
    if is_call(part, *THRESHOLDS):
        return [*ends_of_gap(part, term, typed)]
    if is_call(part, IN_CENTURY) or _has_short_years(part):
        return _ends_of_century(part, typed)
    if is_call(part, *cutting.BY_LANDMARK):
        return [*_from_other_end(part, typed)]
    return []


def _has_short_years(term: Call) -> bool:
    match term:
        case Call(primitive, (_, Constant(patterns))) if primitive is PARSE_DATE:
            return all("%y" in pattern for pattern in patterns)
    return False


def _ends_of_century(dates: Call, typed: Rows) -> list[Term]:
    """The earliest and latest turn for two-digit years, if the typed rows lie on both its sides."""
    years = [date[0] for date in typed.values(dates) if date]
    ends = (min(years), max(years) - 99) if len({year // 100 for year in years}) > 1 else ()
    return [call(IN_CENTURY, dates, Constant(year)) for year in ends]


def _from_other_end(cut: Call, typed: Rows) -> Iterator[Term]:
    """The cut with its word, field, run or delimiter counted from the other end.

    The first of several is hardly ever meant as the last but one, say.
    """
    *given, index = cut.arguments
    assert isinstance(index, Constant)
    counts = {count_parts(cut, text) for text in typed.values(given[0]) if text}
    for count in sorted(counts):
        count -= is_call(cut, cutting.AFTER, cutting.BEFORE, cutting.WORD_WITH)
        if index.value or count == 1:
            other = index.value + count if index.value < 0 else index.value - count
            yield call(cut.primitive, *given, Constant(other))
