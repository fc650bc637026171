"""Groups of terms as arrays, and blocks: one primitive on every choice of arguments from groups."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, product
from math import prod
from typing import Any, NamedTuple

import attrs
import numpy as np

from glasswork.nvm.synthesis.enumeration.cells import Cells, Indices, Store, bounded
from glasswork.nvm.synthesis.enumeration.signatures import Signature, guarded
from glasswork.nvm.terms.term import Call, Term
from glasswork.nvm.terms.types import BOOL, Type

CELL_SECONDS, CALL_SECONDS, STEP_SECONDS = 1.5e-8, 1.1e-6, 5e-5
"""The time for a cell in NumPy, for a call of a primitive in Python, and to set either up."""
_INTERPRETED = 40  # How much slower a function of the user's is than one that Python runs.
_DISTINCT_SHARE, _SMALL, _ALL = 0.4, 160, slice(None)


class OutOfTime(Exception):
    """The deadline has passed."""


@attrs.define
class Meter:
    """Work, as the seconds that it takes on a typical machine. It is counted, and never timed."""

    deadline: Callable[[], float]
    seconds: float = 0.0

    def spend(self, seconds: float) -> None:
        """Count some work."""
        self.seconds += seconds
        if time.monotonic() > self.deadline():
            raise OutOfTime


@attrs.frozen(eq=False, slots=False)
class Group:
    """Terms of one type and level. Each has a row of `cells`, and `term` builds a row's term.

    Terms are a bank's `own` if they use its variables, rather than only what lies outside it.
    """

    kind: Type
    level: int
    own: bool
    cells: Cells
    term: Callable[[int], Term]
    store: Store

    def select(self, rows: Indices) -> "Group":
        """Some of its terms."""
        return attrs.evolve(self, cells=self.cells[rows], term=lambda k: self.term(int(rows[k])))

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    @cached_property
    def fails(self) -> bool:
        """Whether any term fails in any column."""
        return bool(np.isnan(self.cells).any())

    @cached_property
    def values(self) -> list[list[Any]]:
        """The rows as Python values, with None for a failure."""
        return self.distinct[0][self.distinct[1]].tolist()

    @cached_property
    def distinct(self) -> tuple[Any, Indices]:
        """The different values, after one for failures, and each cell's place among them."""
        filled = np.append(-np.inf, np.fmax(self.cells, -np.inf))
        cells, places = np.unique(filled, return_inverse=True)
        values = [None, *self.store.values(cells[1:], self.kind)]
        return np.fromiter(values, object, len(values)), places[1:].reshape(self.cells.shape)


class Block(NamedTuple):
    """A primitive, and a group for each of its arguments."""

    signature: Signature
    groups: tuple[Group, ...]

    @property
    def shape(self) -> list[int]:
        return [len(group.cells) for group in self.groups]

    @property
    def _call_seconds(self) -> float:
        weight = _INTERPRETED if self.signature.primitive.runner else self.groups[0].store.weight
        return CALL_SECONDS * weight

    def seconds(self, columns: int) -> float:
        """About what it takes to work out so many columns."""
        each = CELL_SECONDS if self.signature.kernel else _DISTINCT_SHARE * self._call_seconds
        return STEP_SECONDS / 2 + each * columns * prod(self.shape)

    def term(self, row: int) -> Term:
        """The term for one choice of arguments."""
        arguments = []
        for group in reversed(self.groups):
            row, chosen = divmod(row, len(group.cells))
            arguments.append(group.term(chosen))
        return Call(self.signature.primitive, tuple(reversed(arguments)))

    def cells(self, meter: Meter, columns: Any = _ALL, rows: Indices | None = None) -> Cells:
        """The values of all its terms or of some `rows`, in some columns."""

        def spread(arrays: Sequence[Any]) -> list[Any]:
            if rows is not None:
                picks = np.unravel_index(rows, self.shape)
                return [array[pick][:, columns] for array, pick in zip(arrays, picks, strict=True)]
            later = range(len(arrays) - 1, -1, -1)
            return [a[:, columns][:, *[None] * n] for a, n in zip(arrays, later, strict=True)]

        if kernel := self.signature.kernel:
            arguments = spread([group.cells for group in self.groups])
            cells = kernel(*arguments)
            cells = cells.astype(float) if self.signature.result == BOOL else bounded(1.0 * cells)
            for group, argument in zip(self.groups, arguments, strict=True):
                if group.fails:
                    cells += 0 * argument
            meter.spend(STEP_SECONDS / 2 + CELL_SECONDS * cells.size)
        elif rows is None and columns is _ALL and prod(self.shape) * self.groups[0].width <= _SMALL:
            cells = self._each_called(meter)
            if any(group.fails for group in self.groups):
                cells = cells + sum(0 * each for each in spread([g.cells for g in self.groups]))
        else:
            cells = self._called(spread([group.distinct[1] for group in self.groups]), meter)
        return cells.reshape(-1, cells.shape[-1])

    def _each_called(self, meter: Meter) -> Cells:
        choices = zip(*product(*(group.values for group in self.groups)), strict=True)
        primitive, _, result, *_ = self.signature
        arguments = map(chain.from_iterable, choices)
        cells = self.groups[0].store.results(guarded(primitive), result, *arguments)
        meter.spend(STEP_SECONDS / 2 + self._call_seconds * len(cells))
        return cells.reshape(*self.shape, -1)

    def _called(self, places: Sequence[Indices], meter: Meter) -> Cells:
        """Python is called once for each different set of arguments."""
        values = [group.distinct[0] for group in self.groups]
        sizes, keys = [*map(len, values)], places[0]
        for place, size in zip(places[1:], sizes[1:], strict=True):
            keys = keys * size + place
        if prod(sizes) <= 8 * keys.size + 1000:
            occurs = np.zeros(prod(sizes), bool)
            occurs[keys] = True
            used, cells = np.flatnonzero(occurs), np.empty(len(occurs))
            slots: Any = used
        else:
            used, keys = np.unique(keys, return_inverse=True)
            cells, slots = np.empty(len(used)), np.arange(len(used))
        picks = np.unravel_index(used, sizes)
        sound = np.all(picks, axis=0)
        arguments = [each[pick[sound]] for each, pick in zip(values, picks, strict=True)]
        primitive, _, result, *_ = self.signature
        cells[slots] = np.nan
        cells[slots[sound]] = self.groups[0].store.results(guarded(primitive), result, *arguments)
        each = self._call_seconds
        meter.spend(2 * STEP_SECONDS + each * len(arguments[0]) + 3 * CELL_SECONDS * keys.size)
        return cells[keys]


def blocks(
    signatures: Iterable[Signature],
    level: int,
    groups: Mapping[Type, Sequence[Group]],
    *given: Group,
) -> Iterator[Block]:
    """The blocks of a level, with any first arguments `given`. Groups come cheapest first."""

    @cache
    def choices(kinds: tuple[Type, ...], total: int, own: bool) -> list[tuple[Group, ...]]:
        """Groups whose levels add up to a total. If `own`, one of them must be the bank's own."""
        if not kinds:
            return [] if total or own else [()]
        return [
            (group, *rest)
            for group in groups.get(kinds[0], ())
            if (group.level < total if kinds[1:] else group.level == total)
            for rest in choices(kinds[1:], total - group.level, own and not group.own)
        ]

    left, own = level - sum(group.level for group in given), not any(g.own for g in given)
    for signature in signatures:
        for rest in choices(signature.parameters[len(given) :], left - signature.level, own):
            chosen = given + rest
            if not signature.primitive.symmetric or _rank(chosen[0]) >= _rank(chosen[1]):
                yield Block(signature, chosen)


def _rank(group: Group) -> tuple[bool, int]:
    return group.own, group.level
