"""Two agents in one world: an actor with a goal, and a partner who cares how it fares."""

from collections.abc import Iterator, Sequence, Sized

import numpy as np
from scipy import sparse

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.settings import check_choice, check_type
from glasswork.lmdp.numerics.arrays import Ints
from glasswork.lmdp.planning.composition import solve_basis
from glasswork.lmdp.planning.plans import Plan, solve
from glasswork.lmdp.worlds.actions import WithActions, action_world
from glasswork.lmdp.worlds.grids import Cells
from glasswork.lmdp.worlds.states import Name, State, States
from glasswork.lmdp.worlds.tasks import Goals
from glasswork.lmdp.worlds.world import World

ROLES = {"help": 1.0, "hinder": -1.0, "ignore": 0.0}
MAX_PAIRS = 600_000


class Pair:
    """An actor who heads for a goal, and a partner who helps, hinders or ignores it.

    In each round the partner moves or stays, and then the actor tries one move of its own optimal
    policy, which fails if the partner is in the way. A partner who walks into the actor pushes it:
    straight on in a grid, and elsewhere to a random neighbour. The partner is soft-optimal, with
    the actor as chance. It pays its effort, and plus or minus `care` times the actor's step costs,
    so that it is rewarded with the actor's value (Ullman et al., 2009).

    Args:
        world: A linear world.
        goals: The actor's candidate goals, as for `solve_basis`.
        care: How much the actor's costs matter to a partner who helps or hinders.
        effort: What the partner pays for a move, as a share of the move's cost.
        discount: The partner's discount for each round. It must be below 1.

    Examples:
        >>> pair = lmdp.Pair(lmdp.maze("PS....G"), ["G"], care=20)
        >>> pair.sample("G", "help", ("S", "P"))[0][:2]
        [('1,0', '0,0'), ('3,0', '1,0')]
    """

    def __init__(
        self,
        world: World,
        goals: Goals,
        *,
        care: float = 10.0,
        effort: float = 0.5,
        discount: float = 0.95,
    ) -> None:
        check_type(world, World, "lmdp.read_world")
        world._need_linear("helping and hindering")
        if not (0 <= care <= 1e6 and 0 <= effort <= 1e6 and 0 < discount < 1):
            raise InputError("care and effort must be from 0 to 1e6, and the discount below 1")
        size = len(world) * (len(world.cost) + len(world))
        check_limit("the number of the partner's moves times the actor's states", size, MAX_PAIRS)
        self.world, self.basis = world, solve_basis(world, goals, shared=False)
        self.settings = {"care": care, "effort": effort, "discount": discount}
        # A pair's number is the actor's state times the size, plus the partner's.
        self._pairs = States(len(world) ** 2)
        self._plans: dict[tuple[int, str], Plan] = {}

    def __repr__(self) -> str:
        return f"<Pair with {len(self.basis)} goals in {self.world!r}>"

    def sample(
        self,
        goal: str | int,
        role: str,
        start: tuple[State, State],
        count: int = 1,
        *,
        seed: int = 0,
        max_steps: int = 30,
    ) -> list[list[tuple[Name, Name]]]:
        """Simulate episodes.

        Args:
            goal: The actor's goal.
            role: The partner's role: "help", "hinder" or "ignore".
            start: The states of the actor and of the partner.
            count: How many episodes.
            seed: The random seed.
            max_steps: An episode ends at the goal, or after so many rounds.

        Returns:
            For each episode, the (actor, partner) states at the start and after each round.

        Examples:
            >>> lmdp.Pair(lmdp.maze("PSG"), ["G"]).sample("G", "ignore", ("S", "P"))[0][-1][0]
            '2,0'
        """
        plan, name = self._plan(self.basis._number(goal), role), self.world.states.name
        paths = plan.sample(self._number(start), count, seed=seed, max_steps=max_steps)
        rounds = paths._split(np.stack(np.divmod(paths.visited, len(self.world)), 1))
        return [[(name(a), name(p)) for a, p in episode] for episode in rounds]

    def _number(self, states: Sequence[State]) -> int:
        if isinstance(states, str) or not isinstance(states, Sized) or len(states) != 2:
            raise InputError(
                f"{quote(states)} is not a pair of the actor's and the partner's state"
            )
        actor, partner = map(self.world.index, states)
        if actor == partner:
            raise InputError(f"the actor and the partner cannot both be at {quote(states[0])}")
        return actor * len(self.world) + partner

    def _plan(self, goal: int, role: str) -> Plan:
        """The partner's plan in the world of pairs."""
        check_choice("role", role, ROLES)
        if (goal, role) not in self._plans:
            self._solve(goal)
        return self._plans[goal, role]

    def _solve(self, goal: int) -> None:
        world, size, actor = self.world, len(self.world), self.basis[goal]
        moves, pushes = list[tuple[int, int, float]](), list[tuple[int, int, float]]()
        for pair, onto, price, landings in self._partner_moves():
            pushes += [(len(moves), at * size + onto, 1 / len(landings)) for at in landings]
            moves.append((pair, onto, price))
        owner, entered, effort = map(np.array, zip(*moves, strict=True))
        row, column, share = zip(*pushes, strict=True)
        first = sparse.csr_array((share, (row, column)), (len(moves), size**2))

        policy = np.exp(actor._log_policy)
        idle = np.flatnonzero(np.bincount(world.sources, policy, size) == 0)
        source, target = (np.append(end, idle)[:, None] for end in (world.sources, world.targets))
        partner = np.arange(size)
        after = np.where(target == partner, source, target) * size + partner
        where = ((source * size + partner).ravel(), after.ravel())
        chances = np.append(policy, np.ones(len(idle))).repeat(size)
        second = sparse.csr_array((chances, where), (size**2, size**2))
        paid = np.bincount(world.sources, policy * world.cost, size)
        paid[np.isinf(actor.cost_to_go)] = world.cost.mean()  # A stranded actor pays for ever.

        states = WithActions(self._pairs, owner, entered, [*map(str, range(size))])
        ends = (actor.goals[:, None] * size + partner).ravel().tolist()
        outcomes, settings = first @ second, self.settings
        for role, sign in ROLES.items():
            cost = settings["effort"] * effort + sign * settings["care"] * paid[owner // size]
            joint = action_world(states, outcomes, cost, settings["discount"])
            self._plans[goal, role] = solve(joint, ends)

    def _partner_moves(self) -> Iterator[tuple[int, int, float, list[int]]]:
        """Each pair's options: where the partner goes, at what cost, and where the actor lands."""
        world, size = self.world, len(self.world)
        exits = np.split(np.arange(len(world.cost)), world.passive.indptr[1:-1])
        for partner, moves in enumerate(exits):
            targets, costs = world.targets[moves].tolist(), world.cost[moves].tolist()
            options = dict(zip(targets, costs, strict=True)) | {partner: 0.0}
            for actor in set(range(size)) - {partner}:
                for target, cost in options.items():
                    landings = [actor]
                    if target == actor:
                        landings = self._pushed(actor, partner, world.targets[exits[actor]])
                    if landings:
                        yield actor * size + partner, target, cost, landings

    def _pushed(self, actor: int, partner: int, neighbours: Ints) -> list[int]:
        free, cells = np.setdiff1d(neighbours, [actor, partner]), self.world.states
        if isinstance(cells, Cells):
            for axis in (cells.x, cells.y):
                free = free[axis[free] == 2 * axis[actor] - axis[partner]]
        return list(free.tolist())
