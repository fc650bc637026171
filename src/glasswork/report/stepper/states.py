"""The run of states and rules, or of a trained controller, for `pages/states.js`."""

from typing import Any

from glasswork.nvm.machine.episode import Tick
from glasswork.nvm.rules.trace import Trace, shown_value
from glasswork.report.stepper.activity import Numbering, packed


def run(trace: Trace, outputs: int) -> dict[str, Any]:
    """Every tick, with each memory as its changes. Only the last `outputs` outputs count."""
    machine, patterns = trace.machine, Numbering()
    plastic = [p for p, pathway in enumerate(machine.pathways) if pathway.plastic]
    unscored = sum(bool(tick.output) for tick in trace.ticks) - outputs
    ticks, read = [], 0
    for number, tick in enumerate(trace.ticks):
        unscored -= bool(tick.output)  # A trained controller's first outputs may not count.
        ticks.append(
            {
                "state": trace.states[number] if trace.states else None,
                "rule": trace.rules[number] if trace.rules else None,
                "read": read,
                "registers": [shown_value(value) for value in tick.registers],
                "activity": [patterns[packed(layer)] for layer in tick.activity],
                "gates": trace.gates(tick),
                "writes": [_writes(trace, number, tick, p) for p in plastic],
                "output": tick.output if unscored < 0 else "",
            }
        )
        read += not tick.gates.hold
    memories = [
        {
            "name": machine.pathways[p].name,
            "key": machine.index[machine.pathways[p].source],
            "tape": machine.holds_positions(machine.pathways[p].source),
        }
        for p in plastic
    ]
    return {
        "layers": list(machine.index),
        "memories": memories,
        "patterns": list(patterns),
        "ticks": ticks,
    }


def _writes(trace: Trace, number: int, tick: Tick, p: int) -> list[tuple[str, str]]:
    before = trace.ticks[number - 1].memories[p] if number else {}
    changed = [] if tick.memories[p] is before else tick.memories[p].items() - before.items()
    return sorted((shown_value(key), shown_value(value)) for key, value in changed)
