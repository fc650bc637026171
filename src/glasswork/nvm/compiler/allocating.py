"""Register allocation. A register is a row of layers, with one layer for each decimal digit.

A variable is as wide as its widest use. Variables that are never alive together share a register,
by greedy colouring of the interference graph.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from glasswork.nvm.compiler.digits import size
from glasswork.nvm.compiler.graph import GLOBALS, Liveness, Procedure, reach


class Place(NamedTuple):
    """A variable is in the first `width` layers of a `register`."""

    register: str
    width: int


def allocate(procedures: Sequence[Procedure]) -> dict[str, Place]:
    """A place for each variable that is read."""
    nodes = {procedure: procedure.nodes() for procedure in procedures}
    written = {procedure: {node.target for node in nodes[procedure]} for procedure in procedures}
    reached, widths = reach(nodes), defaultdict[str, int](int)
    rivals, partners = defaultdict[str, set[str]](set), defaultdict[str, list[str]](list)
    for procedure in procedures:
        live = Liveness(nodes[procedure])
        for node in nodes[procedure]:
            for word, each in zip(node.operands, node.ranges, strict=False):
                if isinstance(word, str):
                    widths[word] = max(widths[word], size(each.low, each.high))
            if node.target:
                rivals[node.target] |= live.after(node)
            if node.action == "call":
                inside = [written[each] for each in (node.detail, *reached[node.detail])]
                for name in live.after(node) - {node.target}:
                    rivals[name].update(*inside)
            elif node.action in ("move", "sum", "difference") and node.reads:
                partners[node.target].append(node.reads[0])
                partners[node.reads[0]].append(node.target)

    places = {name: Place(name, widths[name]) for name in GLOBALS if name in widths}
    barred = defaultdict[str, set[str]](lambda: set(GLOBALS))
    for name in sorted(widths.keys() - GLOBALS, key=lambda name: (-widths[name], name)):
        taken = barred[name].union(places[r].register for r in rivals[name] if r in places)
        liked = [places[partner].register for partner in partners[name] if partner in places]
        free = [register for register in liked if register not in taken]
        register = free[0] if free else next(f"r{k}" for k in count() if f"r{k}" not in taken)
        places[name] = Place(register, widths[name])
        for rival in rivals[name]:
            barred[rival].add(register)
    return places
