"""Examples from Python: sequences of symbols, columns of text, or any plain values."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from itertools import chain, islice
from os import PathLike
from typing import Any, Self

import attrs
import numpy as np

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.nvm.examples.style import Side, Style, are_symbols, as_text, has_numbers, is_single
from glasswork.nvm.examples.tasks import task_of
from glasswork.nvm.examples.texts import as_columns, check_columns, is_missing, text_pairs
from glasswork.nvm.examples.values import Copier, from_literal, kind_of, shown
from glasswork.nvm.machine.symbols import order_of
from glasswork.nvm.terms.task import Task

Word = tuple[str, ...]
Pair = tuple[Side, Side]
MAX_EXAMPLES, MAX_LENGTH, MAX_TOTAL = 100_000, 1_000, 2_000_000
MAX_TEXT, _SAMPLE = 10_000, 200


def _sides(rows: Iterable[Iterable[Any]]) -> tuple[Side, ...]:
    return tuple(map(tuple, rows))


@attrs.frozen
class Examples:
    """Inputs with their outputs.

    Attributes:
        pairs: Each input and output as a tuple: of symbols as text, or else of a function's
            arguments and of its one result.
        places: Where each came from, such as "row 3".
        style: How they were written.
        source: The file that they came from.
        unlabelled: A sample of any inputs that came without an output.
        alternatives: Other readings of the same examples, as when `120` could be a number or three
            characters. The one that has the shortest program wins.

    Examples:
        >>> print(nvm.Examples.of([([1, 2], [2, 1]), ([3], [3])]))
        2 examples
        >>> nvm.Examples.of([({"k": 1, "b": [3, 5]}, 5)]).pairs
        [((1, [3, 5]), (5,))]
    """

    pairs: Sequence[Pair]
    places: Sequence[str]
    style: Style = attrs.Factory(Style)
    source: str = ""
    unlabelled: Sequence[Side] = attrs.field(default=(), converter=_sides)
    alternatives: Sequence["Examples"] = attrs.field(default=(), eq=False)

    def __str__(self) -> str:
        count = f"{len(self.pairs):,} example{'s' * (len(self.pairs) != 1)}"
        return f"{count} from {self.source}" if self.source else count

    @property
    def task(self) -> Task:
        """The examples as a function's named, typed parameters and plain values."""
        return task_of(self.pairs, self.style)

    @classmethod
    def of(cls, examples: "Examples | Iterable[Any]", *, text: bool = False) -> "Examples":
        """Take (input, output) pairs of plain values. A dict as the input names the arguments.

        With `text`, an input is one text or a tuple of columns, and an output is one text.
        """
        if isinstance(examples, Examples):
            if text and not examples.style.text:
                raise InputError('these examples were read as symbols; pass symbols="text" there')
            return examples
        if isinstance(examples, str | PathLike):
            raise InputError("for a file of examples, pass nvm.read_examples(path)")
        if text:
            return cls._of_text(examples)
        listed = []
        for number, (given, wanted) in _numbered(examples):
            check_limit("the number of examples", number, MAX_EXAMPLES)
            listed.append((_listed(given), _listed(wanted)))
        places = [f"example {k + 1}" for k in range(len(listed))]
        if not all(map(is_flat, chain.from_iterable(listed))) or _are_arguments(listed):
            return cls.of_values(listed, places)
        symbols = cls._of_symbols(listed, places)
        if listed and ("str" in symbols.style.kinds or symbols.has_open_vocabulary()):
            with suppress(InputError):
                lists = [[_as_list(side) for side in pair] for pair in listed]
                values = cls.of_values(lists, places)
                style = attrs.evolve(values.style, characters=values.style.kinds[-1] == "str")
                values = attrs.evolve(values, style=style)
                if style.kinds == ("int", "str"):  # One number is no sequence.
                    return values
                return attrs.evolve(symbols, alternatives=[values])
        return symbols

    @classmethod
    def of_values(
        cls, listed: Sequence[Sequence[Any]], places: Sequence[str], source: str = ""
    ) -> Self:
        """Examples that keep their types. A dict or a tuple as the input holds the arguments."""
        first, copier = listed[0][0], Copier(MAX_TOTAL, MAX_LENGTH)
        titles = tuple(first) if isinstance(first, Mapping) else ()
        spread = all(isinstance(g, tuple) and len(g) == len(first) > 1 for g, _ in listed)
        pairs = []
        for place, (given, wanted) in zip(places, listed, strict=True):
            with _at(source, place):
                if isinstance(given, Mapping) or titles:
                    given = _named(given, titles)
                arguments = given if titles or spread else [given]
                check_columns(arguments, len(arguments))
                pairs.append((tuple(map(copier.copy, arguments)), (copier.copy(wanted),)))
        kinds = [*map(kind_of, zip(*(given + wanted for given, wanted in pairs), strict=True))]
        style = Style(text=set(kinds) == {"str"}, titles=titles, plain=True, kinds=kinds)
        return cls(pairs, places, style, source)

    @classmethod
    def _of_symbols(cls, listed: Sequence[tuple[Any, Any]], places: Sequence[str]) -> Self:
        pairs: list[Pair] = []
        inputs: dict[str, Any] = {}
        outputs: dict[str, Any] = {}
        try:
            for given, wanted in listed:
                word = as_text([given] if is_single(given) else given, inputs)
                pairs.append((word, as_text([wanted] if is_single(wanted) else wanted, outputs)))
        except InputError as error:
            raise InputError(f"{places[len(pairs)]}: {error}") from error
        kinds = [_flat_kind([pair[side] for pair in listed]) for side in (0, 1)]
        style = Style(
            numeric_inputs=has_numbers(inputs.values()),
            numeric_outputs=has_numbers(outputs.values()),
            single_inputs=kinds[0] == "value",
            single_outputs=kinds[1] == "value",
            kinds=kinds,
        )
        return cls(pairs, places, style)

    @classmethod
    def _of_text(cls, examples: Any) -> "Examples":
        listed, titles = text_pairs(examples)
        pairs: list[Pair] = []
        places, blank, width = [], [], 0
        for number, (given, wanted) in _numbered(listed):
            with _at(f"example {number}"):
                row = as_columns(given)
                check_columns(row, width := width or len(row))
                if is_missing(wanted):
                    blank.append(row)
                else:
                    pairs.append((row, as_columns([wanted])))
                    places.append(f"example {number}")
            check_limit("the number of examples", len(pairs), MAX_EXAMPLES)
        sample = blank[:: 1 + len(blank) // _SAMPLE]
        return cls(pairs, places, Style(text=True, titles=titles), unlabelled=sample)

    def where(self, index: int) -> str:
        """An example's place, to start an error message with."""
        return ", ".join(filter(None, (self.source, self.places[index])))

    def has_open_vocabulary(self) -> bool:
        """Whether symbols are words of so many kinds that their spelling could matter."""
        sample = self.pairs[:: 1 + len(self.pairs) // _SAMPLE]
        symbols = set(chain.from_iterable(chain.from_iterable(sample)))
        words = [symbol for symbol in symbols if len(symbol) > 1 and order_of([symbol]) == "text"]
        return 2 * len(set(words) - {"True", "False"}) >= max(len(sample), 1)

    def keys(self, pairs: Sequence[Pair] | None = None) -> Sequence[Hashable]:
        """For each example, or each of these `pairs`, a key that only its repeats share."""
        pairs = self.pairs if pairs is None else pairs
        return [*map(repr, pairs)] if self.style.plain else pairs

    def distinct(self) -> list[Pair]:
        """The examples without repeats, the shortest input first, in an order of their own."""
        if not self.style.plain:
            return sorted(set(self.pairs), key=lambda pair: (len(pair[0]), pair))
        keyed = {(len(repr(pair[0])), repr(pair)): pair for pair in self.pairs}
        return [keyed[key] for key in sorted(keyed)]

    def check_learnable(self, contradictions: bool = False) -> None:
        """Refuse examples that are too large, or that give one input two outputs."""
        if not self.pairs:
            raise InputError("there are no examples")
        total = sum(map(len, chain.from_iterable(self.pairs)))
        check_limit("the number of symbols in all examples", total, MAX_TOTAL)
        style, firsts = self.style, dict[Hashable, int]()
        for k, (given, wanted) in enumerate(self.pairs):
            if (length := max(len(given), len(wanted))) > MAX_LENGTH:
                check_limit(f"{self.where(k)}: the length", length, MAX_LENGTH)
            if not style.symbols:
                self._check_texts(k)
            first = firsts.setdefault(repr(given) if style.plain else given, k)
            if first != k and self.pairs[first][1] != wanted and not contradictions:
                show = (lambda side: shown(*side)) if style.plain else _quoted
                raise InputError(
                    f"{self.where(k)}: the input "
                    f"{style.describe(given) if style.plain else _quoted(given)} has two outputs, "
                    f"{show(wanted)} here and {show(self.pairs[first][1])} in {self.places[first]}"
                )

    def to_table(self) -> dict[str, Any]:
        """The examples in JSON's types. Plain values are literals, as JSON has no tuples."""
        stored = repr if self.style.plain else tuple
        return {
            "pairs": [[*map(stored, pair)] for pair in self.pairs],
            "places": self.places,
            "style": attrs.asdict(self.style),
            "source": self.source,
            "unlabelled": [*map(stored, self.unlabelled)],
        }

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        """The inverse of `to_table`."""
        style = Style(**table["style"])
        side = from_literal if style.plain else tuple
        pairs = [(side(given), side(wanted)) for given, wanted in table["pairs"]]
        unlabelled = map(side, table.get("unlabelled", ()))
        return cls(pairs, table["places"], style, table["source"], unlabelled)

    def _check_texts(self, index: int) -> None:
        given, wanted = self.pairs[index]
        with _at(self.where(index)):
            check_columns(given, len(self.pairs[0][0]))
            if len(wanted) != 1:
                raise InputError("an output is one text")
            lengths = [len(each) if isinstance(each, str) else 0 for each in (*given, *wanted)]
            check_limit("the length of the output", lengths.pop(), MAX_LENGTH)
            check_limit("the length of the input", sum(lengths), MAX_TEXT)


def is_flat(side: Any) -> bool:
    """Whether a value is one symbol, or a sequence of them."""
    if isinstance(side, list | tuple | np.ndarray):
        return getattr(side, "ndim", 1) == 1 and are_symbols(side)
    return isinstance(side, str) or is_single(side)


@contextmanager
def _at(*place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{', '.join(filter(None, place))}: {error}") from error


def _numbered(examples: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    for number, example in enumerate(examples, start=1):
        if not isinstance(example, list | tuple) or len(example) != 2:
            raise InputError(f"example {number} is not a pair of an input and an output")
        yield number, example


def _listed(side: Any) -> Any:
    """A range, a generator or a pandas column as a list, cut once it is past the limit."""
    if isinstance(side, list | tuple | str | Mapping | Set | np.ndarray):
        return side
    return [*islice(side, MAX_LENGTH + 1)] if isinstance(side, Iterable) else side


def _are_arguments(listed: Sequence[tuple[Any, Any]]) -> bool:
    """Whether the inputs are tuples with text and numbers in fixed places, as in ("abc", 2)."""
    if not all(isinstance(given, tuple) for given, _ in listed):
        return False
    forms = {tuple(isinstance(item, str) for item in given) for given, _ in listed}
    return len(forms) == 1 and len({*forms.pop()}) == 2


def _as_list(side: Any) -> Any:
    return list(side) if isinstance(side, tuple) else side


def _flat_kind(sides: Sequence[Any]) -> str:
    if all(map(is_single, sides)):
        return "value"
    return "str" if all(isinstance(side, str) for side in sides) else "list[value]"


def _named(given: Any, titles: Sequence[Any]) -> list[Any]:
    """The arguments in a dict, in the order of the first example's."""
    if not (titles and all(isinstance(title, str) for title in titles)):
        cause = "every input must be a dict, with the names of the arguments as its keys"
    elif not isinstance(given, Mapping) or given.keys() != set(titles):
        cause = f"the arguments must be those of the first example, {quote(', '.join(titles))}"
    else:
        return [given[title] for title in titles]
    raise InputError(f'{cause}; to pass a dict itself, name it, as in {{"counts": {{...}}}}')


def _quoted(symbols: Side) -> str:
    return quote(" ".join(symbols))
