"""Reading examples, or inputs alone, from tables, JSON, Python and published formats."""

import re
from os import PathLike
from pathlib import Path
from typing import Unpack

import attrs

from glasswork.core.errors import InputError, check_limit
from glasswork.core.files import AnyPath, read_text
from glasswork.core.reading import Reading, TableOptions, resolve
from glasswork.core.settings import check_choice
from glasswork.core.tables import Source, source_name
from glasswork.nvm.examples.cells import READINGS, Sheet
from glasswork.nvm.examples.json_files import json_sheet
from glasswork.nvm.examples.pairs import MAX_EXAMPLES, Examples
from glasswork.nvm.examples.published import has_published_form, published_sheet
from glasswork.nvm.examples.python_files import python_sheet
from glasswork.nvm.examples.readings import ASSUMED, examples_in, reading_of, sides_like
from glasswork.nvm.examples.style import Side, Style
from glasswork.nvm.examples.tables import Wanted, table_sheet
from glasswork.nvm.examples.typed_cells import typed_line

_MAX_BYTES = 2**24
_JSON = (".json", ".jsonl", ".ndjson")


def read_examples(
    path: Source, *, symbols: str | None = None, **options: Unpack[TableOptions]
) -> Examples:
    """Read a file with an input and an output for each example.

    Args:
        path: A CSV, TSV, xlsx, JSON or JSON Lines file, a Python file of asserts or doctests, a
            file in SCAN's or the Abbadingo format, or a pandas data frame. A table with no column
            named input has an argument in each column but the output.
        symbols: How to read a cell: as "separated" symbols, as "characters", as one "text", or
            as "values", such as a number or a list. By default every reading that suits the cells
            is kept, and `learn` takes the one that has the shortest program.
        **options: How to read the table. Its roles are input, which may be a list, and output.

    Returns:
        The examples, which `learn` takes as they are.

    Examples:
        >>> _ = open("swap.csv", "w").write("before,after\\na b,b a")
        >>> nvm.read_examples("swap.csv", columns={"input": "before", "output": "after"}).pairs
        [(('a', 'b'), ('b', 'a'))]
        >>> _ = open("checks.py", "w").write("assert nth(1, [4, 9]) == 9")
        >>> nvm.read_examples("checks.py").pairs
        [((1, [4, 9]), (9,))]
    """
    if symbols is not None:
        check_choice("reading", symbols, READINGS)
    sheet = _sheet(path, True, None, options)
    examples = examples_in(sheet, symbols)
    readings = [ASSUMED[reading_of(each.style)] for each in (examples, *examples.alternatives)]
    assumed = ", or else that ".join(readings)
    assumed += ", whichever has the shorter program" * (len(readings) > 1)
    has_text = any(isinstance(cell, str) for column in sheet.columns for cell in column)
    chosen = symbols or not has_text or (sheet.typed and examples.style.plain)
    attrs.evolve(sheet.reading, defaults=[] if chosen else [f"{assumed} (see --symbols)"]).state()
    return examples


def read_tests(path: Source, like: Style) -> Sheet:
    """The cells of a file of further examples, for `examples_like`."""
    sheet = _sheet(path, True, like, {})
    sheet.reading.state()
    return sheet


def examples_like(sheet: Sheet, symbols: str | None, style: Style) -> Examples:
    """The examples in some cells, read as those of this style were."""
    pairs = [*zip(*sides_like(sheet, symbols, style), strict=True)]
    return Examples(pairs, sheet.places, style, sheet.reading.file)


def read_inputs(
    path: AnyPath, symbols: str | None, style: Style, count: int
) -> list[tuple[str, Side]]:
    """Each input and its place, in an example file or on each line of a text file.

    They are for a program of this style, which has `count` parameters.
    """
    lines = _lines(path)
    sheet = lines or _sheet(path, False, style, {})
    if lines and not style.symbols:
        inputs = [typed_line(line, style, count) for line in sheet.inputs[0]]
    else:
        inputs = list(sides_like(sheet, symbols, style)[0])
    sheet.reading.state()
    return [(sheet.where(row), given) for row, given in enumerate(inputs)]


def _lines(path: AnyPath) -> Sheet | None:
    """The lines of a text file, unless its content or the options show that it has examples."""
    if Path(path).suffix.lower() not in ("", ".txt") or resolve(str(path), {}).get("columns"):
        return None
    text = read_text(path, options={})
    check_limit(f"{path}: the number of rows", text.count("\n"), MAX_EXAMPLES)
    if re.match(r"(?i)\s*input(?![^\s,;])", text) or has_published_form(text):
        return None
    lines = text.removesuffix("\n").split("\n")
    reading = Reading(str(path), len(lines), ["an input on each line"])
    return Sheet([f"row {k + 1}" for k in range(len(lines))], [lines], None, (), reading)


def _sheet(source: Source, outputs: bool, like: Style | None, given: TableOptions) -> Sheet:
    """A file's cells. `like` is the style of a model that they are for."""
    name = source_name(source)
    options, suffix = resolve(name, given), Path(name).suffix.lower()
    roles = {role: str(column) for role, column in options.get("columns", {}).items()}
    if like is None and options["ignore"] and suffix in (".py", *_JSON):
        raise InputError(f"{name}: --ignore is for tables; in JSON, choose the keys with --input")
    if suffix == ".py":
        if like is None and "input" in roles:
            raise InputError(f"{name}: --input is for tables and JSON; a call names no columns")
        return python_sheet(name, roles.get("output"), outputs)
    inputs = [column for role, column in roles.items() if role.split()[0] == "input"]
    titles, depth = like.titles if like else (), 1
    if like and like.plain:
        depth = like.kinds[0].count("[") + (len(like.kinds) > 2)
    wanted = Wanted(outputs, inputs, roles.get("output", ""), titles, like is None, depth)
    if suffix in _JSON:
        return json_sheet(name, wanted, _MAX_BYTES)
    is_table = any(options.get(option) for option in ("columns", "header", "separator"))
    may_be_published = isinstance(source, str | PathLike) and not is_table
    published = published_sheet(name, outputs, _MAX_BYTES, options) if may_be_published else None
    return published or table_sheet(source, wanted, _MAX_BYTES, options)
