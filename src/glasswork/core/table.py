"""A table as it was read: its columns by name, their text or numbers, and places for messages."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from glasswork.core.errors import InputError, quote
from glasswork.core.export import as_exported
from glasswork.core.grids import Broken
from glasswork.core.headers import key, rise
from glasswork.core.numbers import MISSING, decimal_marks, parse_number
from glasswork.core.reading import Reading, TableOptions

Roles = Mapping[str, int | list[int] | None]
_IDENTIFIER = re.compile(r"(?i:id|unnamed: 0|.*[ _.]id)|.*[a-z]I[Dd]")
_COUNTER = re.compile(
    r"(?i)index|idx|no\.?|nr\.?|number|#|row|key|sample|subject|participant|trial"
)


@attrs.define
class Table:
    """A header, and rows of the same width. `lines[i]` is the file's own number for row i.

    `form` says in words how the file was split. Only where commas separate the cells is a point
    taken for the decimal mark without proof.
    """

    source: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    lines: Sequence[int]
    header_row: int | None = None
    form: Mapping[str, str] = attrs.Factory(dict)
    options: TableOptions = attrs.Factory(TableOptions)  # With the sheet or separator used.
    left: int = 0  # The file's empty columns before the first of these.

    def find(self, *names: str) -> int | None:
        """The column that the options give the role `names[0]`, or else one with these names."""
        chosen = self.options.get("columns", {})
        if roles := [name for name in names if name in chosen]:
            return self.named(str(chosen[roles[0]]))
        taken = {*self.ignored, *(self.lookup(str(name)) for name in chosen.values())}
        return next((c for c in map(self.lookup, names) if c is not None and c not in taken), None)

    def column(self, *names: str) -> int:
        """Like `find`, but a missing column is an error."""
        if (found := self.find(*names)) is None:
            raise self._lacks(names[0], f"choose it with --columns {names[0]}=COLUMN, or ")
        return found

    def named(self, name: str) -> int:
        """The column that a user names: by its title, in any letter case, or by its number."""
        if (found := self.lookup(name)) is None:
            raise self._lacks(name)
        return found

    def lookup(self, name: str) -> int | None:
        """Like `named`, but None for a missing column."""
        for unit in (True, False):
            found = [i for i, title in enumerate(self.header) if key(title, unit=unit) == key(name)]
            if len(found) > 1:
                raise InputError(
                    f"{self.source}: {len(found)} columns are named {quote(name)}; choose one by "
                    "its number with --columns ROLE=NUMBER"
                )
            if found:
                return found[0]
        counted = name.isdecimal() and 0 < int(name[:18]) <= len(self.header)
        return int(name) - 1 if counted else None

    @property
    def is_sheet(self) -> bool:
        """Whether the table is a sheet of a workbook."""
        return "sheet" in self.form

    @property
    def ignored(self) -> set[int]:
        """The columns to leave out. A command's other tables may be the ones that have them."""
        return {c for c in map(self.lookup, self.options.get("ignore", ())) if c is not None}

    def is_index(self, column: int) -> bool:
        """Whether a column only identifies the rows, as an id or the index of a data frame does."""
        title = self.header[column]
        counter = _COUNTER.fullmatch(title) and self.counts_rows(column, gaps=column == 0)
        return bool(counter or _IDENTIFIER.fullmatch(title) or (column == 0 and not title))

    def counts_rows(self, column: int, *, gaps: bool = False) -> bool:
        """Whether a column goes 0, 1, 2, … or 1, 2, 3, …, or with `gaps` rises in whole numbers."""
        if gaps:
            return rise([row[column] for row in self.rows])
        first = self.rows[0][column] == "1"
        return all(row[column] == str(k) for k, row in enumerate(self.rows, int(first)))

    def title(self, column: int) -> str:
        """A column's name in messages and results."""
        return as_exported(self.header[column]) or f"column {column + 1}"

    def where(self, row: int, column: int | None = None) -> str:
        """A place in the file, to start an error message with."""
        place = f"{self.source}, row {self.lines[row]}"
        return place if column is None else f"{place}, column {quote(self.title(column))}"

    def select(self, rows: Sequence[int]) -> Self:
        """The table with only these rows."""
        return attrs.evolve(
            self, rows=[self.rows[r] for r in rows], lines=[self.lines[r] for r in rows]
        )

    def texts(self, column: int, *, missing: bool = False) -> list[str]:
        """A column as names, with one spelling for each accent. `missing` allows gaps."""
        self._check_values([column])
        cells = [unicodedata.normalize("NFC", as_exported(row[column])) for row in self.rows]
        if not missing and "" in cells:
            raise InputError(f"{self.where(cells.index(''), column)}: the value is missing")
        return cells

    def numbers(
        self, columns: Sequence[int], *, missing: bool = False, infinite: bool = False
    ) -> NDArray[np.float64]:
        """The columns as a (rows, columns) array. With `missing`, absent values become NaN."""
        texts = {row[column] for row in self.rows for column in columns}
        marks = {*(self.options.get("decimal") or decimal_marks(texts))}
        if marks == {","}:
            self.form = {**self.form, "decimal": "decimal commas"}
        values: dict[str, float] = {}
        result = np.empty((len(self.rows), len(columns)))
        for i, row in enumerate(self.rows):
            for column in columns:
                if (text := row[column]) not in values:
                    if missing and text.lower() in MISSING:
                        values[text] = math.nan
                    elif infinite and re.fullmatch(r"(?i)'?[-−](inf|infinity|∞)", text):
                        values[text] = -math.inf
                    else:
                        values[text] = self._number(i, column, marks)
            result[i] = [values[row[column]] for column in columns]
        return result

    def report(self, used: Roles, defaults: Sequence[str] = (), check: bool = True) -> None:
        """State the table's `reading`."""
        self.reading(used, defaults, check).state()

    def reading(self, used: Roles, defaults: Sequence[str] = (), check: bool = True) -> Reading:
        """How the table was read: the columns for each role, and what was assumed.

        Unless `check` is False, those columns must have no error cells.
        """
        found = {role: [c] if isinstance(c, int) else c or [] for role, c in used.items()}
        taken = {column for columns in found.values() for column in columns}
        self._check_values(taken if check else (), MISSING)
        left_out = [self.title(c) for c in range(len(self.header)) if c not in taken]
        titles = {role: [*map(self.title, columns)] for role, columns in found.items() if columns}
        rows, form = len(self.rows), [*self.form.values()]
        return Reading(self.source, rows, form, self.header_row, titles, left_out, defaults)

    def _number(self, row: int, column: int, marks: set[str]) -> float:
        text = self.rows[row][column]
        point, comma = parse_number(text, "."), parse_number(text, ",")
        plain = "," not in text and self.options.get("separator") == "," and not marks
        if len(marks) != 1 and comma not in (None, point) and not plain:
            raise InputError(
                f"{self.where(row, column)}: the mark in {quote(text)} could mark decimals or "
                "thousands; name the decimal mark with --decimal point or --decimal comma"
            )
        if (value := comma if marks == {","} else point) is None or not math.isfinite(value):
            self._check_values([column], MISSING)
            if text.lower() in MISSING:
                raise InputError(f"{self.where(row, column)}: the value is missing")
            early = row < 3 and "header" not in self.options
            raise InputError(
                f"{self.where(row, column)}: {quote(text)} is not a finite number"
                + f"; if this row is the header, pass --header {self.lines[row]}" * early
            )
        return value

    def _check_values(self, columns: Iterable[int], allowed: Iterable[str] = ()) -> None:
        """Refuse a workbook's cells that have no value, but for the `allowed` errors."""
        for column in columns if self.is_sheet else ():
            for i, row in enumerate(self.rows):
                if isinstance(row[column], Broken) and row[column].lower() not in allowed:
                    raise InputError(
                        f"{self.where(i, column)}: {quote(row[column])} is an error, or a formula "
                        "with no saved value; open the workbook, mend the cell and save it"
                    )

    def _lacks(self, name: str, remedy: str = "") -> InputError:
        return InputError(
            f"{self.source}: there is no column named {quote(name)}; the header is "
            f"{quote(', '.join(self.header), 120)}; {remedy}give the header's row with "
            "--header ROW or --header none"
        )
