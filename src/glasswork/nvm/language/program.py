"""A program in the language: its text, once it has been checked and typed."""

import ast
import sys
from collections.abc import Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

import attrs

from glasswork.core.errors import InputError, quote
from glasswork.nvm.language import signatures, types, values
from glasswork.nvm.language.boxing import boxed
from glasswork.nvm.language.evaluator import Evaluator, Watcher
from glasswork.nvm.language.failures import CAUSES, Failure, Refusal, Status
from glasswork.nvm.language.folding import folded
from glasswork.nvm.language.inference import Inference
from glasswork.nvm.language.instances import Instance
from glasswork.nvm.language.lattice import Lattice
from glasswork.nvm.language.scopes import walk
from glasswork.nvm.language.scripts import ENTRY
from glasswork.nvm.language.sources import Parsed, parse, with_copies, with_library
from glasswork.nvm.language.symbol_constants import as_symbols, symbol_words
from glasswork.nvm.language.syntax import (
    IF_EXAMPLES,
    MAX_DIGITS,
    Definition,
    leaves,
    lines_of,
    prints,
)
from glasswork.nvm.language.types import ListType, Type
from glasswork.nvm.machine.gates import OutOfTicks, RunError

DIGITS = 12
TICKS_PER_STEP = 10  # The symbolic engine counts steps: rounds of loops, and calls.
_MAX_FRAMES = 20_000  # Of Python's stack, which is room for some 2,000 of a program's calls.
_ITEMS, _COLUMNS = (types.SYMBOL, types.INT, types.TEXT), (types.TEXT, types.INT)


def tick_limit(length: int) -> int:
    """How long a run may take by default, on an input of this length."""
    return min(10_000_000 + 500 * length**2, 1_000_000_000 + 1_000 * length)


@attrs.frozen(slots=False, repr=False, eq=False)
class PythonProgram:
    """A program in Glasswork's subset of Python. `str` gives it with the library that it uses.

    Args:
        source: Text that defines one function or more.
        digits: How many decimal digits a network's numbers have at first. A run that needs more
            gets a wider network, unless this is below 12.
        name: The function to run. By default `program`, or else the one that no other calls.

    Raises:
        InputError: The text is outside the language, or has a type error. It names the line.

    Examples:
        >>> nvm.PythonProgram("def program(x: list[int]):\\n    return sum(x)").evaluate([1, 2])
        3
    """

    source: str
    digits: int = DIGITS
    name: str | None = None
    _given: Sequence[Type] | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.source, str):
            raise InputError(f"a program is text, not {quote(self.source)}")
        if type(self.digits) is not int or not 1 <= self.digits <= MAX_DIGITS:
            raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS}")
        self._check_constants()
        self.function, self.inference  # noqa: B018
        if self._given is not None or all(map(signatures.is_complete, self._declared)):
            self._type()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PythonProgram):
            return NotImplemented
        same = (self.source, self.digits) == (other.source, other.digits)
        return same and (self.function.name, self._given) == (other.function.name, other._given)

    def __hash__(self) -> int:
        return hash((self.source, self.digits))

    def __str__(self) -> str:
        return with_copies(self._parsed.text.strip("\n"), self.own, self.module)

    def __repr__(self) -> str:
        return f"PythonProgram({quote(self.source)})"

    @cached_property
    def lines(self) -> Sequence[str]:
        """The lines of `source`, as Python counts them."""
        return lines_of(self.source)

    @cached_property
    def own(self) -> Mapping[str, Definition]:
        """The functions and constants in `source`."""
        return self._parsed.definitions

    @cached_property
    def symbol_constants(self) -> Mapping[str, int]:
        """The words of the texts that a plain list's program uses as symbols."""
        return {}

    @cached_property
    def module(self) -> Mapping[str, Definition]:
        """Those, and the ones that come from the library."""
        return with_library(self.own)

    @cached_property
    def function(self) -> ast.FunctionDef:
        """The entry: the function that a run calls."""
        name = self._parsed.entry
        if name not in self.own or not (function := self.own[name].function):
            cause = f"there is no function named {name}; define one with def, or {IF_EXAMPLES}"
            raise Refusal(1, cause)
        return function

    @property
    def widens(self) -> bool:
        """Whether a run that overflows is tried again with more digits."""
        return DIGITS <= self.digits < MAX_DIGITS

    def wider(self) -> "PythonProgram":
        """The same program with about three times the digits."""
        return attrs.evolve(self, digits=min(3 * self.digits + 4, MAX_DIGITS))

    @property
    def is_typed(self) -> bool:
        """Whether the parameters have types. If not, `typed_for` takes them from a call."""
        return "entry" in vars(self)

    @property
    def parameters(self) -> Sequence[Type]:
        """The types of the entry's parameters."""
        return self._declared if self._given is None else self._given

    @cached_property
    def item(self) -> Type:
        """If the input is one list of symbols, numbers or words, their type. Otherwise None."""
        match self._declared:
            case [ListType(item=item)] if item in _ITEMS and self._given is None and self.is_typed:
                return item
        return None

    @property
    def takes_literals(self) -> bool:
        """Whether the input is any values, rather than one list of items or a row of columns."""
        columns = self._given is None and all(kind in _COLUMNS for kind in self._declared)
        return not (self.item or (columns and self._declared))

    @property
    def prints(self) -> bool:
        """Whether it may call `print`."""
        return prints(self.own)

    @property
    def reads_text(self) -> bool:
        """Whether the input has texts in it."""
        return types.TEXT in types.inside(*self.parameters)

    def typed_for(self, arguments: Sequence[Any]) -> "PythonProgram":
        """The same program, with the types of these arguments."""
        try:
            given = [Lattice(general=True).of(each) for each in arguments]
        except types.Clash as clash:
            raise InputError(f"in the arguments, {clash}") from None
        return attrs.evolve(self, given=given)

    def for_words(self, words: Sequence[str]) -> "PythonProgram":
        """A function that could take symbols or columns takes literals, where those are typed.

        `program` never does, as a quote or a bracket may be part of its input.
        """
        if self.takes_literals or self.function.name == ENTRY or len(words) != len(self._declared):
            return self
        if not any(signatures.is_spelled_out(self.function, word) for word in words):
            return self
        arguments = signatures.from_literals(self.function, words)
        signatures.check_arguments(self.function, arguments)
        return self.typed_for(arguments)

    @cached_property
    def inference(self) -> Inference:
        """What is known about the types."""
        return Inference(self.module, list(self.own))

    @cached_property
    def entry(self) -> Instance:
        """The typed code of a whole run: reading, the entry, and writing."""
        if self._given is None and not all(map(signatures.is_complete, self._declared)):
            cause = "this needs the type of each parameter; annotate them, as in x: list[int]"
            raise Refusal(self.function.lineno, cause)
        words = self._given is None and [*map(types.parts, self._declared)] == [[types.TEXT]]
        words &= all(isinstance(kind, ListType) for kind in self._declared)
        try:
            main = self._run(words)
        except (Refusal, types.NeedsGeneral) as refusal:
            if self._has_symbols and isinstance(refusal, Refusal):
                raise
            vars(self)["inference"] = Inference(self.module, list(self.own), general=True)
            main = boxed(self._run(words), self.inference.lattice)
            if self._has_symbols and (self.inference.digits or types.has_tags(self.result)):
                cause = "this needs the type of the list's items, as in x: list[int]"
                raise Refusal(self.function.lineno, cause) from None
            self._widen(self.inference.digits, self.function.lineno, "a float or a decimal")
        if self._given is None:
            self._check_result(types.present(self.inference.result))
        return main

    @property
    def result(self) -> Type:
        """The type of what `program` returns."""
        return self.inference.result

    def evaluate(
        self, *arguments: Any, max_ticks: int | None = None, watcher: Watcher | None = None
    ) -> Any:
        """Run `program` on values of its parameters' types, on the symbolic engine."""
        evaluator = self._evaluator
        if watcher:
            evaluator = Evaluator(self.module, list(self.own), self._limit, watcher)
        size = sum(len(each) for each in arguments if isinstance(each, Sized))
        steps = (max_ticks or tick_limit(size)) // TICKS_PER_STEP
        copies = [list(each) if self.item else signatures.plain(each) for each in arguments]
        run = partial(evaluator.run, self.function.name, copies, steps, 50_000_000 + 50 * size)
        try:
            if not self.inference.recurses:
                return run()
            with _deep_stack():
                return run()
        except Failure as failure:
            raise self.error(failure, self._limit) from None

    def error(self, failure: Failure, digits: int = 0) -> RunError:
        """A failure of either engine in words, with its line."""
        cause = failure.detail or CAUSES[failure.status].format(digits=digits or self.digits)
        line = self.lines[failure.line - 1].strip() if 0 < failure.line <= len(self.lines) else ""
        cause += f" ({failure.note})" * bool(failure.note)
        cause += f", on line {failure.line}: {quote(line)}" * bool(line)
        kind = OutOfTicks if failure.status is Status.ENDLESS else RunError
        error = kind(f"the program has no result: {cause}")
        error.status = failure.status
        return error

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.module, list(self.own), self._limit)

    @cached_property
    def _parsed(self) -> Parsed:
        digits = MAX_DIGITS if self.widens else self.digits
        return parse(self.source, partial(folded, digits=digits), self.name)

    @property
    def _has_symbols(self) -> bool:
        return types.SYMBOL in types.inside(*self.parameters)

    @property
    def _limit(self) -> int:
        """The symbolic engine's digits. In a network, symbols lie just above the numbers."""
        return MAX_DIGITS if self.widens and not self._has_symbols else self.digits

    @cached_property
    def _declared(self) -> Sequence[Type]:
        """The one parameter of `program` is a plain list by default."""
        kinds = signatures.declared(self.function)
        return [ListType(types.SYMBOL)] if (self.function.name, kinds) == (ENTRY, [None]) else kinds

    def _run(self, words: bool) -> Instance:
        try:
            return self.inference.run(self.function, self.parameters, words=words)
        except types.Clash as clash:
            raise Refusal(self.function.lineno, str(clash)) from None

    def _type(self) -> None:
        """If a plain list's items cannot be symbols, their type must come from a call."""
        try:
            self.entry  # noqa: B018
        except Refusal:
            if not self._has_symbols:
                raise
            if words := symbol_words(self.own, self.digits):
                self._forget()
                vars(self).update(own=as_symbols(self.own, words), symbol_constants=words)
                with suppress(Refusal):
                    self.entry  # noqa: B018
                    return
            self._forget("own", "symbol_constants", *["_parsed"] * bool(words))

    def _forget(self, *names: str) -> None:
        for name in ("module", "function", "inference", *names):
            vars(self).pop(name, None)

    def _check_constants(self) -> None:
        imported = (each for name, each in self.module.items() if name.startswith("sys."))
        for each in (*self.own.values(), *imported):
            nodes = (node for node in walk(each.node) if isinstance(node, ast.Constant))
            for line, value in (
                *((n.lineno, n.value) for n in nodes),
                (each.node.lineno, each.value),
            ):
                for leaf in leaves(value):
                    number = values.fields(leaf)[1] if isinstance(leaf, Decimal) else leaf
                    if isinstance(number, int) and abs(number) >= 10**self.digits:
                        self._widen(len(str(abs(number))), line, quote(leaf))

    def _widen(self, digits: int, line: int, what: str) -> None:
        if digits > self.digits and not (self.widens and digits <= MAX_DIGITS):
            most = MAX_DIGITS if self.widens else self.digits
            raise Refusal(line, f"{what} has more than {most} digits (see digits= or --digits)")
        object.__setattr__(self, "digits", max(digits, self.digits))

    def _check_result(self, result: Type) -> None:
        """Refuse an annotation that plainly says something else than the code."""
        written, kind = self.function.returns, result
        while isinstance(written, ast.Subscript) and isinstance(kind, ListType):
            is_list = ast.unparse(written.value) == "list"
            written, kind = (written.slice, types.present(kind.item)) if is_list else (None, None)
        name = (
            ast.unparse(getattr(written, "value", written))
            if isinstance(written, ast.Name | ast.Subscript)
            else ""
        )
        agrees = {
            "list": isinstance(kind, ListType),
            "str": kind in (types.TEXT, types.SYMBOL),
            **dict.fromkeys(("int", "bool"), kind in types.ATOMS),
        }
        if kind and not agrees.get(name, True) and not self.inference.general:
            cause = f"this returns {types.describe(result)}, but its annotation says otherwise"
            raise Refusal(self.function.lineno, cause)


@contextmanager
def _deep_stack() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _MAX_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
