"""The optimal policy for each of many goals, and its gradient, from one factorisation.

With M the weights of the moves and G = (I − M)⁻¹, the task that ends in the set S has
z = G[:, S]·G[S, S]⁻¹·1. One more task, "anywhere", may end at any state, and has z = G·1.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glasswork.core.jit import jit
from glasswork.lmdp.fitting.histories import Histories
from glasswork.lmdp.numerics import green
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.numerics.chance import search_back
from glasswork.lmdp.numerics.green import SMALLEST, Green


class Tasks(NamedTuple):
    """Goal k is the nodes from `ends[bounds[k]]` to before `ends[bounds[k + 1]]`."""

    sources: Ints
    targets: Ints
    ends: Ints
    bounds: Ints
    active: Floats  # (nodes, tasks): 1 where the task has a move to make, and otherwise 0.


class Solved(NamedTuple):
    """The (moves, tasks) policies, and what their gradient needs."""

    policy: Floats
    z: Floats
    columns: Floats  # G[:, ends], and then G·1.
    inverses: Floats  # Each goal's G[S, S]⁻¹, one below another.
    in_range: bool  # Whether every z that matters is within the range of float64.


def tasks(graph: Histories, goals: Sequence[Ints]) -> Tasks:
    """The tasks of `goals`, each a set of states, and then the task "anywhere"."""
    ends = [np.flatnonzero((graph.state[:, None] == goal).any(axis=1)) for goal in goals]
    entering = np.argsort(graph.targets)
    starts = np.searchsorted(graph.targets[entering], np.arange(len(graph.state) + 1))
    active, sources = np.zeros((len(graph.state), len(ends) + 1)), graph.sources[entering]
    for k, nodes in enumerate(ends):
        is_end = np.isin(np.arange(len(active)), nodes)
        active[search_back(starts, sources, is_end, nodes)[0], k] = 1.0
    active[:, -1] = np.diff(graph.indptr) > 0
    nodes, bounds = np.concatenate([np.empty(0, int), *ends]), np.cumsum([0, *map(len, ends)])
    return Tasks(graph.sources, graph.targets, nodes, bounds, active)


@jit(fastmath={"contract", "reassoc"}, error_model="numpy")
def solve(tasks: Tasks, factors: Green, weights: Floats) -> Solved:
    """Every task's policy under the moves' weights, of which `factors` are the factors."""
    (sources, targets, ends, bounds, active), (size, count) = tasks, tasks.active.shape
    columns, z = np.zeros((size, len(ends) + 1)), np.zeros((size, count))
    for column, end in enumerate(ends):
        columns[end, column] = 1.0
    columns[:, -1] = 1.0
    green.multiply(factors, columns)
    widest = 0
    for k in range(count - 1):
        widest = max(widest, bounds[k + 1] - bounds[k])
    inverses = np.zeros((len(ends), widest))
    for k in range(count - 1):
        first, width = bounds[k], bounds[k + 1] - bounds[k]
        for a in range(width):
            for b in range(width):
                inverses[first + a, b] = columns[ends[first + a], first + b]
        _invert(inverses[first : first + width])
        for column in range(first, first + width):
            share = inverses[column].sum()
            for node in range(size):
                z[node, k] += share * columns[node, column]
    policy, totals, in_range = np.empty((len(weights), count)), np.zeros((size, count)), True
    for node in range(size):
        z[node, -1] = columns[node, -1]
        in_range &= z[node, -1] < 1e10
    for move, weight in enumerate(weights):
        for k in range(count):
            policy[move, k] = weight * max(z[targets[move], k], 0.0)
            totals[sources[move], k] += policy[move, k]
    for node in range(size):
        for k in range(count):
            in_range &= totals[node, k] > SMALLEST or not active[node, k]
            totals[node, k] = active[node, k] / max(totals[node, k], SMALLEST)
    for move, source in enumerate(sources):
        for k in range(count):
            policy[move, k] *= totals[source, k]
    return Solved(policy, z, columns, inverses, in_range)


@jit(error_model="numpy")
def _invert(matrix: Floats) -> None:
    """Invert the leading square in place. The inverse of an M-matrix needs no pivoting."""
    for i in range(len(matrix)):
        scale, matrix[i, i] = 1.0 / matrix[i, i], 1.0
        for j in range(len(matrix)):
            matrix[i, j] *= scale
        for row in range(len(matrix)):
            if row != i:
                via, matrix[row, i] = matrix[row, i], 0.0
                for j in range(len(matrix)):
                    matrix[row, j] -= via * matrix[i, j]


@jit(fastmath=True, error_model="numpy")
def gradient(
    tasks: Tasks, factors: Green, weights: Floats, solved: Solved, by_policy: Floats
) -> Floats:
    """∂L/∂log weights, from the (moves, tasks) matrix ∂L/∂log policy."""
    (sources, targets, ends, bounds, active), (size, count) = tasks, tasks.active.shape
    policy, z, columns, inverses, _ = solved
    visits, by_z, found = np.zeros((size, count)), np.zeros((size, count)), np.zeros(len(weights))
    for move, source in enumerate(sources):
        for k in range(count):
            visits[source, k] += by_policy[move, k]
    for move, source in enumerate(sources):
        for k in range(count):
            direct = by_policy[move, k] - policy[move, k] * visits[source, k]
            found[move] += direct
            by_z[targets[move], k] += direct
    seen = np.zeros(len(ends))
    for node in range(size):
        for k in range(count):
            by_z[node, k] /= max(z[node, k], SMALLEST)
        for k in range(count - 1):
            for column in range(bounds[k], bounds[k + 1]):
                seen[column] += columns[node, column] * by_z[node, k]
    for k in range(count - 1):  # z is fixed at the goal, so its adjoint is 0 there.
        for column in range(bounds[k], bounds[k + 1]):
            for a in range(bounds[k + 1] - bounds[k]):
                by_z[ends[bounds[k] + a], k] -= inverses[column, a] * seen[column]
    green.multiply_transposed(factors, by_z)
    for move, source in enumerate(sources):
        for k in range(count):
            found[move] += active[source, k] * by_z[source, k] * z[targets[move], k] * weights[move]
    return found
