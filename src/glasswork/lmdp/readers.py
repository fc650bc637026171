"""Worlds, paths and tasks from files and data frames."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from glasswork.core.errors import InputError, quote
from glasswork.core.files import read_text
from glasswork.core.reading import TableOptions, resolve
from glasswork.core.settings import check_type
from glasswork.core.tables import Source, read_table
from glasswork.lmdp.worlds import columns, edges, tracking
from glasswork.lmdp.worlds.grids import maze
from glasswork.lmdp.worlds.paths import Paths, from_visits
from glasswork.lmdp.worlds.tasks import Goals
from glasswork.lmdp.worlds.visits import read_visits
from glasswork.lmdp.worlds.world import World


def read_world(
    path: Source | edges.Network,
    *,
    step_cost: float = 1.0,
    moves: int | None = None,
    undirected: bool = False,
    slip: float = 0.0,
    stay: bool = False,
    discount: float = 1.0,
    **options: Unpack[TableOptions],
) -> World:
    """Read an edge table (see `graph`), or an ASCII maze or a MovingAI map (see `maze`).

    Args:
        path: A file, a pandas data frame or a NetworkX graph.
        step_cost: The cost of a step, which multiplies each edge's cost.
        moves: 4 or 8, on a grid.
        undirected: Whether a table's edges go both ways.
        slip: As for `maze`, on a grid.
        stay: Likewise.
        discount: As for `World`.
        **options: How to read a table. Its roles are from, to, and perhaps weight, cost and chance.

    Returns:
        The world.

    Examples:
        >>> _ = open("roads.csv", "w").write("from,to,minutes\\nhome,park,5")
        >>> list(lmdp.read_world("roads.csv", columns={"cost": "minutes"}).states)
        ['home', 'park']
    """
    if isinstance(path, str | PathLike) and not _is_table(Path(path), options):
        text = read_text(path, options=options)
        try:
            return maze(
                text, moves=moves, step_cost=step_cost, slip=slip, stay=stay, discount=discount
            )
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    if moves is not None:
        raise InputError("this is a list of edges; the number of moves applies only to a grid")
    if slip or stay:
        raise InputError(
            "this is a list of edges, and slipping and staying apply only to a grid; add a column "
            "named chance, or edges from states to themselves"
        )
    found = edges.gather(path, options)
    return edges.connect(found, step_cost=step_cost, undirected=undirected, discount=discount)


def read_paths(
    path: Source,
    world: World,
    *,
    episode: str | Sequence[str] = "episode",
    state: str = "state",
    only: Mapping[str, object] | None = None,
    **options: Unpack[TableOptions],
) -> Paths:
    """Read a table with one row for each state visited, in the order of time within an episode.

    Args:
        path: A file or a pandas data frame.
        world: The world, which must allow every step.
        episode: The column that names each path, or several, as in "subject,trial".
        state: The column of states. On a grid, columns x and y may replace it.
        only: Keep just the rows that have these values in these columns.
        **options: How to read the table.

    Returns:
        The paths, in the order in which their episodes first appear.

    Examples:
        >>> _ = open("walks.csv", "w").write("episode,x,y\\n1,0,0\\n1,1,0")
        >>> list(lmdp.read_paths("walks.csv", lmdp.maze("..")))
        [['0,0', '1,0']]
    """
    check_type(world, World, "lmdp.read_world")
    return from_visits(
        world, read_visits(path, world, options, episode=episode, state=state, only=only)[()]
    )


def read_groups(
    path: Source, world: World, by: Sequence[str], **columns: Any
) -> dict[tuple[str, ...], Paths]:
    """Like `read_paths`, with the paths for each combination of names in the columns `by`."""
    found = read_visits(path, world, {}, by=by, **columns)
    return {name: from_visits(world, visits) for name, visits in found.items()}


def read_tracks(
    path: Source,
    cell_size: float,
    world: World | None = None,
    *,
    goals: Goals | None = None,
    origin: tuple[float, float] = (0.0, 0.0),
    episode: str | Sequence[str] = "episode",
    only: Mapping[str, object] | None = None,
    **options: Unpack[TableOptions],
) -> Paths:
    """Read positions over time, in metres, pixels or any unit, as paths through square cells.

    Pauses leave no steps, skipped cells are filled in, and rows without a position are passed over.
    So are those at which a track leaps far away and straight back.
    A gap of over ten usual intervals, after which the walker is somewhere else, splits the track.

    Args:
        path: A file or a data frame with the columns episode, x, y and perhaps time.
        cell_size: The side of a cell, in the unit of x and y.
        world: A maze or a map. By default, open floor with 8 moves, whose states are positions.
        goals: Candidate goals. The floor takes them in, and tracks that stop beside one end in it.
        origin: The position of the top left corner of a maze or a map.
        episode: As for `read_paths`.
        only: Likewise.
        **options: How to read the table.

    Returns:
        The paths, whose `world` is the grid.

    Examples:
        >>> _ = open("tracks.csv", "w").write("episode,time,x,y\\n1,0,0.1,0\\n1,0.4,1.4,0.1")
        >>> lmdp.read_tracks("tracks.csv", 0.5)[0]
        ['0,0', '0.5,0', '1,0', '1.5,0']
    """
    if world is not None:
        check_type(world, World, "lmdp.read_world")
    reading = tracking.Tracking(cell_size, goals, origin, episode=episode, only=only)
    return reading.read(path, world, options)[()]


def read_demonstrations(
    path: Source,
    world: World,
    tasks: Mapping[str, Mapping[str, float]],
    *,
    episode: str | Sequence[str] = "episode",
    state: str = "state",
    task: str = "task",
    only: Mapping[str, object] | None = None,
    **options: Unpack[TableOptions],
) -> list[tuple[Mapping[str, float], Paths]]:
    """Like `read_paths`, where the column `task` says which of `tasks` the agent had.

    Args:
        path: A file or a pandas data frame.
        world: The world that the paths are in.
        episode: As for `read_paths`.
        state: Likewise.
        only: Likewise.
        tasks: Each task's rewards by its name, as `read_tasks` gives them.
        task: The column that names each path's task.
        **options: How to read the table.

    Returns:
        A pair of rewards and paths for each task, which `infer_physics` takes.

    Examples:
        >>> _ = open("trips.csv", "w").write("episode,task,x,y\\n1,east,0,0\\n1,east,1,0")
        >>> lmdp.read_demonstrations("trips.csv", lmdp.maze(".."), {"east": {"1,0": 0.0}})
        [({'1,0': 0.0}, <1 paths with 1 steps>)]
    """
    check_type(world, World, "lmdp.read_world")
    read = read_visits(path, world, options, episode=episode, state=state, only=only, by=[task])
    found = {name: visits for (name,), visits in read.items()}
    for name in found.keys() - tasks.keys():
        raise InputError(f"{found[name].table.where(0)}: there is no task named {quote(name)}")
    return [(tasks[name], from_visits(world, visits)) for name, visits in found.items()]


def read_tasks(path: Source, **options: Unpack[TableOptions]) -> dict[str, dict[str, float]]:
    """Read a table with the columns task, state (or a query) and perhaps reward, by default 0.

    Args:
        path: A file or a pandas data frame. A reward of -inf forbids its state.
        **options: How to read the table.

    Returns:
        For each task's name, a mapping from its terminal states to their rewards.

    Examples:
        >>> _ = open("tasks.csv", "w").write("task,state,reward\\nstudy,desk,2\\nstudy,cafe,-inf")
        >>> lmdp.read_tasks("tasks.csv")
        {'study': {'desk': 2.0, 'cafe': -inf}}
    """
    table = read_table(path, [["task"], ["state", "goal"]], **options)
    used = {"task": table.column("task"), "state": table.column("state", "goal")}
    (names,), states = columns.labels(table, used["task"]), table.texts(used["state"])
    rewards = columns.numbers(table, used, [("reward", "rewards")], 0, infinite=True)
    tasks: dict[str, dict[str, float]] = {}
    for row, (reward,) in enumerate(rewards.tolist()):
        if tasks.setdefault(names[row], {}).setdefault(states[row], reward) != reward:
            raise InputError(f"{table.where(row)}: {quote(states[row])} already has another reward")
    return tasks


def _is_table(path: Path, options: TableOptions) -> bool:
    chosen: Any = resolve(str(path), options)
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xlsm") or "from" in chosen.get(
        "columns", ()
    ):
        return True
    top = read_text(path, options=options)[:2000]  # A maze has no digits, commas or semicolons.
    headless = (
        chosen.get("header") == "none"
        and not top.lstrip().startswith("type")
        and re.search(r"[\d,;\t]", top)
    )
    return bool(headless or re.search(r"(?i)\b(from|source)\b.*\b(to|target)\b", top))
