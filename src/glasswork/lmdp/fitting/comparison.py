"""Fit models of behaviour, compare them with baselines, and report the chosen one."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from glasswork.core.errors import InputError, check_limit
from glasswork.core.progress import Progress, silent
from glasswork.core.settings import check_type
from glasswork.lmdp.fitting import baselines, estimates, groups, histories, inputs
from glasswork.lmdp.fitting import nulls as control
from glasswork.lmdp.fitting.design import Design
from glasswork.lmdp.fitting.groups import Unit
from glasswork.lmdp.fitting.inputs import Features, Grouped
from glasswork.lmdp.fitting.models import Model
from glasswork.lmdp.fitting.result import Fit
from glasswork.lmdp.fitting.selection import Search, highest, simplest
from glasswork.lmdp.numerics.arrays import Floats, Ints, check_count, check_seed
from glasswork.lmdp.worlds.paths import Paths, joined
from glasswork.lmdp.worlds.tasks import Goals
from glasswork.lmdp.worlds.world import World

MAX_HISTORY, MAX_FOLDS, MAX_RESAMPLES = 6, 100, 10_000


def fit(
    world: World,
    paths: Grouped,
    *,
    held_out: Grouped | None = None,
    goals: Goals | None = None,
    features: Features | None = None,
    terms: Sequence[str] | None = None,
    history: int = 3,
    folds: int = 5,
    bootstrap: int = 60,
    nulls: int = 19,
    seed: int = 0,
    progress: Progress = silent,
) -> Fit:
    """Fit models of behaviour to paths, and say whether they show any goals or rewards.

    In every model, a move from x to y has the weight

        habit(y | x, history)·exp(−q·cost(x, y) + reward(y)),

    and the agent follows the optimal policy for a hidden goal, which may switch, or for none. The
    terms "goals", "switching", "features", "rewards", "lapse", "tendencies", "habits" and "history"
    are added and dropped by cross-validation. A model with goals or rewards is chosen only if it
    beats every baseline, and by more than it does on simulated walkers who have none.

    Args:
        world: A linear world. The fitted step cost q multiplies its costs.
        paths: The observed episodes. With a mapping from subjects to their episodes, the estimates
            are about the population. A key may be a pair (subject, condition), which adds contrasts
            between the conditions; its subject may be None.
        held_out: Episodes that every model is scored on, in the same form. They decide nothing.
        goals: The candidate goals, without rewards. By default, the likeliest states, up to 15.
        features: For each name, a number for each state. Or a file or data frame, with a column of
            states and one for each feature. Unless a baseline wins, each gets an estimate.
        terms: Beside the baselines, fit just the model with these terms.
        history: The most earlier states that a habit may depend on.
        folds: How many parts the paths are split into.
        bootstrap: How many times to resample the paths for 95% intervals, or 0 for none.
        nulls: The most sets of aimless paths to simulate, or 0 to trust cross-validation alone.
        seed: The seed of the folds, the resamples and the nulls.
        progress: Called now and then with the share of the work that is done.

    Returns:
        Every model's scores, the choice among them, and its estimates.

    Examples:
        >>> room = lmdp.maze("A....\\n..S..\\n....B", step_cost=0.5)
        >>> paths = lmdp.solve_basis(room, ["A", "B"]).mix([3, 1]).sample("S", 100)
        >>> found = lmdp.fit(room, paths, goals=["A", "B"], terms=["goals"])
        >>> found.chosen, found.ranking()
        ('goals', ['A', 'B'])
    """
    check_type(world, World, "lmdp.read_world")
    world._need_linear("fitting behaviour")
    check_limit("the number of moves in a fitted world", len(world.cost), histories.MAX_MOVES)
    if not world.cost.any() or world.cost.min() < 0:
        raise InputError("a fit scales the world's costs: none may be negative, and not all 0")
    check_count("the length of a history", history, 0, MAX_HISTORY)
    check_count("the number of folds", folds, 2, MAX_FOLDS)
    check_count("the number of resamples", bootstrap, 2 * bool(bootstrap), MAX_RESAMPLES)
    check_count("the number of nulls", nulls, 0, MAX_RESAMPLES)
    check_seed(seed)
    design = Design(world, inputs.as_features(world, features))
    settings = {"terms": inputs.as_terms(terms, history, design.features), "history": history}
    settings |= {"folds": folds, "bootstrap": bootstrap, "nulls": nulls, "seed": seed}
    seen, unseen = inputs.as_units(world, paths), inputs.as_units(world, held_out)
    if Unit() not in seen and Unit() in unseen:
        raise InputError("the paths are given by subject, so the held-out paths must be too")
    return Comparison(design, inputs.as_goals(world, goals), settings).run(seen, unseen, progress)


@attrs.frozen
class Comparison:
    """All that a fit needs but the paths. With a `model`, no other is tried beside baselines."""

    design: Design
    goals: Mapping[str, Ints] | None
    settings: Mapping[str, Any]
    model: Model | None = None

    def run(
        self, seen: Mapping[Unit, Paths], unseen: Mapping[Unit, Paths], progress: Progress = silent
    ) -> Fit:
        """Fit all paths together, and then that model to each subject in each condition."""
        units = [unit for unit in seen if unit != Unit()]
        for unit in units:
            with inputs.about(unit):
                inputs.pieces(seen[unit])  # Too few steps are refused before the work starts.
        share, whole = 0.5 if units else 1.0, joined([*seen.values()])
        held_out = joined([*unseen.values()]) if unseen else None
        pooled = self._fit(whole, held_out, lambda done, text: progress(share * done, text))
        alone = attrs.evolve(self, goals=pooled._agent.goals, model=pooled._agent.model)
        fits = dict[Unit, Fit]()
        for unit in units:
            progress(share + (1 - share) * len(fits) / len(units), unit.name)
            fits[unit] = alone._fit(seen[unit], unseen.get(unit), silent)
        if len({unit.subject for unit in fits}) > 1:
            own = {unit: each._estimates for unit, each in fits.items()}
            means = groups.population(own, pooled._estimates, bool(self.settings["bootstrap"]))
            pooled = attrs.evolve(pooled, estimates=means)
        return attrs.evolve(pooled, units=fits)

    def search(self, paths: Paths, progress: Progress = silent) -> Search:
        """A search that has yet to try any model."""
        order = np.random.default_rng(self.settings["seed"]).permutation(len(paths))
        folds, history = order % self.settings["folds"], self.settings["history"]
        return Search(self.design, paths, folds, self.goals, history, progress)

    def _fit(self, given: Paths, held_out: Paths | None, progress: Progress) -> Fit:
        paths, settings = inputs.pieces(given), self.settings
        search = self.search(paths, lambda done, text: progress(0.7 * done, text))
        aimless, model = search.aimless, self.model
        search.score(model := model or search.contender(settings["terms"]))
        steps, plain = len(paths.departures), search.scored(motivated=False)
        best, scored = highest(plain), plain | search.scored(motivated=True)
        facts: dict[str, Any] = {"paths": len(paths), "steps": steps, "best_baseline": best}
        chosen = simplest(plain)
        if model.motivated:
            (gain, error), gains = search.lead(model), []
            if gain > max(error, 1):
                gains = control.gains(
                    search, model, settings, lambda done, text: progress(0.7 + done / 5, text)
                )
                if gain > (needed := max([1.0, *gains])):
                    model = search.simplest_sufficient(model, needed)
                    chosen, (gain, error) = model.name, search.lead(model)
            facts["stops_count"] = gain != scored[model.name].gain(plain[best])[0]
            facts |= {"contender": model.name, "gain": gain / steps, "gain_error": error / steps}
            facts["null_gains"] = [each / steps for each in gains]
        if not (self.model or settings["terms"]):
            if chosen in plain:
                model = next((each for each in search.trials if each.name == chosen), aimless)
            elif self.design.features:  # Their effects may be slight, or cancel between conditions.
                model = model._replace(terms=model.terms | {"features"})
                scored[model.name] = search.score(model)
        progress(0.9, "estimates")
        search.prune(model)
        _, _, agent, optimum, _, converged = search.trials[model]
        found, settled = estimates.estimate(
            agent, agent.steps(paths), optimum, settings["bootstrap"], settings["seed"]
        )
        facts |= {"converged": converged and settled, "prior_widths": optimum.widths}
        tested = _tested(search, held_out) if held_out else {}
        stopped = [each.name for each, trial in search.trials.items() if not trial.converged]
        rows = [
            {
                "name": name,
                "baseline": name in plain,
                "parameters": each.parameters,
                "cross_validated": float(each.scores.sum() / steps),
                "standard_error": each.gain(scored[chosen])[1] / steps,
                "held_out": float(tested[name].sum() / len(held_out.moves)) if held_out else None,
                "converged": name not in stopped,
            }
            for name, each in scored.items()
        ]
        notes = _notes(given, search, model, stopped)
        return Fit(rows, chosen, agent, optimum.x, found, facts, notes, settings, paths, self.goals)


def _tested(search: Search, held_out: Paths) -> dict[str, Floats]:
    """Every model's score for each held-out path."""
    count, both = len(search.paths), joined([search.paths, held_out])
    chains = baselines.chains(both, np.arange(len(both)) < count, search.history + 1)
    return {baselines.name(k): scores[count:] for k, (scores, _) in enumerate(chains)} | {
        model.name: trial.agent.evaluate(trial.optimum.x, trial.agent.steps(held_out)).scores
        for model, trial in search.trials.items()
    }


def _notes(given: Paths, search: Search, model: Model, stopped: Sequence[str]) -> list[str]:
    """What a reader of this model's estimates should know."""
    count, most = len(search.paths), f"{histories.MAX_MOVES:,}"
    notes = [
        f"A history of {n} was not tried: it would pass {most} moves."
        for n in sorted(search.too_long)
    ]
    if count > len(given):
        notes.append(f"There are few paths, so they were cut into {count} independent pieces.")
    if count < inputs.ENOUGH_PATHS:
        notes.append(f"With only {count} paths, the choice and the intervals are unreliable.")
    if stopped:
        notes.append(f"These had not converged, and may be underrated: {'; '.join(stopped)}.")
    if search.design.features and "features" not in model.terms:
        notes.append("The features have no estimates. For those, name them among the terms.")
    if "goals" in model.terms and not search.goals:
        notes.append(
            "The goals are states that the paths suggest. The weights and their intervals take "
            "that list, and the model, as given."
        )
    return notes
