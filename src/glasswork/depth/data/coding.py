"""A table's columns as a network's units: numbers as they are, and one unit for each category."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.headers import is_amount
from glasswork.core.numbers import MISSING, parse_number
from glasswork.core.reading import brief
from glasswork.core.table import Table
from glasswork.depth.data.summary_rows import named_as_summaries, summary_rows

if TYPE_CHECKING:
    from jaxtyping import Float


MAX_CODED_CELLS = 100_000_000
ITEM_TITLES = ("item", "items", "name", "id")
_ABSENT = MISSING - {"none"}  # Among labels, "none" is one.
_TICKS = [*"✓✔√☑✅", "✔\ufe0f", "☑\ufe0f"]
_UNTICKED = dict.fromkeys(["", "-", "–"], "0")
_LETTERS = [{"y": "1", "n": "0"}, {"t": "1", "f": "0"}]
_MARKS = [
    dict.fromkeys("x×✗✘•●☒", "1") | _UNTICKED | {"☐": "0"},
    dict.fromkeys(_TICKS, "1") | _UNTICKED | dict.fromkeys("x×✗✘❌☐", "0"),
]
"""The ways to write 1 and 0 down a column. A cross is a tick, unless there are ticks beside it."""


class Encoder:
    """Sorts a table's columns into `text` and `numeric`, and keeps `notes` on what it did.

    With `fill`, cells may be missing. Ticks become 1 and 0, and so do Y and N outside the `chosen`
    columns. Rows of totals and averages are left out, and so are rows without any value.
    """

    def __init__(
        self, table: Table, fill: bool, categorical: Iterable[str] = (), chosen: Iterable[int] = ()
    ) -> None:
        self.fill, self.categorical = fill, {*map(table.named, categorical)}
        self._as_typed = {*self.categorical}
        self.text: list[int] = []
        self.numeric: list[int] = []
        self.notes: list[str] = []
        named, flags, chosen = named_as_summaries(table), {}, {*chosen}
        rows = [row for i, row in enumerate(table.rows) if i not in named] or table.rows
        for column in sorted({*range(len(table.header))} - table.ignored):
            counts = Counter(row[column] for row in rows)
            cells = {cell: n for cell, n in counts.items() if cell.lower() not in MISSING}
            codes = _MARKS if column in chosen else _MARKS + _LETTERS
            fitting = [code for code in codes if all(cell.lower() in code for cell in cells)]
            if cells and fitting and column not in {*self.categorical, table.find(*ITEM_TITLES)}:
                flags[column] = fitting[0]
                self.numeric.append(column)
            elif cells or table.header[column]:
                amounts = sum(n for cell, n in cells.items() if is_amount(cell))
                # A rare number among words is a name, such as 007. Any more, and words are typos.
                (self.text if 4 * amounts < sum(cells.values()) else self.numeric).append(column)
        self.table = table = _decoded(table, flags, named) if flags else table
        if flags:
            self.notes.append(f"Read as 1 for yes and 0 for no: {self.titles(flags)}.")
        blank = [i for i, row in enumerate(table.rows) if all(c.lower() in _ABSENT for c in row)]
        unused = {
            "totals or other summaries": summary_rows(table, named, self.numeric),
            "empty": blank if len(blank) < len(table.rows) else [],
        }
        for reason in filter(unused.get, unused):
            lines = brief([str(table.lines[row]) for row in unused[reason]])
            self.notes.append(f"Left out as {reason}: row {lines}.")
        if any(unused.values()):
            self.table = table.select(
                sorted({*range(len(table.rows))}.difference(*unused.values()))
            )

    def features(self, taken: set[int | None], counter: int | None = None) -> list[int]:
        """The columns that serve no other purpose, but for labels that no two rows share."""
        free = [c for c in sorted({*self.text, *self.numeric}) if c not in taken | self.categorical]
        labels = [c for c in free if c in self.text or c == counter or self._identifies(c)]
        self.categorical.update(filter(self._has_categories, labels))
        if unused := [column for column in labels if column not in self.categorical]:
            self.notes.append(
                f"Left out, as the rows all differ in it or are all alike: {self.titles(unused)}. "
                "To use such a column, name it with --categorical."
            )
        if not (columns := sorted({*free}.difference(unused) | (self.categorical - taken))):
            raise InputError(f"{self.table.source}: there are no columns of numbers to learn from")
        return columns

    def _identifies(self, column: int) -> bool:
        """Whether numbers are labels. Under a title such as has_id, 0 and 1 are no and yes."""
        if not self.table.is_index(column):
            return False
        cells = [row[column] for row in self.table.rows if row[column].lower() not in MISSING]
        binary = all(parse_number(cell, ".") in (0, 1) for cell in cells)
        return not (binary and len(cells) > 2)

    def _has_categories(self, column: int) -> bool:
        """Whether labels put the rows into groups. If only a few are shared, that is unclear."""
        cells = [row[column] for row in self.table.rows if row[column].lower() not in _ABSENT]
        distinct = len({*cells})
        if distinct in (1, len(cells)):
            return False
        if 2 * distinct <= len(cells) + 1:
            return True
        raise InputError(
            f"{self.table.source}: column {self.titles([column])} has {distinct:,} different "
            f"labels in {len(cells):,} rows, so it may hold categories or only names; name it with "
            "--categorical or with --ignore"
        )

    def coded(self, columns: Sequence[int]) -> tuple[Float[np.ndarray, "rows units"], list[str]]:
        """The columns' values and the units' names."""
        absent = _ABSENT if self.fill else {""}
        cells = {
            c: self.labels(c, self.fill) for c in columns if c in {*self.text, *self.categorical}
        }
        levels = {
            c: sorted({cell for cell in cells[c] if cell.lower() not in absent}) for c in cells
        }
        width = len(columns) + sum(map(len, levels.values()))
        check_limit("the number of coded cells", width * len(self.table.rows), MAX_CODED_CELLS)
        plain = iter(self.numbers([column for column in columns if column not in levels]).T)
        blocks, names = [], []
        for column in columns:
            title = self.table.title(column)
            if column in levels:
                shown = brief([*map(quote, levels[column])], 6)
                self.notes.append(f"{quote(title)} has {len(levels[column])} categories: {shown}.")
                units = np.array(cells[column])[:, None] == np.array(levels[column], str)
                blocks.append(np.where(units.any(axis=1, keepdims=True), units, np.nan))
                names += [f"{title}={level}" for level in levels[column]]
            else:
                blocks.append(next(plain))
                names.append(title)
        return np.column_stack(blocks), numbered(names)

    def numbers(self, columns: Sequence[int]) -> Float[np.ndarray, "rows columns"]:
        """Columns of numbers, with NaN where a cell is to be filled."""
        values = self.table.numbers(columns, missing=True)
        for row, column in np.argwhere(np.isnan(values))[: not self.fill]:
            raise InputError(
                f"{self.table.where(row, columns[column])}: the value is missing; give it, or use "
                "--fill mean or --fill zero, or --fill mask for a target"
            )
        return values

    def labels(self, column: int, missing: bool = False) -> list[str]:
        """A column of text. Words that differ only in case, spaces or a full stop are a typo.

        Codes such as Aa and AA may well differ, as may any in a column that is named categorical.
        """
        cells, seen = self.table.texts(column, missing=missing), dict[str, str]()
        for label, _ in Counter(cells).most_common() if column not in self._as_typed else ():
            plain = unicodedata.normalize("NFKC", label)
            key = "".join(plain.casefold().split()).rstrip(".") if len(plain) > 2 else plain
            if seen.setdefault(key, label) != label:
                raise InputError(
                    f"{self.table.where(cells.index(label), column)}: {quote(label)} is almost "
                    f"{quote(seen[key])}; spell them alike, or if they do differ, name the column "
                    "with --categorical"
                )
        return cells

    def titles(self, columns: Iterable[int]) -> str:
        """Columns' names for a message."""
        return brief([quote(self.table.title(column)) for column in columns])


def _decoded(table: Table, flags: dict[int, dict[str, str]], summaries: Container[int]) -> Table:
    """The table with 1 and 0 for its marks. An empty cell in a row of totals stays empty."""
    rows = [[*row] for row in table.rows]
    for column, code in flags.items():
        for i, row in enumerate(rows):
            if row[column] or i not in summaries:
                row[column] = code.get(row[column].lower(), row[column])
    return attrs.evolve(table, rows=rows)


def numbered(names: Sequence[str]) -> list[str]:
    """Tell repeated names apart: frog, frog (2)."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result
