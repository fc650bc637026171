"""Paths through a world, whether observed or sampled."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, overload

import attrs
import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.export import csv_bytes
from glasswork.core.jit import jit
from glasswork.core.settings import wrong_type
from glasswork.core.tables import Frame
from glasswork.lmdp.numerics.arrays import Floats, Ints, rows_of
from glasswork.lmdp.worlds.results import Columns, as_columns
from glasswork.lmdp.worlds.states import Name, State
from glasswork.lmdp.worlds.visits import Visits, read_visits
from glasswork.lmdp.worlds.world import World

if TYPE_CHECKING:
    from jaxtyping import Int


def _observable(world: World) -> World:
    return world._observable


@attrs.frozen(eq=False, repr=False)
class Paths:
    """Episodes whose every step the world allows. `paths[i]` is a list of state names.

    A slice is again a `Paths`, which is the way to hold some out. `read_paths` and
    `Plan.sample` make them.

    Examples:
        >>> paths = lmdp.solve(lmdp.maze("SG"), "G").sample("S", 3)
        >>> paths[0], paths[1:]
        (['0,0', '1,0'], <2 paths with 2 steps>)
    """

    world: World = attrs.field(converter=_observable)
    visited: Int[np.ndarray, " visited"]
    """The states of all episodes, one after another."""
    bounds: Int[np.ndarray, " paths+1"]
    """Episode i is `visited[bounds[i]:bounds[i + 1]]`."""
    episodes: Sequence[str]

    def __len__(self) -> int:
        return len(self.episodes)

    def __repr__(self) -> str:
        return f"<{len(self):,} paths with {len(self.visited) - len(self):,} steps>"

    def __iter__(self) -> Iterator[list[Name]]:
        for first, last in pairwise(self.bounds):
            yield [self.world.states.name(state) for state in self.visited[first:last]]

    @overload
    def __getitem__(self, which: int) -> list[Name]: ...

    @overload
    def __getitem__(self, which: slice) -> Paths: ...

    def __getitem__(self, which: int | slice) -> list[Name] | Paths:
        if isinstance(which, slice):
            return self._subset(np.arange(len(self))[which])
        return next(iter(self._subset(np.array([range(len(self))[which]]))))

    def _subset(self, chosen: Int[np.ndarray, " chosen"]) -> Paths:
        """The episodes at these positions."""
        sizes = np.diff(self.bounds)[chosen]
        bounds = np.append(0, np.cumsum(sizes))
        rows = np.arange(bounds[-1]) + np.repeat(self.bounds[chosen] - bounds[:-1], sizes)
        return Paths(self.world, self.visited[rows], bounds, [self.episodes[i] for i in chosen])

    @property
    def departures(self) -> Int[np.ndarray, " steps"]:
        """The positions in `visited` from which a step is taken."""
        return np.delete(np.arange(len(self.visited)), self._last_rows)

    @property
    def moves(self) -> Int[np.ndarray, " steps"]:
        """Each step, as a position among the world's moves."""
        at = self.departures
        return self.world._find_moves(self.visited[at], self.visited[at + 1])

    @property
    def _last_rows(self) -> Ints:
        """The position in `visited` of each path's last state."""
        return self.bounds[1:] - 1

    @property
    def _starts(self) -> Ints:
        """Each path's first state."""
        return self.visited[self.bounds[:-1]]

    @property
    def _ends(self) -> Ints:
        """Each path's last state."""
        return self.visited[self._last_rows]

    @property
    def _lengths(self) -> Ints:
        """Each path's number of steps."""
        return np.diff(self.bounds) - 1

    @property
    def _path_of_step(self) -> Ints:
        return np.repeat(np.arange(len(self)), self._lengths)

    def _split(self, rows: np.ndarray) -> list[np.ndarray]:
        """Rows that go with `visited`, in an array for each path."""
        return np.split(rows, self.bounds[1:-1])

    def _describe_step(self, at: int) -> str:
        """The step from a position in `visited`, in words."""
        episode = int(np.searchsorted(self.bounds, at, side="right")) - 1
        source, target = (quote(self.world.states.name(s)) for s in self.visited[at : at + 2])
        return (
            f"step {at - self.bounds[episode] + 1} of episode {quote(self.episodes[episode])}, "
            f"from {source} to {target}"
        )

    def rows(self) -> Iterator[tuple[str, int, Name]]:
        """(episode, step, state) for every state visited."""
        for at, episode in enumerate(rows_of(self.bounds).tolist()):
            name = self.world.states.name(self.visited[at])
            yield self.episodes[episode], at - int(self.bounds[episode]), name

    def columns(self) -> Columns:
        """The columns episode, step and state, ready for `pandas.DataFrame`."""
        return as_columns(["episode", "step", "state"], self.rows())

    def csv(self) -> bytes:
        """The content of a table that `read_paths` reads."""
        return csv_bytes(["episode", "step", "state"], self.rows())


Observed = Paths | Frame | Iterable[Iterable[State]]
"""`Paths`, a data frame of episodes and states, or one list of states for each episode."""


def as_paths(world: World, observed: Observed) -> Paths:
    """Check a user's paths against a world."""
    if isinstance(observed, Paths) and observed.world.states is world.states:
        return checked(attrs.evolve(observed, world=world))
    if isinstance(observed, Frame):
        return from_visits(world, read_visits(observed, world, {})[()])
    if isinstance(observed, str) or not isinstance(observed, Iterable):
        raise wrong_type(observed, "paths", "lmdp.read_paths")
    visited = []
    for number, path in enumerate(observed):
        if isinstance(path, str) or not isinstance(path, Iterable):
            raise InputError(f"episode {number} is {quote(path)}; give a list of lists of states")
        try:
            visited.append([world.index(state) for state in path])
        except InputError as error:
            raise InputError(f"episode {number}: {error}") from None
        if not visited[-1]:
            raise InputError(f"episode {number} is empty")
    episodes = observed.episodes if isinstance(observed, Paths) else None
    return checked(from_lists(world, visited, episodes))


def from_lists(
    world: World, lists: Collection[Sequence[int] | Ints], episodes: Iterable[str] | None = None
) -> Paths:
    """Paths through the states at these positions, unchecked. By default they are numbered."""
    visited = np.concatenate([np.empty(0, np.int32), *lists], dtype=np.int32)
    names = map(str, range(len(lists))) if episodes is None else episodes
    return Paths(world, visited, np.cumsum([0, *map(len, lists)]), [*names])


def from_visits(world: World, visits: Visits) -> Paths:
    """Check the paths in a table against a world."""
    rows = [row for episode in visits.episodes.values() for row in episode]
    lists = [visits.states[episode] for episode in visits.episodes.values()]
    paths = from_lists(world, lists, (name or "1" for name in visits.episodes))
    return checked(paths, lambda at: f"{visits.table.where(rows[at])}: ")


def joined(parts: Sequence[Paths]) -> Paths:
    """Several sets of paths in one world, as one."""
    lists = [path for part in parts for path in part._split(part.visited)]
    return from_lists(parts[0].world, lists, (name for part in parts for name in part.episodes))


def checked(paths: Paths, where: Callable[[int], str] = lambda at: "") -> Paths:
    """Refuse paths with no step, or with one that the world lacks. `where` starts the message."""
    if len(paths.visited) == len(paths):
        raise InputError(f"{where(0)}there are no steps: a path needs at least two states")
    for at in paths.departures[paths.moves < 0][:1]:
        raise InputError(f"{where(at + 1)}the world does not allow {paths._describe_step(at)}")
    return paths


@jit()
def draw(chances: Floats, first: int, last: int, uniform: float) -> int:
    """The position from `first` to before `last` that a uniform number picks, or -1 if none can."""
    picked = -1
    for position in range(first, last):
        if chances[position] > 0.0:
            picked = position
            uniform -= chances[position]
            if uniform < 0.0:
                break
    return picked
