"""Witnesses that cut lists, texts and tuples into pieces."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.terms.operations import forms, sequences
from glasswork.nvm.terms.term import Constant, Term, call

_MOST_PIECES, _LONGEST_DISPLAY = 1200, 6


class _Piece(NamedTuple):
    bits: float
    values: Sequence[Any]
    term: Any  # A term, or a row of the table.


def concatenations(goal: Goal) -> Iterator[Term]:
    """Several terms in a row."""
    for path in _paths(goal, _pieces(goal, _is_part)) if goal.lengths.max() > 1 else ():
        yield reduce(partial(call, sequences.JOIN), (_term(goal, piece) for piece in path))


def ends(goal: Goal) -> Iterator[Term]:
    """A term at either end, and a goal for the rest."""
    for way in (1, -1) if goal.lengths.max() > 1 and goal.after.count(ends) < 3 else ():
        wanted = [value[::way] for value in goal.values]
        holds = partial(lambda way, part, whole: whole[::way][: len(part)] == part[::way], way)
        sized = (
            (sum(map(len, piece.values)), piece)
            for piece in (*_pieces(goal, holds), *_literal(wanted, goal, way))
        )
        ranked = sorted(
            (each for each in sized if len(wanted) / 2 <= each[0] < goal.lengths.sum()),
            key=lambda each: -each[0] / (4 + each[1].bits) ** 1.5,
        )
        for n, (_, end) in enumerate(ranked[: goal.width(1, 3)]):
            rests = [a[len(b) :][::way] for a, b in zip(wanted, end.values, strict=True)]
            if rest := goal.solve(rests, end.bits + 2, 0.06 / (1 + n)):
                yield call(sequences.JOIN, *(_term(goal, end), rest)[::way])


def slices(goal: Goal) -> Iterator[Term]:
    """A stretch of another term, with a goal for each end where the values leave no doubt of it."""
    table, store = goal.bank.table(goal.kind), goal.bank.space.store
    rows = goal.related(goal.kind, lambda whole, part: _is_part(part, whole), 14)
    for row in rows[table.own[rows]][: goal.width(1, 6)] if goal.lengths.max() > 1 else ():
        wholes, source = store.values(table.cells[row, goal.columns]), table.term(row)
        places = [
            [k for k in range(len(whole)) if part and whole[k : k + len(part)] == part]
            for whole, part in zip(wholes, goal.values, strict=True)
        ]
        sure = np.array([len(each) == 1 for each in places])
        starts = np.array([(*each, 0)[0] for each in places])
        stops, spent = starts + goal.lengths, 5 + goal.bits(source)
        inner = sure & (stops < [*map(len, wholes)])
        if inner.sum() > 2 and (stop := goal.solve(stops.tolist(), spent + 2, 0.01, where=inner)):
            for primitive, first in ((sequences.SLICE, 0), (sequences.SLICE_NTH, 1)):
                wanted = (starts + first).tolist()
                if start := goal.solve(wanted, spent + goal.bits(stop), 0.01, where=sure):
                    yield call(primitive, source, start, stop)


def _pieces(goal: Goal, holds: Callable[[Any, Any], bool]) -> list[_Piece]:
    table, store = goal.bank.table(goal.kind), goal.bank.space.store
    rows = goal.related(goal.kind, holds, 4)[: int(min(100 + 4000 * goal.effort, _MOST_PIECES))]
    cells = table.cells[rows][:, goal.columns]
    goal.spend(200 * cells.size)
    return [
        _Piece(bits, values, row)
        for row, bits, each in zip(rows.tolist(), table.bits[rows].tolist(), cells, strict=True)
        if any(values := store.values(each))
    ]


def _term(goal: Goal, piece: _Piece) -> Term:
    return (
        goal.bank.table(goal.kind).term(piece.term) if isinstance(piece.term, int) else piece.term
    )


def _is_part(value: Any, whole: Any) -> bool:
    if isinstance(value, str) or not value:
        return not value or value in whole
    size = len(value)
    return value[0] in whole and any(whole[k : k + size] == value for k in range(len(whole)))


def _literal(rests: Sequence[Any], goal: Goal, way: int = 1) -> Iterator[_Piece]:
    """What some values all start with, as a constant."""
    alike = takewhile(lambda items: items.count(items[0]) == len(items), zip(*rests, strict=False))
    if shared := rests[0][: len([*alike])][::way]:
        yield _Piece(goal.bits(Constant(shared)), [shared] * len(rests), Constant(shared))


def _paths(goal: Goal, pieces: Sequence[_Piece]) -> Iterator[list[_Piece]]:
    """A best-first search, whose state is how much of each value has been spelt."""
    places: list[dict[str, int]] = [{} for _ in goal.values]
    distinct: list[dict[str, Any]] = [{} for _ in goal.values]
    for n, piece in enumerate(pieces):
        for column, value in enumerate(piece.values):
            key = repr(value)
            places[column][key] = places[column].get(key, 0) | 1 << n
            distinct[column][key] = value

    @cache
    def fitting(column: int, at: int) -> int:
        rest = goal.values[column][at:]
        return sum(places[column][k] for k, v in distinct[column].items() if rest[: len(v)] == v)

    total, end = goal.lengths.sum(), tuple(goal.lengths.tolist())
    hurry = min(goal.limit, 40) / total  # The bits that an item still to be spelt is taken to cost.
    best: dict[tuple[int, ...], float] = {}
    queue: list[Any] = [(0.0, 0, -2.0, (0,) * len(end), [])]
    for count in range(int(25 + 300 * goal.effort)):
        if not queue:
            return
        _, _, bits, state, path = heapq.heappop(queue)
        if state == end and bits <= goal.limit:
            yield path
        mask = reduce(int.__and__, map(fitting, range(len(end)), state))
        options = [pieces[n] for n, bit in enumerate(bin(mask)[:1:-1]) if bit == "1"]
        options += _literal([v[at:] for v, at in zip(goal.values, state, strict=True)], goal)
        goal.spend(150 * len(end) * len(options), 1)
        for n, piece in enumerate(options):
            after = tuple(at + len(v) for at, v in zip(state, piece.values, strict=True))
            price = bits + 2 + piece.bits
            if price < best.get(after, goal.limit + 1) + 3 * (after == end) and after != state:
                best[after] = min(price, best.get(after, price))
                rank = price + hurry * (total - sum(after))
                heapq.heappush(queue, (rank, count * 10_000 + n, price, after, [*path, piece]))


def displays(goal: Goal) -> Iterator[Term]:
    """Lists or tuples of one length, as a term for each place."""
    size = len(goal.values[0])
    if (goal.lengths == size).all() and 0 < size <= _LONGEST_DISPLAY:
        found: list[Term] = []
        for k, column in enumerate(zip(*goal.values, strict=True)):
            spent = 2 * size * (goal.kind is list) + goal.bits(*found) / 2 + 2 * (size - k - 1)
            if not (term := goal.solve(column, spent, 0.9 / size)):
                return
            found.append(term)
        yield forms.display(goal.kind, *found)
    elif goal.kind is list and goal.lengths.max() == 1 and goal.effort > 0.01:
        filled = goal.lengths == 1
        term = goal.solve([(*v, None)[0] for v in goal.values], 16, 0.4, where=filled)
        if term and (test := goal.solve(filled.tolist(), 12 + goal.bits(term), 0.2)):
            yield call(forms.IF, test, call(sequences.WRAP, term), Constant([]))


def repeats(goal: Goal) -> Iterator[Term]:
    """One item over and over, as a goal for the item and another for the count.

    Any count below 1 gives an empty value, so those tell nothing of the count but its sign.
    """
    if goal.lengths.max() > 1 and all(value == value[:1] * len(value) for value in goal.values):
        filled, lengths = goal.lengths > 0, goal.lengths.tolist()
        counts = [goal.solve(lengths, 8, 0.2)]
        counts += [] if filled.all() else [goal.solve(lengths, 8, 0.2, where=filled)]
        items = [(*value, None)[0] for value in goal.values]
        for count in filter(None, dict.fromkeys(counts)):
            if item := goal.solve(items, 4 + goal.bits(count), 0.7, where=filled):
                one = item if goal.kind is str else call(sequences.WRAP, item)
                yield call(sequences.REPEAT, one, count)
