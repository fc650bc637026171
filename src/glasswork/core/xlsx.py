"""The parts of an xlsx file, and how ECMA-376 spells text, dates and places in them."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache, cached_property
from typing import NamedTuple
from xml.etree import ElementTree

from glasswork.core.errors import InputError, check_limit
from glasswork.core.files import MAX_FILE_BYTES, AnyPath, read_bytes

TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4})|[\0-\x08\x0b-\x1f\ufffe\uffff]")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([^"']+)""")
_DAY, _LEAP_DAY = timedelta(days=1), 60  # Serial 60 is 29 February 1900, which never was.


class Range(NamedTuple):
    """A rectangle of cells. Rows and columns count from 1, and both ends belong to it."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, reference: str) -> "Range":
        """The range that a reference such as A2:C7 names."""
        corners = re.findall(r"([A-Z]+)\$?(\d+)", reference)
        (left, top), (right, bottom) = corners[0], corners[-1]
        return cls(column_number(left), int(top), column_number(right), int(bottom))


class Package:
    """An xlsx file's zip archive. `sheets` names the part of each worksheet, by its title."""

    def __init__(self, path: AnyPath) -> None:
        self.path, content = path, io.BytesIO(read_bytes(path))
        with self.errors():
            self.archive = zipfile.ZipFile(content)
            unpacked = sum(part.file_size for part in self.archive.infolist())
            check_limit(f"{path}: the unpacked size in bytes", unpacked, 2 * MAX_FILE_BYTES)
            [self.book_name] = self.related("", "officeDocument").values()
            self.book = self.parsed(self.book_name)
            parts = self.related(self.book_name, "worksheet")
            self.sheets, self.hidden = {}, set()
            for sheet in self.book.iterfind("{*}sheets/{*}sheet"):
                link = next(value for key, value in sheet.items() if key.endswith("}id"))
                if link in parts:
                    self.sheets[title := unescaped(sheet.attrib["name"])] = parts[link]
                    self.hidden |= {title} if sheet.get("state", "visible") != "visible" else set()
        self.from_1904 = self.has_flag("workbookPr", "date1904")

    def parsed(self, part: str) -> ElementTree.Element:
        """The root of a small part."""
        return ElementTree.fromstring(self.archive.read(part))

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The names of the parts of one kind that a part refers to, by the reference's id."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = self.parsed(listing) if listing in self.archive.namelist() else ()
        return {
            link["Id"]: posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/")
            for link in (each.attrib for each in links)
            if link["Type"].endswith(f"/{kind}")
        }

    def has_flag(self, element: str, name: str) -> bool:
        """Whether a setting of the whole workbook is on."""
        return any(each.get(name) in TRUE for each in self.book.iterfind(f"{{*}}{element}"))

    def merged(self, sheet: str) -> list[Range]:
        """A sheet's merged cells."""
        found = _MERGED.findall(self.archive.read(self.sheets[sheet]))
        return [Range.of(reference.decode()) for reference in found]

    @cached_property
    def number_formats(self) -> dict[str | None, str]:
        """The number format of each style that has one, by the `s` of a cell."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS  # Slow, and most tables are text.

        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        codes |= dict.fromkeys(map(str, [*range(27, 37), *range(50, 59)]), "yyyy-mm-dd")  # Asian.
        formats: dict[str | None, str] = {}
        for styles in map(self.parsed, self.related(self.book_name, "styles").values()):
            for own in styles.iterfind("{*}numFmts/{*}numFmt"):
                codes[own.attrib["numFmtId"]] = own.attrib["formatCode"]
            for k, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                formats[str(k)] = codes.get(style.get("numFmtId", "0"), "General")
        formats[None] = formats.get("0", "General")
        return {style: code for style, code in formats.items() if code not in ("General", "@")}

    def moment(self, serial: float) -> datetime:
        """The date and time that a number stands for, to the millisecond."""
        start = datetime(1904, 1, 1) if self.from_1904 else datetime(1899, 12, 30)
        days = serial + (0 < serial < _LEAP_DAY and not self.from_1904)
        return start + timedelta(milliseconds=round(days * 86_400_000))

    def serial(self, moment: datetime) -> float | None:
        """The number for a date and time, or None if that is before the workbook's first day."""
        days = (moment - self.moment(0)) / _DAY
        if self.from_1904:
            return days if days >= 0 else None
        return days - (days < _LEAP_DAY + 1) if days >= 2 else None

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn whatever the zip and XML parsers raise into an error for the user."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.path}: this is not a whole xlsx workbook ({error})") from error


@cache
def column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    return 26 * column_number(letters[:-1]) + ord(letters[-1]) - 64 if letters else 0


def column_letters(number: int) -> str:
    """A for 1, and AA for 27."""
    return column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def unescaped(text: str) -> str:
    """The text that an ST_Xstring stands for.

    >>> unescaped("a_x0009_b_x005F_x1080_")
    'a\\tb_x1080_'
    """
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escaped(text: str) -> str:
    """A text as an ST_Xstring, ready to stand in XML."""
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
