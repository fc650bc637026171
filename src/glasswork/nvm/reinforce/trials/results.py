"""The outcome of training: every trial's curves, scores and model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from glasswork.core.export import csv_bytes
from glasswork.core.results import Listing, Summary
from glasswork.core.runs import Run
from glasswork.nvm.examples.style import Style
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.reinforce.dense.assembly import Assembly
from glasswork.nvm.reinforce.dense.exports import Exports
from glasswork.nvm.reinforce.trials.model import TrainedModel
from glasswork.nvm.reinforce.trials.stalls import stalled_for
from glasswork.nvm.reinforce.trials.task_spec import TaskSpec
from glasswork.nvm.rules.program import Program
from glasswork.nvm.rules.trace import Trace

if TYPE_CHECKING:
    from jaxtyping import Float

_SCORES = ("train_reward", "test_reward", "train_accuracy", "test_accuracy", "episodes", "restarts")


@attrs.frozen(eq=False)
class Trial:
    """One controller, trained from its own random weights on its own split of the examples.

    Attributes:
        train_reward: The sampled policy's mean reward at the end, on the training examples.
        test_reward: The same on the test examples.
        train_accuracy: The share of the training examples that the greedy policy gets right.
        test_accuracy: The same on the test examples.
        episodes: How many it learned from. Search counts none.
        restarts: How often it started again from new weights.
        model: The controller.
        curves: "train_reward" in each epoch, and where they were measured "test_reward",
            "variance" (D) and "penalty" (λ). Search has none.

    Examples:
        >>> trial = nvm.train("swap").best
        >>> trial.solved, trial.curves["train_reward"].shape
        (True, (100,))
    """

    train_reward: float
    test_reward: float
    train_accuracy: float
    test_accuracy: float
    episodes: int | None
    restarts: int
    model: TrainedModel
    curves: Mapping[str, Float[np.ndarray, " epochs"]] = attrs.field(factory=dict, repr=False)

    @property
    def solved(self) -> bool:
        """Whether the greedy policy is right on the whole test set."""
        return self.test_accuracy == 1

    def __str__(self) -> str:
        return (
            f"{'A solved' if self.solved else 'An unsolved'} trial, with reward "
            f"{self.train_reward:.3f} in training and {self.test_reward:.3f} in test"
        )


@attrs.frozen(eq=False, repr=False)
class Training(Exports):
    """Independent trials on one task. As a model, it is its `best` trial.

    Attributes:
        settings: The task's name, the learner, and every setting that it used.
        seed: What all the trials' random numbers follow from.
        trials: Each trial's scores, curves and controller.

    Examples:
        >>> training = nvm.train("swap", trials=2)
        >>> training.solved, training.run([3, 7])
        (2, [7, 3])
        >>> training.save("swap")
        >>> nvm.load("swap")
        <Training on swap: 2 of 2 solved>
    """

    KIND = "nvm.training"

    settings: Mapping[str, Any]
    seed: int
    trials: Sequence[Trial]

    @property
    def best(self) -> Trial:
        """The best trial on its training set. The test set has no say."""
        return max(self.trials, key=lambda trial: (trial.train_accuracy, trial.train_reward))

    @property
    def solved(self) -> int:
        """The number of trials that are solved."""
        return sum(trial.solved for trial in self.trials)

    @property
    def fits(self) -> bool:
        """Whether the best trial is right on all its training examples."""
        return self.best.model.fits

    @property
    def program(self) -> Program:
        """The program that is extracted from the best trial."""
        return self.best.model.program

    @property
    def style(self) -> Style:
        return self.best.model.style

    @property
    def known_inputs(self) -> Sequence[Sequence[str]]:
        return self.best.model.known_inputs

    def python(self) -> PythonProgram:
        return self.best.model.python()

    def output(self, symbols: Sequence[str], engine: str) -> list[str]:
        return self.best.model.output(symbols, engine)

    def trace(self, symbols: Sequence[str], engine: str = "neural") -> Trace:
        return self.best.model.trace(symbols, engine)

    def records(self) -> list[dict[str, Any]]:
        """A row of plain values for each trial."""
        return [
            {"trial": number, "solved": trial.solved, "stalled": self._stalled(trial)}
            | {name: getattr(trial, name) for name in _SCORES}
            for number, trial in enumerate(self.trials, 1)
        ]

    def summary(self) -> Summary:
        model, listing = self.best.model, self._listing()
        facts = {
            "solved": f"{self.solved} of {len(self.trials)} trials",
            "median test reward": float(np.median([trial.test_reward for trial in self.trials])),
            "clock": str(model.task_spec.clock),
            "program": f"from trial {self.trials.index(self.best) + 1}",
        }
        notes = [model.extraction.verdict]
        if stalled := sum(map(self._stalled, self.trials)):
            other = "search" if model.learner == "tuned" else "tuned"
            notes.append(
                f"Reward has stalled in {stalled} of {len(self.trials)} trials. "
                f"More epochs may not help; try the learner {other}."
            )
        failures = ["No trial is right on its whole test set"] * (not self.solved)
        title = f"{model.task_spec.task}, learned by {model.learner}"
        return Summary(title, facts, str(model.program), [listing], notes, failures)

    def fields(self) -> dict[str, Any]:
        """Every trial's record, the settings, and the best trial's program."""
        shared = {"trials": self.records(), "solved": self.solved, "settings": self.settings}
        return shared | self.best.model.fields()

    def to_run(self) -> Run:
        arrays: dict[str, np.ndarray] = {}
        listing = self._listing()
        for number, trial in enumerate(self.trials, 1):
            curves = {f"curve {name}": curve for name, curve in trial.curves.items()}
            arrays |= {
                f"{number}/{name}": a for name, a in (trial.model._arrays() | curves).items()
            }
        return Run(
            self.KIND,
            settings=self.settings,
            seed=self.seed,
            metrics={
                "trials": len(self.trials),
                "solved": self.solved,
                "test_reward": np.median([trial.test_reward for trial in self.trials]),
            },
            data={
                "habitat": self.best.model.task_spec.to_table(),
                "trials": self.records(),
                "models": [trial.model._to_table() for trial in self.trials],
            },
            arrays=arrays,
            attachments={
                "trials.csv": csv_bytes(listing.header, listing.rows),
                "extracted.txt": f"{self.program}\n".encode(),
            },
        )

    @classmethod
    def from_run(cls, run: Run) -> Self:
        """The inverse of `to_run`."""
        task_spec, trials = TaskSpec.from_table(run.data["habitat"]), []
        for record, table in zip(run.data["trials"], run.data["models"], strict=True):
            arrays = _under(f"{record['trial']}/", run.arrays)
            model = TrainedModel._restore(task_spec, table, arrays)
            scores = {name: record[name] for name in _SCORES}
            trials.append(Trial(**scores, model=model, curves=_under("curve ", arrays)))
        return cls(run.settings, run.seed or 0, trials)

    def __repr__(self) -> str:
        task = self.settings["task"]
        return f"<Training on {task}: {self.solved} of {len(self.trials)} solved>"

    def _assembly(
        self, alphabet: Sequence[str] | None, length: int | None, max_ticks: int | None
    ) -> Assembly:
        return self.best.model._assembly(alphabet, length, max_ticks)

    def _stalled(self, trial: Trial) -> bool:
        if trial.model.fits or not trial.curves:
            return False
        return bool(stalled_for(trial.curves["train_reward"], self.settings["epochs"]))

    def _listing(self) -> Listing:
        names = ("trial", "train_reward", "test_reward", "test_accuracy", "solved", "episodes")
        rows = [[record[name] for name in names] for record in self.records()]
        return Listing("Trials", [name.replace("_", " ") for name in names], rows)


def _under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}
