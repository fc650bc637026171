"""Which neurons of a compiled network stand for which parts of the program."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Self

import attrs
import torch
from torch import Tensor, nn

from glasswork.core.errors import GlassworkError, InputError, quote
from glasswork.core.results import Listing
from glasswork.nvm.compiler.compiling import CompiledNetwork
from glasswork.nvm.compiler.digits import DIGITS, Value, number, size, spell
from glasswork.nvm.compiler.emitting import SourceLine
from glasswork.nvm.language import types
from glasswork.nvm.machine.module import Runs, check_count
from glasswork.nvm.machine.network import NEURONS, read_digits


def _places(compiled: CompiledNetwork) -> Iterator[tuple[int, SourceLine, str, Value]]:
    """Each variable at the start of each line, with the state that starts it."""
    for state, (_, mark, _) in enumerate(compiled.states):
        for name, value in zip(mark[0].variables, mark[1], strict=False) if mark else ():
            yield state, mark[0], name, value


def variables(compiled: CompiledNetwork) -> Listing:
    """The table of `ProgramModule.variables`."""
    header = ["line", "function", "variable", "type", "layers", "low", "high", "state"]
    rows = [
        [
            *(line.line, line.function, name, types.describe(line.variables[name])),
            *(
                [*compiled.registers[value.register][: value.held]],
                value.low,
                value.high,
                state + 1,
            ),
        ]
        for state, line, name, value in _places(compiled)
    ]
    return Listing("Variables", header, sorted(rows, key=lambda row: row[:3]))


def neurons(compiled: CompiledNetwork) -> Listing:
    """The table of `ProgramModule.neurons`."""
    circuit, states = compiled.circuit, compiled.states
    names, lines = defaultdict[int, set[str]](set), defaultdict[int, set[int]](set)
    for _, line, name, value in _places(compiled):
        for layer in compiled.registers[value.register][: value.held]:
            names[layer].add(name)
            lines[layer].add(line.line)
    rows: list[list[Any]] = [
        ["layer", q, f"{register}[{place}]", sorted(names[q]), None, sorted(lines[q])]
        for register, layers in compiled.registers.items()
        for place, q in enumerate(layers)
    ]
    for k, (scores, _, state) in enumerate(circuit.units):
        role = " and ".join(_test(f"{name}[{place}]", table) for (name, place), table in scores)
        if any(max(table) > 0 for _, table in scores):
            role = " > ".join(f"{name}[{place}]" for (name, place), _ in scores)
        if state is None:
            rows.append(["sensor", k, role, [], None, []])
        else:
            plain = "in this state" if k in circuit.firsts[state : state + 1] else "a comparison"
            role = (role or plain) if k else "before the first tick"
            rows.append(["unit", k, role, [], state + 1, [*filter(None, [states[state].line])]])
    rows += [["gate", k, gate.name, [], None, []] for k, gate in enumerate(circuit.gates)]
    return Listing("Neurons", ["part", "index", "role", "variables", "state", "lines"], rows)


def _test(layer: str, scores: Iterable[float]) -> str:
    allowed = [str(digit) for digit, score in zip(DIGITS, scores, strict=True) if score == 0]
    return f"{layer} is {'/'.join(allowed)}"


@attrs.frozen(repr=False)
class Variable:
    """The neurons that hold a variable just before a line runs. `ProgramModule.variable` finds it.

    Attributes:
        layers: Its layers, from the units up. Other variables may have them at other lines.
        unit: The controller's unit that is on in the line's first tick.

    Examples:
        >>> net = nvm.compile("def f(n: int):\\n    return n + 1").torch(alphabet=range(10))
        >>> with net.variable("n", line=2).patch(7):
        ...     net.run(3)
        8
    """

    layers: list[int]
    unit: int
    _line: int
    _net: Any
    _compiled: CompiledNetwork
    _held: Value
    _kind: types.Type

    @classmethod
    def find(
        cls, net: Any, compiled: CompiledNetwork, name: str, line: int, copy: int | None
    ) -> Self:
        """One copy of a line's variable."""
        found = [place for place in _places(compiled) if (place[1].line, place[2]) == (line, name)]
        check_count("line", line, 1)
        check_count("copy", copy or 0, 0)
        if not found:
            lines = sorted({place[1].line for place in _places(compiled) if place[2] == name})
            cause = f"the network has no variable {quote(name)} at line {line}"
            where = f"; it has one at lines {', '.join(map(str, lines))}" * bool(lines)
            raise InputError(cause + where)
        if len(found) > 1 if copy is None else copy >= len(found):
            copies = f"{len(found)} cop{'ies' if found[1:] else 'y'}"
            raise InputError(f"line {line} has {copies}; pass a `copy` from 0 to {len(found) - 1}")
        state, mark, _, held = found[copy or 0]
        layers = [*compiled.registers[held.register][: held.held]]
        unit = compiled.circuit.firsts[state]
        return cls(layers, unit, line, net, compiled, held, mark.variables[name])

    def __repr__(self) -> str:
        return f"<A variable in the layers {self.layers}>"

    def activity(self, runs: Runs) -> list[Tensor]:
        """For each recorded run, the (visits, layers, 16) activity whenever it reached the line."""
        if not isinstance(runs, Runs) or runs.layers is None or runs.units is None:
            raise InputError("give the activities that `net(inputs, record=True)` returns")
        each = zip(runs.layers, runs.units[..., self.unit] > 0.5, runs.ticks, strict=True)
        return [layers[:ticks][there[:ticks]][:, self.layers] for layers, there, ticks in each]

    def pattern(self, value: Any) -> Tensor:
        """The (layers, 16) activity for a number, a truth value, a symbol, a character or None."""
        kind, meanings = types.present(self._kind), self._meanings()
        wanted = str(value) if kind is types.SYMBOL and value is not None else value
        word = next((word for word, meaning in meanings.items() if meaning == wanted), None)
        ranks = kind is types.SYMBOL and self._compiled.symbols.are_ranks
        if word is None and type(value) is int and kind in types.ATOMS and not ranks:
            word = None if value in meanings else value
        if word is None or not self._held.low <= word <= self._held.high:
            raise InputError(f"these layers cannot hold {quote(value)} here; see `variables()`")
        return self._net.codes[spell(word, len(self.layers))]

    def value(self, pattern: Tensor) -> Any:
        """The inverse of `pattern`. A list or a longer text is in memory, and gives its address."""
        digits = read_digits(self._checked(pattern).detach().cpu().numpy()).tolist()
        if -1 in digits:
            raise InputError("this activity stands for no value")
        word = number(digits[: size(self._held.low, self._held.high)], self._held.low)
        return self._meanings().get(word, word)

    @contextmanager
    def patch(self, value: Any, visit: int | None = 0) -> Iterator[None]:
        """Within this context, runs have the variable's neurons overwritten as they reach the line.

        A run that halts without having made that visit gives an error in place of its result.

        Args:
            value: What `pattern` takes, or else a (layers, 16) tensor of activity.
            visit: At which arrival, counted from 0 in each run. None means at every one. A `for`
                line is reached once for the whole loop, and a `while` line before each test.
        """
        if visit is not None:
            check_count("visit", visit, 0)
        pattern = self._checked(value) if isinstance(value, Tensor) else self.pattern(value)
        net, seen = self._net, dict[str, Tensor]()

        def count(units: Tensor) -> None:
            """The line comes next if the units of this tick excite its first unit."""
            drive = net.controller.recurrent(units, net.controller.bias)[:, self.unit]
            seen["visits"] = (drive > 0).long() + (seen["visits"] if net.tick else 0)
            seen["due"] = (drive > 0) & (visit is None or seen["visits"] == visit + 1)

        def overwrite(layers: Tensor) -> Tensor:
            patched, due = layers.clone(), seen["due"][:, None, None]
            patched[:, self.layers] = torch.where(due, pattern.to(layers), layers[:, self.layers])
            return patched

        def report(runs: Runs) -> Runs:
            for run, (output, visits) in enumerate(zip(runs.outputs, seen["visits"], strict=True)):
                if visit is not None and visits <= visit and not isinstance(output, GlassworkError):
                    runs.outputs[run] = InputError(
                        f"nothing was patched: visit {visit} counts from 0, and this run reaches "
                        f"line {self._line} {int(visits)} time{'s' * int(visits != 1)}"
                    )
            return runs

        with _hook(net.controller, count), _hook(net.layers, overwrite), _hook(net, report):
            yield

    def _checked(self, pattern: Tensor) -> Tensor:
        shape = tuple(pattern.shape) if isinstance(pattern, Tensor) else quote(pattern)
        if shape != (wanted := (len(self.layers), NEURONS)):
            raise InputError(f"this variable's activity is a tensor of shape {wanted}, not {shape}")
        return pattern

    def _meanings(self) -> dict[int, Any]:
        """The words that do not stand for the number that they spell."""
        kind, compiled = types.present(self._kind), self._compiled
        meanings: dict[object, dict[int, Any]] = {
            types.TRUTH: {0: False, 1: True},
            types.TEXT: compiled.texts_by_address,
            types.SYMBOL: {word: symbol for symbol, word in compiled.symbols.words.items()},
        }
        known = meanings[kind] if isinstance(kind, types.Scalar) and kind in meanings else {}
        return known | ({compiled.none: None} if kind is not self._kind else {})


def _hook(module: nn.Module, change: Callable[[Any], Any]) -> AbstractContextManager[Any]:
    """A forward hook on a module's output. In a copy of the module, it does nothing."""
    return module.register_forward_hook(
        lambda each, _, out: change(out) if each is module else None
    )
