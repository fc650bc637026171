"""The design that all the models of one fit share: the world, its features, and their layouts."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from glasswork.lmdp.fitting import tendencies
from glasswork.lmdp.fitting.histories import Histories, history_graph
from glasswork.lmdp.numerics.arrays import Floats
from glasswork.lmdp.numerics.green import pattern_of
from glasswork.lmdp.numerics.ordering import Pattern
from glasswork.lmdp.worlds.world import World


class Design:
    """A world and the features of its states.

    `scales` has each feature's zero and its unit. By default they are its median and its range,
    so that shifting or rescaling a feature changes no model.
    """

    def __init__(
        self, world: World, features: Mapping[str, Floats], scales: Floats | None = None
    ) -> None:
        self.world, self.features = world, features
        columns = np.reshape([*features.values()], (-1, len(world)))
        if scales is None:
            scales = np.array([np.median(columns, axis=1), np.ptp(columns, axis=1)])
        self.scales = scales
        self.columns: Floats = (columns.T - scales[0]) / scales[1]
        self._graphs, self._patterns = dict[int, Histories](), dict[int, Pattern]()

    def graph(self, history: int) -> Histories:
        """The world whose states remember this many earlier ones."""
        if history not in self._graphs:
            self._graphs[history] = history_graph(self.world, history)
        return self._graphs[history]

    def pattern(self, history: int) -> Pattern:
        """Where the factors of that graph have entries."""
        if history not in self._patterns:
            graph = self.graph(history)
            self._patterns[history] = pattern_of(graph.indptr, graph.targets)
        return self._patterns[history]

    @cached_property
    def tendencies(self) -> tuple[list[str], tendencies.Ground]:
        """The names of the tendencies, and what they need of the world."""
        return tendencies.of_world(self.world)

    @cached_property
    def sums(self) -> dict[str, Floats]:
        """Where features repeat each other, the weighted sums of their rewards that paths show."""
        names, basis = [*self.features], list[int]()
        centred = self.columns - self.columns.mean(axis=0)
        for k in range(len(names)):
            if np.linalg.matrix_rank(centred[:, [*basis, k]], 1e-8) > len(basis):
                basis.append(k)
        parts = np.linalg.lstsq(centred[:, basis], centred)[0]
        rows = (
            np.where(np.abs(parts) > 1e-8, parts, 0) * self.scales[1] / self.scales[1, basis, None]
        )
        return {_sum(row, names): row for row in rows if np.count_nonzero(row) > 1}


def _sum(weights: Floats, names: list[str]) -> str:
    """As in "mud + 2 × wet"."""
    terms = (
        f"{'+' if weight > 0 else '−'} {f'{abs(weight):.4g} × '.removeprefix('1 × ')}{name}"
        for weight, name in zip(weights, names, strict=True)
        if weight
    )
    return " ".join(terms).removeprefix("+ ")
