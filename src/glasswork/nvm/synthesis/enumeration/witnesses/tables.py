"""Witnesses that solve for a small table of constants."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.terms.operations import forms, sequences
from glasswork.nvm.terms.term import Constant, Term, call

_MOST_KEYS, _KEY_TERMS = 100, 3


def lookups(goal: Goal) -> Iterator[Term]:
    """The goal as a function of a term that takes few values, each of them more than once."""
    store, count = goal.bank.space.store, len(goal.values)
    for kind in (str, int) if goal.kind is not bool and count > 3 else ():
        table, cells = goal.rows(kind, 16, 0.02)
        rows = np.flatnonzero(table.own[: len(cells)] & ~np.isnan(cells).any(axis=1))
        order = np.argsort(cells[rows], axis=1, kind="stable")
        repeats = np.diff(np.take_along_axis(cells[rows], order, axis=1)) == 0
        goal.spend(15 * order.size, 3)
        agrees = ~(repeats & (np.diff(goal.cells[order]) != 0)).any(axis=1)
        sizes = count - repeats.sum(axis=1)
        usable = np.flatnonzero(agrees & (sizes <= min(0.7 * count, _MOST_KEYS)))
        for k in usable[np.argsort(table.bits[rows[usable]] + 12 * sizes[usable], kind="stable")][
            :2
        ]:
            entries = dict(zip(store.values(cells[rows[k]]), goal.values, strict=True))
            yield from _looked_up(table.term(rows[k]), dict(sorted(entries.items())))


def _looked_up(key: Term, entries: Mapping[Any, Any]) -> Iterator[Term]:
    """Entries that give their own key, or the commonest value, can be left to a default."""
    yield call(sequences.LOOK_UP, Constant(entries), key)
    if len(changed := {k: v for k, v in entries.items() if k != v}) < len(entries) - 1:
        yield call(sequences.GET, Constant(changed), key, key)
    usual, count = Counter(map(repr, entries.values())).most_common(1)[0]
    if count > 2 and 2 * count >= len(entries):
        default = next(v for v in entries.values() if repr(v) == usual)
        others = {k: v for k, v in entries.items() if v != default}
        yield call(sequences.GET, Constant(others), key, Constant(default))


def weights(goal: Goal) -> Iterator[Term]:
    """A sum over items of a weight for each symbol, by non-negative least squares."""
    for scope in goal.scopes(20) if not goal.bank.depth and len(goal.values) > 5 else ():
        if len(scope.source.variables) == 1 and scope.source.level <= 3:
            table, cells = goal.rows_in(scope, scope.columns(goal.columns), str, 20, 0)
            rows = np.flatnonzero(table.own[: len(cells)] & ~np.isnan(cells).any(axis=1))
            keys = [table.term(row) for row in rows[:_KEY_TERMS]] or [scope.source.pattern]
            for key in keys:
                lists = goal.bank.values(scope.loop(forms.MAP, key), goal.columns.tolist())
                goal.spend(0, 20)
                if solved := _solved(lists, goal.values):
                    yield _summed(scope, key, solved)


def _solved(lists: Sequence[Any], totals: Sequence[int]) -> dict[Any, int] | None:
    if not all(isinstance(each, list) and {*map(type, each)} <= {int, str} for each in lists):
        return None
    symbols = sorted({symbol for each in lists for symbol in each}, key=repr)
    if not 1 < len(symbols) <= min(_MOST_KEYS, 3 * len(lists)) or min(totals) < 0:
        return None
    from scipy.optimize import nnls

    counts = np.array([[each.count(symbol) for symbol in symbols] for each in lists], float)
    found = nnls(counts, np.array(totals, float), maxiter=50 * len(symbols))[0].round()
    solved = {symbol: int(n) for symbol, n in zip(symbols, found, strict=True) if n}
    return solved if (counts @ found == totals).all() else None


def _summed(scope: Any, key: Term, solved: Mapping[Any, int]) -> Term:
    if set(solved.values()) != {1}:
        weight = call(sequences.GET, Constant(solved), key, Constant(0))
        return call(sequences.SUM, scope.loop(forms.MAP, weight))
    letters = all(isinstance(symbol, str) and len(symbol) == 1 for symbol in solved)
    test = call(sequences.IN, key, Constant("".join(solved) if letters else [*solved]))
    return call(sequences.HOW_MANY, scope.loop(forms.MAP, test))
