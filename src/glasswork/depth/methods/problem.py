"""Everything that decides the course of learning, apart from the rate."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from glasswork.depth.data.dataset import Dataset
from glasswork.depth.data.modes import Modes
from glasswork.depth.data.strengths import ModeMeter
from glasswork.depth.networks.gates import Gating, relu_gates
from glasswork.depth.networks.optimizers import Optimizer
from glasswork.depth.networks.parameters import Parameters
from glasswork.depth.networks.schedules import Schedule
from glasswork.depth.networks.weights import widths_of

if TYPE_CHECKING:
    from jaxtyping import Float


@attrs.frozen(eq=False)
class Problem:
    """The data, the network's start and the optimiser, all checked."""

    data: Dataset
    start: Parameters
    test: Dataset | None = None
    optimizer: Optimizer = attrs.Factory(Optimizer)
    schedule: Schedule | None = None
    gating: Gating | None = None
    modes: Modes | None = None  # Those to measure, if cells are masked.

    @cached_property
    def meter(self) -> ModeMeter:
        """The modes that this network has to learn."""
        return ModeMeter(self.data, bool(self.start.biases), self.modes)

    @property
    def widths(self) -> list[int]:
        """The number of units in each layer, inputs first."""
        return widths_of(self.start.weights)

    @property
    def one_map(self) -> bool:
        """Whether the training loss depends on the data only through one set of moments."""
        return self.gating is None and not self.data.masked

    @property
    def rectified(self) -> bool:
        """Whether the gates are those of ReLU units, which move with the weights."""
        return self.gating is relu_gates

    @property
    def classical(self) -> dict[str, bool]:
        """The conditions of the closed forms that concern neither the weights nor the moments."""
        return {
            "plain descent": self.optimizer == Optimizer() and self.schedule is None,
            "no biases": not self.start.biases,
            "no masked cells": not self.data.masked,
            "linear units": self.gating is None,
        }

    def rate_at(self, rate: float, step: int) -> float:
        """The rate of the step that follows `step` earlier ones."""
        return self.schedule.rate(rate, step) if self.schedule else rate

    def gates(
        self, network: Parameters, x: Float[np.ndarray, "rows inputs"], rows: slice
    ) -> list[Float[np.ndarray, "rows units"]]:
        """The gates of each hidden layer for these rows, if there are any."""
        return self.gating(network, x, rows) if self.gating else []

    def settings(self) -> dict[str, Any]:
        """What a run folder records of the optimiser and the network."""
        return {
            "optimizer": str(self.optimizer),
            "schedule": self.schedule and self.schedule.name,
            "biases": bool(self.start.biases),
            "gated": self.gating is not None,
            "moving_gates": self.rectified,
        }
