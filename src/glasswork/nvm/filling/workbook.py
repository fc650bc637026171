"""Writing cells into an xlsx workbook, by editing one sheet's XML and copying all else.

Loading and saving it with a library would drop what that library does not know, such as charts,
pictures and the saved values of formulas.
"""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from html import unescape
from typing import NamedTuple

from glasswork.core.table import Table
from glasswork.core.workbooks import date_codes
from glasswork.core.xlsx import TRUE, Package, Range, column_letters, column_number, escaped
from glasswork.nvm.filling.references import columns_read, dependents
from glasswork.nvm.filling.sheet import Sheet
from glasswork.nvm.filling.values import stored

_ROW = re.compile(r"<(\w+:|)row\b([^>]*?)(/?)>")
_CELL = re.compile(r"\s*<((?:\w+:)?c)\b([^>]*?)(?:/>|>(.*?)</\1>)", re.DOTALL)
_REFERENCE = re.compile(r"""\sr=["']([A-Z]*)(\d+)""")
_ATTRIBUTE = re.compile(r"""(\w+)=["']([^"']*)""")
_FORMULA = re.compile(r"<(?:\w+:)?f(?=[\s>/])[^>]*>([^<]*)")
_AFTER_CALCULATION = re.compile(
    r"<(\w+:|)(?:oleSize|customWorkbookViews|pivotCaches|smartTag|webPublish|fileRecoveryPr|extLst)"
    r"|</(\w+:|)workbook>"
)


class CellFormula(NamedTuple):
    """A formula without its equals sign. One that works through arrays has to say so."""

    text: str
    is_array: bool


class _Place(NamedTuple):
    """Where a cell's XML is or belongs, its style or else its row's, and how it is stored."""

    start: int
    end: int
    style: str
    is_text: bool = False
    has_formula: bool = False


class WorkbookSheet(Sheet):
    """An xlsx file. If the column `is_new`, it gets a title too."""

    def __init__(self, table: Table, column: int, *, is_new: bool = False) -> None:
        super().__init__(table)
        self._title_cell = {table.header_row or 0: table.header[column]} if is_new else {}
        self._column = table.left + column + 1
        self.package, self._title = Package(table.source), str(table.options["sheet"])
        self._name, self._prefix = self.package.sheets[self._title], ""
        with self.package.errors():
            self._xml = self.package.archive.read(self._name).decode()
            if is_new:  # The extent that the sheet states would leave the column out.
                self._xml = re.sub(r"<(?:\w+:)?dimension\b[^>]*/>", "", self._xml, count=1)
            self._places = self._find_places()
            covered, totals = self._covered_lines(), set(self._totals_lines())
        self.closed = {
            k
            for k, (line, row) in enumerate(zip(table.lines, table.rows, strict=True))
            if line in covered or (not row[column] and self._places[line].has_formula)
        }
        self.totals = {k for k, line in enumerate(table.lines) if line in totals}
        self.dependents = {
            each - table.left - 1 for each in dependents(self._column, self._columns_read())
        }

    def value_styles(self, texts: Mapping[int, str], typed: Mapping[int, str]) -> dict[str, str]:
        """The kinds of value that most typed cells do not store as text, with their usual style.

        With no typed cell, new `texts` that are all numbers, or all dates, are stored as such.
        """
        if not typed:
            kinds = {stored(text, self.package)[0] for text in texts.values()}
            formats = self.package.number_formats.items()
            dated = [style for style, code in formats if style and {*date_codes(code)} == {*"ymd"}]
            if dated and kinds == {"date"}:
                return {"date": dated[0]}
            return {"number": ""} if kinds == {"number"} else {}
        styles: dict[str, Counter[str | None]] = defaultdict(Counter)
        for row, text in typed.items():
            place = self._places[self._table.lines[row]]
            styles[stored(text, self.package)[0]][None if place.is_text else place.style] += 1
        return {
            kind: next(style for style, _ in counts.most_common() if style is not None)
            for kind, counts in styles.items()
            if 2 * counts[None] < counts.total() and kind != "text"
        }

    def filled(
        self,
        texts: Mapping[int, str],
        typed: Mapping[int, str],
        formulas: Mapping[int, CellFormula],
    ) -> bytes:
        """The file with `texts` and any `formulas` in these rows, stored as `typed` cells are."""
        content, styles = io.BytesIO(), self.value_styles(texts, typed)
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as copy:
            for name in self.package.archive.namelist():
                with copy.open(name, "w") as part:
                    if name == self._name:
                        with io.TextIOWrapper(part, "utf-8", newline="") as stream:
                            stream.writelines(self._sheet(texts, styles, formulas))
                    elif name == self.package.book_name and texts:
                        part.write(self._book())
                    else:
                        part.write(self.package.archive.read(name))
        return content.getvalue()

    def _sheet(
        self,
        texts: Mapping[int, str],
        styles: Mapping[str, str],
        formulas: Mapping[int, CellFormula],
    ) -> Iterator[str]:
        letter, usual, p, done = column_letters(self._column), self._column_style(), self._prefix, 0
        rows = {self._table.lines[row]: row for row in texts}
        for line in sorted([*rows, *self._title_cell]):
            place, text = self._places[line], self._title_cell.get(line) or texts[rows[line]]
            kind, value = stored(text, self.package) if styles else ("text", text)
            style, formula = place.style or usual, formulas.get(rows.get(line, -1))
            if kind in styles:
                style = styles[kind] or style
                form, inside = ' t="b"' * (kind == "truth"), f"<{p}v>{value}</{p}v>"
            elif formula:
                form, inside = ' t="str"', f'<{p}v xml:space="preserve">{escaped(text)}</{p}v>'
            else:
                form = ' t="inlineStr"'
                inside = f'<{p}is><{p}t xml:space="preserve">{escaped(text)}</{p}t></{p}is>'
            if formula:
                array = f' t="array" ref="{letter}{line}"' * formula.is_array
                inside = f"<{p}f{array}>{escaped(formula.text)}</{p}f>{inside}"
            form += f' s="{style}"' if style else ""
            yield f'{self._xml[done : place.start]}<{p}c r="{letter}{line}"{form}>{inside}</{p}c>'
            done = place.end
        yield self._xml[done:]

    def _book(self) -> bytes:
        """The workbook's own part. It asks for any formulas to be calculated anew on opening."""
        archive, formula = self.package.archive, re.compile(_FORMULA.pattern.encode())
        book = archive.read(self.package.book_name)
        sheets = map(archive.read, self.package.sheets.values())
        if self.package.has_flag("calcPr", "fullCalcOnLoad") or not any(
            map(formula.search, sheets)
        ):
            return book
        text = re.sub(r"""\sfullCalcOnLoad=["']\w*["']""", "", book.decode())
        if "calcPr" not in text:
            text = _AFTER_CALCULATION.sub(r"<\1\2calcPr/>\g<0>", text, count=1)
        return re.sub(r"<(\w+:)?calcPr\b", r'\g<0> fullCalcOnLoad="1"', text).encode()

    def _find_places(self) -> dict[int, _Place]:
        """For each row, its cell in the column. Rows and cells may leave their numbers unsaid."""
        places, line, xml = {}, 0, self._xml
        for row in _ROW.finditer(xml):
            self._prefix, reference = row[1], _REFERENCE.search(row[2])
            line = int(reference[2]) if reference else line + 1
            at, column = row.end(), 0
            while cell := _CELL.match(xml, at):
                reference = _REFERENCE.search(cell[2])
                column = column_number(reference[1]) if reference else column + 1
                if column >= self._column:
                    break
                at = cell.end()
            if cell and column == self._column:
                own = dict(_ATTRIBUTE.findall(cell[2]))
                is_text = own.get("t", "n") not in ("n", "d", "b")
                has_formula = bool(cell[3] and _FORMULA.search(cell[3]))
                places[line] = _Place(at, cell.end(), _style(own), is_text, has_formula)
            else:
                own = dict(_ATTRIBUTE.findall(row[2])) if "customFormat" in row[2] else {}
                places[line] = _Place(at, at, _style(own) * (own.get("customFormat") in TRUE))
        return places

    def _columns_read(self) -> dict[int, set[int]]:
        """For each column with formulas in the table's rows, the columns that those read."""
        table, reads = self._table, defaultdict[int, set[int]](set)
        titles = {title: table.left + k for k, title in enumerate(table.header, 1)}
        lines = {line for k, line in enumerate(table.lines) if k not in self.totals}
        formulas = set()  # Those that were copied down a column count once.
        for cell in _CELL.finditer(self._xml) if _FORMULA.search(self._xml) else ():
            formula, place = _FORMULA.search(cell[3] or ""), _REFERENCE.search(cell[2])
            if formula and place and int(place[2]) in lines:
                formulas.add((place[1], formula[1].replace(place[2], "1")))
        for letters, text in formulas:
            reads[column_number(letters)] |= columns_read(unescape(text), self._title, titles)
        return reads

    def _covered_lines(self) -> set[int]:
        """The rows in which a merged cell covers the column's own."""
        merged = (m for m in self.package.merged(self._title) if m.left <= self._column <= m.right)
        return {k for m in merged for k in range(m.top + (m.left == self._column), m.bottom + 1)}

    def _totals_lines(self) -> Iterator[int]:
        for table in map(self.package.parsed, self.package.related(self._name, "table").values()):
            cells = Range.of(table.attrib["ref"])
            if (
                cells.left <= self._column <= cells.right
                and table.get("totalsRowCount", "0") != "0"
            ):
                yield cells.bottom

    def _column_style(self) -> str:
        tags = re.findall(rf"<{self._prefix}col\s([^>]*)", self._xml)
        spans = (dict(_ATTRIBUTE.findall(tag)) for tag in tags)
        own = next((c for c in spans if int(c["min"]) <= self._column <= int(c["max"])), {})
        return own.get("style", "").lstrip("0")


def _style(attributes: Mapping[str, str]) -> str:
    return attributes.get("s", "").lstrip("0")
