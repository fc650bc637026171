"""What every result can do: describe itself, display in a notebook, and be saved."""

import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, ClassVar, Protocol, cast

import attrs
import numpy as np

from glasswork.core.errors import InputError, printable, quote
from glasswork.core.files import AnyPath
from glasswork.core.runs import Run, plain, save_run

WIDE = 400  # Characters. Enough to keep the rows of a table whole where there is no terminal.
_HYPHENATED = re.compile("cost_to_go|cross_validated|half_time|held_out(?=_)|log_likelihood")


@attrs.frozen
class Listing:
    """A table that is short enough for a person to read."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def records(self) -> list[dict[str, object]]:
        """Each row as a mapping from the header."""
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def text(self, width: int = WIDE) -> str:
        """The title and the aligned rows, wrapped to `width` characters."""
        from rich import box  # Rich is slow to import, and many summaries have no table.
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        columns = (Column(Text(printable(name)), overflow="fold") for name in self.header)
        table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in self.rows:
            table.add_row(*(Text(printable(display(cell))) for cell in row))
        console = Console(width=width, color_system=None, force_jupyter=False)
        with console.capture() as drawn:
            console.print(table)
        return "\n".join([printable(self.title), *map(str.rstrip, drawn.get().splitlines())])


@attrs.frozen
class Summary:
    """A result in words. The terminal, `print`, notebooks and pages all show this.

    `code` keeps its layout. `failures` are what a reader must not overlook, such as "2 of 2 test
    examples are wrong": they come straight after the title, and a page shows them in red.
    """

    title: str
    facts: Mapping[str, object] = attrs.Factory(dict)
    code: str = ""
    listings: Sequence[Listing] = ()
    notes: Sequence[str] = ()
    failures: Sequence[str] = ()

    def text(self, width: int = WIDE) -> str:
        """Plain text with no control characters, whose tables wrap to `width` characters."""
        longest = max(map(len, self.facts), default=0)
        facts = [f"  {name:<{longest}}  {display(value)}" for name, value in self.facts.items()]
        head = "\n".join([self.title, *(f"! {failure}" for failure in self.failures), *facts])
        tables = [listing.text(width) for listing in self.listings]
        return printable(
            "\n\n".join(filter(None, [head, self.code.rstrip(), *tables, *self.notes]))
        )

    def html(self) -> str:
        """An HTML fragment in which all text is escaped."""
        parts = [_tag("h3", self.title)]
        parts += [f"<p>{_tag('strong', failure)}</p>" for failure in self.failures]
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


class Restorable(Protocol):
    """The class of a result that can be rebuilt from its stored form alone."""

    def from_run(self, run: Run) -> "Result":
        """The inverse of `to_run`."""


_CLASSES: dict[str, Restorable] = {}  # By their kind.


class Result(ABC):
    """The base of everything that a part returns and its `load` opens again.

    A subclass that sets `KIND` is thereby known to `load`, and must be `Restorable`.
    """

    __slots__ = ()
    KIND: ClassVar[str]
    """The name of its kind in a run folder, such as "lmdp.plan". It starts with its part."""

    def __init_subclass__(cls) -> None:
        if "KIND" in vars(cls):
            _CLASSES[cls.KIND] = cast(Restorable, cls)

    @abstractmethod
    def summary(self) -> Summary:
        """The result in words."""

    @abstractmethod
    def to_run(self) -> Run:
        """The stored form."""

    def fields(self) -> dict[str, Any]:
        """The result as plain data, which `--json` prints. By default, its headline figures."""
        return dict(plain(self.to_run().metrics))

    @property
    def edited(self) -> bool:
        """Whether a file in its folder was edited, so that the stored figures no longer apply."""
        return False

    def save(self, folder: AnyPath, *, overwrite: bool = False) -> None:
        """Write a run folder.

        Args:
            folder: A new or empty folder, or with `overwrite` an earlier run folder.
            overwrite: Replace an earlier result. Files that you added or edited are kept, with a
                warning if one is in the way of an export.

        Examples:
            >>> lmdp.solve(lmdp.hanoi(1), "3").save("plan")
            >>> lmdp.load("plan").path("1")
            ['1', '3']
        """
        for note in save_run(folder, self.to_run(), overwrite=overwrite):
            warnings.warn(f"{folder}: {note}", stacklevel=2)

    def __str__(self) -> str:
        return self.summary().text()

    def _repr_html_(self) -> str:
        return self.summary().html()


def restore(run: Run, folder: AnyPath) -> Any:
    """The result that a run stands for. Its part must have been imported."""
    if run.kind not in _CLASSES:
        raise InputError(f"{folder} holds a {quote(run.kind)}; upgrade Glasswork to open it")
    return _CLASSES[run.kind].from_run(run)


def display(value: object) -> str:
    """One value as people read it."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    return "–" if value is None else str(value)


def worded(name: str) -> str:
    """A field's name as people write it, such as "cost-to-go" for "cost_to_go"."""
    return _HYPHENATED.sub(lambda term: term[0].replace("_", "-"), name).replace("_", " ")


def _tag(name: str, value: object) -> str:
    return f"<{name}>{escape(display(value))}</{name}>"


def _table(rows: Sequence[str]) -> str:
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
