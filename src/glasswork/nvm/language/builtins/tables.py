"""Dicts: two cells, with the addresses of a list of keys and a list of values."""

from typing import Any

from glasswork.nvm.language.builtins import Single, operation
from glasswork.nvm.language.builtins.lists import _search
from glasswork.nvm.language.builtins.machine import (
    _address,
    _dict,
    _header,
    _key,
    _keys,
    _load,
    _store,
    _values,
)
from glasswork.nvm.language.builtins.memory import _allocate, _copied, _data, _item, _put


@operation("{}")
def _table(keys: list, values: list) -> dict:
    address = _allocate(2)
    _store(address, keys)
    _store(address + 1, values)
    return _dict(address, keys, values)


@operation("for", "unordered")
def _table_keys(table: dict) -> list:
    return _keys(table)


@operation("len", "size")
def _table_length(table: dict) -> int:
    return len(_keys(table))


@operation("same size")
def _check_size(table: dict, size: int) -> None:
    if len(table) != size:
        raise RuntimeError


@operation("keys")
def _copy_of_keys(table: dict) -> int:
    return _copied(_address(_keys(table)))


@operation("same keys")
def _check_keys(table: dict, copy: int) -> None:
    _check_unchanged(_address(_keys(table)), copy)


def _check_unchanged(header: int, copy: int) -> None:
    """With as many keys as before but other ones, what CPython does is an accident."""
    if _header(header) != _header(copy):
        raise RuntimeError
    for place in range(_header(copy)):
        if _load(_data(header) + place) != _load(_data(copy) + place):
            raise NotImplementedError


@operation("bool")
def _has_entries(table: dict) -> bool:
    return len(table) != 0


@operation("in")
def _has_key(key: Any, table: dict) -> bool:
    return _key(key) in _keys(table)


@operation("[]")
def _look_up(table: dict, key: Any) -> Any:
    place = _search(_keys(table), _key(key))
    if place < 0:
        raise KeyError
    return _item(_values(table), place)


@operation(".get")
def _look_up_or(table: dict, key: Any, default: Any = None) -> Any:
    place = _search(_keys(table), _key(key))
    return default if place < 0 else _item(_values(table), place)


@operation("[]=")
def _enter(table: dict, key: Any, value: Any) -> None:
    place = _search(_keys(table), _key(key))
    if place < 0:
        _keys(table).append(key)
        _values(table).append(value)
    else:
        _put(_values(table), place, value)


@operation(".setdefault")
def _setdefault(table: dict, key: Any, default: Any = None) -> Any:
    if key not in table:
        table[key] = default
    return table[key]


@operation(".pop", "del")
def _take(table: dict, key: Any) -> Any:
    place = _search(_keys(table), _key(key))
    if place < 0:
        raise KeyError
    _keys(table).pop(place)
    return _values(table).pop(place)


@operation(".pop")
def _take_or(table: dict, key: Any, default: Any) -> Any:
    return table.pop(key) if key in table else default


@operation(".popitem")
def _take_last(table: dict) -> tuple:
    if not table:
        raise KeyError
    return _keys(table).pop(), _values(table).pop()


@operation(".update")
def _update(table: dict, other: dict) -> None:
    for key, value in other.items():
        table[key] = value


@operation(".update")
def _update_pairs(table: dict, pairs: Single) -> None:
    for key, value in pairs:
        table[key] = value


@operation("take in")
def _enter_pair(table: dict, pair: Any) -> None:
    key, value = pair
    table[key] = value


@operation("dict.fromkeys")
def _from_keys(keys: list, value: Any = None) -> dict:
    return dict([(key, value) for key in keys])


@operation("|")
def _merged(a: dict, b: dict) -> dict:
    result = a.copy()
    result.update(b)
    return result


@operation("|=")
def _keep_merged(a: dict, b: dict) -> dict:
    a.update(b)
    return a


@operation("dict", ".copy")
def _copy_table(table: dict) -> dict:
    return _table(list(_keys(table)), list(_values(table)))


@operation("dict")
def _as_table(pairs: Single) -> dict:
    return {key: value for key, value in pairs}


@operation(".clear")
def _clear_table(table: dict) -> None:
    _keys(table).clear()
    _values(table).clear()


@operation("==")
def _equal_tables(a: dict, b: dict) -> bool:
    return len(a) == len(b) and all(key in b and b[key] == value for key, value in a.items())
