"""One layer, in closed form. Along each eigenvector of Σx, with variance d, the error
Σyx − WΣx shrinks by the factor ρ = 1 − ηd at every step.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from glasswork.depth.data.arrays import Array, column_dots
from glasswork.depth.data.modes import Modes
from glasswork.depth.data.moments import Moments
from glasswork.depth.networks.parameters import Parameters
from glasswork.depth.networks.weights import Weights, distances

if TYPE_CHECKING:
    from jaxtyping import Float


class Shallow:
    """Valid for one layer, with any weights and inputs."""

    name = "closed form"

    def __init__(self, moments: Moments, modes: Modes, weights: Weights, rate: float) -> None:
        self._variances, self._axes = moments.spectrum
        self._start, self._rate, self._s, self._done = weights[0], rate, modes.s, 0
        self._loss = moments.loss(self._start)
        self._error = (moments.cross - self._start @ moments.inputs) @ self._axes
        self._shares = (self._error.T @ modes.u) * (self._axes.T @ modes.v)

    def advance(
        self, steps: int
    ) -> tuple[Float[np.ndarray, " steps"], Float[np.ndarray, "steps modes"]]:
        counts = self._done + np.arange(1.0, steps + 1)[:, None]
        self._done += steps
        summed = self._summed_rate(counts)
        left = 1 - summed * self._variances
        fall = (summed * (1 + left)) @ column_dots(self._error, self._error) / 2
        return self._loss - fall, self._s - left @ self._shares

    def after(self, steps: int) -> Float[np.ndarray, "targets inputs"]:
        """The layer after this many steps from the start."""
        summed = self._summed_rate(np.array(float(steps)))
        return self._start + (self._error * summed) @ self._axes.T

    def changes(self) -> Float[np.ndarray, " layers"]:
        return distances(self.parameters().weights, [self._start])

    def parameters(self) -> Parameters:
        return Parameters([self.after(self._done)])

    def _summed_rate(self, counts: Array) -> Array:
        """η(1 + ρ + … + ρ^(k−1)) = (1 − ρ^k) / d, accurate down to d = 0."""
        shrink = self._rate * self._variances
        slow = -np.expm1(counts * np.log1p(-np.minimum(shrink, 0.5)))
        gone = np.where(shrink < 0.5, slow, 1 - (1 - shrink) ** counts)
        limit = np.broadcast_to(self._rate * counts, gone.shape).copy()
        return np.divide(gone, self._variances, out=limit, where=shrink > 0)
