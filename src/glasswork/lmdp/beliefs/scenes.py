"""A scene: a layout, the worlds that it might be, and the states from which they look different."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.files import AnyPath, read_toml
from glasswork.core.settings import check_type, from_table
from glasswork.lmdp.numerics.arrays import real_array
from glasswork.lmdp.readers import read_world
from glasswork.lmdp.worlds.grids import maze
from glasswork.lmdp.worlds.tasks import Goal, as_task
from glasswork.lmdp.worlds.world import World

BLOCKED = "#"
MAX_WORLDS, MAX_STATES = 12, 20_000
_REWARDS = (-20.0, 0.0, 20.0, 40.0, 60.0, 80.0, 100.0)


class Scene:
    """Where an agent may go, what might be there, and from where it can tell.

    At each step the agent moves, stays for free, or takes the thing where it stands, which costs
    as much as an average move and ends the episode. It remembers all that it has seen.

    Args:
        layout: The states and the costs of moves. Its passive dynamics are not used.
        worlds: For each possible world, the thing at each place. A place that is left out is
            empty, and "#" blocks a place, as a closed door does.
        visible: For each place, the states from which it is seen. Every place is seen from itself,
            and one that may be blocked also from its neighbours.
        rewards: The values that the agent's desire for each thing may take.
        discount: What the future is multiplied by at each step.

    Examples:
        >>> worlds = {"tea": {"A": "water", "B": "tea"}, "none": {"A": "water"}}
        >>> lmdp.Scene(lmdp.maze("AS.v.B"), worlds, {"B": "v"}).things
        ('water', 'tea')
    """

    def __init__(
        self,
        layout: World,
        worlds: Mapping[str, Mapping[Any, str]],
        visible: Mapping[Any, Goal] | None = None,
        *,
        rewards: Sequence[float] = _REWARDS,
        discount: float = 0.99,
    ) -> None:
        check_type(layout, World, "lmdp.read_world")
        if not layout.linear or (layout.cost < 0).any() or not len(layout.cost):
            raise InputError(
                "a layout needs moves, and no chance states, discount or negative cost"
            )
        if not 0 < discount <= 1:
            raise InputError(f"the discount must be above 0 and at most 1, not {discount!r}")
        self.rewards, self.discount = real_array("the rewards", rewards), discount
        if self.rewards.ndim != 1 or len(self.rewards) < 2 or not np.isfinite(self.rewards).all():
            raise InputError("the rewards must be a list of at least two finite numbers")
        check_limit("the number of states in a scene", len(layout), MAX_STATES)
        self.layout, self.take_cost = _with_stays(layout), float(layout.cost.mean())
        self._contents = _contents(layout, worlds)
        self.worlds = tuple(map(str, worlds))
        """The names of the possible worlds."""
        named = dict.fromkeys(thing for world in self._contents for thing in world.values())
        self.things = tuple(thing for thing in named if thing != BLOCKED)
        """What the agent may desire, in order of first mention."""
        if not self.things:
            raise InputError("no possible world has a thing to take")
        self._alike = self._look_alike(visible or {})

    def __repr__(self) -> str:
        return f"<Scene of {len(self.worlds)} possible worlds and {len(self.things)} things>"

    def _places(self) -> list[str]:
        """What each place may have, as in "B has cake or soup or nothing"."""
        marks = getattr(self.layout.states, "marks", {})
        letters = {int(cells[0]): letter for letter, cells in marks.items() if len(cells) == 1}
        found = []
        for place in sorted(set[int]().union(*self._contents)):
            things = dict.fromkeys(world.get(place, "nothing") for world in self._contents)
            options = " or ".join("a wall" if thing == BLOCKED else thing for thing in things)
            found.append(f"{letters.get(place, self.layout.states.name(place))} has {options}")
        return found

    def _look_alike(self, visible: Mapping[Any, Goal]) -> list[list[int]]:
        """For each state and possible world, the worlds that look the same there, as bits."""
        layout, places = self.layout, sorted(set[int]().union(*self._contents))
        seen = np.equal.outer(np.arange(len(layout)), places)
        for place, states in visible.items():
            if layout.index(place) not in places:
                raise InputError(f"no possible world has anything at the visible {quote(place)}")
            seen[as_task(layout, states).terminals, places.index(layout.index(place))] = True
        for k, place in enumerate(places):
            if any(world.get(place) == BLOCKED for world in self._contents):
                seen[layout.sources[layout.targets == place], k] = True
        found = np.array([[world.get(place, "") for place in places] for world in self._contents])
        differ = np.einsum("xp,vwp->xvw", 1 * seen, 1 * (found[:, None] != found))
        return list(((differ == 0) @ 2 ** np.arange(len(found))).tolist())


def _with_stays(layout: World) -> World:
    moving = layout.matrix(1.0 * (layout.sources != layout.targets))
    options = moving + sparse.eye_array(len(layout))
    passive = sparse.diags_array(1 / options.sum(axis=1)) @ options
    return World(passive, layout.matrix(layout.cost * moving.data), names=layout.states)


def _contents(layout: World, worlds: Mapping[str, Mapping[Any, str]]) -> list[dict[int, str]]:
    if not isinstance(worlds, Mapping) or not worlds:
        raise InputError("give the possible worlds by name, each with the thing at each place")
    check_limit("the number of possible worlds", len(worlds), MAX_WORLDS)
    found = []
    for name, places in worlds.items():
        try:
            if not isinstance(places, Mapping) or not all(type(t) is str for t in places.values()):
                raise InputError('name the thing at each place, as in A = "tea"')
            found.append({layout.index(place): thing for place, thing in places.items() if thing})
        except InputError as error:
            raise InputError(f"the possible world {quote(name)}: {error}") from None
    return found


@attrs.frozen
class _File:
    worlds: Mapping[str, Any]
    visible: Mapping[str, Any] = attrs.field(factory=dict, converter=dict)
    map: str = attrs.field(default="", converter=str)
    layout: str = attrs.field(default="", converter=str)
    moves: int | None = None
    undirected: bool = attrs.field(default=False, validator=attrs.validators.instance_of(bool))
    step_cost: float = attrs.field(default=1.0, converter=float)
    rewards: Sequence[float] = _REWARDS
    discount: float = attrs.field(default=0.99, converter=float)


def read_scene(path: AnyPath) -> Scene:
    """Read a scene from a TOML file.

    Args:
        path: A file with `map` (the text of a maze) or `layout` (the name of a world's file, beside
            this one), and the table `worlds`. `visible`, `rewards` and `discount` are as for
            `Scene`, and `moves`, `undirected` and `step_cost` as for `read_world`.

    Returns:
        The scene.

    Examples:
        >>> text = 'map = "AS.B"\\nworlds = {left = {A = "tea"}, right = {B = "tea"}}'
        >>> _ = open("scene.toml", "w").write(text)
        >>> lmdp.read_scene("scene.toml").worlds
        ('left', 'right')
    """
    file = from_table(_File, read_toml(path), str(path))
    shared: dict[str, Any] = {"moves": file.moves, "step_cost": file.step_cost}
    try:
        if bool(file.map) == bool(file.layout):
            raise InputError("give either map, the text of a maze, or layout, the name of a file")
        if file.map:
            layout = maze(file.map, **shared)
        else:
            layout = read_world(
                Path(path).parent / file.layout, undirected=file.undirected, **shared
            )
        return Scene(
            layout, file.worlds, file.visible, rewards=file.rewards, discount=file.discount
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
