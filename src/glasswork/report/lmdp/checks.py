"""Plots that hold a fit against the truth or the data: recovery, and the flows of routes."""

import numpy as np
from matplotlib.figure import Figure

from glasswork import lmdp
from glasswork.report.canvas import COLOURS, canvas, short
from glasswork.report.lmdp.fits import by_kind, name_rows
from glasswork.report.lmdp.layout import key


def recovered(found: lmdp.Recovery) -> Figure:
    """Each run's estimate beside the truth, and the coverage of the intervals."""
    rows = [row | {"at": k} for k, row in enumerate(found._rows())]
    kinds, aside = by_kind(rows, "truth"), np.linspace(-0.25, 0.25, len(found.chosen))
    heights = [*map(len, kinds.values())]
    size, ratios = (8.0, 0.9 + 0.6 * len(kinds) + 0.26 * sum(heights)), [3, 1]
    with canvas(len(kinds), 2, size, squeeze=False, height_ratios=heights, width_ratios=ratios) as (
        figure,
        grid,
    ):
        for (left, right), (kind, shown) in zip(grid, kinds.items(), strict=True):
            for at, row in enumerate(shown):
                left.plot(
                    found.estimates[:, row["at"], 0],
                    at + aside,
                    ".",
                    color=COLOURS[0],
                    ms=3,
                    label="a run's estimate",
                )
                left.plot(row["truth"], at, "|", color=COLOURS[1], ms=14, mew=2, label="truth")
                right.barh(at, row["coverage"] or 0, 0.6, color=COLOURS[2])
            name_rows(left, kind, [r["name"] for r in shown], sum(r["kind"] == kind for r in rows))
            right.axvline(0.95, color="black", lw=0.8, ls=":", label="95%")
            right.set(xlim=(0, 1), ylim=left.get_ylim(), yticks=[], xlabel="coverage", ylabel=" ")
        key(figure)
    return figure


def winners(found: lmdp.Recovery) -> Figure:
    """How often each model was chosen, for paths of the fit and of aimless walkers."""
    table = found.columns("models")
    with canvas(size=(7.0, 1.4 + 0.3 * len(table["runs"]))) as (figure, axes):
        for truth in dict.fromkeys(table["truth"]):
            at = [k for k, each in enumerate(table["truth"]) if each == truth]
            axes.barh(at, np.take(table["runs"], at), label=f"simulated from {truth}")
        axes.set_yticks(range(len(table["runs"])), table["chosen"])
        axes.set(xlabel="runs", ylabel="chosen model")
        axes.invert_yaxis()
        axes.locator_params(axis="x", integer=True)
        key(figure)
    return figure


def coefficients(found: lmdp.RouteChoice) -> Figure:
    """The reward for each feature, with its interval."""
    rows = [row for row in found.estimates if row["identified"]]
    with canvas(size=(6.0, 1.2 + 0.3 * len(rows))) as (figure, axes):
        axes.axvline(0, color=COLOURS[0], alpha=0.3, lw=0.8)
        axes.plot([row["estimate"] for row in rows], range(len(rows)), "o", ms=4)
        axes.hlines(range(len(rows)), *([row[end] for row in rows] for end in ("low", "high")))
        axes.set_yticks(range(len(rows)), [short(row["feature"]) for row in rows])
        axes.set(xlabel="reward for each unit, with its 95% interval", ylabel="feature")
        axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
    return figure


def flows(found: lmdp.RouteChoice) -> Figure:
    """Each edge's predicted use against its observed use."""
    table = found.columns("flows")
    with canvas(size=(5.0, 4.6)) as (figure, axes):
        axes.axline((0, 0), (1, 1), color="black", lw=0.8, label="as predicted")
        axes.plot(table["observed"], table["predicted"], ".", ms=4, alpha=0.4, label="an edge")
        axes.set(xlabel="observed trips on an edge", ylabel="predicted trips")
        axes.legend()
    return figure
