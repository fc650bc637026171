"""The compiler as a list of passes, and the network that comes out."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.nvm.compiler import encoding, weights
from glasswork.nvm.compiler.constants import Constants
from glasswork.nvm.compiler.digits import Spelled, number, spell, spell_out
from glasswork.nvm.compiler.emitting import emit
from glasswork.nvm.compiler.linking import Linked
from glasswork.nvm.compiler.shortening import shorten
from glasswork.nvm.compiler.sizing import Sizes, absent, sizes
from glasswork.nvm.compiler.states import MiddleForm, to_states
from glasswork.nvm.language import types
from glasswork.nvm.language.failures import Failure, Status
from glasswork.nvm.language.program import PythonProgram, tick_limit
from glasswork.nvm.machine.engine import Engine
from glasswork.nvm.machine.network import BASE, Network, read_digits
from glasswork.nvm.machine.state import HALTED, NOTED, State

MAX_STATES = 100_000


def build(
    program: PythonProgram, alphabet: Iterable[str], max_length: int, cells: int | None = None
) -> "CompiledNetwork":
    """The network for a program, an alphabet and a longest input. No pass runs the program."""
    symbols = tuple(dict.fromkeys(alphabet))
    linked = Linked(program.entry)
    constants = Constants(linked, symbols if program.reads_text else (), absent(program.digits))
    sized = sizes(linked, program.digits, len(constants.cells), max_length, cells)
    emitted = emit(linked, constants, sized)
    shorten(emitted.start)
    middle = to_states(emitted.start, emitted.starts)
    check_limit("the number of states in a network", len(middle.lines), MAX_STATES)
    spelled = spell_out(middle, emitted.widths, sized)
    lines = np.array([unit.line for unit in spelled.circuit.units], np.int32)
    engine = Engine(weights.network(spelled, constants.cells), lines)
    return CompiledNetwork(
        program, symbols, max_length, constants.texts, sized, middle, spelled, engine
    )


@attrs.frozen(eq=False, slots=False, repr=False)
class CompiledNetwork:
    """A network's `weights`, with what is needed to feed it and to read it.

    The alphabet of a program of texts is their characters. Whole numbers need no alphabet.
    """

    program: PythonProgram
    alphabet: tuple[str, ...]
    max_length: int
    texts: dict[str, int]
    sizes: Sizes
    middle: MiddleForm
    spelled: Spelled
    engine: Engine

    @property
    def weights(self) -> Network:
        """All that the network knows."""
        return self.engine.network

    @cached_property
    def symbols(self) -> encoding.Symbols:
        """The words of a plain list's symbols."""
        symbolic = any(types.includes(kind, types.SYMBOL) for kind in self.program.parameters)
        return encoding.Symbols(self.program, self.alphabet if symbolic else ())

    @cached_property
    def texts_by_address(self) -> dict[int, str]:
        """The inverse of `texts`."""
        return {address: text for text, address in self.texts.items()}

    @cached_property
    def gate_names(self) -> list[str]:
        """What each gate does, in words."""
        verbs = ("recall", "learn")
        banks = (f"{verb} bank {bank}" for bank in range(self.weights.banks) for verb in verbs)
        columns = (f"column from {tens}0" for tens in range(BASE))
        return ["next input", "halt", *columns, *banks, *self.spelled.circuit.gates]

    def words(self, given: Sequence[str]) -> NDArray[np.int8]:
        """An input as (words, width) digits, with the mark that ends it."""
        check_limit(
            "the length of this network's input", input_length(self.program, given), self.max_length
        )
        with _in_the_alphabet():
            return self.encode(encoding.arguments(self.program, given, self.symbols))

    def encode(self, arguments: Sequence[Any]) -> NDArray[np.int8]:
        """The same for values of the parameters' types."""
        with _in_the_alphabet():
            words = encoding.words(self.program, arguments, self.texts)
        return np.array([spell(word, self.weights.width) for word in words], np.int8)

    def value(self, given: Sequence[str], max_ticks: int | None = None) -> Any:
        """The result for one input, from the weights and activities alone."""
        return self.run(self.words(given), max_ticks)

    def run(self, words: NDArray[np.int8], max_ticks: int | None = None) -> Any:
        """The same for an input that is already encoded."""
        state = self.engine.start()
        outputs = self.engine.run(state, words, max_ticks or tick_limit(len(words)))
        return self.conclude(state, outputs)

    def conclude(self, state: State, outputs: Iterable[NDArray[np.intp]]) -> Any:
        """The result of a run that has stopped, or its failure."""
        status = Status(int(read_digits(state.activity[self.weights.ports.status])))
        if status or not state.counts[HALTED]:
            failure = Failure(status or Status.ENDLESS, int(state.counts[NOTED]))
            raise self.program.error(failure)
        pairs = ((kind, number(digits)) for kind, *digits in map(np.ndarray.tolist, outputs))
        result = encoding.result(pairs, self.program.result, self.texts_by_address)
        return self.symbols.restore(result, self.program.result)


@contextmanager
def _in_the_alphabet() -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"{quote(error.args[0])} is not in this network's alphabet") from None


def input_length(program: PythonProgram, given: Sequence[str]) -> int:
    """The number of a list's symbols, or of all the columns' characters."""
    return len(given) if program.item else sum(map(len, given))
