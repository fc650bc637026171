"""Witnesses for one value from many items: a sum, an extreme, the first, and so on."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from glasswork.nvm.synthesis.enumeration.bank import Scope
from glasswork.nvm.synthesis.enumeration.cells import Cells, Indices
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.shelves import Table
from glasswork.nvm.synthesis.enumeration.signatures import level_of
from glasswork.nvm.synthesis.enumeration.witnesses.arithmetic import plus
from glasswork.nvm.synthesis.enumeration.witnesses.predicates import (
    combined_tests,
    merged,
    pairs,
    threshold_tests,
)
from glasswork.nvm.terms.operations import forms, numbers, sequences
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.term import Call, Constant, Term, call, substituted, variables
from glasswork.nvm.terms.types import INT

WITH_DEFAULT = {
    sequences.FIRST: forms.FIRST_OR,
    sequences.LAST: forms.LAST_OR,
    sequences.MAX: forms.MAX_OR,
    sequences.MIN: forms.MIN_OR,
}
_MOST_BODIES, _MOST_PAIRED, _MOST_FACTORS, _MOST_FIELDS = 30_000, 400, 12, 20
_OF_PAIRS = (numbers.SMALLER, numbers.LARGER, numbers.MULTIPLY, numbers.DISTANCE)
_PAIRS_PER_SECOND, _THRESHOLD_EFFORT, _NOTHING = 2e5, 0.1, np.inf


class _Reduction(NamedTuple):
    """`over` takes a row of values and of marks for each term. It gives inf if none is marked."""

    primitive: Primitive
    over: Callable[[Cells, Any], Cells]


def _first(values: Cells, kept: Any) -> Cells:
    return np.where(kept.any(axis=1), values[np.arange(len(values)), kept.argmax(axis=1)], _NOTHING)


_FIRST = _Reduction(sequences.FIRST, _first)
_LAST = _Reduction(sequences.LAST, lambda v, kept: _first(v[:, ::-1], kept[:, ::-1]))
_OF_NUMBERS = (
    _Reduction(sequences.SUM, lambda v, kept: np.where(kept, v, 0).sum(axis=1)),
    _Reduction(sequences.MAX, lambda v, kept: np.where(kept, v, -np.inf).max(axis=1)),
    _Reduction(sequences.MIN, lambda v, kept: np.where(kept, v, np.inf).min(axis=1)),
    _Reduction(sequences.PRODUCT, lambda v, kept: np.where(kept, v, 1).prod(axis=1)),
    _FIRST,
    _LAST,
)


def _streaks(holds: Any, axis: int) -> Any:
    counts = holds.cumsum(axis)
    return (counts - np.maximum.accumulate(np.where(holds, 0, counts), axis)).max(axis)


_OF_TESTS: dict[type, list[tuple[Primitive, Any, int]]] = {
    bool: [(sequences.ALL, np.all, 0), (sequences.ANY, np.any, 0)],
    int: [
        (primitive, over, extra)
        for primitive, over in ((sequences.HOW_MANY, np.sum), (sequences.STREAK, _streaks))
        for extra in (0, 1)  # There is one more item than there are pairs of neighbours.
    ],
}
_TIE_BREAKS = (sequences.REVERSE, sequences.SORT, sequences.SORT_DOWN)


def reductions(goal: Goal) -> Iterator[Term]:
    """A reduction of a term over the items that pass a test."""
    if goal.bank.depth > 1 or len(goal.values) < 2:
        return
    if goal.kind is list and not any(s.kind.parts[0].name == "list" for s in goal.bank.sources[:2]):
        return
    scopes = [*goal.scopes(6)]
    total = sum(1 / scope.source.level for scope in scopes)
    for scope in scopes:
        share, spent = (
            (0.25 if goal.bank.depth else 0.7) / (total * scope.source.level),
            2 * scope.source.level + 2,
        )
        if spent + 2 < goal.limit and scope.width > 2:
            scope.deepen(goal.effort * share / 2, level_of(goal.limit - spent))
            reducer = _Reducer(goal, scope, share, spent)
            yield from reducer.of_tests()
            if goal.kind is not bool:
                yield from reducer.of_values()
                yield from reducer.by_key()
            if goal.kind is int:
                yield from reducer.of_products()


def sums_of_pairs(goal: Goal) -> Iterator[Term]:
    """A sum over the items of one operation on two terms, which each look through a list.

    Such a body is far beyond the bank. A sum is linear, so a cheap term may be added or taken away.
    """
    for scope in islice(goal.scopes(30, 1), 1) if len(set(goal.values)) > 4 else ():
        scope.deepen(0.3 * goal.effort, level_of(goal.limit / 3))
        table, cells = goal.rows_in(scope, np.arange(scope.width), int, 20, 1)
        own = np.flatnonzero(table.own[: len(cells)] & ~np.isnan(cells).any(axis=1))[:_MOST_BODIES]
        goal.spend(1000 * len(own))
        rows = [k for k in own if _reads_list(table.term(k))][:_MOST_PAIRED]
        first, second = (np.array(rows, np.intp)[each] for each in np.triu_indices(len(rows), 1))
        spans = [slice(*scope.bounds[c : c + 2]) for c in goal.columns]
        for primitive, extra, sign in product(_OF_PAIRS, own[:2], (0, 1, -1)):
            a, b = first, second
            for k in goal.telling if sign or extra == own[0] else ():
                items = cells[:, spans[k]]
                goal.spend(6 * len(a) * items.shape[1])
                found = (primitive.kernel or primitive.function)(items[a], items[b]).sum(axis=1)
                right = found + sign * items[extra].sum() == goal.cells[k]
                a, b = a[right], b[right]
            if 0 < len(a) < len(first):
                body = call(primitive, table.term(a[0]), table.term(b[0]))
                if sign:
                    body = call(
                        numbers.ADD if sign > 0 else numbers.SUBTRACT, body, table.term(extra)
                    )
                yield call(sequences.SUM, scope.loop(forms.MAP, body))


def _reads_list(term: Term) -> bool:
    return isinstance(term, Call) and term.primitive.parameters[0] != INT


class _Reducer:
    """Tries the terms of one scope on one example after another, and drops those that fail."""

    def __init__(self, goal: Goal, scope: Scope, share: float, spent: float) -> None:
        self.goal, self.scope, self.share, self.spent = goal, scope, share, spent
        self.places = [k for k in goal.telling if scope.lengths[goal.columns[k]]]
        self.spans = [slice(*scope.bounds[c : c + 2]) for c in goal.columns[self.places]]
        most = int(goal.effort * share * _PAIRS_PER_SECOND / 20)
        ints = self.rows(int)
        self.tests = combined_tests(self.rows(bool), ints, most)
        if goal.effort > _THRESHOLD_EFFORT:
            self.tests = merged(self.tests, *threshold_tests(goal, *ints))
        goal.spend(10 * self.tests.holds.size)
        cells, counts = np.unique(goal.cells, return_counts=True)
        self.defaults = cells[np.argsort(-counts - 3 * np.isin(cells, (0, -1)), kind="stable")[:2]]

    def rows(self, kind: type) -> tuple[Table, Cells]:
        columns = np.arange(self.scope.width)
        return self.goal.rows_in(self.scope, columns, kind, self.spent, 4 * self.share)

    def surviving(self, bits: Any, result: Callable[[Indices, slice], Any]) -> Indices:
        """The rows whose result is the goal's value in each column, or else is nothing."""
        goal, rows = self.goal, np.flatnonzero(bits + self.spent < self.goal.limit + 2)
        given = np.zeros(len(rows), int)
        for place, span in zip(self.places, self.spans, strict=True):
            goal.spend(6 * len(rows) * (span.stop - span.start), 0.6)
            found = result(rows, span)
            right = found == goal.cells[place]
            kept = right | np.isinf(found) if goal.cells[place] in self.defaults else right
            rows, given = rows[kept], (given + right)[kept]
            if not len(rows):
                break
        rows = rows[given >= min(3, len(self.places))]
        return rows[np.argsort(bits[rows], kind="stable")]

    def of_tests(self) -> Iterator[Term]:
        """How many items pass a test, in all or in a row, or whether any or all do."""
        holds, bits, terms = self.tests
        for primitive, over, extra in _OF_TESTS.get(self.goal.kind, ()):
            for k in self.surviving(bits, partial(_along, over, extra, holds))[:3]:
                yield plus(call(primitive, self.scope.loop(forms.MAP, terms(k)[0])), extra)

    def of_values(self) -> Iterator[Term]:
        """Each term goes with no test, and the cheaper ones with more and more of the tests."""
        goal, scope, (table, cells) = self.goal, self.scope, self.rows(self.goal.kind)
        marks = np.vstack([np.ones(scope.width, bool), self.tests.holds])
        own = np.flatnonzero(table.own[: len(cells)])
        bodies, tests = pairs(len(own), len(marks), goal.effort * self.share * _PAIRS_PER_SECOND)
        bodies = own[bodies]
        bits = table.bits[bodies] + np.append(0, self.tests.bits + 2)[tests]
        for reduction in _OF_NUMBERS if goal.kind is int else (_FIRST, _LAST):

            def result(rows: Indices, span: slice, over: Any = reduction.over) -> Cells:
                return over(cells[bodies[rows], span], marks[tests[rows], span])

            for k in self.surviving(bits, result)[:2]:
                test = self.tests.terms(tests[k] - 1)[0] if tests[k] else None
                yield self._completed(reduction, scope.listed(table.term(bodies[k]), test))

    def of_products(self) -> Iterator[Term]:
        """A sum of any term times a cheap one, or of a term and a constant. Both are linear."""
        goal, (table, cells) = self.goal, self.rows(int)
        own = np.flatnonzero(table.own[: len(cells)])
        if len(set(goal.cells[self.places])) < 4 or not len(own):
            return
        first, wanted = cells[own, self.spans[0]], goal.cells[self.places[0]]
        goal.spend(first.size * 4 + len(own) * _MOST_FACTORS, 2)
        a, b = (own[each] for each in np.nonzero(first @ first[:_MOST_FACTORS].T == wanted))

        def product_sum(rows: Indices, span: slice) -> Cells:
            return (cells[a[rows], span] * cells[b[rows], span]).sum(axis=1)

        offsets = (wanted - first.sum(axis=1)) / first.shape[1]
        whole = np.flatnonzero((offsets % 1 == 0) & (offsets != 0))

        def offset_sum(rows: Indices, span: slice) -> Cells:
            return (cells[own[whole[rows]], span] + offsets[whole[rows], None]).sum(axis=1)

        bodies = [
            call(numbers.MULTIPLY, table.term(b[k]), table.term(a[k]))
            for k in self.surviving(table.bits[a] + table.bits[b] + 4, product_sum)[:2]
        ] + [
            plus(table.term(own[whole[k]]), int(offsets[whole[k]]))
            for k in self.surviving(table.bits[own[whole]] + 10, offset_sum)[:1]
        ]
        yield from (call(sequences.SUM, self.scope.loop(forms.MAP, body)) for body in bodies)

    def by_key(self) -> Iterator[Term]:
        """The item with the largest or the smallest key, or a cheap term of that item."""
        scope, (table, cells) = self.scope, self.rows(self.goal.kind)
        if len(scope.source.variables) > 1 or not self.spans:
            return
        items = scope.space.store.cells([each for listed in scope.lists for each in listed or ()])
        rows = np.flatnonzero(table.own[: len(cells)])[:_MOST_FIELDS]
        rows = rows[(cells[rows] != items).any(axis=1)]
        for place, span in zip(self.places, self.spans, strict=True):
            rows = rows[(cells[rows, span] == self.goal.cells[place]).any(axis=1)]
        yield from self._best(scope.source.pattern, items)
        for row in rows[:2]:
            if scope.index not in variables(field := table.term(row)):
                yield from self._best(field, cells[row])

    def _best(self, field: Term, cells: Cells) -> Iterator[Term]:
        """Ties may go to the last, or by value."""
        scope, item, items = self.scope, self.scope.source.pattern, self.scope.source.term
        wanted = dict(zip(self.goal.columns.tolist(), self.goal.cells, strict=True))
        chosen = cells == [wanted.get(owner, np.nan) for owner in scope.owners.tolist()]
        table, keys = self.rows(int)
        widest = max(self.spans, key=lambda span: span.stop - span.start)
        for form, sign in ((forms.MAX_BY, 1), (forms.MIN_BY, -1)):

            def result(rows: Indices, span: slice, sign: int = sign) -> Cells:
                signed, best = sign * keys[rows, span], cells[span][chosen[span].argmax()]
                tops = signed == signed.max(axis=1)[:, None]
                ties = tops.mean(axis=1) if span == widest else 0
                return np.where(tops[:, chosen[span]].any(axis=1) & (ties < 0.9), best, np.nan)

            found = map(table.term, self.surviving(table.bits[: len(keys)], result)[:6])
            for key in [key for key in found if scope.index not in variables(key)][:2]:
                for ordered in (items, *(call(each, items) for each in _TIE_BREAKS)):
                    term = substituted(field, {item: call(form, item, ordered, key)})
                    if self.goal.is_met_by(term):
                        yield term
                        break

    def _completed(self, reduction: _Reduction, listed: Term) -> Term:
        """With the value that the goal has where the list is empty."""
        goal = self.goal
        lists = goal.bank.values(listed, goal.columns.tolist())
        defaults = [wanted for each, wanted in zip(lists, goal.values, strict=True) if each == []]
        if defaults and reduction.primitive in WITH_DEFAULT:
            return call(WITH_DEFAULT[reduction.primitive], listed, Constant(defaults[0]))
        return call(reduction.primitive, listed)


def _along(over: Any, extra: int, holds: Any, rows: Indices, span: slice) -> Any:
    return over(holds[rows, span], axis=1) + extra
