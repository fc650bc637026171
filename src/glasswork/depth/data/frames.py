"""The labels of pandas data frames and series, read without importing pandas."""

from collections.abc import Sequence
from typing import Any

from glasswork.core.tables import Frame


def column_labels(values: Any) -> list[str]:
    """The names of a frame's columns, or a series' own name. An array has none."""
    if isinstance(values, Frame):
        return [*map(str, values.columns)]
    return [str(values.name)] if hasattr(values, "iloc") and values.name is not None else []


def item_labels(frame: Any, items: Sequence[str], features: Sequence[str]) -> tuple[Any, Any, Any]:
    """A data frame's numbers, and the names of its items and features unless those are given."""
    text = [name for name, column in frame.items() if any(isinstance(c, str) for c in column[:1])]
    if len(text) == 1 and frame.index.dtype.kind == "i":
        frame = frame.set_index(text[0])
    names = zip((items, features), (frame.index, frame.columns), strict=True)
    items, features = ([*map(str, given if len(given) else own)] for given, own in names)
    return frame, items, features
