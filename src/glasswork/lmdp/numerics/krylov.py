"""Inexact solutions of (I − U)·x = b, by BiCGSTAB with a modified incomplete factorisation.

The factors are (D − lower)·D⁻¹·(D − upper), and share their triangles with the matrix. So one
product with the preconditioned matrix takes just the two substitutions (Eisenstat, 1981). SciPy's
solver cannot use that, and its threaded dot products cost more than they save at this size.
"""

from typing import NamedTuple

import numpy as np

from glasswork.core.jit import jit
from glasswork.lmdp.numerics.arrays import Floats, Ints

_DAMPING = 0.03  # Keeps the incomplete factors stable where the policy drifts from the goal.
_MAX_ITERATIONS = 300
Triangle = tuple[Ints, Ints, Floats]
"""indptr, columns and values."""


class System(NamedTuple):
    """I − U: its diagonal, and U's two triangles."""

    diagonal: Floats
    lower: Triangle
    upper: Triangle


def iterate(system: System, given: Floats, tolerance: float) -> Floats | None:
    """A solution whose preconditioned residual has shrunk by `tolerance`, or None on failure."""
    inverse, scale = _inverse_pivots(system), np.abs(given).max()
    vectors = np.zeros((7, len(given)))
    solution, residual, shadow, direction, *_ = vectors
    residual[:] = given / scale
    _forward(system.lower, inverse, residual)
    shadow[:], direction[:] = residual, residual
    goal, pivots = tolerance**2 * _dot(residual, residual), 1 / inverse
    for _ in range(_MAX_ITERATIONS):
        if not np.isfinite(left := _bicgstab_step(system, pivots, inverse, vectors)):
            return None
        if left <= goal:
            _backward(system.upper, inverse, solution, solution)
            return scale * solution if np.isfinite(solution).all() else None
    return None


@jit(error_model="numpy")
def _bicgstab_step(system: System, pivots: Floats, inverse: Floats, vectors: Floats) -> float:
    """One iteration, in place. Returns the squared norm of the residual."""
    x, r, shadow, p = vectors[0], vectors[1], vectors[2], vectors[3]
    v, t, spare = vectors[4], vectors[5], vectors[6]
    _preconditioned(system, pivots, inverse, p, spare, v)
    across = _dot(shadow, v)
    alpha = _dot(shadow, r) / across
    for k in range(len(r)):
        r[k] -= alpha * v[k]
    _preconditioned(system, pivots, inverse, r, spare, t)
    omega = _dot(t, r) / max(_dot(t, t), 1e-300)
    for k in range(len(r)):
        x[k] += alpha * p[k] + omega * r[k]
        r[k] -= omega * t[k]
    beta = _dot(shadow, r) / (across * omega)
    for k in range(len(r)):
        p[k] = r[k] + beta * (p[k] - omega * v[k])
    return _dot(r, r)


@jit()
def _preconditioned(
    system: System, pivots: Floats, inverse: Floats, y: Floats, spare: Floats, out: Floats
) -> None:
    """out = (D − lower)⁻¹·(I − U)·(D − upper)⁻¹·D·y."""
    _backward(system.upper, inverse, y, spare)
    for k in range(len(y)):
        out[k] = pivots[k] * y[k] + (system.diagonal[k] - 2.0 * pivots[k]) * spare[k]
    _forward(system.lower, inverse, out)
    for k in range(len(y)):
        out[k] += spare[k]


@jit()
def _forward(lower: Triangle, inverse: Floats, x: Floats) -> None:
    """x ← (D − lower)⁻¹·x."""
    for row in range(len(x)):
        x[row] = (x[row] + _row_times(lower, row, x)) * inverse[row]


@jit()
def _backward(upper: Triangle, inverse: Floats, y: Floats, out: Floats) -> None:
    """out = (D − upper)⁻¹·D·y."""
    for row in range(len(y) - 1, -1, -1):
        out[row] = y[row] + _row_times(upper, row, out) * inverse[row]


@jit()
def _inverse_pivots(system: System) -> Floats:
    """1/D, for the D with which the factors have nearly the row sums of I − U."""
    diagonal, (indptr, columns, values), (starts, _, later) = system
    inverse, onward = np.empty(len(diagonal)), np.zeros(len(diagonal))
    for row in range(len(diagonal)):
        pivot = diagonal[row] + _DAMPING
        for entry in range(indptr[row], indptr[row + 1]):
            pivot -= values[entry] * onward[columns[entry]]
        inverse[row] = 1.0 / pivot
        for entry in range(starts[row], starts[row + 1]):
            onward[row] += later[entry] * inverse[row]
    return inverse


@jit(fastmath={"reassoc"})
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@jit(inline="always")
def _row_times(triangle: Triangle, row: int, x: Floats) -> float:
    total = 0.0
    for entry in range(triangle[0][row], triangle[0][row + 1]):
        total += triangle[2][entry] * x[triangle[1][entry]]
    return total
