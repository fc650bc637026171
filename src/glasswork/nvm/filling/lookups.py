"""Tables to look values up in: a workbook's other sheets, and the files that the user names."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, islice
from pathlib import Path
from typing import NamedTuple

import attrs

from glasswork.core.errors import check_limit
from glasswork.core.grids import Broken, Row
from glasswork.core.table import Table
from glasswork.core.tables import MAX_CELLS, WORKBOOKS, Source, read_table, source_name
from glasswork.core.workbooks import Workbook
from glasswork.nvm.filling.sheet import cell_text

MAX_ROWS = 200_000


class Lookup(NamedTuple):
    """The `entries` from one column of another table to a second, with their titles."""

    key: str
    value: str
    entries: dict[str, str]


@attrs.frozen(slots=False)
class LookupTable:
    """Another table. `sheet` is its title if it is in the workbook that is being filled."""

    header: Sequence[str]
    rows: Sequence[Row]
    sheet: str = ""

    @cached_property
    def columns(self) -> list[list[str]]:
        """The cells of each column, in which an error counts as empty."""
        width = len(self.header)
        rows = ([*row.cells, *[""] * width][:width] for row in self.rows)
        cells = zip(*rows, strict=True)
        return [["" if isinstance(c, Broken) else c for c in column] for column in cells]

    def keys(self, column: int) -> set[str]:
        """The texts in a column."""
        return set(map(cell_text, self.columns[column])) - {""}

    def lookup(self, key: int, value: int) -> Lookup:
        """A key that has no value, or two different ones, is left out."""
        entries: dict[str, str] = {}
        keys, values = (map(cell_text, self.columns[c]) for c in (key, value))
        for given, found in zip(keys, values, strict=True):
            entries[given] = found if entries.get(given, found) == found else ""
        known = {given: found for given, found in entries.items() if given and found}
        return Lookup(self.header[key], self.header[value], known)

    def places(self, lookup: Lookup) -> tuple[int, int] | None:
        """The columns that have a lookup's titles, if there are such."""
        titles = [title.casefold() for title in self.header]
        key, value = lookup.key.casefold(), lookup.value.casefold()
        return (titles.index(key), titles.index(value)) if {key, value} <= {*titles} else None


def lookup_tables(table: Table, named: Sequence[Source]) -> list[LookupTable]:
    """The tables in the `named` sources, and then those in the table's own workbook."""
    found: list[LookupTable] = []
    for source in named:
        if Path(source_name(source)).suffix.lower() in WORKBOOKS:
            found += (attrs.evolve(each, sheet="") for each in _sheets(str(source), ""))
        else:
            other = read_table(source, max_rows=MAX_ROWS, short_rows=True)
            other.report({"lookup": [*range(len(other.header))]})
            rows = [Row(k, [*cells]) for k, cells in zip(other.lines, other.rows, strict=True)]
            found.append(LookupTable([*map(other.title, range(len(other.header)))], rows))
    if table.is_sheet:
        found += _sheets(table.source, str(table.options["sheet"]))
    return found


def _sheets(path: str, own: str) -> Iterator[LookupTable]:
    """A sheet's header is its first row with two cells or more."""
    book = Workbook(path, MAX_CELLS, 0)
    for title in (each for each in book.visible if each != own):
        from_header = dropwhile(lambda row: sum(map(bool, row.cells)) < 2, book.rows(title))
        rows = [*islice(from_header, MAX_ROWS + 2)]
        if not own:
            check_limit(f"{path}: the number of rows to look up", len(rows) - 1, MAX_ROWS)
        if 1 < len(rows) <= MAX_ROWS + 1:
            header = [cell_text(cell) or f"column {k}" for k, cell in enumerate(rows[0].cells, 1)]
            yield LookupTable(header, rows[1:], title)
