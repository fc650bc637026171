"""Newton's method for the recursive logit, from a start at which the values converge."""

from contextlib import suppress

import numpy as np

from glasswork.core.progress import Progress
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.routes.logit import Derivatives, Logit, OutOfRange, Trips, diverging

RIDGE = 1e-5  # It keeps coefficients finite where trips do not, and is too weak to move others.
MAX_ROUNDS, _CHEAP_ROUNDS = 100, 10
_SAMPLED = 16  # The rough first fit uses the destinations that have most trips.
_TOLERANCE = 1e-5


def maximise(
    logit: Logit, trips: Trips, lengths: Ints, progress: Progress
) -> tuple[Floats, Derivatives, bool]:
    """The most likely coefficients, the derivatives there, and whether the search converged."""
    some = np.isin(trips.destinations, np.argsort(-np.bincount(trips.destinations))[:_SAMPLED])
    progress(0.0, "finding coefficients under which the values converge")
    beta = _feasible_start(logit, trips.subset(some), lengths[some])
    beta, derivatives, _ = _newton(logit, trips.subset(some), beta, len(beta), 1.0, ridge=0.1)
    progress(0.3, "fitting all the trips")
    with suppress(OutOfRange):
        near = _bfgs(logit, trips, beta, precision(derivatives, ridge=0.1) / some.mean())
        return _newton(logit, trips, near, len(beta), _TOLERANCE)
    return _newton(logit, trips, beta, len(beta), _TOLERANCE)


def precision(derivatives: Derivatives, free: int | None = None, ridge: float = RIDGE) -> Floats:
    """The curvature in the first coefficients, with the ridge."""
    block = derivatives.curvature[:free, :free]
    return block + ridge * np.eye(len(block))


def _feasible_start(logit: Logit, trips: Trips, lengths: Ints) -> Floats:
    """Coefficients under which z converges.

    A toll on every edge makes 0 such a point. It is then lowered, while the coefficients follow.
    """
    count = trips.features.shape[1]
    if (divergent := logit.divergent(np.zeros(count))) < 0:
        return np.zeros(count)
    tolled = logit.with_features(np.column_stack([logit.features, -np.ones(len(logit.features))]))
    trips = trips._replace(features=np.column_stack([trips.features, -lengths]))
    beta = np.append(np.zeros(count), np.log(np.diff(logit.world.passive.indptr).max()) + 0.1)
    for _ in range(MAX_ROUNDS):
        beta, derivatives, _ = _newton(tolled, trips, beta, count, 1.0, ridge=0.1)
        follow = np.linalg.solve(
            precision(derivatives, count, 0.1), derivatives.curvature[:count, count]
        )
        step, share = beta[count] * np.append(follow, -1.0), 1.0
        while share > 1e-4 and (state := tolled.divergent(beta + 1.1 * share * step)) >= 0:
            divergent, share = state, share / 2
        if share <= 1e-4:
            break
        beta = beta + share * step
        if share == 1:
            return beta[:count]
    raise diverging(logit.world, divergent, "whatever the coefficients,")


def _bfgs(logit: Logit, trips: Trips, beta: Floats, curvature: Floats) -> Floats:
    """BFGS from a rough curvature, for as long as it gains. Its steps cost a third of Newton's."""
    objective, gradient = logit.value_and_gradient(beta, trips)
    for _ in range(_CHEAP_ROUNDS):
        if gradient @ (step := np.linalg.solve(curvature, gradient)) < 10 * _TOLERANCE:
            return beta + step
        higher, later = logit.value_and_gradient(beta + step, trips)
        if not (higher > objective and step @ (fall := gradient - later) > 0):
            break
        curvature = curvature + np.outer(fall, fall / (step @ fall))
        curvature -= np.outer(gradient, gradient / (step @ gradient))
        beta, objective, gradient = beta + step, higher, later
    return beta


def _newton(
    logit: Logit, trips: Trips, beta: Floats, free: int, tolerance: float, ridge: float = RIDGE
) -> tuple[Floats, Derivatives, bool]:
    """Move the first `free` coefficients until a step would gain less than the tolerance."""

    def objective(derivatives: Derivatives, beta: Floats) -> float:
        return float(derivatives.scores.sum() - ridge * beta[:free] @ beta[:free] / 2)

    derivatives = logit.derivatives(beta, trips)
    for _ in range(MAX_ROUNDS):
        gradient = (derivatives.gradients.sum(axis=0) - ridge * beta)[:free]
        step = np.zeros(len(beta))
        step[:free] = np.linalg.solve(precision(derivatives, free, ridge), gradient)
        if gradient @ step[:free] < 2 * tolerance:
            return beta, derivatives, True
        for halvings in range(40):
            with suppress(OutOfRange):
                trial = logit.derivatives(moved := beta + step / 2**halvings, trips)
                if objective(trial, moved) > objective(derivatives, beta):
                    break
        else:
            break
        beta, derivatives = moved, trial
    return beta, derivatives, False
