"""A few rows that give the same loss and gradient as all the rows, for any weights.

Over rows that share their gates and their masked cells, the network is one linear map. Let
[x, 1] = QR for those rows. Then ‖y − [x, 1]Wᵀ‖² = ‖Qᵀy − RWᵀ‖² + a constant, so the rows of R, with
the targets Qᵀy, can stand in for them. That is at most inputs + 1 rows for each pattern of gates
and masked cells, however many rows there were.

Nonlinear units keep all the rows. A ReLU network's gates move, and to group the rows again as they
do costs more than it saves.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glasswork.core.errors import check_limit
from glasswork.depth.data.arrays import Array
from glasswork.depth.data.dataset import Dataset
from glasswork.depth.data.strengths import errors
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.parameters import Parameters, forward

if TYPE_CHECKING:
    from jaxtyping import Float

MAX_ACTIVITIES = 200_000_000  # Rows held at once, times units.
_SPARSE_FROM, _SPARSE_SHARE = 200, 0.02  # The inputs of a large item table are held sparse.


class EquivalentRows(NamedTuple):
    """The rows. `bias_input` takes the place of the 1, and `unexplained` is the constant."""

    x: Float[np.ndarray, "rows inputs"]
    bias_input: Float[np.ndarray, "rows 1"]
    y: Float[np.ndarray, "rows targets"]
    gates: list[Float[np.ndarray, "rows units"]]
    unexplained: float
    samples: int
    activation: str = "linear"

    def evaluate(
        self, parameters: Parameters
    ) -> tuple[float, list[Float[np.ndarray, "rows units"]], Float[np.ndarray, "rows targets"]]:
        """The loss, the activity of every layer, and the errors ŷ − y."""
        layers = forward(
            parameters, self.x, self.gates, self.bias_input, activation=self.activation
        )
        error = errors(layers[-1], self.y)
        return (float(np.vdot(error, error)) + self.unexplained) / (2 * self.samples), layers, error


def equivalent_rows(problem: Problem, data: Dataset) -> EquivalentRows:
    """Reduce the problem's training or test data, a chunk at a time."""
    if (units := problem.activation) != "linear":
        check_limit(
            "the number of rows times units", len(data) * sum(problem.widths), MAX_ACTIVITIES
        )
        x, y = data.rows()
        return EquivalentRows(sparse_if_cheaper(x), np.ones((len(y), 1)), y, [], 0.0, len(y), units)
    blocks: list[list[Array]] = []
    unexplained, held, reduced = 0.0, 0, 0
    for chunk in data._chunks():
        x, y = data.rows(chunk)
        gates = problem.gating(x, chunk) if problem.gating else []
        blocks.append([np.column_stack([x, np.ones(len(x))]), y, *gates])
        held += len(x)
        if held >= 2 * reduced or chunk.stop >= len(data):
            arrays, lost = _reduce(*map(np.concatenate, zip(*blocks, strict=True)))
            blocks, unexplained = [arrays], unexplained + lost
            held = reduced = len(arrays[0])
            what = "the number of rows with distinct gates or masked cells, times units,"
            check_limit(what, held * sum(problem.widths), MAX_ACTIVITIES)
    inputs, y, *gates = blocks[0]
    x = sparse_if_cheaper(np.ascontiguousarray(inputs[:, :-1]))
    return EquivalentRows(x, inputs[:, -1:].copy(), y, gates, unexplained, len(data))


def sparse_if_cheaper(x: Float[np.ndarray, "rows inputs"]) -> Any:
    """The inputs, as a sparse matrix if they are many and nearly all zero."""
    if x.shape[1] < _SPARSE_FROM or np.count_nonzero(x) > _SPARSE_SHARE * x.size:
        return x
    from scipy.sparse import csr_array  # Slow to import.

    return csr_array(x)


def _reduce(x: Array, y: Array, *gates: Array) -> tuple[list[Array], float]:
    """Replace each large group of rows by its R. Also return the squared error that this drops."""
    patterns = np.ascontiguousarray(np.hstack([np.isnan(y), *gates]))
    keys = patterns.view(f"V{patterns[0].nbytes}")[:, 0]
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    kept, lost = np.ones(len(x), bool), 0.0
    for group in np.flatnonzero(sizes > x.shape[1]):
        rows = np.flatnonzero(groups == group)
        q, r = np.linalg.qr(x[rows])
        projected = q.T @ y[rows]  # A masked column stays NaN.
        lost += float(np.nansum((y[rows] - q @ projected) ** 2))
        x[rows[: len(r)]], y[rows[: len(r)]], kept[rows[len(r) :]] = r, projected, False
    return [array[kept] for array in (x, y, *gates)], lost
