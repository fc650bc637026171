"""Newton's method for the recursive logit, from a start at which the values converge."""

from contextlib import suppress

import numpy as np

from glasswork.core.progress import Progress
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.routes.logit import Logit, OutOfRange, Slopes, Trips, diverging

RIDGE = 1e-5  # It keeps coefficients finite where trips do not, and is too weak to move others.
MAX_ROUNDS, _CHEAP_ROUNDS = 100, 10
_SAMPLED = 16  # The rough first fit uses the destinations that have most trips.
_TOLERANCE = 1e-5


def maximise(
    logit: Logit, trips: Trips, lengths: Ints, progress: Progress
) -> tuple[Floats, Slopes, bool]:
    """The most likely coefficients, the slopes there, and whether the search converged."""
    some = np.isin(trips.destinations, np.argsort(-np.bincount(trips.destinations))[:_SAMPLED])
    progress(0.0, "finding coefficients under which the values converge")
    beta = _start(logit, trips.subset(some), lengths[some])
    beta, slopes, _ = _climb(logit, trips.subset(some), beta, len(beta), 1.0, ridge=0.1)
    progress(0.3, "fitting all the trips")
    with suppress(OutOfRange):
        near = _approach(logit, trips, beta, precision(slopes, ridge=0.1) / some.mean())
        return _climb(logit, trips, near, len(beta), _TOLERANCE)
    return _climb(logit, trips, beta, len(beta), _TOLERANCE)


def precision(slopes: Slopes, free: int | None = None, ridge: float = RIDGE) -> Floats:
    """The curvature in the first coefficients, with the ridge."""
    block = slopes.curvature[:free, :free]
    return block + ridge * np.eye(len(block))


def _start(logit: Logit, trips: Trips, lengths: Ints) -> Floats:
    """Coefficients under which no cycle pays.

    A toll on every edge makes 0 such a point. It is then lowered, while the coefficients follow.
    """
    count = trips.features.shape[1]
    if (paying := logit.paying(np.zeros(count))) < 0:
        return np.zeros(count)
    tolled = logit.with_features(np.column_stack([logit.features, -np.ones(len(logit.features))]))
    trips = trips._replace(features=np.column_stack([trips.features, -lengths]))
    beta = np.append(np.zeros(count), np.log(np.diff(logit.world.passive.indptr).max()) + 0.1)
    for _ in range(MAX_ROUNDS):
        beta, slopes, _ = _climb(tolled, trips, beta, count, 1.0, ridge=0.1)
        follow = np.linalg.solve(precision(slopes, count, 0.1), slopes.curvature[:count, count])
        step, share = beta[count] * np.append(follow, -1.0), 1.0
        while share > 1e-4 and (state := tolled.paying(beta + 1.1 * share * step)) >= 0:
            paying, share = state, share / 2
        if share <= 1e-4:
            break
        beta = beta + share * step
        if share == 1:
            return beta[:count]
    raise diverging(logit.world, paying, "whatever the coefficients,")


def _approach(logit: Logit, trips: Trips, beta: Floats, curvature: Floats) -> Floats:
    """BFGS from a rough curvature, for as long as it gains. Its steps cost a third of Newton's."""
    height, gradient = logit.ascent(beta, trips)
    for _ in range(_CHEAP_ROUNDS):
        if gradient @ (step := np.linalg.solve(curvature, gradient)) < 10 * _TOLERANCE:
            return beta + step
        higher, later = logit.ascent(beta + step, trips)
        if not (higher > height and step @ (fall := gradient - later) > 0):
            break
        curvature = curvature + np.outer(fall, fall / (step @ fall))
        curvature -= np.outer(gradient, gradient / (step @ gradient))
        beta, height, gradient = beta + step, higher, later
    return beta


def _climb(
    logit: Logit, trips: Trips, beta: Floats, free: int, tolerance: float, ridge: float = RIDGE
) -> tuple[Floats, Slopes, bool]:
    """Move the first `free` coefficients until a step would gain less than the tolerance."""

    def height(slopes: Slopes, beta: Floats) -> float:
        return float(slopes.scores.sum() - ridge * beta[:free] @ beta[:free] / 2)

    slopes = logit.slopes(beta, trips)
    for _ in range(MAX_ROUNDS):
        gradient, step = (slopes.gradients.sum(axis=0) - ridge * beta)[:free], np.zeros(len(beta))
        step[:free] = np.linalg.solve(precision(slopes, free, ridge), gradient)
        if gradient @ step[:free] < 2 * tolerance:
            return beta, slopes, True
        for halvings in range(40):
            with suppress(OutOfRange):
                trial = logit.slopes(moved := beta + step / 2**halvings, trips)
                if height(trial, moved) > height(slopes, beta):
                    break
        else:
            break
        beta, slopes = moved, trial
    return beta, slopes, False
