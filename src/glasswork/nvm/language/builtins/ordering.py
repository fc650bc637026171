"""Comparing values that have parts, and sorting. "compare" has the sign of a - b."""

from typing import Any

from glasswork.nvm.language.builtins import Empty, Floats, Sets, _do, operation
from glasswork.nvm.language.builtins.lists import _overwrite
from glasswork.nvm.language.builtins.machine import _field, _header, _list, _load, _rest
from glasswork.nvm.language.builtins.memory import _data, _item, _new, _put


@operation("==")
def _equal_texts(a: str, b: str) -> bool:
    if a is b:
        return True
    length = _header(a)
    return length > 1 and length == _header(b) and _compare_words(_data(a), _data(b), length) == 0


@operation("compare")
def _compare_texts(a: str, b: str) -> int:
    """Characters are stored in order, so their addresses compare as they do."""
    return _compare_words(_data(a), _data(b), min(len(a), len(b))) or len(a) - len(b)


def _compare_words(a: int, b: int, count: int) -> int:
    while count > 0:
        left, right = _load(a), _load(b)
        if left != right:
            return left - right
        a += 1
        b += 1
        count -= 1
    return 0


@operation("==")
def _equal_lists(a: list, b: list) -> bool:
    return len(a) == len(b) and all(left == right for left, right in zip(a, b))


@operation("compare")
def _compare_lists(a: list, b: list) -> int:
    for left, right in zip(a, b):
        if left != right:
            return -1 if left < right else 1
    return len(a) - len(b)


@operation("==")
def _equal_empty(a: Empty, b: Empty) -> bool:
    return True


@operation("==")
def _equal_shorter(a: Empty, b: tuple) -> bool:
    return False


@operation("==")
def _equal_longer(a: tuple, b: Empty) -> bool:
    return False


@operation("==")
def _equal_tuples(a: tuple, b: tuple) -> bool:
    return _field(a, 0) == _field(b, 0) and _rest(a) == _rest(b)


@operation("compare")
def _compare_empty(a: Empty, b: Empty) -> int:
    return 0


@operation("compare")
def _compare_shorter(a: Empty, b: tuple) -> int:
    return -1


@operation("compare")
def _compare_longer(a: tuple, b: Empty) -> int:
    return 1


@operation("compare")
def _compare_tuples(a: tuple, b: tuple) -> int:
    if _field(a, 0) != _field(b, 0):
        return -1 if _field(a, 0) < _field(b, 0) else 1
    return _do("compare", _rest(a), _rest(b))


@operation("min")
def _smaller(a: Any, b: Any) -> Any:
    return b if b < a else a


@operation("max")
def _larger(a: Any, b: Any) -> Any:
    return b if b > a else a


def _extreme(items: list, keys: list, largest: bool) -> Any:
    """The first item with the smallest or the largest key."""
    if not items:
        raise ValueError
    place, best = 0, _item(keys, 0)
    for k in range(1, len(keys)):
        key = _item(keys, k)
        if key > best if largest else key < best:
            place, best = k, key
    return _item(items, place)


@operation("min by")
def _min(items: list, keys: list) -> Any:
    return _extreme(items, keys, False)


@operation("min by")
def _min_or(items: list, keys: list, default: Any) -> Any:
    return _extreme(items, keys, False) if items else default


@operation("max by")
def _max(items: list, keys: list) -> Any:
    return _extreme(items, keys, True)


@operation("max by")
def _max_or(items: list, keys: list, default: Any) -> Any:
    return _extreme(items, keys, True) if items else default


@operation("sortable")
def _check_nested(keys: Sets) -> None:
    """Where keys have no total order, the result depends on which ones a sort compares."""
    if not all(a <= b or b <= a for a in keys for b in keys):
        raise NotImplementedError


@operation("sortable")
def _check_no_nan(keys: Floats) -> None:
    if len(keys) > 1 and any(key != key for key in keys):
        raise NotImplementedError


@operation("sorted by")
def _sorted(items: list, keys: list, reverse: int = False) -> list:
    """A stable merge sort of the places 0 to n - 1, from the bottom up."""
    _do("sortable", keys)
    count = len(items)
    places, merged = _list(_new(count, count)), _list(_new(count, count))
    for k in range(count):
        _put(places, k, k)
    width = 1
    while width < count:
        for start in range(0, count, width + width):
            middle = min(start + width, count)
            left, right, end = start, middle, min(middle + width, count)
            for k in range(start, end):
                take_right = left == middle
                if not take_right and right < end:
                    first, second = (
                        _item(keys, _item(places, left)),
                        _item(keys, _item(places, right)),
                    )
                    take_right = first < second if reverse else second < first
                if take_right:
                    _put(merged, k, _item(places, right))
                    right += 1
                else:
                    _put(merged, k, _item(places, left))
                    left += 1
        places, merged, width = merged, places, width + width
    result = _list(_new(count, count))
    for k in range(count):
        _put(result, k, _item(items, _item(places, k)))
    return result


@operation(".sort by")
def _sort_taken(items: list, taken: list, keys: list, reverse: int = False) -> None:
    if items:
        raise ValueError
    items.extend(_sorted(taken, keys, reverse))


@operation(".sort by")
def _sort(items: list, keys: list, reverse: int = False) -> None:
    _overwrite(items, _sorted(items, keys, reverse))


@operation("min ties")
def _check_least(whole: set, keys: list) -> None:
    """Among a set's items with equal keys, CPython's choice is an accident."""
    if keys and keys.count(min(keys)) > 1:
        raise NotImplementedError


@operation("max ties")
def _check_greatest(whole: set, keys: list) -> None:
    if keys and keys.count(max(keys)) > 1:
        raise NotImplementedError


@operation("sorted ties")
def _check_distinct(whole: set, keys: list) -> None:
    if any(keys.count(key) > 1 for key in keys):
        raise NotImplementedError


@operation("taken")
def _taken(items: list) -> list:
    """A copy of a list, which is left empty."""
    taken = list(items)
    items.clear()
    return taken
