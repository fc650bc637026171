"""Plots of beliefs, of recursive reasoning, and of helping and hindering."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from glasswork import lmdp
from glasswork.report.canvas import COLOURS, canvas, short
from glasswork.report.lmdp.layout import by_step, key, panels
from glasswork.report.lmdp.maps import draw_map, draw_route, places

_PATHS, _LEVELS, _SAMPLES = 6, 6, 20


def beliefs(found: lmdp.Beliefs) -> Figure:
    """A row for each of the first paths: its map, and the desires and initial belief by step."""
    paths, shown = found.paths, min(len(found.paths), _PATHS)
    names = [*dict.fromkeys([*found.things, *found.worlds])]
    with canvas(shown, 3, (12.0, 0.5 + 2.4 * shown), squeeze=False) as (figure, grid):
        for k, (left, middle, right) in enumerate(grid):
            draw_map(left, paths.world, regions=False)
            draw_route(
                left, paths.world, paths.visited[slice(*paths.bounds[k : k + 2])], "path", "black"
            )
            left.set_title(f"episode “{short(paths.episodes[k])}”, from the dot")
            by_step(middle, found.desires[k], found.things, "desire, as a reward", names)
            by_step(right, found.initial_beliefs[k], found.worlds, "initial belief", names)
            right.set_ylim(-0.03, 1.03)
        if found._places:
            figure.supxlabel(short("; ".join(found._places), 150), x=0.01, ha="left", size="medium")
        if shown < len(paths):
            figure.suptitle(f"the first {shown} of {len(paths):,} paths")
    return figure


def draw_actors(axes: Axes, found: lmdp.Reasoning, level: int) -> None:
    """The actors of one level: the most probable path to each goal, over faint sampled ones."""
    world, names = found.basis.world, found.basis.names
    draw_map(axes, world)
    (x, y), random = places(world), np.random.default_rng(0)
    for k, (name, colour) in enumerate(zip(names, COLOURS, strict=False)):
        shift = 0.12 * (k - min(len(names), len(COLOURS)) / 2 + 0.5)
        actor = found.actor(k, level)
        drawn = actor.sample(world.states.name(found.start), _SAMPLES, max_steps=len(world))
        for path in drawn._split(drawn.visited):
            dx, dy = random.normal(0, 0.012 * max(np.ptp(x), np.ptp(y)), 2)
            axes.plot(x[path] + dx, y[path] + dy, color=colour, lw=0.8, alpha=0.25)
        draw_route(axes, world, actor.route, f"to {short(name)}", colour, shift)
    some = f"; {len(COLOURS)} of {len(names)} goals" * (len(names) > len(COLOURS))
    axes.set_title(f"level {level}, {found.settings['intent'] if level else 'plain'}{some}")


def actors(found: lmdp.Reasoning) -> Figure:
    """The actors of the first levels."""
    with panels(found.level + 1, _LEVELS, "levels") as (figure, grid):
        for level, axes in enumerate(grid):
            draw_actors(axes, found, level)
        key(figure, "bold: the most probable path; faint: sampled paths")
    return figure


def observers(found: lmdp.Reasoning) -> Figure:
    """What the lowest and the highest observer make of the given paths, or of the top actors'."""
    names, start = found.basis.names, found.basis.world.states.name(found.start)
    if found.paths:
        paths, titles = list(found.paths), [f"episode {e}" for e in found.paths.episodes]
    else:
        paths = [found.actor(k).path(start) for k in range(len(names))]
        titles = [f"actor of level {found.level}, to {name}" for name in names]
    shown, levels = min(len(paths), _PATHS), sorted({0, found.level})
    size = (4.8 * len(levels), 0.5 + 2.2 * shown)
    with canvas(shown, len(levels), size, squeeze=False) as (figure, grid):
        for level, column in zip(levels, grid.T, strict=True):
            for k, posterior in enumerate(found.observe(paths[:shown], level)):
                by_step(column[k], posterior, names, "posterior")
                title = f"{short(titles[k])}; observer of level {level}"
                column[k].set(ylim=(-0.03, 1.03), title=title)
        if shown < len(paths):
            figure.suptitle(f"the first {shown} of {len(paths):,} paths")
    return figure


def roles(found: lmdp.Roles) -> Figure:
    """The posterior of each role along each of the first episodes."""
    episodes = found.columns()["episode"]
    with panels(len(episodes), 12, "episodes") as (figure, grid):
        for axes, name, joint in zip(grid, episodes, found.posteriors, strict=False):
            by_step(axes, np.sum(joint, axis=2), found.ROLES, "posterior")
            axes.set(xlabel="round", ylim=(-0.03, 1.03), title=f"episode {short(name)}")
    return figure
