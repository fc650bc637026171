"""The ticks of a `Network`, as a loop that both Python and Numba can run.

It passes over whatever rests. A unit that nothing excites is held off by its bias, a sensor is
worked out only when something listens to it, and a resting layer is at a fixed point.

Fast weights are kept as 8-bit multiples of `STEP`, since those of clean patterns are exactly such.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glasswork.nvm.machine.network import (
    ADVANCE,
    ALWAYS,
    BASE,
    DRIVE,
    EMIT,
    HALT,
    LEARN,
    LEARNING_RATE,
    NEURONS,
    RECALL,
    Floats,
    Ints,
)

TICKS, READ, HALTED, NOTED, EXCITED, ACTIVE, OPENED, WRITTEN = range(8)
"""The entries of `State.counts`."""
STEP = DRIVE / NEURONS / 8
_SATURATED = 9.1  # From here on, tanh is 1 in float32.


class Rows(NamedTuple):
    """A sparse matrix. Row r has the entries from `starts[r]` up to `starts[r + 1]`."""

    starts: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    values: Floats


class Layout(NamedTuple):
    """A network's weights, sorted for the order in which a tick needs them."""

    bias: Floats
    observe: Rows  # For each unit, layers.
    excites: Rows  # For each unit of a state, units.
    hears: Rows  # For each unit, sensors.
    opens: Rows  # For each unit of a state, gates.
    senses: Rows  # For each gate, sensors.
    readout_bias: Floats
    pathway_starts: NDArray[np.uint32]  # For each gate.
    pathways: NDArray[np.uint32]
    matrices: Floats
    selectors: Ints
    ports: Ints  # The first layer and the width of the input, the output, the address and the data.
    codes: Floats
    notes: Ints


class State(NamedTuple):
    """Everything that changes in a run. `counts` says how long each of the three lists is."""

    activity: Floats  # (layers, neurons)
    memory: NDArray[np.int8]  # (banks, digits of data, neurons, neurons)
    excitation: Floats  # (units,), from the units of the tick before.
    excited: NDArray[np.uint32]
    active: NDArray[np.uint32]
    opened: NDArray[np.uint32]
    counts: NDArray[np.int64]


# `kernel.py` has loops for Numba in place of these six.


def scalars(array: NDArray[Any]) -> Any:
    """The same memory, in the form whose single numbers are quickest to read and write."""
    return array.data


def rows(array: NDArray[Any]) -> Any:
    """The same memory, in the form whose rows are quickest to reach."""
    return [*array]


def dot(vectors: Floats, k: Any, activity: Floats, layer: Any) -> Any:
    """One vector times one layer."""
    return float(vectors[k].dot(activity[layer]))


def recall(
    activity: Floats, layer: Any, weights: Any, k: Any, scale: float, out: Floats, at: int
) -> None:
    """Eq. 2 for one pathway."""
    drive = activity[layer].dot(weights[k])
    np.tanh(drive if scale == 1 else drive * scale, out[at])


def learn(activity: Floats, source: Any, target: Any, weights: NDArray[np.int8], k: int) -> None:
    """Eq. 5 for one layer of a bank."""
    x = activity[source]
    error = (DRIVE / STEP * activity[target] - x.dot(weights[k])) * LEARNING_RATE
    weights[k] = np.rint(weights[k] + x[:, None] * error)


def copy(sources: Floats, source: Any, targets: Floats, target: Any) -> None:
    """One layer's pattern."""
    targets[target][:] = sources[source]


def level(drive: Any) -> Any:
    """A unit's u."""
    return 0.0 if drive < -_SATURATED else 1.0 if drive > _SATURATED else (np.tanh(drive) + 1) / 2


def run_ticks(
    layout: Layout, state: State, words: NDArray[np.int8], outputs: Floats, until: int
) -> None:
    """Take ticks until the halt, the tick `until`, or until `outputs` is full."""
    activity, memory, counts = rows(state.activity), state.memory, scalars(state.counts)
    excitation, excited = scalars(state.excitation), scalars(state.excited)
    active, opened = scalars(state.active), scalars(state.opened)
    bias, readout_bias = scalars(layout.bias), scalars(layout.readout_bias)

    def entries(matrix: Rows) -> Any:
        return scalars(matrix.starts), scalars(matrix.columns), scalars(matrix.values)

    (observe_starts, observed, _), vectors = entries(layout.observe), layout.observe.values
    excite_starts, followers, excite_weights = entries(layout.excites)
    hear_starts, heard, hear_weights = entries(layout.hears)
    open_starts, gates, open_weights = entries(layout.opens)
    sense_starts, sensors, sense_weights = entries(layout.senses)
    pathway_starts, pathways = scalars(layout.pathway_starts), scalars(layout.pathways)
    selectors, notes = scalars(layout.selectors), scalars(layout.notes)
    source, source_width, sink, sink_width, address, _, data, data_width = scalars(layout.ports)
    matrices, codes, units = rows(layout.matrices), layout.codes, len(bias)

    levels, sensed = scalars(np.empty(units, np.float32)), scalars(np.empty(units, np.float32))
    sensed_at = scalars(np.zeros(units, np.int64))
    logits = scalars(np.zeros(len(readout_bias), np.float32))
    recalled = rows(np.empty_like(state.activity))
    targets = scalars(np.empty(len(activity), np.uint32))
    guesses = scalars(np.zeros(len(selectors), np.int64))  # The last bank's digits, tried first.
    weights = memory.reshape(-1, NEURONS, NEURONS)

    def drive(unit: Any) -> Any:
        total = bias[unit]
        for entry in range(observe_starts[unit], observe_starts[unit + 1]):
            total += dot(vectors, entry, activity, observed[entry])
        return total

    def sense(unit: Any) -> Any:
        if sensed_at[unit] != counts[TICKS]:
            sensed_at[unit], sensed[unit] = counts[TICKS], level(drive(unit))
        return sensed[unit]

    def holds(gate: Any) -> Any:
        logit = readout_bias[gate]
        for entry in range(sense_starts[gate], sense_starts[gate + 1]):
            logit += sense_weights[entry] * sense(sensors[entry])
        return logit > 0

    counts[WRITTEN] = 0
    while counts[TICKS] < until and not counts[HALTED] and counts[WRITTEN] < len(outputs):
        counts[TICKS] += 1
        firing = 0  # Eq. 6
        for k in range(counts[EXCITED]):
            unit = excited[k]
            u = level(excitation[unit] + drive(unit))
            excitation[unit] = 0
            if u > 0:
                active[firing], levels[firing] = unit, u
                firing += 1
                if notes[unit]:
                    counts[NOTED] = notes[unit]

        count = reached = 0
        for k in range(firing):
            unit = active[k]
            for entry in range(excite_starts[unit], excite_starts[unit + 1]):
                excited[count] = followers[entry]
                count += excitation[followers[entry]] == 0
                excitation[followers[entry]] += excite_weights[entry] * levels[k]
            for entry in range(open_starts[unit], open_starts[unit + 1]):  # Eq. 7
                opened[reached] = gates[entry]
                reached += logits[gates[entry]] == 0
                logits[gates[entry]] += open_weights[entry] * levels[k]
        kept = 0
        for k in range(count):  # A unit may be listed twice, so it is marked by its sign.
            unit = excited[k]
            if excitation[unit] > 0:
                excited[kept], excitation[unit] = unit, -excitation[unit]
                kept += 1
        for k in range(kept):
            unit = excited[k]
            excitation[unit] = -excitation[unit]
            for entry in range(hear_starts[unit], hear_starts[unit + 1]):
                excitation[unit] += hear_weights[entry] * sense(heard[entry])
        counts[ACTIVE], counts[EXCITED] = firing, kept

        changed = count = 0
        advances = emits = False
        for k in range(reached):
            gate = opened[k]
            is_open, logits[gate] = logits[gate] + readout_bias[gate] > 0, 0
            if not is_open:
                continue
            opened[count] = gate
            count += 1
            for p in range(pathway_starts[gate], pathway_starts[gate + 1]):  # Eq. 2
                if changed and targets[changed - 1] == pathways[p, 0]:
                    continue  # A layer has just one pathway open.
                if pathways[p, 4] == ALWAYS or holds(pathways[p, 4]):
                    recall(
                        activity, pathways[p, 1], matrices, pathways[p, 2], 1.0, recalled, changed
                    )
                    targets[changed] = pathways[p, 0]
                    changed += 1
            if RECALL <= gate <= LEARN:
                bank = 0
                for place in range(len(selectors) - 1, -1, -1):
                    for _ in range(BASE):
                        selector = selectors[place, guesses[place]]
                        if selector >= 0 and holds(selector):
                            break
                        guesses[place] = (guesses[place] + 1) % BASE
                    bank = BASE * bank + guesses[place]
                for digit in range(data_width * (bank < len(memory))):
                    at = bank * data_width + digit
                    if gate == LEARN:  # Eq. 3
                        learn(activity, address, data + digit, weights, at)
                    else:
                        recall(activity, address, weights, at, STEP, recalled, changed)
                        targets[changed] = data + digit
                        changed += 1
            advances |= gate == ADVANCE
            emits |= gate == EMIT
            counts[HALTED] |= gate == HALT
        counts[OPENED] = count

        for k in range(changed):
            copy(recalled, k, activity, targets[k])
        if advances:  # Eq. 4
            counts[READ] = min(counts[READ] + 1, len(words) - 1)
            for digit in range(source_width):
                copy(codes, words[counts[READ], digit], activity, source + digit)
        for digit in range(sink_width * emits):
            copy(activity, sink + digit, outputs, counts[WRITTEN])
            counts[WRITTEN] += 1
