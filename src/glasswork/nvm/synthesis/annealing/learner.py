"""The annealing search as a learner of the portfolio."""

import time
from collections.abc import Iterator

import attrs

from glasswork.core.errors import InputError
from glasswork.nvm.machine.description import general_machine
from glasswork.nvm.synthesis.found import Episode, Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.synthesis.trust import probes

_TICKS_A_SECOND, _STARTING_SECONDS = 70e6, 0.3


def learn(request: Request) -> Iterator[Found | Work]:
    """State-and-rule programs. A fit is `cut` for as long as a shorter one is likely."""
    if not request.style.symbols:
        raise GaveUp("it works on lists of symbols, not on text")
    yield Work(_STARTING_SECONDS)
    episodes = [Episode(*pair) for pair in request.pairs]
    with request.compiling():
        from glasswork.nvm.synthesis.annealing.driver import Search

        try:
            search = Search(
                request.machine or general_machine(),
                episodes,
                seed=request.seed,
                graded=request.graded,
                errors=request.errors,
                probes=probes(request),
            )
        except InputError as error:
            raise GaveUp(str(error)) from None
    reported = None
    while True:
        work, now = search.work, time.monotonic()
        search.run(now, request.deadline - now, work=work + 1)
        if search.settled:
            yield from search.rivals()
            return
        if search.standing != reported:
            reported = search.standing
            best = filter(None, [search.best(), search.much_simpler()])
            yield from (attrs.evolve(found, cut=True) for found in best)
        yield Work((search.work - work) / _TICKS_A_SECOND)
