"""Tuples whose length, or whose index, is not known before the run. They are lists inside."""

from typing import Any

from glasswork.nvm.language.builtins import Bound, Row, _do, operation
from glasswork.nvm.language.builtins.machine import _row, _tuple_items


@operation("tuple")
def _as_row(items: list) -> Row:
    return _row(list(items))


@operation("[]")
def _row_item(whole: Row, index: int) -> Any:
    return _tuple_items(whole)[index]


@operation("[:]")
def _row_slice(whole: Row, start: Bound, stop: Bound, step: Bound) -> Row:
    return _row(_tuple_items(whole)[start:stop:step])


@operation("+", "+=")
def _concatenate_rows(first: Row, second: Row) -> Row:
    return _row(_tuple_items(first) + _tuple_items(second))


@operation("*", "*=")
def _repeat_row(whole: Row, times: int) -> Row:
    return _row(_tuple_items(whole) * times)


@operation("*")
def _repeat_row_after(times: int, whole: Row) -> Row:
    return whole * times


@operation("==")
def _equal_rows(a: Row, b: Row) -> bool:
    return _tuple_items(a) == _tuple_items(b)


@operation("compare")
def _compare_rows(a: Row, b: Row) -> int:
    return _do("compare", _tuple_items(a), _tuple_items(b))


@operation(".index")
def _row_index(whole: Row, value: Any) -> int:
    return _tuple_items(whole).index(value)


@operation(".count")
def _row_count(whole: Row, value: Any) -> int:
    return _tuple_items(whole).count(value)
