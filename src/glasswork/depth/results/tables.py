"""The tables of a result: for people, for JSON and for spreadsheets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from glasswork.core.export import csv_bytes
from glasswork.core.results import Listing
from glasswork.depth.data.arrays import Array
from glasswork.depth.data.modes import LISTED_MODES, Modes
from glasswork.depth.networks.weights import widths_of

if TYPE_CHECKING:
    from jaxtyping import Float


_EXPORTED_CELLS = 500_000
_NO_EFFECT = 1e-6  # A gain below this share of the largest neither helps nor hurts.
Figures = Mapping[str, Array]
"""Some figures for each mode, by name. The first is "half_time"."""


def mode_records(modes: Modes, figures: Figures) -> list[dict[str, Any]]:
    """A record for each mode, with None for NaN."""
    columns = {"singular_value": modes.s, **figures}
    return [
        {name: None if np.isnan(all_[i]) else float(all_[i]) for name, all_ in columns.items()}
        | {"items": modes.items(i)._asdict(), "features": modes.features(i)._asdict()}
        for i in range(len(modes))
    ]


def mode_listing(modes: Modes, figures: Figures, never: np.ndarray, first_step: int) -> Listing:
    """The first modes to be learned. A column with nothing in it is left out."""
    times, absent = figures["half_time"], np.where(never, "never", "not yet")
    cells = np.where(times == first_step, "already learned", [*map(step_text, times, absent)])
    columns = {"half-time": cells.tolist()}
    for name, values in figures.items():
        if name == "final_share":
            columns["ends at"] = [*map(percent, values)]
        elif name == "test_gain":
            columns["on held-out data"] = _effects(values)
        elif name != "half_time" and not np.isnan(values).all():
            columns[name.removesuffix("_half_time")] = [
                step_text(time) if time else "already learned" for time in values
            ]
    rows = [
        [
            i + 1,
            f"{modes.s[i]:.4g}",
            *(column[i] for column in columns.values()),
            modes.items(i).brief(),
            modes.features(i).brief(2),
        ]
        for i in np.argsort(times, kind="stable")[:LISTED_MODES]
    ]
    title = "Modes, in the order that they are learned (times in steps)"
    if len(modes) > len(rows):
        title += f": the first {len(rows)} of {len(modes)}"
    return Listing(title, ["mode", "singular value", *columns, "separates", "by"], rows)


def modes_csv(modes: Modes, figures: Figures) -> bytes:
    """Every mode, with its figures and all the names at its ends."""
    rows = (
        [
            i + 1,
            modes.s[i],
            *("" if np.isnan(values[i]) else values[i] for values in figures.values()),
            *("; ".join(end) for end in (*modes.items(i), *modes.features(i))),
        ]
        for i in range(len(modes))
    )
    names = ["items_positive", "items_negative", "features_positive", "features_negative"]
    return csv_bytes(["mode", "singular_value", *figures, *names], rows)


def curves_csv(
    steps: np.ndarray,
    losses: Mapping[str, Float[np.ndarray, " steps"] | None],
    strengths: Float[np.ndarray, "steps modes"],
) -> bytes:
    """The curves by step, thinned to a size that a spreadsheet opens."""
    given = {name: curve for name, curve in losses.items() if curve is not None}
    header = ["step", *given, *(f"mode_{i + 1}" for i in range(strengths.shape[1]))]
    rows = (
        [steps[i], *(curve[i] for curve in given.values()), *strengths[i].tolist()]
        for i in thinned(len(steps), _EXPORTED_CELLS // len(header))
    )
    return csv_bytes(header, rows)


def thinned(count: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced indices below `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def network_text(weights: Sequence[Array], biases: Sequence[Array]) -> str:
    """A network for people, as in "784 → 64 × 30 → 10, with biases"."""
    inputs, *hidden, outputs = map(str, widths_of(weights))
    if len(hidden) > 3 and len(set(hidden)) == 1:
        hidden = [f"{hidden[0]} × {len(hidden)}"]
    return " → ".join([inputs, *hidden, outputs]) + ", with biases" * bool(biases)


def step_text(time: float, absent: str = "–") -> str:
    """A time in steps, or `absent` for NaN."""
    return str(absent) if np.isnan(time) else f"{time:.1f}"


def percent(share: float, absent: str = "–") -> str:
    """A share in whole percent, or `absent` for NaN."""
    return absent if np.isnan(share) else f"{share:z.0%}"


def mode_numbers(modes: Sequence[int] | np.ndarray) -> str:
    """Rising indices of modes as people count them, such as "1–3, 7"."""
    runs = np.split(np.add(modes, 1), np.flatnonzero(np.diff(modes) > 1) + 1)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _effects(gains: Float[np.ndarray, " modes"]) -> list[str]:
    least = _NO_EFFECT * np.abs(gains).max(initial=0)
    return [
        f"{'helps' if gain > 0 else 'hurts'} by {abs(gain):.2g}" if abs(gain) > least else "–"
        for gain in gains
    ]
