"""Writing a term in another language, from the spellings that its primitives declare."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, ClassVar

from glasswork.core.errors import InputError
from glasswork.nvm.filling.function import Function
from glasswork.nvm.terms.operations.editing import LITERAL, LOOK_UP
from glasswork.nvm.terms.operations.forms import IF, MAP
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.spelling import Spelt, Unspelt
from glasswork.nvm.terms.term import Call, Constant, Term, Variable


class Speller(ABC):
    """Spells the terms of a function so that they are right for some rows."""

    FIELD: ClassVar[str]
    """The attribute of a primitive that holds its spelling."""
    LANGUAGE: ClassVar[str]

    def __init__(self, function: Function) -> None:
        if function.text:
            raise InputError(f"a function that was written or edited has no {self.LANGUAGE}")
        self.function = function
        self._bound: dict[Term, Spelt] = {}

    def spelt(self, term: Term, rows: Rows) -> Spelt:
        """A term's text, with the values that it takes. Those of a branch are of its own rows."""
        if isinstance(term, Constant):
            spelt = Spelt.of(self.constant(term.value), [term.value])
            spelt.is_constant = True
            return spelt
        if isinstance(term, Variable):
            return self._bound.get(term) or self.variable(term, rows)
        if term.primitive is IF:
            tests = rows.values(term.arguments[0])
            sides = [[k for k, test in enumerate(tests) if test is side] for side in (True, False)]
            arguments = [self.spelt(term.arguments[0], rows)]
            for branch, side in zip(term.arguments[1:], sides, strict=True):
                arguments.append(
                    self.spelt(branch, rows.select(side or self._having(branch, rows)))
                )
            return Spelt.of(self.called(IF, arguments), distinct(rows.values(term)))
        return self.call(term, rows)

    def _having(self, branch: Term, rows: Rows) -> list[int]:
        """For a branch that none of the rows takes, those on which it would have a result."""
        if found := [k for k, value in enumerate(rows.values(branch)) if value is not None]:
            return found
        raise self.refusal("a branch that suits none of the rows")

    def call(self, term: Call, rows: Rows) -> Spelt:
        """The same for a call that is no branch."""
        values = distinct(rows.values(term))
        if term.primitive is MAP:
            item, items, body = term.arguments
            listed = self.spelt(items, rows)
            parts = [part for each in listed.values for part in each]
            return Spelt.of(
                self.mapped(item, listed, body, Rows({item: parts}, len(parts))), values
            )
        if term.primitive is LOOK_UP:
            key, table = term.arguments
            name = table.name if isinstance(table, Variable) else ""
            return self.looked_up(self.spelt(key, rows), rows.values(table)[0], name, values)
        arguments = [self.spelt(each, rows) for each in term.arguments]
        if term.primitive is LITERAL:
            return arguments[0]
        return Spelt.of(self.called(term.primitive, arguments), values)

    def loop_body(self, body: Term, item: Term, spelling: str, parts: Rows) -> Spelt:
        """The body of a loop over some `parts`, with a `spelling` for its variable."""
        self._bound[item] = Spelt.of(spelling, distinct(parts.values(item)))
        spelt = self.spelt(body, parts)
        del self._bound[item]
        return spelt

    def called(self, primitive: Primitive, arguments: Sequence[Spelt]) -> str:
        """A primitive's own spelling."""
        spelling = getattr(primitive, self.FIELD)
        try:
            text = spelling(*arguments) if callable(spelling) else spelling.format(*arguments)
        except (Unspelt, ArithmeticError, ValueError):  # A spelling may try to read an odd cell.
            text = ""
        if not text:
            raise self.refusal(_name(primitive), " for these cells" * bool(spelling))
        return str(text)

    def refusal(self, operation: str, limit: str = "") -> InputError:
        """The error for an operation that cannot be spelt."""
        return InputError(f"the function uses {operation}, which has no {self.LANGUAGE}{limit}")

    def constant(self, value: Any) -> str:
        """Users' text is always quoted. A list or a truth value only guides a spelling."""
        if isinstance(value, str):
            return self.text(value)
        return f"{value:f}" if isinstance(value, Decimal) else str(value)

    @abstractmethod
    def text(self, text: str) -> str:
        """A text as a constant."""

    @abstractmethod
    def variable(self, variable: Variable, rows: Rows) -> Spelt:
        """One of the function's inputs."""

    @abstractmethod
    def mapped(self, item: Term, items: Spelt, body: Term, parts: Rows) -> str:
        """A list with the same done to each of its parts."""

    @abstractmethod
    def looked_up(
        self, key: Spelt, entries: dict[str, str], name: str, values: Sequence[str]
    ) -> Spelt:
        """A key's entry in a table, which has a `name` unless the typed cells taught it."""


def distinct(values: Iterable[Any]) -> list[Any]:
    """The different values, without None."""
    found = {tuple(each) if isinstance(each, list) else each: each for each in values}
    return [each for each in found.values() if each is not None]


def _name(primitive: Primitive) -> str:
    """The function or method that a primitive calls, or else its code."""
    called = re.findall(r"(\w+)\(", primitive.code)
    return called[0] if called else primitive.code
