"""The non-empty rows of a workbook's sheets, with each cell as text.

The sheets are parsed here, as openpyxl takes several times as long, passes over merged cells when
it streams, and drops the escapes in text.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cache, cached_property
from itertools import islice
from xml.etree.ElementTree import Element, iterparse

from glasswork.core.errors import check_limit
from glasswork.core.files import AnyPath
from glasswork.core.grids import SAMPLE, Broken, Dated, Formatted, Row, Spaced
from glasswork.core.numbers import Exact
from glasswork.core.xlsx import TRUE, Package, Range, column_number, unescaped

_FILLED_XML_ROW = re.compile(rb"</(?:v|is)>[^<]*+(?:<(?!/row>)[^<]*+)*+")
_NOT_A_CODE = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|am/pm|e[-+]')
_DIGITS, _MAX_COLUMNS = 15, 16_384  # What a spreadsheet keeps of a number, and its last column.


class Workbook:
    """An xlsx file. Its size is judged from the raw XML, since parsing that is far slower.

    `fewest_rows` is a number of rows that any sheet with more than `SAMPLE` of them must have.
    """

    def __init__(self, path: AnyPath, max_cells: int, most_rows: int) -> None:
        self._package, self._max_cells = Package(path), max_cells
        package, cells, heights = self._package, 0, []
        with package.errors():
            for xml in map(package.archive.read, package.sheets.values()):
                check_limit(
                    f"{path}: the number of cells", cells := cells + xml.count(b"</c>"), max_cells
                )
                heights.append(sum(1 for _ in islice(_FILLED_XML_ROW.finditer(xml), most_rows)))
        self.fewest_rows = min((height for height in heights if height > SAMPLE), default=0)
        self.visible = {title: title not in package.hidden for title in package.sheets}
        # Writers that cannot calculate set this flag. What they store as values is stale.
        self._stale = package.has_flag("calcPr", "fullCalcOnLoad")

    def rows(self, sheet: str) -> Iterator[Row]:
        """A sheet's rows, parsed as they are asked for, and all as wide as the top ones."""
        rows = self._rows(sheet)
        top = [*islice(rows, SAMPLE)]
        width = max((row.width for row in top), default=0)
        what = f"{self._package.path}: the number of cells"
        for count, row in enumerate(row for part in (top, rows) for row in part):
            check_limit(what, width * count, self._max_cells)
            row.cells.extend([""] * (width - len(row.cells)))
            yield row

    def _rows(self, sheet: str) -> Iterator[Row]:
        """A cell that is merged over several rows gives its text to each of them."""
        with self._package.errors():
            starts: dict[int, list[Range]] = defaultdict(list)
            for merged in self._package.merged(sheet):
                starts[merged.top].append(merged)
            labels: list[tuple[Range, str]] = []
            line = 0
            for row in self._elements(self._package.sheets[sheet], "}row"):
                line = int(row.get("r") or line + 1)
                if not any(cells := self._cells(row)):
                    continue
                if starts:
                    labels = [each for each in labels if each[0].bottom >= line]
                    labels += [(m, cells[m.left - 1]) for m in starts[line] if m.left <= len(cells)]
                    for merged, label in labels:
                        cells.extend([""] * (merged.left - len(cells)))
                        cells[merged.left - 1] = label
                yield Row(line, cells)

    def _elements(self, part: str, ending: str) -> Iterator[Element]:
        for _, element in iterparse(self._package.archive.open(part)):
            if element.tag.endswith(ending):
                yield element
                element.clear()

    def _cells(self, row: Element) -> list[str]:
        cells: list[str] = []
        value, formula = row.tag[:-3] + "v", row.tag[:-3] + "f"
        for cell in row:
            if reference := cell.get("r"):
                column = min(column_number(reference.rstrip("0123456789")), _MAX_COLUMNS)
                if column > len(cells) + 1:
                    cells += [""] * (column - len(cells) - 1)
            cells.append(self._text(cell, cell.findtext(value), cell.findtext(formula)))
        return cells

    def _text(self, cell: Element, value: str | None, formula: str | None) -> str:
        kind = cell.get("t", "n")
        if formula is not None and (self._stale or not (value or kind in ("str", "inlineStr"))):
            return Broken(f"={formula}")
        if kind == "inlineStr":
            return _trimmed("".join(map(_rich_text, cell.iterfind("{*}is"))))
        if not value:
            return ""
        if kind == "n":
            return self._number(value, self._package.number_formats.get(cell.get("s")))
        if kind == "s":
            return self._shared[int(value)]
        if kind == "d" and "-" in value:
            return _date(datetime.fromisoformat(value).replace(tzinfo=None), "")
        if kind == "b":
            return str(value in TRUE)
        return Broken(value) if kind == "e" else _trimmed(unescaped(value))

    def _number(self, value: str, number_format: str | None) -> str:
        if number_format and (codes := date_codes(number_format)):
            return self._moment(float(value), codes)
        if value.isdecimal():
            text = Exact(int(value))
        else:
            number = float(f"{float(value):.{_DIGITS}g}")
            text = Exact(int(number) if number.is_integer() else number)
        if number_format:
            text = Formatted(text)
            text.number_format = number_format
        return text

    def _moment(self, serial: float, codes: str) -> str:
        if "[" in codes or not (serial >= 1 or "y" in codes or "d" in codes):
            hours = _clock(round(abs(serial) * 86_400_000), codes)
            return Dated("-" * (serial < 0) + hours)
        try:
            return _date(self._package.moment(serial), codes)
        except OverflowError:
            return Broken("#VALUE!")

    @cached_property
    def _shared(self) -> list[str]:
        parts = self._package.related(self._package.book_name, "sharedStrings").values()
        items = (item for part in parts for item in self._elements(part, "}si"))
        return [_trimmed(_rich_text(item)) for item in items]


@cache
def date_codes(number_format: str) -> str:
    """The codes of a format for dates and times, with "[" if it is for a duration, or else ""."""
    codes = _NOT_A_CODE.sub("", number_format.lower()).partition(";")[0]
    return "".join(re.findall(r"[dmyhs\[]", codes))


def _rich_text(item: Element) -> str:
    """The text of all runs, without the reading aids of East Asian text."""
    runs = (each for each in item if not each.tag.endswith("}rPh"))
    texts = (t.text or "" for run in runs for t in run.iter() if t.tag.endswith("}t"))
    return unescaped("".join(texts))


def _trimmed(text: str) -> str:
    if text == text.strip():
        return text
    spaced = Spaced(text.strip())
    spaced.whole = text
    return spaced


def _date(moment: datetime, codes: str) -> Dated:
    """A date, with its time if it has one or its format shows one."""
    midnight = datetime.combine(moment, datetime.min.time())
    milliseconds = round((moment - midnight).total_seconds() * 1000)
    time = f" {_clock(milliseconds, codes)}" if milliseconds or "h" in codes else ""
    return Dated(f"{moment.date()}{time}")


def _clock(milliseconds: int, codes: str) -> str:
    """Hours and minutes, with seconds if there are any or the format shows them."""
    minutes, rest = divmod(milliseconds, 60_000)
    seconds = f":{rest / 1000:06.3f}".removesuffix(".000") if rest or "s" in codes else ""
    width = 1 if "[" in codes and "hh" not in codes else 2
    return f"{minutes // 60:0{width}}:{minutes % 60:02}{seconds}"
