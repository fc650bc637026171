"""Parameter and model recovery: simulate from a fit, fit again, and compare with the truth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from glasswork.core.errors import InputError
from glasswork.core.progress import Progress, silent
from glasswork.core.results import Summary
from glasswork.core.runs import Run, plain
from glasswork.lmdp.fitting import estimates, nulls
from glasswork.lmdp.fitting.comparison import Comparison
from glasswork.lmdp.fitting.groups import Unit
from glasswork.lmdp.fitting.result import Fit
from glasswork.lmdp.fitting.simulation import simulate
from glasswork.lmdp.numerics.arrays import check_count, check_seed
from glasswork.lmdp.worlds.paths import Paths, joined
from glasswork.lmdp.worlds.results import Columns, Tabular, from_records, listing, rounded

if TYPE_CHECKING:
    from jaxtyping import Float

MAX_RUNS = 10_000


@attrs.frozen(eq=False, repr=False)
class Recovery(Tabular):
    """How well a fit's model is found again in paths simulated from it. `recover` makes one.

    The tables of `columns` are "parameters", with each one's truth, bias and coverage; and
    "models", with how often each was chosen.

    Examples:
        >>> room = lmdp.maze("A....\\n..S..\\n....B", step_cost=0.5)
        >>> paths = lmdp.solve_basis(room, ["A", "B"]).mix([3, 1]).sample("S", 60)
        >>> found = lmdp.fit(room, paths, goals=["A", "B"], terms=["goals"], history=0)
        >>> lmdp.recover(found, runs=2).columns()["kind"]
        ['step cost', 'no goal', 'goal', 'goal']
    """

    KIND = "lmdp.recovery"

    model: str
    """The model that the paths were simulated from."""
    _names: Sequence[Sequence[str]]  # The kind and the name of each parameter.
    truth: Float[np.ndarray, " parameters"]
    estimates: Float[np.ndarray, "runs parameters 3"]
    """Each run's estimate, low and high. The last two are NaN where there is no interval."""
    chosen: Sequence[str]
    """The model that each run chose."""
    _aimless: Sequence[str | None]  # What each run found in aimless walkers; None for a baseline.
    settings: Mapping[str, Any]

    def __repr__(self) -> str:
        return f"<Recovery of {self.model!r} in {len(self.chosen)} runs>"

    def fields(self) -> dict[str, Any]:
        return dict(plain(self._metrics() | {"parameters": self._rows(), "models": self._wins()}))

    def summary(self) -> Summary:
        found, tables = self._metrics(), self._tables()
        facts = {
            "simulated from": self.model,
            "runs": found["runs"],
            "coverage of 95% intervals": None
            if found["coverage"] is None
            else f"{found['coverage']:.0%}",
            "another model wins": f"{found['wrong_model']:.0%}",
            "goals or rewards found in aimless walkers": f"{found['false_alarms']:.0%}",
        }
        listings = [listing(name.capitalize(), rounded(t), 40) for name, t in tables.items()]
        note = (
            "Bias and coverage are those of the simulated model, fitted again whichever model "
            "wins. A parameter's coverage is over the runs that gave it an interval."
        )
        return Summary("Recovery", facts, listings=listings, notes=[note])

    def to_run(self) -> Run:
        data = {"names": self._names, "chosen": self.chosen, "aimless": self._aimless}
        arrays = {"truth": self.truth, "estimates": self.estimates}
        seed = self.settings["seed"]
        return Run(self.KIND, self.settings, seed, self._metrics(), data, arrays, self._exports())

    @classmethod
    def from_run(cls, run: Run) -> Recovery:
        stored: dict[str, Any] = {**run.data, **run.arrays}
        return cls(run.metrics["model"], **stored, settings=run.settings)

    def _coverage(self) -> tuple[np.ndarray, np.ndarray]:
        """For each parameter, how many intervals cover the truth, and how many there are."""
        _, low, high = np.moveaxis(self.estimates, 2, 0)
        return ((low <= self.truth) & (self.truth <= high)).sum(axis=0), (low <= high).sum(axis=0)

    def _metrics(self) -> dict[str, Any]:
        covered, given = (int(each.sum()) for each in self._coverage())
        return {
            "model": self.model,
            "runs": len(self.chosen),
            "coverage": covered / given if given else None,
            "wrong_model": float(np.mean([name != self.settings["right"] for name in self.chosen])),
            "false_alarms": float(np.mean([name is not None for name in self._aimless])),
        }

    def _rows(self) -> list[dict[str, Any]]:
        errors, (covered, given) = self.estimates[..., 0] - self.truth, self._coverage()
        return [
            {
                "kind": kind,
                "name": name,
                "truth": float(self.truth[k]),
                "bias": float(errors[:, k].mean()),
                "root_mean_square_error": float((errors[:, k] ** 2).mean() ** 0.5),
                "coverage": float(covered[k] / given[k]) if given[k] else None,
                "intervals": int(given[k]),
            }
            for k, (kind, name) in enumerate(self._names)
        ]

    def _wins(self) -> list[dict[str, Any]]:
        aimless = [name or "a baseline" for name in self._aimless]
        return [
            {"truth": truth, "chosen": name, "runs": count}
            for truth, names in ((self.model, self.chosen), ("aimless walkers", aimless))
            for name, count in Counter(names).most_common()
        ]

    def _tables(self) -> dict[str, Columns]:
        return {"parameters": from_records(self._rows()), "models": from_records(self._wins())}


def recover(fit: Fit, *, runs: int = 20, seed: int = 0, progress: Progress = silent) -> Recovery:
    """Check a fit on paths whose truth is known, because they are simulated from it.

    Each run draws as many paths as were observed, from the same starts, and draws the subjects
    anew from the fitted ones. It estimates the parameters of the fit's model, and repeats the
    choice among models. It also makes that choice for aimless walkers.

    Args:
        fit: What `fit` returned, or `load` opened.
        runs: How many times to simulate.
        seed: The seed of the simulations.
        progress: Called now and then with the share of the work that is done.

    Returns:
        The bias and the coverage of each estimate, and how often each model was chosen.

    Examples:
        >>> room = lmdp.maze("A....\\n..S..\\n....B", step_cost=0.5)
        >>> paths = lmdp.solve_basis(room, ["A", "B"]).mix([3, 1]).sample("S", 60)
        >>> found = lmdp.fit(room, paths, goals=["A", "B"], terms=["goals"], history=0)
        >>> lmdp.recover(found, runs=2).chosen
        ['goals', 'goals']
    """
    if not isinstance(fit, Fit):
        raise InputError("only a result of `lmdp fit` can be recovered, and this is not one")
    if fit._paths is None:
        raise InputError("this fit was saved without its paths, by version 0.1; fit them again")
    check_count("the number of runs", runs, most=MAX_RUNS)
    check_seed(seed)
    agent, random = fit._agent, np.random.default_rng(seed)
    choosing = Comparison(agent.design, fit._candidates, {**fit.settings, "bootstrap": 0})
    search, subjects = choosing.search(fit._paths), _by_subject(fit)
    names, truth = [*estimates.values(agent, fit._x)], _truth(subjects)
    found, chosen, aimless = [], [], []
    for run in range(runs):
        progress(run / runs, f"run {run + 1} of {runs}")
        drawn = {
            Unit(str(k) if len(subjects) > 1 else None): joined(
                [simulate(each._agent, each._x, _paths(each), random) for each in subjects[pick]]
            )
            for k, pick in enumerate(random.integers(len(subjects), size=len(subjects)))
        }
        given = Comparison(agent.design, agent.goals, {**fit.settings, "nulls": 0}, agent.model)
        found.append([row[2:5] for row in given.run(drawn, {})._estimates])
        again = choosing.run({Unit(): joined([*drawn.values()])}, {})
        chosen.append("a baseline" if again.baseline_wins else again.model)
        null = choosing.run({Unit(): nulls.aimless_paths(search, random)}, {})
        aimless.append(None if null.baseline_wins else null.chosen)
    settings = {"seed": seed, "right": fit.model if agent.model.motivated else "a baseline"}
    table = np.array(found, float).reshape(runs, len(names), 3)
    return Recovery(fit.model, names, truth, table, chosen, aimless, settings)


def _by_subject(fit: Fit) -> list[list[Fit]]:
    """Each subject's fits, one for each condition. Without subjects, just the whole fit."""
    found: dict[str | None, list[Fit]] = {}
    for unit, each in fit._units.items():
        found.setdefault(unit.subject, []).append(each)
    return [*found.values()] if len(found) > 1 else [[fit]]


def _paths(fit: Fit) -> Paths:
    assert fit._paths is not None
    return fit._paths


def _truth(subjects: Sequence[Sequence[Fit]]) -> np.ndarray:
    """The mean over subjects of their mean over conditions."""

    def values(fit: Fit) -> list[float]:
        offered = estimates.on_offer(fit._agent, fit._agent.steps(_paths(fit)))
        return [*estimates.values(fit._agent, fit._x, offered).values()]

    return np.mean([np.mean([*map(values, fits)], axis=0) for fits in subjects], axis=0)
