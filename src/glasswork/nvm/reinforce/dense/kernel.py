"""The neural engine and its greedy controller as one compiled loop, for long inputs.

It takes orthogonal codes and a controller that halts and has no W[h,h]. A layer that recalls from
itself is passed over, as that leaves its pattern as it is. The tests hold it to `NeuralEngine`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswork.core.errors import GlassworkError
from glasswork.core.jit import jit
from glasswork.nvm.machine.neural import Floats
from glasswork.nvm.reinforce.dense.assembly import Assembly, endless

Ints = NDArray[np.int64]
_TICKS_AT_A_TIME = 4096  # For Ctrl-C.
_compiled = jit(fastmath=True, error_model="numpy")


class _Network(NamedTuple):
    """All layers lie in one vector, and the weights of all pathways in another."""

    layers: Ints  # Where each layer starts, and then their end.
    pathways: Ints  # (pathways, 5): target, source, start of its weights, learning gate, keeps.
    watched: Ints  # The neurons that the controller has weights from.
    observe: Floats  # (watched, hidden)
    readout: Floats  # (hidden, gates)
    bias: Floats
    readout_bias: Floats
    rho: float
    input: int
    output: int


def run(assembly: Assembly, symbols: Sequence[str]) -> list[str]:
    """The output for an input that fills the tape."""
    wiring, codes, controller = assembly.wiring, assembly.codes, assembly.controller
    machine, (source, sink) = wiring.machine, assembly.ends
    assert machine.codes == "hadamard" and machine.rule == "paper" and controller.relu
    assert not controller.recurrent.any()
    weights = np.concatenate([matrix.ravel() for matrix in assembly.weights])
    starts = np.cumsum([0, *(matrix.size for matrix in assembly.weights)])[:-1]
    plastic = np.array([pathway.plastic for pathway in machine.pathways])
    gates = plastic * (len(plastic) - 1 + plastic.cumsum())
    keeps = [pathway.keeps for pathway in machine.pathways]
    observe = np.hstack(controller.observe).T
    watched = np.flatnonzero(observe.any(1))
    network = _Network(
        np.cumsum([0, *(rows.shape[1] for rows in codes)]),
        np.column_stack([wiring.targets, wiring.sources, starts, gates, keeps]),
        watched,
        np.ascontiguousarray(observe[watched]),
        controller.readout.T.copy(),
        controller.bias,
        controller.readout_bias,
        machine.rho,
        source,
        sink,
    )
    places = dict(zip(assembly.inputs, assembly.fed, strict=True))
    feed = codes[source][[places[symbol] for symbol in symbols]]
    activity = np.concatenate([rows[k] for rows, k in zip(codes, wiring.starts, strict=True)])
    output, halted, left = [], False, assembly.max_ticks
    while not halted:
        if not left:
            raise endless(assembly.max_ticks)
        spoken = np.empty((min(left, _TICKS_AT_A_TIME), codes[sink].shape[1]), np.float32)
        ticks, halted = _ticks(network, weights, activity, feed, spoken)
        agreement = np.sign(spoken[:ticks]) @ np.sign(codes[sink]).T
        if agreement.max(1).min() < spoken.shape[1]:
            raise GlassworkError(f"the pattern in the layer {machine.output} stands for no symbol")
        output += [str(wiring.values[sink][k]) for k in agreement.argmax(1).tolist()]
        feed, left = feed[ticks:], left - ticks
    return [symbol for symbol in output if symbol]


@_compiled
def _ticks(
    network: _Network, weights: Floats, activity: Floats, feed: Floats, spoken: Floats
) -> tuple[int, bool]:
    """Go on until `spoken` has the output layer of every tick, or until the halt."""
    layers, pathways, watched, observe, readout, bias, readout_bias, rho, _, _ = network
    after, drive, logits = activity.copy(), bias.copy(), readout_bias.copy()
    chosen = np.empty(len(layers) - 1, np.int64)
    for tick in range(len(spoken)):
        for k in range(feed.shape[1] if tick < len(feed) else 0):  # Eq. 4
            activity[layers[network.input] + k] = feed[tick, k]
        _copy(bias, drive)  # Eq. 6
        for k in range(len(watched)):
            _add(activity[watched[k]], observe, k, drive)
        _copy(readout_bias, logits)  # Eq. 7 and 8
        for unit in range(len(drive)):
            if drive[unit] > 0:
                _add(drive[unit], readout, unit, logits)

        chosen[:] = -1
        for p in range(len(pathways)):
            if chosen[pathways[p, 0]] < 0 or logits[p] > logits[chosen[pathways[p, 0]]]:
                chosen[pathways[p, 0]] = p
        _copy(activity, after)
        for p in range(len(pathways)):
            q, r, start, gate = pathways[p, 0], pathways[p, 1], pathways[p, 2], pathways[p, 3]
            recalls, learns = chosen[q] == p and not pathways[p, 4], gate and logits[gate] > 0
            if not (recalls or learns):
                continue
            x = activity[layers[r] : layers[r + 1]]
            for k in range(layers[q + 1] - layers[q]):
                row, total = weights[start + k * len(x) : start + (k + 1) * len(x)], np.float32(0)
                for j in range(len(x)):
                    total += row[j] * x[j]
                if recalls:  # Eq. 2
                    after[layers[q] + k] = np.tanh(total)
                if learns:  # Eq. 3 and 5
                    error = (np.arctanh(activity[layers[q] + k]) - total) / (len(x) * rho**2)
                    for j in range(len(x)):
                        row[j] += np.float32(error) * x[j]
        _copy(after, activity)
        for k in range(spoken.shape[1]):
            spoken[tick, k] = activity[layers[network.output] + k]
        if logits[-1] > 0:
            return tick + 1, True
    return len(spoken), False


@_compiled
def _add(level: float, matrix: Floats, row: int, total: Floats) -> None:
    for k in range(len(total)):
        total[k] += level * matrix[row, k]


@_compiled
def _copy(source: Floats, target: Floats) -> None:
    for k in range(len(source)):
        target[k] = source[k]
