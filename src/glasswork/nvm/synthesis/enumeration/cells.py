"""Values as cells of NumPy arrays, so that many terms can be compared and combined at once.

A whole number or a truth value is its own cell. Any other value is stored once, and its cell is its
place in the store, counted from beyond the numbers. A failure is NaN, which equals nothing.
"""

import marshal
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice, repeat
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glasswork.nvm.terms.evaluation import FAILED
from glasswork.nvm.terms.primitive import FAILURES
from glasswork.nvm.terms.types import BOOL, INT, Type

Cells = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Hashes = NDArray[np.int64]

LARGEST = 2**50
_FIRST_PLACE, _NAN_CODE = 2**51, 2**52 + 12345
_FORMAT = 2  # Later formats of `marshal` write equal values differently if they share parts.
_FAILURE = marshal.dumps(nan, _FORMAT)
_SPARE_BYTES, _USUAL_BYTES, _NESTED = 150, 60, 6


class Store:
    """The values other than numbers. Results far larger than any of the `examples` are failures."""

    def __init__(self, examples: Iterable[Any]) -> None:
        largest = max(len(marshal.dumps(value, _FORMAT)) for value in examples)
        self.weight = (
            max(1, largest / _USUAL_BYTES) ** 0.7
        )  # How much longer than usual a call takes.
        self._longest = _SPARE_BYTES + 2.5 * largest
        self._keys = [_FAILURE]
        self._places: defaultdict[bytes, int] = defaultdict(None, {_FAILURE: 0})
        self._places.default_factory = self._places.__len__

    def results(self, function: Callable[..., Any], kind: Type, *arguments: Any) -> Cells:
        """The cells for a function's result on each set of arguments. It may give NaN to fail."""
        values: list[Any] = []
        calls = map(function, *arguments)
        while True:
            try:
                values.extend(calls)  # After a failure, this goes on with the next call.
                break
            except FAILURES:
                values.append(nan)
        if kind in (INT, BOOL):
            try:
                return bounded(np.array(values, float))
            except OverflowError:
                return np.array([v if abs(v) <= LARGEST else nan for v in values], float)
        if kind.name == "|":
            return self.cells([FAILED if v != v else v for v in values], kind)
        nested = bool(kind.parts and kind.parts[-1].name not in ("int", "bool"))
        return self._stored(values, self._longest * (_NESTED if nested else 1))

    def cells(self, values: Sequence[Any], kind: Type | None = None) -> Cells:
        """The cells for values of any size, which may be `FAILED`."""
        plain = (int, bool) if kind == BOOL else (int,)
        cells = self._stored(
            [nan if v is FAILED or type(v) in plain else v for v in values], np.inf
        )
        for k, value in enumerate(values):
            if type(value) in plain and abs(value) <= LARGEST:
                cells[k] = value
        return cells

    def values(self, cells: Cells, kind: Type | None = None) -> list[Any]:
        """The inverse of `cells`, for cells that are no failures."""
        if kind in (INT, BOOL):
            return cells.astype(np.int64 if kind == INT else bool).tolist()
        places = (cells - _FIRST_PLACE).astype(np.int64).tolist()
        if min(places, default=0) >= 0:
            return [*map(marshal.loads, map(self._keys.__getitem__, places))]
        return [marshal.loads(self._keys[k]) if k >= 0 else k + _FIRST_PLACE for k in places]

    def _stored(self, values: Sequence[Any], longest: float) -> Cells:
        keys, places = [*map(marshal.dumps, values, repeat(_FORMAT))], self._places
        if max(map(len, keys), default=0) > longest:
            keys = [key if len(key) <= longest else _FAILURE for key in keys]
        cells = np.fromiter(map(places.__getitem__, keys), float, len(keys))
        self._keys += [*islice(reversed(places), len(places) - len(self._keys))][::-1]
        cells[cells == 0] = nan
        return cells + _FIRST_PLACE


def bounded(cells: Cells) -> Cells:
    """Numbers, in place, with those too large to be exact as failures."""
    cells[np.abs(cells) > LARGEST] = nan
    return cells


def hashes(rows: Cells | Mask) -> Hashes:
    """A hash of each row. That of a sum of two rows is the sum of theirs."""
    return np.fmin(rows, _NAN_CODE).astype(np.int64) @ _weights(rows.shape[-1])


def firsts(keys: NDArray[Any]) -> Indices:
    """The places where each different key first occurs, in order."""
    return np.sort(np.unique(keys, return_index=True)[1])


@cache
def _weights(count: int) -> Hashes:
    return np.random.default_rng(0).integers(-(2**63), 2**63, count) | 1
