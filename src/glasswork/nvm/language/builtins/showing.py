"""Values as the text that `repr` gives, `print`, and what else depends on a value's class."""

from typing import Any

from glasswork.nvm.language.builtins import (
    Classes,
    Counter,
    Empty,
    Optional,
    Row,
    Single,
    _do,
    comparer,
    deque,
    operation,
    ordered,
)
from glasswork.nvm.language.builtins.machine import (
    _field,
    _inner,
    _present,
    _property,
    _record,
    _rest,
    _tuple_items,
)


@operation("repr")
def _optional_literal(value: Optional) -> str:
    return "None" if value is None else repr(_present(value))


@operation("repr")
def _number_literal(number: int) -> str:
    return str(number)


@operation("repr")
def _text_literal(text: str) -> str:
    mark, parts = '"' if "'" in text and '"' not in text else "'", []
    for character in text:
        code, place = ord(character), "\t\n\r".find(character)
        if character in (mark, "\\") or place >= 0:
            parts.append("\\" + ("tnr"[place] if place >= 0 else character))
        elif _property(character, "isprintable"):
            parts.append(character)
        else:
            letter, width = ("x", 2) if code < 256 else ("u", 4) if code < 65536 else ("U", 8)
            parts.append(f"\\{letter}{code:0{width}x}")
    return mark + "".join(parts) + mark


@operation("str", "repr")
def _list_literal(items: list) -> str:
    return "[" + ", ".join([repr(item) for item in items]) + "]"


@operation("str", "repr")
def _tuple_literal(whole: Row) -> str:
    return "(" + ", ".join(_do("literals", whole)) + "," * (len(whole) == 1) + ")"


@operation("literals", "texts")
def _no_texts(whole: Empty) -> list:
    return [""][:0]


@operation("literals")
def _field_literals(whole: tuple) -> list:
    return [repr(_field(whole, 0))] + _do("literals", _rest(whole))


@operation("literals")
def _item_literals(whole: Row) -> list:
    return [repr(item) for item in _tuple_items(whole)]


@operation("texts")
def _field_texts(whole: tuple) -> list:
    return [str(_field(whole, 0))] + _do("texts", _rest(whole))


@operation("texts")
def _item_texts(whole: Row) -> list:
    return [str(item) for item in _tuple_items(whole)]


@operation("str", "repr")
def _table_literal(table: dict) -> str:
    return "{" + ", ".join([f"{key!r}: {value!r}" for key, value in table.items()]) + "}"


@operation("str", "repr")
def _counter_literal(counts: Counter) -> str:
    return f"Counter({dict(counts.most_common())})" if counts else "Counter()"


@operation("str", "repr")
def _deque_literal(queue: deque) -> str:
    return f"deque({_inner(queue)})"


@operation("one value")
def _only_item(whole: Row) -> Any:
    """The right side of `"%s" % value`, where a tuple would be the values."""
    if len(whole) != 1:
        raise NotImplementedError
    return _tuple_items(whole)[0]


@operation("one value")
def _value_itself(value: Single) -> Any:
    return value


@operation("one value")
def _optional_value(value: Optional) -> Any:
    return None if value is None else _do("one value", _present(value))


@operation("is")
def _is_optional_one_of(value: Optional, classes: Classes) -> bool:
    return None is classes if value is None else _present(value) is classes


@operation("class name")
def _optional_class_name(value: Optional) -> str:
    return "NoneType" if value is None else _do("class name", _present(value))


@operation("same truth")
def _same_truth(value: bool, truth: bool) -> bool:
    return value == truth


@operation("same truth")
def _no_truth(value: Single, truth: bool) -> bool:
    return False


@operation("same truth")
def _optional_truth(value: Optional, truth: bool) -> bool:
    return value is not None and _do("same truth", _present(value), truth)


@operation("functools.partial")
def _partial(function_and_arguments: tuple) -> Any:
    return _record(function_and_arguments, "partial")


@operation("functools.cmp_to_key")
def _comparer(function: Any) -> Any:
    return _record((function,), "comparer")


@operation("call")
def _ordered(key: comparer, value: Any) -> Any:
    return _record((_inner(key)[0], value), "ordered")


@operation("compare")
def _compare_ordered(a: ordered, b: ordered) -> Any:
    answer = _do("call", _inner(a)[0], _inner(a)[1], _inner(b)[1])
    return (answer > 0) - (answer < 0)
