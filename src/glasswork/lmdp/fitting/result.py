"""What `fit` finds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from glasswork.core.results import Summary
from glasswork.core.runs import Run, plain
from glasswork.lmdp.fitting import groups, stored, wording
from glasswork.lmdp.fitting.estimates import Estimate
from glasswork.lmdp.fitting.groups import Unit
from glasswork.lmdp.fitting.models import Agent
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.worlds import storage
from glasswork.lmdp.worlds.paths import Observed, Paths, as_paths
from glasswork.lmdp.worlds.results import Columns, Tabular, as_columns, from_records
from glasswork.lmdp.worlds.world import World

_RANKED = ("goal", "reward")


@attrs.frozen(eq=False, repr=False)
class Fit(Tabular):
    """Models of behaviour beside baselines, and the estimates of the best. `fit` makes one.

    The tables of `columns` are "models" and "estimates"; and "habits", "subjects", "conditions"
    and "contrasts" where there are any.

    Examples:
        >>> room = lmdp.maze("S...\\n....\\n...B")
        >>> found = lmdp.fit(room, lmdp.solve(room, "B").sample("S", 60), terms=["goals"])
        >>> found.columns()["name"][:2], found.ranking()[0]
        (['random walk', 'Markov, order 1'], '3,2')
    """

    KIND = "lmdp.fit"

    models: Sequence[Mapping[str, Any]]
    """For each model: its name, baseline, parameters, cross_validated, standard_error, held_out
    and converged. The scores are log-likelihoods a step."""
    chosen: str
    """The name of the model that was chosen. It may be a baseline."""
    _agent: Agent
    _x: Floats  # The parameters that predict best.
    _estimates: Sequence[Estimate]
    _facts: Mapping[str, Any]
    _notes: Sequence[str]
    settings: Mapping[str, Any]
    _paths: Paths | None
    _candidates: Mapping[str, Ints] | None  # The goals that were named.
    _units: Mapping[Unit, Fit] = attrs.Factory(dict)

    def __repr__(self) -> str:
        return f"<Fit of {len(self.models)} models, of which {self.chosen!r} is chosen>"

    @property
    def world(self) -> World:
        """The world that was given."""
        return self._agent.world

    @property
    def model(self) -> str:
        """The model of the `estimates`: that of `terms`, or else `chosen` with any features."""
        return self._agent.model.name

    @property
    def baseline_wins(self) -> bool:
        """Whether a baseline was chosen, so that the paths show no goals or rewards."""
        return bool(self._row(self.chosen)["baseline"])

    @property
    def converged(self) -> bool:
        """Whether every fit of `model` converged, in cross-validation too."""
        return bool(self._facts["converged"]) and all(f.converged for f in self._units.values())

    @property
    def estimates(self) -> list[dict[str, Any]]:
        """For each parameter: its kind, name, estimate, low, high, standard_error and identified.

        The kinds are "step cost", "switch", "lapse", "turning back", "offset", "feature", "no
        goal", "goal", "tendency" and "reward". The 95% interval, from low to high, is None without
        a bootstrap, or if the paths do not identify the parameter. With several subjects, these are
        the means of their population.
        """
        kinds = [*dict.fromkeys(row.kind for row in self._estimates)]

        def place(row: Estimate) -> tuple[int, bool, float]:
            return kinds.index(row.kind), not row.identified, -row.estimate * (row.kind in _RANKED)

        return [row._asdict() for row in sorted(self._estimates, key=place)]

    @property
    def subjects(self) -> dict[str, Fit]:
        """The fit of `model` to each subject alone. With conditions, names are like "m1/drug"."""
        return {unit.name: each for unit, each in self._units.items()}

    @property
    def contrasts(self) -> list[dict[str, Any]]:
        """For each pair of conditions and each parameter: condition, against, kind, name,
        difference, its 95% interval from low to high, and the two-sided p-value."""
        if not self.settings["bootstrap"]:
            return []
        own = {unit: each._estimates for unit, each in self._units.items()}
        return [*groups.contrasts(own, self._estimates)]

    def ranking(self) -> list[str]:
        """The goals from most to least wanted. In a model without goals, the rewarded states."""
        kind = "goal" if self._agent.goals else "reward"
        return [row["name"] for row in self.estimates if row["kind"] == kind]

    def score(self, paths: Observed) -> float:
        """The log-likelihood of other paths under `model`.

        Args:
            paths: Episodes in the same world.

        Returns:
            The sum over their steps, given their starts.

        Examples:
            >>> line, paths = lmdp.maze("A.S.B"), [["S", "3,0", "B"]] * 10
            >>> found = lmdp.fit(line, paths, terms=["goals"], bootstrap=0)
            >>> found.score(paths[:1]) > found.score([["S", "1,0", "A"]])
            True
        """
        steps = self._agent.steps(as_paths(self.world, paths))
        return float(self._agent.evaluate(self._x, steps).scores.sum())

    def fields(self) -> dict[str, Any]:
        found = {"models": self.models, "estimates": self.estimates, "ranking": self.ranking()}
        subjects = {name: each.fields() for name, each in self.subjects.items()}
        more = {"subjects": subjects, "conditions": self._conditions(), "contrasts": self.contrasts}
        more = {name: value for name, value in more.items() if value} | {"notes": self._notes}
        return dict(plain(self._metrics() | found | more))

    def summary(self) -> Summary:
        habits = self._tables().get("habits", {})
        return wording.summary(self.fields(), self.world, [*self._units], habits)

    def to_run(self) -> Run:
        parts = [
            stored.store(attrs.asdict(each, recurse=False), f"fit{k}_")
            for k, each in enumerate([self, *self._units.values()])
        ]
        data = {"fits": [about for about, _ in parts], "units": [*self._units]}
        arrays = {name: array for _, part in parts for name, array in part.items()}
        seed, metrics = self.settings["seed"], self._metrics()
        run = Run(self.KIND, self.settings, seed, metrics, data, arrays, self._exports())
        return storage.with_world(run, self.world)

    @classmethod
    def from_run(cls, run: Run) -> Fit:
        world = storage.stored_world(run)
        pooled, *others = (
            cls(**stored.restore(run, world, k)) for k in range(len(run.data["fits"]))
        )
        return attrs.evolve(pooled, units=dict(zip(stored.units(run), others, strict=True)))

    def _conditions(self) -> list[dict[str, Any]]:
        own = {unit: each._estimates for unit, each in self._units.items()}
        return [*groups.conditions(own, self._estimates, bool(self.settings["bootstrap"]))]

    def _row(self, name: str) -> Mapping[str, Any]:
        return next(row for row in self.models if row["name"] == name)

    def _metrics(self) -> dict[str, Any]:
        scores = {name: self._row(self.chosen)[name] for name in ("cross_validated", "held_out")}
        verdict = {"chosen": self.chosen, "baseline_wins": self.baseline_wins, "model": self.model}
        return {**self._facts, "converged": self.converged, **verdict, **scores}

    def _tables(self) -> dict[str, Columns]:
        rows = (row.values() for row in self.estimates)
        tables = {
            "models": from_records(self.models),
            "estimates": as_columns(Estimate._fields, map(list, rows)),
        }
        if "habits" in self._agent.model.terms:
            graph, names = self._agent.graph, list(self.world.states)
            walks = [graph.walks[node] for node in graph.sources]
            tables["habits"] = {
                "history": [" → ".join(str(names[x]) for x in walk[:-1]) for walk in walks],
                "from": [names[walk[-1]] for walk in walks],
                "to": [names[state] for state in graph.state[graph.targets]],
                "probability": self._agent.habits(self._agent.split(self._x)).tolist(),
                "passive": self.world.passive.data[graph.move].tolist(),
            }
        subjects = [
            {**unit._asdict(), "chosen": each.chosen, "model": each.model, **row}
            for unit, each in self._units.items()
            for row in each.estimates
        ]
        more = {"subjects": subjects, "conditions": self._conditions(), "contrasts": self.contrasts}
        return tables | {name: from_records(rows) for name, rows in more.items() if rows}
