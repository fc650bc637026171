"""Worlds from lists of edges, edge tables and NetworkX graphs."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from os import PathLike
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.reading import TableOptions
from glasswork.core.settings import check_choice
from glasswork.core.tables import Frame, Source, Table, read_table
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask, log, log_sum_rows, real_array
from glasswork.lmdp.worlds import columns
from glasswork.lmdp.worlds.states import Name, Named
from glasswork.lmdp.worlds.world import MAX_MAGNITUDE, ROW_TOLERANCE, World

MAX_FEATURES = 100
_FROM, _TO = ("from", "source"), ("to", "target")
_WEIGHT, _PROBABILITY = ("weight", "weights"), ("probability", "prob", "p")
_COST = "cost", "costs"
_NO_LENGTH = "a greater weight makes a move likelier; for lengths, pass --columns cost=weight"
_YES, _NO = ("yes", "y", "true", "1", "x", "chance"), ("no", "n", "false", "0", "choice")


class Network(Protocol):
    """A NetworkX graph."""

    nodes: Any
    edges: Any
    is_directed: Any


class Edges(NamedTuple):
    """Each edge's two states and its (weight, cost). `where` names an edge in a message."""

    ends: Sequence[Sequence[Name]]
    numbers: Floats
    where: Callable[[int], str] = "edge {}".format
    states: Iterable[Name] = ()
    undirected: bool = False
    chance: Sequence[Name] = ()


def graph(
    edges: Iterable[Sequence[Any]] | Network | Source,
    *,
    step_cost: float = 1.0,
    undirected: bool = False,
    chance: Iterable[Name] = (),
    discount: float = 1.0,
) -> World:
    """A world from the edges between its states.

    Weights out of a state are scaled to sum to one. A move costs `step_cost` times its edge's cost.
    Both default to 1. Repeated edges are parallel routes: their weights add, and so do their values
    of weight·exp(−cost); out of a chance state, their costs average.
    States are in order of first appearance, or of a graph's nodes.

    Args:
        edges: Rows (from, to), (from, to, weight) or (from, to, weight, cost); a pandas data frame
            with such columns; or a NetworkX graph, whose edges may have a cost, and then a weight.
            `read_world` takes graphs with other attributes, or with a weight alone.
        step_cost: The cost of a step.
        undirected: Whether each edge goes both ways, as an undirected graph's always do.
        chance: The states whose moves the agent cannot influence. A table's column "chance", or a
            graph's node attribute of that name, marks more.
        discount: As for `World`.

    Returns:
        A world whose states have the edges' names.

    Examples:
        >>> lmdp.graph([("home", "park", 3), ("home", "shop", 1)]).passive.data
        array([0.75, 0.25])
    """
    if isinstance(chance, str):
        raise InputError(f"give the chance states as a list, not as {quote(chance)}")
    found = gather(edges, {})
    found = found._replace(chance=[*found.chance, *chance])
    return connect(found, step_cost=step_cost, undirected=undirected, discount=discount)


def gather(source: Any, options: TableOptions) -> Edges:
    """The edges in a list, a table or a graph. A graph's attributes are chosen like columns."""
    if isinstance(source, str | PathLike | Frame):
        return _from_table(read_table(source, [_FROM, _TO], **options))
    network = hasattr(source, "is_directed")
    given = [*(source.edges(data=True) if network else source)]
    rows = [tuple(e) if isinstance(e, Iterable) and not isinstance(e, str) else () for e in given]
    roles = _roles(
        [row[2] for row in rows if len(row) == 3 and isinstance(row[2], Mapping)], options
    )
    for number, (edge, row) in enumerate(zip(given, rows, strict=True)):
        if len(row) == 3 and isinstance(row[2], Mapping):
            rows[number] = (*row[:2], *(row[2].get(role, 1.0) for role in roles))
        if not 2 <= len(row) <= 4:
            raise InputError(f"edge {number}: {quote(edge)} is not (from, to[, weight[, cost]])")
    numbers = real_array("weights and costs", [(*row[2:], 1.0, 1.0)[:2] for row in rows])
    edges = Edges([row[:2] for row in rows], numbers)
    if not network:
        return edges
    chance = [node for node, marked in source.nodes(data="chance") if marked]
    return edges._replace(states=source.nodes, undirected=not source.is_directed(), chance=chance)


def read_features(
    source: Source, names: Sequence[str], undirected: bool, options: TableOptions
) -> tuple[World, Floats]:
    """The world of an edge table, and the (moves, names) matrix of some of its columns."""
    check_limit("the number of features", len(names), MAX_FEATURES)
    table = read_table(source, [_FROM, _TO], **options)
    used, features = [table.column(*_FROM), table.column(*_TO)], [*map(table.named, names)]
    if len({*used, *features}) < len(names) + 2:
        raise InputError("name each feature once, and not the columns from and to")
    for column in features:
        if all(row[column].isalpha() for row in table.rows):
            raise InputError(
                f"{table.source}: {quote(table.title(column))} holds words; to fit a reward for "
                "one of them, add a column that is 1 on its edges and 0 on the others"
            )
    ends = [*zip(*columns.labels(table, *used), strict=True)]
    world = connect(Edges(ends, np.ones((len(ends), 2))), step_cost=1.0, undirected=undirected)
    index = {name: k for k, name in enumerate(world.states)}
    pairs, rows = np.array([(index[a], index[b]) for a, b in ends]), np.arange(len(ends))
    if undirected:
        back = pairs[:, 0] != pairs[:, 1]
        pairs, rows = np.vstack([pairs, pairs[back, ::-1]]), np.append(rows, rows[back])
    first = np.unique(world._find_moves(*pairs.T), return_index=True)[1]
    for row in np.delete(rows, first)[:1]:
        raise InputError(
            f"{table.where(row)}: there is another edge from {quote(ends[row][0])} to "
            f"{quote(ends[row][1])}, and trips do not say which they took; put a state on one"
        )
    values = table.numbers(features)[rows[first]]
    table.report({"from": used[0], "to": used[1], "feature": features})
    return world, values


def _roles(attributes: Sequence[Mapping[Any, Any]], options: TableOptions) -> list[Any]:
    """The attributes that hold the weight and the cost. A possible distance must be named."""
    chosen, ignored = options.get("columns", {}), options.get("ignore", ())
    taken = {*chosen.values(), *([ignored] if isinstance(ignored, str) else ignored)}
    for role in chosen:
        check_choice("role", role, ("weight", "cost"))
    for name in taken:
        if not any(name in each for each in attributes):
            raise InputError(f"no edge has an attribute named {quote(name)}")
    roles = [chosen.get(role, None if role in taken else role) for role in ("weight", "cost")]
    numeric = {name: None for each in attributes for name, v in each.items() if isinstance(v, Real)}
    for name in (name for name in numeric if name not in taken and roles[1] not in numeric):
        raise InputError(
            f"the edges have no cost, but they have the number {quote(name)}. Say what it is: "
            f"read_world(graph, columns={{'cost': {name!r}}}) takes it for a distance; "
            f"the role 'weight' is a passive probability; and ignore=[{name!r}] leaves it out"
        )
    return roles


def _from_table(table: Table) -> Edges:
    used = {"from": table.column(*_FROM), "to": table.column(*_TO)}
    ends = [*zip(*columns.labels(table, *used.values()), strict=True)]
    if (marks := table.find("chance")) is not None:
        used["chance"] = marks
    chance = [] if marks is None else _marked(table, marks, [source for source, _ in ends])
    assumed = [_NO_LENGTH] * (table.find(*_WEIGHT) is not None and table.find(*_COST) is None)
    numbers = columns.numbers(table, used, [_WEIGHT + _PROBABILITY, _COST], 1, assumed=assumed)
    if table.find(*_WEIGHT) is None and table.find(*_PROBABILITY) is not None:
        for name, rows in columns.groups(table, used["from"]).items():
            if abs((total := numbers[rows, 0].sum()) - 1) > ROW_TOLERANCE:
                raise InputError(
                    f"{table.where(rows[0])}: the probabilities out of {quote(name)} sum to "
                    f"{total:.9g}, not to one; name the column weight to have them scaled"
                )
    return Edges(ends, numbers, table.where, chance=chance)


def _marked(table: Table, column: int, sources: Sequence[str]) -> list[str]:
    """The states that the column calls chance states. One row of a state is enough to say so."""
    said: dict[str, bool] = {}
    for row, text in enumerate(table.texts(column, missing=True)):
        if not (word := re.sub(r"[.,]0$", "", text.casefold())):
            continue
        if word not in _YES + _NO:
            raise InputError(
                f"{table.where(row, column)}: {quote(text)} is not yes or no. This column marks "
                "the states whose moves are left to chance; for numbers, name it probability"
            )
        if said.setdefault(sources[row], word in _YES) != (word in _YES):
            raise InputError(
                f"{table.where(row, column)}: {quote(sources[row])} is a chance state in one row "
                "and not in another; all the moves out of a state are of one kind"
            )
    return [state for state, marked in said.items() if marked]


def connect(edges: Edges, *, step_cost: float, undirected: bool, discount: float = 1.0) -> World:
    """The world that these edges make."""
    ends, numbers, where = edges[:3]
    if not ends:
        raise InputError("there are no edges")
    if not abs(step_cost) <= MAX_MAGNITUDE:
        raise InputError(f"the step cost must be finite and within ±{MAX_MAGNITUDE:g}")
    for row in np.flatnonzero(~(np.abs(numbers) <= MAX_MAGNITUDE).all(1) | (numbers[:, 0] < 0))[:1]:
        raise InputError(
            f"{where(row)}: the edge from {quote(ends[row][0])} to {quote(ends[row][1])} has "
            f"weight {numbers[row, 0]:g} and cost {numbers[row, 1]:g}; both must be finite, and a "
            "weight must not be negative"
        )
    index = {name: k for k, name in enumerate(edges.states)}
    numbered = [index.setdefault(name, len(index)) for pair in ends for name in pair]
    pairs = np.reshape(numbered, (-1, 2))
    if undirected or edges.undirected:
        back = pairs[:, 0] != pairs[:, 1]
        pairs, numbers = np.vstack([pairs, pairs[back, ::-1]]), np.vstack([numbers, numbers[back]])

    keys = pairs[:, 0] * len(index) + pairs[:, 1]
    kept = np.flatnonzero(numbers[:, 0])
    kept = kept[np.argsort(keys[kept], kind="stable")]
    moves, first = np.unique(keys[kept], return_index=True)
    source, target = np.divmod(moves, len(index))
    states = Named(list(index))
    chance = np.zeros(len(index), bool)
    chance[[index[s] if s in index else states.index(s) for s in edges.chance]] = True
    weight, cost = _merge(
        numbers[kept, 0], step_cost * numbers[kept, 1], np.append(first, len(kept)), chance[source]
    )
    shares, shape = weight / np.bincount(source, weight)[source], (len(index), len(index))
    passive, costs = (sparse.coo_array((data, (source, target)), shape) for data in (shares, cost))
    return World(passive, costs, names=states, chance=chance, discount=discount)


def _merge(weight: Floats, cost: Floats, groups: Ints, averaged: Mask) -> tuple[Floats, Floats]:
    """One weight and cost for each group of parallel edges."""
    first, sizes = groups[:-1], np.diff(groups)
    total, least = np.add.reduceat(weight, first), np.minimum.reduceat(cost, first)
    extra = cost - np.repeat(least, sizes)
    dearer = log(total) - log_sum_rows(log(weight) - extra, groups)
    dearer = np.where(averaged, np.add.reduceat(weight * extra, first) / total, dearer)
    return total, least + np.where(np.maximum.reduceat(extra, first) > 0, dearer.clip(0), 0.0)
