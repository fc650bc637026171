"""A table's column to fill: its typed cells, its empty ones, and the other columns as inputs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import attrs

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.export import as_exported
from glasswork.core.files import AnyPath
from glasswork.core.grids import Broken
from glasswork.core.table import Table
from glasswork.core.tables import WORKBOOKS, read_table
from glasswork.nvm.examples.cells import composed
from glasswork.nvm.examples.pairs import MAX_EXAMPLES, Examples
from glasswork.nvm.examples.style import Style
from glasswork.nvm.examples.texts import MAX_COLUMNS
from glasswork.nvm.filling.delimited import DelimitedSheet
from glasswork.nvm.filling.sheet import Sheet
from glasswork.nvm.synthesis.text.terms import Row


@attrs.frozen
class Column:
    """Rows are counted from 0. Each has its texts in `rows`, from the table's columns `inputs`.

    Attributes:
        typed: The rows whose cell has text, with that text.
        empty: The rows whose cell may be filled.
    """

    table: Table
    sheet: Sheet
    title: str
    inputs: Sequence[int]
    rows: Sequence[Row]
    typed: dict[int, str]
    empty: Sequence[int]

    @classmethod
    def read(cls, path: AnyPath, name: str) -> Self:
        """Read the column with this title or number, and state how the table was read."""
        table = read_table(path, [["output"]], short_rows=True, columns={"output": name})
        target = table.column("output")
        sheet, title = _sheet(table, target), table.title(target)
        cells = [row[target] for row in table.rows]
        own = [k for k in range(len(cells)) if k not in sheet.closed and k not in sheet.totals]
        typed = [k for k in own if cells[k] and not isinstance(cells[k], Broken)]
        if not typed:
            raise InputError(
                f"{path}: the column {quote(title)} has no text to learn from; type the right "
                "value into a few of its cells, and save the file"
            )
        check_limit(f"{path}: the number of typed cells", len(typed), MAX_EXAMPLES)
        inputs = _inputs(table, {target, *sheet.dependents}, typed)
        table.report({"input": inputs, "output": target}, check=False)
        spaced = 2 * sum(sheet.whole(k, target) != cells[k] for k in typed) > len(typed)

        def texts(column: int, rows: Sequence[int]) -> list[str]:
            found = (sheet.whole(k, column) if spaced else table.rows[k][column] for k in rows)
            return [composed(as_exported(text)) for text in found]

        rows = list(zip(*(texts(column, range(len(cells))) for column in inputs), strict=True))
        outputs = dict(zip(typed, texts(target, typed), strict=True))
        empty = [k for k in own if not cells[k]]
        return cls(table, sheet, title, inputs, rows, outputs, empty)

    def examples(self) -> Examples:
        """The typed rows."""
        style = Style(text=True, titles=tuple(map(self.table.title, self.inputs)))
        pairs = [(self.rows[k], (text,)) for k, text in self.typed.items()]
        places = [f"row {self.table.lines[k]}" for k in self.typed]
        return Examples(pairs, places, style, self.table.source)

    def broken(self, columns: Sequence[int]) -> set[int]:
        """The empty rows with an error, or a formula that has no value, in one of these inputs."""
        cells, used = self.table.rows, [self.inputs[column] for column in columns]
        return {k for c in used for k in self.empty if isinstance(cells[k][c], Broken)}


def _sheet(table: Table, target: int) -> Sheet:
    if Path(table.source).suffix.lower() not in WORKBOOKS:
        return DelimitedSheet(table, target)
    from glasswork.nvm.filling.workbook import WorkbookSheet  # openpyxl is slow to import.

    return WorkbookSheet(table, target)


def _inputs(table: Table, left_out: set[int], typed: Sequence[int]) -> list[int]:
    """The other columns, but for those with no value in a typed row, or no text in any."""
    inputs = []
    for column in sorted(set(range(len(table.header))) - left_out - table.ignored):
        cells = [table.rows[k][column] for k in typed]
        if any(cells) and not any(isinstance(cell, Broken) for cell in cells):
            inputs.append(column)
    if not inputs:
        table.select(typed).check_values(range(len(table.header)))
        raise InputError(f"{table.source}: the typed rows have no other column to learn from")
    advice = "leave some out with --ignore A,B: the number of other columns"
    check_limit(f"{table.source}: {advice}", len(inputs), MAX_COLUMNS)
    return inputs
