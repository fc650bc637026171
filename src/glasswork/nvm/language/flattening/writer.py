"""Writing instructions one by one, with fresh labels and temporary variables."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count

from glasswork.nvm.language.failures import CAUGHT, RAISED, Refusal
from glasswork.nvm.language.instructions import (
    RAISED_FLAG,
    Branch,
    Call,
    Constant,
    Copy,
    Fail,
    Instruction,
    Jump,
    Label,
    Operand,
    exception_number,
)
from glasswork.nvm.language.scopes import local_names
from glasswork.nvm.language.syntax import Definition

MAX_VARIABLES = 250


class Writer:
    """The code of one function so far. `variables` maps the source's names to the code's.

    `general` code may loop over a set wherever its order cannot matter, which takes longer to see.
    """

    def __init__(
        self, function: ast.FunctionDef, outer: Mapping[str, Definition], general: bool
    ) -> None:
        self.outer, self.general, self.line = outer, general, function.lineno
        self.variables = {name: name for name in local_names(function)}
        if len(self.variables) > MAX_VARIABLES:
            raise self.refusal(f"a function has more than {MAX_VARIABLES} variables; use a list")
        self.code: list[Instruction] = []
        self.handler: int | None = None  # Where an exception leads, inside a `try`.
        self._labels, self._temporaries = count(), 0

    def refusal(self, cause: str) -> Refusal:
        """An error at the current line."""
        return Refusal(self.line, cause)

    def temporary(self) -> str:
        """A variable that nothing else is using."""
        self._temporaries += 1
        return f"#{self._temporaries}"

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Free the temporaries and the names that are made inside."""
        before = self._temporaries, dict(self.variables)
        yield
        self._temporaries, self.variables = before

    def label(self) -> int:
        """A label that has yet to be placed."""
        return next(self._labels)

    def place(self, label: int) -> int:
        """Let jumps to `label` lead here."""
        self.code.append(Label(self.line, label))
        return label

    def jump(self, label: int) -> None:
        """Go to `label`."""
        self.code.append(Jump(self.line, label))

    def branch(self, relation: str, *operands: Operand, when: bool = True, to: int) -> None:
        """Go to a label if the relation's truth is `when`."""
        self.code.append(Branch(self.line, relation, operands, when, to))

    def fail(self, exception: type[Exception]) -> None:
        """Raise an exception."""
        if exception not in CAUGHT:
            self.code.append(Fail(self.line, RAISED[exception]))
        elif self.handler is None:
            self.code.append(Fail(self.line, RAISED[exception], exception))
        else:
            self.apply("_store", RAISED_FLAG, exception_number(exception))
            self.jump(self.handler)

    def copy(self, operand: Operand, target: str | None = None) -> str:
        """Put a value in `target`, or else in a new temporary."""
        target = target or self.temporary()
        self.code.append(Copy(self.line, target, [operand]))
        return target

    def apply(
        self,
        operation: str,
        *operands: Operand,
        target: str | None = None,
        keywords: Sequence[str] = (),
        defined: bool = False,
    ) -> str:
        """Write a `Call`, with its result in `target` or else in a new temporary."""
        guarded = self.handler is not None and (defined or operation[0] != "_")
        result = self.temporary() if guarded or not target else target
        self.code.append(Call(self.line, result, operation, operands, keywords, defined))
        if self.handler is None or not guarded:
            return result
        self.branch("raised", to=self.handler)
        return self.copy(result, target) if target else result

    def empty_list(self, room: int = 0) -> str:
        """A new list, with room for so many items."""
        return self.apply("_list", self.apply("_new", Constant(0), Constant(room)))
