"""Running a `Network`: from the digits of the input's words to those of the output's.

Runs start in plain Python, since Numba needs longer to start than most of them take. Once they have
taken about that long in all, Numba takes over. The tests hold both to the dense equations.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from glasswork.nvm.machine import network as net
from glasswork.nvm.machine import ticks
from glasswork.nvm.machine.network import Floats, Ints, Network, Sparse
from glasswork.nvm.machine.ticks import EXCITED, HALTED, STEP, TICKS, WRITTEN, Layout, Rows, State

_KERNEL = "glasswork.nvm.machine.kernel"
_NUMBA_SECONDS = 0.5  # About the time that Numba needs to start.
_LONG_INPUT = 500  # From this many words on, Python would take longer than that.
_OUTPUTS_AT_A_TIME, _TICKS_IN_PYTHON, _TICKS_IN_NUMBA = 1024, 500, 200_000


class Engine:
    """Runs one network on any number of inputs. Its weights can no longer be changed.

    `notes` gives each unit a number, such as a line. A run remembers the last that is not 0.
    """

    _seconds = 0.0  # Spent on ticks, by all engines.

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
        banks = network.constants.reshape(-1, net.NEURONS, len(ports.data), net.NEURONS)
        self._constants = np.rint(banks / STEP).astype(np.int8).swapaxes(1, 2)

    def start(self, words: NDArray[np.int8]) -> State:
        """The state before the first tick, with the first of (words, width) digits as its input."""
        network, layout = self.network, self._layout
        width, units = len(network.ports.data), len(network.bias)
        activity = network.start.copy()
        activity[network.ports.input] = net.digit_codes()[words[0]]
        memory = np.zeros((network.banks, width, net.NEURONS, net.NEURONS), np.int8)
        memory[: len(self._constants)] = self._constants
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
            stretch, began = _TICKS_IN_PYTHON, time.thread_time()
            if _KERNEL in sys.modules or self._seconds > _NUMBA_SECONDS or len(words) > _LONG_INPUT:
                from glasswork.nvm.machine.kernel import run_ticks

                stretch = _TICKS_IN_NUMBA  # It returns now and then, for Ctrl-C.
            run_ticks(self._layout, state, words, buffer, min(until, int(counts[TICKS]) + stretch))
            Engine._seconds += time.thread_time() - began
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
