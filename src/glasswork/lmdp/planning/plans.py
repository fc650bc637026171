"""Actions from physics and desires.

With the desirability z = exp(−v), the Bellman equation is linear:

    z(x) = Σ p(y|x)·exp(−cost(x, y))·z(y),        z = exp(reward) at terminal states,

and the optimal policy u(y|x) is proportional to the terms of that sum (Todorov, 2009). With chance
states or a discount the equation is not linear, and `numerics.chance` solves it.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from glasswork.core.errors import InputError, quote
from glasswork.core.results import Summary
from glasswork.core.runs import Run, plain
from glasswork.core.settings import check_type
from glasswork.lmdp.numerics import wide
from glasswork.lmdp.numerics.arrays import Floats, Ints, check_count, check_seed
from glasswork.lmdp.planning import bellman
from glasswork.lmdp.planning.sampling import MAX_SAMPLED, sample_paths
from glasswork.lmdp.planning.search import Route, best_first
from glasswork.lmdp.worlds import storage
from glasswork.lmdp.worlds.paths import Observed, Paths, as_paths
from glasswork.lmdp.worlds.results import Columns, Tabular, arrows, as_columns, in_words, listing
from glasswork.lmdp.worlds.states import Name, State
from glasswork.lmdp.worlds.tasks import Goal, Task, as_task
from glasswork.lmdp.worlds.world import World

if TYPE_CHECKING:
    from jaxtyping import Float, Int

_SHOWN = 20


@attrs.frozen(eq=False, repr=False)
class Plan(Tabular):
    """How to act for one task, from every state. `solve` makes one.

    Arrays and matrices are in state order. The tables of `columns` are "cost_to_go", "policy",
    and, where the plan has them, "path" and "samples".

    Examples:
        >>> plan = lmdp.solve(lmdp.maze("S..G"), "G")
        >>> plan.path("S"), round(plan.cost_from("S"), 3)
        (['0,0', '1,0', '2,0', '3,0'], 4.279)
    """

    KIND = "lmdp.plan"

    world: World
    _task: Task
    _z: wide.Wides
    start: int | None = attrs.field(default=None, kw_only=True)
    """The position of the state whose path the summary and the plots show."""
    samples: Paths | None = attrs.field(default=None, kw_only=True)
    """Paths that are reported and stored with the plan; `lmdp solve --samples` draws them."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.world!r}>"

    @cached_property
    def cost_to_go(self) -> Float[np.ndarray, " states"]:
        """v: −reward at terminals, inf where no goal is sure, and −inf where it is unbounded."""
        costs = wide.to_cost(self._z)
        costs[self._task.terminals] = 0.0 - self._task.rewards
        return costs

    @cached_property
    def policy(self) -> sparse.csr_array:
        """Row x is u(·|x). It is empty at terminals, and where the cost-to-go is not finite."""
        policy = self.world.matrix(np.exp(self._log_policy))
        policy.eliminate_zeros()
        return policy

    @cached_property
    def residual(self) -> float:
        """The largest |v − Bellman backup of v| / max(1, |v|), worked out from `cost_to_go`."""
        return bellman.residual(self.world, self._task, self.cost_to_go)

    def cost_from(self, state: State) -> float:
        """The cost-to-go of one state.

        Args:
            state: Any state.

        Returns:
            v(state), which is inf if no goal is sure from there.

        Examples:
            >>> plan = lmdp.solve(lmdp.maze("S.G"), "G")
            >>> plan.cost_from("G")
            0.0
        """
        return float(self.cost_to_go[self.world.index(state)])

    def path(self, start: State) -> list[Name]:
        """The most probable whole path to a goal, which need not take each most probable step.

        Args:
            start: The first state.

        Returns:
            The states' names, from the start to a goal.

        Examples:
            >>> plan = lmdp.solve(lmdp.maze("S.G"), "G")
            >>> plan.path("S")
            ['0,0', '1,0', '2,0']
        """
        return [self.world.states.name(state) for state in self._route(self.world.index(start))]

    def path_length(self, start: State) -> float:
        """The length of `path(start)`: a distance on a grid, and elsewhere a number of moves.

        Args:
            start: The first state.

        Returns:
            The length.

        Examples:
            >>> plan = lmdp.solve(lmdp.maze("S.G"), "G")
            >>> plan.path_length("S")
            2.0
        """
        return self.world.states._length(self._route(self.world.index(start)))

    def end_probability(self, start: State, goal: Goal) -> float:
        """The probability that the policy, followed from `start`, ends in the states of `goal`.

        Args:
            start: The first state.
            goal: Some of the task's terminal states, as `solve` takes them.

        Returns:
            The exact probability.

        Examples:
            >>> plan = lmdp.solve(lmdp.maze("A.S.B"), ["A", "B"])
            >>> round(plan.end_probability("S", "A"), 6)
            0.5
        """
        wanted = np.intersect1d(as_task(self.world, goal).terminals, self._task.terminals)
        if not len(wanted):
            raise InputError(f"no episode ends at {quote(goal)}: it is not a terminal of the task")
        return self._end_probability(self._check_start(self.world.index(start)), wanted)

    def sample(
        self, start: State, count: int = 1, *, seed: int = 0, max_steps: int | None = None
    ) -> Paths:
        """Draw `count` paths from the policy. Each ends at a goal, or after `max_steps`.

        Args:
            start: The first state.
            count: How many paths.
            seed: The random seed.
            max_steps: Where to cut a path. By default none is cut.

        Returns:
            The paths.

        Examples:
            >>> plan = lmdp.solve(lmdp.maze("S.G"), "G")
            >>> plan.sample("S", 5, max_steps=1)
            <5 paths with 5 steps>
        """
        limit = 2 * MAX_SAMPLED if max_steps is None else max_steps
        check_count("the number of paths", count, most=MAX_SAMPLED)
        check_seed(seed)
        check_count("max_steps", limit)
        first = self._check_start(self.world.index(start))
        world = self.world._observable
        return sample_paths(world, np.exp(self._log_steps), first, count, limit, seed)

    def search(self, start: State, *, budget: int = 1000) -> Route:
        """Look ahead through at most `budget` states, by A* with `cost_to_go` as the heuristic.

        Args:
            start: The first state.
            budget: The most states to expand.

        Returns:
            The best path that was found, and whether it reaches a goal.

        Examples:
            >>> plan = lmdp.solve(lmdp.maze("S.G"), "G")
            >>> plan.search("S", budget=1).reached
            False
        """
        self.world._need_linear("searching for a route")
        check_count("the budget", budget)
        return best_first(self.world, self._task, self.cost_to_go, self.world.index(start), budget)

    def log_likelihood(self, paths: Observed) -> float:
        """The log probability that the policy takes the paths' steps, given their starts.

        Args:
            paths: Observed episodes.

        Returns:
            Σ log u(y|x) over their steps.

        Examples:
            >>> plan = lmdp.solve(lmdp.maze("S.G"), "G")
            >>> round(plan.log_likelihood([["S", "1,0", "G"]]), 3)
            -0.07
        """
        return float(self._log_steps[as_paths(self.world, paths).moves].sum())

    def report(self) -> dict[str, Any]:
        """The headline numbers, with the path from `start` if there is one."""
        world, (terminals, rewards) = self.world, self._task
        shown = len(world.states._observable)
        lost = np.isposinf(self.cost_to_go)
        lost[terminals] = False
        fields: dict[str, Any] = {
            "states": shown,
            "terminals": int((rewards < np.inf).sum()),
            "unreachable": int(lost[:shown].sum()),
            "residual": self.residual,
        }
        if world.chance.any():
            fields["chance_states"] = int(world.chance.sum())
        if world.discount < 1:
            fields["discount"] = world.discount
        if unbounded := int((rewards == np.inf).sum()):
            fields["unbounded"] = unbounded
        if self.samples:
            fields["mean_sampled_steps"] = len(self.samples.departures) / len(self.samples)
        if self.start is not None:
            fields["cost_to_go"] = float(self.cost_to_go[self.start])
        if len(self.route):
            fields["path_length"] = world.states._length(self.route)
            fields["path"] = [world.states.name(state) for state in self.route]
        return fields

    def fields(self) -> dict[str, Any]:
        more: dict[str, Any] = {"samples": list(self.samples)} if self.samples else {}
        if self._endings:
            more["end_probabilities"] = self._endings
        return dict(plain(self.report() | more))

    @cached_property
    def route(self) -> Int[np.ndarray, " steps"]:
        """The positions of the states on the path from `start`; empty without such a path."""
        if self.start is None:
            return np.empty(0, np.int64)
        return self._route(self.start, required=self.world.discount == 1)

    @property
    def goals(self) -> Int[np.ndarray, " goals"]:
        """The positions of the terminal states that are not forbidden."""
        return self._task.terminals[np.isfinite(self._task.rewards)]

    def summary(self) -> Summary:
        facts, listings = in_words(self.report()), []
        if path := list(map(str, facts.pop("path", []))):
            facts["most probable path"] = arrows(path)
        if self.start is None and facts["states"] <= _SHOWN:
            rows = zip(self.world.states._observable, self.cost_to_go, strict=False)
            listings.append(listing("Cost-to-go", as_columns(["state", "cost-to-go"], rows)))
        if self._endings:
            ends = as_columns(["state", "probability"], self._endings.items())
            listings.append(listing("Where episodes end", ends))
        note = "Unbounded states can reach a negative-cost cycle, so their cost-to-go is -inf."
        return Summary("Plan", facts, listings=listings, notes=[note] * ("unbounded" in facts))

    def to_run(self) -> Run:
        metrics = self.report()
        metrics.pop("path", None)
        arrays = {"z": storage.packed(self._z), **self._task._asdict()}
        settings = {"start": None if self.start is None else self.world.states.name(self.start)}
        run = Run(
            Plan.KIND, settings, None, metrics, {"start": self.start}, arrays, self._exports()
        )
        if self.samples:
            run = storage.with_paths(run, self.samples)
        return storage.with_world(run, self.world)

    @classmethod
    def from_run(cls, run: Run, **more: Any) -> Plan:
        task = Task(run.arrays["terminals"], run.arrays["rewards"])
        world, z = storage.stored_world(run), storage.unpacked(run.arrays["z"])
        samples = storage.stored_paths(run, world) if "episodes" in run.data else None
        return cls(world, task, z, start=run.data["start"], samples=samples, **more)

    def _tables(self) -> dict[str, Columns]:
        names, moves = list(self.world.states), self.policy.tocoo()
        sources, targets = ([names[state] for state in axis.tolist()] for axis in moves.coords)
        tables: dict[str, Columns] = {
            "cost_to_go": {"state": names, "cost_to_go": self.cost_to_go.tolist()},
            "policy": {"from": sources, "to": targets, "probability": moves.data.tolist()},
        }
        if len(self.route):
            tables["path"] = as_columns(["step", "state"], enumerate(names[s] for s in self.route))
        return tables | ({"samples": self.samples.columns()} if self.samples else {})

    @cached_property
    def _log_policy(self) -> Floats:
        """log u for each move."""
        return bellman.log_policy(self.world, self._task, self._z)

    @cached_property
    def _log_steps(self) -> Floats:
        """The log probability of each step that paths can record, whichever action made it."""
        steps = self.world._observable
        if steps is self.world:
            return self._log_policy
        return bellman.log_two_moves(self.world, self._log_policy)

    @cached_property
    def _endings(self) -> dict[Name, float]:
        """Where chance has a say, how likely each of a few goals is from `start`."""
        if self.start is None or self.world.linear or not 1 < len(self.goals) <= _SHOWN:
            return {}
        name = self.world.states.name
        return {name(g): self._end_probability(self.start, np.array([g])) for g in self.goals}

    @cached_property
    def _followed(self) -> World:
        """The world whose passive walk is this policy, and whose z is thus a probability."""
        return World(self.world._observable.matrix(np.exp(self._log_steps)), 0.0)

    def _end_probability(self, start: int, wanted: Ints) -> float:
        z = self._followed._desirability(wanted, np.zeros(len(wanted)))
        return float(np.exp(-wide.to_cost(z[start : start + 1])[0]))

    def _check_start(self, start: int) -> int:
        if np.isinf(self.cost_to_go[start]):
            raise self._stranded(start)
        return start

    def _stranded(self, start: int) -> InputError:
        name = quote(self.world.states.name(start))
        if self.cost_to_go[start] == -np.inf:
            return InputError(
                f"no finite solution exists from {name}: it can reach a negative-cost cycle"
            )
        if self.world.chance.any() and self.cost_to_go[start] == np.inf:
            return InputError(
                f"no goal can be reached for certain from {name}: chance may lead to a dead end or "
                "a forbidden state. Make each such state a goal, with a finite reward"
            )
        return InputError(f"no goal can be reached from {name}")

    def _route(self, start: int, *, required: bool = True) -> Ints:
        surprise = np.maximum(-self._log_steps, 1e-300)  # 0 would be no edge.
        graph = self.world._observable.matrix(surprise)
        distance, before = csgraph.dijkstra(graph, indices=start, return_predecessors=True)
        if np.isinf(distance[self.goals]).all():
            if required:
                raise self._stranded(start)
            return np.empty(0, np.int64)
        route = [self.goals[np.argmin(distance[self.goals])]]
        while route[-1] != start:
            route.append(before[route[-1]])
        return np.array(route[::-1])


def solve(world: World, goal: Goal, *, start: State | None = None) -> Plan:
    """The optimal plan for a goal.

    It minimises the expected sum of step costs and KL(u‖p), less the terminal reward:

        v(x) = −log Σ p(y|x)·exp(−cost(x, y) − γ·v(y))      where the agent chooses,
        v(x) = Σ p(y|x)·(cost(x, y) + γ·v(y))               at a chance state.

    In a linear world, later goals reuse this one's factorisation.

    Args:
        world: The passive dynamics and the step costs.
        goal: A mapping from terminal states to their rewards. A key may be a query, and a state,
            a query or a list of them stands for rewards of 0. With a discount it may be empty.
        start: A state whose path the summary and the plots should show. It must reach a goal.
            With a start, a negative-cost cycle is no error unless the start can reach it.

    Returns:
        The cost-to-go and the policy for every state.

    Examples:
        >>> lmdp.solve(lmdp.hanoi(2), "all on peg 3").path("11")
        ['11', '21', '23', '33']
    """
    check_type(world, World, "lmdp.read_world")
    first = None if start is None else world.index(start)
    plan = Plan(world, *bellman.solve_from(world, as_task(world, goal), first), start=first)
    if first is not None:
        plan._check_start(first)
    return plan
