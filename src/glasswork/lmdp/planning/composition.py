"""Tasks compose: if exp(r) = Σ w_k·exp(r_k) on a shared boundary, then z = Σ w_k·z_k everywhere.

Adding tasks is thus a soft OR. An AND is no sum of tasks: intersect the goals with a query instead.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
import scipy  # It loads scipy.optimize, which is slow, only on first use.

from glasswork.core.errors import InputError, quote
from glasswork.core.results import Listing, Summary
from glasswork.core.runs import Run, plain
from glasswork.core.settings import check_choice, check_type
from glasswork.lmdp.numerics import wide
from glasswork.lmdp.numerics.arrays import Floats, log, real_array
from glasswork.lmdp.planning.plans import Plan
from glasswork.lmdp.worlds import storage
from glasswork.lmdp.worlds.results import Columns, Tabular, beside
from glasswork.lmdp.worlds.tasks import Goal, Goals, Task, Tasks, as_task, as_tasks
from glasswork.lmdp.worlds.world import World

if TYPE_CHECKING:
    from jaxtyping import Float

_IN_SPAN = 1e-10
_MOST_CANCELLED = 1e-4  # A difference that is a smaller share of its terms has lost its digits.
_LISTED = 30

Weights = Sequence[float] | Floats | Mapping[str, float]
"""One non-negative number for each task, in order or by name."""


@attrs.frozen(eq=False, repr=False)
class Blend(Plan):
    """A plan made of a basis's tasks, z = Σ w_k·z_k. `Basis.blend` and `Basis.mix` make one.

    It is optimal for the rewards that the blend achieves.

    Examples:
        >>> basis = lmdp.solve_basis(lmdp.maze("A...B"), ["A", "B"])
        >>> basis.blend({"A": 0.0, "B": 1.0}).weights.round(3)
        array([1.   , 2.718])
    """

    KIND = "lmdp.blend"

    _log_weights: Floats
    _signs: Floats
    fit_error: float
    """The largest relative miss of the wanted exp(reward); 0 within the basis's span."""

    @property
    def weights(self) -> Float[np.ndarray, " tasks"]:
        """The weight of each task. Past float64's range these read 0 or inf; the plan is exact."""
        with np.errstate(over="ignore"):
            return self._signs * np.exp(self._log_weights)

    def report(self) -> dict[str, Any]:
        return super().report() | {"fit_error": self.fit_error}

    def summary(self) -> Summary:
        return attrs.evolve(super().summary(), title="Plan blended from a basis")

    def to_run(self) -> Run:
        arrays = {"log_weights": self._log_weights, "signs": self._signs}
        return storage.extended(super().to_run(), Blend.KIND, arrays=arrays)

    @classmethod
    def from_run(cls, run: Run, **more: Any) -> Plan:
        weights = {name: run.arrays[name] for name in ("log_weights", "signs")}
        return super().from_run(run, **weights, fit_error=run.metrics["fit_error"])


@attrs.frozen(eq=False, repr=False)
class Basis(Tabular):
    """Plans for several tasks in one world. `solve_basis` makes one.

    `basis[name]` is a task's `Plan`. The one table of `columns` is "cost_to_go".

    Examples:
        >>> basis = lmdp.solve_basis(lmdp.maze("A...B"), ["A", "B"])
        >>> basis.names, basis.cost_to_go.shape, basis["A"].path("2,0")
        (('A', 'B'), (5, 2), ['2,0', '1,0', '0,0'])
    """

    KIND = "lmdp.basis"

    world: World
    _tasks: Tasks
    _z: wide.Wides  # (states, tasks)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} tasks in {self.world!r}>"

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, task: str | int) -> Plan:
        k = self._number(task) if isinstance(task, str) else range(len(self))[task]
        return Plan(self.world, self._tasks.task(k), self._z[:, k].copy())

    @property
    def names(self) -> tuple[str, ...]:
        """The tasks' names, in order."""
        return self._tasks.names

    @cached_property
    def cost_to_go(self) -> Float[np.ndarray, "states tasks"]:
        """v of each state in each task."""
        return wide.to_cost(self._z)

    @cached_property
    def residuals(self) -> Float[np.ndarray, " tasks"]:
        """Each task's relative Bellman residual."""
        return np.array([self[k].residual for k in range(len(self))])

    def mix(self, weights: Weights) -> Blend:
        """The plan whose desirability is Σ weights[k]·z_k.

        Args:
            weights: A number of at least 0 for each task, in order or by name.

        Returns:
            The blended plan.

        Examples:
            >>> basis = lmdp.solve_basis(lmdp.maze("A.S.B"), ["A", "B"])
            >>> round(basis.mix({"A": 3, "B": 1}).end_probability("S", "A"), 3)
            0.75
        """
        self._check_shared()
        given = self._weights("weights", weights)
        return self._combine(log(given), np.sign(given), 0.0)

    def blend(self, goal: Goal) -> Blend:
        """The plan for new terminal rewards, without solving or learning again.

        Boundary states that `goal` leaves out are forbidden. If no weights give the rewards, the
        nearest non-negative ones are used, and `fit_error` says by how much they miss.

        Args:
            goal: Rewards for terminal states of the basis, as `solve` takes them.

        Returns:
            The blended plan, with its weights.

        Examples:
            >>> basis = lmdp.solve_basis(lmdp.maze("A.S.B"), ["A", "B"])
            >>> basis.blend({"A": 0.0, "B": 1.0}).path("S")[-1]
            '4,0'
        """
        self._check_shared()
        task, boundary = as_task(self.world, goal), self._tasks.boundary
        for state in np.setdiff1d(task.terminals, boundary)[:1]:
            raise InputError(
                f"the state {quote(self.world.states.name(state))} ends no task of this basis, so "
                "no blend can reward it; add it to the basis, or use solve"
            )
        wanted = np.full(len(boundary), -np.inf)
        wanted[np.searchsorted(boundary, task.terminals)] = task.rewards
        return self._combine(*_fit(self._tasks.rewards, wanted))

    def summary(self) -> Summary:
        rows = [(self.names[k], self[k].residual) for k in range(min(len(self), _LISTED))]
        facts = {"states": len(self.world), "tasks": len(self)}
        return Summary("Basis", facts, listings=[Listing("Tasks", ["task", "residual"], rows)])

    def fields(self) -> dict[str, Any]:
        named = {"states": len(self.world), "tasks": self.names, "residuals": self.residuals}
        return dict(plain(named | {"residual": max(self.residuals)}))

    def to_run(self) -> Run:
        names, *parts = self._tasks
        arrays = {"z": storage.packed(self._z), **dict(zip(Tasks._fields[1:], parts, strict=True))}
        metrics = {"states": len(self.world), "tasks": len(self)}
        run = Run(Basis.KIND, {}, None, metrics, {"tasks": names}, arrays, self._exports())
        return storage.with_world(run, self.world)

    @classmethod
    def from_run(cls, run: Run, **more: Any) -> Basis:
        tasks = Tasks(tuple(run.data["tasks"]), *(run.arrays[part] for part in Tasks._fields[1:]))
        return cls(storage.stored_world(run), tasks, storage.unpacked(run.arrays["z"]), **more)

    def _tables(self) -> dict[str, Columns]:
        states = {"state": list(self.world.states)}
        return {"cost_to_go": beside(states, self.names, self.cost_to_go.T)}

    def _number(self, task: str | int) -> int:
        """A task's position, from its name or its position."""
        if isinstance(task, int | np.integer) and -len(self) <= task < len(self):
            return int(task) % len(self)
        check_choice("task", task, self.names)
        return self.names.index(task)

    def _weights(self, what: str, given: Weights) -> Floats:
        if isinstance(given, Mapping):
            by_position = {self._number(str(name)): value for name, value in given.items()}
            given = [by_position.get(k, 0.0) for k in range(len(self))]
        values = real_array(f"the {what}", given)
        if values.shape != (len(self),):
            raise InputError(f"the {what} must have one number for each of {len(self)} tasks")
        if not (np.isfinite(values).all() and values.min() >= 0 and values.max() > 0):
            raise InputError(f"the {what} must be finite, not negative and not all zero")
        return values

    def _check_shared(self) -> None:
        self.world._need_linear("blending tasks")
        if not self._tasks.ends.all():
            raise InputError("tasks compose only over one boundary; build them with shared=True")

    def _combine(self, log_weights: Floats, signs: Floats, fit_error: float) -> Blend:
        def total(sign: float) -> wide.Wides:
            chosen = wide.from_log(np.where(signs == sign, log_weights, -np.inf))
            return wide.weighted_sums(self._z, chosen)

        z, boundary, cancelled = total(1.0), self._tasks.boundary, False
        if (signs < 0).any():
            z, cancelled = _difference(z, total(-1.0))
        task = Task(boundary, -wide.to_cost(z[boundary]))
        z = self._repair(task, z) if cancelled else z
        return Blend(self.world, task, z, log_weights, signs, fit_error)

    def _repair(self, task: Task, z: wide.Wides) -> wide.Wides:
        """Replace a z whose digits were lost in a subtraction."""
        return self.world._desirability(*task)


def _difference(a: wide.Wides, b: wide.Wides) -> tuple[wide.Wides, bool]:
    """a − b, or zero where only rounding error is left; and whether any entry lost its digits."""
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        kept = np.nan_to_num(1 - b.real / a.real * np.exp(wide.BLOCK * (b.imag - a.imag)), nan=1.0)
    kept[kept < _IN_SPAN] = 0.0
    return wide.from_log(wide.BLOCK * a.imag, a.real * kept), kept.min() < _MOST_CANCELLED


def _fit(rewards: Floats, wanted: Floats) -> tuple[Floats, Floats, float]:
    """Log weights, signs and error of Σ w_k·exp(rewards[:, k]) ≈ exp(wanted).

    Each boundary state's miss counts relative to its own target, and a forbidden state's relative
    to the least target. Rows and columns are scaled in logarithms, so rewards may be far apart.
    """
    target = np.isfinite(wanted).astype(float)
    relative = rewards - np.where(target, wanted, wanted[target > 0].min())[:, None]
    scale = relative.max(axis=0)
    design = np.exp(relative - scale)
    weights = scipy.optimize.nnls(design, target, maxiter=30 * len(scale))[0]
    if np.abs(design @ weights - target).max() > _IN_SPAN:
        signed = np.linalg.lstsq(design, target)[0]
        if np.abs(design @ signed - target).max() <= _IN_SPAN:
            weights = signed
    if not weights.any():
        raise InputError("no blend of these tasks comes near the rewards; use solve")
    error = float(np.abs(design @ weights - target).max())
    return log(np.abs(weights)) - scale, np.sign(weights), error


def solve_basis(world: World, goals: Goals, *, shared: bool = True) -> Basis:
    """Solve several tasks with one factorisation.

    Args:
        world: The passive dynamics and the step costs.
        goals: A goal for each task, as `solve` takes it: in a list, or by the task's name.
        shared: Whether the terminals of every task end all tasks, as blending needs. Otherwise a
            task's paths may pass through the goals of the others.

    Returns:
        The tasks' plans. In a linear world they blend: exp(r) = Σ w_k·exp(r_k) has z = Σ w_k·z_k.

    Examples:
        >>> basis = lmdp.solve_basis(lmdp.maze("A...B"), ["A", "B"])
        >>> basis.blend({"A": 0.0, "B": 5.0}).path("2,0")
        ['2,0', '3,0', '4,0']
    """
    check_type(world, World, "lmdp.read_world")
    tasks = as_tasks(world, goals, shared=shared)
    return Basis(world, tasks, tasks.solve(world))
