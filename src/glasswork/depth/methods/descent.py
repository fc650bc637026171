"""Gradient descent on the correlations alone, at a cost that does not depend on the rows.

With the error E = Σyx − WΣx, a step is ΔW_l = η (W_D ⋯ W_{l+1})ᵀ E (W_{l−1} ⋯ W₁)ᵀ. Two choices
make it cheap. The inputs are turned to the eigenvectors of Σx, so WΣx is an elementwise product.
And every product starts from the narrower end of the network, so no two wide matrices meet.
"""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from glasswork.depth.data.arrays import Array
from glasswork.depth.data.modes import Modes
from glasswork.depth.data.moments import Moments
from glasswork.depth.networks.parameters import Parameters
from glasswork.depth.networks.weights import Weights, distances

if TYPE_CHECKING:
    from jaxtyping import Float


CACHED_WEIGHTS = 2**15  # A larger layer is updated in bands of about this size.


class RotatedNetwork:
    """A linear network in the coordinates that make a step cheapest.

    If it has more outputs than inputs, it is held transposed, with its layers in reverse. With
    `copies`, every array gains a leading axis, so that several rates can run side by side.
    """

    def __init__(self, moments: Moments, weights: Weights, copies: int | None = None) -> None:
        variances, self.axes = moments.spectrum
        cross, layers = moments.cross @ self.axes, [weights[0] @ self.axes, *weights[1:]]
        self.flipped = len(cross) > len(variances)
        if self.flipped:
            cross, variances, layers = cross.T.copy(), variances[:, None], _transposed(layers)
        self.energy, self._cross, self._variances = moments.energy, cross, variances
        lead = () if copies is None else (copies,)
        self.layers = [np.broadcast_to(w, lead + w.shape).copy() for w in layers]
        self._multiply()

    def loss(self) -> Float[np.ndarray, " *copies"]:
        """The loss now."""
        return self.loss_of(self._above[-1], self.error)

    def error_of(self, total: Array) -> Array:
        """Σyx − WΣx, for an end-to-end map W in these coordinates, or for a stack of them."""
        return self._cross - total * self._variances

    def loss_of(self, total: Array, error: Array) -> Array:
        """The loss of such a map, given its error."""
        return (self.energy - np.vecdot(total, self._cross + error).sum(-1)) / 2

    def step(self, rate: float | Array) -> Array:
        """Move every layer down the gradient, and return the new end-to-end map."""
        signal = rate * self.error
        for layer, above in zip(self.layers[:-1], self._above[-2::-1], strict=True):
            signal = _update(layer, above.mT, signal)
        self.layers[-1] += signal
        self._multiply()
        return self._above[-1]

    def keep(self, copies: np.ndarray) -> None:
        """Drop all the other copies."""
        self.layers = [layer[copies] for layer in self.layers]
        self._multiply()

    def weights(self) -> Weights:
        """The weights in the caller's coordinates."""
        first, *others = _transposed(self.layers) if self.flipped else self.layers
        return [first @ self.axes.T, *(layer.copy() for layer in others)]

    def _multiply(self) -> None:
        self._above = list(accumulate(reversed(self.layers), np.matmul))
        self.error = self.error_of(self._above[-1])


class Descent:
    """Valid for two or more layers, with any weights and inputs."""

    name = "correlations"

    def __init__(self, moments: Moments, modes: Modes, weights: Weights, rate: float) -> None:
        self._network = network = RotatedNetwork(moments, weights)
        self._rate, self._s = rate, modes.s
        u, v = modes.u, network.axes.T @ modes.v
        self._left: Array = v if network.flipped else u
        self._right: Array = u if network.flipped else v
        self._start = [layer.copy() for layer in network.layers]

    def advance(
        self, steps: int
    ) -> tuple[Float[np.ndarray, " steps"], Float[np.ndarray, "steps modes"]]:
        network, records = self._network, []
        stretch = max(1, CACHED_WEIGHTS // network.error.size)
        for done in range(0, steps, stretch):  # A small network's steps are measured together.
            totals = np.array([network.step(self._rate) for _ in range(min(stretch, steps - done))])
            errors = network.error_of(totals)
            unlearned = np.vecdot(self._left.T, (errors @ self._right).mT)
            records.append((network.loss_of(totals, errors), self._s - unlearned))
        loss, strengths = map(np.concatenate, zip(*records, strict=True))
        return loss, strengths

    def changes(self) -> Float[np.ndarray, " layers"]:
        return distances(self._network.layers, self._start)[:: -1 if self._network.flipped else 1]

    def parameters(self) -> Parameters:
        return Parameters(self._network.weights())


def _transposed(layers: Weights) -> Weights:
    return [layer.T for layer in reversed(layers)]


def _update(
    layer: Float[np.ndarray, "*copies out in"],
    above: Float[np.ndarray, "*copies out narrow"],
    signal: Float[np.ndarray, "*copies narrow in"],
) -> Float[np.ndarray, "*copies narrow out"]:
    """Add above · signal to the layer, and return the signal as the old layer passes it on."""
    if layer.ndim > 2 or layer.size <= 2 * CACHED_WEIGHTS:
        onward = signal @ layer.mT
        layer += above @ signal
        return onward
    onward = np.empty((len(layer), len(signal)))
    height = max(len(signal), CACHED_WEIGHTS // layer.shape[1])
    for top in range(0, len(layer), height):
        band = slice(top, top + height)
        np.matmul(layer[band], signal.T, out=onward[band])
        layer[band] += above[band] @ signal
    return onward.T
