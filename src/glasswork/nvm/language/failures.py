"""How a program is refused, and the ways in which a run can end on every engine."""

from enum import IntEnum

from glasswork.core.errors import InputError


class Refusal(InputError):
    """A line that is outside the language, or whose types do not agree."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


class Status(IntEnum):
    """The `status` of a network once it stops."""

    HALTED = 0
    OVERFLOW = 1
    INDEX = 2
    LOOKUP = 3
    ZERO = 4
    VALUE = 5
    UNASSIGNED = 6
    MEMORY = 7
    ENDLESS = 8
    DAMAGED = 9
    INPUT = 10


RAISED: dict[type[Exception], Status] = {
    OverflowError: Status.OVERFLOW,
    IndexError: Status.INDEX,
    KeyError: Status.LOOKUP,
    ZeroDivisionError: Status.ZERO,
    ValueError: Status.VALUE,
    AssertionError: Status.VALUE,
    RuntimeError: Status.VALUE,
    TypeError: Status.VALUE,
    UnboundLocalError: Status.UNASSIGNED,
    MemoryError: Status.MEMORY,
}
"""The exceptions that a program may raise."""
BY_NAME = {kind.__name__: kind for kind in RAISED} | {"Exception": RuntimeError}

CAUSES = {
    Status.OVERFLOW: "a number overflows its {digits} digits (see --digits)",
    Status.INDEX: "an index is out of range",
    Status.LOOKUP: "a table has no entry for the key",
    Status.ZERO: "it divides by zero",
    Status.VALUE: "it cannot handle a value",
    Status.UNASSIGNED: "a value is needed where there is None, or a variable that was never set",
    Status.MEMORY: "it runs out of memory",
    Status.ENDLESS: "it did not halt within the ticks allowed (see --max-ticks)",
    Status.DAMAGED: "the network is damaged: its activity stands for no digit, or for no state",
}


class Failure(Exception):
    """A run ended without an output, on a `line` of the program if that is known."""

    def __init__(self, status: Status, line: int = 0, detail: str = "") -> None:
        self.status, self.line, self.detail = status, line, detail
