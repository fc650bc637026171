"""The text learner's fits as programs, for the portfolio."""

from collections.abc import Iterator
from typing import Any

import attrs

from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.synthesis.found import Found, Gap
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.synthesis.text.fitting import Fitting
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.shapes import varied
from glasswork.nvm.synthesis.text.steps import LIBRARY
from glasswork.nvm.synthesis.text.support import THIN, shows_no_rule, thin_cases
from glasswork.nvm.synthesis.text.thresholds import gaps
from glasswork.nvm.synthesis.text.tidying import tidy
from glasswork.nvm.terms.printing import source
from glasswork.nvm.terms.term import Term
from glasswork.nvm.terms.types import TEXT

_MAX_UNLABELLED, _MAX_FOUND = 40, 5
_FEW = "two examples say little about how other texts are laid out"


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
        doubt = shows_no_rule(term, problem) or THIN * bool(thin_cases(term, problem))
        few = _FEW * (len(rows) < 3 and not others)
        return Found(program, bits, fitting.misses(term), doubt=doubt or few)

    def gap(ends: dict[Any, Term]) -> Gap:
        rivals = [found(term, 0).as_rival(request.style) for term in ends.values()]
        return Gap(min(ends), max(ends), rivals)

    for best in fitting.fits[:1]:
        bits, room = LIBRARY.bits(best.term), [*map(gap, gaps(best.term, problem.examples))]
        yield attrs.evolve(found(best.term, bits), gaps=room)
        # The rows without outputs have moved rivals apart.
        yield from (found(f.term, bits + f.bits - best.bits) for f in fitting.fits[1:_MAX_FOUND])
    yield from (found(fit.term, LIBRARY.bits(fit.term)) for fit in fitting.near)
    if not fitting.fits:
        raise GaveUp("no pieces of the inputs, numbers, dates or table spell all the outputs")
