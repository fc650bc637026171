"""The modes of a data set: the singular value decomposition Σyx = U diag(s) Vᵀ."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import attrs
import numpy as np

from glasswork.core.results import Listing, Summary
from glasswork.depth.data.arrays import Array, column_dots
from glasswork.depth.data.described import Described
from glasswork.depth.data.moments import Moments

if TYPE_CHECKING:
    from jaxtyping import Float


LISTED_MODES = 40
_TIE = 1e-12  # Singular values this close, as a share of the largest, count as equal.
_NOTABLE = 0.25  # A name is listed if its loading is this share of the mode's largest.


class Contrast(NamedTuple):
    """The names at the two ends of a mode, the most extreme first.

    Attributes:
        positive: Those with a loading above a quarter of the largest.
        negative: Those with such a loading of the other sign.

    Examples:
        >>> print(Contrast(["robin", "finch"], ["oak"]))
        robin, finch vs oak
    """

    positive: list[str]
    negative: list[str]

    def __str__(self) -> str:
        return self.brief()

    def brief(self, most: int = 3) -> str:
        """At `most` this many names from each end, as in "Robin, Finch vs Oak"."""
        ends = (", ".join(end[:most]) + (", …" if len(end) > most else "") for end in self if end)
        return " vs ".join(ends)


@attrs.frozen(eq=False)
class Modes(Described):
    """The singular value decomposition Σyx = U diag(s) Vᵀ.

    Mode i links the input pattern `v[:, i]` to the target pattern `u[:, i]`. The strongest comes
    first, and modes of strength zero are left out. Python counts them from 0, and printed tables
    from 1.

    Attributes:
        s: The singular values.
        u: The target patterns.
        v: The input patterns.
        input_names: A name for each row of `v`.
        target_names: A name for each row of `u`.

    Examples:
        >>> modes = depth.Dataset.of_items([[1, 1, 0], [1, 0, 1]], ["canary", "salmon"]).modes
        >>> print(modes.items(1))
        canary vs salmon
    """

    s: Float[np.ndarray, " modes"]
    u: Float[np.ndarray, "targets modes"]
    v: Float[np.ndarray, "inputs modes"]
    input_names: Sequence[str] = ()
    target_names: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.s)

    def summary(self) -> Summary:
        """The strongest modes, and what each separates."""
        rows = [
            [i + 1, f"{s:.4g}", self.items(i).brief(), self.features(i).brief(2)]
            for i, s in enumerate(self.s[:LISTED_MODES])
        ]
        listing = Listing("The strongest", ["mode", "singular value", "separates", "by"], rows)
        return Summary("Modes", {"number": len(self)}, listings=[listing])

    def items(self, mode: int) -> Contrast:
        """The items, or input columns, that a mode separates."""
        return _contrast(self.v[:, mode], self.input_names)

    def features(self, mode: int) -> Contrast:
        """The features, or target columns, at each end of a `mode`, counting from 0."""
        return _contrast(self.u[:, mode], self.target_names)

    def _ties(self) -> list[range]:
        """The groups of modes that share one singular value."""
        gaps = np.flatnonzero(-np.diff(self.s) > _TIE * self.s.max(initial=0)) + 1
        return [range(a, b) for a, b in pairwise([0, *gaps, len(self)]) if b - a > 1]

    def _along(self, matrix: Float[np.ndarray, "targets inputs"]) -> Float[np.ndarray, " modes"]:
        """uᵢᵀ · matrix · vᵢ for every mode."""
        return column_dots(self.u, matrix @ self.v)

    def within(self, basis: Float[np.ndarray, "inputs kept"]) -> "Modes":
        """The same modes, for the inputs `x @ basis`."""
        return Modes(self.s, self.u, basis.T @ self.v)


def find_modes(moments: Moments, input_names: Sequence[str], target_names: Sequence[str]) -> Modes:
    """Decompose Σyx. Signs, and the axes within a tie, are chosen to be readable and repeatable."""
    u, s, vt = np.linalg.svd(moments.cross, full_matrices=False)
    rank = np.count_nonzero(s > 1e-13 * np.sqrt(moments.energy * np.trace(moments.inputs)))
    input_names = [*map(str, input_names)] or [f"x{i}" for i in range(vt.shape[1])]
    target_names = [*map(str, target_names)] or [f"y{i}" for i in range(len(u))]
    modes = Modes(s[:rank], u[:, :rank].copy(), vt[:rank].T.copy(), input_names, target_names)
    for tie in modes._ties():
        turn = _sparse_axes(modes.v[:, tie])
        modes.u[:, tie], modes.v[:, tie] = modes.u[:, tie] @ turn, modes.v[:, tie] @ turn
    signs = np.sign(modes.v[np.abs(modes.v).round(9).argmax(axis=0), np.arange(rank)])
    return attrs.evolve(modes, u=modes.u * signs, v=modes.v * signs)


def _sparse_axes(vectors: Array) -> Array:
    """A rotation that points each axis, in turn, at the input that it can single out best."""
    left = np.vecdot(vectors, vectors)
    axes = np.zeros((vectors.shape[1],) * 2)
    for i in range(len(axes)):
        axis = vectors[left.round(9).argmax()]
        for _ in range(2):  # Once leaves rounding errors that grow.
            axis = axis - axes[:i].T @ (axes[:i] @ axis)
        axes[i] = axis / np.linalg.norm(axis)
        left -= (vectors @ axes[i]) ** 2
    return axes.T


def _contrast(loadings: Array, names: Sequence[str]) -> Contrast:
    sizes = np.abs(loadings).round(9)
    order = [i for i in np.argsort(-sizes, kind="stable") if sizes[i] >= _NOTABLE * sizes.max()]
    return Contrast(*([names[i] for i in order if sign * loadings[i] > 0] for sign in (1, -1)))
