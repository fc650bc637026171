"""Where a learner's moves come from: a simulated walk, or recorded paths."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from glasswork.core.errors import InputError
from glasswork.core.settings import check_choice
from glasswork.lmdp.learning.updates import random_walk
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.world import World, transition_matrix

_EPISODE = 100  # Then the walk starts afresh, so that no part of a world is starved or a trap.


class Experience(NamedTuple):
    """`moves(first, count)` gives a stretch of it. `ratio` is p/b for each move."""

    moves: Callable[[int, int], Ints]
    ratio: Floats


def simulated(world: World, stops: Mask, behaviour: Any, seed: int) -> Experience:
    """Episodes from random states, which end where every task does."""
    chances = _chances(world, "passive" if behaviour is None else behaviour)
    going = ~stops[world.sources]
    for move in np.flatnonzero(going & (chances == 0))[:1]:
        raise InputError(
            f"the behaviour never makes {world._describe_move(move)}; it must cover every move"
        )
    starts, random = np.unique(world.sources[going]), np.random.default_rng(seed)
    if not len(starts):
        raise InputError("there is nothing to learn: every state is terminal or a dead end")
    layout = (world.passive.indptr, world.targets, chances * going)

    def moves(first: int, count: int) -> Ints:
        return random_walk(*layout, random.choice(starts, count), random.random(count), _EPISODE)

    return Experience(moves, _ratio(world, chances))


def recorded(paths: Paths, behaviour: Any) -> Experience:
    """The paths' steps in order, over and over. By default their own frequencies stand for b."""
    world, seen = paths.world, paths.moves
    if behaviour is None:
        counts = np.bincount(seen, minlength=len(world.cost))
        chances = counts / np.bincount(world.sources, counts).clip(1)[world.sources]
    else:
        chances = _chances(world, behaviour)
    for at in paths.departures[chances[seen] == 0][:1]:
        raise InputError(f"the behaviour gives no chance to {paths._describe_step(at)}")

    def moves(first: int, count: int) -> Ints:
        return seen[np.arange(first, first + count) % len(seen)]

    return Experience(moves, _ratio(world, chances))


def _chances(world: World, behaviour: Any) -> Floats:
    if isinstance(behaviour, str):
        check_choice("behaviour", behaviour, ["passive"])
        return world.passive.data
    given = transition_matrix("the behaviour", behaviour, world.states).tocoo()
    moves = world._find_moves(*given.coords)
    for entry in np.flatnonzero(moves < 0)[:1]:
        source, target = (world.states.name(axis[entry]) for axis in given.coords)
        raise InputError(f"the behaviour moves from {source!r} to {target!r}; the world does not")
    chances = np.zeros(len(world.cost))
    chances[moves] = given.data
    return chances


def _ratio(world: World, chances: Floats) -> Floats:
    return world.passive.data / np.where(chances > 0, chances, 1.0)
