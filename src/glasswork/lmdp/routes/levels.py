"""Products with G = (I − M)⁻¹ for many columns, with nothing to compile.

A whole fit of routes takes less time than Numba needs for `numerics.green`, and SuperLU substitutes
only one column at a time. But the rows at one level of the elimination tree do not depend on each
other, so each level is one sparse product.
"""

import inspect
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from glasswork.core.errors import InputError
from glasswork.lmdp.numerics import green, ordering
from glasswork.lmdp.numerics.arrays import Floats, Ints

_MANY_COLUMNS = 64  # Fewer do not repay cutting the factors into levels.
_MANY_MOVES = 50_000  # Fewer do not repay compiling the search for the tree.


def arrange(moves: sparse.csr_array) -> tuple[Ints, Ints]:
    """Each state's position in a fill-reducing order, and where each level starts."""
    links, level = ordering.linked(moves), np.zeros(moves.shape[0], int)
    order = ordering.minimum_degree(links)
    tree = ordering.tree if moves.nnz > _MANY_MOVES else inspect.unwrap(ordering.tree)
    parents, fill = tree(links.indptr, links.indices, order, positions := np.argsort(order))
    if fill[-1] > ordering.MAX_FILL:
        raise InputError(green.TOO_DENSE)
    for row, parent in enumerate(parents.tolist()):
        if parent >= 0:
            level[parent] = max(level[parent], level[row] + 1)
    return np.argsort(np.argsort(level, stable=True))[positions], np.bincount(level + 1).cumsum()


class Factors:
    """The factors of I − M, for states in the positions and the levels that `arrange` gave.

    They hold only if `diverges` is −1. Otherwise it is the position of a state that diverges.
    """

    def __init__(self, weights: sparse.csc_array, starts: Ints) -> None:
        self._starts, self._levels = starts.tolist(), dict[bool, list[sparse.csr_array]]()
        matrix = sparse.eye_array(weights.shape[0], format="csc") - weights
        try:
            self._lu = splu(matrix, "NATURAL", diag_pivot_thresh=0.0, relax=1, panel_size=1)
        except RuntimeError:  # The matrix is singular, or its factors overflow.
            self.diverges = int(weights.sum(axis=1).argmax())
        else:
            self._pivots = self._lu.U.diagonal()
            sound = self._pivots > green.LEAST_PIVOT
            self.diverges = -1 if sound.all() else int(sound.argmin())

    def times(self, x: Floats, *, transposed: bool = False) -> Floats:
        """G·x or Gᵀ·x, for a (states, columns) matrix x, which this may overwrite."""
        if x.shape[1] < _MANY_COLUMNS:
            return np.ascontiguousarray(self._lu.solve(x, "T" if transposed else "N"))
        rows = [slice(*ends) for ends in pairwise(self._starts)]
        if transposed not in self._levels:
            lower, upper = self._lu.L, sparse.diags_array(1 / self._pivots) @ self._lu.U
            lower, upper = (upper.T, lower.T) if transposed else (lower, upper)
            parts = sparse.tril(lower, -1, "csr"), sparse.triu(upper, 1, "csr")
            self._levels[transposed] = [part[own] for part in parts for own in rows]
        levels = [*zip(2 * rows, self._levels[transposed], strict=True)]
        for own, part in levels[: len(rows)]:
            x[own] -= part @ x
        x /= self._pivots[:, None]
        for own, part in levels[len(rows) :][::-1]:
            x[own] -= part @ x
        return x
