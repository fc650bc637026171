"""A goal for the top-down search: the values that a term must have in some of a bank's columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from math import inf, log2
from typing import Any

import attrs
import numpy as np

from glasswork.nvm.synthesis.enumeration.bank import Bank, Scope
from glasswork.nvm.synthesis.enumeration.blocks import CALL_SECONDS, CELL_SECONDS, STEP_SECONDS
from glasswork.nvm.synthesis.enumeration.cells import Cells, Indices, Mask
from glasswork.nvm.synthesis.enumeration.shelves import Table
from glasswork.nvm.synthesis.enumeration.signatures import level_of
from glasswork.nvm.synthesis.enumeration.sources import Source
from glasswork.nvm.terms.task import atoms
from glasswork.nvm.terms.term import Term
from glasswork.nvm.terms.types import BOOL

_ROWS_PER_SECOND, _LEAST_ROWS, _BRIEF = 1.5e6, 300, 0.06


@attrs.define(eq=False, slots=False)
class Goal:
    """A term may cost up to `limit` bits, and looking for it may take about `effort` seconds.

    `solver` finds the cheapest term for another goal. `hints` are terms that may get most of the
    values right, and `after` are the witnesses that led to this goal. At `stop` on the meter, work
    on it ends.
    """

    bank: Bank
    columns: Indices
    values: Sequence[Any]
    limit: float
    effort: float
    solver: Callable[["Goal"], Term | None]
    hints: Sequence[Term] = ()
    after: tuple[Any, ...] = ()
    stop: float = inf

    @cached_property
    def kind(self) -> type:
        """The Python type of the values, or `object` if they have several."""
        kinds = set(map(type, self.values))
        return kinds.pop() if len(kinds) == 1 else object

    @cached_property
    def cells(self) -> Cells:
        return self.bank.space.store.cells(self.values, BOOL if self.kind is bool else None)

    @cached_property
    def lengths(self) -> Indices:
        """Those of the values, if they are lists or texts."""
        return np.array([*map(len, self.values)])

    @cached_property
    def items(self) -> list[Any]:
        """The items of all the values, one after another."""
        return [item for value in self.values for item in value]

    @cached_property
    def worth(self) -> Cells:
        """Roughly the bits that it would take to spell out the value in each column."""
        _, places, counts = np.unique(self.cells, return_inverse=True, return_counts=True)
        rarity = 1 + np.log2(len(self.cells) / counts[places])
        return rarity + 2 * self.lengths if self.kind in (list, str) else rarity

    @cached_property
    def telling(self) -> Indices:
        """The places of the values, from the one that a wrong term is least likely to get right."""
        return np.argsort(-self.worth, kind="stable")

    def solve(
        self,
        values: Sequence[Any],
        spent: float,
        share: float,
        *,
        where: Mask | None = None,
        inside: tuple[Bank, Indices] | None = None,
    ) -> Term | None:
        """The cheapest term for other values, once some bits are spent, with a share of the effort.

        The values are for the same columns, of which only those `where` count, or for the columns
        of a bank `inside` this one.
        """
        bank, columns = inside or (self.bank, self.columns)
        if where is not None:
            columns, values = columns[where], [*compress(values, where)]
        if not len(columns) or self.limit - spent < 2:
            return None
        left = self.stop - self.bank.space.meter.seconds
        limit, effort = self.limit - spent, max(min(self.effort * share, left / 1.5), 1e-4)
        if inside:
            bank.deepen(effort, level_of(limit))
        hints = () if inside else self.hints
        return self.solver(
            attrs.evolve(
                self,
                bank=bank,
                columns=columns,
                values=values,
                limit=limit,
                effort=effort,
                hints=hints,
            )
        )

    def is_met_by(self, term: Term) -> bool:
        """Whether a term is within the limit, and has the goal's values."""
        if self.bits(term) > self.limit:
            return False
        values = self.bank.values(term, self.columns.tolist())
        return values == list(self.values) and _truths(values) == _truths(self.values)

    def bits(self, *terms: Term) -> float:
        """The price of some terms."""
        return sum(map(self.bank.space.library.bits, terms))

    def width(self, least: int, most: int) -> int:
        """How many alternatives to follow: one more each time that the effort doubles."""
        return int(np.clip(least + log2(self.effort / 0.03), least, most))

    def spend(self, cells: Any, steps: float = 1) -> None:
        """Count the work of going over some cells in NumPy."""
        self.bank.space.meter.spend(steps * STEP_SECONDS + cells * CELL_SECONDS / 4)

    def rows(self, kind: type, spent: float = 0, share: float = 1) -> tuple[Table, Cells]:
        """A table, and the goal's columns in as many of its rows as limit and effort allow."""
        return self.rows_in(self.bank, self.columns, kind, spent, share)

    def rows_in(
        self, bank: Bank, columns: Indices, kind: type, spent: float, share: float
    ) -> tuple[Table, Cells]:
        """The same for some columns of any bank."""
        table = bank.table(kind)
        most = _LEAST_ROWS + self.effort * share * _ROWS_PER_SECOND / (5 + len(columns) / 2)
        count = min(int(np.searchsorted(table.bits, self.limit - spent + 3)), int(most))
        rows = table.cells[:count]
        self.spend(count * len(columns))
        return table, rows if len(columns) == bank.width else rows[:, columns]

    def related(self, kind: type, holds: Callable[[Any, Any], Any], spent: float = 0) -> Indices:
        """The rows whose value `holds` with the goal's, in every column."""
        _, cells = self.rows(kind, spent)
        rows = np.flatnonzero(~np.isnan(cells).any(axis=1))
        store, meter = self.bank.space.store, self.bank.space.meter
        for k in self.telling:
            distinct, places = np.unique(cells[rows, k], return_inverse=True)
            wanted = self.values[k]
            kept = [type(v) is kind and bool(holds(v, wanted)) for v in store.values(distinct)]
            rows = rows[np.array(kept, bool)[places]]
            meter.spend(
                STEP_SECONDS + CALL_SECONDS * len(distinct) + 4 * CELL_SECONDS * len(places)
            )
            if not len(rows):
                break
        return rows

    def scopes(self, spent: float, sound: float = 0.3) -> Iterator[Scope]:
        """The bank's usual scopes that are affordable, and `sound` in such a share of columns."""
        for source in self.bank.sources:
            if 2 * source.level + spent < self.limit and self.effort > 1e-3 * source.level**1.5:
                scope = self.bank.scope(source)
                if scope.sound[self.columns].mean() >= sound and scope.lengths[self.columns].any():
                    yield scope

    def numbered(self, scopes: Iterable[Scope]) -> Iterator[tuple[int, Scope]]:
        """Scopes with their places. Even a quick look into one is too much for a brief effort."""
        for n, scope in enumerate(scopes):
            if n and self.effort < _BRIEF and self.bank.space.meter.seconds > self.stop:
                return
            yield n, scope

    def within(self, scope: Scope) -> "Goal":
        """The goal without the columns for which a scope has no items, as they were too many."""
        sound = scope.sound[self.columns]
        if sound.all():
            return self
        values = [*compress(self.values, sound)]
        return attrs.evolve(self, columns=self.columns[sound], values=values)

    def scopes_of(self, rows: Indices) -> Iterator[Scope]:
        """Scopes over rows of the table of lists, other than the usual ones."""
        usual = {source.term for source in self.bank.sources}
        for group in self.bank.table(list).select(rows) if self.bank.depth < 2 else ():
            for term in map(group.term, range(len(group.cells))):
                if group.own and term not in usual and group.kind.parts[0] != BOOL:
                    scope = self.bank.scope(
                        Source.of(term, group.kind, group.level, self.bank.depth)
                    )
                    if scope.sound[self.columns].all():
                        yield scope


def _truths(values: Sequence[Any]) -> int:
    """How many truth values there are at any depth, since `==` takes `True` for 1."""
    return sum(type(atom) is bool for atom in atoms(values, letters=False))
