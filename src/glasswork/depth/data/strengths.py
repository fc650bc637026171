"""Measuring how much of each mode a network's outputs reproduce.

A mode's strength is a = uᵀ E[ŷ xᵀ] v, over every cell of the outputs ŷ. Biases learn the means, so
with biases the modes are those of the covariance of y and x, and ŷ has its mean taken off.

A table with masked cells has no modes until those cells have values. Any value that we chose would
make modes of its own, so the values are those that the network comes to predict.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from glasswork.core.errors import InputError
from glasswork.depth.data.arrays import Array
from glasswork.depth.data.dataset import Dataset
from glasswork.depth.data.modes import Modes, find_modes
from glasswork.depth.data.moments import Moments

if TYPE_CHECKING:
    from jaxtyping import Float

_FITTED = 0.01  # A model fits once its errors make up this share of the correlations.
Predictor = Callable[[Array, slice], Array]
"""A model's outputs, for some inputs and their place among the rows."""


@attrs.frozen(eq=False)
class ModeMeter:
    """The modes of `data` for a network with or without `biases`, and their strengths in it.

    With masked cells, the modes mean nothing until they are `given`, as `completed` finds them.
    """

    data: Dataset
    biases: bool
    given: Modes | None = None

    @property
    def moments(self) -> Moments:
        """The moments that the weights have to learn."""
        return self.data._covariances if self.biases else self.data.moments

    @cached_property
    def modes(self) -> Modes:
        """The singular value decomposition of those moments."""
        if self.given is not None:
            return self.given
        if not self.biases:
            return self.data.modes
        return find_modes(self.moments, self.data.input_names, self.data.target_names)

    @property
    def input_means(self) -> Float[np.ndarray, " inputs"]:
        """The mean of each input."""
        return self._means[0]

    @property
    def target_means(self) -> Float[np.ndarray, " targets"]:
        """The mean of each target's known cells."""
        return self._means[1]

    def completed(self, predictor: Predictor) -> Modes:
        """The modes of the data, with a model's predictions in its masked cells.

        Once the model fits the known cells, a faint mode that it lacks is only its last error.
        """

        def batches(keep_known: bool) -> Iterator[tuple[Array, Array]]:
            for chunk in self.data._chunks():
                x, y = self.data.rows(chunk)
                yield x, np.where(keep_known & ~np.isnan(y), y, predictor(x, chunk))

        cross, held = (self.correlation(batches(keep_known)) for keep_known in (True, False))
        moments = attrs.evolve(self.moments, cross=cross)
        modes = find_modes(moments, self.data.input_names, self.data.target_names)
        error = np.linalg.norm(cross - held)
        real = modes.s > 2 * error * (error <= _FITTED * np.linalg.norm(cross))
        real |= modes._along(held) >= modes.s / 2
        return attrs.evolve(modes, s=modes.s[real], u=modes.u[:, real], v=modes.v[:, real])

    def strengths(
        self, cross: Float[np.ndarray, "targets inputs"], mean: Float[np.ndarray, " targets"]
    ) -> Float[np.ndarray, " modes"]:
        """The strengths, given E[ŷxᵀ] and E[ŷ]."""
        strengths = self.modes._along(cross)
        return strengths - mean @ self._mean_loadings if self.biases else strengths

    def correlation(
        self, batches: Iterable[tuple[Array, Array]]
    ) -> Float[np.ndarray, "targets inputs"]:
        """What the modes are measured in, given the inputs and outputs of all rows, in batches."""
        cross, total = np.zeros_like(self.moments.cross), np.zeros(self.data.y.shape[1])
        for x, outputs in batches:
            cross += outputs.T @ x
            total += outputs.sum(axis=0)
        if self.biases:
            cross -= np.outer(total, self.input_means)
        return cross / len(self.data)

    @cached_property
    def _mean_loadings(self) -> Float[np.ndarray, "targets modes"]:
        return self.modes.u * (self.input_means @ self.modes.v)

    @cached_property
    def _means(self) -> tuple[Array, Array]:
        data = self.data
        inputs, (targets, counts) = np.zeros(data.x.shape[1]), np.zeros((2, data.y.shape[1]))
        for x, y in map(data.rows, data._chunks()):
            inputs += x.sum(axis=0)
            targets += np.nansum(y, axis=0)
            counts += np.count_nonzero(~np.isnan(y), axis=0)
        return inputs / len(data), targets / counts


def check_modes(modes: Modes | None, data: Dataset) -> None:
    """Refuse modes that an entry point was given, unless they can stand for those of `data`."""
    if modes is None:
        return
    if not data.masked:
        raise InputError("modes can be given only with masked cells; this data has its own")
    if (len(modes.v), len(modes.u)) != (data.x.shape[1], data.y.shape[1]):
        raise InputError("the modes are for other numbers of inputs and targets than the data has")


def errors(
    outputs: Float[np.ndarray, "rows targets"], y: Float[np.ndarray, "rows targets"]
) -> Float[np.ndarray, "rows targets"]:
    """ŷ − y, and zero where a target is masked."""
    return np.where(np.isnan(y), 0, outputs - y)
