"""Deterministic finite automata with outputs, of Moore's kind and of Mealy's."""

import math
from collections.abc import Hashable, Iterable, Sequence

import attrs

from glasswork.nvm.examples.pairs import Word
from glasswork.nvm.terms.library import Library


@attrs.frozen
class Automaton:
    """A complete automaton that starts in state 0.

    Args:
        symbols: The input alphabet.
        moves: `moves[s][k]` is the state that follows state `s` on `symbols[k]`.
        outputs: In a Moore machine, `outputs[s]` is the answer to an input that ends in state `s`.
            In a Mealy machine, `outputs[s][k]` is what it writes on leaving `s` by `symbols[k]`.
        mealy: Which of the two it is.

    Examples:
        >>> parity = Automaton(("a",), ((1,), (0,)), (("even",), ("odd",)))
        >>> parity.run("aaa")
        ('odd',)
    """

    symbols: Word
    moves: tuple[tuple[int, ...], ...]
    outputs: tuple[Word, ...]
    mealy: bool = False

    def run(self, word: Iterable[str]) -> Word:
        """The output for a word over the alphabet."""
        state, written = 0, []
        for column in map(self.symbols.index, word):
            if self.mealy:
                written.append(self.outputs[state][column])
            state = self.moves[state][column]
        return tuple(written) if self.mealy else self.outputs[state]

    def bits(self) -> float:
        """The price of its tables: the number of states, every transition and every output."""
        count, targets = len(self.moves), [target for row in self.moves for target in row]
        labels: Sequence[Hashable] = self.outputs
        if self.mealy:
            labels = [symbol for row in self.outputs for symbol in row]
        size, kinds = 2 * math.log2(count) + 2, max(len(set(labels)), 2)
        return size + Library.table_bits(targets, count) + Library.table_bits(labels, kinds)

    def minimal(self) -> "Automaton":
        """The smallest equivalent automaton, with its states in breadth-first order."""
        blocks, finer = list[int](), _numbered(self.outputs)
        while finer != blocks:  # Moore's partition refinement.
            blocks = finer
            finer = _numbered(
                [(blocks[s], *(blocks[t] for t in row)) for s, row in enumerate(self.moves)]
            )
        kept, numbers = [0], {blocks[0]: 0}
        for state in kept:
            for target in self.moves[state]:
                if blocks[target] not in numbers:
                    numbers[blocks[target]] = len(kept)
                    kept.append(target)
        moves = tuple(tuple(numbers[blocks[t]] for t in self.moves[state]) for state in kept)
        return attrs.evolve(self, moves=moves, outputs=tuple(self.outputs[s] for s in kept))

    def edges(self) -> dict[tuple[int, int], list[str]]:
        """The labels between each two states: `symbol`, or `symbol/output` in a Mealy machine."""
        labels: dict[tuple[int, int], list[str]] = {}
        for state, row in enumerate(self.moves):
            for column, target in enumerate(row):
                written = f"/{self.outputs[state][column]}" if self.mealy else ""
                labels.setdefault((state, target), []).append(self.symbols[column] + written)
        return labels


def _numbered(keys: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]
