"""Plots of inferred goals and inferred passive dynamics."""

from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from glasswork import lmdp
from glasswork.report.canvas import canvas, short
from glasswork.report.lmdp.layout import LABELLED, bars, by_step, colour, key, panels
from glasswork.report.lmdp.maps import draw_goal, draw_map, has_places, map_size, places, spacing


def goal_figures(desires: lmdp.Desires) -> dict[str, Figure]:
    """The map, if states have places; and the posteriors, if goals explain the paths."""
    drawn = {"map": tracks(desires)} if has_places(desires.paths.world) else {}
    if desires.explained:
        drawn |= {"posterior": posteriors(desires), "goals": ranking(desires)}
    return drawn


def tracks(desires: lmdp.Desires) -> Figure:
    """The paths on the map, each in the colour of its most probable goal."""
    paths, names, goals = desires.paths, desires.basis.names, desires.columns("episodes")["goal"]
    counts, (x, y) = Counter(goals), places(paths.world)
    aside = np.random.default_rng(0).uniform(-0.3, 0.3, (len(paths), 1, 2)) * spacing(paths.world)
    lines = paths._split(np.column_stack([x, y])[paths.visited])
    with canvas(size=map_size(paths.world)) as (figure, axes):
        draw_map(axes, paths.world)
        for name, count in counts.most_common(LABELLED):
            tint = colour(names.index(name)) if name in names else "#999999"
            own = [lines[k] + aside[k] for k, goal in enumerate(goals) if goal == name]
            opacity = min(0.9, 0.15 + 3 / len(paths) ** 0.5)
            axes.add_collection(LineCollection(own, colors=tint, linewidths=0.9, alpha=opacity))
            axes.plot([], [], color=tint, label=f"{short(name, 20)}: {count:,}")
        for k, name in enumerate(names):
            if counts[name] or len(names) <= LABELLED:
                draw_goal(
                    axes, paths.world, desires.basis[k].goals, counts[name] / len(paths), colour(k)
                )
        key(figure, "paths by their most probable goal")
    return figure


def draw_posterior(axes: Axes, desires: lmdp.Desires, episode: int) -> None:
    """The posterior of the leading tasks at each step of one path."""
    by_step(axes, desires.posteriors[episode], desires.basis.names, "posterior")
    axes.set(ylim=(-0.03, 1.03), title=f"episode {short(desires.paths.episodes[episode])}")


def posteriors(desires: lmdp.Desires) -> Figure:
    """The posterior along each of the first paths."""
    moved = np.flatnonzero(desires.paths._lengths > 0).tolist()
    with panels(len(moved), 12, "paths") as (figure, grid):
        for episode, axes in zip(moved, grid, strict=False):
            draw_posterior(axes, desires, episode)
    return figure


def ranking(desires: lmdp.Desires) -> Figure:
    """The most wanted tasks."""
    names = desires.ranking()[:LABELLED]
    values = desires.weights if desires.fitted else desires.shares
    lengths = values[[desires.basis.names.index(name) for name in names]]
    label = "weight" if desires.fitted else "share of steps"
    noun = _some(len(names), len(desires.basis.names), "goal", "most wanted")
    return bars(list(map(short, names)), {label: lengths}, label, noun)


def physics(found: lmdp.Physics) -> Figure:
    """The most observed moves: how often they were made, and how easy they are."""
    world, counts = found.world, found.counts.data
    shown = np.sort(np.argsort(-counts, stable=True)[:LABELLED])
    observed = counts / np.bincount(world.sources, counts).clip(1)[world.sources]
    ends = (map(world.states.name, end[shown]) for end in (world.sources, world.targets))
    labels = [f"{short(source)} → {short(target)}" for source, target in zip(*ends, strict=True)]
    series = {"inferred physics": world.passive.data[shown], "observed actions": observed[shown]}
    noun = _some(len(shown), len(counts), "move", "most observed")
    return bars(labels, series, "probability of the move", noun)


def _some(shown: int, count: int, noun: str, chosen: str) -> str:
    return noun if shown == count else f"the {shown} {chosen} of {count:,} {noun}s"
