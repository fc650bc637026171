"""Worlds as Gymnasium environments, and environments as worlds. This needs the `gym` extra."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from scipy import sparse
from scipy.special import softmax

from glasswork.core.errors import InputError, quote
from glasswork.lmdp.numerics.arrays import log, real_array
from glasswork.lmdp.planning.plans import Plan, solve
from glasswork.lmdp.worlds.actions import WithActions, action_world
from glasswork.lmdp.worlds.states import Name, Named, State
from glasswork.lmdp.worlds.tasks import Goal
from glasswork.lmdp.worlds.world import World

if TYPE_CHECKING:
    from jaxtyping import Float

__all__ = ["WorldEnv", "read_env"]

_STRENGTH = 20.0  # The log odds that an action of 1 adds to a move.
_ONLY_WATCH = (
    *(wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker, wrappers.Autoreset),
    *(wrappers.RecordEpisodeStatistics, wrappers.RecordVideo, wrappers.RenderCollection),
    *(wrappers.HumanRendering, gymnasium.ObservationWrapper),
)


class WorldEnv(gymnasium.Env[np.int64, np.ndarray]):
    """An agent reshapes the passive dynamics, and pays for it.

    The observation is the state's position. The action has a number a_i from −1 to 1 for the i-th
    move out of the state, in state order; spare numbers are ignored. The move is drawn from
    u ∝ p·exp(20·a), so zeros leave things to chance. The reward is −cost − KL(u‖p), plus the
    terminal reward on arrival; the best expected return is therefore −`plan.cost_to_go`.

    Moves after which no goal can be reached are never drawn; the KL term pays for shunning them.
    At a chance state the action is ignored.

    Args:
        world: The states and their passive dynamics.
        goal: As for `solve`.
        start: Where every episode begins. By default, at a random state that can reach a goal.

    Examples:
        >>> from glasswork.lmdp.gym import WorldEnv
        >>> env = WorldEnv(lmdp.maze("SG"), "G", start="S")
        >>> observation, info = env.reset(seed=0)
        >>> env.step(env.optimal_action())[1:3]
        (-1.0, True)
    """

    def __init__(self, world: World, goal: Goal, *, start: State | None = None) -> None:
        if world.discount < 1:
            raise InputError(
                "an environment's rewards are not discounted; give a world without one"
            )
        self.world = world
        self.plan: Plan = solve(world, goal, start=start)
        self._ended = np.isin(np.arange(len(world)), self.plan.goals)
        starts = np.flatnonzero(np.isfinite(self.plan.cost_to_go) & ~self._ended)
        starts = starts[starts < len(world.states._observable)]
        self._starts = starts if start is None else starts[starts == self.plan.start]
        if not len(self._starts):
            raise InputError("an episode needs a start that is not a goal, and can reach one")
        self._width = int(np.diff(world.passive.indptr).max())
        self.observation_space = gymnasium.spaces.Discrete(len(world))
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (self._width,), np.float32)
        self._state: int | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.int64, dict[str, Any]]:
        """Begin at the start, or else at a random state that can reach a goal.

        Args:
            seed: The seed of this and later episodes.
            options: Not used.

        Returns:
            The state's position, and a mapping with its name.

        Examples:
            >>> from glasswork.lmdp.gym import WorldEnv
            >>> env = WorldEnv(lmdp.maze("SG"), "G", start="S")
            >>> env.reset(seed=0)[1]
            {'state': '0,0'}
        """
        super().reset(seed=seed)
        self._state = int(self.np_random.choice(self._starts))
        return np.int64(self._state), {"state": self.world.states.name(self._state)}

    def step(
        self, action: Float[np.ndarray, " moves"]
    ) -> tuple[np.int64, float, bool, bool, dict[str, Any]]:
        """Draw one move under the action.

        Args:
            action: A number from −1 to 1 for each move.

        Returns:
            The next state's position, the reward, whether the episode has ended, False, and a
            mapping with the state's name.

        Examples:
            >>> from glasswork.lmdp.gym import WorldEnv
            >>> env = WorldEnv(lmdp.maze("SG"), "G", start="S")
            >>> _ = env.reset(seed=0)
            >>> env.step(np.zeros(1))[1]
            -1.0
        """
        world, moves, push = self.world, self._moves(), real_array("the action", action)
        if push.shape != (self._width,) or not np.isfinite(push).all():
            raise InputError(f"an action is {self._width} finite numbers")
        passive, costs = world.passive.data[moves], self.plan.cost_to_go[world.targets[moves]]
        strength = 0.0 if world.chance[self._state] else _STRENGTH
        logits = log(passive * np.isfinite(costs)) + strength * push[: len(moves)].clip(-1, 1)
        chances = softmax(logits)
        effort = chances @ np.log(np.where(chances > 0, chances / passive, 1.0))
        move = self.np_random.choice(moves, p=chances)
        state = int(world.targets[move])
        ended = bool(self._ended[state])
        reward = -world.cost[move] - effort - (self.plan.cost_to_go[state] if ended else 0.0)
        self._state = None if ended else state
        return np.int64(state), float(reward), ended, False, {"state": world.states.name(state)}

    def optimal_action(self) -> Float[np.ndarray, " moves"]:
        """The action that gives the plan's policy now, as far as the bounds on actions allow."""
        moves = self._moves()
        regret = self.world.cost[moves] + self.plan.cost_to_go[self.world.targets[moves]]
        action = np.maximum(1 - (regret - regret.min()) / _STRENGTH, -1.0)
        return np.pad(action, (0, self._width - len(moves))).astype(np.float32)

    def _moves(self) -> np.ndarray:
        if self._state is None:
            raise gymnasium.error.ResetNeeded("call reset to begin an episode")
        return np.arange(*self.world.passive.indptr[self._state : self._state + 2])


def read_env(
    env: gymnasium.Env[Any, Any] | str, *, reward_scale: float = 1.0, discount: float = 1.0
) -> tuple[World, dict[Name, float]]:
    """The world and the goal of a toy-text environment, such as FrozenLake, CliffWalking or Taxi.

    States keep their numbers, and action a of state x is the chance state "x:a". A move costs minus
    its expected reward. Reward wrappers apply, and time limits are not part of the world. Any
    other wrapper or option that changes the steps is refused.

    Args:
        env: An environment that lists its transitions in the attribute `P`, or its id.
        reward_scale: What the rewards are multiplied by. As it grows, the soft-optimal plan
            approaches the optimal one.
        discount: As for `World`.

    Returns:
        The world, and a reward of 0 for each state in which episodes end. Where only some moves
        into state x end the episode, they enter the added state "x end".

    Examples:
        >>> from glasswork.lmdp.gym import read_env
        >>> world, goal = read_env("FrozenLake-v1", reward_scale=1e5)
        >>> round(lmdp.solve(world, goal).end_probability(0, 15), 3)
        0.824
    """
    try:
        made = gymnasium.make(env) if isinstance(env, str) else env
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"Gymnasium cannot make {quote(env)}: {error}") from error
    table = getattr(made.unwrapped, "P", None)
    if not isinstance(table, dict):
        raise InputError(f"{quote(env)} does not list its transitions in P, as toy-text ones do")
    pairs = [(state, action) for state in table for action in table[state]]
    rows = [(row, *each) for row, (x, a) in enumerate(pairs) for each in table[x][a] if each[0] > 0]
    row, chance, target, reward, ends = map(np.array, zip(*rows, strict=True))
    reward = _wrapped(made, reward)
    mixed = np.intersect1d(target[ends], target[~ends])
    target = np.where(
        ends & np.isin(target, mixed), len(table) + mixed.searchsorted(target), target
    )
    base = Named([*range(len(table)), *(f"{state} end" for state in mixed)])
    owner, action = np.array(pairs).T
    states = WithActions(base, owner, action, [str(a) for a in range(action.max() + 1)])
    outcomes = sparse.coo_array((chance, (row, target)), (len(pairs), len(base)))
    cost = -reward_scale * np.bincount(row, chance * reward).astype(float)
    goal = {base.name(state): 0.0 for state in np.unique(target[ends])}
    return action_world(states, outcomes, cost, discount), goal


def _wrapped(env: gymnasium.Env[Any, Any], rewards: np.ndarray) -> np.ndarray:
    """The rewards in P as the environment's `step` returns them."""
    if not isinstance(env, gymnasium.Wrapper):
        if getattr(env, "fickle_passenger", False):
            raise InputError("P leaves out the fickle passenger; make Taxi without that option")
        return rewards
    rewards = _wrapped(env.env, rewards)
    if type(env).step is gymnasium.RewardWrapper.step and isinstance(env, gymnasium.RewardWrapper):
        return np.array([float(env.reward(reward)) for reward in rewards])
    if type(env).step is not gymnasium.Wrapper.step and not isinstance(env, _ONLY_WATCH):
        raise InputError(
            f"the wrapper {type(env).__name__} changes the steps in a way that P does not show; "
            "remove it, or give env.unwrapped"
        )
    return rewards
