"""The fixed points of learning (Baldi and Hornik, 1989).

At a fixed point the network performs least squares on a subset of the modes of Σyx Σx^(−1/2).
The subset of the strongest modes that fit through the narrowest layer is the global minimum, and
every other is a saddle. Beyond depth 2 some saddles, such as the origin, have a Hessian of zero.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

import attrs
import numpy as np

from glasswork.core.results import Summary
from glasswork.core.settings import check_type
from glasswork.depth.data.arrays import check_rank
from glasswork.depth.data.dataset import Dataset, check_complete
from glasswork.depth.data.described import Described

if TYPE_CHECKING:
    from jaxtyping import Float


@attrs.frozen(eq=False)
class FixedPoint(Described):
    """A map at which the gradient vanishes.

    Attributes:
        learned: The modes of Σyx Σx^(−1/2) that it has learned, counting from 0.
        map: The end-to-end map.
        loss: Its loss.
        is_minimum: Whether it is a global minimum. Otherwise it is a saddle.

    Examples:
        >>> origin = next(fixed_points(Dataset([1], [2])))
        >>> origin.learned, origin.loss, origin.is_minimum
        ((), 2.0, False)
    """

    learned: tuple[int, ...]
    map: Float[np.ndarray, "targets inputs"]
    loss: float
    is_minimum: bool

    def summary(self) -> Summary:
        """Its kind, its modes and its loss."""
        modes = ", ".join(str(mode + 1) for mode in self.learned) or "none"
        title = "A global minimum" if self.is_minimum else "A saddle"
        return Summary(title, {"modes learned": modes, "loss": self.loss})


def fixed_points(data: Dataset, *, rank: int | None = None) -> Iterator[FixedPoint]:
    """The fixed points of learning: least squares on each subset of the modes.

    There are up to 2^modes, so take only as many as you need. Where singular values are equal,
    each one stands for a continuous family.

    Args:
        data: The training data.
        rank: The width of the narrowest layer, if that limits the modes.

    Yields:
        The fixed points, those with fewer modes first.

    Examples:
        >>> points = fixed_points(Dataset.of_items(np.diag([2, 1])), rank=1)
        >>> [(point.learned, point.is_minimum) for point in points]
        [((), False), ((0,), True), ((1,), False)]
    """
    check_type(data, Dataset, "depth.Dataset or depth.read_data")
    check_complete(data, "this closed form")
    moments = data.moments
    gains, whitener = moments.explained, moments._whitener()
    check_rank(rank)
    u, s, vt = np.linalg.svd(moments.cross @ whitener, full_matrices=False)
    readers = vt @ whitener
    most = len(gains[:rank])
    for count in range(most + 1):
        for learned in combinations(range(len(gains)), count):
            chosen = list(learned)
            best = count == most and np.allclose(gains[chosen], gains[:most], rtol=1e-10, atol=0)
            total = (u[:, chosen] * s[chosen]) @ readers[chosen]
            yield FixedPoint(learned, total, moments.loss(total), best)
