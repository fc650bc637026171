"""The result of a `Recorder`."""

from typing import Any

import attrs

from glasswork.core.results import Summary
from glasswork.core.runs import Run
from glasswork.depth.data.arrays import Array
from glasswork.depth.forecasting.forecast import Forecast, units_of
from glasswork.depth.results.curves import Curves, largest_gap
from glasswork.depth.results.storage import holds
from glasswork.depth.results.tables import network_text


@attrs.frozen(eq=False, kw_only=True, repr=False)
class Recording(Curves):
    """The course of learning in a model of your own. It also has the attributes of `Curves`.

    Its loss is (1/2P) Σ ‖y − ŷ‖², whatever loss the model was trained on.

    Attributes:
        forecast: That of a linear network on the same data, if there was a rate to give it.

    Examples:
        >>> recorder = depth.Recorder([[1.0]], [[2.0]])
        >>> recorder.record([[0.0]])
        >>> recorder.record([[2.0]], step=100)
        >>> recorder.result().half_times.tolist()
        [50.0]
    """

    KIND = "depth.recording"

    forecast: Forecast | None = attrs.field(metadata=holds(Forecast))

    @property
    def gap(self) -> float | None:
        """The largest difference between the recorded loss and the linear forecast's."""
        return largest_gap(self, self.forecast)

    def summary(self) -> Summary:
        facts = {"records": len(self.steps)} | self._facts()
        if forecast := self.forecast:
            shape = network_text(forecast.weights, forecast.biases)
            learning = f"{shape}, {forecast.optimizer}, rate {forecast.rate:g}"
            facts[f"{units_of(forecast)} network"] = learning
            facts["largest gap from the forecast"] = self.gap
        return Summary("Recording of learning in a model", facts, "", self._listings(), self.notes)

    def to_run(self) -> Run:
        return self._run({}, None, gap=self.gap)

    def _own_fields(self) -> dict[str, Any]:
        forecast_loss = self.forecast and self.forecast.loss[self.steps]
        return {"recorded_steps": self.steps, "gap": self.gap, "forecast_loss": forecast_loss}

    def _mode_columns(self) -> dict[str, Array]:
        forecast = {"forecast_half_time": self.forecast.half_times} if self.forecast else {}
        return super()._mode_columns() | forecast
