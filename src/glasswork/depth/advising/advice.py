"""The result of `advise`."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from glasswork.core.export import csv_bytes
from glasswork.core.results import Listing, Summary
from glasswork.core.runs import Run, plain
from glasswork.depth.forecasting.forecast import Forecast
from glasswork.depth.networks.initialisation import Init
from glasswork.depth.results.network import GIVEN
from glasswork.depth.results.storage import Packed, holds
from glasswork.depth.results.tables import network_text
from glasswork.depth.training.simulation import Simulation


@attrs.frozen(eq=False, kw_only=True, repr=False)
class Advice(Packed):
    """The result of `advise`.

    Attributes:
        init: The recommended initialisation, with its gain, or None if the weights were given.
        activation: That of the hidden units.
        rate: The recommended rate.
        unstable_rate: The lowest rate above it that diverged or did not settle, if one did.
        steps: What the network then needs to reach `goal`, or None if more than were tried.
        goal: The loss to reach.
        trials: The advice, and then the best rate and its steps for other initialisations.
        forecast: The course of learning as advised: for tanh and ReLU units, a `Simulation`.
        notes: Whatever else a reader should know.

    Examples:
        >>> data = depth.Dataset.of_items([[1, 1, 0], [1, 0, 1]])
        >>> advice = depth.advise(data, hidden=[8, 8])
        >>> again = depth.predict(data, weights=advice.init, rate=advice.rate)
        >>> again.steps_to(advice.goal) == advice.steps
        True
    """

    KIND = "depth.advice"

    init: Init | None = attrs.field(metadata=holds(Init))
    activation: str
    rate: float
    unstable_rate: float | None = None
    steps: int | None
    goal: float
    trials: Sequence[Mapping[str, Any]]
    forecast: Forecast | Simulation = attrs.field(metadata=holds(Forecast, Simulation))
    notes: Sequence[str]

    def __repr__(self) -> str:
        return f"<Advice: {self.init or GIVEN}, rate {self.rate:g}, {self.steps} steps>"

    def summary(self) -> Summary:
        tried = f"more than {self.forecast.steps[-1]}"
        facts = {
            "network": network_text(self.forecast.weights, self.forecast.biases),
            "initialisation": self._start["init"],
            "gain": self._start["gain"],
            "rate": self.rate,
            "goal for the loss": self.goal,
            "steps": tried if self.steps is None else self.steps,
        }
        if unstable := self.unstable_rate:
            facts["unstable from"] = (
                f"rate {unstable:g}, {unstable / self.rate:.2g} times the advice"
            )
        advised = tuple(self._start.values())
        rows = [
            [
                t["init"],
                t.get("gain", 1),
                t["rate"],
                f"more than {t['tried']}" if t["steps"] is None else t["steps"],
            ]
            # Version 0.1 did not store the advice first.
            for t in sorted(self.trials, key=lambda t: (t["init"], t.get("gain", 1)) != advised)
        ]
        listing = Listing(
            "The advice, then the best rate for other initialisations, which may not be stable",
            ["initialisation", "gain", "rate", "steps"],
            rows,
        )
        title = f"Advice for a {self.activation.replace('relu', 'ReLU')} network"
        missed = f"The goal takes {tried} steps; allow more with --steps, or change the network."
        return Summary(title, facts, "", [listing], self.notes, [missed] * (self.steps is None))

    def fields(self) -> dict[str, Any]:
        """The advice as plain data, which `--json` prints."""
        names = ("rate", "unstable_rate", "steps", "goal", "trials", "notes")
        return dict(plain(self._start | {name: getattr(self, name) for name in names}))

    def to_run(self) -> Run:
        rows = [[*trial.values()] for trial in self.trials]
        own = self._start | {"activation": self.activation, "goal": self.goal}
        return self._packed(
            {**self.forecast.settings, **own},
            self.init.seed if self.init else None,
            self._start | {"rate": self.rate, "steps": self.steps},
            {"candidates.csv": csv_bytes([*self.trials[0]], rows)},
        )

    @property
    def _start(self) -> dict[str, Any]:
        kind, gain = (self.init.kind, self.init.gain) if self.init else (GIVEN, 1.0)
        return {"init": kind, "gain": gain}
