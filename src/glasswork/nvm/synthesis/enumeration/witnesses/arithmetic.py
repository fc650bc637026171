"""Witnesses for numbers: they solve for constants, and look the other operand up."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from glasswork.nvm.synthesis.enumeration.cells import LARGEST, firsts, hashes
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.terms.operations import numbers
from glasswork.nvm.terms.term import Constant, Term, call

_KEPT, _CHECKED = 3, 6
_PAIRS_PER_SECOND = 5e6
_ROUND, _UNITS = (1000, 100, 10, 5, 1), (24, 60, 100, 256, 1000, 3600)


def plus(term: Term, amount: int) -> Term:
    """A term with a constant added."""
    if abs(amount) <= 1:
        return call(numbers.PLUS_ONE if amount > 0 else numbers.MINUS_ONE, term) if amount else term
    return call(numbers.ADD if amount > 0 else numbers.SUBTRACT, term, Constant(abs(amount)))


def times(factor: int, term: Term) -> Term:
    """A term multiplied by a constant."""
    if factor in (-1, 2):
        return call(numbers.DOUBLE if factor == 2 else numbers.NEGATE, term)
    return term if factor == 1 else call(numbers.MULTIPLY, Constant(factor), term)


def affine(goal: Goal) -> Iterator[Term]:
    """`a * term + b` for any constants, also over a divisor or to a modulus."""
    places = firsts(goal.cells)[:_CHECKED]
    table, rows = goal.rows(int, 8)
    if len(places) < 3 or np.isnan(goal.cells).any():
        return
    steps, rises = (
        rows[:, places[1:]] - rows[:, places[:1]],
        goal.cells[places[1:]] - goal.values[0],
    )
    goal.spend(6 * steps.size, 3)
    in_line = (steps * rises[0] == rises * steps[:, :1]).all(axis=1) & (steps[:, 0] != 0)
    for row in np.flatnonzero(in_line)[:_KEPT]:
        slope = Fraction(int(rises[0]), int(steps[row, 0]))
        offset = slope.denominator * goal.values[0] - slope.numerator * int(rows[row, 0])
        for line in _lines(table.term(row), slope.numerator, offset):
            whole = slope.denominator == 1
            yield line if whole else call(numbers.DIVIDE, line, Constant(slope.denominator))
    yield from _wrapped(goal)
    yield from _rounded(goal)
    yield from _middle_places(goal) if goal.limit > 24 else ()


def _lines(term: Term, factor: int, offset: int) -> Iterator[Term]:
    if factor < 0 < offset:
        yield call(numbers.SUBTRACT, Constant(offset), times(-factor, term))
    else:
        yield plus(times(factor, term), offset)
    if offset and abs(factor) > 1 and offset % factor == 0:
        yield times(factor, plus(term, offset // factor))


def _wrapped(goal: Goal) -> Iterator[Term]:
    """`(term + b) % m + c`: the term differs from the goal by a constant and multiples of m."""
    table, rows = goal.rows(int, 12, 0.2)
    low, high = min(goal.values), max(goal.values)
    gaps = np.nan_to_num(rows - goal.cells, nan=1).astype(np.int64)
    moduli = np.gcd.reduce(gaps[:, 1:] - gaps[:, :1], axis=1)
    goal.spend(20 * gaps.size, 2)
    for row in np.flatnonzero((moduli > high - low) & ~np.isnan(rows).any(axis=1))[:_KEPT]:
        modulus = int(moduli[row])
        for base in {0 if 0 <= low <= high < modulus else low, high + 1 - modulus, low}:
            shift, term = int(-gaps[row, 0] - base) % modulus, table.term(row)
            shifted = min(plus(term, shift), plus(term, shift - modulus), key=goal.bits)
            yield plus(call(numbers.REMAINDER, shifted, Constant(modulus)), base)


def _rounded(goal: Goal) -> Iterator[Term]:
    """`term // d`. Each positive value of the goal bounds d from above."""
    table, rows = goal.rows(int, 6)
    if (positive := goal.cells > 0).any():
        most = np.floor(rows[:, positive] / goal.cells[positive]).min(axis=1)
        goal.spend(6 * rows.size, 2)
        right = (most > 1) & (np.floor(rows / most[:, None]) == goal.cells).all(axis=1)
        for row in np.flatnonzero(right)[:2]:
            term, largest = table.term(row), int(most[row])
            for divisor in dict.fromkeys(largest // unit * unit for unit in _ROUND):
                if (np.floor(rows[row] / divisor) == goal.cells).all():
                    halved = call(numbers.HALF, term)
                    yield halved if divisor == 2 else call(numbers.DIVIDE, term, Constant(divisor))


def _middle_places(goal: Goal) -> Iterator[Term]:
    """`term // a % m`, as for the minutes in a number of seconds."""
    table, rows = goal.rows(int, 24, 0)
    for row in np.flatnonzero(table.own[: len(rows)] & (np.abs(rows).max(axis=1) > _UNITS[0]))[:2]:
        for unit in _UNITS:
            modulus = int(np.gcd.reduce((rows[row] // unit - goal.cells).astype(np.int64)))
            if modulus > max(goal.values):
                units = call(numbers.DIVIDE, table.term(row), Constant(unit))
                yield call(numbers.REMAINDER, units, Constant(modulus))


def operands(goal: Goal) -> Iterator[Term]:
    """For each term, what must be added to it, taken from it or multiplied by it is looked up."""
    table, rows = goal.rows(int, 6)
    keys, wanted = hashes(rows), hashes(goal.cells[None])
    order = np.argsort(keys, kind="stable")
    cheap = slice(0, np.searchsorted(table.bits[: len(rows)], goal.limit / 2 + 1))
    factors = rows[cheap][: len(rows) // 4 + 100]
    goal.spend(3 * rows.size + 60 * len(rows) + 6 * factors.size, 5)
    quotients = np.nan_to_num(goal.cells / factors, posinf=LARGEST, neginf=LARGEST)
    whole = np.where(quotients == np.floor(quotients), quotients, LARGEST)
    for primitive, needed, swap in (
        (
            (numbers.ADD, wanted - keys[cheap], False),
            (numbers.SUBTRACT, wanted + keys[cheap], False),
            (numbers.SUBTRACT, keys[cheap] - wanted, True),
            (numbers.MULTIPLY, hashes(whole), False),
        )
        if len(rows)
        else ()
    ):
        others = order.take(np.searchsorted(keys, needed, sorter=order), mode="clip")
        found = np.flatnonzero(keys[others] == needed)
        for row in found[np.argsort(table.bits[found] + table.bits[others[found]], kind="stable")][
            :2
        ]:
            pair = table.term(others[row]), table.term(row)
            yield call(primitive, *(pair[::-1] if swap else pair))


def quotients(goal: Goal) -> Iterator[Term]:
    """A quotient or a remainder of two terms. Neither can be undone, so pairs are tried."""
    table, rows = goal.rows(int, 10)
    rows = rows[: int((_PAIRS_PER_SECOND * goal.effort) ** 0.5)]
    first, *others = np.argsort(-np.abs(goal.cells), kind="stable")
    for primitive in (numbers.DIVIDE, numbers.REMAINDER):
        values, places = np.unique(rows[:, first], return_inverse=True)
        right = primitive.function(values[:, None], values) == goal.cells[first]
        above, below = np.nonzero(right[places][:, places])
        goal.spend(len(rows) ** 2 + 6 * right.size + 8 * len(above))
        for k in others:
            kept = primitive.function(rows[above, k], rows[below, k]) == goal.cells[k]
            above, below = above[kept], below[kept]
        for k in np.argsort(table.bits[above] + table.bits[below], kind="stable")[:2]:
            yield call(primitive, table.term(above[k]), table.term(below[k]))


def extremes(goal: Goal) -> Iterator[Term]:
    """The largest of terms that never exceed the goal and together reach it, or the smallest."""
    table, rows = goal.rows(int, 8, 0.5)
    goal.spend(3 * rows.size, 3)
    for primitive, within in ((numbers.LARGER, np.less_equal), (numbers.SMALLER, np.greater_equal)):
        bounds = np.flatnonzero(within(rows, goal.cells).all(axis=1))
        reached = rows[bounds] == goal.cells
        some = firsts(hashes(reached))
        bounds, reached = bounds[some], reached[some]
        gains = reached @ goal.worth - table.bits[bounds]
        for k in np.argsort(-gains, kind="stable")[: goal.width(2, 6)]:
            chosen, left = [bounds[k]], ~reached[k]
            while left.any() and len(chosen) < 3:
                covered = reached[:, left].sum(axis=1)
                best = np.argmax(covered)
                chosen.append(bounds[best])
                left = left & ~reached[best]
            if len(chosen) > 1 and not left.any():
                term = table.term(chosen[0])
                for other in chosen[1:]:
                    term = call(primitive, term, table.term(other))
                yield term
