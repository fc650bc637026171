"""States in their places: on a grid, on the graph of the Tower of Hanoi, or by their distances."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from scipy.sparse import csgraph

from glasswork import lmdp
from glasswork.lmdp.worlds.floors import Floor
from glasswork.lmdp.worlds.grids import Cells
from glasswork.lmdp.worlds.towers import Towers
from glasswork.report.canvas import COLOURS, short
from glasswork.report.lmdp.layout import LABELLED

PATH, _GREY = COLOURS[1], "#bbbbbb"
_DRAWN_STATES, _SPREAD_STATES = 3**8, 500
_TAG = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none", "alpha": 0.85}


def has_places(world: lmdp.World) -> bool:
    """Whether a world's states have places of their own."""
    return isinstance(world.states._observable, Cells | Towers)


def places(world: lmdp.World) -> tuple[np.ndarray, np.ndarray]:
    """The x and y of each state. States without places go by their distances, or round a circle."""
    states = world.states._observable
    if isinstance(states, Floor):
        left, top = states.first
        return (states.x + left) * states.size, (states.y + top) * states.size
    if isinstance(states, Cells):
        return states.x, states.y
    if isinstance(states, Towers):
        place = _triangle(states)
    else:
        place = np.exp(2j * np.pi * np.arange(len(states)) / len(states))
        place = _spread(world, place) if LABELLED < len(states) <= _SPREAD_STATES else place
    return place.real, place.imag


def spacing(world: lmdp.World) -> float:
    """About how far apart neighbouring states are drawn."""
    return world.states.size if isinstance(world.states, Floor) else 1.0


def map_size(world: lmdp.World) -> tuple[float, float]:
    """The size of a figure that holds one map."""
    width, height = (np.ptp(axis) + spacing(world) for axis in places(world))
    return 6.4, float(np.clip(1.4 + 4.8 * height / width, 3.0, 6.5))


def draw_map(
    axes: Axes,
    world: lmdp.World,
    values: np.ndarray | None = None,
    *,
    regions: bool = True,
    **colours: Any,
) -> ScalarMappable:
    """Colour each state by its value. `colours` are Matplotlib's cmap, vmin and vmax.

    A grid's letters are shown, but without `regions` only those that mark one cell.
    """
    states, (x, y) = world.states._observable, places(world)
    shown = np.full(len(x), np.nan) if values is None else values[: len(x)]
    shown = np.where(np.isfinite(shown), shown, np.nan)
    if isinstance(states, Cells):
        image = np.full(states.free.shape, np.nan)
        image[states.y, states.x] = shown
        frame: dict[str, Any] = {"interpolation": "nearest"}
        if isinstance(states, Floor):
            half = states.size / 2
            edges = (x.min() - half, x.max() + half, y.min() - half, y.max() + half)
            frame |= {"extent": edges, "origin": "lower"}
        axes.imshow(states.free, cmap="gray", vmin=-0.3, vmax=1.1, **frame)
        axes.set(xlabel="X", ylabel="Y")
        axes.locator_params(integer=not isinstance(states, Floor), min_n_ticks=1)
        for letter, cells in states.marks.items():
            for cell in cells if len(cells) <= (LABELLED if regions else 1) else ():
                tag(axes, x[cell], y[cell], letter)
        return axes.imshow(image, **frame, **colours)
    steps = world._observable
    if len(x) <= _DRAWN_STATES:
        ends = np.stack([x, y], axis=1)[np.stack([steps.sources, steps.targets], axis=1)]
        axes.add_collection(LineCollection(list(ends), colors=_GREY, linewidths=0.7, zorder=0))
    for state in range(len(x)) if len(x) <= LABELLED else ():
        tag(axes, x[state], y[state], short(states.name(state), 16))
    axes.set_aspect("equal")
    axes.set_axis_off()
    some = slice(None, None, max(1, len(x) // _DRAWN_STATES))
    size = min(130.0, max(1.5, 20_000 / len(x) ** 1.26))
    colours["cmap"] = colormaps.get_cmap(colours.get("cmap", "viridis")).with_extremes(bad=_GREY)
    return axes.scatter(
        x[some], y[some], size, shown[some], linewidths=0, plotnonfinite=True, **colours
    )


def draw_route(
    axes: Axes,
    world: lmdp.World,
    route: np.ndarray,
    label: str,
    colour: str = PATH,
    shift: float = 0.0,
) -> None:
    """A path through the states at these positions, with a dot at its start.

    On a grid it is drawn `shift` cells aside, so that paths do not hide each other.
    """
    if len(route):
        (x, y), aside = places(world), shift * isinstance(world.states._observable, Cells)
        axes.plot(
            x[route] + aside,
            y[route] + aside,
            color=colour,
            lw=2 if len(x) < 5000 else 0.8,
            label=label,
        )
        axes.plot(x[route[0]], y[route[0]], "o", color="black", mec="white", label="start")


def draw_goal(axes: Axes, world: lmdp.World, states: np.ndarray, share: float, colour: Any) -> None:
    """A star on each of a goal's states, with its share beside the first."""
    (x, y), shown = places(world), states[states < len(world.states._observable)][:LABELLED]
    axes.plot(
        x[shown], y[shown], "*", color=colour, mec="black", ms=9 + 14 * share**0.5, zorder=2.5
    )
    for state in shown[:1]:
        unnamed = not has_places(world) and len(x) > LABELLED
        name = f"{short(world.states.name(state), 16)}: " * unnamed
        tag(axes, x[state], y[state], f"{name}{share:.0%}", (-10, -19))


def tag(axes: Axes, x: float, y: float, text: str, offset: tuple[int, int] = (5, 5)) -> None:
    """A short label beside a point, legible on any colour."""
    axes.annotate(text, (x, y), offset, textcoords="offset points", fontsize=8, bbox=_TAG)


def _spread(world: lmdp.World, place: np.ndarray) -> np.ndarray:
    """Move places until their distances are near the numbers of moves, by stress majorisation."""
    moves = csgraph.shortest_path(world._observable.passive, directed=False, unweighted=True)
    moves[np.isinf(moves)] = moves[np.isfinite(moves)].max() + 1
    centred = moves**2 - (moves**2).mean(axis=0)
    strengths, axes = np.linalg.eigh((centred.mean(axis=1, keepdims=True) - centred) / 2)
    place = 0.1 * place + (axes[:, -2:] * strengths[-2:].clip(0) ** 0.5) @ [1j, 1]
    weights = (moves > 0) / moves.clip(1) ** 2
    for _ in range(100):
        away = place[:, None] - place
        wanted = place + moves * away / np.abs(away).clip(1e-9)
        place = (weights * wanted).sum(axis=1) / weights.sum(axis=1)
    return place


def _triangle(towers: Towers) -> np.ndarray:
    """The state graph as a Sierpiński triangle.

    Each disc picks a corner of the triangle that the larger discs leave, and the triangle for the
    smaller discs is then mirrored about that corner, which brings neighbouring states together.
    """
    corners = np.array([0.5 + 0.75**0.5 * 1j, 0, 1])
    place = np.zeros(len(towers), complex)
    turn, sign = np.zeros(len(towers), np.int8), 1
    for disc in reversed(range(towers.discs)):
        corner = (sign * towers.pegs(disc) + turn) % 3
        place += corners[corner] * 2**disc
        turn, sign = (2 * corner - turn) % 3, -sign
    return place
