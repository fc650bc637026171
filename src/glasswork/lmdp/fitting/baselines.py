"""The baselines: a random walk, and Markov chains that count what followed the last few states."""

import numpy as np

from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask
from glasswork.lmdp.worlds.paths import Paths

_STRENGTHS = 2.0 ** np.arange(-3, 13)


def name(order: int) -> str:
    """What the baseline of an order is called."""
    return f"Markov, order {order}" if order else "random walk"


def chains(paths: Paths, training: Mask, most: int) -> list[tuple[Floats, int]]:
    """For each order up to `most`, every path's log-likelihood, and the number of parameters.

    Only the `training` paths are counted. Order 0 follows the passive dynamics. Each higher order
    is smoothed towards the one below, as strongly as leave-one-out prediction prefers.
    """
    at, world = paths.departures, paths.world
    path = paths._path_of_step
    seen = training[path]
    context: Ints = np.zeros(len(at), np.int64)
    chance = left_out = world.passive.data[paths.moves]
    found: list[tuple[np.ndarray, int]] = [(np.bincount(path, np.log(chance), len(paths)), 0)]
    for back in range(most):
        earlier = np.where(at - back >= paths.bounds[path], paths.visited[at - back], len(world))
        context = _numbered(context, earlier)
        event = _numbered(context, paths.visited[at + 1])
        visits, times = (np.bincount(each, seen)[each] for each in (context, event))
        trials = [(times - seen + s * left_out) / (visits - seen + s) for s in _STRENGTHS]
        best = int(np.argmax([np.log(trial[seen]).sum() for trial in trials]))
        strength, left_out = _STRENGTHS[best], trials[best]
        chance = (times + strength * chance) / (visits + strength)
        found.append((np.bincount(path, np.log(chance), len(paths)), int(event.max()) + 1))
    return found


def _numbered(left: Ints, right: Ints) -> Ints:
    """A number from 0 for each distinct pair."""
    return np.unique(left * (int(right.max()) + 1) + right, return_inverse=True)[1]
