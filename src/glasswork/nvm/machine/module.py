"""What every network has as a PyTorch module, whether it was compiled or trained."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple

import torch
from safetensors.torch import save
from torch import Tensor, nn

from glasswork.core.errors import GlassworkError, InputError, quote
from glasswork.core.files import AnyPath
from glasswork.core.saving import SEAL, write_file
from glasswork.nvm.machine.symbols import integer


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


class Batch(NamedTuple):
    """The arguments of a forward pass. `history` gets each tick's activities, if they are kept."""

    inputs: list[Any]
    temperature: float | None
    ticks: int | None
    history: list[tuple[Tensor, ...]] | None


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

    def __init__(self, alphabet: Sequence[str]) -> None:
        """`alphabet` is empty unless an input is a sequence of symbols."""
        super().__init__()
        self._tokens = alphabet if None in map(integer, alphabet) else ()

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
            inputs: Each as `Model.run` takes it, or else a tensor with a row for each run. Unless
                the alphabet is whole numbers, a tensor holds places in it.
            record: Keep the activities of every tick.
            temperature: Make the gates soft, so that gradients pass through them. The logits are
                divided by it, and 1 gives the probabilities of Eq. 7 and 8.
            ticks: Take just so many ticks, even after a halt or a failure.
        """
        is_batch = isinstance(inputs, Iterable) and getattr(inputs, "ndim", 1) > 0
        if not is_batch or isinstance(inputs, str | Mapping) or not (inputs := list(inputs)):
            raise InputError("give a list of one or more inputs; `run` takes a single input")
        if temperature is not None and not (
            isinstance(temperature, Real) and 0 < temperature < inf
        ):
            raise InputError(f"the temperature must be a number above 0, not {quote(temperature)}")
        if ticks is not None:
            check_count("ticks", ticks, 1)
        history: list[tuple[Tensor, ...]] | None = [] if record else None
        batch = Batch([*map(self._plain, inputs)], temperature, ticks, history)
        outputs, taken, last = self._run_batch(batch)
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

    def _plain(self, given: Any) -> Any:
        """An input, with a tensor as numbers or symbols."""
        if not isinstance(given, Tensor):
            return given
        if not self._tokens or given.ndim != 1:
            return given.tolist()
        for token in (places := given.tolist()):
            if type(token) is not int or not 0 <= token < len(self._tokens):
                raise InputError(
                    f"{token} is no place in an alphabet of {len(self._tokens)} symbols"
                )
        return [self._tokens[token] for token in places]

    @abstractmethod
    def _run_batch(self, batch: Batch) -> tuple[list[Any], list[int], Tensor]:
        """The outputs, the ticks and the last activity."""


def check_count(name: str, value: Any, least: int) -> None:
    """Refuse an argument that is no whole number, or is too small."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {quote(value)}")


def parameter(values: Any) -> nn.Parameter:
    """A trainable copy of an array."""
    return nn.Parameter(torch.tensor(values, dtype=torch.float32))
