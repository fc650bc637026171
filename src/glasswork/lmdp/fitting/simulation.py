"""Paths drawn from a fitted agent."""

import numpy as np

from glasswork.core.errors import InputError
from glasswork.core.jit import jit
from glasswork.lmdp.fitting import tendencies
from glasswork.lmdp.fitting.models import Agent
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.worlds.paths import Paths, draw

_LONGEST = 20  # Times the longest observed path.


def simulate(agent: Agent, x: Floats, like: Paths, random: np.random.Generator) -> Paths:
    """A path from the start of each of `like`. Without goals to end it, it is also as long."""
    parameters, graph, lengths = agent.split(x), agent.graph, like._lengths
    if (policy := agent.policy(parameters)) is None:
        raise InputError("under these parameters the values diverge, so there is no policy")
    rates, ground = agent.rates(parameters), agent.design.tendencies[1]
    if agent.goals:
        lengths = np.full(len(like), _LONGEST * lengths.max())
    else:
        rates[2] = 0.0
    nodes, bounds = _walk(
        (graph.indptr, graph.targets, graph.state, graph.move),
        (policy.chances, agent.tasks.active, agent.draws(parameters), rates),
        ground,
        parameters.get("tendencies", np.zeros(0)),
        like._starts.astype(np.int64),
        lengths,
        random,
    )
    return Paths(like.world, graph.state[nodes].astype(np.int32), bounds, like.episodes)


@jit()
def _walk(
    graph: tuple[Ints, Ints, Ints, Ints],
    mind: tuple[Floats, Floats, Floats, Floats],
    ground: tendencies.Ground,
    tilts: Floats,
    starts: Ints,
    lengths: Ints,
    random: np.random.Generator,
) -> tuple[Ints, Ints]:
    """The process whose likelihood `filtering` gives."""
    (indptr, targets, states, moves), (policy, active, draws, (switch, finish, cut)) = graph, mind
    nodes, bounds, memory = (
        [starts[0]][:0],
        np.zeros(len(starts) + 1, np.int64),
        tendencies.blank(ground),
    )
    rows, chances = np.empty((len(ground.indptr), ground.width)), np.empty(len(ground.indptr))
    for path, node in enumerate(starts):
        tendencies.begin(memory)
        nodes.append(node)
        task = -1
        for _ in range(lengths[path]):
            going = task >= 0 and active[node, task] > 0
            if task >= 0 and random.random() < (cut if going else finish):
                break
            if not going or random.random() < switch:
                task = draw(draws[node], 0, draws.shape[1], random.random())
            if task < 0:  # A dead end.
                break
            count, total = tendencies.describe(ground, memory, states[node], rows), 0.0
            for option in range(count):
                chances[option] = policy[indptr[node] + option, task]
                for k, tilt in enumerate(tilts):
                    chances[option] *= np.exp(tilt * rows[option, k])
                total += chances[option]
            move = indptr[node] + draw(chances, 0, count, total * random.random())
            tendencies.advance(ground, memory, states[node], moves[move])
            node = targets[move]
            nodes.append(node)
        bounds[path + 1] = len(nodes)
    return np.array(nodes), bounds
