"""The record of a run on a program's own machine, and its form as a table."""

from collections.abc import Sequence

import attrs

from glasswork.core.results import Listing
from glasswork.nvm.machine import map_kinds
from glasswork.nvm.machine.description import Machine
from glasswork.nvm.machine.episode import Tick
from glasswork.nvm.machine.symbols import BLANK, Value
from glasswork.nvm.rules.text import move_text

_WINDOW = 6  # A table shows this many entries of a tape on each side of its head.


@attrs.frozen
class Trace:
    """The ticks of a run.

    For a program, `states` numbers each tick's state, with 0 for loading, and `rules` its rule in
    that state, with 0 until one is taken.

    Examples:
        >>> trace = nvm.train("swap", epochs=1).trace(["1", "2"])
        >>> len(trace.ticks), trace.ticks[0].registers
        (3, ('1', '', ''))
    """

    machine: Machine
    ticks: Sequence[Tick]
    states: Sequence[int] = ()
    rules: Sequence[int] = ()

    def __str__(self) -> str:
        return self.listing().text()

    def gates(self, tick: Tick) -> list[str]:
        """The open gates in words, without those that leave a layer as it is."""
        machine, words = self.machine, []
        for pathway in (machine.pathways[p] for p in tick.gates.recall):
            clears = pathway.kind is map_kinds.CLEAR
            silent = clears and pathway.target in (machine.input, machine.output)
            if pathway.plastic and pathway.template == pathway.target:
                words.append(f"recall {pathway.name}")
            elif not pathway.keeps and (pathway.plastic or not silent):
                words.append(move_text(machine, pathway))
        words += [f"learn {machine.pathways[p].name}" for p in tick.gates.learn]
        reading = tick.registers[machine.index[machine.input]] != BLANK
        return words + ["hold"] * (tick.gates.hold and reading) + ["halt"] * tick.gates.halt

    def listing(self) -> Listing:
        """A row for each tick: the registers before it, its gates, and the memories after it."""
        machine = self.machine
        hidden = [machine.output, *["state"] * bool(self.states)]  # They have columns of their own.
        shown = [q for name, q in machine.index.items() if name not in hidden]
        plastic = [p for p, pathway in enumerate(machine.pathways) if pathway.plastic]
        header = ["tick", "state", *(machine.layers[q].name for q in shown), "gates", "output"]
        rows = [
            [
                number,
                (self.states[number] or "load") if self.states else "",
                *(shown_value(tick.registers[q]) for q in shown),
                ", ".join(self.gates(tick)),
                tick.output,
                *(self._memory(tick, p) for p in plastic),
            ]
            for number, tick in enumerate(self.ticks)
        ]
        return Listing("Trace", header + [str(machine.pathways[p].name) for p in plastic], rows)

    def _memory(self, tick: Tick, p: int) -> str:
        entries, source = tick.memories[p], self.machine.pathways[p].source
        if not self.machine.holds_positions(source):
            return " ".join(f"{shown_value(key)}:{shown_value(v)}" for key, v in entries.items())
        head, end = int(tick.registers[self.machine.index[source]] or 0), max(entries, default=0)
        first, last = max(head - _WINDOW, 0), min(head + _WINDOW, max(int(end), head))
        cells = [shown_value(entries.get(k, BLANK)) for k in range(first, last + 1)]
        cells[head - first] = f"[{cells[head - first]}]"
        return " ".join(["…"] * (first > 0) + cells + ["…"] * (last < int(end)))


def shown_value(value: Value | None) -> str:
    """A dot for the blank, and a question mark for a pattern that stands for nothing."""
    return "?" if value is None else str(value) or "·"
