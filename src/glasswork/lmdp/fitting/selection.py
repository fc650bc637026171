"""Cross-validation over whole paths, and a stepwise search for the terms that it supports."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import compress
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import softmax

from glasswork.core.progress import Progress, silent
from glasswork.lmdp.fitting import baselines, histories, posterior
from glasswork.lmdp.fitting.design import Design
from glasswork.lmdp.fitting.models import Agent, Model, Parameters
from glasswork.lmdp.fitting.posterior import Optimum
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask
from glasswork.lmdp.worlds.paths import Paths

KEPT_GOALS, _FEWEST_DRAWS = 15, 0.5
_SCREENED_GOALS, _TOLERANCE = 256, 1e-5  # The tolerance is a log-likelihood a step.
_TYPICAL_MODELS = 16  # For the progress bar.
Key = TypeVar("Key")


class Scored(NamedTuple):
    """Each path's log-likelihood when it was left out, and the model's number of parameters."""

    scores: Floats
    parameters: int

    def gain(self, other: "Scored") -> tuple[float, float]:
        """How much higher its total is than the other's, and the standard error of that."""
        differences = self.scores - other.scores
        return float(differences.sum()), float(differences.std(ddof=1) * len(differences) ** 0.5)

    def beats(self, other: "Scored") -> bool:
        """Whether it is better by more than one standard error, and by more than one nat."""
        gain, error = self.gain(other)
        return gain > max(error, 1.0)


class Trial(NamedTuple):
    """A model's cross-validation, and its fit to all the paths."""

    scored: Scored
    stops: Floats  # How much better it predicts where each left-out path stops than one rate does.
    agent: Agent
    optimum: Optimum
    folds: list[Parameters]
    converged: bool


def highest(scored: Mapping[Key, Scored]) -> Key:
    """The model with the highest score."""
    return max(scored, key=lambda key: scored[key].scores.sum())


def simplest(scored: Mapping[Key, Scored]) -> Key:
    """The model with the fewest parameters, among those that the highest does not beat."""
    best = scored[highest(scored)]
    close = (key for key, each in scored.items() if not best.beats(each))
    return min(close, key=lambda key: (scored[key].parameters, -scored[key].scores.sum()))


def tolerance(paths: Paths) -> float:
    """The gain in log-likelihood below which a fit to these paths has converged."""
    return max(0.05, _TOLERANCE * len(paths.visited))


class Search:
    """Fits each model once to all the paths, and once without each fold.

    Args:
        design: The world and its features.
        paths: The paths.
        folds: The fold of each path.
        goals: The candidate goals. Without them, each fit picks its own from its own paths.
        history: The most earlier states that a habit may depend on.
        progress: Called before each fit.
    """

    def __init__(
        self,
        design: Design,
        paths: Paths,
        folds: Ints,
        goals: Mapping[str, Ints] | None,
        history: int,
        progress: Progress = silent,
    ) -> None:
        self.design, self.paths, self.folds, self.goals = design, paths, folds, goals
        self.history, self.progress = history, progress
        self.training: list[Mask] = [folds != fold for fold in range(folds.max() + 1)]
        self.trials: dict[Model, Trial] = {}
        self.too_long = set[int]()
        self._best: Model | None = None

    @cached_property
    def chains(self) -> dict[str, Scored]:
        """The random walk and the Markov chains."""
        folds = [baselines.chains(self.paths, each, self.history + 1) for each in self.training]
        scores = np.array([[scores for scores, _ in fold] for fold in folds])
        left_out = scores[self.folds, :, np.arange(len(self.paths))].T
        return {baselines.name(k): Scored(left_out[k], n) for k, (_, n) in enumerate(folds[0])}

    def scored(self, *, motivated: bool) -> dict[str, Scored]:
        """The models so far that have goals or rewards; or else all the baselines."""
        own = {m.name: t.scored for m, t in self.trials.items() if m.motivated == motivated}
        return own if motivated else self.chains | own

    @cached_property
    def aimless(self) -> Model:
        """Try the models without goals or rewards, and give the one that scores highest."""
        for terms in ({"tendencies"}, {"habits"}, {"tendencies", "habits"}):
            self._consider(Model(frozenset(terms)))
        self._lengthen(frozenset({"tendencies", "habits"}), 0)
        self._best = None
        return highest({m: t.scored for m, t in self.trials.items() if not m.motivated})

    def contender(self, terms: Iterable[str] | None) -> Model:
        """Try the baselines, and then the model with these terms or else a series of models."""
        aimless = self.aimless
        return self._named(terms) if terms else self._stepwise(aimless)

    def lead(self, model: Model) -> tuple[float, float]:
        """How far a model is above the best baseline, and the standard error of that.

        A walker who only drifts can step much as one with a goal does, but does not stop there.
        So the stops count too, where goals need no tendencies or habits to explain the steps.
        """
        own, plain = self.score(model), self.scored(motivated=False)
        best, bare = plain[highest(plain)], not model.terms & {"tendencies", "habits"}
        if bare and not model.history and own.beats(plain["random walk"]) and not best.beats(own):
            stopping = own._replace(scores=own.scores + self.trials[model].stops)
            return stopping.gain(best) if stopping.beats(own) else own.gain(best)
        return own.gain(best)

    def simplest_sufficient(self, contender: Model, needed: float) -> Model:
        """The smallest model that is within two standard errors, and also has the needed lead.

        It keeps features and a lapse: they cost few parameters, and others would take their place.
        """

        def suffices(model: Model) -> bool:
            (behind, error), (lead, doubt) = (
                self.score(contender).gain(self.score(model)),
                self.lead(model),
            )
            kept = contender.terms & {"features", "lapse"} <= model.terms
            return kept and behind <= 2 * error and lead > max(needed, doubt)

        others = (model for model in self.trials if model.motivated and suffices(model))
        return min([contender, *others], key=lambda model: self.score(model).parameters)

    def score(self, model: Model) -> Scored:
        """Cross-validate a model. Each fit starts from the best model's fit to the same paths."""
        if model not in self.trials:
            self.progress(min(len(self.trials) / _TYPICAL_MODELS, 1.0), model.name)
            close, near = tolerance(self.paths), self._best and self.trials[self._best]
            goals = self._candidates if "goals" in model.terms else [{}] * (len(self.training) + 1)
            agent = Agent(self.design, model, goals[-1])
            steps = agent.steps(self.paths)
            start = (near.agent.split(near.optimum.x), near.optimum.widths) if near else ({}, {})
            whole = last = posterior.learn(agent, steps, *start, close)
            scores, folds, converged = np.zeros(len(self.paths)), [], whole.converged
            stops, lengths = np.zeros(len(self.paths)), np.diff(steps.bounds)
            for fold, training in enumerate(self.training):
                same = goals[fold].keys() == goals[-1].keys()
                own = agent if same else Agent(self.design, model, goals[fold])
                seen, first = (
                    steps._replace(repeats=training.astype(float)),
                    near.folds[fold] if near else {},
                )
                last = posterior.maximise(own, seen, first, whole.widths, close, last.pairs)
                left_out = own.evaluate(last.x, steps._replace(repeats=1 - seen.repeats))
                rate = training.sum() / (lengths[training].sum() + 1)
                scores += left_out.scores
                stops += left_out.stops - ~training * (
                    (lengths - 1) * np.log1p(-rate) + np.log(rate)
                )
                folds.append(own.split(last.x))
                converged &= last.converged
            scored = Scored(scores, agent.size)
            self.trials[model] = Trial(
                scored, stops * bool(agent.goals), agent, whole, folds, converged
            )
        return self.trials[model].scored

    def prune(self, model: Model) -> None:
        """Fit all the paths again, without the suggested goals that they hardly ever draw.

        The prior would give each of those a little weight, at the expense of the real ones.
        """
        _, _, agent, optimum, _, _ = trial = self.trials[model]
        if self.goals or not agent.goals:
            return
        fitted = agent.split(optimum.x)
        draws = len(self.paths) + len(self.paths.departures) * agent.rates(fitted)[0]
        drawn = softmax(fitted["goals"])[:-1] * draws
        kept = drawn >= min(_FEWEST_DRAWS, drawn.max())
        agent = Agent(self.design, model, dict(compress(agent.goals.items(), kept)))
        start = fitted | {"goals": fitted["goals"][np.append(kept, True)]}
        steps, close = agent.steps(self.paths), tolerance(self.paths)
        found = posterior.maximise(agent, steps, start, optimum.widths, close)
        self.trials[model] = trial._replace(agent=agent, optimum=optimum._replace(x=found.x))

    def _named(self, terms: Iterable[str]) -> Model:
        """Try the model with these terms, and longer histories if it has habits and a history."""
        terms = frozenset(terms)
        self._consider(model := Model(terms - {"history"}, int("history" in terms)))
        if {"habits", "history"} <= terms:
            self._lengthen(model.terms, 1)
        return self._current

    def _stepwise(self, aimless: Model) -> Model:
        """The simplest model with goals or rewards that no other beats.

        Each term is added if it gains more than a standard error, and then tried with and without.
        """
        self._consider(Model(frozenset({"goals"})))
        motives = ["switching", *["features"] * bool(self.design.features), "rewards"]
        for term in ["tendencies", *motives, "lapse", "habits"]:
            self._toggle(term)
        if "tendencies" in self._current.terms and self._allows(1):
            self._consider(self._current._replace(history=1))
        behind = not self.score(self._current).beats(self.score(aimless))
        if behind or "habits" in self._current.terms:  # All that the best baseline has, and more.
            self._consider(Model(self._current.terms | aimless.terms, aimless.history))
        for term in ["tendencies", *motives[::-1], "goals"]:
            self._toggle(term)
        return simplest({m: t.scored for m, t in self.trials.items() if m.motivated})

    @property
    def _current(self) -> Model:
        return self._best or Model(frozenset())

    def _lengthen(self, terms: frozenset[str], length: int) -> None:
        """Try these terms with ever longer histories, until one gains nothing."""
        while self._allows(length := length + 1):
            self._consider(longer := Model(terms, length))
            if not self.score(longer).beats(self.score(Model(terms, length - 1))):
                return

    def _allows(self, length: int) -> bool:
        if length > self.history:
            return False
        if histories.count_moves(self.paths.world, length) > histories.MAX_MOVES:
            self.too_long.add(length)
        return length not in self.too_long

    def _toggle(self, term: str) -> None:
        terms, history = self._current.terms ^ {term}, self._current.history
        if "switching" in terms:
            terms = terms - {"switching"} if term == "goals" else terms | {"goals"}
        if (model := Model(terms, history if "habits" in terms else min(history, 1))).motivated:
            self._consider(model)

    def _consider(self, model: Model) -> None:
        """Move to a larger model if it beats the best, and to a smaller one unless it is beaten."""
        new = self.score(model)
        if self._best is not None:
            old = self.score(self._best)
            if not (new.beats(old) if new.parameters > old.parameters else not old.beats(new)):
                return
        self._best = model

    @cached_property
    def _candidates(self) -> list[Mapping[str, Ints]]:
        """The candidate goals without each fold, and then with all the paths."""
        parts = [*map(np.flatnonzero, self.training), np.arange(len(self.paths))]
        return [self.goals or _screen(self.design, self.paths._subset(part)) for part in parts]


def _screen(design: Design, paths: Paths) -> dict[str, Ints]:
    """The states with most weight as switching goals, among the most ended at and entered."""
    world = paths.world
    visits = np.bincount(paths.visited[paths.departures + 1], minlength=len(world))
    ends = np.bincount(paths._ends, minlength=len(world))
    ranked = np.lexsort((-visits, -ends))[:_SCREENED_GOALS]

    def named(states: Iterable[int]) -> dict[str, Ints]:
        return {str(world.states.name(state)): np.array([state]) for state in states}

    if len(ranked) > KEPT_GOALS:
        agent = Agent(design, Model(frozenset({"goals", "switching"})), named(ranked))
        found = posterior.maximise(agent, agent.steps(paths), {}, {}, 10 * tolerance(paths))
        ranked = ranked[np.argsort(-agent.split(found.x)["goals"][:-1], stable=True)[:KEPT_GOALS]]
    return named(np.sort(ranked))
