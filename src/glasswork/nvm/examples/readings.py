"""The ways to read a file's cells: as sequences of symbols, as text, or as plain values.

Where the cells allow more than one, the likeliest is the reading and the others are its
`alternatives`. All are searched, and the shortest program decides.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import attrs

from glasswork.core.errors import InputError
from glasswork.nvm.compiler.running import MAX_INPUT
from glasswork.nvm.examples.cells import Cell, Sheet, check_size, composed, split_cells
from glasswork.nvm.examples.pairs import MAX_TOTAL, Examples, Word, is_flat
from glasswork.nvm.examples.recognition import is_text
from glasswork.nvm.examples.style import Side, Style, has_numbers, is_single
from glasswork.nvm.examples.texts import as_columns
from glasswork.nvm.examples.typed_cells import (
    cell_value,
    check_blanks,
    check_numbers,
    column_values,
    is_grouped,
)
from glasswork.nvm.examples.values import Copier, whole

_SAMPLE = 400
ASSUMED = {
    "text": "each cell is one text",
    "characters": "each character is a symbol",
    "separated": "symbols are listed, or separated by spaces or commas",
    "values": "each cell is one number, text or list",
}


def reading_of(style: Style) -> str:
    """The value of `--symbols` that gives examples of this style."""
    if style.symbols:
        return "characters" if style.characters else "separated"
    return "text" if style.text else "values"


def examples_in(sheet: Sheet, symbols: str | None) -> Examples:
    """The examples under the reading `symbols`, or else under each that suits the cells."""
    if symbols == "text":
        return _as_text(sheet)
    if symbols == "values":
        return _as_values(sheet)
    if symbols:
        return _as_symbols(sheet, symbols)
    if sheet.typed and (sheet.titles or not all(map(is_flat, chain(*sheet.columns)))):
        return _as_values(sheet)
    if sheet.titles:
        for title, cells in zip(sheet.titles, sheet.inputs, strict=True):
            check_numbers(cells, sheet.where, title)
        values = _as_values(sheet)
        *arguments, result = values.style.kinds
        if result == "list[int]" and not any(kind.startswith("list") for kind in arguments):
            check_blanks(sheet.columns[-1], sheet.where)
        return _either(values, _as_text(sheet)) if "int" in values.style.kinds else values
    return _of_one_input(sheet)


def sides_like(sheet: Sheet, symbols: str | None, style: Style) -> list[Sequence[Side]]:
    """The inputs, and the outputs if there are any, read as examples of this style were."""
    if style.symbols:
        most = MAX_INPUT if sheet.outputs is None else MAX_TOTAL
        return _words(sheet, symbols, "characters" if style.splits_words else "separated", most)[0]
    if not style.plain:
        return _texts(sheet)
    inputs, outputs, copier = [], [], Copier(MAX_INPUT, MAX_INPUT)
    for k, row in enumerate(zip(*sheet.inputs, strict=True)):
        if len(row) == 1 < len(style.kinds) - 1 and isinstance(row[0], list):
            row = tuple(row[0])  # JSON may list the arguments by position.
        if sheet.outputs is not None and len(row) != len(style.kinds) - 1:
            names = ", ".join(style.names(len(style.kinds) - 1))
            raise InputError(
                f"{sheet.where(k)}: the function takes {names}, "
                f"but this example has {len(row)} argument{'s' * (len(row) > 1)}"
            )
        try:
            inputs.append(tuple(map(copier.copy, _typed(row, style.kinds, sheet.typed))))
            wanted = [] if sheet.outputs is None else [sheet.outputs[k]]
            outputs.append(tuple(map(copier.copy, _typed(wanted, style.kinds[-1:], sheet.typed))))
        except InputError as error:
            raise InputError(f"{sheet.where(k)}: {error}") from error
    return [inputs] if sheet.outputs is None else [inputs, outputs]


def _of_one_input(sheet: Sheet) -> Examples:
    """A column of inputs and one of outputs, which most often hold sequences of symbols."""
    texts = [cell for cell in chain(*sheet.columns) if isinstance(cell, str)]
    values = None
    if not sheet.typed and any(map(_needs_values, texts)):
        values = _as_values(sheet)
        if not all(is_flat(value) for pair in values.pairs for (value,) in pair):
            return values
    if len(texts) == 2 * len(sheet.places) and is_text([*zip(*sheet.columns, strict=True)]):
        text = _as_text(sheet)
        with suppress(InputError):
            if "int" in (values := _as_values(sheet)).style.kinds:
                return _either(text, values)
        return text
    words = _as_symbols(sheet, None)
    if values and _has_thousands(sheet):
        return _either(values, words)
    if sheet.typed and texts and all(map(is_single, sheet.inputs[0])):
        return _as_values(sheet)  # One number is no sequence.
    grouped = any(re.search(r"\d 0\d\d|\d\.\d{3}\.|\d\.0$", cell) for cell in texts[:_SAMPLE])
    truths = {str(cell).lower() for cell in sheet.columns[1]} == {"true", "false"}
    if (texts and (words.style.characters or truths or grouped)) or words.has_open_vocabulary():
        with suppress(InputError):
            return _either(words, values or _as_values(sheet))
    return words


def _either(first: Examples, second: Examples) -> Examples:
    """Whichever wins, `run` gives characters as a list where it is given characters."""
    if first.style.characters and second.style.text:
        second = attrs.evolve(second, style=attrs.evolve(second.style, characters=True))
    return attrs.evolve(first, alternatives=[second])


def _needs_values(cell: str) -> bool:
    return cell.startswith(("[[", "[ [", "[(", "[{", "{", "((")) or is_grouped(cell)


def _has_thousands(sheet: Sheet) -> bool:
    """Whether a column is all numbers if its commas part thousands, and is not if they do not."""
    return any(
        any(map(is_grouped, cells)) and all(is_grouped(c) or whole(c) is not None for c in cells)
        for cells in sheet.columns
    )


def _as_values(sheet: Sheet) -> Examples:
    for cells in () if sheet.typed else sheet.columns:
        check_size(cells, sheet.where, MAX_TOTAL)
    *inputs, outputs = sheet.columns if sheet.typed else map(column_values, sheet.columns)
    titles = sheet.titles or ("x",)
    if len(set(titles)) < len(titles):
        raise InputError(f"{sheet.reading.file}: two of the input's columns have one name")
    rows = [dict(zip(titles, row, strict=True)) for row in zip(*inputs, strict=True)]
    values = Examples.of_values(
        [*zip(rows, outputs, strict=True)], sheet.places, sheet.reading.file
    )
    style = attrs.evolve(
        values.style, titles=sheet.titles, function=sheet.function, defaults=sheet.defaults
    )
    return attrs.evolve(values, style=style)


def _as_text(sheet: Sheet) -> Examples:
    style = Style(text=True, titles=sheet.titles)
    return Examples([*zip(*_texts(sheet), strict=True)], sheet.places, style, sheet.reading.file)


def _texts(sheet: Sheet) -> list[Sequence[Side]]:
    inputs = sheet.inputs[0] if len(sheet.inputs) == 1 else [*zip(*sheet.inputs, strict=True)]
    sides: list[Sequence[Side]] = []
    for cells in [inputs] if sheet.outputs is None else [inputs, sheet.outputs]:
        sides.append(rows := list[Side]())
        try:
            rows.extend(tuple(map(composed, as_columns(cell))) for cell in cells)
        except InputError as error:
            raise InputError(f"{sheet.where(len(rows))}: {error}") from error
    return sides


def _as_symbols(sheet: Sheet, symbols: str | None) -> Examples:
    (inputs, outputs), split = _words(sheet, symbols, "characters", MAX_TOTAL)
    given, wanted = sheet.columns
    characters = split == "characters"
    numbers = not characters and all(whole(word[0]) is not None for word in inputs if word)
    kinds = _kind(given, inputs, characters, numbers), _kind(wanted, outputs, characters, True)
    if not sheet.typed and kinds[1] != "str" and _are_calculated(inputs, outputs):
        kinds = kinds[0], kinds[1].replace("value", "int")
    style = Style(
        characters=characters,
        numeric_inputs=sheet.typed and has_numbers(_symbols(given)),
        numeric_outputs=sheet.typed and has_numbers(_symbols(wanted)),
        single_inputs=kinds[0] == "value",
        single_outputs=all(map(is_single, wanted)),
        kinds=kinds,
    )
    return Examples([*zip(inputs, outputs, strict=True)], sheet.places, style, sheet.reading.file)


def _are_calculated(inputs: Sequence[Word], outputs: Sequence[Word]) -> bool:
    """Whether the outputs spell numbers or truth values, and are not just moved from the inputs."""
    symbols = set(chain.from_iterable(outputs)) - {"True", "False"}
    moved = all({*b} <= {*a} for a, b in zip(inputs, outputs, strict=True))
    return not moved and None not in map(whole, symbols)


def _symbols(cells: Sequence[Any]) -> Iterator[Any]:
    return chain.from_iterable(cell if isinstance(cell, list) else [cell] for cell in cells)


def _kind(cells: Sequence[Any], words: Sequence[Word], characters: bool, single: bool) -> str:
    """A side is one value if it may be, and each cell has one symbol without brackets round it."""
    bracketed = any(isinstance(cell, list) or str(cell).startswith(("[", "(")) for cell in cells)
    if single and not bracketed and all(len(word) == 1 for word in words):
        return "value"
    return "str" if characters else "list[value]"


def _words(
    sheet: Sheet, symbols: str | None, usual: str, most: int
) -> tuple[list[Sequence[Word]], str]:
    """Each side's symbols, and how its cells were split."""
    if len(sheet.inputs) > 1:
        raise InputError(
            f"{sheet.reading.file}: symbols are read from one column; choose it with --input"
        )
    width, cells = len(sheet.columns), [*chain.from_iterable(zip(*sheet.columns, strict=True))]

    def where(k: int) -> str:
        return sheet.where(k // width)

    cells = [*map(_cell, cells)]
    if None in cells:
        raise InputError(f"{where(cells.index(None))}: this is not a sequence of symbols")
    words, split = split_cells(cells, where, symbols, usual, most, whole=sheet.typed)
    return [words[side::width] for side in range(width)], split


def _cell(value: Any) -> Cell | None:
    """A value as a cell, or None if it has parts that cannot be symbols."""
    if isinstance(value, str):
        return value.strip()
    if not is_flat(value):
        return None
    return [*map(str, [value] if is_single(value) else value)]


def _typed(cells: Sequence[Any], kinds: Sequence[str], typed: bool) -> list[Any]:
    """Cells as values of these kinds. Those that have types of their own keep them."""
    return list(cells) if typed else [*map(cell_value, cells, kinds), *cells[len(kinds) :]]
