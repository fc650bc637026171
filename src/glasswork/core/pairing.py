"""Pairing the rows of two pandas objects by their labels, without importing pandas."""

from typing import Any

from glasswork.core.errors import InputError


def in_order_of(first: Any, second: Any, names: str = "x and y") -> Any:
    """`second`, with its rows in the order of the same labels in `first`.

    Rows pair by position only where one side has no labels: it is no pandas object, or it counts
    its rows from 0 while the other names them.
    """
    if not (hasattr(first, "iloc") and hasattr(second, "iloc")) or len(first) != len(second):
        return second
    indexes = first.index, second.index
    if first.index.equals(second.index):
        return second
    if all(index.is_unique for index in indexes) and first.index.isin(second.index).all():
        return second.reindex(first.index)
    counted = [index.tolist() == [*range(len(index))] for index in indexes]
    if any(counted) and indexes[counted[0]].dtype.kind not in "iu":
        return second
    raise InputError(
        f"the row labels of {names} differ, so it is unclear which rows belong together; give "
        "them the same index, or pass .to_numpy() of one to pair them by position"
    )
