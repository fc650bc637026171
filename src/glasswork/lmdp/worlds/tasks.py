"""Tasks: where an episode ends, and the reward for ending there."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask
from glasswork.lmdp.numerics.wide import Wides
from glasswork.lmdp.worlds.queries import Region
from glasswork.lmdp.worlds.states import State
from glasswork.lmdp.worlds.world import MAX_MAGNITUDE, World

MAX_VALUES = 50_000_000
Goal = State | Region | Mapping[Any, float] | list[Any] | set[Any]
"""A state, a query or a region; a list of them; or a mapping from them to terminal rewards."""
Goals = Mapping[Any, Goal] | Iterable[Goal]
"""One goal for each task, by the task's name or as a list."""


class Task(NamedTuple):
    """Terminal states in ascending order, and their rewards. −inf forbids a state."""

    terminals: Ints
    rewards: Floats


class Tasks(NamedTuple):
    """Several tasks over the union of their terminals. The matrices are (boundary, tasks)."""

    names: tuple[str, ...]
    boundary: Ints
    rewards: Floats
    ends: Mask

    def task(self, k: int) -> Task:
        """The k-th task alone."""
        return Task(self.boundary[self.ends[:, k]], self.rewards[self.ends[:, k], k])

    def solve(self, world: World) -> Wides:
        """The (states, tasks) array of z."""
        z = np.empty((len(world), len(self.names)), np.complex128)
        for k in range(len(self.names)):
            z[:, k] = world._desirability(*self.task(k))
        return z


def as_task(world: World, goal: Goal) -> Task:
    """Check a user's goal. A terminal that is given without a reward has the reward 0."""
    if isinstance(goal, Mapping):
        pairs = list(goal.items())
    elif isinstance(goal, list | set | frozenset | range | np.ndarray):
        pairs = [(part, 0.0) for part in goal]
    else:
        pairs = [(goal, 0.0)]
    for part, reward in pairs:
        if not isinstance(reward, Real) or not (abs(reward) <= MAX_MAGNITUDE or reward == -np.inf):
            raise InputError(
                f"the reward for {quote(_label(part))} is {reward!r}; it must be a number within "
                f"±{MAX_MAGNITUDE:g}, or -inf to forbid the state"
            )
    if world.discount == 1 and all(reward == -np.inf for _, reward in pairs):
        raise InputError(
            "a task needs at least one goal state with a finite reward, or else a discount below 1"
        )
    groups = [_members(world, part) for part, _ in pairs]
    states = np.concatenate([np.empty(0, int), *groups])
    rewards = np.repeat([float(reward) for _, reward in pairs], [len(group) for group in groups])
    terminals, first, back = np.unique(states, return_index=True, return_inverse=True)
    for clash in np.flatnonzero(rewards[first][back] != rewards)[:1]:
        raise InputError(
            f"the state {quote(world.states.name(states[clash]))} is given two rewards, "
            f"{rewards[first[back[clash]]]:g} and {rewards[clash]:g}"
        )
    return Task(terminals, rewards[first])


def as_tasks(world: World, goals: Goals, *, shared: bool) -> Tasks:
    """Check a user's tasks. If `shared`, every terminal of one task ends all the others too."""
    if isinstance(goals, str) or not isinstance(goals, Iterable):
        raise InputError(f"give a list of goals or a mapping from names to goals, not {goals!r}")
    if isinstance(goals, Mapping):
        if any(isinstance(goal, float) for goal in goals.values()):
            raise InputError("this is one task's rewards; put it in a list, or under a name")
        named = [(str(name), goal) for name, goal in goals.items()]
    else:
        named = [(_label(goal), goal) for goal in goals]
    if not named:
        raise InputError("there are no tasks")
    check_limit("the number of states times tasks", len(world) * len(named), MAX_VALUES)
    tasks = {name: as_task(world, goal) for name, goal in named}
    if len(tasks) < len(named):
        names = [name for name, _ in named]
        raise InputError(f"the task {quote(max(tasks, key=names.count))} is given twice")
    boundary = np.unique(np.concatenate([task.terminals for task in tasks.values()]))
    rewards = np.full((len(boundary), len(tasks)), -np.inf)
    ends = np.full(rewards.shape, shared)
    for k, task in enumerate(tasks.values()):
        rows = np.searchsorted(boundary, task.terminals)
        rewards[rows, k], ends[rows, k] = task.rewards, True
    return Tasks(tuple(tasks), boundary, rewards, ends)


def _members(world: World, part: Any) -> Ints:
    if isinstance(part, str) and world.states.find(part) is None:
        part = world.where(part)
    if not isinstance(part, Region):
        return np.array([world.index(part)])
    if len(part.mask) != len(world):
        raise InputError(f"the region {quote(part.label)} belongs to another world")
    if not len(part):
        raise InputError(f"no state satisfies the goal {quote(part.label)}")
    return np.flatnonzero(part.mask)


def _label(goal: Any) -> str:
    if isinstance(goal, Mapping):
        return ", ".join(f"{_label(part)}={reward}" for part, reward in goal.items())
    if isinstance(goal, list | set):
        return " or ".join(map(_label, goal))
    if isinstance(goal, tuple):
        return ",".join(map(str, goal))
    return goal.label if isinstance(goal, Region) else str(goal)
