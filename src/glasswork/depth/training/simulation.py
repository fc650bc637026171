"""The result of `simulate`."""

from typing import Any

import attrs

from glasswork.core.results import Summary
from glasswork.core.runs import Run
from glasswork.depth.data.arrays import Array
from glasswork.depth.forecasting.forecast import Forecast
from glasswork.depth.networks.rules import Rule
from glasswork.depth.results.curves import largest_gap
from glasswork.depth.results.network import NetworkCurves, assumption_facts
from glasswork.depth.results.storage import holds


@attrs.frozen(eq=False, kw_only=True, repr=False)
class Simulation(NetworkCurves):
    """The course of learning on the rows, measured on all the data.

    It also has the attributes of `Curves` and `NetworkCurves`.

    Attributes:
        rule: The learning rule, the activation and the loss.
        batch: The rows in each step, or None for all of them.
        seed: That of the batches, and of AGREL's choices.
        forecast: Full-batch learning in the linear network with the same start and optimiser. It
            is None under the cross-entropy, which the theory does not cover, or if it diverges.
        gated: For a ReLU network, the full-batch forecast of `predict` with `gates="relu"`.

    Examples:
        >>> x = [[1, 1], [1, -1], [-1, 1], [-1, -1]]
        >>> rule = depth.Rule(activation="relu")
        >>> xor = depth.simulate(x, [-1, 1, 1, -1], rule=rule, rate=0.1, steps=400)
        >>> [round(float(run.loss[-1]), 2) for run in (xor, xor.gated, xor.forecast)]
        [0.0, 0.0, 0.5]
    """

    KIND = "depth.simulation"

    rule: Rule = attrs.field(metadata=holds(Rule))
    batch: int | None
    seed: int
    forecast: Forecast | None = attrs.field(metadata=holds(Forecast))
    gated: Forecast | None = attrs.field(default=None, metadata=holds(Forecast))

    @property
    def gap(self) -> float | None:
        """The largest difference between the measured loss and the linear forecast's."""
        return largest_gap(self, self.forecast)

    @property
    def gated_gap(self) -> float | None:
        """The largest difference between the measured loss and the gated forecast's."""
        return largest_gap(self, self.gated)

    def summary(self) -> Summary:
        facts = self._facts() | {
            "rule": f"{self.rule.kind}, on the {self.rule.loss} loss",
            "batch": self.batch or "all rows",
            "largest gap from the forecast": self.gap,
        }
        if self.gated:
            facts["largest gap from the gated forecast"] = self.gated_gap
        # Older run folders hold the assumptions only within their forecast.
        if assumptions := self.assumptions or (self.forecast and self.forecast.assumptions):
            facts |= assumption_facts(assumptions)
        title = (
            f"Simulation of learning in a {self.rule.activation.replace('relu', 'ReLU')} network"
        )
        return Summary(title, facts, "", self._listings(), self.notes, self.failures)

    def to_run(self) -> Run:
        settings = {"rate": self.rate, "batch": self.batch, "rule": attrs.asdict(self.rule)}
        return self._run(settings, self.seed, **self._gaps())

    def _gaps(self) -> dict[str, float | None]:
        return {"gap": self.gap} | ({"gated_gap": self.gated_gap} if self.gated else {})

    def _own_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"rule": self.rule.kind, "recorded_steps": self.steps}
        fields["forecast_loss"] = self.forecast and self.forecast.loss[self.steps]
        if self.gated:
            fields["gated_loss"] = self.gated.loss[self.steps]
        return fields | self._gaps() | super()._own_fields()

    def _mode_columns(self) -> dict[str, Array]:
        others = {"forecast_half_time": self.forecast, "gated_half_time": self.gated}
        return super()._mode_columns() | {k: v.half_times for k, v in others.items() if v}
