"""Sets: lists without repeats. A method's iterable arrives as a list."""

from typing import Any

from glasswork.nvm.language.builtins import Bound, _do, operation
from glasswork.nvm.language.builtins.lists import _search
from glasswork.nvm.language.builtins.machine import _key, _members, _set_of


@operation("set")
def _as_set(items: list) -> set:
    result = _set_of([])
    result.update(items)
    return result


@operation("in")
def _is_member(value: Any, whole: set) -> bool:
    return _key(value) in _members(whole)


@operation(".add", "take in")
def _add(whole: set, value: Any) -> None:
    if value not in whole:
        _members(whole).append(value)


@operation(".update")
def _add_all(whole: set, more: Any) -> None:
    for value in _do("unordered", more):
        whole.add(value)


@operation(".discard")
def _discard(whole: set, value: Any) -> None:
    place = _search(_members(whole), _key(value))
    if place >= 0:
        _members(whole).pop(place)


@operation(".remove")
def _remove_member(whole: set, value: Any) -> None:
    if value not in whole:
        raise KeyError
    whole.discard(value)


@operation(".clear")
def _clear_set(whole: set) -> None:
    _members(whole).clear()


@operation(".copy")
def _copy_set(whole: set) -> set:
    return _set_of(list(_members(whole)))


@operation(".union")
def _union(whole: set, more: list) -> set:
    result = whole.copy()
    result.update(more)
    return result


@operation(".intersection")
def _intersection(whole: set, other: list) -> set:
    return _set_of([value for value in _members(whole) if value in other])


@operation(".difference")
def _difference(whole: set, other: list) -> set:
    return _set_of([value for value in _members(whole) if value not in other])


@operation(".symmetric_difference")
def _symmetric_difference(whole: set, other: list) -> set:
    return whole.difference(other).union([value for value in other if value not in whole])


@operation(".issubset")
def _issubset(whole: set, other: list) -> bool:
    return all(value in other for value in _members(whole))


@operation(".issuperset")
def _issuperset(whole: set, other: list) -> bool:
    return all(value in whole for value in other)


@operation(".isdisjoint")
def _isdisjoint(whole: set, other: list) -> bool:
    return not any(value in whole for value in other)


@operation("adds up")
def _adds_up(whole: set, total: Bound) -> None:
    """Whole numbers may be added up in any order."""


@operation("|")
def _either(a: set, b: set) -> set:
    return a.union(b)


@operation("&")
def _both(a: set, b: set) -> set:
    return a.intersection(b)


@operation("-")
def _only_first(a: set, b: set) -> set:
    return a.difference(b)


@operation("^")
def _only_one(a: set, b: set) -> set:
    return a.symmetric_difference(b)


def _become(whole: set, other: set) -> set:
    _members(whole)[:] = _members(other)
    return whole


@operation("|=")
def _keep_either(a: set, b: set) -> set:
    a.update(b)
    return a


@operation(".difference_update")
def _take_all(whole: set, fewer: Any) -> None:
    _become(whole, whole.difference(fewer))


@operation(".intersection_update")
def _keep_all(whole: set, other: Any) -> None:
    _become(whole, whole.intersection(other))


@operation("&=")
def _keep_both(a: set, b: set) -> set:
    return _become(a, a & b)


@operation("-=")
def _keep_only_first(a: set, b: set) -> set:
    return _become(a, a - b)


@operation("^=")
def _keep_only_one(a: set, b: set) -> set:
    return _become(a, a ^ b)


@operation("==")
def _equal_sets(a: set, b: set) -> bool:
    return len(a) == len(b) and a.issubset(b)


@operation("<=")
def _within(a: set, b: set) -> bool:
    return a.issubset(b)


@operation("<")
def _strictly_within(a: set, b: set) -> bool:
    return len(a) < len(b) and a <= b


@operation(">=")
def _around(a: set, b: set) -> bool:
    return b <= a


@operation(">")
def _strictly_around(a: set, b: set) -> bool:
    return b < a
