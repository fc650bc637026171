"""One network in PyTorch, the engine and onnxruntime; and patches, held to CPython."""

import ast
import copy
import json
from collections import Counter, defaultdict
from decimal import Decimal
from itertools import count
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from glasswork import nvm
from glasswork.nvm.compiler.onnx_export import to_onnx
from glasswork.nvm.language import types, values
from glasswork.nvm.language.failures import Status
from glasswork.nvm.machine.gates import RunError
from glasswork.nvm.machine.ticks import HALTED, TICKS
from oracles.cpython import STATUSES

PROGRAMS = Path(__file__).parents[2] / "examples" / "programs"
BOUNDS = (Status.OVERFLOW, Status.MEMORY, Status.ENDLESS)


def text(rng, alphabet, length):
    return "".join(rng.choices(alphabet, k=length))


# For each example: an alphabet, the longest input, and how to draw an input.
EXAMPLES = {
    "merge_sort": (range(100), 4, lambda r: r.choices(range(100), k=4)),
    "reverse": ("abcde", 12, lambda r: r.choices("abcde", k=12)),
    "brackets": ("([a])", 4, lambda r: text(r, "([a])", 4)),
    "caesar": ("axZ ", 3, lambda r: text(r, "axZ ", 3)),
    "edit_distance": ("abc", 4, lambda r: (text(r, "abc", 2), text(r, "abc", 2))),
    "primes": (range(12), 1, lambda r: r.randrange(5, 12)),
    "roman": (range(100), 1, lambda r: r.randrange(1, 100)),
    "rpn": ("123456789+-x", 3, lambda r: [*text(r, "123456789", 2), r.choice("+-x")]),
    "run_length": ("ab", 4, lambda r: text(r, "ab", 4)),
    "word_counts": (["to", "be"], 2, lambda r: r.choices(["to", "be"], k=2)),
    "long_multiplication": ("01", 4, lambda r: (text(r, "01", 2), text(r, "01", 2))),
    "queens": (range(5), 1, lambda r: r.randrange(1, 4)),
    "reformat_date": ("0123-", 6, lambda r: "-".join(text(r, "0123", k) for k in (2, 1, 1))),
    "shortest_path": (
        ["S.", "S#", ".G", "#G"],
        2,
        lambda r: [r.choice(["S.", "S#"]), r.choice([".G", "#G"])],
    ),
}


def example(name):
    """An example's source, and its module."""
    source, (alphabet, length, _) = (PROGRAMS / f"{name}.py").read_text("utf-8"), EXAMPLES[name]
    return source, nvm.compile(source).torch(alphabet=alphabet, max_length=length, max_ticks=5000)


def arguments(net, given):
    several = len(net._environment.compiled.program.parameters) != 1
    return given if several else (given,)


def settled(result):
    """A result, or else the status of a failure."""
    return result.status if isinstance(result, RunError) else result


def in_cpython(tree, net, given, **names):
    exec(compile(tree, "<program>", "exec"), names)
    entry = names[net._environment.compiled.program.function.name]
    try:
        return entry(*copy.deepcopy(arguments(net, given)))
    except Exception as error:
        return STATUSES.get(type(error), Status.VALUE)


class OnEngine:
    """A run of a module's network on the engine."""

    def __init__(self, net, given):
        self.environment, self.given = net._environment, given
        self.network = network = self.environment.compiled
        self.words = network.spell(self.environment.words(given))
        self.state, self.said = network.engine.start(self.words), []

    def until(self, tick):
        self.said += self.network.engine.run(self.state, self.words, tick).tolist()
        return not self.state.counts[HALTED]

    def result(self, max_ticks=100_000):
        self.until(max_ticks)
        try:
            return self.environment.typed(self.given, self.network.conclude(self.state, self.said))
        except RunError as error:
            return error.status


def entering(value, kind, tags):
    """A value as the symbols and numbers that docs/programs.md says an ONNX graph takes."""
    match kind:
        case types.OptionalType(present=present):
            return [""] if value is None else [0, *entering(value, present, tags)]
        case types.UnionType():
            return [
                tags[type(value).__name__],
                *entering(value, values.member_of(value, kind), tags),
            ]
        case types.TupleType(items=items):
            return [s for pair in zip(value, items, strict=True) for s in entering(*pair, tags)]
        case types.DictType():
            return entering(value, kind.keys, tags) + entering(value.values(), kind.values, tags)
        case types.ListType() | types.RowType() | types.SetType():
            [item] = types.parts(kind)
            before = [] if item in types.ATOMS else [0]
            return [*(s for each in value for s in before + entering(each, item, tags)), ""]
        case types.RecordType():
            return [*values.fields(value)]
    return [*value, ""] if kind is types.TEXT else [str(value) if kind is types.SYMBOL else +value]


def leaving(value):
    """The symbols that it gives for a value, with each <...> as one."""
    name = type(value).__name__
    if isinstance(value, list | tuple):
        return ["[" if name == "list" else "(", *(s for v in value for s in leaving(v)), ">"]
    if isinstance(value, set | dict):
        return [name, *leaving([*value.items()] if name == "dict" else sorted(value))]
    return (
        [name, *leaving(values.fields(value))] if type(value) in (float, Decimal) else [str(value)]
    )


class OnOnnx:
    """A module's network in onnxruntime."""

    def __init__(self, net):
        self.net, network = net, net._environment.compiled
        (options := onnxruntime.SessionOptions()).intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(to_onnx(network).SerializeToString(), options)
        metadata = self.session.get_modelmeta().custom_metadata_map
        self.program, self.known = network.program, {k: json.loads(v) for k, v in metadata.items()}

    def __call__(self, given):
        """The symbols or the status, and the ticks."""
        symbols, names = self.known["input_symbols"], self.known["output_symbols"]
        kinds = types.TupleType(tuple(self.program.parameters))
        fed = (
            given
            if self.program.item
            else entering(arguments(self.net, given), kinds, self.known["tags"])
        )
        if None in symbols:
            feed = {"numbers": [s for s in fed if type(s) is int]}
            fed = [None if type(s) is int else s for s in fed]
        else:
            feed, fed = {}, [*map(str, fed[:-1] if fed[-1:] == [""] else fed)]
        feed["tokens"] = [*map(symbols.index, fed)]
        tokens, status, ticks = self.session.run(
            None, {k: np.array(v, "int64") for k, v in feed.items()}
        )
        said, tokens = [], iter(tokens)
        for token in tokens:
            spelled = iter(tokens.__next__, len(names) - 1) if token == len(names) - 2 else [token]
            said.append("".join(names[each] for each in spelled))
        return Status(status) if status else said, ticks

    def wanted(self, result):
        if isinstance(result, Status):
            return result
        if isinstance(result, str) and types.present(self.program.result) is types.TEXT:
            return [*result]
        return leaving(result)[1:-1] if isinstance(result, list) else leaving(result)


def check_agreement(source, net, inputs, in_torch=True):
    """All three give CPython's result in the same number of ticks. Returns those numbers."""
    on_onnx, taken = OnOnnx(net), []
    with torch.no_grad():
        runs = net(inputs) if in_torch else None
    for k, given in enumerate(inputs):
        wanted, run = in_cpython(source, net, given), OnEngine(net, given)
        assert repr(run.result()) == repr(wanted), (given, run.result(), wanted)
        taken.append(int(run.state.counts[TICKS]))
        assert on_onnx(given) == (on_onnx.wanted(wanted), taken[-1]), (given, on_onnx(given))
        if runs:
            assert (repr(settled(runs.outputs[k])), runs.ticks[k]) == (repr(wanted), taken[-1]), (
                given
            )
    return taken


def assigning(source, net, given, line, name, value, visit):
    """What CPython gives with an assignment put in before a line, for one visit."""
    assignment = f"next(visits) == {visit} and ({name} := {value!r})"

    class Insert(ast.NodeTransformer):
        def visit(self, node):
            if not isinstance(node, ast.stmt) or node.lineno != line:
                return self.generic_visit(node)
            if not isinstance(node, ast.While):
                return [*ast.parse(assignment).body, node]
            node.test = ast.parse(f"({assignment}, {ast.unparse(node.test)})[1]").body[0].value
            return node

    return in_cpython(Insert().visit(ast.parse(source)), net, given, visits=count())


def patches(net, given, rng):
    """For each number, symbol and text at each line that a run reaches, a few ways to patch it.

    Each is the row of `variables()`, the copy of the line, the visit, its tick and a value.
    """
    network, run, arrivals = net._environment.compiled, OnEngine(net, given), defaultdict(list)
    for tick in count(1):
        if not run.until(tick):
            break
        state = network.circuit.units[run.state.excited[0]].state
        if mark := network.states[state].mark:
            arrivals[mark[0].line].append((state + 1, tick))
    copies = Counter()
    for row in sorted(net.variables().records(), key=lambda row: row["state"]):
        place, (low, high) = (row["line"], row["variable"]), (row["low"], row["high"])
        copies[place] += 1
        small = range(max(low, -3), min(high, 12) + 1)
        offered = {
            types.describe(types.INT): [
                low,
                high,
                rng.randint(low, high),
                *rng.sample(small, min(len(small), 3)),
            ],
            types.describe(types.TRUTH): [False, True],
            types.describe(types.TEXT): rng.sample([*network.texts], min(len(network.texts), 3)),
        }.get(row["type"], [])
        visits = [each for each in enumerate(arrivals[row["line"]]) if each[1][0] == row["state"]]
        for value in offered if visits else ():
            visit, (_, tick) = rng.choice(visits)
            yield row, copies[place] - 1, visit, tick, value


def check_patches(source, net, given, rng, in_torch):
    """Make every one of `patches` on the engine, and some through `patch` too. Counts outcomes."""
    counts, unpatched, tried = Counter(), OnEngine(net, given).result(), []
    for row, number, visit, tick, value in patches(net, given, rng):
        line, name, run = row["line"], row["variable"], OnEngine(net, given)
        variable = net.variable(name, line, number)
        run.until(tick)
        run.state.activity[variable.layers] = variable.pattern(value).numpy()
        if isinstance(found := run.result(), Status) and found in BOUNDS:
            counts[found.name.lower()] += 1
            continue
        wanted = assigning(source, net, given, line, name, value, visit)
        assert repr(found) == repr(wanted), (given, line, name, value, visit, found, wanted)
        counts["as in CPython"] += 1
        if found != unpatched:
            counts["with another result"] += 1
            tried += [(variable, line, name, value, visit, wanted)] * int(
                run.state.counts[TICKS] < 2000
            )
    lines = Counter((row["line"], row["variable"]) for row in net.variables().records())
    tried = [each for each in tried if lines[each[1:3]] == 1]
    for variable, *_, value, visit, wanted in rng.sample(tried, min(in_torch, len(tried))):
        with variable.patch(value, visit), torch.no_grad():
            assert repr(settled(net([given]).outputs[0])) == repr(wanted), (given, _, value, visit)
        counts["in PyTorch too"] += 1
    return counts
