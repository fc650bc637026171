"""Examples in a table: which columns hold them, and which rows and cells cannot be meant."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from glasswork.core.errors import InputError, quote
from glasswork.core.grids import Dated
from glasswork.core.reading import TableOptions
from glasswork.core.table import Table
from glasswork.core.tables import Source, read_table
from glasswork.nvm.examples.cells import Sheet
from glasswork.nvm.examples.pairs import MAX_EXAMPLES

INPUT = ("input", "inputs", "in")
OUTPUT = ("output", "outputs", "out", "target", "targets", "expected", "result")
_ROW_LABELS = ("", "id", "#", "no.", "row", "unnamed: 0")
_COUNTER = re.compile(r"(?i)|#|id|n[or]\.?|row|example|case|test|.*[ _.]id|.*(?-i:[a-z]I[Dd])")
_NOTE = re.compile(r"(?i)[*†]+\s*[^\W\d]|(?:sources?|notes?|n\.?b\.?|data|credits?)\s*:")


class Wanted(NamedTuple):
    """What to take from a file.

    Attributes:
        outputs: Whether the outputs are wanted as well as the inputs.
        inputs: The columns or keys that the options choose as the input.
        output: The one that they choose as the output.
        titles: The arguments that a model is known to take.
        infers: Whether the file decides what the arguments are, as it does for learning.
        depth: How many lists begin an input in JSON. That tells it from a pair.
    """

    outputs: bool
    inputs: Sequence[str]
    output: str
    titles: tuple[str, ...]
    infers: bool
    depth: int


def table_sheet(source: Source, wanted: Wanted, limit: int, options: TableOptions) -> Sheet:
    """The cells of the column named input, or else of a column for each argument."""
    alone = not (wanted.outputs or wanted.titles)
    by_position = options.get("header") == "none" and not wanted.titles
    required = [INPUT] * (alone or by_position) + [OUTPUT] * wanted.outputs
    hints = [names for names in (INPUT, *([t] for t in wanted.titles)) if names not in required]
    limits: Any = {"max_rows": MAX_EXAMPLES, "max_bytes": limit}
    table = read_table(source, required, hints=hints, **limits, **options)
    output = table.find(*OUTPUT)
    inputs, titled = _inputs(table, wanted, output)
    used = [*inputs, table.column(*OUTPUT)] if wanted.outputs else inputs
    columns = [table.texts(column, missing=True) for column in used]
    for column in used:
        _check_dates(table, column)
    if wanted.outputs:
        _check_footnotes(table, columns[0], columns[-1])
    reading = table.reading({"input": inputs, "output": output if wanted.outputs else None})
    titles = tuple(map(table.title, inputs)) if titled else ()
    places = [f"row {line}" for line in table.lines]
    outputs = columns.pop() if wanted.outputs else None
    return Sheet(places, columns, outputs, titles, reading)


def numbers_examples(title: str, cells: Sequence[object]) -> bool:
    """Whether a column or key such as "id" only counts the examples, from 0 or from 1.

    >>> numbers_examples("case", ["t01", "t02"]), numbers_examples("user_id", [7, 3])
    (True, False)
    """
    if len(cells) < 2 or not _COUNTER.fullmatch(title.strip()):
        return False
    if not all(isinstance(cell, str | int) for cell in cells):
        return False
    labels = [re.sub(r"(?<!\d)0+(?=\d)", "", str(cell)) for cell in cells]
    prefix = labels[0][:-1]
    counts = ([f"{prefix}{first + k}" for k in range(len(cells))] for first in (0, 1))
    return labels in counts and not prefix[-1:].isdecimal()


def _inputs(table: Table, wanted: Wanted, output: int | None) -> tuple[list[int], bool]:
    """The columns of the input, and whether they are arguments that go by their titles."""
    if len(wanted.inputs) > 1:
        return [*map(table.named, wanted.inputs)], True
    named = table.find(*INPUT)
    if wanted.titles and (named is None or len(wanted.titles) > 1):
        return [*map(table.named, wanted.titles)], True
    if named is not None:
        return [named], False
    others = [c for c in range(len(table.header)) if c != output and c not in table.ignored]
    arguments = [
        c
        for c in others
        if table.header[c].casefold() not in _ROW_LABELS
        and not numbers_examples(table.header[c], [row[c] for row in table.rows])
    ]
    return arguments or others or [table.column(*INPUT)], True


def _check_dates(table: Table, column: int) -> None:
    """Refuse a workbook's date among cells that are not dates. It was typed as something else."""
    cells = [row[column] for row in table.rows]
    dated = [k for k, cell in enumerate(cells) if isinstance(cell, Dated)]
    others = (cell for cell in cells if cell and not isinstance(cell, Dated))
    if dated and any(re.fullmatch(r"[\d\s,]+", cell) for cell in others):
        raise InputError(
            f"{table.where(dated[0], column)}: the spreadsheet has turned this cell into the date "
            f"or time {quote(cells[dated[0]])}; format the column as text, and type it again"
        )


def _check_footnotes(table: Table, inputs: Sequence[str], outputs: Sequence[str]) -> None:
    """Refuse last rows that alone have no output, if they stand apart or begin as a note does."""
    end = max((k + 1 for k, text in enumerate(outputs) if text), default=0)
    if not 0 < end < len(outputs):
        return
    gaps = [k for k in range(1, end + 1) if table.lines[k] > table.lines[k - 1] + 1]
    if gaps == [end] or _NOTE.match(inputs[end]):
        raise InputError(
            f"{table.where(end)}: {quote(inputs[end])} has no output, and looks like a note below "
            "the table; delete it, or write [] if its output is an empty list"
        )
