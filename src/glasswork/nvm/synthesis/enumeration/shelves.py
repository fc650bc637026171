"""Where a bank keeps its terms: a shelf for each type, and tables for the witnesses to scan."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any, Self

import attrs
import numpy as np

from glasswork.nvm.synthesis.enumeration.blocks import Group
from glasswork.nvm.synthesis.enumeration.cells import Cells, Hashes, Indices, Store, hashes
from glasswork.nvm.synthesis.enumeration.signatures import BITS_PER_LEVEL
from glasswork.nvm.terms.term import Term
from glasswork.nvm.terms.types import BOOL, SYMBOL, Type

Builder = Callable[[int], Term]
_BATCH, _MOST_FAILED = 500_000, 0.7


def _chained(builders: Sequence[Builder], counts: Sequence[int]) -> Builder:
    """One numbering for the terms of several builders."""
    starts = [0, *accumulate(counts)]

    def term(row: int) -> Term:
        k = bisect_right(starts, row) - 1
        return builders[k](int(row - starts[k]))

    return term


class Shelf:
    """Keeps the first term of a type for each row of values, and the hashes of all the others."""

    def __init__(self, kind: Type, store: Store, origins: dict[Term, dict["Shelf", int]]) -> None:
        self._kind, self._store, self._origins = kind, store, origins
        self._seen: Hashes = np.zeros(1, np.int64) + 1
        self._offered: list[tuple[int, Hashes, Builder]] = []
        self._waiting: list[tuple[Cells, Builder]] = []
        self._kept: dict[bool, list[tuple[Cells, Builder]]] = {False: [], True: []}
        self._own, self._level, self._size = False, 0, 0

    def offer(self, cells: Cells, term: Builder, own: bool, level: int) -> None:
        """Take the rows that are new."""
        if own != self._own or self._size > _BATCH:
            self._sift()
        self._own, self._level, self._size = own, level, self._size + cells.size
        self._waiting.append((cells, term))

    def close(self, level: int) -> Iterator[Group]:
        """The groups of all that has been kept since the last level."""
        self._sift()
        for own, kept in self._kept.items():
            if kept:
                yield Group(self._kind, level, own, *_together(kept), self._store)
                kept.clear()

    def rewind(self, level: int) -> None:
        """Forget what came after a level."""
        self._offered = [each for each in self._offered if each[0] <= level]
        self._seen = np.unique(np.concatenate([[1], *(keys for _, keys, _ in self._offered)]))

    def equivalents(self, key: int) -> Iterator[tuple[int, Builder, int]]:
        """The terms with a hash, cheapest first, each as its level, its builder and its row."""
        for level, keys, term in self._offered:
            yield from ((level, term, row) for row in np.flatnonzero(keys == key).tolist())

    def _sift(self) -> None:
        if not self._waiting:
            return
        cells, offered = _together(self._waiting)
        self._waiting, self._size = [], 0
        keys = hashes(cells)
        self._offered.append((self._level, keys, offered))
        distinct, rows = np.unique(keys, return_index=True)
        places = np.searchsorted(self._seen, distinct)
        new = self._seen.take(places, mode="clip") != distinct
        self._seen = np.concatenate([self._seen, distinct[new]])
        self._seen.sort(kind="stable")  # This only has to merge two runs.
        rows = np.sort(rows[new])
        rows = rows[np.isnan(cells[rows]).sum(axis=1) <= _MOST_FAILED * cells.shape[1]]

        def term(k: int) -> Term:
            built = offered(rows[k])
            self._origins.setdefault(built, {})[self] = int(keys[rows[k]])
            return built

        if len(rows):
            self._kept[self._own].append((cells[rows], term))


def _together(parts: Sequence[tuple[Cells, Builder]]) -> tuple[Cells, Builder]:
    arrays, builders = zip(*parts, strict=True)
    return (
        parts[0]
        if len(parts) == 1
        else (np.vstack(arrays), _chained(builders, [*map(len, arrays)]))
    )


@attrs.frozen(eq=False)
class Table:
    """The terms of several groups in one array, cheapest first. `bits` goes by their levels."""

    groups: Sequence[Group]
    cells: Cells
    bits: Indices
    own: Any
    term: Builder
    columns: dict[int, Any] = attrs.Factory(dict)

    @classmethod
    def of(cls, groups: Sequence[Group], kind: type, width: int) -> Self:
        """The table of those groups whose values may be of a Python type."""
        groups = sorted(
            (g for g in groups if _may_be(g.kind, kind)), key=lambda g: (g.level, g.own)
        )
        counts = [len(group.cells) for group in groups]
        return cls(
            groups,
            np.vstack([np.empty((0, width)), *(group.cells for group in groups)]),
            np.repeat([BITS_PER_LEVEL * group.level for group in groups], counts).astype(np.intp),
            np.repeat([group.own for group in groups], counts).astype(bool),
            _chained([group.term for group in groups], counts),
        )

    def select(self, rows: Indices) -> Iterator[Group]:
        """Some rows, which are in order, as groups."""
        start = 0
        for group in self.groups:
            stop = start + len(group.cells)
            if len(inside := rows[(start <= rows) & (rows < stop)]):
                yield group.select(inside - start)
            start = stop


def _may_be(kind: Type, wanted: type) -> bool:
    if wanted is object:
        return kind != BOOL
    return kind.name == wanted.__name__ or (kind == SYMBOL and wanted in (str, float))
