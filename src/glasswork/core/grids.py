"""The non-empty rows of delimited text and of workbooks, before any header is looked for."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from glasswork.core.errors import InputError, check_limit
from glasswork.core.files import MAX_FILE_BYTES, AnyPath, read_bytes

SAMPLE = 50  # The header, the delimiter and the sheet are judged from this many rows.
_LINE, _FILLED_LINE = re.compile(r".*\n|.+"), re.compile(r'[^\s,;"].*')
_FILLED_XML_ROW = re.compile(rb"</(?:v|is)>[^<]*+(?:<(?!/row>)[^<]*+)*+")


class Row(NamedTuple):
    """A row's number in its file, and its cells without surrounding space."""

    line: int
    cells: list[str]


def delimited_rows(text: str, delimiter: str, source: str, *, strict: bool = True) -> Iterator[Row]:
    """Split text into rows. If `strict`, a stray or unclosed quote is an error."""
    lines = (match[0] for match in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    usual_limit = csv.field_size_limit(MAX_FILE_BYTES)  # One cell may hold a million symbols.
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, row {line}: a quote is misplaced or never closed; is the file cut off?"
        ) from error
    finally:
        csv.field_size_limit(usual_limit)


def filled_lines(text: str, most: int) -> int:
    """The number of lines that hold more than delimiters, counted no further than `most`."""
    return sum(1 for _ in islice(_FILLED_LINE.finditer(text), most))


class Workbook:
    """An xlsx file. Its size is judged from the raw XML, since parsing that is far slower.

    `fewest_rows` is a number of rows that any sheet with more than `SAMPLE` of them must have.
    """

    def __init__(self, path: AnyPath, max_cells: int, most_rows: int) -> None:
        self._path, self._max_cells, self._content = path, max_cells, io.BytesIO(read_bytes(path))
        heights, cells = [], 0
        with self._errors(), zipfile.ZipFile(self._content) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
            check_limit(f"{path}: the unpacked size in bytes", unpacked, 2 * MAX_FILE_BYTES)
            for name in archive.namelist():
                if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                    xml = archive.read(name)
                    heights.append(sum(1 for _ in islice(_FILLED_XML_ROW.finditer(xml), most_rows)))
                    cells += xml.count(b"</c>")
        check_limit(f"{path}: the number of cells", cells, max_cells)
        self.fewest_rows = min((height for height in heights if height > SAMPLE), default=0)

    def sheets(self) -> list[Iterator[Row]]:
        """The rows of each visible sheet, which are parsed as they are asked for."""
        import openpyxl  # Slow to import, and most tables are text.

        with self._errors():
            book = openpyxl.load_workbook(self._content, read_only=True, data_only=True)
        return [self._rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]

    def padded(self, rows: list[Row]) -> list[Row]:
        """Rows of one width, as a sheet shows them."""
        width = max((len(row.cells) for row in rows), default=0)
        check_limit(f"{self._path}: the number of cells", width * len(rows), self._max_cells)
        return [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]

    def _rows(self, sheet: Any) -> Iterator[Row]:
        with self._errors():
            sheet.reset_dimensions()  # Some writers record a wrong extent.
            for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
                if any(cells := [_cell_text(value) for value in values]):
                    yield Row(line, cells)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise.
            raise InputError(
                f"{self._path}: this is not a whole xlsx workbook ({error})"
            ) from error


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()
