"""What every record of learning holds: the loss and the modes' strengths, step by step."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from glasswork.core.results import Listing
from glasswork.core.runs import Run, plain
from glasswork.depth.data.arrays import Array
from glasswork.depth.data.modes import Modes
from glasswork.depth.results import tables
from glasswork.depth.results.storage import Packed, holds

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int

MAX_RECORD = 50_000_000  # Recorded steps times modes.
_COLD = 0.01  # A mode that starts with less than this share of s starts from nothing.
LEARNED = 0.9  # A mode is learned within 10% of s, and a task within 10% of its least loss.


@attrs.frozen(eq=False, kw_only=True, repr=False)
class Curves(Packed):
    """The curves that a `Forecast`, a `Simulation` and a `Recording` all have.

    A mode's strength is uᵀ E[ŷxᵀ] v: how much of its correlation the outputs ŷ reproduce. It
    rises to the singular value, and for whitened inputs it is the theory's a.

    Attributes:
        modes: The modes of the training data. Masked cells hold the last step's predictions.
        steps: The number of steps taken before each record.
        loss: The training loss, without any penalty for weight decay.
        strengths: Each mode's strength.
        test_loss: The held-out loss, if there is held-out data.
        test_baseline: The held-out loss of predicting each target's training mean.
        test_gains: How much each mode lowers the held-out loss at the last step, when the outputs'
            part along its u is added to their parts along the stronger modes. A mode whose gain
            is negative hurts.
        settings: How the run was set up.
        notes: Whatever else a reader should know.

    Examples:
        >>> curves = depth.predict([[1.0]], [[3.0]], [[[0.0]]], rate=0.5, steps=2)
        >>> curves.strengths[:, 0].tolist(), curves.half_times.tolist(), curves.steps_to(0.5)
        ([0.0, 1.5, 2.25], [1.0], 2)
    """

    modes: Modes = attrs.field(metadata=holds(Modes))
    steps: Int[np.ndarray, " records"]
    loss: Float[np.ndarray, " records"]
    strengths: Float[np.ndarray, "records modes"]
    test_loss: Float[np.ndarray, " records"] | None = None
    test_baseline: float | None = None
    test_gains: Float[np.ndarray, " modes"] | None = None
    settings: Mapping[str, Any]
    notes: Sequence[str]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.steps[-1]} steps, loss {self.loss[-1]:.6g}>"

    @property
    def half_times(self) -> Float[np.ndarray, " modes"]:
        """The step at which each mode has closed half the gap from its first strength to s.

        From a start within 1% of zero, that is when it has s/2. A mode that starts within 10% of s
        is already learned, and has the first step. The time is interpolated between records, and
        NaN if the run does not get there.
        """
        return half_times(self.steps, self.strengths / self.modes.s)

    @property
    def best_step(self) -> int | None:
        """The recorded step with the least held-out loss, if there is held-out data."""
        return None if self.test_loss is None else int(self.steps[self.test_loss.argmin()])

    @property
    def never(self) -> Bool[np.ndarray, " modes"]:
        """Which modes are known not to reach their half-time in any number of steps."""
        return np.zeros(len(self.modes), bool)

    def steps_to(self, loss: float) -> int | None:
        """The first recorded step at which the training loss is at most `loss`, if there is one."""
        reached = self.loss <= loss
        return int(self.steps[reached.argmax()]) if reached.any() else None

    def _mode_table(self) -> list[dict[str, Any]]:
        """One record for each mode, strongest first."""
        records = tables.mode_records(self.modes, self._mode_columns())
        return [r | {"never": bool(never)} for r, never in zip(records, self.never, strict=True)]

    def fields(self) -> dict[str, Any]:
        """The result as plain data, which `--json` prints."""
        fields = {"steps": self.steps[-1], "modes": self._mode_table(), "notes": self.notes}
        fields |= self._own_fields() | {"loss": self.loss}
        if self.test_loss is not None:
            fields |= self._test_metrics() | {"test_loss": self.test_loss}
        return dict(plain(fields))

    def _own_fields(self) -> dict[str, Any]:
        """What a subclass adds to `fields`."""
        return {}

    def _mode_columns(self) -> dict[str, Array]:
        """The figures that are known for each mode, by name."""
        gains = {} if self.test_gains is None else {"test_gain": self.test_gains}
        return {"half_time": self.half_times} | gains

    def _test_metrics(self) -> dict[str, Any]:
        if self.test_loss is None:
            return {}
        best = {"best_step": self.best_step, "best_test_loss": self.test_loss.min()}
        return best | {"test_baseline": self.test_baseline}

    def _facts(self) -> dict[str, object]:
        facts: dict[str, object] = {
            "steps": int(self.steps[-1]),
            "loss": f"{self.loss[0]:.6g} → {self.loss[-1]:.6g}",
        }
        if (test := self.test_loss) is not None:
            last = "; it is still falling" if self.best_step == self.steps[-1] else ""
            facts["held-out loss"] = f"{test[0]:.6g} → {test[-1]:.6g}"
            facts["best step to stop at"] = f"{self.best_step}, with {test.min():.6g}{last}"
        if self.test_baseline is not None:
            facts["held-out loss of the column means"] = self.test_baseline
        return facts

    def _listings(self) -> list[Listing]:
        return [tables.mode_listing(self.modes, self._mode_columns(), self.never, self.steps[0])]

    def _exports(self) -> dict[str, bytes]:
        losses = {"loss": self.loss, "test_loss": self.test_loss}
        return {
            "modes.csv": tables.modes_csv(self.modes, self._mode_columns()),
            "curves.csv": tables.curves_csv(self.steps, losses, self.strengths),
        }

    def _run(self, settings: Mapping[str, Any], seed: int | None, **metrics: object) -> Run:
        headline = {"final_loss": self.loss[-1], "half_times": self.half_times}
        settings = {**self.settings, **settings, "steps": self.steps[-1]}
        metrics = headline | self._test_metrics() | metrics
        return self._packed(settings, seed, metrics, self._exports())


def half_times(
    steps: Int[np.ndarray, " records"], shares: Float[np.ndarray, "records modes"]
) -> Float[np.ndarray, " modes"]:
    """When each curve has closed half its gap from 1, whether from below or from above."""
    return time_within(steps, shares, np.abs(1 - halfway(shares[0])))


def halfway(first: Float[np.ndarray, " modes"]) -> Float[np.ndarray, " modes"]:
    """The share of s at which modes that start with these shares have their half-times."""
    middle = np.where(np.abs(first) < _COLD, 0.5, (1 + first) / 2)
    return np.where(np.abs(1 - first) <= 1 - LEARNED, first, middle)


def time_within(
    steps: Int[np.ndarray, " records"],
    shares: Float[np.ndarray, "records modes"],
    distance: float | Float[np.ndarray, " modes"],
) -> Float[np.ndarray, " modes"]:
    """The step, interpolated, at which each curve first comes within `distance` of 1, or NaN."""
    left = (1 - shares) * np.sign(1 - shares[0]) - distance
    after, curves = (left <= 0).argmax(axis=0), np.arange(shares.shape[1])
    before = np.maximum(after - 1, 0)
    fall = np.where(after > 0, left[before, curves] - left[after, curves], np.inf)
    times = steps[before] + (steps[after] - steps[before]) * left[before, curves] / fall
    return np.where(left[after, curves] <= 0, times, np.nan)


def largest_gap(measured: Curves, forecast: Curves | None) -> float | None:
    """The largest difference in the training loss from a forecast of every step."""
    if forecast is None:
        return None
    return float(np.abs(measured.loss - forecast.loss[measured.steps]).max())
