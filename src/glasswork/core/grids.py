"""The non-empty rows of delimited text and of workbooks, before any header is looked for."""

import csv
import io
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

from glasswork.core.errors import InputError, check_limit
from glasswork.core.files import MAX_FILE_BYTES, AnyPath, read_bytes


class Row(NamedTuple):
    """A row's number in its file, and its cells without surrounding space."""

    line: int
    cells: list[str]


def delimited_rows(text: str, delimiter: str, source: str, *, strict: bool = True) -> Iterator[Row]:
    """Split text into rows. If `strict`, a stray or unclosed quote is an error."""
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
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


def workbook_sheets(path: AnyPath, max_cells: int) -> list[list[Row]]:
    """The rows of each visible sheet that has any, padded to one width."""
    import openpyxl  # Slow to import, and most tables are text.

    content = io.BytesIO(read_bytes(path))
    sheets, count = [], 0
    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(content).infolist())
        check_limit(f"{path}: the unpacked size in bytes", unpacked, 4 * MAX_FILE_BYTES)
        for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # Some writers record a wrong extent.
            rows = []
            for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
                if any(cells := [_cell_text(value) for value in values]):
                    rows.append(Row(line, cells))
            width = max((len(row.cells) for row in rows), default=0)
            count += width * len(rows)
            check_limit(f"{path}: the number of cells", count, max_cells)
            sheets.append([Row(n, cells + [""] * (width - len(cells))) for n, cells in rows])
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise.
        raise InputError(f"{path}: this is not a whole xlsx workbook ({error})") from error
    return [rows for rows in sheets if rows]


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()
