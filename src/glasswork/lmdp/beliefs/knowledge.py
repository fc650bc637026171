"""Exact planning under uncertainty, on nodes that pair a state with what has been seen.

What has been seen is the set of possible worlds that agree with it, written as bits. The agent's
belief is its initial belief, restricted to that set.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from glasswork.core.errors import check_limit
from glasswork.core.jit import jit
from glasswork.lmdp.beliefs.scenes import BLOCKED, Scene
from glasswork.lmdp.numerics.arrays import Floats, Ints

MAX_NODES = 100_000
TAKE = -1
Node = tuple[int, int]


class Actions(NamedTuple):
    """Node i has the actions from `bounds[i]` to `bounds[i + 1]`, whose outcomes are in rows."""

    bounds: Ints
    cost: Floats
    thing: Ints  # The thing that the action takes, or −1.
    indptr: Ints
    outcomes: Ints


class Graph(NamedTuple):
    """All the nodes that an agent can reach."""

    nodes: dict[Node, int]
    choices: dict[tuple[int, int], int]  # The action by which a node enters a state, or `TAKE`s.
    possible: Floats  # (nodes, worlds): 1 for the worlds that a node has not ruled out.
    actions: Actions


def belief_graph(scene: Scene, starts: Iterable[Node]) -> Graph:
    """The graph that is reachable from these nodes."""
    layout, nodes = scene.layout, list(dict.fromkeys(starts))
    number = {node: k for k, node in enumerate(nodes)}
    choices: dict[tuple[int, int], int] = {}
    bounds, indptr, outcomes, possible = [0], [0], [], []
    actions: list[tuple[float, int]] = []
    for here, (state, known) in enumerate(nodes):  # The list grows on the way.
        check_limit("the number of pairs of a state and what is known there", here, MAX_NODES)
        possible.append([known >> w & 1 for w in range(len(scene.worlds))])
        worlds = np.flatnonzero(possible[-1]).tolist()
        contents = scene._contents[worlds[0]]  # They all agree about this state and its exits.
        for move in range(*layout.passive.indptr[state : state + 2]):
            if contents.get(target := int(layout.targets[move])) == BLOCKED:
                continue
            for node in sorted({(target, known & scene._alike[target][w]) for w in worlds}):
                if number.setdefault(node, len(nodes)) == len(nodes):
                    nodes.append(node)
                outcomes.append(number[node])
            choices[here, target] = len(actions)
            actions.append((layout.cost[move], -1))
            indptr.append(len(outcomes))
        if state in contents:
            choices[here, TAKE] = len(actions)
            actions.append((scene.take_cost, scene.things.index(contents[state])))
            indptr.append(len(outcomes))
        bounds.append(len(actions))
    cost, thing = zip(*actions, strict=True)
    table = Actions(*map(np.array, (bounds, cost, thing, indptr, outcomes)))
    return Graph(number, choices, np.array(possible, float), table)


def action_values(graph: Graph, belief: Floats, desires: Floats, discount: float) -> Floats:
    """The optimal Q, as (actions, hypotheses), for one belief and (things, hypotheses) desires."""
    value = np.zeros((len(graph.nodes), desires.shape[1]))  # Staying for ever is worth 0.
    q, mass = np.empty((len(graph.actions.cost), desires.shape[1])), graph.possible @ belief
    order = np.arange(len(value))
    while _sweep(graph.actions, order := order[::-1].copy(), mass, desires, discount, value, q):
        pass
    return q


@jit(fastmath=True)
def _sweep(
    actions: Actions,
    order: Ints,
    mass: Floats,
    desires: Floats,
    discount: float,
    value: Floats,
    q: Floats,
) -> bool:
    """One Gauss-Seidel pass of value iteration. Returns whether any value rose."""
    bounds, cost, thing, indptr, outcomes = actions
    rises = 0
    for node in order:
        best = value[node]
        for action in range(bounds[node], bounds[node + 1]):
            row = q[action]
            row[:] = -cost[action]
            if thing[action] >= 0:
                row += desires[thing[action]]
            for outcome in outcomes[indptr[action] : indptr[action + 1]]:
                share, ahead = discount * mass[outcome] / mass[node], value[outcome]
                for h in range(len(row)):
                    row[h] += share * ahead[h]
            for h in range(len(row)):
                rises += row[h] > best[h] * (1 + 1e-12) + 1e-12
                best[h] = max(best[h], row[h])
    return rises > 0
