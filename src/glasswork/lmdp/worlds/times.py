"""The column of a table of paths that says when each row happened."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain, pairwise

import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.numbers import is_number
from glasswork.core.table import Table
from glasswork.lmdp.numerics.arrays import Floats

TIME = ("time", "step", "t", "frame", "timestamp")


def times_in(table: Table, column: int | None) -> Floats:
    """A column of numbers, or of ISO 8601 dates and times. Without one, the rows' order."""
    if column is None:
        return np.arange(len(table.rows), dtype=float)
    if is_number(table.rows[0][column]):
        return table.numbers([column])[:, 0]
    times = np.empty(len(table.rows))
    for row, text in enumerate(table.texts(column)):
        try:
            time = datetime.fromisoformat(text if text[2:3] != ":" else f"2000-01-01 {text}")
        except ValueError:
            raise InputError(
                f"{table.where(row, column)}: {quote(text)} is neither a number nor a time such as "
                "2024-05-17 13:45:02"
            ) from None
        times[row] = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return times


def check_order(table: Table, episodes: Iterable[Sequence[int]], remedy: str = "") -> None:
    """Refuse an episode, given as its rows, whose steps or times go backwards."""
    column = table.find("step", *TIME, "round")
    try:
        times = times_in(table, column).tolist()
    except InputError:  # Labels such as "morning" say nothing about the order.
        return
    for before, row in chain.from_iterable(map(pairwise, episodes)):
        if column is not None and times[row] < times[before]:
            raise InputError(
                f"{table.where(row, column)}: the steps of an episode go backwards; sort the "
                f"rows, {remedy}or pass --ignore {quote(table.title(column))}"
            )
