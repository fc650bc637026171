"""From text back to the numbers, dates, times and truth values that a workbook stores."""

import re
from datetime import datetime

from glasswork.core.xlsx import Package

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[-+]?[0-9]{1,2})?")
_TIME = re.compile(r"([0-9]{1,4}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]{3})?))?")
_DATE = re.compile(rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?: {_TIME.pattern})?")
_MAX_DIGITS = 15


def is_plain_number(text: str) -> bool:
    """Whether a number holds a text with no loss. It would lose the zeros of 007."""
    return bool(_NUMBER.fullmatch(text)) and len(text.replace(".", "").lstrip("-0")) <= _MAX_DIGITS


def stored(text: str, package: Package) -> tuple[str, str]:
    """The kind of value that holds this text with no loss, and that value in XML.

    The kinds are "number", "date", "time", "truth" and, for all else, "text".
    """
    if is_plain_number(text):
        return "number", text
    if text in ("True", "False"):
        return "truth", str(int(text == "True"))
    if time := _TIME.fullmatch(text):
        hours, minutes, seconds = map(float, time.groups("0"))
        return "time", repr((3600 * hours + 60 * minutes + seconds) / 86_400)
    try:
        serial = package.serial(datetime.fromisoformat(text)) if _DATE.fullmatch(text) else None
    except ValueError:
        serial = None
    return ("text", text) if serial is None else ("date", repr(serial).removesuffix(".0"))
