"""Checkpoints: a run folder for each trial, which only the same training can resume."""

import hashlib
import json
from pathlib import Path

import attrs

from glasswork.core.errors import InputError
from glasswork.core.files import AnyPath
from glasswork.core.runs import Run, check_writable, load_run, plain, save_run
from glasswork.nvm.reinforce.trials.experiment import Experiment


class Checkpoints:
    """With no folder, nothing is kept."""

    def __init__(self, folder: AnyPath | None, experiment: Experiment) -> None:
        self.folder = None if folder is None else Path(folder)
        if self.folder is not None:
            check_writable(self._path(0), overwrite=True)
            self.identity = _identity(experiment)

    def load(self, trial: int) -> Run | None:
        """The trial's latest checkpoint, if it has one."""
        if self.folder is None or not self._path(trial).exists():
            return None
        run = load_run(self._path(trial), "nvm.checkpoint")
        if changed := [name for name, v in self.identity.items() if run.settings.get(name) != v]:
            raise InputError(
                f"{self.folder} holds checkpoints of a run that differs in: {', '.join(changed)}; "
                "repeat that run's options, or delete the folder"
            )
        return run

    def save(self, trial: int, run: Run) -> None:
        """Replace the trial's checkpoint."""
        if self.folder is not None:
            save_run(self._path(trial), attrs.evolve(run, settings=self.identity), overwrite=True)

    def _path(self, trial: int) -> Path:
        return Path(self.folder or "") / f"trial-{trial + 1}"


def _identity(experiment: Experiment) -> dict[str, object]:
    """All that a trial's outcome depends on. A reward function is known by its name alone."""
    task = experiment.task
    reward = getattr(task.reward, "__qualname__", None) or type(task.reward).__qualname__
    parts = [
        task.machine.to_table(),
        task.alphabet,
        len(task.examples),
        task.test is None,
        task.ordered,
    ]
    digest = hashlib.sha256(json.dumps(plain(parts)).encode() + experiment.rows.tobytes())
    for array in experiment.start._arrays().values() if experiment.start else ():
        digest.update(array.tobytes())
    return attrs.asdict(experiment.settings) | {
        "seed": experiment.seed,
        "task": digest.hexdigest(),
        "reward": reward if callable(task.reward) else task.reward,
    }
