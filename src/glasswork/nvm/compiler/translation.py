"""A state-and-rule program of symbols and tapes, rewritten in the subset of Python.

That is its export, and its way into the compiler, which spells out numbers but has no notion of a
blank, a ring of positions or an order of words. The library's `symbols.py` supplies those.
"""

import keyword
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glasswork.nvm.language.names import FUNCTIONS
from glasswork.nvm.language.program import DIGITS, PythonProgram
from glasswork.nvm.language.sources import library
from glasswork.nvm.machine import map_kinds
from glasswork.nvm.machine.description import Pathway
from glasswork.nvm.rules.program import LAST, Program, Rule, Test

_ARITHMETIC_DIGITS = 31  # A symbol spells a whole number of up to 30 digits.
_OWN_NAMES = ("x", "n", "output", "state", "read", "ring", "tick", "program", "symbol", "s")


class Timetable(NamedTuple):
    """For a program that never halts: n symbols get `pace n + extra` ticks, as in training.

    Outputs count from tick `n + wait`. The symbol `blank` stands for the blank in the input.
    """

    blank: str
    end_mark: bool
    pace: int
    extra: int
    wait: int | None


def translate(program: Program, timetable: Timetable | None = None) -> PythonProgram:
    """A function from a list of symbols to a list of symbols that does what the program does."""
    translator = _Translator(program, timetable)
    calculates = any(p.kind.takes in ("number", "layer") for p in translator.symbol_pathways)
    return PythonProgram(translator.text(), _ARITHMETIC_DIGITS if calculates else DIGITS)


class _Translator:
    def __init__(self, program: Program, timetable: Timetable | None) -> None:
        self.program, self.machine, self.timetable = program, program.machine, timetable
        self.live = program.layers()
        self.cells = [name for name in self.machine.cells if name in self.live]
        self.pathways = [p for p in program.pathways() if p.target in self.live]
        self.symbol_pathways = [p for p in self.pathways if not self._is_head(p.target)]
        self.names: dict[object, str] = {}
        self.streams = self.machine.input in self.live and not self.machine.loads_input
        output, tests = self.machine.output, (rule.test for rule in program.rules() if rule.test)
        # An output that nothing reads goes straight to the list.
        self.keeps_output = any(p.depends_on(output) for p in self.pathways)
        self.keeps_output |= any(output in test.layers for test in tests)

    def text(self) -> str:
        tables = [
            f"{self._name(p)} = {dict((('', ''), *p.pairs))!r}\n"
            for p in self.pathways
            if p.pairs is not None
        ]
        body = [*self._start(), *self._loop()]
        function = "\n".join(["def program(x: list[str]) -> list[str]:", *_indented(body)])
        return "\n\n".join(filter(None, ["".join(tables), function])) + "\n"

    def _name(self, thing: str | Pathway, suffix: str = "") -> str:
        """The variable for a layer, or for a pathway's entries."""
        if (thing, suffix) not in self.names:
            name = re.sub(
                r"\W+", "_", f"{thing if isinstance(thing, str) else thing.name}{suffix}"
            ).strip("_")
            taken = (*_OWN_NAMES, *FUNCTIONS, *library(), *self.names.values())
            while not name.isidentifier() or keyword.iskeyword(name) or name in taken:
                name = f"_{name}" if name[:1].isdigit() else f"{name}_"
            self.names[thing, suffix] = name
        return self.names[thing, suffix]

    def _is_head(self, name: str) -> bool:
        return self.machine.holds_positions(name)

    def _start(self) -> Iterator[str]:
        machine, timetable = self.machine, self.timetable
        if timetable:
            yield f'x = ["" if str(s) == {timetable.blank!r} else s for s in x]'
            if timetable.end_mark:
                yield 'x = x if x[-1:] == [""] else x + [""]'
        yield "n, output = len(x), []"
        if any(p.kind.needs_alphabet for p in self.pathways):
            key = ", key=numeric_key" * (self.program.order == "numeric")
            yield f"ring = sorted(unique({['', *self.program.symbols]!r} + x){key})"
        loaded = {machine.rest[layer.name]: layer for layer in machine.layers if layer.load}
        for memory in (p for p in self.pathways if p.plastic):
            entries = f"[{loaded[memory].start!r}] + x" if memory in loaded else "{}"
            if self._is_head(memory.source) and memory not in loaded:
                entries = f"[{self._initial(memory, 'read')} for read in range(n + 1)]"
            yield f"{self._memory(memory)} = {entries}"
        for name in self.live:
            start = repr(machine.layer(name).first_value)
            if any(tape.source == name for tape in loaded):
                start = "min(n, 1)"
            if name in self.cells:
                start = self._recall(machine.rest[name])
            if name != machine.output or self.keeps_output:
                yield f"{self._name(name)} = {start}"
        yield from ["read = 0"] * self.streams + ["state = 1"] * (len(self.program.states) > 1)

    def _loop(self) -> Iterator[str]:
        body = self._states(range(len(self.program.states)))
        if self.streams:
            body = ["if read < n:", f"    {self._name(self.machine.input)} = x[read]", *body]
        if not (timetable := self.timetable):
            yield from ["while True:", *_indented(body)]
            return
        length = "(n - 1)" if timetable.end_mark else "n"
        if timetable.wait is not None:
            body = [f"if tick <= {length} + {timetable.wait}:", "    output = []", *body]
        yield f"for tick in range(max({timetable.pace} * {length} + {timetable.extra}, 1)):"
        yield from [*_indented(body), "return output"]

    def _states(self, numbers: range) -> list[str]:
        """Halve the states until one is left, so that any is reached in a few tests."""
        if len(numbers) == 1:
            *tested, last = self.program.states[numbers[0]]
            lines = []
            for rule in tested:
                body = [*self._rule(rule, numbers[0]), *["continue"] * (not rule.halt)]
                lines += [f"if {self._test(rule.test)}:", *_indented(body)] if rule.test else []
            return lines + (list(self._rule(last, numbers[0])) or ["pass"])
        low, high = numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]
        test = f"state == {low[0] + 1}" if len(low) == 1 else f"state <= {low[-1] + 1}"
        return [
            f"if {test}:",
            *_indented(self._states(low)),
            "else:",
            *_indented(self._states(high)),
        ]

    def _rule(self, rule: Rule, state: int) -> Iterator[str]:
        machine = self.machine
        stores = [move for move in rule.moves if move.target in self.cells]
        yield from _at_once([(self._name(m.target), self._recall(m)) for m in stores])
        moves = {name: machine.rest[name] for name in self.live if name not in self.cells}
        moves |= {move.target: move for move in rule.moves if move.target in moves}
        emit = moves[machine.output] if self.keeps_output else moves.pop(machine.output)
        if not self.keeps_output and emit.kind is not map_kinds.CLEAR:
            yield from self._emit(self._recall(emit))
        learning = [p for p in self.pathways if p.plastic and p.name in rule.learn]
        learning += [machine.rest[store.target] for store in stores]
        changes = [move for move in moves.values() if not move.keeps]
        yield from _at_once(
            [(self._entry(p), self._name(p.target)) for p in learning]
            + [(self._name(move.target), self._recall(move)) for move in changes]
        )
        if self.keeps_output:
            yield from self._emit(self._name(machine.output))
        if rule.halt:
            yield "return output"
            return
        stale = {move.target for move in (*changes, *stores)}
        for cell in self.cells:
            if machine.rest[cell].source in stale:
                stale.add(cell)
                yield f"{self._name(cell)} = {self._recall(machine.rest[cell])}"
        yield from ["read += 1"] * (self.streams and not rule.hold)
        yield from [f"state = {rule.goto + 1}"] * (rule.goto != state)

    def _emit(self, symbol: str) -> list[str]:
        named = [] if symbol.isidentifier() else [f"symbol = {symbol}"]
        symbol = "symbol" if named else symbol
        return [*named, f'if {symbol} != "":', f"    output.append({symbol})"]

    def _memory(self, pathway: Pathway) -> str:
        return self._name(pathway, "_memory" * (pathway.pairs is not None))

    def _entry(self, pathway: Pathway) -> str:
        return f"{self._memory(pathway)}[{self._name(pathway.source)}]"

    def _recall(self, pathway: Pathway) -> str:
        source = self._name(pathway.source)
        if not pathway.plastic:
            return self._initial(pathway, source)
        if self._is_head(pathway.source):
            return self._entry(pathway)
        otherwise = self._initial(pathway, source)
        return f"({self._entry(pathway)} if {source} in {self._memory(pathway)} else {otherwise})"

    def _initial(self, pathway: Pathway, source: str) -> str:
        kind, amount = pathway.kind, pathway.value
        if self._is_head(pathway.target):
            return self._position(pathway, source)
        source = f"str({source})" if self._is_head(pathway.source) else source
        if kind.takes == "pairs":
            return f"{self._name(pathway)}[str({source})]"
        if kind.needs_alphabet:
            step = "+" if kind is map_kinds.NEXT else "-"
            return f"ring[(ring.index({source}) {step} 1) % len(ring)]"
        if kind.takes not in ("number", "layer"):
            return source if kind is map_kinds.SAME else repr("" if amount is None else str(amount))
        operand = self._name(pathway.operand) if pathway.operand else ""
        if pathway.operand and not self._is_head(pathway.operand):
            operand = f'(whole({operand}) if {operand} != "" else 0)'
        result = kind.template.format(source=f"whole({source})", operand=operand, value=amount)
        return f'(str({result}) if {source} != "" else "")'

    def _position(self, pathway: Pathway, source: str) -> str:
        kind, amount = pathway.kind, int(pathway.value or 0)
        if kind is map_kinds.SAME:
            from_symbol = f"(on_tape(int({source}), n) if is_whole({source}) else 0)"
            return source if self._is_head(pathway.source) else from_symbol
        if kind is map_kinds.ADD and amount < 0:
            return f"on_tape(({source} or n + 1) - {-amount}, n)"
        if kind is map_kinds.ADD:
            return f"on_tape({source} + {amount}, n)"
        if kind is map_kinds.FROM_END:
            return f"on_tape(n - {amount}, n)" if amount else "n"
        return f"on_tape({amount}, n)" if amount else "0"

    def _test(self, test: Test) -> str:
        left, relation, head = self._name(test.left), test.relation, self._is_head(test.left)
        if relation.startswith("is "):
            parity = f"% 2 == {int(relation == 'is odd')}"
            return f"{left} {parity}" if head else f"is_whole({left}) and int({left}) {parity}"
        right = (
            "n"
            if test.right == LAST
            else self._name(test.right)
            if test.right
            else repr(test.value)
        )
        if head or relation in ("==", "!=") or self.program.order == "text":
            return f"{left} {relation} {right}"
        first, second = (left, right) if relation in ("<", ">=") else (right, left)
        return f"{'not ' * ('=' in relation)}precedes({first}, {second})"


def _at_once(assignments: Sequence[tuple[str, str]]) -> list[str]:
    if not assignments:
        return []
    return [" = ".join(", ".join(side) for side in zip(*assignments, strict=True))]


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]
