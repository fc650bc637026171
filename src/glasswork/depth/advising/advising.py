"""Advice on how to start a network: the initialisation, gain and rate that were fastest."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError
from glasswork.core.progress import Progress, silent
from glasswork.depth.advising.advice import Advice
from glasswork.depth.advising.search import Runner, Search, Trial
from glasswork.depth.data.arrays import check_positive
from glasswork.depth.data.dataset import Dataset, as_dataset, check_complete
from glasswork.depth.forecasting import stability
from glasswork.depth.forecasting.prediction import check_run, predict
from glasswork.depth.forecasting.trajectory import automatic_steps, losses
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.initialisation import Init, Start
from glasswork.depth.networks.parameters import Biases, Parameters, starting_network
from glasswork.depth.networks.rules import Rule
from glasswork.depth.networks.weights import count_weights
from glasswork.depth.results.network import GIVEN
from glasswork.depth.training.simulating import simulate
from glasswork.depth.training.trainer import Trainer

_GAINS = range(-2, 5)  # Higher ones train fast but generalise badly: see the study large-gain.
_MOST_STEPS = 5000
_SAMPLE, _SAMPLED_WORK = 2000, 2e7  # Rows to simulate on, past this many rows times weights.


def advise(
    x: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    weights: Start = None,
    *,
    hidden: int | Iterable[int] | None = None,
    activation: str | None = None,
    biases: Biases = False,
    tolerance: float = 0.05,
    goal: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Advice:
    """Recommend an initialisation, gain and rate for full-batch descent on the squared loss.

    Rates and gains are tried, by forecasts for linear units and by short simulations for tanh and
    ReLU. The advice is the first to reach the goal, among those that stay there in a run five
    times as long, both at their own rate and at one 19% higher.

    Args:
        x: The inputs, one sample a row, or a `Dataset`, which holds the targets too.
        y: The targets.
        weights: Your own model or matrices, as in `predict`. The rate is then for those as they
            are, and fresh starts of the same shape are listed beside them.
        hidden: Without `weights`, the widths of the hidden layers. The default is one of 64.
        activation: "linear", "tanh" or "relu". Its default is as in `predict`.
        biases: As in `predict`.
        tolerance: The goal is to remove all but this share of the loss that a linear network of
            this shape can remove. If that is next to none, tanh and ReLU units aim at all of it.
        goal: A loss to reach instead.
        steps: The most steps to give a candidate. The default is at most 5,000.
        seed: For the candidates' weights.
        progress: Called now and then with the share of the work done.

    Returns:
        The best candidate, how near its rate is to an unstable one, and how the others did.

    Examples:
        >>> data = Dataset.of_items([[1, 1, 0], [1, 0, 1]])
        >>> advice = advise(data, hidden=[8] * 3, activation="relu")
        >>> advice.steps < 20, advice.rate < advice.unstable_rate
        (True, True)
    """
    data = as_dataset(x, y)
    if weights is not None and hidden is not None:
        raise InputError("the weights fix the hidden layers, so give only one of the two")
    if not 0 < tolerance < 1:
        raise InputError(f"the tolerance must lie between 0 and 1, not {tolerance}")
    check_run(data, None, steps)
    check_complete(data, "advice")
    recipe = Init("glorot", 64 if hidden is None else hidden, seed=seed)
    start, activation = starting_network(
        data, recipe if weights is None else weights, biases, activation
    )
    rule, problem = Rule(activation=activation), Problem(data, start)
    widths, notes = problem.widths, [*data.notes, *_whitening_notes(data)]
    rule = rule if len(widths) > 2 else Rule()
    goal = _goal(problem, rule, tolerance) if goal is None else goal
    check_positive("the goal", goal, zero=True)
    rows = _rows_to_try(problem, rule, seed)
    if rows is not data:
        notes.append(
            f"The simulations and their steps are for {len(rows):,} rows, drawn at random."
        )

    def init(kind: str, index: int) -> Init:
        """A deeper network is more sensitive to the gain. ReLU units halve a signal's power."""
        gain = 2 ** (index / (2 * math.sqrt(len(widths) - 1)) + (rule.activation == "relu") / 2)
        return Init(kind, widths[1:-1], gain=round(gain, 3), seed=seed)

    def network(kind: str, index: int) -> Parameters:
        if kind == GIVEN:
            return start
        return Parameters(init(kind, index).weights(data), [*map(np.zeros_like, start.biases)])

    fresh = ["orthogonal", "pretrained", "glorot"] if len(widths) > 2 else ["small", "orthogonal"]
    search = Search(
        lambda kind, index: _runner(Problem(rows, network(kind, index)), rule),
        dict.fromkeys(fresh, _GAINS) | {GIVEN: range(1)},
        goal,
    )
    if steps is None:
        steps = min(automatic_steps(widths, None if rule == Rule() else len(rows)), _MOST_STEPS)
    best = search.race(fresh, steps, progress)
    best = best if weights is None else search.race([GIVEN], steps, progress)

    def record(trial: Trial) -> dict[str, Any]:
        gain = 1.0 if trial.kind == GIVEN else init(trial.kind, trial.gain).gain
        needed = int(trial.steps) if trial.steps <= trial.length else None
        figures = {"rate": search.rate(trial), "steps": needed, "tried": trial.length}
        return {"init": trial.kind, "gain": gain, **figures}

    advised, chosen = record(best), network(best.kind, best.gain)
    learn: Any = predict if rule == Rule() else partial(simulate, rule=rule)
    length = best.length if advised["steps"] is None else max(2 * advised["steps"], 10)
    course = learn(
        rows, None, chosen.weights, biases=chosen.biases, rate=advised["rate"], steps=length
    )
    return Advice(
        init=None if best.kind == GIVEN else init(best.kind, best.gain),
        activation=activation,
        rate=advised["rate"],
        unstable_rate=search.unstable_rate(best),
        steps=course.steps_to(goal),
        goal=goal,
        trials=[*map(record, search.best_of_each_start(best))],
        forecast=course,
        notes=notes,
    )


def _goal(problem: Problem, rule: Rule, tolerance: float) -> float:
    moments = problem.meter.moments
    least, whole = moments.least_loss(min(problem.widths)), moments.energy / 2
    if rule != Rule() and least > (1 - tolerance) * whole:
        return tolerance * whole
    if not moments.explained.size:
        raise InputError("there is nothing to learn: the inputs are unrelated to the targets")
    return least + tolerance * (whole - least)


def _rows_to_try(problem: Problem, rule: Rule, seed: int) -> Dataset:
    """All the data, unless simulating on it would be slow."""
    data = problem.data
    cheap = rule == Rule() or len(data) * count_weights(problem.widths) <= _SAMPLED_WORK
    if cheap or len(data) <= max(_SAMPLE, data.x.shape[1]):
        return data
    x, y = data.rows(np.sort(np.random.default_rng(seed).permutation(len(data))[:_SAMPLE]))
    return Dataset(x, y, input_names=data.input_names, target_names=data.target_names)


def _runner(problem: Problem, rule: Rule) -> Runner:
    if rule == Rule():
        return Runner(stability.rates(problem)[0] / 2, partial(losses, problem))
    # These units undo a gain that would make a linear network of the same weights far sharper.
    neutral = Parameters(Init("orthogonal", problem.widths[1:-1]).weights(problem.data))
    stable = stability.rates(Problem(problem.data, neutral, activation=rule.activation))[0]
    return Runner(stable / 2, Trainer(problem, rule, None, 0).losses)


def _whitening_notes(data: Dataset) -> list[str]:
    variances = data.moments.spectrum[0][data.moments._nonzero]
    if data.moments.white_variance is not None or not variances.size:
        return []
    return [
        f"The inputs' variance differs {variances.max() / variances.min():.3g}-fold between "
        "directions, and the largest sets the rate. --whiten removes that limit."
    ]
