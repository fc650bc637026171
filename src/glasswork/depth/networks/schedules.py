"""Rate schedules: the factor on the rate at each step, as in `torch.optim.lr_scheduler`."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from glasswork.core.errors import InputError, quote
from glasswork.core.settings import check_choice
from glasswork.depth.data.arrays import check_positive

Factor = Callable[[int], float]
_SPENT = 1e-9  # The share of all the rates that is left when a schedule counts as spent.

_SCHEDULES: dict[str, tuple[str, Callable[..., float]]] = {
    "step": ("STEPS,GAMMA", lambda k, steps, gamma: gamma ** (k // steps)),
    "exponential": ("GAMMA", lambda k, gamma: gamma**k),
    "cosine": ("STEPS", lambda k, steps: (1 + math.cos(math.pi * k / steps)) / 2),
    "linear": ("START,END,STEPS", lambda k, a, b, steps: a + (b - a) * min(k / steps, 1)),
    "warmup": ("STEPS", lambda k, steps: min((k + 1) / steps, 1)),
}


class Schedule(NamedTuple):
    """A schedule's description, and its factor for each step, counting from 0.

    If the factors are known to have a finite sum, `spent` is the step after which none counts.
    """

    name: str
    factor: Factor
    spent: int | None = None

    def rate(self, base: float, step: int) -> float:
        """The rate of the step that follows `step` earlier ones."""
        factor = self.factor(step)
        check_positive(f"the schedule's factor at step {step}", factor, zero=True)
        return base * factor


def as_schedule(schedule: str | Factor | None, steps: int | None) -> Schedule | None:
    """The schedule that an entry point was given, for a run of `steps` steps if that is known."""
    if schedule is None:
        return None
    if callable(schedule):
        return Schedule("a function of the step", schedule)
    if not isinstance(schedule, str):
        raise InputError('a schedule is text, such as "cosine", or a function of the step')
    parts = [_parse(part, steps) for part in re.split(r"\+(?=\s*[A-Za-z])", schedule)]
    spent = min((part.spent for part in parts if part.spent is not None), default=None)
    return Schedule(schedule, lambda step: math.prod(part.factor(step) for part in parts), spent)


def _parse(text: str, steps: int | None) -> Schedule:
    name, _, listed = (part.strip() for part in text.lower().partition(":"))
    check_choice("schedule", name, _SCHEDULES)
    form, formula = _SCHEDULES[name]
    if name == "cosine" and not listed:
        if steps is None:
            raise InputError("the cosine schedule needs a length: give --steps, or cosine:STEPS")
        listed = str(max(steps, 1))
    try:
        values = list(zip(form.split(","), map(float, listed.split(",")), strict=True))
    except ValueError:
        raise InputError(f"write the schedule as {name}:{form}, not {quote(text)}") from None
    for meaning, value in values:
        check_positive(f"{meaning} of {name}:{form}", value, zero=meaning in ("START", "END"))
        if meaning == "GAMMA" and value > 1:
            raise InputError(f"GAMMA of {name}:{form} must be at most 1, not {value:g}")
    numbers = [value for _, value in values]
    return Schedule(text, lambda step: formula(step, *numbers), _spent(dict(values)))


def _spent(values: dict[str, float]) -> int | None:
    if values.get("END") == 0:
        return math.ceil(values["STEPS"])
    if values.get("GAMMA", 1) < 1:
        return math.ceil(values.get("STEPS", 1) * math.ceil(math.log(_SPENT, values["GAMMA"])))
    return None
