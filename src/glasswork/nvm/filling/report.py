"""What `nvm fill` reports and saves: the function, the filled rows, and the empty ones and why."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import attrs

from glasswork.core.errors import quote, shortened
from glasswork.core.results import Listing, Summary
from glasswork.nvm.filling.function import MEMORISES
from glasswork.nvm.results.evidence import Verdict

_SAMPLE, _LISTED, _WIDTH = 5, 20, 60
_OUT_OF_REACH = (
    "This job may be out of reach: no cut of the text, calculation, date or lookup explains the "
    "typed cells. If they come from another table, name it with --lookup FILE."
)


class Remark(NamedTuple):
    """A row by its number in the file, the cells that the function read, and what became of it."""

    row: int
    input: Sequence[str]
    output: str | None
    why: str = ""

    def given(self) -> str:
        """The input in one short line."""
        return shortened(" | ".join(self.input), _WIDTH)


@attrs.frozen
class Report:
    """The outcome of filling a column.

    Attributes:
        source: The function's text, or empty if none fits.
        file: The copy that was written, if any.
        filled: How many cells were filled. `rows` has the first of them.
        empty: How many were left empty. `left_empty` has them, or in a saved run the first.
        failed: How many of those should have a value.
        doubts: Rows that were filled although the evidence does not support them.
        to_type: The rows that would teach most.
        suspects: Typed rows that look like mistakes, or that the function misses.
        weakness: Why no cell can be relied on, if that is so.
        cut: Whether the time limit ended the search.
        obstacle: A note on a cell that may be why no rule was found.
    """

    column: str
    source: str = ""
    file: str | None = None
    filled: int = 0
    empty: int = 0
    failed: int = 0
    rows: Sequence[Remark] = ()
    left_empty: Sequence[Remark] = ()
    doubts: Sequence[Remark] = ()
    to_type: Sequence[int] = ()
    suspects: Sequence[int] = ()
    weakness: str = ""
    cut: bool = False
    obstacle: str = ""

    @property
    def trust(self) -> str:
        """ "high" if no row is in doubt, and otherwise "low"."""
        return "low" if not self.source or self.weakness or self.to_type else "high"

    def summary(self, rows: int = _SAMPLE) -> Summary:
        """The report in words, with so many of the filled `rows`."""
        if not self.source:
            title = f"Nothing was written: no function gives the cells of {quote(self.column)}"
            return Summary(title, notes=self._notes())
        title = f"Filled {self.filled:,} of {self.filled + self.empty:,} empty cells"
        most = max(rows, _LISTED)
        listings = [
            _listing("Filled", self.rows[:rows], self.filled, "filled"),
            _listing("Guessed", self.doubts[:most], len(self.doubts), "filled", "why"),
            _listing("Left empty", self.left_empty[:most], self.empty, "why"),
        ]
        failure = f"{self.failed:,} cell{' was' if self.failed == 1 else 's were'} left empty"
        return Summary(
            title + f" in {self.file}" * bool(self.file),
            {"column": self.column, "trust": Verdict(self.trust, [*filter(None, [self.weakness])])},
            self.source,
            [listing for listing in listings if listing.rows],
            self._notes(),
            [failure] * bool(self.failed),
        )

    def fields(self) -> dict[str, Any]:
        """The report as plain data."""
        listed = {name: [each._asdict() for each in getattr(self, name)] for name in _REMARKS}
        return attrs.asdict(self, recurse=False) | listed | {"trust": self.trust}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        """The inverse of `fields`."""
        listed: dict[str, Any] = {
            name: [Remark(**each) for each in fields[name]] for name in _REMARKS
        }
        return cls(**{name: value for name, value in fields.items() if name != "trust"} | listed)

    def _notes(self) -> list[str]:
        notes = ["The time limit cut the search short; raise it with --time-limit."] * self.cut
        if self.obstacle:
            notes.append(self.obstacle)
        if self.suspects:
            notes.append(
                f"Check the typed {_rows(self.suspects)}, which a simple function gets wrong. Mend "
                f"any mistake, or allow for it with --errors {len(self.suspects)}."
            )
        if self.to_type:
            notes.append(f"Next, type {_rows(self.to_type)} and run this again, or use --ask.")
        if not self.cut and (not self.source or self.weakness == MEMORISES):
            notes.append(_OUT_OF_REACH)
        return notes


_REMARKS = ("rows", "left_empty", "doubts")


def _rows(lines: Sequence[int]) -> str:
    *first, last = map(str, lines)
    return f"rows {', '.join(first)} and {last}" if first else f"row {last}"


def _listing(title: str, remarks: Sequence[Remark], count: int, *more: str) -> Listing:
    cells = [{"filled": each.output, "why": each.why} for each in remarks]
    rows = [(r.row, r.given(), *map(c.get, more)) for r, c in zip(remarks, cells, strict=True)]
    part = f" (the first {len(rows):,} of {count:,})" * (len(rows) < count)
    return Listing(title + part, ("row", "input", *more), rows)
