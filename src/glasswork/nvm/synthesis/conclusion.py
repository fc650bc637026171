"""From what a portfolio found to one model: choose a program, check it, and rate it."""

from collections.abc import Mapping
from math import inf
from typing import Any

import attrs

from glasswork.nvm.compiler.execution import Executor
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.results.checking import check, output_of
from glasswork.nvm.results.evidence import Suggestion, Verdict
from glasswork.nvm.results.program_model import ProgramModel
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import Request
from glasswork.nvm.synthesis.portfolio import Candidate, Portfolio
from glasswork.nvm.synthesis.trust import ENOUGH_BITS, judge, listing_bits

_FEW_MISSES = 0.15  # Of the examples. More than that are unlikely to be mistakes.


def conclude(
    portfolio: Portfolio,
    examples: Examples,
    settings: Mapping[str, Any],
    on_neurons: bool = True,
    max_ticks: int | None = None,
) -> ProgramModel:
    """The cheapest fit, or else the program with the fewest misses, under its own reading."""
    ranked = sorted(portfolio.candidates, key=lambda each: (len(each.found.misses), each.cost))
    learner, best, reading = [*portfolio.fits, *ranked, None][0] or _nothing(portfolio)
    request = portfolio.requests[reading]
    examples = attrs.evolve((examples, *examples.alternatives)[reading], alternatives=())
    fits = [each.found for each in portfolio.fits if each.reading == reading]

    def rows(found: Found) -> list[int]:
        missed = set(examples.keys([request.pairs[k] for k in found.misses]))
        return [k for k, key in enumerate(examples.keys()) if key in missed] if missed else []

    executor = Executor(best.program, max_ticks)
    checked = check(output_of(executor, examples.style), examples, rows(best), on_neurons)
    verdict, question = Verdict("low", [checked.failure("examples")]), None
    if fits and len(checked.misses) <= request.errors:
        verdict, question = judge(fits, request, portfolio.out_of_time)
        question = best.question or question
    others = [each.found for each in ranked if each.reading == reading]
    lead = ENOUGH_BITS * (2 if verdict.trust == "high" else 0.5)
    simpler = _simpler(others, (best.cost if fits else inf) - lead, request)
    places = [examples.places[k] for k in rows(simpler)] if simpler else []
    return ProgramModel(
        best.program,
        learner,
        examples,
        checked,
        question,
        Suggestion(str(simpler.program), places) if simpler else None,
        "time limit" if portfolio.out_of_time else None,
        request.seed,
        settings,
        verdict=verdict,
        given_up=portfolio.given_up,
        executor=executor,
    )


def _simpler(found: list[Found], bits: float, request: Request) -> Found | None:
    """A program that explains the examples in under so many bits, if a few more are mistakes."""
    most = max(_FEW_MISSES * len(request.pairs), 1)
    near = [each for each in found if request.errors < len(each.misses) <= most]
    bar = min(bits, listing_bits(request) - ENOUGH_BITS / 2)
    return min((each for each in near if each.cost < bar), key=lambda f: f.cost, default=None)


def _nothing(portfolio: Portfolio) -> Candidate:
    """A program with no result, in the name of the learner that was asked for."""
    request, names = portfolio.requests[0], list(portfolio.specs)
    style, annotation = request.style, ": str" * request.style.text
    arguments = (name + annotation for name in style.names(len(request.pairs[0][0])))
    parameters = "x: list" if style.symbols else ", ".join(arguments)
    program = PythonProgram(f'def program({parameters}):\n    raise ValueError("none was found")')
    found = Found(program, 0, tuple(range(len(request.pairs))))
    return Candidate(names[0] if len(names) == 1 else "none", found)
