"""Closed forms for whole networks, whose weights need not be aligned with the modes."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import GlassworkError, InputError
from glasswork.core.settings import check_type
from glasswork.depth.data.arrays import Array, check_count, check_positive, check_rank
from glasswork.depth.data.dataset import Dataset, check_complete
from glasswork.depth.methods.shallow import Shallow
from glasswork.depth.networks.initialisation import Start
from glasswork.depth.networks.parameters import linear_network
from glasswork.depth.networks.weights import Weights, as_weights
from glasswork.depth.theory.single import as_times

if TYPE_CHECKING:
    from jaxtyping import Float


_MAX_RESTARTS = 1_000_000


def shallow_map(
    data: Dataset, weights: Start, *, rate: float, steps: int
) -> Float[np.ndarray, "targets inputs"]:
    """One layer after discrete steps, for any inputs: W* + (W₀ − W*)(I − ηΣx)^k.

    Args:
        data: The training data.
        weights: The single matrix W₀ in a list, or an `Init` with no hidden layer.
        rate: η.
        steps: k.

    Returns:
        The layer's matrix.

    Examples:
        >>> shallow_map(Dataset([1], [8]), [[[0.0]]], rate=0.5, steps=3).tolist()
        [[7.0]]
    """
    check_type(data, Dataset, "depth.Dataset or depth.read_data")
    check_positive("the rate", rate)
    check_count("the number of steps", steps, 2**62, least=0)
    layers = _of_depth(data, weights, 1)
    if rate * (top := data.moments.spectrum[0].max()) > 2:
        raise InputError(f"rate {rate:g} diverges; the largest stable rate is {2 / top:.6g}")
    return Shallow(data.moments, data.modes, layers, rate).after(steps)


def coupled_map(
    data: Dataset, weights: Start, t: ArrayLike
) -> Float[np.ndarray, "*times targets inputs"]:
    """The map W₂W₁ at times `t`, for white inputs and weights with W₂ᵀW₂ − W₁W₁ᵀ = λI.

    With Q = [W₁ᵀ; W₂] and F = [[−λI/2, Σyxᵀ], [Σyx, λI/2]], the flow is a Riccati equation:

        QQᵀ = e^(Ft) Q₀ [I + Q₀ᵀ (e^(2Ft) − I) / (2F) Q₀]⁻¹ Q₀ᵀ e^(Ft).

    Its exponentials would swamp the weaker modes, so it restarts every 1/‖F‖.

    Args:
        data: Training data with white inputs of full rank.
        weights: The two initial matrices, or an `Init`.
        t: A time, or an array of times.

    Returns:
        The map at each time.

    Examples:
        >>> coupled_map(Dataset([1], [3]), [[[0.1]], [[0.1]]], 1.0).round(3).tolist()
        [[1.723]]
    """
    check_type(data, Dataset, "depth.Dataset or depth.read_data")
    first, second = _of_depth(data, weights, 2)
    variance, times = _white_variance(data), as_times(t)
    if not data.moments._nonzero.all():
        raise InputError("this closed form needs inputs of full rank; use depth.predict")
    difference = imbalances([first, second])[0]
    imbalance = np.trace(difference) / len(difference)
    size = np.vdot(first, first) + np.vdot(second, second)
    if np.linalg.norm(difference - imbalance * np.eye(len(difference))) > 1e-9 * size:
        raise InputError("this closed form needs W2ᵀW2 − W1W1ᵀ = λI; use depth.predict")
    cross = data.moments.cross / variance
    outputs, inputs = cross.shape
    corner = imbalance / 2
    f = np.block([[-corner * np.eye(inputs), cross.T], [cross, corner * np.eye(outputs)]])
    growth, axes = np.linalg.eigh(f)
    q, now = axes.T @ np.vstack([first.T, second]), 0.0
    maps = np.empty((times.size, outputs, inputs))
    for i in np.argsort(times, axis=None):
        q, now = _riccati(q, growth, (times.flat[i] - now) * variance), times.flat[i]
        maps[i] = (axes[inputs:] @ q) @ (axes[:inputs] @ q).T
    return maps.reshape(*times.shape, outputs, inputs)


def effective_strengths(data: Dataset, weights: Start) -> Float[np.ndarray, " modes"]:
    """The a₀ at which each mode of small random weights behaves as if it had started decoupled.

    It is R², from the QR decomposition of (W₁V + W₂ᵀU) / 2: a mode grows in the hidden
    directions that stronger modes have left free. This is an approximation for depth 2, white
    inputs and distinct singular values. Modes that the hidden layer has no room for get 0.

    Args:
        data: Training data with white inputs.
        weights: The two initial matrices, or an `Init`.

    Returns:
        The a₀ of each mode, for `mode_strength` and `learning_time`.

    Examples:
        >>> effective_strengths(Dataset([1], [3]), [[[0.3]], [[0.1]]]).round(6).tolist()
        [0.04]
    """
    check_type(data, Dataset, "depth.Dataset or depth.read_data")
    first, second = _of_depth(data, weights, 2)
    _white_variance(data)
    modes = data.modes
    strengths = np.diag(np.linalg.qr((first @ modes.v + second.T @ modes.u) / 2, mode="r")) ** 2
    return np.pad(strengths, (0, len(modes) - len(strengths)))


def hidden_similarity(
    data: Dataset, *, rank: int | None = None
) -> Float[np.ndarray, "inputs inputs"]:
    """W₁ᵀW₁ after a depth-2 network learns white inputs from small weights: V diag(s/d) Vᵀ.

    Args:
        data: Training data with white inputs, of variance d.
        rank: The width of the hidden layer, if that limits the modes.

    Returns:
        For an item table, the dot products of the items' hidden representations.

    Examples:
        >>> hidden_similarity(Dataset.of_items(np.diag([2, 1]))).tolist()
        [[2.0, 0.0], [0.0, 1.0]]
    """
    check_type(data, Dataset, "depth.Dataset or depth.read_data")
    check_complete(data, "this closed form")
    check_rank(rank)
    s, v = data.modes.s[:rank], data.modes.v[:, :rank]
    return (v * s / _white_variance(data)) @ v.T


def imbalances(weights: Iterable[ArrayLike]) -> list[Float[np.ndarray, "units units"]]:
    """Wᵀ W of each layer less W Wᵀ of the one below. Gradient flow keeps these constant.

    Args:
        weights: The matrices [W₁, …, W_D], each (out, in).

    Returns:
        A matrix for each hidden layer. All are zero if the weights are balanced.

    Examples:
        >>> imbalances([[[1.0]], [[2.0]]])[0].tolist()
        [[3.0]]
    """
    return [above.T @ above - below @ below.T for below, above in pairwise(as_weights(weights))]


def _of_depth(data: Dataset, weights: Start, depth: int) -> Weights:
    check_complete(data, "this closed form")
    layers = linear_network(data, weights).weights
    if len(layers) != depth:
        raise InputError(f"this closed form is for depth {depth}, not {len(layers)}")
    return layers


def _white_variance(data: Dataset) -> float:
    if (variance := data.moments.white_variance) is None:
        raise InputError("this closed form needs white inputs; whiten them, or use depth.predict")
    return variance


def _riccati(q: Array, growth: Array, time: float) -> Array:
    """Advance Q, which is written in the eigenvectors of F, whose eigenvalues are `growth`."""
    restarts = max(1, math.ceil(time * np.abs(growth).max()))
    span = time / restarts
    spread = np.full_like(growth, span)
    np.divide(np.expm1(2 * growth * span), 2 * growth, out=spread, where=growth != 0)
    for _ in range(min(restarts, _MAX_RESTARTS)):
        values, vectors = np.linalg.eigh(np.eye(q.shape[1]) + (q.T * spread) @ q)
        last, q = q, np.exp(growth * span)[:, None] * q @ (vectors / np.sqrt(values)) @ vectors.T
        if np.abs(q - last).max() <= 1e-14 * np.abs(q).max():
            return q
    if restarts > _MAX_RESTARTS:
        raise GlassworkError(f"the flow has not settled after {_MAX_RESTARTS:,} restarts")
    return q
