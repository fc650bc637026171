"""Two classic optimisations: local value numbering, and the removal of dead code.

Nothing that is known about a user's variable is carried past the start of a line. So each line
reads its variables from their own neurons, and patching those is the same as assigning them.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from glasswork.nvm.compiler.graph import (
    ARITHMETIC,
    GLOBALS,
    Liveness,
    Node,
    Procedure,
    Word,
    joins,
    reach,
)

_MOST_KNOWN = 16
_Known = dict[tuple[Any, ...], tuple[Any, ...]]
"""For an action with its operands, the word that holds its result. For ("offset", variable), the
word and the constant whose sum that variable is."""


def reuse_values(procedure: Procedure) -> None:
    """Along each path without joins, work nothing out twice, and read a copy's source."""
    nodes = procedure.nodes()
    merges, assignments = joins(nodes), Counter(node.target for node in nodes)
    assignments.update([*procedure.parameters, *GLOBALS])
    entering: dict[Node, _Known] = {}
    for node in nodes:
        known = {} if node in merges else entering.pop(node, {})
        if node.action != "mark":
            _rewrite(node, known)
        known = _after(node, known, temporary=assignments[node.target] == 1)
        for following in node.then:
            entering[following] = known


def _rewrite(node: Node, known: _Known) -> None:
    words: list[Any] = [known.get(("move", word), (word,))[0] for word in node.operands]
    if node.action in ("load", "store") and ("offset", words[0]) in known:
        base, offset = known["offset", words[0]]
        words[:2] = base, offset + words[1]
    node.operands = tuple(words)
    if node.action != "move" and (held := known.get((node.action, *words))):
        node.action, node.operands = "move", held


def _after(node: Node, known: _Known, temporary: bool) -> _Known:
    action, target, words = node.action, node.target, node.operands
    if action in ("test", "assume", "emit", "pass"):
        return known
    changed = set(words) if action == "mark" else {target}
    if action == "call":
        changed.update(GLOBALS)
    kept = {
        key: value
        for key, value in [*known.items()][-_MOST_KNOWN:]
        if changed.isdisjoint(key + value) and not (key[0] == "load" and _may_write(node, key[1:]))
    }
    if action == "store":
        kept["load", *words[:2]] = words[2:]
    elif target not in words:
        if action == "move" and temporary:
            kept["move", target] = words
        elif action == "sum" and isinstance(words[1], int):
            kept["offset", target] = words
        elif action == "load" or action in ARITHMETIC:
            kept[action, *words] = (target,)
    return kept


def _may_write(node: Node, address: tuple[Word, ...]) -> bool:
    if node.action != "store":
        return node.action == "call"
    return node.operands[0] != address[0] or node.operands[1] == address[1]


def drop_dead_code(procedures: Sequence[Procedure]) -> None:
    """Leave out the operations and the parameters whose values are never used."""
    graphs = {procedure: procedure.nodes() for procedure in procedures}
    reached, used = reach(graphs), dict[Procedure, list[bool]]()
    for procedure in sorted(procedures, key=lambda each: len(reached[each] | {each})):
        nodes = graphs[procedure]
        for node in nodes:
            if node.action == "call" and node.detail in used:
                kept = [k for k, is_used in enumerate(used[node.detail]) if is_used]
                node.operands = tuple(node.operands[k] for k in kept)
                node.ranges = tuple(node.ranges[k] for k in kept)
        live = Liveness(nodes, drops_dead=True)
        for node in [node for node in nodes if live.is_dead(node)]:
            node.skip()
        if procedure not in reached[procedure]:
            used[procedure] = [name in live[procedure.start] for name in procedure.parameters]
            procedure.parameters = [p for p in procedure.parameters if p in live[procedure.start]]
