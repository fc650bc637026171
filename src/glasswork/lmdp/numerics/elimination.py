"""Gaussian elimination of z = M·z + b in extended range, where M(x, y) = p(y|x)·exp(−cost(x, y)).

Three facts make it exact and quick to reuse.

1. Nothing need be subtracted. The pivot 1 − M(x, x) equals the rest of its row plus the row's leak,
   1 − Σ M(x, y), and leaks are carried along like one more column (the device of Grassmann, Taksar
   and Heyman). So each z keeps its relative accuracy, even when costs are zero.
2. A terminal state is a row of M set to zero. That changes only the rows of the factors on the way
   from it to the root of the elimination tree, so a new set of terminals redoes only those.
3. If every row leaks, a single goal g needs no change at all: z = G[:, g] / G[g, g], where
   G = (I − M)⁻¹.

Negative costs make leaks negative. Pivots are then found by subtraction, and one that is not
positive means that no finite solution exists.
"""

import math
import threading
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from glasswork.core.jit import jit
from glasswork.lmdp.numerics import wide
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask, reduce_rows
from glasswork.lmdp.numerics.ordering import Pattern
from glasswork.lmdp.numerics.wide import BLOCK, ONE, ZERO, Wides, inverse, normalise, plus, times

_WORK_PER_CALL = 50_000_000  # Then back to Python, which can notice Ctrl-C.
_LEAST_PIVOT = 1e-13  # Below this, a pivot found by subtraction is rounding error.


class Diverges(Exception):
    """Cycles through the state `args[0]` gain more than they cost."""


class _System(NamedTuple):
    indptr: Ints
    indices: Ints
    weight: Wides
    leak: Wides
    signed: bool


class _Values(NamedTuple):
    lower: Wides
    upper: Wides
    inverse_pivot: Wides
    leak: Wides


class Factors:
    """The factors of I − M, kept up to date with the terminal states that were last asked for."""

    def __init__(self, pattern: Pattern, passive: sparse.csr_array, cost: Floats) -> None:
        size, fill = len(pattern.order), len(pattern.lower)
        lost = passive.data * -np.expm1(-np.maximum(cost, 0.0))
        leak = reduce_rows(np.add, lost, passive.indptr, 1.0)
        weight = wide.from_log(-cost, passive.data)
        self.signed = bool((cost < 0).any())
        self._leaky = not self.signed and bool(leak.all())
        self._pattern = pattern
        self._system = _System(
            passive.indptr, passive.indices, weight, wide.from_log(0.0, leak), self.signed
        )
        self._values = _Values(*(np.empty(n, np.complex128) for n in (fill, fill, size, size)))
        self._closed: Ints = np.empty(0, np.int64)
        self._stale = np.ones(size, bool)
        self._lock = threading.Lock()

    def solve(self, terminals: Ints, rewards: Floats) -> Wides:
        """z for every state, given exp(reward) at the terminals."""
        ends, given = terminals.astype(np.int64), wide.from_log(rewards)
        one_goal = self._leaky and len(ends) == 1
        with self._lock:
            self._close(ends[:0] if one_goal else ends)
            return _substitute(self._pattern, self._values, ends, given, one_goal)

    def _close(self, terminals: Ints) -> None:
        """Redo the rows that a change of terminals affects. Interrupted work is taken up again."""
        if not np.array_equal(terminals, self._closed):
            _mark_ancestors(self._pattern, np.setxor1d(terminals, self._closed), self._stale)
            self._closed = terminals
        if not self._stale.any():
            return
        closed = np.zeros_like(self._stale)
        closed[terminals] = True
        work = np.full(len(closed), ZERO)
        while self._stale.any():
            bad = _eliminate(self._pattern, self._system, self._values, closed, self._stale, work)
            if bad >= 0:
                raise Diverges(bad)


@jit()
def _mark_ancestors(pattern: Pattern, states: Ints, marked: Mask) -> None:
    for state in states:
        row = np.int32(pattern.position[state])
        while row >= 0 and not marked[row]:
            marked[row] = True
            row = pattern.parent[row]


@jit()
def _eliminate(
    pattern: Pattern, system: _System, values: _Values, closed: Mask, stale: Mask, work: Wides
) -> int:
    """Compute stale rows for a while. Returns a state whose pivot is not positive, or -1."""
    order, position, _, lower_start, lower, upper_start, upper = pattern
    lower_value, upper_value, inverse_pivot, leaks = values
    indptr, targets, weight, own_leak, signed = system
    done = 0
    for i in range(len(order)):
        if not stale[i]:
            continue
        state = order[i]
        leak = ONE
        if not closed[state]:
            leak = own_leak[state]
            for edge in range(indptr[state], indptr[state + 1]):
                work[position[targets[edge]]] = weight[edge]

        for entry in range(lower_start[i], lower_start[i + 1]):
            k = lower[entry]
            lower_value[entry] = via = normalise(work[k])
            work[k] = ZERO
            if via.real > 0.0:
                leak = plus(leak, times(via, leaks[k]))
                for onward in range(upper_start[k], upper_start[k + 1]):
                    j = upper[onward]
                    work[j] = plus(work[j], times(via, upper_value[onward]))
                done += upper_start[k + 1] - upper_start[k]

        pivot = leak = normalise(leak)
        for entry in range(upper_start[i], upper_start[i + 1]):
            pivot = plus(pivot, work[upper[entry]])
        if signed:
            pivot = complex(1.0 - work[i].real * math.exp(BLOCK * work[i].imag), 0.0)
            if pivot.real < _LEAST_PIVOT:
                return np.int64(state)  # type: ignore[return-value]
        inverse_pivot[i] = scale = inverse(normalise(pivot))
        # A row with no way out is a dead end, into which everything leaks.
        leaks[i] = normalise(times(leak, scale)) if pivot.real > 0.0 else ONE
        for entry in range(upper_start[i], upper_start[i + 1]):
            upper_value[entry] = normalise(times(normalise(work[upper[entry]]), scale))
            work[upper[entry]] = ZERO
        work[i] = ZERO
        stale[i] = False
        if done > _WORK_PER_CALL:
            break
    return -1


@jit()
def _substitute(
    pattern: Pattern, values: _Values, terminals: Ints, given: Wides, rescale: bool
) -> Wides:
    """Solve with the factors. With `rescale`, make the one terminal's z the given one.

    Only the terminals' ancestors have a right-hand side, and they depend on no other row. So they
    are solved and scaled first, and all the other states then take a single pass.
    """
    order, _, _, lower_start, lower, upper_start, upper = pattern
    lower_value, upper_value, inverse_pivot, _ = values
    z, is_ancestor = np.empty(len(order), np.complex128), np.zeros(len(order), np.bool_)
    _mark_ancestors(pattern, terminals, is_ancestor)
    ancestors: Any = np.flatnonzero(is_ancestor)
    for i in ancestors:
        z[order[i]] = ZERO
    for k in range(len(terminals)):
        z[terminals[k]] = given[k]

    for i in ancestors:
        total = z[order[i]]
        for entry in range(lower_start[i], lower_start[i + 1]):
            if is_ancestor[lower[entry]]:
                total = plus(total, times(lower_value[entry], z[order[lower[entry]]]))
        z[order[i]] = normalise(times(normalise(total), inverse_pivot[i]))
    for i in ancestors[::-1]:
        total = z[order[i]]
        for entry in range(upper_start[i], upper_start[i + 1]):
            total = plus(total, times(upper_value[entry], z[order[upper[entry]]]))
        z[order[i]] = normalise(total)
    if rescale:
        scale = normalise(times(given[0], inverse(z[terminals[0]])))
        for i in ancestors:
            z[order[i]] = normalise(times(z[order[i]], scale))
        z[terminals[0]] = given[0]

    for i in range(len(order) - 1, -1, -1):
        if not is_ancestor[i]:
            total = ZERO
            for entry in range(upper_start[i], upper_start[i + 1]):
                term = times(upper_value[entry], z[order[upper[entry]]])
                total = term if entry == upper_start[i] else plus(total, term)  # Saves a quarter.
            z[order[i]] = normalise(total)
    return z
