"""A compiled program as weights alone. It knows nothing of the program or of any one input.

Every layer holds one decimal digit, as one of ten orthogonal patterns of 16 neurons, and a register
is a row of such layers. With u = (h + 1) / 2, a tick is

    h = tanh(observe v + recurrent u + bias)         the controller (Eq. 6)
    g = σ(readout u + readout_bias) > 1/2            its gates, greedily (Eq. 7)
    v[q] = tanh(Σ g[p] v[r] W[p])                    over the pathways p from some r to q (Eq. 2)
    W[p] += g[p] xᵀ (y atanh(ρ) / ρ − x W[p]) / Nρ²   for a plastic pathway (Eq. 3 and 5)

A layer with no open pathway recalls from itself, through weights whose attractors are the ten
patterns. Memory is banks of ten cells. Each bank is a plastic pathway from the last digit of the
register `address` to the register `data`, and the address's other digits pick the bank.
docs/machines.md has the rest.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]

RHO, BASE, NEURONS = 0.99, 10, 16
DRIVE = float(np.arctanh(RHO) / RHO)
"""What a pattern is multiplied by, for tanh to give it back."""
LEARNING_RATE = 1 / (NEURONS * RHO**2)
LEAST_OVERLAP = 0.7
"""A pattern stands for a digit if it has this share of that digit's overlap with itself."""

GATE_NAMES = ("always", "next input", "emit", "halt", "recall", "learn")
ALWAYS, ADVANCE, EMIT, HALT, RECALL, LEARN = range(len(GATE_NAMES))
"""The gates that every network has."""


class Sparse(NamedTuple):
    """The connections that exist: each has a source, a target and a value."""

    sources: Ints
    targets: Ints
    values: Floats


class Ports(NamedTuple):
    """The layers that the environment or the memory touches, each from the units up."""

    input: range
    kind: range
    output: range
    status: range
    address: range
    data: range


class Network(NamedTuple):
    """Weights, each shaped (from, to). Unit 0 of the controller is the one that starts on.

    A row of `pathways` is a target, a source, the number of one of the `matrices`, and two gates
    that must both be open. Matrix 0 is also what a resting layer recalls from itself with.
    """

    ports: Ports
    banks: int
    start: Floats  # (layers, neurons)
    bias: Floats  # (units,)
    recurrent: Sparse  # From units to units.
    observe: Sparse  # From layers to units. Its values are (connections, neurons).
    readout: Sparse  # From units to gates.
    readout_bias: Floats  # (gates,)
    pathways: Ints  # (pathways, 5)
    matrices: Floats  # (matrices, neurons, neurons)
    selectors: Ints  # (digits of a bank's number, 10): the gate for each digit, or −1.
    constants: Floats  # (the first banks, neurons, data's neurons). The other banks start at 0.

    def arrays(self) -> dict[str, np.ndarray]:
        """Every array by name, with the codes of the digits."""
        named = {"codes": digit_codes()}
        for name, value in self._asdict().items():
            if isinstance(value, Sparse | Ports):
                named |= {f"{name}.{part}": np.asarray(a) for part, a in value._asdict().items()}
            else:
                named[name] = np.atleast_1d(value)
        return named


@cache
def digit_codes() -> Floats:
    """The (10, neurons) patterns of the digits, which are rows of Sylvester's Hadamard matrix.

    The rows are the zeros of a bent function. No two neurons then agree on more than six of the
    patterns, which lets the other neurons outvote any one that is wrong.
    """
    rows = [k for k in range(NEURONS) if (k & k >> 1 ^ k >> 2 & k >> 3) & 1 == 0]
    signs = [[(-1) ** (row & column).bit_count() for column in range(NEURONS)] for row in rows]
    return np.float32(RHO) * np.array(signs, np.float32)


def associate(sources: Floats, targets: Floats) -> Floats:
    """The weights that Eq. 5 learns from each of some orthogonal sources to its target."""
    return sources.T @ targets * np.float32(DRIVE * LEARNING_RATE)


def attractor() -> Floats:
    """Weights that keep each digit's pattern, and reverse any activity at right angles to them all.

    That takes most of a neuron's weight off itself, so that a wrong one is put right in one tick.
    """
    return 2 * associate(digit_codes(), digit_codes()) - DRIVE * np.eye(NEURONS, dtype=np.float32)


def read_digits(activity: Floats) -> NDArray[np.intp]:
    """For (..., neurons) activities, the digit that each stands for, or −1 if there is none."""
    overlaps = activity @ digit_codes().T * LEARNING_RATE
    return np.where(overlaps.max(axis=-1) > LEAST_OVERLAP, overlaps.argmax(axis=-1), -1)
