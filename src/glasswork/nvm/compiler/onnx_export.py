"""A network as an ONNX model: one `Loop` over ticks, with the same operators for every program."""

import json
from typing import Any, NamedTuple

import numpy as np
from onnx import GraphProto, ModelProto, helper

from glasswork.core.errors import InputError
from glasswork.nvm.compiler.compiling import CompiledNetwork
from glasswork.nvm.compiler.digits import spell
from glasswork.nvm.compiler.encoding import TAGS, Kind, whole_number
from glasswork.nvm.compiler.onnx_graph import BOOL, FLOAT, INT, Graph
from glasswork.nvm.compiler.sizing import absent
from glasswork.nvm.language import types
from glasswork.nvm.language.failures import Status
from glasswork.nvm.language.program import tick_limit
from glasswork.nvm.machine import network as net
from glasswork.nvm.machine.network import Network, Sparse

_OPSET, _IR_VERSION = 18, 8
_MARKS = {Kind.OPEN_LIST: "[", Kind.OPEN_TUPLE: "(", Kind.OPEN_TEXT: "<", Kind.CLOSE: ">"}
_tensor = helper.make_tensor_value_info


class Vocabulary(NamedTuple):
    """The tokens. `inputs` has each input token's word, and `outputs` each known (kind, word)."""

    inputs: dict[str, int]
    outputs: dict[tuple[int, int], int]
    output_symbols: list[str]


def to_onnx(compiled: CompiledNetwork, max_ticks: int | None = None, note: str = "") -> ModelProto:
    """The model. Its input is `tokens`, and its outputs are `output`, `status` and `ticks`."""
    network, vocabulary, g = compiled.weights, _vocabulary(compiled), Graph()
    words = [*vocabulary.inputs.values(), absent(compiled.sizes.digits)]
    patterns = net.digit_codes()[np.array([spell(word, network.width) for word in words])]
    tokens = g.Concat("tokens", [len(words) - 1], axis=0)
    feed = g.Gather(g.weight(patterns, "input_patterns"), tokens)

    unused = [network.banks - len(network.constants), *network.constants.shape[1:]]
    banks = g.Concat(g.weight(network.constants, "constants"), g.ConstantOfShape(unused), axis=0)
    start = (
        np.eye(1, len(network.bias))[0],
        g.weight(network.start, "start"),
        net.column_codes()[:1],
        g.SplitToSequence(banks, keepdims=0),
        0,
    )
    limit = max_ticks or tick_limit(compiled.max_length)
    body = _tick(Graph(g), network, feed)
    _, activity, _, _, _, spoken, halted = g.Loop(limit, True, *start, body=body, outputs=7)

    status = _digits(g, g.Gather(activity, network.ports.status))
    status = g.Where(g.Gather(halted, -1), status, int(Status.ENDLESS))
    said = g.Compress(spoken, g.Greater(g.Gather(spoken, 0, axis=1), 0), axis=0)
    output = _output_tokens(g, g.Cast(said, to=INT), vocabulary, network.width)
    g.named(g.Compress(output, g.Expand(g.Equal(status, 0), g.Shape(output))), "output")
    g.named(status, "status")
    g.named(g.Size(halted), "ticks")

    outputs = [_tensor("output", INT, ["m"]), _tensor("status", INT, []), _tensor("ticks", INT, [])]
    graph = g.finished("network", [_tensor("tokens", INT, ["n"])], outputs, outer=True)
    model = helper.make_model(
        graph,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="glasswork",
        doc_string=note,
    )
    metadata = {
        "input_symbols": list(vocabulary.inputs),
        "output_symbols": vocabulary.output_symbols,
        "max_length": compiled.max_length,
        "statuses": [status.name.lower() for status in Status],
    }
    helper.set_model_props(model, {key: json.dumps(value) for key, value in metadata.items()})
    return model


def _tick(g: Graph, network: Network, feed: str) -> GraphProto:
    """The equations at the top of `machine/network.py`. The memory is a sequence of banks."""
    ports, width = network.ports, network.width
    fed = np.arange(ports.input, ports.input + width)[:, None]
    data = np.arange(ports.data, ports.data + width)
    before = g.ScatterND("activity", fed, g.Gather(feed, "read"))

    observe = network.observe
    scores = g.ReduceSum(
        g.Mul(g.Gather(before, observe.columns), g.weight(observe.values, "observe")),
        [1],
        keepdims=0,
    )
    tests = g.ScatterElements(
        np.zeros(len(observe.starts) - 1), observe.rows, scores, reduction="add"
    )
    drive = _affine(g, "units", network.recurrent, network.bias, "recurrent")
    units = g.Mul(g.Add(g.Tanh(g.Add(drive, g.Gather(tests, network.test))), 1.0), 0.5)
    units = g.Round(units)  # The runtime's tanh may stop just short of ±1.
    opened = g.Greater(_affine(g, units, network.readout, network.readout_bias, "readout"), 0.0)

    gates = np.repeat(np.arange(len(network.readout_bias)), np.diff(network.pathway_starts))
    open_pathways = g.Compress(
        g.weight(network.pathways, "pathways"), g.Gather(opened, gates), axis=0
    )
    target, source, matrix = (g.Gather(open_pathways, [k], axis=1) for k in range(3))
    weights = g.Gather(g.weight(network.matrices, "matrices"), g.Squeeze(matrix, [1]))
    recalled = g.Tanh(g.Einsum(g.GatherND(before, source), weights, equation="pi,pij->pj"))
    after = g.ScatterND(before, target, recalled)

    def among(first: int, count: int, step: int = 1) -> tuple[str, str]:
        """Whether any of some gates is open, and which."""
        these = g.Cast(g.Slice(opened, [first], [first + count * step], [0], [step]), to=FLOAT)
        return g.Greater(g.ReduceMax(these, keepdims=0), 0.0), g.ArgMax(these, keepdims=0)

    recalls, recalling = among(net.FIRST_BANK_GATE, network.banks, 2)
    learns, learning = among(net.FIRST_BANK_GATE + 1, network.banks, 2)
    number = g.Where(learns, learning, recalling)
    bank, held = g.SequenceAt("memory", number), g.Gather(before, data)
    found = g.MatMul("column", bank)
    word = g.Where(recalls, g.Reshape(g.Tanh(found), [width, net.NEURONS]), g.Gather(after, data))
    after = g.ScatterND(after, data[:, None], word)
    error = g.Sub(g.Reshape(g.Atanh(held), [1, -1]), found)
    rate = g.Where(learns, net.LEARNING_RATE, 0.0)
    learned = g.Gemm(g.Mul("column", rate), error, bank, transA=1)
    memory = g.SequenceErase(g.SequenceInsert("memory", learned, number), g.Add(number, 1))

    moves, tens = among(net.FIRST_COLUMN_GATE, net.BASE)
    joining = g.Gather(g.weight(network.column_matrices, "column_matrices"), tens)
    column = g.Where(moves, g.Tanh(g.MatMul(g.Gather(before, [ports.address]), joining)), "column")
    read = g.Add("read", g.Cast(g.Gather(opened, net.ADVANCE), to=INT))
    read = g.Min(read, g.Sub(g.Gather(g.Shape(feed), 0), 1))
    halts = g.Gather(opened, net.HALT)
    spoken = _digits(g, g.Gather(after, np.arange(ports.kind, ports.kind + width + 1)))

    def state(*names: str) -> list[Any]:
        shapes = [len(network.bias)], network.start.shape, [1, net.COLUMN_NEURONS]
        return [
            *(_tensor(name, FLOAT, shape) for name, shape in zip(names, shapes, strict=False)),
            helper.make_tensor_sequence_value_info(names[3], FLOAT, network.constants.shape[1:]),
            _tensor(names[4], INT, []),
        ]

    inputs = [_tensor("tick", INT, []), _tensor("running", BOOL, [])]
    outputs = [
        _tensor(g.Not(halts), BOOL, []),
        *state(units, after, column, memory, read),
        _tensor(spoken, INT, [width + 1]),
        _tensor(halts, BOOL, []),
    ]
    return g.finished(
        "tick", inputs + state("units", "activity", "column", "memory", "read"), outputs
    )


def _affine(g: Graph, vector: str, matrix: Sparse, bias: net.Floats, name: str) -> str:
    terms = g.Mul(g.Gather(vector, matrix.rows), g.weight(matrix.values, name))
    return g.ScatterElements(g.weight(bias, f"{name}_bias"), matrix.columns, terms, reduction="add")


def _digits(g: Graph, patterns: str) -> str:
    return g.ArgMax(g.MatMul(patterns, net.digit_codes().T), axis=-1, keepdims=0)


def _output_tokens(g: Graph, said: str, vocabulary: Vocabulary, width: int) -> str:
    """A known word is one token. Any other is a number, and leaves as <, a sign, digits and >."""
    known = np.array([[kind, *spell(word, width)] for kind, word in vocabulary.outputs])
    same = g.ReduceMin(g.Cast(g.Equal(g.Unsqueeze(said, [1]), known), to=INT), [2], keepdims=0)
    token = g.Sub(g.MatMul(same, np.add([*vocabulary.outputs.values()], 1)[:, None]), 1)
    unknown = g.Less(token, 0)

    def place(symbol: str) -> int:
        return len(vocabulary.output_symbols) - 1 - vocabulary.output_symbols[::-1].index(symbol)

    digits = g.Gather(said, np.arange(width - 1, 0, -1), axis=1)
    shown = g.Or(g.Greater(g.CumSum(digits, 1), 0), np.arange(width - 1) == width - 2)
    negative = g.Equal(g.Gather(said, [0], axis=1), int(Kind.NEGATIVE))
    row = g.Concat(
        g.Where(unknown, place("<"), token),
        g.Where(g.And(unknown, negative), place("-"), -1),
        g.Where(g.And(unknown, shown), g.Gather([*map(place, "0123456789")], digits), -1),
        g.Where(unknown, place(">"), -1),
        axis=1,
    )
    flat = g.Reshape(row, [-1])
    return g.Compress(flat, g.Greater(flat, -1))


def _is_plain(kind: types.Type) -> bool:
    """Whether a result needs no tags."""
    sequence = isinstance(kind, types.ListType | types.TupleType | types.RowType)
    return (
        all(map(_is_plain, types.parts(kind))) if sequence else kind in (*types.ATOMS, types.TEXT)
    )


def _vocabulary(compiled: CompiledNetwork) -> Vocabulary:
    """The alphabet comes first among the output's symbols too, and the four marks come last."""
    program, alphabet = compiled.program, compiled.alphabet
    if program.takes_literals:
        raise InputError("a network takes one list, or columns that are all str or all int")
    if program.reads_text:
        if types.INT in program.parameters:
            raise InputError("a network takes columns of one kind: make them all str, or all int")
        inputs = {symbol: compiled.texts[symbol] for symbol in alphabet}
    elif program.item is types.SYMBOL:
        inputs = {symbol: compiled.symbols.words[symbol] for symbol in alphabet}
    else:
        inputs = {symbol: whole_number(program, symbol) for symbol in alphabet}
    words = {(Kind.TEXT, address): text for text, address in compiled.texts.items()}
    words |= {(Kind.TRUTH, int(truth)): str(truth) for truth in (False, True)}
    if not _is_plain(program.result):
        words |= {(Kind.TAG, tag): name for tag, name in enumerate(TAGS)}
    if not program.reads_text:
        atoms = {**program.symbol_constants, **inputs}.items()
        words |= {(Kind.NEGATIVE if w < 0 else Kind.ATOM, abs(w)): s for s, w in atoms}
    symbols = list(dict.fromkeys([*alphabet, *words.values(), *"-0123456789"]))
    places = {symbol: k for k, symbol in enumerate(symbols)}
    outputs = {(int(kind), word): places[symbol] for (kind, word), symbol in words.items()}
    outputs |= {(kind, 0): k for k, kind in enumerate(_MARKS, start=len(symbols))}
    if len(program.parameters) > 1 and program.reads_text:
        inputs[""] = absent(compiled.sizes.digits)  # It ends a column.
    return Vocabulary(inputs, outputs, [*symbols, *_MARKS.values()])
