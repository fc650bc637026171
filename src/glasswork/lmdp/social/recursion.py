"""Actors who mind what an observer will conclude, and observers who allow for that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

import attrs
import numpy as np
from scipy.special import logsumexp

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.progress import Progress, silent
from glasswork.core.results import Summary
from glasswork.core.runs import Run, plain
from glasswork.core.settings import check_choice, check_type
from glasswork.lmdp.inference import evidence
from glasswork.lmdp.numerics import wide
from glasswork.lmdp.numerics.arrays import Floats, check_count, log
from glasswork.lmdp.planning.composition import Basis, solve_basis
from glasswork.lmdp.planning.plans import Plan
from glasswork.lmdp.worlds import storage
from glasswork.lmdp.worlds.paths import Observed, Paths, as_paths, from_lists
from glasswork.lmdp.worlds.results import Columns, Tabular, as_columns, beside, in_words, listing
from glasswork.lmdp.worlds.states import State
from glasswork.lmdp.worlds.tasks import MAX_VALUES, Goals
from glasswork.lmdp.worlds.world import World, log_solve

if TYPE_CHECKING:
    from jaxtyping import Float

Intent = Literal["legible", "deceptive"]
MAX_LEVEL = 100
_SURE = 1e-6  # No actor takes the observer for surer than this, so that its costs stay finite.


@attrs.frozen(eq=False, repr=False)
class Reasoning(Tabular):
    """Actors and observers from level 0 up. `reason` makes one.

    The tables of `columns` are "actors" and "routes", and "posterior" if it has `paths`.

    Examples:
        >>> room = lmdp.maze("A...B\\n.....\\n..S..")
        >>> levels = lmdp.reason(room, ["A", "B"], start="S", intent="deceptive")
        >>> paths = levels.actor("A").sample("S", 1)
        >>> levels.observe(paths)[0][0]
        array([0.5, 0.5])
    """

    KIND = "lmdp.reasoning"

    basis: Basis
    """The plain actors."""
    start: int
    _penalties: Floats  # (levels, states, goals): what an actor pays for entering a state.
    _z: wide.Wides  # (levels, states, goals)
    settings: Mapping[str, Any]
    paths: Paths | None = None
    """Paths that are explained and stored with it; `lmdp reason --paths` adds them."""

    def __repr__(self) -> str:
        return f"<Reasoning, {self.settings['intent']}, to level {self.level}>"

    @property
    def level(self) -> int:
        """The highest level."""
        return len(self._z) - 1

    def actor(self, goal: str | int, level: int | None = None) -> Plan:
        """The plan of an actor with one of the goals, by default at the highest level.

        Args:
            goal: The goal's name or position.
            level: From 0 to the highest.

        Returns:
            The plan. Its world's costs include what the actor pays for the observer's opinion.

        Examples:
            >>> levels = lmdp.reason(lmdp.maze("A..S..B"), ["A", "B"], start="S")
            >>> levels.actor("A", 0).path_length("S")
            3.0
        """
        k, level = self.basis._number(goal), self._check(level)
        world = _charged(self.basis.world, self._penalties[level, :, k])
        return Plan(world, self.basis._tasks.task(k), self._z[level, :, k].copy(), start=self.start)

    def observe(
        self, paths: Observed, level: int | None = None
    ) -> list[Float[np.ndarray, "visited goals"]]:
        """For each path, the posterior on reaching each state, if its actor is of this level.

        Args:
            paths: Observed episodes.
            level: By default, the highest.

        Returns:
            P(goal | path so far) ∝ Π u_goal(y|x), with a row for each state of the path.

        Examples:
            >>> levels = lmdp.reason(lmdp.maze("A..S..B"), ["A", "B"], start="S")
            >>> levels.observe([["S", "4,0"]], level=0)[0].round(2)
            array([[0.5 , 0.5 ],
                   [0.04, 0.96]])
        """
        seen = as_paths(self.basis.world, paths)
        return seen._split(self._filter(seen, self._check(level))[0])

    def fields(self) -> dict[str, Any]:
        found = {**self.settings, "goals": self.basis.names}
        found["actors"] = listing("", self.columns(), 10**9).records()
        for actor, plan in zip(found["actors"], self._actors(), strict=True):
            actor["path"] = plan.report()["path"]
        if paths := self.paths:
            levels = [self.observe(paths, level) for level in range(self.level + 1)]
            found["posteriors"] = [dict(zip(paths.episodes, each, strict=True)) for each in levels]
            found["log_likelihoods"] = self._scores(paths)
        return dict(plain(found))

    def summary(self) -> Summary:
        facts = in_words(self.settings) | {"start": self.basis.world.states.name(self.start)}
        listings = [listing("Each actor's most probable path", self.columns(), 30)]
        if self.paths:
            scores = as_columns(["level", "log_likelihood"], enumerate(self._scores(self.paths)))
            listings.append(listing("How well each level explains the paths", scores))
        note = (
            "The last two columns are the mean posterior of the true goal along the path, for an "
            "observer of level 0 and for one of the actor's own level."
        )
        return Summary("Recursive reasoning", facts, listings=listings, notes=[note])

    def to_run(self) -> Run:
        run = self.basis.to_run()
        run = storage.extended(
            attrs.evolve(run, attachments=self._exports()),
            self.KIND,
            settings=self.settings,
            data={"start": self.start},
            arrays={"penalties": self._penalties, "levels": storage.packed(self._z)},
        )
        return storage.with_paths(run, self.paths) if self.paths else run

    @classmethod
    def from_run(cls, run: Run) -> Reasoning:
        basis, z = Basis.from_run(run), storage.unpacked(run.arrays["levels"])
        paths = storage.stored_paths(run, basis.world) if "episodes" in run.data else None
        return cls(basis, run.data["start"], run.arrays["penalties"], z, run.settings, paths)

    def _check(self, level: int | None) -> int:
        if level is not None and level not in range(self.level + 1):
            raise InputError(f"the levels go from 0 to {self.level}, not to {level}")
        return self.level if level is None else level

    def _actors(self) -> list[Plan]:
        return [self.actor(k, n) for n in range(self.level + 1) for k in range(len(self.basis))]

    def _filter(self, paths: Paths, level: int) -> tuple[Floats, Floats]:
        observed = evidence.of_steps([self.actor(k, level) for k in range(len(self.basis))], paths)
        log_prior = np.zeros((len(paths), len(self.basis)))
        posterior, chances = evidence.filter_fixed(observed, log_prior)
        for at in np.flatnonzero(np.isneginf(chances))[:1]:
            raise InputError(
                f"no goal explains {paths._describe_step(at)}: each has been reached by then, or "
                "cannot be reached that way"
            )
        return posterior, chances

    def _scores(self, paths: Paths) -> list[float]:
        return [float(self._filter(paths, level)[1].sum()) for level in range(self.level + 1)]

    def _tables(self) -> dict[str, Columns]:
        world, names = self.basis.world, self.basis.names
        actors, routes, plans = [], [], self._actors()
        likely = from_lists(world, [plan.route for plan in plans])
        read = [self.observe(likely, level) for level in range(self.level + 1)]
        for row, plan in enumerate(plans):
            level, k = divmod(row, len(names))
            means = (float(read[n][row][:, k].mean()) for n in (0, level))
            actors.append((level, names[k], len(plan.route) - 1, *means))
            routes += [(level, names[k], t, world.states.name(x)) for t, x in enumerate(plan.route)]
        tables = {
            "actors": as_columns(["level", "goal", "steps", "plain", "informed"], actors),
            "routes": as_columns(["level", "goal", "step", "state"], routes),
        }
        if self.paths:
            levels = range(self.level + 1)
            labels = [f"level_{level}_{name}" for level in levels for name in names]
            posteriors = np.hstack([self._filter(self.paths, level)[0] for level in levels])
            tables["posterior"] = beside(self.paths.columns(), labels, posteriors.T)
        return tables


def reason(
    world: World,
    goals: Goals,
    *,
    start: State,
    intent: Intent = "legible",
    level: int = 1,
    strength: float = 2.0,
    progress: Progress = silent,
) -> Reasoning:
    """Actors who want their goal to be read, or not to be, and the observers who allow for it.

    The actor of level 0 is plain. The observer of level k inverts the actors of level k by Bayes'
    rule. On entering state x, the actor of level k + 1 with goal g also pays

        −strength·log P_k(g | x)  if it is legible,    −strength·log(1 − P_k(g | x))  if deceptive.

    P_k(g | x) is the posterior of an observer of level k who sees the actor at x, but not its way
    there. It is proportional to the expected visits to x, so every actor is again an LMDP.

    Args:
        world: A linear world.
        goals: The candidate goals, as for `solve_basis`. They are equally likely beforehand.
        start: Where the actors begin.
        intent: "legible" or "deceptive".
        level: The highest level.
        strength: How much the observer's opinion matters, beside the step costs.
        progress: Called after each level with the share that is done.

    Returns:
        The actors and observers of every level up to `level`.

    Examples:
        A legible actor steps towards its own side at once.

        >>> room = lmdp.maze("A...B\\n.....\\n.....\\n..S..")
        >>> lmdp.reason(room, ["A", "B"], start="S").actor("B").path("S")[:3]
        ['2,3', '3,3', '4,3']
    """
    check_type(world, World, "lmdp.read_world")
    world._need_linear("recursive reasoning")
    check_choice("intent", intent, get_args(Intent))
    check_count("the level", level, 0, MAX_LEVEL)
    if not 0 <= strength <= 1e6:
        raise InputError(f"the strength must be from 0 to 1e6, not {strength}")
    basis, first = solve_basis(world, goals, shared=False), world.index(start)
    if len(basis) < 2:
        raise InputError("an observer needs at least two goals to choose between")
    check_limit("states times goals times levels", basis._z.size * (level + 1), MAX_VALUES)
    plans = [basis[k] for k in range(len(basis))]
    for name, plan in zip(basis.names, plans, strict=True):
        if plan._check_start(first) in plan.goals:
            raise InputError(f"the start {quote(start)} is already at the goal {quote(name)}")
    penalties, z = [np.zeros(basis._z.shape)], [basis._z]
    for done in range(level):
        progress(done / level, f"level {done + 1}")
        posterior = state_posterior(plans, first).clip(_SURE, 1 - _SURE)
        penalties.append(-strength * np.log(posterior if intent == "legible" else 1 - posterior))
        worlds = (_charged(world, penalty) for penalty in penalties[-1].T)
        plans = [
            Plan(w, p._task, w._desirability(*p._task)) for w, p in zip(worlds, plans, strict=True)
        ]
        z.append(np.stack([plan._z for plan in plans], axis=1))
    settings = {"intent": intent, "level": level, "strength": strength}
    return Reasoning(basis, first, np.array(penalties), np.array(z), settings)


def state_posterior(plans: Sequence[Plan], start: int) -> Floats:
    """The (states, plans) posterior of an observer who sees one state of a path from `start`."""
    visits = np.stack([_log_visits(plan, start) for plan in plans], axis=1)
    visits[np.isneginf(visits).all(axis=1)] = 0.0
    return np.asarray(np.exp(visits - logsumexp(visits, axis=1, keepdims=True)))


def _log_visits(plan: Plan, start: int) -> Floats:
    """log E[visits to x], which is z(x)/z(start) times the weight of all the ways to x."""
    world, entry = plan.world, log(1.0 * (np.arange(len(plan.world)) == start))
    logs = np.where(plan._log_policy > -np.inf, world._log_weights, -np.inf)
    ways = log_solve(world.targets, world.sources, logs, entry)
    return np.asarray(ways - plan.cost_to_go + plan.cost_to_go[start])


def _charged(world: World, penalty: Floats) -> World:
    """The world in which entering each state costs more."""
    cost = world.matrix(world.cost + penalty[world.targets])
    return World(world.passive, cost, names=world.states)
