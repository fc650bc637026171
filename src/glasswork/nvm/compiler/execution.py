"""Running a program of either form, on either engine."""

import ast
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from decimal import Decimal
from functools import cached_property
from string import printable
from typing import Any

import attrs

from glasswork.core.errors import InputError, check_limit
from glasswork.core.settings import check_choice
from glasswork.nvm.compiler import encoding
from glasswork.nvm.compiler.compiling import CompiledNetwork, build, input_length, takes
from glasswork.nvm.compiler.graph import Range
from glasswork.nvm.compiler.running import ENGINES, MAX_INPUT, Runner
from glasswork.nvm.compiler.sizing import MAX_CELLS, absent
from glasswork.nvm.compiler.translation import translate
from glasswork.nvm.language import signatures, types
from glasswork.nvm.language.effects import may_change
from glasswork.nvm.language.evaluator import Watcher
from glasswork.nvm.language.failures import Failure, Status
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.language.syntax import leaves
from glasswork.nvm.language.values import fields
from glasswork.nvm.machine.gates import RunError
from glasswork.nvm.rules.program import Program

AnyProgram = Program | PythonProgram
MAX_NEURAL_INPUT, MAX_TRACED_TICKS = 100_000, 300_000
_LEAST_LENGTH, _MOST_KEPT_SYMBOLS = 32, 2_000
_TICKS_PER_RULE = 2_000  # More than a network takes for one tick of a program's own machine.
_VAGUE = (Status.VALUE, Status.UNASSIGNED, Status.LOOKUP, Status.MEMORY)
_UNKNOWN_CHARACTER = "a network knows a character above chr(255) only from its input or its program"


def as_symbols(result: Any) -> list[str]:
    """A list's items as text. Any other value is one symbol."""
    return [*map(str, result)] if isinstance(result, list) else [str(result)]


class Executor:
    """Runs one program on any number of inputs. A network is kept for as long as it serves them.

    An input is a list's symbols, or else a text for each of the program's columns.
    """

    def __init__(self, program: AnyProgram, max_ticks: int | None = None) -> None:
        self.program, self.max_ticks = program, max_ticks
        self._network: CompiledNetwork | None = None
        self._numbers = Range(0, 0)
        self._typed: list[Executor] = []

    @cached_property
    def python(self) -> PythonProgram:
        """The program in the subset of Python."""
        return translate(self.program) if isinstance(self.program, Program) else self.program

    @cached_property
    def runner(self) -> Runner | None:
        """For a state-and-rule program, its own machine."""
        return Runner(self.program, self.max_ticks) if isinstance(self.program, Program) else None

    def uses_own_machine(self, engine: str) -> bool:
        """Whether a run and its trace go to the `runner`, rather than to the compiled network.

        Random codes interfere with each other, and only a program's own machine shows how.
        """
        program = self.program
        return isinstance(program, Program) and (
            engine == "symbolic" or program.machine.codes == "random"
        )

    def output(self, given: Sequence[str], engine: str = "symbolic") -> list[str]:
        """The result as a list of symbols."""
        result = self.value(given, engine)
        if not self.runner and (written := self.python.function.returns):
            may_be_none = re.search("None|Optional|Any", ast.unparse(written))
            if not may_be_none and None in leaves(result):
                raise self.python.error(Failure(Status.UNASSIGNED))
        return as_symbols(result)

    def call(self, arguments: Sequence[Any], engine: str) -> Any:
        """The result for a plain Python value for each parameter, as CPython would give it."""
        check_choice("engine", engine, ENGINES)
        seen: list[int] = []
        values = [signatures.plain(each, seen) for each in arguments]
        if self.runner:
            return self._on_symbols(values[0], engine)
        program = self.python
        signatures.check_arguments(program.function, values)
        if len({*seen}) < len(seen) and may_change(program.function, program.module):
            raise InputError("one list, set or dict stands twice in the arguments; pass a copy")
        typed = self.typed_for(values)
        return typed._widening(lambda each: each._call(values, engine))

    def typed_for(self, arguments: Sequence[Any]) -> "Executor":
        """An executor of the program with types that these arguments have."""
        signatures.check_arguments(self.python.function, arguments)
        for each in (self, *self._typed):
            if each.python.is_typed and all(
                map(signatures.fits, arguments, each.python.parameters)
            ):
                return each
        self._typed.append(Executor(self.python.typed_for(arguments), self.max_ticks))
        return self._typed[-1]

    def reading(self, given: Sequence[str]) -> "Executor":
        """An executor with the types for an input that is written as text."""
        if self.runner or not self.python.takes_literals:
            return self
        return self.typed_for(signatures.from_literals(self.python.function, given))

    def wide_enough(self, given: Sequence[str]) -> "Executor":
        """An executor whose network has the digits for a run that is short enough to trace."""
        try:
            self.network_for(given).value(given, MAX_TRACED_TICKS)
        except RunError as failure:
            if failure.status == Status.OVERFLOW and self.python.widens:
                return self._wider.wide_enough(given)
        return self

    def value(self, given: Sequence[str], engine: str) -> Any:
        """The result as a Python value, in which a plain list's symbols are text."""
        check_choice("engine", engine, ENGINES)
        check_limit("the length of the input", len(given), MAX_INPUT)
        if not (runner := self.runner):
            if self.python.takes_literals:
                return self.call(signatures.from_literals(self.python.function, given), engine)
            if engine == "symbolic":
                return self._widening(lambda each: each.evaluate(given))
            with self._explained(lambda: self.value(given, "symbolic")):
                return self._widening(lambda each: each._neural(given, 1))
        if self.uses_own_machine(engine):
            return runner.output(given, engine)
        try:
            return self._neural(given, _TICKS_PER_RULE)
        except RunError as failure:
            runner.output(given)  # It fails too, and can say why in the program's own terms.
            raise failure

    def evaluate(self, given: Sequence[str], watcher: Watcher | None = None) -> Any:
        """The result from the symbolic engine."""
        program = self.python
        symbols = encoding.Symbols(program, given if program.item is types.SYMBOL else ())
        arguments = encoding.arguments(program, given, symbols)
        result = program.evaluate(*arguments, max_ticks=self.max_ticks, watcher=watcher)
        return symbols.restore(result, program.result)

    def network(
        self, alphabet: Iterable[str], length: int, arguments: Sequence[Any] = ()
    ) -> CompiledNetwork:
        """A network for inputs of this length, from these symbols or characters.

        It takes numbers of as many digits as these `arguments`, or any earlier ones, have.
        """
        advice = "on the neural engine (the symbolic one takes more), the length of the input"
        check_limit(advice, length, MAX_NEURAL_INPUT)
        program, kept, needed = self.python, self._network, set(alphabet)
        if program.reads_text and not program.item:
            needed.update(printable)
        if kept and program.reads_text and len(kept.alphabet) < _MOST_KEPT_SYMBOLS:
            needed.update(kept.alphabet)
        numbers, self._numbers = self._numbers, self._numbers | _numbers(program, arguments)
        if (
            not kept
            or numbers != self._numbers
            or length > kept.max_length
            or (program.reads_text and needed - kept.texts.keys())
        ):
            longest = kept.max_length if kept else _LEAST_LENGTH
            longest = min(2 * length, MAX_NEURAL_INPUT) if length > longest else longest
            kept = build(program, sorted(needed), longest, numbers=self._numbers)
        elif program.item is types.SYMBOL:  # The weights see only the symbols' ranks.
            kept = attrs.evolve(kept, alphabet=tuple(needed))
        self._network = kept
        return kept

    def network_for(self, given: Sequence[str]) -> CompiledNetwork:
        """A network whose bounds take in this input."""
        program = self.python
        if program.takes_literals and given:
            return self._network_taking(signatures.from_literals(program.function, given))
        symbols = encoding.Symbols(program, given if program.item is types.SYMBOL else (), True)
        arguments = encoding.arguments(program, given, symbols) if given else ()
        length = input_length(program, given)
        return self.network(given if program.item else "".join(given), length, arguments)

    def _network_taking(self, arguments: Sequence[Any]) -> CompiledNetwork:
        texts = [each for each in leaves(arguments) if isinstance(each, str)]
        words = encoding.words(self.python, arguments, defaultdict(int))
        length = max(len(words) - 1 - len(arguments), 0)
        return self.network(texts if self.python.item else "".join(texts), length, arguments)

    @cached_property
    def _wider(self) -> "Executor":
        return Executor(self.python.wider(), self.max_ticks)

    def _widening(self, run: Callable[["Executor"], Any]) -> Any:
        """A run in which a number overflows is made again with more digits."""
        try:
            return run(self)
        except RunError as failure:
            if failure.status != Status.OVERFLOW or not self.python.widens:
                raise
        return self._wider._widening(run)

    def _call(self, arguments: Sequence[Any], engine: str) -> Any:
        program = self.python
        numbers = (fields(n)[1] if isinstance(n, Decimal) else n for n in leaves(arguments))
        if any(type(n) is int and abs(n) >= 10**program.digits for n in numbers):
            raise program.error(Failure(Status.OVERFLOW))
        if engine == "symbolic":
            return program.evaluate(*arguments, max_ticks=self.max_ticks)
        network = self._network_taking(arguments)
        with self._explained(lambda: program.evaluate(*arguments, max_ticks=self.max_ticks)):
            return self._with_memory(network, lambda n: n.run(n.encode(arguments), self.max_ticks))

    @contextmanager
    def _explained(self, symbolic: Callable[[], Any]) -> Iterator[None]:
        """A network's failure is only a status. If the symbolic engine has it too, it says more."""
        try:
            yield
        except RunError as failure:
            if failure.status not in _VAGUE:
                raise
            try:
                with redirect_stdout(io.StringIO()):
                    symbolic()
            except RunError as other:
                raise (other if other.status == failure.status else failure) from None
            if failure.status == Status.LOOKUP:
                failure.args = (f"{failure}; {_UNKNOWN_CHARACTER}",)
            raise

    def _on_symbols(self, items: Iterable[Any], engine: str) -> Any:
        originals = {str(item): item for item in items}
        result = self.value([*map(str, items)], engine)
        return [originals.get(symbol, symbol) for symbol in result]

    def _neural(self, given: Sequence[str], scale: int) -> Any:
        ticks = self.max_ticks and scale * self.max_ticks
        return self._with_memory(self.network_for(given), lambda n: n.value(given, ticks))

    def _with_memory(self, network: CompiledNetwork, run: Callable[[CompiledNetwork], Any]) -> Any:
        """A network that runs out of memory is built again with more."""
        while True:
            try:
                return run(network)
            except RunError as failure:
                if failure.status != Status.MEMORY or network.sizes.cells == MAX_CELLS:
                    raise
            cells = min(8 * network.sizes.cells, MAX_CELLS)
            self._network = network = build(
                self.python, network.alphabet, network.max_length, cells, self._numbers
            )


def _numbers(program: PythonProgram, arguments: Sequence[Any]) -> Range:
    """All the words with as many digits as some arguments need. Most inputs share this range."""
    none, signed = absent(program.digits), takes(program, types.INT)
    words = encoding.words(program, arguments, defaultdict(int)) if arguments else []
    words = [9999 if signed else 9, *(word for word in words if word != none)]
    power = 10 ** len(str(max(max(words), -min(words) - 1)))
    return Range(-min(power, none // 2) * (signed or min(words) < 0), min(power, none) - 1)
