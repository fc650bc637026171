"""Taking out of a trained controller whatever its reward does not need.

States are merged, units are tied to one row of weights, and gates are closed. A change stays only
if the controller gets smaller, and is still right on every example that it had right.
"""

from collections.abc import Iterator
from itertools import combinations

import attrs
import numpy as np

from glasswork.nvm.reinforce.finite import design as d
from glasswork.nvm.reinforce.finite.kernel import Game, greedy_run
from glasswork.nvm.reinforce.finite.policy import Policy, leaves

_MOST_TRIES = 3000


def prune(policy: Policy, game: Game) -> Policy:
    """A controller that does as well as a `generalised` one, with as little as can be reached."""
    right, tries = greedy_run(game, policy.table)[0], 0
    game = game._replace(bounds=game.bounds[right]) if right.any() else game
    few = game._replace(bounds=game.bounds[:: 1 + len(game.bounds) // 16].copy())
    while True:
        for smaller in _changes(policy):
            if (tries := tries + 1) > _MOST_TRIES:
                return policy
            if not greedy_run(few, table := smaller.table)[0].all():
                continue
            right, met = greedy_run(game, table)
            if right.all() and (smaller := smaller.generalised(met > 0)).bits < policy.bits:
                policy = smaller
                break
        else:
            return policy


def _changes(policy: Policy) -> Iterator[Policy]:
    """The largest changes first."""
    design, first = policy.design, policy.design.starts[d.GOTO]
    for kept, merged in combinations(sorted(policy.trees), 2):
        logits, rows = policy.logits.copy(), policy.rows.copy()
        logits[:, first + kept] = logits[:, [first + kept, first + merged]].max(1)
        logits[:, first + merged], rows[kept] = d.CLOSED, rows[merged]
        yield attrs.evolve(policy, logits=logits)
        yield Policy(design, logits, rows)

    rules = {state: dict.fromkeys(leaves(tree)) for state, tree in policy.trees.items()}
    for state, own in rules.items():
        for row in own:
            for group in policy.opened(state, row):
                logits, rest = policy.logits.copy(), state * (group == d.GOTO)
                gates = logits[row, design.gates(group)]
                gates[rest], gates[np.arange(len(gates)) != rest] = 0, d.CLOSED
                yield attrs.evolve(policy, logits=logits)
    for own in rules.values():
        for one, other in combinations(own, 2):
            yield attrs.evolve(policy, rows=np.where(policy.rows == one, other, policy.rows))
            yield attrs.evolve(policy, rows=np.where(policy.rows == other, one, policy.rows))
