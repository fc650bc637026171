"""The paper's recurrent controller, acting greedily.

    h = tanh(Σ W[h,q] v[q] + W[h,h] h + b[h])      (Eq. 6)
    l = σ(W[l,h] h + b[l])                         (Eq. 7)
    u[q] = softmax(W[q,h] h + b[q])                (Eq. 8)

Each layer opens its likeliest pathway, and a learning gate opens where l > 1/2. Hold and halt are
two more gates like l.
"""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from glasswork.nvm.machine.description import Machine
from glasswork.nvm.machine.gates import Gates

Matrix = NDArray[np.floating]


@attrs.frozen(eq=False)
class Controller:
    """Weights, each shaped (to, from). `observe` has one matrix for each layer.

    The rows of `readout` are a recall logit for every pathway, a learning logit for every plastic
    pathway, and then hold and halt.
    """

    observe: Sequence[Matrix]
    recurrent: Matrix
    bias: Matrix
    readout: Matrix
    readout_bias: Matrix
    relu: bool = False

    def step(self, activity: Sequence[Matrix], hidden: Matrix) -> tuple[Matrix, Matrix]:
        """The next hidden state, which starts at zero, and the logits of all gates."""
        drive = self.recurrent @ hidden + self.bias
        for weights, pattern in zip(self.observe, activity, strict=True):
            drive += weights @ pattern
        hidden = np.maximum(drive, 0) if self.relu else np.tanh(drive)
        return hidden, self.readout @ hidden + self.readout_bias

    def arrays(self, machine: Machine) -> dict[str, Matrix]:
        """The weights under the paper's names. `l` covers the learning gates, hold and halt."""
        named = {"W[h,h]": self.recurrent, "b[h]": self.bias}
        layout = GateLayout(machine)
        for layer, weights, rows in zip(machine.layers, self.observe, layout.choices, strict=True):
            named[f"W[h,layer {layer.name}]"] = weights
            named[f"W[layer {layer.name},h]"] = self.readout[rows]
            named[f"b[layer {layer.name}]"] = self.readout_bias[rows]
        switches = len(machine.pathways)
        return named | {"W[l,h]": self.readout[switches:], "b[l]": self.readout_bias[switches:]}


class GateLayout:
    """Which row of a controller's read-out is which gate."""

    def __init__(self, machine: Machine) -> None:
        pathways = list(enumerate(machine.pathways))
        self.choices = [
            [p for p, pathway in pathways if pathway.target == layer.name]
            for layer in machine.layers
        ]
        plastic = [p for p, pathway in pathways if pathway.plastic]
        self._learning = {p: row for row, p in enumerate(plastic, start=len(pathways))}
        self.size = len(pathways) + len(plastic) + 2

    def greedy(self, logits: Matrix) -> Gates:
        """The likeliest gates."""
        values = logits.tolist()
        recall = tuple(max(rows, key=values.__getitem__) for rows in self.choices)
        learn = tuple(p for p, row in self._learning.items() if values[row] > 0)
        return Gates(recall, learn, hold=values[-2] > 0, halt=values[-1] > 0)

    def opened(self, gates: Gates) -> Matrix:
        """One for each open gate, and zero for the others."""
        rows = np.zeros(self.size)
        rows[[*gates.recall, *(self._learning[p] for p in gates.learn)]] = 1
        rows[-2:] = gates.hold, gates.halt
        return rows
