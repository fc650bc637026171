"""What filling needs to know of a table, beyond the text of its cells."""

from collections.abc import Collection

from glasswork.core.export import as_exported
from glasswork.core.grids import Spaced
from glasswork.core.table import Table
from glasswork.nvm.examples.cells import composed


def cell_text(cell: str) -> str:
    """A cell as a plain `str`, with one spelling for each accent and no export's apostrophe."""
    return str(composed(as_exported(cell)))


class Sheet:
    """A table's source. Each format of file has a subclass, which also writes the `filled` copy.

    Rows and columns are counted as in the table, from 0.

    Attributes:
        closed: The rows whose cell in the column to fill is neither an example nor to be written.
        totals: The rows that the file marks as summing up the others.
        dependents: The columns that are calculated from the column to fill.
    """

    closed: Collection[int] = ()
    totals: Collection[int] = ()
    dependents: Collection[int] = ()

    def __init__(self, table: Table) -> None:
        self._table = table

    def whole(self, row: int, column: int) -> str:
        """A cell's text with the space around it."""
        cell = self._table.rows[row][column]
        return cell.whole if isinstance(cell, Spaced) else cell

    def has_space(self, column: int) -> bool:
        """Whether any cell of a column has space around its text."""
        return any(isinstance(row[column], Spaced) for row in self._table.rows)
