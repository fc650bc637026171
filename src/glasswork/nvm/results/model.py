"""What every learned model can do: run on symbols of the user's own types."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from glasswork.core.errors import InputError
from glasswork.core.files import AnyPath
from glasswork.core.results import Result
from glasswork.nvm.compiler.source_trace import SourceTrace
from glasswork.nvm.examples.style import Style, as_text, has_numbers, is_single
from glasswork.nvm.examples.texts import as_columns, for_each_row, has_rows, is_series
from glasswork.nvm.examples.values import whole
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.machine.symbols import order_of
from glasswork.nvm.rules.trace import Trace


class Model(Result):
    """A program or a trained controller, with the machine that it runs on.

    `learn`, `compile`, `train` and `load` all return one.

    Examples:
        >>> nvm.compile("def program(x: list):\\n    return x[::-1]").run([1, 2, 3])
        [3, 2, 1]
    """

    __slots__ = ()

    @property
    def style(self) -> Style:
        """How the examples were written."""
        return Style()

    @abstractmethod
    def output(self, symbols: Sequence[Any], engine: str) -> list[Any]:
        """`run` for an input in the form of `Examples.pairs`, such as symbols that are text."""

    @abstractmethod
    def trace(self, symbols: Sequence[str], engine: str) -> Trace | SourceTrace:
        """Every tick of a run."""

    def python(self) -> PythonProgram:
        """The program in the subset of Python, which is what `export` writes or compiles."""
        raise InputError(f"{type(self).__name__} has no program to export")

    @property
    def known_inputs(self) -> Sequence[Sequence[str]]:
        """Inputs that it was made for, whose symbols are an export's alphabet by default."""
        return ()

    def export(
        self,
        path: AnyPath,
        *,
        alphabet: Iterable[Any] | None = None,
        max_length: int | None = None,
        memory: int | None = None,
        max_ticks: int | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write a file that needs no Glasswork: the program as `.py`, or the network as `.onnx`.

        Args:
            path: The file. Its suffix says what to write.
            alphabet: The symbols that a network's inputs are made of, or for text its characters.
                By default those of the examples, and for text also printable ASCII. Three symbols
                can also be written "abc" or "a b c".
            max_length: The longest input of a network. By default 100, or the longest example.
            memory: A network's cells of memory. By default, an estimate from the program's loops.
            max_ticks: When a network gives up on a run.
            overwrite: Replace an earlier export, if it has not been changed since.

        Examples:
            >>> model = nvm.compile("def program(x: list): return sorted(x)")
            >>> model.export("sort.py")
            >>> model.export("sort.onnx", alphabet=["a", "b"], max_length=200)
        """
        from glasswork.nvm.results.exporting import Bounds, export

        export(self, path, Bounds(alphabet, max_length, memory, max_ticks), overwrite)

    def torch(
        self,
        *,
        alphabet: Iterable[Any] | None = None,
        max_length: int | None = None,
        memory: int | None = None,
        max_ticks: int | None = None,
    ) -> Any:
        """The network as a `torch.nn.Module` of your own, to probe, change and train.

        It needs the extra `torch`, and is the network that `export` writes for the same bounds.

        Args:
            alphabet: The symbols that inputs are made of, as for `export`.
            max_length: The longest input. By default 100, or the longest example.
            memory: Its cells of memory. By default, an estimate from the program's loops.
            max_ticks: When it gives up on a run.

        Examples:
            >>> model = nvm.compile("def program(x: list): return x[::-1]")
            >>> model.torch(alphabet="abc", max_length=12).run(["a", "b"])
            ['b', 'a']
        """
        raise InputError(f"{type(self).__name__} has no network of its own")

    def run(self, symbols: Any, engine: str = "neural") -> Any:
        """The output for one input.

        Args:
            symbols: A list of text or numbers, which come back in the type that they were given
                in. A program of text takes a `str`, or a tuple with one for each column. For
                a pandas column or frame it gives a column, with a gap where a row has no result.
                Named arguments are a dict, or a tuple in their order.
            engine: "neural", or "symbolic" for the same result without neurons.

        Returns:
            A list, or else the one value that the program gives.

        Examples:
            >>> nvm.compile("def program(x: list): return x[::-1]").run(["to", "be", 2])
            [2, 'be', 'to']
        """
        style = self.style
        if (
            style.text
            and style.titles
            and is_series(symbols)
            and {*style.titles} <= {*symbols.index}
        ):
            symbols = tuple(symbols[title] for title in style.titles)  # A row goes by its labels.
        if style.plain and not (style.text and has_rows(symbols, len(style.kinds) - 1)):
            [result] = self.output(style.input_of(symbols), engine)
            return list(result) if style.characters and isinstance(result, str) else result
        if style.text:
            if has_rows(symbols, len(self.python().parameters)):
                return for_each_row(symbols, style.titles, lambda row: self.run(row, engine))
            return self.output(as_columns(symbols), engine)[0]
        output = self._run([symbols] if is_single(symbols) else symbols, engine)
        return output[0] if style.single_outputs and len(output) == 1 else output

    def _run(self, symbols: Iterable[Any], engine: str) -> list[Any]:
        return in_types_of(symbols, self.style, lambda texts: self.output(texts, engine))


def in_types_of(symbols: Iterable[Any], style: Style, run: Callable[..., list[str]]) -> list[Any]:
    """Run on some symbols as text, and give the output in the types that they had."""
    given: dict[str, Any] = {}
    texts, numeric = as_text(symbols, given), style.numeric_outputs
    if given and style.numeric_inputs == numeric:
        numeric = has_numbers(given.values())
    output = run(texts)
    if given and numeric != has_numbers(given.values()):
        given.clear()
    return [given.get(text, as_number(text) if numeric else text) for text in output]


def as_number(text: str) -> Any:
    """The number or truth value that a symbol spells, or else the symbol."""
    if (number := whole(text)) is not None:
        return number
    if order_of([text]) == "numeric":
        return float(text)
    return {"True": True, "False": False}.get(text, text)
