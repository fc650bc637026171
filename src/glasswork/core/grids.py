"""Rows and cells before any header is looked for, and the rows of delimited text."""

import csv
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from glasswork.core.errors import InputError
from glasswork.core.files import MAX_FILE_BYTES
from glasswork.core.numbers import Exact

SAMPLE = 50  # The header, the separator and the sheet are judged from this many rows.
_LINE = re.compile(r".*\n|.+")


class Row(NamedTuple):
    """A row's number in its file, and its cells without surrounding space."""

    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells up to the last that is not empty."""
        return max((i + 1 for i, cell in enumerate(self.cells) if cell), default=0)


class Broken(str):
    """A workbook's cell that has no value: an error, or a formula that was never calculated."""


class Spaced(str):
    """A workbook's text without the space around it. `whole` has that too."""

    whole: str


class Formatted(Exact):
    """A workbook's number, which the sheet shows in a `number_format` such as "0%"."""

    __slots__ = ("number_format",)
    number_format: str


class Dated(str):
    """A workbook's date, time or duration, as in 1969-07-20, 20:17 or 102:45:40."""

    __slots__ = ()


def delimited_rows(
    text: str, separator: str, source: str, *, strict: bool = True, quotes: bool = True
) -> Iterator[Row]:
    """Split text into rows. If `strict`, a stray or unclosed quote is an error."""
    if quotes and '" ' in text:  # The csv module allows space before a quoted cell, not after.
        text = re.sub(
            rf'(?m)(?<![^\n{separator}])( *"(?:[^"]|"")*+") *(?={separator}|$)', r"\1", text
        )
    lines = (match[0] for match in _LINE.finditer(text))
    quoting: Any = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    form: Any = {"delimiter": separator, "quoting": quoting, "strict": strict}
    reader, line = csv.reader(lines, skipinitialspace=True, **form), 1
    usual_limit = csv.field_size_limit(MAX_FILE_BYTES)  # One cell may hold a million symbols.
    try:
        for raw in reader:
            if strict and reader.line_num > line and _holds_rows(raw, separator):
                raise csv.Error
            if any(cells := [cell.strip() for cell in raw]):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, row {line}: a quote is misplaced or not closed in its row; is the file cut "
            "off? If quotes are ordinary characters, pass --no-quotes"
        ) from error
    finally:
        csv.field_size_limit(usual_limit)


def _holds_rows(cells: list[str], separator: str) -> bool:
    """Whether each line of a row with quoted line breaks would be a whole row by itself."""
    lines = filter(str.strip, separator.join(cells).split("\n"))
    counts = [line.count(separator) for line in lines]
    return len(counts) > 1 and set(counts) == {len(cells) - 1}
