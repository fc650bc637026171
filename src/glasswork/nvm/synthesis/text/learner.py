"""The text learner's fits as programs, for the portfolio."""

from collections.abc import Iterator, Sequence

from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.synthesis.text.fitting import Fitting
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.shapes import varied
from glasswork.nvm.synthesis.text.steps import LIBRARY, branches
from glasswork.nvm.synthesis.text.tidying import tidy
from glasswork.nvm.terms.printing import source
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import Term, variables
from glasswork.nvm.terms.types import TEXT

_MAX_UNLABELLED, _MAX_FOUND = 40, 5


def learn(request: Request) -> Iterator[Found | Work]:
    """Programs from a row's columns to one text: the best, and then its close rivals."""
    rows, outputs = [given for given, _ in request.pairs], [text for _, (text,) in request.pairs]
    known, names = set(rows), request.style.names(len(rows[0]))
    others = [row for row in request.unlabelled if row not in known]
    problem = Problem.of(names, rows, outputs, [others[k] for k in varied(others, _MAX_UNLABELLED)])
    fitting = Fitting(problem, request.errors)
    yield from fitting.run(request.deadline)

    def found(term: Term, bits: float) -> Found:
        program = PythonProgram(source(tidy(term), names, [TEXT] * len(names), TEXT))
        doubt = _doubt(term, problem.examples)
        return Found(program, bits, fitting.misses(term), doubt=doubt)

    for fit in fitting.fits[:_MAX_FOUND]:  # The rows without outputs have moved rivals apart.
        best = fitting.fits[0]
        yield found(fit.term, LIBRARY.bits(best.term) + fit.bits - best.bits)
    yield from (found(fit.term, LIBRARY.bits(fit.term)) for fit in fitting.near)
    if not fitting.fits:
        raise GaveUp("no pieces of the inputs, numbers, dates or table spell all the outputs")


def cases(term: Term, rows: Rows) -> Sequence[int]:
    """The branch that each row takes, counted from 0."""
    tests = [rows.values(test) for test, _ in branches(term) if test]
    return [(*row, True).index(True) for row in zip(*tests, strict=True)] or [0] * rows.count


def _doubt(term: Term, examples: Rows) -> str:
    taken = cases(term, examples)
    if not variables(term):
        return "it gives the same text for every row"
    if examples.count == 1:
        return "it rests on a single example"
    if min(map(taken.count, set(taken))) == 1:
        return "one of its cases rests on a single example"
    return ""
