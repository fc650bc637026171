"""Writing cells into delimited text, so that every other byte stays as it is."""

import codecs
import re
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate

from glasswork.core.errors import InputError, quote
from glasswork.core.export import inert
from glasswork.core.files import decode, read_bytes
from glasswork.core.table import Table
from glasswork.nvm.filling.sheet import Sheet

_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)")
# Signed amounts and telephone numbers, which can be neither a call nor a reference.
_HARMLESS = re.compile(r"[-+](?:[-+\d .,()/%$€£¥\xa0]*|[$€£¥]?\d[\d.,]* ?[^\W\d_]+)")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class DelimitedSheet(Sheet):
    """A CSV or TSV file. If the column `is_new`, every row gets a cell for it."""

    def __init__(self, table: Table, column: int, *, is_new: bool = False) -> None:
        super().__init__(table)
        self._column, self._is_new = column, is_new
        content = read_bytes(table.source)
        self._text, self._encoding = decode(content, table.source, table.options)
        self._mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
        self._starts = [0, 0, *accumulate(map(len, _LINE.findall(self._text)))]  # By line.
        self._separator = mark = str(table.options["separator"])
        self._quotes = table.options.get("quotes", True)
        quoted = r' *+"(?:[^"]|"")*+" *+|' if self._quotes else ""
        cell = " *+" * (mark == " ") + rf"(?>{quoted}[^{mark}\r\n]*+)"
        self._before = [
            re.compile(rf"(?:{cell}[{mark}]){{{table.left + k}}}({cell})")
            for k in range(len(table.header))
        ]
        self._needs_quotes = re.compile(rf'[{mark}"\r\n]|^\s|\s$' if self._quotes else "$^")

    def whole(self, row: int, column: int) -> str:
        """A cell's text with the space around it, unless its title has such space too."""
        header = self._table.header_row
        title, cell = self._cell(header or 1, column), self._cell(self._table.lines[row], column)
        if not cell or (header and title and title[1] != title[1].strip()):
            return self._table.rows[row][column]
        if self._quotes and cell[1].lstrip(" ").startswith('"'):
            return re.sub(r"\r\n?", "\n", cell[1].strip(" ")[1:-1].replace('""', '"'))
        return cell[1]

    def has_space(self, column: int) -> bool:
        rows = enumerate(self._table.rows)
        return self._is_spaced and any(self.whole(k, column) != row[column] for k, row in rows)

    @cached_property
    def _is_spaced(self) -> bool:
        """Whether there is space at the edge of any cell at all."""
        text = f"{self._text}\n"
        spaces = (space for space in " \t\xa0" if space != self._separator and space in text)
        edges = [edge for edge in (self._separator, *'"\r\n') if edge in text]
        return any(s + edge in text or edge + s in text for s in spaces for edge in edges)

    def filled(self, texts: Mapping[int, str]) -> bytes:
        """The file with `texts` in these rows. Any that could run as a formula is marked."""
        parts, done = [], 0
        table = self._table
        new = {line: "" for line in table.lines if self._is_new}
        new |= {table.header_row or 0: table.header[self._column]} if self._is_new else {}
        for line, text in sorted(
            (new | {table.lines[k]: text for k, text in texts.items()}).items()
        ):
            written = self._quoted(text if _HARMLESS.fullmatch(text) else str(inert(text)), line)
            if cell := self._cell(line, self._column):
                start, end = cell.span(1)
            else:  # The row leaves out its last cell.
                before = self._cell(line, self._column - 1)
                assert before
                start, end, written = before.end(), before.end(), self._separator + written
            parts += [self._text[done:start], written]
            done = end
        try:
            return self._mark + "".join([*parts, self._text[done:]]).encode(self._encoding)
        except UnicodeEncodeError as error:
            raise InputError(
                f"{self._table.source}: {quote(error.object[error.start])} cannot be written in "
                f"{self._encoding}; save the table as UTF-8"
            ) from error

    def _cell(self, line: int, column: int) -> re.Match[str] | None:
        return self._before[column].match(self._text, self._starts[line])

    def _quoted(self, text: str, line: int) -> str:
        if self._needs_quotes.search(text):
            return '"' + text.replace('"', '""') + '"'
        if self._separator in text or "\n" in text:
            where = f"{self._table.source}, row {line}"
            raise InputError(f"{where}: {quote(text)} cannot be written with --no-quotes")
        return text
