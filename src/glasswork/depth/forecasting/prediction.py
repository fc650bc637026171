"""Predicting full-batch learning in a linear network, exactly and without running it on rows."""

from __future__ import annotations

from typing import Any, Unpack

import attrs
import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError, check_limit
from glasswork.core.progress import Progress, silent
from glasswork.depth.data.arrays import check_count, check_positive
from glasswork.depth.data.dataset import Dataset, as_dataset
from glasswork.depth.data.held_out import HeldOut, with_held_out
from glasswork.depth.data.modes import Modes
from glasswork.depth.data.strengths import check_modes
from glasswork.depth.forecasting import decay, stability
from glasswork.depth.forecasting.assumptions import check_assumptions, formula_times, tie_notes
from glasswork.depth.forecasting.endings import ending, remedy
from glasswork.depth.forecasting.forecast import Forecast
from glasswork.depth.forecasting.trajectory import Goal, Trajectory, follow, learned, most_steps
from glasswork.depth.methods.optimised import Optimised
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.gates import Gates, as_gating, gated_activation
from glasswork.depth.networks.initialisation import Start
from glasswork.depth.networks.models import as_model
from glasswork.depth.networks.optimizers import Optimizer, OptimizerSettings, as_optimizer
from glasswork.depth.networks.parameters import Biases, starting_network
from glasswork.depth.networks.schedules import Factor, as_schedule
from glasswork.depth.results.curves import MAX_RECORD
from glasswork.depth.results.generalisation import on_unseen_cells
from glasswork.depth.results.network import GIVEN, data_settings, start_settings


def predict(
    x: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    weights: Start = None,
    *,
    rate: float | None = None,
    steps: int | None = None,
    until: float | None = None,
    optimizer: str | Optimizer = "sgd",
    schedule: str | Factor | None = None,
    biases: Biases = False,
    activation: str | None = None,
    test: HeldOut = None,
    gates: Gates = None,
    modes: Modes | None = None,
    progress: Progress = silent,
    **settings: Unpack[OptimizerSettings],
) -> Forecast:
    """Forecast full-batch learning on the loss (1/2P) Σ ‖y − W_D ⋯ W₁x‖².

    The gradient depends on the data only through Σx = E[xxᵀ] and Σyx = E[yxᵀ]. The forecast
    follows it step by step, so it is exact, and a step's cost does not depend on the P rows.

    Args:
        x: The inputs, one sample a row, or a `Dataset`, which holds the targets too. A data frame
            without `y` is a table of items by features.
        y: The targets.
        weights: The initial matrices [W₁, …, W_D], each (out, in), or an `Init`. Or your own
            model, with its biases: a PyTorch `Sequential` or state dict, or Flax parameters.
        rate: The learning rate. For SGD the default is a tenth of plain descent's stable rate,
            whatever the momentum. For Adam and AdamW it is 0.001.
        steps: The number of steps. By default the forecast ends when every mode is learned, or
            after a few seconds' work, in which case it says so.
        until: End soon after the training loss falls to this.
        optimizer: "sgd", "adam", "adamw" or an `Optimizer`, with the meanings of `torch.optim`.
        schedule: A factor on the rate: "step:STEPS,GAMMA", "exponential:GAMMA", "cosine",
            "cosine:STEPS", "linear:START,END,STEPS" or "warmup:STEPS", several of these joined by
            "+", or a function of the step, counting from 0.
        biases: True for biases that start at zero, or a vector for each layer.
        activation: That of the hidden units, "linear" or "relu". The default is a module's own,
            and linear for matrices. Flax parameters and most state dicts do not hold it, and
            need it named.
        test: Held-out data: a pair (x, y), a `Dataset`, or a share of the data to `split` off.
        gates: Gates that multiply the hidden units. "relu" refreshes them at every step, on all
            the rows, as ReLU units do. The others stay fixed: a (samples, units) matrix a layer,
            a function from inputs to such a list, or "initial" for a ReLU network's first.
        modes: With masked cells, the modes to measure, such as an earlier result's. By default
            they are those of the data with the last step's predictions in its masked cells.
        progress: Called now and then with the share of the work done.
        **settings: `momentum`, `nesterov`, `weight_decay`, `betas` and `eps`, as in `Optimizer`.

    Returns:
        The loss and the modes' strengths at steps 0 to N, and the last weights.

    Raises:
        InputError: If the rate diverges. The message names one that does not.

    Examples:
        >>> start = [[[0.1]], [[0.1]]]
        >>> forecast = predict([[1.0]], [[3.0]], start, rate=0.01, steps=500)
        >>> forecast.method, round(float(forecast.half_times[0]))
        ('decoupled modes', 96)
        >>> faster = predict([[1.0]], [[3.0]], start, rate=0.01, steps=500, momentum=0.9)
        >>> round(float(faster.half_times[0]))
        23
    """
    data, chosen = as_dataset(x, y), as_optimizer(optimizer, settings, predict)
    check_run(data, rate, steps)
    if until is not None:
        check_positive("the loss to stop at", until, zero=True)
    timing = as_schedule(schedule, steps)
    data, held_out = with_held_out(data, test)
    check_modes(modes, data)
    start, activation = starting_network(data, weights, biases, gated_activation(gates, activation))
    if activation == "tanh":
        model = as_model(weights)
        culprit = f"layer {model.witness}" if model and model.witness else "a tanh network"
        raise InputError(f"{culprit} has no forecast; depth simulate trains it")
    gating = as_gating(gates, start, data, held_out)
    units = "linear" if gating else activation
    problem = Problem(data, start, held_out, chosen, timing, gating, modes, units)
    return forecast_of(problem, rate, steps, until, start_settings(weights), progress)


def check_run(data: Dataset, rate: float | None, steps: int | None) -> None:
    """Refuse a rate or a length that cannot be used, before any work."""
    if rate is not None:
        check_positive("the rate", rate)
    if steps is not None:
        check_count("the number of steps", steps, least=0)
        modes = min(len(data), data.x.shape[1], data.y.shape[1])
        check_limit("the number of steps times modes", steps * modes, MAX_RECORD)


def forecast_of(
    problem: Problem,
    rate: float | None,
    steps: int | None,
    until: float | None = None,
    origin: dict[str, Any] | None = None,
    progress: Progress = silent,
) -> Forecast:
    """`predict`, for a problem that is already checked. `origin` describes the initial weights."""
    data, moments, widths = problem.data, problem.meter.moments, problem.widths
    stable, usual = stability.rates(problem)
    rate = usual() if rate is None else float(rate)
    most = most_steps(problem) if steps is None else steps
    run = follow(problem, rate, most, stable, _goal(problem, steps, until), progress)
    final = run.method.parameters()
    last = best = problem.predictor(final)
    if isinstance(run.method, Optimised) and run.method.best:
        best = problem.predictor(run.method.best)
    if data.masked and problem.modes is None:  # Only now are the modes known, so go again.
        problem = attrs.evolve(problem, modes=problem.meter.completed(last))
        again = follow(problem, rate, len(run.loss) - 1, stable, progress=progress)
        run = run._replace(strengths=again.strengths)
    converged = run.complete and until is None  # To reach `until` says nothing of the end.
    shares, reasons = ending(problem, rate, run._replace(complete=converged))
    least = moments.least_loss(min(widths)) if problem.one_map else None
    notes = [*data.notes, *tie_notes(problem.meter.modes), *reasons]
    if rate > stable:
        notes.append(
            f"The rate is above the largest stable rate, about {stable:.6g}, so the loss may "
            "oscillate or diverge before learning is complete."
        )
    formula, times = formula_times(problem)
    decayed = decay.final_shares(problem, (run.strengths[-1], final.weights))
    complete = run.complete or decay.have_settled(problem, run.strengths, decayed)
    return Forecast(
        modes=problem.meter.modes,
        rate=rate,
        optimizer=problem.optimizer,
        steps=np.arange(len(run.loss)),
        loss=run.loss,
        strengths=run.strengths,
        change_steps=run.change_steps,
        changes=run.changes,
        initial=problem.start.weights,
        weights=final.weights,
        biases=list(final.biases),
        settings=data_settings(data) | (origin or {"init": GIVEN}) | problem.settings(),
        notes=notes,
        failures=[] if complete or steps is not None else [_unfinished(problem, run, least)],
        method=run.method.name,
        assumptions=check_assumptions(problem) | {"stable rate": rate <= stable},
        stable_rate=stable,
        least_loss=least,
        final_shares=shares,
        formula=formula,
        formula_half_times=times / rate,
        test_loss=run.test_loss,
        **on_unseen_cells(problem.meter, problem.test, last, best),
    )


def _goal(problem: Problem, steps: int | None, until: float | None) -> Goal | None:
    if until is not None:
        return lambda loss, _: bool(loss.min() <= until)
    return learned(problem) if steps is None else None


def _unfinished(problem: Problem, run: Trajectory, least: float | None) -> str:
    note = f"Learning is not complete after {len(run.loss) - 1:,} steps"
    if least is not None and not problem.optimizer.weight_decay:
        note += f": the loss is {run.loss[-1]:.4g}, and could be {least:.4g}"
    note += f"; {remedy(problem, len(run.loss) - 1)}."
    if problem.meter.moments.white_variance is None:
        note += " Inputs of unequal variance are slow to learn, and --whiten evens them."
    if len(problem.start.weights) > 2:
        note += " In a deep network the start matters greatly: see depth advise."
    return note
