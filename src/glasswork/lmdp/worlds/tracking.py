"""Tables from trackers, with a row for each position of each walker."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.reading import TableOptions
from glasswork.core.tables import Source
from glasswork.lmdp.worlds.columns import groups, spare_columns, split
from glasswork.lmdp.worlds.floors import Floor, floor, position
from glasswork.lmdp.worlds.paths import Paths, checked
from glasswork.lmdp.worlds.tasks import Goals, as_tasks
from glasswork.lmdp.worlds.times import TIME, times_in
from glasswork.lmdp.worlds.tracks import Samples, arrive, glitches, trace
from glasswork.lmdp.worlds.visits import read_rows
from glasswork.lmdp.worlds.world import World

_TRACK = ("episode", "track", "track id", "id")


class Tracking(NamedTuple):
    """How to read tracks, as `read_tracks` describes it."""

    cell_size: float
    goals: Goals | None
    origin: tuple[float, float] = (0.0, 0.0)
    moves: int = 8
    episode: str | Sequence[str] = "episode"
    only: Mapping[str, object] | None = None

    def read(
        self, source: Source, world: World | None, options: TableOptions, by: Sequence[str] = ()
    ) -> dict[tuple[str, ...], Paths]:
        """The paths for each combination of names in the columns `by`."""
        if not (isinstance(self.cell_size, Real) and 0 < self.cell_size < np.inf):
            raise InputError(f"the cell size must be a number above 0, not {self.cell_size!r}")
        *outer, episode = self.episode.split(",") if isinstance(self.episode, str) else self.episode
        table, filters = read_rows(source, [["x"], ["y"]], options, {"episode": episode}, self.only)
        places, sets = [table.column("x"), table.column("y")], [*map(table.named, by)]
        track, time = table.find(*_TRACK), table.find(*TIME)
        if track is None and len({*places, *sets, *filters, *table.ignored, time} - {None}) < len(
            table.header
        ):
            table.column("episode")  # One of the other columns may tell the tracks apart.
        names = [*map(table.named, outer), *([] if track is None else [track])]
        for column in spare_columns(table, [*names, *places, *sets, *filters]):
            if time is None and table.rows[0][column][:1].isdecimal():
                name = quote(table.header[column] or column + 1)
                raise InputError(
                    f"{table.source}: there is no column time, but {name} may hold times; use it "
                    f"with --columns time={name}, or pass --ignore {name} if the rows are in order"
                )
        points, times = table.numbers(places, missing=True), times_in(table, time)
        if not len(known := points[np.isfinite(points).all(axis=1)]):
            raise InputError(f"{table.source}: no row has a position")
        if world is None:
            world = floor(np.vstack([known, *_positions(self.goals)]), self.cell_size, self.moves)
        if isinstance(world.states, Floor):
            points = points / world.states.size - world.states.first
        else:
            points = (points - self.origin) / self.cell_size - 0.5
        found, lost = {}, 0
        for key, rows in split(table, sets).items():
            part = table.select(rows)
            samples, episodes = Samples(part, points[rows], times[rows]), groups(part, *names)
            samples.points[wrong := glitches(samples, episodes)] = np.nan
            paths, lost = trace(world, samples, episodes), lost + len(wrong)
            if len(paths.visited) == len(paths):
                raise InputError(
                    f"{part.where(0)}: no track leaves its cell; try a smaller cell size"
                )
            if self.goals is not None:
                paths = arrive(paths, as_tasks(world, self.goals, shared=False).boundary)
            found[key] = checked(paths)
        used = {"episode": names, "position": places, "time": time, "filter": filters}
        defaults = ["all rows are one track"] * (not names) + ["rows are in order"] * (time is None)
        defaults += [f"leaps away and back are the tracker's errors, in {lost:,} rows"] * bool(lost)
        table.report(used | dict(zip(by, sets, strict=True)), defaults)
        return found


def _positions(goals: object) -> Iterator[tuple[float, float]]:
    """Every position that occurs among some goals."""
    if isinstance(goals, Mapping | list | set):
        for part in [*goals, *(goals.values() if isinstance(goals, Mapping) else ())]:
            yield from _positions(part)
    elif (place := position(goals)) is not None:
        yield place
    elif isinstance(goals, tuple):
        yield from _positions([*goals])
