"""Witnesses that put the items of a list in another order."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, product
from typing import Any

import numpy as np

from glasswork.nvm.synthesis.enumeration.bank import Scope
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.signatures import level_of
from glasswork.nvm.synthesis.enumeration.witnesses.items import (
    alike_in_length,
    bodies,
    places_in,
    price,
)
from glasswork.nvm.synthesis.enumeration.witnesses.matches import has_items
from glasswork.nvm.terms.operations import forms, sequences
from glasswork.nvm.terms.term import Term, call, variables

_ORDERS = (sequences.SORT, sequences.SORT_DOWN, sequences.REVERSE)
_DIRECTIONS = ((forms.SORT_BY, sequences.SORT, 1), (forms.SORT_DOWN_BY, sequences.SORT_DOWN, -1))
_MOST_MOVED = 0.6  # Of the items, where only some are put in order.


def sort_keys(goal: Goal) -> Iterator[Term]:
    """All the items of a list, in the order of a key."""
    if goal.lengths.max() < 3:
        return
    rows = goal.related(list, lambda v, wanted: len(v) == len(wanted) and has_items(v, wanted), 8)
    usual = (
        scope
        for scope in goal.scopes(8)
        if len(scope.source.variables) == 1
        and (scope.lengths[goal.columns] == goal.lengths).all()
        and all(map(has_items, [scope.lists[k] for k in goal.columns], goal.values))
    )
    for n, scope in enumerate(chain(usual, islice(goal.scopes_of(rows[:8]), goal.width(0, 4)))):
        yield from _sortings(goal, scope, [scope.lists[k] for k in goal.columns], 0.15 / (1 + n))


def rankings(goal: Goal) -> Iterator[Term]:
    """The first few items in the order of a key, or a term of each, as for the names by age."""
    scopes = (each for each in goal.scopes(14, 1) if len(each.source.variables) == 1)
    for scope in islice(scopes, 2) if goal.lengths.max() > 1 else ():
        item, cut = scope.source.pattern, goal.lengths < scope.lengths[goal.columns]
        for body, _, lists in bodies(goal, scope):
            moved = None in map(places_in, lists, goal.values)
            plain = scope.index not in variables(body) and (body != item or cut.any())
            if not (moved and plain and all(map(has_items, lists, goal.values))):
                continue
            for term in _sortings(goal, scope, lists, 0.1):
                term = term if body == item else call(forms.MAP, item, term, body)
                if not cut.any():
                    yield term
                elif count := goal.solve(goal.lengths.tolist(), goal.bits(term), 0.05, where=cut):
                    yield call(sequences.TAKE, term, count)


def _sortings(goal: Goal, scope: Scope, lists: Sequence[Any], share: float) -> Iterator[Term]:
    """Keys that never fall along the goal's items, nor from those to the rest of the `lists`.

    Ties must keep their first order.
    """
    steps: list[tuple[int, int]] = []
    for start, listed, wanted in zip(scope.bounds[goal.columns], lists, goal.values, strict=True):
        left, order = dict(enumerate(listed, start)), list[int]()
        for item in wanted:
            order.append(next(place for place in left if left[place] == item))
            del left[order[-1]]
        steps += [*pairwise(order), *product(order[-1:], left)]
    before, after = np.array(steps).T
    scope.deepen(goal.effort * share, level_of(goal.limit - 8))
    for kind in (bool, int):
        table, cells = goal.rows_in(scope, np.arange(scope.width), kind, price(scope) + 6, 1)
        rises = cells[:, after] - cells[:, before]
        goal.spend(6 * rises.size, 3)
        for form, plain, sign in _DIRECTIONS:
            sorts = ((sign * rises > 0) | ((rises == 0) & (after > before))).all(axis=1)
            keys = map(table.term, np.flatnonzero(sorts)[:20])
            for key in islice((k for k in keys if scope.index not in variables(k)), 2):
                by_itself = key == scope.source.pattern
                yield call(plain, scope.source.term) if by_itself else scope.loop(form, key)


def partial_orders(goal: Goal) -> Iterator[Term]:
    """The items that pass a test are put in another order, and the others keep their places."""
    for scope in islice(alike_in_length(goal, 0), 2):
        source, lists = scope.source, [scope.lists[k] or [] for k in goal.columns]
        if not all(map(has_items, lists, goal.values)):
            continue
        moved = np.array([a != b for a, b in zip(chain(*lists), goal.items, strict=True)])
        if 0 < moved.mean() < _MOST_MOVED:
            scope.deepen(0.1 * goal.effort, level_of(goal.limit - 14))
            table, cells = goal.rows_in(scope, scope.columns(goal.columns), bool, 14, 1)
            rows = np.flatnonzero((cells[:, moved] == 1).all(axis=1) & (cells == 0).any(axis=1))
            rows = rows[np.argsort(cells[rows].sum(axis=1) + table.bits[rows], kind="stable")]
            is_list = (source.term, source.kind) in goal.bank.variables.items()
            for test, order in product(map(table.term, rows[:4]), _ORDERS):
                marks, chosen = scope.loop(forms.MAP, test), scope.listed(source.pattern, test)
                whole = source.term if is_list else source.listed
                yield call(forms.PLACED, whole, marks, call(order, chosen))
