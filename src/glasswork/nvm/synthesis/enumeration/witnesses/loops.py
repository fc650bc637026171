"""Loops with running values, which the examples do not show, so that their steps must be tried.

A step is a small term over the running values and one term of the item. All the item's terms and
all the starts are run at once, as arrays.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import islice, product
from random import Random
from typing import Any, NamedTuple

import numpy as np

from glasswork.nvm.synthesis.enumeration.bank import Bank, Scope, Space
from glasswork.nvm.synthesis.enumeration.blocks import Meter
from glasswork.nvm.synthesis.enumeration.cells import Store
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.signatures import signatures
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.operations import forms, numbers, sequences
from glasswork.nvm.terms.term import Call, Constant, Term, Variable, call, substituted, variables
from glasswork.nvm.terms.types import BOOL, INT

_RUNNING = tuple(Variable(name, -1) for name in "abc")
_CURRENT, _BEST = Variable("current", -1), Variable("best", -1)
_ITEM, _TEST = Variable("item", -1), Variable("test", -1)
_PRIMITIVES = (
    *(numbers.PLUS_ONE, numbers.MINUS_ONE, numbers.DOUBLE, numbers.HALF, numbers.ADD),
    *(numbers.SUBTRACT, numbers.MULTIPLY, numbers.LARGER, numbers.SMALLER, numbers.DISTANCE),
    numbers.BIT_XOR,
)
_EXAMPLES, _LONGEST, _STEP_SECONDS = 4, 14, 2.5e-5


class _Step(NamedTuple):
    """The new last running value. Each of the `order` - 1 before it takes the one after it."""

    bits: float
    order: int
    term: Term


def folds(goal: Goal) -> Iterator[Term]:
    """A running value at the end of a loop, or the largest or smallest that it has been."""
    scopes = [*islice(goal.scopes(20, 0.2), 3)] if not goal.bank.depth else []
    for n, scope in enumerate(scopes):
        lengths = np.where(scope.sound, scope.lengths, 0)[goal.columns]
        places = [k for k in goal.telling if 1 < lengths[k] <= _LONGEST][:_EXAMPLES]
        if (
            len(set(goal.cells[places])) > 2
            or len(set(goal.cells[places])) == len(set(goal.values)) > 1
        ):
            scope.reach(5, goal.effort / 20)
            stop = goal.bank.space.meter.seconds + 0.4 * goal.effort / (1 + n)
            trial = _Trial(goal, scope, places)
            for step in _steps():
                if goal.bank.space.meter.seconds > stop or step.bits + 14 > goal.limit:
                    break
                yield from trial.loops(step)


class _Trial:
    """Arrays have an axis for the starts, one for the item's terms, and one for the examples."""

    def __init__(self, goal: Goal, scope: Scope, places: list[int]) -> None:
        self.goal, self.scope, self.wanted = goal, scope, goal.cells[places]
        columns = goal.columns[places]
        self.lengths = scope.lengths[columns]
        times = np.arange(self.lengths.max())[:, None]
        self.live = times < self.lengths
        at = scope.bounds[columns] + np.minimum(times, self.lengths - 1)
        self.terms, self.cells = {}, {}
        for variable, kind, most in ((_ITEM, int, 12), (_TEST, bool, 60)):
            table = scope.table(kind)
            sound = table.own & ~np.isnan(table.cells).any(axis=1)
            rows = np.flatnonzero(sound & (np.ptp(table.cells, axis=1) > 0))[:most]
            self.terms[variable] = [*map(table.term, rows)]
            self.cells[variable] = table.cells[rows][:, at].transpose(1, 0, 2)

    def loops(self, step: _Step) -> Iterator[Term]:
        """The loops with this step that get all the examples right."""
        varied = _TEST if _TEST in variables(step.term) else _ITEM
        if not self.terms[varied] or not self.terms[_ITEM]:
            return
        starts = _starts(step.order)
        function, running = _vectorised(step.term), _RUNNING[: step.order]
        state = [each[:, None, None] for each in starts.T]
        history = []
        for time, live in enumerate(self.live):
            given = {_ITEM: self.cells[_ITEM][time, :1], varied: self.cells[varied][time]}
            new = function(dict(zip(running, state, strict=True)) | given)
            state = [np.where(live, a, b) for a, b in zip([*state[1:], new], state, strict=True)]
            history.append(state[-1])
        self.goal.bank.space.meter.spend(len(history) * (_STEP_SECONDS + 2e-8 * state[-1].size))
        results: list[tuple[Any, Any]] = [*zip(running, state, strict=True)]
        if step.order == 1:
            high, low = np.max(history, axis=0), np.min(history, axis=0)
            first = starts[:, :, None]
            results += [(numbers.LARGER, each) for each in (high, np.maximum(high, first))]
            results += [(numbers.SMALLER, each) for each in (low, np.minimum(low, first))]
        for result, cells in results:
            for start, row in np.argwhere((cells == self.wanted).all(axis=-1))[:2]:
                terms = {_ITEM: self.terms[_ITEM][0], varied: self.terms[varied][row]}
                built = self._built(substituted(step.term, terms), starts[start], result)
                yield from filter(self.goal.is_met_by, built)

    def _built(self, step: Term, start: Any, result: Any) -> Iterator[Term]:
        scope, starts = self.scope, [Constant(int(n)) for n in start]

        def loop(running: Any, firsts: Any, steps: Any, last: Term) -> Term:
            parts = [
                p[0] if len(p) == 1 else forms.display(tuple, *p) for p in (running, firsts, steps)
            ]
            return scope.loop(forms.LOOP, *parts, last)

        if len(starts) > 1:
            running = _RUNNING[: len(starts)]
            yield loop(running, starts, [*running[1:], step], result)
        elif isinstance(result, Variable):
            total = Variable("result", -1)
            yield loop([total], starts, [substituted(step, {result: total})], total)
        else:
            step = substituted(step, {_RUNNING[0]: _CURRENT})
            for first in (starts[0], call(sequences.FIRST, scope.source.term)):
                yield loop(
                    [_CURRENT, _BEST], [starts[0], first], [step, call(result, _BEST, step)], _BEST
                )


@cache
def _starts(order: int) -> Any:
    return np.array([*product((0, 1, 2)[: 2 + (order > 1)], repeat=order)], float)


@cache
def _vectorised(term: Term) -> Callable[[Mapping[Variable, Any]], Any]:
    if not isinstance(term, Call):
        return lambda given: given[term] if isinstance(term, Variable) else term.value
    kernel = (
        np.where if term.primitive is forms.IF else term.primitive.kernel or term.primitive.function
    )
    arguments = [*map(_vectorised, term.arguments)]
    return lambda given: kernel(*[each(given) for each in arguments])


@cache
def _steps() -> list[_Step]:
    """Small terms that differ on random numbers, and branches between some, cheapest first."""
    library, steps = Library(), []
    plain = _enumerated([_RUNNING[0], _ITEM], 9)
    steps += [(1, term) for term in plain if _RUNNING[0] in variables(term)]
    sides = [term for term in plain if library.bits(term) < 9]
    sides += [call(numbers.LARGER, call(numbers.MINUS_ONE, _RUNNING[0]), Constant(0))]
    pairs = (pair for pair in product(sides, repeat=2) if pair[0] != pair[1])
    steps += [
        (1, call(forms.IF, _TEST, *pair)) for pair in pairs if _RUNNING[0] in variables(pair[0])
    ]
    for order, leaves, last in ((2, [*_RUNNING[:2], _ITEM], 10), (3, _RUNNING, 7)):
        steps += [(order, t) for t in _enumerated(leaves, last) if _uses_all(t, order)]
    priced = (_Step(library.bits(t) + 5 * (order - 1), order, t) for order, t in steps)
    return sorted(
        priced, key=lambda step: step.bits * (0.6 if _TEST in variables(step.term) else 1)
    )


def _uses_all(step: Term, order: int) -> bool:
    return _RUNNING[0] in variables(step) and bool(variables(step) & {*_RUNNING[1:order]})


def _enumerated(leaves: Any, last: int) -> list[Term]:
    rng, types = Random(0), frozenset({INT, BOOL})
    environments = [tuple(rng.randint(-40, 40) for _ in leaves) for _ in range(12)]
    space = Space(
        Library(), signatures(_PRIMITIVES, types), types, Store([0]), Meter(lambda: np.inf)
    )
    given = [(leaf, INT, 1) for leaf in leaves] + [
        (Constant(n), INT, 2 + (n > 2)) for n in (0, 1, 2, 3, 10)
    ]
    bank = Bank(space, dict.fromkeys(leaves, INT), environments, given)
    bank.sources = []
    bank.reach(last, np.inf)
    table = bank.table(int)
    return [*map(table.term, range(len(table.cells)))]
