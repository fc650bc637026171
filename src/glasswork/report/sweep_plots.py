"""Plots of a sweep: each headline result against the first setting that varies."""

from collections.abc import Sequence
from itertools import islice, product
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from glasswork.core.results import display, worded
from glasswork.report.canvas import COLOURS, canvas, short
from glasswork.report.sweep import Sweep

_PANELS, _COLUMNS, _LINES, _TICKS = 9, 3, 20, 12


def figures(sweep: Sweep) -> dict[str, Figure]:
    """A plot for each headline result."""
    return {result: _figure(sweep, result) for result in sweep.estimates}


def _figure(sweep: Sweep, result: str) -> Figure:
    """The second setting that varies gives the colours, and any others the panels."""
    varied = [name for name, values in sweep.grid.items() if len(values) > 1]
    across, coloured, others = "".join(varied[:1]), "".join(varied[1:2]), varied[2:]
    lines = sweep.grid.get(coloured, [None])[:_LINES]
    panels = list(islice(product(*(sweep.grid[name] for name in others)), _PANELS + 1))
    partial = len(panels) > _PANELS or len(sweep.grid.get(coloured, ())) > _LINES
    panels = panels[:_PANELS]
    columns = min(len(panels), _COLUMNS)
    rows = -(-len(panels) // columns)
    with canvas(rows, columns, sharey=True, squeeze=False) as (figure, grid):
        for axes, panel in zip(grid.flat, panels, strict=False):
            chosen = {name: values[0] for name, values in sweep.grid.items()}
            chosen |= zip(others, panel, strict=True)
            values = sweep.grid.get(across, [""])
            places = _lay_out(axes, values)
            for k, (line, colour) in enumerate(zip(lines, _colours(len(lines)), strict=False)):
                settings = ({**chosen, coloured: line, across: value} for value in values)
                points = [tuple(each[name] for name in sweep.grid) for each in settings]
                shift = 0 if _numeric(values) else 0.5 * (k + 0.5) / len(lines) - 0.25
                style = {"color": colour, "linestyle": "-" if _numeric(values) else ""}
                _draw(axes, sweep, result, points, places + shift, style)
                if coloured:
                    axes.plot([], [], "o", label=short(display(line)), **style)
            title = ", ".join(f"{n} = {display(v)}" for n, v in zip(others, panel, strict=True))
            axes.set(xlabel=short(across or "the one setting"), title=short(title, 50))
        for axes in grid.flat[len(panels) :]:
            axes.remove()
        for axes in grid[:, 0]:
            axes.set_ylabel(worded(result))
        if sweep.errors:
            grid[0, 0].plot([], [], "x", color="grey", label="trials failed")
        if any(found.censored for found in sweep.estimates[result].values()):
            grid[0, 0].plot([], [], "^", color="grey", fillstyle="none", label="lower bound")
        if any(keys := grid[0, 0].get_legend_handles_labels()):
            figure.legend(*keys, title=short(coloured), loc="outside right center")
        title = "Mean and 95% interval; a dot for each seed" if len(sweep.seeds) > 1 else ""
        figure.suptitle(
            title + "\nPart of the grid; summary.csv has all" * partial, fontsize="medium"
        )
    return figure


def _draw(
    axes: Any, sweep: Sweep, result: str, points: list[Any], places: np.ndarray, style: Any
) -> None:
    samples, estimates, colour = sweep.samples[result], sweep.estimates[result], style["color"]
    drawn = [k for k in np.argsort(places) if points[k] in samples]
    for side, marker in enumerate("o^"):  # Values, and then lower bounds.
        dots = [(places[k], value) for k in drawn for value in samples[points[k]][side]]
        x, y = np.array(dots, float).reshape(-1, 2).T
        axes.scatter(x, y, 9, color=colour, marker=marker, alpha=0.3, linewidths=0)
    found = np.array([estimates[points[k]] for k in drawn], float).reshape(-1, 6)
    _, mean, low, high, censored, _ = found.T
    axes.vlines(places[drawn], low, np.fmax(high, mean), color=colour, linewidth=1.2)
    axes.plot(places[drawn], mean, marker="o", markersize=4.5, markevery=censored == 0, **style)
    axes.plot(places[drawn][censored > 0], mean[censored > 0], "^", color=colour, fillstyle="none")
    failed = {point for point, _, outcome in sweep.ended if "error" in outcome}
    at = [place for place, point in zip(places, points, strict=True) if point in failed]
    axes.plot(at, [0.03] * len(at), "x", color=colour, transform=axes.get_xaxis_transform())


def _lay_out(axes: Any, values: Sequence[Any]) -> np.ndarray:
    """Where each value goes: on a linear or a logarithmic scale, or else in its own slot."""
    if _numeric(values):
        places = np.array(values, float)
        if places.min() > 0 and places.max() >= 10 * places.min():
            axes.set_xscale("log")
        if len(values) <= _TICKS // 2:
            axes.set_xticks(places, map(display, values))
            axes.minorticks_off()
        return places
    places, step = np.arange(len(values)), -(-len(values) // _TICKS)
    labels = [short(display(value), 24) for value in values[::step]]
    tilt = {"rotation": 30, "ha": "right"} if sum(map(len, labels)) > 40 else {}
    axes.set_xticks(places[::step], labels, **tilt)
    axes.set_xlim(-0.5, len(values) - 0.5)
    return places


def _numeric(values: Sequence[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _colours(count: int) -> Sequence[Any]:
    if count <= len(COLOURS):
        return COLOURS
    return [tuple(colour) for colour in colormaps["viridis"](np.linspace(0, 0.9, count))]
