"""Frozen settings from plain tables, where an unknown key is an error."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from os import PathLike
from typing import Any, TypeVar

import attrs

from glasswork.core.errors import InputError, quote

T = TypeVar("T")


def check_choice(what: str, name: object, choices: Iterable[str]) -> None:
    """Refuse a name that is not among the choices, and suggest the nearest."""
    known = list(choices)
    if name not in known:
        close = get_close_matches(str(name), known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else "choose from " + ", ".join(known)
        raise InputError(f"unknown {what} {quote(name)}; {hint}")


def check_type(value: object, wanted: type, maker: str) -> None:
    """Refuse a value of another type, such as a file's name, and name what makes the right one."""
    if not isinstance(value, wanted):
        raise wrong_type(value, f"a {wanted.__name__}", maker)


def check_not_path(value: object, wanted: str, reader: str) -> None:
    """Refuse a file's name in place of its content, and name the function that reads it."""
    if isinstance(value, str | PathLike):
        raise wrong_type(value, wanted, reader)


def wrong_type(value: object, wanted: str, maker: str) -> InputError:
    """The error for a value that is not what is `wanted`."""
    given = (
        quote(value)
        if isinstance(value, str | PathLike)
        else f"a value of type {type(value).__name__}"
    )
    return InputError(f"expected {wanted}, not {given}; use {maker}")


def from_table(cls: type[T], table: Any, where: str) -> T:
    """Build the attrs class `cls` from a TOML or JSON table; errors start with `where`."""
    if not isinstance(table, Mapping):
        raise InputError(f"{where}: expected a table of settings, not {quote(table)}")
    fields = {field.alias: field for field in attrs.fields(cls) if field.init}  # type: ignore[arg-type]
    try:
        for key in table:
            check_choice("key", key, fields)
        for name, field in fields.items():
            if field.default is attrs.NOTHING and name not in table:
                raise InputError(f"the key {name!r} is missing")
        return cls(**table)
    except (TypeError, ValueError) as error:
        raise InputError(f"{where}: {error.args[0]}") from error
