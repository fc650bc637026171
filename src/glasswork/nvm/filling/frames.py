"""Filling a column of a pandas data frame."""

import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any

from glasswork.core.errors import InputError, quote
from glasswork.core.files import AnyPath
from glasswork.core.numbers import Exact
from glasswork.core.reading import brief
from glasswork.core.runs import check_writable
from glasswork.core.table import Table
from glasswork.nvm.examples.texts import as_columns, is_frame, is_missing
from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.completing import Options, complete
from glasswork.nvm.filling.failures import EXCUSED
from glasswork.nvm.filling.sheet import Sheet
from glasswork.nvm.filling.values import is_plain_number


def fill(
    frame: Any,
    column: Any,
    *,
    guess: bool = False,
    lookup: Any = (),
    using: AnyPath | None = None,
    errors: int = 0,
    time_limit: float = 60,
    out: AnyPath | None = None,
) -> Any:
    """Learn from the values that a column of a data frame has, and fill in its missing ones.

    A value that the evidence does not support stays missing, and a warning names its row.

    Args:
        frame: A pandas data frame, which is not changed.
        column: The label of the column to fill.
        guess: Fill every row that the function has a result for.
        lookup: A frame or a file to look values up in, or a list of them.
        using: A saved run or a Python file, whose function is used in place of learning one.
        errors: How many of the given values may be mistakes.
        time_limit: The seconds that the search may take.
        out: A new folder to save the function in.

    Returns:
        A copy with the same index and, where the values allow, the same dtypes. Its
        `attrs["glasswork"]` has the `program`, the rows `left_empty` with the reason for each,
        and the rows `to_type` next.

    Examples:
        >>> import pandas
        >>> prices = {"qty": [3, 7, 2, 5], "price": [1.25, 4.1, 19.99, 2.5]}
        >>> frame = pandas.DataFrame(prices | {"total": [3.75, 28.7, 39.98, None]})
        >>> nvm.fill(frame, "total").total.tolist()
        [3.75, 28.7, 39.98, 12.5]
    """
    if (
        not is_frame(frame)
        or frame.columns.nlevels > 1
        or not frame.columns.is_unique
        or frame.empty
    ):
        raise InputError("expected a pandas data frame with rows, and one name for each column")
    if not isinstance(column, Hashable) or (column not in frame.columns and using is None):
        names = brief([*map(quote, frame.columns)])
        raise InputError(f"the data frame has no column {quote(column)}, only {names}")
    if out is not None:
        check_writable(out)
    filled = frame.copy()
    if column not in frame.columns:
        filled[column] = None
    table, place = _table(filled), filled.columns.get_loc(column)
    is_one = is_frame(lookup) or isinstance(lookup, str) or not isinstance(lookup, Iterable)
    named = [] if lookup is None else [lookup] if is_one else [*lookup]
    options = Options(guess, named, using, errors, time_limit)
    filling = complete(Column.of(table, Sheet(table), place), options)
    report, labels = filling.report, frame.index
    filled[column] = _with(filled[column], filling.texts)
    left = {labels[each.row - 1]: each.why for each in report.left_empty}
    to_type = [labels[line - 1] for line in report.to_type]
    filled.attrs["glasswork"] = {"program": report.source, "left_empty": left, "to_type": to_type}
    if out is not None and report.source:
        filling.save(out)
    cause = " The time limit cut the search short." * report.cut
    if not report.source:
        warnings.warn(
            f"no function gives the values of {quote(column)}, so none was filled.{cause}",
            stacklevel=2,
        )
    elif report.failed:
        label, why = next(each for each in left.items() if each[1] not in EXCUSED)
        advice = f". Next, give a value at {brief([*map(repr, to_type)])}" * bool(to_type)
        warnings.warn(
            f"values left missing: {report.failed:,}. At index {label!r}, {why}{advice}.{cause}",
            stacklevel=2,
        )
    return filled


def _table(frame: Any) -> Table:
    """The columns as text, and then any levels of the index that have names."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [*(frame[name] for name in frame.columns), *map(frame.index.get_level_values, levels)]
    rows = [*zip(*(_texts(each.tolist()) for each in columns), strict=True)]
    return Table(
        "the data frame", [*map(str, [*frame.columns, *levels])], rows, range(1, len(rows) + 1)
    )


def _texts(values: Sequence[Any]) -> list[str]:
    timed = any(
        isinstance(each, datetime) and not is_missing(each) and each.time() != datetime.min.time()
        for each in values
    )

    def text(value: Any) -> str:
        if is_missing(value):
            return ""
        if isinstance(value, float):
            return Exact(as_columns(float(f"{value:.15g}"))[0])
        if isinstance(value, datetime):
            return f"{value:%Y-%m-%d %H:%M:%S}" if timed else f"{value:%Y-%m-%d}"
        if isinstance(value, timedelta):
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value < timedelta())}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        return str(value)

    return [*map(text, values)]


def _with(series: Any, texts: Mapping[int, str]) -> Any:
    """A column with more values, of the type of those that it has."""
    import pandas

    values = series.tolist()
    known = next((each for each in values if not is_missing(each) and each != ""), None)
    for k, text in texts.items():
        values[k] = _like(known, text)
    if isinstance(series.dtype, pandas.CategoricalDtype):
        new = [
            each
            for each in dict.fromkeys(values[k] for k in texts)
            if each not in series.dtype.categories
        ]
        return pandas.Series(values, series.index, series.cat.add_categories(new).dtype)
    fractions = any(isinstance(values[k], float) for k in texts)
    alike = known is not None and not any(
        isinstance(values[k], str) != isinstance(known, str) for k in texts
    )
    dtype = "Float64" if series.dtype.kind in "iu" and fractions else series.dtype
    return pandas.Series(values, series.index, dtype if alike else None)


def _like(known: Any, text: str) -> Any:
    """A text as a value of a known one's kind. Without one, a plain numeral is a number."""
    import pandas

    try:
        if isinstance(known, bool):
            return {"True": True, "False": False}[text]
        if isinstance(known, datetime):
            return pandas.Timestamp(text, tz=known.tzinfo)
        if isinstance(known, date | timedelta):
            return date.fromisoformat(text) if isinstance(known, date) else pandas.Timedelta(text)
        if isinstance(known, str) or (known is None and not is_plain_number(text)):
            return text
        if known is None or isinstance(known, int):
            return int(text) if text.lstrip("-").isdecimal() else float(text)
        return type(known)(text)
    except (ArithmeticError, KeyError, TypeError, ValueError):
        return text
