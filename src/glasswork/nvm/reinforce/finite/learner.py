"""From examples to a finite-state controller, with the verdict that any program gets."""

from collections.abc import Mapping
from typing import Any

import attrs

from glasswork.core.errors import InputError
from glasswork.core.progress import Progress
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.reinforce.finite.model import MAX_SYMBOLS, FiniteModel, with_controller
from glasswork.nvm.reinforce.finite.policy import Policy
from glasswork.nvm.reinforce.finite.printing import needs_text, python
from glasswork.nvm.reinforce.finite.restarts import Restarts
from glasswork.nvm.reinforce.finite.rivals import challenged
from glasswork.nvm.results.checking import check
from glasswork.nvm.results.interrupted import Interrupted
from glasswork.nvm.synthesis.conclusion import conclude
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import Request
from glasswork.nvm.synthesis.portfolio import Candidate, Portfolio

_MOST_PROGRAMS = 6  # The best, and its rivals.
_TICKS_A_STEP = 50  # More than either engine counts.


def learn(
    examples: Examples,
    request: Request,
    start: Any,
    settings: Mapping[str, Any],
    progress: Progress,
) -> FiniteModel:
    """Train from random weights, and also from those of `start` unless that is None."""
    if start is not None and not isinstance(start, FiniteModel):
        raise InputError(
            "tuned can go on only from a controller that `nvm learn --learner tuned` saved, "
            "with its program.txt unedited; for a recurrent one, use `nvm train --from`"
        )
    restarts = Restarts(request, start.policy if start else None)
    try:
        restarts.run(progress)
        progress(1, "checking the controller")
        return _conclude(restarts, examples, settings, with_rivals=True)
    except KeyboardInterrupt:
        if not restarts.attempts:
            raise
        model = _conclude(restarts, examples, settings, with_rivals=False)
        raise Interrupted(attrs.evolve(model, cut="interrupt")) from None


def _conclude(
    restarts: Restarts, examples: Examples, settings: Mapping[str, Any], with_rivals: bool
) -> FiniteModel:
    request, alphabet = restarts.request, restarts.trainer.alphabet
    inputs = {symbol for given, _ in request.pairs for symbol in given}
    portfolio = Portfolio({}, request, settings["time_limit"])
    portfolio.out_of_time = restarts.out_of_time
    policies: dict[str, Policy] = {}
    for policy, misses in restarts.outcomes():
        source = python(policy, needs_text(policy, examples.style, inputs))
        if source not in policies and len(policies) < _MOST_PROGRAMS:
            policies[source] = policy
            found = Found(PythonProgram(source), policy.bits, misses)
            if not with_rivals:
                found = attrs.evolve(found, doubt="it was interrupted before rivals were sought")
            elif len(policies) == 1 and len(misses) <= request.errors:
                found = challenged(found, request)
            portfolio.candidates.append(Candidate("tuned", found))
    # No right episode takes more steps, and a controller that misses may well never halt.
    steps = max((len(wanted) + 1) * (2 * len(given) + 6) for given, wanted in request.pairs)
    limit = _TICKS_A_STEP * steps
    program = conclude(portfolio, examples, settings, on_neurons=False, max_ticks=limit)
    counts = {"episodes": restarts.trainer.episodes, "first_fit": restarts.first_fit}
    model = with_controller(program, policy=policies[program.python().source], **counts)
    missed = {miss.place for miss in program.misses}
    known = [k for k, place in enumerate(examples.places) if place in missed]
    bounded = attrs.evolve(model, max_ticks=limit)
    checked = check(bounded.output, examples, known, on_neurons=len(alphabet) <= MAX_SYMBOLS)
    return attrs.evolve(model, checked=checked)
