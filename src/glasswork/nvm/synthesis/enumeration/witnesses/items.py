"""Witnesses that make each item of a list an example of its own: of a map, or of a test."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, starmap
from operator import itemgetter
from typing import Any

import numpy as np

from glasswork.nvm.synthesis.enumeration.bank import Scope
from glasswork.nvm.synthesis.enumeration.blocks import Group
from glasswork.nvm.synthesis.enumeration.cells import Cells, Indices, Mask, firsts, hashes
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.shelves import Table
from glasswork.nvm.synthesis.enumeration.signatures import level_of
from glasswork.nvm.synthesis.enumeration.witnesses.matches import rearranged
from glasswork.nvm.terms.operations import forms, sequences, strings
from glasswork.nvm.terms.term import Term, call, is_call, variables
from glasswork.nvm.terms.types import Type

_MOST_DROPPED = 15  # Items that a filter drops, for each that it keeps.
_FEWEST_COVERED = 6  # A term may have so few items among its values by chance.


def price(scope: Scope) -> float:
    """About the bits of the list that a scope is over."""
    return 2 * scope.source.level


def alike_in_length(goal: Goal, most: int) -> Iterator[Scope]:
    """Scopes with an item for each of the goal's: the usual ones, and then others of the bank's.

    Two lists in step come first, since whatever one of them alone can give, they can too.
    """
    for scope in sorted(goal.scopes(2), key=lambda each: not is_call(each.source.term, forms.ZIP)):
        if (scope.lengths[goal.columns] == goal.lengths)[scope.sound[goal.columns]].all():
            yield scope
    if most and goal.effort > 0.02 and goal.lengths.max() > 1:
        rows = goal.related(list, lambda value, wanted: len(value) == len(wanted), 6)
        yield from islice(goal.scopes_of(rows[:60]), most)


def maps(goal: Goal) -> Iterator[Term]:
    """Each of the goal's items from the item at the same place in another list."""
    for n, scope in goal.numbered(alike_in_length(goal, goal.width(2, 8))):
        inside = scope, scope.columns(goal.columns)
        if body := goal.solve(
            goal.within(scope).items, price(scope), 0.3 / (1 + n) ** 1.3, inside=inside
        ):
            yield scope.loop(forms.MAP, body)


def _sums_to_lengths(
    goal: Goal, scope: Scope, kind: type, share: float
) -> tuple[Table, Indices, Cells]:
    """The scope's different terms that add up to the lengths of the goal's values."""
    columns = scope.columns(goal.columns)
    scope.deepen(goal.effort * share, level_of(goal.limit - price(scope)))
    table, cells = goal.rows_in(scope, columns, kind, price(scope), 1)
    sums = cells @ (scope.owners[columns, None] == goal.columns)
    rows = np.flatnonzero((sums == goal.lengths).all(axis=1))
    rows = rows[(cells[rows] >= 0).all(axis=1) & (cells[rows] != 1).any(axis=1)]
    rows = rows[firsts(hashes(cells[rows]))]
    return table, rows, cells[rows]


def filters(goal: Goal) -> Iterator[Term]:
    """The items that pass a test, perhaps changed, or then rearranged."""

    def roomy(scope: Scope) -> bool:
        spare = (scope.lengths[goal.columns] - goal.lengths)[scope.sound[goal.columns]]
        return bool(spare.min() >= 0 and 0 < spare.sum() < _MOST_DROPPED * (1 + goal.lengths.sum()))

    if not goal.items:
        return
    given = goal.bank.scope(goal.bank.sources[0]).width if goal.bank.sources else 0
    scopes = [s for s in goal.scopes(6) if roomy(s) and (s.width < 5 * given or s.source.level < 6)]
    if goal.effort > 0.02:
        rows = goal.related(list, lambda value, wanted: places_in(value, wanted) is not None, 8)
        scopes += islice(filter(roomy, goal.scopes_of(rows[:20])), goal.width(1, 4))
    for scope in scopes if goal.effort > 0.1 else ():  # A plain test in any scope comes first.
        yield from _by_marks(goal.within(scope), scope, 0.003 / goal.effort)
    for n, scope in goal.numbered(scopes):
        share = 0.2 / (1 + n) ** 0.5
        if price(scope) + 6 < goal.limit:
            yield from _by_counts(goal.within(scope), scope, share / 3)
            yield from _by_marks(goal.within(scope), scope, share)


def _by_counts(goal: Goal, scope: Scope, share: float) -> Iterator[Term]:
    """A test that passes the right number of items, and a goal for what becomes of those."""
    table, rows, cells = _sums_to_lengths(goal, scope, bool, share)
    columns = scope.columns(goal.columns)
    for n, (row, kept) in enumerate(zip(rows[:12], cells > 0, strict=False)):
        spent, effort = price(scope) + table.bits[row], share / (1 + n) ** 2
        if body := goal.solve(goal.items, spent, effort, inside=(scope, columns[kept])):
            yield scope.listed(body, table.term(row))


def _by_marks(goal: Goal, scope: Scope, share: float) -> Iterator[Term]:
    """The items that the goal has, and a goal for the test that tells those from the others."""
    inside = scope, scope.columns(goal.columns)
    for body, kind, lists in bodies(goal, scope):
        pairs = [*zip(lists, goal.values, strict=True)]
        spent = price(scope) + goal.bits(body)
        if all(places_in(*pair) is not None for pair in pairs):
            marks, sure = np.hstack([_marks(*pair) for pair in pairs])
            if test := goal.solve(marks.tolist(), spent, share, where=sure, inside=inside):
                yield scope.listed(body, test)
            continue
        marks = [item in wanted for given, wanted in pairs for item in given]
        if not all(marks) and (test := goal.solve(marks, spent + 4, share, inside=inside)):
            yield from rearranged(goal, scope.listed(body, test), kind, share)


def bodies(goal: Goal, scope: Scope) -> Iterator[tuple[Term, Type, list[Any]]]:
    """The variables that take on all the goal's items, or else the cheapest term that does.

    Each comes with its type, and with a list of its values for each of the goal's columns.
    """
    columns, found = scope.columns(goal.columns).tolist(), False
    names = [name for name, _ in scope.source.variables]
    spans = [*starmap(slice, pairwise(np.append(0, scope.lengths[goal.columns].cumsum())))]
    for body in [*names[1:], names[0], scope.index]:
        place = [*scope.variables].index(body)
        flat = [scope.environments[k][place] for k in columns]
        pairs = zip(spans, goal.values, strict=True)
        if all(item in flat[span] for span, wanted in pairs for item in wanted):
            found = True
            yield body, scope.variables[body], [flat[span] for span in spans]
    for group in () if found else _covering(goal, scope, price(scope) + 6):
        values = scope.values(group.term(0), columns)
        yield group.term(0), group.kind, [values[span] for span in spans]


def _covering(goal: Goal, scope: Scope, spent: float) -> Iterator[Group]:
    """The cheapest call in a scope that has all the goal's items among its values, if any does."""
    if len(kinds := set(map(type, goal.items))) == 1 and len(goal.items) > _FEWEST_COVERED:
        table, cells = goal.rows_in(scope, np.arange(scope.width), kinds.pop(), spent, 0.3)
        rows = np.flatnonzero(table.own[: len(cells)] & (table.bits[: len(cells)] > 4))
        for k in goal.telling:
            span = slice(*scope.bounds[goal.columns[k] :][:2])
            for cell in set(goal.bank.space.store.cells(goal.values[k]).tolist()):
                rows = rows[(cells[rows, span] == cell).any(axis=1)]
        yield from table.select(rows[:1])


def loose_maps(goal: Goal) -> Iterator[Term]:
    """A map that makes all the goal's items, though in another order or among others."""
    tried, alike = 0, len(set(map(type, goal.items))) == 1
    for scope in goal.scopes(12, 1) if alike and len(goal.items) > _FEWEST_COVERED else ():
        if (scope.lengths[goal.columns] >= goal.lengths).all() and tried < goal.width(1, 3):
            scope.deepen(goal.effort * 0.04, level_of(goal.limit - price(scope)))
            for group in _covering(goal, scope, price(scope) + 4):
                tried += 1
                yield from rearranged(goal, scope.loop(forms.MAP, group.term(0)), group.kind, 0.05)


def _marks(whole: Sequence[Any], wanted: Sequence[Any]) -> Mask:
    """Which items of a list another keeps, and of which that is sure despite any repeats."""
    first, last = np.zeros((2, len(whole)), bool)
    first[places_in(whole, wanted)], last[places_in(whole[::-1], wanted[::-1])] = True, True
    return np.array([first, first == last[::-1]])


def places_in(whole: Sequence[Any], wanted: Sequence[Any]) -> list[int] | None:
    """Where a list has the items of another, in their order, if it does."""
    places = [-1]
    try:
        for item in wanted:
            places.append(whole.index(item, places[-1] + 1))
    except ValueError:
        return None
    return places[1:]


def flat_maps(goal: Goal) -> Iterator[Term]:
    """A piece of the goal for each item, where some term gives the lengths of the pieces."""
    options = []
    for scope in goal.scopes(8, 1) if goal.bank.depth == 0 and goal.items else ():
        table, rows, cells = _sums_to_lengths(goal, scope, int, 0.01)
        for k in np.flatnonzero(cells.max(axis=1) > 1)[:2]:
            if scope.index not in variables(size := table.term(rows[k])):
                options.append((price(scope) + goal.bits(size), scope, cells[k]))
    options.sort(key=itemgetter(0))
    for n, (_, scope, sizes) in enumerate(options[: goal.width(1, 4)]):
        ends = np.append(0, sizes.cumsum()).astype(int).tolist()
        whole: Any = "".join(goal.items) if goal.kind is str else goal.items
        pieces = [whole[start:stop] for start, stop in pairwise(ends)]
        inside = scope, scope.columns(goal.columns)
        if body := goal.solve(pieces, price(scope) + 3, 0.25 / (1 + n), inside=inside):
            joined = strings.CONCATENATE if goal.kind is str else sequences.FLATTEN
            yield call(joined, scope.loop(forms.MAP, body))
