"""Plots of plans and bases."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from glasswork import lmdp
from glasswork.report.canvas import canvas, short
from glasswork.report.lmdp.layout import LABELLED, key, panels
from glasswork.report.lmdp.maps import PATH, draw_map, draw_route, has_places, places, tag

_MARKED, _TAGGED = 100, 12


def plan_figure(plan: lmdp.Plan) -> Figure:
    """One plan, with a key."""
    with canvas(size=(6.4, 5.0)) as (figure, axes):
        draw_plan(axes, plan)
        key(figure)
    return figure


def basis_figure(basis: lmdp.Basis) -> Figure:
    """The cost-to-go of the first tasks."""
    with panels(len(basis), 6, "tasks") as (figure, grid):
        for k, axes in enumerate(grid):
            draw_plan(axes, basis[k])
            axes.set_title(f"task {short(basis.names[k])}")
        key(figure)
    return figure


def draw_plan(axes: Axes, plan: lmdp.Plan) -> None:
    """Cost-to-go and the path from the plan's start: on the map, the Hanoi graph or a scale."""
    if not has_places(plan.world):
        _draw_scale(axes, plan)
        return
    heat = draw_map(axes, plan.world, plan.cost_to_go, cmap="viridis_r")
    axes.figure.colorbar(heat, ax=axes, label="cost-to-go", shrink=0.7)
    draw_route(axes, plan.world, plan.route, "most probable path")
    (x, y), (terminals, rewards) = places(plan.world), plan._task
    goals = plan.goals if len(plan.goals) <= _MARKED else plan.route[-1:]
    goals, forbidden = (s[s < len(x)] for s in (goals, terminals[rewards == -np.inf]))
    if len(goals):
        axes.plot(x[goals], y[goals], "*", color="white", mec="black", ms=11, label="goal")
    if 0 < len(forbidden) <= _MARKED:
        axes.plot(x[forbidden], y[forbidden], "x", color="black", label="forbidden")
    if 1 < len(goals) <= _TAGGED and np.ptp(plan.cost_to_go[goals]) > 0:
        for goal in goals:
            tag(axes, x[goal], y[goal], f"reward {0 - plan.cost_to_go[goal]:.3g}", (-20, -15))


def _draw_scale(axes: Axes, plan: lmdp.Plan) -> None:
    """For a world whose states have no places: the states in order of cost-to-go."""
    costs = plan.cost_to_go[: len(plan.world.states._observable)]
    order = np.argsort(costs, stable=True)
    axes.plot(costs[order], np.arange(len(order)), "o" if len(order) < 500 else "-")
    if len(route := plan.route):
        axes.plot(costs[route], np.argsort(order)[route], color=PATH, label="most probable path")
    axes.set(xlabel="cost-to-go", ylabel="states, lowest cost-to-go first")
    if len(order) <= LABELLED:
        axes.set_yticks(range(len(order)), [short(plan.world.states.name(s)) for s in order])
