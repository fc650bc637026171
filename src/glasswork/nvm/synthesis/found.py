"""What the program learners take and give."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

import attrs

from glasswork.nvm.compiler.execution import AnyProgram
from glasswork.nvm.examples.style import Side
from glasswork.nvm.results.evidence import Question

P = TypeVar("P", bound=AnyProgram, covariant=True)
Answer = Callable[[Side], Side | None]
"""From an input to its output, in the form of the examples, or None if there is no result."""
MISS_BITS = 14
"""Where errors are allowed, a program must be this much shorter to earn one more miss."""


class Episode(NamedTuple):
    """An example. With `ticks` it has no halt, lasts that long, and is scored from a given tick."""

    input: tuple[str, ...]
    output: tuple[str, ...]
    ticks: int = 0
    first_scored: int = 0


class Rival(NamedTuple):
    """Another program that fits, which can `answer` an input, and give its `text` if need be."""

    bits: float
    answer: Answer
    text: Callable[[], str]


@attrs.frozen
class Found(Generic[P]):
    """A program, its size, and the examples that it misses.

    `cut` says that its learner was still looking for a shorter one. `doubt` is its learner's own
    reason not to trust it, and `question` an input that would settle that. `answer` runs it
    faster than an engine would, and `rivals` are other fits that were not worth compiling.
    """

    program: P
    bits: float
    misses: tuple[int, ...]
    cut: bool = False
    doubt: str = ""
    question: Question | None = None
    answer: Answer | None = None
    rivals: Sequence[Rival] = ()

    @property
    def cost(self) -> float:
        """The bits for the program together with its exceptions."""
        return self.bits + MISS_BITS * len(self.misses)
