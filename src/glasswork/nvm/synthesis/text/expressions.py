"""Bottom-up enumeration of arithmetic on some quantities, in floating point and all at once.

An expression's values are those on the examples and then on some probes, so that observational
equivalence keeps apart the rivals that only the probes tell apart.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswork.nvm.synthesis.text.constants import Floats
from glasswork.nvm.synthesis.text.steps import Piece, combined
from glasswork.nvm.terms.operations import decimals
from glasswork.nvm.terms.primitive import Primitive

MOST_LEAVES = 4
_OPERATIONS: list[tuple[Primitive, Callable[[Floats, Floats], Floats]]] = [
    (decimals.PLUS, np.add),
    (decimals.MINUS, np.subtract),
    (decimals.TIMES, np.multiply),
    (decimals.OVER, np.divide),
    (decimals.GREATEST, np.maximum),
    (decimals.LEAST, np.minimum),
    (decimals.APART, lambda a, b: abs(a - b)),
    (decimals.MODULO, np.fmod),
]
_MOST_SIDES = 1000
_MOST_PAIRS = 2500  # For each operation, and each way to split the leaves between its sides.


class Level(NamedTuple):
    """Expressions with one number of leaves, cheapest first.

    `recipes` has an operation, the leaves on its left, and the place of each side in its level.
    """

    values: Floats
    bits: Floats
    recipes: NDArray[np.int64]


class Expressions:
    """The expressions over `leaves`, whose `values` have a row for each and `count` examples."""

    def __init__(self, leaves: Sequence[Piece], values: Floats, count: int) -> None:
        self._leaves, self._count = leaves, count
        self._weights = np.random.default_rng(0).uniform(1, 2, values.shape[1])
        self._seen = np.empty(0)
        places = np.arange(len(leaves))[:, None].repeat(4, 1)
        self._levels = [self._distinct(values, np.array([leaf.bits for leaf in leaves]), places)]

    def level(self, size: int) -> Level:
        """The expressions with so many leaves, with their values on the examples alone."""
        while len(self._levels) < size:
            self._levels.append(self._next(len(self._levels) + 1))
        values, bits, recipes = self._levels[size - 1]
        return Level(values[:, : self._count], bits, recipes)

    def piece(self, size: int, place: int) -> Piece:
        """An expression in exact decimals."""
        operation, left, a, b = self._levels[size - 1].recipes[place]
        if size == 1:
            return self._leaves[a]
        return combined(_OPERATIONS[operation][0], self.piece(left, a), self.piece(size - left, b))

    def _next(self, size: int) -> Level:
        values, bits, recipes = [], [], []
        for left in range(1, size):
            first, second = self._levels[left - 1], self._levels[size - left - 1]
            sums = np.add.outer(first.bits[:_MOST_SIDES], second.bits[:_MOST_SIDES])
            a, b = np.nonzero(sums <= _smallest(sums, _MOST_PAIRS * (3 if size == 2 else 1)))
            x, y = first.values[a], second.values[b]
            for k, (primitive, function) in enumerate(_OPERATIONS[: 4 if size > 3 else None]):
                values.append(function(x, y))
                bits.append(sums[a, b] + primitive.bits)
                recipes.append(np.stack(np.broadcast_arrays(k, left, a, b), 1))
        return self._distinct(*map(np.concatenate, (values, bits, recipes)))

    def _distinct(self, values: Floats, bits: Floats, recipes: NDArray[np.int64]) -> Level:
        """Those that have a value for each example, and that no cheaper one equals."""
        order = np.argsort(bits, kind="stable")
        order = order[np.isfinite(values[order, : self._count]).all(1)]
        mantissas, exponents = np.frexp(
            np.nan_to_num(values[order], False, 0, 0, 0) @ self._weights
        )
        keys, firsts = np.unique(np.ldexp(mantissas.round(11), exponents), return_index=True)
        kept = order[np.sort(firsts[~np.isin(keys, self._seen, assume_unique=True)])]
        self._seen = np.union1d(self._seen, keys)
        return Level(values[kept], bits[kept], recipes[kept])


def _smallest(numbers: Floats, count: int) -> float:
    """A bound that about so many of some numbers are within."""
    return np.partition(numbers, count, None)[count] - 1e-9 if numbers.size > count else np.inf
