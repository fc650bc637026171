"""The shape of a text: its punctuation, and the kinds of character that stand between."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice, zip_longest

from glasswork.nvm.language.library.text import kind_marks
from glasswork.nvm.synthesis.text.steps import Row

_MAX_GROUPED = 5000
_REPEATED_LETTERS, _REPEATED_DIGITS = re.compile("(?<=a)a+|(?<=A)A+"), re.compile("(?<=9)9+")


class _Marks(dict[int, str]):
    """A table for `str.translate` that works out each character's mark when it is first met."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        letter = "A" if char.isupper() else "a" if kind_marks(char, "letters")[0] else char
        return self.setdefault(code, "9" if char.isdecimal() else letter)


_MARKS = _Marks()


def marks_of(text: str) -> str:
    """A text with `A` for each capital, `a` for each other letter, and `9` for each digit."""
    return text.translate(_MARKS)


def shape(text: str) -> str:
    """A text with `A` for a run of capitals, `a` for one of other letters, and `9` for a digit.

    >>> shape("Союз 11")
    'Aa 99'
    """
    return _REPEATED_LETTERS.sub("", marks_of(text))


def rough_shape(text: str) -> str:
    """The `shape`, whatever the lengths of the numbers."""
    return _roughly(marks_of(text))


@lru_cache(maxsize=10_000)
def _roughly(marks: str) -> str:
    return _REPEATED_DIGITS.sub("", _REPEATED_LETTERS.sub("", marks))


def varied(rows: Sequence[Row], count: int) -> list[int]:
    """The indices of some different rows, drawn round-robin from the rows of each shape."""
    groups: dict[str, dict[Row, int]] = {}
    for k in range(0, len(rows), 1 + len(rows) // _MAX_GROUPED):
        groups.setdefault(rough_shape("\t".join(rows[k])), {}).setdefault(rows[k], k)
    turns = chain(*zip_longest(*(group.values() for group in groups.values())))
    return list(islice((k for k in turns if k is not None), count))
