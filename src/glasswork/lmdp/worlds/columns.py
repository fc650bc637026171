"""The columns of tables of edges, tasks and paths: names, and numbers that have a default."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.headers import Names, is_amount, key
from glasswork.core.table import Table
from glasswork.lmdp.numerics.arrays import Floats

_ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)")
_WITH_UNIT = re.compile(r"[-+−]?\d[\d.,:]*\s*[^\W\d]{0,10}\.?(/\w+)?")


def labels(table: Table, *columns: int) -> list[list[str]]:
    """Columns that introduce names. A near twin of another name, used once, is taken for a typo."""
    cells = [table.texts(column) for column in columns]
    counts, spellings = Counter(name for column in cells for name in column), dict[str, str]()
    for name, count in counts.most_common():
        if _ERROR.fullmatch(name):
            row = next(column.index(name) for column in cells if name in column)
            raise InputError(
                f"{table.where(row)}: {quote(name)} is a spreadsheet's error, and no name; mend "
                "the formula and save the table again"
            )
        plain = unicodedata.normalize("NFKC", name)
        twin = spellings.setdefault(plain.casefold().rstrip(".") if len(plain) > 2 else plain, name)
        if twin != name and count == 1:
            row = next(column.index(name) for column in cells if name in column)
            raise InputError(
                f"{table.where(row)}: {quote(name)} is almost {quote(twin)}; spell them alike, or "
                "give them clearly different names"
            )
    # Data frames write 3 as 3.0 in any column that has had a gap.
    whole = {name: found[1] for name in counts if (found := re.fullmatch(r"(-?\d+)[.,]00?", name))}
    if counts.keys() & whole.values():
        return [[whole.get(name, name) for name in column] for column in cells]
    return cells


def groups(table: Table, *columns: int) -> dict[str, list[int]]:
    """The rows for each combination of names in these columns, as in "A/1"."""
    found: dict[str, list[int]] = {}
    for names, rows in split(table, columns).items():
        found.setdefault("/".join(names), []).extend(rows)
    return found


def split(table: Table, columns: Sequence[int]) -> dict[tuple[str, ...], list[int]]:
    """The rows for each combination of names in these columns."""
    found: dict[tuple[str, ...], list[int]] = {}
    for row, *names in zip(
        range(len(table.rows)), *(labels(table, c)[0] for c in columns), strict=True
    ):
        found.setdefault(tuple(names), []).append(row)
    return found


def numbers(
    table: Table,
    used: Mapping[str, int | None],
    optional: Sequence[Names],
    default: int,
    *,
    infinite: bool = False,
    assumed: Sequence[str] = (),
) -> Floats:
    """The `optional` columns, where an absent one holds the default. This reports the reading.

    A default is refused while a column of amounts that could replace it is left out. Any could
    replace that of the last column, which matters most.
    """
    found = {names[0]: table.find(*names) for names in optional}
    absent = [role for role, column in found.items() if column is None]
    for column in spare_columns(table, [*used.values(), *found.values()]) if absent else ():
        roles = [role for role in absent if role in key(table.header[column])]
        cells = [row[column] for row in table.rows]
        bare, united = (
            2 * sum(map(bool, map(f, cells))) > len(cells)
            for f in (is_amount, _WITH_UNIT.fullmatch)
        )
        if (bare or united) and not table.is_index(column) and (roles or optional[-1][0] in absent):
            name = quote(table.header[column] or column + 1)
            choices = " or ".join(f"--columns {role}={name}" for role in roles or absent)
            raise InputError(
                f"{table.source}: there is no column {' or '.join(roles or absent)}, but "
                f"{name} holds numbers; {'remove their units and ' * (not bare)}use it with "
                f"{choices}, or pass --ignore {name}"
            )
    values = np.full((len(table.rows), len(found)), float(default))
    present = {k: column for k, column in enumerate(found.values()) if column is not None}
    values[:, [*present]] = table.numbers([*present.values()], infinite=infinite)
    table.report({**used, **found}, [*(f"every {role} is {default}" for role in absent), *assumed])
    return values


def spare_columns(table: Table, used: Collection[int | None]) -> list[int]:
    """The columns that are neither used nor left out on purpose."""
    return sorted({*range(len(table.header))}.difference(used, table.ignored))
