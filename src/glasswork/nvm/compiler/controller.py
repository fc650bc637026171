"""Microcode as the weights of the paper's controller (Eq. 6 to 8), exactly.

A test is the sign of a whole number d that is linear in the layers' patterns. Each step gets one
saturated tanh unit for "this step is active" and, if it has a test, one for "active and d > 0" and
one for "active and d < 0". Unit 0 is always on, so (h + h[0]) / 2 reads any unit as 0 or 1, and
1 − h[0] marks the first tick, where h = 0. Which branch is taken is then linear in h, and so are
the gates and the next active step.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from glasswork.core.errors import check_limit
from glasswork.nvm.compiler.lowering import Microcode
from glasswork.nvm.machine.controller import Controller, GateLayout, Matrix
from glasswork.nvm.machine.neural import Floats
from glasswork.nvm.machine.symbols import Order, rank
from glasswork.nvm.machine.wiring import Wiring
from glasswork.nvm.rules.program import SIGNS, Test

MAX_HIDDEN = 6000
_GAIN = 40.0  # Margins are 1/2, and tanh(20) is 1 in float64.


def first_units(code: Microcode) -> NDArray[np.intp]:
    """The unit that is on while each step is active, and then the number of units."""
    return np.cumsum([1] + [3 if step.test else 1 for step in code.steps])


def compile_controller(
    code: Microcode, wiring: Wiring, codes: Sequence[Floats], order: Order
) -> Controller:
    """The controller that takes the same branches as `code`."""
    firsts = first_units(code)
    units, layout = int(firsts[-1]), GateLayout(code.machine)
    check_limit("the number of controller units", units, MAX_HIDDEN)
    entered: Matrix = np.zeros((len(code.steps), units))
    opened: Matrix = np.zeros((layout.size, units))
    for step, first in zip(code.steps, firsts, strict=False):
        # A step's units are active, above and below. These combine them into d = 0, d > 0, d < 0.
        signs = {0: np.array([1, -1, -1]), 1: np.array([0, 1, 0]), -1: np.array([0, 0, 1])}
        then = sum(signs[s] for s in SIGNS[step.test.relation]) if step.test else np.ones(1)
        own = slice(first, first + np.size(then))
        for branch, taken in ((step.then, then), (step.otherwise, np.eye(np.size(then))[0] - then)):
            entered[branch.goto, own] += taken
            opened[:, own] += np.outer(layout.opened(branch.gates), taken)
    entered, opened = _from_tanh(entered), _from_tanh(opened)
    entered[code.start, 0] -= 1

    observe = [np.zeros((units, rows.shape[1])) for rows in codes]
    recurrent, bias = np.zeros((units, units)), np.zeros(units)
    bias[0] = _GAIN / 2
    decoder = cache(lambda layer: _decoder(codes[layer], wiring.machine.codes == "hadamard"))
    for number, (step, first) in enumerate(zip(code.steps, firsts, strict=False)):
        starts = float(number == code.start)
        recurrent[first], bias[first] = _GAIN * entered[number], _GAIN * (starts - 0.5)
        if step.test:
            terms = _terms(step.test, wiring, order)
            veto = _GAIN * (1 + 2 * sum(np.abs(term).max() for _, term in terms))
            for unit, direction in ((first + 1, 1), (first + 2, -1)):
                recurrent[unit] = veto * entered[number]
                bias[unit] = veto * (starts - 1) - _GAIN / 2
                for layer, term in terms:
                    observe[layer][unit] += direction * _GAIN * (term @ decoder(layer))
    return Controller(observe, recurrent, bias, _GAIN * opened, np.full(layout.size, -_GAIN / 2))


def _from_tanh(weights: Matrix) -> Matrix:
    """Weights on units that are 0 or 1, rewritten for units that are -1 or 1."""
    weights[:, 0] = weights.sum(axis=1)
    return weights / 2


def _terms(test: Test, wiring: Wiring, order: Order) -> list[tuple[int, Matrix]]:
    """For each layer in a test, what each of its values adds to d."""
    left, *others = (wiring.machine.index[name] for name in test.layers)
    values = wiring.values[left]
    if not others:
        constant = test.constant(length=len(values) - 1)
        return [(left, np.array([test.sign(value, constant, order) for value in values], float))]
    by_rank = sorted(range(len(values)), key=lambda i: rank(values[i], order))
    places = np.argsort(by_rank) - len(values) / 2
    return [(left, places), (others[0], -places)]


def _decoder(codes: Floats, orthogonal: bool) -> Matrix:
    """The matrix that turns a value's pattern into a one-hot vector."""
    rows = codes.astype(np.float64)
    return rows / (rows[0] @ rows[0]) if orthogonal else np.linalg.pinv(rows.T)
