"""The one reader of users' tables: delimited text and xlsx. Every cell stays text."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import attrs
import numpy as np
from numpy.typing import NDArray

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.files import MAX_FILE_BYTES, AnyPath, read_text
from glasswork.core.grids import SAMPLE, Row, Workbook, delimited_rows, filled_lines
from glasswork.core.numbers import MISSING, decimal_marks, parse_number

MAX_CELLS, MAX_ROWS = 20_000_000, 2_000_000
Names = Sequence[str]
"""The names that one column may go by."""


@attrs.frozen
class Table:
    """A header, and rows of the same width. `lines[i]` is the file's own number for row i."""

    source: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    lines: Sequence[int]

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that is present, in any letter case."""
        for name in names:
            found = [i for i, title in enumerate(self.header) if _key(title) == _key(name)]
            if len(found) > 1:
                raise InputError(f"{self.source}: {len(found)} columns are named {quote(name)}")
            if found:
                return found[0]
        return None

    def column(self, *names: str) -> int:
        """Like `find`, but a missing column is an error."""
        found = self.find(*names)
        if found is None:
            raise InputError(
                f"{self.source}: there is no column named {quote(names[0])}; "
                f"the header is {quote(', '.join(self.header), 120)}"
            )
        return found

    def where(self, row: int, column: int | None = None) -> str:
        """A place in the file, to start an error message with."""
        place = f"{self.source}, row {self.lines[row]}"
        return place if column is None else f"{place}, column {quote(self.header[column])}"

    def numbers(self, columns: Sequence[int], *, missing: bool = False) -> NDArray[np.float64]:
        """The columns as a (rows, columns) array. With `missing`, absent values become NaN."""
        texts = {row[column] for row in self.rows for column in columns}
        marks = decimal_marks(texts)
        values: dict[str, float] = {}
        result = np.empty((len(self.rows), len(columns)))
        for i, row in enumerate(self.rows):
            for column in columns:
                if row[column] not in values:
                    values[row[column]] = self._number(i, column, marks, missing)
            result[i] = [values[row[column]] for column in columns]
        return result

    def _number(self, row: int, column: int, marks: set[str], missing: bool) -> float:
        text = self.rows[row][column]
        if text.lower() in MISSING:
            if missing:
                return math.nan
            raise InputError(f"{self.where(row, column)}: the value is missing")
        if len(marks) != 1 and "," in text and parse_number(text, ",") is not None:
            raise InputError(
                f"{self.where(row, column)}: the comma in {quote(text)} could mark decimals or "
                "thousands; use one decimal mark throughout, and no thousands separator"
            )
        value = parse_number(text, "," if marks == {","} else ".")
        if value is None or not math.isfinite(value):
            raise InputError(f"{self.where(row, column)}: {quote(text)} is not a finite number")
        return value


Screen = Callable[[Table, int], None]
"""Sees the top of a long table and about how many rows it has, and may refuse it unread."""


def read_table(
    path: AnyPath,
    required: Sequence[Names] = (),
    max_rows: int = MAX_ROWS,
    screen: Screen | None = None,
    max_bytes: int = MAX_FILE_BYTES,
) -> Table:
    """Read CSV (commas, semicolons or tabs) or xlsx, skipping titles and empty rows.

    `required` lists the columns that must be present. They also single out the header row, the
    delimiter and the sheet. Without them, the header is the first row that is as wide as the data.
    """
    source, suffix = str(path), Path(path).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{source}: {suffix} files are not read; save it as xlsx or CSV")
    most = max_rows + SAMPLE + 1
    padded: Callable[[list[Row]], list[Row]] = list
    if suffix in (".xlsx", ".xlsm"):
        book = Workbook(path, MAX_CELLS, most)
        count, padded = book.fewest_rows, book.padded
        sheets = [(padded([*islice(rows, SAMPLE + 1)]), rows) for rows in book.sheets()]
        top, rest = max(sheets, key=lambda sheet: _rank(sheet[0], required), default=([], iter(())))
    else:
        text = read_text(path, max_bytes)
        delimiter = max("\t;,", key=lambda mark: _fit(text[: 2**20], mark, required))
        check_limit(f"{source}: the number of cells", text.count(delimiter), MAX_CELLS)
        count, rest = filled_lines(text, most), delimited_rows(text, delimiter, source)
        top = [*islice(rest, SAMPLE + 1)]
    if not top:
        raise InputError(f"{source}: the file is empty")
    if len(top) > SAMPLE:
        table = _table(source, top, required)
        count -= len(top) - len(table.rows)
        if count > max_rows:
            raise InputError(f"{source}: the number of rows is past the limit of {max_rows:,}")
        if screen:
            screen(table, count)
    table = _table(source, padded([*top, *islice(rest, most)]), required)
    check_limit(f"{source}: the number of rows", len(table.rows), max_rows)
    return table


def _table(source: str, rows: Sequence[Row], required: Sequence[Names]) -> Table:
    table = _under_header(source, rows, required)
    for names in required:
        table.column(*names)
    if not table.rows:
        raise InputError(f"{source}: there are no rows below the header")
    return table


def _key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def _matches(cells: Sequence[str], required: Sequence[Names]) -> int:
    keys = {_key(cell) for cell in cells}
    return sum(any(_key(name) in keys for name in names) for names in required)


def _named(rows: Sequence[Row], required: Sequence[Names]) -> int:
    return max((_matches(row.cells, required) for row in rows), default=0)


def _rank(rows: Sequence[Row], required: Sequence[Names]) -> tuple[int, bool, bool]:
    """How well a sheet suits. A cover sheet is one column or one row."""
    return _named(rows, required), len(rows) > 1 and len(rows[0].cells) > 1, bool(rows)


def _filled(cells: Sequence[str]) -> int:
    """The width of a row without its trailing empty cells."""
    return max((i + 1 for i, cell in enumerate(cells) if cell), default=0)


def _fit(text: str, delimiter: str, required: Sequence[Names]) -> tuple[int, int]:
    """How well a delimiter suits: the required names found, then the rows of one width."""
    rows = list(islice(delimited_rows(text, delimiter, "", strict=False), SAMPLE))
    alone = any(len(row.cells) == 1 == len(required) == _named([row], required) for row in rows)
    widths = Counter(len(row.cells) for row in rows if (len(row.cells) == 1) == alone)
    return _named(rows, required), max(widths.values(), default=0)


def _header_index(rows: Sequence[Row], required: Sequence[Names]) -> int:
    if found := _named(rows, required):
        return next(i for i, row in enumerate(rows) if _matches(row.cells, required) == found)
    widths = [_filled(row.cells) for row in rows]
    counts = Counter(width for width in widths if width > 1)
    usual = max(counts, key=lambda width: (counts[width], width), default=1)
    return next(i for i, width in enumerate(widths) if width >= usual)


def _under_header(source: str, rows: Sequence[Row], required: Sequence[Names]) -> Table:
    start = _header_index(rows[:SAMPLE], required)
    header = rows[start].cells[: _filled(rows[start].cells)]
    body = [row for row in rows[start + 1 :] if row.cells != rows[start].cells]
    width = len(header)
    if _named([rows[start]], required) < len(required):
        body = []  # The missing column is the fault to report, not the ragged rows that follow.
    for line, cells in body:
        if len(cells) < width:
            raise InputError(
                f"{source}, row {line}: it has {len(cells)} of the {width} cells that the header "
                "names; is the file cut off?"
            )
        if any(cells[width:]):
            raise InputError(
                f"{source}, row {line}: it has {_filled(cells)} cells but the header names "
                f"{width}; put quotes around a cell that holds the delimiter"
            )
    margin = 0  # Empty columns to the left of the table.
    while not header[margin] and not any(row.cells[margin] for row in body):
        margin += 1
    cut = [row.cells[margin:width] for row in body]
    return Table(source, header[margin:], cut, [row.line for row in body])
