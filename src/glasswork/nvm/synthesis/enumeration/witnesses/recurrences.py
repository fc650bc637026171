"""Witnesses for lists in which each item follows from those before it."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from glasswork.nvm.synthesis.enumeration.bank import Scope
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.sources import Source
from glasswork.nvm.synthesis.enumeration.witnesses.items import alike_in_length
from glasswork.nvm.terms.operations import forms, sequences
from glasswork.nvm.terms.term import Constant, Term, Variable, call, substituted, variables
from glasswork.nvm.terms.types import INT, list_of

_PREVIOUS, _RESULT = Variable("previous", 1), Variable("result", 1)
_EARLIER = (
    call(sequences.LAST, _RESULT),
    *(call(sequences.NTH_LAST, _RESULT, Constant(n)) for n in (2, 3)),
)
_LOOP_BITS = 20


def scans(goal: Goal) -> Iterator[Term]:
    """Each of the goal's items from the one before it, and from the item of another list."""
    if goal.bank.depth or goal.lengths.max() < 3 or any(type(v) is not int for v in goal.items):
        return
    for plain in islice(alike_in_length(goal, 0), 2):
        goal = goal.within(plain)
        columns, before = plain.columns(goal.columns), [0] * plain.width
        for column, item in zip(columns[1:], goal.items, strict=False):
            before[column] = item
        scope = Scope(goal.bank, plain.source, {_PREVIOUS: before})
        later = np.append(False, np.diff(plain.owners[columns]) == 0)
        step = goal.solve(
            goal.items, 2 * scope.source.level + 10, 0.15, where=later, inside=(scope, columns)
        )
        if step and _PREVIOUS in variables(step):
            yield from _scans(scope, step)


def _scans(scope: Scope, step: Term) -> Iterator[Term]:
    """The ways to start: with the first item, or from a usual constant."""
    items, item = scope.source.term, scope.source.pattern
    if isinstance(item, Variable) and scope.index not in variables(step):
        grown = _appended(substituted(step, {_PREVIOUS: call(sequences.LAST, _RESULT)}))
        rest, start = call(sequences.TAIL, items), call(sequences.HEAD, items)
        yield call(forms.LOOP, item, rest, _RESULT, start, grown, _RESULT)
    running, steps = (
        forms.display(tuple, *p) for p in ((_PREVIOUS, _RESULT), (step, _appended(step)))
    )
    for first in (0, 1):
        start = forms.display(tuple, Constant(first), Constant([]))
        yield scope.loop(forms.LOOP, running, start, steps, _RESULT)


def series(goal: Goal) -> Iterator[Term]:
    """A few first items, and then each from as many before it, until the list has some length."""
    if goal.bank.depth or goal.lengths.max() < 6 or any(type(v) is not int for v in goal.items):
        return
    if not (length := goal.solve(goal.lengths.tolist(), _LOOP_BITS, 0.02)):
        return
    wanted = dict(zip(goal.columns.tolist(), goal.values, strict=True))
    for order in range(1, len(_EARLIER) + 1):
        steps = call(forms.RANGE_FROM, Constant(order), length)
        source = Source.of(steps, list_of(INT), 4, 0)
        lists = [[*range(order, len(wanted.get(k, ())))] for k in range(goal.bank.width)]
        kept = enumerate(Scope(goal.bank, source, lists=lists).lists)
        places = [(wanted[column], k) for column, each in kept for k in each or ()]
        names = [Variable(f"back{n + 1}", 1) for n in range(order)]
        carried = {name: [value[k - 1 - n] for value, k in places] for n, name in enumerate(names)}
        scope = Scope(goal.bank, source, carried, lists)
        items, inside = [value[k] for value, k in places], (scope, np.arange(scope.width))
        step = goal.solve(items, _LOOP_BITS, 0.06, inside=inside)
        if step and names[-1] in variables(step):
            step = _appended(substituted(step, dict(zip(names, _EARLIER, strict=False))))
            starts = [value[:order] for value in goal.values]
            if start := goal.solve(starts, _LOOP_BITS, 0.05, where=goal.lengths >= order):
                loop = scope.loop(forms.LOOP, _RESULT, start, step, _RESULT)
                yield from (loop, call(sequences.TAKE, loop, length))


def _appended(term: Term) -> Term:
    return call(sequences.JOIN, _RESULT, call(sequences.WRAP, term))
