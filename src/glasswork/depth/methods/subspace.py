"""Learning that stays inside a small subspace of every layer.

Suppose each layer has a subspace, such that the weights and their transposes map these into one
another, the last is the whole output space, and the first holds the modes. If Σx also keeps the
first to itself, no gradient ever leaves them, and a network of their widths is exact. Orthogonal
weights with white inputs need about 3 × outputs units, and weights of rank r need r.

With other inputs, the gradient leaks from the first subspace along the block Krylov sequence of
Σx. The leak is measured as learning goes on. Whenever it rises above rounding, the subspaces
grow and the last steps are taken again.
"""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from glasswork.depth.data.arrays import ROUNDING, Array, negligible
from glasswork.depth.data.modes import Modes
from glasswork.depth.data.moments import Moments
from glasswork.depth.methods.descent import Descent
from glasswork.depth.networks.parameters import Parameters
from glasswork.depth.networks.weights import Weights, count_weights, distances, product, widths_of

if TYPE_CHECKING:
    from jaxtyping import Float


_LEAK = 1e-12  # The neglected gradient may be this share of Σyx.
_SWEEPS = 4  # Orthogonal and low-rank weights close in two passes up and down; others never do.
_WORTHWHILE = 0.5  # The largest share of the weights that a narrow network may keep.


class Subspace:
    """Valid where the weights keep small subspaces. It turns into `Descent` if those fill up."""

    _start: Weights
    _now: Weights
    _coupling: Array  # The part of Σx that leads out of the first subspace.
    _descent: Descent

    def __init__(
        self,
        moments: Moments,
        modes: Modes,
        weights: Weights,
        rate: float,
        bases: list[Float[np.ndarray, "units rank"]],
    ) -> None:
        self.name = "subspace"
        self._moments, self._modes, self._full, self._rate = moments, modes, weights, rate
        self._bases: list[Array] | None = None
        self._narrow(bases, [np.empty((0, 0))] * len(weights))

    @classmethod
    def attempt(cls, moments: Moments, modes: Modes, weights: Weights, rate: float) -> Self | None:
        """Look for the subspaces."""
        widths = widths_of(weights)
        if not len(modes) or widths[-1] >= max(widths[:-1]):
            return None
        empty = [np.empty((width, 0)) for width in widths]
        bases = _close(weights, empty, modes.v, np.eye(widths[-1]))
        return cls(moments, modes, weights, rate, bases) if bases else None

    def advance(
        self, steps: int
    ) -> tuple[Float[np.ndarray, " steps"], Float[np.ndarray, "steps modes"]]:
        while True:
            before, record = self._now, self._descent.advance(steps)
            self._now = self._descent.parameters().weights
            if self._bases is None:
                return record
            leak = np.linalg.norm(product(self._now) @ self._coupling)
            if not leak > _LEAK * np.linalg.norm(self._moments.cross):
                return record
            self._grow(self._bases, _moves(before, self._start))

    def changes(self) -> Float[np.ndarray, " layers"]:
        return distances(self._now, self._start)

    def parameters(self) -> Parameters:
        if self._bases is None:
            return Parameters(self._now)
        return Parameters(_expand(self._full, self._bases, _moves(self._now, self._start)))

    def _narrow(self, bases: list[Float[np.ndarray, "units rank"]], moves: Weights) -> None:
        """Restart inside `bases`. The moves so far lie in their leading columns."""
        self._bases, first = bases, bases[0]
        ends = zip(self._full, pairwise(bases), strict=True)
        self._start = [above.T @ layer @ below for layer, (below, above) in ends]
        self._now = [layer.copy() for layer in self._start]
        for layer, move in zip(self._now, moves, strict=True):
            layer[: move.shape[0], : move.shape[1]] += move
        moments = self._moments.within(first)
        self._coupling = first.T @ self._moments.inputs - moments.inputs @ first.T
        self._descent = Descent(moments, self._modes.within(first), self._now, self._rate)

    def _grow(self, bases: list[Float[np.ndarray, "units rank"]], moves: Weights) -> None:
        first, layer, inputs = bases[0], self._full[0], self._moments.inputs
        if all(len(basis) == basis.shape[1] for basis in bases[1:]):
            extra, grown = first[:, :0], None  # Only the inputs are narrowed, and that is over.
        elif negligible(layer - bases[1] @ (bases[1].T @ layer), layer):
            # The first layer has low rank, so taking in every input widens nothing else.
            extra = np.linalg.qr(first, mode="complete")[0][:, first.shape[1] :]
            grown = [np.hstack([first, extra]), *bases[1:]]
        else:
            extra = _krylov(inputs, first)
            grown = _close(self._full, bases, extra, bases[-1][:, :0])
            if self._moments.white_variance is None:
                self.name = "krylov subspace"
        if grown and extra.size:
            self._narrow(grown, moves)
            return
        self.name, self._bases, self._start = Descent.name, None, self._full
        self._now = _expand(self._full, bases, moves)
        self._descent = Descent(self._moments, self._modes, self._now, self._rate)


def _moves(now: Weights, start: Weights) -> Weights:
    return [a - b for a, b in zip(now, start, strict=True)]


def _expand(
    weights: Weights, bases: list[Float[np.ndarray, "units rank"]], moves: Weights
) -> Weights:
    parts = zip(weights, moves, pairwise(bases), strict=True)
    return [layer + above @ move @ below.T for layer, move, (below, above) in parts]


def _fresh(basis: Array, vectors: Array, source: Array) -> Array:
    """Orthonormal directions in `vectors`, made by the matrix `source`, that `basis` lacks."""
    rest = vectors - basis @ (basis.T @ vectors)
    if negligible(rest, source):
        return rest[:, :0]
    u, s, _ = np.linalg.svd(rest, full_matrices=False)
    new = u[:, s > ROUNDING * np.linalg.norm(source)][:, : len(basis) - basis.shape[1]]
    return np.linalg.qr(new - basis @ (basis.T @ new))[0]


def _krylov(
    inputs: Float[np.ndarray, "inputs inputs"], basis: Float[np.ndarray, "inputs rank"]
) -> Float[np.ndarray, "inputs extra"]:
    """The next blocks of the Krylov sequence of Σx: enough to widen the basis by half."""
    grown = block = basis
    while block.size and grown.shape[1] < 1.5 * basis.shape[1]:
        block = _fresh(grown, inputs @ block, inputs)
        grown = np.hstack([grown, block])
    return grown[:, basis.shape[1] :]


def _close(weights: Weights, bases: list[Array], first: Array, last: Array) -> list[Array] | None:
    """Add directions at both ends, and pass every new direction up and down until none appears."""
    sent_up = [basis.shape[1] for basis in bases]
    sent_down = list(sent_up)
    bases = [np.hstack([bases[0], first]), *bases[1:-1], np.hstack([bases[-1], last])]
    most = _WORTHWHILE * count_weights(widths_of(weights))
    up = [(i, i + 1, layer, sent_up) for i, layer in enumerate(weights)]
    down = [(i + 1, i, layer.T, sent_down) for i, layer in enumerate(weights)]
    sizes = [basis.shape[1] for basis in bases]
    for _ in range(_SWEEPS):
        for source, goal, matrix, sent in up + down[::-1]:
            image = matrix @ bases[source][:, sent[source] :]
            sent[source] = bases[source].shape[1]
            if image.size:
                bases[goal] = np.hstack([bases[goal], _fresh(bases[goal], image, matrix)])
        before, sizes = sizes, [basis.shape[1] for basis in bases]
        if not min(sizes) or count_weights(sizes) > most:
            return None
        if sizes == before:
            return bases
    return None
