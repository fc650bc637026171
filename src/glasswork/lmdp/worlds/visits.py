"""Tables of paths, with a row for each state visited, in the order of time within an episode."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.headers import Names
from glasswork.core.reading import TableOptions
from glasswork.core.tables import Source, Table, read_table
from glasswork.lmdp.numerics.arrays import Ints
from glasswork.lmdp.worlds.columns import groups, spare_columns, split
from glasswork.lmdp.worlds.grids import Cells
from glasswork.lmdp.worlds.times import check_order
from glasswork.lmdp.worlds.world import World

_TELL_APART = "name every column that tells paths apart with --episode-column A,B, "
_EPISODE = ("episode", "trip")


class Visits(NamedTuple):
    """The state in each row of a table, and the rows of each episode."""

    table: Table
    states: Ints
    episodes: dict[str, list[int]]


def read_visits(
    source: Source,
    world: World,
    options: TableOptions,
    *,
    episode: str | Sequence[str] = "episode",
    state: str = "state",
    only: Mapping[str, object] | None = None,
    by: Sequence[str] = (),
) -> dict[tuple[str, ...], Visits]:
    """The visits for each combination of names in the columns `by`."""
    *outer, episode = episode.split(",") if isinstance(episode, str) else episode
    required = [(*_EPISODE, "step"), ("state", "x")]
    table, filters = read_rows(
        source, required, options, {"episode": episode, "state": state}, only
    )
    single = len(table.header) == 2 and table.find(*_EPISODE) is None  # Just steps and states.
    names = [] if single else [*map(table.named, outer), table.column(*_EPISODE)]
    places = place_columns(table, world)
    sets = [table.column(name) if name == "task" else table.named(name) for name in by]
    states, found = states_in(table, world, places), {}
    for name, rows in split(table, sets).items():
        part = table.select(rows)
        found[name] = Visits(part, states[rows], groups(part, *names))
        check_order(part, found[name].episodes.values(), _TELL_APART)
        for column in spare_columns(table, [*names, *places, *sets, *filters]):
            _check_unmixed(
                found[name], world, column, [*outer, table.title(names[-1])] if names else []
            )
    used = {"episode": names, "state": places, "filter": filters} | dict(zip(by, sets, strict=True))
    table.report(used, ["all rows are one path"] * single)
    return found


def read_rows(
    source: Source,
    required: Sequence[Names],
    options: TableOptions,
    roles: Mapping[str, str],
    only: Mapping[str, object] | None,
) -> tuple[Table, list[int]]:
    """The rows of a table that have the values in `only`, and the columns of those values."""
    chosen = {role: name for role, name in roles.items() if name != role}
    options = options | {"columns": {**options.get("columns", {}), **chosen}}
    table = read_table(source, required, **options)
    filters = {table.named(name): str(value) for name, value in (only or {}).items()}
    for column, value in filters.items():
        table = table.select(
            [k for k, text in enumerate(table.texts(column, missing=True)) if text == value]
        )
        if not table.rows:
            raise InputError(
                f"{table.source}: no row has {quote(value)} in {quote(table.title(column))}"
            )
    return table, [*filters]


def place_columns(table: Table, world: World) -> list[int]:
    """The column of states, or on a grid perhaps those of x and y."""
    on_grid = isinstance(world.states._observable, Cells) and table.find("state") is None
    return [*map(table.column, "xy" if on_grid else ["state"])]


def states_in(table: Table, world: World, columns: Sequence[int]) -> Ints:
    """The position of the state that each row names in these columns."""
    names = [*map(",".join, zip(*map(table.texts, columns), strict=True))]
    positions: dict[str, int] = {}
    for row, name in enumerate(names):
        if name not in positions:
            whole = re.sub(r"(?<=\d)\.0+\b", "", name)  # Data frames write 116 as 116.0.
            try:
                positions[name] = world.index(whole if world.states.find(name) is None else name)
            except InputError as error:
                hint = ". For positions in metres or pixels, give --cell-size" * (len(columns) > 1)
                raise InputError(f"{table.where(row)}: {error}{hint}") from None
    return np.array([positions[name] for name in names], np.int32)


def _check_unmixed(visits: Visits, world: World, column: int, names: Sequence[str]) -> None:
    """Refuse a column, such as the subject, that would split episodes into other legal paths."""
    table, pieces = visits.table, dict[tuple[str, str], list[int]]()
    for episode, rows in visits.episodes.items():
        for row in rows:
            pieces.setdefault((episode, table.rows[row][column]), []).append(row)
    if len(pieces) > len(visits.episodes) and min(map(len, pieces.values())) > 1:
        steps = visits.states[[*chain.from_iterable(map(pairwise, pieces.values()))]]
        if (world._observable._find_moves(*steps.T) >= 0).all():
            title = table.header[column] or str(column + 1)
            raise InputError(
                f"{table.source}: {quote(title)} changes within an episode, which may be several "
                f"paths; split them with --episode-column {quote(','.join([title, *names]))}, or "
                f"keep them whole with --ignore {quote(title)}"
            )
