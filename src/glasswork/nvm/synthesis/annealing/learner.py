"""The annealing search as a learner of the portfolio."""

import time
from collections.abc import Iterator
from itertools import chain

import attrs

from glasswork.core.errors import InputError
from glasswork.nvm.machine.description import general_machine
from glasswork.nvm.rules.program import Program
from glasswork.nvm.synthesis.found import Episode, Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.synthesis.probes import probes
from glasswork.nvm.terms.library import VARIABLE_BITS, Library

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
    reported, library = None, Library().with_alphabet({s for e in episodes for s in chain(*e[:2])})

    def priced(found: Found) -> Found:
        return attrs.evolve(found, bits=_bits(found.program, library))

    while True:
        work, now = search.work, time.monotonic()
        search.run(now, request.deadline - now, work=work + 1)
        if search.settled:
            yield from map(priced, search.rivals())
            return
        if search.standing != reported:
            reported = search.standing
            best = filter(None, [search.best(), search.much_simpler()])
            yield from (attrs.evolve(priced(found), cut=True) for found in best)
        yield Work((search.work - work) / _TICKS_A_SECOND)


def _bits(program: Program, library: Library) -> float:
    """The library's price of states and rules, with each name or operation as a variable."""
    names, constants = 0, list[object]()
    for rule in program.rules():
        names += 1 + len(rule.learn) + rule.hold  # The first is where it goes next.
        if test := rule.test:
            names += 2 + (test.right is not None)
            constants += [test.value] * (test.value is not None)
        for move in rule.moves:
            names += 1 + len(move.reads) + (move.map != "same")
            constants += [move.value] * (move.value is not None)
    tables = {move.pairs for move in program.pathways() if move.pairs}
    constants += [symbol for table in tables for pair in table for symbol in pair]
    return VARIABLE_BITS * names + sum(map(library.constant_bits, constants))
