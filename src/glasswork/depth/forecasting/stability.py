"""The largest stable learning rate, from the sharpest curvature h that learning meets.

On a quadratic with curvature h, SGD with momentum μ and weight decay λ is stable up to

    η = 2 (1 + μ) / (h + λ),

or 1 + 2μ times less with Nesterov's momentum. Adam's steps do not grow with the gradient, so it
has no such limit: at a large rate it oscillates.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import accumulate
from typing import TYPE_CHECKING, Unpack

import numpy as np

from glasswork.core.errors import InputError
from glasswork.core.settings import check_type
from glasswork.depth.data.dataset import Dataset
from glasswork.depth.data.moments import Moments
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.initialisation import Start
from glasswork.depth.networks.optimizers import (
    ADAM_RATE,
    Optimizer,
    OptimizerSettings,
    as_optimizer,
)
from glasswork.depth.networks.parameters import Biases, linear_network
from glasswork.depth.networks.weights import Weights, widths_of

if TYPE_CHECKING:
    from jaxtyping import Float


BLOW_UP = 1e6  # A loss this many times its natural size has diverged.
SURGE = 20  # One this many times its natural size has left the course of learning.
_UNREACHED = 1e-5  # Inputs with less of the top variance than this take ~100,000 steps to learn.


def stable_rate(
    data: Dataset,
    weights: Start = None,
    *,
    optimizer: str | Optimizer = "sgd",
    biases: Biases = False,
    **settings: Unpack[OptimizerSettings],
) -> float:
    """The largest rate that is stable both at these weights and at a balanced solution.

    It is 2(1 + μ) / (h + λ), for the curvature h, momentum μ and weight decay λ, and 1 + 2μ times
    less with Nesterov's momentum. It is exact for one layer. It is also exact for white inputs
    with balanced weights that start below the solution, without biases or weight decay. Otherwise
    it is an estimate, since the solution that learning finds may be sharper or flatter.

    Args:
        data: The training data.
        weights: The initial matrices, or an `Init`.
        optimizer: "sgd", "adam", "adamw" or an `Optimizer`.
        biases: True for biases that start at zero, or a vector for each layer.
        **settings: `momentum`, `nesterov` and `weight_decay`, as in `Optimizer`.

    Returns:
        The rate. It is inf for Adam and AdamW.

    Examples:
        >>> data, start = Dataset([[1.0]], [[4.0]]), [[[0.1]], [[0.1]]]
        >>> stable_rate(data, start), stable_rate(data, start, momentum=0.5)
        (0.25, 0.375)
    """
    check_type(data, Dataset, "depth.Dataset or depth.read_data")
    start = linear_network(data, weights, biases)
    return rates(Problem(data, start, optimizer=as_optimizer(optimizer, settings, stable_rate)))[0]


def rates(problem: Problem, *, batch: int | None = None) -> tuple[float, Callable[[], float]]:
    """The largest stable rate, and a function that gives the default rate or says why none can.

    ReLU units and gates can learn what no linear map does, so their curvature is bounded by the
    targets' size. A small batch adds curvature, from the inputs' total variance.
    """
    optimizer, moments = problem.optimizer, problem.data.moments
    if optimizer.kind != "sgd":
        return math.inf, lambda: ADAM_RATE
    curvature, depth = _curvature(problem), len(problem.start.weights)
    variances = moments.spectrum[0]
    if (problem.activation == "relu" or problem.gating) and (top := float(variances.max())):
        curvature = max(curvature, depth * top * (moments.energy / top) ** (1 - 1 / depth))
    if batch and variances.any():
        curvature *= 1 + float(variances.sum() / variances.max()) / batch
    momentum, damped = optimizer.momentum, curvature + optimizer.weight_decay
    stable = 2 * (1 + momentum) / damped if damped else math.inf
    stable /= 1 + 2 * momentum * optimizer.nesterov
    plain = 2 / curvature if curvature else math.inf
    return stable, lambda: default_rate(min(plain, 5 * stable))


def default_rate(stable: float, share: float = 0.1) -> float:
    """A share of the stable rate, to two figures."""
    if math.isinf(stable):
        raise InputError("there is nothing to learn: the inputs are unrelated to the targets")
    return float(f"{share * stable:.2g}")


def divergence(
    rate: float, step: int, estimate: float, losses: Callable[[float], object | None]
) -> InputError:
    """The error for a run that blew up. The rate that it names has been tried, by `losses`."""
    stable = estimate if estimate < rate else rate / 2
    for _ in range(40):
        if losses(0.9 * stable) is not None:
            break
        stable /= 2
    else:
        return InputError(f"learning diverges by step {step:,} at any rate; use smaller weights")
    return InputError(
        f"rate {rate:g} diverges by step {step:,}; the largest stable rate is about {stable:.6g}, "
        f"so try {default_rate(stable, 0.5):g}"
    )


def _curvature(problem: Problem) -> float:
    """The first layer's biases are weights on an input of 1. Each later layer's biases add the
    squared gain of the layers above them.
    """
    (first, *others), biases = problem.start
    if not biases:
        return _sharpest(problem.data.moments, problem.start.weights)[0]
    moments = problem.data.moments._with_constant(
        problem.meter.input_means, problem.meter.target_means
    )
    sharpest, gain = _sharpest(moments, [np.column_stack([first, biases[0]]), *others])
    return sharpest + sum(gain ** (2 * above) for above in range(len(others)))


def _sharpest(moments: Moments, weights: Weights) -> tuple[float, float]:
    """The larger curvature, of the start and the solution, and a layer's gain in the solution."""
    if len(weights) == 1:
        return float(moments.spectrum[0].max()), 1.0
    solution = moments.solution(min(widths_of(weights)), floor=_UNREACHED)
    with np.errstate(over="ignore", invalid="ignore"):
        at_start = _sharpness(moments, weights)
        at_end, gain = _at_solution(moments, solution, len(weights))
    if not math.isfinite(at_start + at_end):
        raise InputError("the network's output overflows; start from smaller weights")
    return max(at_start, at_end), gain


def _at_solution(
    moments: Moments, solution: Float[np.ndarray, "targets inputs"], depth: int
) -> tuple[float, float]:
    """The sharpness and a layer's gain, where each layer takes an equal share of the solution."""
    u, s, vt = np.linalg.svd(solution, full_matrices=False)
    share = s ** (1 / depth)
    if (variance := moments.white_variance) is not None:
        return float(depth * variance * s[0] ** (2 - 2 / depth)), float(share[0])
    balanced = [share[:, None] * vt, *[np.diag(share)] * (depth - 2), u * share]
    return _sharpness(moments, balanced), float(share[0])


def _sharpness(moments: Moments, weights: Weights) -> float:
    """The top eigenvalue of the Gauss-Newton matrix, by power iteration on the error E.

    A step changes the map by η Σ_l A_l A_lᵀ E B_lᵀ B_l, where A_l and B_l are the products of the
    layers above and below layer l. That operator, followed by Σx, has the same top eigenvalue.
    """
    above = list(accumulate(reversed(weights[1:]), np.matmul))[::-1]
    move = np.random.default_rng(0).standard_normal(moments.cross.shape)
    value = 0.0
    for _ in range(50):
        error = moments._times_inputs(move)
        if not (size := np.vdot(move, error)) > 0:
            return 0.0
        signals = list(accumulate(weights[:-1], lambda e, w: e @ w.T, initial=error))
        move = signals.pop()
        for layer, a, signal in zip(weights[-2::-1], above[::-1], signals[::-1], strict=True):
            move = move @ layer + np.linalg.multi_dot([a, a.T, signal])
        last, value = value, float(np.vdot(error, move) / size)
        if not abs(value - last) > 1e-4 * value:
            break
        move /= np.abs(move).max()
    return value
