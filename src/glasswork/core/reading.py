"""The options that say how to read a table, and the statement of how one was read."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, Literal, NamedTuple, TypedDict

import attrs

from glasswork.core.errors import InputError, quote
from glasswork.core.settings import check_choice

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "space": " ", "bar": "|"}
_DECIMALS = {"point": ".", "comma": ","}
_ROLES = (
    *("input", "output", "item", "feature", "value", "from", "to", "weight", "cost", "chance"),
    *("episode", "state", "x", "y", "step", "time", "task", "reward", "actor", "partner"),
)


class TableOptions(TypedDict, total=False):
    """The keywords that every reader of tables takes. Each is also a command-line option.

    Attributes:
        header: The header's row, counted from 1, or "none". Columns are then named 1, 2, …
        sheet: A workbook's sheet, by its name or its number.
        separator: The character between cells, or its name: comma, semicolon, tab, space or bar.
        decimal: The decimal mark, "." or ",".
        encoding: A text file's encoding, by Python's name for it, if it is not UTF-8.
        quotes: False if a double quote is an ordinary character.
        columns: The column for a role, by its name or its number, as in `{"cost": "minutes"}`.
        ignore: Columns to leave out. A name that the table lacks is an error.

    Examples:
        >>> _ = open("edges.csv", "w").write("home;park;1.500")
        >>> options = {"header": "none", "decimal": ",", "columns": {"cost": 3}}
        >>> print(lmdp.solve(lmdp.read_world("edges.csv", **options), "park").cost_from("home"))
        1500.0
    """

    header: int | Literal["none"] | None
    sheet: str | int | None
    separator: str | None
    decimal: str | None
    encoding: str | None
    quotes: bool
    columns: Mapping[str, str | int]
    ignore: Sequence[str]


@attrs.frozen
class Reading:
    """How a file was read. `used` gives the columns for each role."""

    file: str
    rows: int
    form: Sequence[str]
    header_row: int | None = None
    used: Mapping[str, Sequence[str]] = attrs.Factory(dict)
    left_out: Sequence[str] = ()
    defaults: Sequence[str] = ()

    def __str__(self) -> str:
        used = (
            role if [*names] == [role] else f"{brief([*map(quote, names)])} as {role}"
            for role, names in self.used.items()
        )
        parts = {
            f"Read {self.file}:": ", ".join(
                [f"{self.rows:,} row" + "s" * (self.rows != 1), *self.form]
            ),
            "Used": "; ".join(used),
            "Left out": brief([*map(quote, self.left_out)]),
            "Assumed that": ", and that ".join(self.defaults),
        }
        return " ".join(f"{start} {rest}." for start, rest in parts.items() if rest)

    def fields(self) -> dict[str, Any]:
        """The reading as plain data, and in words as "text"."""
        return attrs.asdict(self) | {"text": str(self)}

    def state(self) -> None:
        """Tell the running command, and the logger "glasswork" at the level INFO."""
        logging.getLogger("glasswork").info("%s", self)
        listener.get().on_read(self)


class Listener(NamedTuple):
    """What a command gives the readers inside it: the options for a file, and callbacks."""

    options: Callable[[str], TableOptions] = lambda file: {}
    on_table: Callable[[Any], None] = lambda table: None
    on_read: Callable[[Reading], None] = lambda reading: None


listener: ContextVar[Listener] = ContextVar("listener", default=Listener())  # noqa: B039


def resolve(file: str, given: TableOptions) -> TableOptions:
    """A reader's own options over those of the running command, checked."""
    shared = listener.get().options(file)
    options: Any = shared | {key: v for key, v in given.items() if v not in (None, (), [])}
    for key in options:
        check_choice("option", key, TableOptions.__annotations__)
    for key, names in (("separator", SEPARATORS), ("decimal", _DECIMALS)):
        if key in options:
            mark = str(options[key])
            options[key] = names.get(mark, mark).replace("\\t", "\t")
            if options[key] not in names.values():
                check_choice(key, options[key], names)
    try:
        "a".encode(options.get("encoding", "utf-8"))
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"there is no encoding named {quote(options['encoding'])}; use one of Python's names, "
            "such as cp1252, latin-1 or shift_jis"
        ) from None
    if (header := str(options.get("header", 1)).lower()) != "none" and not header.isdecimal():
        raise InputError(f"the header is a row's number or none, not {quote(header)}")
    if "header" in options:
        options["header"] = "none" if header in ("none", "0") else int(header[:18])
    if not isinstance(options.get("columns", {}), Mapping):
        raise InputError('columns must give the column for each role, as in {"cost": "minutes"}')
    for role, columns in options.get("columns", {}).items():
        check_choice("role", str(role).partition(" ")[0], _ROLES)
        if isinstance(columns, list | tuple):  # Its further columns are "input 2" and so on.
            numbered = {f"{role} {k}" if k > 1 else role: c for k, c in enumerate(columns, 1)}
            options["columns"] = {**options["columns"], **numbered}
    ignore = options.get("ignore", ())
    return options | {"ignore": [*map(str, [ignore] if isinstance(ignore, str | int) else ignore)]}


def brief(items: Sequence[str], most: int = 12, between: str = ", ") -> str:
    """A list in words, which says how many items it leaves out."""
    return between.join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)
