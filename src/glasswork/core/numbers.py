"""Numbers as spreadsheets write them: a decimal point or comma, and grouped thousands."""

import re
from collections.abc import Iterable

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-"})
_TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，＋－", "0123456789.,+-")


class Exact(str):
    """The text of a number that its file stores as a number, so that its point is a point."""

    __slots__ = ()


def _written_with(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group} \u00a0\u202f']\d{{3}})+|\d+)"
    return re.compile(rf"[-+−]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


_FORMS = {".": _written_with(".", ","), ",": _written_with(",", ".")}
_PLAIN = {
    ".": str.maketrans("−", "-", ", \u00a0\u202f'"),
    ",": str.maketrans("−,", "-.", ". \u00a0\u202f'"),
}


def parse_number(text: str, mark: str) -> float | None:
    """The value of `text` when `mark` is the decimal mark, or None if it is then no number."""
    if isinstance(text, Exact):
        return float(text)
    text = _narrow(text)
    if _FORMS[mark].fullmatch(text):
        return float(text.translate(_PLAIN[mark]))
    return _TRUTHS.get(text.lower())


def is_number(text: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return text.isdecimal() or any(parse_number(text, mark) is not None for mark in ".,")


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that the cells prove. "1,5" proves a comma; "1,500" proves nothing."""
    proven: set[str] = set()
    for text in (_narrow(cell) for cell in cells if not isinstance(cell, Exact)):
        fitting = [mark for mark, form in _FORMS.items() if form.fullmatch(text)]
        if len(fitting) == 1:
            proven.update(fitting)
    return proven


def _narrow(text: str) -> str:
    """Replace the full-width digits and signs that East Asian keyboards type."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)
