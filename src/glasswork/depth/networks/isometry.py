"""Dynamic isometry: how a deep tanh network stretches small changes to its input.

In a wide network with gain g and bias variance σ², a preactivation's variance settles at
q = g² E tanh²(√q z) + σ², for standard normal z. Let μ_k = E tanh′(√q z)^(2k) and χ = g² μ₁.
Over L layers, the squared singular values of the Jacobian have mean χ^L, and their variance over
their squared mean is L (μ₂/μ₁² − 1), plus L if the weights are Gaussian and not orthogonal.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import attrs
import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError
from glasswork.core.results import Summary
from glasswork.depth.data.arrays import (
    Array,
    as_matrix,
    bisect,
    check_cells,
    check_count,
    check_positive,
)
from glasswork.depth.data.described import Described
from glasswork.depth.networks.weights import as_weights

if TYPE_CHECKING:
    from jaxtyping import Float


@attrs.frozen
class MeanField(Described):
    """The result of `mean_field`.

    Attributes:
        q: The variance at which a unit's preactivation settles.
        chi: χ, the factor by which a layer multiplies the squared size of a small change.
        mean: The mean of the Jacobian's squared singular values.
        spread: Their variance over their squared mean.

    Examples:
        >>> round(mean_field(0.5, layers=2).mean, 6)
        0.0625
    """

    q: float
    chi: float
    mean: float
    spread: float

    def summary(self) -> Summary:
        """The four figures, with their meanings."""
        facts = {
            "variance of a unit's preactivation, q": self.q,
            "growth in each layer, χ": self.chi,
            "mean squared singular value": self.mean,
            "their variance over their squared mean": self.spread,
        }
        return Summary("Mean-field theory of a tanh network", facts)


def mean_field(
    gain: float, *, layers: int = 1, orthogonal: bool = True, bias_variance: float = 0.0
) -> MeanField:
    """The theory of a wide tanh network whose activity starts at its fixed point.

    The preactivation's variance solves q = g² E tanh²(√q z) + σ², and χ = g² E tanh′(√q z)².

    Args:
        gain: g, which multiplies every layer.
        layers: The number of layers.
        orthogonal: Whether the weights are orthogonal, or else Gaussian.
        bias_variance: σ².

    Returns:
        q, χ, and the first two moments of the Jacobian's squared singular values.

    Examples:
        >>> round(mean_field(1.1).chi, 6)
        1.010189
    """
    check_positive("the gain", gain)
    check_positive("the bias variance", bias_variance, zero=True)
    check_count("the number of layers", layers)

    def shortfall(q: float) -> float:
        return q - gain**2 * _expect(lambda t: t**2, q) - bias_variance

    silent = gain <= 1 and not bias_variance
    q = 0.0 if silent else float(bisect(shortfall, 0, gain**2 + bias_variance))
    first, second = _expect(lambda t: (1 - t**2) ** 2, q), _expect(lambda t: (1 - t**2) ** 4, q)
    chi = gain**2 * first
    with np.errstate(over="ignore"):
        mean = float(np.float64(chi) ** layers)
    return MeanField(q, chi, mean, layers * (second / first**2 - orthogonal))


def critical_gain(*, bias_variance: float = 0.0) -> float:
    """The gain at the edge of chaos, where χ = 1. It is 1 only without biases.

    Args:
        bias_variance: The variance of a tanh network's biases.

    Returns:
        The gain.

    Examples:
        >>> round(critical_gain(bias_variance=0.05), 3)
        1.327
    """
    check_positive("the bias variance", bias_variance, zero=True)
    if not bias_variance:
        return 1.0
    highest = 10 * (1 + bias_variance)
    return float(bisect(lambda g: mean_field(g, bias_variance=bias_variance).chi - 1, 1, highest))


def jacobian_spectrum(
    weights: Iterable[ArrayLike], x: ArrayLike, *, squash_output: bool = False
) -> Float[np.ndarray, " rank"]:
    """The singular values of ∂output/∂input in a tanh network, at one input.

    Args:
        weights: The matrices [W₁, …, W_D], each (out, in).
        x: The input.
        squash_output: Apply tanh to the last layer too. In `simulate` it is linear.

    Returns:
        The values, largest first. Those below about 1e-16 of the largest are rounding error.

    Examples:
        >>> jacobian_spectrum([np.diag([2.0, 1.0])] * 3, [0, 0]).tolist()
        [8.0, 1.0]
    """
    layers, activity = as_weights(weights), as_matrix("x", np.ravel(x)).astype(float)
    check_cells("x", activity)
    if len(activity) != layers[0].shape[1]:
        raise InputError(f"x has {len(activity)} values, but W1 takes {layers[0].shape[1]}")
    jacobian = None
    for number, layer in enumerate(layers, 1):
        activity, jacobian = layer @ activity, layer if jacobian is None else layer @ jacobian
        if squash_output or number < len(layers):
            activity = np.tanh(activity)
            jacobian = (1 - activity**2) * jacobian
    return np.linalg.svd(np.asarray(jacobian), compute_uv=False)


def _expect(function: Callable[[Array], Array], q: float) -> float:
    """E f(tanh(√q z)). The trapezoid rule converges geometrically for so smooth an integrand.

    Where tanh has saturated f is constant, so the grid covers only the rest, however large q is.
    """
    reach = min(9.0, 20 / np.sqrt(q)) if q else 9.0
    z, spacing = np.linspace(-reach, reach, 401, retstep=True)
    values = function(np.tanh(np.sqrt(q) * z))
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    if reach == 9:
        return float(values @ density / density.sum())
    return float(values[-1] + (values - values[-1]) @ density * spacing)
