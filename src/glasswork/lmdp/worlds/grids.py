"""Worlds on a grid: ASCII mazes and MovingAI maps. x is the column, and 0,0 is top left."""

import math
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.settings import wrong_type
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask, real_array
from glasswork.lmdp.worlds.actions import WithActions, action_world
from glasswork.lmdp.worlds.states import State, States
from glasswork.lmdp.worlds.world import MAX_STATES, World

MAX_CELLS = 2048 * 2048
MAX_OPEN = 1024 * 1024  # Open floor fills the factors in, so more would be refused only much later.
_WALLS, _FLOORS = "#@+-|█", ". "
_WALL_LETTERS = "XxWwOo"  # Elsewhere these draw walls, so without any # they are ambiguous.
_BLOCKED, _PASSABLE = "@OT", ".GSW"
_STRAIGHT = [(0, -1), (-1, 0), (1, 0), (0, 1)]
_DIAGONAL = [(-1, -1), (1, -1), (-1, 1), (1, 1)]
_DIRECTIONS = dict(
    zip(
        [*_STRAIGHT, *_DIAGONAL, (0, 0)],
        ["up", "left", "right", "down", "up-left", "up-right", "down-left", "down-right", "stay"],
        strict=True,
    )
)
_CELL = re.compile(r"\(?\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*\)?")
_MAP_HEADER = re.compile(r"\s*((?:(?:type|height|width)[ \t]+\S+\s+)+)map[ \t]*\n", re.IGNORECASE)


class Cells(States):
    """The free cells of a grid, row by row. `marks` are the cells that each letter labels."""

    def __init__(self, free: Mask, marks: Mapping[str, Sequence[int]]) -> None:
        pairs = free[1:] & free[:-1]
        squares = np.count_nonzero(pairs[:, 1:] & pairs[:, :-1])
        check_limit("the number of free 2×2 squares", int(squares), MAX_OPEN)
        self.free, self.marks = free, marks
        self.y, self.x = np.nonzero(free)
        super().__init__(len(self.x))
        self.numbers = np.full(free.shape, -1, np.int32)
        self.numbers[free] = np.arange(len(self))

    def name(self, index: int) -> str:
        return f"{self.x[index]},{self.y[index]}"

    def find(self, state: State) -> int | None:
        if isinstance(state, str) and len(self.marks.get(state, ())) == 1:
            return self.marks[state][0]
        if (cell := self._cell(state)) is not None:
            return int(self.numbers[cell]) if self.free[cell] else None
        return self._position(state)

    def _matching(self, phrase: str) -> Mask:
        if phrase in self.marks:
            return np.isin(np.arange(len(self)), self.marks[phrase])
        return super()._matching(phrase)

    def _length(self, path: Ints) -> float:
        return float(np.hypot(np.diff(self.x[path]), np.diff(self.y[path])).sum())

    def _stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {"kind": "cells", "marks": self.marks}, {"free": self.free}

    def _label(self, index: int) -> str:
        letters = [letter for letter, cells in self.marks.items() if index in cells]
        return f"{letters[0]} ({self.name(index)})" if letters else self.name(index)

    def _cell(self, state: State) -> tuple[int, int] | None:
        """The (row, column) that a state names, if that is on the grid."""
        text = ",".join(map(str, state)) if isinstance(state, tuple) else str(state)
        if not (found := _CELL.fullmatch(text)):
            return None
        x, y = int(found[1]), int(found[2])
        return (y, x) if 0 <= y < self.free.shape[0] and 0 <= x < self.free.shape[1] else None

    def _hint(self, state: State) -> str:
        if self._cell(state) is not None:
            return "that cell is blocked (X is the column, Y the row, and 0,0 is top left)"
        if state in self.marks:
            return f"that letter marks {len(self.marks[str(state)])} cells, so give one as X,Y"
        height, width = self.free.shape
        letters = f", or as one of {', '.join(self.marks)}" if self.marks else ""
        return f"write a cell as X,Y, from 0,0 to {width - 1},{height - 1}{letters}"


def maze(
    text: str,
    *,
    moves: int | None = None,
    step_cost: float = 1.0,
    slip: float = 0.0,
    stay: bool = False,
    discount: float = 1.0,
) -> World:
    """A world from the text of an ASCII maze or a MovingAI map.

    In a maze, `#` is a wall, `.` or a space is floor, and a letter is floor with a label. The
    passive dynamics pick any legal move. A diagonal move needs both cells beside it to be free.

    Args:
        text: The grid, one row on each line.
        moves: 4 or 8. By default a maze has 4 and a map has 8.
        step_cost: The cost of each unit of a move's length, and of staying.
        slip: The probability that a move goes at a right angle to the intended direction, to
            either side alike. Above 0, every direction is an action, and a blocked move stays put.
        stay: Whether staying in place is one of the moves.
        discount: As for `World`.

    Returns:
        A world whose states are the free cells, row by row, named "X,Y".

    Examples:
        >>> lmdp.maze("S.#\\n..G").index("G")
        4
        >>> lmdp.maze("S.G", slip=0.2)
        <World of 15 states (12 of chance) and 36 moves>
    """
    if not isinstance(text, str) or text.endswith((".txt", ".map")):
        raise wrong_type(text, "the text of a maze", "lmdp.read_world")
    if not 0 <= slip <= 1:
        raise InputError(f"the slip is a probability, from 0 to 1, not {slip}")
    if moves not in (None, 4, 8):
        raise InputError(f"a grid has 4 or 8 moves, not {moves!r}")
    check_limit("the number of characters in the grid", len(text), 2 * MAX_CELLS + 100)
    text = text.replace("\r\n", "\n")
    if header := _MAP_HEADER.match(text):
        cells, water = _read_map(text, header)
    else:
        cells, water = _read_maze(text), None
    if not len(cells):
        raise InputError("the grid has no free cell")
    if real_array("the step cost", step_cost).ndim:
        raise InputError("the step cost of a grid is one number")
    return grid_world(cells, moves or (8 if header else 4), water, step_cost, slip, stay, discount)


def grid_world(
    cells: Cells,
    moves: int,
    water: Mask | None = None,
    step_cost: float = 1.0,
    slip: float = 0.0,
    stay: bool = False,
    discount: float = 1.0,
) -> World:
    """The world of some cells, as `maze` describes it."""
    steps = _STRAIGHT + _DIAGONAL * (moves == 8) + [(0, 0)] * stay
    ends = _destinations(cells, np.zeros_like(cells.free) if water is None else water, steps)
    costs = step_cost * np.hypot(*np.array(steps).T).clip(1)
    if slip:
        return _slippery(cells, steps, ends, costs, slip, discount)
    legal = ends >= 0
    step, source = np.nonzero(legal)
    where, shape = (source, ends[legal]), (len(cells), len(cells))
    passive = sparse.coo_array((1 / legal.sum(axis=0)[source], where), shape)
    cost = sparse.coo_array((costs[step], where), shape)
    return World(passive, cost, names=cells, discount=discount)


def _read_map(text: str, header: re.Match[str]) -> tuple[Cells, Mask]:
    words = header[1].lower().split()
    stated = dict(zip(words[::2], words[1::2], strict=True))
    first_row = text.count("\n", 0, header.end()) + 1
    lines = [line.strip() for line in text[header.end() :].split("\n")]
    grid = _characters(
        lines, first_row, f"[^{_BLOCKED}{_PASSABLE}]", "one of " + _BLOCKED + _PASSABLE
    )
    for side, found in zip(("height", "width"), grid.shape, strict=True):
        if stated.get(side) != str(found):
            raise InputError(
                f"the header gives the {side} as {stated.get(side, 'nothing')}, but the map's is "
                f"{found}; is the file cut off?"
            )
    return Cells(np.isin(grid, list(_PASSABLE)), {}), grid == "W"


def _read_maze(text: str) -> Cells:
    unknown = f"[^A-Za-z{re.escape(_WALLS + _FLOORS)}]"
    lines = _without_spacing(textwrap.dedent(text.replace("\xa0", " ")).split("\n"))
    grid = _characters(lines, 1, unknown, "a wall (#), floor (. or a space) or a letter")
    free = ~np.isin(grid, list(_WALLS))
    floor, letters = grid[free], sorted(set(re.findall("[A-Za-z]", text)))
    marks = {letter: np.flatnonzero(floor == letter).tolist() for letter in letters}
    for letter, marked in marks.items():
        if letter in _WALL_LETTERS and len(marked) > 1 and free.all():
            raise InputError(
                f"the maze has no walls but {len(marked)} of {letter!r}; write walls as #, "
                "and mark floor with another letter"
            )
    return Cells(free, marks)


def _without_spacing(lines: list[str]) -> list[str]:
    """Close up a maze that has spaces between its cells, as in "# . A #"."""
    rows = [line.rstrip() for line in lines if line.strip()]
    if not rows or any(row[1:2].strip() for row in rows):
        return lines
    stride = math.gcd(*(mark.start() for row in rows for mark in re.finditer(r"\S", row)))
    if stride > 1 and not any(" " in row[::stride] for row in rows):
        drawn = len(rows) > 1 or not rows[0][::stride].isalpha()
        return [line[::stride] for line in lines] if drawn else lines
    if stride == 2 and len(rows) > 1 and any("#" in row for row in rows):
        raise InputError(
            "every second column is empty, which could be floor or only spacing; write the floor "
            "as . and not as spaces"
        )
    return lines


def _characters(lines: Sequence[str], first_row: int, unknown: str, expected: str) -> np.ndarray:
    """The non-empty lines as a rectangular array."""
    check_limit("the number of rows in the grid", len(lines), 100_000)
    rows = {number: line for number, line in enumerate(lines, first_row) if line.strip()}
    if not rows:
        raise InputError("the grid is empty")
    widest = max(rows, key=lambda number: len(rows[number].rstrip()))
    width = len(rows[widest].rstrip())
    check_limit("the number of cells in the grid", width * len(rows), MAX_CELLS)
    for number, line in rows.items():
        if found := re.search(unknown, line[:width]):
            raise InputError(
                f"row {number}, column {found.start() + 1}: {quote(found[0])} is not {expected}"
            )
        if len(line) < width:
            raise InputError(f"row {number} has {len(line)} cells, but row {widest} has {width}")
    return np.array([line[:width] for line in rows.values()]).view("U1").reshape(-1, width)


def _destinations(cells: Cells, water: Mask, steps: list[tuple[int, int]]) -> Ints:
    """A (steps, cells) array of the cell that each step (dx, dy) enters; −1 if it is blocked."""
    numbers, wet = np.pad(cells.numbers, 1, constant_values=-1), np.pad(water, 1)
    x, y = cells.x + 1, cells.y + 1

    def enterable(dx: int, dy: int) -> Mask:
        return (numbers[y + dy, x + dx] >= 0) & (wet[y, x] | ~wet[y + dy, x + dx])

    legal = [enterable(dx, dy) & enterable(dx, 0) & enterable(0, dy) for dx, dy in steps]
    return np.where(legal, [numbers[y + dy, x + dx] for dx, dy in steps], -1)


def _slippery(
    cells: Cells,
    steps: list[tuple[int, int]],
    ends: Ints,
    costs: Floats,
    slip: float,
    discount: float,
) -> World:
    check_limit("the number of states and actions", ends.size + len(cells), MAX_STATES)
    ends = np.where(ends < 0, np.arange(len(cells)), ends)
    turns = [[steps.index(s) for s in ((dx, dy), (-dy, dx), (dy, -dx))] for dx, dy in steps]
    owner, action = np.divmod(np.arange(ends.size), len(steps))
    where = (np.arange(ends.size).repeat(3), ends.T[:, turns].ravel())
    shares = np.tile([1 - slip, slip / 2, slip / 2], ends.size)
    outcomes = sparse.coo_array((shares, where), (ends.size, len(cells)))
    states = WithActions(cells, owner, action, [_DIRECTIONS[step] for step in steps])
    return action_world(states, outcomes, costs[action], discount)
