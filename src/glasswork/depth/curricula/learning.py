"""Following one network through a sequence of tasks, from each task's correlations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, cycle, islice, repeat
from typing import Unpack

import attrs
import numpy as np

from glasswork.core.errors import check_limit
from glasswork.core.progress import Progress, silent
from glasswork.depth.curricula.curriculum import Curriculum, TaskCurves, loss_share
from glasswork.depth.curricula.phases import Phases, as_phases, trained_in
from glasswork.depth.curricula.tasks import Task, Tasks, named_data, share_units, with_reversals
from glasswork.depth.data.arrays import Array, check_count, check_positive
from glasswork.depth.forecasting import stability
from glasswork.depth.forecasting.trajectory import steps_needed
from glasswork.depth.methods.gradients import Evaluation, choose_gradient
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.initialisation import Start
from glasswork.depth.networks.optimizers import Optimizer, OptimizerSettings, Updater, as_optimizer
from glasswork.depth.networks.parameters import Biases, Parameters, starting_network
from glasswork.depth.networks.schedules import Factor, as_schedule
from glasswork.depth.results.curves import LEARNED, MAX_RECORD, time_within
from glasswork.depth.results.network import start_settings

Learners = Mapping[str, tuple[Task, Problem]]


def curriculum(
    tasks: Tasks,
    phases: Phases | None = None,
    weights: Start = None,
    *,
    rate: float | None = None,
    steps: int | None = None,
    optimizer: str | Optimizer = "sgd",
    schedule: str | Factor | None = None,
    biases: Biases = False,
    activation: str | None = None,
    progress: Progress = silent,
    **settings: Unpack[OptimizerSettings],
) -> Curriculum:
    """Forecast one network through a sequence of tasks, as one training loop would run it.

    The optimiser's averages and the schedule run on from one phase to the next. Every task is
    measured at every step, so one that no phase names shows pure transfer.

    Args:
        tasks: A dict or a list of tasks, each a `Dataset`, a pair (x, y) or a frame of items. If
            all name their columns, a name is one unit, and a task leaves the other units alone.
        phases: Text such as "A:200, B:200", or a list such as [("A", 200), ("B", 200)]. A task
            goes by its name or its number from 1. "A/B" interleaves two tasks, a step each in
            turn. "A+B" descends their mean loss, and "-A" reverses A by negating its targets. The
            default is each task in turn, and then the first again.
        weights: As in `predict`. An `Init` takes its scale and its modes from the first task.
        rate: The learning rate. The default is the lowest of those that `predict` would take.
        steps: The length of a phase that gives none. The default is what the slowest task needs.
        optimizer: As in `predict`.
        schedule: As in `predict`, over all the phases.
        biases: As in `predict`.
        activation: As in `predict`, or "tanh". Nonlinear units cost as much as training does.
        progress: Called now and then with the share of the work done.
        **settings: `momentum`, `nesterov`, `weight_decay`, `betas` and `eps`, as in `Optimizer`.

    Returns:
        Each task's curves, with its learning, forgetting and savings in each phase.

    Examples:
        >>> x = np.eye(2)
        >>> run = curriculum({"A": (x, [2, 0]), "B": (x, [0, 2])}, "A:300, B:300, A:300")
        >>> run["A"].forgetting[:, 0].round(2).tolist()
        [nan, 1.0, nan]
    """
    given, chosen = named_data(tasks), as_optimizer(optimizer, settings, curriculum)
    order = as_phases(phases, [*given])
    if rate is not None:
        check_positive("the rate", rate)
    if steps is not None:
        check_count("the number of steps", steps)
    shared, whole = share_units(with_reversals(given, order))
    start, activation = starting_network(whole, weights, biases, activation)
    problems = {
        name: Problem(task.data, task.part(start), optimizer=chosen, activation=activation)
        for name, task in shared.items()
    }
    trained = [problems[name] for name in trained_in(order)]
    limits = [stability.rates(problem) for problem in trained]
    rate = min(usual() for _, usual in limits) if rate is None else float(rate)
    stable = min(limit for limit, _ in limits)
    if steps is None and not all(phase.steps for phase in order):
        steps = max(steps_needed(problem, rate, stable) for problem in trained)
    lengths = [phase.steps or steps or 0 for phase in order]
    check_count("the number of steps", total := sum(lengths))
    modes = sum(len(problem.meter.modes) + 1 for problem in problems.values())
    check_limit("the number of steps times modes", total * modes, MAX_RECORD)
    timing = as_schedule(schedule, total)
    learners = {k: (shared[k], attrs.evolve(p, schedule=timing)) for k, p in problems.items()}
    turns = [*chain(*(islice(cycle(p.turns), n) for p, n in zip(order, lengths, strict=True)))]

    def run(rate: float) -> tuple[Parameters, list[list[tuple[float, Array]]]] | None:
        now, records = start.copy(), []
        for step, states in enumerate(_steps(learners, now, turns, rate)):
            records.append([state[:2] for state in states.values()])
            if step % 100 == 0:
                progress(step / total, f"step {step:,}")
        return (now, records) if len(records) > total else None

    if (outcome := run(rate)) is None:
        raise stability.divergence(rate, total, stable, run)
    final, records = outcome
    bounds = np.cumsum([0, *lengths])
    curves = []
    for (name, learner), own in zip(learners.items(), zip(*records, strict=True), strict=True):
        loss, strengths = map(np.array, zip(*own, strict=True))
        taught = np.array([name in trained_in([phase]) for phase in order])
        curves.append(
            TaskCurves(
                name=name,
                modes=learner[1].meter.modes,
                loss=np.maximum(loss, 0),
                strengths=strengths,
                loss_range=_loss_range(learner[1]),
                bounds=bounds,
                trained=taught,
                alone=_alone(learner, start, rate, total if taught.any() else 0),
            )
        )
    return Curriculum(
        tasks=curves,
        phases=[phase.title for phase in order],
        rate=rate,
        optimizer=chosen,
        activation=activation,
        weights=final.weights,
        biases=list(final.biases),
        settings=start_settings(weights) | next(iter(learners.values()))[1].settings(),
        notes=[f"{name}: {note}" for name, data in given.items() for note in data.notes],
    )


def _steps(
    learners: Learners, now: Parameters, turns: Iterable[Sequence[str]], rate: float
) -> Iterator[dict[str, Evaluation]]:
    """Change `now` a turn at a time, and yield every task's state. It ends early if it diverges."""
    gradients = {name: choose_gradient(problem) for name, (_, problem) in learners.items()}
    first = next(iter(learners.values()))[1]
    updater = Updater(first.optimizer, now.arrays())

    def evaluate() -> dict[str, Evaluation]:
        return {name: gradients[name](task.part(now)) for name, (task, _) in learners.items()}

    yield (states := evaluate())
    size = sum(states[name].loss + p.data.moments.energy for name, (_, p) in learners.items())
    for step, turn in enumerate(turns):
        total = [*map(np.zeros_like, now.arrays())]
        with np.errstate(over="ignore", invalid="ignore"):
            for name in turn:
                parts = states[name].gradients(bool(now.biases))
                for whole, at, part in zip(
                    total, learners[name][0].places(now), parts, strict=True
                ):
                    whole[at] += part / len(turn)
            updater.begin_step(first.rate_at(rate, step))
            for index, gradient in enumerate(total):
                updater.update(index, gradient)
            states = evaluate()
        if not all(abs(state.loss) <= stability.BLOW_UP * size for state in states.values()):
            return
        yield states


def _loss_range(problem: Problem) -> list[float]:
    """The loss with no mode learned, and the least that this network can have."""
    moments = problem.meter.moments
    return [moments.energy / 2, moments.least_loss(min(problem.widths)) * problem.one_map]


def _alone(learner: tuple[Task, Problem], start: Parameters, rate: float, steps: int) -> Array:
    """The steps to learn each mode, and then the whole task, with no other task before it."""
    problem, shares = learner[1], []
    span, reached = _loss_range(problem), np.zeros(len(problem.meter.modes) + 1, bool)
    for states in _steps({"": learner}, start.copy(), repeat([""], steps), rate):
        shares.append(
            [*states[""].strengths / problem.meter.modes.s, loss_share(states[""].loss, span)]
        )
        reached |= np.abs(np.subtract(shares[-1], 1)) <= 1 - LEARNED
        if reached.all():
            break
    return time_within(np.arange(len(shares)), np.array(shares), 1 - LEARNED)
