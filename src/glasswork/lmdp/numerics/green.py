"""Products with G = (I − M)⁻¹ in plain float64, for fits, which need many columns and gradients.

The order and the pattern are those of `elimination`. I − M is an M-matrix wherever G exists, so
nothing is pivoted, and substitution only adds terms of one sign.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from glasswork.core.errors import InputError
from glasswork.core.jit import jit
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.numerics.ordering import Pattern, analyse

SMALLEST = 1e-280  # A z below this is about to lose its digits.
LEAST_PIVOT = 1e-10
TOO_DENSE = "this world is too densely connected to be fitted"


class Green(NamedTuple):
    """The factors of I − M. They hold only if `diverges` is −1; else it is a state on a cycle."""

    pattern: Pattern
    lower: Floats
    upper: Floats
    inverse_pivot: Floats
    diverges: int


def pattern_of(indptr: Ints, targets: Ints) -> Pattern:
    """Where the factors have entries, for moves in compressed rows."""
    size = len(indptr) - 1
    layout = (np.ones(len(targets)), targets.astype(np.int32), indptr.astype(np.int32))
    if (pattern := analyse(sparse.csr_array(layout, (size, size)))) is None:
        raise InputError(TOO_DENSE)
    return pattern


@jit(fastmath={"contract"})
def factor(pattern: Pattern, indptr: Ints, targets: Ints, weights: Floats) -> Green:
    """Factor I − M, where M has these weights in compressed rows."""
    order, position, _, lower_start, lower, upper_start, upper = pattern
    left, right = np.empty(len(lower)), np.empty(len(upper))
    inverse_pivot, work = np.empty(len(order)), np.zeros(len(order))
    for i, state in enumerate(order):
        for move in range(indptr[state], indptr[state + 1]):
            work[position[targets[move]]] += weights[move]
        for entry in range(lower_start[i], lower_start[i + 1]):
            k = lower[entry]
            left[entry] = via = work[k]
            work[k] = 0.0
            if via:
                for onward in range(upper_start[k], upper_start[k + 1]):
                    work[upper[onward]] += via * right[onward]
        if not 1.0 - work[i] > LEAST_PIVOT:
            return Green(pattern, left, right, inverse_pivot, np.int64(state))  # type: ignore[arg-type]
        inverse_pivot[i], work[i] = 1.0 / (1.0 - work[i]), 0.0
        for entry in range(upper_start[i], upper_start[i + 1]):
            right[entry] = work[upper[entry]] * inverse_pivot[i]
            work[upper[entry]] = 0.0
    return Green(pattern, left, right, inverse_pivot, -1)


@jit(fastmath=True, inline="always")
def _add(x: Floats, row: int, scale: float, other: int) -> None:
    if scale:
        for column in range(x.shape[1]):
            x[row, column] += scale * x[other, column]


@jit(fastmath=True)
def multiply(green: Green, x: Floats) -> None:
    """Replace the (states, columns) matrix x by G·x."""
    order, _, _, lower_start, lower, upper_start, upper = green.pattern
    for i, state in enumerate(order):
        for entry in range(lower_start[i], lower_start[i + 1]):
            _add(x, state, green.lower[entry], order[lower[entry]])
        for column in range(x.shape[1]):
            x[state, column] *= green.inverse_pivot[i]
    for i in range(len(order) - 1, -1, -1):
        for entry in range(upper_start[i], upper_start[i + 1]):
            _add(x, order[i], green.upper[entry], order[upper[entry]])


@jit(fastmath=True)
def multiply_transposed(green: Green, x: Floats) -> None:
    """Replace the (states, columns) matrix x by Gᵀ·x."""
    order, _, _, lower_start, lower, upper_start, upper = green.pattern
    for i, state in enumerate(order):
        for entry in range(upper_start[i], upper_start[i + 1]):
            _add(x, order[upper[entry]], green.upper[entry], state)
    for i in range(len(order) - 1, -1, -1):
        for column in range(x.shape[1]):
            x[order[i], column] *= green.inverse_pivot[i]
        for entry in range(lower_start[i], lower_start[i + 1]):
            _add(x, order[lower[entry]], green.lower[entry], order[i])
