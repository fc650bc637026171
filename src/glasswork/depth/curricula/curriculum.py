"""The result of `curriculum`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from glasswork.core.export import csv_bytes
from glasswork.core.results import Listing, Summary
from glasswork.core.runs import Run, plain
from glasswork.core.settings import check_choice
from glasswork.depth.data.arrays import Array
from glasswork.depth.data.modes import Modes
from glasswork.depth.networks.optimizers import Optimizer
from glasswork.depth.results import tables
from glasswork.depth.results.curves import LEARNED, half_times, time_within
from glasswork.depth.results.storage import Packed, holds

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int

_MEASURES = ("learned_before", "learned_after", "half_time", "forgetting", "savings")
_LISTED_PHASES, _LISTED_MODES = 12, 5


def loss_share(loss: Any, span: Sequence[float]) -> Any:
    """The share of a task that is learned: 0 at the first loss of `span`, and 1 at the second."""
    return (span[0] - loss) / (span[0] - span[1] or np.nan)


def _held(share: Any) -> Any:
    """What a network holds of a mode or a task. Too strong is as far off as too weak."""
    return np.maximum(1 - np.abs(1 - share), 0)


@attrs.frozen(eq=False, kw_only=True, repr=False)
class TaskCurves:
    """One task through a whole curriculum.

    `half_times`, `forgetting` and `savings` have a row for each phase and a column for each mode.
    `table()` also has them for the task as a whole.

    Attributes:
        name: The task's name. That of a reversal starts with a minus.
        modes: The task's modes.
        loss: Its loss at every step, whatever was being trained.
        strengths: Its modes' strengths at every step.
        loss_range: Its loss with no mode learned, and its least loss in this network.
        bounds: The step at which each phase begins, and then the last step.
        trained: Whether each phase trains on it.
        alone: The steps to learn 90% of each mode, and then of the task, from the first weights.

    Examples:
        >>> task = depth.curriculum({"A": ([1], [2])}, "A:100, -A:100", rate=0.05)["-A"]
        >>> task.trained.tolist(), task.table()[0]["learned_after"] < 0
        ([False, True], True)
    """

    name: str
    modes: Modes = attrs.field(metadata=holds(Modes))
    loss: Float[np.ndarray, " steps"]
    strengths: Float[np.ndarray, "steps modes"]
    loss_range: Sequence[float]
    bounds: Int[np.ndarray, " phases+1"]
    trained: Bool[np.ndarray, " phases"]
    alone: Float[np.ndarray, " modes+1"]

    def __repr__(self) -> str:
        return f"<TaskCurves: {self.name}, loss {self.loss[-1]:.6g}>"

    @property
    def half_times(self) -> Float[np.ndarray, "phases modes"]:
        """The steps that each phase that trains on the task takes to close half a mode's gap.

        It is NaN if the phase ends first, or if the mode begins it learned: within 10% of s.
        """
        return self._measures["half_time"][:, :-1]

    @property
    def forgetting(self) -> Float[np.ndarray, "phases modes"]:
        """The share of each mode that a phase of other tasks takes away, which is at most 1.

        A mode holds 1 − |1 − strength / s|, or nothing if that is below 0. A negative figure is
        transfer: other tasks taught some of the mode.
        """
        return self._measures["forgetting"][:, :-1]

    @property
    def savings(self) -> Float[np.ndarray, "phases modes"]:
        """The share of the steps `alone` that a phase saves in bringing a mode within 10% of s.

        A negative figure is interference. It is NaN unless both get there, and if the first weights
        were there already.
        """
        return self._measures["savings"][:, :-1]

    def table(self) -> list[dict[str, Any]]:
        """A record for each phase: first of the whole task, with no mode, and then of each mode."""
        return [
            plain(
                {"phase": phase + 1, "task": self.name, "mode": mode + 1 or None}
                | {name: values[phase, mode] for name, values in self._measures.items()}
            )
            for phase in range(len(self.trained))
            for mode in range(-1, len(self.modes))
        ]

    @cached_property
    def _measures(self) -> dict[str, Array]:
        """By phase and mode. The last column is the whole task."""
        shares = np.c_[self.strengths / self.modes.s, loss_share(self.loss, self.loss_range)]
        before, after = shares[self.bounds[:-1]], shares[self.bounds[1:]]
        parts = [(np.arange(b - a + 1), shares[a : b + 1]) for a, b in pairwise(self.bounds)]
        half = np.array([half_times(*part) for part in parts])
        needed = np.array([time_within(*part, 1 - LEARNED) for part in parts])
        saved = 1 - needed / np.where(self.alone > 0, self.alone, np.nan)
        taught = self.trained[:, None]
        figures = (
            np.where(taught & (_held(before) < LEARNED), half, np.nan),
            np.where(taught, np.nan, _held(before) - _held(after)),
            np.where(taught, saved, np.nan),
        )
        return dict(zip(_MEASURES, (before, after, *figures), strict=True))

    def _cells(self, phase: int, mode: int) -> list[str]:
        """The measures for people. Where a figure is due but missing, its cell says why."""
        before, after, half, lost, saved = (v[phase, mode] for v in self._measures.values())
        learned = f"{tables.percent(before)} → {tables.percent(after)}"
        if not self.trained[phase]:
            return [learned, "", tables.percent(lost), ""]
        if np.isnan(before):
            return ["–", "nothing to learn", "", ""]
        no_half = "already learned" if _held(before) >= LEARNED else "not reached"
        no_savings = "90% not reached" + " alone" * bool(np.isnan(self.alone[mode]))
        if self.alone[mode] == 0:
            no_savings = "learned from the start"
        return [learned, tables.step_text(half, no_half), "", tables.percent(saved, no_savings)]


@attrs.frozen(eq=False, kw_only=True, repr=False)
class Curriculum(Packed):
    """One network's course through a sequence of tasks. `run["A"]` is the task named A.

    Attributes:
        tasks: Each task's curves and measures.
        phases: What each phase trained on, such as "A" or "A/B".
        rate: The learning rate, before any schedule.
        optimizer: The optimiser.
        activation: That of the hidden units.
        weights: The last weights. Named units are in the order in which the tasks first use them.
        biases: The last biases, or an empty list.
        settings: How the run was set up.
        notes: Whatever else a reader should know.

    Examples:
        >>> run = depth.curriculum([([1], [2]), ([1], [3])], steps=200)
        >>> run.phases, round(float(run["2"].loss[400]), 6)
        (['1', '2', '1'], 0.0)
    """

    KIND = "depth.curriculum"

    tasks: list[TaskCurves] = attrs.field(metadata=holds(TaskCurves))
    phases: list[str]
    rate: float
    optimizer: Optimizer = attrs.field(metadata=holds(Optimizer))
    activation: str = "linear"
    weights: list[Float[np.ndarray, "above below"]]
    biases: list[Float[np.ndarray, " above"]]
    settings: Mapping[str, Any]
    notes: Sequence[str]

    def __repr__(self) -> str:
        return f"<Curriculum: {len(self.tasks)} tasks, {len(self.phases)} phases>"

    def __getitem__(self, name: str) -> TaskCurves:
        named = {task.name: task for task in self.tasks}
        check_choice("task", name, named)
        return named[name]

    def summary(self) -> Summary:
        facts = {
            "network": tables.network_text(self.weights, self.biases),
            "initialisation": self.settings["init"],
            "optimiser": str(self.optimizer),
            "rate": self.rate,
            "steps": int(self.tasks[0].bounds[-1]),
        }
        kept = [*tables.thinned(len(self.phases), _LISTED_PHASES)]
        key = (
            "Learned below 0 is worse than knowing nothing. Forgetting below 0 is transfer. "
            "Savings compare the steps to learn 90% with those of the task alone, from the first "
            "weights; below 0, earlier learning got in the way."
        )
        if len(kept) < len(self.phases) or any(len(t.modes) > _LISTED_MODES for t in self.tasks):
            key += " Some phases or modes are not listed: --json and measures.csv have them all."
        units = self.activation.replace("relu", "ReLU")
        listings = [self._listing(phase) for phase in kept]
        return Summary(f"Curriculum in a {units} network", facts, "", listings, [key, *self.notes])

    def fields(self) -> dict[str, Any]:
        """The result as plain data, which `--json` prints. Phases and modes count from 1 here."""
        spans = zip(self.phases, pairwise(self.tasks[0].bounds), strict=True)
        fields = {
            "rate": self.rate,
            "phases": [{"trains": title, "start": a, "end": b} for title, (a, b) in spans],
            "tasks": [
                {"name": task.name, "modes": tables.mode_records(task.modes, {}), "loss": task.loss}
                for task in self.tasks
            ],
            "measures": self._table(),
            "notes": self.notes,
        }
        return dict(plain(fields))

    def to_run(self) -> Run:
        rows, steps = self._table(), np.arange(len(self.tasks[0].loss))
        losses = {f"loss_{task.name}": task.loss for task in self.tasks}
        cells = (["" if cell is None else cell for cell in row.values()] for row in rows)
        exports = {
            "measures.csv": csv_bytes([*rows[0]], cells),
            "curves.csv": tables.curves_csv(steps, losses, np.empty((len(steps), 0))),
        }
        settings = {**self.settings, "rate": self.rate, "steps": steps[-1], "phases": self.phases}
        metrics = {"final_losses": {task.name: task.loss[-1] for task in self.tasks}}
        return self._packed(settings, self.settings.get("seed"), metrics, exports)

    def _table(self) -> list[dict[str, Any]]:
        return sorted(
            (row for task in self.tasks for row in task.table()), key=lambda r: r["phase"]
        )

    def _listing(self, phase: int) -> Listing:
        rows = []
        for task in self.tasks:
            for mode in range(-1, min(len(task.modes), _LISTED_MODES)):
                names = [task.name, "all"] if mode < 0 else ["", str(mode + 1)]
                items = "" if mode < 0 else task.modes.items(mode).brief(2)
                rows.append([*names, *task._cells(phase, mode), items])
        start, end = self.tasks[0].bounds[phase : phase + 2]
        title = f"Phase {phase + 1}: {self.phases[phase]}, from step {start:,} to {end:,}"
        header = ["task", "mode", "learned", "half-time", "forgetting", "savings", "separates"]
        return Listing(title, header, rows)
