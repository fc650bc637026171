"""Plots of fitted models of behaviour."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from glasswork import lmdp
from glasswork.lmdp.fitting.wording import label
from glasswork.report.canvas import COLOURS, canvas, short
from glasswork.report.lmdp.layout import key
from glasswork.report.lmdp.maps import draw_goal, draw_map, map_size

Rows = Sequence[Mapping[str, Any]]
_SHOWN, _LEAST_WEIGHT = 16, 0.02
SCALES = {
    "goal": "probability of being drawn",
    "no goal": "probability of being drawn",
    "switch": "probability at each step",
    "lapse": "probability at each step",
    "step cost": "multiple of the world's costs",
    "turning back": "log odds",
    "tendency": "log odds",
    "offset": "reward for each step",
    "feature": "reward for each unit",
    "reward": "reward for entering",
}


def figures(fit: lmdp.Fit) -> dict[str, Figure]:
    """The map, the models, and the estimates and contrasts if there are any."""
    drawn = {"map": wants(fit), "models": models(fit)}
    if rows := fit.estimates:
        drawn["estimates"] = _intervals(fit, rows, "estimate", fit.model)
    if rows := fit.contrasts:
        pair = rows[0]["condition"], rows[0]["against"]
        first = [row for row in rows if (row["condition"], row["against"]) == pair]
        title = "{} less {}".format(*map(short, pair))
        drawn["contrasts"] = _intervals(fit, first, "difference", title)
    return drawn


def wants(fit: lmdp.Fit) -> Figure:
    """What is wanted and avoided, on the map. Without rewards, the colour is that of the visits."""
    world, features = fit.world, fit._agent.design.features
    rows, reward = [] if fit.baseline_wins else fit.estimates, np.zeros(len(world))
    for row in rows:
        if row["kind"] == "feature" and (values := features.get(row["name"])) is not None:
            reward += row["estimate"] * (values - np.median(values))
        elif row["kind"] == "reward":
            reward[world.index(row["name"])] += row["estimate"] if row["identified"] else np.nan
    with canvas(size=map_size(world)) as (figure, axes):
        if most := np.nan_to_num(np.abs(reward)).max():
            heat = draw_map(axes, world, reward, cmap="RdBu", vmin=-most, vmax=most)
            figure.colorbar(
                heat, ax=axes, label="reward: avoided (red) to wanted (blue)", shrink=0.8
            )
        else:
            visits = (
                np.bincount(fit._paths.visited, minlength=len(world)) * 1.0 if fit._paths else None
            )
            heat = draw_map(axes, world, visits, cmap="Greens", vmin=0)
            if fit._paths:
                figure.colorbar(heat, ax=axes, label="visits", shrink=0.8)
        goals = [r for r in rows if r["kind"] == "goal" and r["estimate"] >= _LEAST_WEIGHT]
        for row in goals:
            draw_goal(axes, world, fit._agent.goals[row["name"]], row["estimate"], COLOURS[4])
        title = fit.model + ": stars are goals, with their shares" * bool(goals)
        axes.set_title("no goals or rewards were found" if fit.baseline_wins else title, wrap=True)
    return figure


def models(fit: lmdp.Fit) -> Figure:
    """Each model's scores, with the best at the top."""
    rows = sorted(fit.models, key=lambda row: row["cross_validated"])
    with canvas(size=(8.0, 1.4 + 0.26 * len(rows))) as (figure, axes):
        for baseline, name in enumerate(["with goals or rewards", "baseline"]):
            at = [k for k, row in enumerate(rows) if row["baseline"] == baseline]
            scores = [rows[k]["cross_validated"] for k in at]
            axes.plot(scores, at, "os"[baseline], label=f"{name}, cross-validated")
        if rows[0]["held_out"] is not None:
            scores = [row["held_out"] for row in rows]
            axes.plot(scores, range(len(rows)), "|", color="black", ms=10, label="held out")
        names = [row["name"] for row in rows]
        chosen = names.index(fit.chosen)
        axes.axhspan(chosen - 0.5, chosen + 0.5, color=COLOURS[4], alpha=0.25, lw=0, label="chosen")
        axes.set_yticks(range(len(rows)), names)
        axes.set(xlabel="log-likelihood a step", ylabel="model")
        axes.grid(axis="y", alpha=0.3)
        key(figure)
    return figure


def by_kind(rows: Rows, value: str) -> dict[str, Rows]:
    """The rows of each kind. Of many, the highest and the lowest."""
    found: dict[str, Rows] = {}
    for kind, group in groupby(rows, lambda row: row["kind"]):
        if len(own := [*group]) > _SHOWN:
            known = [row for row in own if row.get("identified", True)] or own
            own = sorted(known, key=lambda row: -row[value])
            own = own[: _SHOWN // 2] + own[_SHOWN // 2 :][-_SHOWN // 2 :]
        found[kind] = own
    return found


def name_rows(axes: Axes, kind: str, names: Sequence[str], count: int) -> None:
    """Label a panel that has a row for each of some of the `count` parameters of a kind."""
    axes.set_yticks(range(len(names)), [short(name or kind, 24) for name in names])
    axes.set(xlabel=SCALES[kind], ylim=(len(names) - 0.5, -0.5))
    some = f", the {len(names)} most extreme of {count:,}" * (count > len(names))
    axes.set_ylabel(kind + some if len(names) > 2 else " ")


def _intervals(fit: lmdp.Fit, rows: Rows, value: str, title: str) -> Figure:
    """A panel for each kind of parameter."""
    kinds, subjects = by_kind(rows, value), fit.subjects.values() if value == "estimate" else ()
    alone = [{(r["kind"], r["name"]): r[value] for r in each.estimates} for each in subjects]
    heights = [*map(len, kinds.values())]
    size = (6.0, 0.9 + 0.6 * len(kinds) + 0.22 * sum(heights))
    with canvas(len(kinds), 1, size, squeeze=False, height_ratios=heights) as (figure, grid):
        for axes, (kind, shown) in zip(grid.flat, kinds.items(), strict=True):
            axes.axvline(0, color=COLOURS[0], alpha=0.3, lw=0.8)
            for at, row in enumerate(shown):
                own = [each[kind, row["name"]] for each in alone if (kind, row["name"]) in each]
                if own:
                    axes.plot(own, [at] * len(own), "|", color=COLOURS[1], label="each alone")
                if row["low"] is not None:
                    axes.hlines(at, row["low"], row["high"], COLOURS[0], label="95% interval")
                style = (
                    {}
                    if row.get("identified", True)
                    else {"mfc": "white", "label": "not identified"}
                )
                axes.plot(row[value], at, "o", ms=4, color=COLOURS[0], **style)
            names = [label(fit.world, row) for row in shown]
            name_rows(axes, kind, names, sum(row["kind"] == kind for row in rows))
        figure.suptitle(title, fontsize="medium")
        key(figure)
    return figure
