"""What a reproduction study found: claims checked against their source, and plots."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from glasswork.core.export import csv_bytes
from glasswork.core.files import AnyPath
from glasswork.core.results import Listing, Result, Summary
from glasswork.core.runs import Run, load_run


@attrs.frozen
class Claim:
    """A statement of a source, the source's figure for it, ours, and whether it holds."""

    claim: str
    published: str | float
    measured: str | float
    holds: bool = attrs.field(converter=bool)


@attrs.frozen(eq=False)
class Findings(Result):
    """The outcome of one study. `plots` are PNG files by name, and `settings` state its size."""

    title: str
    claims: Sequence[Claim]
    plots: Mapping[str, bytes] = attrs.Factory(dict)
    settings: Mapping[str, Any] = attrs.Factory(dict)
    notes: Sequence[str] = ()

    def summary(self) -> Summary:
        return Summary(self.title, listings=[self._listing()], notes=self.notes)

    def to_run(self) -> Run:
        claims = [attrs.asdict(claim) for claim in self.claims]
        listing = self._listing()
        return Run(
            "study",
            settings=self.settings,
            metrics={"claims": len(claims), "holding": sum(claim.holds for claim in self.claims)},
            data={
                "title": self.title,
                "claims": claims,
                "notes": self.notes,
                "plots": [*self.plots],
            },
            arrays={name: np.frombuffer(plot, np.uint8) for name, plot in self.plots.items()},
            attachments={f"{name}.png": plot for name, plot in self.plots.items()}
            | {"claims.csv": csv_bytes(listing.header, listing.rows)},
        )

    @classmethod
    def load(cls, folder: AnyPath) -> Self:
        """Open a study's run folder."""
        run = load_run(folder, "study")
        claims = [Claim(**claim) for claim in run.data["claims"]]
        plots = {name: run.arrays[name].tobytes() for name in run.data["plots"]}
        return cls(run.data["title"], claims, plots, run.settings, run.data["notes"])

    def _listing(self) -> Listing:
        header = [field.name for field in attrs.fields(Claim)]
        return Listing("Claims", header, [attrs.astuple(claim) for claim in self.claims])
