"""The Bellman equation with chance states or a discount, which is no longer linear:

    v(x) = −log Σ p(y|x)·exp(−cost(x, y) − γ·v(y))      where the agent chooses,
    v(x) = Σ p(y|x)·(cost(x, y) + γ·v(y))               at a chance state.

This module finds the states whose v is finite, and restates the equation over them as a soft MDP,
which `newton` solves. A chance state with one way in is an action, and needs no unknown of its own.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from glasswork.core.jit import jit
from glasswork.lmdp.numerics import newton
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask
from glasswork.lmdp.numerics.elimination import Diverges


class Moves(NamedTuple):
    """A world's moves in compressed rows, and which of its states are chance states."""

    indptr: Ints
    targets: Ints
    passive: Floats
    cost: Floats
    discount: Floats
    chance: Mask


def cost_to_go(moves: Moves, terminals: Ints, rewards: Floats) -> Floats:
    """v for every state. Raises `Diverges` if negative costs make it unbounded."""
    order, is_action = finite_states(moves, terminals, rewards)
    v = np.full(len(moves.chance), np.inf)
    v[terminals] = 0.0 - rewards
    unknowns, actions = order[~is_action[order]], order[is_action[order]]
    if len(unknowns):
        try:
            v[unknowns] = newton.solve(_restate(moves, unknowns, actions, v))
        except Diverges as error:
            raise Diverges(unknowns[error.args[0]]) from None
    _expect(moves, actions, v)
    return v


def finite_states(moves: Moves, terminals: Ints, rewards: Floats) -> tuple[Ints, Mask]:
    """The non-terminal states with a finite v, nearest to a goal first; and which are actions.

    The agent must be sure to avoid forbidden states and dead ends. Without a discount it must also
    be sure to reach a goal.
    """
    size = len(moves.chance)
    layout = (np.ones(len(moves.targets), bool), moves.targets, moves.indptr)
    back = sparse.csr_array(layout, (size, size)).tocsc()
    ended = np.zeros(size, bool)
    ended[terminals] = True
    exits = np.diff(moves.indptr)
    lost = (exits == 0) & ~ended
    lost[terminals[rewards == -np.inf]] = True
    spare = np.where(moves.chance, 1, exits)  # Losing this many successors loses the state.
    newly, goals = np.flatnonzero(lost), terminals[rewards > -np.inf].astype(np.int64)
    while True:
        _spread_loss(back.indptr, back.indices, ended, spare, lost, newly)
        order, seen = search_back(back.indptr, back.indices, ended | lost, goals)
        newly = np.flatnonzero(~seen)
        if not len(newly) or (moves.discount < 1).any():
            break
        lost[newly] = True
    is_action = moves.chance & (np.diff(back.indptr) == 1)
    is_action[is_action] = ~moves.chance[back.indices[back.indptr[:-1][is_action]]]
    return np.concatenate([order, newly]), is_action


@jit()
def _spread_loss(
    indptr: Ints, sources: Ints, ended: Mask, spare: Ints, lost: Mask, newly: Ints
) -> None:
    """Mark as lost every state that cannot be sure to avoid the `newly` lost ones."""
    stack = list(newly)
    while stack:
        state = stack.pop()
        for source in sources[indptr[state] : indptr[state + 1]]:
            spare[source] -= 1
            if spare[source] == 0 and not (lost[source] or ended[source]):
                lost[source] = True
                stack.append(np.int64(source))


@jit()
def search_back(indptr: Ints, sources: Ints, seen: Mask, goals: Ints) -> tuple[Ints, Mask]:
    """Breadth-first search against the moves, through states that are not yet `seen`.

    Returns the states that it found, nearest first, and `seen` with those marked.
    """
    queue = np.empty(len(seen), np.int64)
    for k in range(len(goals)):
        queue[k] = goals[k]
    done, filled = 0, len(goals)
    while done < filled:
        for entry in range(indptr[queue[done]], indptr[queue[done] + 1]):
            if not seen[sources[entry]]:
                seen[sources[entry]], queue[filled] = True, sources[entry]
                filled += 1
        done += 1
    return queue[len(goals) : filled], seen


@jit()
def _restate(moves: Moves, unknowns: Ints, actions: Ints, v: Floats) -> newton.SoftMDP:
    """The soft MDP over `unknowns`, in their order. The terminals' `v` goes into its costs."""
    indptr, targets, passive, cost, discount, chance = moves
    number, is_action = np.full(len(v), -1, np.int32), np.zeros(len(v), np.bool_)
    number[unknowns], is_action[actions] = np.arange(len(unknowns)), True
    bounds, rows = np.zeros(len(unknowns) + 1, np.uint32), np.zeros(len(targets) + 1, np.uint32)
    costs, weights = np.empty(len(targets)), np.empty(len(targets))
    columns, count, filled = np.empty(len(targets), np.uint32), 0, 0
    for state in unknowns:
        for move in range(indptr[state], indptr[state] + 1 if chance[state] else indptr[state + 1]):
            target = targets[move]
            if chance[state]:
                first, last, total = indptr[state], indptr[state + 1], 0.0
            elif is_action[target]:
                first, last = indptr[target], indptr[target + 1]
                total = cost[move] - math.log(passive[move])
            elif number[target] >= 0 or v[target] < np.inf:
                first, last, total = move, move + 1, -math.log(passive[move])
            else:
                continue
            for outcome in range(first, last):
                share = passive[outcome] if chance[state] or is_action[target] else 1.0
                total += share * cost[outcome]
                if number[targets[outcome]] < 0:
                    total += share * discount[outcome] * v[targets[outcome]]
                else:
                    columns[filled] = number[targets[outcome]]
                    weights[filled] = share * discount[outcome]
                    filled += 1
            costs[count], rows[count + 1] = total, filled
            count += 1
        bounds[number[state] + 1] = count
    return newton.SoftMDP(
        bounds, costs[:count], rows[: count + 1], columns[:filled], weights[:filled]
    )


@jit()
def _expect(moves: Moves, states: Ints, v: Floats) -> None:
    """Back up some chance states."""
    indptr, targets, passive, cost, discount, _ = moves
    for state in states:
        total = 0.0
        for move in range(indptr[state], indptr[state + 1]):
            total += passive[move] * (cost[move] + discount[move] * v[targets[move]])
        v[state] = total
