"""Exact ways to follow full-batch learning in a linear network without its rows.

Each gives the numbers that a plain training loop would, to rounding. `begin` takes the cheapest.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

import numpy as np

from glasswork.depth.data.arrays import Array
from glasswork.depth.methods.decoupled import Decoupled
from glasswork.depth.methods.descent import Descent
from glasswork.depth.methods.optimised import Optimised
from glasswork.depth.methods.problem import Problem
from glasswork.depth.methods.shallow import Shallow
from glasswork.depth.methods.subspace import Subspace
from glasswork.depth.networks.parameters import Parameters
from glasswork.depth.networks.weights import product

if TYPE_CHECKING:
    from jaxtyping import Float


Records = tuple[Array, ...]
"""For some steps: the loss, the modes' strengths and, from `Optimised`, the held-out loss."""


class Method(Protocol):
    """A network partway through learning."""

    name: str

    def advance(self, steps: int) -> Records:
        """Take steps, and record the state after each."""

    def changes(self) -> Float[np.ndarray, " layers"]:
        """How far each layer has moved."""

    def parameters(self) -> Parameters:
        """The weights and biases now."""


def begin(problem: Problem, rate: float) -> tuple[Method, Records]:
    """The cheapest method that is valid for this problem, and the record of step 0."""
    if problem.test is not None or not all(problem.classical.values()):
        general = Optimised(problem, rate)
        return general, general.record()
    moments, modes, weights = problem.data.moments, problem.data.modes, problem.start.weights
    total = product(weights)
    first = np.array([moments.loss(total)]), modes._along(total @ moments.inputs)[None]
    given = (moments, modes, weights, rate)
    if len(weights) == 1:
        return Shallow(*given), first
    return Decoupled.attempt(*given) or Subspace.attempt(*given) or Descent(*given), first
