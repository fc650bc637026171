"""A network's weights: a list [W₁, …, W_D] of (out, in) matrices."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from glasswork.core.errors import InputError, check_limit
from glasswork.core.settings import check_not_path
from glasswork.depth.data.arrays import Array, as_matrix, check_cells, untracked

if TYPE_CHECKING:
    from jaxtyping import Float


MAX_LAYERS = 1_000
MAX_WEIGHTS = 120_000_000
Weights = list[Array]


def check_size(widths: Sequence[int]) -> None:
    """Refuse a network with these numbers of units, inputs first, if it is too large."""
    check_limit("the number of layers", len(widths) - 1, MAX_LAYERS)
    check_limit("the number of weights", count_weights(widths), MAX_WEIGHTS)


def count_weights(widths: Sequence[int]) -> int:
    """The number of weights between layers of these sizes."""
    return sum(int(a) * int(b) for a, b in pairwise(widths))


def widths_of(weights: Sequence[Array]) -> list[int]:
    """The number of units in each layer, inputs first."""
    return [weights[0].shape[1], *(len(layer) for layer in weights)]


def as_weights(weights: object, ends: tuple[int, int] | None = None) -> Weights:
    """A float64 copy of weights that chain together. `ends` counts the inputs and targets."""
    check_not_path(weights, "a list of matrices", "depth.Init or depth.load_weights")
    layers = [*map(untracked, weights)] if isinstance(weights, Iterable) else []
    matrices = [as_matrix(f"W{number}", layer) for number, layer in enumerate(layers, 1)]
    if not layers or any(np.ndim(layer) != 2 for layer in layers):
        raise InputError("the weights must be a list of matrices [W1, ..., WD], each (out, in)")
    check_size(widths_of(matrices))
    arriving, source = (ends[0] if ends else matrices[0].shape[1]), "the data has"
    for number, layer in enumerate(matrices, 1):
        check_cells(f"W{number}", layer)
        if layer.shape[1] != arriving:
            raise InputError(
                f"W{number} has shape {layer.shape} and so takes {layer.shape[1]} inputs, but "
                f"{source} {arriving}; each matrix is (out, in)"
            )
        arriving, source = len(layer), f"W{number} gives"
    if ends and arriving != ends[1]:
        raise InputError(f"{source} {arriving} outputs, but the data has {ends[1]} targets")
    return [np.array(layer, float, order="C") for layer in matrices]


def product(weights: Sequence[Float[np.ndarray, "out in"]]) -> Float[np.ndarray, "targets inputs"]:
    """The end-to-end map W_D ⋯ W₁."""
    return reduce(np.matmul, reversed(weights))


def distances(
    weights: Sequence[Float[np.ndarray, "out in"]], start: Sequence[Float[np.ndarray, "out in"]]
) -> Float[np.ndarray, " layers"]:
    """How far each layer lies from where it started, in the Frobenius norm."""
    return np.array([np.linalg.norm(a - b) for a, b in zip(weights, start, strict=True)])
