"""Random operations on floats and decimals, held to CPython's bit for bit."""

import math
import struct
from decimal import Decimal
from functools import cache
from random import Random

from glasswork import nvm
from oracles.cpython import cpython, outcome

ARITHMETIC = ("a + b", "a - b", "a * b", "a / b", "a // b", "a % b")
COMPARISONS = ("(a < b, a <= b, a == b, a > n, a == n)",)
WHOLE = ("round(a)", "round(a, n)", "math.floor(a)", "math.ceil(a)", "int(a)")
OPERATIONS = {
    "float": (
        *(*ARITHMETIC, *COMPARISONS, *WHOLE, "math.sqrt(a)", "n / 7 + a * n", "str(a)"),
        *("float(repr(a))", "f'{a:.2f} {b:,.0f}'", "f'{a:.3e} {b:g}'"),
    ),
    "Decimal": (
        *(*ARITHMETIC, *COMPARISONS, *WHOLE, "(-a, abs(a), a.normalize(), float(a))"),
        *("a.quantize(b, RULES[n])", "f'{a} {a:.2f} {b:,f}'", "Decimal(str(a)) + n"),
    ),
}
HEAD = """import math
from decimal import Decimal
RULES = ["ROUND_" + s for s in "UP DOWN CEILING FLOOR HALF_UP HALF_DOWN HALF_EVEN 05UP".split()]
"""
EDGES = (0.0, 0.5, 1.0, 2.5, 0.1, 2.0**52, 2.0**53, 2.0**-44, 1e16, 1e23, math.inf, math.nan)
EXTREMES = (5e-324, 2.2250738585072014e-308, 1.7976931348623157e308)


@cache
def model(kind):
    lines = (f"    if k == {k}: return {text}" for k, text in enumerate(OPERATIONS[kind]))
    head = f"def program(k: int, a: {kind}, b: {kind}, n: int):"
    return nvm.compile("\n".join([HEAD, head, *lines]))


def random_float(rng, wide):
    """With `wide`, of any size. Writing or rounding those takes a network of 400 digits."""
    roll, sign = rng.random(), rng.choice([1, 1, -1])
    if roll < 0.15:
        return math.copysign(rng.choice(EDGES + EXTREMES * wide), sign)
    if roll < 0.4:
        return sign * round(rng.uniform(0, 10 ** rng.randint(0, 4)), rng.randint(0, 3))
    if roll < 0.7 and wide:
        return struct.unpack("d", rng.randbytes(8))[0]
    return sign * math.ldexp(rng.random(), rng.randint(-20, 50))


def random_decimal(rng):
    digits = rng.randrange(10 ** rng.choice([0, 1, 2, 4, 9, 17])) * rng.choice([1, 1, 5, 10])
    return Decimal(f"{rng.choice('++-')}{digits}E{rng.randint(-8, 2)}")


def check_operation(seed, engine, kind="float", wide=False):
    """Assert that an engine gives CPython's result, or fails where CPython does."""
    rng = Random(seed)
    k = rng.randrange(len(OPERATIONS[kind]))
    wide |= OPERATIONS[kind][k] in (*ARITHMETIC, *COMPARISONS, "math.sqrt(a)")
    a, b = (random_float(rng, wide) if kind == "float" else random_decimal(rng) for _ in "ab")
    if kind == "float" and rng.random() < 0.2:
        b = a * rng.choice([-1, 1 + 2**-52, -0.5, 2**-53, 3])
    given = k, a, b, rng.randint(-3, 7)
    found, wanted = outcome(model(kind), given, engine), cpython(model(kind), given)
    assert found == wanted, f"{OPERATIONS[kind][k]} on {given[1:]}: {found!r}, not {wanted!r}"
