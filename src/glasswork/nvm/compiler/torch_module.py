"""A compiled network as a PyTorch module, with the environment that feeds it and reads it."""

from collections.abc import Callable
from typing import Any, Self

import attrs
import numpy as np
import torch
from torch import Tensor

from glasswork.core.results import Listing
from glasswork.nvm.compiler import probing
from glasswork.nvm.compiler.compiling import CompiledNetwork
from glasswork.nvm.compiler.digits import ZERO
from glasswork.nvm.language.failures import Failure, Status
from glasswork.nvm.machine import network as net
from glasswork.nvm.machine.equations import Controller, Gates, Layers
from glasswork.nvm.machine.module import Batch, NetworkModule

_USUAL_LIMIT = 100_000  # Ticks. PyTorch takes about a minute for so many.


@attrs.frozen
class Environment:
    """All that is outside the network: how an input becomes `words`, and a result is `typed`."""

    compiled: CompiledNetwork
    words: Callable[[Any], list[int]]
    typed: Callable[[Any, Any], Any]
    max_ticks: int | None

    def __deepcopy__(self, memo: object) -> Self:
        return self


class ProgramModule(NetworkModule):
    """A program's network. `Model.torch` makes one, and docs/machines.md has its equations.

    Attributes:
        controller: Eq. 6, which gives the (runs, units).
        gates: Eq. 7, which gives the (runs, gates).
        layers: Eq. 2 to 5, which give the (runs, layers, 16) activity after the tick.
        codes: The (10, 16) patterns of the digits.
        max_ticks: When a run is given up.

    Examples:
        >>> model = nvm.compile("def program(x: list): return x[::-1]")
        >>> net = model.torch(alphabet="abc", max_length=5)
        >>> net.run(["a", "b"]), net([["c"], ["a", "c"]]).outputs
        (['b', 'a'], [['c'], ['c', 'a']])
    """

    controller: Controller
    layers: Layers
    codes: Tensor
    start: Tensor
    _reads: Tensor

    def __init__(self, environment: Environment) -> None:
        compiled = environment.compiled
        super().__init__(compiled.alphabet if compiled.program.item else ())
        self._environment = environment
        self.max_ticks = environment.max_ticks or _USUAL_LIMIT
        network = compiled.weights
        self.controller, self.gates = Controller(network), Gates(network)
        self.layers = Layers(network)
        self.register_buffer("codes", torch.tensor(net.digit_codes()))
        self.register_buffer("start", torch.tensor(network.start))
        reads = np.zeros((len(compiled.states), len(network.start)), bool)
        for row, state in zip(reads, compiled.states, strict=True):
            moves = (move for branch in state.branches for move in branch.moves.values())
            for name in state.looks_at().union(move.source.register or ZERO[0] for move in moves):
                row[compiled.registers.get(name, [])] = True
        self.register_buffer("_reads", torch.tensor(reads), persistent=False)

    def neurons(self) -> Listing:
        """A row for each layer, unit and gate, with what it holds or does, and its source lines."""
        return probing.neurons(self._environment.compiled)

    def variables(self) -> Listing:
        """A row for each variable at each line, with its layers and the range that they hold."""
        return probing.variables(self._environment.compiled)

    def variable(self, name: str, line: int, copy: int | None = None) -> probing.Variable:
        """The neurons that hold a variable just before a line runs.

        Args:
            name: The variable.
            line: The line of the source, counted from 1.
            copy: Which copy of the line, from 0, if its function was inlined in several places.
        """
        return probing.Variable.find(self, self._environment.compiled, name, line, copy)

    def _run_batch(self, batch: Batch) -> tuple[list[Any], list[int], Tensor]:
        inputs, temperature, ticks, history = batch
        compiled, runs = self._environment.compiled, len(inputs)
        ports, feed = compiled.weights.ports, self._feed(inputs)
        firsts, rows = feed.new_tensor(compiled.circuit.firsts).long(), torch.arange(runs)
        layers = self.start.repeat(runs, 1, 1)
        layers[:, ports.input] = feed[:, 0]
        units = layers.new_zeros(runs, len(self.controller.bias))
        units[:, 0] = 1
        fast, read = self.layers.memory.start(runs), firsts.new_zeros(runs)
        logs, (_, _, exact) = [_Log() for _ in inputs], self._read(layers)
        for tick in range(ticks or self.max_ticks):
            self.tick = tick
            units = self.controller(layers, units, temperature)
            gates = self.gates(units, temperature)
            if history is not None:
                history.append((layers, units, gates))
            read = (read + (gates[:, net.ADVANCE] > 0.5)).clamp(max=feed.shape[1] - 1)
            layers = self.layers(layers, gates, fast, feed[rows, read])
            exact = self._watch(logs, exact, layers, units.detach()[:, firsts], gates)
            if not ticks and all(log.status is not None for log in logs):
                break
        outputs = [self._output(*pair) for pair in zip(inputs, logs, strict=True)]
        return outputs, [log.ticks for log in logs], layers

    def _feed(self, inputs: list[Any]) -> Tensor:
        """The (runs, words, digits, neurons) of the inputs, each filled up with its end mark."""
        compiled = self._environment.compiled
        words = [*map(self._environment.words, inputs)]
        longest = max(map(len, words))
        digits = [compiled.spell(each + each[-1:] * (longest - len(each))) for each in words]
        return self.codes[torch.stack([torch.from_numpy(each).long() for each in digits])]

    def _read(self, layers: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each layer's nearest digit, whether it is near, and whether it has every sign of it."""
        overlaps, digits = (layers.detach() @ self.codes.T).max(-1)
        near = overlaps * net.LEARNING_RATE > net.LEAST_OVERLAP
        return digits, near, (layers.detach() * self.codes[digits]).amin(-1) > 0

    def _watch(
        self, logs: list["_Log"], was_exact: Tensor, layers: Tensor, states: Tensor, gates: Tensor
    ) -> Tensor:
        """Read the output of a tick, and look for damage. Returns which layers are now exact.

        A run must be in just one state, with every layer near a digit. A wrong neuron is put up
        with only where the layer rests, so that its attractor can clean it up before it is read.
        """
        compiled, (digits, near, exact) = self._environment.compiled, self._read(layers)
        ports, now = compiled.weights.ports, states.argmax(1)
        sound = (near & (was_exact | ~self._reads[now])).all(1) & ((states.sum(1) - 1).abs() < 0.5)
        signals = (gates[:, [net.EMIT, net.HALT]] > 0.5).tolist()
        watched = zip(logs, sound.tolist(), signals, now.tolist(), strict=True)
        for run, (log, is_sound, (emits, halts), state) in enumerate(watched):
            if log.status is None:
                log.ticks, log.line = log.ticks + 1, compiled.states[state].line or log.line
                if emits:
                    log.said.append(digits[run, ports.kind.start : ports.output.stop].tolist())
                if halts or not is_sound:
                    status = int(digits[run, ports.status.start])
                    log.status = Status(status) if is_sound else Status.DAMAGED
        return exact

    def _output(self, given: Any, log: "_Log") -> Any:
        compiled, status = self._environment.compiled, log.status
        if status is Status.HALTED:
            try:
                result = compiled.result(log.said)
            except (LookupError, StopIteration, RuntimeError, TypeError, ValueError):
                status = Status.DAMAGED  # The outputs spell no value of the result's type.
            else:
                return self._environment.typed(given, result)
        cause = "a number outgrows its layers (see `variables()`)" * (status is Status.OVERFLOW)
        return compiled.program.error(Failure(status or Status.ENDLESS, log.line, cause))


@attrs.define
class _Log:
    """What the environment has seen of one run. It has a `status` once it has stopped."""

    said: list[list[int]] = attrs.Factory(list)
    ticks: int = 0
    line: int = 0
    status: Status | None = None
