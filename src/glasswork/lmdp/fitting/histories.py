"""A world whose states remember the last few steps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glasswork.core.errors import check_limit
from glasswork.lmdp.numerics.arrays import Ints, Mask, rows_of
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.world import World

MAX_MOVES = 50_000


class Histories(NamedTuple):
    """Each node is a state with up to `length` earlier ones. Node x is state x with no past."""

    walks: Sequence[tuple[int, ...]]  # The states of each node, oldest first.
    state: Ints  # The current state of each node.
    indptr: Ints  # The moves out of a node are those of its state, in the same order.
    sources: Ints
    targets: Ints
    move: Ints  # The world's move that each move is.
    back: Mask  # Whether each move returns to the state before.
    contexts: Ints  # (length + 1, moves). Row k numbers the moves by their last k + 2 states.

    def follow(self, paths: Paths) -> Ints:
        """The move that each step of the paths makes."""
        if len(self.contexts) == 1:
            return paths.moves
        rank = paths.moves - paths.world.passive.indptr[paths.visited[paths.departures]]
        first, steps = paths.bounds[:-1] - np.arange(len(paths)), paths._lengths
        node, moves = paths._starts.astype(np.int64), np.empty_like(rank)
        for step in range(steps.max()):
            going = steps > step
            at = first[going] + step
            moves[at] = self.indptr[node[going]] + rank[at]
            node[going] = self.targets[moves[at]]
        return moves


def count_moves(world: World, length: int) -> int:
    """How many moves there are between histories of up to `length` steps."""
    walks: np.ndarray = np.ones(len(world))
    total = 0
    for _ in range(length + 1):
        walks = np.bincount(world.sources, walks[world.targets], len(world))
        total += int(walks.sum())
    return total


def history_graph(world: World, length: int) -> Histories:
    """Every walk of up to `length` steps as a node."""
    what = f"the number of moves with a history of {length}"
    check_limit(what, count_moves(world, length), MAX_MOVES)
    nodes: list[tuple[int, ...]] = [(state,) for state in range(len(world))]
    number = {node: k for k, node in enumerate(nodes)}
    indptr, moves, contexts = [0], [], []
    endings: list[dict[tuple[int, ...], int]] = [{} for _ in range(length + 1)]
    for node in nodes:  # The list grows on the way.
        for move in range(*world.passive.indptr[node[-1] : node[-1] + 2]):
            after = (*node, int(world.targets[move]))
            kept = after[-length - 1 :]
            if number.setdefault(kept, len(nodes)) == len(nodes):
                nodes.append(kept)
            moves.append((number[kept], move, len(node) > 1 and after[-1] == node[-2] != node[-1]))
            contexts.append([e.setdefault(after[-k - 2 :], len(e)) for k, e in enumerate(endings)])
        indptr.append(len(moves))
    targets, move_of, back = map(np.array, zip(*moves, strict=True))
    states, bounds = np.array([node[-1] for node in nodes]), np.array(indptr)
    layout = (bounds, rows_of(bounds).astype(np.int64), targets)
    return Histories(nodes, states, *layout, move_of, back, np.array(contexts).T)
