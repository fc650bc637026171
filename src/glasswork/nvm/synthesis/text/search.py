"""The cheapest terms for a few examples: a concatenation, or branches of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial
from itertools import combinations
from operator import attrgetter

from glasswork.nvm.synthesis.text.calculations import Calculations
from glasswork.nvm.synthesis.text.concatenation import Concatenations
from glasswork.nvm.synthesis.text.conditions import BRANCH_BITS, conditions
from glasswork.nvm.synthesis.text.dates import date_pieces, date_sources
from glasswork.nvm.synthesis.text.edits import edits, in_any_case
from glasswork.nvm.synthesis.text.mixtures import cut_by_columns, moved_by_columns
from glasswork.nvm.synthesis.text.numbers import number_pieces, number_sources, other_numerals
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.quantities import whole_numbers
from glasswork.nvm.synthesis.text.regions import Regions
from glasswork.nvm.synthesis.text.steps import Fit, Piece, Values, joined, literal
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.term import Term, Variable, call

Subset = tuple[int, ...]
_MAX_BRANCHES, _MAX_RESULTS, _MAX_EQUIVALENTS = 5, 12, 24
_MAX_WORK = 500_000  # Edges tried, after which no further subset is spelt.
_MAX_JOINED, _MAX_PAIRED = 6, 6


class Search:
    """Holds the pieces and conditions of some examples, and finds terms made of them."""

    def __init__(self, problem: Problem) -> None:
        self._problem, outputs = problem, problem.outputs
        self._calculations = calculations = Calculations(problem)
        self._columns, cells = calculations.as_texts(), problem.pieces("cell")
        self._regions = Regions(self._columns, outputs, cutting=not calculations.are_settled)
        self._equivalents: dict[Values, list[Piece]] = defaultdict(list, self._regions.equivalents)
        regions, delimiters = self._regions.cheapest_first(), self._regions.cuts.delimiters
        self._numbers = self._distinct(number_sources(regions))
        self._dates = self._distinct(date_sources(self._joined_columns() + regions, outputs))
        moved = moved_by_columns(calculations.dates, calculations.numbers)
        edited = [*edits(regions, delimiters, outputs), *date_pieces(self._dates, moved, outputs)]
        edited += cut_by_columns(self._columns, whole_numbers(calculations.numbers))
        pieces = list(in_any_case(regions + cells + edited, outputs))
        calculated = [*calculations.found(self._numbers, pieces), *other_numerals(regions, outputs)]
        pieces += number_pieces(self._numbers, calculated, outputs)
        self._distinct(pieces)
        self._concatenations = Concatenations(pieces, outputs)
        self._straight = cache(partial(self._concatenations.cheapest, count=1))
        self._branched = cache(self._cheapest)

    @property
    def seconds(self) -> float:
        """The work so far, as its time on a typical machine."""
        counted = self._regions.work + self._concatenations.work + self._calculations.work / 100
        return 0.02 + 2e-6 * counted

    def fits(self) -> list[Fit]:
        """A few terms that give every output, the cheapest first. There may be none."""
        best = self._branched(self._everything, _MAX_BRANCHES)
        return (
            [best, *self._unbranched] if best and best not in self._unbranched else self._unbranched
        )

    def partial_fits(self) -> list[Fit]:
        """Terms for only two or three of the examples, in case the others are mistakes."""
        examples = self._everything[:_MAX_PAIRED]
        subsets = (each for size in (2, 3) for each in combinations(examples, size))
        return [found for subset in subsets if (found := self._spelt(subset))]

    def equivalents(self, term: Term) -> list[Fit]:
        """The cheapest terms with the same values on the examples as this one."""
        values = tuple(self._problem.examples.values(term))
        if any(isinstance(value, list | dict) for value in values):
            return []
        kind = next((type(value) for value in values if value is not None), None)
        equivalents = (
            each for each in self._equivalents[values] if any(type(v) is kind for v in each.values)
        )
        return [
            Fit(each.term, each.bits)
            for each in sorted(equivalents, key=attrgetter("bits"))[:_MAX_EQUIVALENTS]
        ]

    @property
    def _everything(self) -> Subset:
        return tuple(range(len(self._problem.outputs)))

    @cached_property
    def _unbranched(self) -> list[Fit]:
        return self._concatenations.cheapest(self._everything, _MAX_RESULTS)

    def _distinct(self, pieces: Iterable[Piece]) -> list[Piece]:
        """The cheapest piece for each list of values. The others are kept as its equivalents."""
        cheapest: dict[Values, Piece] = {}
        for piece in pieces:
            equivalents = self._equivalents[piece.values]
            if not equivalents or equivalents[0] is not piece:
                equivalents.append(piece)
            if piece.bits < cheapest.setdefault(piece.values, piece).bits:
                cheapest[piece.values] = piece
        return list(cheapest.values())

    def _joined_columns(self) -> list[Piece]:
        """Neighbouring columns as one text, since a date may be spread over several."""
        own = [each.term for each in self._columns if isinstance(each.term, Variable)][:_MAX_JOINED]
        groups = [own[k : k + size] for size in (2, 3) for k in range(len(own) - size + 1)]
        terms = (
            joined([t for each in group for t in (literal(" "), each)][1:]) for group in groups
        )
        return [Piece.of(term, 6, self._problem.examples.values(term)) for term in terms]

    @cached_property
    def _conditions(self) -> list[Piece]:
        numbers = self._calculations.to_compare() or self._numbers[:4]
        found = conditions(self._columns, numbers, self._dates, self._regions.cuts.delimiters)
        return sorted(self._distinct(found), key=attrgetter("bits"))

    def _cheapest(self, examples: Subset, branches: int) -> Fit | None:
        """The cheapest term for some examples with no more than so many branches."""
        best = self._spelt(examples)
        if len(examples) == 1 or branches == 1 or (best and self._calculations.are_settled):
            return best
        tried = {(), examples}
        for condition in self._conditions:
            taken = tuple(k for k in examples if condition.values[k])
            if taken in tried or self._concatenations.work > _MAX_WORK:
                continue
            tried.add(taken)
            left = tuple(k for k in examples if not condition.values[k])
            fee = BRANCH_BITS + condition.bits
            if best and fee + self._at_least(taken) + self._at_least(left) >= best.bits:
                continue
            first = self._spelt(taken)
            if not first or (best and fee + first.bits + self._at_least(left) >= best.bits):
                continue
            rest = self._branched(left, branches - 1)
            if rest and (not best or fee + first.bits + rest.bits < best.bits):
                term = call(IF, condition.term, first.term, rest.term)
                best = Fit(term, fee + first.bits + rest.bits)
        return best

    def _spelt(self, examples: Subset) -> Fit | None:
        """The cheapest concatenation. Pairs are tried first, as many subsets share each."""
        if examples == self._everything:
            return next(iter(self._unbranched), None)
        if len(examples) > 2 and not all(map(self._straight, combinations(examples, 2))):
            return None
        return next(iter(self._straight(examples)), None)

    def _at_least(self, examples: Sequence[int]) -> float:
        """A lower bound: no term for several examples is cheaper than the best for one."""
        return max(min((f.bits for f in self._straight((k,))), default=0) for k in examples)
