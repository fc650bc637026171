"""Which columns of a sheet are calculated from which."""

import re
from collections.abc import Iterable, Mapping

from glasswork.core.xlsx import column_number

_TEXT = re.compile(r'"[^"]*"')
_REFERENCE = re.compile(
    r"(?:('(?:[^']|'')+'|[\w.]+)!)?(?<![\w.$])"
    r"(?:\$?([A-Z]{1,3})\$?\d+(?::\$?([A-Z]{1,3})\$?\d+)?|\$?([A-Z]{1,3}):\$?([A-Z]{1,3}))(?![\w(])"
)
_STRUCTURED = re.compile(r"\[@?([^\[\]]+)\](?::\[([^\[\]]+)\])?")


def columns_read(formula: str, sheet: str, titles: Mapping[str, int]) -> set[int]:
    """The columns of this sheet that a formula refers to, by their place or by their `titles`.

    >>> sorted(columns_read('SUM(B2:$C$9)+Other!E1+LOG10([@rate])&"Z1"', "Sales", {"rate": 7}))
    [2, 3, 7]
    """
    formula, spans = _TEXT.sub("", formula), []
    for owner, *letters in _REFERENCE.findall(formula):
        if owner.strip("'").replace("''", "'") in ("", sheet):
            spans.append([*map(column_number, filter(None, letters))])
    for names in _STRUCTURED.findall(formula):
        spans.append([titles[name] for name in names if name in titles])
    return {column for ends in spans if ends for column in range(min(ends), max(ends) + 1)}


def dependents(column: int, reads: Mapping[int, Iterable[int]]) -> set[int]:
    """The columns that read one column, at first hand or through others."""
    found = {column}
    while more := {other for other in reads.keys() - found if found.intersection(reads[other])}:
        found |= more
    return found - {column}
