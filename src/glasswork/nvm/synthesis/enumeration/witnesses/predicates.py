"""Tests that are true in some columns: those in the bank, and those with constants solved for."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product, starmap
from typing import Any, NamedTuple

import numpy as np

from glasswork.nvm.synthesis.enumeration.cells import Cells, Indices, Mask, firsts, hashes
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.shelves import Table
from glasswork.nvm.terms.operations import numbers, sequences
from glasswork.nvm.terms.term import Call, Constant, Term, call

_OPPOSITE = {
    numbers.EQUAL: numbers.UNEQUAL,
    numbers.EVEN: numbers.ODD,
    numbers.ZERO: numbers.NONZERO,
    numbers.DIVISIBLE: numbers.INDIVISIBLE,
    sequences.IN: sequences.NOT_IN,
}
_OPPOSITE |= {b: a for a, b in _OPPOSITE.items()}
_MIRRORED = {numbers.GREATER: numbers.AT_LEAST, numbers.AT_LEAST: numbers.GREATER}
_LONGEST_PART, _MOST_CONTAINERS, _MOST_MEMBERS = 6, 6, 12
_MOST_COMPARED, _MOST_CUT, _MOST_CUTS = 12, 3, 120
_LARGEST_USUAL = 10  # The bank has the constants up to this.


class Tests(NamedTuple):
    """Where each test `holds`, about what it costs, and how to build its term or terms."""

    holds: Mask
    bits: Any
    terms: Callable[[Any], list[Term]]


def negated(test: Term) -> Term:
    """The opposite of a test."""
    if isinstance(test, Call):
        if test.primitive is numbers.NOT:
            return test.arguments[0]
        if test.primitive in _OPPOSITE:
            return Call(_OPPOSITE[test.primitive], test.arguments)
        if test.primitive in _MIRRORED:
            return Call(_MIRRORED[test.primitive], test.arguments[::-1])
    return call(numbers.NOT, test)


def kept_tests(goal: Goal, spent: float) -> Tests:
    """The bank's tests that never fail, and their opposites. Each is true in other columns."""
    table, rows = goal.rows(bool, spent, 0.5)
    sound = np.flatnonzero(~np.isnan(rows).any(axis=1))
    truths = rows[sound] > 0
    both = np.stack([truths, ~truths], axis=1).reshape(-1, len(goal.columns))
    kept = firsts(hashes(both))
    kept = kept[both[kept].any(axis=1) & ~both[kept].all(axis=1)]
    goal.spend(4 * both.size + 20 * len(both), 3)

    def terms(k: int) -> list[Term]:
        alike = np.flatnonzero((both == both[kept[k]]).all(axis=1))[:4]
        found = [table.term(sound[each // 2]) for each in alike]
        return [negated(t) if each % 2 else t for each, t in zip(alike, found, strict=True)]

    return Tests(both[kept], table.bits[sound[kept // 2]] + 0.5 * (kept % 2), terms)


def combined_tests(truths: tuple[Table, Cells], ints: tuple[Table, Cells], most: int) -> Tests:
    """A bank's own tests that never fail, and about so many each of some just beyond the bank.

    Those are the `and` and the `or` of the cheaper tests, and comparisons of the cheaper numbers.
    """
    (table, cells), (terms, values) = truths, ints
    rows = np.flatnonzero(table.own[: len(cells)] & ~np.isnan(cells).any(axis=1))
    second, first = pairs(len(rows), len(rows), most)
    second, first = rows[second[first < second]], rows[first[first < second]]
    sound = np.flatnonzero(~np.isnan(values).any(axis=1))
    own = sound[terms.own[sound]][:most]
    left, right = pairs(len(own), min(len(sound), _MOST_COMPARED), _MOST_COMPARED * most // 4)
    left, right = own[left], sound[right]
    families: list[Any] = [(None, table, cells, (rows,))]
    families += [(logic, table, cells, (first, second)) for logic in (numbers.AND, numbers.OR)]
    families += [(numbers.EQUAL, terms, values, (left, right))]
    families += [(numbers.GREATER, terms, values, p) for p in ((left, right), (right, left))]
    return merged(*starmap(_related, families))


def _related(primitive: Any, source: Table, cells: Cells, sides: Sequence[Indices]) -> Tests:
    """One primitive on some rows of a table, or with None those rows themselves."""
    function = (primitive.kernel or primitive.function) if primitive else np.positive

    def built(k: int) -> list[Term]:
        arguments = [source.term(side[k]) for side in sides]
        return [call(primitive, *arguments)] if primitive else arguments

    bits = sum(source.bits[side] for side in sides) + getattr(primitive, "bits", 0)
    return Tests(function(*(cells[side] for side in sides)) > 0, bits, built)


def threshold_tests(goal: Goal, table: Table, cells: Cells) -> Iterator[Tests]:
    """The plainest numbers against each constant that parts their values, in both directions."""
    rows = np.flatnonzero(table.own[: len(cells)] & ~np.isnan(cells).any(axis=1))
    for row, sign in product(rows[:_MOST_CUT], (1, -1)):
        edges = np.unique(sign * cells[row])[1:]
        if len(edges := edges[np.abs(edges) > _LARGEST_USUAL]) in range(1, _MOST_CUTS):
            holds = sign * cells[row] >= edges[:, None]

            def built(k: int, row: int = row, holds: Mask = holds, sign: int = sign) -> list[Term]:
                return bounds(goal, table.term(row), cells[row], holds[k], sign)

            yield Tests(holds, table.bits[row] + 4 + _constant_bits(edges), built)


def merged(*families: Tests) -> Tests:
    """The cheapest test for each set of columns, in order of price."""
    starts = np.cumsum([0, *(len(each.holds) for each in families)])
    marks = np.vstack([each.holds for each in families])
    bits = np.concatenate([each.bits for each in families])
    order = np.argsort(bits, kind="stable")
    order = order[firsts(hashes(marks[order]))]

    def built(k: int) -> list[Term]:
        family = np.searchsorted(starts, order[k], side="right") - 1
        return families[family].terms(order[k] - starts[family])

    return Tests(marks[order], bits[order], built)


def _constant_bits(constants: Cells) -> Cells:
    """About the price of each number."""
    usual = (constants % 100 == 0) | (np.abs(constants) <= _LARGEST_USUAL)
    return np.minimum(4 + 1.2 * np.log2(np.abs(constants) + 1), np.where(usual, 9, np.inf))


def pairs(rows: int, partners: int, most: float) -> tuple[Indices, Indices]:
    """Pairs of places, with more partners for the earlier rows, and at least one for each."""
    counts = np.clip(int(20 + most) // np.arange(1, rows + 1), 1, max(partners, 1))
    first = np.repeat(np.arange(rows), counts)
    return first, np.arange(len(first)) - np.repeat(counts.cumsum() - counts, counts)


def fitted_tests(goal: Goal, inside: Mask) -> Iterator[Tests]:
    """Comparisons with constants, which hold in all the columns `inside` and in few others."""
    table, cells = goal.rows(int, 6, 0.3)
    rows = np.flatnonzero(~np.isnan(cells).any(axis=1))
    cells = cells[rows]
    low, high = cells[:, inside].min(axis=1), cells[:, inside].max(axis=1)
    above, below = cells >= low[:, None], cells <= high[:, None]
    goal.spend(8 * cells.size, 6)

    def family(holds: Mask, bits: Any, build: Callable[[Term, Cells], list[Term]]) -> Tests:
        count = len(holds)
        price = table.bits[rows[:count]] + bits
        return Tests(holds, price, lambda k: build(table.term(rows[k]), cells[k]))

    yield family(above, 4 + _constant_bits(low), lambda t, row: bounds(goal, t, row, inside, 1))
    yield family(below, 4 + _constant_bits(high), lambda t, row: bounds(goal, t, row, inside, -1))
    extra = np.where(low == high, 2, 8 + _constant_bits(high))
    yield family(
        above & below, extra + _constant_bits(low), lambda t, row: [_between(t, row[inside])]
    )
    whole = cells[: 20 + len(cells) // 20].astype(np.int64)
    gaps = whole - whole[:, inside][:, :1]
    moduli = np.maximum(np.gcd.reduce(gaps[:, inside], axis=1), 1)
    goal.spend(25 * gaps.size, 2)
    bits = 6 + _constant_bits(moduli) + 6 * (whole[:, inside][:, 0] % moduli > 0)
    yield family(gaps % moduli[:, None] == 0, bits, lambda t, row: _congruent(t, row, inside))
    if goal.effort > 3e-3:
        yield from _shared_parts(goal, inside)


def bounds(goal: Goal, term: Term, row: Cells, inside: Mask, sign: int) -> list[Term]:
    """The cheapest bounds in the gap between the columns inside and the nearest other."""
    edge = int((sign * row)[inside].min())
    beneath = sign * row[sign * row < edge]
    gap = range(int(beneath.max()) if len(beneath) else edge - 1, edge + 1)
    rounds = (edge // unit * unit for unit in (1, 5, 10, 100, 1000))
    cuts = [n for n in dict.fromkeys([0, *gap[:2], *rounds]) if n in gap]
    found: list[Term] = []
    for primitive, skipped in ((numbers.GREATER, edge), (numbers.AT_LEAST, gap[0])):
        pairs = ((term, Constant(sign * cut))[::sign] for cut in cuts if cut != skipped)
        found += [call(primitive, *pair) for pair in pairs]
    return sorted(found, key=goal.bits)[:4]


def _between(term: Term, values: Cells) -> Term:
    low, high = Constant(int(values.min())), Constant(int(values.max()))
    return call(numbers.EQUAL, term, low) if low == high else call(numbers.BETWEEN, low, term, high)


def _congruent(term: Term, row: Cells, inside: Mask) -> list[Term]:
    """By the largest modulus that suits the columns inside, or by a part that does as well."""
    gaps = (row - row[inside][0]).astype(np.int64)
    largest, found = max(int(np.gcd.reduce(gaps[inside])), 1), list[Term]()
    for modulus in (largest // k for k in (5, 4, 3, 2, 1) if largest % k == 0):
        if ((gaps % modulus == 0) == (gaps % largest == 0)).all():
            rest, by = int(row[inside][0]) % modulus, Constant(modulus)
            remainder = call(numbers.EQUAL, call(numbers.REMAINDER, term, by), Constant(rest))
            found.append(remainder if rest else call(numbers.DIVISIBLE, term, by))
    return found


def _shared_parts(goal: Goal, inside: Mask) -> Iterator[Tests]:
    """That a text or a list has some constant in it, and that a symbol is one of a few."""
    store, found = goal.bank.space.store, []
    for kind in (str, list, int):
        table, cells = goal.rows(kind, 8)
        rows = np.flatnonzero(table.own[: len(cells)] & ~np.isnan(cells).any(axis=1))
        for row in rows[:_MOST_CONTAINERS]:
            values, term = store.values(cells[row]), table.term(row)
            if not all(type(value) is kind for value in values):  # Symbols may be numbers.
                continue
            chosen = [value for value, kept in zip(values, inside, strict=True) if kept]
            goal.spend(100 * len(values))
            for part in _parts(min(chosen, key=len)) if kind is not int else ():
                if all(part in value for value in chosen):
                    test = call(sequences.IN, Constant(part), term)
                    found.append(([part in value for value in values], test))
            if kind is not list and 1 < len(members := sorted(set(chosen))) <= _MOST_MEMBERS:
                letters = kind is str and all(len(value) == 1 for value in values)
                test = call(sequences.IN, term, Constant("".join(members) if letters else members))
                found.append(([value in members for value in values], test))
    if found:
        holds, tests = zip(*found, strict=True)
        yield Tests(np.array(holds), np.array([*map(goal.bits, tests)]), lambda k: [tests[k]])


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [item for item in value[:20] if isinstance(item, int | str)]
    starts, sizes = range(min(len(value), 40)), range(1, _LONGEST_PART + 1)
    return [*dict.fromkeys(value[k : k + size] for size in sizes for k in starts)]
