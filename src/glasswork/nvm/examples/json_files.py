"""Examples in JSON and JSON Lines: objects, pairs, or a list for each column."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.files import AnyPath, read_text
from glasswork.core.reading import Reading
from glasswork.nvm.examples.cells import Sheet
from glasswork.nvm.examples.pairs import MAX_EXAMPLES
from glasswork.nvm.examples.tables import INPUT, OUTPUT, Wanted, numbers_examples
from glasswork.nvm.examples.values import MAX_DIGITS

_MAX_COMMAS, _MAX_BRACKETS = 2_500_000, 800_000  # JSON can be counted far faster than parsed.


class _Decimal(float):
    """A number with a fraction. As a symbol it keeps its spelling, so that 2.50 is not 2.5."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def json_sheet(path: str, wanted: Wanted, limit: int) -> Sheet:
    """The examples in a file of at most `limit` bytes."""
    text = read_text(path, limit)
    check_limit(f"{path}: the number of commas", text.count(","), _MAX_COMMAS)
    check_limit(f"{path}: the number of brackets", text.count("[") + text.count("{"), _MAX_BRACKETS)
    if path.lower().endswith(".json"):
        listed = _listed(_parsed(text, path, 0), path, wanted)
        check_limit(f"{path}: the number of examples", len(listed), MAX_EXAMPLES)
        items = {f"example {number}": item for number, item in enumerate(listed, start=1)}
    else:
        check_limit(f"{path}: the number of rows", text.count("\n"), MAX_EXAMPLES)
        lines = enumerate(text.split("\n"))
        items = {f"row {k + 1}": _parsed(line, path, k) for k, line in lines if line.strip()}
    if not items:
        raise InputError(f"{path}: there are no examples")
    left_out = _counters([*items.values()], wanted) if wanted.infers else []
    if left_out:
        items = {at: {k: item[k] for k in item if k not in left_out} for at, item in items.items()}
    sides = [_sides(item, wanted, f"{path}, {place}") for place, item in items.items()]
    inputs, outputs = [given for given, _ in sides], [result for _, result in sides]
    titles, columns = wanted.titles, [inputs]
    if isinstance(inputs[0], Mapping) and (titles or wanted.infers):
        titles = titles or tuple(inputs[0])
        places = (f"{path}, {place}" for place in items)
        rows = [_arguments(g, titles, wanted, p) for g, p in zip(inputs, places, strict=True)]
        columns = [*map(list, zip(*rows, strict=True))]
        if ".0" in text:
            columns, outputs = _as_whole([columns, outputs])
    else:
        titles = ()
    reading = Reading(path, len(items), ["JSON"], left_out=left_out)
    return Sheet([*items], columns, outputs if wanted.outputs else None, titles, reading, True)


def _parsed(text: str, path: AnyPath, lines_before: int) -> Any:
    try:
        return json.loads(text, parse_float=_Decimal, parse_constant=_Decimal)
    except json.JSONDecodeError as error:
        rest = text[error.pos :].strip()
        hint = f"look for a stray comma, comment or other text near {quote(rest, 20)}"
        if text.strip() == "[":
            hint = "name it .json if it is one list"
        elif error.msg == "Extra data":
            hint = "name it .jsonl if it is JSON Lines"
        elif not rest or error.msg.startswith("Unterminated"):
            hint = "is it cut off?"
        place = f"{path}, row {lines_before + error.lineno}"
        raise InputError(f"{place}: this is not valid JSON ({error.msg}); {hint}") from error
    except RecursionError as error:
        raise InputError(f"{path}: the JSON is nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{path}: a number is past the limit of {MAX_DIGITS} digits") from error


def _listed(document: Any, path: str, wanted: Wanted) -> list[Any]:
    """The examples of a JSON document: a list, the one list in an object, or its columns."""
    if isinstance(document, Mapping):
        lists = {key: value for key, value in document.items() if isinstance(value, list | dict)}
        if _key(lists, [*wanted.inputs, *INPUT, wanted.output, *OUTPUT, *wanted.titles]):
            # pandas keys a column's cells by row.
            cells = [[*c.values()] if isinstance(c, dict) else c for c in lists.values()]
            if len({*map(len, cells)}) > 1:
                raise InputError(f"{path}: the columns {quote(', '.join(lists))} differ in length")
            if _key(lists, [*wanted.inputs, *INPUT]) and all(map(_is_symbol, cells[0])):
                raise InputError(
                    f"{path}: this could be one example or several; write a list of examples"
                )
            return [dict(zip(lists, row, strict=True)) for row in zip(*cells, strict=True)]
        if len(listed := [value for value in lists.values() if isinstance(value, list)]) == 1:
            return listed[0]
    if not isinstance(document, list):
        raise InputError(f'{path}: expected a list like [{{"input": [1, 2], "output": [2, 1]}}]')
    return document


def _counters(items: Sequence[Any], wanted: Wanted) -> list[str]:
    """The keys beside the arguments that only number the examples."""
    if wanted.inputs or not all(isinstance(i, Mapping) for i in items) or _key(items[0], INPUT):
        return []
    output = _key(items[0], [wanted.output] if wanted.output else OUTPUT)
    keys = [key for key in items[0] if key != output]
    found = [key for key in keys if numbers_examples(key, [item.get(key) for item in items])]
    return found if found != keys else []


def _is_symbol(value: Any) -> bool:
    return type(value) is int or (isinstance(value, str) and (len(value) < 2 or value.isdecimal()))


def _sides(item: Any, wanted: Wanted, where: str) -> tuple[Any, Any]:
    """An example's input and its output. Without a key for the input, the others are arguments."""
    if isinstance(item, Mapping):
        output = _key(item, [wanted.output] if wanted.output else OUTPUT)
        keys = [_needed(item, [name], where) for name in wanted.inputs]
        if wanted.outputs and not output:
            _needed(item, [wanted.output or OUTPUT[0]], where)
        if len(keys) == 1 or (not keys and (keys := [_key(item, INPUT)])[0]):
            return item[keys[0]], item.get(output)
        if not (others := [key for key in item if key != output]):
            _needed(item, INPUT, where)
        return {key: item[key] for key in (keys if wanted.inputs else others)}, item.get(output)
    is_pair = isinstance(item, list) and len(item) == 2
    if wanted.outputs and not is_pair:
        raise InputError(f"{where}: expected an object with an input and an output, or a pair")
    if wanted.outputs or (is_pair and (type(item[0]) is dict or _depth(item) > wanted.depth)):
        return item[0], item[1]
    return item, None


def _arguments(given: Any, titles: Sequence[str], wanted: Wanted, where: str) -> list[Any]:
    extra = wanted.infers and isinstance(given, Mapping) and len(given) > len(titles)
    if not isinstance(given, Mapping) or extra or not titles:
        raise InputError(
            f"{where}: every input must be an object with the same keys, which name the arguments; "
            'to pass an object itself, name it, as in {"counts": {...}}'
        )
    return [given[title if title in given else _needed(given, [title], where)] for title in titles]


def _key(item: Mapping[str, Any], names: Sequence[str]) -> str:
    """The first of the names that an object has, in any letter case. It is empty if none is."""
    keys = {key.strip().casefold(): key for key in item}
    return next((keys[name.casefold()] for name in names if name.casefold() in keys), "")


def _needed(item: Mapping[str, Any], names: Sequence[str], where: str) -> str:
    if not (key := _key(item, names)):
        raise InputError(f"{where}: there is no key named {names[0]!r}; see --input and --output")
    return key


def _as_whole(values: list[Any]) -> Any:
    """With 12 for 12.0, if no number has a fraction. JSON has one type of number."""
    try:
        text = json.dumps(values)
        decimals = list[float]()
        json.loads(text, parse_float=lambda number: decimals.append(float(number)))
    except RecursionError:  # It is refused later, with its place.
        return values
    whole = all(number.is_integer() and abs(number) < 2**53 for number in decimals)
    return json.loads(text, parse_float=lambda number: int(float(number))) if whole else values


def _depth(value: Any) -> int:
    """How many lists begin a value."""
    depth = 0
    while isinstance(value, list):
        depth, value = depth + 1, next(iter(value), None)
    return depth
