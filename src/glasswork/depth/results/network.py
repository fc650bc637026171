"""What a forecast and a simulation add to the curves: the network, and how it was trained."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from glasswork.core.export import csv_bytes
from glasswork.core.results import Listing
from glasswork.depth.data.arrays import Array
from glasswork.depth.data.dataset import Dataset
from glasswork.depth.networks.initialisation import Init, Start
from glasswork.depth.networks.optimizers import Optimizer
from glasswork.depth.results.curves import Curves, halfway
from glasswork.depth.results.storage import holds
from glasswork.depth.results.tables import network_text

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int

GIVEN = "given weights"


@attrs.frozen(eq=False, kw_only=True, repr=False)
class NetworkCurves(Curves):
    """The curves of a network that Glasswork holds itself: a `Forecast` or a `Simulation`.

    Attributes:
        rate: The learning rate, before any schedule.
        optimizer: The optimiser.
        change_steps: The steps at which the layers' changes were measured.
        changes: How far each matrix had moved by then, in the Frobenius norm.
        initial: The first weights.
        weights: The last weights.
        biases: The last biases, or an empty list.
        filled: If cells were masked, the targets with the network's predictions in those cells.
            They are from the best step if there is held-out data, and otherwise from the last.
        final_shares: The share of its singular value at which each mode ends, if weight decay, a
            narrow layer or a schedule that dies away sets that. NaN is one that is not known.
        assumptions: Each assumption of the closed forms, and whether it holds.
        failures: Why a run of no set length is incomplete, if it is.

    Examples:
        >>> table = depth.Dataset.of_items([[1, 2], [2, 4], [3, np.nan]], fill="mask")
        >>> depth.predict(table, weights=depth.Init(hidden=1)).filled.round().tolist()
        [[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]]
    """

    rate: float
    optimizer: Optimizer = attrs.field(factory=Optimizer, metadata=holds(Optimizer))
    change_steps: Int[np.ndarray, " measurements"]
    changes: Float[np.ndarray, "measurements layers"]
    initial: list[Float[np.ndarray, "above below"]]
    weights: list[Float[np.ndarray, "above below"]]
    biases: list[Float[np.ndarray, " above"]] = attrs.Factory(list)
    filled: Float[np.ndarray, "samples targets"] | None = None
    final_shares: Float[np.ndarray, " modes"] | None = None
    assumptions: Mapping[str, bool] = attrs.Factory(dict)
    failures: Sequence[str] = ()

    @property
    def never(self) -> Bool[np.ndarray, " modes"]:
        """Which modes are known not to reach their half-time in any number of steps."""
        if self.final_shares is None:
            return super().never
        first = self.strengths[0] / self.modes.s
        short = (self.final_shares - halfway(first)) * (1 - first) < 0
        return np.isnan(self.half_times) & short

    def _mode_columns(self) -> dict[str, Array]:
        shares = {} if self.final_shares is None else {"final_share": self.final_shares}
        return super()._mode_columns() | shares

    def _own_fields(self) -> dict[str, Any]:
        fields = {"rate": self.rate, "optimizer": attrs.asdict(self.optimizer)}
        fields |= {"assumptions": self.assumptions, "layer_changes": self.changes[-1]}
        fields["notes"] = [*self.notes, *self.failures]
        return fields if self.filled is None else fields | {"filled": self.filled}

    def _facts(self) -> dict[str, object]:
        schedule = self.settings.get("schedule")
        return {
            "network": network_text(self.weights, self.biases),
            "initialisation": self.settings["init"],
            "optimiser": str(self.optimizer),
            "rate": f"{self.rate:.6g}, on the schedule {schedule}" if schedule else self.rate,
        } | super()._facts()

    def _listings(self) -> list[Listing]:
        layers = [[i, f"{change:.4g}"] for i, change in enumerate(self.changes[-1], 1)]
        moved = Listing("How far each layer moved", ["layer", "change"], layers)
        return [*super()._listings(), moved]

    def _exports(self) -> dict[str, bytes]:
        exports = super()._exports()
        exports["layers.csv"] = csv_bytes(
            ["step", *(f"layer_{i + 1}" for i in range(len(self.weights)))],
            ([k, *row] for k, row in zip(self.change_steps, self.changes, strict=True)),
        )
        if self.filled is not None:
            items = self.settings["item_table"]
            names = self.modes.input_names if items else range(1, len(self.filled) + 1)
            exports["filled.csv"] = csv_bytes(
                ["item" if items else "sample", *self.modes.target_names],
                ([name, *row.tolist()] for name, row in zip(names, self.filled, strict=True)),
            )
        return exports


def assumption_facts(assumptions: Mapping[str, bool]) -> dict[str, object]:
    """The assumptions that hold and those that fail, as two facts of a summary."""
    return {
        f"assumptions that {verb}": ", ".join(k for k, v in assumptions.items() if v == held)
        or "none"
        for verb, held in (("hold", True), ("fail", False))
    }


def data_settings(data: Dataset) -> dict[str, Any]:
    """The settings of the data, as they are stored."""
    settings = {"samples": len(data), "item_table": data._is_item_table, "fill": data.fill}
    return settings | {"centre": data.centre, "whiten": data.whiten}


def start_settings(start: Start) -> dict[str, Any]:
    """The settings of the initial weights, as they are stored."""
    if not (start is None or isinstance(start, Init)):
        return {"init": GIVEN}
    recipe = attrs.asdict(start or Init())
    return {"init": recipe.pop("kind"), **recipe}
