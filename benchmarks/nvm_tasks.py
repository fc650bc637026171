"""The generated tasks of the program benchmarks. The learner sees only their examples."""

import math
import re
from collections.abc import Callable
from itertools import groupby, pairwise
from random import Random
from typing import NamedTuple

Symbols = list[int] | list[str] | list[int | str]
Draw = Callable[[Random, int], Symbols]


class Task(NamedTuple):
    """`draw` makes an input of about a given length, and `solve` gives its output."""

    draw: Draw
    solve: Callable[..., Symbols]

    def examples(self, rng: Random, count: int, shortest: int, longest: int) -> list[tuple]:
        inputs = (self.draw(rng, rng.randint(shortest, longest)) for _ in range(count))
        return [(symbols, self.solve(symbols)) for symbols in inputs]


def uniform(alphabet: range | str) -> Draw:
    return lambda rng, length: rng.choices(alphabet, k=length)


def swap_pairs(w: Symbols) -> Symbols:
    return [symbol for k in range(0, len(w), 2) for symbol in w[k : k + 2][::-1]]


def draw_lookup(rng: Random, length: int) -> Symbols:
    """Lengths 1 to 8 give 2 to 5 pairs; a longer one is the length of the input."""
    count = (length + 3) // 2 if length <= 8 else (length - 1) // 2
    keys = rng.choices(range(5, 10), k=count)
    return [*(symbol for key in keys for symbol in (key, rng.randint(1, 4))), rng.choice(keys)]


def lookup(w: Symbols) -> Symbols:
    return [dict(zip(w[:-1:2], w[1::2], strict=True))[w[-1]]]


DIGITS, BITS = uniform(range(1, 10)), uniform(range(2))
BASIC = {
    "reverse": Task(DIGITS, lambda w: w[::-1]),
    "max": Task(DIGITS, lambda w: [max(w)]),
    "keep above 4": Task(DIGITS, lambda w: [x for x in w if x > 4]),
    "mirror": Task(DIGITS, lambda w: w + w[::-1]),
    "rotate left": Task(DIGITS, lambda w: w[1:] + w[:1]),
    "rotate right": Task(DIGITS, lambda w: w[-1:] + w[:-1]),
    "stutter": Task(DIGITS, lambda w: [x for x in w for _ in range(2)]),
    "squeeze": Task(DIGITS, lambda w: [x for x, _ in groupby(w)]),
    "unique": Task(DIGITS, lambda w: list(dict.fromkeys(w))),
    "swap adjacent pairs": Task(DIGITS, swap_pairs),
    "lookup": Task(draw_lookup, lookup),
}

CIPHER = dict(zip("abcdefghij", "hcjafbidge", strict=True))
HARDER = {
    "duplicate": Task(DIGITS, lambda w: w + w),
    "stable partition": Task(DIGITS, lambda w: sorted(w, key=lambda x: x > 4)),
    "sort 5 symbols": Task(uniform(range(1, 6)), sorted),
    "cipher": Task(uniform("abcdefghij"), lambda w: [CIPHER[x] for x in w]),
}


def draw_arithmetic(rng: Random, length: int) -> Symbols:
    return [rng.choice("+-*" if k % 2 else "01234") for k in range(length - 1 | 1)]


def draw_bracketed(rng: Random, length: int, operators: str = "+-*") -> list[str]:
    if length < 5:
        digit = rng.choice("01234")
        return list((digit, f"-{digit}", f"({digit})", f"(-{digit})")[max(length, 1) - 1])
    left = rng.randint(1, length - 4)
    sides = (draw_bracketed(rng, size, operators) for size in (left, length - 3 - left))
    return ["(", *next(sides), rng.choice(operators), *next(sides), ")"]


def value_mod_5(w: Symbols) -> Symbols:
    text = "".join(map(str, w))
    assert re.fullmatch(r"[0-4+*()-]+", text)
    return [str(eval(text) % 5)]


def draw_equation(rng: Random, length: int) -> Symbols:
    left = draw_bracketed(rng, length - 2, "+-")
    hidden = rng.choice([k for k, symbol in enumerate(left) if symbol.isdigit()])
    return [*left[:hidden], "x", *left[hidden + 1 :], "=", *value_mod_5(left)]


def solve_equation(w: Symbols) -> Symbols:
    return [x for x in "01234" if value_mod_5([x if s == "x" else s for s in w[:-2]]) == w[-1:]]


def draw_stack(rng: Random, length: int) -> Symbols:
    height = rng.randint(1, max(length - 1, 1))
    return [
        *rng.choices("01", k=height),
        *rng.choices(["pop", "push0", "push1"], k=length - height),
    ]


def run_stack(w: list[str]) -> Symbols:
    stack: list[str] = []
    for symbol in w:
        stack = stack[:-1] if symbol == "pop" else [*stack, symbol[-1]]
    return stack[::-1]


def draw_masked(rng: Random, length: int) -> Symbols:
    doubled = 2 * rng.choices("01", k=(length + 1) // 2)
    doubled[rng.randrange(len(doubled))] = "?"
    return doubled


def draw_operands(rng: Random, length: int) -> Symbols:
    bits = rng.choices("01", k=max(length, 3))
    bits[rng.randint(1, len(bits) - 2)] = "|"
    return bits


def little_endian(operation: Callable[[list[int]], int]) -> Callable[..., Symbols]:
    return lambda w: list(f"{operation([int(x[::-1], 2) for x in ''.join(w).split('|')]):b}"[::-1])


CHOMSKY = {
    "even pairs": Task(BITS, lambda w: [sum(x != y for x, y in pairwise(w)) % 2]),
    "parity": Task(BITS, lambda w: [sum(w) % 2]),
    "cycle navigation": Task(uniform(range(-1, 2)), lambda w: [sum(w) % 5]),
    "modular arithmetic": Task(draw_arithmetic, value_mod_5),
    "stack manipulation": Task(draw_stack, run_stack),
    "reverse": Task(BITS, lambda w: w[::-1]),
    "bracketed arithmetic": Task(draw_bracketed, value_mod_5),
    "solve equation": Task(draw_equation, solve_equation),
    "duplicate": Task(BITS, lambda w: w + w),
    "missing duplicate": Task(draw_masked, lambda w: [w[w.index("?") - len(w) // 2]]),
    "odds first": Task(BITS, lambda w: w[::2] + w[1::2]),
    "binary addition": Task(draw_operands, little_endian(sum)),
    "binary multiplication": Task(draw_operands, little_endian(math.prod)),
    "square root": Task(uniform("01"), lambda w: list(f"{math.isqrt(int(''.join(w), 2)):b}")),
    "bucket sort": Task(uniform(range(5)), sorted),
}
