"""From an input as `run` takes it to the forms that the engines take, and from a result back."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from glasswork.core.errors import InputError, quote
from glasswork.nvm.compiler.compiling import CompiledNetwork
from glasswork.nvm.compiler.execution import as_symbols
from glasswork.nvm.examples.style import Side, Style, as_text, is_single
from glasswork.nvm.examples.texts import as_columns
from glasswork.nvm.language import signatures, types
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.results.model import in_types_of


class Converter(NamedTuple):
    """The conversions for one program.

    Its inputs are read `by_style` if it has examples or is made of rules. Otherwise its own
    signature says how.
    """

    program: PythonProgram
    style: Style
    by_style: bool

    def arguments(self, given: Any) -> list[Any]:
        """An input as a value for each parameter."""
        if self.style.plain:
            return [*self.style.input_of(given)]
        signature = signatures.python_signature(function := self.program.function)
        try:
            if len(signature.parameters) == 1 and not function.args.vararg:
                bound = signature.bind(given)
            elif isinstance(given, dict):
                bound = signature.bind(**given)
            else:
                bound = signature.bind(*given)
        except TypeError:
            names = ", ".join(signature.parameters)
            raise InputError(f"give the arguments ({names}) as a tuple or a dict") from None
        bound.apply_defaults()
        return [*bound.arguments.values()]

    def texts(self, given: Any) -> tuple[str, ...]:
        """An input as a list's symbols, or as a text for each column."""
        item = self.program.item
        if self.by_style or item is types.SYMBOL:
            side = self.style.input_of(given)
            return self.written(side) if self.style.plain else side
        if item and not isinstance(given, Iterable):
            raise InputError(f"{quote(given)} is not a sequence of symbols; put it in a list")
        if isinstance(given, dict) and not item:
            given = self.arguments(given)
        return as_columns([*given] if item else given)

    def written(self, arguments: Side) -> tuple[str, ...]:
        """The same for the arguments of an example."""
        if self.program.item:
            return tuple(map(str, arguments[0]))
        return tuple(map(repr if self.program.takes_literals else str, arguments))

    def words(self, network: CompiledNetwork, given: Any) -> list[int]:
        """An input as the words that a network reads."""
        if network.program.takes_literals:
            return network.words_for(self.arguments(given))
        return network.words(self.texts(given))

    def output(self, alphabet: Mapping[str, Any], given: Any, result: Any) -> Any:
        """A network's result for an input, as `run` gives it."""
        program, style, originals = self.program, self.style, dict[str, Any]()
        if style.symbols and self.by_style:
            symbols = [given] if is_single(given) else given
            output = in_types_of(symbols, style, lambda _: as_symbols(result))
            return output[0] if style.single_outputs and len(output) == 1 else output
        if program.item is types.SYMBOL:
            as_text(style.input_of(given)[0] if style.plain else given, originals)
        known = {**alphabet, **originals}
        result = types.with_symbols(result, program.result, lambda s: known.get(s, s))
        return list(result) if style.characters and isinstance(result, str) else result
