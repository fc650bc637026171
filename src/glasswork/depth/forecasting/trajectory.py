"""Following a method to the end of learning, and deciding where that end is."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glasswork.core.progress import Progress, silent
from glasswork.depth.data.arrays import Array
from glasswork.depth.data.moments import Moments
from glasswork.depth.forecasting import decay, stability
from glasswork.depth.methods import Method, Records, begin
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.weights import count_weights

if TYPE_CHECKING:
    from jaxtyping import Float


_AUTOMATIC_STEPS = (200, 50_000)  # The range within which the work below sets a default length.
_AUTOMATIC_WORK = 1e10  # Steps times weights times the rows that a step works on.
_AT_REST = 1e-10  # Layers whose distance from the start changes by less than this share.
Goal = Callable[[Array, Array], bool]
"""Whether learning is complete, given the loss and the strengths of the latest steps."""


class Trajectory(NamedTuple):
    """Everything that was recorded, and the method as it was left."""

    method: Method
    loss: Float[np.ndarray, " steps"]
    strengths: Float[np.ndarray, "steps modes"]
    test_loss: Float[np.ndarray, " steps"] | None
    change_steps: np.ndarray
    changes: Float[np.ndarray, "records layers"]
    complete: bool


def follow(
    problem: Problem,
    rate: float,
    steps: int,
    stable: float,
    goal: Goal | None = None,
    progress: Progress = silent,
) -> Trajectory:
    """Take `steps` steps. With a `goal`, stop once it is met or the weights have come to rest."""
    method, first = begin(problem, rate)
    records, change_steps, changes = [first], [0], [np.zeros(len(problem.start.weights))]
    ceiling, complete = stability.BLOW_UP * (first[0][0] + problem.data.moments.energy), False
    for done, record in _blocks(method, steps):
        if not (bounded := np.abs(record[0]) <= ceiling).all():
            step = change_steps[-1] + int(bounded.argmin()) + 1
            tried = partial(
                losses,
                problem,
                steps=min(steps, 4 * step) + 100,
                until=-np.inf,
                surge=stability.BLOW_UP,
            )
            raise stability.divergence(rate, step, stable, tried)
        records.append(record)
        change_steps.append(done)
        changes.append(method.changes())
        progress(done / steps, f"loss {record[0][-1]:.4g}")
        if complete := goal is not None and goal(*record[:2]):
            break
        if complete := goal is not None and _at_rest(problem, changes):
            break
    loss, strengths, *tested = map(np.concatenate, zip(*records, strict=True))
    test_loss = None if problem.test is None else np.maximum(tested[0], 0)
    moves = np.array(change_steps), np.array(changes)
    return Trajectory(method, np.maximum(loss, 0), strengths, test_loss, *moves, complete)


def steps_needed(problem: Problem, rate: float, stable: float) -> int:
    """The length of a forecast that is given none."""
    return len(follow(problem, rate, most_steps(problem), stable, learned(problem)).loss) - 1


def learned(problem: Problem) -> Goal:
    """The goal of a run of no set length: that every mode is within about 1% of its end."""
    if (shares := decay.final_shares(problem)) is not None and not decay.coupling(problem):
        return lambda _, strengths: decay.have_settled(problem, strengths, shares)
    least = learned_loss(problem)
    return lambda loss, _: bool(loss.min() <= least)


def learned_loss(problem: Problem) -> float:
    """The loss at which learning without weight decay is complete."""
    moments, rank = problem.meter.moments, min(problem.widths)
    least = moments.least_loss(rank) if problem.one_map else 0.0
    return least + _tolerance(moments, rank, least)


def most_steps(problem: Problem) -> int:
    """The most steps of a forecast that is given no length."""
    most = automatic_steps(problem.widths, None if problem.one_map else len(problem.data))
    spent = problem.schedule and problem.schedule.spent
    return min(most, spent or most)


def automatic_steps(widths: list[int], rows: int | None = None) -> int:
    """The most steps to take when none are asked for: a few seconds' work."""
    work = count_weights(widths) * (rows or min(widths[0], widths[-1])) + 30_000 * len(widths)
    return int(np.clip(float(f"{_AUTOMATIC_WORK / work:.1g}"), *_AUTOMATIC_STEPS))


def _tolerance(moments: Moments, rank: int, least: float) -> float:
    tolerance = 1e-4 * moments.explained[:rank].min(initial=moments.energy)
    if moments.white_variance is None:
        # A mode can seem learned while its part along an input of little variance is not.
        tolerance = min(tolerance, max(1e-3 * least, 1e-9 * moments.energy))
    return max(tolerance, 1e-13 * moments.energy)


def _at_rest(problem: Problem, changes: list[Float[np.ndarray, " layers"]]) -> bool:
    """Only for a problem whose least loss is not known. A plateau could pass for rest."""
    if problem.one_map and not problem.optimizer.weight_decay:
        return False
    return bool((np.abs(changes[-1] - changes[-2]) <= _AT_REST * changes[-1]).all())


def _blocks(method: Method, steps: int) -> Iterator[tuple[int, Records]]:
    """Advance in blocks that start short, so that early change and divergence are seen."""
    done = 0
    while done < steps:
        size = min(steps - done, max(16, done // 20), 2000)
        done += size
        with np.errstate(over="ignore", invalid="ignore"):
            record = method.advance(size)
        yield done, record


def losses(
    problem: Problem, rate: float, steps: int, until: float, surge: float = stability.SURGE
) -> Array | None:
    """The loss by step until soon after it falls to `until`, or None if it grows `surge`-fold."""
    method, (first, *_) = begin(problem, rate)
    curve, ceiling = [first], surge * (first[0] + problem.data.moments.energy)
    for _, (loss, *_) in _blocks(method, steps):
        if not (np.abs(loss) <= ceiling).all():
            return None
        curve.append(loss)
        if loss.min() <= until:
            break
    return np.concatenate(curve)
