"""All the weights of a trained controller and its machine, and the rules of its environment."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import attrs
import numpy as np

from glasswork.nvm.machine.controller import Controller, GateLayout
from glasswork.nvm.machine.gates import OutOfTicks
from glasswork.nvm.machine.maps import head_position
from glasswork.nvm.machine.neural import Floats, initial_weights
from glasswork.nvm.machine.plasticity import associate
from glasswork.nvm.machine.symbols import integer
from glasswork.nvm.machine.wiring import Wiring
from glasswork.nvm.reinforce.tasks import Clock

MAX_INPUT, USUAL_LENGTH = 2000, 100


@attrs.frozen(eq=False, slots=False)
class Assembly:
    """A network for inputs of up to `max_length` symbols.

    Attributes:
        wiring: The machine, with heads that reach the longest input.
        codes: For each layer, the patterns of its values.
        controller: Its weights.
        inputs: Each symbol that an input may have, and the value that it is fed as.
        max_length: The longest input.
        shortest_tape: A tape is as long as the input, but no shorter than this.
        clock: When a run ends. Without one, that is at the halt gate or after `max_ticks`.
        max_ticks: When a run without a clock fails.
    """

    wiring: Wiring
    codes: Sequence[Floats]
    controller: Controller
    inputs: Mapping[str, str]
    max_length: int
    shortest_tape: int = 0
    clock: Clock | None = None
    max_ticks: int = 0

    @cached_property
    def weights(self) -> list[Floats]:
        """Each pathway's (target, source) matrix, for the longest tape."""
        return initial_weights(self.wiring, self.codes)

    @cached_property
    def layout(self) -> GateLayout:
        """Which of the controller's logits is which gate."""
        return GateLayout(self.wiring.machine)

    @property
    def ends(self) -> tuple[int, int]:
        """The input layer and the output layer."""
        machine = self.wiring.machine
        return machine.index[machine.input], machine.index[machine.output]

    @property
    def fed(self) -> list[int]:
        """For each of the `inputs`, its place among the input layer's values."""
        places = {value: k for k, value in enumerate(self.wiring.values[self.ends[0]])}
        return [places[value] for value in self.inputs.values()]

    @cached_property
    def rings(self) -> dict[int, np.ndarray]:
        """For each pathway whose weights depend on where the tape closes, where it takes a head.

        Row n of its table has the target of each source, for an input of n symbols.
        """
        wiring, machine, tables = self.wiring, self.wiring.machine, {}
        lengths = np.arange(self.max_length + 1).clip(self.shortest_tape)
        for p, pathway in enumerate(machine.pathways):
            varies = self.max_length > self.shortest_tape and not pathway.keeps
            if varies and machine.holds_positions(pathway.target):
                sources = [integer(value) or 0 for value in wiring.values[wiring.sources[p]]]
                grid = np.meshgrid(sources, lengths)
                tables[p] = head_position(pathway, *grid)
        return tables

    @cached_property
    def factors(self) -> list[Floats]:
        """`weights`, but for each of the `rings` the F in W = (the codes of its targets)ᵀ F."""
        factors = list(self.weights)
        for p in self.rings:
            patterns = self.codes[self.wiring.sources[p]]
            unit = np.eye(len(patterns), dtype=np.float32)
            factors[p] = associate(self.wiring.machine, patterns, unit, orthogonal=True)
        return factors


def endless(max_ticks: int) -> OutOfTicks:
    """The error of a controller that does not open its halt gate."""
    return OutOfTicks(f"the controller did not halt within {max_ticks:,} ticks; see --max-ticks")
