"""Open floor, whose cells go by their positions in the user's own units."""

from typing import Any

import numpy as np

from glasswork.core.errors import InputError
from glasswork.core.numbers import parse_number
from glasswork.lmdp.worlds.grids import Cells, grid_world
from glasswork.lmdp.worlds.states import State
from glasswork.lmdp.worlds.world import World

MAX_CELLS = 250_000
_MARGIN = 0.1  # Of the longer side, so that the walls are as far away whatever the cell size.


class Floor(Cells):
    """Cell (i, j) is centred on size·(first + (i, j)). Any position within a cell names it."""

    def __init__(self, shape: tuple[int, int], first: tuple[int, int], size: float) -> None:
        super().__init__(np.ones(shape, bool), {})
        self.first, self.size = first, size

    def name(self, index: int) -> str:
        cell = (self.x[index] + self.first[0], self.y[index] + self.first[1])
        return ",".join(f"{k * self.size:.12g}" for k in cell)

    def _stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {
            "kind": "floor",
            "shape": self.free.shape,
            "first": self.first,
            "size": self.size,
        }, {}

    def _cell(self, state: State) -> tuple[int, int] | None:
        if (place := position(state)) is None:
            return None
        x, y = np.floor(np.divide(place, self.size) + 0.5) - self.first
        height, width = self.free.shape
        return (int(y), int(x)) if 0 <= x < width and 0 <= y < height else None

    def _hint(self, state: State) -> str:
        return f"write a position as X,Y, from {self.name(0)} to {self.name(len(self) - 1)}"


def position(state: object) -> tuple[float, float] | None:
    """The (x, y) that a pair or a text such as "1.5,-2" gives."""
    parts = map(str, state) if isinstance(state, tuple) else str(state).strip("() ").split(",")
    match [parse_number(part.strip(), ".") for part in parts]:
        case [float(x), float(y)]:
            return x, y
    return None


def floor(points: np.ndarray, size: float, moves: int) -> World:
    """Open floor that holds all of some (x, y) rows, with a margin."""
    margin = max(_MARGIN * np.ptp(points, axis=0).max(), size)
    first = np.floor((points.min(axis=0) - margin) / size)
    width, height = np.ceil((points.max(axis=0) + margin) / size) - first + 1
    if not width * height <= MAX_CELLS:
        raise InputError(
            f"at this cell size the tracks need {width * height:,.0f} cells, which is past "
            f"the limit of {MAX_CELLS:,}; try a size of {size * (width * height) ** 0.5 / 50:.2g}"
        )
    return grid_world(Floor((int(height), int(width)), (int(first[0]), int(first[1])), size), moves)
