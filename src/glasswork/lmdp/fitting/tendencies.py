"""Ways of walking that need no goal: to drift, to hug walls, to keep a heading, to seek novelty.

Each is a feature of a move, given the whole path so far. They act after planning: the probability
of a move is the policy's times exp(θ·features), normalised.
"""

from typing import NamedTuple

import numpy as np

from glasswork.core.errors import check_limit
from glasswork.core.jit import jit
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.worlds.grids import Cells
from glasswork.lmdp.worlds.world import World

MAX_OPTIONS = 5_000_000
_ANYWHERE = ("turning back", "revisiting", "revisiting soon")
_ON_GRIDS = ("going straight", "veering", "turning alike", "keeping a heading", "keeping a course")
_ON_DIAGONALS = ("turning gently",)
_RECENT, _HEADING, _COURSE = 0.8, 0.6, 0.95  # What is left of each memory after a step.


class Ground(NamedTuple):
    """A world's geometry, as far as the tendencies need it."""

    indptr: Ints
    targets: Ints
    direction: np.ndarray  # Of each move, as a complex number of length 1; 0 off grids.
    fixed: Floats  # (moves, features): those that ignore the path so far.
    width: int  # The number of all features.


class Memory(NamedTuple):
    """What a walker keeps of its path."""

    visited: Ints  # The time of the last visit to each state, on a clock that all paths share.
    clock: Ints  # The time now and at the path's start, and the state before this one.
    motion: np.ndarray  # The last direction, the last turn, the heading and the course.


def of_world(world: World) -> tuple[list[str], Ground]:
    """The names of the tendencies that can show in a world, and its geometry."""
    states, degree = world.states._observable, np.diff(world.passive.indptr)
    direction, remembered = np.zeros(len(world.cost), complex), [*_ANYWHERE]
    if isinstance(states, Cells):
        place = states.x + 1j * states.y
        step = place[world.targets] - place[world.sources]
        direction = step / np.abs(step).clip(1)
        remembered += _ON_GRIDS + _ON_DIAGONALS * bool((step.real * step.imag).any())
    columns = {
        "drifting in x": direction.real,
        "drifting in y": direction.imag,
        "moving along x": (direction**2).real,
        "hugging walls": degree[world.targets] < degree.max(),
        "entering corners": 1 - degree[world.targets] / degree.max(),
        "staying": world.sources == world.targets,
        "dear moves": world.cost / (np.abs(world.cost).mean() or 1),
    }
    kept, contrasts = dict[str, np.ndarray](), list[np.ndarray]()
    for name, column in columns.items():  # Only differences among a state's moves count.
        means = np.bincount(world.sources, column, len(world)) / degree.clip(1)
        contrast = column - means[world.sources]
        if np.linalg.matrix_rank(np.array([*contrasts, contrast]), 1e-8) > len(kept):
            kept[name] = column
            contrasts.append(contrast)
    fixed = np.array([*kept.values()], float).reshape(-1, len(direction)).T.copy()
    names = [*kept, *remembered]
    layout = (world.passive.indptr.astype(np.int64), world.targets.astype(np.int64))
    return names, Ground(*layout, direction, fixed, len(names))


def options(ground: Ground, moves: Ints, bounds: Ints) -> Floats:
    """A row of features for each move that was open at each step. `bounds` divide the paths."""
    states = np.searchsorted(ground.indptr, moves, side="right") - 1
    count = int((ground.indptr[states + 1] - ground.indptr[states]).sum())
    check_limit("the number of steps times the moves open at each", count, MAX_OPTIONS)
    _replay(ground, states, moves, bounds, features := np.empty((count, ground.width)))
    return features


@jit()
def _replay(ground: Ground, states: Ints, moves: Ints, bounds: Ints, features: Floats) -> None:
    memory, row = blank(ground), 0
    for path in range(len(bounds) - 1):
        begin(memory)
        for step in range(bounds[path], bounds[path + 1]):
            row += describe(ground, memory, states[step], features[row:])
            advance(ground, memory, states[step], moves[step])


@jit()
def blank(ground: Ground) -> Memory:
    """The memory of a walker who has been nowhere."""
    return Memory(
        np.full(len(ground.indptr), -1), np.zeros(3, np.int64), np.zeros(4, np.complex128)
    )


@jit()
def begin(memory: Memory) -> None:
    """Forget earlier paths."""
    memory.clock[1], memory.clock[2] = memory.clock[0], -1
    memory.motion[:] = 0


@jit()
def describe(ground: Ground, memory: Memory, state: int, rows: Floats) -> int:
    """Write the features of a state's moves into the first rows. Returns how many there are."""
    (now, start, before), (last, turn, heading, course) = memory.clock, memory.motion
    first, static = ground.indptr[state], ground.fixed.shape[1]
    for move in range(first, ground.indptr[state + 1]):
        target, back = ground.targets[move], ground.direction[move].conjugate()
        known, angle = memory.visited[target] >= start, last * back
        remembered = (
            1.0 * (target == before),
            1.0 * known,
            _RECENT ** (now - memory.visited[target] - 1) if known else 0.0,
            1.0 * (angle.real > 0.99),
            -angle.imag,
            angle.imag * turn.imag,
            (heading * back).real,
            (course * back).real,
            angle.real,
        )
        for k in range(ground.width):
            rows[move - first, k] = ground.fixed[move, k] if k < static else remembered[k - static]
    return ground.indptr[state + 1] - first


@jit()
def advance(ground: Ground, memory: Memory, state: int, move: int) -> None:
    """Remember a move out of a state."""
    visited, clock, motion = memory
    visited[state] = clock[0]
    clock[0] += 1
    if ground.targets[move] != state:
        clock[2], direction = state, ground.direction[move]
        motion[0], motion[1] = direction, motion[0] * direction.conjugate()
        for k, kept in ((2, _HEADING), (3, _COURSE)):  # The means of the directions so far.
            motion[k] += max(1 - kept, 1 / (clock[0] - clock[1])) * (direction - motion[k])


@jit(fastmath=True, error_model="numpy")
def tilt(
    moves: Ints, nodes: Ints, indptr: Ints, policy: Floats, factors: Floats
) -> tuple[Floats, Floats]:
    """The (steps, tasks) probabilities of the moves made, and the inverses of their normalisers.

    `nodes` are where the steps begin, and `factors` is exp(θ·features) for each of their options.
    """
    count = policy.shape[1]
    chances, scales, row = np.empty((len(moves), count)), np.zeros((len(moves), count)), 0
    for step, made in enumerate(moves):
        first, last = indptr[nodes[step]], indptr[nodes[step] + 1]
        for move in range(first, last):
            for k in range(count):
                scales[step, k] += policy[move, k] * factors[row + move - first]
        for k in range(count):
            scales[step, k] = 1.0 / (scales[step, k] + 1e-250)
            chances[step, k] = policy[made, k] * factors[row + made - first] * scales[step, k]
        row += last - first
    return chances, scales


@jit(fastmath=True)
def untilt(
    moves: Ints,
    nodes: Ints,
    indptr: Ints,
    policy: Floats,
    factors: Floats,
    scales: Floats,
    by_chances: Floats,
) -> tuple[Floats, Floats]:
    """∂L/∂log policy and ∂L/∂log factors, from ∂L/∂log of the chances that `tilt` gave."""
    by_policy, by_factors, row = np.zeros(policy.shape), np.zeros(len(factors)), 0
    for step, made in enumerate(moves):
        for move in range(indptr[nodes[step]], indptr[nodes[step] + 1]):
            total, chosen, factor = 0.0, 1.0 * (move == made), factors[row]
            for k in range(policy.shape[1]):
                term = by_chances[step, k] * (chosen - policy[move, k] * factor * scales[step, k])
                by_policy[move, k] += term
                total += term
            by_factors[row] = total
            row += 1
    return by_policy, by_factors
