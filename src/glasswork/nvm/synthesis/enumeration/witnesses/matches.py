"""Terms that the bank has, or that lie one operation beyond it."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product
from math import prod
from operator import eq
from typing import Any

import numpy as np

from glasswork.nvm.synthesis.enumeration.blocks import Block, Group, blocks
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.shelves import Table
from glasswork.nvm.synthesis.enumeration.signatures import Signature, level_of
from glasswork.nvm.terms.operations import sequences
from glasswork.nvm.terms.term import Constant, Term, call
from glasswork.nvm.terms.types import INT, Type, list_of

_ORDERINGS = (sequences.SORT, sequences.SORT_DOWN, sequences.UNIQUE)
_MOST_EXTRA = 16
_LEVELS_BEYOND, _MOST_SOURCES, _LARGEST_BLOCK = 4, 40, 2_000_000


def in_bank(goal: Goal) -> Iterator[Term]:
    """The bank's terms that have the goal's values."""
    table = goal.bank.table(goal.kind)
    if goal.kind is dict:  # Equal dicts may have their keys in different orders.
        return map(table.term, goal.related(dict, eq))
    count, first = np.searchsorted(table.bits, goal.limit + 3), goal.telling[0]
    rows = np.flatnonzero(table.cells[:count, goal.columns[first]] == goal.cells[first])
    goal.spend(count + len(rows) * len(goal.columns))
    return map(table.term, rows[(table.cells[rows][:, goal.columns] == goal.cells).all(axis=1)][:8])


def constant(goal: Goal) -> Iterator[Term]:
    """The value itself, if it is the same in every column."""
    if all(value == goal.values[0] for value in goal.values):
        yield Constant(goal.values[0])


def constant_arguments(goal: Goal) -> Iterator[Term]:
    """One operation on a parameter and on constants, which cost many bits but are few to try."""
    bank = goal.bank
    constants = [group for group in bank.groups.get(INT, ()) if not group.own]
    if constants and not bank.depth:
        table = Table.of(constants, int, bank.width)
        numbers = {INT: [Group(INT, 2, False, table.cells, table.term, bank.space.store)]}
        found = (
            block
            for source in (
                groups[0] for kind, groups in bank.groups.items() if kind.item and groups
            )
            if source.level == 1
            for each in _giving(goal)
            if each.parameters[0] == source.kind
            for block in blocks([each], each.level + 2 * len(each.parameters) - 1, numbers, source)
        )
        yield from _matches(goal, found, min(0.6, 0.02 / goal.effort))


def beyond_bank(goal: Goal) -> Iterator[Term]:
    """Blocks too large to keep can still be compared with the goal, one column at a time."""
    bank = goal.bank
    last = min(bank.whole + 2 + _LEVELS_BEYOND, level_of(goal.limit) + 1)
    found = (
        block
        for level in range(bank.whole + 1, last + 1)
        for block in sorted(
            blocks(_giving(goal), level, bank.groups), key=lambda block: block.seconds(1)
        )
    )
    return _matches(goal, found, 0.25 if len(goal.after) < 3 else 0.15)


def selections(goal: Goal) -> Iterator[Term]:
    """A slice or a rearrangement of a term that has all the goal's items."""
    if goal.lengths.sum() > len(goal.values):
        table = goal.bank.table(goal.kind)
        rows = goal.related(goal.kind, has_items, 4)
        yield from built_on(goal, [*table.select(rows[:_MOST_SOURCES])], 0.15)


def has_items(value: Any, wanted: Any) -> bool:
    """Whether a list or a text has each item of another, as often."""
    if len(value) < len(wanted) or not all(map(value.__contains__, wanted)):
        return False
    return all(value.count(item) >= wanted.count(item) for item in wanted)


def rearranged(goal: Goal, listed: Term, item: Type, share: float) -> Iterator[Term]:
    """A list that is not in the bank, perhaps put in order, and with one more operation."""
    store, groups = goal.bank.space.store, []
    for term in (listed, *(call(primitive, listed) for primitive in _ORDERINGS)):
        cells = store.cells(goal.bank.values(term))
        if (cells[goal.columns] == goal.cells).all():
            yield term
        build = partial(lambda term, _: term, term)
        groups.append(
            Group(list_of(item), level_of(goal.bits(term)), True, cells[None], build, store)
        )
    yield from built_on(goal, groups, share)


def built_on(goal: Goal, sources: list[Group], share: float) -> Iterator[Term]:
    """One operation on any of some terms, with other arguments from the bank."""
    signatures, kept = _giving(goal), goal.bank.groups

    def urgency(pair: tuple[int, Group]) -> float:
        return pair[0] + 0.8 * pair[1].level

    def taking(source: Group, extra: int) -> list[Signature]:
        return [s for s in signatures if s.level <= extra and s.parameters[0] == source.kind]

    found = (
        block
        for extra, source in sorted(product(range(2, _MOST_EXTRA), sources), key=urgency)
        if source.own and goal.bank.whole < extra + source.level <= level_of(goal.limit) + 1
        for block in blocks(taking(source, extra), extra + source.level, kept, source)
    )
    return _matches(goal, found, share)


def _giving(goal: Goal) -> list[Signature]:
    items = {type(item).__name__ for item in goal.items} if goal.kind is list else set()
    return [
        each
        for each in goal.bank.space.signatures
        if each.result.name == goal.kind.__name__
        and (not items or each.result.parts[0].name in (*items, "|", "Any"))
    ]


def _matches(goal: Goal, candidates: Iterable[Block], share: float) -> Iterator[Term]:
    meter = goal.bank.space.meter
    stop = meter.seconds + share * goal.effort
    for block in candidates:
        goal.spend(0, 0.2)
        if meter.seconds > stop:
            return
        level = block.signature.level + sum(group.level for group in block.groups)
        if block.seconds(1) > (stop - meter.seconds) / 2 or prod(block.shape) > _LARGEST_BLOCK:
            continue
        rows = None
        for places in np.split(goal.telling, [1, 3]) if level <= level_of(goal.limit) + 1 else ():
            if len(places) and (rows is None or len(rows)):
                cells = block.cells(meter, goal.columns[places], rows)
                right = np.flatnonzero((cells == goal.cells[places]).all(axis=1))
                rows = right if rows is None else rows[right]
        yield from map(block.term, () if rows is None else rows[:3].tolist())
