"""A ReLU network, as a gated network whose gates are refreshed from its own weights.

Between refreshes, rows that share their gates are replaced by a few equivalent ones. A few rows
are watched at every step, and a refresh is due once a small share of their gates has changed.

With many inputs or units, hardly any rows share their gates. Stale gates then save nothing, so
every step reads them from its own forward pass, which is exactly what training does.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from glasswork.depth.data.dataset import Dataset
from glasswork.depth.methods.equivalent_rows import EquivalentRows, all_rows, equivalent_rows
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.gates import relu_gates
from glasswork.depth.networks.parameters import Parameters

if TYPE_CHECKING:
    from jaxtyping import Bool

REFRESHED = "refreshed gates"  # The name of the one method that is not exact.
_STALE = 0.002  # The share of the gates that may change between two refreshes.
_WATCHED = 256  # The rows on which that share is measured, at every step.
_LONGEST = 64  # The most steps between refreshes, since other rows' gates may move unseen.
_WORTHWHILE = 0.1  # The largest share of the rows that may be left after a reduction.


class MovingGates:
    """The rows of some data, for the weights of one step after another."""

    def __init__(self, problem: Problem, data: Dataset) -> None:
        self._problem, self._data = problem, data
        self._all = all_rows(problem, data)
        self._rows: EquivalentRows | None = None
        self._watched = data.rows(np.random.default_rng(0).permutation(len(data))[:_WATCHED])[0]
        self._gates, self._age = self._watch(problem.start), 0
        self.exact = len(data) * _WORTHWHILE <= data.x.shape[1] + 1
        """Whether every step so far has had its own gates."""
        self._reducing = not self.exact

    def at(self, parameters: Parameters) -> EquivalentRows:
        """The rows to evaluate the next step on."""
        if not self._reducing:
            return self._all
        gates, self._age = self._watch(parameters), self._age + 1
        if self._rows is None or self._age >= _LONGEST or np.mean(gates != self._gates) > _STALE:
            rows = equivalent_rows(self._problem, self._data, parameters)
            self._reducing = len(rows.y) <= _WORTHWHILE * len(self._data)
            self.exact = self._rows is None and not self._reducing
            self._rows, self._gates, self._age = rows, gates, 0
        return self._rows

    def _watch(self, parameters: Parameters) -> Bool[np.ndarray, "rows units"]:
        return np.hstack(relu_gates(parameters, self._watched, slice(None)))
