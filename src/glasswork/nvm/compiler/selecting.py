"""Instruction selection: from the graph's operations to the few that the machine has.

Two registers are special. Memory is a plastic pathway from `address` to `data`, and the adder adds
`data` to `address`. Everything else is a move between any two registers, which may add a small
constant or shift the digits on the way.
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, Literal, NamedTuple

import attrs

from glasswork.nvm.compiler.allocating import Place
from glasswork.nvm.compiler.digits import Value, size
from glasswork.nvm.compiler.graph import Node, Procedure, Range, Word, working
from glasswork.nvm.compiler.ranges import Analysis
from glasswork.nvm.compiler.sizing import Sizes
from glasswork.nvm.language.failures import Status
from glasswork.nvm.machine.network import BASE

SMALL = 1000
"""A move adds constants below this. The adder takes the others."""
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Move(NamedTuple):
    """Write `width` digits of the source plus `amount`, or of that `shift` of it by ten."""

    source: Value
    width: int
    amount: int = 0
    shift: str = ""


@attrs.define(eq=False)
class Op:
    """One operation of the machine, which `reads` and `writes` some registers.

    | Action | Detail |
    |---|---|
    | move | A `Move` into the one register that it writes |
    | recall, learn, advance, emit | |
    | add | The sign and the number of digits. It leaves the carries in `data`. |
    | within | A value, and the bounds within which it goes to the first of `then` |
    | compare | Two values, and whether it asks for equality rather than for "less" |
    | switch | The value that numbers one of `then` |
    | mark | The `SourceLine`, and the values that it shows |
    | halt | The `Status` |
    """

    line: int = 0
    action: Literal[
        "pass", "call", "move", "recall", "learn", "advance", "emit", "add",
        "within", "compare", "switch", "mark", "halt",
    ] = "pass"  # fmt: skip
    detail: Any = None
    reads: frozenset[str] = frozenset()
    writes: frozenset[str] = frozenset()
    then: list["Op"] = attrs.Factory(list)


class Code(NamedTuple):
    """All the operations from the first on, and the digits of the registers that are special."""

    ops: Sequence[Op]
    widths: dict[str, int]


def select(
    analysis: Analysis,
    calls: Mapping[Procedure, Sequence[Node]],
    places: Mapping[str, Place],
    sizes: Sizes,
) -> Code:
    """The operations of the whole program, as one graph."""
    nodes = [node for procedure in analysis.procedures for node in procedure.nodes()]
    said = max((node.ranges[1].high for node in nodes if node.action == "emit"), default=0)
    widths = {
        "address": size(0, sizes.cells - 1),
        "data": size(*analysis.stored[:2]),
        "input": size(sizes.inputs.low, analysis.none),
        "kind": 1,
        "output": size(0, said),
    }
    selector = _Selector({node: Op() for node in nodes}, calls, places, widths)
    for node in nodes:
        selector.translate(node)
    ops, seen = [selector.firsts[nodes[0]]], set[Op]()
    for op in ops:
        op.then = [*map(working, op.then)]
        ops += (fresh := [each for each in dict.fromkeys(op.then) if each not in seen])
        seen.update(fresh)
    return Code(ops, widths)


@attrs.define
class _Selector:
    firsts: Mapping[Node, Op]
    calls: Mapping[Procedure, Sequence[Node]]
    places: Mapping[str, Place]
    widths: Mapping[str, int]
    last: Op = attrs.Factory(Op)
    tail: Op = attrs.Factory(Op)
    line: int = 0

    def translate(self, node: Node) -> None:
        self.last = self.tail = self.firsts[node]
        self.line, widths = node.line, self.widths
        values = [self._value(*pair) for pair in zip(node.operands, node.ranges, strict=False)]
        then = [self.firsts[following] for following in node.then]
        match node.action:
            case "move":
                self._assign(node, values[0])
            case "sum" | "difference":
                self._sum(node, values[0], 1 if node.action == "sum" else -1, values[1])
            case "multiply" | "divide" | "remainder":
                if node.checked:
                    self._check(values[0], node.result.low // BASE, node.result.high // BASE)
                self._assign(node, values[0], shift=node.action)
            case "load":
                self._move("address", Move(values[0], widths["address"], values[1].low))
                self._write("recall", None, ["address", "memory"], ["data"])
                self._assign(node, Value("data", *node.result[:2], widths["data"]))
            case "store":
                self._move("address", Move(values[0], widths["address"], values[1].low))
                self._move("data", Move(values[2], widths["data"]))
                self._write("learn", None, ["address", "data"], ["memory"])
            case "read":
                self._assign(node, Value("input", *node.result[:2], widths["input"]))
                self._write("advance", None, ["input"], ["input"])
            case "emit":
                for register, value in zip(("kind", "output"), values, strict=True):
                    self._move(register, Move(value, widths[register]))
                self._write("emit", None, ["kind", "output"], ["kind", "output"])
            case "test":
                then = self._test(values[0], node.detail, values[1], then)
            case "mark":
                self._write("mark", (node.detail, values), [value.register for value in values])
            case "call":
                self._write("call")
                then = [self.firsts[node.detail.start]]
            case "return":
                self._write("switch", values[0], [values[0].register])
                then = [self.firsts[call.then[0]] for call in self.calls[node.detail]]
            case "halt":
                self._write("halt", node.detail)
        self.last.then = then

    def _value(self, word: Word, known: Range) -> Value:
        if isinstance(word, int):
            return Value.constant(word)
        register, width = self.places[word]
        return Value(register, known.low, known.high, width)

    def _write(
        self, action: Any, detail: Any = None, reads: Sequence[str] = (), writes: Sequence[str] = ()
    ) -> Op:
        self.last = op = self.tail
        self.tail = Op()
        op.line, op.action, op.detail, op.then = self.line, action, detail, [self.tail]
        op.reads, op.writes = frozenset(reads) - {""}, frozenset(writes)
        return op

    def _move(self, register: str, move: Move) -> None:
        if not is_idle(register, move):
            self._write("move", move, [move.source.register], [register])

    def _assign(self, node: Node, source: Value, amount: int = 0, shift: str = "") -> None:
        if node.target in self.places:
            register, width = self.places[node.target]
            self._move(register, Move(source, width, amount, shift))

    def _check(self, value: Value, low: int, high: int) -> None:
        """Stop with an overflow unless a value is within some bounds."""
        op = self._write("within", (value, low, high), [value.register])
        op.then.append(Op(self.line, "halt", Status.OVERFLOW))
        self._write("pass")

    def _sum(self, node: Node, a: Value, sign: int, b: Value) -> None:
        if sign == 1 and not a.register:
            a, b = b, a
        if not b.register and (abs(b.low) < SMALL or not a.register):
            if node.checked:
                self._check(a, node.result.low - sign * b.low, node.result.high - sign * b.low)
            self._assign(node, a, sign * b.low)
            return
        ends = sorted([sign * b.low, sign * b.high])
        low, high = a.low + ends[0], a.high + ends[1]
        width = size(low, high)
        if not node.checked and node.target in self.places:
            width = min(width, self.places[node.target].width)
        width = max(width, self.widths["address"])
        self._move("address", Move(a, width))
        self._move("data", Move(b, width))
        add = self._write("add", (sign, width), ["address", "data"], ["address", "data"])
        carries = Value("data", 0, BASE**width - 1, width)
        self._write("within", (carries, 0, 0), ["data"]).then.append(add)
        self._write("pass")
        if node.checked:
            self._check(Value("address", low, high, width), *node.result[:2])
            low, high = node.result[:2]
        self._assign(node, Value("address", low, high, width))

    def _test(self, a: Value, relation: str, b: Value, then: list[Op]) -> list[Op]:
        if not a.register or (b.register and relation in (">", "<=")):
            a, relation, b = b, _MIRRORED[relation], a
        if b.register:
            self._write("compare", (a, b, relation in ("==", "!=")), [a.register, b.register])
            return then if relation in ("==", "<") else then[::-1]
        low = {"<": -inf, "<=": -inf, ">": b.low + 1}.get(relation, b.low)
        high = {">": inf, ">=": inf, "<": b.low - 1}.get(relation, b.low)
        self._write("within", (a, low, high), [a.register])
        return then[::-1] if relation == "!=" else then


def is_idle(register: str, move: Move) -> bool:
    """Whether a move would leave a register as it is."""
    source = move.source
    return source.register == register and source.held >= move.width and move[2:] == (0, "")
