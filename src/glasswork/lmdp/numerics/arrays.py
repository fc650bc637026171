"""Array types, and reductions over the rows of a compressed sparse matrix."""

import numpy as np
from numpy.typing import NDArray

from glasswork.core.errors import InputError, check_limit, quote

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]


def rows_of(indptr: Ints) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))


def reduce_rows(how: np.ufunc, values: Floats, indptr: Ints, empty: float) -> Floats:
    """`how.reduce` over each row's entries, with `empty` for a row that has none."""
    filled = np.flatnonzero(np.diff(indptr))
    result = np.full(len(indptr) - 1, empty)
    result[filled] = how.reduceat(values, indptr[filled])
    return result


def log_sum_rows(logs: Floats, indptr: Ints) -> Floats:
    """log Σ exp over each row's entries."""
    peak = reduce_rows(np.maximum, logs, indptr, 0.0)
    peak[np.isneginf(peak)] = 0.0
    terms = np.exp(logs - np.repeat(peak, np.diff(indptr)))
    return peak + log(reduce_rows(np.add, terms, indptr, 0.0))


def log(values: Floats) -> Floats:
    """The logarithm, for which 0 is an ordinary input."""
    with np.errstate(divide="ignore"):
        return np.log(values)


def real_array(what: str, values: object) -> Floats:
    """A user's numbers as a new float64 array."""
    try:
        return np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be real numbers, not {quote(values)}") from error


def check_count(what: str, count: object, least: int = 1, most: int | None = None) -> None:
    """Refuse anything but a whole number from `least` to the limit `most`."""
    if not isinstance(count, int | np.integer) or count < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {count!r}")
    if most is not None:
        check_limit(what, int(count), most)


def check_seed(seed: object) -> None:
    """Refuse a seed that NumPy would."""
    check_count("the seed", seed, 0)
