"""A trained controller and its machine as a PyTorch module."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glasswork.core.errors import GlassworkError, InputError, check_limit, quote
from glasswork.nvm.examples.style import as_text
from glasswork.nvm.reinforce.dense.assembly import Assembly, endless


class ControllerModule(nn.Module):
    """Its parameters are the weights of Eq. 2 and of Eq. 6 to 8, each shaped (to, from).

    A pathway that moves a head has no matrix of its own, since that depends on the tape's length.
    Its entry in `pathways` is the factor that the codes of its targets are multiplied by.
    """

    def __init__(self, assembly: Assembly) -> None:
        super().__init__()
        self.assembly, controller = assembly, assembly.controller
        self.observe = nn.ParameterList(map(_parameter, controller.observe))
        self.recurrent, self.bias = map(_parameter, (controller.recurrent, controller.bias))
        self.readout = _parameter(controller.readout)
        self.readout_bias = _parameter(controller.readout_bias)
        self.pathways = nn.ParameterList(map(_parameter, assembly.factors))
        self.codes = nn.ParameterList(map(_parameter, assembly.codes))

    def forward(self, tokens: Tensor) -> Tensor:
        """The output layer's activity after each tick, from indices of symbols."""
        assembly, wiring, (source, sink) = self.assembly, self.assembly.wiring, self.assembly.ends
        machine, clock = wiring.machine, assembly.clock
        if not all(0 <= token < len(assembly.inputs) for token in tokens.tolist()):
            raise InputError(f"a token must be from 0 to {len(assembly.inputs) - 1}")
        fed = [assembly.fed[token] for token in tokens.tolist()]
        marks = bool(clock and clock.end_mark)
        length = len(fed) - (marks and fed[-1:] == [0])
        check_limit("the length of the input", length, assembly.max_length)
        fed, window = fed[:length] + [0] * marks, clock.window(length) if clock else None
        weights = [*self.pathways]
        for p, targets in assembly.rings.items():
            weights[p] = self.codes[wiring.targets[p]][targets[length].tolist()].T @ weights[p]
        activity = [rows[start] for rows, start in zip(self.codes, wiring.starts, strict=True)]
        hidden, read, spoken = torch.zeros_like(self.bias), 0, []
        for _ in range(window.stop if window is not None else assembly.max_ticks):
            if read < len(fed):
                activity[source] = self.codes[source][fed[read]]
            seen = sum(w @ v for w, v in zip(self.observe, activity, strict=True))
            drive = self.recurrent @ hidden + self.bias + seen
            hidden = drive.relu() if assembly.controller.relu else drive.tanh()
            logits = self.readout @ hidden + self.readout_bias
            gates, before = assembly.layout.greedy(logits.detach().cpu().numpy()), activity
            activity = [(weights[p] @ before[wiring.sources[p]]).tanh() for p in gates.recall]
            for p in gates.learn:
                x, y, rho = before[wiring.sources[p]], before[wiring.targets[p]], machine.rho
                wanted = y.atanh() if machine.rule == "paper" else y * math.atanh(rho) / rho
                weights[p] = weights[p] + (wanted - weights[p] @ x).outer(x) / (len(x) * rho**2)
            read += not gates.hold
            spoken.append(activity[sink])
            if gates.halt:
                break
        if window is None and not gates.halt:
            raise endless(assembly.max_ticks)
        return torch.stack(spoken)

    @torch.no_grad()
    def run(self, symbols: Iterable[Any]) -> list[Any]:
        """The output's symbols, from the weights that the module now has."""
        originals: dict[str, Any] = {}
        texts, places = as_text(symbols, originals), [*self.assembly.inputs]
        if unknown := [text for text in texts if text not in places]:
            raise InputError(f"{quote(unknown[0])} is not in this network's alphabet")
        sink = self.assembly.ends[1]
        spoken = self(torch.tensor([*map(places.index, texts)], dtype=torch.int64))
        agreement, said = (spoken.sign() @ self.codes[sink].sign().T).max(1)
        if (agreement < spoken.shape[1]).any() or (spoken.abs().amax(1) <= 1e-3).any():
            raise GlassworkError("the pattern in the output layer stands for no symbol")
        clock, first = self.assembly.clock, 0
        if clock:
            marked = clock.end_mark and bool(texts) and not self.assembly.inputs[texts[-1]]
            first = clock.window(len(texts) - marked).start
        values = (str(self.assembly.wiring.values[sink][k]) for k in said[first:].tolist() if k)
        return [originals.get(value, value) for value in values]


def _parameter(array: np.ndarray) -> nn.Parameter:
    return nn.Parameter(torch.tensor(array, dtype=torch.float32))
