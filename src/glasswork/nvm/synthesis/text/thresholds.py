"""How far the threshold of a test can move before it passes an example."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from glasswork.nvm.synthesis.text.steps import calls_in
from glasswork.nvm.terms.operations.calendars import DAYS_BETWEEN
from glasswork.nvm.terms.operations.decimals import BELOW, UP_TO
from glasswork.nvm.terms.operations.editing import MORE_THAN, UNLESS
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import (
    Call,
    Constant,
    Term,
    call,
    free_variables,
    is_call,
    substituted,
)

THRESHOLDS = BELOW, UP_TO, MORE_THAN


def calls_on_constants(term: Term) -> Iterator[Call]:
    """The calls whose last argument is a constant, and that have one value for each row."""
    for each in dict.fromkeys(calls_in(term)):
        in_loop = any(variable.depth for variable in free_variables(each))
        if each.arguments and isinstance(each.arguments[-1], Constant) and not in_loop:
            yield each


def gaps(term: Term, examples: Rows) -> Iterator[dict[Any, Term]]:
    """For each threshold that can move, its least and greatest value with the term for each."""
    for test in calls_on_constants(term):
        if is_call(test, *THRESHOLDS):
            ends: Any = ends_of_gap(test, term, examples)
            moved = {end.arguments[1].value: substituted(term, {test: end}) for end in ends}
            if len(moved) == 2:
                yield moved


def ends_of_gap(test: Call, term: Term, typed: Rows) -> Iterator[Call]:
    """The test with its threshold at the nearest typed row on either side.

    Only the rows count whose result depends on the test. There is no gap if the test compares two
    dates, or if the calculations of the two branches meet at the threshold, as for overtime.
    """
    (number, limit), flipped = test.arguments, substituted(term, {test: call(UNLESS, test)})
    assert isinstance(limit, Constant)
    at_limit = {number: limit if is_call(test, MORE_THAN) else Constant(Decimal(limit.value))}
    own, other = (typed.values(substituted(each, at_limit)) for each in (term, flipped))
    if is_call(number, DAYS_BETWEEN) or (own == other and any(own)):
        return
    rows = zip(*map(typed.values, (number, test, term, flipped)), strict=True)
    sides = [(x, holds != is_call(test, MORE_THAN)) for x, holds, a, b in rows if a != b]
    low = max((x for x, is_low in sides if is_low), default=None)
    high = min((x for x, is_low in sides if not is_low), default=None)
    if low is None or high is None:
        return
    if is_call(test, MORE_THAN):
        yield from (call(MORE_THAN, number, Constant(n)) for n in (low, high - 1))
    else:
        yield from (call(UP_TO, number, Constant(low)), call(BELOW, number, Constant(high)))
