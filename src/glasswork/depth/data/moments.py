"""The second moments of a data set, which are all that a linear network can see of it.

The loss (1/2P) Σ ‖y − Wx‖² equals (E‖y‖² − 2 tr(W Σyxᵀ) + tr(W Σx Wᵀ)) / 2.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from glasswork.core.results import Summary
from glasswork.depth.data.arrays import Array, check_rank, negligible
from glasswork.depth.data.described import Described

if TYPE_CHECKING:
    from jaxtyping import Bool, Float


EPSILON = float(np.finfo(float).eps)
_LARGE = 200  # From this many inputs, it pays to look for structure in Σx.


@attrs.frozen(eq=False)
class Moments(Described):
    """All that a linear network can see of a data set.

    Attributes:
        inputs: Σx = E[xxᵀ].
        cross: Σyx = E[yxᵀ].
        energy: E‖y‖².

    Examples:
        >>> moments = depth.Dataset([[1.0], [-1.0]], [[3.0], [-1.0]]).moments
        >>> moments.solution().tolist(), moments.least_loss()
        ([[2.0]], 0.5)
    """

    inputs: Float[np.ndarray, "inputs inputs"]
    cross: Float[np.ndarray, "targets inputs"]
    energy: float

    def summary(self) -> Summary:
        """The moments' size, and the losses that follow from them."""
        facts = {
            "inputs": len(self.inputs),
            "targets": len(self.cross),
            "largest input variance": float(self.spectrum[0].max()),
            "white inputs": self.white_variance is not None,
            "loss of the zero map": self.energy / 2,
            "least loss": self.least_loss(),
        }
        return Summary("Second moments", facts)

    @cached_property
    def diagonal(self) -> Float[np.ndarray, " inputs"] | None:
        """The diagonal of Σx, if the rest of it is zero."""
        diagonal = np.diag(self.inputs)
        return diagonal if np.count_nonzero(self.inputs) == np.count_nonzero(diagonal) else None

    @cached_property
    def spectrum(self) -> tuple[Float[np.ndarray, " inputs"], Float[np.ndarray, "inputs inputs"]]:
        """The eigenvalues of Σx, and its eigenvectors as columns."""
        if (diagonal := self.diagonal) is not None:
            return diagonal, np.eye(len(diagonal))
        if self._nearly_white is None:
            variances, axes = np.linalg.eigh(self.inputs)
        else:
            level, few, extra = self._nearly_white
            axes = np.linalg.qr(few, mode="complete")[0]  # Its first columns are those, up to sign.
            variances = level + np.pad(extra, (0, len(axes) - len(extra)))
        return np.maximum(variances, 0), axes

    @cached_property
    def _nearly_white(self) -> tuple[float, Array, Array] | None:
        """c, Q and d, if Σx = cI + Q diag(d) Qᵀ with few columns in Q.

        That holds for a table of items, also after centring and with an input for the biases.
        """
        if (size := len(self.inputs)) < _LARGE:
            return None
        level = float(self.inputs[0, 0] - self.inputs[0, 1])
        probes = np.random.default_rng(0).standard_normal((size, 5))
        images = self.inputs @ probes - level * probes
        span = np.linalg.qr(images[:, :3])[0]
        if not negligible(images - span @ (span.T @ images), level * probes):
            return None
        extra, turn = np.linalg.eigh(span.T @ self.inputs @ span - level * np.eye(3))
        return level, span @ turn, extra

    def _times_inputs(self, matrix: Float[np.ndarray, "rows inputs"]) -> Array:
        """`matrix` · Σx, without the full product where Σx is simple."""
        if self.diagonal is not None:
            return matrix * self.diagonal
        if self._nearly_white is None:
            return matrix @ self.inputs
        level, few, extra = self._nearly_white
        return level * matrix + (matrix @ few * extra) @ few.T

    @property
    def _nonzero(self) -> Bool[np.ndarray, " inputs"]:
        """Which eigenvectors the inputs vary along by more than rounding."""
        variances = self.spectrum[0]
        return variances > variances.max() * max(len(variances), 16) * EPSILON

    @property
    def white_variance(self) -> float | None:
        """The inputs' variance, if it is the same in every direction in which they vary."""
        variances = self.spectrum[0][self._nonzero]
        if variances.size and np.ptp(variances) <= 1e-8 * variances.max():
            return float(variances.mean())
        return None

    def _whitener(self, floor: float = 0.0) -> Float[np.ndarray, "inputs inputs"]:
        """Σx^(−1/2), on the directions with more than `floor` of the largest variance."""
        scales, axes = self._scales(floor), self.spectrum[1]
        return (axes * scales) @ axes.T

    def _scales(self, floor: float = 0.0) -> Float[np.ndarray, " inputs"]:
        """The eigenvalues of `_whitener`."""
        variances = self.spectrum[0]
        kept = self._nonzero & (variances > floor * variances.max())
        return kept / np.sqrt(np.where(kept, variances, 1))

    @cached_property
    def explained(self) -> Float[np.ndarray, " rank"]:
        """How far each further unit of rank lowers the least loss."""
        whitened = self.cross @ self.spectrum[1] * self._scales()
        values = np.linalg.svd(whitened, compute_uv=False)
        return values[values > 1e-10 * np.sqrt(self.energy)] ** 2 / 2

    def least_loss(self, rank: int | None = None) -> float:
        """The loss of the best linear map of at most this rank."""
        check_rank(rank)
        return max(self.energy / 2 - float(self.explained[:rank].sum()), 0.0)

    def solution(
        self, rank: int | None = None, *, floor: float = 0.0
    ) -> Float[np.ndarray, "targets inputs"]:
        """Reduced-rank regression: the best map of at most this `rank`.

        It ignores input directions with at most `floor` of the largest variance.
        """
        check_rank(rank)
        scales, axes = self._scales(floor), self.spectrum[1]
        u, s, vt = np.linalg.svd(self.cross @ axes * scales, full_matrices=False)
        return (u[:, :rank] * s[:rank]) @ (vt[:rank] * scales) @ axes.T

    def loss(self, total: Float[np.ndarray, "targets inputs"]) -> float:
        """The loss of the end-to-end map `total`."""
        gain = np.vdot(total, 2 * self.cross - self._times_inputs(total))
        return max(float(self.energy - gain) / 2, 0.0)

    def _with_constant(
        self, input_means: Float[np.ndarray, " inputs"], target_means: Float[np.ndarray, " targets"]
    ) -> "Moments":
        """The moments with one more input, which is always 1."""
        inputs = np.block([[self.inputs, input_means[:, None]], [input_means, np.ones(1)]])
        return Moments(inputs, np.column_stack([self.cross, target_means]), self.energy)

    def within(self, basis: Float[np.ndarray, "inputs kept"]) -> "Moments":
        """The moments of the inputs `x @ basis`."""
        return Moments(basis.T @ self.inputs @ basis, self.cross @ basis, self.energy)
