"""What every learner is given, and what it gives back.

A learner is a generator function. It yields each program worth considering, and between those it
yields the `Work` that it has done, so that the portfolio can schedule another learner.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, Protocol

import attrs

from glasswork.nvm.examples.pairs import Pair
from glasswork.nvm.examples.style import Side, Style
from glasswork.nvm.examples.tasks import task_of
from glasswork.nvm.machine.description import Machine
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.terms.task import Task


@attrs.define(slots=False)
class Request:
    """The examples to learn from, shortest input first and without repeats.

    A program may miss `errors` of them. `unlabelled` are inputs that it will be run on. `machine`
    is the user's own, if they gave one. At the `deadline`, a value of `time.monotonic`, work that
    cannot be paused should be dropped. `using` is the source text of the user's own functions.

    `pairs` hold symbols if `style.symbols`, and otherwise arguments and a result.
    """

    pairs: Sequence[Pair]
    style: Style = attrs.Factory(Style)
    errors: int = 0
    seed: int = 0
    unlabelled: Sequence[Side] = ()
    machine: Machine | None = None
    graded: bool = True
    deadline: float = float("inf")
    using: str = ""

    @cached_property
    def task(self) -> Task:
        """The same examples in the same order, as typed arguments and results."""
        return task_of(self.pairs, self.style)

    @contextmanager
    def compiling(self) -> Iterator[None]:
        """Keep Numba's compiling out of the time limit. It happens once, and cannot be cut."""
        from numba.core.event import install_timer

        def postpone(seconds: float) -> None:
            self.deadline += seconds

        with install_timer("numba:compile", postpone):
            yield


class Work(NamedTuple):
    """The work since the last report, as the `seconds` that it takes on a typical machine.

    It is worked out from counts and never from a clock, so that results repeat anywhere.
    """

    seconds: float


class GaveUp(Exception):
    """The learner does not apply, or has no more to try. The message tells the user why."""


class Learner(Protocol):
    """Yields often, about every tenth of a second, and does cheap work before slow imports."""

    def __call__(self, request: Request, /) -> Iterator[Found | Work]: ...
