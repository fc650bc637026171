"""A trained controller and its machine as a PyTorch module. Matrices are shaped (to, from)."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from glasswork.core.errors import GlassworkError, InputError, check_limit, quote
from glasswork.core.results import Listing
from glasswork.nvm.examples.style import Style
from glasswork.nvm.machine.module import Batch, NetworkModule, parameter
from glasswork.nvm.reinforce.dense import calling
from glasswork.nvm.reinforce.dense.assembly import Assembly, endless
from glasswork.nvm.rules.text import move_text


class _Controller(nn.Module):
    """Eq. 6, which gives the (runs, units) of h."""

    def __init__(self, assembly: Assembly) -> None:
        super().__init__()
        controller = assembly.controller
        self.observe = nn.ParameterList(map(parameter, controller.observe))
        self.recurrent, self.bias = parameter(controller.recurrent), parameter(controller.bias)
        self.relu = controller.relu

    def forward(self, layers: Tensor, hidden: Tensor) -> Tensor:
        drive = hidden @ self.recurrent.T + self.bias
        for q, weights in enumerate(self.observe):
            drive = drive + layers[:, q, : weights.shape[1]] @ weights.T
        return drive.relu() if self.relu else drive.tanh()


class _Gates(nn.Module):
    """Eq. 7 and 8: a gate for each pathway, one for each that learns, and then hold and halt."""

    def __init__(self, assembly: Assembly) -> None:
        super().__init__()
        self.choices, controller = assembly.layout.choices, assembly.controller
        self.readout, self.bias = parameter(controller.readout), parameter(controller.readout_bias)

    def forward(self, hidden: Tensor, temperature: float | None) -> Tensor:
        logits = (hidden @ self.readout.T + self.bias) / (temperature or 1)
        gates = logits.sigmoid().clone() if temperature else (logits > 0).to(logits)
        for rows in self.choices:
            likeliest = nn.functional.one_hot(logits[:, rows].argmax(1), len(rows)).to(logits)
            gates[:, rows] = logits[:, rows].softmax(1) if temperature else likeliest
        return gates


class _Layers(nn.Module):
    """Eq. 2, 3 and 5. A layer with fewer neurons than the largest is filled up with zeros.

    A pathway that moves a head has no matrix of its own, since that depends on the tape's length.
    Its entry in `pathways` is the factor that the codes of its targets are multiplied by.
    """

    def __init__(self, assembly: Assembly) -> None:
        super().__init__()
        self.wiring, self.pathways = (
            assembly.wiring,
            nn.ParameterList(map(parameter, assembly.factors)),
        )

    def forward(self, layers: Tensor, gates: Tensor, weights: list[Tensor]) -> Tensor:
        wiring, machine = self.wiring, self.wiring.machine
        drive, is_open = torch.zeros_like(layers), gates.any(0).tolist()
        learning = iter(range(len(weights), gates.shape[1]))
        for p, (q, r) in enumerate(zip(wiring.targets, wiring.sources, strict=True)):
            gate = next(learning) if machine.pathways[p].plastic else p
            if is_open[p] or is_open[gate]:
                rows, columns = weights[p].shape[-2:]
                x, y = layers[:, r, :columns], layers[:, q, :rows]
                recalled = (weights[p] @ x[..., None])[..., 0]
                drive[:, q, :rows] += gates[:, p, None] * recalled
            if gate != p and is_open[gate]:
                rho, learns = machine.rho, gates[:, gate, None]
                y = torch.where(learns > 0, y, 0)  # A saturated layer is no trouble where it rests.
                wanted = y.atanh() if machine.rule == "paper" else y * math.atanh(rho) / rho
                error = learns * (wanted - recalled) / (columns * rho**2)
                weights[p] = weights[p] + error[..., None] * x[:, None]
        return drive.tanh()


class ControllerModule(NetworkModule):
    """A trained controller's network, with the weights of Eq. 2 and of Eq. 6 to 8 as parameters."""

    controller: _Controller
    layers: _Layers

    def __init__(self, assembly: Assembly, style: Style) -> None:
        super().__init__([*assembly.inputs])
        self._assembly, self._style = assembly, style
        self.controller, self.gates = _Controller(assembly), _Gates(assembly)
        self.layers = _Layers(assembly)
        for q, codes in enumerate(assembly.codes):
            self.register_buffer(f"codes_{q}", torch.tensor(codes, dtype=torch.float32))

    def codes(self, layer: int) -> Tensor:
        """The (values, neurons) patterns of a layer."""
        return self.get_buffer(f"codes_{layer}")

    def neurons(self) -> Listing:
        """A row for each layer and gate. The hidden units were trained, and have no given role."""
        machine = self._assembly.wiring.machine
        gates = [move_text(machine, pathway) for pathway in machine.pathways]
        gates += [f"learn {pathway.name}" for pathway in machine.pathways if pathway.plastic]
        parts = {"layer": [*machine.index], "gate": [*gates, "hold", "halt"]}
        rows = [[part, *each] for part, roles in parts.items() for each in enumerate(roles)]
        return Listing("Neurons", ["part", "index", "role"], rows)

    def _run_batch(self, batch: Batch) -> tuple[list[Any], list[int], Tensor]:
        inputs, temperature, ticks, history = batch
        assembly = self._assembly
        wiring, (source, sink) = assembly.wiring, assembly.ends
        fed, lengths = zip(*map(self._fed, inputs), strict=True)
        clock, most = assembly.clock, range(assembly.max_ticks)
        windows = [clock.window(length) if clock else most for length in lengths]
        weights = [*self.layers.pathways]
        for p, targets in assembly.rings.items():
            reached = self.codes(wiring.targets[p])[torch.tensor(targets[[*lengths]])]
            weights[p] = reached.mT @ weights[p]
        first = [self.codes(q)[start] for q, start in enumerate(wiring.starts)]
        layers = nn.utils.rnn.pad_sequence(first, batch_first=True).repeat(len(inputs), 1, 1)
        hidden = layers.new_zeros(len(inputs), len(self.controller.bias))
        read, ends, spoken = [0] * len(inputs), dict[int, tuple[int, bool]](), []
        for tick in range(ticks or max(window.stop for window in windows)):
            self.tick, layers = tick, layers.clone()
            for run, (values, at) in enumerate(zip(fed, read, strict=True)):
                if at < len(values):
                    layers[run, source, : len(first[source])] = self.codes(source)[values[at]]
            hidden = self.controller(layers, hidden)
            gates = self.gates(hidden, temperature)
            if history is not None:
                history.append((layers, hidden, gates))
            layers = self.layers(layers, gates, weights)
            spoken.append(layers.detach()[:, sink, : len(first[sink])])
            for run, (holds, halts) in enumerate((gates[:, -2:] > 0.5).tolist()):
                read[run] += not holds
                if halts or tick + 1 == windows[run].stop:
                    ends.setdefault(run, (tick + 1, halts or bool(clock)))
            if len(ends) == len(inputs) and not ticks:
                break
        outputs, taken = list[Any](), list[int]()
        for run, patterns in enumerate(torch.stack(spoken, 1)):
            count, finished = ends.get(run, (len(spoken), False))
            said = self._said(patterns[:count], windows[run].start, inputs[run])
            outputs.append(said if finished else endless(count))
            taken.append(count)
        return outputs, taken, layers

    def _fed(self, given: Any) -> tuple[list[int], int]:
        """The input layer's value in each tick, and the input's length without an end mark."""
        assembly, texts = self._assembly, self._style.input_of(given)
        places = dict(zip(assembly.inputs, assembly.fed, strict=True))
        if unknown := [text for text in texts if text not in places]:
            raise InputError(f"{quote(unknown[0])} is not in this network's alphabet")
        fed, marks = [places[t] for t in texts], bool(assembly.clock and assembly.clock.end_mark)
        length = len(fed) - (marks and fed[-1:] == [0])
        check_limit("the length of the input", length, assembly.max_length)
        return fed[:length] + [0] * marks, length

    def _said(self, patterns: Tensor, first: int, given: Any) -> Any:
        """The output layer's symbols from a tick on, as `Model.run` gives them, or an error."""
        sink, style = self._assembly.ends[1], self._style
        agreement, said = (patterns.sign() @ self.codes(sink).sign().T).max(1)
        if not ((agreement == patterns.shape[1]) & (patterns.abs().amax(1) > 1e-3)).all():
            return GlassworkError("the pattern in the output layer stands for no symbol")
        texts = [str(self._assembly.wiring.values[sink][k]) for k in said[first:].tolist() if k]
        kinds = style.numeric_inputs, style.numeric_outputs, style.single_outputs
        return calling.run(lambda _: texts, given, *kinds)
