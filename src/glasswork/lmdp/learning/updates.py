"""The compiled loops of z-learning: gathering moves, and learning from them."""

import math
from typing import NamedTuple

import numpy as np

from glasswork.core.jit import jit
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask
from glasswork.lmdp.numerics.wide import Wides, normalise, plus, scaled, times
from glasswork.lmdp.worlds.paths import draw

_PATIENCE, _DECAY = 30.0, 2 / 3


class Model(NamedTuple):
    """What a learner knows of each move, and of each state's part in each task."""

    sources: Ints
    targets: Ints
    row: Ints  # Each state's row of `ends` and `rewards`.
    ends: Mask
    rewards: Floats
    rate: float  # 0 for the decaying rate.

    def stops(self) -> Mask:
        """The states at which every task ends."""
        return np.asarray(self.ends.all(axis=1))[self.row]


@jit()
def random_walk(
    indptr: Ints, targets: Ints, chances: Floats, starts: Ints, uniforms: Floats, length: int
) -> Ints:
    """One move for each uniform, in episodes that begin at `starts` and last up to `length`.

    An episode ends early in a state whose moves have no chance.
    """
    moves = np.empty(len(uniforms), np.int64)
    state, left = 0, 0
    for t in range(len(uniforms)):
        move = draw(chances, indptr[state], indptr[state + 1], uniforms[t]) if left else -1
        if move < 0:
            state, left = starts[t], length
            move = draw(chances, indptr[state], indptr[state + 1], uniforms[t])
        moves[t], state, left = move, targets[move], left - 1
    return moves


@jit()
def _decaying_rate(visits: int) -> float:
    """It stays below 1, so that no sample erases the ones before."""
    return (1.0 + visits / _PATIENCE) ** -_DECAY


@jit()
def update_table(
    model: Model, moves: Ints, weight: Wides, visits: Ints, z: Wides, total: Wides, average: bool
) -> None:
    """z(x) ← (1 − α)·z(x) + α·weight·z(y) in every task; with `average`, add it to `total`."""
    sources, targets, row, ends, _, constant = model
    for move in moves:
        x, y = sources[move], targets[move]
        visits[x] += 1
        rate = constant or _decaying_rate(visits[x])
        gain = normalise(scaled(weight[move], rate))
        for k in range(z.shape[1]):
            if not ends[row[x], k]:
                new = times(gain, z[y, k])
                z[x, k] = normalise(plus(scaled(z[x, k], 1.0 - rate), new) if rate < 1.0 else new)
            if average:
                total[x, k] = plus(total[x, k], z[x, k])


@jit()
def update_features(
    model: Model,
    moves: Ints,
    log_weight: Floats,
    visits: Ints,
    features: tuple[Ints, Ints, Floats],
    theta: Floats,
) -> None:
    """With v = features·θ, make the least change of θ that moves v(x) as the table would."""
    indptr, columns, values = features
    sources, targets, row, ends, rewards, constant = model
    for move in moves:
        x, y = sources[move], targets[move]
        visits[x] += 1
        rate = min(constant or _decaying_rate(visits[x]), 1.0 - 1e-9)
        keep, gain = math.log1p(-rate), math.log(rate) + log_weight[move]
        norm = 0.0
        for entry in range(indptr[x], indptr[x + 1]):
            norm += values[entry] ** 2
        for k in range(len(theta)):
            if ends[row[x], k]:
                continue
            here, ahead = 0.0, 0.0
            for entry in range(indptr[x], indptr[x + 1]):
                here += values[entry] * theta[k, columns[entry]]
            for entry in range(indptr[y], indptr[y + 1]):
                ahead += values[entry] * theta[k, columns[entry]]
            if ends[row[y], k]:
                ahead = -rewards[row[y], k]
            change = -np.logaddexp(keep, gain + here - ahead)
            for entry in range(indptr[x], indptr[x + 1]):
                theta[k, columns[entry]] += change * values[entry] / norm
