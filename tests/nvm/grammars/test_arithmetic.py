"""Arithmetic on digit strings, against Python's own numbers."""

import math
import operator
from random import Random

import pytest

from glasswork import GlassworkError, nvm
from glasswork.nvm.language.library import digits

HEX = "0123456789abcdef"
BINARY = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.floordiv,
    "remainder": operator.mod,
    "min": min,
    "max": max,
    "gcd": math.gcd,
}
OPERATIONS = BINARY | {"abs": abs, "isqrt": math.isqrt}


def spelled(number, numerals, lowest_first=False):
    places = []
    rest = abs(number)
    while rest or not places:
        rest, digit = divmod(rest, len(numerals))
        places.append(numerals[digit])
    return ["-"] * (number < 0) + (places if lowest_first else places[::-1])


def awkward(rng):
    """A number whose limbs are often 0, 1 or the largest, where carries and estimates go wrong."""
    limbs = [rng.choice([0, 1, 9999, rng.randrange(10000)]) for _ in range(rng.randint(0, 7))]
    return sum(limb * digits.LIMB**k for k, limb in enumerate(limbs)) * rng.choice([1, 1, -1])


@pytest.mark.parametrize("name", OPERATIONS)
def test_long_numbers_calculate_as_pythons_do(name):
    rng, function = Random(0), getattr(digits, f"long_{name}")
    for _ in range(1000):
        numbers = [awkward(rng) for _ in range(1 + (name in BINARY))]
        longs = [*map(digits.long_number, numbers)]
        divides = name in ("divide", "remainder")
        if (min(numbers) < 0 and (divides or name == "isqrt")) or (divides and not numbers[1]):
            with pytest.raises(ValueError, match="negative"):
                function(*longs)
        else:
            assert function(*longs) == digits.long_number(OPERATIONS[name](*numbers)), numbers


@pytest.mark.parametrize("base", [2, 3, 10, 16, 60, 1000])
def test_digits_and_numbers_convert_both_ways(base):
    rng, numerals = Random(base), list(map(str, range(base)))
    for number in (awkward(rng) for _ in range(200)):
        limbs, written = digits.long_number(abs(number)), spelled(abs(number), numerals)
        assert sum(limb * digits.LIMB**k for k, limb in enumerate(limbs)) == abs(number)
        assert digits.number_from_digits(["0", *written], numerals) == limbs
        assert digits.digits_from_number(limbs, numerals) == written
        wrapped = digits.digits_from_number(digits.long_number(number), numerals, 5, wrap=True)
        assert wrapped == spelled(base**5 + number % base**5, numerals)[1:]


def example(rng, size, numerals, operations, lowest_first=False):
    sign = rng.choice(list(operations))
    numbers = [
        rng.randrange(1, len(numerals) ** rng.randint(size // 2, size))
        for _ in range(1 + bool(sign))
    ]
    first, *others = (spelled(number, numerals, lowest_first) for number in numbers)
    given = [*first, sign, *others[0]] if sign else first
    return given, spelled(operations[sign](*numbers), numerals, lowest_first)


@pytest.mark.parametrize(
    "task",
    [
        ("01", {"|": operator.add}, True),
        ("01", {"2": operator.mul}, True),
        ("xyz", {"+": operator.add}),
        (HEX[:10], {"-": operator.sub}),
        (HEX[:5], {"+": operator.add, "/": operator.floordiv}),
        (HEX, {"": lambda a: 37 * a + 5}),
        (HEX[:7], {"": math.isqrt}, True),
        (HEX[:8], {",": lambda a, b: a * b + a}),
    ],
    ids=lambda task: f"{''.join(task[1])} in base {len(task[0])}",
)
def test_it_learns_from_short_numbers_and_is_exact_on_long_ones(task):
    rng = Random(0)
    model = nvm.learn([example(rng, 6, *task) for _ in range(30)], learner="arithmetic")
    for size, engine in [(80, "symbolic")] * 5 + [(16, "neural")]:
        given, wanted = example(rng, size, *task)
        assert model.run(given, engine) == wanted


@pytest.mark.parametrize(
    "solve",
    [
        lambda text: f"{int(text, 2) + 1:0{len(text)}b}",
        lambda text: f"{(int(text, 2) + 1) % 2 ** len(text):0{len(text)}b}",
        lambda text: str(int(text, 2)),
        lambda text: f"{int(text, 2) * 3:b}$",
    ],
    ids=["keeps zeros", "wraps", "to decimal", "ends in a mark"],
)
def test_the_portfolio_finds_the_layout_of_the_output(solve):
    rng = Random(0)
    inputs = ["".join(rng.choices("01", k=rng.randint(1, 12))) for _ in range(100)]
    model = nvm.learn([(text, solve(text)) for text in inputs])
    for text in ("1" * 70, "00" + "10" * 30 + "111"):
        assert model.run(text, "symbolic") == list(solve(text))


def test_it_learns_from_long_numbers_alone_and_from_any_count_of_them():
    rng = Random(0)
    products = [example(rng, 60, HEX[:10], {"*": operator.mul}) for _ in range(12)]
    model = nvm.learn(products, learner="arithmetic")
    assert model.run("12*12", "symbolic") == [*"144"]
    terms = [[rng.randrange(999) for _ in range(1 + k % 4)] for k in range(40)]
    sums = [("+".join(map(str, each)), str(sum(each))) for each in terms]
    assert nvm.learn(sums, learner="arithmetic").run("1+2+3+4+5+6", "symbolic") == [*"21"]


def test_a_wrong_sum_is_named_and_an_input_with_too_few_numbers_is_refused():
    rng = Random(0)
    pairs = [example(rng, 6, HEX[:10], {"+": operator.add}) for _ in range(30)]
    pairs[7] = pairs[7][0], list("1234")
    model = nvm.learn(pairs, errors=1, learner="arithmetic")
    assert (model.fits, [miss.place for miss in model.misses]) == (True, ["example 8"])
    with pytest.raises(GlassworkError, match="should have 2 numbers"):
        model.run("12+", "symbolic")
