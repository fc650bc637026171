"""The options that say how to read a table, for every command that reads one."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import copy_context
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from glasswork.cli.options import option
from glasswork.cli.output import column_check, readings, tell
from glasswork.core.errors import InputError, quote
from glasswork.core.reading import Listener, Reading, listener

if TYPE_CHECKING:
    from glasswork.core.table import Table

Command = Callable[..., None]
_HELP = {
    "header": (
        "ROW|none",
        "A table's header row. With FILE: before it, a table option is for that file alone.",
    ),
    "sheet": ("NAME", "A workbook's sheet, by name or number."),
    "separator": ("MARK", "Between cells: comma, semicolon, tab, space or bar."),
    "decimal": ("point|comma", "The decimal mark."),
    "encoding": ("NAME", "A text file's encoding, such as cp1252. [default: utf-8]"),
    "columns": ("ROLE=COLUMN", "The column for a role, by name or number. Repeat it."),
    "ignore": ("A,B", "Columns to leave out."),
}
_FOR_FILE = re.compile(r"([^=]+\.[A-Za-z]{3,6}):(.+)")
_NO_QUOTES = typer.Option("--no-quotes", help="A double quote in a table is an ordinary character.")


def reads_tables(command: Command | None = None, *, shortcuts: Sequence[str] = ()) -> Any:
    """Give a command the table options, apply them to all it reads, and state each reading.

    `shortcuts` are roles that get an option of their own, as `--input COLUMN` is short for
    `--columns input=COLUMN`. An option that the command already has is left to it.
    """
    if command is None:
        return partial(reads_tables, shortcuts=shortcuts)
    signature = inspect.signature(command, eval_str=True)
    texts = _HELP | {role: ("COLUMN", f"The column that holds each {role}.") for role in shortcuts}
    added: dict[str, tuple[Any, Any]] = {
        name: (Annotated[list[str] | None, option(metavar, text, f"--{name}")], None)
        for name, (metavar, text) in texts.items()
    } | {"no_quotes": (Annotated[bool, _NO_QUOTES], False)}
    parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=hint, default=default)
        for name, (hint, default) in added.items()
        if name not in signature.parameters
    ]

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {each.name: arguments.pop(each.name, None) for each in parameters}
        seen: list[Reading] = []
        tables: list[Table] = []

        def on_read(reading: Reading) -> None:
            seen.append(reading)
            tell(str(reading))

        _check_files(given, arguments.values())
        context = copy_context()
        context.run(listener.set, Listener(partial(_options, given), tables.append, on_read))
        context.run(readings.set, seen)
        context.run(column_check.set, partial(_check_columns, given, tables))
        context.run(command, **arguments)

    everything = [*signature.parameters.values(), *parameters]
    run.__signature__ = signature.replace(parameters=everything)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in everything}
    return run


def split_names(lists: Sequence[str]) -> list[str]:
    """Names from comma-separated lists, in which quotes protect a comma."""
    from glasswork.core.grids import delimited_rows

    rows = delimited_rows("\n".join(lists), ",", "", strict=False)
    return [name for row in rows for name in row.cells if name]


def _options(given: Mapping[str, Any], file: str) -> Any:
    """The options for one file."""
    options: dict[str, Any] = {"quotes": not given["no_quotes"], "columns": {}}
    for name in given.keys() - {"no_quotes"}:
        texts = [text for text in given[name] or () if _for_file(text, file)]
        values = [_for_file(text, file) for text in texts]
        if name == "ignore":
            options[name] = split_names(values)
        elif name == "columns":
            roles = [*map(_role, split_names(values))]
            inputs = [column for role, column in roles if role == "input"]
            options[name] |= dict(roles) | ({"input": inputs} if inputs else {})
        elif name == "input" and values:  # Those that name this file replace the others.
            own = [value for text, value in zip(texts, values, strict=True) if value != text]
            options["columns"][name] = own or values
        elif values:
            (options if name in _HELP else options["columns"])[name] = values[-1]
    return options


def _check_files(given: Mapping[str, Any], arguments: Iterable[Any]) -> None:
    """Refuse an option that is limited to a file which the command was not given."""
    values = (v for each in arguments for v in (each if isinstance(each, list) else [each]))
    files = [str(value) for value in values if isinstance(value, str | Path)]
    for name in given.keys() - {"no_quotes"}:
        for match in filter(None, map(_FOR_FILE.fullmatch, given[name] or ())):
            if not any(Path(file).match(match[1]) for file in files):
                raise InputError(f"--{name}: this command has no file named {quote(match[1])}")


def _check_columns(given: Mapping[str, Any], tables: Sequence["Table"]) -> None:
    """Refuse a column in --ignore or --columns that none of the tables it applies to has."""
    from glasswork.core.tables import check_named

    for name in ("ignore", "columns"):
        for text in given.get(name) or ():
            items = split_names([match[2] if (match := _FOR_FILE.fullmatch(text)) else text])
            if name == "columns":  # An input or an output may be a key in JSON. Its reader checks.
                items = [c for role, c in map(_role, items) if role not in ("input", "output")]
            check_named(items, [table for table in tables if _for_file(text, table.source)])


def _for_file(text: str, file: str) -> str:
    """The value in `text`, or nothing if it starts with the name of another file and a colon."""
    if match := _FOR_FILE.fullmatch(text):
        return match[2] if Path(file).match(match[1]) else ""
    return text


def _role(text: str) -> tuple[str, str]:
    role, _, column = text.partition("=")
    if not column:
        raise InputError(f"--columns {quote(text)}: write it as ROLE=COLUMN, such as cost=minutes")
    return role.strip().lower(), column.strip()
