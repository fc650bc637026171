"""What a trained model does on cells that it never saw: held-out ones, and masked ones."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from glasswork.depth.data.dataset import Dataset
from glasswork.depth.data.strengths import ModeMeter, Predictor

if TYPE_CHECKING:
    from jaxtyping import Float


def on_unseen_cells(
    meter: ModeMeter, test: Dataset | None, last: Predictor, best: Predictor
) -> dict[str, Any]:
    """A result's fields for held-out data, at the `last` step, and masked cells, at the `best`."""
    fields: dict[str, Any] = {}
    if test is not None:
        fields["test_baseline"], fields["test_gains"] = held_out_scores(meter, test, last)
    if meter.data.masked:
        fields["filled"] = _filled_targets(meter.data, best)
    return fields


def held_out_scores(
    meter: ModeMeter, test: Dataset, predictor: Predictor
) -> tuple[float, Float[np.ndarray, " modes"]]:
    """The held-out loss of the training means, and how much each mode lowers the model's.

    The modes are added to a prediction one at a time, strongest first: mode i adds uᵢ (uᵢ · ŷ),
    and its gain is the fall in the loss. With biases, the sum starts from the training means.
    """
    u, means = meter.modes.u, meter.target_means
    origin = means if meter.biases else np.zeros_like(means)
    baseline, gains = 0.0, np.zeros(len(meter.modes))
    for chunk in test._chunks():
        x, y = test.rows(chunk)
        gains += _gains((predictor(x, chunk) - origin) @ u, y - origin, u)
        baseline += float(np.nansum((y - means) ** 2)) / 2
    return baseline / len(test), gains / len(test)


def _filled_targets(data: Dataset, predictor: Predictor) -> Float[np.ndarray, "samples targets"]:
    """The targets in their own units, with the model's predictions in the masked cells."""
    filled = np.array(data.y, float)
    for chunk in data._chunks():
        predicted = data._original_targets(predictor(data.rows(chunk)[0], chunk))
        np.copyto(filled[chunk], predicted, where=np.isnan(filled[chunk]))
    return filled


def _gains(
    amounts: Float[np.ndarray, "rows modes"],
    y: Float[np.ndarray, "rows targets"],
    u: Float[np.ndarray, "targets modes"],
) -> Float[np.ndarray, " modes"]:
    known = ~np.isnan(y)
    if known.all():  # The modes are then orthogonal over the cells, and their order is no matter.
        return np.sum(amounts * (y @ u - amounts / 2), axis=0)
    (rows, targets), left, gains = np.nonzero(known), y[known], np.zeros(u.shape[1])
    for mode in range(len(gains)):
        added = amounts[rows, mode] * u[targets, mode]
        gains[mode] = added @ (left - added / 2)
        left -= added
    return gains
