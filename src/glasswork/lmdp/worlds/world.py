"""A world: its states, what happens when nobody acts, and what each move costs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.settings import check_not_path
from glasswork.lmdp.numerics import chance as nonlinear
from glasswork.lmdp.numerics import sweeps, wide
from glasswork.lmdp.numerics.arrays import (
    Floats,
    Ints,
    Mask,
    log_sum_rows,
    real_array,
    reduce_rows,
    rows_of,
)
from glasswork.lmdp.numerics.elimination import Diverges, Factors
from glasswork.lmdp.numerics.ordering import MAX_FILL, Pattern, analyse
from glasswork.lmdp.numerics.wide import Wides
from glasswork.lmdp.worlds import queries
from glasswork.lmdp.worlds.states import Name, Named, State, States

if TYPE_CHECKING:
    from jaxtyping import Bool, Float, Int

MAX_STATES = 5_000_000
MAX_MOVES = 40_000_000
MAX_MAGNITUDE = 1e100
ROW_TOLERANCE = 1e-6  # Wide enough for rows that were normalised in float32.


class Unbounded(InputError):
    """The cost-to-go of `state` is −inf, because a cycle through it gains more than it costs."""

    def __init__(self, states: States, state: int) -> None:
        super().__init__(
            "no finite solution exists: negative costs make it pay to circle through the state "
            f"{quote(states.name(state))} for ever. For rewards without end, give a "
            "discount below 1 (--discount)"
        )
        self.state = state

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


class World:
    """The passive dynamics and step costs of a linearly solvable MDP (Todorov, 2009).

    An agent may replace the passive dynamics p(·|x) with any policy u(·|x), and pays the step cost
    plus KL(u‖p). At a chance state it cannot, and u = p. A world never changes. It keeps the
    factorisation from its first solve for all later ones.

    Args:
        passive: A square matrix whose row x is p(·|x). A row sums to one, or is empty for a state
            with no way out. Duplicate entries add up.
        step_cost: One number, one for each state, or a matrix with one for each move.
        names: A name for each state. By default states go by their numbers.
        chance: The states whose moves the agent cannot influence, as a list or a boolean mask.
        discount: What the future is multiplied by at each step, above 0 and at most 1. A choice
            that enters a chance state, and the outcome that follows, count as one step.

    Examples:
        >>> world = lmdp.World([[0.5, 0.5], [0.0, 1.0]], step_cost=2.0, names=["here", "there"])
        >>> world.index("there")
        1
    """

    def __init__(
        self,
        passive: Any,
        step_cost: Any = 1.0,
        *,
        names: Sequence[Name] | States | None = None,
        chance: Iterable[State] = (),
        discount: float = 1.0,
    ) -> None:
        check_not_path(passive, "a matrix", "lmdp.read_world")
        if not (isinstance(discount, Real) and 0 < discount <= 1):
            raise InputError(f"the discount must be above 0 and at most 1, not {discount!r}")
        entries = _entries("the passive dynamics", passive)
        size = entries.shape[0]
        if names is None:
            names = States(size)
        self.states: States = names if isinstance(names, States) else Named(names)
        if len(self.states) != size:
            raise InputError(f"there are {len(self.states)} names for {size} states")
        self.passive: sparse.csr_array = _stochastic(entries, self.states, "probability")
        self.sources: Int[np.ndarray, " moves"] = rows_of(self.passive.indptr)
        """The state that each move leaves. Moves are in the order of `passive.data`."""
        self.targets: Int[np.ndarray, " moves"] = self.passive.indices
        """The state that each move enters."""
        self.cost: Float[np.ndarray, " moves"] = self._costs(step_cost)
        """What each move costs."""
        self.chance: Bool[np.ndarray, " states"] = self._chance(chance)
        """Whether each state is a chance state."""
        self.discount: float = float(discount)
        for array in (self.passive.data, self.sources, self.targets, self.cost, self.chance):
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        chance = f" ({count:,} of chance)" if (count := self.chance.sum()) else ""
        return f"<World of {len(self):,} states{chance} and {len(self.cost):,} moves>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_factors"}

    @cached_property
    def linear(self) -> bool:
        """Whether the Bellman equation is linear: there is no discount, and no chance state."""
        return self.discount == 1 and not self.chance.any()

    def index(self, state: State) -> int:
        """The position of a state in every array and matrix.

        Args:
            state: A name, a position, or on a grid (x, y) or a letter.

        Returns:
            The position, from 0.

        Examples:
            >>> world = lmdp.maze("A.B")
            >>> world.index("B"), world.index((1, 0))
            (2, 1)
        """
        return self.states.index(state)

    def where(self, query: str) -> queries.Region:
        """The states that satisfy a query, such as "A or B" or "medium disc on peg 2".

        Args:
            query: States and conditions, joined by `and`, `or`, `not` and brackets.

        Returns:
            The region, which can serve as a goal.

        Examples:
            >>> world = lmdp.maze("A.B")
            >>> list(world.where("not A"))
            ['1,0', '2,0']
        """
        return queries.select(self.states, query)

    def matrix(self, values: Float[np.ndarray, " moves"]) -> sparse.csr_array:
        """A new sparse matrix that holds one value for each move.

        Args:
            values: In the order of `sources` and `targets`.

        Returns:
            A (states, states) matrix.

        Examples:
            >>> world = lmdp.maze("A.B")
            >>> world.matrix(world.cost).toarray()[1]
            array([1., 0., 1.])
        """
        layout = (values, self.targets, self.passive.indptr)
        return sparse.csr_array(layout, self.passive.shape, copy=True)

    def _find_moves(
        self, sources: Int[np.ndarray, " pairs"], targets: Int[np.ndarray, " pairs"]
    ) -> Int[np.ndarray, " pairs"]:
        """The position of each move in `passive.data`, or -1 where there is no such move."""
        known = np.append(self.sources.astype(np.int64) * len(self) + self.targets, len(self) ** 2)
        wanted = sources.astype(np.int64) * len(self) + targets
        found = np.searchsorted(known, wanted)
        return np.where(known[found] == wanted, found, -1)

    def _describe_move(self, move: int) -> str:
        """A move in words, for messages."""
        ends = (self.states.name(end[move]) for end in (self.sources, self.targets))
        return "the move from {} to {}".format(*map(quote, ends))

    def _need_linear(self, what: str) -> None:
        """Refuse a world that is not `linear`. `what` is the subject of the message."""
        if self.linear:
            return
        cause = f"a discount of {self.discount:g}, which raises each z to a power"
        if self.chance.any():
            first = quote(self.states.name(int(self.chance.argmax())))
            cause = f"chance states, such as {first}, where v is averaged and not z"
        raise InputError(
            f"{what} needs a Bellman equation that is linear in z = exp(−v), but this world has "
            f"{cause}; `solve` finds the plan for any one task"
        )

    @cached_property
    def _discounts(self) -> Floats:
        """The discount on what follows each move."""
        instant = self.chance[self.targets] & ~self.chance[self.sources]
        return np.where(instant, 1.0, self.discount)

    @cached_property
    def _observable(self) -> World:
        """The world of the steps that paths record, each of which is an action and its outcome."""
        if self.states._observable is self.states:
            return self
        steps = sparse.diags_array(1.0 * ~self.chance) @ self.passive @ self.passive
        return World(steps, 0.0, names=self.states) if self.chance.any() else self

    @property
    def _moves(self) -> nonlinear.Moves:
        layout = (self.passive.indptr, self.targets, self.passive.data)
        return nonlinear.Moves(*layout, self.cost, self._discounts, self.chance)

    def _desirability(self, terminals: Ints, rewards: Floats) -> Wides:
        """z = exp(−cost-to-go) of every state."""
        try:
            if self.linear:
                return self._linear_desirability(terminals, rewards)
            return wide.from_log(-nonlinear.cost_to_go(self._moves, terminals, rewards))
        except Diverges as error:
            raise Unbounded(self.states, error.args[0]) from None

    def _linear_desirability(self, terminals: Ints, rewards: Floats) -> Wides:
        if self._swept:
            z = sweeps.iterate(self.passive, self.cost, terminals, rewards)
            if z is not None:
                return z
        if self._factors.signed:  # A negative-cost cycle does no harm if it cannot reach a goal.
            moves = self.matrix(~np.isin(self.sources, terminals))
            idle = ~reaching(moves, terminals[rewards > -np.inf])
            idle[terminals] = False
            terminals = np.append(terminals, np.flatnonzero(idle))
            rewards = np.append(rewards, np.full(idle.sum(), -np.inf))
        return self._factors.solve(terminals, rewards)

    @property
    def _log_weights(self) -> Floats:
        """log p(y|x) − cost(x, y) for each move."""
        return np.log(self.passive.data) - self.cost

    def _with(self, *, passive: Floats | None = None, cost: Floats | None = None) -> World:
        """A linear world's moves, with other positive probabilities or other costs."""
        other = World(
            self.passive if passive is None else self.matrix(passive),
            self.matrix(self.cost if cost is None else cost),
            names=self.states,
        )
        if not self._swept:
            other._pattern = self._pattern
        return other

    @cached_property
    def _swept(self) -> bool:
        unfactored = sweeps.is_expander(self.passive) or self._pattern is None
        return unfactored and sweeps.will_converge(self.cost)

    @cached_property
    def _pattern(self) -> Pattern | None:
        return analyse(self.passive)

    @cached_property
    def _factors(self) -> Factors:
        if self._pattern is None:
            raise InputError(
                f"this world is too densely connected: its factors would pass the limit of "
                f"{MAX_FILL:,} entries. Solving it without them needs higher step costs: none "
                f"negative, and a mean of at least {sweeps.LEAST_MEAN_COST}"
            )
        return Factors(self._pattern, self.passive, self.cost)

    def _chance(self, given: Iterable[State]) -> Mask:
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError(f"give the chance states as a list, not as {quote(given)}")
        listed: Any = given if isinstance(given, np.ndarray) else list(given)
        if len(listed) == len(self) and all(isinstance(s, bool | np.bool_) for s in listed[:2]):
            return np.array(listed, bool)
        mask = np.zeros(len(self), bool)
        mask[[self.index(state) for state in listed]] = True
        return mask

    def _costs(self, given: Any) -> Floats:
        if sparse.issparse(given) or np.ndim(given) == 2:
            matrix = _entries("the step costs", given).tocsr()
            if matrix.shape != self.passive.shape:
                raise InputError(f"the step costs have shape {matrix.shape}, not that of the world")
            cost = matrix[self.sources, self.targets] if len(self.sources) else np.empty(0)
        elif (values := real_array("the step costs", given)).shape in ((), (len(self),)):
            cost = np.broadcast_to(values, len(self))[self.sources]
        else:
            raise InputError(f"there are {values.size} step costs for {len(self)} states")
        for move in np.flatnonzero(~(np.abs(cost) <= MAX_MAGNITUDE))[:1]:
            raise InputError(
                f"{self._describe_move(move)} costs {cost[move]}; a cost must be a finite number "
                f"within ±{MAX_MAGNITUDE:g}"
            )
        return cost


def weighted_world(size: int, sources: Ints, targets: Ints, log_weights: Floats) -> World:
    """A world in which p(y|x)·exp(−cost(x, y)) is a given weight, however small.

    Its passive dynamics are proportional to the weights, as far as float64 allows.
    """
    kept = np.flatnonzero(log_weights > -np.inf)
    kept = kept[np.argsort(sources[kept], kind="stable")]
    where, logs = (sources[kept], targets[kept]), log_weights[kept]
    totals = log_sum_rows(logs, np.searchsorted(where[0], np.arange(size + 1)))[where[0]]
    shares = np.maximum(logs - totals, -500.0)
    passive, cost = (np.exp(shares), shares - logs)
    return World(*(sparse.coo_array((data, where), (size, size)) for data in (passive, cost)))


def log_solve(rows: Ints, columns: Ints, log_weights: Floats, log_b: Floats) -> Floats:
    """log z for z = M·z + b, given M's entries. b is taken as a move to one more state."""
    size = len(log_b)
    sources, targets = np.append(rows, np.arange(size)), np.append(columns, np.full(size, size))
    world = weighted_world(size + 1, sources, targets, np.append(log_weights, log_b))
    return -wide.to_cost(world._desirability(np.array([size]), np.zeros(1))[:size])


def reaching(moves: sparse.csr_array, goals: Ints) -> Mask:
    """The states from which the non-zero entries of `moves` lead to a goal."""
    return np.isfinite(steps_to(moves, goals))


def steps_to(moves: sparse.csr_array, goals: Ints) -> Floats:
    """The fewest of those entries that lead from each state to a goal, or inf."""
    if not len(goals):
        return np.full(moves.shape[0], np.inf)
    back = (moves != 0).T.tocsr()
    # In SciPy 1.14, csgraph takes only 32-bit indices.
    back.indices, back.indptr = back.indices.astype(np.int32), back.indptr.astype(np.int32)
    return np.asarray(csgraph.dijkstra(back, indices=goals, unweighted=True, min_only=True))


def transition_matrix(what: str, matrix: Any, states: States) -> sparse.csr_array:
    """A user's matrix of probabilities over `states`, checked as the passive dynamics are."""
    entries = _entries(what, matrix)
    if entries.shape[0] != len(states):
        raise InputError(f"{what} has {entries.shape[0]} rows for {len(states)} states")
    return _stochastic(entries, states, f"probability under {what}")


def _entries(what: str, matrix: Any) -> sparse.coo_array:
    if not sparse.issparse(matrix):
        matrix = real_array(what, matrix)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.shape[0]:
        raise InputError(f"{what} must be a square matrix, not one of shape {matrix.shape}")
    check_limit("the number of states", matrix.shape[0], MAX_STATES)
    check_limit("the number of moves", matrix.size, MAX_MOVES)
    entries = sparse.coo_array(matrix)
    rows, columns = (axis.astype(np.int32) for axis in entries.coords)
    return sparse.coo_array((real_array(what, entries.data), (rows, columns)), entries.shape)


def _stochastic(entries: sparse.coo_array, states: States, what: str) -> sparse.csr_array:
    for bad in np.flatnonzero(~np.isfinite(entries.data) | (entries.data < 0))[:1]:
        source, target = (quote(states.name(axis[bad])) for axis in entries.coords)
        raise InputError(
            f"the move from state {source} to {target} has the {what} {entries.data[bad]}; "
            "it must be finite and not negative"
        )
    matrix = entries.tocsr()
    matrix.eliminate_zeros()
    sums = reduce_rows(np.add, matrix.data, matrix.indptr, 1.0)
    for row in np.flatnonzero(np.abs(sums - 1) > ROW_TOLERANCE)[:1]:
        raise InputError(
            f"the row of state {quote(states.name(row))} sums to {sums[row]:.9g}, not to one; "
            f"row x must hold each next state's {what}"
        )
    sums[np.abs(sums - 1) < 1e-14] = 1.0  # A stored world then loads bit for bit.
    matrix.data /= np.repeat(sums, np.diff(matrix.indptr))
    return matrix
