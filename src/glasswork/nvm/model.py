"""What every learned model can do: run on symbols of the user's own types."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.results import Result
from glasswork.nvm.symbols import integer, order_of
from glasswork.nvm.trace import Trace


@attrs.frozen
class Style:
    """How the examples were written, so that later inputs and outputs are written alike."""

    characters: bool = False  # Text cells were split into characters.
    numeric_inputs: bool = False
    numeric_outputs: bool = False


class Model(Result):
    """A program or a trained controller, with the machine that it runs on."""

    __slots__ = ()

    @property
    def style(self) -> Style:
        """How the examples were written."""
        return Style()

    @abstractmethod
    def output(self, symbols: Sequence[str], engine: str) -> list[str]:
        """`run` for symbols that are already text."""

    @abstractmethod
    def trace(self, symbols: Sequence[str], engine: str) -> Trace:
        """Every tick of a run."""

    def run(self, symbols: Iterable[Any], engine: str = "neural") -> list[Any]:
        """The output for one input, on the "neural" engine or its "symbolic" twin.

        Symbols may be text or numbers, and come back in the type that they were given in.
        """
        given: dict[str, Any] = {}
        texts, style = as_text(symbols, given), self.style
        numeric = style.numeric_outputs
        if given and style.numeric_inputs == numeric:
            numeric = has_numbers(given.values())
        output = self.output(texts, engine)
        if given and numeric != has_numbers(given.values()):
            given.clear()
        return [given.get(text, _number(text) if numeric else text) for text in output]


def as_text(symbols: Iterable[Any], originals: dict[str, Any]) -> tuple[str, ...]:
    """Users' symbols as text. `originals` collects what each text stood for."""
    if not isinstance(symbols, Iterable):
        raise InputError(f"{quote(symbols)} is not a sequence of symbols; put it in a list")
    texts = []
    for symbol in symbols:
        if not isinstance(symbol, str | int | float | np.number | np.bool_) or symbol == "":
            raise InputError(f"{quote(symbol)} cannot be a symbol; use a number or non-empty text")
        texts.append(text := str(symbol))
        if isinstance(originals.setdefault(text, symbol), str) != isinstance(symbol, str):
            raise InputError(f"{text} is given both as a number and as text")
    return tuple(texts)


def has_numbers(symbols: Iterable[Any]) -> bool:
    """Whether any of users' symbols is not text."""
    return not all(isinstance(symbol, str) for symbol in symbols)


def _number(text: str) -> Any:
    if (whole := integer(text)) is not None:
        return whole
    return (
        float(text)
        if order_of([text]) == "numeric"
        else {"True": True, "False": False}.get(text, text)
    )
