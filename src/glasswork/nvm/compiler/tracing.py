"""Watching a run of a Python program: its lines, and on neurons its ticks too."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

from glasswork.core.errors import check_limit
from glasswork.nvm.compiler.compiling import CompiledNetwork
from glasswork.nvm.compiler.digits import number
from glasswork.nvm.compiler.encoding import TAGS, Kind, Symbols
from glasswork.nvm.compiler.execution import Executor, as_symbols
from glasswork.nvm.compiler.sizing import absent
from glasswork.nvm.compiler.source_trace import LineStep, NetworkTick, Recording
from glasswork.nvm.language import types
from glasswork.nvm.language.evaluator import Frame
from glasswork.nvm.language.types import Type
from glasswork.nvm.machine import network as net
from glasswork.nvm.machine.gates import RunError
from glasswork.nvm.machine.state import State

MAX_LINES, MAX_TICKS = 5_000, 300_000


def record_symbolic(executor: Executor, given: Sequence[str]) -> Recording:
    """The lines that the evaluator runs."""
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
    engine, spelled, words = network.engine, network.spelled, network.words(given)
    marks = {spelled.firsts[state]: mark for state, mark in network.middle.marks.items()}
    owners = [name for name, layers in spelled.words.items() for _ in layers]
    state, steps, ticks = engine.start(), list[LineStep](), list[NetworkTick]()
    start = {name: state.activity[layers] for name, layers in spelled.words.items()}
    start["input"] = net.digit_codes()[words[0]]
    reader, outputs, at = _Reader(network, state), dict[int, Any](), 1
    for decision, output in engine.ticks(state, words, MAX_TICKS + 1):
        if mark := marks.get(int(decision.units[0])):
            given_values = (
                v for v in mark.variables.items() if reader.is_set(mark.guards.get(v[0]))
            )
            variables = {name: reader.variable(*place) for name, place in given_values}
            steps.append(LineStep(mark.line, mark.function, variables, len(ticks)))
            check_limit("the number of lines in a trace", len(steps), MAX_LINES)
        if output is not None:
            outputs[len(ticks)] = net.read_digits(output)
        gates = [network.gate_names[gate] for gate in decision.gates]
        changed = [owners[layer] for layer in decision.targets]
        changed += ["data"] * any(gate.startswith("recall bank") for gate in gates)
        changed += ["input"] * (net.ADVANCE in decision.special)
        activity = {name: state.activity[spelled.words[name]] for name in dict.fromkeys(changed)}
        at = bisect_right(spelled.starts, decision.units[-1]) or at  # Shared units come first.
        ticks.append(NetworkTick(at, gates, activity))
    check_limit("the number of ticks in a trace", len(ticks), MAX_TICKS)
    try:
        result = network.conclude(state, outputs.values())
    except RunError as error:
        return Recording(steps, ticks, None, str(error), start=start)
    ends = [*_ends_of_items(outputs)] if isinstance(result, list) else [len(ticks) - 1]
    symbols = dict(zip(ends, as_symbols(result), strict=True))
    return Recording(steps, ticks, result, outputs=symbols, start=start)


def _ends_of_items(outputs: dict[int, Any]) -> Iterator[int]:
    """The ticks whose output completes an item of a list."""
    depth = 0
    for tick, digits in outputs.items():
        kind, *word = digits.tolist()
        depth += -1 if kind == Kind.CLOSE else Kind.OPEN_LIST <= kind <= Kind.OPEN_TEXT
        if not depth and (kind != Kind.TAG or TAGS[number(word)] == "None"):
            yield tick


def _copied(value: Any, symbols: Symbols) -> Any:
    if isinstance(value, dict):
        return {_copied(key, symbols): _copied(item, symbols) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return type(value)(_copied(item, symbols) for item in value)
    return symbols.shown(value) if type(value) is int else value


class _Reader:
    """Decodes values from the activities and the fast weights, without changing either."""

    def __init__(self, network: CompiledNetwork, state: State) -> None:
        self.network, self.state = network, state

    def variable(self, layer: str, kind: Type) -> Any:
        return self._value(self._word(self.state.activity[self.network.spelled.words[layer]]), kind)

    def is_set(self, guard: str | None) -> bool:
        return guard is None or self.variable(guard, types.TRUTH)

    def _word(self, activity: net.Floats) -> int:
        return number(net.read_digits(activity).tolist())

    def _cell(self, address: int) -> int:
        return self._word(self.network.engine.recall(self.state, address))

    def _value(self, word: int, kind: Type) -> Any:
        if word == absent(self.network.sizes.digits):
            return None
        if (kind := types.present(kind)) in types.ATOMS:
            return bool(word) if kind is types.TRUTH else self.network.symbols.shown(word)
        if isinstance(kind, types.RowType | types.SetType):
            return (tuple if isinstance(kind, types.RowType) else set)(
                self._value(word, kind.items)
            )
        if isinstance(kind, types.DictType):
            keys, values = (self._value(self._cell(word + k), kind[k]) for k in range(2))
            return dict(zip(keys, values, strict=True))
        if kind is types.TEXT and word in self.network.texts_by_address:
            return self.network.texts_by_address[word]
        data = self._cell(word + 1)
        cells = [self._cell(data + k) for k in range(self._cell(word))]
        if isinstance(kind, types.TupleType):
            return tuple(map(self._value, cells, kind.items))
        if isinstance(kind, types.ListType):
            return [self._value(cell, kind.item) for cell in cells]
        return "".join(self._value(cell, types.TEXT) for cell in cells)
