"""The cheapest way to spell outputs with pieces and literals, as a shortest path.

A node is a position in each output. An edge is a piece, or a character, that comes next in all of
them. A piece is cheaper if it starts with the same steps as the piece before it, as the fields of
one date do. So each node keeps its best path for each such context.

Nodes are visited nearest first, which is exact. If that takes too long, as it does for very long
outputs, the search goes on from the furthest node instead.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush, nsmallest
from itertools import groupby
from operator import add, attrgetter, itemgetter
from typing import Any, NamedTuple

from glasswork.nvm.synthesis.text.steps import Chain, Fit, Piece, bits_of, joined, literal, term_of
from glasswork.nvm.terms.operations.calendars import WRITE_DATE
from glasswork.nvm.terms.operations.decimals import WRITE_NUMBER
from glasswork.nvm.terms.operations.editing import APPEND, character_bits
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.term import Term

Positions = tuple[int, ...]
_MAX_WORK, _MAX_CONTEXTS, _MAX_PARTS = 300_000, 40, 40
_MAX_ALIKE: dict[Primitive | None, int] = {WRITE_DATE: 60, WRITE_NUMBER: 20}  # Context decides.
REUSE_BITS = 0.5  # For starting with the same steps as the piece before, in place of theirs.
_SPLIT_BITS = 3.0  # For an edge that starts inside a word or a number of the outputs.
_EMPTY_BITS = 6.0  # For a piece that is empty in some example.


class _Path(NamedTuple):
    bits: float
    before: "_Path | None"
    last: Chain | str


class _Edge(NamedTuple):
    """A piece's chain and price, and the bits that each of its contexts saves."""

    chain: Chain
    bits: float
    contexts: list[tuple[Chain, float]]


_Edges = dict[str, dict[tuple[str, ...], list[_Edge]]]
"""By the first character in the first output, and then by the text in every output."""
_Node = dict[tuple[Chain, bool], _Path]
"""The best path for each context, and for whether it ends in a literal."""


class Concatenations:
    """Spells any subset of the outputs with the same pieces. `work` counts the edges tried."""

    def __init__(self, pieces: Iterable[Piece], outputs: Sequence[str]) -> None:
        self.work = 0
        self._outputs = outputs
        self._pieces = sorted(pieces, key=attrgetter("bits"))
        self._occurring = [
            {n for n, piece in enumerate(self._pieces) if _occurs(piece.values[k], output)}
            for k, output in enumerate(outputs)
        ]
        self._savings: dict[Chain, float] = {(): 0.0}

    def cheapest(self, examples: Sequence[int], count: int) -> list[Fit]:
        """The best few fits without conditions for these examples, the cheapest first."""
        outputs = [self._outputs[k] for k in examples]
        edges = self._edges(examples)
        start, goal = (0,) * len(outputs), tuple(map(len, outputs))
        nodes: dict[Positions, _Node] = {start: {((), False): _Path(0, None, "")}}
        for order, work in ((1, _MAX_WORK), (-1, _MAX_WORK // 10)):
            queue, most_work = sorted((order * sum(at), at) for at in nodes), self.work + work
            while queue and queue[0][1] != goal and self.work < most_work:
                _, here = heappop(queue)
                for there, key, path in self._moves(nodes.pop(here), here, edges, outputs):
                    if there not in nodes:
                        nodes[there] = {}
                        heappush(queue, (order * sum(there), there))
                    if key not in nodes[there] or path.bits < nodes[there][key].bits:
                        nodes[there][key] = path
        paths = {id(path): path for path in nodes.get(goal, {}).values()}.values()
        best = nsmallest(count, paths, key=attrgetter("bits"))
        return [fit for fit in map(_fit, best) if fit]

    def _edges(self, examples: Sequence[int]) -> _Edges:
        """The pieces that occur in all of these outputs, without the dearer ones of many alike."""
        edges: _Edges = defaultdict(dict)
        for n in sorted(set.intersection(*(self._occurring[k] for k in examples))):
            chain, bits, values = self._pieces[n]
            texts = tuple([values[k] for k in examples])
            self.work += 1
            alike = edges[texts[0][:1]].setdefault(texts, []) if any(texts) else None
            if alike is not None and len(alike) < _MAX_ALIKE.get(chain[-1].primitive, 2):
                starts = _reusable_starts(chain)
                contexts = [(start, bits_of(start) - REUSE_BITS) for start in starts]
                self._savings.update(contexts)
                bits += _EMPTY_BITS * (not all(texts))
                alike.append(_Edge(chain, bits, [((), 0.0), *contexts]))
        return edges

    def _moves(
        self, node: _Node, here: Positions, edges: _Edges, outputs: Sequence[str]
    ) -> Iterator[tuple[Positions, tuple[Chain, bool], _Path]]:
        """The paths that are one edge longer, each with the node and context that it reaches."""
        ranked = sorted(node.items(), key=lambda entry: entry[1].bits - self._savings[entry[0][0]])
        kept = ranked[:_MAX_CONTEXTS] + [e for e in ranked[_MAX_CONTEXTS:] if not e[0][0]]
        fee = APPEND.bits + _SPLIT_BITS * all(map(_is_inside_word, outputs, here))
        self.work += len(node)

        chars = [output[at : at + 1] for output, at in zip(outputs, here, strict=True)]
        if chars[0] and len(set(chars)) == 1:
            there = tuple(at + 1 for at in here)
            for (context, in_literal), path in kept:
                bits = character_bits(chars[0], path.last if isinstance(path.last, str) else "")
                bits += path.bits + (0 if in_literal else fee)
                yield there, (context, True), _Path(bits, path, chars[0])

        best = {context: path for (context, _), path in reversed(kept)}
        for texts, alike in (edges[""] | edges[chars[0]]).items():
            self.work += 1
            if all(map(str.startswith, outputs, texts, here)):
                there = tuple(map(add, here, map(len, texts)))
                self.work += 3 * len(alike)
                for chain, bits, contexts in alike:
                    ways = [(best[c].bits - saved, best[c]) for c, saved in contexts if c in best]
                    before_bits, before = min(ways, key=itemgetter(0))
                    path = _Path(before_bits + fee + bits, before, chain)
                    for context, _ in contexts:
                        yield there, (context, False), path


def _occurs(text: str | None, output: str) -> bool:
    return text is not None and text in output


def _is_inside_word(output: str, at: int) -> bool:
    pair = output[at - 1 : at + 1] if at else ""
    return len(pair) == 2 and (pair.isdecimal() or (pair.isalpha() and not pair[1].isupper()))


def _reusable_starts(chain: Chain) -> list[Chain]:
    """The starts of a chain that the next may share. A column is one if there are several."""
    return [chain[:length] for length in range(1 if chain[0].bits > 1 else 2, len(chain))]


def _fit(end: _Path) -> Fit | None:
    edges, path = [], end
    while path.before:
        edges.append(path.last)
        path = path.before
    parts: list[Term] = []
    for is_literal, group in groupby(reversed(edges), key=lambda edge: isinstance(edge, str)):
        run: list[Any] = list(group)
        parts += [literal("".join(run))] if is_literal else map(term_of, run)
    return Fit(joined(parts), end.bits) if len(parts) <= _MAX_PARTS else None
