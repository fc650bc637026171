"""How users wrote their examples, so that later inputs and outputs are written alike.

Inside Glasswork an input and an output are both tuples. Either they hold a list's symbols as text,
or else the input holds a function's arguments and the output its one result.
"""

import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import repeat
from operator import is_
from string import ascii_lowercase
from typing import Any

import attrs
import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.nvm.compiler.running import MAX_INPUT
from glasswork.nvm.examples.texts import as_columns, is_series
from glasswork.nvm.examples.values import Copier, shown, spaced

Side = tuple[Any, ...]
"""An example's input or output."""
_UNSEEN = object()
_Single = int | float | np.number | np.bool_


def _strings(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(texts)


@attrs.frozen
class Style:
    """How the examples were written.

    Attributes:
        characters: Text was split into characters, and `run` gives them as a list.
        numeric_inputs: The symbols of the inputs were given as numbers.
        numeric_outputs: So were those of the outputs.
        text: Every argument is text, and so is the result.
        single_inputs: Each input was one symbol rather than a list.
        single_outputs: So was each output, and `run` gives it without a list.
        titles: The user's names for the arguments, if there were any.
        plain: The arguments and the result are plain values, which keep their types.
        kinds: For each argument and then for the result, what `values.kind_of` says of it.
        function: The user's name for the function, if there was one.
        defaults: The default values of its last arguments, as literals.
    """

    characters: bool = False
    numeric_inputs: bool = False
    numeric_outputs: bool = False
    text: bool = False
    single_inputs: bool = False
    single_outputs: bool = False
    titles: tuple[str, ...] = attrs.field(default=(), converter=_strings)
    plain: bool = False
    kinds: tuple[str, ...] = attrs.field(default=(), converter=_strings)
    function: str = ""
    defaults: tuple[str, ...] = attrs.field(default=(), converter=_strings)

    @property
    def symbols(self) -> bool:
        """Whether inputs and outputs are sequences of symbols."""
        return not (self.text or self.plain)

    @property
    def splits_words(self) -> bool:
        """Whether a word that is typed as an input is its characters, and not one symbol."""
        return self.characters or self.kinds[:1] == ("str",)

    @property
    def gives_one_symbol(self) -> bool:
        """Whether each output was one symbol, with nothing to show that it is a list."""
        return self.single_outputs or self.kinds[-1:] in (("value",), ("int",))

    def names(self, count: int) -> list[str]:
        """A name in Python for each of so many arguments."""
        if not self.titles and count == 1:
            kind = "str" if self.text else self.kinds[0] if self.plain else "list"
            return [{"str": "text", "int": "n"}.get(kind, "x")]
        lettered = self.plain and count <= len(ascii_lowercase)
        usual = ascii_lowercase[:count] if lettered else [f"column_{k + 1}" for k in range(count)]
        names: list[str] = []
        for name in map(_identifier, self.titles or usual):
            while name in names or keyword.iskeyword(name):
                name += "_"
            names.append(name)
        return names

    def input_of(self, given: Any) -> Side:
        """An input as a user gives it in Python, in the form of the examples' inputs."""
        if self.symbols:
            return as_text([given] if is_single(given) else given, {})
        if not self.plain:
            return as_columns(given)
        return tuple(map(Copier(MAX_INPUT, MAX_INPUT).copy, self._arguments(given)))

    def given(self, side: Side) -> Any:
        """The inverse of `input_of`. Named arguments are a dict, and symbols stay text."""
        if not self.plain:
            return side
        if self.titles:
            return dict(zip(self.titles, side, strict=True))
        return side[0] if len(side) == 1 else side

    def result(self, side: Side | None) -> Any:
        """An output as users see it: a plain value, or else a tuple of texts."""
        return side[0] if self.plain and side is not None else side

    def describe(self, side: Side) -> str:
        """An input for people to read."""
        if not self.plain:
            return ", ".join(side) if self.text else spaced(side)
        labels = [f"{title}=" for title in self.titles] or [""] * len(side)
        return ", ".join(label + shown(value) for label, value in zip(labels, side, strict=True))

    def _arguments(self, given: Any) -> Sequence[Any]:
        count, names = len(self.kinds) - 1, self.names(len(self.kinds) - 1)
        if isinstance(given, Mapping) or (is_series(given) and count > 1):
            for labels in (self.titles, names) if self.titles else ():
                if {*given.keys()} == {*labels}:
                    return [given[label] for label in labels]
        elif count > 1 and isinstance(given, list | tuple) and len(given) == count:
            return given
        if count > 1 or (isinstance(given, Mapping) and self.kinds[0] != "value"):
            how = "the arguments {} as one tuple or dict" if count > 1 else "the argument {}"
            raise InputError(f"give {how.format(', '.join(names))}")
        if self.characters and self.kinds[0] == "str" and isinstance(given, list | tuple):
            return ["".join(map(str, given))]
        return [given]


def as_text(symbols: Iterable[Any], originals: dict[str, Any]) -> tuple[str, ...]:
    """Users' symbols as text. `originals` collects what each text stood for."""
    if not isinstance(symbols, Iterable) or isinstance(symbols, Mapping):
        raise InputError(f"{quote(symbols)} is not a sequence of symbols; put it in a list")
    symbols = tuple(symbols)
    if not are_symbols(symbols):
        odd = next(symbol for symbol in symbols if not are_symbols([symbol]))
        what = "empty text" if isinstance(odd, str) else f"a value of type {type(odd).__name__}"
        raise InputError(f"{what} cannot be a symbol; use a number or non-empty text")
    try:
        texts = tuple(map(str, symbols))
    except ValueError:
        raise InputError("a number has too many digits to be a symbol") from None
    if all(map(is_, map(originals.get, texts, repeat(_UNSEEN)), symbols)):
        return texts  # Each of them has been checked before.
    for text, symbol in zip(texts, symbols, strict=True):
        if isinstance(originals.setdefault(text, symbol), str) != isinstance(symbol, str):
            raise InputError(f"{text} is given both as a number and as text")
    return texts


def are_symbols(items: Collection[Any]) -> bool:
    """Whether each item is a number, a truth value, or text that is not empty."""
    return all(map(_is_symbol_type, set(map(type, items)))) and "" not in set(items)


@cache
def _is_symbol_type(kind: type) -> bool:
    return issubclass(kind, str | _Single)


def has_numbers(symbols: Iterable[Any]) -> bool:
    """Whether any of users' symbols is not text."""
    return not all(isinstance(symbol, str) for symbol in symbols)


def is_single(value: Any) -> bool:
    """Whether a user's value is one number or truth value, rather than a sequence of symbols."""
    return isinstance(value, _Single)


def _identifier(title: str) -> str:
    """A title as it is if Python allows that, and otherwise its words joined by underscores."""
    title = unicodedata.normalize("NFKC", title)
    if title.isidentifier():
        return title
    name = "_".join(re.findall(r"[^\W_]+", title.lower()))[:30]
    return next(each for each in (name, f"column_{name}", "column") if each.isidentifier())
