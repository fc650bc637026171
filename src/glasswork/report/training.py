"""Plots of training: learning curves, the gates over time, and the length test."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from glasswork.core.results import Result
from glasswork.nvm import TrainedModel, Training
from glasswork.nvm.reinforce.trials.extraction import relevance_on, telling_inputs
from glasswork.nvm.rules.text import move_text
from glasswork.nvm.training import LengthTest
from glasswork.report.canvas import COLOURS, canvas, literal, short

_LABELS = {
    "train_reward": "Training reward",
    "test_reward": "Test reward",
    "variance": "D: variance of the\ngate probabilities\nover episodes",
    "penalty": "λ: weight of the\npenalty on D",
}
_IDLE, _MOST_POINTS = "#C9DDEB", 600


def figures(result: Result) -> dict[str, Figure]:
    """The plots of a training, a trained controller or a length test."""
    if isinstance(result, LengthTest):
        return {"lengths": lengths(result)}
    found = {}
    if isinstance(result, Training):
        found = {"curves": curves(result)} if result.best.curves else {}
        result = result.best.model
    if not isinstance(result, TrainedModel):
        return found
    shown = telling_inputs(result)
    return found | ({"gates": gates(result, shown[0])} if shown else {})


def draw_trials(axes: Any, rows: Sequence[np.ndarray], label: str, colour: str = "black") -> None:
    """Each trial in grey, under their mean. A trial that stopped early keeps its last level."""
    longest = max(map(len, rows))
    span = -(-longest // _MOST_POINTS)
    starts = np.arange(0, longest, span)
    padded = [np.pad(row, (0, longest - len(row)), "mean", stat_length=span) for row in rows]
    means = np.add.reduceat(padded, starts, axis=1) / np.diff([*starts, longest])
    for row, line in zip(rows, means, strict=True) if len(rows) > 1 else ():
        shown = starts < len(row)
        axes.plot(starts[shown] + 1, line[shown], color="0.82", linewidth=0.7, zorder=1)
    axes.plot(starts + 1, means.mean(0), color=colour, label=label, zorder=2)


def curves(training: Training) -> Figure:
    """Everything that was measured in each epoch, unless it never changed."""
    trials = training.trials
    names = [name for name in _LABELS if all(name in trial.curves for trial in trials)]
    names = [name for name in names if name != "penalty" or np.ptp(trials[0].curves[name]) > 0]
    size = (6.4, 0.9 + 1.7 * len(names))
    with canvas(len(names), size=size, sharex=True, squeeze=False) as (figure, grid):
        for axes, name in zip(grid[:, 0], names, strict=True):
            rows = [trial.curves[name] for trial in trials]
            draw_trials(axes, rows, f"Mean of {len(trials)} trials", COLOURS[0])
            axes.set_ylabel(_LABELS[name])
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if len(trials) > 1:
            grid[0, 0].plot([], [], color="0.82", linewidth=0.7, label="One trial")
            grid[0, 0].legend()
        grid[0, 0].set_title(
            literal(f"{training.settings['task']}, {training.settings['learner']}")
        )
        grid[-1, 0].set_xlabel("Epoch")
    return figure


def gates(model: TrainedModel, symbols: Sequence[object]) -> Figure:
    """The gates that the greedy controller opens on one input, under the input and the output."""
    given, machine, task_spec = [*map(str, symbols)], model.machine, model.task_spec
    ticks = model.trace(given).ticks
    held = task_spec.read(given)
    run = relevance_on(model, held)
    fed, scored = task_spec.clock.feed(held), task_spec.clock.window(len(held))
    rows = {
        move_text(machine, pathway): (q, choice)
        for q, layer in enumerate(machine.layers)
        for choice, pathway in enumerate(machine.incoming(layer.name))
    }
    rows |= {
        f"learn {name}": (q, 1) for q, name in enumerate(machine.learnable, len(machine.layers))
    }
    levels = run.taken.astype(int) + run.mattered
    grid = np.array([levels[:, q, choice] for q, choice in rows.values()])

    size = (min(3.2 + 0.42 * len(ticks), 18), 1.7 + 0.26 * len(rows))
    with canvas(size=size) as (figure, axes):
        colours = ListedColormap(["#F4F4F4", _IDLE, COLOURS[0]])
        edges = np.arange(len(ticks) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
        axes.pcolormesh(*edges, grid, cmap=colours, vmin=0, vmax=2, edgecolors="white", linewidth=1)
        for t, tick in enumerate(ticks):
            if t < len(fed):
                axes.text(t, -2, _shown(fed[t], model), ha="center", va="center")
            colour = "black" if t in scored else "0.7"
            axes.text(t, -1, _shown(tick.output, model), ha="center", va="center", color=colour)
        axes.set_yticks(range(-2, len(rows)), ["input", "output", *map(literal, rows)])
        axes.set(xlabel="Tick", ylabel="Gate", ylim=(len(rows) - 0.5, -2.6))
        axes.xaxis.set_major_locator(MaxNLocator(16, integer=True))
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        keys = {"Open, and shaped the output": COLOURS[0], "Open": _IDLE}
        patches = [Patch(color=colour, label=label) for label, colour in keys.items()]
        figure.legend(handles=patches, loc="outside upper center", ncols=2)
    return figure


def lengths(test: LengthTest) -> Figure:
    """Reward against input length."""
    with canvas() as (figure, axes):
        axes.plot(test.lengths, test.rewards, marker="o", markersize=4)
        axes.set(xlabel="Input length", ylabel="Reward", ylim=(-0.03, 1.03))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def _shown(symbol: str, model: TrainedModel) -> str:
    return short(symbol or model.task_spec.blank or "·", 5)
