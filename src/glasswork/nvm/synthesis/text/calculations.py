"""Which numbers of the outputs to calculate, and from which quantities.

Whole cells are tried first. If they explain outputs that are only a number, far beyond chance, the
search need not cut any text.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, permutations
from operator import attrgetter

from glasswork.nvm.language.library.numerals import read_number
from glasswork.nvm.synthesis.text import quantities
from glasswork.nvm.synthesis.text.arithmetic import Arithmetic, Target, information, targets
from glasswork.nvm.synthesis.text.dates import date_sources
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.steps import PART, Piece, combined, reads_other_rows
from glasswork.nvm.terms.operations.decimals import MINUS, OVER, READ_NUMBER, TIMES
from glasswork.nvm.terms.rows import over

_SETTLED_BITS, _EXPLAINED_BITS, _SPARE_BITS, _DIGITS_BITS = 15, 16, 6, 3
_MAX_TARGETS, _MAX_INNER, _MAX_COMPARED = 6, 6, 8
_ONE_NUMBER = re.compile(r"(\D*?)-?\d+(?:[.,'\s]\d+)*(?::\d\d){0,2}(\D*)")


class Calculations:
    """The arithmetic of a problem. `numbers` and `dates` are those that its whole cells hold."""

    def __init__(self, problem: Problem) -> None:
        self._problem, cells = problem, problem.pieces("text", "cell")
        given = [each for each in problem.pieces("number") if None not in each.values]
        read = [*quantities.cell_numbers(cells)]
        self._in_order = [[n for n in each if not reads_other_rows(n)] for each in (given, read)]
        numbers = sorted([*read, *given], key=attrgetter("bits"))
        own = {number.values for each in self._in_order for number in each}
        self.numbers = [n for n in numbers if n.values not in own or not reads_other_rows(n)]
        dated = [each for each in cells if not any(map(_is_amount, each.values))]
        self.dates = _cheapest(date_sources(dated, ()))
        self._targets = [*targets(problem.outputs)][:_MAX_TARGETS]
        self._is_one_number = is_one_number(problem.outputs)
        self._solvers: list[Arithmetic] = []
        self._found = {t: self._of_cells(t) for t in self._targets if self._is_one_number}

    @property
    def are_settled(self) -> bool:
        """Whether the outputs are one number each, and its calculation is beyond doubt."""
        return any(
            found[0].bits + _SETTLED_BITS < information(target)
            for target, found in self._found.items()
            if found and found[0].chain[-1].primitive is not READ_NUMBER
        )

    @property
    def work(self) -> int:
        """How many values have been tried."""
        return sum(solver.work for solver in self._solvers)

    def found(self, inner: Sequence[Piece], texts: Sequence[Piece]) -> list[Piece]:
        """The calculations for each number that none of the `texts` gives already.

        They may also use the numbers that are `inner` to a cell.
        """
        amounts = {p.term for p in self._problem.pieces("text") if all(map(_is_amount, p.values))}
        plain = (p for p in texts if p.bits < _EXPLAINED_BITS and all(p.values))
        plain = (p for p in plain if len(p.chain) == 1 or p.chain[0].build(PART) not in amounts)
        numerals = {piece.values for piece in plain if piece.values[0][-1].isdecimal()}
        explained = {tuple(over(read_number, values)) for values in numerals if len(values[0]) < 20}
        inner = [each for each in inner if None not in each.values and len(each.chain) > 2]
        leaves = [*(p for p in self._leaves if not reads_other_rows(p)), *inner[:_MAX_INNER]]
        wider = None
        for target in (each for each in self._targets if each not in explained):
            if target not in self._found:
                self._found[target] = self._of_cells(target)
            if not self._found[target] and inner:
                wider = wider or self._solver(leaves, -_SPARE_BITS)  # Many of these fit by chance.
                self._found[target] = wider.whole(target)
        found = [piece for pieces in self._found.values() for piece in pieces]
        if self._is_one_number and self._leaves and self._targets and len(self._targets[0]) > 2:
            main = max(self._targets, key=information)
            if main not in explained and all(p.bits > information(main) for p in self._found[main]):
                found += self._cell_solver.partial(main)
        return found

    def as_texts(self) -> list[Piece]:
        """The columns to cut. An amount is seldom cut into its digits, so that costs more."""
        found = []
        for column in self._problem.pieces("text"):
            amounts = all(map(_is_amount, column.values))
            dearer = amounts and (self._is_one_number or all("." in each for each in column.values))
            found.append(Piece.of(column.term, column.bits + _DIGITS_BITS * dearer, column.values))
        return found

    def to_compare(self) -> list[Piece]:
        """The numbers for a threshold: those of several cells, and what two of them make."""
        own = [each for each in self.numbers if not reads_other_rows(each)]
        if len(own) + len(self.dates) < 2 and len(self._problem.pieces("text")) < 2:
            return []
        first = own[:3]
        pairs = [combined(TIMES, a, b) for a, b in combinations(first, 2)]
        pairs += [combined(p, a, b) for p in (MINUS, OVER) for a, b in permutations(first, 2)]
        return [*own[:_MAX_COMPARED], *self._spans[:_MAX_COMPARED], *pairs]

    @cached_property
    def _spans(self) -> list[Piece]:
        return sorted(quantities.spans(self.dates), key=attrgetter("bits"))

    @cached_property
    def _leaves(self) -> list[Piece]:
        own = [each for each in self.numbers if len(each.chain) > 1]
        totals = (total for each in self._in_order for total in quantities.across(each))
        return [*self.numbers, *self._spans, *quantities.complements(own), *totals]

    @cached_property
    def _cell_solver(self) -> Arithmetic:
        return self._solver(self._leaves, _SPARE_BITS if self._is_one_number else -_SPARE_BITS / 2)

    def _solver(self, leaves: Sequence[Piece], spare: float) -> Arithmetic:
        self._solvers.append(Arithmetic(leaves, self._problem.unlabelled, spare))
        return self._solvers[-1]

    def _of_cells(self, target: Target) -> list[Piece]:
        found = self._cell_solver.whole(target) if self._leaves else []
        found += quantities.to_fixed_days(self.dates, target)
        return sorted(found, key=attrgetter("bits"))


def is_one_number(outputs: Sequence[str]) -> bool:
    """Whether the outputs differ only in one number or duration."""
    frames = {match and match.groups() for match in map(_ONE_NUMBER.fullmatch, outputs)}
    return len(frames) == 1 and None not in frames


def _is_amount(text: str | None) -> bool:
    """Only eight digits in a row may well be a date."""
    return bool(text and len(text) != 8 and re.fullmatch(r"-?\d+(,\d{3})*([.,]\d+)?", text))


def _cheapest(dates: Sequence[Piece]) -> list[Piece]:
    """The cheapest reading of each cell, and a second if it is about as likely."""
    by_cell: dict[object, list[Piece]] = {}
    for date in sorted(dates, key=attrgetter("bits")):
        known = by_cell.setdefault(date.chain[0], [])
        close = not known or (date.bits < known[0].bits + 0.5 and date.values != known[0].values)
        known += [date] * (close and None not in date.values and len(known) < 2)
    return [date for known in by_cell.values() for date in known]
