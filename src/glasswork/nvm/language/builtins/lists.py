"""Lists, and what tuples and dicts share with them."""

from typing import Any

from glasswork.nvm.language.builtins import Bound, Row, Sized, _do, operation
from glasswork.nvm.language.builtins.machine import (
    _absent,
    _address,
    _adopts,
    _header,
    _holds,
    _item_of,
    _list,
    _load,
    _store,
    _tuple_items,
)
from glasswork.nvm.language.builtins.memory import _data, _grow, _item, _move, _new, _put


@operation("for", "unordered")
def _itself(items: list) -> list:
    return items


@operation("bool")
def _has_items(items: Sized) -> bool:
    return _header(items) != 0


@operation("unpack")
def _unpack_tuple(whole: tuple, count: int) -> tuple:
    return whole


@operation("unpack")
def _unpack(whole: Any, count: int) -> list:
    items = list(whole)
    if len(items) != count:
        raise ValueError
    return items


def _cell(header: int, index: int) -> int:
    """The address of an item. A negative index counts from the end."""
    if index < 0:
        index += _header(header)
        if index < 0:
            raise IndexError
    elif index >= _header(header):
        raise IndexError
    return _header(header + 1) + index


@operation("[]")
def _get(items: list, index: int) -> Any:
    return _item_of(_load(_cell(_address(items), _address(index))), items)


@operation("[]=")
def _set(items: list, index: int, value: Any) -> None:
    _holds(items, value)
    _store(_cell(_address(items), _address(index)), value)


def _bound(index: int, length: int, lowest: int, missing: int) -> int:
    if index is _absent():
        return missing
    if index < 0:
        return max(index + length, lowest)
    return min(index, length + lowest)


def _sliced(header: int, start: int, stop: int, step: int) -> int:
    """The address of a new list."""
    length = _header(header)
    if step is _absent():
        step = 1
    elif step == 0:
        raise ValueError
    if step > 0:
        start = _bound(start, length, 0, 0)
        count = _bound(stop, length, 0, length) - start
    else:
        start = _bound(start, length, -1, length - 1)
        count = start - _bound(stop, length, -1, -1)
    span, stride, count = count, abs(step), max(count, 0)
    if stride > 1:
        count = 0
        for _ in range(0, span, stride):
            count += 1
    result = _new(count, count)
    _move(result + 3, _data(header) + start, count, step)
    return result


@operation("[:]")
def _slice(items: list, start: Bound, stop: Bound, step: Bound) -> list:
    result = _list(_sliced(_address(items), _address(start), _address(stop), _address(step)))
    _adopts(result, items, -1)
    return result


@operation("[:]=")
def _set_slice(items: list, start: Bound, stop: Bound, step: Bound, values: list) -> None:
    values, length = list(values), len(items)
    if step is None or step == 1:
        first = _bound(_address(start), length, 0, 0)
        rest = items[max(first, _bound(_address(stop), length, 0, length)) :]
        _store(items, first)
        items.extend(values)
        items.extend(rest)
        return
    places = list(range(length))[start:stop:step]
    if len(places) != len(values):
        raise ValueError
    for place, value in zip(places, values):
        _put(items, place, value)


@operation("del[:]")
def _delete_slice(items: list, start: Bound, stop: Bound, step: Bound) -> None:
    if step is None:
        items[start:stop] = []
    else:
        gone = list(range(len(items)))[start:stop:step]
        items[:] = [item for k, item in enumerate(items) if k not in gone]


@operation(".append")
def _append(items: list, value: Any) -> None:
    _holds(items, value)
    _store(_grow(_address(items), 1), value)


@operation(".extend")
def _extend(items: list, more: list) -> None:
    count = len(more)
    _move(_grow(_address(items), count), _data(more), count, 1)
    _adopts(items, more, count)


@operation("+=")
def _extended(items: list, more: Any) -> list:
    items.extend(more)
    return items


@operation("+")
def _concatenate(first: list, second: list) -> list:
    result = _list(_new(0, len(first) + len(second)))
    result.extend(first)
    result.extend(second)
    return result


@operation("list", ".copy")
def _copy(items: list) -> list:
    result = _list(_new(0, len(items)))
    result.extend(items)
    return result


@operation("list")
def _listed(whole: Any) -> list:
    return [item for item in whole]


@operation("*")
def _repeat(items: list, times: int) -> list:
    count = len(items) * max(times, 0)
    result = _list(_new(0, count))
    while len(result) < count:
        result.extend(items)
    return result


@operation("*")
def _repeat_after(times: int, items: list) -> list:
    return items * times


@operation("*=")
def _repeated(items: list, times: int) -> list:
    longer = items * times
    items.clear()
    items.extend(longer)
    return items


@operation(".clear")
def _clear(items: list) -> None:
    _store(items, 0)


@operation(".pop")
def _pop(items: list, index: int = -1) -> Any:
    cell, length = _cell(_address(items), _address(index)), len(items) - 1
    word = _load(cell)
    if index != -1:
        _move(cell, cell + 1, _data(items) + length - cell, 1)
    _store(items, length)
    return _item_of(word, items)


@operation("del")
def _delete(items: list, index: int) -> None:
    items.pop(index)


@operation(".insert")
def _insert(items: list, index: int, value: Any) -> None:
    place = _bound(_address(index), len(items), 0, 0)
    items.append(value)
    for k in range(len(items) - 1, place, -1):
        _put(items, k, _item(items, k - 1))
    _put(items, place, value)


@operation(".reverse")
def _reverse(items: list) -> None:
    _overwrite(items, items[::-1])


def _overwrite(items: list, others: list) -> None:
    count = len(items)
    _move(_data(items), _data(others), count, 1)
    _adopts(items, others, count)


def _search(items: list, value: Any) -> int:
    """The first place of a value, or -1."""
    first = _data(items)
    for cell in range(first, first + len(items)):
        if _item_of(_load(cell), items) == value:
            return cell - first
    return -1


@operation("in")
def _contains(value: Any, items: list) -> bool:
    return _search(items, value) >= 0


@operation("in")
def _tuple_contains(value: Any, whole: Row) -> bool:
    return value in _tuple_items(whole)


@operation(".index")
def _index(items: list, value: Any) -> int:
    place = _search(items, value)
    if place < 0:
        raise ValueError
    return place


@operation(".index")
def _index_from(items: list, value: Any, start: int) -> int:
    start = _bound(_address(start), len(items), 0, 0)
    return start + items[start:].index(value)


@operation(".remove")
def _remove(items: list, value: Any) -> None:
    items.pop(items.index(value))


@operation(".index")
def _index_within(items: list, value: Any, start: int, stop: int) -> int:
    return items[:stop].index(value, _bound(_address(start), len(items), 0, 0))


@operation(".count")
def _count(items: list, value: Any) -> int:
    count = 0
    for item in items:
        if item == value:
            count += 1
    return count


@operation("sources")
def _sources(rows: list) -> list:
    return [_do("for", row) for row in rows]


@operation("column")
def _column(sources: list, place: int) -> list:
    """The next items of zip(*rows), or none if a row has ended."""
    items = []
    for source in sources:
        if place >= _do("reach", source, place):
            items.clear()
            break
        items.append(_do("at", source, place))
    return items
