"""A table's column to fill: its typed cells, its empty ones, and the other columns as inputs."""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Literal, Self

import attrs

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.files import AnyPath
from glasswork.core.grids import Broken, Formatted
from glasswork.core.headers import is_amount
from glasswork.core.table import Table
from glasswork.core.tables import WORKBOOKS, read_table
from glasswork.nvm.examples.texts import MAX_COLUMNS
from glasswork.nvm.filling.delimited import DelimitedSheet
from glasswork.nvm.filling.number_formats import shown
from glasswork.nvm.filling.sheet import Sheet, cell_text
from glasswork.nvm.filling.workbook import WorkbookSheet
from glasswork.nvm.language.library.numerals import read_number
from glasswork.nvm.terms.rows import over

View = Literal["shown", "whole", "stored", "column", "row"]
"""What a function is given: a cell as the sheet shows it, that with the space around it, the number
that it stores, all the cells of its column, or the number of the row."""
_FEWEST_NUMBERS = 3
_MOST_TRIED = 3  # After so many rows that do not add up, the word is taken to be a name.
_TOTAL = re.compile(
    r"(?i)(?:(?:(?:grand )?totals?|sum)|(sub[- ]?totals?\b\D*)|(.+ total|total .+)):?"
)


@attrs.frozen
class Column:
    """Rows and columns are counted from 0, as in the table.

    Attributes:
        place: The column to fill.
        typed: The rows whose cell has text, with that text.
        empty: The rows whose cell may be filled.
        totals: The rows that only sum up the others. Their cells count as empty.
        is_spaced: Whether the typed cells have space around their text, which then matters.
    """

    table: Table
    sheet: Sheet
    place: int
    typed: dict[int, str]
    empty: Sequence[int]
    totals: frozenset[int]
    is_spaced: bool

    @classmethod
    def read(cls, path: AnyPath, name: str, *, may_add: bool = False) -> Self:
        """Read the column with this title or number. A missing one may be added at the end."""
        kind = WorkbookSheet if Path(path).suffix.lower() in WORKBOOKS else DelimitedSheet
        try:
            table = read_table(path, [["output"]], short_rows=True, columns={"output": name})
        except InputError:
            if (
                not may_add
                or (table := read_table(path)).find(name) is not None
                or not table.header_row
            ):
                raise
            rows = [[*row, ""] for row in table.rows]
            table = attrs.evolve(table, header=[*table.header, name], rows=rows)
            return cls.of(table, kind(table, place := len(table.header) - 1, is_new=True), place)
        return cls.of(table, kind(table, place := table.column("output")), place)

    @classmethod
    def of(cls, table: Table, sheet: Sheet, place: int) -> Self:
        """A column of a table that has been read."""
        cells = [row[place] for row in table.rows]
        totals = frozenset([*sheet.totals, *_totals(table.rows)])
        own = [k for k in range(len(cells)) if k not in sheet.closed and k not in totals]
        typed = [k for k in own if cells[k] and not isinstance(cells[k], Broken)]
        wholes = [whole for k in typed if (whole := sheet.whole(k, place)) != cells[k]]
        spaced = 2 * len(wholes) > len(typed) or any(each.startswith("  ") for each in wholes)
        texts = {k: cell_text(sheet.whole(k, place) if spaced else cells[k]) for k in typed}
        return cls(table, sheet, place, texts, [k for k in own if not cells[k]], totals, spaced)

    @property
    def title(self) -> str:
        """The column's name in messages."""
        return self.table.title(self.place)

    def with_typed(self, row: int, text: str) -> Self:
        """The column with one more cell typed."""
        typed = dict(sorted((self.typed | {row: text}).items()))
        return attrs.evolve(self, typed=typed, empty=[k for k in self.empty if k != row])

    def others(self) -> list[int]:
        """The columns that a function may read. No typed row may await calculation."""
        table = self.table
        left_out = {self.place, *table.ignored, *self.sheet.dependents}
        others = [c for c in range(len(table.header)) if c not in left_out]
        for row, column in ((k, c) for k in self.typed for c in others):
            if isinstance(cell := table.rows[row][column], Broken) and cell.startswith("="):
                raise InputError(
                    f"{table.where(row, column)}: {quote(cell)} is a formula with no saved value; "
                    "open the workbook and save it, or leave that column out with --ignore"
                )
        advice = "leave some out with --ignore A,B: the number of other columns"
        check_limit(f"{table.source}: {advice}", len(others), MAX_COLUMNS)
        return others

    def stray_text(self) -> tuple[int, int] | None:
        """A row and a column with no number, although the other typed rows have numbers there.

        The first row is looked at even if it is not typed, as it may hold units.
        """
        rows = sorted({0, *self.typed})
        for column in (*self.others(), self.place):
            cells = self.cells(column, "stored", rows)
            numbers = over(read_number, cells)
            odd = [k for k, cell, n in zip(rows, cells, numbers, strict=True) if cell and n is None]
            if len(odd) == 1 and sum(map(is_amount, cells)) >= _FEWEST_NUMBERS:
                return odd[0], column
        return None

    def cells(self, column: int, view: View, rows: Sequence[int]) -> list[str]:
        """The texts of another column in some rows."""
        cells = [*map(itemgetter(column), map(self.table.rows.__getitem__, rows))]
        if view == "whole":
            pairs = zip(rows, cells, strict=True)
            cells = [
                c if isinstance(c, Formatted) else self.sheet.whole(k, column) for k, c in pairs
            ]
        if view in ("shown", "whole") and self.table.is_sheet:
            cells = [shown(c, c.number_format) if isinstance(c, Formatted) else c for c in cells]
        if self.totals:
            cells = ["" if k in self.totals else c for k, c in zip(rows, cells, strict=True)]
        if (joined := "".join(cells)).isascii() and "'" not in joined:
            return [*map(str, cells)]
        return [str(c) if c.isascii() and c[:1] != "'" else cell_text(c) for c in cells]


def _totals(rows: Sequence[Sequence[str]]) -> Iterator[int]:
    """The rows that start with a word such as "Total". Where it may be a name, they must add up."""
    start, tried = 0, 0
    for k, row in enumerate(rows):
        if k and (label := _TOTAL.fullmatch(row[0] or next(filter(None, row), ""))):
            is_last = k == len(rows) - 1 > 1 and not label[2]
            is_sub = label[1] and re.search(r"\d", "".join(row))
            if is_sub or is_last or (tried < _MOST_TRIED and _adds_up(rows[start : k + 1])):
                yield k
                start = k + 1
            else:
                tried += 1


def _adds_up(rows: Sequence[Sequence[str]]) -> bool:
    """Whether in some column the last row has the sum of the others."""
    for cells in zip(*rows, strict=True) if len(rows) > 2 else ():
        *parts, whole = over(read_number, cells)
        if whole and whole == sum(filter(None, parts)):
            return True
    return False
