"""Narrow registers: tests of digits against plain arithmetic, and networks with tight bounds."""

from itertools import product
from random import Random

import pytest

from glasswork import nvm
from glasswork.nvm.compiler.compiling import build
from glasswork.nvm.compiler.digits import ON, ZERO, Sensor, Value, compared, size, spell, within
from oracles.random_python import check_tight


def holds(condition, digits):
    """A condition's sum, read literally, for the digits that some layers hold."""

    def meets(key, mask):
        if isinstance(key, Sensor):
            above, below = (table[digits[q]] for q, table in key)
            return (above > below) == (mask == ON)
        return mask >> digits[key] & 1

    return sum(times * all(meets(*pair) for pair in box) for box, times in condition.items())


def held(rng, register):
    """A value with a random range, a number in that, and its layers' digits."""
    low, high = sorted(rng.randint(-(10**k), 10**k) for k in rng.choices(range(4), k=2))
    number = rng.choice([low, high, rng.randint(low, high)])
    value = Value(register, low, high, size(low, high) + rng.randrange(2))
    return value, number, {(register, k): d for k, d in enumerate(spell(number, value.held))}


def test_a_condition_is_one_just_where_arithmetic_says_so():
    rng = Random(0)
    for _ in range(1500):
        (a, x, first), (b, y, second) = held(rng, "a"), held(rng, "b")
        digits, (low, high) = {ZERO: 0, **first, **second}, sorted([y, x + rng.randint(-1, 1)])
        assert holds(within(a, low, high), digits) == (low <= x <= high)
        assert holds(compared(a, b, equal=True), digits) == (x == y)
        assert holds(compared(a, b, equal=False), digits) == (x < y)


@pytest.mark.parametrize(
    "body",
    [
        "[a - b, a * 10 + 995, a // 10, a % 10, b - 7]",
        "[a // 2, a % 2, max(a, b), None if a < b else b]",
    ],
)
def test_every_input_of_a_small_alphabet(body):
    source, alphabet = f"def program(a: int, b: int): return {body}", [-11, -1, 0, 5, 9, 10, 49]
    exec(source, namespace := {})
    network = build(nvm.compile(source).python(), map(str, alphabet), 6)
    assert len(network.registers["input"]) <= 5  # Where any number would need 13.
    for a, b in product(alphabet, repeat=2):
        assert network.value([str(a), str(b)]) == namespace["program"](a, b)


@pytest.mark.parametrize(
    ("loop", "layers"),
    [
        ("for v in x: n += v == 2", 2),
        ("for v in x: n -= v", 5),
        ("for i in range(len(x)):\n        for j in range(i): n += x[j] > x[i]", 4),
        ("for v in x:\n        while v > 0: v -= 1; n += 1", 4),
    ],
)
def test_an_accumulator_is_bounded_by_its_loop(loop, layers):
    source = f"def program(x: list[int]):\n    n = 0\n    {loop}\n    return n"
    exec(source, namespace := {})
    network = build(nvm.compile(source).python(), "029", 3)
    _, [*_, held] = max((s.mark for s in network.states if s.mark), key=lambda mark: mark[0].line)
    assert held.held <= layers  # Where any number would need 12.
    for given in product([0, 2, 9], repeat=3):
        assert network.value([*map(str, given)]) == namespace["program"]([*given])


@pytest.mark.parametrize("seed", range(300, 304))
def test_a_network_for_just_one_input_agrees(seed):
    assert check_tight(seed)
