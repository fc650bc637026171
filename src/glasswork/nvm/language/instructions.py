"""Three-address code: a function as a flat list of instructions, with jumps to labels."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import attrs

from glasswork.nvm.language.failures import CAUGHT, Status


@attrs.frozen(eq=False)
class Constant:
    """A value that is known before the run."""

    value: Any


Operand = str | Constant
"""A variable's name, or a constant. The names that the compiler makes up have a # in them."""


RAISED_FLAG = Constant([])
"""Its first cell has the number of the exception that is on its way to a `try`, or else 0."""


def exception_number(exception: type[Exception]) -> Constant:
    """What that cell holds for an exception."""
    return Constant([*CAUGHT].index(exception) + 1)


class Call(NamedTuple):
    """`target = name(*operands)`, where the last operands go by the names in `keywords`.

    `name` is a function of the program if `defined`, and otherwise an operation such as "+".
    """

    line: int
    target: str
    name: str
    operands: Sequence[Operand]
    keywords: Sequence[str] = ()
    defined: bool = False


class Copy(NamedTuple):
    """`target = operands[0]`."""

    line: int
    target: str
    operands: Sequence[Operand]


class Branch(NamedTuple):
    """Go to `label` if the `relation` between the operands is `when`. "bool" takes one operand.

    "raised" takes none: it holds if the call before it raised an exception.
    """

    line: int
    relation: str
    operands: Sequence[Operand]
    when: bool
    label: int


class Jump(NamedTuple):
    """Go to `label`."""

    line: int
    label: int


class Label(NamedTuple):
    """A place that jumps lead to."""

    line: int
    label: int


class Return(NamedTuple):
    """Leave the function, with one operand or none."""

    line: int
    operands: Sequence[Operand]


class Fail(NamedTuple):
    """End the run. If there is an `exception`, a `try` may catch it instead."""

    line: int
    status: Status
    exception: type[Exception] | None = None


class Mark(NamedTuple):
    """A line of the source is about to run. A trace has a step here."""

    line: int


Instruction = Call | Copy | Branch | Jump | Label | Return | Fail | Mark


def reads(instruction: Instruction) -> Iterator[str]:
    """The variables that an instruction uses."""
    return (each for each in getattr(instruction, "operands", ()) if isinstance(each, str))


@attrs.frozen(eq=False, slots=False)
class Routine:
    """A function's parameters and code. For each `guarded` v, `v#set` says if v has a value.

    A generator function only makes the generator, and `resume` has its body.
    """

    name: str
    parameters: Sequence[str]
    code: Sequence[Instruction]
    guarded: frozenset[str] = frozenset()
    resume: "Routine | None" = None

    @cached_property
    def places(self) -> dict[int, int]:
        """Where each label stands."""
        return {each.label: at for at, each in enumerate(self.code) if isinstance(each, Label)}

    @cached_property
    def loops(self) -> list[range]:
        """The instructions of each loop, from its label to the last jump back."""
        jumps = ((at, each) for at, each in enumerate(self.code) if isinstance(each, Jump | Branch))
        ends = {self.places[each.label]: at for at, each in jumps if self.places[each.label] < at}
        return [range(top, end + 1) for top, end in ends.items()]

    def loops_round(self, at: int) -> list[range]:
        """The loops that an instruction is in."""
        return [loop for loop in self.loops if at in loop]

    @cached_property
    def live(self) -> list[frozenset[str]]:
        """Before each instruction, the variables whose values may still be read."""
        live: list[frozenset[str]] = [frozenset()] * (len(self.code) + 1)
        settled = False
        while not settled:
            before = [live[at] for at in self.places.values()]
            for at in reversed(range(len(self.code))):
                each = self.code[at]
                names = frozenset() if isinstance(each, Jump | Return | Fail) else live[at + 1]
                if isinstance(each, Jump | Branch):
                    names |= live[self.places[each.label]]
                elif isinstance(each, Call | Copy):
                    names -= {each.target}
                live[at] = names.union(reads(each))
            settled = before == [live[at] for at in self.places.values()]
        return live
