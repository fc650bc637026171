"""Taking memory, which is never given back, and copying within it."""

from typing import Any

from glasswork.nvm.language.builtins import operation
from glasswork.nvm.language.builtins.machine import (
    _address,
    _header,
    _heap,
    _holds,
    _in_memory,
    _item_of,
    _load,
    _set_heap,
    _stack,
    _store,
    _tens,
)


def _allocate(count: int) -> int:
    address = _heap()
    end = address + count
    if end > _stack():
        raise MemoryError
    _in_memory(end)
    _set_heap(end)
    return address


def _new(length: int, room: int) -> int:
    """The address of a list whose items have yet to be stored."""
    header = _allocate(room + 3)
    _in_memory(length)
    _in_memory(room)
    _store(header, length)
    _store(header + 1, header + 3)
    _store(header + 2, room)
    return header


def _data(whole: Any) -> int:
    return _header(_address(whole) + 1)


@operation("at")
def _item(whole: list, index: int) -> Any:
    return _item_of(_load(_header(_address(whole) + 1) + index), whole)


def _put(whole: list, index: int, value: Any) -> None:
    _holds(whole, value)
    _store(_header(_address(whole) + 1) + index, value)


def _move(target: int, source: int, count: int, step: int) -> None:
    """Copy `count` words, taking every `step`-th."""
    if step == 1:  # Adding a small constant is part of a move, where a variable needs the adder.
        while count > 0:
            _store(target, _load(source))
            target += 1
            source += 1
            count -= 1
    elif step == -1:
        while count > 0:
            _store(target, _load(source))
            target += 1
            source -= 1
            count -= 1
    else:
        while count > 0:
            _store(target, _load(source))
            target += 1
            source += step
            count -= 1


def _grow(header: int, extra: int) -> int:
    """Lengthen a list, and return the address of its first new item."""
    length = _header(header)
    data = _header(header + 1)
    longer = length + extra
    if longer > _header(header + 2):
        data = _make_room(header, longer)
    _in_memory(longer)
    _store(header, longer)
    return data + length


def _make_room(header: int, longer: int) -> int:
    """The address of a list's items, with room for more. The newest list need not move for it."""
    data, room = _header(header + 1), _header(header + 2)
    if data + room == _heap():
        more = longer + _tens(longer) + 4
        _allocate(more - room)
    else:
        more = longer + _header(header) + 3
        moved = _allocate(more)
        _move(moved, data, _header(header), 1)
        data = moved
        _store(header + 1, data)
    _in_memory(more)
    _store(header + 2, more)
    return data


def _boxed(tag: int, word: int) -> int:
    """A member of a union."""
    return _address((tag, word))


def _copied(header: int) -> int:
    """A copy of a tuple or a text, as a list."""
    length = _header(header)
    copy = _new(length, length)
    _move(copy + 3, _data(header), length, 1)
    return copy
