"""A machine and its examples in the kernel's form, and the way back from a genome to a program."""

from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from glasswork.core.errors import check_limit
from glasswork.nvm.learners.found import Episode
from glasswork.nvm.learners.search.kernel import layout as at
from glasswork.nvm.learners.search.kernel.layout import BIT, Ints, Space, pack
from glasswork.nvm.learners.search.vocabulary import Vocabulary
from glasswork.nvm.machine.description import MAX_UNITS, Machine, Pathway
from glasswork.nvm.machine.maps import Scope, initial_map
from glasswork.nvm.programs.program import SIGNS, Program, Rule, Test
from glasswork.nvm.symbols import BLANK, Value, alphabet_of, integer, order_of

_COUNTING_RANGE = 128  # Numbers between those of the examples get codes, up to this size.


class Problem:
    """Builds the `space` that the kernel searches."""

    def __init__(self, machine: Machine, episodes: Sequence[Episode]) -> None:
        self.machine, self.episodes = machine, episodes
        inputs, outputs = [e.input for e in episodes], [e.output for e in episodes]
        seen = {symbol for sequence in (*inputs, *outputs) for symbol in sequence}
        self.vocabulary, self.order = Vocabulary.of(machine, inputs, outputs), order_of(seen)
        self.ring = alphabet_of(seen, self.order)
        self.symbols = alphabet_of([*seen, *self._other_symbols()], self.order)
        check_limit("the number of distinct symbols", len(seen), MAX_UNITS - 1)
        self.codes = {symbol: code for code, symbol in enumerate(self.symbols)}
        self.lengths = sorted({len(sequence) for sequence in inputs})
        self.stride = self.lengths[-1] + 1

        self._blocks, self._end = [np.arange(2 * at.MIDDLE)], 2 * at.MIDDLE  # Offset k recalls k.
        self._by_length: list[Pathway] = []
        self._tapes = [self.codes[symbol] for e in episodes for symbol in (BLANK, *e.input)]
        self.meanings: list[Pathway | Test | None] = [None]
        self._catalogue = [(at.ALWAYS, 0, 0)]
        self.space = self._build()

    def program(self, genome: Ints, tables: np.ndarray) -> Program:
        """The program that a genome and its learned tables stand for, untidied."""
        start = int(genome[at.ENTRY, 0, at.GOTO])
        numbers = {state: (state - start) % at.STATES for state in range(at.STATES)}
        states = []
        for state in sorted(numbers, key=numbers.__getitem__):
            count = 1 + int(np.argmax(genome[state, :, at.TEST] == at.ALWAYS))
            states.append(tuple(self._rule(row, numbers, tables) for row in genome[state, :count]))
        return Program(self.machine, tuple(states), self.order, self.ring[1:])

    def needs(self, *names: str) -> int:
        """A bit for each of these layers, and for those that they rest on."""
        mask, waiting = 0, list(names)
        for name in waiting:
            if not mask >> self.machine.index[name] & 1:
                mask |= 1 << self.machine.index[name]
                waiting.append(self.machine.rest[name].source)
        return mask

    def _rule(self, row: Ints, numbers: dict[int, int], tables: np.ndarray) -> Rule:
        test = self.meanings[row[at.TEST] >> at.NUMBER_SHIFT]
        moves = []
        for gate in row[at.GATES :]:
            if isinstance(move := self.meanings[gate >> at.NUMBER_SHIFT], Pathway):
                if move.is_family:
                    entries = tables[(gate & at.OFFSET_MASK) - self.space.learned[0] :]
                    pairs = [(s, self.symbols[entries[self.codes[s]]]) for s in self.ring[1:]]
                    move = attrs.evolve(move, pairs=pairs)
                moves.append(move)
        plastic = [str(p.name) for p in self.machine.pathways if p.plastic]
        writes = row[at.WRITES] & self.space.learnable
        return Rule(
            test if isinstance(test, Test) else None,
            tuple(moves),
            numbers.get(row[at.GOTO], 0),
            tuple(name for k, name in enumerate(plastic) if writes >> k & 1),
            hold=bool(row[at.HOLD]),
            halt=bool(row[at.GOTO] == at.HALT),
        )

    def _other_symbols(self) -> list[str]:
        """What the machine can make that the examples may not show."""
        machine = self.machine
        symbols = [layer.start for layer in machine.layers]
        for pathway in machine.pathways:
            symbols += [symbol for pair in pathway.pairs or () for symbol in pair]
            if pathway.map == "constant" and pathway.value is not None:
                symbols.append(str(pathway.value))
        small = [n for s in (*self.ring, *symbols) if abs(n := integer(s) or 0) < _COUNTING_RANGE]
        top = max(*small, self.vocabulary.longest, 10) + 2
        return symbols + [str(number) for number in range(min(small) - 2, top + 1)]

    def _build(self) -> Space:
        machine, size = self.machine, len(self.symbols)
        learned = [p for p in machine.pathways if p.is_family and p.map == "table"]
        identity = [self.codes[s] if s in self.ring else at.UNDEFINED for s in self.symbols]
        first = self._end
        self._offsets = {pathway: self._allocate(identity) for pathway in learned}
        stream_at = -1 if machine.loads_input else self._allocate(self._tapes)
        gates = {name: list(self.vocabulary.gates(name)) for name in machine.index}
        for pathway in (*machine.pathways, *(p for found in gates.values() for p, _ in found)):
            if not pathway.is_family and pathway not in self._offsets:
                self._offsets[pathway] = self._place(pathway)
        parities = {kind: self._allocate(self._parities(kind)) for kind in (False, True)}
        targets = [self.codes[s] for e in self.episodes for s in (*e.output, BLANK)]
        targets_at = self._allocate(targets)
        tables_at = {}
        for length in self.lengths:
            tables_at[length] = self._end
            for pathway in self._by_length:
                self._allocate(self._table(pathway, length))

        emits = (0, 0)
        for name, found in gates.items():
            start = len(self._catalogue)
            for pathway, bits in found:
                self._enter(pathway, self._gate(pathway), bits, pathway.source, name)
            emits = (start, len(self._catalogue)) if name == machine.output else emits
        for test, bits in self.vocabulary.tests():
            self._enter(test, self._test(test, parities), bits, *test.layers)

        examples, tape_at = [], 0
        for e in self.episodes:
            shape = len(e.input), tables_at[len(e.input)], targets_at, len(e.output)
            examples.append((tape_at, *shape, e.ticks, e.first_scored))
            tape_at, targets_at = tape_at + len(e.input) + 1, targets_at + len(e.output) + 1
        clocked = any(e.ticks for e in self.episodes)
        plastic = [p for p in machine.pathways if p.plastic]
        check_limit("the number of plastic pathways", len(plastic), 32)
        cells = [layer.name for layer in machine.layers if layer.cell]
        mirrors = {
            p.target: self._gate(p) | row << at.NUMBER_SHIFT
            for row, p in enumerate(plastic)
            if p.name not in machine.learnable
        }
        return Space(
            arena=np.concatenate(self._blocks).astype(np.uint16),
            examples=np.array(examples),
            starts=np.array([self._start(name) for name in machine.index]),
            layer_sizes=np.array([round(BIT * self.vocabulary.layer_bits(q)) for q in machine.index]),
            rests=np.array([self._rest(name) for name in machine.index]),
            restless=self._mask(q for q, p in machine.rest.items() if not p.keeps and q not in cells),
            unread=self._mask([machine.output] if machine.can_wait else []),
            cells=self._mask(cells),
            mirrors=np.array([mirrors.get(name, 0) for name in machine.index]),
            memories=np.array([self._memory(p) for p in plastic], np.int64).reshape(-1, 3),
            learnable=sum(1 << k for k, p in enumerate(plastic) if p.name in machine.learnable),
            catalogue=np.array(self._catalogue),
            emits=emits,
            learned=(first, first + size * len(learned)),
            entry_size=round(BIT * (self.vocabulary.symbol_bits + 1)),
            input_layer=machine.index[machine.input],
            output_layer=machine.index[machine.output],
            stream_at=stream_at,
            rules=at.RULES if machine.can_wait and not clocked else 2,
            can_hold=machine.hold and not (clocked or machine.loads_input),
            can_halt=not clocked,
        )

    def _mask(self, names: Iterable[str]) -> int:
        return sum(1 << self.machine.index[name] for name in names)

    def _allocate(self, entries: Sequence[int]) -> int:
        self._blocks.append(np.array(entries, np.uint16))
        self._end += len(entries)
        return self._end - len(entries)

    def _base(self, pathway: Pathway) -> int:
        machine = self.machine
        if pathway == machine.rest[pathway.target] and machine.layer(pathway.target).load:
            return at.BY_EXAMPLE
        positional = any(map(machine.holds_positions, (pathway.source, pathway.target)))
        return at.BY_LENGTH if positional and not pathway.keeps else at.ZERO

    def _place(self, pathway: Pathway) -> int:
        """Make room for a pathway's table, and return its offset from its base."""
        if self._base(pathway) == at.BY_EXAMPLE:
            return self._allocate(self._tapes)
        if self._base(pathway) == at.BY_LENGTH:
            self._by_length.append(pathway)
            return sum(map(self._width, self._by_length[:-1]))
        if pathway.map == "same" and not pathway.plastic:
            return 0
        return self._allocate(self._table(pathway, 0))

    def _width(self, pathway: Pathway) -> int:
        if pathway.map in ("blank", "constant", "last") and not pathway.plastic:
            return 1
        return self.stride if self.machine.holds_positions(pathway.source) else len(self.symbols)

    def _table(self, pathway: Pathway, length: int) -> list[int]:
        recall, width = (
            initial_map(self.machine, pathway, Scope(length, self.ring)),
            self._width(pathway),
        )
        keys = range(length + 1) if self.machine.holds_positions(pathway.source) else self.symbols
        entries = [self._code(recall(key)) for key in keys[:width]]
        return entries + [at.UNDEFINED] * (width - len(entries))

    def _code(self, value: Value | None) -> int:
        return value if isinstance(value, int) else self.codes.get(value, at.UNDEFINED)  # type: ignore[arg-type]

    def _parities(self, positional: bool) -> list[int]:
        values = range(self.stride) if positional else self.symbols
        return [at.MIDDLE + Test("", "is even").sign(value, None, self.order) for value in values]

    def _gate(self, pathway: Pathway) -> int:
        source = self.machine.index[pathway.source] if self._width(pathway) > 1 else at.ZERO
        source = self.machine.index[pathway.source] if pathway.plastic else source
        return pack(self._offsets[pathway], source, self._base(pathway))

    def _test(self, test: Test, parities: dict[bool, int]) -> int:
        index, signs = self.machine.index, sum(1 << sign + 1 for sign in SIGNS[test.relation])
        if test.right is not None:
            return pack(at.MIDDLE, index[test.left], index.get(test.right, at.LENGTH), signs)
        if test.value is not None:
            return pack(at.MIDDLE - self._code(test.value), index[test.left], at.ZERO, signs)
        parity = parities[self.machine.holds_positions(test.left)]
        return pack(parity, index[test.left], at.ZERO, signs)

    def _enter(self, meaning: Pathway | Test, packed: int, bits: float, *layers: str) -> None:
        number = len(self._catalogue) << at.NUMBER_SHIFT
        tables = (isinstance(meaning, Pathway) and meaning.is_family) << at.TABLES
        self._catalogue.append((packed | number, round(BIT * bits), self.needs(*layers) | tables))
        self.meanings.append(meaning)

    def _start(self, name: str) -> int:
        """A layer's first value, or -1 for a head that loading leaves on the first symbol."""
        machine = self.machine
        if any(layer.load and machine.rest[layer.name].source == name for layer in machine.layers):
            return -1
        return self._code(machine.layer(name).first_value)

    def _rest(self, name: str) -> int:
        if self.machine.layer(name).cell:
            return pack(0, self.machine.index[name], at.ZERO)
        return self._gate(self.machine.rest[name])

    def _memory(self, pathway: Pathway) -> tuple[int, int, int]:
        entries = 0 if self.machine.holds_positions(pathway.source) else len(self.symbols)
        return self._gate(pathway), self.machine.index[pathway.target], entries
