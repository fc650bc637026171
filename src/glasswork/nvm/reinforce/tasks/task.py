"""A task: examples, the machine that must produce them, a clock, and a reward."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import attrs
import numpy as np
from attrs.validators import instance_of
from numpy.typing import NDArray

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.settings import check_choice
from glasswork.nvm.examples.style import Style
from glasswork.nvm.machine.description import Layer, Machine, Pathway
from glasswork.nvm.machine.symbols import BLANK, alphabet_of, order_of

MAX_EXAMPLES, MAX_TICKS, MAX_SYMBOLS = 200_000, 256, 256
REWARDS = ("exact", "dense")
TRAIN_SHARE = 0.8

Symbols = tuple[str, ...]
Example = tuple[Symbols, Symbols]
Draw = Callable[[int, np.random.Generator], tuple[Sequence[Any], Sequence[Any]] | None]
"""Makes up an example whose input has the given length, or returns None if there is none."""


class Episode(NamedTuple):
    """What a reward function is shown. Every symbol is text.

    Attributes:
        input: The example's input.
        target: The example's output.
        output: The scored part of `ticks`, without blanks.
        ticks: The output layer after each tick, with "" for the blank.

    Examples:
        >>> def reward(episode):
        ...     return float(episode.output[:1] == episode.target[:1])
        >>> reward(nvm.training.Episode(("a",), ("a",), ("a", "b"), ("", "a", "b")))
        1.0
    """

    input: Symbols
    target: Symbols
    output: Symbols
    ticks: Symbols


Reward = Callable[[Episode], float | Sequence[float]]
"""Returns one reward, which is paid on the last tick, or one for each tick."""


@attrs.frozen(kw_only=True)
class Clock:
    """How long an episode lasts, and which of its ticks count as output.

    An input of n symbols runs for `pace` × n + `extra` ticks.

    Args:
        pace: Ticks for each symbol of the input.
        extra: Further ticks.
        wait: Scoring starts at tick n + `wait`, counting from 0. By default every tick is scored.
        end_mark: Whether a blank follows the input. After that, the input layer is a free register.

    Examples:
        >>> nvm.Clock(pace=2, wait=-1).window(4)
        range(3, 8)
    """

    pace: int = 1
    extra: int = 0
    wait: int | None = None
    end_mark: bool = False

    def __attrs_post_init__(self) -> None:
        whole = all(isinstance(number, int) for number in (self.pace, self.extra, self.wait or 0))
        if not whole or self.pace < 1 or self.extra < 0:
            raise InputError("a clock takes whole numbers; pace must be from 1, and extra from 0")

    def window(self, length: int) -> range:
        """The scored ticks for an input of this length. The episode ends with them."""
        start = 0 if self.wait is None else max(length + self.wait, 0)
        return range(start, max(self.pace * length + self.extra, 1))

    def feed(self, symbols: Sequence[str]) -> Symbols:
        """What the environment writes to the input layer, tick by tick."""
        return (*symbols, BLANK) if self.end_mark else tuple(symbols)

    def __str__(self) -> str:
        def plus(number: int) -> str:
            return f" {'-' if number < 0 else '+'} {abs(number)}" if number else ""

        start = "0" if self.wait is None else f"n{plus(self.wait)}"
        pace = self.pace if self.pace > 1 else ""
        return f"{pace}n{plus(self.extra)} ticks for n symbols, scored from tick {start}"


def as_examples(pairs: Iterable[Any]) -> tuple[Example, ...]:
    """Pairs of symbol lists, with every symbol as text."""
    found: list[Example] = []
    for pair in pairs:
        check_limit("the number of examples", len(found) + 1, MAX_EXAMPLES)
        try:
            given, wanted = pair
            found.append((tuple(map(str, given)), tuple(map(str, wanted))))
        except (TypeError, ValueError) as error:
            raise InputError(
                f"example {len(found) + 1} must be an input list and an output list, "
                f"not {quote(pair)}"
            ) from error
    return tuple(found)


def _tape_machine(symbols: int) -> Machine:
    """The default machine of a task: one register, and a tape that it can be written to."""
    size = max(32, 1 << (symbols - 1).bit_length())
    return Machine(
        (Layer("in", size), Layer("out", size), Layer("a", size), Layer("i", holds="positions")),
        (
            Pathway("in", "in", "blank"),
            Pathway("out", "out", "blank"),
            Pathway("out", "in"),
            Pathway("out", "a"),
            Pathway("a", "a"),
            Pathway("a", "in"),
            Pathway("a", "i", "blank", name="tape", plastic=True),
            Pathway("i", "i"),
            Pathway("i", "i", "add", value=1),
            Pathway("i", "i", "add", value=-1),
        ),
        hold=False,
    )


def _enough_time(task: "Task") -> Clock:
    """Time to read the whole input, and then to write the longest answer."""
    sizes = [(len(given), len(wanted)) for given, wanted in task.everything]
    longest = max((n for n, _ in sizes), default=0)
    clocks = (
        Clock(pace=1 + slope, extra=1 + max([0, *(m - slope * n for n, m in sizes)]))
        for slope in range(4)
    )
    return min(clocks, key=lambda clock: (clock.window(longest).stop, clock.extra))


@attrs.frozen(eq=False, slots=False, repr=False)
class Task:
    """Examples to learn by reward.

    Args:
        examples: Pairs of an input and an output, each a list of symbols.
        test: Examples to test on. Without them, each trial holds out 20% of `examples`.
        name: For titles and messages.
        reward: "exact" (1 for the whole answer, else 0), "dense" (a share for each symbol of a
            correct prefix), or a function of an `Episode`.
        blank: A symbol that stands for the blank, as 0 does in the paper.
        machine: Any machine without cells. By default, one register and a tape.
        clock: By default, time to read the input and then to write the longest answer.
        ordered: Whether to hold out the last examples, rather than random ones.
        style: How the examples were written, so that a model answers in kind.
        preset: For the paper's tasks, "paper" or "authors".
        draw: For the length test, a function from a length and a NumPy generator to an example.
        settings: Defaults for the `reinforce` learner.

    Examples:
        >>> task = nvm.Task([([a, b], [b]) for a in "xyz" for b in "xyz"], name="last")
        >>> str(task.clock)
        'n + 2 ticks for n symbols, scored from tick 0'
    """

    examples: tuple[Example, ...] = attrs.field(converter=as_examples)
    test: tuple[Example, ...] | None = attrs.field(
        default=None, converter=attrs.converters.optional(as_examples), kw_only=True
    )
    name: str = attrs.field(default="task", kw_only=True)
    reward: str | Reward = attrs.field(default="exact", kw_only=True)
    blank: str = attrs.field(default=BLANK, converter=str, kw_only=True)
    machine: Machine = attrs.field(
        default=attrs.Factory(lambda task: _tape_machine(len(task.alphabet)), takes_self=True),
        validator=instance_of(Machine),
        kw_only=True,
    )
    clock: Clock = attrs.field(
        default=attrs.Factory(_enough_time, takes_self=True),
        validator=instance_of(Clock),
        kw_only=True,
    )
    ordered: bool = attrs.field(default=False, kw_only=True)
    style: Style = attrs.field(factory=Style, kw_only=True)
    preset: str | None = attrs.field(default=None, kw_only=True)
    draw: Draw | None = attrs.field(default=None, kw_only=True)
    settings: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if not callable(self.reward):
            check_choice("reward", self.reward, REWARDS)
        if len(self.examples) < (2 if self.test is None else 1):
            raise InputError("a task needs at least one example to train on, and one to test on")
        check_limit("the number of ticks in an episode", self.ticks, MAX_TICKS)
        check_limit("the number of distinct symbols", len(self.alphabet) - 1, MAX_SYMBOLS - 1)
        for number, (given, wanted) in enumerate(self.everything, 1):
            if self.blank in wanted or BLANK in wanted:
                raise InputError(f"example {number}: an output cannot hold the blank")
            if self.clock.end_mark and given[-1:] in ((self.blank,), (BLANK,)):
                raise InputError(f"example {number}: leave out the last blank; the clock adds it")
            if len(wanted) > (scored := len(self.clock.window(len(given)))):
                raise InputError(
                    f"example {number} has {len(wanted)} output symbols, "
                    f"but the clock scores only {scored} ticks"
                )

    def __repr__(self) -> str:
        return f"<Task {self.name}: {len(self.everything):,} examples, {self.clock}>"

    @property
    def everything(self) -> tuple[Example, ...]:
        """The examples, and then the test examples if they were given apart."""
        return self.examples + self.test if self.test else self.examples

    @cached_property
    def alphabet(self) -> Symbols:
        """The blank, and then the symbols of the examples in order."""
        found = {symbol for pair in self.everything for side in pair for symbol in side}
        return alphabet_of(found - {self.blank}, order_of(found))

    @cached_property
    def longest(self) -> int:
        """The length of the longest input."""
        return max(len(given) for given, _ in self.everything)

    @property
    def ticks(self) -> int:
        """The length of the longest episode."""
        return self.clock.window(self.longest).stop

    def split(self, rng: np.random.Generator) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """A trial's training and test examples, as places in `everything`.

        With an empty list of test examples, the training examples serve as both.
        """
        places, cut = np.arange(len(self.everything)), len(self.examples)
        if self.test is None:
            places, cut = places if self.ordered else rng.permutation(cut), int(TRAIN_SHARE * cut)
        return places[:cut], places[cut:] if cut < len(places) else places
