"""What a primitive's spellings in a spreadsheet and in SQL are made of.

A spelling is a template, or a function of `Spelt` arguments. Neither language has Python's exact
meaning for every input, so a function may look at the values that its arguments take in the table.
Where it would be wrong for any of them it gives empty text, and the export is refused.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

Spelling = str | Callable[..., str]
_QUOTED, _BRACKETED = re.compile(r""""[^"]*"|'[^']*'"""), re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_LONGEST_TEXT = 250  # Of a constant in a formula.


class Unspelt(Exception):
    """An operation has no spelling, or none for these arguments."""


class Spelt(str):
    """An argument as the other language writes it.

    Attributes:
        values: The different values that it takes in the table's rows.
        stored: If it is a cell that stores a number or a date, the reference to that cell.
    """

    values: Sequence[Any] = ()
    stored: str = ""
    is_constant: bool = False

    @classmethod
    def of(cls, text: str, values: Sequence[Any], stored: str = "") -> "Spelt":
        """An argument with its attributes."""
        spelt = cls(text)
        spelt.values, spelt.stored = values, stored
        return spelt

    @property
    def value(self) -> Any:
        """The value of an argument that has to be a constant."""
        if not self.is_constant:
            raise Unspelt
        return self.values[0]

    @property
    def term(self) -> str:
        """The argument as one side of a sum, a comparison or a concatenation."""
        return f"({self})" if re.search("[&|<>=]", self._outermost()) else self

    @property
    def factor(self) -> str:
        """The argument as one side of a product."""
        return f"({self})" if re.search("[-+&|<>=]", self._outermost()) else self

    @property
    def atom(self) -> str:
        """The argument as one side of any operator."""
        return f"({self})" if re.search(r"[-+*/%&|<>=\s]", self._outermost()) else self

    def _outermost(self) -> str:
        text, found = _QUOTED.subn("", self)[0], 1
        while found:
            text, found = _BRACKETED.subn("", text)
        return text


def formula_text(text: str) -> str:
    """A text as a constant of a spreadsheet formula."""
    parts = [text[k : k + _LONGEST_TEXT] for k in range(0, len(text) or 1, _LONGEST_TEXT)]
    quoted = "&".join('"' + part.replace('"', '""') + '"' for part in parts)
    quoted = re.sub(r"[\0-\x1f]", lambda match: f'"&CHAR({ord(match[0])})&"', quoted)
    return quoted if quoted.count('"') == 2 or "&" not in quoted else f"({quoted})"


def sql_text(text: str) -> str:
    """A text as a constant of SQL."""
    return "'" + text.replace("'", "''") + "'"
