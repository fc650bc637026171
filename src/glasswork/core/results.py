"""What every result can do: describe itself, display in a notebook, and be saved."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from html import escape

import attrs
import numpy as np

from glasswork.core.files import AnyPath
from glasswork.core.runs import Run, save_run


@attrs.frozen
class Listing:
    """A table that is short enough for a person to read."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def records(self) -> list[dict[str, object]]:
        """Each row as a mapping from the header."""
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


@attrs.frozen
class Summary:
    """A result in words, for the terminal, notebooks and reports. `code` keeps its layout."""

    title: str
    facts: Mapping[str, object] = attrs.Factory(dict)
    code: str = ""
    listings: Sequence[Listing] = ()
    notes: Sequence[str] = ()

    def html(self) -> str:
        """An HTML fragment in which all text is escaped."""
        parts = [_tag("h3", self.title)]
        if self.facts:
            facts = (_tag("th", name) + _tag("td", value) for name, value in self.facts.items())
            parts.append(_table(list(facts)))
        if self.code:
            parts.append(_tag("pre", self.code))
        for listing in self.listings:
            head = "".join(_tag("th", name) for name in listing.header)
            rows = ["".join(_tag("td", cell) for cell in row) for row in listing.rows]
            parts += [_tag("h4", listing.title), _table([head, *rows])]
        return "\n".join(parts + [_tag("p", note) for note in self.notes])


class Result(ABC):
    """The base of everything that a part returns and its `load` opens again."""

    __slots__ = ()

    @abstractmethod
    def summary(self) -> Summary:
        """The result in words."""

    @abstractmethod
    def to_run(self) -> Run:
        """The stored form."""

    def save(self, folder: AnyPath, *, overwrite: bool = False) -> None:
        """Write a run folder. An earlier result is replaced only with `overwrite`."""
        save_run(folder, self.to_run(), overwrite=overwrite)

    def _repr_html_(self) -> str:
        return self.summary().html()


def display(value: object) -> str:
    """One value as people read it."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    return "–" if value is None else str(value)


def _tag(name: str, value: object) -> str:
    return f"<{name}>{escape(display(value))}</{name}>"


def _table(rows: Sequence[str]) -> str:
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
