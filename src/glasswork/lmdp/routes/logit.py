"""The recursive logit (Fosgerau, Frejinger and Karlström, 2013), and its maximum likelihood.

An edge has the weight exp(β·features). With M those weights and G = (I − M)⁻¹, a trip from o to d
has the probability of its edges' product over z = G[o, d] / G[d, d]. This is an LMDP, so one
factorisation serves every destination. The log-likelihood is concave in β, and falls to −∞ where
the cycles of M begin to pay.
"""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np

from glasswork.core.errors import InputError, quote
from glasswork.core.jit import jit
from glasswork.lmdp.numerics import green
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.world import World, reaching

_BLOCK = 64  # The destinations that are solved together.


class Trips(NamedTuple):
    """All that the likelihood needs of some trips."""

    origins: Ints
    destinations: Ints
    features: Floats  # (trips, features), summed along each.

    def subset(self, chosen: np.ndarray) -> "Trips":
        """The trips that a mask picks."""
        return Trips(*(each[chosen] for each in self))


class Slopes(NamedTuple):
    """Each trip's log-likelihood and its gradient, and minus the Hessian of their sum."""

    scores: Floats
    gradients: Floats
    curvature: Floats


def summed(paths: Paths, features: Floats) -> Trips:
    """The paths as trips, from the (moves, features) matrix."""
    ends, lengths = paths.visited[paths.bounds[1:] - 1], np.diff(paths.bounds) - 1
    trip, totals = (
        np.repeat(np.arange(len(paths)), lengths),
        np.zeros((len(paths), features.shape[1])),
    )
    for at in paths.departures[paths.visited[paths.departures] == ends[trip]][:1]:
        raise InputError(
            f"{paths.describe_step(at)}, leaves that trip's destination. A trip ends on its first "
            "arrival, so split a round trip in two"
        )
    np.add.at(totals, trip, features[paths.moves])
    return Trips(paths.visited[paths.bounds[:-1]], ends, totals)


class Logit:
    """The edges that lie between some trips' origins and destinations, with their features."""

    def __init__(self, world: World, features: Floats, trips: Trips) -> None:
        self.world, self.features = world, features
        self._pattern = green.pattern_of(world.passive.indptr, world.targets)
        self._layout = world.passive.indptr.astype(np.int64), world.targets.astype(np.int64)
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

    def factors(self, beta: Floats) -> green.Green:
        """The factors of I − M."""
        return green.factor(self._pattern, *self._layout, self.weights(beta))

    def scores(self, beta: Floats, trips: Trips) -> Floats:
        """Each trip's log-likelihood."""
        scores = trips.features @ beta
        for own, column, z in self._blocks(self.factors(beta), trips):
            scores[own] -= np.log(
                z[trips.origins[own], column] / z[trips.destinations[own], column]
            )
        return scores

    def flows(self, beta: Floats, trips: Trips) -> Floats:
        """How often trips between these ends are expected to use each edge."""
        factors, flows = self.factors(beta), np.zeros(len(self.features))
        for own, column, z in self._blocks(factors, trips):
            pull = _adjoint(factors, trips.subset(own), column, z)
            _add_flows(*self._layout, pull, z, flows)
        return (flows * self.weights(beta)).clip(0)

    def slopes(self, beta: Floats, trips: Trips) -> Slopes:
        """The likelihood with its exact derivatives, from two solves and one for each feature."""
        factors, weights, count = self.factors(beta), self.weights(beta), len(beta)
        by_beta = [self.world.matrix(weights * column) for column in self.features.T]
        for matrix in by_beta:
            matrix.eliminate_zeros()
        scores, gradients = trips.features @ beta, trips.features.copy()
        curvature, flows = np.zeros((count, count)), np.zeros((count + 1, len(weights)))
        for own, column, z in self._blocks(factors, trips):
            pull = _adjoint(factors, trips.subset(own), column, z)
            ends = np.array([trips.origins[own], trips.destinations[own]]), column
            _add_flows(*self._layout, pull, z, flows[-1])
            expected = np.empty((2, len(own), count))  # The features' sums, from each of the ends.
            for k, matrix in enumerate(by_beta):
                green.multiply(factors, change := matrix @ z)
                _add_flows(*self._layout, pull, change, flows[k])
                expected[..., k] = change[ends] / z[ends]
            scores[own] -= np.subtract(*np.log(z[ends]))
            gradients[own] -= expected[0] - expected[1]
            curvature -= expected[0].T @ expected[0] - expected[1].T @ expected[1]
        across = (flows[:-1] * weights) @ self.features
        curvature += across + across.T + (self.features.T * (flows[-1] * weights)) @ self.features
        return Slopes(scores, gradients, curvature)

    def _blocks(self, factors: green.Green, trips: Trips) -> Iterator[tuple[Ints, Ints, Floats]]:
        """For a few destinations at a time: their trips, each trip's column, and G's columns."""
        if factors.diverges >= 0:
            raise diverging(self.world, factors.diverges, "under these coefficients")
        ends, numbers = np.unique(trips.destinations, return_inverse=True)
        for first in range(0, len(ends), _BLOCK):
            block, own = (
                ends[first : first + _BLOCK],
                np.flatnonzero(numbers // _BLOCK == first // _BLOCK),
            )
            z = np.zeros((len(self.world), len(block)))
            z[block, np.arange(len(block))] = 1.0
            green.multiply(factors, z)
            for trip in own[~(z[trips.origins[own], numbers[own] - first] > green.SMALLEST)][:1]:
                names = (self.world.states.name(each[trip]) for each in trips[:2])
                raise OutOfRange(
                    "there is no route from {} to {}, or none whose reward is above −640, the "
                    "limit of float64".format(*map(quote, names))
                )
            yield own, numbers[own] - first, z


class OutOfRange(InputError):
    """Some z cannot be computed."""


def diverging(world: World, state: int, when: str) -> OutOfRange:
    """The error for a cycle that pays."""
    return OutOfRange(
        f"the values diverge: {when} it pays to circle through the state "
        f"{quote(world.states.name(state))} for ever. Add a feature that every cycle has, such as "
        "the time, or a column of ones"
    )


def _adjoint(factors: green.Green, trips: Trips, column: Ints, z: Floats) -> Floats:
    """Gᵀ times the derivative of Σ log z by G's columns."""
    pull = np.zeros_like(z)
    for ends, sign in ((trips.origins, 1), (trips.destinations, -1)):
        np.add.at(pull, (ends, column), sign / z[ends, column])
    green.multiply_transposed(factors, pull)
    return pull


@jit(fastmath=True)
def _add_flows(indptr: Ints, targets: Ints, pull: Floats, z: Floats, flows: Floats) -> None:
    """For each edge, add the product of its source's row of `pull` and its target's row of z."""
    for source in range(len(indptr) - 1):
        for edge in range(indptr[source], indptr[source + 1]):
            total = 0.0
            for column in range(z.shape[1]):
                total += pull[source, column] * z[targets[edge], column]
            flows[edge] += total
