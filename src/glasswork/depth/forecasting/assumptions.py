"""Which of the theory's assumptions hold, and the half-times that its formulas then give."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from glasswork.depth import theory
from glasswork.depth.data.arrays import column_dots
from glasswork.depth.data.modes import Modes
from glasswork.depth.methods.decoupled import Decoupled, mode_variances
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.weights import Weights
from glasswork.depth.results.curves import halfway
from glasswork.depth.results.tables import mode_numbers

if TYPE_CHECKING:
    from jaxtyping import Float


_SMALL = 0.05  # A small layer's squared size along a mode, as a share of the mode's final strength.
_APART = 0.01  # Small random weights mix modes whose singular values lie closer than this share.


def check_assumptions(problem: Problem) -> dict[str, bool]:
    """Each assumption that some formula makes, and whether it holds here."""
    moments, modes, weights = problem.meter.moments, problem.meter.modes, problem.start.weights
    held = problem.classical | {
        "white inputs": moments.white_variance is not None,
        "modes aligned with the inputs": mode_variances(moments, modes) is not None,
        "distinct singular values": not modes._ties(),
        "room for every mode": min(problem.widths) >= len(modes),
    }
    if len(weights) > 1:
        held["balanced weights"] = _balanced(weights)
        held["decoupled weights"] = _decoupled(problem) is not None
    if len(weights) == 2 and (variance := moments.white_variance):
        held["small weights"] = bool(_small(modes, weights, variance).all())
    return held


def tie_notes(modes: Modes) -> list[str]:
    """A note on the modes whose axes are not unique, if there are any."""
    if not (ties := modes._ties()):
        return []
    return [
        f"Modes {', '.join(map(mode_numbers, ties))} have equal singular values. Any rotation of "
        "such a group is as valid, and only the initial weights decide the order within it."
    ]


def formula_times(problem: Problem) -> tuple[str | None, Float[np.ndarray, " modes"]]:
    """The name of the flow formula that applies, and each mode's half-time in it, or NaN."""
    data, modes, weights = problem.data, problem.meter.modes, problem.start.weights
    variances, depth = mode_variances(problem.meter.moments, modes), len(weights)
    start, imbalance = np.full(len(modes), np.nan), np.zeros(len(modes))
    if variances is None or not all(problem.classical.values()):
        return None, start
    name = None
    if depth == 1:
        name, start = "exponential", modes._along(weights[0])
    elif method := _decoupled(problem):
        squares, start = method.start**2, method.start.prod(axis=0)
        balanced = np.ptp(squares, axis=0) <= 1e-9 * squares.max(axis=0)
        if depth == 2:
            name = "sigmoid" if balanced.all() else "unbalanced sigmoid"
            imbalance = np.where(balanced, 0, squares[1] - squares[0])
        else:
            name, start = "deep sigmoid", np.where(balanced & (start >= 0), start, np.nan)
    elif depth == 2 and (variance := data.moments.white_variance):
        name = "sigmoid from small weights, approximate"
        start = np.where(_small(modes, weights, variance) & _apart(modes.s), 1, np.nan)
        start *= theory.effective_strengths(data, weights)
    times = np.full(len(modes), np.nan)
    first = start * variances / modes.s
    for i in np.flatnonzero((middle := halfway(first)) > 0):
        options = {"depth": depth, "variance": variances[i], "imbalance": imbalance[i]}
        time = theory.learning_time(modes.s[i], start[i], share=middle[i], **options)
        times[i] = 0 if middle[i] == first[i] else time
    times[np.isinf(times)] = np.nan
    return (None if np.isnan(times).all() else name), times


def _decoupled(problem: Problem) -> Decoupled | None:
    meter = problem.meter
    return Decoupled.attempt(meter.moments, meter.modes, problem.start.weights, rate=0.0)


def _balanced(weights: Weights) -> bool:
    """Test WᵀW = W Wᵀ between neighbours on one random vector, which is cheap at any width."""
    rng = np.random.default_rng(0)
    for below, above in pairwise(weights):
        probe = rng.standard_normal(len(below))
        upper, lower = above.T @ (above @ probe), below @ (below.T @ probe)
        if np.linalg.norm(upper - lower) > 1e-9 * np.linalg.norm(upper):
            return False
    return True


def _small(modes: Modes, weights: Weights, variance: float) -> np.ndarray:
    first, second = weights[0] @ modes.v, weights[1].T @ modes.u
    size = max(column_dots(layer, layer).max(initial=0) for layer in (first, second))
    return size <= _SMALL * modes.s / variance


def _apart(s: Float[np.ndarray, " modes"]) -> np.ndarray:
    gaps = -np.diff(s, prepend=np.inf, append=0)
    return np.minimum(gaps[:-1], gaps[1:]) > _APART * s
