"""The order in which states are eliminated, and the entries that eliminating them creates.

All of this depends only on which moves exist, so it serves any costs, probabilities and goals.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spilu

from glasswork.core.jit import jit
from glasswork.lmdp.numerics.arrays import Ints, rows_of

MAX_FILL = 70_000_000
_LOW_DEGREE, _SLOTS = 6, 12  # The most neighbours at elimination, and before it.


class Pattern(NamedTuple):
    """Where the triangular factors have entries. Rows and columns are in elimination order."""

    order: Ints  # The states, in the order of elimination.
    position: Ints  # The inverse permutation: each state's position in that order.
    parent: Ints  # The first later row that depends on a row, or -1: the elimination tree.
    lower_start: Ints
    lower: Ints
    upper_start: Ints
    upper: Ints


def linked(moves: sparse.csr_array) -> sparse.csr_array:
    """Which states are the same, or have a move between them in either direction."""
    present = sparse.csr_array((np.ones(moves.nnz, bool), moves.indices, moves.indptr), moves.shape)
    return present + present.T + sparse.eye_array(moves.shape[0], dtype=bool, format="csr")


def analyse(moves: sparse.csr_array) -> Pattern | None:
    """Choose an order that keeps the factors sparse, and lay them out; None past `MAX_FILL`."""
    links = linked(moves)
    order = _low_degree_order(links.indptr, links.indices)
    if len(order) < moves.shape[0]:
        order = minimum_degree(links).astype(np.uint32)
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    parent, lower_start = tree(links.indptr, links.indices, order, position)
    if lower_start[-1] > MAX_FILL:
        return None
    columns = _row_entries(links.indptr, links.indices, order, position, parent, lower_start)
    filled = sparse.csr_array((np.ones(len(columns), bool), columns, lower_start), moves.shape)
    upper = filled.tocsc()
    lower = upper.tocsr()  # Transposing sorts each row.
    layout = (lower.indptr, lower.indices, upper.indptr, upper.indices)
    return Pattern(order, position, parent, *(part.astype(np.uint32) for part in layout))


@jit()
def _low_degree_order(indptr: Ints, indices: Ints) -> Ints:
    """A quick order for worlds of low treewidth, such as mazes. For others it is incomplete.

    States with few neighbours go first, and each one's neighbours then become each other's.
    """
    size = len(indptr) - 1
    order, waiting = np.empty(size, np.uint32), np.arange(size, dtype=np.int32)
    near, degree = np.empty((size, _SLOTS), np.int32), np.zeros(size, np.int32)
    for state in range(size):
        if indptr[state + 1] - indptr[state] > _SLOTS:
            return order[:0]
        for edge in range(indptr[state], indptr[state + 1]):
            if indices[edge] != state:
                near[state, degree[state]] = indices[edge]
                degree[state] += 1
    done = 0
    for most in range(1, _LOW_DEGREE + 1):
        while len(waiting):
            for k in range(len(waiting)):
                state = waiting[k]
                while 0 <= degree[state] <= most:
                    count = degree[state]
                    if not _bypass(near, degree, state):
                        return order[:0]
                    order[done] = state
                    done += 1
                    if count == 1:  # Follow a dead end back to its junction.
                        state = near[state, 0]
            before, waiting = len(waiting), waiting[degree[waiting] >= 0]
            if len(waiting) > 0.9 * before:
                break
    return order[:done]


@jit(inline="always")
def _bypass(near: Ints, degree: Ints, state: int) -> bool:
    """Remove a state and link its neighbours. Returns whether their lists had room."""
    for a in range(degree[state]):
        one = near[state, a]
        for b in range(degree[state]):
            other, slot = (state if a == b else near[state, b]), 0
            while slot < degree[one] and near[one, slot] != other:
                slot += 1
            if a == b:
                degree[one] -= 1
                near[one, slot] = near[one, degree[one]]
            elif slot == _SLOTS:
                return False
            elif slot == degree[one]:
                near[one, slot] = other
                degree[one] += 1
    degree[state] = -1
    return True


def minimum_degree(links: sparse.csr_array) -> Ints:
    """Liu's multiple minimum degree order. Hubs would make it quadratic, and simply go last."""
    is_hub = np.diff(links.indptr) > max(64, 4 * np.sqrt(links.shape[0]))
    hubs, others = np.flatnonzero(is_hub), np.flatnonzero(~is_hub)
    if not len(others):
        return hubs
    if len(hubs):
        links = links[others][:, others]
    # SciPy offers the order only with a factorisation, so ask for one that drops every entry.
    trivial = links.T.astype(np.float64)
    trivial.data[trivial.indices != rows_of(trivial.indptr)] = 1e-9
    positions = spilu(
        trivial,
        drop_tol=1.0,
        fill_factor=1.0,
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0.0,
        relax=1,
        panel_size=1,
        options={"SymmetricMode": True, "Equil": False, "RowPerm": "NOROWPERM"},
    ).perm_c
    order = np.empty_like(others)
    order[positions] = others
    return np.concatenate([order, hubs])


@jit()
def tree(indptr: Ints, indices: Ints, order: Ints, position: Ints) -> tuple[Ints, Ints]:
    """The elimination tree, and where each row of the lower factor starts.

    Row i has an entry for every row on the way up the tree from an earlier neighbour of i.
    """
    parent = np.full(len(order), -1, np.int32)
    seen = np.full(len(order), -1, np.int32)
    start = np.zeros(len(order) + 1, np.int32)
    total = 0
    for i in range(len(order)):
        for edge in range(indptr[order[i]], indptr[order[i] + 1]):
            k = np.int32(position[indices[edge]])
            while k < i and seen[k] != i:
                if parent[k] < 0:
                    parent[k] = i
                seen[k] = i
                total += 1
                k = parent[k]
        start[i + 1] = total
        if total > MAX_FILL:
            start[-1] = total
            break
    return parent, start


@jit()
def _row_entries(
    indptr: Ints, indices: Ints, order: Ints, position: Ints, parent: Ints, start: Ints
) -> Ints:
    """The columns of the entries that `tree` counted."""
    columns = np.empty(start[-1], np.int32)
    seen = np.full(len(order), -1, np.int32)
    total = 0
    for i in range(len(order)):
        for edge in range(indptr[order[i]], indptr[order[i] + 1]):
            k = np.int32(position[indices[edge]])
            while k < i and seen[k] != i:
                seen[k] = i
                columns[total] = k
                total += 1
                k = parent[k]
    return columns
