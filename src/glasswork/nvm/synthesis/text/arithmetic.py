"""Calculations that give a number of the outputs: an expression, constants and a rounding.

A calculation counts only if it takes fewer bits than the digits that it explains.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, product
from math import inf, log2

import numpy as np
from numpy.typing import ArrayLike

from glasswork.nvm.language.library.numerals import read_minutes, read_number
from glasswork.nvm.synthesis.text.constants import (
    Floats,
    Rounding,
    Solution,
    estimates,
    factor_bounds,
    roundings,
    solutions,
)
from glasswork.nvm.synthesis.text.expressions import MOST_LEAVES, Expressions
from glasswork.nvm.synthesis.text.steps import Piece, combined, constant, reads_other_rows
from glasswork.nvm.terms.operations.decimals import (
    GREATEST,
    LEAST,
    MINUS,
    OVER,
    PLUS,
    TIMES,
    number_bits,
)
from glasswork.nvm.terms.rows import Rows, over

Target = tuple[Decimal, ...]
_Place = tuple[int, int]
"""An expression, by its number of leaves and its index among those of that size."""
_NUMERALS = {
    ".": r"(?<![\w.])-?\d{1,3}(?:[, ']\d{3})+(?:\.\d+)?(?!\d)|(?:(?<!\w)-)?\d+(?:\.\d+)?",
    ",": r"(?<![\w,])-?\d{1,3}(?:[. \xa0\u202f]\d{3})+(?:,\d+)?(?!\d)|(?:(?<!\w)-)?\d+(?:,\d+)?",
}
_DURATION = re.compile(r"-?\d+:[0-5]\d(?::[0-5]\d)?")
_RIVAL_BITS = 7
_MOST_FEASIBLE, _MOST_BASES, _MOST_WEIGHTED, _MOST_PROBES, _MOST_KEPT = 5, 300, 8, 12, 24


def targets(outputs: Sequence[str]) -> dict[Target, bool]:
    """The numbers that stand in the same place in every output, and whether each is a duration."""
    found: dict[Target, bool] = {}
    for point, pattern in _NUMERALS.items():
        for numerals in _aligned([re.findall(pattern, output) for output in outputs]):
            found[tuple(over(read_number, numerals, [point] * len(numerals)))] = False
    for durations in _aligned([_DURATION.findall(output) for output in outputs]):
        found[tuple(map(read_minutes, durations))] = True
    return {each: found[each] for each in found if None not in each and len(set(each)) > 1}


def _aligned(found: Sequence[list[str]]) -> list[tuple[str, ...]]:
    if len(set(map(len, found))) == 1:
        return [*zip(*found, strict=True)]
    return [tuple(each[k] for each in found) for k in (0, -1)] if all(found) else []


def information(target: Sequence[Decimal]) -> float:
    """About the bits that it takes to list some numbers."""
    places = max(0, *(-int(each.normalize().as_tuple().exponent) for each in target))
    spread = 2 + log2(1 + float((max(target) - min(target)).scaleb(places)))

    def bits(number: Decimal) -> float:
        digits = len(number.normalize().as_tuple().digits)
        return min(log2(2 + float(abs(number).scaleb(places))), 2 + 3.3 * digits)

    first, *others = map(bits, dict.fromkeys(target))
    return first + sum(min(each, spread) for each in others) + len(target)


class Arithmetic:
    """Finds calculations over some `leaves`, which are told apart on the `probes` too.

    A calculation may take so many `spare` bits more than the numbers that it explains.
    """

    def __init__(self, leaves: Sequence[Piece], probes: Rows, spare: float) -> None:
        self._spare = spare
        probes = probes.select(range(min(probes.count, _MOST_PROBES)))
        rows = [[*leaf.values, *probes.values(leaf.term)] for leaf in leaves]
        self._expressions = Expressions(leaves, np.array(rows, float), len(leaves[0].values))
        self.work = 0

    def whole(self, target: Target) -> list[Piece]:
        """The cheapest calculations of all the numbers, which may stop at a floor or a cap."""
        everything = range(len(target))
        found = self._solved(target, everything, MOST_LEAVES)
        for primitive, limit in ((GREATEST, min(target)), (LEAST, max(target))):
            free = [k for k in everything if target[k] != limit]
            if len(free) > 1 and (not limit or len(free) < len(target) - 1):
                for piece in self._solved(target, free, 2):
                    found.append(
                        combined(primitive, piece, constant(limit, number_bits(limit), piece))
                    )
        return _best([piece for piece in found if piece.values == target])

    def partial(self, target: Target) -> list[Piece]:
        """Calculations that give two of the numbers or more, for a branch to use.

        Those that the simplest one leaves may need a longer one, as pay with overtime does.
        """
        pairs = combinations(range(min(len(target), 6)), 2)
        found = [piece for pair in pairs for piece in self._solved(target, pair, 2)[:4]]
        for simplest in _best(found)[:1]:
            left = [k for k, number in enumerate(target) if simplest.values[k] != number]
            found += self._solved(target, left, 3)[:4] if len(left) > 2 else []
        return found

    def _solved(self, target: Target, examples: Sequence[int], most_leaves: int) -> list[Piece]:
        wanted = [target[k] for k in examples]
        budget, found = information(wanted) + self._spare, []
        ways = [rounding.select(examples) for rounding in roundings(target)]
        for size in range(1, most_leaves + 1):
            if size > 1 and self._least_bits(size) > budget:
                break
            for rounding in ways:
                left = budget - (rounding.step.bits if rounding.step else 0)
                with np.errstate(all="ignore"):
                    pieces = [*self._candidates(size, examples, rounding, left)]
                for piece in (p.then(rounding.step) if rounding.step else p for p in pieces):
                    if piece.bits <= budget and [piece.values[k] for k in examples] == wanted:
                        found.append(piece)
                        budget = min(budget, piece.bits + _RIVAL_BITS)
        return _best(found)

    def _least_bits(self, size: int) -> float:
        leaves = self._expressions.level(1).bits
        return size * leaves.min(initial=inf) + (size - 1) * PLUS.bits

    def _candidates(
        self, size: int, examples: Sequence[int], rounding: Rounding, budget: float
    ) -> Iterator[Piece]:
        """The expressions of one size that fit: alone, scaled, shifted, or in a weighted sum."""
        level, (_, low, high) = self._expressions.level(size), rounding
        values = level.values[: np.searchsorted(level.bits, budget, "right"), [*examples]]
        self.work += values.size

        def feasible(fits: ArrayLike, bits: float) -> Iterator[tuple[int, Piece]]:
            for k in np.flatnonzero(fits)[:_MOST_FEASIBLE]:
                if level.bits[k] + bits <= budget:
                    yield k, self._expressions.piece(size, k)

        yield from (piece for _, piece in feasible(((low <= values) & (values <= high)).all(1), 0))
        least, most = factor_bounds(values, low, high)
        power = np.floor(np.log10(most)) >= np.log10(least)  # As for a share in per cent.
        for fits in (power, (least <= most) & ~power):
            for k, piece in feasible(fits, TIMES.bits + 1):
                factors = solutions(least[k], most[k], True)
                yield from (_scaled(piece, each) for each in factors if each.value != 1)
        for sign in (1, -1):
            least, most = (low - sign * values).max(1), (high - sign * values).min(1)
            for k, piece in feasible(least <= most, PLUS.bits + 1):
                for bits, value, _ in solutions(least[k], most[k], False):
                    yield (
                        _shifted(piece, value, bits)
                        if sign > 0
                        else combined(MINUS, _constant(value, bits, piece), piece)
                    )
        if len(examples) > 2 and budget > 18:
            yield from self._weighted_sums(size, examples, rounding, budget)

    def _weighted_sums(
        self, size: int, examples: Sequence[int], rounding: Rounding, budget: float
    ) -> Iterator[Piece]:
        """Sums of two or three parts with a weight for each. A part may be the number 1.

        With free weights, a group's size or total would pass for a test of which group it is.
        """

        def cheapest(size: int, most: int) -> list[_Place]:
            return [(size, k) for k in range(min(len(self._expressions.level(size).bits), most))]

        leaves = cheapest(1, _MOST_WEIGHTED)
        groups: list[list[tuple[_Place | None, ...]]] = []
        if size < 3:
            groups.append([(part, None) for part in cheapest(size, _MOST_BASES)])
        if size == 2:
            groups[0] += combinations(leaves, 2)
            groups.append([(a, b, None) for a, b in combinations(leaves, 2)])
        if size == 3:
            groups.append([*product(cheapest(2, _MOST_BASES // 5), leaves)])
            groups.append([*combinations(leaves, 3)])
        middle, width = (rounding.low + rounding.high) / 2, (rounding.high - rounding.low).max()
        for group in (each for each in groups if each and len(each[0]) < len(examples)):
            columns = self._columns(group, examples)
            products = _regularised(columns.mT @ columns)
            weights = np.linalg.solve(products, columns.mT @ middle[:, None])
            errors = abs((columns @ weights)[..., 0] - middle).max(1)
            self.work += 10 * columns.size
            for k in np.flatnonzero(errors <= width + 1e-7 * abs(middle).max())[:_MOST_FEASIBLE]:
                parts = [part and self._expressions.piece(*part) for part in group[k]]
                left = budget - sum(part.bits for part in parts if part)
                if not any(part and reads_other_rows(part, but="above") for part in parts):
                    yield from _sums(parts, columns[k], rounding.low, rounding.high, left)

    def _columns(
        self, group: Sequence[tuple[_Place | None, ...]], examples: Sequence[int]
    ) -> Floats:
        """For each sum, the values of its parts as the columns of a matrix."""
        levels = {size: self._expressions.level(size).values for size in (1, 2)}
        ones = np.ones(levels[1].shape[1])
        rows = [[levels[p[0]][p[1]] if p else ones for p in parts] for parts in group]
        return np.array(rows)[:, :, [*examples]].mT


def _regularised(products: Floats) -> Floats:
    """Normal equations that can be solved even where two parts are alike."""
    size = products.shape[-1]
    return products * (1 + 1e-13 * np.eye(size)) + 1e-100 * np.eye(size)


def _sums(
    parts: Sequence[Piece | None], columns: Floats, low: Floats, high: Floats, budget: float
) -> Iterator[Piece]:
    """Round the last part's weight from its estimate, and solve for the others with that."""
    *others, last = parts
    if budget < 0:
        return
    if not others:
        assert last
        least, most = factor_bounds(columns[:, 0], low, high)
        factors = solutions(float(least), float(most), True)
        yield from (_scaled(last, each) for each in factors if each.bits <= budget)
        return
    *firsts, weight = np.linalg.lstsq(columns, (low + high) / 2)[0]
    for value in estimates(weight):
        bits, known = number_bits(value), float(value) * columns[:, -1]
        for rest in _sums(others, columns[:, :-1], low - known, high - known, budget - bits - 2):
            if last:
                term = _scaled(last, Solution(number_bits(abs(value)), abs(value)))
                yield combined(PLUS if value > 0 else MINUS, rest, term)
            else:
                yield _shifted(rest, value, bits)
    if not last and len(others) == 1 and others[0] and firsts[0]:  # As in (x - 32) / 1.8.
        for value in estimates(weight / firsts[0]):
            moved = _shifted(others[0], value, number_bits(value))
            yield from _sums(
                [moved], columns[:, :1] + float(value), low, high, budget - number_bits(value) - 2
            )


def _constant(value: Decimal, bits: float, like: Piece) -> Piece:
    return constant(value if value % 1 else int(value), bits, like)


def _scaled(piece: Piece, factor: Solution) -> Piece:
    bits, value, inverse = factor
    if value == 1:
        return piece
    return combined(
        OVER if inverse else TIMES, piece, _constant(value, bits - 0.5 * inverse, piece)
    )


def _shifted(piece: Piece, value: Decimal, bits: float) -> Piece:
    return combined(
        PLUS if value > 0 else MINUS, piece, _constant(abs(value), bits - 2 * (value < 0), piece)
    )


def _best(found: Sequence[Piece]) -> list[Piece]:
    ranked = sorted(found, key=lambda piece: piece.bits)[:_MOST_KEPT]
    return [piece for piece in ranked if piece.bits <= ranked[0].bits + _RIVAL_BITS]
