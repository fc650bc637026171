"""What every network has as a PyTorch module, whether it was compiled or trained."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from safetensors.torch import save
from torch import Tensor, nn

from glasswork.core.errors import GlassworkError, InputError, quote
from glasswork.core.files import AnyPath
from glasswork.core.saving import SEAL, write_file


class Runs(NamedTuple):
    """A batch of runs. The activities are there only if they were recorded.

    Attributes:
        outputs: Each run's result, or else the exception that `run` would raise.
        ticks: How many ticks each run took.
        layers: (runs, ticks + 1, layers, neurons): the activity before each tick, and at the end.
        units: (runs, ticks, units): the controller's hidden units in each tick.
        gates: (runs, ticks, gates): how far each gate was open.
    """

    outputs: list[Any]
    ticks: list[int]
    layers: Tensor | None = None
    units: Tensor | None = None
    gates: Tensor | None = None


class NetworkModule(nn.Module, ABC):
    """A network whose parameters are the weights of the paper's equations.

    The submodules `controller`, `gates` and `layers` are each called once a tick, in that order, on
    the whole batch. So forward hooks on them can read or replace any activity.

    Attributes:
        tick: The tick that is being taken, counted from 0.
    """

    controller: nn.Module
    gates: nn.Module
    layers: nn.Module
    tick = 0

    def forward(
        self,
        inputs: Iterable[Any],
        *,
        record: bool = False,
        temperature: float | None = None,
        ticks: int | None = None,
    ) -> Runs:
        """Run a batch of inputs side by side.

        Args:
            inputs: Each as `Model.run` takes it.
            record: Keep the activities of every tick.
            temperature: Make the gates soft, so that gradients pass through them. The logits are
                divided by it, and 1 gives the probabilities of Eq. 7 and 8.
            ticks: Take just so many ticks, even after a halt or a failure.
        """
        if isinstance(inputs, str) or not (inputs := list(inputs)):
            raise InputError("give a list of one or more inputs; `run` takes a single input")
        if temperature is not None and not temperature > 0:
            raise InputError(f"the temperature must be above 0, not {quote(temperature)}")
        if ticks is not None and ticks < 1:
            raise InputError(f"ticks must be at least 1, not {quote(ticks)}")
        history: list[tuple[Tensor, ...]] | None = [] if record else None
        outputs, taken, last = self._run_batch(inputs, temperature, ticks, history)
        if not history:
            return Runs(outputs, taken)
        layers, units, gates = zip(*history, strict=True)
        stacked = (torch.stack(each, dim=1) for each in ((*layers, last), units, gates))
        return Runs(outputs, taken, *stacked)

    def run(self, symbols: Any) -> Any:
        """The result for one input, from the weights as they are now. A failure raises."""
        with torch.no_grad():
            [result] = self([symbols]).outputs
        if isinstance(result, GlassworkError):
            raise result
        return result

    def save(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """Write `state_dict()` as safetensors. `overwrite` replaces only an earlier such file."""
        tensors = {name: each.cpu().contiguous() for name, each in self.state_dict().items()}
        write_file(path, save(tensors, {"note": SEAL}), overwrite=overwrite)

    @abstractmethod
    def _run_batch(
        self,
        inputs: list[Any],
        temperature: float | None,
        ticks: int | None,
        history: list[tuple[Tensor, ...]] | None,
    ) -> tuple[list[Any], list[int], Tensor]:
        """The outputs, the ticks and the last activity. `history` gets each tick's activities."""


def parameter(values: Any) -> nn.Parameter:
    """A trainable copy of an array."""
    return nn.Parameter(torch.tensor(values, dtype=torch.float32))
