"""Multitask z-learning. After a move from x to y, drawn from a behaviour b, every task does

    z(x) ← (1 − α)·z(x) + α·exp(−cost(x, y))·z(y)·p(y|x)/b(y|x).

So one stream of experience teaches all tasks at once, whichever the learner is pursuing.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from scipy import sparse

from glasswork.core.errors import GlassworkError, InputError, check_limit, quote
from glasswork.core.progress import Progress, silent
from glasswork.core.results import Listing, Summary
from glasswork.core.runs import Run, plain
from glasswork.core.settings import check_type
from glasswork.lmdp.learning import experience, updates
from glasswork.lmdp.numerics import wide
from glasswork.lmdp.numerics.arrays import Floats, Ints, check_count, check_seed, log, real_array
from glasswork.lmdp.planning.composition import Basis
from glasswork.lmdp.worlds import storage
from glasswork.lmdp.worlds.paths import Observed, as_paths
from glasswork.lmdp.worlds.tasks import MAX_VALUES, Goals, Task, Tasks, as_tasks
from glasswork.lmdp.worlds.world import World

if TYPE_CHECKING:
    from jaxtyping import Float, Int

_UPDATES_PER_CALL = 2**21
_LISTED = 30


@attrs.frozen(eq=False, repr=False)
class Learned(Basis):
    """A basis that `learn` found from experience. Its plans and blends are as good as the learning.

    Examples:
        >>> learned = lmdp.learn(lmdp.hanoi(2), ["11", "33"], steps=20_000)
        >>> bool(learned.errors().max() < 0.2)
        True
    """

    KIND = "lmdp.learned"

    visits: Int[np.ndarray, " states"]
    """How often each state was left."""
    settings: Mapping[str, Any]
    _errors: Floats | None = attrs.field(default=None, kw_only=True)  # From `lmdp learn --check`.

    def errors(self) -> Float[np.ndarray, " tasks"]:
        """For each task, the largest |learned − exact| cost-to-go; inf while any is unlearned."""
        exact = wide.to_cost(self._tasks.solve(self.world))
        with np.errstate(invalid="ignore"):  # Where both are inf, they agree.
            return np.nanmax(np.abs(self.cost_to_go - exact), axis=0)

    def summary(self) -> Summary:
        known = np.isfinite(self.cost_to_go).sum(axis=0).tolist()
        rows = [(self.names[k], known[k], self[k].residual) for k in range(min(len(self), _LISTED))]
        facts = {
            "states": len(self.world),
            "states visited": int(np.count_nonzero(self.visits)),
            "tasks": len(self),
            "steps": self.settings["steps"],
        }
        if self._errors is not None:
            facts["largest error in a cost-to-go"] = float(self._errors.max())
        listing = Listing("Tasks", ["task", "states with an estimate", "residual"], rows)
        behind = any(residual == np.inf for *_, residual in rows)
        notes = ["An infinite residual means that some states have no estimate yet."] * behind
        return Summary("Learned basis", facts, listings=[listing], notes=notes)

    def fields(self) -> dict[str, Any]:
        found = super().fields() | {"steps": self.settings["steps"]}
        if self._errors is not None:
            found |= plain({"errors": self._errors, "largest_error": self._errors.max()})
        return found

    def to_run(self) -> Run:
        run = attrs.evolve(super().to_run(), seed=self.settings["seed"])
        arrays = {"visits": self.visits} | (
            {} if self._errors is None else {"errors": self._errors}
        )
        return storage.extended(run, Learned.KIND, settings=self.settings, arrays=arrays)

    @classmethod
    def from_run(cls, run: Run, **more: Any) -> Basis:
        own = {"visits": run.arrays["visits"], "errors": run.arrays.get("errors")}
        return super().from_run(run, **own, settings=run.settings)

    def _repair(self, task: Task, z: wide.Wides) -> wide.Wides:
        return z  # A learner has no exact solution to fall back on.


def learn(
    world: World,
    goals: Goals,
    *,
    steps: int = 1_000_000,
    paths: Observed | None = None,
    behaviour: Any = None,
    features: Any = None,
    rate: float | None = None,
    shared: bool = True,
    seed: int = 0,
    progress: Progress = silent,
) -> Learned:
    """Learn several tasks at once from one stream of moves.

    After a move from x to y, drawn from the behaviour b, every task does

        z(x) ← (1 − α)·z(x) + α·exp(−cost(x, y))·z(y)·p(y|x)/b(y|x).

    Args:
        world: The states and their passive dynamics.
        goals: As for `solve_basis`.
        shared: As for `solve_basis`.
        steps: How many moves to learn from.
        paths: Recorded paths, replayed in order until `steps`. Without them, moves are simulated.
        behaviour: The matrix b that chose the moves, or "passive". By default a simulation is
            passive, and recorded paths are weighted by their own frequencies.
        features: A (states, features) matrix, in which the cost-to-go is then linear. By default
            each state has its own entry in a table.
        rate: A constant α. By default α falls with the visits to a state, and a table is averaged
            over the second half of the steps, which converges to the exact solution.
        seed: The seed of the simulation.
        progress: Called now and then with the share of the steps that is done.

    Returns:
        The learned basis.

    Examples:
        >>> lmdp.learn(lmdp.hanoi(2), ["33"], steps=20_000)["33"].path("11")
        ['11', '21', '23', '33']
    """
    check_type(world, World, "lmdp.read_world")
    world._need_linear("z-learning")
    check_seed(seed)
    tasks = as_tasks(world, goals, shared=shared)
    if (world.cost < 0).any():  # Raises if there is no finite solution to converge to.
        tasks.solve(world)
    if paths is None:
        source = experience.simulated(world, _model(world, tasks, rate).stops(), behaviour, seed)
    else:
        source = experience.recorded(as_paths(world, paths), behaviour)
    z, visits = learn_from(source, world, tasks, steps, rate, features, progress)
    settings = {"steps": steps, "rate": rate, "seed": seed, "recorded": paths is not None}
    return Learned(world, tasks, z, visits, settings | {"tabular": features is None})


def passive_experience(world: World, seed: int, goal: int | None = None) -> experience.Experience:
    """The passive walk, which starts afresh now and then, and at the `goal`."""
    return experience.simulated(world, np.arange(len(world)) == goal, None, seed)


def learn_from(
    source: experience.Experience,
    world: World,
    tasks: Tasks,
    steps: int,
    rate: float | None = None,
    features: Any = None,
    progress: Progress = silent,
) -> tuple[wide.Wides, Ints]:
    """The (states, tasks) array z after `steps` moves, and how often each state was left."""
    check_count("the number of steps", steps)
    if rate is not None and not 1e-12 <= rate <= 1:
        raise InputError(f"the rate must be from 1e-12 to 1, not {rate}")
    model = _model(world, tasks, rate)
    learner = (
        _Table(world, model, source.ratio)
        if features is None
        else _Linear(world, model, source.ratio, features)
    )
    stretch = max(1, _UPDATES_PER_CALL // (len(tasks.names) + 3))
    for late, (begin, end) in enumerate([(0, steps // 2), (steps // 2, steps)]):
        for first in range(begin, end, stretch):
            progress(first / steps, f"step {first:,}")
            learner.update(source.moves(first, min(stretch, end - first)), late=bool(late))
    z = learner.desirability()
    z[tasks.boundary] = np.where(tasks.ends, wide.from_log(tasks.rewards), z[tasks.boundary])
    return z, learner.visits


def _model(world: World, tasks: Tasks, rate: float | None) -> updates.Model:
    """After the boundary's rows come one for all other dead ends, and one for the interior."""
    dead_ends = np.diff(world.passive.indptr) == 0
    row = len(tasks.boundary) + ~dead_ends
    row[tasks.boundary] = np.arange(len(tasks.boundary))
    ends = np.pad(tasks.ends, ((0, 2), (0, 0)))
    ends[row[dead_ends]] = True
    rewards = np.pad(tasks.rewards, ((0, 2), (0, 0)), constant_values=-np.inf)
    return updates.Model(world.sources, world.targets, row, ends, rewards, float(rate or 0))


class _Table:
    """One wide number for each state and task, starting from z = 0."""

    def __init__(self, world: World, model: updates.Model, ratio: Floats) -> None:
        self.model, self.weight = model, wide.from_log(-world.cost, ratio)
        self.z = wide.from_log(model.rewards)[model.row]
        self.total = np.full_like(self.z, wide.ZERO)
        self.visits, self.averaged = np.zeros((2, len(world)), np.int64)

    def update(self, moves: Ints, late: bool) -> None:
        if average := late and not self.model.rate:
            np.add.at(self.averaged, self.model.sources[moves], 1)
        updates.update_table(
            self.model, moves, self.weight, self.visits, self.z, self.total, average
        )

    def desirability(self) -> wide.Wides:
        seen = self.averaged > 0
        total, count = self.total[seen], self.averaged[seen, None]
        self.z[seen] = wide.from_log(wide.BLOCK * total.imag, total.real / count)
        return self.z


class _Linear:
    """v = features·θ for each task, starting from θ = 0."""

    def __init__(self, world: World, model: updates.Model, ratio: Floats, given: Any) -> None:
        matrix = given if sparse.issparse(given) else real_array("the features", given)
        if matrix.ndim != 2 or matrix.shape[0] != len(world):
            raise InputError(f"the features need one row for each of {len(world)} states")
        shape = (model.ends.shape[1], matrix.shape[1])
        check_limit("the number of features times tasks", shape[0] * shape[1], MAX_VALUES)
        self.features = sparse.csr_array(matrix, dtype=np.float64, copy=True)
        self.features.sum_duplicates()
        norms = self.features.multiply(self.features).sum(axis=1)
        needed = ~model.stops()
        for state in np.flatnonzero(~np.isfinite(norms) | (needed & (norms == 0)))[:1]:
            name = quote(world.states.name(state))
            raise InputError(f"the features of the state {name} must be finite and not all zero")
        self.model, self.dead_ends = model, np.diff(world.passive.indptr) == 0
        self.log_weight, self.theta = log(ratio) - world.cost, np.zeros(shape)
        self.visits = np.zeros(len(world), np.int64)

    def update(self, moves: Ints, late: bool) -> None:
        features = (self.features.indptr, self.features.indices, self.features.data)
        updates.update_features(
            self.model, moves, self.log_weight, self.visits, features, self.theta
        )
        if not np.isfinite(self.theta).all():
            raise GlassworkError("learning diverged; try a smaller rate, or more local features")

    def desirability(self) -> wide.Wides:
        z = wide.from_log(-(self.features @ self.theta.T))
        z[self.dead_ends] = wide.ZERO
        return z
