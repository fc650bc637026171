"""Matplotlib figures in the house style, made without pyplot or lasting global settings."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from glasswork.core.errors import shortened
from glasswork.core.reading import brief
from glasswork.report import fonts

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "font.size": 9.5,
    "legend.frameon": False,
}


@contextmanager
def canvas(
    rows: int = 1, columns: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> Iterator[tuple[Figure, Any]]:
    """Yield a figure and its axes, as `pyplot.subplots` would. Draw inside the block.

    The user's own Matplotlib settings are not used, since they may need LaTeX or missing fonts.
    """
    with style.context(_STYLE, after_reset=True):
        figure = Figure(size or (2.2 + 3.8 * columns, 0.8 + 2.8 * rows), layout="constrained")
        yield figure, figure.subplots(rows, columns, **options)
        texts = figure.findobj(Text)
        if len(needed := fonts.families("".join(text.get_text() for text in texts))) > 1:
            for text in texts:
                text.set_fontfamily(needed)


def literal(text: object) -> str:
    """Users' text for a label: a `$` starts no mathtext, and a leading `_` hides no legend."""
    shown = fonts.drawable("".join(c if c.isprintable() else " " for c in str(text)))
    return (" " if shown.startswith("_") else "") + shown.replace("$", r"\$")


def short(text: object, longest: int = 40) -> str:
    """Like `literal`, cut to a length that leaves room for the plot."""
    return literal(shortened(text, longest))


def png(figure: Figure) -> bytes:
    """The figure as a PNG file's content, which holds its description for screen readers."""
    content = io.BytesIO()
    figure.set_dpi(130)
    with style.context(_STYLE, after_reset=True):  # Ticks are made only now.
        # `savefig` gives the same picture, but draws the figure twice.
        FigureCanvasAgg(figure).print_png(content, metadata={"Description": _describe(figure)})
    return content.getvalue()


def _describe(figure: Figure) -> str:
    """What a figure shows, in sentences made from its titles, axes and legends."""
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    scales = [axes.get_ylabel() or axes.get_xlabel() for axes in figure.axes if axes not in panels]
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in panels))]
    keys = dict.fromkeys(text.get_text().strip() for each in legends for text in each.get_texts())
    shown = brief([*dict.fromkeys(filter(None, map(_panel, panels)))], 6, "; ")
    sentences = [
        (("A plot" if len(panels) == 1 else f"{len(panels)} plots") + f": {shown}") * bool(shown),
        figure.get_suptitle(),
        *(f"Colour shows {scale}" for scale in dict.fromkeys(scales) if scale),
        f"The legend has {brief([*keys], between='; ')}" * bool(keys),
    ]
    text = " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)
    return " ".join(text.replace(r"\$", "$").split())


def _panel(axes: Axes) -> str:
    title = "".join(axes.get_title(place) for place in ("left", "center", "right"))
    labels = " against ".join(filter(None, [axes.get_ylabel(), axes.get_xlabel()]))
    return f"{title} ({labels})" if title and labels else title or labels
