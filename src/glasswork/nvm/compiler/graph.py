"""The compiler's intermediate form: each procedure as a control-flow graph of simple operations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import Any, Literal, NamedTuple, TypeVar

import attrs

T = TypeVar("T")
Word = str | int
"""A variable's name, or a constant."""
Action = Literal[
    "pass", "move", "sum", "difference", "multiply", "divide", "remainder", "load", "store",
    "read", "emit", "test", "assume", "mark", "call", "return", "halt",
]  # fmt: skip
ARITHMETIC = ("sum", "difference", "multiply", "divide", "remainder")
PURE = ("move", "load", *ARITHMETIC)
GLOBALS = ("heap", "stack")
"""The variables that all procedures share: the two ends of the free memory."""


class Range(NamedTuple):
    """The whole numbers from `low` to `high`, and perhaps None as well."""

    low: Any
    high: Any
    none: bool = False

    def __or__(self, other: "Range") -> "Range":
        if other.is_within(self):
            return self
        return Range(min(self.low, other.low), max(self.high, other.high), self.none or other.none)

    def __and__(self, other: "Range") -> "Range":
        if self.is_within(other):
            return self
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Range(*((low, high) if low <= high else EMPTY[:2]), self.none and other.none)

    def is_within(self, other: "Range") -> bool:
        """Whether the other has all that this one has."""
        return other.low <= self.low and self.high <= other.high and self.none <= other.none


EMPTY, ONLY_NONE, NUMBERS = Range(inf, -inf), Range(inf, -inf, True), Range(-inf, inf)


@attrs.define(eq=False)
class Node:
    """One operation. It belongs to a `line` of the user's text, or to none if that is 0.

    | Action | Operands | Detail |
    |---|---|---|
    | move, sum, difference | One or two words | |
    | multiply, divide, remainder | A word, to be taken with ten | |
    | load, store | An address, a constant offset, and the word to store | |
    | read, emit | For emit, a kind and a word | |
    | test | Two words. It goes to the first of `then` if they are related. | The relation |
    | assume | A variable | A `Range` that its type puts it in |
    | mark | The variables that a trace shows | The `SourceLine` |
    | call, return | The arguments; the result | The `Procedure` |
    | halt | | The `Status` |

    Range analysis fills in the operands' `ranges` and the `result`. A `checked` one may overflow.
    """

    line: int = 0
    action: Action = "pass"
    target: str = ""
    operands: tuple[Word, ...] = ()
    detail: Any = None
    then: list["Node"] = attrs.Factory(list)
    ranges: tuple[Range, ...] = ()
    result: Range = EMPTY
    checked: bool = False

    @property
    def reads(self) -> list[str]:
        """The variables among the operands."""
        return [word for word in self.operands if isinstance(word, str)]

    def skip(self) -> None:
        """Do nothing here."""
        self.action, self.target, self.operands, self.ranges = "pass", "", (), ()


@attrs.define(eq=False)
class Procedure:
    """A function that is called, where most are inlined. Its variables are its own."""

    name: str
    parameters: Sequence[str]
    start: Node = attrs.Factory(Node)

    def nodes(self) -> list[Node]:
        """The nodes in reverse postorder. Those that do nothing are taken out on the way."""
        order, seen = [], {self.start}
        waiting = [(self.start, _successors(self.start))]
        while waiting:
            for following in waiting[-1][1]:
                if following not in seen:
                    seen.add(following)
                    waiting.append((following, _successors(following)))
                    break
            else:
                order.append(waiting.pop()[0])
        return order[::-1]


def _successors(node: Node) -> Iterator[Node]:
    for following in node.then:
        if following.action == "pass":
            node.then = [*map(working, node.then)]
            break
    return iter(node.then)


def working(step: Any) -> Any:
    """The first step from this one on that does something."""
    passed = set()
    while step.action == "pass" and step not in passed:  # A loop may be empty.
        passed.add(step)
        step = step.then[0]
    return step


def joins(nodes: Iterable[Any]) -> set[Any]:
    """The nodes that more than one edge leads to."""
    entries = Counter(following for node in nodes for following in node.then)
    return {node for node, count in entries.items() if count > 1}


def predecessors(nodes: Iterable[Node]) -> dict[Node, list[Node]]:
    """For any node, those of these that lead to it."""
    before = defaultdict[Node, list[Node]](list)
    for node in nodes:
        for following in node.then:
            before[following].append(node)
    return before


class Liveness(dict[Node, frozenset[str]]):
    """Before each node, the variables whose values may still matter."""

    def __init__(self, nodes: Sequence[Node], drops_dead: bool = False) -> None:
        """With `drops_dead`, an operation whose result is never used keeps nothing alive."""
        super().__init__(dict.fromkeys(nodes, frozenset()))
        before, stale, reads = predecessors(nodes), {*nodes}, {n: n.reads for n in nodes}
        while stale:
            for node in filter(stale.__contains__, reversed(nodes)):
                stale.remove(node)
                live = self.after(node)
                if node.target in live or not (drops_dead and self.is_dead(node)):
                    live = live - {node.target} if node.target in live else live
                    live = live if live.issuperset(reads[node]) else live.union(reads[node])
                if len(live) > len(self[node]):
                    self[node] = live
                    stale.update(before[node])

    def after(self, node: Node) -> frozenset[str]:
        """The variables that are alive once a node has run."""
        if len(node.then) == 1:
            return self[node.then[0]]
        return frozenset().union(*map(self.__getitem__, node.then))

    def is_dead(self, node: Node) -> bool:
        """Whether a node can be left out."""
        needed = node.checked or node.target in GLOBALS or node.action not in PURE
        return not needed and node.target not in self.after(node)


def reach(nodes: Mapping[Procedure, Iterable[Node]]) -> dict[Procedure, set[Procedure]]:
    """For each procedure, all that may run before it returns."""
    callees = {p: {node.detail for node in nodes[p] if node.action == "call"} for p in nodes}
    return {procedure: reachable(procedure, callees.__getitem__) for procedure in nodes}


def reachable(start: T, following: Callable[[T], Iterable[T]]) -> set[T]:
    """All that one or more edges of a graph lead to."""
    found, waiting = set[T](), [start]
    while waiting:
        more = {*following(waiting.pop())} - found
        found |= more
        waiting += more
    return found
