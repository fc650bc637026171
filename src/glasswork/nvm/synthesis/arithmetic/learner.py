"""The entry named "arithmetic": the typed search, on the numbers that inputs and outputs spell."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product

from glasswork.nvm.examples.pairs import Pair, Word
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.synthesis.arithmetic.long_numbers import long_library, long_text
from glasswork.nvm.synthesis.arithmetic.notation import notations
from glasswork.nvm.synthesis.arithmetic.problem import MODULUS, Formula, Layout, Problem
from glasswork.nvm.synthesis.arithmetic.source import source_of
from glasswork.nvm.synthesis.enumeration.blocks import Meter, OutOfTime
from glasswork.nvm.synthesis.enumeration.search import Search
from glasswork.nvm.synthesis.found import MISS_BITS, Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.terms.evaluation import as_function
from glasswork.nvm.terms.operations.numbers import REMAINDER
from glasswork.nvm.terms.term import Call, Variable, variables

_READING_BITS, _MOST_BITS = 10, 50  # For reading and writing digits at all; for a term.
_EFFORTS = 0.003, 0.04  # For terms of one operation, and of two or three.
_RIVAL_BITS, _MOST_RIVALS, _MOST_CHOICES = 5, 4, 4
_DEFERENCE = 2.0  # Seconds of others' work that go first, if the outputs only move digits.


def learn(request: Request) -> Iterator[Found | Work]:
    """A short round of the search under every notation, and then a longer one.

    Raises:
        GaveUp: If the examples are not strings of digits, or no term fits them.
    """
    if not request.style.symbols or request.machine:
        raise GaveUp("it applies only to strings of digits, on the built-in machine")
    if len({wanted for _, wanted in request.pairs if len(wanted) > 1}) < 2:
        raise GaveUp("the outputs are not numbers of several digits")
    if _only_moves_digits(request.pairs[-20:]):
        yield Work(_DEFERENCE)
    meter, problems = Meter(lambda: request.deadline), list[tuple[Problem, float]]()
    with suppress(OutOfTime):
        for effort in _EFFORTS:
            for problem, bits in problems[:] or _problems(request):
                problems += [(problem, bits)] * (effort == _EFFORTS[0])
                before, options = meter.seconds, _formulas(problem, effort, meter, request.seed)
                yield Work(meter.seconds - before)
                if fits := [*_fits(problem, bits, options)]:
                    yield from fits
                    return
    if not problems:
        raise GaveUp("the inputs and outputs are not strings of digits")
    raise GaveUp("no short term gives the outputs, in any base or order")


def _problems(request: Request) -> Iterator[tuple[Problem, float]]:
    """The examples under each notation that can read them, with its price in bits."""
    pairs, library = request.pairs, long_library()
    last, count = Counter(wanted[-1:] for _, wanted in pairs).most_common(1)[0]
    endings = [(), last] if last and count >= len(pairs) - request.errors else [()]
    for (reads, writes, bits), ending in product(notations(pairs), endings):
        problem = Problem(pairs, reads, writes, ending, request.errors)
        if problem.readable:
            marks = (*ending, *filter(None, [problem.sign]))
            yield problem, _READING_BITS + bits + sum(map(library.constant_bits, marks))


def _formulas(problem: Problem, effort: float, meter: Meter, seed: int) -> list[list[Formula]]:
    """For each operator, the shortest terms that suit some of its examples, or else nothing."""
    library, options = long_library(), []
    for rows in problem.probes.values():
        options.append(formulas := list[Formula]())
        for task in problem.tasks(rows):
            errors = min(problem.errors, len(task.inputs) // 4)
            search = Search(task, library, meter, _MOST_BITS + MISS_BITS * errors, errors, seed)
            search.run(effort)
            for term in (fit.term for fit in sorted(search.fits, key=lambda fit: fit.cost)):
                if isinstance(term, Call) and term.primitive is REMAINDER:
                    term = term.arguments[0] if term.arguments[1] == Variable(MODULUS) else term
                parameters = [*map(Variable, problem.names)]
                if set() < variables(term) <= set(parameters) and (text := long_text(term)):
                    function = as_function(term, parameters)
                    formulas.append(Formula(text, library.bits(term), function))
            if formulas:
                break
        else:
            return []
    return [formulas[:_MOST_CHOICES] for formulas in options]


def _fits(problem: Problem, bits: float, options: Sequence[Sequence[Formula]]) -> Iterator[Found]:
    """The shortest choice of terms and a layout that fits all the examples, and close rivals."""
    choices = product(islice(product(*options), 64 * bool(options)), problem.layouts())
    priced = [(bits + sum(f.bits for f in c) + layout.bits, c, layout) for c, layout in choices]
    least, offered = math.inf, 0
    for size, choice, layout in sorted(priced, key=lambda entry: entry[0]):
        if size > least + _RIVAL_BITS or offered > _MOST_RIVALS:
            return
        chosen = dict(zip(problem.probes, choice, strict=True))
        misses = tuple(islice(_misses(problem, chosen, layout), problem.errors + 1))
        if len(misses) <= problem.errors:
            least, offered = min(least, size + MISS_BITS * len(misses)), offered + 1
            yield Found(PythonProgram(source_of(problem, chosen, layout)), size, misses)
            if len(problem.pairs) > 100 and not misses:
                return


def _misses(
    problem: Problem, chosen: Mapping[Word | None, Formula], layout: Layout
) -> Iterator[int]:
    for k, row in enumerate(problem.rows):
        formula = row and chosen.get(row.marks, chosen.get(None))
        if not (row and formula and problem.is_right(formula, layout, row)):
            yield k


def _only_moves_digits(pairs: Sequence[Pair]) -> bool:
    """Whether most outputs overlap or rearrange their inputs, as a program on lists would."""

    def moved(given: Word, wanted: Word) -> bool:
        short, long = sorted((" ".join(given), " ".join(wanted)), key=len)
        return short in long or short in long[::-1] or sorted(given) == sorted(wanted)

    return 2 * sum(moved(*pair) for pair in pairs) > len(pairs)
