"""Range analysis: the least and the greatest word that each operand can be.

This is abstract interpretation over intervals. It starts from the range of the input's words, and
a test narrows the ranges on each of its branches. Where a loop keeps a range growing, that is
widened to the next of a few thresholds. All of memory has one range, which types then narrow.

If that leaves accumulators which `accumulators.py` can bound, the analysis is made again with those
bounds. A patch could break them, so they are checked as the program runs.
"""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from glasswork.nvm.compiler.accumulators import accumulator_bounds
from glasswork.nvm.compiler.emitting import range_of
from glasswork.nvm.compiler.graph import (
    ARITHMETIC,
    EMPTY,
    GLOBALS,
    NUMBERS,
    ONLY_NONE,
    Liveness,
    Node,
    Procedure,
    Range,
    Word,
    joins,
    reach,
)
from glasswork.nvm.compiler.sizing import Sizes
from glasswork.nvm.language import types
from glasswork.nvm.language.failures import Status

_Held = dict[Word, Range]
_ZERO = Range(0, 0)
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_EXACT_CHANGES = 3  # How often a procedure's parameters or result may grow before they are widened.


class Analysis(NamedTuple):
    """What is left of the `procedures`, None's word, and the ranges in memory and at calls."""

    procedures: list[Procedure]
    none: int
    stored: Range
    at_calls: dict[Node, _Held]


def analyse(procedures: Sequence[Procedure], cells: Sequence[int], sizes: Sizes) -> Analysis:
    """Give each node its ranges, and cut the branches that no run takes.

    None then gets the least word that is above all those that it must be told from.
    """
    analyser = _Analyser(procedures, cells, sizes)
    analyser.settle({})
    bounds = {
        node: rounded
        for procedure, nodes in analyser.nodes.items()
        for node, bound in accumulator_bounds(
            nodes, analyser.entries.get(procedure.start, {})
        ).items()
        if (rounded := _whole_digits(bound, sizes.limit)).high < sizes.limit - 1
    }
    if bounds:
        analyser.settle(bounds)
    left = [procedure for procedure in procedures if procedure.start in analyser.entries]
    nodes = [node for procedure in left for node in analyser.nodes[procedure]]
    for node in nodes:
        analyser.prune(node)
    memory = analyser.shared["memory"]
    rivals = [sizes.inputs.high, memory.high * memory.none]
    for node in nodes:
        for each in (node.result, *node.ranges):
            if each.none:
                rivals += [r.high for r in node.ranges] if node.action == "test" else []
                rivals.append(each.high)
    none = max(0, *rivals) + 1

    def resolved(each: Range) -> Range:
        return Range(min(each.low, none), none) if each.none else each

    for node in nodes:
        node.ranges, node.result = tuple(map(resolved, node.ranges)), resolved(node.result)
        pairs = zip(node.operands, node.ranges, strict=True)
        if node.action != "mark":
            node.operands = tuple(r.low if r.low == r.high else word for word, r in pairs)
    at_calls = {
        node: {name: resolved(each) for name, each in held.items()}
        for node, held in analyser.at_calls.items()
    }
    return Analysis(left, none, resolved(memory), at_calls)


class _Analyser:
    def __init__(self, procedures: Sequence[Procedure], cells: Sequence[int], sizes: Sizes) -> None:
        self.limits = Range(-sizes.limit, sizes.limit - 1)
        self.sizes, self.nodes = sizes, {procedure: procedure.nodes() for procedure in procedures}
        self.order = [node for nodes in self.nodes.values() for node in nodes]
        self.places = {node: k for k, node in enumerate(self.order)}
        self.joins, self.live = joins(self.order), Liveness(self.order)
        reached = reach(self.nodes)
        calls = ((p, node) for p in procedures for node in self.nodes[p] if node.action == "call")
        self.recursive = {node for caller, node in calls if caller in reached[node.detail]}
        self.cells = {0, len(self.order) * bool(self.recursive), *cells}
        words = self.cells.union(*(node.operands for node in self.order))
        self.fixed: dict[Word, Range] = {w: Range(w, w) for w in words if isinstance(w, int)}
        self.fixed |= {sizes.none: ONLY_NONE} | dict.fromkeys(GLOBALS, sizes.addresses)

    def settle(self, bounds: dict[Node, Range]) -> None:
        """Follow every path until no range grows. The results of some nodes have `bounds`."""
        self.bounds, cells = bounds, self.sizes.cells
        self.entries: dict[Node, _Held] = {self.order[0]: {}}
        self.waiting, self.queued = [0], {0}
        self.at_calls: dict[Node, _Held] = {}
        self.taken: dict[Node, list[bool]] = {}
        # Memory and each procedure's result, with the entries whose paths read them.
        self.shared: dict[object, Range] = defaultdict(lambda: EMPTY)
        self.readers: dict[object, set[Node]] = defaultdict(set)
        self.changes: dict[object, int] = defaultdict(int)
        for word in self.cells:
            self.shared["memory"] |= self.fixed[word]
        power = 10 ** len(str(cells))
        highs = (each.high for each in (self.limits, *bounds.values()))
        self.thresholds = sorted({1, 9, cells, power - 1, 10 * power - 1, *highs})
        while self.waiting:
            self.queued.remove(place := heapq.heappop(self.waiting))
            entry = self.order[place]
            paths = [(entry, dict(self.entries[entry]))]
            while paths:
                node, held = paths.pop()
                branches = self._step(node, held, entry)
                self.taken[node] = [each is not None for each in branches]
                for following, each in zip(node.then, branches, strict=False):
                    if each is not None and following in self.joins:
                        self._enter(following, each, self.places[following] <= self.places[node])
                    elif each is not None:
                        paths.append((following, each))

    def prune(self, node: Node) -> None:
        """A test with one outcome goes, and so does whatever comes after a dead end."""
        taken = self.taken.get(node, [])
        if node.action == "call" and taken == [False]:
            node.then, node.result = [Node(node.line, "halt", detail=Status.UNASSIGNED)], _ZERO
        elif node not in self.taken or (node.then and not any(taken)):
            node.skip()
            node.action, node.detail, node.then = "halt", Status.UNASSIGNED, []
        elif node.action == "assume" or not all(taken):
            node.skip()
            node.then = [node.then[taken.index(True)]]

    def _queue(self, entry: Node) -> None:
        if (place := self.places[entry]) not in self.queued:
            self.queued.add(place)
            heapq.heappush(self.waiting, place)

    def _enter(self, node: Node, held: _Held, widens: bool) -> None:
        changed, known = node not in self.entries, self.entries.setdefault(node, {})
        for name in self.live[node]:
            if name in held and held[name] != (old := known.get(name, EMPTY)):
                new = self._widened(old, held[name]) if widens else old | held[name]
                known[name], changed = new, changed or new != old
        if changed:
            self._queue(node)
            self.changes[node] += 1

    def _widened(self, old: Range, more: Range) -> Range:
        low, high, none = old | more
        if old.low <= old.high:
            if low < old.low:
                low = next((-t - 1 for t in (-1, 0, *self.thresholds) if -t - 1 <= low), low)
            if high > old.high:
                high = next((t for t in self.thresholds if t >= high), high)
        return Range(low, high, none)

    def _share(self, key: object, more: Range) -> None:
        old = self.shared[key]
        if (new := old | more) != old:
            self.changes[key] += 1
            self.shared[key] = (
                self._widened(old, new) if self.changes[key] > _EXACT_CHANGES else new
            )
            for entry in self.readers[key]:
                self._queue(entry)

    def _range(self, word: Word, held: _Held) -> Range:
        return self.fixed.get(word) or held.get(word, _ZERO)

    def _narrow(self, word: Word, bounds: Range, held: _Held) -> Range:
        """Note that a word lies within some bounds."""
        held[word] = narrowed = self._range(word, held) & bounds
        return narrowed

    def _step(self, node: Node, held: _Held, entry: Node) -> list[_Held | None]:
        """Follow one node. Returns the ranges on each way out of it that can be taken."""
        action, words, sizes = node.action, node.operands, self.sizes
        ranges = [self._range(word, held) for word in words]
        if action == "test":
            if node.detail not in ("==", "!="):
                ranges = [each & NUMBERS for each in ranges]
            node.ranges = tuple(ranges)
            relations = node.detail, _OPPOSITE[node.detail]
            return [self._branch(words, ranges, relation, dict(held)) for relation in relations]
        result = _ZERO
        if action == "move":
            result = ranges[0]
        elif action in ARITHMETIC:
            ranges = [each & NUMBERS for each in ranges]
            exact = EMPTY if EMPTY in ranges else _calculated(action, ranges[0], ranges[-1])
            result = exact & self.bounds.get(node, self.limits)
            node.checked = exact != result
            if result == EMPTY and exact != EMPTY:
                result = _ZERO  # The check must still run, and fail.
        elif action in ("load", "store"):
            offset = ranges[1].low
            ranges[0] = self._narrow(words[0], Range(-offset, sizes.cells - offset), held)
            if action == "store":
                self._share("memory", ranges[2])
            else:
                self.readers["memory"].add(entry)
                result = self.shared["memory"]
        elif action == "assume":
            ranges[0] = self._narrow(words[0], node.detail, held)
        elif action == "read":
            result = sizes.inputs._replace(none=True)
        elif action == "mark":
            for k, kind in enumerate(node.detail.variables.values()):
                ranges[k] = held[words[k]] = self._patchable(ranges[k], kind)
        elif action == "call":
            callee = node.detail
            given: _Held = dict(zip(callee.parameters, ranges, strict=True))
            self._enter(callee.start, given, self.changes[callee.start] > _EXACT_CHANGES)
            self.readers[callee].add(entry)
            if node in self.recursive:  # The live variables will wait in memory.
                for name in self.live.after(node) - {node.target}:
                    self._share("memory", self._range(name, held))
            self.at_calls[node], result = dict(held), self.shared[callee]
        elif action == "return":
            self._share(node.detail, ranges[0])
        node.ranges, node.result = tuple(ranges), result
        if node.target:
            held[node.target] = result
        return [None if result == EMPTY or EMPTY in ranges else held] * len(node.then)

    def _patchable(self, known: Range, kind: types.Type) -> Range:
        """A user's variable may be given any value of its type that has no more digits."""
        typed = range_of(kind, self.sizes)
        if types.present(kind) is None:
            return known
        if typed.high > self.sizes.limit:
            typed = _whole_digits(known, self.sizes.limit)._replace(none=typed.none)
        return known | typed

    def _branch(
        self, words: Sequence[Word], ranges: Sequence[Range], relation: str, held: _Held
    ) -> _Held | None:
        (left, right), (a, b) = words, ranges
        if relation in (">", ">="):
            (left, right), (a, b) = (right, left), (b, a)
        if relation == "==":
            bounds = b, a
        elif relation == "!=":
            bounds = _without(a, b), _without(b, a)
        else:
            gap = relation in ("<", ">")
            bounds = Range(a.low, b.high - gap), Range(a.low + gap, b.high)
        narrowed = self._narrow(left, bounds[0], held), self._narrow(right, bounds[1], held)
        return None if EMPTY in narrowed else held


def _whole_digits(each: Range, limit: int) -> Range:
    """All the numbers that have no more digits than those of a range, within a limit."""
    low, high, _ = each | _ZERO
    power = min(10 ** len(str(max(high, -low - 1))), limit)
    return Range(-power * (low < 0), power - 1)


def _without(each: Range, other: Range) -> Range:
    """What is left of a range that differs from some word of another."""
    if other == ONLY_NONE:
        return each & NUMBERS
    if other.none or other.low != other.high:
        return each
    low, high = each.low + (each.low == other.low), each.high - (each.high == other.low)
    return Range(low, high, each.none)


def _calculated(action: str, a: Range, b: Range) -> Range:
    match action:
        case "sum":
            return Range(a.low + b.low, a.high + b.high)
        case "difference":
            return Range(a.low - b.high, a.high - b.low)
        case "multiply":
            return Range(10 * a.low, 10 * a.high)
        case "divide":
            return Range(a.low // 10, a.high // 10)
    return Range(a.low % 10, a.high % 10) if a.low // 10 == a.high // 10 else Range(0, 9)
