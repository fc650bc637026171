"""Ways to choose the weights that learning starts from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Protocol

import attrs
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError
from glasswork.core.settings import check_choice, check_type
from glasswork.depth.data.arrays import Array, check_count, check_positive
from glasswork.depth.data.dataset import Dataset
from glasswork.depth.data.moments import Moments
from glasswork.depth.networks.weights import MAX_WEIGHTS, check_size

if TYPE_CHECKING:
    from jaxtyping import Float


def _widths(hidden: int | Iterable[int]) -> tuple[int, ...]:
    return tuple(hidden) if isinstance(hidden, Iterable) else (hidden,)


@attrs.frozen
class Init:
    """A recipe for initial weights.

    - "small": Gaussian, scaled so that the layers together pass on about `strength` of a signal.
    - "glorot": uniform, with variance 2 / (inputs + outputs) of each layer.
    - "orthogonal": random, with every singular value 1.
    - "decoupled": balanced and aligned with the data's modes, each of which starts at `strength`.
    - "pretrained": each hidden layer as a linear autoencoder of the one below ends up.

    Args:
        kind: One of the names above.
        hidden: The hidden layers' widths. With none, the network is shallow.
        gain: Multiplies every layer.
        strength: For small and decoupled weights. The default is a share of the first mode's
            final strength: 1e-5, or 1e-3 at depth 3 and 1e-2 beyond, where plateaus are longer.
        seed: For the random numbers.

    Examples:
        >>> data = Dataset(np.eye(3), np.ones((3, 2)))
        >>> [layer.shape for layer in Init("orthogonal", [8, 4]).weights(data)]
        [(8, 3), (4, 8), (2, 4)]
    """

    kind: str = "small"
    hidden: tuple[int, ...] = attrs.field(default=(64,), converter=_widths)
    gain: float = attrs.field(default=1.0, kw_only=True)
    strength: float | None = attrs.field(default=None, kw_only=True)
    seed: int = attrs.field(default=0, kw_only=True)

    def __attrs_post_init__(self) -> None:
        check_choice("initialisation", self.kind, _KINDS)
        check_positive("the gain", self.gain)
        check_count("the seed", self.seed, 2**64, least=0)
        for width in self.hidden:
            check_count("a hidden layer's width", width, MAX_WEIGHTS)
        if self.strength is not None:
            check_positive("the strength", self.strength)
            if self.kind not in ("small", "decoupled"):
                raise InputError(f"{self.kind} weights take a gain, not a strength")

    def weights(self, data: Dataset) -> list[Float[np.ndarray, "above below"]]:
        """The matrices [W₁, …, W_D] for this data, each (out, in)."""
        check_type(data, Dataset, "depth.Dataset or depth.read_data")
        widths = [data.x.shape[1], *self.hidden, data.y.shape[1]]
        check_size(widths)
        factor = self.gain
        if self.kind in ("small", "decoupled"):
            depth = len(widths) - 1
            factor *= (self.strength or _default_strength(data, depth)) ** (1 / depth)
        layers = _KINDS[self.kind](data, widths, np.random.default_rng(self.seed))
        return [np.multiply(factor, layer, order="C") for layer in layers]


class Module(Protocol):
    """A `torch.nn.Module`."""

    def named_parameters(self) -> Iterable[Any]:
        """Its parameters, by name."""


Start = Init | Iterable[ArrayLike] | Module | Mapping[Any, Any] | None


def random_orthogonal(rows: int, columns: int, rng: Generator) -> Float[np.ndarray, "rows columns"]:
    """A uniformly random matrix whose rows or columns, whichever are fewer, are orthonormal."""
    q, r = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))
    q *= np.sign(np.diag(r))
    return q if rows >= columns else q.T


def _default_strength(data: Dataset, depth: int) -> float:
    modes, share = data.modes, {1: 1e-5, 2: 1e-5, 3: 1e-3}.get(depth, 1e-2)
    if not len(modes):
        return share
    return share * float(modes.s[0] / (modes.v[:, 0] @ data.moments.inputs @ modes.v[:, 0]))


def _small(data: Dataset, widths: Sequence[int], rng: Generator) -> Iterable[Array]:
    return (rng.normal(0, max(n, m) ** -0.5, (m, n)) for n, m in pairwise(widths))


def _glorot(data: Dataset, widths: Sequence[int], rng: Generator) -> Iterable[Array]:
    return (rng.uniform(-1, 1, (m, n)) * np.sqrt(6 / (n + m)) for n, m in pairwise(widths))


def _orthogonal(data: Dataset, widths: Sequence[int], rng: Generator) -> Iterable[Array]:
    return (random_orthogonal(m, n, rng) for n, m in pairwise(widths))


def _decoupled(data: Dataset, widths: Sequence[int], rng: Generator) -> Iterable[Array]:
    rank = min(len(data.modes), *widths)
    hidden = (random_orthogonal(width, rank, rng) for width in widths[1:-1])
    frames = [data.modes.v[:, :rank], *hidden, data.modes.u[:, :rank]]
    return (above @ below.T for below, above in pairwise(frames))


def _pretrained(data: Dataset, widths: Sequence[int], rng: Generator) -> Iterable[Array]:
    """A tied linear autoencoder ends with WᵀW projecting onto its input's principal axes, turned
    at random. Those axes, so turned, are the next layer's principal axes in the same order.
    """
    axes = _principal_axes(data.moments)
    for width in widths[1:-1]:
        kept = axes[:, :width]
        axes = random_orthogonal(width, kept.shape[1], rng)
        yield axes @ kept.T
    yield random_orthogonal(widths[-1], widths[-2], rng)


def _principal_axes(moments: Moments) -> Array:
    variances, axes = moments.spectrum
    return axes[:, np.argsort(-variances, kind="stable")[: moments._nonzero.sum()]]


_KINDS: dict[str, Callable[[Dataset, Sequence[int], Generator], Iterable[Array]]] = {
    "small": _small,
    "glorot": _glorot,
    "orthogonal": _orthogonal,
    "decoupled": _decoupled,
    "pretrained": _pretrained,
}
