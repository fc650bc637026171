"""Reading the input and writing the result, one word at a time.

A reader's `example` has only a type, which says what to read.

In the input, a number is one word. A text, or a list of numbers, is its items and an end mark. Any
other list has a word before each item, and then an end mark. A set is a list, and a dict is two:
its keys and its values. A value that may be None is the end mark, or else a word and the value. A
tuple of fixed length is just its items.
"""

from typing import Any

from glasswork.nvm.language.builtins import (
    Atoms,
    Empty,
    Nothing,
    Optional,
    Present,
    Row,
    Symbol,
    Whole,
    _do,
    operation,
)
from glasswork.nvm.language.builtins.machine import (
    _absent,
    _address,
    _constants_end,
    _emit,
    _field,
    _holds,
    _in_memory,
    _item_of,
    _keys,
    _like,
    _list,
    _load,
    _members,
    _prefixed,
    _present,
    _read,
    _rest,
    _row,
    _set_of,
    _stack,
    _store,
    _tuple_items,
    _values,
)
from glasswork.nvm.language.builtins.memory import _allocate, _data, _move, _new
from glasswork.nvm.language.builtins.tables import _table
from glasswork.nvm.language.builtins.texts import _text

# The kinds of word in the output. The marks' words mean nothing, and a tag's says what follows.
_ATOM = 1
_NEGATIVE = 2
_TRUTH = 3
_TEXT = 4
_OPEN_LIST = 5
_OPEN_TUPLE = 6
_OPEN_TEXT = 7
_CLOSE = 8
_TAG = 9

_NO_RESULT = 0
_NONE = 1
_SET = 2
_DICT = 3


def _read_words() -> int:
    """The address of a list of the words up to the next end mark."""
    header = _new(0, 0)
    cell = header + 3
    word = _read()
    while word is not _absent():
        if cell >= _stack():
            raise MemoryError
        _store(cell, word)
        cell += 1
        word = _read()
    length = cell - header - 3
    _in_memory(length)
    _allocate(length)
    _store(header, length)
    _store(header + 2, length)
    return header


@operation("read")
def _read_optional(example: Optional) -> Any:
    return None if _read() is _absent() else _do("read", _present(example))


@operation("read words")
def _read_texts(example: list) -> list:
    return _read_atoms(example)


@operation("read")
def _read_atoms(example: Atoms) -> list:
    items = _list(_read_words())
    _holds(items, _item_of(0, example))
    return items


@operation("read")
def _read_list(example: list) -> list:
    items = []
    while _read() is not _absent():
        items.append(_do("read", _item_of(0, example)))
    return items


@operation("read")
def _read_no_fields(example: Empty) -> tuple:
    return ()


@operation("read")
def _read_fields(example: tuple) -> tuple:
    example = _like(0, example)  # An address that is safe to look at.
    first = _do("read", _field(example, 0))
    rest = _do("read", _rest(example))
    address = _new(len(rest) + 1, len(rest) + 1)
    _store(address + 3, first)
    _move(address + 4, _data(rest), len(rest), 1)
    return _prefixed(address, first, rest)


@operation("read")
def _read_row(example: Row) -> Row:
    return _row(_do("read", _tuple_items(example)))


@operation("read")
def _read_set(example: set) -> set:
    return _set_of(_do("read", _members(example)))


@operation("read")
def _read_table(example: dict) -> dict:
    example = _like(0, example)
    return _table(_do("read", _keys(example)), _do("read", _values(example)))


@operation("read")
def _read_symbol(example: Symbol) -> Any:
    return _like(_read(), example)


@operation("read")
def _read_truth(example: bool) -> bool:
    return _read() != 0


@operation("read")
def _read_text(example: str) -> str:
    return _text(_read_words())


@operation("read")
def _read_number(example: int) -> int:
    word = _read()
    if word is _absent():
        raise ValueError
    return word


@operation("write")
def _write_characters(text: str) -> None:
    for character in text:
        _emit(_TEXT, character)


@operation("write")
def _write_items(items: list) -> None:
    cell, count = _data(items), len(items)
    while count > 0:
        _do("item", _item_of(_load(cell), items))
        cell += 1
        count -= 1


@operation("write")
def _write_value(value: Present) -> None:
    _do("item", value)


@operation("write")
def _write_optional(value: Optional) -> None:
    if value is None:
        _emit(_TAG, _NO_RESULT)
    else:
        _do("write", _present(value))


@operation("item")
def _write_optional_item(value: Optional) -> None:
    if value is None:
        _emit(_TAG, _NONE)
    else:
        _do("item", _present(value))


@operation("item")
def _write_nothing(value: Nothing) -> None:
    _emit(_TAG, _NONE)


@operation("item")
def _write_set(whole: set) -> None:
    _emit(_TAG, _SET)
    _write_list(_members(whole))


@operation("item")
def _write_table(table: dict) -> None:
    _emit(_TAG, _DICT)
    _write_list(list(table.items()))


@operation("item")
def _write_truth(truth: bool) -> None:
    _emit(_TRUTH, truth)


@operation("item")
def _write_number(number: Whole) -> None:
    if number < 0:
        _emit(_NEGATIVE, -number)
    else:
        _emit(_ATOM, number)


@operation("item")
def _write_symbol(symbol: Symbol) -> None:
    _write_number(_address(symbol))


@operation("item")
def _write_text(text: str) -> None:
    """A constant or a symbol of the alphabet is one word. Any other text is spelled out."""
    if _address(text) < _constants_end():
        _emit(_TEXT, text)
    else:
        _emit(_OPEN_TEXT, 0)
        _write_characters(text)
        _emit(_CLOSE, 0)


@operation("item")
def _write_list(items: list) -> None:
    _emit(_OPEN_LIST, 0)
    _write_items(items)
    _emit(_CLOSE, 0)


@operation("item")
def _write_tuple(whole: tuple) -> None:
    _emit(_OPEN_TUPLE, 0)
    _do("fields", whole)
    _emit(_CLOSE, 0)


@operation("item")
def _write_row(whole: Row) -> None:
    _emit(_OPEN_TUPLE, 0)
    _write_items(_tuple_items(whole))
    _emit(_CLOSE, 0)


@operation("fields")
def _write_no_fields(whole: Empty) -> None:
    pass


@operation("fields")
def _write_fields(whole: tuple) -> None:
    _do("item", _field(whole, 0))
    _do("fields", _rest(whole))
