"""`train` and `fit`: checking their arguments, and choosing the learner."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from glasswork.core.errors import InputError, check_limit, needing_extras, quote
from glasswork.core.files import AnyPath
from glasswork.core.progress import Progress, silent
from glasswork.core.settings import check_choice
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.reinforce.gradient.settings import GRADIENT_LEARNERS, Settings, resolve
from glasswork.nvm.reinforce.tasks import Task, paper_task
from glasswork.nvm.reinforce.trials.checkpoints import Checkpoints
from glasswork.nvm.reinforce.trials.experiment import Experiment
from glasswork.nvm.reinforce.trials.model import TrainedModel
from glasswork.nvm.reinforce.trials.results import Training, Trial
from glasswork.nvm.results.model import Model
from glasswork.nvm.synthesis.learner import Request

LEARNERS = (*GRADIENT_LEARNERS, "search")
MAX_TRIALS = 1000


def train(
    task: Task | str,
    *,
    learner: str = "reinforce",
    trials: int = 1,
    seed: int = 0,
    time_limit: float | None = None,
    checkpoints: AnyPath | None = None,
    batch: int | None = None,
    start: Model | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Training:
    """Train independent controllers by the reward that their output earns.

    The paper's learner ascends E[R] − λD (Eq. 20), where D is the variance of the gates'
    probabilities across episodes. It estimates ∇E[R] as the mean of ∇log π(gates) × (R − baseline).

    Args:
        task: A task, or the name of one of the paper's.
        learner: "reinforce" (the paper's), "ppo", "tuned" or "search".
        trials: The number of controllers.
        seed: What all their random numbers follow from.
        time_limit: Seconds for each trial.
        checkpoints: A folder to resume from. Training ends as if it had never stopped.
        batch: How many trials run side by side. By default, all on a GPU and one on a CPU.
        start: A controller or a training to go on from, on the same machine and symbols.
        progress: Called with the share that is done, and a status.
        **settings: Replacements for the learner's own, such as `epochs`, `episodes` and `rate`.

    Returns:
        Every trial's scores, curves and controller.

    Examples:
        >>> nvm.train("swap", trials=2).solved
        2
    """
    check_choice("learner", learner, LEARNERS)
    check_limit("the number of trials", trials, MAX_TRIALS)
    if trials < 1 or seed < 0 or (batch is not None and batch < 1):
        raise InputError("trials and batch must be at least 1, and the seed at least 0")
    if time_limit is not None and not time_limit > 0:
        raise InputError("the time limit must be a positive number of seconds")
    task = paper_task(task) if isinstance(task, str) else task
    if learner == "search":
        if start is not None:
            raise InputError("search has no weights, so it cannot go on from a controller")
        if unknown := set(settings) - {"epochs"}:  # So one command line serves every learner.
            raise InputError(f"search has no setting {min(unknown)}; it takes a time limit")
        experiment, used = Experiment(task, Settings(episodes=1), seed), {"learner": learner}
        done = _search(experiment, trials, time_limit, progress)
    else:
        first = None if start is None else _controller(start, task)
        settings |= _shape(first, settings) if first else {}
        experiment = Experiment(task, resolve(learner, task.settings, settings), seed, first)
        saved, used = Checkpoints(checkpoints, experiment), attrs.asdict(experiment.settings)
        with needing_extras():  # It is also slow to import.
            from glasswork.nvm.reinforce.trials.scheduling import run_trials

        seconds = time_limit or math.inf
        done = run_trials(
            experiment, trials, batch=batch, checkpoints=saved, seconds=seconds, progress=progress
        )
    reward = "function" if callable(task.reward) else task.reward
    asked = {"task": task.name, "preset": task.preset, "reward": reward, "time_limit": time_limit}
    return Training(asked | used, seed, list(done))


def fit(
    examples: Examples,
    request: Request,
    start: Model | None,
    settings: Mapping[str, Any],
    progress: Progress,
) -> TrainedModel:
    """`nvm.learn` for a recurrent controller: one trial on all the examples, until they fit."""
    if request.errors:
        raise InputError("a recurrent controller takes every example as right; leave out --errors")
    reward = "dense" if request.graded else "exact"
    task = Task(examples.pairs, test=(), name="examples", reward=reward, style=examples.style)
    task = attrs.evolve(task, machine=request.machine or task.machine)
    options = {name: settings[name] for name in ("learner", "time_limit")}
    options |= {"stop_early": True, "test_curve": False}
    if settings["learner"] == "reinforce":
        options["epochs"] = 2500
    return train(task, seed=request.seed, start=start, progress=progress, **options).best.model


def _controller(start: Model, task: Task) -> TrainedModel:
    """The controller to go on from, if it suits the task."""
    model = start.best.model if isinstance(start, Training) else start
    if not isinstance(model, TrainedModel) or model.source:
        raise InputError("training can go on only from a recurrent controller that reward trained")
    if model.machine != task.machine:
        raise InputError("the saved controller is for another machine than this task's")
    if model.task_spec.alphabet != task.alphabet:
        known, needed = (" ".join(each[1:]) for each in (model.task_spec.alphabet, task.alphabet))
        raise InputError(f"the saved controller is for {quote(known)}, not for {quote(needed)}")
    return model


def _shape(model: TrainedModel, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that a controller fixes."""
    activation = "relu" if model.controller.relu else "tanh"
    shape = {"hidden": len(model.controller.bias), "activation": activation}
    for name, value in shape.items():
        if settings.get(name, value) != value:
            raise InputError(f"the saved controller has {name}={value}, which cannot change")
    return shape


def _search(
    experiment: Experiment, trials: int, seconds: float | None, progress: Progress
) -> Iterator[Trial]:
    from glasswork.nvm.reinforce.trials.searching import (  # Numba is slow to import.
        SECONDS,
        search_trial,
    )

    for number in range(trials):

        def tell(done: float, status: str, number: int = number) -> None:
            progress((number + done) / trials, f"trial {number + 1} of {trials}, {status}")

        yield search_trial(experiment, number, seconds or SECONDS, tell)
