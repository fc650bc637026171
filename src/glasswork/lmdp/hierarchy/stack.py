"""A stack of layers: finding it, and planning and learning through it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.progress import Progress, silent
from glasswork.core.results import Summary
from glasswork.core.runs import Run, plain
from glasswork.core.settings import check_type
from glasswork.lmdp.hierarchy import discovery
from glasswork.lmdp.hierarchy.layers import Layer, until_subgoal
from glasswork.lmdp.numerics import wide
from glasswork.lmdp.numerics.arrays import check_count, check_seed
from glasswork.lmdp.planning.plans import Plan
from glasswork.lmdp.worlds import storage
from glasswork.lmdp.worlds.results import (
    Columns,
    Tabular,
    arrows,
    as_columns,
    beside,
    in_words,
    listing,
)
from glasswork.lmdp.worlds.states import Name, State
from glasswork.lmdp.worlds.tasks import Task
from glasswork.lmdp.worlds.world import World

if TYPE_CHECKING:
    from jaxtyping import Float

MAX_SUBTASKS, MAX_VALUES = 512, 20_000_000
_ARRAYS = ("subgoals", "membership", "log_basis")


@attrs.frozen(eq=False, repr=False)
class Hierarchy(Tabular):
    """The subtasks of a world, in layers. `discover_subtasks` makes one.

    Layers count from 1, the finest. The tables of `columns` are "subtasks" and "states".

    Examples:
        >>> hierarchy = lmdp.discover_subtasks(lmdp.hanoi(3), 3)
        >>> hierarchy.solve("333").path_length("111")
        7
    """

    KIND = "lmdp.hierarchy"

    _layers: Sequence[Layer]
    settings: Mapping[str, Any]
    plan: Plan | None = None
    """A plan that is reported and stored with it; `lmdp hierarchy --goal` adds one."""

    def __repr__(self) -> str:
        return f"<Hierarchy of {self.sizes} subtasks in {self.world!r}>"

    @property
    def world(self) -> World:
        """The world at the bottom."""
        return self._layers[0].world

    @property
    def sizes(self) -> list[int]:
        """The number of subtasks in each layer."""
        return [len(layer.subgoals) for layer in self._layers]

    def subgoals(self, layer: int = 1) -> list[Name]:
        """The state at which each subtask of a layer ends.

        Args:
            layer: The layer, from 1.

        Returns:
            A state's name for each subtask.

        Examples:
            >>> hierarchy = lmdp.discover_subtasks(lmdp.hanoi(3), 3)
            >>> [name[-1] for name in hierarchy.subgoals()]  # The peg of the largest disc.
            ['1', '2', '3']
        """
        states = np.arange(len(self.world))
        for each in self._up_to(layer):
            states = states[each.subgoals]
        return [self.world.states.name(state) for state in states.tolist()]

    def membership(self, layer: int = 1) -> Float[np.ndarray, "states subtasks"]:
        """Each state's share in each subtask of a layer. A row sums to one.

        Args:
            layer: The layer, from 1.

        Returns:
            The factor D of the desirability basis, scaled by row. A higher layer's is multiplied
            through the layers below.

        Examples:
            >>> hierarchy = lmdp.discover_subtasks(lmdp.hanoi(3), 3)
            >>> hierarchy.membership().shape
            (27, 3)
        """
        first, *others = self._up_to(layer)
        shares = first.membership
        for each in others:
            shares = shares @ each.membership
        return shares

    def solve(self, goal: State, *, start: State | None = None) -> Plan:
        """The plan for reaching one state, as a blend of subtasks that the layers above weight.

        Unless the subtasks were learned from experience, it is the optimal plan.

        Args:
            goal: The state to reach.
            start: A state whose path the summary and the plots should show.

        Returns:
            The plan, z = local + F·z_above, where F holds the subtasks' desirabilities.

        Examples:
            >>> hierarchy = lmdp.discover_subtasks(lmdp.hanoi(3), 3)
            >>> hierarchy.solve("333").residual < 1e-12
            True
        """
        return self._plan(goal, start, None)

    def learn(
        self,
        goal: State,
        *,
        steps: int,
        start: State | None = None,
        rate: float | None = None,
        seed: int = 0,
    ) -> Plan:
        """Z-learn only the way from the nearest subgoals to a new goal; the subtasks give the rest.

        Args:
            goal: The state to reach.
            steps: How many moves of the passive walk to learn from.
            start: A state whose path the summary and the plots should show.
            rate: As for `learn`.
            seed: The seed of the walk.

        Returns:
            The learned plan.

        Examples:
            >>> hierarchy = lmdp.discover_subtasks(lmdp.hanoi(3), 3)
            >>> hierarchy.learn("333", steps=2000).path("111")[-1]
            '333'
        """
        check_seed(seed)
        return self._plan(goal, start, steps, seed, rate)

    def fields(self) -> dict[str, Any]:
        layers = range(1, len(self._layers) + 1)
        found = self._metrics() | {"subgoals": [self.subgoals(layer) for layer in layers]}
        if self.plan:
            found |= {"plan": self.plan.fields(), "subtasks_on_path": self._crossed()}
        return dict(plain(found))

    def summary(self) -> Summary:
        facts = in_words(self._metrics()) | {"subtasks": ", ".join(map(str, self.sizes))}
        if self.plan:
            shown = self.plan.summary().facts
            facts |= {k: shown[k] for k in ("residual", "path length", "cost-to-go") if k in shown}
            for layer, crossed in enumerate(self._crossed(), 1):
                facts[f"subtasks on the path, layer {layer}"] = arrows([*map(str, crossed)]) or None
        return Summary("Hierarchy", facts, listings=[listing("Subtasks", self.columns())])

    def to_run(self) -> Run:
        arrays = {
            f"{name}_{k}": getattr(layer, name)
            for k, layer in enumerate(self._layers)
            for name in _ARRAYS
        }
        run = self.plan.to_run() if self.plan else storage.with_world(Run(self.KIND), self.world)
        run = attrs.evolve(run, metrics=self._metrics(), seed=self.settings["seed"])
        parts = {"settings": self.settings, "arrays": arrays, "attachments": self._exports()}
        return storage.extended(run, self.KIND, **parts)

    @classmethod
    def from_run(cls, run: Run) -> Hierarchy:
        plan = Plan.from_run(run) if "z" in run.arrays else None
        layers: list[Layer] = []
        for k in range(len(run.metrics["subtasks"])):
            world = layers[-1].above if layers else storage.stored_world(run)
            layers.append(Layer(world, *(run.arrays[f"{name}_{k}"] for name in _ARRAYS)))
        return cls(layers, {name: run.settings[name] for name in ("steps", "seed")}, plan)

    def _up_to(self, layer: int) -> Sequence[Layer]:
        if layer not in range(1, len(self._layers) + 1):
            raise InputError(f"the layers are numbered from 1 to {len(self._layers)}, not {layer}")
        return self._layers[:layer]

    def _plan(self, goal: State, start: State | None, steps: int | None, *learning: Any) -> Plan:
        (bottom, *higher), end = self._layers, self.world.index(goal)
        if end in bottom.subgoals:
            local = np.where(np.arange(len(self.world)) == end, 0.0, -np.inf)
        else:
            local = until_subgoal(self.world, bottom.subgoals, end, steps, *learning)[:, 0]
        log_z = bottom.blend(local, higher)
        first = None if start is None else self.world.index(start)
        if first is not None and log_z[first] == -np.inf:
            hint = "; learn from more steps" * bool(steps or self.settings["steps"])
            raise InputError(f"no way is known from {quote(start)} to {quote(goal)}{hint}")
        task = Task(np.array([end]), np.zeros(1))
        return Plan(self.world, task, wide.from_log(log_z - log_z[end]), start=first)

    def _crossed(self) -> list[list[int]]:
        """For each layer, the strongest subtasks along the plan's path."""
        route = self.plan.route if self.plan else np.empty(0, int)
        along = (self.membership(k + 1)[route].argmax(axis=1) for k in range(len(self._layers)))
        return [[int(subtask) for subtask, _ in groupby(each)] for each in along]

    def _metrics(self) -> dict[str, Any]:
        steps = {"steps": self.settings["steps"]} if self.settings["steps"] else {}
        return {"states": len(self.world), "subtasks": self.sizes} | steps

    def _tables(self) -> dict[str, Columns]:
        rows, states = [], {"state": list(self.world.states)}
        for layer, count in enumerate(self.sizes, 1):
            strongest = self.membership(layer).argmax(axis=1)
            sizes = np.bincount(strongest, minlength=count).tolist()
            rows += [(layer, k, goal, sizes[k]) for k, goal in enumerate(self.subgoals(layer))]
            states = beside(states, [f"layer_{layer}"], [strongest])
        subtasks = as_columns(["layer", "subtask", "subgoal", "states"], rows)
        return {"subtasks": subtasks, "states": states}


def discover_subtasks(
    world: World,
    subtasks: int | Sequence[int],
    *,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Hierarchy:
    """Find a world's subtasks, and stack multitask layers on them.

    The desirabilities Z of many goals are factorised as Z ≈ D·W, with D and W non-negative. Each
    column of D is a subtask, which ends where it peaks. Those subgoals are the states of the next
    layer, whose moves are the chances of going from one to another under the layer below.

    Args:
        world: A linear world whose step costs are all above 0.
        subtasks: How many subtasks to find, or a falling list with a number for each layer.
        steps: Learn the first layer from this many moves of the passive walk, half to find the
            subtasks and half to learn their policies. By default it is solved exactly.
        seed: The seed of the walk, and of the sample of goals in a large world.
        progress: Called now and then with the share of a stage that is done.

    Returns:
        The layers, which plan and learn for any goal.

    Examples:
        >>> rooms = lmdp.maze("...#...\\n.......\\n...#...")
        >>> strongest = lmdp.discover_subtasks(rooms, 2).membership().argmax(axis=1)
        >>> strongest[:6] == strongest[0]
        array([ True,  True,  True, False, False, False])
    """
    check_type(world, World, "lmdp.read_world")
    world._need_linear("a hierarchy of subtasks")
    check_seed(seed)
    if not len(world.cost) or world.cost.min() <= 0:
        raise InputError("a hierarchy needs moves, and step costs that are all above 0")
    counts = list(subtasks) if isinstance(subtasks, Sequence) else [subtasks]
    for count in counts or [0]:
        check_count("the number of subtasks", count, most=MAX_SUBTASKS)
    if any(below <= above for below, above in pairwise([len(world), *counts])):
        raise InputError(
            f"each layer needs fewer subtasks than the one below, and the first fewer than the "
            f"{len(world):,} states; {counts} does not fall"
        )
    values = len(world) * discovery.basis_size(len(world), counts[0])
    check_limit("the number of states times goals in the basis", values, MAX_VALUES)
    if steps is not None:
        check_count("the number of steps", steps, 2)
    layers, half = list[Layer](), steps and steps // 2
    for count in counts:
        membership, subgoals = discovery.find_subtasks(world, count, half, seed, progress)
        basis = until_subgoal(world, subgoals, None, half, seed + 1, progress=progress)
        layers.append(Layer(world, subgoals, membership, basis))
        world, half = layers[-1].above, None
    return Hierarchy(layers, {"steps": steps, "seed": seed})
