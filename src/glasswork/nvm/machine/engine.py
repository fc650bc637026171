"""Running a `Network`: from the digits of the input's words to those of the output's.

A run starts in plain Python, since Numba needs longer to start than most runs take. Numba takes
over once a run has gone on for long, or many have. The tests hold both to the dense equations.
"""

import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from glasswork.nvm.machine import network as net
from glasswork.nvm.machine import ticks
from glasswork.nvm.machine.network import Floats, Ints, Network, Sparse
from glasswork.nvm.machine.ticks import EXCITED, HALTED, STEP, TICKS, WRITTEN, Layout, Rows, State

_KERNEL = "glasswork.nvm.machine.kernel"
_SHORT_RUN = 3_000  # Ticks that Python takes in about the time that Numba needs to start.
_MANY_TICKS = 4 * _SHORT_RUN  # Those of all the runs in a process.
_OUTPUTS_AT_A_TIME, _TICKS_AT_A_TIME = 1024, 200_000


class Engine:
    """Runs one network on any number of inputs. Its weights can no longer be changed.

    `notes` gives each unit a number, such as a line. A run remembers the last that is not 0.
    """

    _ticks_taken = 0

    def __init__(self, network: Network, notes: Ints) -> None:
        self.network, ports = network, network.ports
        for array in (*network, *network.recurrent, *network.observe, *network.readout):
            if isinstance(array, np.ndarray):
                array.setflags(write=False)
        units, gates = len(network.bias), len(network.readout_bias)
        is_sensor = np.bincount([0, *network.recurrent.targets], minlength=units) == 0

        def split(matrix: Sparse, targets: int) -> tuple[Rows, Rows]:
            """The connections from states by their source, and from sensors by their target."""
            sensed = is_sensor[matrix.sources]
            pushed, pulled = (Sparse(*(a[mask] for a in matrix)) for mask in (~sensed, sensed))
            return _rows(*pushed, units), _rows(pulled[1], pulled[0], pulled[2], targets)

        layers, observers, vectors = network.observe
        by_gate = network.pathways[:, 3]
        starts, order, _ = _rows(by_gate, np.arange(len(by_gate)), by_gate, gates)
        sink = range(ports.kind.start, ports.output.stop)
        ends = (ports.input, sink, ports.address, ports.data)
        self._layout = Layout(
            network.bias,
            _rows(observers, layers, vectors, units),
            *split(network.recurrent, units),
            *split(network.readout, gates),
            network.readout_bias,
            starts,
            network.pathways[order].astype(np.uint32),
            network.matrices,
            network.selectors,
            np.array([(each.start, len(each)) for each in ends], np.int32).ravel(),
            net.digit_codes(),
            notes,
        )

    def start(self, words: NDArray[np.int8]) -> State:
        """The state before the first tick, with the first of (words, width) digits as its input."""
        network, layout = self.network, self._layout
        width, units = len(network.ports.data), len(network.bias)
        activity = network.start.copy()
        activity[network.ports.input] = net.digit_codes()[words[0]]
        memory = np.zeros((network.banks, width, net.NEURONS, net.NEURONS), np.int8)
        constants = network.constants.reshape(-1, net.NEURONS, width, net.NEURONS).swapaxes(1, 2)
        memory[: len(constants)] = np.rint(constants / STEP)
        lengths = len(layout.excites.columns) + 1, units, len(layout.opens.columns) + 1
        excited, active, opened = (np.empty(length, np.uint32) for length in lengths)
        excitation, counts = np.zeros(units, np.float32), np.zeros(WRITTEN + 1, np.int64)
        counts[EXCITED] = count = layout.excites.starts[1]
        excited[:count] = layout.excites.columns[:count]
        excitation[excited[:count]] = layout.excites.values[:count]
        return State(activity, memory, excitation, excited, active, opened, counts)

    def run(self, state: State, words: NDArray[np.int8], until: int) -> NDArray[np.intp]:
        """Feed the words, the last of them for ever, until the halt or the tick `until`.

        Returns a row for each output: its kind, and then its digits.
        """
        width, counts = 1 + len(self.network.ports.output), state.counts
        outputs = [np.zeros((0, width), np.intp)]
        buffer = np.empty((_OUTPUTS_AT_A_TIME * width, net.NEURONS), np.float32)
        while not counts[HALTED] and counts[TICKS] < until:
            run_ticks: Callable[..., None] = ticks.run_ticks
            pause, before = _SHORT_RUN, int(counts[TICKS])
            is_long = before >= _SHORT_RUN or len(words) > _SHORT_RUN
            if is_long or Engine._ticks_taken >= _MANY_TICKS or _KERNEL in sys.modules:
                from glasswork.nvm.machine.kernel import run_ticks

                pause = before + _TICKS_AT_A_TIME  # For Ctrl-C.
            run_ticks(self._layout, state, words, buffer, min(until, pause))
            Engine._ticks_taken += int(counts[TICKS]) - before
            if counts[WRITTEN]:
                outputs.append(net.read_digits(buffer[: counts[WRITTEN]]).reshape(-1, width))
        return np.concatenate(outputs)

    def recall(self, state: State, address: int) -> Floats:
        """The (width, neurons) patterns that memory would now recall from an address."""
        bank, cell = divmod(address, net.BASE)
        return np.tanh(net.digit_codes()[cell] @ state.memory[bank] * STEP)


def _rows(rows: Ints, columns: NDArray[np.integer], values: np.ndarray, count: int) -> Rows:
    order = np.argsort(rows, kind="stable")
    starts = np.searchsorted(rows[order], np.arange(count + 1)).astype(np.uint32)
    return Rows(starts, columns[order].astype(np.uint32), values[order])
