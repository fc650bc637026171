"""A rival for a controller's verdict, from a brief run of the typed search.

Restarts tend to find one rule again and again, even where the examples leave others open. The
search has no part in the controller itself.
"""

import math
from collections.abc import Iterator
from contextlib import suppress

import attrs

from glasswork.nvm.synthesis.enumeration.learner import learn
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.synthesis.trust import disagreement

_SECONDS = 3.0  # Of counted work, so that the verdict is the same on any machine.


def challenged(controller: Found, request: Request) -> Found:
    """The controller's program, with a doubt if a shorter one fits and ever answers otherwise."""
    rival = min((controller, *_fits(request)), key=lambda each: each.cost)
    if rival is controller or not (question := disagreement(controller, rival, request)):
        return controller
    doubt = "a shorter program fits too, and gives other answers"
    return attrs.evolve(controller, doubt=doubt, question=question)


def _fits(request: Request) -> Iterator[Found]:
    worked = 0.0
    with suppress(GaveUp):
        for report in learn(attrs.evolve(request, deadline=math.inf)):
            if isinstance(report, Work):
                if (worked := worked + report.seconds) > _SECONDS:
                    return
            elif len(report.misses) <= request.errors:
                yield report
