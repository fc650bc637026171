"""Which parts the machine has, and so what the controller can see and do.

The input lies on a ring tape with one blank, and the layer `s` holds the symbol under the head `i`.
The optional parts are a register `a`, a second head `j` with its symbol `t`, and a plastic memory
whose entry for `a` is `m`. A machine that works backwards has the input on its tape in reverse, and
emits onto a stack, which it empties after the halt.

The controller has a hidden unit for each *situation*: a state, a kind of symbol in `s`, and the
outcomes of the tests of `a`, `t` and `m`. Its gates come in groups, with one of each open (Eq. 8).
"""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np
from attrs.validators import in_
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

MAX_STATES, MAX_NAMED = 12, 32

EMIT, MOVE, GOTO, HALT, LOAD, MOVE_SECOND, STORE = GROUPS = range(7)
"""The groups of gates. The first gate of each but `GOTO` does nothing."""
SILENT, FROM_S, FROM_A, FROM_T, FROM_M, FIRST_CONSTANT = range(6)
"""The gates of `EMIT`."""
SOURCES = {FROM_S: "s", FROM_A: "a", FROM_T: "t", FROM_M: "m"}
"""The layer that each of them emits."""
STAY, RIGHT, LEFT, JOIN = range(4)
"""The gates of a head. Only the second can `JOIN` the other."""

IS_BLANK, UNNAMED, FIRST_NAMED = range(3)
"""The kinds of symbol in `s`."""
EQUAL, BELOW, ABOVE = range(1, 4)
"""How `s` compares with `a`, unless that `IS_BLANK`."""
DIFFERENT, SAME = range(1, 3)
"""How `t` compares with `s`, unless it `IS_BLANK`."""

CLOSED = -1e4
"""The logit of a gate that never opens."""

_REGISTERS, _SECOND_HEADS = ("", "held", "equality", "order"), ("", "counter", "reader")


@attrs.frozen(slots=False, kw_only=True)
class Design:
    """The parts of one machine.

    A machine that tells fewer outcomes of a test apart takes all further ones for its last.

    Attributes:
        states: How many codes the layer `state` has.
        named: The symbols that can have weights of their own. All others are treated alike.
        symbols: Whether the controller tells the named symbols apart.
        constants: Whether it can emit them without having read them.
        register: "held" can be loaded and emitted, "equality" also compared, "order" also ranked.
        second: The second head. A "counter" only tells whether it is on the blank.
        memory: Whether `s` can be stored under `a`.
        backwards: Whether it reads and writes from the end. The stack is a ring like the tape, so
            it keeps the last n + 1 symbols.
    """

    states: int = attrs.field(default=1, validator=in_(range(1, MAX_STATES + 1)))
    named: tuple[str, ...] = attrs.field(default=(), converter=tuple[str, ...])
    symbols: bool = False
    constants: bool = False
    register: str = attrs.field(default="", validator=in_(_REGISTERS))
    second: str = attrs.field(default="", validator=in_(_SECOND_HEADS))
    memory: bool = False
    backwards: bool = False

    @cached_property
    def situations(self) -> tuple[int, ...]:
        """The number of states, of kinds of symbol, and of outcomes for `a`, `t` and `m`."""
        return (
            self.states,
            FIRST_NAMED + len(self.named) * self.symbols,
            {"equality": 3, "order": 4}.get(self.register, 1),
            {"counter": 2, "reader": 3}.get(self.second, 1),
            1 + self.memory,
        )

    @cached_property
    def starts(self) -> Ints:
        """The first gate of each group, and then the number of gates."""
        emit = FIRST_CONSTANT + len(self.named) * self.constants
        second = {"counter": 3, "reader": 4}.get(self.second, 1)
        load = 1 + bool(self.register)
        return np.cumsum([0, emit, 3, self.states, 2, load, second, 1 + self.memory])

    @property
    def absent(self) -> list[int]:
        """The gates of `EMIT` whose source this machine lacks."""
        has = {FROM_A: self.register, FROM_T: self.second == "reader", FROM_M: self.memory}
        return [gate for gate, present in has.items() if not present]

    def joined(self, other: "Design") -> "Design":
        """A machine with the parts of both, this one's direction, and the other's named symbols."""
        return Design(
            states=max(self.states, other.states),
            named=other.named,
            symbols=self.symbols or other.symbols,
            constants=self.constants or other.constants,
            register=max(self.register, other.register, key=_REGISTERS.index),
            second=max(self.second, other.second, key=_SECOND_HEADS.index),
            memory=self.memory or other.memory,
            backwards=self.backwards,
        )

    def gates(self, group: int) -> slice:
        """The columns of a group."""
        return slice(self.starts[group], self.starts[group + 1])

    def kinds(self, alphabet: Sequence[str]) -> Ints:
        """What the controller takes each symbol for."""
        own = {symbol: k for k, symbol in enumerate(self.named, FIRST_NAMED) if self.symbols}
        return np.array([own.get(symbol, UNNAMED) if symbol else IS_BLANK for symbol in alphabet])

    def greedy(self, logits: Floats) -> Ints:
        """The likeliest gate of each group, for each row of logits."""
        return np.stack([logits[..., self.gates(group)].argmax(-1) for group in GROUPS], -1)


LADDER = (
    Design(),
    Design(symbols=True),
    Design(register="equality"),
    Design(symbols=True, constants=True),
    Design(register="held", memory=True),
    Design(second="counter", symbols=True, constants=True),
    Design(register="order"),
    Design(second="reader"),
    Design(register="equality", symbols=True, constants=True),
    Design(register="equality", memory=True, constants=True),
    Design(second="reader", symbols=True, constants=True),
    Design(register="equality", second="counter", memory=True, symbols=True, constants=True),
    Design(symbols=True, constants=True, backwards=True),
    Design(register="order", backwards=True),
    Design(register="held", memory=True, backwards=True),
)
"""The machines that are tried, from the simplest."""
