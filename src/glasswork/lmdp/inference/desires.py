"""Desires from actions and physics: which of a basis's tasks explains the observed paths?

Three models, each with a log-likelihood that compares with the others':

- "fixed": each path draws one task from the weights, and keeps it.
- "blend": every path follows the one plan z = Σ w_k·z_k. This is the same as drawing task k with
  probability proportional to w_k·z_k(start).
- "changing": the task is drawn anew when its goal is reached, and otherwise at a constant rate.

Where a path stops is evidence too, and each path is also weighed against a walker with no goal.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

import attrs
import numpy as np
from scipy.special import logsumexp

from glasswork.core.errors import InputError, quote
from glasswork.core.progress import Progress, silent
from glasswork.core.results import Summary
from glasswork.core.runs import Run, plain
from glasswork.core.settings import check_choice, check_type
from glasswork.lmdp.inference import evidence, wandering
from glasswork.lmdp.numerics.arrays import Floats, log
from glasswork.lmdp.planning.composition import Basis, Weights
from glasswork.lmdp.worlds import storage
from glasswork.lmdp.worlds.paths import Observed, Paths, as_paths
from glasswork.lmdp.worlds.results import Columns, Tabular, beside, in_words, listing, rounded

if TYPE_CHECKING:
    from jaxtyping import Float

GoalModel = Literal["fixed", "blend", "changing"]
_SIGNIFICANT = 0.01


@attrs.frozen(eq=False, repr=False)
class Desires(Tabular):
    """A model of an agent's goals, applied to observed paths. See `infer_goals` and `fit_goals`.

    The tables of `columns` are "goals", "posterior" and "episodes".

    Examples:
        >>> basis = lmdp.solve_basis(lmdp.maze("A...B"), ["A", "B"])
        >>> lmdp.infer_goals(basis, [["2,0", "3,0"]]).columns("episodes")["goal"]
        ['B']
    """

    KIND = "lmdp.desires"

    basis: Basis
    paths: Paths
    model: GoalModel
    log_weights: Float[np.ndarray, " tasks"]
    switch: float = 0.0
    """The chance of drawing a new goal before each step."""
    fitted: bool = False
    converged: bool = True
    held_out: float | None = None
    """The `score` of the paths that `lmdp goals --held-out` named."""
    step_cost: float | None = None
    """What `calibrate_goals` multiplied the world's costs by."""
    p_value: float | None = None
    """From `calibrate_goals`: how often aimless tracks would give as much evidence of goals."""

    def __repr__(self) -> str:
        return f"<Desires, {self.model}, of {self.paths!r}>"

    @property
    def weights(self) -> Float[np.ndarray, " tasks"]:
        """Each task's prior or fitted weight. Paths cannot show the scale, so the sum is 1."""
        return np.exp(self.log_weights)

    @property
    def posteriors(self) -> list[Float[np.ndarray, "visited tasks"]]:
        """For each path, the posterior over the tasks on reaching each of its states.

        It takes for granted that the path has a goal. The last row knows that it stopped there.
        """
        return self.paths._split(self._filtered[0])

    @property
    def hindsight(self) -> list[Float[np.ndarray, "visited tasks"]]:
        """Like `posteriors`, but given the whole path."""
        return self.paths._split(self._filtered[2])

    @property
    def log_likelihoods(self) -> Float[np.ndarray, " paths"]:
        """The log probability of each path's steps, given its start."""
        steps = self._filtered[1].copy()
        steps[self.paths._last_rows] = 0.0
        return np.add.reduceat(steps, self.paths.bounds[:-1])

    @cached_property
    def aimless(self) -> Float[np.ndarray, " paths"]:
        """For each path, the posterior of a walker who has no goal, but perhaps a way of walking.

        It is 1 for a path that never moves, and for all tracks if their `p_value` is above 0.01.
        """
        if self._doubted:
            return np.ones(len(self.paths))
        return wandering.aimless(self._odds, self.paths._lengths > 0, len(self.basis))

    @property
    def explained(self) -> bool:
        """Whether the goals explain most paths; for tracks, whether `p_value` is at most 0.01."""
        if self.p_value is not None:
            return not self._doubted
        return bool(self.aimless[self.paths._lengths > 0].mean() <= 0.5)

    @property
    def log_likelihood(self) -> float:
        """The sum of `log_likelihoods`."""
        return float(self.log_likelihoods.sum())

    @property
    def shares(self) -> Float[np.ndarray, " tasks"]:
        """The share of all steps that went to each task, in hindsight."""
        steps = self._filtered[2][self.paths.departures + 1].sum(axis=0)
        return steps / max(steps.sum(), 1e-300)

    def ranking(self) -> list[str]:
        """The tasks from most to least wanted: by weight if fitted, and otherwise by share."""
        return [self.basis.names[k] for k in self._ranks()]

    def score(self, paths: Observed) -> float:
        """The log-likelihood of other paths under this model; −inf if one is impossible.

        Args:
            paths: Episodes in the same world.

        Returns:
            The sum over their steps, given their starts.

        Examples:
            >>> basis = lmdp.solve_basis(lmdp.maze("A.S.B"), ["A", "B"])
            >>> desires = lmdp.infer_goals(basis, [["S", "3,0"]])
            >>> round(desires.score([["S", "1,0"]]), 3)
            -0.693
        """
        return attrs.evolve(self, paths=as_paths(self.basis.world, paths)).log_likelihood

    def report(self) -> dict[str, Any]:
        """The headline numbers."""
        return {
            "model": self.model,
            "paths": len(self.paths),
            "steps": len(self.paths.departures),
            "explained": self.explained,
            "aimless_paths": int((self.aimless > 0.5).sum()),
            "log_likelihood": self.log_likelihood,
            **({} if self.held_out is None else {"held_out_log_likelihood": self.held_out}),
            **({"switch": self.switch} if self.model == "changing" else {}),
            **({} if self.step_cost is None else {"step_cost": self.step_cost}),
            **({} if self.p_value is None else {"p_value": self.p_value}),
            **({"converged": self.converged} if self.fitted else {}),
        }

    def fields(self) -> dict[str, Any]:
        more = {
            "tasks": self.basis.names,
            "ranking": self.ranking() if self.explained else [],
            "weights": self.weights,
            "shares": self.shares,
            "posteriors": dict(zip(self.paths.episodes, self.posteriors, strict=True)),
            "aimless": dict(zip(self.paths.episodes, self.aimless, strict=True)),
        }
        return dict(plain(self.report() | more))

    def summary(self) -> Summary:
        """What is wanted, how well that explains the paths, and each path's goal."""
        tables, facts = self._tables(), in_words(self.report())
        goals = {"goal" if name == "task" else name: each for name, each in tables["goals"].items()}
        listings = [listing("Goals", rounded(goals), 15)] * self.explained
        listings.append(listing("Each path's most probable goal", rounded(tables["episodes"])))
        answer = {"most wanted": self.ranking()[0], **dict(self._gains())}
        answer = answer if facts.pop("explained") else {}
        if self.p_value is not None:
            facts["p value"] = f"{self.p_value:.2g}, if no walker had a goal"
        notes = [f"All {len(self.paths):,} paths are in episodes.csv, and in --json."]
        notes = notes * (len(self.paths) > len(listings[-1].rows)) + [*self._unexplained()]
        return Summary("Inferred goals", answer | facts, "", listings, notes, [*self._failures()])

    def to_run(self) -> Run:
        names = ("model", "switch", "fitted", "converged", "step_cost", "p_value")
        return storage.extended(
            storage.with_paths(Basis.to_run(self.basis), self.paths),
            Desires.KIND,
            settings={name: getattr(self, name) for name in names},
            metrics=self.report(),
            arrays={"log_weights": self.log_weights},
            attachments=self._exports(),
        )

    @classmethod
    def from_run(cls, run: Run) -> Desires:
        basis = Basis.from_run(run)
        return cls(
            basis,
            storage.stored_paths(run, basis.world),
            log_weights=run.arrays["log_weights"],
            held_out=storage.stored_held_out(run),
            **run.settings,
        )

    @cached_property
    def _evidence(self) -> evidence.Evidence:
        return evidence.of_steps(self.basis, self.paths)

    @cached_property
    def _filtered(self) -> tuple[Floats, Floats, Floats]:
        """The posterior, the log probability of the next step or of the stop, and hindsight."""
        stops = evidence.stopping(self._evidence, final=not self.switch)
        if self.switch > 0:
            return evidence.forward_backward(self._evidence, stops, self.weights, self.switch)[:3]
        posterior, chance = evidence.filter_fixed(
            self._evidence, self.log_weights + self._offsets()
        )
        ends = self.paths._last_rows
        joint = np.nan_to_num(posterior[ends]) * np.exp(stops)
        total = joint.sum(axis=1) + 1e-300
        posterior, chance[ends] = np.nan_to_num(posterior), np.log(total)
        posterior[ends] = joint / total[:, None]
        return posterior, chance, posterior[np.repeat(ends, np.diff(self.paths.bounds))]

    @property
    def _beliefs(self) -> Floats:
        """For each step, the weight of each task, given the steps before."""
        active = self._evidence.active[self.paths.departures]
        kept = self._filtered[0][self.paths.departures] * active * (1 - self.switch)
        draws = self.weights * active * bool(self.switch)
        fresh = (1 - kept.sum(axis=1)).clip(0) / draws.sum(axis=1).clip(1e-300)
        return kept + draws * fresh[:, None]

    @cached_property
    def _odds(self) -> Floats:
        whole = np.add.reduceat(self._filtered[1], self.paths.bounds[:-1])
        return wandering.odds(self.basis, self.paths, self._beliefs, whole)

    @property
    def _doubted(self) -> bool:
        return self.p_value is not None and self.p_value > _SIGNIFICANT

    def _tables(self) -> dict[str, Columns]:
        last = self._filtered[0][self.paths._last_rows] * (1 - self.aimless[:, None])
        last, names = np.column_stack([last, self.aimless]), [*self.basis.names, "no goal"]
        episodes = {
            "episode": list(self.paths.episodes),
            "log_likelihood": self.log_likelihoods.tolist(),
            "goal": [names[k] for k in last.argmax(axis=1)],
            "posterior": [None] * len(last) if self._doubted else last.max(axis=1).tolist(),
        }
        ranks, counts = self._ranks(), np.bincount(last.argmax(axis=1), minlength=len(names))
        goals: Columns = {
            "rank": [*range(1, len(ranks) + 1)],
            "task": self.ranking(),
            "weight" if self.fitted else "prior": self.weights[ranks].tolist(),
            "share of steps": self.shares[ranks].tolist(),
            "paths": counts[ranks].tolist(),
        }
        return {
            "goals": goals,
            "posterior": beside(self.paths.columns(), self.basis.names, self._filtered[0].T),
            "episodes": episodes,
        }

    def _offsets(self) -> Floats:
        """What each path's start adds to the log weights."""
        first = self.paths.bounds[:-1]
        offsets = np.where(self._evidence.active[first], 0.0, -np.inf)
        if self.model == "blend":
            offsets -= self.basis.cost_to_go[self.paths.visited[first]]
        return offsets

    def _ranks(self) -> list[int]:
        return np.argsort(-(self.log_weights if self.fitted else self.shares), stable=True).tolist()

    def _gains(self) -> Iterator[tuple[str, str]]:
        """How much better the goals predict the paths that some task could take."""
        paths, possible = self.paths, np.isfinite(self.log_likelihoods)
        chances = np.log(paths.world.passive.data[paths.moves])
        chance = np.bincount(paths._path_of_step, chances, len(paths))
        steps = max(paths._lengths[possible].sum(), 1)
        for name, gain, counting in (
            ("above chance", self.log_likelihoods - chance, ""),
            ("above aimless walkers", -self._odds, ", counting where paths stop"),
        ):
            yield name, f"{gain[possible].sum() / steps:+.3g} nats a step{counting}"

    def _unexplained(self) -> Iterator[str]:
        """Where the paths without a goal end, and why no task could have taken some step."""
        paths, strays = self.paths, (self.aimless > 0.5) & (self.paths._lengths > 0)
        ends = np.bincount(paths._ends[strays], minlength=len(paths.world))
        ends[self.basis._tasks.boundary[self.basis._tasks.boundary < len(ends)]] = 0
        if ends.max() > max(3, strays.sum() / 5) and not self._doubted:
            yield (
                f"Of the {strays.sum():,} paths that fit no goal, {ends.max():,} end at "
                f"{quote(paths.world.states.name(int(ends.argmax())))}, which is no candidate."
            )
        for at in np.flatnonzero(np.isneginf(self._filtered[1]))[:1]:
            yield (
                f"No task explains {paths._describe_step(at)}: each has ended by then, or cannot "
                "reach its goal that way. If paths pass through other tasks' goals, do not share "
                "the boundary; if they go on after their own, let goals change."
            )

    def _failures(self) -> Iterator[str]:
        if not self.converged:
            yield "The fit has not converged; its weights may be off."
        if self._doubted:
            yield (
                "No goal explains these tracks: walkers who have none could steer for these places "
                "as much, and stop at them as often. Few tracks, or short ones, seldom show "
                "otherwise."
            )
        elif not self.explained:
            yield (
                f"No goal explains {'most of ' * bool(self.aimless.mean() < 0.8)}these paths: at "
                "this step cost, most are likelier from a walker who has none. `lmdp fit` tries "
                "other costs and other goals."
            )


def infer_goals(
    basis: Basis, paths: Observed, *, prior: Weights | None = None, switch: float = 0.0
) -> Desires:
    """The posterior over a basis's tasks at each step of each path.

    If goals do not switch, P(k | path) ∝ prior_k·Π u_k(x_t+1 | x_t). In a linear world that is
    prior_k·z_k(x_t) / z_k(x_0).

    Args:
        basis: The candidate goals.
        paths: The observed episodes, whole or cut short.
        prior: How likely each task is beforehand. By default they are equal.
        switch: The chance of drawing a new goal before each step. At 0, a path keeps its goal.

    Returns:
        The posteriors, and the likelihood of each path.

    Examples:
        >>> basis = lmdp.solve_basis(lmdp.maze("A...B"), ["A", "B"])
        >>> lmdp.infer_goals(basis, [["2,0", "3,0"]]).ranking()
        ['B', 'A']
    """
    check_type(basis, Basis, "lmdp.solve_basis")
    if not 0 <= switch <= 1:
        raise InputError(f"the switch rate is a probability, from 0 to 1, not {switch}")
    logs = np.zeros(len(basis)) if prior is None else log(basis._weights("prior", prior))
    model: GoalModel = "changing" if switch else "fixed"
    observed = as_paths(basis.world, paths)
    return Desires(basis, observed, model, logs - logsumexp(logs), float(switch))


def fit_goals(
    basis: Basis, paths: Observed, *, model: GoalModel = "blend", progress: Progress = silent
) -> Desires:
    """Maximum-likelihood task weights over many paths; for "changing", also the switch rate.

    One path always gives all weight to one task, so use `infer_goals` for few paths. Paths that no
    task could take are left out.

    Args:
        basis: The candidate goals.
        paths: The observed episodes, whole or cut short.
        model: "blend" if every path follows the one plan z = Σ w_k·z_k; "fixed" if each draws one
            task with probability w_k; "changing" if it also draws again on the way.
        progress: Called now and then with the share of the work that is done.

    Returns:
        The fitted weights, and the posteriors under them.

    Examples:
        >>> basis = lmdp.solve_basis(lmdp.maze("A.S.B"), ["A", "B"])
        >>> paths = basis.mix([0.8, 0.2]).sample("S", 2000)
        >>> lmdp.fit_goals(basis, paths).weights.round(1)
        array([0.8, 0.2])
    """
    check_type(basis, Basis, "lmdp.solve_basis")
    check_choice("model", model, get_args(GoalModel))
    if model == "blend":
        basis.world._need_linear('the model "blend"')
    even = infer_goals(basis, paths, switch=0.1 * (model == "changing"))
    possible = np.flatnonzero(np.isfinite(even.log_likelihoods))
    if not len(possible):
        return attrs.evolve(even, model=model)
    usable = attrs.evolve(even, paths=even.paths._subset(possible), model=model)
    if model == "changing":
        prior, switch, converged = evidence.fit_changing(usable._evidence, progress)
        return Desires(basis, even.paths, model, log(prior), switch, True, converged)
    log_weights, converged = evidence.fit_fixed(usable._evidence, usable._offsets())
    return Desires(basis, even.paths, model, log_weights, 0.0, True, converged)
