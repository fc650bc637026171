"""The result of `predict`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from glasswork.core.results import Summary
from glasswork.core.runs import Run
from glasswork.depth.data.arrays import Array
from glasswork.depth.results.network import NetworkCurves, assumption_facts

if TYPE_CHECKING:
    from jaxtyping import Float


def _unbounded_if_none(rate: float | None) -> float:
    return math.inf if rate is None else rate  # JSON stores infinity as null.


@attrs.frozen(eq=False, kw_only=True, repr=False)
class Forecast(NetworkCurves):
    """The course of learning at every step, and how it was found.

    It also has the attributes of `Curves` and `NetworkCurves`.

    Attributes:
        method: The name of the exact method that was used.
        stable_rate: The largest stable rate for this optimiser. Adam has none, and gets inf.
        least_loss: The loss of the best map that fits through the narrowest layer, or None with
            gates or masked cells.
        formula: The gradient-flow formula whose assumptions hold, if any.
        formula_half_times: That formula's half-times in steps, for comparison only.

    Examples:
        >>> table = depth.Dataset.of_items([[8, 0], [0, 1]])
        >>> forecast = depth.predict(table, weight_decay=1.0)
        >>> forecast.modes.s.tolist(), forecast.final_shares.tolist()
        ([4.0, 0.5], [0.75, 0.0])
    """

    KIND = "depth.forecast"

    method: str
    stable_rate: float = attrs.field(converter=_unbounded_if_none)
    least_loss: float | None
    formula: str | None
    formula_half_times: Float[np.ndarray, " modes"]

    def summary(self) -> Summary:
        facts = self._facts()
        if self.least_loss is not None:
            facts["least possible loss"] = self.least_loss
        if self.optimizer.kind == "sgd":
            facts["largest stable rate"] = self.stable_rate
        facts["method"] = f"{self.method} (exact for discrete steps)"
        facts |= assumption_facts(self.assumptions)
        facts["flow formula"] = self.formula or "none applies"
        title = f"Forecast of learning in a {units_of(self)} network"
        return Summary(title, facts, "", self._listings(), self.notes, self.failures)

    def to_run(self) -> Run:
        return self._run({"rate": self.rate}, self.settings.get("seed"))

    def _own_fields(self) -> dict[str, Any]:
        names = ("method", "formula", "stable_rate", "least_loss")
        return {name: getattr(self, name) for name in names} | super()._own_fields()

    def _mode_columns(self) -> dict[str, Array]:
        return super()._mode_columns() | {"formula_half_time": self.formula_half_times}


def units_of(forecast: Forecast) -> str:
    """The kind of network that a forecast is for, in words."""
    if forecast.settings.get("moving_gates"):
        return "ReLU"
    return "gated linear" if forecast.settings.get("gated") else "linear"
