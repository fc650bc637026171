"""Users' files as bytes, text or TOML, with every failure turned into a clear error."""

import codecs
import tomllib
from os import PathLike
from pathlib import Path
from typing import Any

import webencodings

from glasswork.core.errors import InputError, check_limit
from glasswork.core.reading import TableOptions, resolve

AnyPath = str | PathLike[str]
MAX_FILE_BYTES = 64 * 2**20
_OTHER_FORMATS = {
    *(".xls", ".xlsb", ".ods", ".numbers", ".mat", ".npy", ".npz", ".h5", ".pkl", ".rds"),
    *(".rdata", ".sav", ".dta", ".parquet", ".feather", ".zip", ".gz"),
}


def read_bytes(path: AnyPath, limit: int = MAX_FILE_BYTES) -> bytes:
    """The content of a file or a pipe that is neither empty nor larger than `limit`."""
    try:
        check_limit(f"{path}: the size in bytes", Path(path).stat().st_size, limit)
        with Path(path).open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
    check_limit(f"{path}: the size in bytes", len(content), limit)
    if not content.strip():
        raise InputError(f"{path}: the file is empty")
    return content


def read_text(
    path: AnyPath, limit: int = MAX_FILE_BYTES, options: TableOptions | None = None
) -> str:
    """A file's text, in which every line ends in LF.

    A reader of tables passes its `options`, so that they or the running command can name the
    encoding. It is otherwise UTF-8. A byte order mark overrules both.
    """
    if (suffix := Path(path).suffix.lower()) in _OTHER_FORMATS:
        raise InputError(f"{path}: {suffix} files are not read; save it as xlsx or CSV")
    return decoded(read_bytes(path, limit), path, options)


def decoded(content: bytes, path: AnyPath, options: TableOptions | None = None) -> str:
    """The text in a file's content, as `read_text` gives it."""
    return decode(content, path, options)[0].replace("\r\n", "\n").replace("\r", "\n")


def decode(content: bytes, path: AnyPath, options: TableOptions | None = None) -> tuple[str, str]:
    """The text in a file's content with its own line endings, and Python's name for its codec."""
    name, remedy = "UTF-8", "save it as UTF-8"
    if options is not None:
        name = resolve(str(path), options).get("encoding") or name
        remedy += ", or name its encoding, as in --encoding cp1252"
    given = webencodings.Encoding(name, codecs.lookup(name))
    try:
        text, used = webencodings.decode(content, given, errors="strict")
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, row {row}: this is not {name} text; {remedy}") from error
    if "\0" in text:
        raise InputError(f"{path}: this is not {name} text; {remedy}")
    return text, used.codec_info.name


def read_toml(path: AnyPath) -> dict[str, Any]:
    """The table in a TOML file."""
    text = read_text(path, limit=2**20)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not valid TOML: {error}") from error
