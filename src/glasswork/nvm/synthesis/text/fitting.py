"""Finding terms for any number of examples, by counterexample-guided synthesis.

The search works on a few examples. Whenever its best term gets another example wrong, that one
joins them, and the search runs again.
"""

import time
from collections.abc import Iterator, Sequence
from functools import cache
from math import inf

from glasswork.nvm.synthesis.found import MISS_BITS
from glasswork.nvm.synthesis.learner import Work
from glasswork.nvm.synthesis.text.conditions import with_exceptions
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.ranking import rank
from glasswork.nvm.synthesis.text.search import Search
from glasswork.nvm.synthesis.text.shapes import varied
from glasswork.nvm.synthesis.text.steps import Fit
from glasswork.nvm.synthesis.text.tables import is_better_as_table, table
from glasswork.nvm.terms.operations.editing import literal_bits
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.term import Term, is_call

_FIRST_EXAMPLES, _MAX_EXAMPLES, _MAX_CHECKED = 5, 12, 50
_MAX_EXCEPTIONS, _EXCEPTION_MARGIN = 4, 30


class Fitting:
    """A problem's search, whose terms may miss so many `errors` of the examples.

    Attributes:
        fits: After `run`, the best term and then its close rivals, or none.
        near: After `run`, any term that is cheap even with its further misses.
        is_cut: Whether the deadline came before any term was found.
    """

    def __init__(self, problem: Problem, errors: int = 0) -> None:
        self._problem, self._errors = problem, errors
        self.fits: list[Fit] = []
        self.near: list[Fit] = []
        self.is_cut = False
        self.misses = cache(self._misses)

    def run(self, deadline: float = inf) -> Iterator[Work]:
        """Search, and report the work of each round that is not the last."""
        problem, fits, near = self._problem, list[Fit](), list[Fit]()
        chosen = varied(problem.texts(problem.examples), _FIRST_EXAMPLES)
        while not fits and len(chosen) <= _MAX_EXAMPLES and time.monotonic() < deadline:
            search = Search(problem.select(chosen))
            found = search.fits()
            if not found or is_call(found[0].term, IF):
                near += search.partial_fits()
            near = sorted([*near, *found[:1]], key=self.cost)[:1]
            fits = self._ranked([*found, *near], search)
            if not fits and near:
                fits = self._excepting(near[0], found[0].bits if found else inf)
            if not fits:
                yield Work(search.seconds)
                if not found:
                    break
                chosen.append(self.misses(found[0].term)[0])
        self.is_cut = not fits and time.monotonic() >= deadline
        listed = table(problem)
        if listed and (not fits or is_better_as_table(fits[0], listed)):
            fits = [listed]
        self.fits = fits
        self.near = [each for each in near if len(self.misses(each.term)) > self._errors]

    def cost(self, fit: Fit) -> float:
        """The bits for a term, and for writing out the outputs that it gets wrong."""
        wrong = (self._problem.outputs[k] for k in self.misses(fit.term))
        return fit.bits + sum(MISS_BITS + literal_bits(output) for output in wrong)

    def _ranked(self, found: Sequence[Fit], search: Search) -> list[Fit]:
        """The best fit among some terms and their variants, and then its close rivals."""
        fits = [each for each in found if len(self.misses(each.term)) <= self._errors]
        if not fits:
            return []
        missed = self.misses(min(fits, key=self.cost).term)
        right = [k for k in range(len(self._problem.outputs)) if k not in missed]
        sample = self._problem.select(right[:: 1 + len(right) // _MAX_CHECKED])
        alike = [each for each in fits if self.misses(each.term) == missed]
        ranked = rank(alike, search.equivalents, sample)
        return [each for each in ranked if self.misses(each.term) == missed] or alike[:1]

    def _excepting(self, fit: Fit, rival_bits: float) -> list[Fit]:
        """The fit with its few misses spelt out, unless a rival's way is far shorter."""
        misses, outputs = self.misses(fit.term), self._problem.outputs
        if len(misses) > min(_MAX_EXCEPTIONS, len(outputs) / 4):
            return []
        whole = with_exceptions(fit, self._problem.pieces("text"), outputs, misses)
        return [whole] if whole and whole.bits < rival_bits + _EXCEPTION_MARGIN else []

    def _misses(self, term: Term) -> tuple[int, ...]:
        pairs = zip(self._problem.examples.values(term), self._problem.outputs, strict=True)
        return tuple(k for k, (got, wanted) in enumerate(pairs) if got != wanted)
