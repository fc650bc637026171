"""Is the partner helping or hindering? The posterior over its role and the actor's goal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from os import PathLike
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.results import Summary
from glasswork.core.runs import Run, plain
from glasswork.core.settings import check_type
from glasswork.core.tables import Frame, Source, read_table
from glasswork.lmdp.inference import evidence
from glasswork.lmdp.numerics.arrays import Floats, Ints, rows_of
from glasswork.lmdp.social.pairs import ROLES, Pair
from glasswork.lmdp.worlds import columns
from glasswork.lmdp.worlds.results import Columns, Tabular, beside, in_words, listing
from glasswork.lmdp.worlds.states import State
from glasswork.lmdp.worlds.times import check_order

if TYPE_CHECKING:
    from jaxtyping import Float

Episodes = Iterable[Iterable[Sequence[State]]]


@attrs.frozen(eq=False, repr=False)
class Roles(Tabular):
    """An observer's posterior after each round of each episode. See `infer_roles`.

    The tables of `columns` are "episodes", at each episode's end, and "rounds".

    Examples:
        >>> pair = lmdp.Pair(lmdp.maze("PS..G"), ["G"])
        >>> list(lmdp.infer_roles(pair, [[("S", "P"), ("2,0", "P")]]).columns())
        ['episode', 'role', 'help', 'hinder', 'ignore', 'goal_G']
    """

    KIND = "lmdp.roles"
    ROLES = tuple(ROLES)

    goals: Sequence[str]
    _rounds: Columns
    _bounds: Ints
    _posterior: Floats  # (rounds, roles, goals)
    log_likelihood: float
    settings: Mapping[str, Any]

    def __repr__(self) -> str:
        return f"<Roles in {len(self._bounds) - 1:,} episodes>"

    @property
    def posteriors(self) -> list[Float[np.ndarray, "rounds roles goals"]]:
        """For each episode, the joint posterior. The roles are help, hinder and ignore."""
        return np.split(self._posterior, self._bounds[1:-1])

    def fields(self) -> dict[str, Any]:
        ends = self.columns()
        found = {
            "roles": dict(zip(ends["episode"], ends["role"], strict=True)),
            "goals": self.goals,
            "posteriors": dict(zip(ends["episode"], self.posteriors, strict=True)),
        }
        return dict(plain(self._metrics() | found))

    def summary(self) -> Summary:
        listings = [listing("Posteriors at the end of each episode", self.columns())]
        return Summary("Inferred roles", in_words(self._metrics()), listings=listings)

    def to_run(self) -> Run:
        data = {"goals": self.goals, "rounds": self._rounds}
        arrays = {"bounds": self._bounds, "posterior": self._posterior}
        return Run(self.KIND, self.settings, None, self._metrics(), data, arrays, self._exports())

    @classmethod
    def from_run(cls, run: Run) -> Roles:
        arrays = (run.arrays["bounds"], run.arrays["posterior"])
        score = run.metrics["log_likelihood"]
        return cls(tuple(run.data["goals"]), run.data["rounds"], *arrays, score, run.settings)

    def _metrics(self) -> dict[str, Any]:
        return {"episodes": len(self._bounds) - 1, "log_likelihood": self.log_likelihood}

    def _tables(self) -> dict[str, Columns]:
        names, last = [*ROLES, *(f"goal_{goal}" for goal in self.goals)], self._bounds[1:] - 1
        shares = np.hstack([self._posterior.sum(axis=2), self._posterior.sum(axis=1)])
        ends = {
            "episode": [self._rounds["episode"][at] for at in last],
            "role": [names[k] for k in shares[last, : len(ROLES)].argmax(axis=1)],
        }
        rounds = beside(self._rounds, names, shares.T)
        return {"episodes": beside(ends, names, shares[last].T), "rounds": rounds}


def infer_roles(pair: Pair, episodes: Episodes | Source) -> Roles:
    """Whether a partner helps, hinders or ignores an actor, and what the actor's goal is.

    The prior is even, and P(role, goal | episode) ∝ Π P(next pair of states | pair; role, goal).

    Args:
        pair: The model of the two agents.
        episodes: For each episode, the (actor, partner) states at the start and after each round.
            Or a file or data frame with the columns episode, actor and partner.

    Returns:
        The posterior after each round.

    Examples:
        >>> pair = lmdp.Pair(lmdp.maze("PS....G"), ["G"])
        >>> pushing = [("S", "P"), ("3,0", "1,0"), ("4,0", "2,0")]
        >>> lmdp.infer_roles(pair, [pushing]).columns()["role"]
        ['help']
    """
    check_type(pair, Pair, "lmdp.Pair")
    numbered = {}
    for name, rounds in _named(episodes).items():
        try:
            numbered[name] = [pair._number(states) for states in rounds]
        except InputError as error:
            raise InputError(f"episode {quote(name)}: {error}") from None
    if not numbered or not all(numbered.values()):
        raise InputError("there must be an episode, and each needs a pair of states")
    visited = np.concatenate([*numbered.values()])
    bounds = np.cumsum([0, *map(len, numbered.values())])
    at = np.delete(np.arange(len(visited)), bounds[1:] - 1)
    log_step = np.zeros((len(visited), len(ROLES) * len(pair.basis)))
    for k, (role, goal) in enumerate(product(ROLES, range(len(pair.basis)))):
        plan = pair._plan(goal, role)
        steps = plan.world._observable._find_moves(visited[at], visited[at + 1])
        log_step[at, k] = np.append(plan._log_steps, -np.inf)[steps]
    observed = evidence.Evidence(bounds, log_step, np.ones(log_step.shape, bool))
    posterior, chances = evidence.filter_fixed(
        observed, np.zeros((len(numbered), log_step.shape[1]))
    )

    names, episode = [*numbered], rows_of(bounds)
    table: Columns = {"episode": [names[k] for k in episode]}
    table["round"] = (np.arange(len(visited)) - bounds[episode]).tolist()
    for who, states in zip(("actor", "partner"), np.divmod(visited, len(pair.world)), strict=True):
        table[who] = [pair.world.states.name(state) for state in states]
    for row in np.flatnonzero(np.isneginf(chances))[:1] + 1:
        raise InputError(
            f"round {table['round'][row]} of episode {quote(table['episode'][row])} is impossible "
            f"for every goal: the actor cannot come to {quote(table['actor'][row])} and the "
            f"partner to {quote(table['partner'][row])} by one move each, the partner's first"
        )
    joint = posterior.reshape(len(visited), len(ROLES), -1)
    return Roles(pair.basis.names, table, bounds, joint, float(chances.sum()), pair.settings)


def _named(episodes: Episodes | Source) -> dict[str, Iterable[Sequence[State]]]:
    if not isinstance(episodes, str | PathLike | Frame):
        return {str(number): rounds for number, rounds in enumerate(episodes)}
    roles = ("episode", "actor", "partner")
    table = read_table(episodes, [[role] for role in roles])
    used = {role: table.column(role) for role in roles}
    actor, partner = table.texts(used["actor"]), table.texts(used["partner"])
    groups = columns.groups(table, used["episode"])
    check_order(table, groups.values())
    table.report(used)
    return {name: [(actor[row], partner[row]) for row in rows] for name, rows in groups.items()}
