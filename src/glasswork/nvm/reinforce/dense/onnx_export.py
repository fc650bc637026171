"""A trained controller and its machine as an ONNX model, which is run like a program's."""

import math

import numpy as np
from onnx import GraphProto, ModelProto

from glasswork.nvm.compiler.onnx_graph import BOOL, FLOAT, INT, Graph, tensor
from glasswork.nvm.language.failures import Status
from glasswork.nvm.reinforce.dense.assembly import Assembly


def to_onnx(assembly: Assembly, note: str = "") -> ModelProto:
    """The model. Its input is `tokens`, and its outputs are `output`, `status` and `ticks`."""
    g, wiring, (source, sink) = Graph(), assembly.wiring, assembly.ends
    valid = g.And(g.GreaterOrEqual("tokens", 0), g.Less("tokens", len(assembly.inputs)))
    fed = g.Gather(assembly.fed, g.Where(valid, "tokens", 0))
    length = count = g.Size(fed)
    first_scored, limit = 0, assembly.max_ticks
    if clock := assembly.clock:
        if clock.end_mark:  # The input may end with it already.
            last = g.Gather(g.Concat([-1], fed, axis=0), -1)
            length = g.Sub(length, g.Cast(g.Equal(last, 0), to=INT))
        count = g.Add(length, int(clock.end_mark))
        limit = g.Max(g.Add(g.Mul(length, clock.pace), clock.extra), 1)
        first_scored = first_scored if clock.wait is None else g.Add(length, clock.wait)
    refused = g.Or(g.Greater(length, assembly.max_length), g.any(g.Not(valid)))
    feed = g.Gather(g.weight(assembly.codes[source], "input_patterns"), g.Concat(fed, [0], axis=0))

    weights = [g.weight(matrix, f"pathway_{p}") for p, matrix in enumerate(assembly.factors)]
    for p, targets in assembly.rings.items():
        row = g.Gather(targets, g.Min(length, assembly.max_length))
        reached = g.Gather(assembly.codes[wiring.targets[p]], row)
        weights[p] = g.MatMul(g.Transpose(reached), weights[p])

    plastic = [p for p, pathway in enumerate(wiring.machine.pathways) if pathway.plastic]
    activity = [rows[start] for rows, start in zip(assembly.codes, wiring.starts, strict=True)]
    start = 0, np.zeros_like(assembly.controller.bias), *activity, *(weights[p] for p in plastic)
    body = _tick(Graph(g), assembly, weights, plastic, feed, count)
    limit = g.Where(refused, 1, limit)
    *_, spoken, halted = g.Loop(limit, True, *start, body=body, outputs=len(start) + 2)

    signs = np.sign(assembly.codes[sink]).T
    agreement = g.MatMul(g.Sign(spoken), signs)
    unclear = g.Less(g.ReduceMax(agreement, [1], keepdims=0), len(signs) - 0.5)
    unclear = g.Or(unclear, g.Less(g.ReduceMax(g.Abs(spoken), [1], keepdims=0), 1e-3))
    status = g.Where(g.Gather(halted, -1), 0, 0 if clock else int(Status.ENDLESS))
    status = g.Where(g.any(unclear), int(Status.DAMAGED), status)
    status = g.Where(refused, int(Status.INPUT), status)
    said = g.ArgMax(agreement, axis=1, keepdims=0)
    scored = g.GreaterOrEqual(g.Range(0, g.Size(said), 1), first_scored)
    counts = g.And(g.And(scored, g.Greater(said, 0)), g.Equal(status, 0))
    output = g.Compress(g.Sub(said, 1), counts)
    metadata = {
        "input_symbols": list(assembly.inputs),
        "output_symbols": list(wiring.values[sink][1:]),
        "max_length": assembly.max_length,
    }
    return g.model(["tokens"], output, status, g.Size(halted), metadata, note)


def _tick(
    g: Graph, assembly: Assembly, fixed: list[str], plastic: list[int], feed: str, count: str
) -> GraphProto:
    """Eq. 2 to 8, with the likeliest gates. `feed` has `count` patterns for the input layer."""
    wiring, controller, machine = assembly.wiring, assembly.controller, assembly.wiring.machine
    layers, memories = [f"v_{q}" for q in range(len(machine.layers))], [f"W_{p}" for p in plastic]
    weights = [f"W_{p}" if p in plastic else name for p, name in enumerate(fixed)]
    before, (source, sink) = list(layers), assembly.ends
    arriving = g.Gather(feed, g.Min("read", g.Sub(g.Gather(g.Shape(feed), 0), 1)))
    before[source] = g.Where(g.Less("read", count), arriving, layers[source])

    seen = [(w, v) for w, v in zip(controller.observe, before, strict=True) if w.any()]
    drives = (g.MatMul(w, v) for w, v in [(controller.recurrent, "h"), *seen])
    drive = g.Sum(g.weight(controller.bias, "bias"), *drives)
    hidden = g.Relu(drive) if controller.relu else g.Tanh(drive)
    logits = g.Add(
        g.MatMul(g.weight(controller.readout, "readout"), hidden), controller.readout_bias
    )

    recalled = [g.MatMul(weights[p], before[r]) for p, r in enumerate(wiring.sources)]
    after = []
    for choices in assembly.layout.choices:
        offered = g.Concat(*(g.Unsqueeze(recalled[p], [0]) for p in choices), axis=0)
        after.append(g.Tanh(g.Gather(offered, g.ArgMax(g.Gather(logits, choices), keepdims=0))))

    learned = []
    for gate, p in enumerate(plastic, len(machine.pathways)):
        x, y = before[wiring.sources[p]], before[wiring.targets[p]]
        gain = math.atanh(machine.rho) / machine.rho
        wanted = g.Atanh(y) if machine.rule == "paper" else g.Mul(y, gain)
        error = g.Div(g.Sub(wanted, recalled[p]), assembly.weights[p].shape[1] * machine.rho**2)
        changed = g.Add(weights[p], g.Mul(g.Unsqueeze(error, [1]), x))
        learned.append(g.Where(g.Greater(g.Gather(logits, gate), 0.0), changed, weights[p]))

    holds, halts = (g.Greater(g.Gather(logits, gate), 0.0) for gate in (-2, -1))
    read = g.Add("read", g.Cast(g.Not(holds), to=INT))
    shapes = [
        controller.bias.shape,
        *(rows.shape[1:] for rows in assembly.codes),
        *(assembly.weights[p].shape for p in plastic),
    ]
    inputs = [tensor("read", INT, [])]
    inputs += map(tensor, ["h", *layers, *memories], [FLOAT] * len(shapes), shapes)
    outputs = [tensor(read, INT, [])]
    outputs += map(tensor, [hidden, *after, *learned], [FLOAT] * len(shapes), shapes)
    outputs += [tensor(g.Identity(after[sink]), FLOAT, shapes[1 + sink]), tensor(halts, BOOL, [])]
    return g.tick(inputs, g.Not(halts), outputs)
