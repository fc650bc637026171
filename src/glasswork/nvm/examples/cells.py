"""From the cells of users' files to symbols.

A cell is a list in square brackets, a tuple in round ones, or symbols separated by spaces or
commas. If no cell of a file has a separator, its symbols are characters.
"""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence, Sized
from typing import Any, NamedTuple

from glasswork.core.errors import InputError, quote
from glasswork.core.reading import Reading
from glasswork.nvm.compiler.running import MAX_INPUT
from glasswork.nvm.examples.pairs import Word

Cell = str | list[str]
READINGS = ("separated", "characters", "text", "values")

_ITEM = re.compile(r""""(?:[^"\\]|\\.)*+"|'[^']*+'|[^\s,\[\]"']++""")
_LIST = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})[\s,]*+)*+\]")
_TUPLE = re.compile(r"\((?:\s*+|\s*+[^()\s,][^()]*+)\)")
_HALF_BRACKETED = re.compile(r"(?<![^\s,])[\w.]*[(\[{]+[\w'\"-][^\s,)\]}]*+[\s,]")
SYMBOL = re.compile(r"[^\s,，、]+")
_DECIMAL_COMMA = re.compile(r"[0-9],[0-9]++\s++-?[0-9]|[0-9]\s++-?[0-9]++,[0-9]")


class Sheet(NamedTuple):
    """The cells of a file of any format, before they are read as symbols or values.

    Attributes:
        places: Where each row is in the file.
        inputs: A column for each argument, or else the one column of inputs.
        outputs: The column of outputs, if it was asked for.
        titles: The names of the arguments, if they have any.
        reading: How the file was read so far.
        typed: The cells are values that have types of their own, as in JSON, and not just text.
        function: The name of the function that the file is about.
        defaults: The default values of its last arguments, as literals.
    """

    places: Sequence[str]
    inputs: Sequence[Sequence[Any]]
    outputs: Sequence[Any] | None
    titles: tuple[str, ...]
    reading: Reading
    typed: bool = False
    function: str = ""
    defaults: tuple[str, ...] = ()

    @property
    def columns(self) -> list[Sequence[Any]]:
        """The inputs' columns, and then any outputs."""
        return [*self.inputs, *([] if self.outputs is None else [self.outputs])]

    def where(self, row: int) -> str:
        """A row's place, to start an error message with."""
        return f"{self.reading.file}, {self.places[row]}"


def split_cells(
    cells: Sequence[Cell],
    where: Callable[[int], str],
    reading: str | None = None,
    unseparated: str = "characters",
    most: int = MAX_INPUT,
    whole: bool = False,
) -> tuple[list[Word], str]:
    """Each cell's symbols, and the reading taken: `reading` if given, or else what the cells show.

    Where no cell has a separator, the reading is `unseparated`. There may be `most` symbols in all.
    If the cells are known to be `whole`, as JSON's strings are, none is taken for a cut-off list.
    """
    check_size(cells, where, most)
    if reading != "characters":
        strict = not (reading or whole)
        cells = _with_lists(cells if reading else _with_tuples(cells), where, strict)
    texts = {k: cell for k, cell in enumerate(cells) if isinstance(cell, str) and cell}
    if reading is None:
        for k, text in texts.items():
            if "," in text and _DECIMAL_COMMA.search(text):
                raise InputError(
                    f"{where(k)}: in {quote(text)} a comma could be a decimal mark or a separator; "
                    "write decimals with a point, or pass --symbols separated"
                )
            if not whole and _HALF_BRACKETED.search(text):
                raise InputError(
                    f"{where(k)}: in {quote(text)} a bracket could enclose a list or be part of a "
                    "symbol; write lists as [1, 2], or pass --symbols separated or characters"
                )
        several = any(len(cell) > 1 for cell in cells if isinstance(cell, list))
        separated = several or not all(SYMBOL.fullmatch(text) for text in texts.values())
        reading = "separated" if separated or not texts else unseparated
    if reading == "characters":
        _check_total(cells, lambda text, _: text, where, most)
    split = tuple if reading == "characters" else _separated
    words = []
    for k, cell in enumerate(cells):
        words.append(
            tuple(map(composed, cell) if isinstance(cell, list) else split(composed(cell)))
        )
        if "" in words[-1]:
            raise InputError(f"{where(k)}: empty text cannot be a symbol")
    return words, reading


def split_alphabet(alphabet: Any) -> Any:
    """Text with spaces between symbols, as those symbols. Any other alphabet stays as it is."""
    if not isinstance(alphabet, str) or " " not in alphabet.strip():
        return alphabet
    return split_cells([alphabet.strip()], lambda _: "alphabet", "separated")[0][0]


def check_size(cells: Sequence[Cell], where: Callable[[int], str], most: int) -> None:
    """Refuse cells that have more than `most` symbols in all, however they are read."""
    if sum(map(len, cells)) > most:
        _check_total(cells, _separated, where, most)


def _separated(text: str, most: int = -1) -> list[str]:
    return text.replace(",", " ").replace("，", " ").replace("、", " ").split(None, most)


def _check_total(
    cells: Sequence[Cell],
    split: Callable[[str, int], Sized],
    where: Callable[[int], str],
    most: int,
) -> None:
    """Refuse too many symbols before the slow work on them."""
    left = most
    for k, cell in enumerate(cells):
        left -= len(cell if isinstance(cell, list) else split(cell, left))
        if left < 0:
            raise InputError(
                f"{where(k)}: the number of symbols passes the limit of {most:,} in all"
            )


def composed(text: str) -> str:
    """One spelling for an accented letter, however it was typed."""
    return unicodedata.normalize("NFC", text)


def _with_tuples(cells: Sequence[Cell]) -> Sequence[Cell]:
    """Write tuples as lists, if every cell that starts like one is one, and some have commas."""
    opened = [cell for cell in cells if isinstance(cell, str) and cell.startswith("(")]
    if not (any("," in cell for cell in opened) and all(map(_TUPLE.fullmatch, opened))):
        return cells
    return [f"[{c[1:-1]}]" if isinstance(c, str) and c.startswith("(") else c for c in cells]


def _with_lists(cells: Sequence[Cell], where: Callable[[int], str], strict: bool) -> Sequence[Cell]:
    """Open the cells that are lists, unless others show that brackets are symbols."""
    bracketed = {k: c for k, c in enumerate(cells) if isinstance(c, str) and c.startswith("[")}
    broken = [k for k, text in bracketed.items() if not _LIST.fullmatch(text)]
    if (
        broken
        and strict
        and any(_ITEM.search(t) for k, t in bracketed.items() if _LIST.fullmatch(t))
    ):
        raise InputError(
            f"{where(broken[0])}: {quote(bracketed[broken[0]])} starts like a list but is not one; "
            "is it cut off? If brackets are symbols, pass --symbols separated or characters"
        )
    if broken:
        return cells
    return [_items(bracketed[k], where(k)) if k in bracketed else c for k, c in enumerate(cells)]


def _items(text: str, where: str) -> list[str]:
    try:
        return [
            json.loads(item, strict=False) if item[0] == '"' else item.strip("'")
            for item in _ITEM.findall(text)
        ]
    except ValueError as error:
        raise InputError(f"{where}: {quote(text)} has a bad escape in it") from error
