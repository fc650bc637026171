"""Watching a run of a Python program: its lines, and on neurons its ticks too."""

from collections import deque
from collections.abc import Iterator, MappingView, Sequence
from typing import Any

import numpy as np

from glasswork.core.errors import check_limit
from glasswork.nvm.compiler.compiling import CompiledNetwork
from glasswork.nvm.compiler.constants import HEADER
from glasswork.nvm.compiler.digits import Value, number, size
from glasswork.nvm.compiler.emitting import SourceLine
from glasswork.nvm.compiler.encoding import TAGS, Kind, Symbols
from glasswork.nvm.compiler.execution import MAX_TRACED_TICKS, Executor, as_symbols
from glasswork.nvm.compiler.source_trace import LineStep, NetworkTick, Recording
from glasswork.nvm.language import types, values
from glasswork.nvm.language.evaluator import Frame
from glasswork.nvm.language.types import Type
from glasswork.nvm.machine import network as net
from glasswork.nvm.machine.gates import RunError
from glasswork.nvm.machine.ticks import HALTED, OPENED, State

MAX_LINES = 5_000
_OPAQUE = "..."  # Stands for a function, an iterator or a view.


def record_symbolic(executor: Executor, given: Sequence[str]) -> Recording:
    """The lines that the symbolic engine runs."""
    program, steps = executor.python, list[LineStep]()
    symbols = Symbols(program, given if program.item is types.SYMBOL else ())

    def watch(line: int, function: str, frame: Frame) -> None:
        check_limit("the number of lines in a trace", len(steps) + 1, MAX_LINES)
        variables = {
            name: _copied(value, symbols) for name, value in frame.items() if "#" not in name
        }
        steps.append(LineStep(line, function, variables))

    try:
        result = executor.evaluate(given, watch)
    except RunError as error:
        check_limit("the number of lines in a trace", len(steps) + 1, MAX_LINES)
        return Recording(steps, (), None, str(error))
    return Recording(steps, (), result, outputs=dict(enumerate(as_symbols(result), len(steps))))


def record_neural(network: CompiledNetwork, given: Sequence[str]) -> Recording:
    """Every tick, with the variables decoded from the neurons whenever a line starts."""
    engine, words = network.engine, network.spell(network.words(given))
    owners = [name for name, layers in network.registers.items() for _ in layers]
    state, steps, ticks = engine.start(words), list[LineStep](), list[NetworkTick]()
    reader, outputs = _Reader(network, state), dict[int, list[int]]()
    while not state.counts[HALTED] and len(ticks) <= MAX_TRACED_TICKS:
        at = network.circuit.units[state.excited[0]].state or 0
        if mark := network.states[at].mark:
            steps.append(
                LineStep(mark[0].line, mark[0].function, reader.variables(*mark), len(ticks))
            )
            check_limit("the number of lines in a trace", len(steps), MAX_LINES)
        before = state.activity.copy()
        for output in engine.run(state, words, len(ticks) + 1).tolist():
            outputs[len(ticks)] = output
        gates = [network.circuit.gates[gate].name for gate in state.opened[: state.counts[OPENED]]]
        changed = np.flatnonzero(np.abs(state.activity - before).max(axis=1) > net.RHO)
        written = {owners[q]: state.activity[network.registers[owners[q]]] for q in changed}
        ticks.append(NetworkTick(at + 1, gates, written))
    check_limit("the number of ticks in a trace", len(ticks), MAX_TRACED_TICKS)
    try:
        result = network.conclude(state, outputs.values())
    except RunError as error:
        return Recording(steps, ticks, None, str(error))
    ends = (
        [*_ends_of_items(outputs)][::-1][: len(result)][::-1]
        if isinstance(result, list)
        else [len(ticks) - 1]
    )
    symbols = dict(zip(ends, as_symbols(result), strict=True))
    return Recording(steps, ticks, result, outputs=symbols)


def _ends_of_items(outputs: dict[int, Any]) -> Iterator[int]:
    """The ticks whose output completes an item of a list."""
    depth = 0
    for tick, (kind, *word) in outputs.items():
        depth += -1 if kind == Kind.CLOSE else Kind.OPEN_LIST <= kind <= Kind.OPEN_TEXT
        if not depth and (kind != Kind.TAG or TAGS[number(word)] == "None"):
            yield tick


def _copied(value: Any, symbols: Symbols) -> Any:
    if callable(value) or isinstance(value, Iterator | MappingView):
        return _OPAQUE
    if isinstance(value, dict):
        return {_copied(key, symbols): _copied(item, symbols) for key, item in value.items()}
    if isinstance(value, list | tuple | set | deque):
        return type(value)(_copied(item, symbols) for item in value)
    return symbols.shown(value) if type(value) is int else value


class _Reader:
    """Decodes values from the activities and the fast weights, without changing either."""

    def __init__(self, network: CompiledNetwork, state: State) -> None:
        self.network, self.state = network, state

    def variables(self, line: SourceLine, held: Sequence[Value]) -> dict[str, Any]:
        """Those of a line's variables that have been set."""
        words = [*map(self._held, held)]
        is_set = dict(zip(line.guarded, words[len(line.variables) :], strict=True))
        named = zip(line.variables.items(), words, strict=False)
        return {name: self._value(w, kind) for (name, kind), w in named if is_set.get(name, True)}

    def _held(self, value: Value) -> int:
        layers = self.network.registers[value.register][: size(value.low, value.high)]
        return number(net.read_digits(self.state.activity[layers]).tolist(), value.low)

    def _cell(self, address: int) -> int:
        patterns = self.network.engine.recall(self.state, address)
        return number(net.read_digits(patterns).tolist(), self.network.stored.low)

    def _value(self, word: int, kind: Type) -> Any:
        if word == self.network.none and kind is not types.present(kind):
            return None
        if (kind := types.present(kind)) is types.SYMBOL:
            return self.network.symbols.shown(word)
        if kind in types.ATOMS:
            return bool(word) if kind is types.TRUTH else word
        if isinstance(kind, types.UnionType):
            tag, member = (self._cell(word + HEADER + k) for k in range(2))
            return self._value(member, next(m for m in kind.members if types.tag(m) == tag))
        if (name := types.class_name(kind) if kind else "") in ("float", "Decimal", "deque"):
            return values.MAKERS[name](self._value(word, types.inner(kind)))
        if name in (*types.TABLES, "range"):
            return self._value(word, types.inner(kind))
        if isinstance(kind, types.RecordType) or name in ("function", "generator"):
            return _OPAQUE
        if isinstance(kind, types.RowType | types.SetType):
            return (tuple if isinstance(kind, types.RowType) else set)(
                self._value(word, kind.items)
            )
        if isinstance(kind, types.DictType):
            keys, entries = (self._value(self._cell(word + k), kind[k]) for k in range(2))
            return dict(zip(keys, entries, strict=True))
        if kind is types.TEXT and word in self.network.texts_by_address:
            return self.network.texts_by_address[word]
        data = self._cell(word + 1)
        cells = [self._cell(data + k) for k in range(self._cell(word))]
        if isinstance(kind, types.TupleType):
            return tuple(map(self._value, cells, kind.items))
        if isinstance(kind, types.ListType):
            return [self._value(cell, kind.item) for cell in cells]
        return "".join(self._value(cell, types.TEXT) for cell in cells)
