"""Operations on numbers and truth values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from glasswork.nvm.terms.primitive import Primitive

_ONE, _TWO = "a: int -> int", "a: int, b: int -> int"
_TEST, _ORDER = "a: int -> bool", "a: A, b: A -> bool"
_LOGIC = "p: bool, q: bool -> bool"


def _whole(function: np.ufunc) -> Callable[..., Any]:
    return lambda a, b: function(np.int64(a), np.int64(b))


PLUS_ONE = Primitive(_ONE, "a + 1", 6)
MINUS_ONE = Primitive(_ONE, "a - 1", 6)
DOUBLE = Primitive(_ONE, "2 * a", 6)
HALF = Primitive(_ONE, "a // 2", 6)
PARITY = Primitive(_ONE, "a % 2", 6)
NEGATE = Primitive(_ONE, "-a", 6)
ABSOLUTE = Primitive(_ONE, "abs(a)", 6)
SQUARE = Primitive(_ONE, "a ** 2", 6)
TENS = Primitive(_ONE, "a // 10", 7)
UNITS = Primitive(_ONE, "a % 10", 6)
ADD = Primitive(_TWO, "a + b", 4, symmetric=True)
SUBTRACT = Primitive(_TWO, "a - b", 4)
MULTIPLY = Primitive(_TWO, "a * b", 4, symmetric=True)
DIVIDE = Primitive(_TWO, "a // b", 6)
DIVIDE_UP = Primitive(_TWO, "-(-a // b)", 9)
REMAINDER = Primitive(_TWO, "a % b", 6)
SMALLER = Primitive(_TWO, "min(a, b)", 6, kernel=np.minimum, symmetric=True)
LARGER = Primitive(_TWO, "max(a, b)", 6, kernel=np.maximum, symmetric=True)
DISTANCE = Primitive(_TWO, "abs(a - b)", 8, symmetric=True)
COMPARE = Primitive(_TWO, "(a > b) - (a < b)", 10, kernel=lambda a, b: np.sign(a - b))
POWER = Primitive(_TWO, "a ** b", 8, where="b >= 0", size="b * a.bit_length()")
POWER_OF_TWO = Primitive(_ONE, "2 ** a", 8, where="a >= 0", size="a")
POWER_MODULO = Primitive(
    "a: int, b: int, m: int -> int", "pow(a, b, m)", 12, where="b >= 0 < m", size="b.bit_length()"
)
ROOT = Primitive(_ONE, "isqrt(a)", 10)
FACTORIAL = Primitive(_ONE, "factorial(a)", 10, size="10 * a")
CHOOSE = Primitive(_TWO, "comb(a, b)", 12, size="a")
GCD = Primitive(_TWO, "gcd(a, b)", 8, kernel=_whole(np.gcd), symmetric=True)
LCM = Primitive(_TWO, "lcm(a, b)", 10, symmetric=True)
BIT_AND = Primitive(_TWO, "a & b", 8, kernel=_whole(np.bitwise_and), symmetric=True)
BIT_OR = Primitive(_TWO, "a | b", 8, kernel=_whole(np.bitwise_or), symmetric=True)
BIT_XOR = Primitive(_TWO, "a ^ b", 8, kernel=_whole(np.bitwise_xor), symmetric=True)
BIT_COUNT = Primitive(_ONE, 'bin(a).count("1")', 8)
BIT_LENGTH = Primitive(_ONE, "a.bit_length()", 10)

EVEN = Primitive(_TEST, "a % 2 == 0", 4)
ODD = Primitive(_TEST, "a % 2 == 1", 4)
POSITIVE = Primitive(_TEST, "a > 0", 6)
NEGATIVE = Primitive(_TEST, "a < 0", 6)
ZERO = Primitive(_TEST, "a == 0", 4)
NONZERO = Primitive(_TEST, "a != 0", 4)
IS_PRIME = Primitive(_TEST, "is_prime(a)", 8, size="isqrt(abs(a))")
IS_SQUARE = Primitive(_TEST, "isqrt(a) ** 2 == a", 10)
DIVISIBLE = Primitive(
    "a: int, b: int -> bool", "a % b == 0", 6, kernel=lambda a, b: 1 - np.sign(abs(a % b))
)
INDIVISIBLE = Primitive(
    "a: int, b: int -> bool", "a % b != 0", 7, kernel=lambda a, b: np.sign(abs(a % b))
)
EQUAL = Primitive("a: T, b: T -> bool", "a == b", 2, kernel=np.equal, symmetric=True)
UNEQUAL = Primitive("a: T, b: T -> bool", "a != b", 4, kernel=np.not_equal, symmetric=True)
GREATER = Primitive(_ORDER, "a > b", 4)
AT_LEAST = Primitive(_ORDER, "a >= b", 4)
BETWEEN = Primitive(
    "a: int, b: int, c: int -> bool", "a <= b <= c", 8, kernel=lambda a, b, c: (a <= b) & (b <= c)
)

NOT = Primitive("p: bool -> bool", "not p", 4, kernel=np.logical_not)
AND = Primitive(_LOGIC, "p and q", 4, kernel=np.minimum, symmetric=True)
OR = Primitive(_LOGIC, "p or q", 4, kernel=np.maximum, symmetric=True)
XOR = Primitive(_LOGIC, "p != q", 8, symmetric=True)
ONE_IF = Primitive("p: bool -> int", "int(p)", 4, kernel=np.positive)
SIGN_IF = Primitive("p: bool -> int", "1 if p else -1", 8, kernel=lambda p: 2 * p - 1)

# Floats, for tasks that have any. A result must be the very float that the example has.
_FLOATS, _MIXED = "a: float, b: float -> float", "a: float, n: int -> float"
FLOAT_ADD = Primitive(_FLOATS, "a + b", 4, symmetric=True)
FLOAT_SUBTRACT = Primitive(_FLOATS, "a - b", 4)
FLOAT_MULTIPLY = Primitive(_FLOATS, "a * b", 4, symmetric=True)
FLOAT_DIVIDE = Primitive(_FLOATS, "a / b", 4)
FLOAT_ABSOLUTE = Primitive("a: float -> float", "abs(a)", 6)
SHIFT = Primitive(_MIXED, "a + n", 4)
SHIFT_DOWN = Primitive(_MIXED, "a - n", 4)
SCALE = Primitive(_MIXED, "a * n", 4)
SCALE_DOWN = Primitive(_MIXED, "a / n", 4)
ROUND_TO = Primitive(_MIXED, "round(a, n)", 4, where="0 <= n <= 10")
QUOTIENT = Primitive("a: int, b: int -> float", "a / b", 4)
TRUNCATE = Primitive("a: float -> int", "int(a)", 4)
ROUND = Primitive("a: float -> int", "round(a)", 6)
