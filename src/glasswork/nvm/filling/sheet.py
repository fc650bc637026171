"""What filling needs of a file, beyond the table that was read from it."""

from collections.abc import Collection, Mapping
from typing import Protocol


class Sheet(Protocol):
    """A table's file. Rows and columns are counted as in the table, from 0.

    Attributes:
        closed: The rows whose cell in the column to fill is neither an example nor to be written.
        totals: The rows that the file marks as summing up the others.
        dependents: The columns that are calculated from the column to fill.
    """

    closed: Collection[int]
    totals: Collection[int]
    dependents: Collection[int]

    def whole(self, row: int, column: int) -> str:
        """A cell's text with the space around it."""

    def has_space(self, column: int) -> bool:
        """Whether any cell of a column has space around its text."""

    def filled(self, texts: Mapping[int, str], typed: Mapping[int, str]) -> bytes:
        """The file with `texts` in these rows of that column, stored as its `typed` cells are."""
