"""The result of a sweep: a tidy table of trials, and estimates over the seeds."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, Self

import attrs

from glasswork.core.errors import InputError
from glasswork.core.export import csv_bytes
from glasswork.core.files import AnyPath
from glasswork.core.results import Listing, Result, Summary
from glasswork.core.runs import Run, load_run
from glasswork.report.embedding import images
from glasswork.report.intervals import Estimate, estimate
from glasswork.report.kinds import pictures

KIND, JOURNAL = "sweep", "trials.jsonl"
Point = tuple[Any, ...]
_LISTED_POINTS, _LISTED_NOTES = 100, 10
_UNSIGNED = re.compile(r"(^|_)(loss|errors?|time|seconds|length|steps)(_|$)")


class Sample(NamedTuple):
    """One result at one point: the seeds' values, and lower bounds from the seeds that gave one."""

    values: list[float | None]
    bounds: list[float]


@attrs.frozen(eq=False, slots=False, repr=False)
class Sweep(Result):
    """`keys` name the trials, in the order of `grid` and then `seeds`.

    A trial's outcome holds its "error", or else its "results", lower bounds on those that it did
    not reach as "at_least", and its "notes". `headline` results are summarised.
    """

    command: str
    settings: Mapping[str, Any]
    grid: Mapping[str, Sequence[Any]]
    seeds: Sequence[int | None]
    headline: Sequence[str]
    keys: Sequence[str]
    outcomes: Mapping[str, Mapping[str, Any]] = attrs.Factory(dict)

    @cached_property
    def ended(self) -> list[tuple[Point, int | None, Mapping[str, Any]]]:
        """The point, seed and outcome of each trial that has one."""
        plan = zip(self.keys, product(product(*self.grid.values()), self.seeds), strict=True)
        outcomes = self.outcomes
        return [(point, seed, outcomes[key]) for key, (point, seed) in plan if key in outcomes]

    @cached_property
    def samples(self) -> dict[str, dict[Point, Sample]]:
        """For each headline result, its sample at each point where some trial has a value."""
        found: dict[str, dict[Point, Sample]] = {name: {} for name in self.headline}
        for (point, _, outcome), name in product(self.ended, self.headline):
            if "results" in outcome:
                sample = found[name].setdefault(point, Sample([], []))
                if name in outcome.get("at_least", ()):
                    sample.bounds.append(outcome["at_least"][name])
                else:
                    sample.values.append(outcome["results"].get(name))
        known = {
            name: {at: s for at, s in points.items() if s.bounds or set(s.values) != {None}}
            for name, points in found.items()
        }
        return {name: points for name, points in known.items() if points}

    @cached_property
    def estimates(self) -> dict[str, dict[Point, Estimate]]:
        """The mean and interval of each of the `samples`."""
        return {
            name: {
                point: estimate(*sample, signed=not _UNSIGNED.search(name))
                for point, sample in points.items()
            }
            for name, points in self.samples.items()
        }

    @property
    def notes(self) -> Counter[str]:
        """How many trials had each note, such as how a table was read."""
        each = (dict.fromkeys(outcome.get("notes", ())) for *_, outcome in self.ended)
        return Counter(note for notes in each for note in notes)

    @property
    def errors(self) -> Counter[str]:
        """How many trials failed with each message."""
        return Counter(outcome["error"] for *_, outcome in self.ended if "error" in outcome)

    def trial_table(self) -> Listing:
        """A row for each trial: its point, its seed, its results and any error."""
        results = [outcome.get("results", {}) for *_, outcome in self.ended]
        names = list(dict.fromkeys(name for found in results for name in found))
        titles = [f"result_{name}" if name in self.grid else name for name in names]
        rows = [
            [*point, seed, *map(found.get, names), outcome.get("error")]
            for (point, seed, outcome), found in zip(self.ended, results, strict=True)
        ]
        return Listing("Trials", [*self.grid, "seed", *titles, "error"], rows)

    def _estimate_table(self) -> Listing:
        """A row for each headline result at each point."""
        rows = [
            [*point, name, *found]
            for name, points in self.estimates.items()
            for point, found in points.items()
        ]
        return Listing("Estimates", [*self.grid, "result", *Estimate._fields], rows)

    def summary(self) -> Summary:
        errors, missing = self.errors, len(self.keys) - len(self.ended)
        facts = {
            "trials": len(self.keys),
            "seeds": len(self.seeds),
            "failed": errors.total(),
            **({"not run yet": missing} if missing else {}),
        }
        points = list(dict.fromkeys(point for point, *_ in self.ended))
        rows = [
            [*point, *(self._cell(found.get(point)) for found in self.estimates.values())]
            for point in points[:_LISTED_POINTS]
        ]
        title = "Means over the seeds, with 95% confidence intervals"
        if len(points) > len(rows):
            title += f": {len(rows)} of {len(points):,} points (summary.csv has all)"
        listings = [Listing(title, [*self.grid, *self.estimates], rows)] * bool(self.estimates)
        failed = Counter((*point, out["error"]) for point, _, out in self.ended if "error" in out)
        if failed:
            title = "Settings that failed"
            if len(failed) > _LISTED_POINTS:
                title += f": {_LISTED_POINTS} of {len(failed):,} (trials.csv has all)"
            rows = [[*point, count, error] for (*point, error), count in failed.items()]
            listings.append(Listing(title, [*self.grid, "trials", "error"], rows[:_LISTED_POINTS]))
        failures = [f"{errors.total():,} of {len(self.keys):,} trials failed"] * bool(errors)
        return Summary(f"A sweep of {self.command}", facts, "", listings, self._notes(), failures)

    def fields(self) -> dict[str, Any]:
        return {
            "trials": self.trial_table().records(),
            "summary": self._estimate_table().records(),
            "notes": [{"note": note, "trials": count} for note, count in self.notes.items()],
            "failed": self.errors.total(),
        }

    def to_run(self) -> Run:
        tables = {"trials.csv": self.trial_table(), "summary.csv": self._estimate_table()}
        own = {key: self.outcomes[key] for key in self.keys if key in self.outcomes}
        return Run(
            KIND,
            settings={
                name: getattr(self, name) for name in ("command", "settings", "grid", "seeds")
            },
            metrics={"trials": len(self.keys), "failed": self.errors.total()},
            data={"headline": self.headline, "keys": self.keys, "outcomes": own},
            attachments={name: csv_bytes(t.header, t.rows) for name, t in tables.items()},
        )

    @classmethod
    def load(cls, folder: AnyPath) -> Self:
        """Open a sweep's run folder, with the trials that have ended so far."""
        run = load_run(folder, KIND)
        outcomes = run.data["outcomes"] | read_journal(folder)
        return cls(**run.settings, **{**run.data, "outcomes": outcomes})

    def _repr_html_(self) -> str:
        return self.summary().html() + images(pictures(self, KIND))

    def _cell(self, found: Estimate | None) -> str | None:
        if found is None:
            return None
        if found.mean is None:
            return f"no mean: {found.missing} of {found.n} have no finite value"
        if found.censored:
            return f"≥ {found.mean:.4g} ({found.censored} of {found.n} not reached)"
        spread = found.low is not None and found.low != found.high
        interval = f" ({found.low:.4g} to {found.high:.4g})" if spread else ""
        return f"{found.mean:.4g}{interval}" + f", n={found.n}" * (found.n < len(self.seeds))

    def _notes(self) -> list[str]:
        notes, trials = self.notes, len(self.ended)
        lines = [
            note if count == trials else f"In {count:,} of {trials:,} trials: {note}"
            for note, count in notes.most_common(_LISTED_NOTES)
        ]
        if len(notes) > len(lines):
            lines.append(f"--json has {len(notes) - len(lines):,} more notes.")
        if any(outcome.get("at_least") for *_, outcome in self.ended):
            lines.insert(0, "≥ marks a lower bound: a time not reached counts as the last step.")
        return lines


def read_journal(folder: AnyPath) -> dict[str, dict[str, Any]]:
    """The latest outcome of every trial that was ever run in a folder."""
    path, outcomes = Path(folder) / JOURNAL, {}
    whole_lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    for number, line in enumerate(whole_lines, start=1):
        try:
            entry = json.loads(line)
            key = entry.pop("key")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{path}, row {number} is damaged; delete that row") from None
        outcomes[key] = entry
    return outcomes
