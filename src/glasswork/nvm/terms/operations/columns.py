"""What one row takes from the others: totals, ranks, counts and the row above.

Each primitive takes whole columns and the number of a `row`, from 0. Its `kernel` takes the same
columns, and gives the result for every row at once, with None where there is none.

In a formula a column is spelt as its range, and `row` as the row's number in the sheet. In SQL a
column is spelt as the row's own cell, and `row` as what puts the rows in order.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial

from glasswork.nvm.language.library.numerals import read_number
from glasswork.nvm.terms.operations.decimals import sql_decimal, sql_number
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.spelling import Spelt

Cells = Sequence[str]
_OF_NUMBERS = "cells: list[str], row: int, point: str -> Decimal"
_OF_GROUP = "cells: list[str], row: int, point: str, groups: list[str] -> Decimal"
_ALL, _OWN = "read_numbers(cells, point)", "read_number(cells[row], point)"
_GROUP = "read_numbers(in_group(cells, groups, groups[row]), point)"
_PLAIN = re.compile(r"-?[0-9]{1,8}(?:\.[0-9]{1,7})?")


def _numbers(cells: Cells, point: str) -> list[Decimal | None]:
    """Each cell's number, with None for an empty cell and NaN for any other without one."""

    def number(cell: str) -> Decimal | None:
        if point == "." and _PLAIN.fullmatch(cell):
            return Decimal(cell)
        try:
            return read_number(cell, point) if cell else None
        except ValueError:
            return Decimal("NaN")

    return [*map(number, cells)]


def _running_totals(cells: Cells, point: str, groups: Cells = ()) -> list[Decimal | None]:
    totals, found = defaultdict[str, Decimal](Decimal), []
    for number, group in zip(_numbers(cells, point), groups or [""] * len(cells), strict=True):
        totals[group] += number or 0
        found.append(None if totals[group].is_nan() else totals[group])
    return found


def _summaries(
    summary: Callable[[list[Decimal]], Decimal], cells: Cells, point: str, groups: Cells = ()
) -> list[Decimal | None]:
    members, groups = defaultdict[str, list[Decimal]](list), groups or [""] * len(cells)
    for number, group in zip(_numbers(cells, point), groups, strict=True):
        members[group] += [] if number is None else [number]
    known = {
        group: summary(numbers)
        for group, numbers in members.items()
        if (numbers or summary is _total) and not any(map(Decimal.is_nan, numbers))
    }
    return [*map(known.get, groups)]


def _total(numbers: list[Decimal]) -> Decimal:
    return sum(numbers, Decimal(0))


def _mean(numbers: list[Decimal]) -> Decimal:
    return _total(numbers) / len(numbers)


def _ranks(down: bool, dense: bool, cells: Cells, point: str) -> list[Decimal | None]:
    numbers = _numbers(cells, point)
    present = [number for number in numbers if number is not None]
    if any(map(Decimal.is_nan, present)):
        return [None] * len(cells)
    ordered = sorted(set(present) if dense else present)

    def ahead(x: Decimal) -> int:
        return len(ordered) - bisect_right(ordered, x) if down else bisect_left(ordered, x)

    return [None if number is None else Decimal(1 + ahead(number)) for number in numbers]


def _occurrences(groups: Cells) -> list[Decimal]:
    counts, found = Counter[str](), []
    for group in groups:
        counts[group] += 1
        found.append(Decimal(counts[group]))
    return found


def _sizes(groups: Cells) -> list[Decimal]:
    return [*map({group: Decimal(n) for group, n in Counter(groups).items()}.get, groups)]  # type: ignore[list-item]


def _in_formula(template: str, cells: Spelt, row: Spelt, *others: Spelt) -> str:
    """A template of the `cells` and of their `numbers`, of all rows, those so far, or this one."""
    point, groups = others[0].value if others else "", others[1] if others[1:] else cells
    plain = re.compile(rf"-?\d+(\{point}\d+)?")
    if "{numbers" in template and not cells.stored and not all(map(plain.fullmatch, cells.values)):
        return ""
    reading = "{}" if cells.stored else f'_xlfn.NUMBERVALUE({{}},"{point}","_")'
    fields = {"row": row, "top": cells.partition(":")[0].rpartition("$")[2]}
    for name, whole, form in [("numbers", cells, reading), ("groups", groups, "{}")]:
        first, column = whole.partition(":")[0], whole.partition("$")[0]
        parts = {"": whole, "_so_far": f"{first}:{column}{row}", "_here": f"{column}{row}"}
        fields |= {name + suffix: form.format(part) for suffix, part in parts.items()}
    return template.format(**fields, column=cells.partition("$")[0])


def _in_sql(template: str, cells: Spelt, row: Spelt, *others: Spelt) -> str:
    filled = Spelt.of(cells, [*filter(None, cells.values)])
    number = sql_number(filled, others[0].value) if others else cells
    groups = others[1] if others[1:] else cells
    return number and template.format(number=number, groups=groups, row=row)


def _across(
    signature: str, code: str, bits: float, kernel: Callable, formula: str, sql: str
) -> Primitive:
    return Primitive(
        signature,
        code,
        bits,
        options={"point": lambda point: 3 * (point != ".")},
        kernel=kernel,
        name="above" if signature.endswith("str") else "total",
        formula=formula and partial(_in_formula, formula),
        sql=partial(_in_sql, sql),
    )


def _above(first: str, bits: float, top: Callable[[Cells], str | None], sql: str) -> Primitive:
    """The cell above, with something else in the first row."""
    return _across(
        "cells: list[str], row: int -> str",
        f"cells[row - 1] if row > 0 else {first}",
        bits,
        lambda cells: [top(cells), *cells[:-1]],
        "",  # The formula's speller knows that cell.
        f"lag({{groups}}, 1, {sql}) OVER (ORDER BY {{row}})",
    )


ABOVE = _above('""', 3, lambda _: "", "''")
ABOVE_OR_OWN = _above("cells[0]", 7, lambda cells: cells[0], "{groups}")
ABOVE_OR_ZERO = _above('"0"', 7, lambda _: "0", "'0'")
ROW_NUMBER = Primitive(
    "row: int -> Decimal", "Decimal(row + 1)", 6, formula="ROW()-{0.stored}", sql="{0}"
)
RUNNING_TOTAL = _across(
    _OF_NUMBERS,
    "sum(read_numbers(cells[: row + 1], point), Decimal(0))",
    4,
    _running_totals,
    "SUM({numbers_so_far})",
    "coalesce(sum({number}) OVER (ORDER BY {row}), 0)",
)
TOTAL = _across(
    _OF_NUMBERS,
    f"sum({_ALL}, Decimal(0))",
    4,
    partial(_summaries, _total),
    "SUM({numbers})",
    "sum({number}) OVER ()",
)
MEAN = _across(
    _OF_NUMBERS,
    f"sum({_ALL}, Decimal(0)) / len({_ALL})",
    6,
    partial(_summaries, _mean),
    "AVERAGE({numbers})",
    sql_decimal("avg({number}) OVER ()"),
)
LARGEST = _across(
    _OF_NUMBERS,
    f"max({_ALL})",
    7,
    partial(_summaries, max),
    "MAX({numbers})",
    "max({number}) OVER ()",
)
RANK = _across(
    _OF_NUMBERS,
    f"Decimal(1 + len([_x for _x in {_ALL} if _x > {_OWN}]))",
    4,
    partial(_ranks, True, False),
    "1+SUM(ISNUMBER({numbers})*({numbers}>{numbers_here}))",
    "rank() OVER (ORDER BY {number} DESC)",
)
RANK_UPWARDS = _across(
    _OF_NUMBERS,
    f"Decimal(1 + len([_x for _x in {_ALL} if _x < {_OWN}]))",
    5,
    partial(_ranks, False, False),
    "1+SUM(ISNUMBER({numbers})*({numbers}<{numbers_here}))",
    "rank() OVER (ORDER BY {number})",
)
DENSE_RANK = _across(
    _OF_NUMBERS,
    f"Decimal(1 + len(unique([_x for _x in {_ALL} if _x > {_OWN}])))",
    7,
    partial(_ranks, True, True),
    "",
    "dense_rank() OVER (ORDER BY {number} DESC)",
)
GROUP_TOTAL = _across(
    _OF_GROUP,
    f"sum({_GROUP}, Decimal(0))",
    5,
    partial(_summaries, _total),
    "SUM(IF(EXACT({groups},{groups_here}),{numbers}))",
    "coalesce(sum({number}) OVER (PARTITION BY {groups}), 0)",
)
GROUP_MEAN = _across(
    _OF_GROUP,
    f"sum({_GROUP}, Decimal(0)) / len({_GROUP})",
    7,
    partial(_summaries, _mean),
    "AVERAGE(IF(EXACT({groups},{groups_here})*ISNUMBER({numbers}),{numbers}))",
    sql_decimal("avg({number}) OVER (PARTITION BY {groups})"),
)
GROUP_LARGEST = _across(
    _OF_GROUP,
    f"max({_GROUP})",
    8,
    partial(_summaries, max),
    "MAX(IF(EXACT({groups},{groups_here})*ISNUMBER({numbers}),{numbers}))",
    "max({number}) OVER (PARTITION BY {groups})",
)
GROUP_RUNNING_TOTAL = _across(
    _OF_GROUP,
    "sum(read_numbers(in_group(cells[: row + 1], groups, groups[row]), point), Decimal(0))",
    7,
    _running_totals,
    "SUM(IF(EXACT({groups_so_far},{groups_here}),{numbers_so_far}))",
    "coalesce(sum({number}) OVER (PARTITION BY {groups} ORDER BY {row}), 0)",
)
GROUP_SIZE = _across(
    "cells: list[str], row: int -> Decimal",
    "Decimal(cells.count(cells[row]))",
    5,
    _sizes,
    "SUM(1*EXACT({groups},{groups_here}))",
    "count(*) OVER (PARTITION BY {groups})",
)
OCCURRENCE = _across(
    "cells: list[str], row: int -> Decimal",
    "Decimal(cells[: row + 1].count(cells[row]))",
    6,
    _occurrences,
    "SUM(1*EXACT({groups_so_far},{groups_here}))",
    "row_number() OVER (PARTITION BY {groups} ORDER BY {row})",
)
