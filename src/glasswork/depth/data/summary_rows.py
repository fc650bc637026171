"""Rows of totals and averages, which sum up a table and are no part of its data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.numbers import is_number
from glasswork.core.table import Table

if TYPE_CHECKING:
    from jaxtyping import Float

_TOTAL, _AVERAGE = r"(.+ |sub-?)?totals?|sum", r"(.+ )?averages?|avg|means?"
_STATISTICS: dict[str, Sequence[Callable[..., Any]]] = {
    _TOTAL: [np.ma.sum],
    _AVERAGE: [np.ma.mean],
    "median": [np.ma.median],
    "min|minimum": [np.ma.min],
    "max|maximum": [np.ma.max],
    "count": [np.ma.count],
    r"sd|std|st\.? ?dev|std\.? dev|standard deviation": [np.ma.std, partial(np.ma.std, ddof=1)],
}
_ANY = re.compile("|".join(_STATISTICS))


def named_as_summaries(table: Table) -> dict[int, str]:
    """The rows with a cell such as "Total", and that word. A word that recurs is a category."""
    found: dict[int, str] = {}
    for column in range(len(table.header)):
        counts = Counter(row[column] for row in table.rows)
        words = {cell: cell.lower().rstrip(":.") for cell in counts if not cell[:1].isdigit()}
        words = {
            cell: word
            for cell, word in words.items()
            if _ANY.fullmatch(word) and (counts[cell] == 1 or word.startswith("sub"))
        }
        if words:
            found |= {
                i: words[row[column]] for i, row in enumerate(table.rows) if row[column] in words
            }
    return found


def summary_rows(table: Table, named: dict[int, str], numeric: Sequence[int]) -> list[int]:
    """Those `named` rows whose numbers are that statistic of all the rows, or of the block above.

    A total or an average that is right in most columns but not in all is refused.
    """
    plain, found = np.setdiff1d(np.arange(len(table.rows)), [*named]), []
    for row, word in sorted(named.items()) if plain.size else ():
        columns = [column for column in numeric if is_number(table.rows[row][column])]
        columns = [column for column in columns if not table.is_index(column)]
        if not columns:
            continue
        values = np.ma.masked_invalid(table.select([*plain, row]).numbers(columns, missing=True))
        above = (plain < row) & (plain > max((i for i in named if i < row), default=-1))
        kind = next(kind for kind in _STATISTICS if re.fullmatch(kind, word))
        matches = (
            _rounds_to(np.ma.filled(statistic(block, axis=0), np.nan), values.data[-1])
            for statistic in _STATISTICS[kind]
            for block in (values[:-1], values[:-1][above])
            if len(block)
        )
        right = max(matches, key=np.sum)
        if right.all():
            found.append(row)
        elif kind in (_TOTAL, _AVERAGE) and right.mean() >= 0.5:
            raise InputError(
                f"{table.where(row, columns[right.argmin()])}: the row looks like the "
                f"{quote(word)} of the others, but this cell does not agree with them; delete the "
                "row, or rename it if it is data"
            )
    return found


def _rounds_to(
    exact: Float[np.ndarray, " columns"], shown: Float[np.ndarray, " columns"]
) -> np.ndarray:
    decimals = np.array([len(np.format_float_positional(v).partition(".")[2]) for v in shown])
    return np.isclose(exact, shown, rtol=1e-3, atol=0.5 * 0.1**decimals)
