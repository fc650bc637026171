"""Weights and biases together, and the forward and backward passes through them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError
from glasswork.core.settings import check_choice
from glasswork.depth.data.arrays import Array, as_matrix, check_cells
from glasswork.depth.data.dataset import Dataset
from glasswork.depth.networks.initialisation import Init, Start
from glasswork.depth.networks.models import as_model
from glasswork.depth.networks.weights import Weights, as_weights

if TYPE_CHECKING:
    from jaxtyping import Float

Biases = bool | Iterable[ArrayLike] | None
ACTIVATIONS: dict[str, tuple[Callable[[Array], Array], Callable[[Array], Array] | None]] = {
    "linear": (lambda z: z, None),
    "tanh": (np.tanh, lambda activity: 1 - activity**2),
    "relu": (lambda z: np.maximum(z, 0), np.sign),
}
"""Each activation function, and its slope as a function of its output."""


class Parameters(NamedTuple):
    """A matrix for each layer, and either a vector of biases for each layer or none at all."""

    weights: Weights
    biases: Sequence[Float[np.ndarray, " out"]] = ()

    def arrays(self) -> list[Array]:
        """The matrices, and then the biases."""
        return [*self.weights, *self.biases]

    def copy(self) -> Parameters:
        """A copy that shares no array."""
        return Parameters([w.copy() for w in self.weights], [b.copy() for b in self.biases])

    def from_above(self) -> list[Float[np.ndarray, "targets below"]]:
        """The products W_D, W_D W_{D−1}, …, of which the last is the end-to-end map."""
        return list(accumulate(reversed(self.weights), np.matmul))

    def offset(
        self, from_above: Sequence[Float[np.ndarray, "targets below"]]
    ) -> Float[np.ndarray, " targets"]:
        """A linear network's output for an input of zero."""
        pairs = zip(from_above, self.biases[-2::-1], strict=False)
        return sum((above @ bias for above, bias in pairs), self.biases[-1])

    def collapsed(self) -> Parameters:
        """The single layer that computes what this linear network does."""
        above = self.from_above()
        return Parameters([above[-1]], [self.offset(above)] if self.biases else [])


def starting_network(
    data: Dataset, start: Start, biases: Biases, activation: str | None = None
) -> tuple[Parameters, str]:
    """The parameters that an entry point was given, and the activation of the hidden units.

    The biases are none, zeros for True, or a vector a layer. A model brings its own.
    """
    if model := as_model(start):
        if model.biases and not isinstance(biases, bool | None):
            raise InputError("the model has biases of its own, so leave out biases=")
        start, biases, activation = model.weights, model.biases or biases, model.units(activation)
    if activation is not None:
        check_choice("activation", activation, ACTIVATIONS)
    if start is None or isinstance(start, Init):
        matrices = (start or Init()).weights(data)
    else:
        matrices = as_weights(start, (data.x.shape[1], data.y.shape[1]))
    return Parameters(matrices, as_biases(biases, matrices)), activation or "linear"


def linear_network(data: Dataset, start: Start, biases: Biases = False) -> Parameters:
    """`starting_network`, for an entry point that follows only linear units."""
    if (model := as_model(start)) and model.activation != "linear":
        raise InputError(
            "this is for linear networks, and the model is not known to be one; to take it as "
            "linear, pass its matrices, each (out, in), in a plain list: list(weights)"
        )
    return starting_network(data, start, biases)[0]


def as_biases(biases: Biases, weights: Weights) -> list[Float[np.ndarray, " out"]]:
    """A float64 copy of biases that fit these weights. True gives zeros, and False none."""
    if biases is None or isinstance(biases, bool | np.bool_):
        return [np.zeros(len(layer)) for layer in weights if biases]
    given = list(biases) if isinstance(biases, Iterable) else [biases]
    if not given:
        return []
    if len(given) != len(weights):
        raise InputError(
            f"there are {len(weights)} layers but {len(given)} vectors of biases; give one for "
            "each layer, or biases=True to start them at zero"
        )
    vectors = []
    for number, (bias, layer) in enumerate(zip(given, weights, strict=True), 1):
        column = as_matrix(f"b{number}", bias).astype(float)
        if column.shape != (len(layer), 1):
            raise InputError(
                f"b{number} has shape {np.shape(bias)}, but W{number} gives {len(layer)} outputs"
            )
        check_cells(f"b{number}", column)
        vectors.append(column[:, 0])
    return vectors


def forward(
    parameters: Parameters,
    x: Float[np.ndarray, "rows inputs"],
    gates: Sequence[Float[np.ndarray, "rows units"]] = (),
    bias_input: float | Float[np.ndarray, "rows 1"] = 1.0,
    *,
    activation: str = "linear",
) -> list[Float[np.ndarray, "rows units"]]:
    """The activity of every layer. Hidden units have either `gates` or an `activation`."""
    layers = [x]
    for number, weights in enumerate(parameters.weights):
        activity = layers[-1] @ weights.T
        if parameters.biases:
            activity += bias_input * parameters.biases[number]
        if number < len(gates):
            activity *= gates[number]
        elif number < len(parameters.weights) - 1:
            activity = ACTIVATIONS[activation][0](activity)
        layers.append(activity)
    return layers


def slopes(
    activation: str, layers: Sequence[Float[np.ndarray, "rows units"]]
) -> list[Float[np.ndarray, "rows units"]]:
    """The slopes of the hidden units in a forward pass. Linear units need none."""
    slope = ACTIVATIONS[activation][1]
    return [*map(slope, layers[1:-1])] if slope else []


def backward(
    weights: Weights,
    error: Float[np.ndarray, "rows targets"],
    factors: Sequence[Float[np.ndarray, "rows units"]] = (),
) -> list[Float[np.ndarray, "rows units"]]:
    """Backpropagate `error` to every layer, lowest first, through gates or slopes."""
    errors = [error]
    for number in range(len(weights) - 1, 0, -1):
        errors.append(errors[-1] @ weights[number])
        if factors:
            errors[-1] *= factors[number - 1]
    return errors[::-1]
