"""Gauss-Seidel sweeps in extended range, for the worlds that elimination suits worst.

In a random graph or a social network, every state is a few moves from thousands of others. No order
keeps its factors sparse, but for the same reason values spread through it in few sweeps. They also
serve any other world whose factors turn out too full, such as a large three-dimensional lattice.
"""

import numpy as np
from scipy import sparse

from glasswork.core.jit import jit
from glasswork.lmdp.numerics import wide
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.numerics.wide import ZERO, Wides, normalise, plus, times

LEAST_MEAN_COST = 1e-3
_MAX_SWEEPS, _LEVELS, _PROBES = 30_000, 24, 4


def will_converge(cost: Floats) -> bool:
    """Whether costs make long paths decay quickly enough for sweeps to converge."""
    return bool(cost.min() >= 0 and cost.clip(max=1).mean() >= LEAST_MEAN_COST)


def is_expander(passive: sparse.csr_array) -> bool:
    """Whether a world is no tree, and its neighbourhoods grow faster than those of any map."""
    size = passive.shape[0]
    if passive.nnz < 2.2 * size:
        return False
    probes = np.linspace(0, size - 1, _PROBES, dtype=np.int64)
    widest = max(_widest_level(passive.indptr, passive.indices, probe) for probe in probes)
    return bool(widest > max(1500, 12 * np.sqrt(size)))


def iterate(
    passive: sparse.csr_array, cost: Floats, terminals: Ints, rewards: Floats
) -> Wides | None:
    """z, raised from zero until it grows only by rounding; None if that takes too long."""
    z = np.full(passive.shape[0], ZERO)
    z[terminals] = wide.from_log(rewards)
    weight, interior = wide.from_log(-cost, passive.data), np.delete(np.arange(len(z)), terminals)
    for _ in range(_MAX_SWEEPS):
        if not _sweep(passive.indptr, passive.indices, weight, interior, z):
            return z
        interior = interior[::-1].copy()
    return None


@jit()
def _sweep(indptr: Ints, targets: Ints, weight: Wides, states: Ints, z: Wides) -> bool:
    changed = False
    for state in states:
        total = ZERO
        for move in range(indptr[state], indptr[state + 1]):
            total = plus(total, times(weight[move], z[targets[move]]))
        new = normalise(total)
        growth = normalise(times(new, wide.inverse(z[state])))
        changed |= new.real > 0.0 and not (growth.imag == 0.0 and growth.real < 1.0 + 1e-15)
        z[state] = new
    return changed


@jit()
def _widest_level(indptr: Ints, targets: Ints, start: int) -> int:
    """The most states that lie the same small number of moves from `start`."""
    seen, queue = np.zeros(len(indptr), np.bool_), np.empty(len(indptr), np.int32)
    seen[start], queue[0] = True, start
    first, last, widest = 0, 1, 1
    for _ in range(_LEVELS):
        level, first = queue[first:last], last
        for state in level:
            for target in targets[indptr[state] : indptr[state + 1]]:
                if not seen[target]:
                    seen[target], queue[last] = True, target
                    last += 1
        widest = max(widest, last - first)
    return widest
