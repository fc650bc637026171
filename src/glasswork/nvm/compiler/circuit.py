"""The states as a circuit: the controller's units, its gates, and the pathways that those open.

A state has a unit for each box in its conditions, which fires if the state is active and the box
holds. Whether a branch is taken is then a sum of those units, and so are its gates and the next
state. Sensors have no state. They compare digits, spot carries, and pick the bank of memory.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from glasswork.nvm.compiler.digits import (
    DIGITS,
    OFF,
    ON,
    SAME,
    TRUE,
    Box,
    Condition,
    Digit,
    Layer,
    Sensor,
    Table,
    between,
    constant,
    negated,
    plus,
    spell,
)
from glasswork.nvm.compiler.scheduling import Branch, State
from glasswork.nvm.compiler.selecting import Move
from glasswork.nvm.machine import network as net
from glasswork.nvm.machine.network import BASE

_FIXED_GATES = {"advance": net.ADVANCE, "halt": net.HALT, "emit": net.EMIT}
_FIXED_GATES |= {"recall": net.RECALL, "learn": net.LEARN}
_SHIFTS = {"multiply": "*", "divide": "//", "remainder": "%"}
Scores = tuple[float, ...]
"""What each of the ten digits adds to a unit's input."""


class Unit(NamedTuple):
    """It fires if its `scores` and its inputs from other units exceed the `threshold`.

    `state` is the one that it belongs to, or None for a sensor.
    """

    scores: tuple[tuple[Layer, Scores], ...]
    threshold: float
    state: int | None = None


class Gate(NamedTuple):
    """It opens if `offset` and its inputs from units add up to 1."""

    name: str
    offset: int = 0


class Pathway(NamedTuple):
    """It is open while its gate and the gate of its `condition` both are."""

    target: Layer
    source: Layer
    table: Table
    condition: int = net.ALWAYS


class Circuit:
    """`recurrent` and `readout` have a weight for pairs of units, and of a unit and a gate.

    Unit 0 is on before the first tick. `firsts` has the unit that is on in each state.
    """

    def __init__(self, states: Sequence[State], address_digits: int, banks: int) -> None:
        self.units, self.firsts = [Unit((), 0.5, 0)], list[int]()
        self.gates = [Gate(name, name == "always") for name in net.GATE_NAMES]
        self.pathways: dict[int, Sequence[Pathway]] = {}
        self.recurrent: dict[tuple[int, int], int] = defaultdict(int)
        self.readout: dict[tuple[int, int], int] = defaultdict(int)
        self._known: dict[object, int] = {}
        self.selectors = [
            [
                self._holds(("address", place), digit)
                for digit in DIGITS
                if digit * BASE ** (place - 1) < banks
            ]
            for place in range(1, address_digits)
        ]
        boxes = [self._units(number, state) for number, state in enumerate(states)]
        self.recurrent.update({(0, unit): 1 for unit in boxes[0].values()})
        for state, own in zip(states, boxes, strict=True):
            for branch in state.branches:
                gates = [*self._gates(branch)]
                following = () if branch.then is None else boxes[branch.then].values()
                for box, times in branch.condition.items():
                    for gate in gates:
                        self.readout[own[box], gate] += times
                    for unit in following:
                        self.recurrent[own[box], unit] += times

    def _units(self, number: int, state: State) -> dict[Box, int]:
        self.firsts.append(len(self.units))
        boxes = dict.fromkeys([*TRUE, *(box for b in state.branches for box in b.condition)])
        own = {box: len(self.units) + k for k, box in enumerate(boxes)}
        self.units += (Unit(*_demands(box)[:2], number) for box in own)
        for box, unit in own.items():
            for sensor, mask in _demands(box)[2]:
                if (source := self._known.get(sensor)) is None:
                    source = self._known[sensor] = self._sensor(_comparing(sensor))
                self.recurrent[source, unit] = -1 if mask == OFF else 1
        return own

    def _sensor(self, unit: Unit) -> int:
        if (number := self._known.setdefault(unit, len(self.units))) == len(self.units):
            self.units.append(unit)
        return number

    def _condition(self, name: str, condition: Condition) -> int:
        """The gate that is open while a condition on the layers holds."""
        if condition == TRUE:
            return net.ALWAYS
        if (key := frozenset(condition.items())) not in self._known:
            self._known[key] = gate = len(self.gates)
            self.gates.append(Gate(name, condition.get(frozenset(), 0)))
            for box in (box for box in condition if box):
                self.readout[self._sensor(Unit(_demands(box)[0], -0.5)), gate] = condition[box]
        return self._known[key]

    def _holds(self, layer: Layer, digit: int) -> int:
        if (key := (layer, digit)) not in self._known:
            box: Box = frozenset([(layer, 1 << digit)])
            self._known[key] = self._condition(f"{layer[0]}[{layer[1]}] is {digit}", {box: 1})
        return self._known[key]

    def _gate(self, name: str, pathways: Iterator[Pathway]) -> int:
        opened = tuple(pathways)
        if (gate := self._known.setdefault(opened, len(self.gates))) == len(self.gates):
            self.pathways[gate] = opened
            self.gates.append(Gate(name))
        return gate

    def _gates(self, branch: Branch) -> Iterator[int]:
        for pair in branch.moves.items():
            if (gate := self._known.get(pair)) is None:
                gate = self._known[pair] = self._gate(_describe(*pair), self._moving(*pair))
            yield gate
        for op in branch.ops:
            if op.action != "add":
                yield _FIXED_GATES[op.action]
                continue
            sign, width = op.detail
            for place in range(width):
                if (key := (sign, place, "adder")) not in self._known:
                    name = f"address[{place}] {'+' if sign > 0 else '-'}= data[{place}]"
                    self._known[key] = self._gate(name, self._adding(sign, place))
                yield self._known[key]

    def _moving(self, register: str, move: Move) -> Iterator[Pathway]:
        for place, (layer, table), name, condition in _sources(move):
            if (layer, table) != ((register, place), SAME):
                gate = self._condition(name, condition) if name else net.ALWAYS
                yield Pathway((register, place), layer, table, gate)

    def _adding(self, sign: int, place: int) -> Iterator[Pathway]:
        """A pathway has one source. So the digit in `data` picks the pathway that adds as much."""
        total, operand = ("address", place), ("data", place)
        if place == 0:
            yield Pathway(operand, *constant(0))
        else:  # The digit below writes its carry here.
            total_below = ("address", place - 1)
            for digit in DIGITS:
                carries = _carries(sign * digit)
                yield Pathway(
                    operand, total_below, carries, self._holds(("data", place - 1), digit)
                )
        for digit in DIGITS:  # With one for 0, the engine need not try the other nine.
            yield Pathway(total, *plus((total, SAME), sign * digit), self._holds(operand, digit))


@lru_cache(maxsize=2**14)
def _sources(move: Move) -> list[tuple[int, Digit, str, Condition]]:
    """For each place, the digits that a move may write there. A condition of one has a name."""
    source, width, amount, shift = move
    digits = [*map(source.digit, range(width + (shift == "divide")))]
    digits = {
        "multiply": [constant(0), *digits],
        "divide": digits[1:],
        "remainder": [digits[0], *[constant(0)] * width],
    }.get(shift, digits)
    if not amount:
        return [(place, digits[place], "", TRUE) for place in range(width)]
    found = []
    for place, added in enumerate(spell(amount, width)):
        unit = BASE**place
        carries = between(tuple(digits[:place]), unit - amount % unit, unit - 1)
        for carry, condition in enumerate([negated(carries), carries]):
            name = f"{'no ' * (not carry)}carry into digit {place} of {source} {amount:+}"
            found += [(place, plus(digits[place], added + carry), name, condition)] * bool(
                condition
            )
    return found


@cache
def _carries(amount: int) -> Table:
    return Table(abs((digit + amount) // BASE) for digit in DIGITS)


@lru_cache(maxsize=2**14)
def _demands(box: Box) -> tuple[tuple[tuple[Layer, Scores], ...], float, list[tuple[Sensor, int]]]:
    """For a box's unit in a state: its scores, its threshold, and the sensors that it hears."""
    pairs: Any = box
    sensors = sorted([pair for pair in pairs if type(pair[0]) is Sensor])
    scores = [(layer, _vetoes(mask)) for layer, mask in sorted(pairs.difference(sensors))]
    return tuple(scores), [mask for _, mask in sensors].count(ON) + 0.5, sensors


@cache
def _vetoes(mask: int) -> Scores:
    """A digit that is allowed scores 0, so that a unit needs no large bias, and any other −1."""
    return tuple((mask >> digit & 1) - 1 for digit in DIGITS)


def _comparing(sensor: Sensor) -> Unit:
    (above, first), (below, second) = sensor
    return Unit(((above, _centred(first, 1)), (below, _centred(second, -1))), 0.5)


@cache
def _centred(table: Table, sign: int) -> Scores:
    """Scores about 0 have the smallest weights, and so the least noise."""
    return tuple(sign * (digit - (BASE - 1) / 2) for digit in table)


def _describe(register: str, move: Move) -> str:
    if move.shift:
        return f"{register} = {move.source} {_SHIFTS[move.shift]} {BASE}"
    amount = f" {'+' if move.amount > 0 else '-'} {abs(move.amount)}" * bool(move.amount)
    return f"{register} = {move.source}{amount}"
