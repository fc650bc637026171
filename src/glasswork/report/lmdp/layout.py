"""Panels, keys and bar charts, which several plots share."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from glasswork.report.canvas import COLOURS, canvas, short

LABELLED = 30
"""The most states or bars that get a label each."""


@contextmanager
def panels(count: int, most: int, noun: str) -> Iterator[tuple[Figure, list[Axes]]]:
    """A panel for each of the first `most` of `count` things. The title says if there are more."""
    shown = min(count, most)
    columns = shown if shown <= 2 else 2 if shown == 4 else 3
    with canvas(-(-shown // columns), columns, squeeze=False) as (figure, grid):
        for spare in grid.flat[shown:]:
            spare.remove()
        if shown < count:
            figure.suptitle(f"the first {shown} of {count:,} {noun}")
        yield figure, list(grid.flat[:shown])


def key(figure: Figure, title: str | None = None) -> None:
    """One key below all the panels, with each label once."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=4, title=title)


def colour(number: int) -> Any:
    """The colour of the thing with this number, which is the same in every panel."""
    colours = [*COLOURS, *colormaps["tab20b"](np.arange(20) * 9 % 20)]
    return colours[number % len(colours)]


def by_step(
    axes: Axes, values: np.ndarray, names: Sequence[str], label: str, among: Sequence[str] = ()
) -> None:
    """A line for each of the highest columns of a (steps, names) array.

    A name's colour is that of its place `among` the names of all panels, or else in `names`.
    """
    leading = np.sort(np.argsort(-values.mean(axis=0))[: len(COLOURS)])
    for k, dashes in zip(leading, cycle(["-", "--", ":"]), strict=False):  # Lines may coincide.
        place = among.index(names[k]) if among else k
        axes.plot(values[:, k], dashes, color=colour(place), label=short(names[k]))
    axes.set(xlabel="step", ylabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    title = f"{len(leading)} of {len(names)}" if len(leading) < len(names) else None
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1.6, title=title)


def bars(labels: Sequence[str], series: Mapping[str, np.ndarray], scale: str, noun: str) -> Figure:
    """A row of horizontal bars for each labelled `noun`, with one bar from each series."""
    with canvas(size=(6.0, 1.4 + 0.24 * len(labels))) as (figure, axes):
        rows, height = np.arange(len(labels)), 0.8 / len(series)
        for k, (name, lengths) in enumerate(series.items()):
            axes.barh(rows - 0.4 + (k + 0.5) * height, lengths, height, label=name)
        axes.set_yticks(rows, labels)
        axes.set(xlabel=scale, ylabel=noun, ylim=(len(labels) - 0.4, -0.6))
        if len(series) > 1:
            figure.legend(loc="outside upper center", ncols=len(series))
    return figure
