"""The record of a run of a Python program, and its forms as tables."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import attrs

from glasswork.core.results import Listing
from glasswork.nvm.compiler.compiling import CompiledNetwork
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.machine import network as net

_LONGEST = 80  # Characters of a variable's value in a table.


class LineStep(NamedTuple):
    """A line that is about to run, with its function's variables. `tick` counts from 0."""

    line: int
    function: str
    variables: dict[str, Any]
    tick: int | None = None


class NetworkTick(NamedTuple):
    """The gates that a tick opened, and the (layers, neurons) activity of each register it changed.

    `state` is the controller's, counted from 1. `output` is the symbol that the tick completes.
    """

    state: int
    gates: Sequence[str]
    words: dict[str, net.Floats]
    output: str = ""


class Recording(NamedTuple):
    """A run's lines and ticks, and its `result` or else the message of its `failure`.

    `outputs` has each symbol of the result by the tick that completes it. The symbolic engine
    takes a tick for each line and for each symbol.
    """

    steps: Sequence[LineStep]
    ticks: Sequence[NetworkTick]
    result: Any
    failure: str = ""
    outputs: Mapping[int, str] = {}


@attrs.frozen(slots=False, repr=False)
class SourceTrace:
    """A run of a Python program, line by line and tick by tick. `str` gives the lines.

    On the symbolic engine, which has no layers or gates, a tick is a line or a symbol of the
    output, and its state is the number of that line. The weights of `network` are read-only;
    `Model.torch` gives a network to change.

    Examples:
        >>> trace = nvm.compile("def program(x: list):\\n    return x[1:]").trace(["a", "b"])
        >>> "return x[1:]" in str(trace), [tick.output for tick in trace.ticks if tick.output]
        (True, ['b'])
    """

    program: PythonProgram
    recording: Recording
    network: CompiledNetwork | None = None

    def __str__(self) -> str:
        return self.lines().text()

    def __repr__(self) -> str:
        return f"<A trace of {len(self.recording.steps):,} lines>"

    @cached_property
    def ticks(self) -> Sequence[NetworkTick]:
        """Every tick, with its `state`, its open `gates` in words, and its `output` if any."""
        steps, ticks, _, _, outputs = self.recording
        if not self.network:
            lines = [step.line for step in steps]
            ticks = [NetworkTick(n, (), {}) for n in lines + (lines[-1:] or [0]) * len(outputs)]
        return [tick._replace(output=outputs.get(k, "")) for k, tick in enumerate(ticks)]

    def lines(self) -> Listing:
        """A row for each line that ran, with the variables before it."""
        rows = [[step.tick, *self._cells(step)] for step in self.recording.steps]
        return Listing("Trace", ["tick", "line", "source", "variables"], rows)

    def listing(self) -> Listing:
        """A row for each tick. One that starts a line has its text and the variables too."""
        steps = self.recording.steps
        starts = [k if step.tick is None else step.tick for k, step in enumerate(steps)]
        rows = []
        for tick, (state, gates, _, output) in enumerate(self.ticks):
            at = bisect_right(starts, tick) - 1
            cells = [steps[at].line if at >= 0 else None, "", ""]
            cells = self._cells(steps[at]) if at >= 0 and starts[at] == tick else cells
            rows.append([tick, state, *cells, ", ".join(gates), output])
        header = ["tick", "state", "line", "source", "variables", "gates", "output"]
        return Listing("Trace", header, rows)

    def _cells(self, step: LineStep) -> list[Any]:
        variables = (f"{name} = {_short(value)}" for name, value in step.variables.items())
        return [step.line, self.program.lines[step.line - 1].strip(), ", ".join(variables)]


def _short(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 12]} … {text[-9:]}"
