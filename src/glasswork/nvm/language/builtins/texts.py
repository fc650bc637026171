"""Text as a sequence: indexing, joining, searching and splitting."""

from glasswork.nvm.language.builtins import Bound, Row, _do, operation
from glasswork.nvm.language.builtins.lists import _bound, _cell, _sliced
from glasswork.nvm.language.builtins.machine import (
    _absent,
    _address,
    _characters,
    _header,
    _like,
    _load,
    _property,
    _store,
    _tuple_items,
)
from glasswork.nvm.language.builtins.memory import _data, _grow, _move, _new
from glasswork.nvm.language.builtins.ordering import _compare_words


def _text(header: int) -> str:
    """A list of characters as text. Texts of one character or none are stored only once."""
    length = _header(header)
    if length == 0:
        return ""
    return _like(_load(_data(header)) if length == 1 else header, "")


def _add_text(header: int, text: str) -> None:
    length = len(text)
    _move(_grow(header, length), _data(text), length, 1)


@operation("[]")
def _character_at(text: str, index: int) -> str:
    return _like(_load(_cell(_address(text), _address(index))), "")


@operation("[:]")
def _substring(text: str, start: Bound, stop: Bound, step: Bound) -> str:
    return _text(_sliced(_address(text), _address(start), _address(stop), _address(step)))


@operation("+", "+=")
def _concatenate_texts(first: str, second: str) -> str:
    """The result takes over the room after `first`, so that a text grows as a list does."""
    if first == "" or second == "":
        return first or second
    result, room = _new(len(first), 0), _address(first) + 2
    _store(result + 1, _data(first))
    _store(result + 2, _header(room))
    _store(room, len(first))
    _add_text(result, second)
    return _text(result)


@operation("*", "*=")
def _repeat_text(text: str, times: int) -> str:
    return _text(_address(_characters(text) * times))


@operation("*", "*=")
def _repeat_text_after(times: int, text: str) -> str:
    return text * times


@operation(".join")
def _join(separator: str, parts: list) -> str:
    result = _new(0, 0)
    for k, part in enumerate(parts):
        if k and separator != "":
            _add_text(result, separator)
        _add_text(result, _do("part", part))
    return _text(result)


def _stands_at(text: str, part: str, place: int) -> bool:
    return _compare_words(_data(text) + place, _data(part), len(part)) == 0


def _locate(text: str, part: str, start: int, stop: int, backwards: bool) -> int:
    length = len(text)
    if start > length:
        return -1
    first, last = _bound(start, length, 0, 0), _bound(stop, length, 0, length) - len(part)
    place = last if backwards else first
    while first <= place <= last:
        if _stands_at(text, part, place):
            return place
        place += -1 if backwards else 1
    return -1


@operation(".find")
def _find(text: str, part: str, start: int = 0) -> int:
    return _locate(text, part, _address(start), _absent(), False)


@operation(".find")
def _find_within(text: str, part: str, start: int, stop: int) -> int:
    return _locate(text, part, _address(start), _address(stop), False)


@operation(".rfind")
def _rfind(text: str, part: str, start: int = 0) -> int:
    return _locate(text, part, _address(start), _absent(), True)


@operation(".rfind")
def _rfind_within(text: str, part: str, start: int, stop: int) -> int:
    return _locate(text, part, _address(start), _address(stop), True)


@operation(".index")
def _text_index(text: str, part: str, start: int = 0) -> int:
    place = text.find(part, start)
    if place < 0:
        raise ValueError
    return place


@operation(".rindex")
def _text_rindex(text: str, part: str, start: int = 0) -> int:
    place = text.rfind(part, start)
    if place < 0:
        raise ValueError
    return place


@operation("in")
def _has_part(part: str, text: str) -> bool:
    return text.find(part) >= 0


@operation(".count")
def _count_parts(text: str, part: str, start: int = 0) -> int:
    count, place = 0, text.find(part, start)
    while place >= 0:
        count += 1
        place = text.find(part, place + max(len(part), 1))
    return count


@operation(".startswith")
def _startswith(text: str, part: str, start: int = 0) -> bool:
    if start < 0:
        start = max(start + len(text), 0)
    return start + len(part) <= len(text) and _stands_at(text, part, _address(start))


@operation(".startswith")
def _startswith_any(text: str, parts: Row) -> bool:
    return any(text.startswith("" + part) for part in _tuple_items(parts))


@operation(".endswith")
def _endswith(text: str, part: str) -> bool:
    return len(part) <= len(text) and _stands_at(text, part, len(text) - len(part))


@operation(".endswith")
def _endswith_any(text: str, parts: Row) -> bool:
    return any(text.endswith("" + part) for part in _tuple_items(parts))


@operation(".removeprefix")
def _removeprefix(text: str, part: str) -> str:
    return text[len(part) :] if text.startswith(part) else text


@operation(".removesuffix")
def _removesuffix(text: str, part: str) -> str:
    return text[: len(text) - len(part)] if text.endswith(part) else text


@operation(".split")
def _split_at_spaces(text: str, maxsplit: int = -1) -> list:
    words, start = [], 0
    for k, character in enumerate(text):
        if _property(character, "isspace"):
            if k > start:
                words.append(text[start:k])
            start = k + 1
        elif len(words) == maxsplit:
            break
    if start < len(text):
        words.append(text[start:])
    return words


@operation(".splitlines")
def _splitlines(text: str) -> list:
    lines, start = [], 0
    for k, character in enumerate(text):
        if _property(character, "isbreak"):
            if k == 0 or character != "\n" or text[k - 1] != "\r":
                lines.append(text[start:k])
            start = k + 1
    if start < len(text):
        lines.append(text[start:])
    return lines


@operation(".split")
def _split(text: str, sep: str, maxsplit: int = -1) -> list:
    if sep == "":
        raise ValueError
    parts, start, place = [], 0, text.find(sep)
    while place >= 0 and len(parts) != maxsplit:
        parts.append(text[start:place])
        start = place + len(sep)
        place = text.find(sep, start)
    parts.append(text[start:])
    return parts


@operation(".rsplit")
def _rsplit_at_spaces(text: str, maxsplit: int = -1) -> list:
    return [part[::-1] for part in reversed(text[::-1].split(maxsplit=maxsplit))]


@operation(".rsplit")
def _rsplit(text: str, sep: str, maxsplit: int = -1) -> list:
    return [part[::-1] for part in reversed(text[::-1].split(sep[::-1], maxsplit))]


@operation(".partition")
def _partition(text: str, separator: str) -> tuple:
    parts = text.split(separator, 1)
    return (parts[0], separator, parts[1]) if len(parts) == 2 else (text, "", "")


@operation(".rpartition")
def _rpartition(text: str, separator: str) -> tuple:
    parts = text.rsplit(separator, 1)
    return (parts[0], separator, parts[1]) if len(parts) == 2 else ("", "", text)


@operation(".replace")
def _replace(text: str, old: str, new: str, count: int = -1) -> str:
    if old != "":
        return new.join(text.split(old, count))
    places = len(text) + 1 if count < 0 else min(count, len(text) + 1)
    return "".join([new + text[k : k + 1] for k in range(places)]) + text[places:]


def _strips(character: str, these: str, spaces: bool) -> bool:
    return _property(character, "isspace") if spaces else character in these


def _stripped(text: str, these: str, spaces: bool, sides: int) -> str:
    """Strip the left side if `sides` is below 1, and the right if it is above -1."""
    start, stop = 0, len(text)
    while sides < 1 and start < stop and _strips(text[start], these, spaces):
        start += 1
    while sides > -1 and start < stop and _strips(text[stop - 1], these, spaces):
        stop -= 1
    return text[start:stop]


@operation(".strip")
def _strip(text: str) -> str:
    return _stripped(text, "", True, 0)


@operation(".strip")
def _strip_these(text: str, these: str) -> str:
    return _stripped(text, these, False, 0)


@operation(".lstrip")
def _lstrip(text: str) -> str:
    return _stripped(text, "", True, -1)


@operation(".lstrip")
def _lstrip_these(text: str, these: str) -> str:
    return _stripped(text, these, False, -1)


@operation(".rstrip")
def _rstrip(text: str) -> str:
    return _stripped(text, "", True, 1)


@operation(".rstrip")
def _rstrip_these(text: str, these: str) -> str:
    return _stripped(text, these, False, 1)
