"""Reading examples, or inputs alone, from CSV, TSV, xlsx, JSON and JSON Lines."""

import re
from collections.abc import Sequence
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import attrs

from glasswork.core.errors import InputError, check_limit
from glasswork.core.files import AnyPath, read_text
from glasswork.core.reading import Reading, TableOptions, resolve
from glasswork.core.tables import Names, Source, read_table, source_name
from glasswork.nvm.compiler.running import MAX_INPUT
from glasswork.nvm.examples.cells import Cell, Records, composed, split_cells
from glasswork.nvm.examples.json_files import json_records
from glasswork.nvm.examples.pairs import MAX_EXAMPLES, MAX_TOTAL, Examples, Word
from glasswork.nvm.examples.published import published_records
from glasswork.nvm.examples.recognition import is_text
from glasswork.nvm.examples.style import Style

_INPUT, _OUTPUT = ("input", "inputs", "in"), ("output", "outputs", "out", "target", "targets")
_MAX_BYTES = 2**24
_ASSUMED = {
    "text": "each cell is one text (--symbols separated or characters splits it)",
    "characters": "each character is a symbol (--symbols separated reads whole cells)",
    "separated": "symbols are listed, or separated by spaces or commas (see --symbols)",
}


def read_examples(
    path: Source, *, symbols: str | None = None, **options: Unpack[TableOptions]
) -> Examples:
    """Read a table or a JSON file with an input and an output for each example.

    Args:
        path: A CSV, TSV, xlsx, JSON or JSON Lines file, a file in SCAN's or the Abbadingo
            format, or a pandas data frame.
        symbols: "separated", "characters" or "text". By default, cells are whole texts if the
            outputs are plainly made from the inputs' spelling, as initials are, and otherwise
            they are split into characters only if none of them has a space or a comma. As text,
            a table with no column named input has all but the output as its inputs.
        **options: How to read the table. Its roles are input and output.

    Returns:
        The examples, which `learn` takes as they are.

    Examples:
        >>> _ = open("swap.csv", "w").write("before,after\\na b,b a")
        >>> nvm.read_examples("swap.csv", columns={"input": "before", "output": "after"}).pairs
        [(('a', 'b'), ('b', 'a'))]
    """
    return _read(path, symbols, None, options)


def read_like(
    path: Source, symbols: str | None, style: Style, **options: Unpack[TableOptions]
) -> Examples:
    """`read_examples`, where text and cells without separators are read as `style` has it."""
    return _read(path, symbols, style, options)


def _read(path: Source, symbols: str | None, like: Style | None, options: TableOptions) -> Examples:
    name = source_name(path)
    if symbols == "text" or (like and like.text):
        records, read, titles = _text_records(path, like.titles if like else (), True, options)
        read.state()
        return _as_text(name, records, titles)
    records, read = _published(path, True, options) or _records(path, (_INPUT, _OUTPUT), options)
    texts = [(a, b) for _, (a, b) in records if isinstance(a, str) and isinstance(b, str)]
    if not symbols and not like and len(texts) == len(records) and is_text(texts):
        attrs.evolve(read, defaults=[_ASSUMED["text"]]).state()
        return _as_text(name, records, ())
    words, style = _words(records, read, symbols, like or Style(characters=True), MAX_TOTAL)
    pairs = list(zip(words[::2], words[1::2], strict=True))
    return Examples(pairs, [place for place, _ in records], style, name)


def read_inputs(path: AnyPath, symbols: str | None, style: Style) -> list[tuple[str, Word]]:
    """The place and symbols of each input in an example file, or on each line of a text file."""
    if style.text:
        records, read, *_ = _lines(path) or _text_records(path, style.titles, False, {})
        read.state()
        words = [_columns(cells[0]) for _, cells in records]
    elif symbols == "text":
        raise InputError("--symbols text is for models that were learned from text")
    else:
        records, read = _published(path, False, {}) or _lines(path) or _records(path, (_INPUT,), {})
        words, _ = _words(records, read, symbols, style, MAX_INPUT)
    return [(f"{path}, {place}", word) for (place, _), word in zip(records, words, strict=True)]


def _lines(path: AnyPath) -> tuple[Records, Reading] | None:
    """The lines of a text file, unless its header or the options show that it is a table."""
    if Path(path).suffix.lower() not in ("", ".txt") or resolve(str(path), {}).get("columns"):
        return None
    text = read_text(path, options={})
    check_limit(f"{path}: the number of rows", text.count("\n"), MAX_EXAMPLES)
    if re.match(r"(?i)\s*input(?![^\s,;])", text):
        return None
    lines = enumerate(map(str.strip, text.split("\n")), start=1)
    records: Records = [(f"row {number}", [line]) for number, line in lines if line]
    return records, Reading(str(path), len(records), ["an input on each line"])


def _as_text(name: str, records: Records, titles: tuple[str, ...]) -> Examples:
    pairs = [(_columns(given), _columns(wanted)) for _, (given, wanted) in records]
    places = [place for place, _ in records]
    return Examples(pairs, places, Style(text=True, titles=titles), name)


def _columns(cell: Cell) -> Word:
    return tuple(map(composed, [cell] if isinstance(cell, str) else cell))


def _text_records(
    source: Source, titles: Sequence[str], outputs: bool, options: TableOptions
) -> tuple[Records, Reading, tuple[str, ...]]:
    """Records whose input is a list of columns, their reading, and those columns' titles.

    They are the column named input, or else those with these `titles`, or else all the others.
    """
    if _is_json(source):
        return *_records(source, (_INPUT, _OUTPUT)[: 1 + outputs], options, whole=True), ()
    limits: Any = {"max_rows": MAX_EXAMPLES, "max_bytes": _MAX_BYTES}
    hints = [_INPUT, *([title] for title in titles)]
    table = read_table(source, [_OUTPUT][:outputs], hints=hints, **limits, **options)
    output, named = table.find(*_OUTPUT), table.find(*_INPUT)
    others = [c for c in range(len(table.header)) if c != output and c not in table.ignored]
    inputs = [named] if named is not None else [*map(table.named, titles)] or others
    inputs = inputs or [table.column(*_INPUT)]
    read = table.reading({"input": inputs, "output": output if outputs else None})
    given = zip(*(table.texts(c, missing=True) for c in inputs), strict=True)
    wanted = table.texts(table.column(*_OUTPUT), missing=True) if outputs else repeat("")
    rows = zip(table.lines, given, wanted, strict=False)
    records: Records = [(f"row {line}", [list(row), text]) for line, row, text in rows]
    return records, read, () if named is not None else tuple(map(table.title, inputs))


def _published(
    source: Source, outputs: bool, options: TableOptions
) -> tuple[Records, Reading] | None:
    """The examples in SCAN's or Abbadingo's format, unless options say that the file is a table."""
    if not isinstance(source, str | PathLike):
        return None
    chosen = resolve(str(source), options)
    if any(chosen.get(name) for name in ("columns", "header", "separator")):
        return None
    return published_records(str(source), outputs, _MAX_BYTES, chosen)


def _is_json(source: Source) -> bool:
    return Path(source_name(source)).suffix.lower() in (".json", ".jsonl", ".ndjson")


def _words(
    records: Records, read: Reading, symbols: str | None, style: Style, most: int
) -> tuple[list[Word], Style]:
    """Every cell's symbols, and how they were written. This states the reading."""
    places = [place for place, cells in records for _ in cells]
    cells = [cell for _, cells in records for cell in cells]
    usual = "characters" if style.characters else "separated"
    words, split = split_cells(cells, lambda k: f"{read.file}, {places[k]}", symbols, usual, most)
    assumed = not symbols and any(isinstance(cell, str) for cell in cells)
    attrs.evolve(read, defaults=[_ASSUMED[split]] * assumed).state()
    return words, Style(characters=split == "characters")


def _records(
    source: Source, columns: Sequence[Names], options: TableOptions, whole: bool = False
) -> tuple[Records, Reading]:
    """The cells of each example. JSON's texts lose the space around them, unless kept `whole`."""
    name = source_name(source)
    if _is_json(source):
        chosen = resolve(name, options).get("columns", {})
        keys = [[str(chosen[k[0]]).casefold()] if k[0] in chosen else k for k in columns]
        records: Records = [
            (place, [cell if whole or isinstance(cell, list) else cell.strip() for cell in cells])
            for place, cells in json_records(name, keys, _MAX_BYTES)
        ]
        return records, Reading(name, len(records), ["JSON"])
    table = read_table(source, columns, max_rows=MAX_EXAMPLES, max_bytes=_MAX_BYTES, **options)
    used = {names[0]: table.column(*names) for names in columns}
    table.check_values(used.values())
    rows = zip(table.lines, table.rows, strict=True)
    records = [(f"row {line}", [row[column] for column in used.values()]) for line, row in rows]
    return records, table.reading(used)
