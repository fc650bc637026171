"""One chain of simulated annealing, compiled.

The energy is the mean loss on a few *active* examples plus a price for each bit of program. When a
program gets all of them right, it is tried on the others, and the first that it misses becomes
active too. The acceptance threshold is drawn before a candidate is run, so most are given up after
an example or two, and an example is run again only if it visits a state that changed.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswork.nvm.learners.search.kernel import layout as at
from glasswork.nvm.learners.search.kernel.compiling import compiled, entry, inlined
from glasswork.nvm.learners.search.kernel.episode import Outcome, episode, play
from glasswork.nvm.learners.search.kernel.genome import copy_states, sum_up, survey, table_size
from glasswork.nvm.learners.search.kernel.layout import Chain, Ints, Space
from glasswork.nvm.learners.search.kernel.mutation import draw, mutate
from glasswork.nvm.learners.search.kernel.repair import repair, table_entry

MAX_ACTIVE = 64
CANDIDATE_WORK, EPISODE_WORK = 25, 3  # What each costs, in ticks.
_EVERYTHING = (1 << at.HALT) - 1


class Schedule(NamedTuple):
    """The settings of one chain. Work is counted in ticks, so no result depends on the clock."""

    temperature: float
    price: float  # Of one unit of size.
    per_example: float
    per_symbol: float
    partial: float  # The reward for a wrong output that is right up to its very end.
    slack: float  # A candidate is given up once it trails the threshold by this many examples.
    largest: int  # Candidates above this size are rejected.
    passes: int
    active: int
    patience: int  # The chain ends after this much work without a better program.


class Ledger(NamedTuple):
    """A chain's working memory. Row 0 of each pair is the current program's, row 1 the candidate's."""

    genomes: Ints  # And row 2 is the best so far.
    tables: NDArray[np.uint16]  # The best program's learned tables.
    order: Ints  # All examples, the active ones first.
    losses: NDArray[np.float64]
    visits: Ints
    stop: Ints  # Another thread sets this to end the chain.


@inlined
def _loss(space: Space, plan: Schedule, example: int, outcome: Outcome) -> float:
    if outcome.exact:
        return 0.0
    steps = space.examples[example, at.TARGET_LENGTH] + 1  # Ending is a step too.
    return plan.per_example * (1 - plan.partial * outcome.matched / steps) + plan.per_symbol * (steps - outcome.matched)


@compiled
def _contest(
    space: Space,
    chain: Chain,
    ledger: Ledger,
    plan: Schedule,
    active: int,
    changed: int,
    room: float,
) -> tuple[bool, int]:
    """Whether the candidate's summed loss is within `room` of the current one, and the work done."""
    losses, visits, genome = ledger.losses, ledger.visits, ledger.genomes[1]
    gainable, work = 0.0, 0
    for k in range(active):
        losses[1, k], visits[1, k] = losses[0, k], visits[0, k]
        if visits[0, k] & changed:
            gainable += losses[0, k]
    lost, k = 0.0, draw(chain, active)
    for _ in range(active):
        k = k + 1 if k + 1 < active else 0
        if lost - gainable > room or lost > max(room, 0) + plan.slack:
            return False, work
        if visits[0, k] & changed:
            outcome = episode(space, chain, genome, ledger.order[k], plan.passes)
            losses[1, k] = _loss(space, plan, ledger.order[k], outcome)
            visits[1, k] = outcome.visited | 1 << at.ENTRY
            lost += losses[1, k] - losses[0, k]
            gainable -= losses[0, k]
            work += outcome.ticks + EPISODE_WORK
    return lost <= room, work


@compiled
def _challenge(
    space: Space, chain: Chain, ledger: Ledger, plan: Schedule, active: int
) -> tuple[bool, int, int]:
    """Try the other examples. Returns whether all are right, the number now active, and the work."""
    order, work = ledger.order, 0
    for k in range(active, len(order)):
        example = order[k]
        outcome = play(space, chain, ledger.genomes[0], example, plan.passes)
        work += outcome.ticks + EPISODE_WORK
        if not outcome.exact:
            place = active if active < MAX_ACTIVE else draw(chain, active)
            order[k], order[place] = order[place], example
            ledger.losses[0, place] = _loss(space, plan, example, outcome)
            ledger.visits[0, place] = outcome.visited | 1 << at.ENTRY
            return False, max(active, place + 1), work
    return True, active, work


@compiled
def _edit(
    space: Space, chain: Chain, ledger: Ledger, plan: Schedule, active: int, live: int
) -> tuple[int, int, int]:
    """Edit the candidate. Returns the states changed, and a table entry to set with its value."""
    genome, kind, k = ledger.genomes[1], draw(chain, 64), draw(chain, active)
    if kind < 8 and ledger.losses[0, k] > 0 and plan.partial > 0:
        example = ledger.order[k]
        failure = play(space, chain, genome, example, plan.passes)
        if kind > 1 or not chain.layers >> at.TABLES & 1:
            return repair(space, chain, genome, live, example, failure), -1, 0
        wanted = chain.arena[space.examples[example, at.TARGET_AT] + failure.matched]
        place = table_entry(space, chain, genome, failure)
        return 1 << failure.rule // at.RULES, place, wanted if draw(chain, 4) else 0
    if kind == 8 and chain.layers >> at.TABLES & 1 and space.learned[0] < space.learned[1]:
        place = space.learned[0] + draw(chain, space.learned[1] - space.learned[0])
        if chain.arena[place] != space.arena[place]:
            return 0, place, space.arena[place]
    changed = mutate(space, chain, genome, live)
    while draw(chain, 8) < 3:
        changed |= mutate(space, chain, genome, (live | changed) & ~(1 << at.ENTRY))
    return changed, -1, 0


@entry
def anneal(space: Space, chain: Chain, ledger: Ledger, plan: Schedule) -> int:
    """Search from `ledger.genomes[0]`, and leave the best in the ledger. Returns the work done."""
    current, candidate, best = ledger.genomes[0], ledger.genomes[1], ledger.genomes[2]
    active, fits, lowest, work, found = plan.active, False, math.inf, 0, 0
    live, size, _ = survey(space, current)
    tables = table_size(space, chain)
    copy_states(current, candidate, _EVERYTHING)
    for k in range(active):
        ledger.losses[0, k], ledger.visits[0, k] = 1.0, _EVERYTHING
    accepted, _ = _contest(space, chain, ledger, plan, active, _EVERYTHING, math.inf)
    while True:
        if accepted:
            loss = 0.0
            for k in range(active):
                ledger.losses[0, k], ledger.visits[0, k] = ledger.losses[1, k], ledger.visits[1, k]
                loss += ledger.losses[0, k]
            energy = loss / active + plan.price * (size + tables)
            better = energy < lowest - 1e-9 and not (fits and loss > 0)
            if loss == 0 and (better or not fits):
                right, active, cost = _challenge(space, chain, ledger, plan, active)
                work += cost
                better, fits = right or not fits, fits or right
                energy += 0 if right else ledger.losses[0, :active].sum() / active
            if better:
                lowest, found = energy, work
                copy_states(current, best, _EVERYTHING)
                for k in range(len(ledger.tables)):
                    ledger.tables[k] = chain.arena[space.learned[0] + k]
        if work - found > plan.patience or ledger.stop[0]:
            return work

        changed, place, value = _edit(space, chain, ledger, plan, active, live)
        sum_up(space, chain, candidate, changed)
        new_live, new_size, _ = survey(space, candidate)
        new_tables, old_value, affected = tables, chain.arena[place], changed
        if place >= 0:
            chain.arena[place], affected = value, _EVERYTHING
            new_tables = table_size(space, chain)
        growth = new_size + new_tables - size - tables
        luck = -plan.temperature * math.log((draw(chain, 2**30) + 1) / 2**30)
        accepted, cost = False, 0
        if affected and (new_size + new_tables <= plan.largest or growth < 0):
            room = (luck - plan.price * growth) * active
            accepted, cost = _contest(space, chain, ledger, plan, active, affected, room)
        work += cost + CANDIDATE_WORK
        if accepted:
            copy_states(candidate, current, changed)
            live, size, tables = new_live, new_size, new_tables
        else:
            copy_states(current, candidate, changed)
            if place >= 0:
                chain.arena[place] = old_value
