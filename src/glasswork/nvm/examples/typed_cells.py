"""From cells of text to plain values: `120`, `TRUE`, `[[1, 2], [3]]` or `4 5 6`."""

import csv
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from glasswork.core.errors import InputError, quote
from glasswork.core.numbers import MISSING, decimal_marks, parse_number
from glasswork.nvm.examples.cells import split_cells
from glasswork.nvm.examples.style import Side, Style
from glasswork.nvm.examples.values import from_literal, whole

_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}(?:,[0-9]{3})+")
_NUMBERS = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,99}+)(?:[\s,]++|$))*+")
_TRUTHS = {"true": True, "false": False}
_MOSTLY, _EXACT = 0.8, 2**53


def is_grouped(cell: str) -> bool:
    """Whether a cell could be one number with commas between its thousands."""
    return bool(_GROUPED.fullmatch(cell))


def column_values(cells: Sequence[str]) -> list[Any]:
    """A column as numbers, truth values or lists if every cell can be one, and otherwise as text.

    >>> column_values(["7", "1,200"]), column_values(["7", "1 2"]), column_values(["7", "007"])
    ([7, 1200], [[7], [1, 2]], ['7', '007'])
    """
    filled = [cell for cell in cells if cell]
    if not any(isinstance(_atom(cell), str) for cell in cells):
        return [*map(_atom, cells)]
    if numbers := _formatted_numbers(cells):
        return numbers
    if filled and all(cell[0] in "[({" for cell in filled):
        values = [cell_value(cell, "list[value]") for cell in cells]
        written = any(re.search(r"\w", cell) for cell in filled)
        if written and all(isinstance(value, list | tuple | dict) for value in values):
            return values
    elif filled and all(map(_NUMBERS.fullmatch, filled)):
        return [cell_value(cell, "list[value]") for cell in cells]
    return list(cells)


def check_numbers(cells: Sequence[str], where: Callable[[int], str], title: str) -> None:
    """Refuse the odd cell of an argument that is nearly all whole numbers, such as "Total"."""
    odd = [k for k, cell in enumerate(cells) if not re.search(r"\d", cell) or cell[0] == "#"]
    numbers = sum(type(_atom(cell)) is int for cell in cells)
    gaps = all(cells[k].lower() in MISSING or cells[k][0] == "#" for k in odd)
    if odd and (numbers >= _MOSTLY * len(cells) or (gaps and numbers == len(cells) - len(odd) > 1)):
        found = f"{quote(cells[odd[0]])} is not a number" if cells[odd[0]] else "it is empty"
        raise InputError(
            f"{where(odd[0])}: the column {quote(title)} has numbers, but here {found}; mend or "
            "delete the row, or pass --symbols text"
        )


def check_blanks(outputs: Sequence[str], where: Callable[[int], str]) -> None:
    """Refuse an empty output among single numbers. It could be a gap, or a list with no items."""
    if "" in outputs and all(type(_atom(cell)) is int for cell in outputs if cell):
        raise InputError(
            f"{where(outputs.index(''))}: the other outputs are numbers, but this one is empty; "
            "fill it in or delete the row, or write lists in brackets, as in [] and [7]"
        )


def cell_value(cell: str, kind: str) -> Any:
    """A cell as a value of a kind that `kind_of` names. If it is none, it stays text."""
    if kind == "str":
        return cell
    single = not kind.startswith("list")
    if single and not isinstance(atom := _atom(cell.strip()), str):
        return atom
    if kind == "int" and (numbers := _formatted_numbers([cell.strip()])):
        return numbers[0]
    if single or cell.lstrip().startswith(("[", "(", "{")):
        with suppress(ValueError):
            value = from_literal(cell)
            texts = kind == "list[str]" and isinstance(value, list)
            return [str(v) if type(v) is int else v for v in value] if texts else value
        if not re.fullmatch(r"\s*\[[^\[\]]*\]\s*", cell):
            return cell
    [symbols], _ = split_cells([cell.strip()], lambda _: "the input", "separated")
    return list(symbols if kind == "list[str]" else map(_atom, symbols))


def typed_input(words: Sequence[str], style: Style, count: int, reading: str | None) -> Side:
    """An input as it is typed after a command, for a program with `count` parameters.

    There is a word for each argument, which may be written as `name=value`. A last argument that
    is a list or a text takes all the words that are left.
    """
    if style.symbols:
        usual = "characters" if style.splits_words else "separated"
        return split_cells([" ".join(words).strip()], lambda _: "the input", reading, usual)[0][0]
    kinds = style.kinds[:-1] or ("str",) * count
    names = style.names(count)
    spelt = dict(zip((*style.titles, *names), 2 * names if style.titles else names, strict=False))
    named = {spelt.get(key, key): v for key, _, v in (word.partition("=") for word in words)}
    keywords = style.plain and all("=" in word for word in words) and named.keys() & {*names}
    if keywords and named.keys() == {*names}:
        words = [named[name] for name in names]
    elif keywords and "str" not in kinds:
        raise InputError(f"give the arguments {', '.join(names)}, not {', '.join(named)}")
    elif len(words) < count <= len(words) + len(style.defaults):
        given = map(cell_value, words, kinds)
        return (*given, *map(from_literal, style.defaults[len(words) - count :]))
    elif count == 1 or (len(words) > count and kinds[-1].startswith("list")):
        words = [*words[: count - 1], " ".join(words[count - 1 :])]
    if len(words) != count:
        return tuple(words)  # The program says how many it takes.
    return tuple(map(cell_value, words, kinds))


def typed_line(line: str, style: Style, count: int) -> Side:
    """An input on one line. Several arguments have commas between them, as in Python or CSV."""
    if style.symbols or count == 1:
        return typed_input([line], style, count, None)
    if style.plain and not style.text:
        with suppress(ValueError):
            if len(values := from_literal(f"({line},)")) == count:
                texts = zip(values, style.kinds, strict=False)
                return tuple(str(value) if kind == "str" else value for value, kind in texts)
    row = next(csv.reader(line.splitlines(keepends=True), skipinitialspace=True), [])
    return typed_input(row, style, count, None)


def _formatted_numbers(cells: Sequence[str]) -> list[int] | None:
    """Whole numbers as spreadsheets write them, as in 12.0, 1.2E+03 or 1.200.000, if all are so."""
    if any(re.match(r"\+|-?0\d", cell) or not re.search(r"\d", cell) for cell in cells):
        return None
    if any(" " in cell for cell in cells) and not any(re.search(r" 0\d", cell) for cell in cells):
        return None  # Those may be lists.
    marks = decimal_marks(cells)
    if len(marks) != 1 and any("." in cell or "," in cell for cell in cells):
        return None
    values = [parse_number(cell, min(marks, default=".")) for cell in cells]
    numbers = [int(v) for v in values if v is not None and abs(v) < _EXACT and v.is_integer()]
    is_list = marks == {","} and any("," in cell for cell in cells)  # As in 1,0.
    return numbers if len(numbers) == len(cells) and not is_list else None


def _atom(cell: str) -> Any:
    """A whole number or a truth value, or else the cell itself."""
    number = whole(cell.replace(",", "") if is_grouped(cell) else cell.replace("−", "-"))
    return _TRUTHS.get(cell.lower(), cell) if number is None else number
