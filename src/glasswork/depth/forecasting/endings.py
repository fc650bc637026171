"""Where each mode ends, if something holds it short of its singular value for good.

Three things can: weight decay, a layer with fewer units than there are modes, and a schedule whose
rates have a finite sum.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glasswork.depth.forecasting import decay
from glasswork.depth.forecasting.course import Course, follow, learned_loss, most_steps
from glasswork.depth.methods.problem import Problem

if TYPE_CHECKING:
    from jaxtyping import Float

_TIE = 1e-6  # Modes that are worth the same to within this share compete for the last unit.
_HALTED = 1e-6  # At this share of its rate, a schedule has ended learning.


class Ending(NamedTuple):
    """The share of its singular value at which each mode ends, NaN if unknown, and why."""

    shares: Float[np.ndarray, " modes"] | None
    notes: list[str]


def ending(problem: Problem, rate: float, course: Course) -> Ending:
    """The end of the learning of which `course` is the beginning."""
    if problem.schedule and (spent := problem.schedule.spent) is not None:
        steps = len(course.loss) - 1
        if steps < spent and not course.complete:
            if spent > max(most_steps(problem), 4 * steps):
                return Ending(None, [])
            course = follow(problem, rate, spent, np.inf)
        if not (course.complete or course.loss[-1] <= learned_loss(problem)):
            note = f"The schedule takes the rate to zero: nothing changes after step {spent:,}."
            return Ending(course.strengths[-1] / problem.meter.modes.s, [note])
    shares = decay.final_shares(problem, (course.strengths[-1], course.method.parameters().weights))
    notes, room = decay.decay_notes(problem, shares), min(problem.widths)
    if room >= len(problem.meter.modes) or not problem.linear:
        return Ending(shares, notes)
    narrow = _through_the_narrowest_layer(problem, course)
    if narrow is not None and shares is not None:
        narrow[:room] = shares[:room]
    note = (
        f"The narrowest layer has {room} unit{'s' * (room > 1)}, so the network can never hold "
        f"more than {room} of the {len(problem.meter.modes)} modes. Widen it to learn the others."
    )
    return Ending(shares if narrow is None else narrow, [*notes, note])


def way_on(problem: Problem, steps: int) -> str:
    """What to do about learning that is not complete after so many steps."""
    if problem.rate_at(1.0, steps) < _HALTED:
        return "the schedule has taken the rate to nearly zero, so let it fall more slowly"
    return "ask for more with --steps"


def _through_the_narrowest_layer(
    problem: Problem, course: Course
) -> Float[np.ndarray, " modes"] | None:
    """The shares at rest. With white inputs they are known beforehand: the strongest modes win."""
    modes, room, moments = problem.meter.modes, min(problem.widths), problem.meter.moments
    if (
        problem.one_map
        and moments.white_variance
        and modes.s[room] < (1 - _TIE) * modes.s[room - 1]
    ):
        return None if problem.optimizer.kind == "adamw" else 1.0 * (np.arange(len(modes)) < room)
    if course.complete or course.loss[-1] <= learned_loss(problem):
        return course.strengths[-1] / modes.s
    return None
