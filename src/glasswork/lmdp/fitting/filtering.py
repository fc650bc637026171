"""The likelihood of paths whose goal is hidden, by the forward algorithm, and its gradient.

A goal is drawn at the start, by its weight among the goals that are active there. On reaching it,
the path ends with probability `finish`, or else another is drawn. Anywhere else the path is cut off
with probability `cut`, or else the goal is drawn again with probability `switch`.

Where paths end is evidence of their goals, so fits use it. A path's log-likelihood has two parts:
its score, of each step given that there is one, and that of going on and stopping where it did.
"""

import math
from typing import NamedTuple

import numpy as np

from glasswork.core.jit import jit
from glasswork.lmdp.numerics.arrays import Floats, Ints

NEVER = 1e-12  # In place of a rate of 0, at which a posterior could underflow for good.


class Steps(NamedTuple):
    """Path i makes the moves from `bounds[i]` to `bounds[i + 1]`, and counts `repeats[i]` times."""

    moves: Ints
    bounds: Ints
    repeats: Floats
    options: Floats  # The features of the moves that were open, if the model has tendencies.


class Filtered(NamedTuple):
    """The two parts of each counted path's log-likelihood, and the derivatives of the total."""

    scores: Floats
    stops: Floats
    counts: Floats  # By log policy: how often each task is expected to have made each move.
    by_draws: Floats
    by_rates: Floats


@jit(fastmath=True, error_model="numpy")
def forward_backward(
    steps: Steps,
    sources: Ints,
    targets: Ints,
    policy: Floats,
    active: Floats,
    draws: Floats,
    rates: Floats,
) -> Filtered:
    """`policy` is (moves, tasks), and `active` (0 or 1) and `draws` are (nodes, tasks).

    The rates are switch, finish and cut.
    """
    (moves, bounds, repeats, _), (switch, finish, cut) = steps, rates
    count, longest, kept = policy.shape[1], 0, (1.0 - cut) * (1.0 - switch)
    for k in range(len(repeats)):
        longest = max(longest, bounds[k + 1] - bounds[k])
    scores, counts, by_draws = np.zeros(len(repeats)), np.zeros_like(policy), np.zeros_like(draws)
    posterior, adjoint, by_rates = np.zeros((longest + 1, count)), np.zeros(count), np.zeros(3)
    # Before each step: the share of goals still to be reached, and the chance of a new draw.
    going, fresh, scales = np.ones((3, longest + 1))
    stops = np.zeros(len(repeats))
    for path in np.flatnonzero(repeats):
        made = moves[bounds[path] : bounds[path + 1]]
        product, survival, log_survival = 1.0, 1.0, 0.0  # Logarithms are slow, so take few.
        for t, move in enumerate(made):
            node, chance, mass = sources[move], 0.0, 0.0
            for k in range(count):
                joint = (kept * posterior[t, k] + fresh[t] * draws[node, k]) * policy[move, k]
                posterior[t + 1, k] = joint
                chance += joint
                mass += joint * active[targets[move], k]
            chance = max(chance, 1e-200)
            scales[t] = scale = 1.0 / chance
            for k in range(count):
                posterior[t + 1, k] *= scale
            going[t + 1] = mass = min(mass * scale, 1.0)
            fresh[t + 1] = (1.0 - cut) * switch * mass + (1.0 - finish) * (1.0 - mass)
            product *= chance
            survival *= kept * going[t] + fresh[t] if t else 1.0
            if product < 1e-100 or t == len(made) - 1:
                scores[path] += math.log(product / survival)
                log_survival += math.log(survival)
                product, survival = 1.0, 1.0

        mass = going[len(made)]
        ending = cut * mass + finish * (1.0 - mass)
        stops[path] = log_survival + math.log(ending)
        by_ending = repeats[path] / ending
        by_rates[1] += by_ending * (1.0 - mass)
        by_rates[2] += by_ending * mass
        for k in range(count):  # By the next posterior.
            adjoint[k] = by_ending * (cut - finish) * active[targets[made[-1]], k]
        for t in range(len(made) - 1, -1, -1):
            move, node = made[t], sources[made[t]]
            shift, by_kept, by_fresh = repeats[path], 0.0, 0.0
            for k in range(count):
                shift -= adjoint[k] * posterior[t + 1, k]
            for k in range(count):
                by_joint = adjoint[k] + shift
                counts[move, k] += by_joint * posterior[t + 1, k]
                adjoint[k] = by_joint * scales[t] * policy[move, k]
            for k in range(count):
                by_draws[node, k] += adjoint[k] * fresh[t]
                by_kept += adjoint[k] * posterior[t, k]
                by_fresh += adjoint[k] * draws[node, k]
            if t:
                by_rates[0] += (1.0 - cut) * (by_fresh * going[t] - by_kept)
                by_rates[1] -= (1.0 - going[t]) * by_fresh
                by_rates[2] -= (1.0 - switch) * by_kept + switch * going[t] * by_fresh
            by_going = by_fresh * ((1.0 - cut) * switch - (1.0 - finish))
            for k in range(count):
                adjoint[k] = kept * adjoint[k] + by_going * active[node, k]
    return Filtered(scores, stops, counts, by_draws, by_rates)
