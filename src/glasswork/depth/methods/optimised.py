"""Any optimiser, with biases, held-out data, masked cells or gates."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from glasswork.depth.data.arrays import Array
from glasswork.depth.methods.descent import CACHED_WEIGHTS
from glasswork.depth.methods.gradients import Evaluation, choose_gradient
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.optimizers import Updater
from glasswork.depth.networks.parameters import Parameters
from glasswork.depth.networks.weights import distances

if TYPE_CHECKING:
    from jaxtyping import Float


class Optimised:
    """Valid for every problem. The weights keep their own coordinates, on which Adam depends."""

    def __init__(self, problem: Problem, rate: float) -> None:
        self._problem, self._rate, self._now = problem, rate, problem.start.copy()
        self._gradient = choose_gradient(problem)
        self._updater = Updater(problem.optimizer, self._now.arrays())
        self._state = self._gradient(self._now)
        self._least_test_loss = self._state.test_loss
        self.name = self._gradient.name
        self.best = problem.start if problem.data.masked and problem.test is not None else None
        """The parameters with the least held-out loss, if masked cells are to be predicted."""

    def record(self) -> tuple[Array, ...]:
        """The present state, in the form that `advance` returns."""
        return tuple(np.array([value]) for value in self._state[:3])

    def advance(self, steps: int) -> tuple[Array, ...]:
        records = []
        for _ in range(steps):
            self._step(self._state)
            self._state = state = self._gradient(self._now)
            records.append(state[:3])
            if self.best is not None and state.test_loss < self._least_test_loss:
                self._least_test_loss, self.best = state.test_loss, self._now.copy()
        return tuple(map(np.array, zip(*records, strict=True)))

    def changes(self) -> Float[np.ndarray, " layers"]:
        return distances(self._now.weights, self._problem.start.weights)

    def parameters(self) -> Parameters:
        return self._now

    def _step(self, state: Evaluation) -> None:
        """A large layer's gradient is made and used a band at a time, within the cache."""
        updater, depth = self._updater, len(state.deltas)
        updater.begin_step(self._problem.rate_at(self._rate, updater.steps))
        for number, (delta, below) in enumerate(zip(state.deltas, state.activities, strict=True)):
            height = max(len(delta), CACHED_WEIGHTS // below.shape[1])
            for top in range(0, delta.shape[1], height):
                band = slice(top, top + height)
                updater.update(number, delta[:, band].T @ below, band)
            if self._now.biases:
                updater.update(depth + number, state.bias_input @ delta)
