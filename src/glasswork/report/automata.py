"""The drawing of a finite automaton: a circle for each state, and an arrow for each transition."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyArrowPatch
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from glasswork.nvm.results.automata.automaton import Automaton
from glasswork.report.canvas import COLOURS, canvas, short

Edges = Mapping[tuple[int, int], Sequence[str]]

_LABELLED_EDGES, _NUMBERED_STATES, _MOST_ARROWS = 60, 150, 5_000
_RADIUS, _BEND, _ROUNDS = 0.17, 0.16, 60
_FILLS = ("#FFFFFF", "#9FD3F0", "#F5C97A", "#9EDCC3", "#E8B5D3", "#F2E98C", "#C9C9C9")
_LONGEST_LABEL, _LINE, _MOST_LINES = 40, 16, 6
_OTHER = "#999999"


def draw(automaton: Automaton) -> Figure:
    """The states, filled by their answers. Arrows have labels if few, and else a colour key."""
    count, edges = len(automaton.moves), automaton.edges()
    title = f"{count:,} state{'s' * (count > 1)}, starting in the one with the thick ring"
    if len(edges) > _LABELLED_EDGES and (sink := _sink(automaton)) is not None:
        edges = {pair: labels for pair, labels in edges.items() if pair[1] != sink}
        title += f"\narrows to state {sink}, which is never left, are not drawn"
    if len(edges) > _MOST_ARROWS:
        title += f"\nthe first {_MOST_ARROWS:,} of {len(edges):,} arrows; a .dot export has all"
        edges = dict(list(edges.items())[:_MOST_ARROWS])
    places = layout(count, list(edges))
    room = np.array([[0.7 if (k, k) in edges else 0.35] for k in range(count)])  # For a loop.
    low, high = (places - room).min(axis=0), (places + room).max(axis=0)
    longest = max((len(label) for labels in edges.values() for label in labels), default=0)
    inches = max(1.1, min(longest, _LONGEST_LABEL) / 7)  # Long labels need longer arrows.
    width, height = (high - low) * min(inches, 10 / (high - low).max())
    with canvas(size=(max(width, 5), height + 0.9)) as (figure, axes):
        axes.set(title=title, aspect=1, xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.set_axis_off()
        key = _draw_states(axes, automaton, places)
        if len(edges) <= _LABELLED_EDGES:
            _draw_labelled(axes, edges, places)
        else:
            key += _draw_coloured(axes, edges, places)
        if key:
            figure.legend(handles=key, loc="outside lower center", ncols=4)
    return figure


def layout(count: int, edges: Sequence[tuple[int, int]]) -> np.ndarray:
    """A point for each state, about as far from each other one as it is in the graph.

    It is stress majorisation from a classical scaling, after which close points push apart.
    """
    graph = csr_array((np.ones(len(edges)), np.reshape(edges, (-1, 2)).T), shape=(count, count))
    wanted = shortest_path(graph, directed=False, unweighted=True)
    wanted[np.isinf(wanted)] = wanted[np.isfinite(wanted)].max() + 1
    squares = wanted**2 - (wanted**2).mean(axis=0)
    _, vectors = np.linalg.eigh(squares - squares.mean(axis=1, keepdims=True))
    points = vectors[:, 0] + 1j * vectors[:, min(1, count - 1)] * (count > 2)
    points += 1e-3 * np.exp(1j * np.arange(count)) * (count > 2)  # Parts any that coincide.
    wanted *= max(1.4, 0.8 * math.sqrt(count) / max(wanted.mean(), 1))
    weights = 1 / (wanted + np.eye(count)) ** 2 - np.eye(count)
    for step in range(2 * _ROUNDS if count > 1 else 0):
        gaps = points[:, None] - points
        lengths = np.abs(gaps) + 1e-9
        if step < _ROUNDS:
            pulls = weights * gaps * (wanted / lengths - 1)
            points += 0.7 * pulls.sum(axis=1) / weights.sum(axis=1)
        else:
            points += 0.25 * (gaps / lengths * np.maximum(1 - lengths, 0)).sum(axis=1)
    return np.column_stack([points.real * (-1 if points[0].real > 0 else 1), points.imag])


def _sink(automaton: Automaton) -> int | None:
    return next((k for k, row in enumerate(automaton.moves) if set(row) == {k}), None)


def _draw_states(axes: Axes, automaton: Automaton, places: np.ndarray) -> list[Line2D]:
    """Returns the key to the fills. Where answers outnumber those, they stand in the circles."""
    answers = [] if automaton.mealy else sorted(set(automaton.outputs))
    fills = dict(zip(answers, _FILLS, strict=False)) if len(answers) <= len(_FILLS) else {}
    radius = _RADIUS * (1.5 if len(places) > 25 else 1)
    for state, (place, output) in enumerate(zip(places, automaton.outputs, strict=True)):
        fill, ring = fills.get(output, "white"), 0.7 if state else 2.5
        axes.add_patch(Circle(place, radius, fc=fill, ec="black", lw=ring, zorder=3))
        if len(places) <= _NUMBERED_STATES:
            text = (
                f"{state}\n→{short(' '.join(output), 6)}" if answers and not fills else str(state)
            )
            size = 9 if len(places) <= 25 and "\n" not in text else 6.5
            axes.text(place[0], place[1], text, ha="center", va="center", size=size, zorder=4)
    return [
        Line2D([], [], ls="", marker="o", ms=9, mfc=fill, mec="black", label=f"answers {label}")
        for answer, fill in fills.items()
        for label in [short(" ".join(answer) or "nothing", 20)]
    ]


def _draw_labelled(axes: Axes, edges: Edges, places: np.ndarray) -> None:
    points = places @ [1, 1j]
    for (source, target), labels in edges.items():
        start, end = points[source], points[target]
        if source == target:  # A loop points away from the state's neighbours.
            others = [points[a + b - source] for a, b in edges if a != b and source in (a, b)]
            angle = np.angle(sum((start - p) / abs(start - p) for p in others) + 1e-6j)
            middle = start + 2.5 * _RADIUS * np.exp(1j * angle)
            align = _away(angle)
            start, end = start + _RADIUS * np.exp(1j * (angle + np.array([-0.55, 0.55])))
            bend = 2.2
        else:
            way, bend = (end - start) / abs(end - start), _BEND
            start, end = start + _RADIUS * way * np.exp(-0.3j), end - _RADIUS * way * np.exp(0.3j)
            middle = start + (end - start) * (0.4 - 0.48j * bend)
            align = {"ha": "center", "va": "center"}
        ends = (start.real, start.imag), (end.real, end.imag)
        style: Any = {"arrowstyle": "-|>", "mutation_scale": 11, "shrinkA": 0, "shrinkB": 0}
        axes.add_patch(FancyArrowPatch(*ends, connectionstyle=f"arc3,rad={bend}", lw=0.8, **style))
        box = {"fc": "white", "ec": "none", "pad": 1}
        axes.text(middle.real, middle.imag, _label(labels), size=8, bbox=box, zorder=2, **align)


def _away(angle: float) -> Any:
    """The alignment of a text that extends from its point in this direction."""
    across, up = round(1.3 * math.cos(angle)), round(1.3 * math.sin(angle))
    return {"ha": ("center", "left", "right")[across], "va": ("center", "bottom", "top")[up]}


def _label(labels: Sequence[str]) -> str:
    """Every transition of an arrow, in lines. Past a few lines, it says how many are left out."""
    lines: list[list[str]] = []
    for label in (short(label, _LONGEST_LABEL) for label in labels):
        if lines and len(", ".join([*lines[-1], label])) <= _LINE:
            lines[-1].append(label)
        else:
            lines.append([label])
    left = sum(map(len, lines[_MOST_LINES:]))
    shown = [", ".join(line) for line in lines[:_MOST_LINES]]
    return "\n".join(shown + [f"and {left:,} more"] * bool(left))


def _draw_coloured(axes: Axes, edges: Edges, places: np.ndarray) -> list[Line2D]:
    """Straight arrows, and a small ring for a loop. Returns the key to their colours."""
    labels = [", ".join(each) for each in edges.values()]
    common = [label for label, _ in Counter(labels).most_common()]
    colours = dict(zip(common, COLOURS[:-1], strict=False))
    tints = [colours.get(label, _OTHER) for label in labels]
    sources, targets = np.array(list(edges)).T
    moves = places[targets] - places[sources]
    moves *= 1 - 1.5 * _RADIUS / np.maximum(np.hypot(*moves.T), 1e-9)[:, None]
    style: Any = {
        "angles": "xy",
        "scale_units": "xy",
        "units": "xy",
        "width": 0.016,
        "headwidth": 7,
    }
    heads: Any = {"headlength": 10, "headaxislength": 9, "minlength": 0, "alpha": 0.75}
    axes.quiver(*places[sources].T, *moves.T, color=tints, scale=1, **style, **heads)
    for k in np.flatnonzero(sources == targets):
        axes.add_patch(Circle(places[sources[k]] + [0, 0.3], 0.14, fill=False, ec=tints[k]))
    key = {f"on {short(label, 20)}": colour for label, colour in colours.items()}
    key |= {"on others": _OTHER} if len(common) > len(colours) else {}
    return [Line2D([], [], color=colour, label=label) for label, colour in key.items()]
