"""Everything that decides the course of learning, apart from the rate."""

from functools import cached_property
from typing import Any

import attrs

from glasswork.depth.data.dataset import Dataset
from glasswork.depth.data.modes import Modes
from glasswork.depth.data.strengths import ModeMeter, Predictor
from glasswork.depth.networks.gates import Gating
from glasswork.depth.networks.optimizers import Optimizer
from glasswork.depth.networks.parameters import Parameters, forward
from glasswork.depth.networks.schedules import Schedule
from glasswork.depth.networks.weights import widths_of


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
    activation: str = "linear"  # Units with fixed gates are linear.

    @cached_property
    def meter(self) -> ModeMeter:
        """The modes that this network has to learn."""
        return ModeMeter(self.data, bool(self.start.biases), self.modes)

    @property
    def widths(self) -> list[int]:
        """The number of units in each layer, inputs first."""
        return widths_of(self.start.weights)

    @property
    def linear(self) -> bool:
        """Whether the network is one linear map for all the rows."""
        return self.gating is None and self.activation == "linear"

    @property
    def one_map(self) -> bool:
        """Whether the training loss depends on the data only through one set of moments."""
        return self.linear and not self.data.masked

    @property
    def classical(self) -> dict[str, bool]:
        """The conditions of the closed forms that concern neither the weights nor the moments."""
        return {
            "plain descent": self.optimizer == Optimizer() and self.schedule is None,
            "no biases": not self.start.biases,
            "no masked cells": not self.data.masked,
            "linear units": self.linear,
        }

    def rate_at(self, rate: float, step: int) -> float:
        """The rate of the step that follows `step` earlier ones."""
        return self.schedule.rate(rate, step) if self.schedule else rate

    def predictor(self, parameters: Parameters) -> Predictor:
        """The outputs of this network when it has these parameters."""
        network = parameters.collapsed() if self.linear else parameters
        return lambda x, rows: forward(
            network, x, self.gating(x, rows) if self.gating else (), activation=self.activation
        )[-1]

    def settings(self) -> dict[str, Any]:
        """What a run folder records of the optimiser and the network."""
        return {
            "optimizer": str(self.optimizer),
            "schedule": self.schedule and self.schedule.name,
            "biases": bool(self.start.biases),
            "gated": self.gating is not None or self.activation == "relu",
            "moving_gates": self.activation == "relu",
        }
