"""L-BFGS for a loss that is infinite in places, which SciPy's line search cannot step back from."""

from collections.abc import Callable

import numpy as np

from glasswork.core.jit import jit
from glasswork.lmdp.numerics.arrays import Floats

MAX_ROUNDS = 400
_MEMORY, _LONGEST_STEP, _PATIENCE = 30, 2.0, 4
Pairs = Floats
"""A (pairs, 2, parameters) array: recent steps, each with the change it made in the gradient."""


def minimise(
    loss: Callable[[Floats], tuple[float, Floats]],
    x: Floats,
    variances: Floats,
    tolerance: float,
    pairs: Pairs | None = None,
) -> tuple[Floats, bool, Pairs]:
    """A local minimum near `x`, whether the search converged, and its last pairs.

    Args:
        loss: Gives the value and the gradient. It must be finite at `x`.
        x: Where to start.
        variances: A rough inverse of the loss's second derivative along each axis.
        tolerance: Stop once the last few rounds together gain less than this.
        pairs: Those of an earlier search, on a similar loss. If of another size, they are unused.
    """
    if pairs is None or pairs.shape[2] != len(x):
        pairs = np.empty((0, 2, len(x)))
    value, gradient = loss(x)
    values = [value]
    for _ in range(MAX_ROUNDS):
        step = _descent(gradient, pairs, variances)
        if -gradient @ step < 0.02 * tolerance:
            return x, True, pairs
        step *= min(1.0, _LONGEST_STEP / np.abs(step).max())
        while not (trial := loss(x + step))[0] <= value + 1e-4 * (gradient @ step):
            step *= 0.3
            if np.abs(step).max() < 1e-8:  # At the edge of what can be evaluated.
                return x, bool(gradient @ (variances * gradient) < tolerance), pairs
        if step @ (change := trial[1] - gradient) > 0:
            pairs = np.concatenate([pairs[-_MEMORY:], [(step, change)]])
        x, (value, gradient) = x + step, trial
        values.append(value)
        if len(values) > _PATIENCE and values[-_PATIENCE - 1] - value < tolerance:
            return x, True, pairs
    return x, False, pairs


@jit(fastmath=True)
def _descent(gradient: Floats, pairs: Pairs, variances: Floats) -> Floats:
    """Minus the inverse Hessian times the gradient, by the two-loop recursion."""
    result, shares, curvatures = -gradient, np.zeros(len(pairs)), np.zeros(len(pairs))
    for k in range(len(pairs) - 1, -1, -1):
        curvatures[k] = _dot(pairs[k, 0], pairs[k, 1])
        shares[k] = _dot(pairs[k, 0], result) / curvatures[k]
        for i in range(len(result)):
            result[i] -= shares[k] * pairs[k, 1, i]
    scale = curvatures[-1] / _dot(pairs[-1, 1], variances * pairs[-1, 1]) if len(pairs) else 1.0
    result = result * variances * scale
    for k in range(len(pairs)):
        share = shares[k] - _dot(pairs[k, 1], result) / curvatures[k]
        for i in range(len(result)):
            result[i] += share * pairs[k, 0, i]
    return result


@jit(fastmath=True)
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
