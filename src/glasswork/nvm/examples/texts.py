"""Examples of text from Python: strings, tuples of columns, and pandas' columns and frames."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Number
from typing import Any

import numpy as np

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.pairing import in_order_of
from glasswork.nvm.machine.gates import RunError

MAX_COLUMNS = 64
_MISSING = ("NAType", "NaTType")  # pandas' own, known by name since pandas is optional.


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN or one of pandas' marks for an empty cell."""
    is_nan = isinstance(value, float | np.floating) and value != value
    return value is None or is_nan or type(value).__name__ in _MISSING


def as_columns(row: Any) -> tuple[str, ...]:
    """One value, or a sequence of them, as a text for each column.

    >>> as_columns("fox"), as_columns(("fox", 7.0, None))
    (('fox',), ('fox', '7', ''))
    """
    several = isinstance(row, Iterable) and not isinstance(row, str | bytes)
    return tuple(map(_as_cell, row if several else [row]))


def is_frame(value: Any) -> bool:
    """Whether a value is a pandas data frame."""
    return hasattr(value, "itertuples")


def is_series(value: Any) -> bool:
    """Whether a value is a column, or a row, of a pandas data frame."""
    return hasattr(value, "to_frame") and hasattr(value, "iloc")


def rows_of(inputs: Any) -> Iterable[Any]:
    """The rows of a data frame, or else the items of any other collection."""
    return inputs.itertuples(index=False) if is_frame(inputs) else inputs


def has_rows(value: Any, columns: int) -> bool:
    """Whether a value is a frame or a column of inputs, rather than one row of so many columns."""
    if not is_series(value):
        return is_frame(value)
    return len(value) != columns or not all(isinstance(label, str) for label in value.index)


def for_each_row(inputs: Any, titles: Sequence[str], run: Callable[[Any], str]) -> Any:
    """The outputs as a pandas column. A frame's columns are found by title, if it has them all."""
    import pandas

    def attempt(row: tuple[str, ...]) -> str | None:
        try:
            return run(row)
        except RunError:
            return None

    if is_frame(inputs) and titles and set(titles) <= set(inputs.columns):
        inputs = inputs[list(titles)]
    return pandas.Series([attempt(as_columns(row)) for row in rows_of(inputs)], index=inputs.index)


def text_pairs(examples: Any) -> tuple[Iterable[Any], tuple[str, ...]]:
    """Pairs of an input and an output, and the titles of the input's columns if they have any.

    The examples are pairs, or a data frame whose last column is the output, or a pair of the
    inputs, as a frame or a column, and a column of outputs.
    """
    if is_frame(examples):
        examples = examples.iloc[:, :-1], examples.iloc[:, -1]
    if isinstance(examples, list | tuple) and len(examples) == 2 and is_series(examples[1]):
        inputs = examples[0]
        outputs = in_order_of(inputs, examples[1], "the inputs and the outputs")
        if len(inputs) != len(outputs):
            raise InputError(f"there are {len(inputs):,} inputs but {len(outputs):,} outputs")
        names = inputs.columns if is_frame(inputs) else [getattr(inputs, "name", None)]
        titles = tuple(map(str, names)) if all(isinstance(name, str) for name in names) else ()
        return zip(rows_of(inputs), outputs, strict=True), titles
    return examples, ()


def check_columns(row: Sequence[Any], count: int) -> None:
    """Refuse an input that has another number of columns than the first, or none, or too many."""
    check_limit("the number of columns", len(row), MAX_COLUMNS)
    if not row:
        raise InputError("the input has no columns")
    if len(row) != count:
        raise InputError(f"the input has {len(row)} columns, but the first example has {count}")


def _as_cell(value: Any) -> str:
    if isinstance(value, str):
        return str(value)
    if is_missing(value):
        return ""
    if isinstance(value, float | np.floating) and value % 1 == 0 and abs(float(value)) < 1e15:
        return str(int(value))  # pandas turns whole numbers into floats beside a missing one.
    if isinstance(value, Number | np.bool_) or hasattr(value, "isoformat"):
        return str(value)
    raise InputError(f"{quote(value)} is not text, a number or a date")
