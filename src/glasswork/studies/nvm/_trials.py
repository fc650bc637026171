"""What the studies of the NVM-RL paper share: running its learner, and reading its curves.

The authors' code drew the figures, so they use the preset `authors`. Table I is the paper's text.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from glasswork.nvm import Training, train
from glasswork.nvm.reinforce.tasks import Task, paper_task
from glasswork.report.canvas import canvas, png
from glasswork.report.training import draw_trials
from glasswork.studies.catalogue import Request
from glasswork.studies.nvm._criteria import EFFECTIVE

PUBLISHED_TRIALS, _QUICK_TRIALS = 30, 5
DURATIONS = (3, 4, 5, 6)
ECHO_PLATEAU = (
    "At T = 5, trials first learn to pass the symbol back and forth between the layers in and out. "
    "The three scored ticks then show it once for one input position, and twice for the other, "
    "which earns 0.5, and some trials need more than 200 epochs to leave that plateau. With two "
    "scored ticks, as at T = 4, the same gates are a solution."
)

Job = tuple[Task, dict[str, Any]]
task = partial(paper_task, preset="authors")


def run(request: Request, jobs: Sequence[Job], trials: int = PUBLISHED_TRIALS) -> list[Training]:
    """Train on each task with its settings."""
    results = []
    for place, (chosen, settings) in enumerate(jobs):

        def tell(done: float, status: str, place: int = place, name: str = chosen.name) -> None:
            request.progress((place + done) / len(jobs), f"{name}, {status}")

        folder = request.checkpoints and request.checkpoints / f"{place + 1}-{chosen.name}"
        options: dict[str, Any] = {"trials": trials, "seed": request.seed, "checkpoints": folder}
        results.append(train(chosen, progress=tell, **options, **settings))
    return results


def run_long(request: Request, *names: str) -> list[Training]:
    """For studies of key-value and reverse, whose quick size has fewer trials and episodes."""
    if request.full:
        return run(request, [(task(name), {}) for name in names])
    smaller = {"key-value": {"episodes": 1000, "epochs": 300}, "reverse": {"episodes": 1000}}
    return run(request, [(task(name), smaller.get(name, {})) for name in names], _QUICK_TRIALS)


def echoes(request: Request) -> dict[int, Training]:
    """Echo at each duration."""
    jobs: list[Job] = [(task("echo", duration=ticks), {}) for ticks in DURATIONS]
    return dict(zip(DURATIONS, run(request, jobs), strict=True))


def size(training: Training) -> dict[str, Any]:
    """For a study's settings."""
    return {"trials": len(training.trials), "preset": "authors"} | {
        k: training.settings[k] for k in ("epochs", "episodes")
    }


def curve(training: Training, name: str) -> np.ndarray:
    """(trials, epochs)."""
    return np.array([trial.curves[name] for trial in training.trials], float)


def finals(training: Training) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's last training reward, and its last test reward."""
    rewards = np.array([(trial.train_reward, trial.test_reward) for trial in training.trials])
    return rewards[:, 0], rewards[:, 1]


def overfitting(training: Training) -> float:
    """Mean training reward less mean test reward, at the end."""
    train_reward, test_reward = finals(training)
    return float(train_reward.mean() - test_reward.mean())


def rise(rewards: np.ndarray) -> int:
    """The first epoch at which a curve passes `EFFECTIVE`, or one past the last."""
    return int(np.append(rewards > EFFECTIVE, True).argmax()) + 1


def curves_and_histogram(training: Training) -> bytes:
    """The layout of Figures 5 and 6."""
    with canvas(2, size=(6, 5)) as (figure, (top, bottom)):
        draw_trials(
            top, [*curve(training, "train_reward")], f"Mean of {len(training.trials)} trials"
        )
        top.set(xlabel="Epoch", ylabel="Training reward", ylim=(0, 1.02))
        top.legend(loc="upper left")
        bottom.hist(finals(training), np.linspace(0, 1, 21), label=["Training", "Test"])
        bottom.set(xlabel="Final reward", ylabel="Trials")
        bottom.yaxis.get_major_locator().set_params(integer=True)
        bottom.legend()
        return png(figure)
