"""Users' arrays and numbers, checked with messages that name the cell."""

from __future__ import annotations

import io
import math
import numbers
import zipfile
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.files import AnyPath, read_bytes
from glasswork.core.settings import check_not_path

if TYPE_CHECKING:
    from jaxtyping import Float


Array = NDArray[np.float64]
MAX_STEPS = 10_000_000
ROUNDING = 1e-13


def negligible(residue: Array, source: Array) -> bool:
    """Whether `residue` is no more than the rounding error of computing with `source`."""
    return bool(np.linalg.norm(residue) <= ROUNDING * np.linalg.norm(source))


def column_dots(
    a: Float[np.ndarray, "rows columns"], b: Float[np.ndarray, "rows columns"]
) -> Float[np.ndarray, " columns"]:
    """The dot product of each column of `a` with the same column of `b`."""
    return np.vecdot(a.T, b.T)


def bisect(rising: Callable[[Any], Any], low: ArrayLike, high: ArrayLike) -> Array:
    """Where a rising function crosses zero between `low` and `high`, element by element."""
    for _ in range(60):
        middle = np.add(low, high) / 2
        below = rising(middle) < 0
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return np.asarray(high)


def untracked(values: Any) -> Any:
    """A PyTorch tensor as an array. NumPy cannot read one that has a gradient or lies on a GPU."""
    return values.detach().cpu().double().numpy() if hasattr(values, "detach") else values


def as_matrix(name: str, values: ArrayLike) -> NDArray[Any]:
    """Real numbers in rows and columns. A numeric array is not copied; a vector is one column."""
    check_not_path(values, f"numbers for {name}", "depth.read_data")
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.nan, np.ma.getdata(values))
    try:
        array = np.asarray(untracked(values))
    except ValueError as error:
        raise InputError(f"the rows of {name} differ in length") from error
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or not array.size:
        raise InputError(f"{name} needs rows and columns, but its shape is {array.shape}")
    if array.dtype.kind in "biuf":
        return array
    converted = np.empty(array.shape)
    for (row, column), cell in np.ndenumerate(array.astype(object)):
        try:
            missing = cell is None or type(cell).__name__ == "NAType"  # That is pandas' NA.
            converted[row, column] = math.nan if missing else float(cell)
        except (TypeError, ValueError):
            raise InputError(f"{name}[{row}, {column}] is {quote(cell)}, not a number") from None
    return converted


def check_cells(
    name: str,
    block: Float[np.ndarray, "rows columns"],
    first_row: int = 0,
    *,
    missing: bool = False,
    remedy: str = "",
) -> None:
    """Refuse infinite cells and, unless `missing` allows them, NaN, for which `remedy` is told."""
    bad = np.isinf(block) if missing else ~np.isfinite(block)
    if bad.any():
        row, column = np.argwhere(bad)[0]
        fault = f"missing (NaN){remedy}" if np.isnan(block[row, column]) else "infinite"
        raise InputError(f"{name}[{first_row + row}, {column}] is {fault}")


def check_positive(name: str, value: float, *, zero: bool = False) -> None:
    """Refuse anything but a finite number above zero, or zero itself if it is allowed."""
    if not (isinstance(value, numbers.Real) and (0 < value < math.inf or (zero and value == 0))):
        bound = "0 or more" if zero else "above 0"
        raise InputError(f"{name} must be a finite number, {bound}, not {value}")


def check_count(name: str, value: int, limit: int = MAX_STEPS, *, least: int = 1) -> None:
    """Refuse anything but a whole number from `least` to `limit`."""
    if not isinstance(value, numbers.Integral) or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value}")
    check_limit(name, value, limit)


def check_rank(rank: int | None) -> None:
    """Refuse a limit on the number of modes that a slice would misread."""
    if rank is not None:
        check_count("the rank", rank, least=0)


def read_npz(path: AnyPath, limit: int, names: list[str] | None = None) -> dict[str, NDArray[Any]]:
    """Some or all of the arrays in an npz file that unpacks to at most `limit` bytes."""
    content = io.BytesIO(read_bytes(path, limit))
    try:
        size = sum(part.file_size for part in zipfile.ZipFile(content).infolist())
        check_limit(f"{path}: the unpacked size in bytes", size, limit)
        content.seek(0)
        with np.load(content) as archive:
            return {name: archive[name] for name in names or archive}
    except InputError:
        raise
    except (KeyError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: cannot read it as an npz file: {error}") from error
