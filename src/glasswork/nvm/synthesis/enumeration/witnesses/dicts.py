"""Witnesses for dicts, whose keys come from the items of a list."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from glasswork.nvm.synthesis.enumeration.bank import Scope
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.terms.operations import forms, sequences
from glasswork.nvm.terms.primitive import FAILURES
from glasswork.nvm.terms.term import Term, Variable, call

_KEY, _GROUP = Variable("key", -1), Variable("group", -1)
_OF_GROUPS = (
    *(sequences.LENGTH, sequences.SUM, sequences.MAX, sequences.MIN, sequences.FIRST),
    *(sequences.SORT, sequences.UNIQUE),
)
_MOST_SCOPES, _MOST_KEYS, _MOST_GROUPED = 8, 30, 16


def dicts(goal: Goal) -> Iterator[Term]:
    """A value for each key, where the keys are the items of a list or come from those."""
    rows = goal.related(
        list, lambda v, d: all(map(list(d).__contains__, v)) and all(k in v for k in d)
    )
    usual = (s for s in goal.scopes(4, 1) if len(s.source.variables) < 3)
    for scope in islice(chain(goal.scopes_of(rows[:3]), usual), _MOST_SCOPES):
        columns = scope.columns(goal.columns)
        owners = np.searchsorted(goal.columns, scope.owners[columns]).tolist()
        scope.reach(4, goal.effort / 10)
        table, cells = goal.rows_in(scope, columns, object, 4, 0.1)
        own = np.flatnonzero(table.own[: len(cells)] & ~np.isnan(cells).any(axis=1))
        for row in own[:_MOST_KEYS]:
            keys = goal.bank.space.store.values(cells[row])
            owned = [*zip(owners, keys, strict=True)]
            if all(isinstance(k, int | str | tuple) for k in keys) and all(
                (o, k) in owned for o in set(owners) for k in goal.values[o]
            ):
                for value in own[:_MOST_GROUPED] if len(set(owned)) < len(owned) else ():
                    yield from _groups(goal, scope, table.term(row), owned, table.term(value))
                yield from _entries(goal, scope, table.term(row), owned)
                break


def _groups(
    goal: Goal, scope: Scope, key: Term, owned: Sequence[tuple[int, Any]], value: Term
) -> Iterator[Term]:
    """The values of the items that share a key, or one operation on those."""
    groups: dict[tuple[int, Any], list[Any]] = {}
    items = scope.values(value, scope.columns(goal.columns).tolist())
    for each, item in zip(owned, items, strict=True):
        groups.setdefault(each, []).append(item)
    grouped = call(forms.GROUPED, scope.listed(key), scope.listed(value))
    for primitive in (forms.TO_LIST, *_OF_GROUPS):
        with suppress(*FAILURES):
            if all(primitive.function(v) == goal.values[o][k] for (o, k), v in groups.items()):
                entry, entries = forms.display(tuple, _KEY, _GROUP), call(forms.ENTRIES, grouped)
                summary = call(forms.MAP_TO_DICT, entry, entries, _KEY, call(primitive, _GROUP))
                yield grouped if primitive is forms.TO_LIST else summary


def _entries(
    goal: Goal, scope: Scope, key: Term, owned: Sequence[tuple[int, Any]]
) -> Iterator[Term]:
    """A goal for the entries, and another for a test if the dicts lack some items' keys."""
    inside, spent = (scope, scope.columns(goal.columns)), 2 * scope.source.level + 4
    kept = np.array([k in goal.values[o] for o, k in owned])
    entries = [goal.values[o].get(k) for o, k in owned]
    if body := goal.solve(entries, spent, 0.3, where=kept, inside=inside):
        if kept.all():
            yield scope.loop(forms.MAP_TO_DICT, key, body)
        elif test := goal.solve(kept.tolist(), spent + goal.bits(body), 0.3, inside=inside):
            yield scope.loop(forms.MAP_SOME_TO_DICT, key, body, test)
