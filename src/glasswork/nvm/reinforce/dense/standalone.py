"""The controller and its neural machine, in plain Python.

The equations are those of Katz, Gupta and Reggia, "Reinforcement-based Program Induction in a
Neural Virtual Machine". Matrices are lists of rows, shaped (to, from).
"""

import math
from typing import Any

Vector = list[float]


def run_network(net: dict[str, Any], symbols: list[str]) -> list[str]:
    """The output for one input, with the likeliest gates opened for as long as the clock runs."""
    if unknown := [symbol for symbol in symbols if symbol not in net["inputs"]]:
        raise ValueError(f"{unknown[0]!r} is not in this network's alphabet")
    fed, clock = [net["inputs"][symbol] for symbol in symbols], net["clock"]
    length = len(fed) - (clock["end_mark"] and fed[-1:] == [0])
    if length > net["max_length"]:
        raise ValueError(f"this network takes at most {net['max_length']} symbols")
    fed = fed[:length] + [0] * clock["end_mark"]
    codes, sources, targets, rho = net["codes"], net["sources"], net["targets"], net["rho"]
    weights = list(net["weights"])
    for p, table in net["rings"].items():  # A head's pathway depends on where the tape closes.
        reached = zip(*(codes[targets[p]][k] for k in table[length]), strict=True)
        columns = [list(column) for column in zip(*weights[p], strict=True)]
        weights[p] = [_times(columns, list(row)) for row in reached]
    layers = [rows[start] for rows, start in zip(codes, net["starts"], strict=True)]
    hidden, read, output = [0.0] * len(net["drive"]), 0, []

    for tick in range(max(clock["pace"] * length + clock["extra"], 1)):
        if read < len(fed):  # Eq. 4
            layers[net["input"]] = codes[net["input"]][fed[read]]
        drive = _times(net["drive"], [*hidden, *(v for layer in layers for v in layer), 1])
        hidden = [max(v, 0) if net["relu"] else math.tanh(v) for v in drive]  # Eq. 6
        logits, before = _times(net["readout"], [*hidden, 1]), layers  # Eq. 7 and 8
        opened = [max(choices, key=logits.__getitem__) for choices in net["choices"]]
        layers = [[*map(math.tanh, _times(weights[p], before[sources[p]]))] for p in opened]
        for gate, p in enumerate(net["plastic"], len(weights)):
            if logits[gate] > 0:  # Eq. 3 and 5
                x, y = before[sources[p]], before[targets[p]]
                y = [v * math.atanh(rho) / rho if net["linear"] else math.atanh(v) for v in y]
                errors = [a - b for a, b in zip(y, _times(weights[p], x), strict=True)]
                weights[p] = [
                    [w + error * v / (len(x) * rho**2) for w, v in zip(row, x, strict=True)]
                    for row, error in zip(weights[p], errors, strict=True)
                ]
        read += logits[-2] <= 0
        said = net["outputs"].get(tuple(v > 0 for v in layers[net["output"]]))
        if said is None or max(map(abs, layers[net["output"]])) <= 1e-3:
            raise ValueError("the pattern in the output layer stands for no symbol")
        if said and (clock["wait"] is None or tick >= length + clock["wait"]):
            output.append(said)
        if logits[-1] > 0:
            break
    return output


def _times(matrix: list[Vector], vector: Vector) -> Vector:
    return [sum(w * v for w, v in zip(row, vector, strict=True)) for row in matrix]
