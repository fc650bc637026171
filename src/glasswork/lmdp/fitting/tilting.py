"""The likelihood of paths whose moves are tilted by tendencies."""

from itertools import pairwise

import numpy as np

from glasswork.lmdp.fitting.filtering import Filtered, Steps, forward_backward
from glasswork.lmdp.fitting.histories import Histories
from glasswork.lmdp.fitting.tendencies import tilt, untilt
from glasswork.lmdp.numerics.arrays import Floats

BATCH = 2**15  # Steps times tasks. So many stay in the processor's cache.


def forward_backward_tilted(
    graph: Histories, steps: Steps, policy: Floats, hidden: tuple[Floats, ...], tilts: Floats
) -> tuple[Filtered, Floats]:
    """What `forward_backward` gives, and the derivatives by the tilts.

    Each step has chances of its own, so it is passed on as a move that is made just once.
    """
    bounds, row, by_tilts = steps.bounds, 0, np.zeros(len(tilts))
    shapes = (steps.repeats.shape, steps.repeats.shape, policy.shape, hidden[0].shape, (3,))
    total, degree = Filtered(*(np.zeros(shape) for shape in shapes)), np.diff(graph.indptr)
    starts = np.flatnonzero(np.diff(bounds[:-1] * policy.shape[1] // BATCH, prepend=-1))
    for first, last in pairwise([*starts, len(steps.repeats)]):
        moves, repeats = steps.moves[bounds[first] : bounds[last]], steps.repeats[first:last]
        nodes = graph.sources[moves]
        options = steps.options[row : (row := row + degree[nodes].sum())]
        if not repeats.any():
            continue
        given = (moves, nodes, graph.indptr, policy, np.exp(np.minimum(options @ tilts, 100)))
        chances, scales = tilt(*given)
        once = Steps(
            np.arange(len(moves)), bounds[first : last + 1] - bounds[first], repeats, options
        )
        found = forward_backward(once, nodes, graph.targets[moves], chances, *hidden)
        by_policy, by_factors = untilt(*given, scales, found.counts)
        total.scores[first:last], total.stops[first:last] = found[:2]
        for whole, part in zip(total[2:], (by_policy, *found[3:]), strict=True):
            whole += part
        by_tilts += by_factors @ options
    return total, by_tilts
