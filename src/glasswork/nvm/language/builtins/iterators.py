"""Generators, and the iterators, ranges and views that are kept rather than used up at once."""

from typing import Any

from glasswork.nvm.language.builtins import (
    Generator,
    Watched,
    _do,
    dict_items,
    dict_keys,
    operation,
)
from glasswork.nvm.language.builtins.machine import (
    _inner,
    _item_of,
    _load,
    _plus,
    _record,
    _resume,
    _slot,
    _values,
)


@operation("for", "unordered", "iter", "next")
def _same_iterator(items: Generator) -> Generator:
    return items


@operation("size", "same size", "keys", "same keys")
def _no_size(items: Generator, size: int = 0) -> Any:
    return 0


@operation("reach")
def _advance(items: Generator, index: int) -> Any:
    """Like a list's length, it is above the index if there is another item."""
    return index + 1 if _resume(items) else 0


@operation("at")
def _latest(items: Generator, index: int) -> Any:
    return _item_of(_load(_plus(items, 1)), _slot(items, 1))


@operation("items", "unordered items")
def _drained(items: Generator) -> list:
    return [item for item in items]


@operation("in")
def _comes_up(value: Any, items: Generator) -> bool:
    return any(item == value for item in items)


@operation(".extend")
def _extend_lazily(whole: list, items: Generator) -> None:
    for item in items:
        whole.append(item)


@operation("iter")
def _iterate(whole: Any) -> Generator:
    for item in whole:
        yield item


@operation("enumerate")
def _enumerate(whole: Any, start: int = 0) -> Generator:
    for pair in enumerate(whole, start):
        yield pair


@operation("zip")
def _zip_two(a: Any, b: Any) -> Generator:
    for items in zip(a, b):
        yield items


@operation("zip")
def _zip_three(a: Any, b: Any, c: Any) -> Generator:
    for items in zip(a, b, c):
        yield items


@operation("zip all")
def _zip_all(rows: Any) -> Generator:
    for items in zip(*rows):
        yield items


@operation("reversed")
def _reversed(whole: Any) -> Generator:
    items = _do("for", whole)
    return _downwards(items, len(items))


def _downwards(items: list, count: int) -> Generator:
    while 0 < count <= len(items):
        count -= 1
        yield items[count]


@operation("kept range")
def _range(numbers: list) -> Any:
    return _record(numbers, "range")


@operation("keys view")
def _keys_view(table: dict) -> Any:
    return _record(table, "dict_keys")


@operation("values view")
def _values_view(table: dict) -> Any:
    return _record(_values(table), "dict_values")


@operation("size", "keys")
def _watched_size(whole: Watched) -> int:
    return len(whole)


@operation("same size", "same keys")
def _check_watched(whole: Watched, size: int) -> None:
    if len(whole) != size:
        raise RuntimeError


@operation("items view")
def _items_view(table: dict) -> Any:
    return _record(table, "dict_items")


@operation("for", "unordered")
def _entries(view: dict_items) -> Generator:
    for entry in _inner(view).items():
        yield entry


@operation("items", "unordered items")
def _all_entries(view: dict_items) -> list:
    return list(_inner(view).items())


@operation("in")
def _has_entry(entry: Any, view: dict_items) -> bool:
    return entry in _inner(view).items()


@operation("&")
def _common_keys(a: dict_keys, b: Any) -> set:
    return set(a).intersection(b)


@operation("|")
def _all_keys(a: dict_keys, b: Any) -> set:
    return set(a).union(b)


@operation("-")
def _other_keys(a: dict_keys, b: Any) -> set:
    return set(a).difference(b)
