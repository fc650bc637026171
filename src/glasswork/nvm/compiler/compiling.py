"""The compiler as a list of passes, and the network that comes out."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.garbage import NEVER, collecting
from glasswork.nvm.compiler import encoding, sizing, weights
from glasswork.nvm.compiler.allocating import allocate
from glasswork.nvm.compiler.calls import lower_calls
from glasswork.nvm.compiler.circuit import Circuit
from glasswork.nvm.compiler.constants import Constants
from glasswork.nvm.compiler.digits import number, spell
from glasswork.nvm.compiler.emitting import emit
from glasswork.nvm.compiler.graph import Range
from glasswork.nvm.compiler.linking import Linked
from glasswork.nvm.compiler.ranges import analyse
from glasswork.nvm.compiler.scheduling import State, schedule
from glasswork.nvm.compiler.selecting import select
from glasswork.nvm.compiler.simplifying import drop_dead_code, reuse_values
from glasswork.nvm.compiler.sizing import Sizes, absent
from glasswork.nvm.language import signatures, types
from glasswork.nvm.language.failures import Failure, Status
from glasswork.nvm.language.program import PythonProgram, tick_limit
from glasswork.nvm.language.symbol_constants import first_symbol
from glasswork.nvm.machine import ticks
from glasswork.nvm.machine.engine import Engine
from glasswork.nvm.machine.network import BASE, Network, read_digits
from glasswork.nvm.machine.symbols import integer

_LENGTH = "the length of this network's input"


@collecting(NEVER)  # Its graphs are alive until it ends.
def build(
    program: PythonProgram,
    alphabet: Iterable[str],
    max_length: int,
    cells: int | None = None,
    numbers: Range | None = None,
) -> "CompiledNetwork":
    """The network for a program, an alphabet and a longest input. No pass runs the program.

    It takes the `numbers` too. By default those are the alphabet's, or else all that have no more
    digits than the program allows.
    """
    symbols = tuple(dict.fromkeys(alphabet))
    linked = Linked(program.entry)
    constants = Constants(linked, symbols if program.reads_text else (), absent(program.digits))
    cells = sizing.memory(linked, len(constants.cells), max_length, cells)
    sizes = Sizes(program.digits, cells, *_words(program, symbols, constants.texts, numbers))
    procedures = emit(linked, constants, sizes)
    for procedure in procedures:
        reuse_values(procedure)
    analysis = analyse(procedures, constants.cells, sizes)
    drop_dead_code(analysis.procedures)
    calls = lower_calls(analysis, sizes.addresses)
    places = allocate(analysis.procedures)
    code = select(analysis, calls, places, sizes)
    states = schedule(code.ops)
    circuit = Circuit(states, code.widths["address"], cells // BASE)
    shown = ((v.register, v.held - 1) for s in states if s.mark for v in s.mark[1])
    registers = weights.lay_out(circuit, code.widths, shown)
    first = [analysis.none if word == sizes.none else word for word in constants.cells]
    starts = {"heap": len(first), "stack": cells, "status": Status.DAMAGED}  # For a stray halt.
    network = weights.network(circuit, registers, code.widths, starts, first, cells // BASE)
    lines = np.zeros(len(circuit.units), np.int32)
    lines[circuit.firsts] = [state.line for state in states]
    return CompiledNetwork(
        *(program, symbols, max_length, constants.texts, sizes, analysis.none, analysis.stored),
        *(states, circuit, registers, Engine(network, lines)),
    )


def takes(program: PythonProgram, kind: types.Type) -> bool:
    """Whether an input has values of a type anywhere in it."""
    return kind in types.inside(*program.parameters)


def _words(
    program: PythonProgram, alphabet: tuple[str, ...], texts: dict[str, int], numbers: Range | None
) -> tuple[Range, Range]:
    """The ranges of the input's words, and of symbols."""
    words = [0, int(program.takes_literals), *(numbers or ())[:2]]
    symbols = encoding.Symbols(program, alphabet * takes(program, types.SYMBOL), from_zero=True)
    words += symbols.words.values()
    words += texts.values() if program.reads_text else ()
    tagged = types.has_tags(*program.parameters)
    if numbers is None and (tagged or takes(program, types.INT)):
        known = [] if program.reads_text or tagged else [*map(integer, alphabet)]
        limit = first_symbol(program.digits) if tagged else 10**program.digits
        words += [n for n in known if n is not None and abs(n) < limit] or [-limit, limit - 1]
    inputs, limit = Range(min(words), max(words)), absent(program.digits)
    return inputs, Range(0, inputs.high) if symbols.are_ranks else Range(-limit // 2, limit - 1)


@attrs.frozen(eq=False, slots=False, repr=False)
class CompiledNetwork:
    """A network's `weights`, with what is needed to feed it and to read it.

    The alphabet of a program of texts is their characters. `none` is the word for None, `stored`
    the range of the words in memory, and `registers` has the layers of each from the units up.
    """

    program: PythonProgram
    alphabet: tuple[str, ...]
    max_length: int
    texts: dict[str, int]
    sizes: Sizes
    none: int
    stored: Range
    states: Sequence[State]
    circuit: Circuit
    registers: dict[str, range]
    engine: Engine

    @property
    def weights(self) -> Network:
        """All that the network knows."""
        return self.engine.network

    @cached_property
    def symbols(self) -> encoding.Symbols:
        """The words of a plain list's symbols."""
        alphabet = self.alphabet * takes(self.program, types.SYMBOL)
        return encoding.Symbols(self.program, alphabet, from_zero=True)

    @cached_property
    def texts_by_address(self) -> dict[int, str]:
        """The inverse of `texts`."""
        return {address: text for text, address in self.texts.items()}

    def words(self, given: Sequence[str]) -> list[int]:
        """An input as words, with the mark that ends it."""
        program = self.program
        if program.takes_literals:
            return self.words_for(signatures.from_literals(program.function, given))
        check_limit(_LENGTH, input_length(program, given), self.max_length)
        with _in_the_alphabet():
            return self.encode(encoding.arguments(program, given, self.symbols))

    def words_for(self, given: Sequence[Any]) -> list[int]:
        """The same for a plain Python value for each parameter."""
        program, arguments = self.program, [*map(signatures.plain, given)]
        for value, kind in zip(arguments, program.parameters, strict=True):
            if not signatures.fits(value, kind, loosely=types.SYMBOL in types.inside(kind)):
                wanted = types.describe(kind)
                raise InputError(f"this network takes {wanted}, and {quote(value)} is not that")
        with _in_the_alphabet():
            words = self.encode(self.symbols.in_arguments(program, arguments))
        check_limit(_LENGTH, len(words) - 1 - len(arguments), self.max_length)
        return words

    def encode(self, arguments: Sequence[Any]) -> list[int]:
        """The same where each symbol is a word already. It does not check the length."""
        with _in_the_alphabet():
            return encoding.words(self.program, arguments, self.texts)

    def beyond(self, words: Iterable[int]) -> list[int]:
        """Those of an input's words that the network has too few digits for."""
        (low, high, _), none = self.sizes.inputs, self.sizes.none
        return [word for word in words if not low <= word <= high and word != none]

    def spell(self, words: Sequence[int]) -> NDArray[np.int8]:
        """Words as (words, width) digits."""
        for word in self.beyond(words):
            raise InputError(f"{word} is not in this network's alphabet")
        width, none = len(self.weights.ports.input), {self.sizes.none: self.none}
        return np.array([spell(none.get(word, word), width) for word in words], np.int8)

    def value(self, given: Sequence[str], max_ticks: int | None = None) -> Any:
        """The result for one input, from the weights and activities alone."""
        return self.run(self.words(given), max_ticks)

    def run(self, words: Sequence[int], max_ticks: int | None = None) -> Any:
        """The same for an input that is already encoded."""
        state = self.engine.start(digits := self.spell(words))
        outputs = self.engine.run(state, digits, max_ticks or tick_limit(len(words)))
        return self.conclude(state, outputs.tolist())

    def conclude(self, state: ticks.State, outputs: Iterable[Sequence[int]]) -> Any:
        """The result of a run that has stopped, or its failure."""
        [digit] = read_digits(state.activity[self.weights.ports.status])
        status, said = Status(digit) if state.counts[ticks.HALTED] else Status.ENDLESS, [*outputs]
        retried = status in (Status.OVERFLOW, Status.MEMORY)
        if said and said[0][0] == encoding.Kind.TAG and not retried:
            sys.stdout.write(self._split(said)[0])
        if status:
            raise self.program.error(Failure(status, int(state.counts[ticks.NOTED])))
        return self.result(said)

    def _split(self, outputs: Iterable[Sequence[int]]) -> tuple[str, list[tuple[int, int]]]:
        pairs = ((kind, number(digits)) for kind, *digits in outputs)
        return encoding.split_printed(pairs, self.texts_by_address)

    def result(self, outputs: Iterable[Sequence[int]]) -> Any:
        """The value that some outputs spell, each a kind and then digits."""
        _, pairs = self._split(outputs)
        result = encoding.result(pairs, self.program.result, self.texts_by_address)
        return self.symbols.restore(result, self.program.result)


@contextmanager
def _in_the_alphabet() -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"{quote(error.args[0])} is not in this network's alphabet") from None


def input_length(program: PythonProgram, given: Sequence[str]) -> int:
    """The number of a list's symbols, or of all the columns' characters. A number counts as one."""
    if program.item:
        return len(given)
    columns = zip(given, program.parameters, strict=False)
    return sum(1 if kind is types.INT else len(text) for text, kind in columns)
