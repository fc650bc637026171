"""What a trained model keeps of its task."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.nvm.examples.style import Style
from glasswork.nvm.machine.description import Machine
from glasswork.nvm.machine.maps import Scope
from glasswork.nvm.machine.symbols import BLANK
from glasswork.nvm.reinforce.dense.assembly import MAX_INPUT
from glasswork.nvm.reinforce.tasks import Clock, Task

_PROBES = 500


@attrs.frozen
class TaskSpec:
    """`longest` is the longest input of the task. `probes` are inputs to study behaviour on.

    `answers` are their right outputs, which folders from before version 0.2 do not have.
    """

    task: str
    machine: Machine
    alphabet: tuple[str, ...]
    blank: str
    clock: Clock
    longest: int
    probes: Sequence[Sequence[str]]
    style: Style
    answers: Sequence[Sequence[str]] = ()

    @classmethod
    def of(cls, task: Task) -> Self:
        """The probes are a random sample of the task's inputs."""
        places = np.random.default_rng(0).permutation(len(task.everything))[:_PROBES]
        sample = dict(task.everything[int(place)] for place in places)
        return cls(
            task.name,
            task.machine,
            task.alphabet,
            task.blank,
            task.clock,
            task.longest,
            [*sample],
            task.style,
            [*sample.values()],
        )

    def read(self, symbols: Sequence[str]) -> list[str]:
        """An input as the machine holds it. The end mark is the clock's to add."""
        check_limit("the length of the input", len(symbols), MAX_INPUT)
        held = [*map(self.held, symbols)]
        return held[:-1] if self.clock.end_mark and held[-1:] == [BLANK] else held

    def held(self, symbol: str) -> str:
        """One symbol as the machine holds it."""
        if symbol != self.blank and symbol not in self.alphabet:
            known = " ".join(filter(None, (self.blank, *self.alphabet)))
            raise InputError(
                f"this controller has no code for {quote(symbol)}; it knows {quote(known)}"
            )
        return BLANK if symbol == self.blank else symbol

    def scope(self, length: int) -> Scope:
        """A tape is as long as in training, or as the input if that is longer."""
        return Scope(max(length, self.longest), self.alphabet)

    def scored(self, emitted: Sequence[str], length: int) -> list[str]:
        """The output, from what the output layer held after each tick."""
        return [symbol for symbol in emitted[self.clock.window(length).start :] if symbol]

    def to_table(self) -> dict[str, Any]:
        """As plain data."""
        return attrs.asdict(self) | {"machine": self.machine.to_table()}

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        """The inverse of `to_table`."""
        parts = {"machine": Machine.from_table(table["machine"]), "clock": Clock(**table["clock"])}
        parts |= {"alphabet": tuple(table["alphabet"]), "style": Style(**table["style"])}
        return cls(**{**table, **parts})
