"""Subtasks as a non-negative factorisation Z ≈ D·W of the desirability basis (Earle et al., 2018).

Column k of D is the desirability of subtask k, and the state where it peaks is its subgoal.
"""

import numpy as np
from scipy import linalg, optimize

from glasswork.core.progress import Progress
from glasswork.lmdp.learning.zlearning import learn_from, passive_experience
from glasswork.lmdp.numerics import wide
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.worlds.tasks import Tasks
from glasswork.lmdp.worlds.world import World

_ROUNDS, _FLOOR = 40, 1e-12


def basis_size(states: int, count: int) -> int:
    """How many goals the basis has."""
    return min(states, max(256, 8 * count))


def find_subtasks(
    world: World, count: int, steps: int | None, seed: int, progress: Progress
) -> tuple[Floats, Ints]:
    """Each state's (states, subtasks) share in each subtask, and the subtasks' subgoals.

    The basis has a task for each of a sample of goals. Its step cost lets z fade over about as many
    steps of the passive walk as a subtask has states.
    """
    cheap = World(world.passive, count / len(world))
    random = np.random.default_rng(seed)
    goals = np.sort(random.choice(len(world), basis_size(len(world), count), replace=False))
    ends = np.eye(len(goals), dtype=bool)
    tasks = Tasks(tuple(map(str, goals)), goals, np.where(ends, 0.0, -np.inf), ends)
    if steps is None:
        z = tasks.solve(cheap)
    else:
        z = learn_from(passive_experience(cheap, seed), cheap, tasks, steps, progress=progress)[0]
    subtasks = factorise(np.exp(-wide.to_cost(z)) + _FLOOR, count)
    peaks = optimize.linear_sum_assignment((subtasks / subtasks.max(axis=0)).T, maximize=True)[1]
    order = np.argsort(peaks)
    return (subtasks / subtasks.sum(axis=1, keepdims=True))[:, order], peaks[order]


def factorise(basis: Floats, count: int) -> Floats:
    """The D that brings D·W near the basis in KL divergence, where each row of W sums to one.

    Lee and Seung's multiplicative updates start from the leading singular vectors, rotated so that
    each is local to one of the states that a pivoted QR factorisation picks.
    """
    basis = basis / basis.sum(axis=0)
    vectors = linalg.svd(basis, full_matrices=False)[0][:, :count]
    anchors = linalg.qr(vectors.T, mode="r", pivoting=True)[1][:count]
    subtasks = (vectors @ np.linalg.pinv(vectors[anchors])).clip(1e-3)
    weights = subtasks.T @ basis
    for _ in range(_ROUNDS):
        weights *= subtasks.T @ (basis / (subtasks @ weights))
        weights = (weights / weights.sum(axis=1, keepdims=True)).clip(_FLOOR**2)
        subtasks = (subtasks * ((basis / (subtasks @ weights)) @ weights.T)).clip(_FLOOR**2)
    return subtasks
