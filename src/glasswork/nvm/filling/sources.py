"""What a function may draw on: a row's cells, values that they look up, and the other rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import log2
from random import Random

from glasswork.core.errors import InputError
from glasswork.core.grids import Formatted
from glasswork.core.numbers import decimal_marks
from glasswork.nvm.examples.style import Style
from glasswork.nvm.filling.column import Column, View
from glasswork.nvm.filling.function import Input, Scope, titles_of
from glasswork.nvm.filling.lookups import Lookup, LookupTable
from glasswork.nvm.language.library.numerals import read_number
from glasswork.nvm.synthesis.text.cuts import Cuts
from glasswork.nvm.synthesis.text.problem import Problem, Role, Source
from glasswork.nvm.synthesis.text.shapes import varied
from glasswork.nvm.synthesis.text.steps import Piece, step
from glasswork.nvm.terms.operations import columns as across
from glasswork.nvm.terms.operations import strings
from glasswork.nvm.terms.operations.decimals import READ_NUMBER
from glasswork.nvm.terms.operations.editing import LOOK_UP
from glasswork.nvm.terms.primitive import Primitive, namespace
from glasswork.nvm.terms.rows import Rows, over
from glasswork.nvm.terms.term import Constant, Term, Variable, call

_MOST_UNLABELLED, _MOST_SAMPLED, _KEY_BITS = 60, 3000, 10
_ACROSS_BITS = 1.5  # Most columns are made from their own row alone.
_ONE_GROUP_BITS = 2
_MOST_LOOKED_UP, _MOST_AMOUNTS, _MOST_GROUPS = 24, 4, 3
_OF_NUMBERS = (
    across.RUNNING_TOTAL,
    across.TOTAL,
    across.MEAN,
    across.LARGEST,
    across.RANK,
    across.RANK_UPWARDS,
    across.DENSE_RANK,
)
_OF_GROUPS = (
    across.GROUP_TOTAL,
    across.GROUP_MEAN,
    across.GROUP_LARGEST,
    across.GROUP_RUNNING_TOTAL,
)
_RESERVED = {"program", "row", "part", "len", "max", "min", "sum", "abs", "int", "str", "list"}
_RESERVED |= {"format", "range", "sorted"}


class Sources:
    """The sources for a column. At first they are the other cells of the row."""

    def __init__(self, column: Column) -> None:
        self._column, self._titles = column, titles_of(column)
        typed, others = [*column.typed], column.others()
        self.places = [c for c in others if any(column.table.rows[k][c] for k in typed)]
        if not self.places:
            raise InputError(f"{column.table.source}: the typed rows have no other column to read")
        self._inputs: dict[str, Input] = {}
        self._lookups: dict[str, Lookup] = {}
        self._bits = log2(len(self.places))
        self._cells = {
            c: self._variable(c, "whole" if column.is_spaced else "shown") for c in self.places
        }
        self._sources = [Source(each, self._bits) for each in self._cells.values()]
        for c in self.places:
            if all(isinstance(column.table.rows[k][c], Formatted) for k in typed):
                number = call(READ_NUMBER, self._variable(c, "stored", "value"), Constant("."))
                self._sources.append(Source(number, self._bits + READ_NUMBER.bits - 0.5, "number"))
        sampled = Random(0).sample(column.empty, min(len(column.empty), _MOST_SAMPLED))
        self._sampled = {c: column.cells(c, "stored", sampled) for c in self.places}
        rows = [*zip(*self._sampled.values(), strict=True)]
        chosen = [sampled[k] for k in varied(rows, _MOST_UNLABELLED) if any(rows[k])]
        self._rows = [*typed, *chosen]

    @property
    def scope(self) -> Scope:
        """What the sources' names stand for."""
        return Scope(self._inputs, self._lookups)

    def problem(self) -> Problem:
        """The typed rows to learn from, with a sample of the empty ones."""
        terms, count = [each.term for each in self._sources], len(self._column.typed)
        rows = self.scope.rows(self._column, self._rows, terms)
        rows = Rows({**rows.given, **{term: rows.values(term) for term in terms}}, rows.count)
        examples, unlabelled = rows.select(range(count)), rows.select(range(count, rows.count))
        return Problem(self._sources, examples, [*self._column.typed.values()], unlabelled)

    def add_lookups(self, tables: Sequence[LookupTable]) -> None:
        """Each column of another table in which some piece of every typed row is a key."""
        keys, count = [*self._keys()] if tables else [], 0
        for table in tables:
            places = range(len(table.header))
            for key in places:
                known = table.keys(key)
                found = [each for each in keys if known.issuperset(each.values)]
                by_cell = {each.chain[0]: each for each in reversed(found)}
                for piece, value in product(by_cell.values(), places):
                    lookup = table.lookup(key, value)
                    if (
                        value != key
                        and count < _MOST_LOOKED_UP
                        and {*piece.values} <= lookup.entries.keys()
                    ):
                        name = self._name(f"{lookup.value} by {lookup.key}", str.upper)
                        self._lookups[name], count = lookup, count + 1
                        term = call(LOOK_UP, piece.term, Variable(name))
                        self._sources.append(Source(term, piece.bits + LOOK_UP.bits))

    def add_counts(self) -> None:
        """The number of the row, and how often a text has occurred so far."""
        self._inputs["row"] = Input("", "row")
        self._add(across.ROW_NUMBER, Variable("row"))
        for group in self._groups():
            for primitive in (across.OCCURRENCE, across.GROUP_SIZE):
                self._add(primitive, self._whole(group), Variable("row"), group=group)

    def add_other_rows(self) -> None:
        """The cells above, and totals and ranks of the columns of numbers. It needs the counts."""
        row, amounts = Variable("row"), dict(self._amounts())
        for place in self.places[: 2 * _MOST_AMOUNTS]:
            firsts = (across.ABOVE_OR_OWN, across.ABOVE_OR_ZERO) if 0 in self._column.typed else ()
            for primitive in (across.ABOVE, *firsts):
                self._add(primitive, self._whole(place), row, role="cell")
        for place, point in [*amounts.items()][:_MOST_AMOUNTS]:
            arguments = self._whole(place), row, Constant(point)
            for primitive in _OF_NUMBERS:
                self._add(primitive, *arguments)
            for primitive, group in product(_OF_GROUPS, self._groups()):
                if group != place:
                    self._add(primitive, *arguments, self._whole(group), group=group)

    def _add(
        self, primitive: Primitive, *arguments: Term, role: Role = "number", group: int = -1
    ) -> None:
        """If the typed rows are all of one `group`, they cannot show that groups do not matter."""
        bits = primitive.bits + (self._bits + _ACROSS_BITS) * (len(arguments) > 1)
        if group >= 0 and len({self._column.table.rows[k][group] for k in self._column.typed}) == 1:
            bits -= _ONE_GROUP_BITS
        self._sources.append(Source(call(primitive, *arguments), bits, role))

    def _keys(self) -> Iterator[Piece]:
        """The cells, and their simplest cuts, each also in capitals and in small letters."""
        cells = self.problem().pieces("text")
        cuts, found = Cuts([cell.values for cell in cells]), [*cells]
        for cell in cells:
            found += (cell.then(cut) for cut, _ in cuts.of(cell.values, _KEY_BITS))
        found += [
            piece.then(step(case)) for piece in found for case in (strings.UPPER, strings.LOWER)
        ]
        return iter(sorted(found, key=lambda piece: piece.bits))

    def _amounts(self) -> Iterator[tuple[int, str]]:
        """The columns of numbers, with their decimal mark."""
        for place in self.places:
            cells = self._column.cells(place, "stored", [*self._column.typed])
            point = "," if decimal_marks([*cells, *self._sampled[place][:200]]) == {","} else "."
            coded = any(re.search(r"[^\W\d]-?\d", cell) for cell in cells)
            numbers = over(read_number, [*filter(None, cells)], [point] * sum(map(bool, cells)))
            if None not in numbers and not coded and not self._column.table.is_index(place):
                yield place, point

    def _groups(self) -> list[int]:
        """The columns in which texts recur, those with words first."""
        rows = {
            c: [*cells, *self._column.cells(c, "stored", [*self._column.typed])]
            for c, cells in self._sampled.items()
        }
        found = [c for c, cells in rows.items() if len(set(cells)) < 0.9 * len(cells)]
        return sorted(found, key=lambda c: not any(map(str.isalpha, rows[c][-1])))[:_MOST_GROUPS]

    def _whole(self, place: int) -> Variable:
        return self._variable(place, "column", "column")

    def _variable(self, place: int, view: View, suffix: str = "") -> Variable:
        wanted = Input(self._titles[place], view)
        known = (name for name, each in self._inputs.items() if each == wanted)
        name = next(known, None) or self._name(f"{wanted.title} {suffix}".strip(), str.lower)
        self._inputs[name] = wanted
        return Variable(name)

    def _name(self, title: str, case: Callable[[str], str]) -> str:
        [name] = Style(text=True, titles=[case(title)]).names(1)
        name = case(name)
        while name in (*_RESERVED, *namespace(), *self._inputs, *self._lookups):
            name += "_"
        return name
