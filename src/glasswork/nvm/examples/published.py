"""The files of grammar induction as they are published: SCAN's lines, and the Abbadingo format.

SCAN has a line `IN: jump twice OUT: I_JUMP I_JUMP` for each example. An Abbadingo file starts with
the number of strings and the size of the alphabet. Each other line has a label, a length and so
many symbols, and the label -1 means that none is given. Either may be compressed with gzip.
"""

import gzip
import io
import re
import zlib
from pathlib import Path

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.files import decoded, read_bytes, read_text
from glasswork.core.reading import Reading, TableOptions
from glasswork.nvm.examples.cells import Cell, Sheet
from glasswork.nvm.examples.pairs import MAX_EXAMPLES

_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson")
_SCAN = re.compile(r"(?m)^[^\S\n]*IN:\s.*\sOUT:|\A\s*IN:\s")
_HEADER = re.compile(r"\s*[0-9]{1,9}[^\S\n]+[0-9]{1,9}[^\S\n]*\n")
_GLANCE, _UNLABELLED = 4_000, "-1"


def published_sheet(path: str, outputs: bool, limit: int, options: TableOptions) -> Sheet | None:
    """The examples, or None if the file is in neither format.

    Args:
        path: The file. Its content shows its format, unless its name is that of a table.
        outputs: Whether the outputs are wanted as well as the inputs.
        limit: The most bytes that its text may have.
        options: They may name its encoding.
    """
    suffix = Path(path).suffix.lower()
    if suffix in _TABLES or not Path(path).is_file():
        return None
    text = _unpacked(path, limit) if suffix == ".gz" else read_text(path, limit, options)
    scan = bool(_SCAN.search(text[:_GLANCE]))
    if not (scan or _is_abbadingo(text)):
        if suffix == ".gz":
            raise InputError(f"{path}: only SCAN and Abbadingo files are read as .gz; unpack it")
        return None
    check_limit(f"{path}: the number of rows", text.strip().count("\n"), MAX_EXAMPLES)
    lines = [(k, f) for k, line in enumerate(text.split("\n"), start=1) if (f := line.split())]
    if not scan and (count := int(lines.pop(0)[1][0])) != len(lines):
        raise InputError(
            f"{path}: its first line announces {count:,} strings, but {len(lines):,} follow"
        )
    sides = _scan_sides if scan else _abbadingo_sides
    rows = [sides(fields, outputs, f"{path}, row {k}") for k, fields in lines]
    inputs, wanted = [row[0] for row in rows], [row[1] for row in rows] if outputs else None
    form = "SCAN's IN: and OUT: lines" if scan else "the Abbadingo format"
    places = [f"row {k}" for k, _ in lines]
    return Sheet(places, [inputs], wanted, (), Reading(path, len(rows), [form]), typed=True)


def has_published_form(text: str) -> bool:
    """Whether a file's text is in either format."""
    return bool(_SCAN.search(text[:_GLANCE])) or _is_abbadingo(text)


def _unpacked(path: str, limit: int) -> str:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(read_bytes(path, limit))).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: this is not a whole gzip file ({error})") from error
    check_limit(f"{path}: the unpacked size in bytes", len(content), limit)
    return decoded(content, path)


def _is_abbadingo(text: str) -> bool:
    """Whether two numbers come first, and then lines that mostly state their own length."""
    if not (header := _HEADER.match(text)):
        return False
    lines = [f for line in text[header.end() :].split("\n", 40)[:40] if (f := line.split())]
    stating = sum(fields[1:2] == [str(len(fields) - 2)] for fields in lines)
    return 2 * stating > len(lines) and (stating > 3 or int(header[0].split()[0]) == len(lines))


def _scan_sides(fields: list[str], outputs: bool, where: str) -> list[Cell]:
    marks = fields.count("OUT:")
    if fields[0] != "IN:" or not outputs <= marks <= 1:
        raise InputError(f"{where}: expected IN: … OUT: …, but found {quote(' '.join(fields))}")
    end = fields.index("OUT:") if marks else len(fields)
    return [fields[1:end], fields[end + 1 :]] if outputs else [fields[1:end]]


def _abbadingo_sides(fields: list[str], outputs: bool, where: str) -> list[Cell]:
    if fields[1:2] != [str(len(fields) - 2)]:
        raise InputError(
            f"{where}: expected a label, a length and so many symbols, "
            f"but found {quote(' '.join(fields))}"
        )
    if outputs and fields[0] == _UNLABELLED:
        raise InputError(f"{where}: the label -1 means that there is none; use nvm run --file")
    return [fields[2:], fields[:1]] if outputs else [fields[2:]]
