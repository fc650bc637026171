"""What the reproduction studies found: claims checked against their source, and plots."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from glasswork.core.export import csv_bytes
from glasswork.core.files import AnyPath
from glasswork.core.results import Listing, Result, Summary
from glasswork.core.runs import Run, load_run
from glasswork.report.embedding import images


@attrs.frozen
class Claim:
    """A statement of a source, the source's figure for it, ours, and whether it holds.

    `holds` is None for a claim that is unchecked, because only the full size can decide it.
    """

    claim: str
    published: str | float
    measured: str | float
    holds: bool | None = attrs.field(converter=attrs.converters.optional(bool))

    def row(self) -> list[object]:
        """The claim as a row of a table."""
        verdict = "unchecked" if self.holds is None else self.holds
        return [self.claim, self.published, self.measured, verdict]


def _counts(claims: Sequence[Claim]) -> dict[str, int]:
    verdicts = [claim.holds for claim in claims]
    return {
        "claims": len(verdicts),
        "holding": verdicts.count(True),
        "unchecked": verdicts.count(None),
    }


def _facts(claims: Sequence[Claim]) -> dict[str, object]:
    total, holding, unchecked = _counts(claims).values()
    facts: dict[str, object] = {"claims that hold": f"{holding} of {total - unchecked}"}
    return facts | ({"unchecked without --full": unchecked} if unchecked else {})


def _files(plots: Mapping[str, bytes], claims: Listing) -> dict[str, Any]:
    """A run's arrays and attachments. The plots are in both, as attachments are never read back."""
    exports = {f"{name}.png": plot for name, plot in plots.items()}
    return {
        "arrays": {name: np.frombuffer(plot, np.uint8) for name, plot in plots.items()},
        "attachments": exports | {"claims.csv": csv_bytes(claims.header, claims.rows)},
    }


@attrs.frozen(eq=False)
class Findings(Result):
    """The outcome of one study. `plots` are PNG files by name, and `settings` state its size."""

    title: str
    claims: Sequence[Claim]
    plots: Mapping[str, bytes] = attrs.Factory(dict)
    settings: Mapping[str, Any] = attrs.Factory(dict)
    notes: Sequence[str] = ()

    def summary(self) -> Summary:
        failures = [f"Does not hold: {each.claim}" for each in self.claims if each.holds is False]
        return Summary(self.title, _facts(self.claims), "", [self._listing()], self.notes, failures)

    def fields(self) -> dict[str, Any]:
        return {"claims": [attrs.asdict(claim) for claim in self.claims]}

    def to_run(self) -> Run:
        claims, plots = self.fields()["claims"], [*self.plots]
        return Run(
            "study",
            settings=self.settings,
            seed=self.settings.get("seed"),
            metrics=_counts(self.claims),
            data={"title": self.title, "claims": claims, "notes": self.notes, "plots": plots},
            **_files(self.plots, self._listing()),
        )

    @classmethod
    def load(cls, folder: AnyPath) -> Self:
        """Open a study's run folder."""
        return cls.from_run(load_run(folder, "study"))

    @classmethod
    def from_run(cls, run: Run) -> Self:
        """The inverse of `to_run`."""
        claims = [Claim(**claim) for claim in run.data["claims"]]
        plots = {name: run.arrays[name].tobytes() for name in run.data["plots"]}
        return cls(run.data["title"], claims, plots, run.settings, run.data["notes"])

    def _repr_html_(self) -> str:
        return self.summary().html() + images(self.plots)

    def _listing(self) -> Listing:
        header = [field.name for field in attrs.fields(Claim)]
        return Listing("Claims", header, [claim.row() for claim in self.claims])


@attrs.frozen(eq=False)
class Survey(Result):
    """The findings of all studies by name, and why any were `skipped` or have `failed`."""

    studies: Mapping[str, Findings]
    skipped: Mapping[str, str]
    failed: Mapping[str, str]
    settings: Mapping[str, Any]

    def summary(self) -> Summary:
        facts = _facts(self._all_claims()) | {
            "studies run": len(self.studies),
            "size": "published" if self.settings["full"] else "quick (--full is the published one)",
        }
        listings = [
            self._listing(),
            Listing(
                "Skipped for want of data or JAX", ("study", "reason"), [*self.skipped.items()]
            ),
            Listing("Could not finish", ("study", "error"), [*self.failed.items()]),
        ]
        failures = [f"{name} could not finish" for name in self.failed] + [
            f"{name}: {failure}"
            for name, findings in self.studies.items()
            for failure in findings.summary().failures
        ]
        shown = [each for each in listings if each.rows]
        return Summary("Every claim", facts, listings=shown, failures=failures)

    def fields(self) -> dict[str, Any]:
        claims = [
            {"study": name, **attrs.asdict(claim)}
            for name, findings in self.studies.items()
            for claim in findings.claims
        ]
        return {"claims": claims, "skipped": self.skipped, "failed": self.failed}

    def to_run(self) -> Run:
        runs = {name: findings.to_run() for name, findings in self.studies.items()}
        plots = {
            f"{name}.{plot}": content
            for name, findings in self.studies.items()
            for plot, content in findings.plots.items()
        }
        stored = {name: {"settings": run.settings, "data": run.data} for name, run in runs.items()}
        return Run(
            "survey",
            settings=self.settings,
            seed=self.settings["seed"],
            metrics=_counts(self._all_claims()),
            data={"studies": stored, "skipped": self.skipped, "failed": self.failed},
            **_files(plots, self._listing()),
        )

    @classmethod
    def load(cls, folder: AnyPath) -> Self:
        """Open the run folder of `reproduce all`."""
        run, studies = load_run(folder, "survey"), {}
        for name, stored in run.data["studies"].items():
            arrays = {plot: run.arrays[f"{name}.{plot}"] for plot in stored["data"]["plots"]}
            studies[name] = Findings.from_run(Run("study", **stored, arrays=arrays))
        return cls(studies, run.data["skipped"], run.data["failed"], run.settings)

    def _all_claims(self) -> list[Claim]:
        return [claim for findings in self.studies.values() for claim in findings.claims]

    def _listing(self) -> Listing:
        header = ["study", *attrs.fields_dict(Claim)]
        rows = [
            [name, *claim.row()]
            for name, findings in self.studies.items()
            for claim in findings.claims
        ]
        return Listing("Claims", header, rows)
