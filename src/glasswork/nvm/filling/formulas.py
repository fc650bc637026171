"""A function as the formulas of a workbook's cells.

Rows whose cells are stored alike, and whose dates are written alike, share one formula, in which
only the number of the row differs.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from glasswork.core.errors import InputError
from glasswork.core.grids import Dated, Formatted, Spaced
from glasswork.core.numbers import Exact
from glasswork.core.xlsx import column_letters
from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.function import Function, place_of
from glasswork.nvm.filling.lookups import LookupTable
from glasswork.nvm.filling.speller import Speller, distinct
from glasswork.nvm.filling.values import stored
from glasswork.nvm.filling.workbook import CellFormula, WorkbookSheet
from glasswork.nvm.language.library.date_reading import date_fields
from glasswork.nvm.synthesis.text.steps import calls_in
from glasswork.nvm.terms.operations import calendars, columns, decimals, strings
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.spelling import Spelt, formula_text
from glasswork.nvm.terms.term import Call, Constant, Term, Variable, call, is_call, substituted

MAX_LENGTH, _MOST_INLINE, _FIRST_YEAR = 8192, 100, 1901
_ROW, _ABOVE = "\x01", "\x02"  # They stand for the numbers of the row and of the one above it.
_ARRAYS = re.compile(r"INDIRECT\(|SUM\(|AVERAGE\(|MAX\(IF|MAX\(_xlfn|MATCH\(TRUE")
_FIRSTS = {columns.ABOVE: '""', columns.ABOVE_OR_ZERO: '"0"'}


def formulas(
    function: Function, column: Column, texts: dict[int, str], tables: Sequence[LookupTable]
) -> dict[int, CellFormula]:
    """The formula that gives each of these texts, stored as the typed cells are."""
    sheet, table, lines = column.sheet, column.table, [*texts]
    assert isinstance(sheet, WorkbookSheet)
    speller, term = _Formulas(function, column, tables), function.term
    rows, styles = function.rows(column, lines), sheet.value_styles(texts, column.typed)
    places = [place_of(column, title) for title in function.own.titles]
    dates = [*dict.fromkeys(calls_in(term, calendars.PARSE_DATE))]
    patterns = [_patterns(each, rows) for each in dates]
    groups: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for n, k in enumerate(lines):
        kind = stored(texts[k], sheet.package)[0]
        cells = tuple(_storage(table.rows[k][place]) for place in places)
        kind = kind if kind in styles else "text"
        groups[kind, k == 0, cells, *(each[n] for each in patterns)].append(n)
    found = {}
    for (kind, _, _, *own), members in groups.items():
        narrowed: dict[Term, Term] = {
            date: call(date.primitive, date.arguments[0], Constant([pattern]))
            for date, pattern in zip(dates, own, strict=True)
            if pattern
        }
        speller.row = lines[members[0]]
        text = speller.result(substituted(term, narrowed), rows.select(members), kind)
        if len(text) > MAX_LENGTH - 500:
            raise InputError(
                f"the function's formula would have more than {MAX_LENGTH:,} characters"
            )
        is_array = bool(_ARRAYS.search(text))
        for k in (lines[n] for n in members):
            line = table.lines[k]
            own_text = text.replace(_ROW, str(line)).replace(_ABOVE, str(table.lines[k - 1]))
            found[k] = CellFormula(own_text, is_array)
    return found


def _patterns(date: Call, rows: Rows) -> list[str]:
    """The pattern that each row's date has."""
    texts, listed = rows.values(date.arguments[0]), rows.values(date.arguments[1])[0]
    if len(listed) == 1:
        return listed * rows.count
    return [
        next((each for each in listed if text and date_fields(text, each)), "") for text in texts
    ]


def _storage(cell: str) -> tuple[object, ...]:
    shape = re.sub(r"\d", "9", cell) if isinstance(cell, Dated) else cell in ("True", "False")
    return type(cell), getattr(cell, "number_format", shape)


class _Formulas(Speller):
    """`row` is one of the rows that the next formula is for."""

    FIELD, LANGUAGE = "formula", "formula"

    def __init__(self, function: Function, column: Column, tables: Sequence[LookupTable]) -> None:
        super().__init__(function)
        self._column, self._table, self._tables, self.row = column, column.table, tables, 0

    def result(self, term: Term, rows: Rows, kind: str) -> str:
        """The formula for a cell that holds this kind of value."""
        if kind == "text":
            return self.spelt(term, rows)
        if isinstance(term, Call) and kind in _VALUES and is_call(term, *_VALUES[kind]):
            value = self.spelt(term.arguments[0], rows)
            if term.primitive is decimals.WRITE_MINUTES:
                if term.arguments[2] == Constant(True):  # The seconds are written too.
                    return f"ROUND({value.factor}*60,0)/86400"
                return f"ROUND({value},0)/1440"
            if kind == "number":
                return decimals.formula_exact(value) * (decimals.places(value) <= 9) or value
        text, length = self.spelt(term, rows), max(map(len, rows.values(term)))
        if kind == "number":
            return text.stored or f'_xlfn.NUMBERVALUE({text},".","_")'
        if kind == "date" and is_call(term, calendars.WRITE_DATE) and length == len("1969-07-20"):
            assert isinstance(term, Call)
            if term.arguments[1] == Constant("%Y-%m-%d"):
                return f"INT(ROUND({self.spelt(term.arguments[0], rows)},9))"
        return f'{text}="True"' if kind == "truth" else f"VALUE({text})"

    def text(self, text: str) -> str:
        return formula_text(text)

    def variable(self, variable: Variable, rows: Rows) -> Spelt:
        (title, view), lines = self.function.own.inputs[variable.name], self._table.lines
        if view == "row":
            return Spelt.of(_ROW, (), str(lines[0] - 1))
        place = place_of(self._column, title)
        if view != "column":
            return self._cell(
                place, self.row, _ROW, view == "stored", distinct(rows.values(variable))
            )
        own = [k for k in range(len(lines)) if k not in self._column.totals]
        letter, cells = self._letters(place), [self._table.rows[k][place] for k in own]
        if any(isinstance(cell, Spaced) for cell in cells) or own != [*range(len(own))]:
            raise self.refusal(
                "other rows", " where cells have space around them, or totals lie between"
            )
        cells_range = f"{letter}${lines[0]}:{letter}${lines[own[-1]]}"
        numeric = all(isinstance(cell, Exact) for cell in cells if cell)
        return Spelt.of(cells_range, distinct(cells), cells_range * numeric)

    def call(self, term: Call, rows: Rows) -> Spelt:
        lines, values = self._table.lines, distinct(rows.values(term))
        if is_call(term, columns.ABOVE, columns.ABOVE_OR_OWN, columns.ABOVE_OR_ZERO):
            cells = term.arguments[0]
            assert isinstance(cells, Variable)
            place = place_of(self._column, self.function.own.inputs[cells.name].title)
            if self.row == 0 and term.primitive in _FIRSTS:
                return Spelt.of(_FIRSTS[term.primitive], values)
            return self._cell(
                place, max(self.row - 1, 0), _ABOVE if self.row else _ROW, True, values
            )
        if is_call(term, columns.ROW_NUMBER) and lines[-1] - lines[0] >= len(lines):
            raise self.refusal("the number of the row", " in a table with empty rows")
        if any(isinstance(each, tuple) and 0 <= each[0] < _FIRST_YEAR for each in values):
            raise self.refusal(f"a date before {_FIRST_YEAR}")
        if is_call(term, strings.STRIP) and (text := self.spelt(term.arguments[0], rows)).stored:
            return text
        return super().call(term, rows)

    def mapped(self, item: Term, items: Spelt, body: Term, parts: Rows) -> str:
        spelt = self.loop_body(body, item, items, parts)
        if re.search(r"MAX\(|CONCAT\(", spelt.replace(items, "")):
            raise self.refusal("a loop over parts", " for these steps")
        return spelt

    def looked_up(
        self, key: Spelt, entries: dict[str, str], name: str, values: Sequence[str]
    ) -> Spelt:
        for table in (each for each in self._tables if each.sheet and name):
            if places := table.places(self.function.own.lookups[name]):
                keys, found = (table.columns[place] for place in places)
                if {*map(type, keys)} <= {str, Exact} and not {Spaced, Dated} & {*map(type, found)}:
                    ranges = [_range(table, place) for place in places]
                    index = f"INDEX({ranges[1]},{_match(key, ranges[0], keys)})"
                    numeric = all(isinstance(each, Exact) for each in found if each)
                    texts = not any(isinstance(each, Exact) for each in found)
                    return Spelt.of(index if texts else f'({index}&"")', values, index * numeric)
        if len(entries) > _MOST_INLINE or any(
            formula_text(t)[0] == "(" for t in (*entries, *entries.values())
        ):
            raise self.refusal(
                "a lookup", " unless its table is a sheet of this workbook, or short"
            )
        keys_listed, listed = (
            "{" + ",".join(map(formula_text, each)) + "}" for each in (entries, entries.values())
        )
        return Spelt.of(f"INDEX({listed},1,MATCH(TRUE,EXACT({keys_listed},{key}),0))", values)

    def _letters(self, place: int) -> str:
        return column_letters(self._table.left + place + 1)

    def _cell(
        self, place: int, row: int, line: str, is_stored: bool, values: Sequence[str]
    ) -> Spelt:
        """A cell as the text that the function is given."""
        cell, reference = self._table.rows[row][place], f"{self._letters(place)}{line}"
        if isinstance(cell, Dated):
            seconds = ":ss" * (cell.count(":") > 1) + ".000" * ("." in cell)
            time = ("hh" if len(cell.partition(":")[0]) != 1 else "h") + f":mm{seconds}"
            pattern = (
                "yyyy-mm-dd" + f" {time}" * (":" in cell)
                if "-" in cell
                else re.sub("h+", r"[\g<0>]", time)
            )
            return Spelt.of(f'TEXT({reference},"{pattern}")', values, reference)
        if isinstance(cell, Formatted) and not is_stored:
            return Spelt.of(f"TRIM(TEXT({reference},{formula_text(cell.number_format)}))", values)
        if cell in ("True", "False"):
            return Spelt.of(f"PROPER({reference})", values)
        is_text = type(cell) in (str, Spaced) and cell
        return Spelt.of(
            reference if is_text else f'({reference}&"")',
            values,
            reference * isinstance(cell, Exact),
        )


_VALUES = {"number": (decimals.WRITE_NUMBER, strings.WRITE), "time": (decimals.WRITE_MINUTES,)}


def _range(table: LookupTable, place: int) -> str:
    letter, name = column_letters(place + 1), table.sheet.replace("'", "''")
    return f"'{name}'!${letter}${table.rows[0].line}:${letter}${table.rows[-1].line}"


def _match(key: Spelt, keys_range: str, keys: Sequence[str]) -> str:
    """A plain MATCH ignores letter case, obeys wildcards, and tells 7 from "7"."""
    texts = all(type(each) is str and not re.search(r"[*?~]", each) for each in keys)
    if texts and len({each.casefold() for each in keys}) == len(set(keys)):
        return f"MATCH({key},{keys_range},0)"
    return f"MATCH(TRUE,EXACT({keys_range},{key}),0)"
