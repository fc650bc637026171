"""Reading the input and writing the result, one word at a time.

A reader's `example` has only a type, which says what to read.

In the input, a number is one word. A text, or a list of numbers, is its items and an end mark. Any
other list has a word before each item, and then an end mark. A set is a list, and a dict is two:
its keys and its values. A value that may be None is the end mark, or else a word and the value. A
tuple of fixed length is just its items, and so is a float or a decimal. A union is its tag,
and then the value.
"""

from typing import Any

from glasswork.nvm.language.builtins import (
    Atoms,
    Counter,
    Decimal,
    Empty,
    Nothing,
    Optional,
    OrderedDict,
    Present,
    Row,
    Single,
    Symbol,
    Union,
    Whole,
    _do,
    defaultdict,
    deque,
    operation,
)
from glasswork.nvm.language.builtins.decimals import _decimal
from glasswork.nvm.language.builtins.floats import _float
from glasswork.nvm.language.builtins.machine import (
    _absent,
    _address,
    _adopts,
    _constants_end,
    _emit,
    _factory,
    _field,
    _in_memory,
    _inner,
    _item_of,
    _keys,
    _like,
    _list,
    _load,
    _members,
    _name_of,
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
from glasswork.nvm.language.builtins.memory import _allocate, _boxed, _data, _move, _new
from glasswork.nvm.language.builtins.tables import _table
from glasswork.nvm.language.builtins.texts import _text

# The kinds of word in the output. The marks' words mean nothing, and a tag's says what follows.
_SYMBOL = 0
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
_PRINTED = 2
_SET = 3
_DICT = 4
_FLOAT = 5
_DECIMAL = 6
_DEQUE = 7
_COUNTER = 8
_ORDERED_DICT = 9
_DEFAULTDICT = 10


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
    _adopts(items, example, -1)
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
def _read_union(example: Union) -> Any:
    return _do("read member", _like(_boxed(_read(), 0), example))


@operation("read member")
def _read_member(example: Single) -> Any:
    return _do("read", example)


@operation("read")
def _read_float_fields(example: float) -> float:
    return _float(_read(), _read(), _read())


@operation("read")
def _read_decimal_fields(example: Decimal) -> Decimal:
    return _decimal(_read(), _read(), _read())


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
def _write_float(x: float) -> None:
    _emit(_TAG, _FLOAT)
    _write_tuple(_inner(x))


@operation("item")
def _write_decimal(x: Decimal) -> None:
    _emit(_TAG, _DECIMAL)
    _write_tuple(_inner(x))


@operation("item")
def _write_deque(queue: deque) -> None:
    _emit(_TAG, _DEQUE)
    _write_list(_inner(queue))


@operation("item")
def _write_counter(counts: Counter) -> None:
    _emit(_TAG, _COUNTER)
    _write_list(list(counts.items()))


@operation("item")
def _write_ordered_dict(table: OrderedDict) -> None:
    _emit(_TAG, _ORDERED_DICT)
    _write_list(list(table.items()))


@operation("item")
def _write_defaultdict(table: defaultdict) -> None:
    _emit(_TAG, _DEFAULTDICT)
    _write_tuple((_name_of(_factory(table)), list(table.items())))


@operation("print")
def _print(values: Row, sep: str = " ", end: str = "\n") -> None:
    text = sep.join(_do("texts", values)) + end
    _emit(_TAG, _PRINTED)
    _write_text(text)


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
    word = _address(symbol)
    if word < 0:
        _emit(_NEGATIVE, -word)
    else:
        _emit(_SYMBOL, word)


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
