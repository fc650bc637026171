"""Plots of learning in deep networks."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from glasswork.core.results import Result
from glasswork.depth import Advice, Curriculum, Curves, Forecast, Modes, NetworkCurves, Spread
from glasswork.depth.data.modes import LISTED_MODES
from glasswork.depth.forecasting.forecast import units_of
from glasswork.depth.results.tables import thinned
from glasswork.report.canvas import COLOURS, canvas, short

_DRAWN_MODES = len(COLOURS)
_DRAWN_NAMES = 35
_POINTS = 4000
FORECAST: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 0.9}
GATED: dict[str, Any] = {"color": "black", "linestyle": ":", "linewidth": 1.4}


def figures(result: Result) -> dict[str, Figure]:
    """The plots of any result of `glasswork.depth`.

    Args:
        result: A forecast, simulation, recording, spread, curriculum or piece of advice.

    Returns:
        Matplotlib figures by name.

    Examples:
        >>> list(figures(depth.predict(np.eye(2), np.diag([2.0, 1.0]))))
        ['learning', 'layers', 'modes']
    """
    if isinstance(result, Advice):
        return {"advice": _advice(result)}
    if isinstance(result, Curriculum):
        return {"tasks": _task_losses(result), "modes": _task_modes(result)}
    if isinstance(result, Spread):
        first = {f"first_seed_{name}": plot for name, plot in figures(result.first).items()}
        for plot in first.values():
            plot.suptitle(f"Seed {result.seeds[0]} alone, of {len(result.seeds)}")
        return ({"half_times": _spread(result)} if len(result.first.modes) else {}) | first
    if not isinstance(result, Curves):
        return {}
    plots = {"learning": _learning(result)}
    if result.test_loss is not None:
        plots["held_out"] = _held_out(result, result.test_loss)
    if isinstance(result, NetworkCurves):
        plots["layers"] = _layers(result)
    return plots | ({"modes": loadings(result.modes)} if len(result.modes) else {})


def draw_modes(axes: Any, curves: Curves, **style: Any) -> None:
    """Draw the leading modes' strengths, each as a share of its singular value."""
    kept = thinned(len(curves.steps), _POINTS)
    for mode in range(min(len(curves.modes), _DRAWN_MODES)):
        label = f"{mode + 1}: {short(curves.modes.items(mode).brief(2), 44)}"
        share = curves.strengths[kept, mode] / curves.modes.s[mode]
        own = {"color": COLOURS[mode]} | (style or {"label": label, "linewidth": 2})
        axes.plot(curves.steps[kept], share, **own)
    axes.set(xlabel="step", ylabel="share of the mode learned")


def draw_loss(axes: Any, curves: Curves, loss: np.ndarray | None = None, **style: Any) -> None:
    """Draw the training loss, or another `loss` with the same steps."""
    kept = thinned(len(curves.steps), _POINTS)
    axes.plot(curves.steps[kept], (curves.loss if loss is None else loss)[kept], **style)
    axes.set(xlabel="step", ylabel="training loss" if loss is None else "held-out loss")


def loadings(modes: Modes) -> Figure:
    """Heat maps of the items and features that load most on the leading modes."""
    count = min(len(modes), 10)
    height = 1.6 + 0.17 * min(max(len(modes.u), len(modes.v)), _DRAWN_NAMES)
    sides = (("input", modes.v, modes.input_names), ("target", modes.u, modes.target_names))
    with canvas(1, 2, (9.5, height)) as (figure, panels):
        for axes, (side, vectors, names) in zip(panels, sides, strict=True):
            shown = vectors[:, :count] / np.abs(vectors[:, :count]).max(axis=0)
            rows = np.argsort(-np.abs(shown).max(axis=1), kind="stable")[:_DRAWN_NAMES]
            rows = rows[np.argsort(-shown[rows, min(1, count - 1)].round(6), kind="stable")]
            image = axes.imshow(shown[rows], cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
            axes.set_yticks(range(len(rows)), [short(names[row], 28) for row in rows], size=8)
            axes.set_xticks(range(count), range(1, count + 1))
            some = f": the {len(rows)} of {len(names):,} that load most" * (len(rows) < len(names))
            axes.set(title=f"{side.title()}s{some}", xlabel="mode", ylabel=side)
        figure.colorbar(image, ax=panels, label="relative loading", shrink=0.8)
    return figure


def _overlays(curves: Curves) -> list[tuple[str, Forecast, dict[str, Any]]]:
    """The forecasts to draw over measured curves, each with its name and style."""
    forecast, gated = getattr(curves, "forecast", None), getattr(curves, "gated", None)
    overlays = [(f"{units_of(forecast)} forecast", forecast, FORECAST)] if forecast else []
    return overlays + ([("gated forecast", gated, GATED)] if gated else [])


def _zoom(axes: Any, last: int, least: int = 0) -> None:
    """Leave out most of a long end in which no curve visibly changes."""
    for line in axes.lines:
        steps, values = map(np.asarray, line.get_data())
        moving = np.abs(values - values[-1]) > 0.002 * np.ptp(values)
        least = max(least, steps[moving].max(initial=0))
    if 0 < 2 * least < last:
        axes.set_xlim(-0.04 * least, 2 * least)


def _learning(curves: Curves) -> Figure:
    with canvas(1, 2, (11.5, 3.6)) as (figure, (left, right)):
        draw_loss(left, curves, label=type(curves).__name__.lower(), linewidth=2)
        draw_modes(right, curves)
        keys = right.get_legend_handles_labels()[0]
        for name, forecast, style in _overlays(curves):
            draw_loss(left, forecast, label=name, **style)
            draw_modes(right, forecast, linestyle=style["linestyle"], linewidth=1)
            keys.append(Line2D([], [], label=name, **style))
        left.legend()
        if len(curves.modes):
            right.legend(handles=keys, loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
            times = curves.half_times[:_DRAWN_MODES]
            if not np.isnan(times).any() and 0 < 2 * times.max() < curves.steps[-1]:
                right.set_xlim(0, 2 * times.max())
        _zoom(left, curves.steps[-1])
        left.set_title("Loss")
        right.set_title("The leading modes")
    return figure


def _held_out(curves: Curves, loss: np.ndarray) -> Figure:
    gains = np.zeros(0) if curves.test_gains is None else curves.test_gains[:LISTED_MODES]
    with canvas(1, 1 + bool(gains.size), squeeze=False) as (figure, ((left, *others),)):
        draw_loss(left, curves, loss, label=type(curves).__name__.lower(), linewidth=2)
        for name, forecast, style in _overlays(curves):
            draw_loss(left, forecast, forecast.test_loss, label=name, **style)
        if curves.test_baseline is not None:
            left.axhline(curves.test_baseline, color="0.6", linewidth=1, label="column means")
        left.plot(curves.best_step, loss.min(), "o", label=f"best step, {curves.best_step}")
        _zoom(left, curves.steps[-1], curves.best_step or 0)
        left.set_title("On held-out data")
        left.legend()
        for right in others:
            numbers = np.arange(1, len(gains) + 1)
            for name, chosen in (("helps", gains > 0), ("hurts", gains <= 0)):
                if chosen.any():
                    colour = COLOURS[name == "hurts"]
                    right.bar(numbers[chosen], gains[chosen], color=colour, label=name)
            right.axhline(0, color="black", linewidth=0.6)
            right.set(xlabel="mode", ylabel="fall in the held-out loss", title="At the last step")
            right.xaxis.set_major_locator(MaxNLocator(integer=True))
            right.legend()
    return figure


def _layers(curves: NetworkCurves) -> Figure:
    depth, distance = curves.changes.shape[1], "distance from the initial weights"
    with canvas(1, 2) as (figure, (left, right)):
        for layer in thinned(depth, len(COLOURS)):
            left.plot(curves.change_steps, curves.changes[:, layer], label=f"layer {layer + 1}")
        left.set(xlabel="step", ylabel=distance, title="Over time")
        left.legend()
        right.bar(range(1, depth + 1), curves.changes[-1])
        right.set(xlabel="layer", ylabel=distance, title="At the end")
        right.set_xticks(thinned(depth, 10) + 1)
    return figure


def _spread(spread: Spread) -> Figure:
    times, intervals = spread.half_times[:, :LISTED_MODES], spread.intervals[:LISTED_MODES]
    numbers, means = np.arange(1, times.shape[1] + 1), times.mean(axis=0)
    with canvas(size=(6.4, 3.8)) as (figure, axes):
        places = np.broadcast_to(numbers - 0.15, times.shape)
        axes.plot(places.ravel(), times.ravel(), ".", color="0.65", label="one seed")
        reach = np.abs(intervals.T - means)
        axes.errorbar(numbers, means, reach, fmt="o", ms=4, label="mean, with its 95% interval")
        upright = {"transform": axes.get_xaxis_transform(), "rotation": 90, "va": "center"}
        for number, missed in zip(numbers, np.isnan(times).sum(axis=0), strict=True):
            if missed:
                axes.text(number, 0.5, f"not reached in {missed} of {len(times)} seeds", **upright)
        axes.set(xlabel="mode", ylabel="half-time (steps)", title=f"{len(times)} seeds")
        axes.set_xlim(0.5, len(numbers) + 0.5)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.legend()
    return figure


def _task_losses(run: Curriculum) -> Figure:
    bounds = run.tasks[0].bounds
    kept = thinned(bounds[-1] + 1, _POINTS)
    with canvas(size=(9.5, 3.6)) as (figure, axes):
        for task in run.tasks[:_DRAWN_MODES]:
            axes.plot(kept, task.loss[kept], label=short(task.name), linewidth=2)
        for phase, (start, end) in enumerate(pairwise(bounds)):
            axes.axvspan(start, end, color="0.94" if phase % 2 else "white", zorder=0)
        named = thinned(len(run.phases), 10)
        titles = [short(run.phases[phase], 20) for phase in named]
        axes.secondary_xaxis("top").set_xticks((bounds[named] + bounds[named + 1]) / 2, titles)
        axes.set(xlabel="step", ylabel="loss", xlim=bounds[[0, -1]])
        axes.set_title("Each task's loss, under the task that is trained")
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _task_modes(run: Curriculum) -> Figure:
    tasks, bounds = run.tasks[:_DRAWN_MODES], run.tasks[0].bounds
    kept, size = thinned(bounds[-1] + 1, _POINTS), (9.5, 0.4 + 2.2 * len(tasks))
    with canvas(len(tasks), 1, size, squeeze=False) as (figure, grid):
        for (axes,), task in zip(grid, tasks, strict=True):
            for mode in range(min(len(task.modes), _DRAWN_MODES)):
                label = f"{mode + 1}: {short(task.modes.items(mode).brief(2), 36)}"
                axes.plot(kept, task.strengths[kept, mode] / task.modes.s[mode], label=label)
            for phase in np.flatnonzero(task.trained):
                axes.axvspan(*bounds[phase : phase + 2], color="0.92", linewidth=0, zorder=0)
            axes.set(xlabel="step", ylabel="share learned", xlim=bounds[[0, -1]])
            axes.set_title(f"The modes of {short(task.name)}, shaded while it is trained")
            if len(task.modes):
                axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
    return figure


def _advice(advice: Advice) -> Figure:
    with canvas() as (figure, axes):
        draw_loss(axes, advice.forecast, label=f"rate {advice.forecast.rate:g}")
        axes.axhline(advice.goal, label="goal", **FORECAST)
        linear = isinstance(advice.forecast, Forecast)
        axes.set_title(
            f"Learning as advised, with {'linear' if linear else advice.activation} units"
        )
        axes.legend()
    return figure
