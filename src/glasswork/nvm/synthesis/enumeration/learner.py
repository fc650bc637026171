"""The typed search as a learner of the portfolio."""

from collections.abc import Iterator

import attrs

from glasswork.nvm.synthesis.enumeration.blocks import Meter, OutOfTime
from glasswork.nvm.synthesis.enumeration.constants import with_constants
from glasswork.nvm.synthesis.enumeration.reporting import Reporter
from glasswork.nvm.synthesis.enumeration.search import EFFORTS, Result, Search
from glasswork.nvm.synthesis.enumeration.signatures import level_of
from glasswork.nvm.synthesis.enumeration.support import shape_bits, weakest_part
from glasswork.nvm.synthesis.enumeration.using import with_functions
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.synthesis.trust import ENOUGH_BITS, listing_bits
from glasswork.nvm.terms.library import Library

_LEAST_LIMIT = 75
_AHEAD = 1.5  # A round takes at least this many times its effort.
_SECONDS_PER_EXAMPLE = 1e-4  # Many examples favour the learners that use them all at once.


def learn(request: Request) -> Iterator[Found | Work]:
    """Programs in Python over any plain values. A fit is `cut` until a shorter one is unlikely.

    A round cannot be paused, so its work is announced first, and other learners may go before it.
    """
    if request.style.text and not (request.style.plain or request.using):
        raise GaveUp("the examples were read as columns of text")
    yield Work(_SECONDS_PER_EXAMPLE * len(request.pairs))
    task, listing = request.task, listing_bits(request)
    library = with_constants(with_functions(Library(), request.using, task), task)
    meter = Meter(lambda: request.deadline)
    search = Search(
        task, library, meter, max(_LEAST_LIMIT, listing + 20), request.errors, request.seed
    )
    reporter, announced, best = Reporter(request, search), 0.0, None
    for effort in EFFORTS:
        ahead = meter.seconds + _AHEAD * effort * (effort > EFFORTS[0])
        yield Work(max(ahead - announced, 0))
        announced, before = max(ahead, announced), best
        try:
            search.run(effort)
        except OutOfTime:
            yield from reporter.reports(last=True)
            return
        best = reporter.best()
        if best and _is_settled(search, best, before, listing, effort):
            yield from (attrs.evolve(each, cut=False) for each in reporter.reports(last=True))
            return
        yield from reporter.reports(last=effort == EFFORTS[-1])
    raise GaveUp("none of the terms that it can reach fits")


def _is_settled(
    search: Search, best: Result, before: Result | None, listing: float, effort: float
) -> bool:
    """The more bits a fit saves, the less needs to be done to rule out a shorter one or a rival.

    Long constants do not count against a term, unless they may just be spelling out examples.
    """
    shape = best.bits if weakest_part(search, best) else shape_bits(search.library, best.term)
    saved = listing - best.cost
    stable = before is not None and before.cost < best.cost + 2
    beyond = search.whole - level_of(shape)
    rounds = EFFORTS.index(effort) + 1
    if beyond >= 3 or rounds == len(EFFORTS):
        return True
    if saved >= max(2 * shape, 3 * ENOUGH_BITS) and not best.misses:
        return beyond >= 0 or (rounds >= 2 and beyond >= -4) or rounds >= 4 - stable
    if saved >= max(shape / 2, ENOUGH_BITS) and beyond >= -6:
        return beyond >= 1 or (stable and beyond >= -2) or rounds >= 4 - stable
    return (rounds >= 4 and (stable or saved > 0)) or (rounds >= 3 and beyond >= 0)
