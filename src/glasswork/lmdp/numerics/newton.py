"""Newton's method, which here is policy iteration, for the soft Bellman equation

    v(x) = T(v)(x) = −log Σ over the actions a of x of  exp(−cost(a) − Σ w(a, y)·v(y)).

Each round solves (I − U)·step = T(v) − v, where U is the current policy's transition matrix. Large
systems are solved inexactly, by `krylov`. States come nearest to the goal first, so most of U
lies below its diagonal and few iterations are needed.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from glasswork.core.errors import GlassworkError
from glasswork.core.jit import jit
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.numerics.elimination import Diverges
from glasswork.lmdp.numerics.krylov import System, iterate

MAX_ROUNDS = 500
_ROUNDING = 3e-14  # A relative residual below this counts as none.
_SHIFT = 1e-12  # Added to the diagonal, so that a policy that never ends still has a solution.
_DIRECT_UP_TO, _INEXACT_ROUNDS = 500, 40


class SoftMDP(NamedTuple):
    """State x has the actions from `bounds[x]` to `bounds[x + 1]`; w is in compressed rows."""

    bounds: Ints
    cost: Floats
    indptr: Ints
    targets: Ints
    weights: Floats


def solve(mdp: SoftMDP) -> Floats:
    """The fixed point v. Raises `Diverges` if it is unbounded below."""
    if len(mdp.bounds) - 1 > _DIRECT_UP_TO and (v := _inexact_newton(mdp)) is not None:
        return v
    v, size = _first_guess(mdp), len(mdp.bounds) - 1
    floor = -(1 + np.abs(mdp.cost).max()) / (100 * _SHIFT)
    system, slots = _lay_out(mdp)
    for _ in range(MAX_ROUNDS):
        residual, worst = _linearise(mdp, v, system, slots)
        if worst <= _ROUNDING:
            return v
        tolerance = min(0.03, max(worst, 1e-4))
        step = iterate(system, residual, tolerance) if size > _DIRECT_UP_TO else None
        if step is None:
            step = splu(_matrix(system), "MMD_AT_PLUS_A").solve(residual)
        v += step
        if v.min() < floor:
            if mdp.cost.min() < 0:
                raise Diverges(int(v.argmin()))
            v = v.clip(0)
    raise GlassworkError(
        f"policy iteration had not converged after {MAX_ROUNDS} rounds: its residual is "
        f"{worst:.1e}. Episodes may last too long to evaluate; try a discount below 1"
    )


def _inexact_newton(mdp: SoftMDP) -> Floats | None:
    """Rounds that are only as exact as the last one's gain warrants (Eisenstat and Walker, 1996).

    They can lead to a policy that never ends. The residual then jumps, and the result is None.
    """
    v, (system, slots), before = _first_guess(mdp), _lay_out(mdp), 0.0
    for _ in range(_INEXACT_ROUNDS):
        residual, worst = _linearise(mdp, v, system, slots)
        if worst <= _ROUNDING:
            return v
        step = iterate(system, residual, min(0.2, max(0.5 * worst / max(before, worst), 1e-4)))
        if step is None or (before and worst > max(2 * before, 0.1)):
            return None
        v, before = v + step, worst
    return None


def _matrix(system: System) -> sparse.csc_array:
    shape = (len(system.diagonal),) * 2
    lower, upper = (sparse.csr_array(part[::-1], shape) for part in system[1:])
    return (sparse.diags_array(system.diagonal) - lower - upper).tocsc()


@jit()
def _first_guess(mdp: SoftMDP) -> Floats:
    """One pass outward from the goals, which takes each later state to be as good as this one."""
    bounds, cost, indptr, targets, weights = mdp
    v = np.zeros(len(bounds) - 1)
    for state in range(len(v)):
        best = np.inf
        for action in range(bounds[state], bounds[state + 1]):
            total, progress = cost[action], 1.0
            for entry in range(indptr[action], indptr[action + 1]):
                if targets[entry] < state:
                    total += weights[entry] * v[targets[entry]]
                else:
                    progress -= weights[entry]
            if progress > 1e-9:
                best = min(best, total / progress)
        v[state] = best if best < np.inf else 0.0
    return v


@jit()
def _lay_out(mdp: SoftMDP) -> tuple[System, Ints]:
    """An empty system, and the place of each entry of w within its triangle's values."""
    bounds, _, indptr, targets, _ = mdp
    size = len(bounds) - 1
    starts, columns = np.zeros((2, size + 1), np.uint32), np.empty((2, len(targets)), np.uint32)
    slots, place = np.zeros(len(targets), np.uint32), np.zeros(size, np.uint32)
    last_row = np.full(size, -1)
    for state in range(size):
        starts[0, state + 1], starts[1, state + 1] = starts[0, state], starts[1, state]
        for entry in range(indptr[bounds[state]], indptr[bounds[state + 1]]):
            target = targets[entry]
            if target != state and last_row[target] != state:
                side = int(target > state)
                last_row[target], place[target] = state, starts[side, state + 1]
                columns[side, place[target]] = target
                starts[side, state + 1] += 1
            slots[entry] = place[target]
    lower = (starts[0], columns[0, : starts[0, -1]], np.zeros(starts[0, -1]))
    upper = (starts[1], columns[1, : starts[1, -1]], np.zeros(starts[1, -1]))
    return System(np.zeros(size), lower, upper), slots


@jit()
def _linearise(mdp: SoftMDP, v: Floats, system: System, slots: Ints) -> tuple[Floats, float]:
    """Fill in I − U. Returns T(v) − v, and its largest size relative to the terms of T(v)."""
    bounds, cost, indptr, targets, weights = mdp
    diagonal, (_, _, lower), (_, _, upper) = system
    diagonal[:], lower[:], upper[:] = 1.0 + _SHIFT, 0.0, 0.0
    residual, q, worst = np.zeros(len(v)), np.empty(len(cost)), 0.0
    for state in range(len(v)):
        best, scale, total = np.inf, 1.0, 0.0
        for action in range(bounds[state], bounds[state + 1]):
            value, magnitude = cost[action], abs(cost[action])
            for entry in range(indptr[action], indptr[action + 1]):
                term = weights[entry] * v[targets[entry]]
                value, magnitude = value + term, magnitude + abs(term)
            q[action] = value
            if value < best:
                best, scale = value, max(1.0, magnitude)
        for action in range(bounds[state], bounds[state + 1]):
            q[action] = math.exp(best - q[action]) if q[action] > best else 1.0
            total += q[action]
        for action in range(bounds[state], bounds[state + 1]):
            share = q[action] / total
            for entry in range(indptr[action], indptr[action + 1]):
                if targets[entry] < state:
                    lower[slots[entry]] += share * weights[entry]
                elif targets[entry] > state:
                    upper[slots[entry]] += share * weights[entry]
                else:
                    diagonal[state] -= share * weights[entry]
        gap = best - math.log(total) - v[state]
        worst = max(worst, abs(gap) / scale)
        if abs(gap) > 0.1 * _ROUNDING * scale:  # Rounding in a large v would drown a small one.
            residual[state] = gap
    return residual, worst
