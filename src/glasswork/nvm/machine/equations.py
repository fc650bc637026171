"""The equations at the top of `network.py` in PyTorch, for a batch of runs.

A connection that the compiler did not make has no parameter. Each pathway has weights of its own.
"""

import attrs
import numpy as np
import torch
from torch import Tensor, nn

from glasswork.nvm.machine import network as net
from glasswork.nvm.machine.module import parameter
from glasswork.nvm.machine.network import Network, Sparse

_SHUT = 1e-3  # A bank of memory whose soft gate is below this is passed over.


class Connections(nn.Module):
    """A sparse matrix. `weight[k]` connects `sources[k]` to `targets[k]`."""

    sources: Tensor
    targets: Tensor

    def __init__(self, matrix: Sparse) -> None:
        super().__init__()
        self.weight = parameter(matrix.values)
        self.register_buffer("sources", torch.tensor(matrix.sources, dtype=torch.int64))
        self.register_buffer("targets", torch.tensor(matrix.targets, dtype=torch.int64))

    def forward(self, activity: Tensor, onto: Tensor) -> Tensor:
        """`onto` plus the matrix times the activity."""
        terms = activity.index_select(1, self.sources) * self.weight
        terms = terms.sum(-1) if terms.ndim > 2 else terms
        return onto.expand(len(terms), -1).index_add(1, self.targets, terms)


class Controller(nn.Module):
    """Eq. 6. It gives u = (h + 1) / 2, which is 0 for a unit that is off, and 1 if it is on."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.observe, self.recurrent = Connections(network.observe), Connections(network.recurrent)
        self.bias = parameter(network.bias)

    def forward(self, layers: Tensor, units: Tensor, temperature: float | None = None) -> Tensor:
        """The (runs, units) that follow from the layers and the units of the tick before."""
        drive = self.observe(layers, self.recurrent(units, self.bias))
        return torch.sigmoid(2 * drive / (temperature or 1))  # That is (tanh(drive) + 1) / 2.


class Gates(nn.Module):
    """Eq. 7. Without a temperature, each gate is 0 or 1, whichever is likelier."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.readout, self.bias = Connections(network.readout), parameter(network.readout_bias)

    def forward(self, units: Tensor, temperature: float | None = None) -> Tensor:
        """The (runs, gates)."""
        logits = self.readout(units, self.bias)
        return torch.sigmoid(logits / temperature) if temperature else (logits > 0).to(logits)


@attrs.define
class FastWeights:
    """The (runs, banks, neurons, data's neurons) `weights` of those `banks` that a run has used."""

    banks: list[int]
    weights: Tensor


class Memory(nn.Module):
    """Eq. 2, 3 and 5 for the plastic pathways. `weight` is what the first banks start with."""

    selectors: Tensor

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.weight, self.ports, self.banks = (
            parameter(network.constants),
            network.ports,
            network.banks,
        )
        self.register_buffer("selectors", torch.tensor(network.selectors, dtype=torch.int64))

    def start(self, runs: int) -> FastWeights:
        """The fast weights before the first tick."""
        return FastWeights([], self.weight.new_zeros(runs, 0, *self.weight.shape[1:]))

    def forward(self, layers: Tensor, gates: Tensor, fast: FastWeights) -> tuple[Tensor, Tensor]:
        """The drive that memory gives `data`, and how far its pathways are open. `fast` learns."""
        ports, recalls, learns = self.ports, gates[:, net.RECALL], gates[:, net.LEARN]
        x, y = layers[:, ports.address.start], layers[:, ports.data.start : ports.data.stop]
        if (used := torch.maximum(recalls, learns)).max() < _SHUT:
            return torch.zeros_like(y), torch.zeros_like(recalls)
        chosen = torch.ones_like(gates[:, :1])
        for digit in (gates[:, self.selectors] * (self.selectors >= 0)).unbind(1):
            chosen = (digit[:, :, None] * chosen[:, None]).flatten(1)[:, : self.banks]
        for bank in (chosen * used[:, None] >= _SHUT).any(0).nonzero().flatten().tolist():
            if bank not in fast.banks:
                first = self.weight[bank] if bank < len(self.weight) else 0 * self.weight[0]
                fast.weights = torch.cat([fast.weights, first.expand(len(x), 1, -1, -1)], dim=1)
                fast.banks.append(bank)
        chosen = chosen[:, fast.banks, None]
        found = (x[:, None, None] @ fast.weights)[:, :, 0]
        if learns.max() >= _SHUT:
            error = learns[:, None, None] * chosen * (net.DRIVE * y.flatten(1)[:, None] - found)
            change = net.LEARNING_RATE * x[:, None, :, None]
            fast.weights = torch.addcmul(fast.weights, change, error[:, :, None])
        drive = recalls[:, None] * (chosen * found).sum(1)
        return drive.view_as(y), recalls * chosen.sum((1, 2))


class Layers(nn.Module):
    """Eq. 2. A row of `wiring` has the target, the source and the two gates of one of `pathways`.

    Each layer recalls from itself through its `attractors`, as far as no other pathway is open.
    """

    wiring: Tensor

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.ports = network.ports
        self.pathways = parameter(network.matrices[network.pathways[:, 2]])
        self.attractors = parameter(network.matrices[np.zeros(len(network.start), int)])
        self.memory = Memory(network)
        wiring = torch.tensor(network.pathways[:, [0, 1, 3, 4]], dtype=torch.int64)
        self.register_buffer("wiring", wiring)

    def forward(self, layers: Tensor, gates: Tensor, fast: FastWeights, word: Tensor) -> Tensor:
        """The (runs, layers, neurons) after a tick, once the environment has written its `word`."""
        targets, sources, first, second = self.wiring.unbind(1)
        opened = gates.index_select(1, first) * gates.index_select(1, second)
        some = opened.any(0).nonzero().flatten()
        opened, targets = opened[:, some], targets[some]
        terms = opened[..., None] * _recall(layers[:, sources[some]], self.pathways[some])
        drive = torch.zeros_like(layers).index_add(1, targets, terms)
        taken = torch.zeros_like(layers[..., 0]).index_add(1, targets, opened)

        data, source = (slice(p.start, p.stop) for p in (self.ports.data, self.ports.input))
        recalled, recalls = self.memory(layers, gates, fast)
        drive[:, data] += recalled
        taken[:, data] += recalls[:, None]
        resting = (1 - taken).relu()[..., None] * _recall(layers, self.attractors)
        return torch.tanh(drive + resting).slice_scatter(word, 1, source.start, source.stop)


def _recall(patterns: Tensor, matrices: Tensor) -> Tensor:
    """(runs, pathways, neurons) patterns, each times the matrix of its pathway."""
    return torch.bmm(patterns.transpose(0, 1), matrices).transpose(0, 1)
