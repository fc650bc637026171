"""Weights that carry each mode along its own chain of orthogonal hidden directions.

The chains never mix, so a layer is one number for each mode, and a step is
b_l += η (s − d·a) ∏_{k≠l} b_k, with a = ∏ b_k. The layers need not be balanced.
"""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from glasswork.depth.data.arrays import ROUNDING, Array, column_dots, negligible
from glasswork.depth.data.modes import Modes
from glasswork.depth.data.moments import Moments
from glasswork.depth.networks.parameters import Parameters
from glasswork.depth.networks.weights import Weights, product

if TYPE_CHECKING:
    from jaxtyping import Float


def mode_variances(moments: Moments, modes: Modes) -> Float[np.ndarray, " modes"] | None:
    """The input variance along each mode, if every mode is an eigenvector of Σx."""
    image = moments._times_inputs(modes.v.T).T
    variances = column_dots(modes.v, image)
    return variances if negligible(image - modes.v * variances, moments.inputs) else None


class Decoupled:
    """Valid for decoupled weights, when every mode is an eigenvector of Σx."""

    name = "decoupled modes"

    def __init__(
        self,
        moments: Moments,
        modes: Modes,
        weights: Weights,
        rate: float,
        frames: list[Array],
        layers: Array,
    ) -> None:
        self._energy, self._s, self._rate = moments.energy, modes.s, rate
        self._weights, self._frames, self._now = weights, frames, layers.copy()
        self.variances = column_dots(modes.v, moments.inputs @ modes.v)
        self.start = layers
        """The initial strength of each layer (a row) in each mode (a column)."""

    @classmethod
    def attempt(cls, moments: Moments, modes: Modes, weights: Weights, rate: float) -> Self | None:
        """Follow each mode up through the layers, and give up as soon as one strays."""
        if mode_variances(moments, modes) is None:
            return None
        frames, layers = [modes.v], []
        for number, layer in enumerate(weights, 1):
            image = layer @ frames[-1]
            sizes = np.linalg.norm(image, axis=0)
            used = sizes > ROUNDING * np.linalg.norm(layer)
            frame = modes.u if number == len(weights) else image * used / np.where(used, sizes, 1)
            b = column_dots(frame, image)
            residuals = (image - frame * b, layer.T @ frame - frames[-1] * b)
            if not all(negligible(residual, layer) for residual in residuals):
                return None
            frames.append(frame)
            layers.append(b)
        total = product(weights)
        if not negligible(total - total @ modes.v @ modes.v.T, total):
            return None  # The network also maps inputs that no mode covers.
        return cls(moments, modes, weights, rate, frames, np.array(layers))

    def advance(
        self, steps: int
    ) -> tuple[Float[np.ndarray, " steps"], Float[np.ndarray, "steps modes"]]:
        b, s, d = self._now, self._s, self.variances
        a = np.empty((steps, len(s)))
        below, above = np.ones_like(b), np.ones_like(b)
        for step in range(steps):
            np.multiply.accumulate(b[:-1], out=below[1:])
            np.multiply.accumulate(b[:0:-1], out=above[-2::-1])
            b += self._rate * (s - d * below[-1] * b[-1]) * below * above
            np.multiply.reduce(b, out=a[step])
        return (self._energy - np.vecdot(a, 2 * s - d * a)) / 2, d * a

    def changes(self) -> Float[np.ndarray, " layers"]:
        return np.linalg.norm(self._now - self.start, axis=1)

    def parameters(self) -> Parameters:
        moves = zip(self._weights, self._now - self.start, pairwise(self._frames), strict=True)
        return Parameters([w + (above * move) @ below.T for w, move, (below, above) in moves])
