"""Plain values: numbers, truth values, text, and lists, tuples and dicts of these."""

import ast
import json
import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from glasswork.core.errors import InputError, quote

MAX_DEPTH, MAX_DIGITS = 8, 100
_TOO_LARGE = 10**MAX_DIGITS
_WHOLE = re.compile(rf"0|-?[1-9][0-9]{{0,{MAX_DIGITS - 1}}}")
_SHOWN = 100


class Copier:
    """Copies users' values as plain ones, and refuses any that are too deep or too large.

    It counts as it goes, so a list that holds itself is refused as quickly as any other.

    Args:
        total: The most items and characters in all the values together.
        longest: The most items in one list, tuple or dict.

    Examples:
        >>> Copier(100, 10).copy({"grid": np.eye(2, dtype=int), "steps": range(3)})
        {'grid': [[1, 0], [0, 1]], 'steps': [0, 1, 2]}
    """

    def __init__(self, total: int, longest: int) -> None:
        self._total, self._left, self._longest = total, total, longest

    def copy(self, value: Any, depth: int = 0) -> Any:
        """The value in Python's own types."""
        if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
            value = value.item()
        self._left -= max(len(value), 1) if isinstance(value, str) else 1
        if self._left < 0:
            raise InputError(f"the size of the values passes the limit of {self._total:,} in all")
        if isinstance(value, int) and abs(value) >= _TOO_LARGE:
            raise InputError(f"a number is past the limit of {MAX_DIGITS} digits")
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"{value} is not a finite number; is a value missing?")
        if value is None or isinstance(value, bool):
            return value
        for kind in (int, float, str):
            if isinstance(value, kind):
                return kind(value)
        if isinstance(value, Set):
            raise InputError("a set has no order; give it as a sorted list")
        if not isinstance(value, Sequence | Mapping | np.ndarray) or isinstance(value, bytes):
            raise InputError(
                f"a value of type {type(value).__name__} cannot be used; give numbers, truth "
                "values, text, and lists, tuples and dicts of these"
            )
        if depth == MAX_DEPTH:
            raise InputError(f"the nesting is past the limit of {MAX_DEPTH} levels")
        if len(value[: self._longest + 1] if isinstance(value, range) else value) > self._longest:
            raise InputError(f"the length is past the limit of {self._longest:,}")
        if isinstance(value, Mapping):
            return {self.copy(k, depth + 1): self.copy(v, depth + 1) for k, v in value.items()}
        items = [self.copy(item, depth + 1) for item in value]
        return tuple(items) if isinstance(value, tuple) else items


def from_literal(text: str) -> Any:
    """The value that some JSON or a Python literal spells. Nothing is executed.

    Raises:
        ValueError: The text is neither.
    """
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError:
            with warnings.catch_warnings(action="ignore"):  # Python warns of odd escapes.
                return ast.literal_eval(text.strip())
    except (SyntaxError, TypeError, RecursionError, MemoryError, ValueError) as error:
        raise ValueError(f"{quote(text)} is not a literal") from error


def whole(text: str) -> int | None:
    """The whole number that a text spells in the usual way, if it does. So `007` spells none."""
    return int(text) if _WHOLE.fullmatch(text) else None


def kind_of(values: Sequence[Any]) -> str:
    """What it takes to read more such values from cells: "str", "int", "value" or "list[…]".

    >>> kind_of([["a"], []]), kind_of([[[1]], [[2, 3]]]), kind_of([{"a": 1}])
    ('list[str]', 'list[list[int]]', 'value')
    """
    if values and all(isinstance(value, str) for value in values):
        return "str"
    if values and all(type(value) is int for value in values):
        return "int"
    if values and all(isinstance(value, list) for value in values):
        return f"list[{kind_of([item for value in values for item in value])}]"
    return "value"


def parts(value: Any) -> Iterator[Any]:
    """A value, and every value inside it."""
    yield value
    if isinstance(value, list | tuple | dict):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from parts(item)


def shown(value: Any, longest: int = _SHOWN) -> str:
    """A value as Python writes it, shortened in the middle if it is long."""
    text = repr(value)
    return text if len(text) <= longest else f"{text[: longest - 15]} … {text[-12:]}"


def spaced(symbols: Sequence[str], longest: int = 24) -> str:
    """A sequence for people to read, shortened in the middle if it is long."""
    if len(symbols) > longest:
        symbols = [*symbols[: longest - 4], "…", *symbols[-3:]]
    return " ".join(symbols) or "(empty)"
