"""One model of behaviour: an LMDP with some of the `TERMS`, and its likelihood.

A move from x to y has the weight habit(y | x, history)·exp(−q·cost(x, y) + reward(y)). The agent
follows the optimal policy for its current goal, or for the task that may end anywhere. It may lapse
into a passive move, and its tendencies tilt the result. An agent that wants nothing makes no plan.
"""

from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from glasswork.core.errors import check_limit
from glasswork.core.jit import jit
from glasswork.lmdp.fitting import filtering, policies, tendencies
from glasswork.lmdp.fitting.design import Design
from glasswork.lmdp.fitting.filtering import Steps
from glasswork.lmdp.fitting.tilting import forward_backward_tilted
from glasswork.lmdp.numerics import green
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.worlds.paths import Paths

TERMS = ("goals", "switching", "features", "rewards", "lapse", "tendencies", "habits", "history")
MOTIVES = frozenset({"goals", "features", "rewards"})
MAX_VALUES = 20_000_000
Parameters = dict[str, Floats]
"""Unconstrained parameters by block: the step cost as a logarithm, and rates as logits."""

# The rates of a model that does not fit them. Without goals, the cut only adds a constant.
_RATES = {"switch": filtering.NEVER, "finish": 1 - filtering.NEVER, "cut": 0.5}


class Model(NamedTuple):
    """Which terms an agent has, and how many earlier states its habits depend on."""

    terms: frozenset[str]
    history: int = 0

    @property
    def name(self) -> str:
        """As in "goals + habits + history 2"."""
        parts = [term for term in TERMS if term in self.terms]
        return " + ".join(parts + [f"history {self.history}"] * bool(self.history)) or "step cost"

    @property
    def motivated(self) -> bool:
        """Whether it wants anything. Otherwise it is a baseline."""
        return bool(self.terms & MOTIVES)


class Policy(NamedTuple):
    """Each task's probability of each move, before any tendencies."""

    chances: Floats
    gradient: Callable[[Floats], Parameters]  # From ∂L/∂log chances.


class Evaluated(NamedTuple):
    """The two parts of each counted path's log-likelihood; their total; and its gradient."""

    scores: Floats
    stops: Floats
    log_likelihood: float
    gradient: Floats


class Agent:
    """A model on a design, with its candidate goals. Its parameters are one vector, in blocks."""

    def __init__(self, design: Design, model: Model, goals: Mapping[str, Ints]) -> None:
        self.design, self.world, self.model = design, design.world, model
        self.graph = graph = design.graph(model.history)
        self.goals, terms = goals if "goals" in model.terms else {}, model.terms
        ends = np.isin(graph.state, np.concatenate([[], *self.goals.values()])).sum()
        values = max(len(graph.move) * (len(self.goals) + 1), len(graph.state) * ends)
        check_limit("the number of moves times candidate goals", int(values), MAX_VALUES)
        levels = enumerate(graph.contexts) if "habits" in terms else ()
        self.contexts = {f"habits {k}": context.copy() for k, context in levels}
        sizes = {
            "step cost": model.motivated or "step cost" in terms,
            "switch": "switching" in terms,
            "finish": "switching" in terms,
            "cut": bool(self.goals),
            "goals": len(self.goals) + bool(self.goals),
            "features": len(design.features) * ("features" in terms),
            # Where costs differ, the step cost cannot take up a reward that every step gets.
            "offset": "features" in terms and np.ptp(self.world.cost) > 0,
            "lapse": "lapse" in terms,
            "tendencies": len(design.tendencies[0]) if "tendencies" in terms else 0,
            "turning back": bool(model.history),
            "rewards": len(self.world) * ("rewards" in terms),
        } | {block: context.max() + 1 for block, context in self.contexts.items()}
        self.sizes = {block: int(size) for block, size in sizes.items() if size}
        starts = accumulate(self.sizes.values(), initial=0)
        self.blocks = {
            b: slice(at, at + n) for (b, n), at in zip(self.sizes.items(), starts, strict=False)
        }
        self.size = sum(self.sizes.values())
        self.tasks = policies.tasks(graph, [*self.goals.values()])
        self._passive, self._entered = (
            self.world.passive.data[graph.move],
            graph.state[graph.targets],
        )
        self._log_passive = np.log(self._passive)
        self._cost = self.world.cost[graph.move] / self.world.cost.mean()

    def steps(self, paths: Paths) -> Steps:
        """The paths as moves of this model's graph."""
        size = int(np.diff(paths.bounds).max()) * (len(self.goals) + 1)
        check_limit("the longest path's steps times candidate goals", size, MAX_VALUES)
        options, bounds = np.empty((0, 0)), paths.bounds - np.arange(len(paths) + 1)
        if "tendencies" in self.sizes:
            options = tendencies.options(self.design.tendencies[1], paths.moves, bounds)
        return Steps(self.graph.follow(paths), bounds, np.ones(len(paths)), options)

    def split(self, x: Floats) -> Parameters:
        """The blocks of a vector, as views."""
        return {block: x[where] for block, where in self.blocks.items()}

    def join(self, parameters: Mapping[str, Floats]) -> Floats:
        """One vector. A block that is missing, or of another size, is zero."""
        x = np.zeros(self.size)
        for block, where in self.blocks.items():
            if len(parameters.get(block, ())) == self.sizes[block]:
                x[where] = parameters[block]
        return x

    def evaluate(self, x: Floats, steps: Steps) -> Evaluated:
        """The likelihood of the steps under some parameters."""
        parameters, graph = self.split(x), self.graph
        if (policy := self.policy(parameters)) is None:
            hopeless = np.full(len(steps.repeats), -1e100)
            return Evaluated(hopeless, hopeless, -np.inf, np.zeros(self.size))
        draws, rates = self.draws(parameters), self.rates(parameters)
        hidden, gradient = (self.tasks.active, draws, rates), {}
        if "tendencies" in parameters:
            tilts = parameters["tendencies"]
            found, gradient["tendencies"] = forward_backward_tilted(
                graph, steps, policy.chances, hidden, tilts
            )
        else:
            found = filtering.forward_backward(
                steps, graph.sources, graph.targets, policy.chances, *hidden
            )
        if self.goals:
            adjoint = draws * found.by_draws
            gradient["goals"] = adjoint.sum(axis=0) - adjoint.sum(axis=1) @ draws
            gradient |= zip(_RATES, (found.by_rates * rates * (1 - rates))[:, None], strict=True)
        gradient |= policy.gradient(found.counts)
        total = float(steps.repeats @ (found.scores + found.stops))
        return Evaluated(found.scores, found.stops, total, self.join(gradient))

    def habits(self, parameters: Parameters) -> Floats:
        """The fitted passive probability of each move of the graph."""
        if not (self.contexts or self.model.history):
            return self._passive
        logits = self._log_passive + parameters.get("turning back", 0.0) * self.graph.back
        for block, context in self.contexts.items():
            logits += parameters[block][context]
        return _softmax_rows(logits, self.graph.indptr)

    def draws(self, parameters: Parameters) -> Floats:
        """At each node, the probability of drawing each task."""
        if not self.goals:
            return self.tasks.active
        weights = np.exp(parameters["goals"] - parameters["goals"].max())
        return self.tasks.active * weights / (self.tasks.active @ weights + 1e-300)[:, None]

    def rates(self, parameters: Parameters) -> Floats:
        """The probabilities of a switch, of an end at a goal, and of an end anywhere else."""
        return np.array([expit(parameters[r][0]) if r in parameters else _RATES[r] for r in _RATES])

    def policy(self, parameters: Parameters) -> Policy | None:
        """The policy, or None if z diverges or is beyond the range of float64."""
        habit, sources = self.habits(parameters), self.graph.sources
        if "step cost" not in parameters:
            chances = habit[:, None]
        elif (planned := self._plan(parameters, habit)) is None:
            return None
        else:
            chances = planned[0]
        if "lapse" in parameters:
            lapse = expit(parameters["lapse"][0])
            lapsed = lapse * self._passive[:, None] * self.tasks.active[sources]
            chances = (1 - lapse) * chances + lapsed

        def gradient(by_policy: Floats) -> Parameters:
            found = {}
            if "lapse" in parameters:
                by_lapses = by_policy * lapsed / (chances + 1e-300)
                found["lapse"] = np.array([by_lapses.sum() - lapse * by_policy.sum()])
                by_policy = by_policy - by_lapses
            by_weight = by_policy[:, 0]
            if "step cost" in parameters and planned:
                by_weight = planned[1](by_policy)
                found |= self._by_motives(parameters, by_weight)
            if habit is not self._passive:
                by_logit = by_weight - habit * np.bincount(sources, by_weight)[sources]
                found["turning back"] = np.array([by_logit @ self.graph.back])
                found |= {b: np.bincount(context, by_logit) for b, context in self.contexts.items()}
            return found

        return Policy(chances, gradient)

    def _plan(
        self, parameters: Parameters, habit: Floats
    ) -> tuple[Floats, Callable[[Floats], Floats]] | None:
        """The optimal policies, and the map from ∂L/∂log policy to ∂L/∂log weights."""
        gain = parameters.get("offset", 0.0) - np.exp(parameters["step cost"]) * self._cost
        if "rewards" in parameters:  # Their mean is the step cost's to explain.
            gain += (parameters["rewards"] - parameters["rewards"].mean())[self._entered]
        if "features" in parameters:
            gain += (self.design.columns @ parameters["features"])[self._entered]
        weights, pattern = (
            habit * np.exp(np.minimum(gain, 200)),
            self.design.pattern(self.model.history),
        )
        factors = green.factor(pattern, self.graph.indptr, self.graph.targets, weights)
        if factors.diverges >= 0:
            return None
        given = (self.tasks, factors, weights)
        if not (solved := policies.solve(*given)).in_range:
            return None
        return solved.policy, lambda by_policy: policies.gradient(*given, solved, by_policy)

    def _by_motives(self, parameters: Parameters, by_weight: Floats) -> Parameters:
        found = {"step cost": -np.exp(parameters["step cost"]) * (by_weight @ self._cost)}
        if "features" in parameters or "rewards" in parameters:
            by_reward = np.bincount(self._entered, by_weight, len(self.world))
            found["features"], found["offset"] = (
                by_reward @ self.design.columns,
                by_reward.sum(keepdims=True),
            )
            found["rewards"] = by_reward - found["offset"] / len(by_reward)
        return found


@jit(fastmath=True)
def _softmax_rows(logits: Floats, indptr: Ints) -> Floats:
    shares = np.empty(len(logits))
    for row in range(len(indptr) - 1):
        peak, total = -1e300, 0.0
        for move in range(indptr[row], indptr[row + 1]):
            peak = max(peak, logits[move])
        for move in range(indptr[row], indptr[row + 1]):
            shares[move] = np.exp(logits[move] - peak)
            total += shares[move]
        for move in range(indptr[row], indptr[row + 1]):
            shares[move] /= total
    return shares
