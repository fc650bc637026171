"""The ordinary, discrete-action MDP, as a point of comparison.

    v(x) = min over a of  cost(x, a) + discount·Σ p(y|x, a)·v(y)

The minimum makes this equation non-linear: it is solved by iteration, afresh for every goal.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from scipy import sparse

from glasswork.core.errors import GlassworkError, InputError
from glasswork.core.results import Summary
from glasswork.core.runs import plain
from glasswork.core.settings import check_type
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask, check_count, real_array, reduce_rows
from glasswork.lmdp.worlds.actions import WithActions, action_world
from glasswork.lmdp.worlds.results import Columns, beside, listing
from glasswork.lmdp.worlds.states import States
from glasswork.lmdp.worlds.tasks import Goal, as_task
from glasswork.lmdp.worlds.world import World, steps_to, transition_matrix

if TYPE_CHECKING:
    from jaxtyping import Float, Int


@attrs.frozen(eq=False, repr=False)
class MDP:
    """An MDP with discrete actions. Build it with `from_actions` or `from_world`.

    It has one row for each action of each state, sorted by state. `value_iteration` gives its
    optimal policy, and `solve(mdp.world(), mdp.goal)` its soft-optimal one.

    Examples:
        >>> stay, go = [[1, 0], [0, 1]], [[0.5, 0.5], [0, 1]]
        >>> mdp = lmdp.MDP.from_actions([stay, go], costs=1.0, goal=1)
        >>> lmdp.value_iteration(mdp).actions
        array([ 1, -1])
        >>> round(lmdp.solve(mdp.world(), mdp.goal).cost_from(0), 3)
        2.98
    """

    state: Int[np.ndarray, " rows"]
    action: Int[np.ndarray, " rows"]
    cost: Float[np.ndarray, " rows"]
    transitions: sparse.csr_array
    terminals: Int[np.ndarray, " terminals"]
    rewards: Float[np.ndarray, " terminals"]

    def __repr__(self) -> str:
        return "<MDP of {1:,} states and {0:,} state-action pairs>".format(*self.transitions.shape)

    @classmethod
    def from_actions(cls, transitions: Sequence[Any], costs: Any, goal: Goal | None = None) -> MDP:
        """An MDP from its matrices.

        Args:
            transitions: A (states, states) matrix p(y|x, a) for each action. An empty row means
                that the state lacks that action.
            costs: Anything that broadcasts to (states, actions).
            goal: The terminal states and their rewards, as `solve` takes them.

        Returns:
            The MDP.

        Examples:
            >>> lmdp.MDP.from_actions([np.eye(2), np.eye(2)[::-1]], costs=1.0, goal=1)
            <MDP of 2 states and 2 state-action pairs>
        """
        if not len(transitions):
            raise InputError("an MDP needs at least one action")
        size, count = np.shape(transitions[0])[0], len(transitions)
        checked = [
            transition_matrix(f"action {a}", p, States(size)) for a, p in enumerate(transitions)
        ]
        cost = real_array("the costs", costs)
        fits = cost.ndim <= 2 and all(
            n in (1, m) for n, m in zip(cost.shape[::-1], (count, size), strict=False)
        )
        if not fits or not np.isfinite(cost).all():
            raise InputError(f"the costs must be finite, and fit the shape {(size, count)}")
        state, action = np.divmod(np.arange(size * count), count)
        rows = sparse.vstack(checked, format="csr")[action * size + state]
        task = (np.empty(0, int), np.empty(0)) if goal is None else as_task(World(checked[0]), goal)
        keep = (np.diff(rows.indptr) > 0) & ~np.isin(state, task[0])
        cost = np.broadcast_to(cost, (size, count)).ravel()
        return cls(state[keep], action[keep], cost[keep], rows[keep], *task)

    @classmethod
    def from_world(cls, world: World, goal: Goal) -> MDP:
        """The world with each move as a certain action, numbered by the state that it enters.

        A chance state has one action, which is numbered by the state itself.

        Args:
            world: A world without a discount.
            goal: As for `solve`.

        Returns:
            The MDP, which has no control cost.

        Examples:
            >>> mdp = lmdp.MDP.from_world(lmdp.maze("S.G"), "G")
            >>> mdp.action
            array([1, 0, 2], dtype=int32)
        """
        check_type(world, World, "lmdp.read_world")
        if world.discount < 1:
            raise InputError("give the discount to value_iteration, and a world that has none")
        task = as_task(world, goal)
        keep = ~np.isin(world.sources, task.terminals)
        sources, targets = world.sources[keep], world.targets[keep]
        chance = world.chance[sources]
        first = np.flatnonzero(~chance | (np.diff(sources, prepend=-1) > 0))
        bounds, shares = (
            np.append(first, len(targets)),
            np.where(chance, world.passive.data[keep], 1),
        )
        rows = sparse.csr_array((shares, targets, bounds), (len(first), len(world)))
        cost = reduce_rows(np.add, shares * world.cost[keep], bounds, 0.0)
        return cls(sources[first], np.where(chance, sources, targets)[first], cost, rows, *task)

    @property
    def goal(self) -> dict[int, float]:
        """The reward of each terminal state."""
        return dict(zip(self.terminals.tolist(), self.rewards.tolist(), strict=True))

    def world(self, *, discount: float = 1.0) -> World:
        """The MDP as a world. Action a of state x is the chance state "x:a".

        Args:
            discount: As for `World`.

        Returns:
            A world in which the passive agent picks any of a state's actions.

        Examples:
            >>> mdp = lmdp.MDP.from_world(lmdp.maze("S.G"), "G")
            >>> list(mdp.world().states)
            [0, 1, 2, '0:1', '1:0', '1:2']
        """
        labels, action = np.unique(self.action, return_inverse=True)
        base = States(self.transitions.shape[1])
        states = WithActions(base, self.state, action, list(map(str, labels)))
        return action_world(states, self.transitions, self.cost, discount)


@attrs.frozen(eq=False, repr=False)
class Values:
    """What `value_iteration` finds.

    Examples:
        >>> lmdp.value_iteration(lmdp.MDP.from_world(lmdp.maze("..G"), "G")).fields()
        {'cost_to_go': [2.0, 1.0, 0.0], 'actions': [1, 2, -1], 'sweeps': 3}
    """

    cost_to_go: Float[np.ndarray, " states"]
    actions: Int[np.ndarray, " states"]
    """Each state's best action, or −1 if it has none."""
    sweeps: int

    def __repr__(self) -> str:
        return f"<Values of {len(self.actions):,} states>"

    def __str__(self) -> str:
        facts = {"states": len(self.actions), "sweeps": self.sweeps}
        table = listing("Cost-to-go", self.columns())
        return Summary("Value iteration", facts, listings=[table]).text()

    def fields(self) -> dict[str, Any]:
        """The result as plain data."""
        return dict(plain(attrs.asdict(self)))

    def columns(self) -> Columns:
        """The columns state, cost_to_go and action, ready for `pandas.DataFrame`."""
        values = (range(len(self.actions)), self.cost_to_go, self.actions)
        return beside({}, ["state", "cost_to_go", "action"], values)


def value_iteration(
    mdp: MDP, *, discount: float = 1.0, tolerance: float = 1e-9, max_sweeps: int = 100_000
) -> Values:
    """Solve v(x) = min over a of cost(x, a) + discount·Σ p(y|x, a)·v(y) by iteration.

    Args:
        mdp: The states, actions and goal.
        discount: Above 0 and at most 1. At 1, a state that cannot be sure of reaching a goal has
            an infinite cost-to-go, and a free cycle that beats every way to a goal is refused.
        tolerance: Stop when a sweep changes no cost-to-go by more than this.
        max_sweeps: Raise `GlassworkError` if that has not happened after so many sweeps.

    Returns:
        The cost-to-go and a best action of each state.

    Examples:
        >>> float(lmdp.value_iteration(lmdp.MDP.from_world(lmdp.hanoi(3), "333")).cost_to_go[0])
        7.0
    """
    check_type(mdp, MDP, "lmdp.MDP.from_world")
    if not 0 < discount <= 1 or not tolerance >= 0:
        raise InputError("the discount must be above 0 and at most 1, and the tolerance at least 0")
    check_count("max_sweeps", max_sweeps)
    size = mdp.transitions.shape[1]
    bounds = np.searchsorted(mdp.state, np.arange(size + 1))
    dead = _dead_ends(mdp) if discount == 1 else np.zeros(size, bool)
    v = np.where(dead, np.inf, 0.0)
    v[mdp.terminals] = 0.0 - mdp.rewards
    for sweep in range(1, max_sweeps + 1):
        options = mdp.cost + discount * (mdp.transitions @ v)
        before, v = v, reduce_rows(np.minimum, options, bounds, np.inf)
        v[mdp.terminals], v[dead] = 0.0 - mdp.rewards, np.inf
        with np.errstate(invalid="ignore"):  # inf − inf is no change.
            if not (np.abs(v - before) > tolerance).any():
                best = np.isfinite(options) & (options <= v[mdp.state] + tolerance)
                return Values(v, _policy(mdp, np.flatnonzero(best), discount), sweep)
    raise GlassworkError(f"value iteration had not settled after {max_sweeps:,} sweeps")


def _dead_ends(mdp: MDP) -> Mask:
    """The states from which no policy reaches a goal with certainty."""
    if not (mdp.rewards > -np.inf).any():
        raise InputError("an MDP without a goal needs a discount below 1")
    dead = np.zeros(mdp.transitions.shape[1], bool)
    while True:
        safe = np.flatnonzero(mdp.transitions @ dead == 0)
        before, dead = dead, np.isinf(_steps_to_goals(mdp, safe))
        if np.array_equal(before, dead):
            return dead


def _policy(mdp: MDP, best: Ints, discount: float) -> Ints:
    """Each state's first action among the `best` rows, or −1."""
    best = _towards_goals(mdp, best) if discount == 1 else best
    states, first = np.unique(mdp.state[best], return_index=True)
    actions = np.full(mdp.transitions.shape[1], -1)
    actions[states] = mdp.action[best[first]]
    return actions


def _towards_goals(mdp: MDP, rows: Ints) -> Ints:
    """Those of some best actions that can bring a goal nearer. The others may circle for ever."""
    steps, moves = _steps_to_goals(mdp, rows), mdp.transitions[rows]
    for state in mdp.state[rows][np.isinf(steps[mdp.state[rows]])][:1]:
        raise InputError(
            f"from state {state} it is best to circle for ever at no cost, and reach no goal; give "
            "every cycle a cost, or a discount below 1"
        )
    nearest = reduce_rows(np.minimum, steps[moves.indices], moves.indptr, np.inf)
    return rows[nearest < steps[mdp.state[rows]]]


def _steps_to_goals(mdp: MDP, rows: Ints) -> Floats:
    """From each state, the fewest of these actions that can reach a goal."""
    size, moves = mdp.transitions.shape[1], mdp.transitions[rows].tocoo()
    links = sparse.csr_array((moves.data, (mdp.state[rows][moves.row], moves.col)), (size, size))
    return steps_to(links, mdp.terminals[mdp.rewards > -np.inf])
