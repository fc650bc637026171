"""The learner named "arithmetic": a short term over the numbers that an input spells."""

import math
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise, product

from glasswork.nvm.examples.pairs import Word
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.synthesis.arithmetic.notation import notations
from glasswork.nvm.synthesis.arithmetic.problem import Layout, Problem, Row
from glasswork.nvm.synthesis.arithmetic.source import source_of
from glasswork.nvm.synthesis.arithmetic.terms import Term, folds, line_through, terms
from glasswork.nvm.synthesis.found import MISS_BITS, Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work

_BASE_BITS, _RIVAL_BITS, _MOST_RIVALS, _MOST_CHOICES = 6, 5, 4, 12
_TERM_SECONDS = 5e-6
_DEFERENCE = 2.0  # Seconds of others' work before a term that only moves digits is offered.


def learn(request: Request) -> Iterator[Found | Work]:
    """Try terms of one operation in every notation, and then terms of two.

    Args:
        request: The examples, of which `request.errors` may be wrong.

    Raises:
        GaveUp: If the examples are not strings of digits, or no term fits them.
    """
    if not request.style.symbols or request.machine:
        raise GaveUp("it reads sequences of symbols, on the built-in machine")
    if len({wanted for _, wanted in request.pairs if len(wanted) > 1}) < 2:
        raise GaveUp("the outputs are not numbers of several digits")
    problems = []
    for problem, bits in _problems(request):
        problems.append((problem, bits))
        if (yield from _solve(problem, bits, operations=1)):
            return
    for problem, bits in problems:
        if problem.count and (yield from _solve(problem, bits, operations=2)):
            return
    if not problems:
        raise GaveUp("the inputs and outputs are not strings of digits")
    raise GaveUp("no term of up to two operations gives the outputs, in any base or order")


def _problems(request: Request) -> Iterator[tuple[Problem, float]]:
    """The examples under each notation that can read them, with its price in bits."""
    pairs = request.pairs
    last, count = Counter(wanted[-1:] for _, wanted in pairs).most_common(1)[0]
    endings = [(), last] if last and count >= len(pairs) - request.errors else [()]
    for (reads, writes, bits), ending in product(notations(pairs), endings):
        problem = Problem(pairs, reads, writes, ending, request.errors)
        if problem.readable:
            yield problem, _BASE_BITS + bits + 4 * len(ending) + 2 * bool(problem.sign)


def _solve(problem: Problem, bits: float, operations: int) -> Generator[Found | Work, None, bool]:
    """Yield the shortest fit and its close rivals, and return whether there was one."""
    options = []
    for rows in problem.probes.values():
        candidates = list(_candidates(problem, rows, operations))
        agreeing = [term for term in candidates if problem.agrees(term, rows)]
        yield Work(_TERM_SECONDS * len(candidates) + 0.005)
        options.append(sorted(agreeing, key=lambda term: term.bits)[:_MOST_CHOICES])
        if not agreeing:
            return False
    choices = [(c, layout) for c in islice(product(*options), 64) for layout in problem.layouts()]
    priced = [(bits + sum(t.bits for t in c) + layout.bits, c, layout) for c, layout in choices]
    least, offered = math.inf, 0
    for size, choice, layout in sorted(priced, key=lambda entry: entry[0]):
        if size > least + _RIVAL_BITS or offered > _MOST_RIVALS:
            break
        chosen = dict(zip(problem.probes, choice, strict=True))
        misses = tuple(islice(_misses(problem, chosen, layout), problem.errors + 1))
        if len(misses) <= problem.errors:
            if not offered and _only_moves_digits(problem):
                yield Work(_DEFERENCE)
            least, offered = min(least, size + MISS_BITS * len(misses)), offered + 1
            yield Found(PythonProgram(source_of(problem, chosen, layout)), size, misses)
            if len(problem.pairs) > 100 and not misses:
                break
    return offered > 0


def _candidates(problem: Problem, rows: Sequence[Row], operations: int) -> Iterable[Term]:
    """The terms of so many operations, and the lines through the simplest that suit two rows."""
    if not problem.count:
        yield from folds()
        return
    yield from terms(problem.count, 1)
    if operations > 1:
        yield from terms(problem.count, operations)
    simplest = [term for term in terms(problem.count, 1) if "long_number" not in term.text]
    for term, points in product(simplest, pairwise((r.numbers, r.value) for r in rows[:5])):
        with suppress(ArithmeticError):
            if line := line_through(term, points):
                yield line


def _misses(problem: Problem, chosen: Mapping[Word | None, Term], layout: Layout) -> Iterator[int]:
    for k, row in enumerate(problem.rows):
        term = row and chosen.get(row.marks, chosen.get(None))
        counted = row and problem.count in (None, len(row.numbers))
        if not (row and term and counted and problem.is_right(term, layout, row)):
            yield k


def _only_moves_digits(problem: Problem) -> bool:
    """Whether most outputs overlap their inputs, so that a program on lists may be the simpler."""

    def overlap(given: Word, wanted: Word) -> bool:
        short, long = sorted((" ".join(given), " ".join(wanted)), key=len)
        return short in long or short in long[::-1]

    pairs = problem.pairs[-20:]
    return 2 * sum(overlap(*pair) for pair in pairs) > len(pairs)
