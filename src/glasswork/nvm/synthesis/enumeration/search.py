"""The search as a whole: rounds of growing effort, in a loop of counterexamples (CEGIS).

Each round enumerates a new bank over a sample of the examples, and solves for their outputs. An
example that the best term gets wrong joins the sample.
"""

from collections.abc import Iterator
from itertools import combinations, islice
from random import Random
from typing import NamedTuple

import numpy as np

from glasswork.nvm.synthesis.enumeration.bank import Bank, Space
from glasswork.nvm.synthesis.enumeration.blocks import CALL_SECONDS, STEP_SECONDS, Meter
from glasswork.nvm.synthesis.enumeration.cells import Store
from glasswork.nvm.synthesis.enumeration.constants import leaves
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.sampling import MOST_EXAMPLES, first_sample
from glasswork.nvm.synthesis.enumeration.signatures import level_of, signatures, universe
from glasswork.nvm.synthesis.enumeration.solver import RIVAL_BITS, Solver
from glasswork.nvm.synthesis.found import MISS_BITS
from glasswork.nvm.terms.evaluation import as_function
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.operations.numbers import AND, OR
from glasswork.nvm.terms.operations.sequences import (
    AT,
    END,
    FIRST,
    HEAD,
    LAST,
    NTH,
    ONLY,
    ONLY_NTH,
    WRAP,
)
from glasswork.nvm.terms.primitive import BINDERS
from glasswork.nvm.terms.task import Task
from glasswork.nvm.terms.term import (
    Call,
    Term,
    Variable,
    free_variables,
    substituted,
    subterms,
    variables,
)
from glasswork.nvm.terms.types import BOOL, INT

EFFORTS = (0.012, 0.05, 0.25, 1.5, 7.0)
"""The seconds of work that each round gives to its bank. Its goals get up to four times as many."""
_REPEATS, _ADDED, _MOST_HINTS, _MOST_SUBSETS = 8, 3, 3, 10
_EQUIVALENTS, _MOST_VARIANTS = 12, 60
_SLICES = {FIRST: HEAD, LAST: END, AT: ONLY, NTH: ONLY_NTH}
_UNUSED_BITS = 6
_LONG_BITS = 40  # A longer fit may only be patching up mistakes in the examples.


class Result(NamedTuple):
    """A term, its price, and the examples that it misses. For a poor term those are only some."""

    term: Term
    bits: float
    misses: tuple[int, ...]

    @property
    def cost(self) -> float:
        """The bits for the term together with its exceptions."""
        return self.bits + MISS_BITS * len(self.misses)


class Search:
    """Looks for terms of up to `limit` bits that miss at most `errors` of a task's examples.

    It keeps its `fits` and its `closest` miss. Its last bank was `whole` up to some level.
    """

    def __init__(
        self,
        task: Task,
        library: Library,
        meter: Meter,
        limit: float,
        errors: int = 0,
        seed: int = 0,
    ) -> None:
        self.task, self.library, self.errors, self.whole = task, library, errors, 0
        self.parameters = [*map(Variable, task.names)]
        self.fits: list[Result] = []
        self.closest: Result | None = None
        self._meter, self._ceiling, self._rng = meter, limit, Random(seed)
        self._types, rare = universe(task)
        self._signatures = signatures(library.primitives, self._types, rare)
        self._sample = first_sample(task, errors, self._rng)
        self._constants = [*leaves(library, task, self._types)]
        self._results: dict[Term, Result] = {}
        self._hints: list[Term] = []

    @property
    def limit(self) -> float:
        """The most that a term may cost and still be of interest, if only as a rival."""
        return min([self._ceiling, *(each.cost + RIVAL_BITS for each in self.fits)])

    def run(self, effort: float) -> None:
        """One round. After a counterexample it is done again, with less effort if it is long."""
        for _ in range(_REPEATS):
            sample = self._sample
            with np.errstate(all="ignore"):
                self._round(effort)
            if sample == self._sample:
                break
            effort = min(effort, max(effort / 6, EFFORTS[1]))

    def bits(self, term: Term) -> float:
        """The price of a term as the whole function, which is expected to use its arguments."""
        unused = len({*self.parameters} - variables(term)) * (len(self.parameters) > 1)
        return self.library.bits(term) + _UNUSED_BITS * unused

    def rule_out(self, result: Result) -> None:
        """Forget a fit that is of no use."""
        self.fits.remove(result)

    def misses(self, term: Term, most: int | None = None) -> tuple[int, ...]:
        """The examples that a term gets wrong, or the first so many."""
        function, task, misses = as_function(term, self.parameters), self.task, []
        for k, (given, wanted) in enumerate(zip(task.inputs, task.outputs, strict=True)):
            value = function(*given)
            if value != wanted or isinstance(value, bool) != isinstance(wanted, bool):
                misses.append(k)
                if len(misses) == most:
                    break
        self._meter.seconds += 4 * STEP_SECONDS + 3 * CALL_SECONDS * k
        return tuple(misses)

    def _round(self, effort: float) -> None:
        task = self.task.select(self._sample)
        store = Store([*task.outputs, *(value for each in task.inputs for value in each)])
        space = Space(self.library, self._signatures, self._types, store, self._meter)
        typed = dict(zip(self.parameters, task.types, strict=True))
        given = [(name, kind, 1) for name, kind in typed.items()]
        bank = Bank(space, typed, task.inputs, [*given, *self._constants])
        bank.deepen(effort, level_of(self.limit), 0.3 if task.result in (INT, BOOL) else 0.1)
        self.whole = max(self.whole, bank.whole)
        solver, found, subsets = Solver(space), list[Result](), self._subsets()
        for columns in subsets:
            share = 1 if len(columns) == bank.width else 2 / len(subsets)
            limit = self.limit - MISS_BITS * (len(columns) < bank.width)
            values = [task.outputs[k] for k in columns]
            goal = Goal(bank, np.array(columns), values, limit, effort * share, solver, self._hints)
            found += map(self._considered, solver.solutions(goal, RIVAL_BITS, self.bits))
        if all(each.bits > _LONG_BITS for each in self.fits):
            self._considered(_closest(bank, task))
        if found:
            best = min(found, key=lambda r: r.bits + MISS_BITS * min(len(r.misses), self.errors))
            for term in self._variants(best.term, solver, space):
                self._considered(term)
            for part in subterms(best.term):  # The rest of it may only patch up a mistake.
                if isinstance(part, Call) and free_variables(part) <= {*self.parameters}:
                    self._considered(part)
            self._learn_from(best)

    def _subsets(self) -> list[list[int]]:
        """The whole sample, and under errors, parts of it of which one is likely to have none."""
        size, errors = len(self._sample), self.errors
        if not errors:
            return [[*range(size)]]
        if size >= 5 * (errors + 1):
            return [[*range(size)], *([*range(k, size, errors + 1)] for k in range(errors + 1))]
        left_out = [*islice(combinations(range(size), min(errors, size // 2)), 10_000)]
        left_out = self._rng.sample(left_out, min(len(left_out), _MOST_SUBSETS))
        return [[k for k in range(size) if k not in out] for out in [(), *left_out]]

    def _considered(self, term: Term) -> Result:
        """Misses are only counted for as long as the term could be of interest."""
        if term not in self._results:
            self._meter.spend(0)
            fewest = len(self.closest.misses if self.closest else self.task.inputs)
            misses = self.misses(term, max(fewest, self.errors, _ADDED) + 1)
            result = self._results[term] = Result(term, self.bits(term), misses)
            if len(misses) <= self.errors:
                self.fits += [result] * (result.cost <= self.limit)
            elif not self.closest or (len(misses) <= fewest and result.cost < self.closest.cost):
                self.closest = result
        return self._results[term]

    def _learn_from(self, result: Result) -> None:
        """Its misses join the sample, and it may yet serve as one side of a branch."""
        if len(result.misses) > self.errors and all(fit.cost > result.bits for fit in self.fits):
            new = [k for k in result.misses if k not in self._sample]
            self._sample = [*self._sample, *new[:_ADDED]][-MOST_EXAMPLES:]
            if 3 * len(result.misses) < len(self.task.inputs) and result.term not in self._hints:
                hints = [*self._hints, result.term]
                self._hints = sorted(hints, key=lambda t: self._results[t].cost)[:_MOST_HINTS]

    def _variants(self, term: Term, solver: Solver, space: Space) -> list[Term]:
        """The term with one part replaced by another that did as well on the sample.

        These are the rivals that observational equivalence would otherwise hide.
        """
        options = [with_slices(term), *(simpler for _, simpler in prunings(term))]
        calls = (each for each in subterms(term) if isinstance(each, Call))
        named = (
            pair
            for each in calls
            for pair in zip(each.primitive.names, each.arguments, strict=True)
        )
        bound = {part for name, pattern in named if name in BINDERS for part in subterms(pattern)}
        slack = RIVAL_BITS + self.bits(term) - self.library.bits(term)
        for part in (each for each in dict.fromkeys(subterms(term)) if each not in bound):
            others = [*solver.alternatives.get(part, ())]
            ceiling = level_of(self.library.bits(part) + slack)
            for shelf, key in [*space.origins.get(part, {}).items()]:
                alike = islice(shelf.equivalents(key), _EQUIVALENTS)
                others += [build(row) for level, build, row in alike if level <= ceiling]
            options += [substituted(term, {part: other}) for other in others if other != part]
        self._meter.spend(STEP_SECONDS * len(options))
        sound = (t for t in dict.fromkeys(options) if free_variables(t) <= set(self.parameters))
        return sorted(sound, key=self.library.bits)[:_MOST_VARIANTS]


def prunings(term: Term) -> Iterator[tuple[Term, Term]]:
    """Each branch, `and` or `or` in a term, with the term that has only one side of it."""
    for part in dict.fromkeys(subterms(term)):
        if isinstance(part, Call) and part.primitive in (IF, AND, OR):
            yield from ((part, substituted(term, {part: side})) for side in part.arguments[-2:])


def with_slices(term: Term) -> Term:
    """The term with slices for its lists of one item, since a slice cannot be out of range."""
    wrapped = (each for each in subterms(term) if isinstance(each, Call) and each.primitive is WRAP)
    items = ((each, each.arguments[0]) for each in wrapped)
    slices = {
        each: Call(_SLICES[item.primitive], item.arguments)
        for each, item in items
        if isinstance(item, Call) and item.primitive in _SLICES
    }
    return substituted(term, slices)


def _closest(bank: Bank, task: Task) -> Term:
    """The bank's term that gets most outputs right."""
    goal = Goal(bank, np.arange(bank.width), task.outputs, np.inf, 0.1, lambda _: None)
    table, rows = goal.rows(goal.kind)
    if not len(rows):
        return next(iter(bank.variables))
    return table.term(
        int(np.argmax((rows == goal.cells) @ goal.worth - table.bits[: len(rows)] / 4))
    )
