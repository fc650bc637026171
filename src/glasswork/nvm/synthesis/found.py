"""What the program learners take and give."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from typing import Generic, NamedTuple, TypeVar

import attrs

from glasswork.core.errors import GlassworkError
from glasswork.nvm.compiler.execution import AnyProgram, Executor
from glasswork.nvm.examples.style import Side, Style
from glasswork.nvm.results.checking import output_of
from glasswork.nvm.results.evidence import Question
from glasswork.nvm.terms.task import size_of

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


class Gap(NamedTuple):
    """The room that the examples leave for a threshold, with the programs at its two `ends`."""

    low: int | Decimal
    high: int | Decimal
    ends: Sequence[Rival]


@attrs.frozen
class Found(Generic[P]):
    """A program, its size, and the examples that it misses.

    `cut` says that its learner was still looking for a shorter one. `doubt` is its learner's own
    reason not to trust it, and `question` an input that would settle that. `answer` runs it
    faster than an engine would, and `rivals` are other fits that were not worth compiling.
    `gaps` has one for each of its thresholds that could as well lie elsewhere.
    """

    program: P
    bits: float
    misses: tuple[int, ...]
    cut: bool = False
    doubt: str = ""
    question: Question | None = None
    answer: Answer | None = None
    rivals: Sequence[Rival] = ()
    gaps: Sequence[Gap] = ()

    @property
    def cost(self) -> float:
        """The bits for the program together with its exceptions."""
        return self.bits + MISS_BITS * len(self.misses)

    def as_rival(self, style: Style) -> Rival:
        """It answers on the symbolic engine, if it has no faster way."""
        answer = self.answer or partial(_answer, Executor(self.program), style)
        return Rival(self.cost, answer, self.program.__str__)


def _answer(executor: Executor, style: Style, given: Side) -> Side | None:
    executor.max_ticks = 100_000 + 1_000 * (len(given) if style.symbols else size_of(given)) ** 2
    try:
        return tuple(output_of(executor, style)(given, "symbolic"))
    except GlassworkError:
        return None
