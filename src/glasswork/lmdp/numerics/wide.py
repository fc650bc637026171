"""Extended-range arithmetic: non-negative numbers with a wide exponent, which cannot underflow.

A wide number is m·exp(128·e), with a mantissa m near 1 and a whole exponent e. It keeps all 53 bits
of m however small it gets, which a logarithm does not, and adding two needs no `exp` or `log`.
Because 128 is a power of two, splitting a cost into m and e is exact.

The pair travels in a complex128, with m as the real part and e as the imaginary part, so that NumPy
can store it and Numba can pass it in registers. Complex arithmetic has no meaning here.
"""

import math

import numpy as np
from numpy.typing import NDArray

from glasswork.core.jit import jit
from glasswork.lmdp.numerics.arrays import Floats, log

Wides = NDArray[np.complex128]

BLOCK = 128.0
ZERO, ONE = complex(0.0, -math.inf), complex(1.0, 0.0)
_UP, _DOWN, _DOWN_TWICE = math.exp(BLOCK), math.exp(-BLOCK), math.exp(-2 * BLOCK)
_LARGEST, _SMALLEST = math.exp(BLOCK / 2), math.exp(-BLOCK / 2)


def from_log(logs: Floats | float, factors: Floats | float = 1.0) -> Wides:
    """factor·exp(log) for each pair. Adding log(factor) to a large log would round it away."""
    left, right = np.broadcast_arrays(logs, factors)
    return _from_logs(left.flatten(), right.flatten()).reshape(left.shape)


def to_cost(numbers: Wides) -> Floats:
    """−log of each number."""
    numbers = np.ascontiguousarray(numbers)
    costs = log(numbers.real)
    _add_exponents(costs.reshape(-1), numbers.reshape(-1))
    return costs


@jit()
def _add_exponents(logs: Floats, numbers: Wides) -> None:
    """Turn the logs of the mantissas into costs, in place: a new array would double the time."""
    for i in range(len(logs)):
        logs[i] = 0.0 - (logs[i] + BLOCK * numbers[i].imag)


@jit()
def times(a: complex, b: complex) -> complex:
    """The product of two normalised numbers. It is fit to be added, but is not normalised."""
    return complex(a.real * b.real, a.imag + b.imag)


@jit()
def scaled(a: complex, factor: float) -> complex:
    """The product of a normalised number and a moderate, positive float."""
    return complex(a.real * factor, a.imag)


@jit()
def plus(a: complex, b: complex) -> complex:
    """The sum of normalised numbers, their products, or sums of those."""
    if a.imag == b.imag:
        return complex(a.real + b.real, a.imag)
    if a.imag < b.imag:
        a, b = b, a
    gap = a.imag - b.imag
    shrink = _DOWN if gap == 1.0 else _DOWN_TWICE if gap == 2.0 else 0.0
    return complex(a.real + b.real * shrink, a.imag)


@jit()
def normalise(a: complex) -> complex:
    """The same number, with its mantissa back between exp(−64) and exp(64)."""
    while a.real > _LARGEST:
        a = complex(a.real * _DOWN, a.imag + 1.0)
    while 0.0 < a.real < _SMALLEST:
        a = complex(a.real * _UP, a.imag - 1.0)
    return a


@jit(error_model="numpy")
def inverse(a: complex) -> complex:
    """1/a for a normalised number. That of zero is zero, so that a dead end adds nothing."""
    return complex(1.0 / a.real, -a.imag) if a.real > 0.0 else ZERO


@jit()
def _from_logs(logs: Floats, factors: Floats) -> Wides:
    result = np.full(len(logs), ZERO)
    for i in range(len(logs)):
        if logs[i] > -np.inf and 0.0 < factors[i] < np.inf:
            blocks = np.rint(logs[i] / BLOCK)
            power = complex(math.exp(logs[i] - BLOCK * blocks), blocks)
            result[i] = normalise(times(power, normalise(complex(factors[i], 0.0))))
    return result


@jit()
def weighted_sums(rows: Wides, weights: Wides) -> Wides:
    """The product of a matrix and a vector."""
    result = np.empty(len(rows), np.complex128)
    for i in range(len(rows)):
        total = ZERO
        for k in range(len(weights)):
            total = plus(total, times(rows[i, k], weights[k]))
        result[i] = normalise(total)
    return result
