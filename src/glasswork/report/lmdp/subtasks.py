"""Plots of subtasks."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from scipy import sparse

from glasswork import lmdp
from glasswork.report.lmdp.layout import LABELLED, key, panels
from glasswork.report.lmdp.maps import draw_map, draw_route, places, tag

# Without the pale yellow, which white hides, and the floor's grey.
_COLOURS = ListedColormap(colormaps["Set3"](np.delete(np.arange(12), [1, 8])))


def layers(hierarchy: lmdp.Hierarchy) -> Figure:
    """A map for each layer."""
    with panels(len(hierarchy.sizes), 6, "layers") as (figure, grid):
        for layer, axes in enumerate(grid, 1):
            draw_subtasks(axes, hierarchy, layer)
        key(figure)
    return figure


def draw_subtasks(axes: Axes, hierarchy: lmdp.Hierarchy, layer: int = 1) -> None:
    """Colour each state by its strongest subtask, and mark the subgoals and any plan's path."""
    world, strongest = hierarchy.world, hierarchy.membership(layer).argmax(axis=1)
    goals = [world.index(goal) for goal in hierarchy.subgoals(layer)]
    colours = _colouring(world, strongest, len(goals))[strongest]
    draw_map(axes, world, 1.0 * colours, cmap=_COLOURS, vmin=-0.5, vmax=_COLOURS.N - 0.5)
    (x, y), size = places(world), 9 if len(goals) <= LABELLED else 5
    axes.plot(x[goals], y[goals], "*", color="black", ms=size, mew=0, label="subgoal")
    for k, goal in enumerate(goals if len(goals) <= LABELLED else ()):
        tag(axes, x[goal], y[goal], str(k), (-12, -10))
    if hierarchy.plan:
        draw_route(axes, world, hierarchy.plan.route, "most probable path")
    axes.set_title(f"layer {layer}: the strongest of {len(goals)} subtasks")


def _colouring(world: lmdp.World, strongest: np.ndarray, count: int) -> np.ndarray:
    """A colour for each subtask, which no neighbour has if there are enough."""
    ends = (strongest[world.sources], strongest[world.targets])
    touching = sparse.coo_array((np.ones(len(world.cost)), ends), (count, count)).toarray() > 0
    colours = np.arange(count) % _COLOURS.N
    for k in range(count):
        taken = colours[:k][(touching[k] | touching[:, k])[:k]]
        if colours[k] in taken:
            colours[k] = np.bincount(taken, minlength=_COLOURS.N).argmin()
    return colours
