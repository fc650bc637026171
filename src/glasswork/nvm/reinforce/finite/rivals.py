"""Rivals for a controller's verdict, from a brief run of the typed search.

Restarts tend to find one rule again and again, even where the examples leave others open. The
search has no part in the controller itself.
"""

import math
from contextlib import suppress

import attrs

from glasswork.nvm.synthesis.enumeration.learner import learn
from glasswork.nvm.synthesis.found import Found, Rival
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.synthesis.trust import as_rivals

_SECONDS = 3.0  # Of counted work, so that the verdict is the same on any machine.


def searched_rivals(request: Request, bits: float) -> list[Rival]:
    """Programs that fit. If the shortest beats a controller of so many `bits`, it counts as a tie.

    The others keep their distance from it, or else each would weigh as much as the controller.
    """
    fits, worked = dict[object, Found](), 0.0
    with suppress(GaveUp):
        for report in learn(attrs.evolve(request, deadline=math.inf)):
            if isinstance(report, Work):
                if (worked := worked + report.seconds) > _SECONDS:
                    break
            elif len(report.misses) <= request.errors:
                fits[report.program] = report
    rivals = as_rivals(sorted(fits.values(), key=lambda each: each.cost), request.style)
    lead = max(bits - rivals[0].bits, 0) if rivals else 0
    return [rival._replace(bits=rival.bits + lead) for rival in rivals]
