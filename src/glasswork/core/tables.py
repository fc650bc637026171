"""The one reader of users' tables: delimited text, xlsx and data frames. Every cell stays text.

Where a file has two plausible readings it is refused, and the message names the option that
settles it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import dropwhile, islice
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Unpack, runtime_checkable

import attrs

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.files import MAX_FILE_BYTES, AnyPath, read_text
from glasswork.core.grids import SAMPLE, Row, delimited_rows
from glasswork.core.headers import Names, matches, plausible_headers
from glasswork.core.numbers import is_number
from glasswork.core.reading import SEPARATORS, Listener, TableOptions, brief, listener, resolve
from glasswork.core.settings import check_choice
from glasswork.core.table import Table
from glasswork.core.workbooks import Workbook
from glasswork.core.xlsx import column_letters

MAX_CELLS, MAX_ROWS = 20_000_000, 2_000_000
WORKBOOKS = (".xlsx", ".xlsm")
_FILLED_LINE = re.compile(r'[^\s,;"].*')


@runtime_checkable
class Frame(Protocol):
    """A pandas data frame. Its index counts as a column, unless it only numbers the rows."""

    index: Any
    columns: Any
    to_csv: Any


Source = AnyPath | Frame
Screen = Callable[[Table, int], None]
"""Sees the top of a long table and about how many rows it has, and may refuse it unread."""


def read_table(
    source: Source,
    required: Sequence[Names] = (),
    max_rows: int = MAX_ROWS,
    screen: Screen | None = None,
    max_bytes: int = MAX_FILE_BYTES,
    hints: Sequence[Names] = (),
    short_rows: bool = False,
    **given: Unpack[TableOptions],
) -> Table:
    """Read a table, skipping titles and empty rows. Call its `report` when the columns are chosen.

    `required` lists the columns that must be present, and `hints` some that may be. They single
    out the header row, the separator and the sheet. Without a header, the required columns are
    the first ones. With `short_rows`, a row may leave out its last cell, which is then empty.
    """
    name = source_name(source)
    options, most = resolve(name, given), max_rows + SAMPLE + 1
    chosen = {role: str(column) for role, column in options.get("columns", {}).items()}
    wanted = [[chosen[name] for name in names if name in chosen] or names for names in required]
    wanted = [names for names in wanted if not names[0].isdecimal()]
    hints = [*hints, *([column] for column in chosen.values() if not column.isdecimal())]
    prose: set[int] = set()
    if Path(name).suffix.lower() in WORKBOOKS:
        book = Workbook(name, MAX_CELLS, most)
        sheet = _sheet(book, name, options.get("sheet"), [*wanted, *hints])
        count, rows, form = book.fewest_rows, book.rows(sheet), {"sheet": f"sheet {quote(sheet)}"}
        options["sheet"] = sheet
    else:
        if isinstance(source, str | PathLike):
            text = read_text(source, max_bytes, options)
        else:
            text = _frame_text(source)
            options |= {"header": 1, "separator": ",", "decimal": "."}
        mark = options.get("separator") or _separator(text[: 2**20], [*wanted, *hints])
        options["separator"] = mark
        check_limit(f"{name}: the number of cells", text.count(mark), MAX_CELLS)
        count = sum(1 for _ in islice(_FILLED_LINE.finditer(text), most))
        rows = delimited_rows(text, mark, name, quotes=options.get("quotes", True))
        word = next(word for word, each in SEPARATORS.items() if each == mark)
        form = {"separator": f"{word}s" if mark in text else "one column"}
        prose = {n for n, line in enumerate(text[: 2**16].split("\n"), 1) if f"{mark} " in line}
    if isinstance(line := options.get("header"), int):
        rows, count = dropwhile(lambda row: row.line < line, rows), count - line
    top = [*islice(rows, SAMPLE + 1)]
    header = _header(name, top[:SAMPLE], options.get("header"), wanted, hints, prose)
    form["header"] = f"header in row {header.line}" if header.line else "no header"
    if not header.line:
        options["columns"] = {names[0]: k for k, names in enumerate(required, 1)} | chosen
    table = Table(name, header.cells, [], [], header.line or None, form, options)
    for names in required:
        table.column(*names)
    body = [row for row in top if row.line > header.line]
    if short_rows:
        body, rows = [*_padded(body, header.width)], _padded(rows, header.width)
    if len(top) > SAMPLE:
        if (count := count - len(top) + len(body)) > max_rows:
            raise InputError(f"{name}: the number of rows is past the limit of {max_rows:,}")
        if screen:
            screen(_filled(table, header, body), count)
    table = _filled(table, header, [*body, *islice(rows, most)])
    check_limit(f"{name}: the number of rows", len(table.rows), max_rows)
    shared = _column_names(resolve(name, {}))  # Whoever shares them out checks them.
    check_named([each for each in _column_names(options) if each not in shared], [table])
    listener.get().on_table(table)
    return table


@contextmanager
def sharing(options: TableOptions) -> Iterator[None]:
    """Apply options to each table that is read in the block. A column need be in only one."""
    outer, tables = listener.get(), list[Table]()
    given: Any = {key: value for key, value in options.items() if value is not None}

    def on_table(table: Table) -> None:
        tables.append(table)
        outer.on_table(table)

    token = listener.set(Listener(lambda f: outer.options(f) | given, on_table, outer.on_read))
    try:
        yield
    finally:
        listener.reset(token)
    check_named(_column_names(options), tables)


def check_named(columns: Iterable[str], tables: Sequence[Table]) -> None:
    """Refuse a column that an option names, and that none of the tables has."""
    for column in columns:
        if all(table.lookup(column) is None for table in tables):
            headers = {f"{t.source} has {brief([*map(quote, t.header)])}": None for t in tables}
            cause = "; ".join(headers) or "no table was read"
            raise InputError(f"there is no column named {quote(column)}; {cause}")


def source_name(source: Source) -> str:
    """What messages call a table."""
    return str(source) if isinstance(source, str | PathLike) else "the data frame"


def _column_names(options: TableOptions) -> list[str]:
    named = [options.get("ignore") or (), *(options.get("columns") or {}).values()]
    return [str(c) for each in named for c in ([each] if isinstance(each, str | int) else each)]


def _padded(rows: Iterable[Row], width: int) -> Iterator[Row]:
    return (Row(row.line, [*row.cells, ""]) if len(row.cells) == width - 1 else row for row in rows)


def _frame_text(frame: Frame) -> str:
    if not isinstance(frame, Frame) or frame.columns.nlevels > 1:
        raise InputError(
            f"expected a path, or a data frame with one row of names, not {quote(frame)}"
        )
    check_limit(
        "the data frame's number of cells", len(frame.index) * len(frame.columns), MAX_CELLS
    )
    labelled = any(frame.index.names) or frame.index.dtype.kind != "i"
    return str(frame.to_csv(index=labelled, lineterminator="\n"))


def _separator(text: str, names: Sequence[Names]) -> str:
    """The separator that shows the most of the names, and then the most rows of one width.

    If the only wanted name stands alone in its row, that is a mark which splits no row.
    """

    def fit(mark: str) -> tuple[int, bool, int]:
        rows = [*islice(delimited_rows(text, mark, "", strict=False), SAMPLE)]
        named = {len(row.cells) > 1 for row in rows if matches(row, names)}
        alone = len(names) == 1 and named == {False}
        widths = Counter(len(row.cells) for row in rows if (len(row.cells) == 1) == alone)
        found = max((matches(row, names) for row in rows), default=0)
        return found, True in named, max(widths.values(), default=0)

    return max(dict.fromkeys([*(mark for mark in "\t;," if mark in text), *",;\t"]), key=fit)


def _sheet(book: Workbook, file: str, chosen: str | int | None, names: Sequence[Names]) -> str:
    """The chosen sheet, or the one visible sheet that best shows a table with these names."""
    if chosen is not None:
        numbered = {str(k): sheet for k, sheet in enumerate(book.visible, 1)}
        sheet = str(chosen) if str(chosen) in book.visible else numbered.get(str(chosen), "")
        check_choice("sheet", sheet or chosen, book.visible)
        return sheet

    def fit(sheet: str) -> tuple[int, bool, bool, bool]:
        rows = [*islice(book.rows(sheet), SAMPLE)]
        found = max((matches(row, names) for row in rows), default=0)
        numeric = sum(row.width > 1 and any(map(is_number, row.cells)) for row in rows) > 1
        return found, numeric and not found, sum(row.width > 1 for row in rows) > 1, bool(rows)

    fits = {sheet: fit(sheet) for sheet, visible in book.visible.items() if visible}
    best = [sheet for sheet in fits if any(fits[sheet]) and fits[sheet] == max(fits.values())]
    if len(best) != 1:
        several = f"the sheets {brief([*map(quote, best)])} each hold a table"
        cause = several if best else "no visible sheet holds a table"
        raise InputError(f"{file}: {cause}; choose one with --sheet NAME")
    return best[0]


def _header(
    file: str,
    rows: Sequence[Row],
    chosen: object,
    wanted: Sequence[Names],
    hints: Sequence[Names],
    prose: set[int],
) -> Row:
    """The header. Without one, it is a row 0 of the columns' numbers."""
    if not rows or (isinstance(chosen, int) and rows[0].line != chosen):
        raise InputError(
            f"{file}: " + (f"row {chosen} is empty" if chosen else "the file is empty")
        )
    named = max(rows, key=lambda row: (matches(row, wanted), row.width > 1))
    if chosen == "none":
        if len(wanted) == matches(named, wanted) > 0:
            raise InputError(
                f"{file}, row {named.line}: this is a header; if only another file has none, "
                "write --header FILE:none"
            )
        return Row(0, [str(k + 1) for k in range(max(row.width for row in rows))])
    if chosen:
        return rows[0]
    if wanted:  # If no row has a wanted name, the missing column is the fault to report.
        return named if matches(named, wanted) else max(rows, key=lambda row: row.width)
    found = plausible_headers(rows, hints, prose)
    if len(found) > 1:
        lines = brief([str(row.line) for row in found])
        raise InputError(
            f"{file}: each of rows {lines} could be the header; choose with --header ROW"
        )
    if not found:
        raise InputError(
            f"{file}, row {rows[0].line}: no row above the data names its columns; add a row of "
            "column names, or pass --header none or --header ROW"
        )
    return found[0]


def _filled(table: Table, header: Row, rows: Sequence[Row]) -> Table:
    """The table with these rows, less repeats of its header and empty columns at its left."""
    chosen = table.options.get("header")
    rows = [row for row in rows if row.cells != header.cells or not header.line]
    if not rows:
        raise InputError(f"{table.source}: there are no rows below the header")
    width = header.width
    if chosen:  # Columns with no title are then meant.
        width = max(width, min(len(header.cells), max(row.width for row in rows)))
    for row in rows:
        if len(row.cells) < width:
            raise InputError(
                f"{table.source}, row {row.line}: it has {len(row.cells)} of the {width} cells "
                "that the header names; is the file cut off? If not, see --header and --separator"
            )
        if any(row.cells[width:]) and table.is_sheet:
            column = next(c for c in range(width, row.width) if row.cells[c])
            raise InputError(
                f"{table.source}, row {row.line}: the cell {column_letters(column + 1)}"
                f"{row.line} is in a column with no name; name the column, clear the cell, or "
                f"pass --header {header.line}"
            )
        if any(row.cells[width:]):
            untitled = (
                f"--header {header.line}" if row.width <= len(header.cells) else "--separator"
            )
            raise InputError(
                f"{table.source}, row {row.line}: it has {row.width} cells but the header names "
                f"{width}; name every column, put quotes around a cell that holds the separator, "
                f"or pass {untitled}"
            )
    left = next(c for c in range(width) if header.cells[c] or any(row.cells[c] for row in rows))
    cells, lines = [row.cells[left:width] for row in rows], [row.line for row in rows]
    return attrs.evolve(table, header=header.cells[left:width], rows=cells, lines=lines, left=left)
