"""A network as an ONNX model: one `Loop` over ticks, with the same operators for every program."""

from typing import Any, NamedTuple

import numpy as np
from onnx import GraphProto, ModelProto, helper

from glasswork.nvm.compiler.compiling import CompiledNetwork, takes
from glasswork.nvm.compiler.digits import spell
from glasswork.nvm.compiler.encoding import TAGS, Kind, whole_number
from glasswork.nvm.compiler.onnx_graph import FLOAT, INT, Graph, tensor
from glasswork.nvm.language import types
from glasswork.nvm.language.failures import Refusal, Status
from glasswork.nvm.language.program import tick_limit
from glasswork.nvm.machine import network as net
from glasswork.nvm.machine.network import Network, Sparse

_PAGE = 10  # Banks in one tensor. A tick copies the tensor that it learns in.
_HALTED, _DAMAGED = 1, 2
_MARKS = {Kind.OPEN_LIST: "[", Kind.OPEN_TUPLE: "(", Kind.OPEN_TEXT: "<", Kind.CLOSE: ">"}


class Vocabulary(NamedTuple):
    """The tokens. `inputs` has each input token's word, and `outputs` each known (kind, word).

    The input None stands for the next of the graph's `numbers`.
    """

    inputs: dict[str | None, int]
    outputs: dict[tuple[int, int], int]
    output_symbols: list[str]


def to_onnx(compiled: CompiledNetwork, max_ticks: int | None = None, note: str = "") -> ModelProto:
    """The model. Its input is `tokens`, and its outputs are `output`, `status` and `ticks`."""
    network, vocabulary, g = compiled.weights, _vocabulary(compiled), Graph()
    feed, refused = _feed(g, compiled, vocabulary)
    pages = -(-network.banks // _PAGE)
    unused = [pages * _PAGE - len(network.constants), *network.constants.shape[1:]]
    banks = g.Concat(g.weight(network.constants, "constants"), g.ConstantOfShape(unused), axis=0)
    memory = g.SplitToSequence(banks, _PAGE)
    start = np.eye(1, len(network.bias))[0], g.weight(network.start, "start"), memory, 0
    limit = g.Where(refused, 1, max_ticks or tick_limit(compiled.max_length))
    body = _tick(Graph(g), network, feed)
    _, activity, _, read, spoken, ends = g.Loop(limit, True, *start, body=body, outputs=6)

    halted, damaged = (g.Equal(g.Gather(ends, -1), end) for end in (_HALTED, _DAMAGED))
    status = _digits(g, g.Gather(activity, network.ports.status))
    status = g.Where(halted, status, g.Where(damaged, int(Status.DAMAGED), int(Status.ENDLESS)))
    unread = g.Sub(g.Size("tokens"), read)  # The last end mark may be left out.
    misread = g.And(g.Equal(status, 0), g.Or(g.Greater(unread, 0), g.Less(unread, -1)))
    status = g.Squeeze(g.Where(g.Or(refused, misread), int(Status.INPUT), status))
    said = g.Compress(spoken, g.Greater(g.Gather(spoken, 0, axis=1), -1), axis=0)
    output = _output_tokens(g, said, vocabulary, len(network.ports.output))
    output = g.Compress(output, g.Expand(g.Equal(status, 0), g.Shape(output)))

    kinds = types.inside(*compiled.program.parameters)
    unions = (kind for kind in kinds if isinstance(kind, types.UnionType))
    metadata = {
        "input_symbols": list(vocabulary.inputs),
        "output_symbols": vocabulary.output_symbols,
        "max_length": compiled.max_length,
        "tags": {types.class_name(m): types.tag(m) for kind in unions for m in kind.members},
    }
    inputs = ["tokens", "numbers"] if None in vocabulary.inputs else ["tokens"]
    return g.model(inputs, output, status, g.Size(ends), metadata, note)


def _feed(g: Graph, compiled: CompiledNetwork, vocabulary: Vocabulary) -> tuple[str, str]:
    """The patterns of the input's words and of its end mark, and whether the input is refused."""
    digits = compiled.spell([*vocabulary.inputs.values(), compiled.sizes.none]).astype(int)
    count, width, program = len(vocabulary.inputs), digits.shape[1], compiled.program
    unknown = g.Or(g.Less("tokens", 0), g.GreaterOrEqual("tokens", count))
    words = g.Gather(g.weight(digits, "input_digits"), g.Where(unknown, 0, "tokens"))
    longest = compiled.max_length + len(program.parameters) * (not program.item)
    refused = g.Or(g.any(unknown), g.Greater(g.Size("tokens"), longest))
    if None in vocabulary.inputs:
        low, high = (max(min(bound, 10**18 - 1), -(10**18)) for bound in compiled.sizes.inputs[:2])
        is_number = g.Equal("tokens", count - 1)
        places = g.CumSum(g.Cast(is_number, to=INT), 0)
        refused = g.Or(refused, g.any(g.Or(g.Less("numbers", low), g.Greater("numbers", high))))
        refused = g.Or(refused, g.Not(g.Equal(g.count(is_number), g.Size("numbers"))))
        numbers = g.Gather(g.Concat([0], "numbers", axis=0), g.Min(places, g.Size("numbers")))
        numbers, powers = g.Unsqueeze(numbers, [1]), [10 ** min(k, 18) for k in range(width)]
        spelled = g.Mod(g.Div(g.Sub(numbers, g.Mod(numbers, powers)), powers), net.BASE)
        words = g.Where(g.Unsqueeze(is_number, [1]), spelled, words)
    return g.Gather(net.digit_codes(), g.Concat(words, digits[-1:], axis=0)), refused


def _tick(g: Graph, network: Network, feed: str) -> GraphProto:
    """The equations at the top of `machine/network.py`. The memory is a sequence of pages."""
    ports, observe = network.ports, network.observe
    word = g.Gather(feed, g.Min("read", g.Sub(g.Gather(g.Shape(feed), 0), 1)))
    before = g.ScatterND("activity", np.array(ports.input)[:, None], word)

    seen = g.Mul(g.Gather(before, observe.sources), g.weight(observe.values, "observe"))
    drive = _affine(g, "units", network.recurrent, network.bias, "recurrent")
    drive = g.ScatterElements(
        drive, observe.targets, g.ReduceSum(seen, [1], keepdims=0), reduction="add"
    )
    units = g.Mul(g.Add(g.Tanh(drive), 1.0), 0.5)
    opened = g.Greater(_affine(g, units, network.readout, network.readout_bias, "readout"), 0.0)

    is_open = g.And(*(g.Gather(opened, network.pathways[:, k]) for k in (3, 4)))
    rows = g.Compress(g.weight(network.pathways[:, :3], "pathways"), is_open, axis=0)
    target, source, matrix = (g.Gather(rows, [k], axis=1) for k in range(3))
    weights = g.GatherND(g.weight(network.matrices, "matrices"), matrix)
    recalled = g.Squeeze(g.MatMul(g.Unsqueeze(g.GatherND(before, source), [1]), weights), [1])
    drive = g.ScatterND(g.MatMul(before, network.matrices[0]), target, recalled)

    number = g.weight(0)
    for gates in network.selectors[::-1]:
        digit = g.ArgMax(g.Cast(g.Gather(opened, gates[gates >= 0]), to=FLOAT), keepdims=0)
        number = g.Add(g.Mul(number, net.BASE), digit)
    number = g.Min(number, network.banks - 1)
    page, row = g.Div(number, _PAGE), g.Mod(number, _PAGE)
    banks, x = g.SequenceAt("memory", page), g.Gather(before, ports.address[:1])
    bank, data = g.Gather(banks, row), np.array(ports.data)
    found = g.MatMul(x, bank)
    word = g.Where(
        g.Gather(opened, net.RECALL), g.Reshape(found, [-1, net.NEURONS]), g.Gather(drive, data)
    )
    after = g.Tanh(g.ScatterND(drive, data[:, None], word))
    error = g.Sub(g.Mul(g.Reshape(g.Gather(before, data), [1, -1]), net.DRIVE), found)
    rate = g.Where(g.Gather(opened, net.LEARN), net.LEARNING_RATE, 0.0)
    bank = g.Gemm(g.Mul(x, rate), error, bank, transA=1)
    banks = g.ScatterND(banks, g.Reshape(row, [1]), bank)
    memory = g.SequenceErase(g.SequenceInsert("memory", banks, page), g.Add(page, 1))

    read = g.Add("read", g.Cast(g.Gather(opened, net.ADVANCE), to=INT))
    spoken = _digits(g, g.Gather(after, [*ports.kind, *ports.output]))
    spoken = g.Where(g.Gather(opened, net.EMIT), spoken, -1)
    overlaps = g.ReduceMax(g.MatMul(after, net.digit_codes().T * net.LEARNING_RATE), [1])
    sound = g.Greater(g.ReduceMin(overlaps, keepdims=0), net.LEAST_OVERLAP)
    end = g.Where(sound, g.Where(g.Gather(opened, net.HALT), _HALTED, 0), _DAMAGED)

    def state(units: str, activity: str, memory: str, read: str) -> list[Any]:
        page = [_PAGE, *network.constants.shape[1:]]
        return [
            tensor(units, FLOAT, [len(network.bias)]),
            tensor(activity, FLOAT, network.start.shape),
            helper.make_tensor_sequence_value_info(memory, FLOAT, page),
            tensor(read, INT, []),
        ]

    given = [tensor(spoken, INT, [1 + len(ports.output)]), tensor(end, INT, [])]
    following = state(units, after, memory, read) + given
    return g.tick(state("units", "activity", "memory", "read"), g.Equal(end, 0), following)


def _affine(g: Graph, vector: str, matrix: Sparse, bias: net.Floats, name: str) -> str:
    terms = g.Mul(g.Gather(vector, matrix.sources), g.weight(matrix.values, name))
    return g.ScatterElements(g.weight(bias, f"{name}_bias"), matrix.targets, terms, reduction="add")


def _digits(g: Graph, patterns: str) -> str:
    return g.ArgMax(g.MatMul(patterns, net.digit_codes().T), axis=-1, keepdims=0)


def _output_tokens(g: Graph, said: str, vocabulary: Vocabulary, width: int) -> str:
    """A known word is one token. Any other is a number, and leaves as <, a sign, digits and >."""
    outputs = {pair: token for pair, token in vocabulary.outputs.items() if pair[1] < 10**width}
    known = np.array([[kind, *spell(word, width)] for kind, word in outputs])
    same = g.ReduceMin(g.Cast(g.Equal(g.Unsqueeze(said, [1]), known), to=INT), [2], keepdims=0)
    token = g.Sub(g.MatMul(same, np.add([*outputs.values()], 1)[:, None]), 1)
    unknown = g.Less(token, 0)

    def place(symbol: str) -> int:
        return len(vocabulary.output_symbols) - 1 - vocabulary.output_symbols[::-1].index(symbol)

    digits = g.Gather(said, np.arange(width, 0, -1), axis=1)
    shown = g.Or(g.Greater(g.CumSum(digits, 1), 0), np.arange(width) == width - 1)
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
    any_values = program.takes_literals or (program.reads_text and takes(program, types.INT))
    if program.reads_text and takes(program, types.SYMBOL):
        cause = "beside a text, this needs the type of the list's items, as in x: list[str]"
        raise Refusal(program.function.lineno, cause)
    inputs: dict[Any, int] = {}
    if program.reads_text:
        inputs = {symbol: compiled.texts[symbol] for symbol in alphabet}
    elif takes(program, types.SYMBOL):
        inputs = {symbol: compiled.symbols.words[symbol] for symbol in alphabet}
    elif not any_values:
        inputs = {symbol: whole_number(program, symbol) for symbol in alphabet}
    words = {(Kind.TEXT, address): text for text, address in compiled.texts.items()}
    words |= {(Kind.TRUTH, int(truth)): str(truth) for truth in (False, True)}
    if program.prints or not _is_plain(program.result):
        words |= {(Kind.TAG, tag): name for tag, name in enumerate(TAGS)}
    if not program.reads_text:
        for symbol, word in {**program.symbol_constants, **inputs}.items():
            words[Kind.NEGATIVE if word < 0 else Kind.SYMBOL, abs(word)] = symbol
            if word >= 0 and symbol == str(word):  # A symbol's rank is not that number.
                words[Kind.ATOM, word] = symbol
    symbols = list(dict.fromkeys([*inputs, *words.values(), *"-0123456789"]))
    places = {symbol: k for k, symbol in enumerate(symbols)}
    outputs = {(int(kind), word): places[symbol] for (kind, word), symbol in words.items()}
    outputs |= {(kind, 0): k for k, kind in enumerate(_MARKS, start=len(symbols))}
    if any_values or (len(program.parameters) > 1 and program.reads_text):
        inputs[""] = compiled.sizes.none  # The end mark.
    if any_values:
        inputs[None] = 0
    return Vocabulary(inputs, outputs, [*symbols, *_MARKS.values()])
