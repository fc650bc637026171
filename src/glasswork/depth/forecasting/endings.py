"""Where each mode ends, if something holds it short of its singular value for good.

Three things can: weight decay, a layer with fewer units than there are modes, and a schedule whose
rates have a finite sum.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glasswork.depth.forecasting import decay
from glasswork.depth.forecasting.trajectory import Trajectory, follow, learned_loss, most_steps
from glasswork.depth.methods.problem import Problem

if TYPE_CHECKING:
    from jaxtyping import Float

_HALTED = 1e-6  # At this share of its rate, a schedule has ended learning.


class Ending(NamedTuple):
    """The share of its singular value at which each mode ends, NaN if unknown, and why."""

    shares: Float[np.ndarray, " modes"] | None
    notes: list[str]


def ending(problem: Problem, rate: float, run: Trajectory) -> Ending:
    """The end of the learning of which `run` is the beginning."""
    if problem.schedule and (spent := problem.schedule.spent) is not None:
        steps = len(run.loss) - 1
        if steps < spent and not run.complete:
            if spent > max(most_steps(problem), 4 * steps):
                return Ending(None, [])
            run = follow(problem, rate, spent, np.inf)
        if not _converged(problem, run):
            note = f"The schedule takes the rate to zero: nothing changes after step {spent:,}."
            return Ending(run.strengths[-1] / problem.meter.modes.s, [note])
    end = run.strengths[-1], run.method.parameters().weights
    shares = None if decay.coupling(problem) else decay.final_shares(problem, end)
    notes, room = decay.decay_notes(problem, shares), min(problem.widths)
    modes = problem.meter.modes
    if narrow := problem.linear and room < len(modes):
        notes.append(
            f"The narrowest layer has {room} unit{'s' * (room > 1)}, so the network can never hold "
            f"more than {room} of the {len(modes)} modes. Widen it to learn the others."
        )
        if not problem.optimizer.weight_decay and decay.strongest_fit(problem):
            shares = np.ones(len(modes))
    if shares is not None:
        shares[room:] = 0
    elif (narrow or decay.is_penalised(problem)) and _converged(problem, run):
        shares = run.strengths[-1] / modes.s
    return Ending(shares, notes)


def remedy(problem: Problem, steps: int) -> str:
    """What to do about learning that is not complete after so many steps."""
    if problem.rate_at(1.0, steps) < _HALTED:
        return "the schedule has taken the rate to nearly zero, so let it fall more slowly"
    return "ask for more with --steps"


def _converged(problem: Problem, run: Trajectory) -> bool:
    return run.complete or bool(run.loss[-1] <= learned_loss(problem))
