"""How a program is refused, and the ways in which a run can end on every engine."""

import builtins
from collections.abc import Iterable
from decimal import InvalidOperation
from difflib import get_close_matches
from enum import IntEnum
from typing import Any

from glasswork.core.errors import InputError


class Refusal(InputError):
    """A line that is outside the language, or whose types do not agree."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line = line


_INSTEAD = {
    "input": "the input is the function's parameters",
    "open": "a program has no files",
    "frozenset": "use a sorted tuple",
}


def unknown(line: int, what: str, name: str, known: Iterable[str]) -> Refusal:
    """An error for a name that means nothing."""
    close = get_close_matches(name.rpartition(".")[2], known, 1, cutoff=0.7)
    hint = "".join(f"; did you mean {each}?" for each in close if not hasattr(builtins, name))
    hint = f"; {_INSTEAD[name]}" if name in _INSTEAD else hint
    module = name.rpartition(".")[0]
    part = module or "Python's built-ins" * hasattr(builtins, name)
    where = f", which has only some of {part}" if part and what != "method" else " or the program"
    return Refusal(line, f"there is no {what} {name} in the language{where}{hint}")


class Leave(BaseException):
    """Takes a `return`, `break` or `continue` through a `finally`. No program can name it."""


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


CAUGHT: dict[type[Any], Status] = {
    IndexError: Status.INDEX,
    KeyError: Status.LOOKUP,
    ZeroDivisionError: Status.ZERO,
    **dict.fromkeys((ValueError, AssertionError, RuntimeError, TypeError), Status.VALUE),
    **dict.fromkeys((OverflowError, InvalidOperation, ArithmeticError), Status.VALUE),
    **dict.fromkeys((StopIteration, Exception, Leave), Status.VALUE),
}
"""The exceptions that `try` can catch. One that is a kind of another comes first."""
RAISED = {
    NotImplementedError: Status.VALUE,
    LookupError: Status.LOOKUP,
    UnboundLocalError: Status.UNASSIGNED,
    MemoryError: Status.MEMORY,
} | CAUGHT
"""All that a program may raise. Built-ins raise the first where they part from CPython."""
LEAVE = "leave#"
BY_NAME = {LEAVE if kind is Leave else kind.__name__: kind for kind in RAISED}
BY_NAME["decimal.InvalidOperation"] = InvalidOperation

CAUSES = {
    Status.OVERFLOW: "a number overflows its {digits} digits (see digits= or --digits)",
    Status.INDEX: "an index is out of range",
    Status.LOOKUP: "a dict or a set has no entry for the key",
    Status.ZERO: "it divides by zero",
    Status.VALUE: "it cannot handle a value",
    Status.UNASSIGNED: "a value is needed where there is None, or a variable that was never set",
    Status.MEMORY: "it runs out of memory",
    Status.ENDLESS: "it did not halt within the ticks allowed (see max_ticks= or --max-ticks)",
    Status.DAMAGED: "the network is damaged: its activity stands for no digit, or for no state",
}


class Failure(Exception):
    """A run ended without an output, on a `line` of the program if that is known.

    With an `exception`, it can be caught as that. A `detail` replaces the status's own words, and
    a `note` follows them.
    """

    note = ""

    def __init__(
        self, status: Status, line: int = 0, detail: str = "", exception: type | None = None
    ) -> None:
        self.status, self.line, self.detail, self.exception = status, line, detail, exception
