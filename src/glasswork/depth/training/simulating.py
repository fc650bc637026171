"""Training a network on the rows, with the exact forecasts beside it."""

from collections.abc import Sequence
from functools import partial
from typing import Unpack

import attrs
import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError
from glasswork.core.progress import Progress, silent
from glasswork.core.settings import check_type
from glasswork.depth.data.arrays import check_count
from glasswork.depth.data.dataset import Dataset, as_dataset
from glasswork.depth.data.held_out import HeldOut, with_held_out
from glasswork.depth.data.modes import Modes
from glasswork.depth.data.strengths import check_modes
from glasswork.depth.forecasting import stability
from glasswork.depth.forecasting.assumptions import check_assumptions, tie_notes
from glasswork.depth.forecasting.endings import remedy
from glasswork.depth.forecasting.forecast import Forecast
from glasswork.depth.forecasting.prediction import check_run, forecast_of
from glasswork.depth.forecasting.trajectory import learned_loss, steps_needed
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.initialisation import Start
from glasswork.depth.networks.optimizers import Optimizer, OptimizerSettings, as_optimizer
from glasswork.depth.networks.parameters import Biases, Parameters, starting_network
from glasswork.depth.networks.rules import Rule
from glasswork.depth.networks.schedules import Factor, as_schedule
from glasswork.depth.networks.weights import count_weights
from glasswork.depth.results.generalisation import on_unseen_cells
from glasswork.depth.results.network import data_settings, start_settings
from glasswork.depth.training.simulation import Simulation
from glasswork.depth.training.trainer import Diverged, Outcome, Record, Trainer

_AUTOMATIC_WORK = 1e11  # Steps times weights times the rows of one step.
_UNFORESEEN_STEPS = 2000  # For a ReLU network, which can learn where a linear one cannot.
_STILL_FALLING = 1e-3  # The share by which an unfinished loss falls in the last tenth of a run.


def simulate(
    x: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    weights: Start = None,
    *,
    rate: float | None = None,
    steps: int | None = None,
    batch: int | None = None,
    rule: Rule | None = None,
    optimizer: str | Optimizer = "sgd",
    schedule: str | Factor | None = None,
    biases: Biases = False,
    activation: str | None = None,
    test: HeldOut = None,
    modes: Modes | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **settings: Unpack[OptimizerSettings],
) -> Simulation:
    """Train a linear, tanh or ReLU network on the rows, and compare it with the forecast.

    Args:
        x: The inputs, one sample a row, or a `Dataset`, which holds the targets too.
        y: The targets.
        weights: The initial matrices [W₁, …, W_D], each (out, in), an `Init`, or your own model
            as in `predict`. A `Sequential` may have Tanh or ReLU layers.
        rate: The learning rate, whose default is found as in `predict`.
        steps: The number of steps. The default follows from what the linear network needs, within
            seconds of work.
        batch: The rows in each step, in a new random order on each pass. The default is all.
        rule: The learning rule, the activation and the loss. The default is backpropagation of
            the squared loss, with linear units unless the model has others.
        optimizer: As in `predict`.
        schedule: As in `predict`.
        biases: As in `predict`.
        activation: As in `predict`, or "tanh". A `rule` may name tanh or ReLU instead.
        test: As in `predict`.
        modes: As in `predict`.
        seed: For the batches, and for AGREL's choices.
        progress: Called now and then with the share of the work done.
        **settings: `momentum`, `nesterov`, `weight_decay`, `betas` and `eps`, as in `Optimizer`.

    Returns:
        The measured curves, with the linear forecast and, for ReLU units, the gated forecast.

    Raises:
        InputError: If the rate diverges. The message names one that does not.

    Examples:
        >>> data = Dataset.of_items([[1, 1, 0], [1, 0, 1]])
        >>> simulate(data, steps=100, momentum=0.9).gap < 1e-12
        True
    """
    data, chosen = as_dataset(x, y), as_optimizer(optimizer, settings, simulate)
    check_run(data, rate, steps)
    check_count("the seed", seed, 2**64, least=0)
    timing = as_schedule(schedule, steps)
    data, held_out = with_held_out(data, test)
    if batch is not None:
        check_count("the batch size", batch)
        batch = batch if batch < len(data) else None
    check_modes(modes, data)
    start, rule = _network_and_rule(data, weights, biases, activation, rule)
    problem = Problem(data, start, held_out, chosen, timing, modes=modes)
    trainer = Trainer(problem, rule, batch, seed)
    rate = trainer.default_rate() if rate is None else float(rate)
    length = _automatic_steps(trainer, rate) if steps is None else steps
    outcome = _train(trainer, rate, length, progress)
    predictor = attrs.evolve(problem, activation=rule.activation).predictor
    if data.masked and modes is None:  # Only now are the modes known, so go again.
        modes = problem.meter.completed(predictor(outcome.final))
        problem = attrs.evolve(problem, modes=modes)
        trainer = Trainer(problem, rule, batch, seed)
        outcome = trainer.run(rate, length, progress)
    forecast, gated, notes = _forecasts(trainer, rate, length)
    exact = forecast if rule == Rule() and batch is None else None
    records, moves = outcome.records, [r for r in outcome.records if r.changes is not None]
    last, best = predictor(outcome.final), predictor(outcome.best)
    return Simulation(
        modes=problem.meter.modes,
        rate=rate,
        optimizer=chosen,
        steps=np.array([record.step for record in records]),
        loss=np.array([record.loss for record in records]),
        strengths=np.array([record.strengths for record in records]),
        change_steps=np.array([record.step for record in moves]),
        changes=np.array([record.changes for record in moves]),
        initial=problem.start.weights,
        weights=outcome.final.weights,
        biases=list(outcome.final.biases),
        settings=data_settings(data) | start_settings(weights) | problem.settings(),
        final_shares=exact.final_shares if exact else None,
        assumptions=_assumptions(trainer, rate),
        notes=notes,
        failures=_surged(trainer, records)
        or (_unfinished(trainer, records) if steps is None else []),
        rule=rule,
        batch=batch,
        seed=seed,
        forecast=forecast,
        gated=gated,
        test_loss=None if held_out is None else np.array([r.test_loss for r in records]),
        **on_unseen_cells(problem.meter, held_out if rule.loss == "squared" else None, last, best),
    )


def _network_and_rule(
    data: Dataset, weights: Start, biases: Biases, activation: str | None, rule: Rule | None
) -> tuple[Parameters, Rule]:
    """A rule is linear by default, so that does not name the activation of a user's weights."""
    if rule is not None:
        check_type(rule, Rule, "depth.Rule")
    if not isinstance(rule, Rule | None):
        raise InputError('give the rule as a Rule, as in rule=depth.Rule("agrel")')
    ruled = rule.activation if rule and rule.activation != "linear" else None
    start, units = starting_network(data, weights, biases, activation or ruled)
    if rule and rule.activation != units and (ruled or not activation):
        raise InputError(f"the hidden units are {units}, so give the rule activation={units!r}")
    return start, attrs.evolve(rule or Rule(), activation=units)


def _train(trainer: Trainer, rate: float, steps: int, progress: Progress) -> Outcome:
    try:
        return trainer.run(rate, steps, progress)
    except Diverged as failure:
        length = min(steps, 4 * failure.step) + 100
        tried = partial(trainer.losses, steps=length, until=-np.inf, surge=stability.BLOW_UP)
        raise stability.divergence(rate, failure.step, trainer.stable_rate, tried) from None


def _forecasts(
    trainer: Trainer, rate: float, steps: int
) -> tuple[Forecast | None, Forecast | None, list[str]]:
    """The linear and the gated forecast where they exist, and the simulation's notes."""
    problem, rule = trainer.problem, trainer.rule
    notes = [*problem.data.notes, *tie_notes(problem.meter.modes)]

    def attempt(name: str, activation: str) -> Forecast | None:
        try:
            return forecast_of(attrs.evolve(problem, activation=activation), rate, steps)
        except InputError as error:
            notes.append(f"There is no {name} forecast, because in a {name} network {error}.")
            return None

    if rule.loss != "squared":
        return None, None, notes
    forecast, gated = attempt("linear", "linear"), None
    if forecast and rule.activation == "linear":
        notes += [note for note in forecast.notes if note not in notes]
    if forecast and (trainer.batch or rule != Rule()):
        notes.append("The forecast is for full-batch learning in a linear network.")
    if rule.activation == "relu" and len(problem.widths) > 2:
        if trainer.batch and steps * _work(problem, len(problem.data)) > _AUTOMATIC_WORK:
            notes.append("There is no gated forecast: it would cost as much as full batches do.")
        else:
            gated = attempt("gated", "relu")
    return forecast, gated, notes


def _assumptions(trainer: Trainer, rate: float) -> dict[str, bool]:
    rule = trainer.rule
    return check_assumptions(trainer.problem) | {
        "linear units": rule.activation == "linear",
        "squared loss": rule.loss == "squared",
        "exact gradient": rule.kind == "gradient",
        "full batch": trainer.batch is None,
        "stable rate": rate <= trainer.stable_rate,
    }


def _work(problem: Problem, rows: int) -> int:
    return count_weights(problem.widths) * rows


def _automatic_steps(trainer: Trainer, rate: float) -> int:
    """As long as the linear network needs, or longer for other rules, within seconds of work."""
    problem, rule = trainer.problem, trainer.rule
    work = _work(problem, trainer.batch or len(problem.data))
    work *= 10 if rule.kind == "generec" else 1
    most = max(10, int(float(f"{_AUTOMATIC_WORK / work:.1g}")))
    if most <= 200 or rate > trainer.stable_rate:
        return min(most, 1000)
    linear = attrs.evolve(problem, test=None)
    needed = steps_needed(linear, rate, trainer.stable_rate)
    if rule.activation == "relu":
        return min(most, max(4 * needed, _UNFORESEEN_STEPS))
    return min(most, needed if rule == Rule() else 4 * needed)


def _surged(trainer: Trainer, records: Sequence[Record]) -> list[str]:
    """Units that saturate or switch off can keep a run finite at a rate that is far too large."""
    peak = max(records, key=lambda record: record.loss)
    if peak.loss <= stability.SURGE * (records[0].loss + trainer.data.moments.energy):
        return []
    return [
        f"The rate is too large: the loss surged to {peak.loss:.3g} at step {peak.step:,}, so the "
        "half-times mean little. Lower it, or leave it to the default."
    ]


def _unfinished(trainer: Trainer, records: Sequence[Record]) -> list[str]:
    """Say so if the loss is above its least value or, where that is unknown, may yet fall."""
    problem, last = trainer.problem, records[-1]
    loss, decay = np.array([record.loss for record in records]), problem.optimizer.weight_decay
    if trainer.rule == Rule() and problem.one_map and not decay:
        unfinished = loss.min() > learned_loss(problem) * (1 + 1e-6)
    else:
        fall = loss[-1 - len(loss) // 10] - loss[-1]
        waiting = last.strengths < problem.meter.modes.s / 2
        on_plateau = waiting.any() if min(problem.widths) >= len(waiting) else waiting.all()
        unfinished = fall > max(_STILL_FALLING * loss[-1], 1e-5 * loss[0])
        unfinished |= on_plateau and not decay
    note = f"Learning is not complete after {last.step:,} steps; {remedy(problem, last.step)}."
    return [note] if unfinished else []
