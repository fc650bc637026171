"""Calls as moves and jumps.

The caller sets the parameters, and leaves the number of its call in a variable that the return
looks at. If the callee may come back to the caller, the live variables wait on a stack in memory.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from glasswork.nvm.compiler.graph import (
    GLOBALS,
    Action,
    Liveness,
    Node,
    Procedure,
    Range,
    Word,
    reach,
)
from glasswork.nvm.compiler.ranges import Analysis
from glasswork.nvm.language.failures import Status


def lower_calls(analysis: Analysis, addresses: Range) -> dict[Procedure, list[Node]]:
    """Rewrite each call and return. Gives each procedure's calls, in order of their numbers."""
    procedures, calls = analysis.procedures, defaultdict[Procedure, list[Node]](list)
    nodes = {each: each.nodes() for each in procedures}
    reached = reach(nodes)
    own = {each: (f"result of {k}", f"caller of {k}") for k, each in enumerate(procedures)}
    sites = [(p, node) for p in procedures for node in nodes[p] if node.action == "call"]
    counts = {each: sum(node.detail is each for _, node in sites) for each in procedures}
    numbers = {each: Range(0, max(count - 1, 0)) for each, count in counts.items()}
    live = {each: Liveness(nodes[each]) for each in procedures if each in reached[each]}
    saved = {
        node: sorted(live[caller].after(node) - {node.target, *GLOBALS} | {own[caller][1]})
        for caller, node in sites
        if caller in reached[node.detail]
    }
    for caller, node in sites:
        callee, steps = node.detail, _Steps(node.line)
        result, number = own[callee]
        held = analysis.at_calls[node] | {own[caller][1]: numbers[caller]}
        kept = [(name, held.get(name, Range(0, 0))) for name in saved.get(node, ())]
        arguments = [*zip(node.operands, node.ranges, strict=True)]
        if kept:
            steps.push(kept, addresses)
            for k, (word, each) in enumerate(arguments):  # One parameter may go to another.
                steps.add("move", waiting := f"argument {k} from {number}", each, (word, each))
                arguments[k] = waiting, each
        for name, (word, each) in zip(callee.parameters, arguments, strict=True):
            steps.add("move", name, each, (word, each))
        steps.add("move", number, numbers[callee], _constant(len(calls[callee])))
        steps.append(Node(node.line, "call", result, (*callee.parameters, number), callee))
        calls[callee].append(steps[-1])
        steps.add("move", node.target, node.result, (result, node.result))
        if kept:
            steps.pop_all(kept, addresses)
        steps.replace(node)
    for procedure in procedures:
        result, number = own[procedure]
        for node in (node for node in nodes[procedure] if node.action == "return"):
            steps = _Steps(node.line)
            if procedure is procedures[0]:
                steps.append(Node(node.line, "halt", detail=Status.HALTED))
            else:
                steps.add("move", result, node.ranges[0], (node.operands[0], node.ranges[0]))
                steps.add("return", "", Range(0, 0), (number, numbers[procedure]))
                steps[-1].operands, steps[-1].detail = (number, result), procedure
            steps.replace(node)
    return calls


def _constant(value: int) -> tuple[Word, Range]:
    return value, Range(value, value)


class _Steps(list[Node]):
    """Nodes that run one after another, in place of one node."""

    def __init__(self, line: int) -> None:
        self.line = line

    def add(self, action: Action, target: str, result: Range, *given: tuple[Word, Range]) -> None:
        words, ranges = zip(*given, strict=True)
        self.append(Node(self.line, action, target, words, ranges=ranges, result=result))

    def push(self, kept: Sequence[tuple[str, Range]], addresses: Range) -> None:
        stack, count = ("stack", addresses), len(kept)
        lowered = Range(-count, addresses.high)
        self.add("difference", "new top", lowered, stack, _constant(count))
        self.add("test", "", lowered, ("new top", lowered), ("heap", addresses))
        self[-1].detail, self[-1].then = ">=", [Node(self.line, "halt", detail=Status.MEMORY)]
        self.add("move", "stack", addresses, ("new top", addresses))
        for offset, variable in enumerate(kept):
            self.add("store", "", addresses, stack, _constant(offset), variable)

    def pop_all(self, kept: Sequence[tuple[str, Range]], addresses: Range) -> None:
        for offset, (name, each) in enumerate(kept):
            self.add("load", name, each, ("stack", addresses), _constant(offset))
        self.add("sum", "stack", addresses, ("stack", addresses), _constant(len(kept)))

    def replace(self, node: Node) -> None:
        for step, following in pairwise(self):
            step.then.insert(0, following)
        self[-1].then = node.then
        node.skip()
        node.then = [self[0]]
