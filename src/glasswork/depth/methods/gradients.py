"""The full-batch gradient of a network, without a pass over its rows if its units are linear.

A layer's gradient is Δᵀ H, for two matrices with few rows, and that of its biases is Δᵀ c. On
real rows Δ would be the backpropagated errors, H the activity below and c a column of ones.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from glasswork.depth.data.strengths import ModeMeter
from glasswork.depth.methods.equivalent_rows import equivalent_rows
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.parameters import Parameters, backward, slopes

if TYPE_CHECKING:
    from jaxtyping import Float


class Evaluation(NamedTuple):
    """The state of a network: what is recorded of it, and Δ, H and c for each layer."""

    loss: float
    strengths: Float[np.ndarray, " modes"]
    test_loss: float
    deltas: list[Float[np.ndarray, "rank above"]]
    activities: list[Float[np.ndarray, "rank below"]]
    bias_input: Float[np.ndarray, " rank"]

    def gradients(self, biases: bool) -> list[np.ndarray]:
        """The gradient of each matrix, and then of each vector of `biases`."""
        matrices = [d.T @ below for d, below in zip(self.deltas, self.activities, strict=True)]
        return matrices + [self.bias_input @ delta for delta in self.deltas if biases]


class Gradient(Protocol):
    """A way to evaluate a network."""

    name: str

    def __call__(self, parameters: Parameters) -> Evaluation:
        """Evaluate it. The result shares no array with `parameters`."""


def choose_gradient(problem: Problem) -> Gradient:
    """The cheaper of the two ways, where both are valid."""
    complete = problem.one_map and not (problem.test is not None and problem.test.masked)
    if complete and problem.widths[-1] <= problem.widths[0]:
        return FromCorrelations(problem)
    return FromEquivalentRows(problem)


class FromCorrelations:
    """Works down from the outputs, so Δ and H have one row for each target.

    Δ is the product of the layers above. H starts as E[(ŷ − y) xᵀ] and passes up the layers below.
    """

    name = "correlations"

    def __init__(self, problem: Problem) -> None:
        self._meter = meter = problem.meter
        self._train = _Quadratic(meter)
        test = problem.test
        self._test = None if test is None else _Quadratic(ModeMeter(test, meter.biases))
        self._target_means = meter.target_means if meter.biases else 0.0
        self._identity = np.eye(problem.widths[-1])

    def __call__(self, parameters: Parameters) -> Evaluation:
        weights, biases = parameters
        above = parameters.from_above()
        offset = parameters.offset(above) if biases else None
        loss, cross, mean = self._train(above[-1], offset)
        test_loss = self._test(above[-1], offset)[0] if self._test else np.nan
        activities = [cross]
        for number, layer in enumerate(weights[:-1]):
            activities.append((layer @ activities[-1].T).T)
            if biases:
                activities[-1] += np.outer(mean, biases[number])
        deltas = [*(product.copy() for product in above[-2::-1]), self._identity]
        strengths = self._meter.strengths(
            cross + self._meter.data.moments.cross, mean + self._target_means
        )
        return Evaluation(loss, strengths, test_loss, deltas, activities, mean)


class FromEquivalentRows:
    """Backpropagates on the equivalent rows. It alone is valid if the loss is not `one_map`."""

    def __init__(self, problem: Problem) -> None:
        self._meter, self._train = problem.meter, equivalent_rows(problem, problem.data)
        self._test = None if problem.test is None else equivalent_rows(problem, problem.test)
        prefix = "gated " if problem.gating else "masked " if problem.data.masked else ""
        self.name = prefix + FromCorrelations.name
        if problem.activation == "relu":
            self.name = "refreshed gates"

    def __call__(self, parameters: Parameters) -> Evaluation:
        rows, bias_input = self._train, self._train.bias_input[:, 0]
        loss, layers, error = rows.evaluate(parameters)
        test_loss = self._test.evaluate(parameters)[0] if self._test else np.nan
        error /= rows.samples
        outputs = layers[-1] / rows.samples
        strengths = self._meter.strengths(outputs.T @ rows.x, bias_input @ outputs)
        deltas = backward(parameters.weights, error, rows.gates or slopes(rows.activation, layers))
        return Evaluation(loss, strengths, test_loss, deltas, layers[:-1], bias_input)


class _Quadratic:
    """The loss of the map ŷ = Wx + c on some data, with E[(ŷ − y) xᵀ] and E[ŷ − y]."""

    def __init__(self, meter: ModeMeter) -> None:
        self._meter, self._moments = meter, meter.data.moments

    def __call__(
        self,
        total: Float[np.ndarray, "targets inputs"],
        offset: Float[np.ndarray, " targets"] | None,
    ) -> tuple[float, Float[np.ndarray, "targets inputs"], Float[np.ndarray, " targets"]]:
        moments, mean, gain = self._moments, np.zeros(len(total)), 0.0
        cross = moments._times_inputs(total) - moments.cross
        if offset is not None:
            inputs, targets = self._meter.input_means, self._meter.target_means
            cross += np.outer(offset, inputs)
            mean = total @ inputs + offset - targets
            gain = offset @ (targets - mean)
        gain += np.vdot(total, moments.cross - cross)
        return float(moments.energy - gain) / 2, cross, mean
