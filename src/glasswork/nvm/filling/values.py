"""From text back to the numbers, dates, times and truth values that a workbook stores."""

import re
from datetime import datetime, time

from openpyxl.utils.datetime import to_excel

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+]?[0-9]{1,2})?")
_TIME = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{3})?)?"
_MOMENT = re.compile(rf"([0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}})(?: {_TIME})?|{_TIME}")
_MAX_DIGITS, _FIRST_YEAR = 15, 1904


def kind_of(text: str) -> str:
    """The kind of value that holds this text with no loss, or else "".

    >>> kind_of("7"), kind_of("007"), kind_of("1969-07-20 00:00:00"), kind_of("25:00:00")
    ('number', '', 'date', '')
    """
    if _NUMBER.fullmatch(text):
        return "number" if len(text.replace(".", "").lstrip("-0")) <= _MAX_DIGITS else ""
    if moment := _MOMENT.fullmatch(text):
        try:
            if moment[1]:
                return "date" if datetime.fromisoformat(text).year >= _FIRST_YEAR else ""
            time.fromisoformat(text)
        except ValueError:
            return ""
        return "time"
    return "truth" if text in ("True", "False") else ""


def stored_value(text: str, kind: str, epoch: datetime) -> str:
    """What a cell of that kind holds for the text. Dates are days since the workbook's epoch."""
    if kind == "truth":
        return str(int(text == "True"))
    if kind == "number":
        return text
    return repr(to_excel((datetime if kind == "date" else time).fromisoformat(text), epoch))
