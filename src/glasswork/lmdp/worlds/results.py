"""What the results of `lmdp` have in common: their content is a few tables."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from glasswork.core.export import csv_bytes
from glasswork.core.results import Listing, Result, worded
from glasswork.core.settings import check_choice

Columns = dict[str, list[Any]]
"""A table as a list of values for each column name, which `pandas.DataFrame` takes."""


class Tabular(Result):
    """A result that gives its tables as columns, and exports each as a CSV file."""

    __slots__ = ()

    def columns(self, table: str | None = None) -> Columns:
        """One of the result's tables, ready for `pandas.DataFrame`.

        Args:
            table: The name of one of the result's CSV exports, without ".csv". By default, the
                first that the result's class lists.

        Returns:
            A list of values for each column name.

        Examples:
            >>> lmdp.solve(lmdp.graph([("a", "b")]), "b").columns()
            {'state': ['a', 'b'], 'cost_to_go': [1.0, 0.0]}
        """
        tables = self._tables()
        check_choice("table", table := table or next(iter(tables)), tables)
        return tables[table]

    @abstractmethod
    def _tables(self) -> dict[str, Columns]:
        """Every table by name, the main one first."""

    def _exports(self) -> dict[str, bytes]:
        return {
            f"{name}.csv": csv_bytes(list(table), zip(*table.values(), strict=True))
            for name, table in self._tables().items()
        }


def as_columns(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Columns:
    """Rows as columns."""
    return beside({}, header, list(zip(*rows, strict=True)) or [()] * len(header))


def from_records(records: Sequence[Mapping[str, Any]]) -> Columns:
    """Mappings with the same keys as columns."""
    return {name: [record[name] for record in records] for name in (records[0] if records else ())}


def rounded(table: Columns) -> Columns:
    """The columns that have values, with numbers cut to four digits."""
    return {
        name: [float(f"{value:.4g}") if isinstance(value, float) else value for value in column]
        for name, column in table.items()
        if any(value is not None for value in column) or not column
    }


def beside(table: Columns, names: Iterable[str], values: Iterable[Any]) -> Columns:
    """A table with more columns. A user's name that is taken already gets an underscore."""
    table = dict(table)
    for name, column in zip(names, values, strict=True):
        while name in table:
            name += "_"
        table[name] = column.tolist() if isinstance(column, np.ndarray) else list(column)
    return table


def listing(title: str, table: Columns, most: int = 20) -> Listing:
    """The first rows of a table, for a summary. The title says if some are left out."""
    rows = list(zip(*table.values(), strict=True))
    title += f" (the first {most} of {len(rows):,})" * (len(rows) > most)
    return Listing(title, [worded(name) for name in table], rows[:most])


def in_words(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The same values, under names with spaces."""
    return {worded(name): value for name, value in fields.items()}


def arrows(path: list[str]) -> str:
    """A path in words. A long one is cut in the middle."""
    if len(path) > 50:
        path = [*path[:25], f"({len(path) - 30:,} more)", *path[-5:]]
    return " → ".join(path)
