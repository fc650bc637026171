"""A witness for numbers that are found by counting up or down until a test holds."""

from collections.abc import Iterator

import numpy as np

from glasswork.nvm.synthesis.enumeration.bank import Scope
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.signatures import level_of
from glasswork.nvm.synthesis.enumeration.sources import Source
from glasswork.nvm.synthesis.enumeration.witnesses.arithmetic import plus
from glasswork.nvm.terms.operations import forms
from glasswork.nvm.terms.term import Constant, Term, call
from glasswork.nvm.terms.types import INT, list_of

_FEWEST_VALUES, _FARTHEST = 4, 100


def first_passing(goal: Goal) -> Iterator[Term]:
    """Each number on the way is an example of the test, which only the last one passes."""
    if goal.bank.depth or len(set(goal.values)) < _FEWEST_VALUES:
        return
    for n, (start, step) in enumerate(_starts(goal)):
        lists: list[list[int] | None] = [None] * goal.bank.width
        firsts = goal.bank.values(start, goal.columns.tolist())
        for column, first, last in zip(goal.columns, firsts, goal.values, strict=True):
            if abs(last - first) < _FARTHEST:
                lists[column] = [*range(first, last + step, step)]
        term = call(forms.COUNT_UP if step > 0 else forms.COUNT_DOWN, start)
        spent = goal.bits(term) + forms.FIRST_PASSING.bits
        scope = Scope(goal.bank, Source.of(term, list_of(INT), level_of(spent), 0), lists=lists)
        if scope.sound.sum() >= _FEWEST_VALUES and scope.width > 2 * scope.sound.sum():
            columns = np.arange(scope.width)
            last = np.isin(columns + 1, scope.bounds).tolist()
            if test := goal.solve(last, spent, 0.12 / (1 + n), inside=(scope, columns)):
                yield scope.loop(forms.FIRST_PASSING, test)


def _starts(goal: Goal) -> Iterator[tuple[Term, int]]:
    """Parameters and small constants that lie on one side of all the values, and the way to go."""
    for name in (name for name, kind in goal.bank.variables.items() if kind == INT):
        gaps = goal.cells - np.array(goal.bank.values(name, goal.columns.tolist()), float)
        for step in (1, -1):
            if (nearest := (step * gaps).min()) >= 0:
                yield plus(name, step * int(nearest > 0)), step
    if min(goal.values) >= 0:
        yield Constant(min(*goal.values, 2)), 1
