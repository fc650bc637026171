"""Writing a model as a file that needs no Glasswork."""

import ast
import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path
from string import printable
from typing import Any, NamedTuple, Protocol

from glasswork.core.errors import InputError, check_limit, needing_extras, quote
from glasswork.core.files import AnyPath
from glasswork.core.saving import SEAL, check_file, write_file
from glasswork.nvm.compiler.compiling import CompiledNetwork, build, input_length, takes
from glasswork.nvm.compiler.execution import MAX_NEURAL_INPUT
from glasswork.nvm.examples.cells import split_alphabet
from glasswork.nvm.examples.style import Style, as_text
from glasswork.nvm.language import types
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.machine.symbols import alphabet_of, integer, order_of
from glasswork.nvm.results.automata.graphviz import to_dot
from glasswork.nvm.results.automata.source import automaton_in

MAX_ALPHABET, _USUAL_LENGTH = 100_000, 100
NEEDS_ALPHABET = (
    'a network needs the symbols of its inputs, as in alphabet="a b c" or --alphabet "a b c"'
)


class Bounds(NamedTuple):
    """What a network is built for. None stands for the default."""

    alphabet: Iterable[Any] | None = None
    max_length: int | None = None
    memory: int | None = None
    max_ticks: int | None = None

    def checked(self, program: PythonProgram | None = None) -> "Bounds":
        """With "a b c" read as `--alphabet` reads it, unless it is for a program of characters."""
        for name, value in zip(self._fields[1:], self[1:], strict=True):
            if value is not None and (not isinstance(value, Integral) or not 0 < value < 2**62):
                raise InputError(f"{name} must be a positive whole number, not {quote(value)}")
        characters = program and program.reads_text and not program.item
        return self if characters else self._replace(alphabet=split_alphabet(self.alphabet))


class Exportable(Protocol):
    """What an export needs of a model."""

    def python(self) -> PythonProgram: ...

    @property
    def style(self) -> Style: ...

    @property
    def known_inputs(self) -> Sequence[Sequence[str]]: ...


def export(model: Exportable, path: AnyPath, bounds: Bounds, overwrite: bool) -> None:
    """Write the kind of file that the path's suffix names."""
    if (writer := WRITERS.get(Path(path).suffix.lower())) is None:
        endings = " or ".join(WRITERS)
        raise InputError(f"{path}: an export's name ends in {endings}, or for a fill's run in .sql")
    check_file(path, overwrite=overwrite, sealed=True)
    write_file(path, writer(model, bounds), overwrite=overwrite)


def _python(model: Exportable, bounds: Bounds) -> bytes:
    program, name = model.python(), model.style.function
    text, symbols = str(program), {symbol for word in model.known_inputs for symbol in word}
    if _orders_symbols(program) and symbols and None not in map(integer, symbols):
        # The model orders the symbols 9 and 10 as numbers. Python does so only if they are numbers.
        read = "" if model.style.numeric_inputs else r"\n    \2 = [int(symbol) for symbol in \2]"
        text = re.sub(r"(?m)^(def program\((\w+): list)(\).*)", rf"\1[int]\3{read}", text)
    if model.style.defaults:
        text = _with_defaults(text, model.style.defaults)
    if name and not re.search(rf"\b{name}\b", text):
        text = re.sub(r"(?m)^def program\(", f"def {name}(", text) + f"\n\n\nprogram = {name}"
    # Python looks for an encoding in the first two lines, so the program's own comments come later.
    return f"# {SEAL}\n\n{text}\n".encode()


def _with_defaults(text: str, defaults: Sequence[str]) -> str:
    """A program's text, with default values for its last parameters."""

    def header(found: re.Match[str]) -> str:
        [function] = ast.parse(f"{found[0]} ...").body
        assert isinstance(function, ast.FunctionDef)
        function.args.defaults = [ast.parse(each, mode="eval").body for each in defaults]
        return ast.unparse(function).splitlines()[0]

    return re.sub(r"(?m)^def program\([^=\n]*\)[^=\n]*:$", header, text, count=1)


def _orders_symbols(program: PythonProgram) -> bool:
    return program.item is types.SYMBOL and program.inference.lattice.orders_symbols


def _graphviz(model: Exportable, bounds: Bounds) -> bytes:
    if (automaton := automaton_in(model.python().source)) is None:
        raise InputError(
            "only an automaton has a Graphviz form, and this program is not one; "
            'learn one with learner="merging" or --learner merging'
        )
    return f"// {SEAL}\n{to_dot(automaton)}\n".encode()


def _onnx(model: Exportable, bounds: Bounds) -> bytes:
    with needing_extras():
        from glasswork.nvm.compiler.onnx_export import to_onnx

    return to_onnx(network_of(model, bounds), bounds.max_ticks, SEAL).SerializeToString()


def network_of(model: Exportable, bounds: Bounds) -> CompiledNetwork:
    """The network that both ONNX and PyTorch get."""
    program, known = model.python(), model.known_inputs
    bounds = bounds.checked(program)
    lengths = (input_length(program, given) for given in known)
    longest = int(bounds.max_length or max(_USUAL_LENGTH, *lengths, 0))
    check_limit("the longest input of a network", longest, MAX_NEURAL_INPUT)
    return build(program, _alphabet(program, known, bounds.alphabet), longest, bounds.memory)


def _alphabet(
    program: PythonProgram, known: Sequence[Sequence[str]], given: Iterable[Any] | None
) -> Sequence[str]:
    seen = {symbol for word in known for symbol in word}
    symbols = alphabet_of(seen, order_of(seen))[1:] if given is None else as_text(given, {})
    check_limit("the number of symbols in an alphabet", len(symbols), MAX_ALPHABET)
    if program.reads_text and not program.item:
        return "".join(symbols) if given is not None else sorted({*printable, *"".join(symbols)})
    if program.takes_literals and not takes(program, types.SYMBOL):
        return symbols if given is not None else ()
    if not symbols:
        raise InputError(NEEDS_ALPHABET)
    numbers = alphabet_of((s for s in symbols if order_of([s]) == "numeric"), "numeric")
    mixed = order_of(symbols) == "text" and [*numbers] != sorted(numbers)
    if mixed and _orders_symbols(program) and not program.inference.lattice.mixes:
        raise InputError(
            "the program orders its symbols, which it does by value if all are numbers and "
            "otherwise as text, but a network has one order; give an alphabet of only numbers "
            "or only words"
        )
    return symbols


WRITERS = {".py": _python, ".onnx": _onnx, ".dot": _graphviz, ".gv": _graphviz}
