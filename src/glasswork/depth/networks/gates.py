"""Fixed gates, which make a gated deep linear network (Saxe, Sodhani and Lewallen, 2022).

Hidden layer l computes h_l = g_l ⊙ (W_l h_{l−1} + b_l). The gates g_l depend on the sample and
not on the weights. A ReLU network is the case in which a gate is 1 wherever its preactivation is
positive, except that its gates move as it learns.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError
from glasswork.core.settings import check_choice
from glasswork.depth.data.arrays import Array, as_matrix, check_cells
from glasswork.depth.data.dataset import Dataset
from glasswork.depth.networks.parameters import Parameters, forward

if TYPE_CHECKING:
    from jaxtyping import Float


Gates = str | Iterable[ArrayLike] | Callable[[Array], Iterable[ArrayLike]] | None
Gating = Callable[[Array, slice], list[Array]]
"""The gates of each hidden layer, for some inputs and their place among the rows."""


def gated_activation(gates: Gates, activation: str | None) -> str | None:
    """The activation that was asked for. Named gates are ReLU's; others act on linear units."""
    if gates is None:
        return activation
    implied = "linear"
    if isinstance(gates, str):
        check_choice("gates", gates, ["relu", "initial"])
        implied = "relu"
    if activation not in (None, implied):
        raise InputError(f"these gates are for {implied} units, not {activation}")
    return implied


def as_gating(
    gates: Gates, start: Parameters, data: Dataset, test: Dataset | None
) -> Gating | None:
    """The fixed gates that an entry point was given: by name, as a function, or as arrays."""
    if gates is None:
        return None
    if not (widths := [len(layer) for layer in start.weights[:-1]]):
        raise InputError("gates act on hidden units, and this network has none")
    if isinstance(gates, str):
        if gates == "relu":
            return None
        return lambda x, _: [np.sign(h) for h in forward(start, x, activation="relu")[1:-1]]
    if callable(gates):
        function = gates
        return lambda x, _: _checked(function(x), len(x), widths)
    if test is not None and not np.array_equal(test.x, data.x):
        raise InputError(
            "arrays of gates cover only the training rows; with test rows, give the gates as a "
            "function of the inputs"
        )
    arrays = _checked(gates, len(data), widths)
    return lambda _, rows: [layer[rows] for layer in arrays]


def _checked(
    gates: Iterable[ArrayLike], rows: int, widths: Sequence[int]
) -> list[Float[np.ndarray, "rows units"]]:
    layers = list(gates) if isinstance(gates, Iterable) else []
    if len(layers) != len(widths):
        raise InputError(
            f"the gates must be a list with a matrix for each of the {len(widths)} hidden layers"
        )
    arrays = [as_matrix(f"gates[{i}]", layer) for i, layer in enumerate(layers)]
    for i, (array, width) in enumerate(zip(arrays, widths, strict=True)):
        if array.shape != (rows, width):
            raise InputError(
                f"gates[{i}] has shape {array.shape}, but it needs a row for each sample and a "
                f"column for each unit: {(rows, width)}"
            )
        check_cells(f"gates[{i}]", array)
    return arrays
