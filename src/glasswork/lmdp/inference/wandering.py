"""Which paths come from walkers who have no goal?

A walker who merely keeps its heading is always on its way to somewhere, so goals predict it better
than the passive dynamics do. Here the passive walk and the goals' predictions are each tilted by
the tendencies that suit them best, and only then compared.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from glasswork.core.errors import check_limit
from glasswork.lmdp.fitting import tendencies
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask, log, log_sum_rows, rows_of
from glasswork.lmdp.planning.composition import Basis
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.tasks import MAX_VALUES

_PIECE, _BATCH = 100, 200_000  # The steps of a piece of a path; the options that are held at once.
_ROUNDS, _SETTLED = 200, 1e-3


class Choices(NamedTuple):
    """Step i had the options from `bounds[i]` to before `bounds[i + 1]`, and took `made[i]`."""

    bounds: Ints
    made: Ints
    features: Floats  # (options, tendencies)
    log_chances: Floats  # (2, options): of a passive walk, and as the goals predict.
    targets: Ints  # The state that each option enters.
    odd: Mask  # Whether each step is in the second of two folds.


def odds(basis: Basis, paths: Paths, beliefs: Floats, log_likelihoods: Floats) -> Floats:
    """For each path, the log of how much likelier it is without a goal than with one.

    Args:
        basis: The candidate goals.
        paths: The observed episodes.
        beliefs: For each step, the weight of each task, given the steps before.
        log_likelihoods: Each path's under the goals, with the evidence of where it stops.
    """
    passive, purposeful = _gains(basis, paths, beliefs)
    lead = np.log(paths.world.passive.data[paths.moves]) + passive - purposeful
    return np.bincount(paths._path_of_step, lead, len(paths)) - log_likelihoods


def aimless(log_odds: Floats, moved: Mask, tasks: int) -> Floats:
    """For each path, the posterior of having no goal. Its prior is the share among the others."""
    found = np.full(len(moved), 0.5)
    for _ in range(_ROUNDS):
        others = (found @ moved - found).clip(0) + 1 / (tasks + 1)
        found = np.where(moved, expit(log_odds + logit(others / moved.sum().clip(1))), 1.0)
    return found


def _gains(basis: Basis, paths: Paths, beliefs: Floats) -> Floats:
    """What tendencies add to each step's log probability: for the passive walk, and for the goals.

    Those of each fold are fitted to the other one, in the first batch.
    """
    found, tilts = [], dict[tuple[int, bool], Floats]()
    for choices in _batches(basis, paths, beliefs, drift=False):  # To drift is to head somewhere.
        found.append(own := np.zeros((2, len(choices.made))))
        for walker, log_chances in enumerate(choices.log_chances):
            possible = np.isfinite(log_chances[choices.made])
            for odd in (False, True):
                if (walker, odd) not in tilts:
                    others = possible & (choices.odd != odd)
                    tilts[walker, odd] = _fit(choices, log_chances, others)[0]
                scored, at = possible & (choices.odd == odd), choices.made
                tilted = _tilted(choices, log_chances, tilts[walker, odd])
                own[walker, scored] = tilted[at[scored]] - log_chances[at[scored]]
    return np.hstack(found)


def steering(basis: Basis, paths: Paths, beliefs: Floats, shunned: Floats) -> float:
    """The z-score of the goals' pull, as one more tendency of a walker who has all the others.

    Those include one for entering each column of `shunned`, which has a row for each state.
    """
    choices = next(_batches(basis, paths, beliefs, drift=True))
    passive, predicted = choices.log_chances
    pull = np.where(np.isfinite(predicted), predicted - passive, 0.0)
    more = shunned[choices.targets], pull / max(pull.std(), 1e-9)
    features = np.column_stack([choices.features, *more])
    counted = np.ones(len(choices.made), bool)
    tilts, curvature = _fit(choices._replace(features=features), passive, counted)
    return float(tilts[-1] / np.linalg.inv(curvature)[-1, -1] ** 0.5)


def _batches(basis: Basis, paths: Paths, beliefs: Floats, *, drift: bool) -> Iterator[Choices]:
    """The steps as choices. A long path is cut into pieces, so that it has some in each fold."""
    world, moves, states = paths.world, paths.moves, paths.visited[paths.departures]
    first, degree = world.passive.indptr[states], np.diff(world.passive.indptr)[states]
    bounds = np.append(0, np.cumsum(degree))
    check_limit("the number of steps times the moves open at each", int(bounds[-1]), MAX_VALUES)
    step = rows_of(bounds)
    options, predicted = np.arange(bounds[-1]) + (first - bounds[:-1])[step], np.zeros(bounds[-1])
    for k in range(len(basis)):
        predicted += beliefs[step, k] * np.exp(basis[k]._log_steps[options])
    predicted /= np.bincount(step, predicted).clip(1e-300)[step]
    log_chances = log(np.array([world.passive.data[options], predicted]))
    path = paths._path_of_step
    age = paths.departures - paths.bounds[path]
    odd = (np.argsort(np.argsort(paths.episodes))[path] + age // _PIECE) % 2 == 1
    piece, (names, ground) = np.cumsum(age % _PIECE == 0), tendencies.of_world(world)
    kept = [drift or not name.startswith("drifting") for name in names]
    starts = np.flatnonzero(np.diff(bounds[:-1] // _BATCH, prepend=-1))
    for a, b in pairwise([*starts, len(moves)]):
        pieces = np.flatnonzero(np.diff(piece[a:b], prepend=-1, append=-1))
        yield Choices(
            own := bounds[a : b + 1] - bounds[a],
            own[:-1] + (moves - first)[a:b],
            tendencies.options(ground, moves[a:b], pieces)[:, kept],
            log_chances[:, bounds[a] : bounds[b]],
            world.targets[options[bounds[a] : bounds[b]]],
            odd[a:b],
        )


def _tilted(choices: Choices, log_chances: Floats, tilts: Floats) -> Floats:
    """The log probability of each option."""
    logits = log_chances + choices.features @ tilts
    return logits - np.nan_to_num(log_sum_rows(logits, choices.bounds))[rows_of(choices.bounds)]


def _fit(choices: Choices, log_chances: Floats, counted: Mask) -> tuple[Floats, Floats]:
    """The most probable tilts under a standard normal prior, and the curvature there."""
    (bounds, made, features, *_), tilts = choices, np.zeros(choices.features.shape[1])
    for _ in range(_ROUNDS):
        chances = np.exp(_tilted(choices, log_chances, tilts)) * counted[rows_of(bounds)]
        means = np.add.reduceat(weighted := features * chances[:, None], bounds[:-1])
        gradient = features[made[counted]].sum(axis=0) - means.sum(axis=0) - tilts
        curvature = features.T @ weighted - means.T @ means + np.eye(len(tilts))
        if gradient @ (step := np.linalg.solve(curvature, gradient)) < _SETTLED:
            break
        tilts += step / max(1.0, np.abs(step).max())
    return tilts, curvature
