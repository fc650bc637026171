"""From positions over time to paths through the cells of a grid."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csgraph

from glasswork.core.errors import InputError, quote
from glasswork.core.table import Table
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.worlds.grids import Cells
from glasswork.lmdp.worlds.paths import Paths, from_lists
from glasswork.lmdp.worlds.world import World

BESIDE = 1.5  # Cells.
_STICKY = 0.75  # A walker keeps its cell until it is this many cells from the centre.
_LONG_GAP = 10  # Times the usual interval.
_WINDOW, _FAR = 7, 5.0  # A glitch is this many fast steps from the median of so many positions.


class Samples(NamedTuple):
    """Each row's position, which is NaN where the tracker lost the walker, and its time."""

    table: Table
    points: Floats
    times: Floats


def trace(world: World, samples: Samples, episodes: Mapping[str, Sequence[int]]) -> Paths:
    """The paths of these rows. Positions are in cells, so that (2, 0) is the centre of cell 2,0.

    Pauses leave no steps, and skipped cells are filled in. A long gap, after which the walker is
    somewhere else, ends the path and begins another.
    """
    found: dict[str, list[int]] = {}
    grid = _Grid(world)
    for name, rows in episodes.items():
        for number, piece in enumerate(_pieces(samples, np.array(rows)), start=1):
            found[f"{name or 1}" + f" (part {number})" * (number > 1)] = grid.follow(samples, piece)
    return from_lists(world, found.values(), found)


def glitches(samples: Samples, episodes: Mapping[str, Sequence[int]]) -> list[int]:
    """The rows at which a track leaps far away and straight back, as a tracker's errors do."""
    found = []
    for rows in (part for own in episodes.values() for part in _pieces(samples, np.array(own))):
        new = np.append(True, np.diff(samples.points[rows], axis=0).any(axis=1))
        if len(points := samples.points[rows[new]]) > _WINDOW:  # A repeated position counts once.
            padded = np.pad(points, ((_WINDOW // 2,), (0,)), "reflect")
            smooth = np.median(sliding_window_view(padded, _WINDOW, axis=0), axis=2)
            raw, steady = (np.hypot(*np.diff(each, axis=0).T) for each in (points, smooth))
            fast = max(np.median(raw), np.quantile(steady, 0.95), 0.6)
            found += rows[(np.hypot(*(points - smooth).T) > _FAR * fast)[new.cumsum() - 1]].tolist()
    return found


def arrive(paths: Paths, goals: Ints) -> Paths:
    """End each path in a goal if it stops beside one, or only mills about after reaching one."""
    grid, found = _Grid(paths.world), {}
    place = grid.cells.x + 1j * grid.cells.y
    for name, path in zip(paths.episodes, paths._split(paths.visited), strict=True):
        found[name] = path.tolist()
        for at in np.flatnonzero(np.isin(path, goals) & (path != path[0])):
            away = np.abs(place[path] - place[path[at]])
            stays = away[at:].max() <= max(2.0, away[0] / 5)
            if stays and (path[-1] == path[at] or path[-1] not in goals):
                del found[name][at + 1 :]
                break
        else:
            gaps = np.abs(place[goals] - place[path[-1]])
            if len(path) > 2 and gaps.min() < BESIDE and goals[gaps.argmin()] not in path:
                found[name] += grid.straight(path[-1], goals[gaps.argmin()]) or []
    return from_lists(paths.world, found.values(), found)


def _pieces(samples: Samples, rows: Ints) -> Iterator[Ints]:
    """The rows that have a position, in the order of time, split at long gaps."""
    rows = rows[np.argsort(samples.times[rows], stable=True)]
    rows = rows[np.isfinite(samples.points[rows]).all(axis=1)]
    waits, jumps = np.diff(samples.times[rows]), np.hypot(*np.diff(samples.points[rows], axis=0).T)
    for row in rows[1:][(waits == 0) & (jumps > 2)][:1]:
        raise InputError(
            f"{samples.table.where(row)}: this track is in two places at one time; name every "
            "column that tells tracks apart, with --episode-column A,B"
        )
    usual = np.median(waits[waits > 0]) if waits.any() else np.inf
    gaps = np.flatnonzero((waits > _LONG_GAP * usual) & (jumps > 2))
    yield from np.split(rows, gaps + 1) if len(rows) else ()


class _Grid:
    """Finds cells, and ways between them."""

    def __init__(self, world: World) -> None:
        if not isinstance(cells := world.states._observable, Cells):
            raise InputError("tracks need a grid: give a maze or a map, or no world for open floor")
        self.world, self.cells = world._observable, cells
        steps = (
            np.diff(axis[[self.world.sources, self.world.targets]], axis=0)
            for axis in (cells.x, cells.y)
        )
        self._diagonal = bool(np.multiply(*steps).any())

    def follow(self, samples: Samples, rows: Ints) -> list[int]:
        """The cells that a walker passes through."""
        cells, points = self.cells, samples.points[rows]
        outside = (points < -1.5) | (points > np.add(cells.free.shape[::-1], 0.5))
        for row in rows[outside.any(axis=1)][:1]:
            raise InputError(
                f"{samples.table.where(row)}: this position is off the map; check --cell-size, and "
                "give the map's top left corner with --origin"
            )
        path = [self._nearest(*points[0])]
        for row, (x, y) in zip(rows, points.tolist(), strict=True):
            here = path[-1]
            if max(abs(x - cells.x[here]), abs(y - cells.y[here])) > _STICKY or row == rows[-1]:
                there = self._nearest(x, y)
                way = self.straight(here, there)
                path += self._around(here, there, samples.table.where(row)) if way is None else way
        return path

    def straight(self, here: int, there: int) -> list[int] | None:
        """The cells after `here` on the line to `there`, or None if that way is blocked."""
        cells, indptr = self.cells, self.world.passive.indptr
        x, y = int(cells.x[here]), int(cells.y[here])
        dx, dy = int(cells.x[there]) - x, int(cells.y[there]) - y
        count, way = max(abs(dx), abs(dy)) if self._diagonal else abs(dx) + abs(dy), [here]
        for step in range(1, count + 1):
            across = round(dx * step / count)
            down = (
                round(dy * step / count) if self._diagonal else (step - abs(across)) * np.sign(dy)
            )
            way.append(int(cells.numbers[y + down, x + across]))
            if way[-1] not in self.world.targets[indptr[way[-2]] : indptr[way[-2] + 1]]:
                return None
        return way[1:]

    def _around(self, here: int, there: int, where: str) -> list[int]:
        before = csgraph.breadth_first_order(self.world.passive, here)[1]
        if before[there] < 0:
            ends = map(self.cells.name, (here, there))
            raise InputError(
                "{}: the map has no way from {} to {}".format(where, *map(quote, ends))
            )
        way = [there]
        while before[way[-1]] != here:
            way.append(int(before[way[-1]]))
        return way[::-1]

    def _nearest(self, x: float, y: float) -> int:
        """The free cell that is nearest to a position."""
        cells, (row, column) = self.cells, (int(np.floor(each + 0.5)) for each in (y, x))
        if (
            0 <= row < len(cells.free)
            and 0 <= column < cells.free.shape[1]
            and cells.free[row, column]
        ):
            return int(cells.numbers[row, column])
        return int(np.hypot(cells.x - x, cells.y - y).argmin())
