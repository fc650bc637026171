"""Which row of a table is its header."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

from glasswork.core.grids import Broken, Row
from glasswork.core.numbers import MISSING, is_number

Names = Sequence[str]
"""The names that one column may go by. The first is its role."""
_YEAR = re.compile(r"(1[89]|20)\d\d")


@lru_cache(maxsize=4096)  # The search for a header asks again for each row and separator.
def key(name: str, *, unit: bool = True) -> str:
    """A column's name as it is compared, and without a `unit` in brackets if that is False."""
    name = name if unit else re.sub(r"(?<=.)[(\[][^(\[]*[)\]]$", "", name)
    return " ".join(name.casefold().replace("_", " ").split())


def matches(row: Row, wanted: Sequence[Names]) -> int:
    """How many of the wanted columns a row names."""
    keys = {key(cell, unit=unit) for cell in row.cells if len(cell) < 500 for unit in (True, False)}
    return sum(any(key(name) in keys for name in names) for names in wanted)


def plausible_headers(
    rows: Sequence[Row], hints: Sequence[Names], prose: Collection[int]
) -> list[Row]:
    """The rows that could be the header of a table whose columns' names are not known.

    A header lies above the data, and has words where the data has numbers. Among several such
    rows, titles are those that lack the `hints`, are narrow, or are written as `prose`.
    """
    body = rows[len(rows) // 2 :]
    width = max(row.width for row in body)
    columns = [[row.cells[c] for row in body if c < len(row.cells)] for c in range(width)]
    numeric = [c for c in range(width) if sum(map(_sign, columns[c])) > 0]
    filled = [row for row in rows if sum(map(bool, row.cells)) > 1 or 2 >= row.width == width]
    if not numeric:
        return _among_words([row for row in filled if row.width >= width], hints, prose)

    def heads(row: Row) -> bool:
        cells = {c: row.cells[c] for c in numeric if c < len(row.cells)}
        digits = [c for c, cell in cells.items() if _sign(cell) > 0 and not cell.isalpha()]
        years = all(
            _YEAR.fullmatch(cells[c]) and not any(map(_YEAR.fullmatch, columns[c])) for c in digits
        )
        return years and (len(digits) > 1 or -1 in map(_sign, cells.values()))

    found: list[Row] = []
    for row in filled:
        signs = {_sign(row.cells[c]) for c in numeric if c < len(row.cells)}
        counted = not found and _numbers_columns(row.cells[: row.width])
        if heads(row) or matches(row, hints) or counted:
            found.append(row)
        elif row.width > numeric[-1] and 1 in signs and -1 not in signs:
            break
    preferences: list[Callable[[Row], object]] = [
        lambda row: row.width > numeric[-1],
        lambda row: matches(row, hints),
        lambda row: row.width == width,
        lambda row: row.line not in prose,
    ]
    for preferred in preferences:
        found = [*filter(preferred, found)] or found
    return found[:1] if found and matches(found[0], hints) else found


def _among_words(rows: Sequence[Row], hints: Sequence[Names], prose: Collection[int]) -> list[Row]:
    """Without numbers, the header is the first row, unless its words recur as data."""
    if hinted := [row for row in rows[:2] if matches(row, hints)]:
        return [max(hinted, key=lambda row: matches(row, hints))]
    below = [row for row in rows[1:] if row.cells != rows[0].cells]
    if any(a and a == b for row in below for a, b in zip(rows[0].cells, row.cells, strict=False)):
        return []
    return [*rows[: 2 if below and rows[0].line in prose and below[0].line not in prose else 1]]


def _sign(cell: str) -> int:
    """1 for a number, -1 for a word, and 0 for a missing value."""
    return 0 if cell.lower() in MISSING else 1 if is_amount(cell) else -1


def is_amount(cell: str) -> bool:
    """Whether a cell was meant as a number, although it may not be readable as one."""
    return is_number(cell) or isinstance(cell, Broken) or is_number(cell.strip("$€£¥%()- \u00a0"))


def _numbers_columns(cells: Sequence[str]) -> bool:
    """Whether cells number the columns: 0, 1, 2, …, or whole numbers that rise after a gap."""
    counted = [*cells] == [*map(str, range(len(cells)))] if cells[0] else rise(cells[1:])
    return counted and len(cells) > 2


def rise(cells: Sequence[str]) -> bool:
    """Whether cells are whole numbers, each above the last."""
    whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 19]
    return len(whole) == len(cells) and whole == sorted({*whole})
