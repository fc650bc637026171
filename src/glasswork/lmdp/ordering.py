"""The order in which states are eliminated, and the entries that eliminating them creates.

All of this depends only on which moves exist, so it serves any costs, probabilities and goals.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spilu

from glasswork.core.errors import InputError
from glasswork.core.jit import jit
from glasswork.lmdp.arrays import Ints

MAX_FILL = 40_000_000


class Pattern(NamedTuple):
    """Where the triangular factors have entries. Rows and columns are in elimination order."""

    order: Ints  # The state that is eliminated at each turn.
    turn: Ints  # The turn of each state.
    parent: Ints  # The first later row that depends on a row, or -1: the elimination tree.
    lower_start: Ints
    lower: Ints
    upper_start: Ints
    upper: Ints


def analyse(moves: sparse.csr_array) -> Pattern:
    """Choose an order that keeps the factors sparse, and lay them out."""
    present = sparse.csr_array((np.ones(moves.nnz, bool), moves.indices, moves.indptr), moves.shape)
    links = present + present.T
    order = _minimum_degree(links).astype(np.uint32)
    turn = np.empty_like(order)
    turn[order] = np.arange(len(order))
    parent, lower_start = _tree(links.indptr, links.indices, order, turn)
    if lower_start[-1] > MAX_FILL:
        raise InputError(
            f"this world is too densely connected: its factors would pass the limit of "
            f"{MAX_FILL:,} entries"
        )
    columns = _row_entries(links.indptr, links.indices, order, turn, parent, lower_start)
    filled = sparse.csr_array((np.ones(len(columns), bool), columns, lower_start), moves.shape)
    upper = filled.tocsc()
    lower = upper.tocsr()  # Transposing sorts each row.
    layout = (lower.indptr, lower.indices, upper.indptr, upper.indices)
    return Pattern(order, turn, parent, *(part.astype(np.uint32) for part in layout))


def _minimum_degree(links: sparse.csr_array) -> Ints:
    """Liu's multiple minimum degree order. Hubs would make it quadratic, and simply go last."""
    is_hub = np.diff(links.indptr) > max(64, 4 * np.sqrt(links.shape[0]))
    hubs, others = np.flatnonzero(is_hub), np.flatnonzero(~is_hub)
    if not len(others):
        return hubs
    if len(hubs):
        links = links[others][:, others]
    # SciPy offers the order only with a factorisation, so ask for one that drops every entry.
    trivial = (links * 1e-9 + sparse.eye_array(len(others), format="csr")).T
    turns = spilu(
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
    order[turns] = others
    return np.concatenate([order, hubs])


@jit()
def _tree(indptr: Ints, indices: Ints, order: Ints, turn: Ints) -> tuple[Ints, Ints]:
    """The elimination tree, and where each row of the lower factor starts.

    Row i has an entry for every row on the way up the tree from an earlier neighbour of i.
    """
    parent = np.full(len(order), -1, np.int32)
    seen = np.full(len(order), -1, np.int32)
    start = np.zeros(len(order) + 1, np.int32)
    total = 0
    for i in range(len(order)):
        for edge in range(indptr[order[i]], indptr[order[i] + 1]):
            k = np.int32(turn[indices[edge]])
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
    indptr: Ints, indices: Ints, order: Ints, turn: Ints, parent: Ints, start: Ints
) -> Ints:
    """The columns of the entries that `_tree` counted."""
    columns = np.empty(start[-1], np.int32)
    seen = np.full(len(order), -1, np.int32)
    total = 0
    for i in range(len(order)):
        for edge in range(indptr[order[i]], indptr[order[i] + 1]):
            k = np.int32(turn[indices[edge]])
            while k < i and seen[k] != i:
                seen[k] = i
                columns[total] = k
                total += 1
                k = parent[k]
    return columns
