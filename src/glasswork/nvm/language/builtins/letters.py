"""Kinds of character and letter case, in any script. Each character carries its own properties."""

from glasswork.nvm.language.builtins import operation
from glasswork.nvm.language.builtins.machine import _known_characters, _like, _property


@operation("ord")
def _ord(character: str) -> int:
    if len(character) != 1:
        raise NotImplementedError
    return _property(character, "code")


@operation("chr")
def _chr(code: int) -> str:
    known = _like(_known_characters(), [""])
    if 0 <= code < 256:
        return known[code]
    for character in known:
        if _property(character, "code") == code:
            return character
    if not 0 <= code < 1114112:
        raise ValueError
    raise LookupError


@operation(".isdigit")
def _isdigit(text: str) -> bool:
    return text != "" and all(_property(character, "isdigit") for character in text)


@operation(".isdecimal")
def _isdecimal(text: str) -> bool:
    return text != "" and all(_property(character, "isdecimal") for character in text)


@operation(".isnumeric")
def _isnumeric(text: str) -> bool:
    return text != "" and all(_property(character, "isnumeric") for character in text)


@operation(".isascii")
def _isascii(text: str) -> bool:
    return all(_property(character, "isascii") for character in text)


@operation(".isalpha")
def _isalpha(text: str) -> bool:
    return text != "" and all(_property(character, "isalpha") for character in text)


@operation(".isalnum")
def _isalnum(text: str) -> bool:
    return text != "" and all(_property(character, "isalnum") for character in text)


@operation(".isspace")
def _isspace(text: str) -> bool:
    return text != "" and all(_property(character, "isspace") for character in text)


@operation(".isupper")
def _isupper(text: str) -> bool:
    cased = [character for character in text if _property(character, "iscased")]
    return len(cased) > 0 and all(_property(character, "isupper") for character in cased)


@operation(".islower")
def _islower(text: str) -> bool:
    cased = [character for character in text if _property(character, "iscased")]
    return len(cased) > 0 and all(_property(character, "islower") for character in cased)


@operation(".istitle")
def _istitle(text: str) -> bool:
    inside, cased = False, False
    for character in text:
        if _property(character, "iscased") and _property(character, "islower") != inside:
            return False
        inside = _property(character, "iscased")
        cased = cased or inside
    return cased


def _cased_beside(text: str, place: int, step: int) -> bool:
    """Whether the next character that way has a case, passing over marks and apostrophes."""
    place += step
    while 0 <= place < len(text) and _property(text[place], "isignorable"):
        place += step
    return 0 <= place < len(text) and _property(text[place], "iscased")


def _lower_at(text: str, place: int) -> str:
    """A capital sigma has its own small form at the end of a word."""
    character = text[place]
    ends = _property(character, "issigma") and not _cased_beside(text, place, 1)
    return (
        _property(character, "final")
        if ends and _cased_beside(text, place, -1)
        else _property(character, "lower")
    )


@operation(".upper")
def _upper(text: str) -> str:
    return "".join([_property(character, "upper") for character in text])


@operation(".lower")
def _lower(text: str) -> str:
    return "".join([_lower_at(text, k) for k in range(len(text))])


@operation(".casefold")
def _casefold(text: str) -> str:
    return "".join([_property(character, "casefold") for character in text])


@operation(".capitalize")
def _capitalize(text: str) -> str:
    return "".join(
        [_lower_at(text, k) if k else _property(text[k], "title") for k in range(len(text))]
    )


@operation(".title")
def _title(text: str) -> str:
    parts, inside = [], False
    for k, character in enumerate(text):
        parts.append(_lower_at(text, k) if inside else _property(character, "title"))
        inside = _property(character, "iscased")
    return "".join(parts)


@operation(".swapcase")
def _swapcase(text: str) -> str:
    parts = []
    for k, character in enumerate(text):
        if _property(character, "isupper"):
            parts.append(_lower_at(text, k))
        else:
            parts.append(_property(character, "swapcase"))
    return "".join(parts)
