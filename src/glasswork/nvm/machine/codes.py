"""The patterns Ω that stand for symbols: rows of ±ρ, orthogonal or at random.

Hadamard matrices come from Paley's two constructions over prime fields, doubled by Sylvester's.
Repeating the columns of one keeps its rows orthogonal, which gives more sizes still.
"""

from itertools import count
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from glasswork.core.errors import InputError, check_limit
from glasswork.nvm.machine.description import MAX_UNITS, Layer, Machine
from glasswork.nvm.machine.wiring import Wiring

Signs = NDArray[np.int8]
_SYLVESTER = np.array([[1, 1], [1, -1]], np.int8)
_RANDOM_UNITS_PER_VALUE = 32  # Random codes interfere, so they need many more neurons.


def make_codes(wiring: Wiring, rng: np.random.Generator) -> list[NDArray[np.float32]]:
    """For each layer, a (values, neurons) array."""
    machine = wiring.machine
    draw = _orthogonal_signs if machine.codes == "hadamard" else _random_signs
    return [
        np.float32(machine.rho) * draw(len(values), check_size(machine, layer, len(values)), rng)
        for layer, values in zip(machine.layers, wiring.values, strict=True)
    ]


def check_size(machine: Machine, layer: Layer, patterns: int) -> int:
    """A layer's number of neurons: its own if that can hold the patterns, or else enough."""
    check_limit(f"the number of patterns in the layer {layer.name}", patterns, MAX_UNITS)
    if machine.codes == "random":
        size = layer.size or min(_RANDOM_UNITS_PER_VALUE * patterns, MAX_UNITS)
        if size <= patterns.bit_length():
            raise InputError(f"the layer {layer.name} is too small for {patterns} random patterns")
        return size
    size = layer.size or next(filter(_is_order, count(max(patterns, 4))))
    if not _order_within(size, patterns):
        nearby = (n for gap in count(1) for n in (size + gap, size - gap))
        raise InputError(
            f"the layer {layer.name} cannot hold {patterns} orthogonal patterns in {size} neurons; "
            f"the nearest size that can is {next(n for n in nearby if _order_within(n, patterns))}"
        )
    return size


def _orthogonal_signs(patterns: int, size: int, rng: np.random.Generator) -> Signs:
    """Random rows of a Hadamard matrix whose columns are shuffled and flipped at random."""
    order = _order_within(size, patterns)
    rows = _hadamard(order)[rng.permutation(order)[:patterns]]
    return rows[:, rng.permutation(size) % order] * rng.choice(np.array([-1, 1], np.int8), size)


def _random_signs(patterns: int, size: int, rng: np.random.Generator) -> Signs:
    """Distinct patterns of independent signs."""
    rows: dict[bytes, Signs] = {}
    while len(rows) < patterns:
        row = rng.choice(np.array([-1, 1], np.int8), size)
        rows[row.tobytes()] = row
    return np.array(list(rows.values()))


def _order_within(size: int, patterns: int) -> int:
    """The largest Hadamard order that divides `size` and has room for the patterns, or 0."""
    return next((n for n in range(size, patterns - 1, -1) if size % n == 0 and _is_order(n)), 0)


def _is_prime(number: int) -> bool:
    return number > 1 and all(number % factor for factor in range(2, isqrt(number) + 1))


def _is_order(n: int) -> bool:
    if n <= 2 or n % 4:
        return n in (1, 2)
    return _is_order(n // 2) or _is_prime(n - 1) or (n % 8 == 4 and _is_prime(n // 2 - 1))


def _hadamard(n: int) -> Signs:
    if n == 1:
        return np.ones((1, 1), np.int8)
    if _is_order(n // 2):
        return np.kron(_SYLVESTER, _hadamard(n // 2)).astype(np.int8)
    if _is_prime(n - 1):
        return _conference(n - 1) + np.eye(n, dtype=np.int8)
    diagonal = np.kron(np.eye(n // 2, dtype=np.int8), np.array([[1, -1], [-1, -1]], np.int8))
    return (np.kron(_conference(n // 2 - 1), _SYLVESTER) + diagonal).astype(np.int8)


def _conference(prime: int) -> Signs:
    """Paley's matrix of quadratic characters, with its border."""
    field = np.arange(prime, dtype=np.int32)
    character = np.full(prime, -1, np.int8)
    character[field**2 % prime] = 1
    character[0] = 0
    matrix = np.zeros((prime + 1, prime + 1), np.int8)
    matrix[0, 1:] = 1
    matrix[1:, 0] = 1 if prime % 4 == 1 else -1
    matrix[1:, 1:] = character[field[:, None] - field]
    return matrix
