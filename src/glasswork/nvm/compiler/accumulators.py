"""Bounds for accumulators, from how often a loop can go round.

Intervals cannot tell that `count += 1` stays small, since they know of no relation between `count`
and the loop's own index. But a loop ends before any counter in it that only rises, or only falls,
has gone through its whole range. That bounds the number of additions, and so their sum.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import or_

from glasswork.nvm.compiler.graph import EMPTY, GLOBALS, Node, Range, Word, predecessors, reachable


def accumulator_bounds(nodes: Sequence[Node], given: Mapping[Word, Range]) -> dict[Node, Range]:
    """The range of each addition to a variable that intervals alone let overflow.

    Args:
        nodes: One procedure's nodes, with their ranges.
        given: The ranges of its parameters.
    """
    bounds: dict[Node, Range] = {}
    assignments = _by_target(nodes)
    for name in {node.target for node in nodes if node.line and node.checked and _step(node)}:
        steps = {node: step for node in assignments[name] if (step := _step(node))}
        resets = {*assignments[name]} - steps.keys()
        low, high, _ = reduce(or_, (node.result for node in resets), given.get(name, Range(0, 0)))
        for node, step in steps.items():
            if (rounds := _rounds(node, {*nodes} - resets)) is None:
                break
            low += min(step.low, 0) * rounds
            high += max(step.high, 0) * rounds
        else:
            bounds |= dict.fromkeys(steps, Range(low, high))
    return bounds


def _by_target(nodes: Iterable[Node]) -> dict[str, list[Node]]:
    assignments = defaultdict[str, list[Node]](list)
    for node in nodes:
        if node.target and node.result != EMPTY:
            assignments[node.target].append(node)
    return assignments


def _step(node: Node) -> Range | None:
    """What a node adds to its own target, if that is what it does."""
    if node.target in GLOBALS or node.operands.count(node.target) != 1:
        return None
    if node.action == "sum":
        return node.ranges[node.operands[0] == node.target]
    if node.action == "difference" and node.operands[0] == node.target:
        return Range(-node.ranges[1].high, -node.ranges[1].low)
    return None


def _rounds(node: Node, among: set[Node]) -> int | None:
    """The most times that a path through some nodes can pass one of them, if that is known."""
    ahead = reachable(node, lambda each: among.intersection(each.then))
    if node not in ahead:
        return 1
    loop, counters = reachable(node, predecessors(ahead).__getitem__), []
    for name, assignments in _by_target(loop).items():
        steps = [*map(_step, assignments)]
        if all(s and s.low > 0 for s in steps) or all(s and s.high < 0 for s in steps):
            low, high, _ = reduce(or_, (each.result for each in assignments))
            counters.append((high - low + 1, name, assignments))
    if not counters:
        return None
    count: int
    count, _, assignments = min(counters)
    if node in assignments:
        return count
    between = _rounds(node, loop - {*assignments})
    return between and (count + 1) * between
