"""The recursive logit (Fosgerau, Frejinger and Karlström, 2013), and its maximum likelihood.

An edge has the weight exp(β·features). With M those weights and G = (I − M)⁻¹, a trip from o to d
has the probability of its edges' product over z = G[o, d] / G[d, d]. This is an LMDP, so one
factorisation serves every destination. The log-likelihood is concave in β, and falls to −∞ where
the spectral radius of M reaches 1, so that z diverges.
"""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np
from scipy import sparse

from glasswork.core.errors import InputError, quote
from glasswork.core.reading import brief
from glasswork.lmdp.numerics import green
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.routes.levels import Factors, arrange
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.world import World, reaching

_BLOCK = 256  # The destinations that are solved together.
_EDGES = 256  # Those whose rows are gathered together, which then stay in the cache.
Ends = tuple[Ints, Ints]  # Where z has each trip's origin and destination: two rows, and a column.


class Trips(NamedTuple):
    """All that the likelihood needs of some trips."""

    origins: Ints
    destinations: Ints
    features: Floats  # (trips, features), summed along each.

    def subset(self, chosen: np.ndarray) -> "Trips":
        """The trips that a mask picks."""
        return Trips(*(each[chosen] for each in self))


class Derivatives(NamedTuple):
    """Each trip's log-likelihood and its gradient, minus the Hessian of their sum, and flows."""

    scores: Floats
    gradients: Floats
    curvature: Floats
    flows: Floats


def summed(paths: Paths, features: Floats) -> Trips:
    """The paths as trips, from the (moves, features) matrix."""
    ends, trip = paths._ends, paths._path_of_step
    totals = np.zeros((len(paths), features.shape[1]))
    early = paths.visited[paths.departures] == ends[trip]
    for at in paths.departures[early][:1]:
        names = brief([quote(paths.episodes[k]) for k in np.unique(trip[early])])
        raise InputError(
            f"{paths._describe_step(at)}, leaves that trip's destination. A trip ends on its first "
            f"arrival, so split such round trips in two: {names}"
        )
    np.add.at(totals, trip, features[paths.moves])
    return Trips(paths._starts, ends, totals)


class Logit:
    """The edges that lie between some trips' origins and destinations, with their features."""

    def __init__(self, world: World, features: Floats, trips: Trips) -> None:
        self.world, self.features = world, features
        self._positions, self._levels = arrange(world.passive)  # The order of matrices' rows.
        self._ends = self._positions[world.sources], self._positions[world.targets]
        before = reaching(world.passive, np.unique(trips.destinations))
        after = reaching(world.passive.T.tocsr(), np.unique(trips.origins))
        self._usable = after[world.sources] & before[world.targets]

    def with_features(self, features: Floats) -> "Logit":
        """The same edges with other features."""
        other = copy(self)
        other.features = features
        return other

    def weights(self, beta: Floats) -> Floats:
        """The weight of each edge."""
        return np.exp((self.features @ beta).clip(max=200)) * self._usable

    def divergent(self, beta: Floats) -> int:
        """A state on a cycle that makes z diverge, or −1."""
        return self._factors(beta)[1]

    def scores(self, beta: Floats, trips: Trips) -> Floats:
        """Each trip's log-likelihood."""
        scores = trips.features @ beta
        for _, own, ends, z in self._blocks(beta, trips):
            scores[own] -= np.subtract(*np.log(z[ends]))
        return scores

    def flows(self, beta: Floats, trips: Trips) -> tuple[Floats, float]:
        """How often trips between these ends are expected to use each edge; and their Σ log z."""
        flows, total = np.zeros(len(self.features)), 0.0
        for factors, _, ends, z in self._blocks(beta, trips):
            flows += self._along(_adjoint(factors, ends, z), z)
            total += np.subtract(*np.log(z[ends])).sum()
        return (flows * self.weights(beta)).clip(0), total

    def value_and_gradient(self, beta: Floats, trips: Trips) -> tuple[float, Floats]:
        """The log-likelihood of all the trips, and its gradient."""
        (flows, total), seen = self.flows(beta, trips), trips.features.sum(axis=0)
        return float(seen @ beta - total), seen - flows @ self.features

    def derivatives(self, beta: Floats, trips: Trips) -> Derivatives:
        """The likelihood with its exact derivatives, from two solves and one for each feature."""
        weights, count = self.weights(beta), len(beta)
        by_beta = [self._matrix(weights * column).tocsr() for column in self.features.T]
        scores, gradients = trips.features @ beta, trips.features.copy()
        curvature, across, flows = *np.zeros((2, count, count)), np.zeros(len(weights))
        for factors, own, ends, z in self._blocks(beta, trips):
            adjoint = _adjoint(factors, ends, z)
            flows += weights * self._along(adjoint, z)
            adjoints = [matrix.T @ adjoint for matrix in by_beta]
            expected = np.empty((2, len(own), count))  # The features' sums, from each of the ends.
            for k, matrix in enumerate(by_beta):
                change = factors.times(matrix @ z)
                across[k] += [np.vdot(each, change) for each in adjoints]
                expected[..., k] = change[ends] / z[ends]
            scores[own] -= np.subtract(*np.log(z[ends]))
            gradients[own] -= expected[0] - expected[1]
            curvature -= expected[0].T @ expected[0] - expected[1].T @ expected[1]
        curvature += across + across.T + (self.features.T * flows) @ self.features
        return Derivatives(scores, gradients, curvature, flows.clip(0))

    def _matrix(self, values: Floats) -> sparse.csc_array:
        kept = values != 0
        entries = values[kept], (self._ends[0][kept], self._ends[1][kept])
        return sparse.csc_array(entries, self.world.passive.shape)

    def _factors(self, beta: Floats) -> tuple[Factors, int]:
        factors = Factors(self._matrix(self.weights(beta)), self._levels)
        return factors, int(np.append(np.argsort(self._positions), -1)[factors.diverges])

    def _along(self, adjoint: Floats, z: Floats) -> Floats:
        """For each edge, the product of its source's row of `adjoint` and its target's row of z."""
        parts = (np.array_split(ends, len(ends) // _EDGES + 1) for ends in self._ends)
        return np.concatenate([np.vecdot(adjoint[a], z[b]) for a, b in zip(*parts, strict=True)])

    def _blocks(self, beta: Floats, trips: Trips) -> Iterator[tuple[Factors, Ints, Ends, Floats]]:
        """For some destinations at a time: their trips, those ones' ends, and G's columns."""
        factors, divergent = self._factors(beta)
        if divergent >= 0:
            raise diverging(self.world, divergent, "under these coefficients")
        goals, numbers = np.unique(trips.destinations, return_inverse=True)
        for block in np.array_split(np.arange(len(goals)), len(goals) // _BLOCK + 1):
            own = np.flatnonzero(np.isin(numbers, block))
            rows = self._positions[np.array([trips.origins[own], trips.destinations[own]])]
            ends = rows, np.searchsorted(block, numbers[own])
            z = np.zeros((len(self.world), len(block)))
            z[rows[1], ends[1]] = 1.0
            z = factors.times(z)
            for trip in own[~(z[ends][0] > green.SMALLEST)][:1]:
                names = (self.world.states.name(each[trip]) for each in trips[:2])
                raise OutOfRange(
                    "there is no route from {} to {}, or none whose reward is above −640, the "
                    "limit of float64".format(*map(quote, names))
                )
            yield factors, own, ends, z


class OutOfRange(InputError):
    """Some z cannot be computed."""


def diverging(world: World, state: int, when: str) -> OutOfRange:
    """The error for a cycle that makes z diverge."""
    return OutOfRange(
        f"the values diverge: {when} it pays to circle through the state "
        f"{quote(world.states.name(state))} for ever. Add a feature that every cycle has, such as "
        "the time, or a column of ones"
    )


def _adjoint(factors: Factors, ends: Ends, z: Floats) -> Floats:
    """Gᵀ times the derivative of Σ log z by G's columns."""
    adjoint = np.zeros_like(z)
    np.add.at(adjoint, ends, [[1], [-1]] / z[ends])
    return factors.times(adjoint, transposed=True)
