"""Ordinary functions of named arguments: what is found, and how far it is trusted."""

from collections import Counter
from itertools import accumulate
from math import inf
from random import Random

import pytest

from glasswork import InputError, nvm
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.synthesis.enumeration.learner import learn
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import Request


def numbers(rng, low=-9, high=20):
    return [rng.randint(low, high) for _ in range(rng.randint(2, 8))]


def word(rng):
    return "".join(rng.choices("abcdefghij", k=rng.randint(2, 8)))


def nearly_balanced(rng):
    x = [rng.randint(1, 50) for _ in range(rng.choice((3, 5)))]
    return [*x, sum(x[::2]) - sum(x[1::2]) + rng.choice((0, rng.randint(1, 30)))]


def odds_sorted(x):
    odds = iter(sorted(v for v in x if v % 2))
    return [next(odds) if v % 2 else v for v in x]


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


LIST = {"x": numbers}
TASKS = {
    "two lists": (
        lambda a, b: [u - v for u, v in zip(a, b, strict=False)],
        {"a": numbers, "b": numbers},
    ),
    "filter and sum": (
        lambda x, k: sum(v for v in x if v > k),
        LIST | {"k": lambda r: r.randint(0, 9)},
    ),
    "slice": (lambda x: x[x[0] % 3 : len(x) - 2], {"x": lambda r: r.sample(range(99), 8)}),
    "sort key": (lambda x: sorted(x, key=abs), LIST),
    "constants": (lambda x: [(v - 2) * 250 for v in x], LIST),
    "scan": (lambda x: [*accumulate(x, lambda a, v: 2 * a + v)], LIST),
    "recurrence": (fibonacci, {"n": lambda r: r.randint(0, 18)}),
    "branches": (
        lambda n: "Fizz" * (n % 3 == 0) + "Buzz" * (n % 5 == 0) or n,
        {"n": lambda r: r.choice((r.randint(1, 99), 15 * r.randint(1, 9), 5 * r.randint(1, 30)))},
    ),
    "table": (
        lambda s: s.translate(str.maketrans("acgt", "tgca")),
        {"s": lambda r: "".join(r.choices("acgt", k=6))},
    ),
    "symbols in a count": (lambda s: sum(c in "aei" for c in s), {"s": word}),
    "dict": (lambda x: dict(Counter(x)), {"x": lambda r: numbers(r, 0, 4)}),
    "dict of lengths": (
        lambda x: {w: len(w) for w in x},
        {"x": lambda r: [word(r), word(r), word(r)]},
    ),
    "pairs": (lambda a, b: [*zip(a, b, strict=False)], {"a": numbers, "b": numbers}),
    "numbered": (lambda x: [*enumerate(x)], LIST),
    "entries": (lambda d: sorted(d.items()), {"d": lambda r: {word(r): v for v in numbers(r)}}),
    "field": (
        lambda p: 2 * p["w"],
        {"p": lambda r: {"w": r.randint(1, 99), "h": r.randint(1, 99)}},
    ),
    "tuple": (lambda x: (min(x), len(x)), LIST),
    "not found": (lambda x: next((v for v in x if v < 0), None), LIST),
}
DEEPER = {
    "groups": (
        lambda x: {n: [w for w in x if len(w) == n] for n in map(len, x)},
        {"x": lambda r: [word(r) for _ in range(5)]},
    ),
    "totals of groups": (
        lambda x: {k: sum(v for j, v in x if j == k) for k, _ in x},
        {"x": lambda r: [(r.choice("abc"), v) for v in numbers(r)]},
    ),
    "field of the best": (
        lambda x: min(x, key=lambda row: row[1])[0],
        {"x": lambda r: [[word(r), v] for v in numbers(r)]},
    ),
    "field of those that pass": (
        lambda x: [row[0] for row in x if row[1] > 37],
        {"x": lambda r: [[word(r), v] for v in numbers(r, 34, 42)]},
    ),
    "sum over a threshold": (
        lambda x: sum(v for v in x if v > 37),
        {"x": lambda r: numbers(r, 33, 43)},
    ),
    "ranking": (
        lambda x: [row[0] for row in sorted(x, key=lambda row: row[1])],
        {"x": lambda r: [[word(r), v] for v in numbers(r)]},
    ),
    "best few": (
        lambda d: sorted(d, key=d.get, reverse=True)[:2],
        {"d": lambda r: {word(r): v for v in r.sample(range(50), r.randint(2, 6))}},
    ),
    "thousands": (lambda n: f"{n:,}", {"n": lambda r: r.randint(0, 10 ** r.randint(2, 9))}),
    "separator": (
        lambda x: ", ".join(str(2 * v) for v in x),
        {"x": lambda r: numbers(r, 0, 99)},
    ),
    "padding": (lambda s, n: s.ljust(n, "."), {"s": word, "n": lambda r: r.randint(3, 12)}),
    "equality": (lambda x: sum(x[::2]) == sum(x[1::2]), {"x": nearly_balanced}),
    "partial order": (odds_sorted, LIST),
    "series": (lambda n: [*map(fibonacci, range(n))], {"n": lambda r: r.randint(1, 18)}),
    "units": (lambda n: [n // 3600, n // 60 % 60], {"n": lambda r: r.randint(0, 90_000)}),
    "windows": (
        lambda x, k: [sum(x[i : i + k]) for i in range(len(x) - k + 1)],
        LIST | {"k": lambda r: r.randint(1, 3)},
    ),
    "sum with an offset": (lambda s: sum(ord(c) - 96 for c in s), {"s": word}),
    "thresholds": (
        lambda n: "low" if n < 10 else "high" if n >= 20 else "fair",
        {"n": lambda r: r.choice((9, 10, 19, 20, r.randint(0, 30), r.randint(0, 30)))},
    ),
    "polynomial": (lambda n: 3 * n * n - 7 * n + 11, {"n": lambda r: r.randint(0, 60)}),
    "counting up": (
        lambda n: next(k for k in range(n + 1, 999) if all(k % d for d in range(2, k))),
        {"n": lambda r: r.randint(1, 200)},
    ),
    "products": (
        lambda x, k: sum(v * (k - i) for i, v in enumerate(x)),
        LIST | {"k": lambda r: r.randint(1, 30)},
    ),
}


def examples(function, draws, count, seed=0):
    rng = Random(seed)
    inputs = [{name: draw(rng) for name, draw in draws.items()} for _ in range(count)]
    return [(given, function(**given)) for given in inputs]


@pytest.mark.parametrize("name", TASKS)
def test_it_is_learned_and_runs_on_neurons(name):
    model = nvm.learn(examples(*TASKS[name], 40), time_limit=300)
    assert model.trust == "high", str(model)
    for k, (given, wanted) in enumerate(examples(*TASKS[name], 20, seed=1)):
        assert model.function("symbolic" if k else "neural")(**given) == wanted


@pytest.mark.parametrize("name", DEEPER)
def test_the_first_fit_of_a_witness_is_right_on_neurons(name):
    given = Examples.of(examples(*DEEPER[name], 30))
    reports = learn(Request(given.distinct(), given.style, deadline=inf))
    found = next(each for each in reports if isinstance(each, Found) and not each.misses)
    model = nvm.compile(str(found.program))
    for k, (arguments, wanted) in enumerate(examples(*DEEPER[name], 10, seed=1)):
        assert model.function("symbolic" if k else "neural")(**arguments) == wanted


@pytest.mark.parametrize(
    "pairs",
    [
        [([1, 2, 3, 4], [4, 3, 2, 1]), ([2, 5, 7, 8, 9], [9, 8, 7, 5, 2]), ([3, 6, 8], [8, 6, 3])],
        [([1, 2, 3], [3, 2, 1]), ([4, 5, 6], [6, 5, 4])],
    ],
)
def test_sorted_examples_cannot_tell_reversing_from_sorting(pairs):
    model = nvm.learn(pairs)
    given = [*map(int, model.question.input)]
    assert model.trust == "low"
    assert given != sorted(given) and model.question.output != model.question.rival_output


def test_a_table_that_rests_on_few_examples_does_not_end_the_search():
    rng = Random(0)
    inputs = [{"n": rng.randint(1000, 9999), "width": w} for w in (3, 4, 4, 5, 5, 6, 7, 7, 4, 7)]
    model = nvm.learn([(each, str(each["n"]).zfill(each["width"])) for each in inputs])
    assert model.function("symbolic")(7, 9) == "000000007"


def test_a_test_of_a_number_is_preferred_to_an_automaton():
    rng = Random(0)
    inputs = [[*numbers(rng, 0, 16), 7, 3] for _ in range(10)]
    model = nvm.learn([(x, [int(v == 7) for v in x]) for x in inputs])
    assert model.run([70, 7, -7]) == [0, 1, 0]


def test_an_argument_of_several_types_is_probed():
    inputs = [[1, 2], 7, [3], "ab", 5, [4, 4, 0], "c", 9, [8, 1], "de"]
    model = nvm.learn([({"v": v, "k": k}, [v] * k) for k, v in enumerate(inputs)], time_limit=300)
    assert model.function("symbolic")("z", 2) == ["z", "z"]


@pytest.mark.parametrize(
    "function",
    [lambda x, k: x[0] * k, lambda x, k: sum(x) / len(x), lambda x, k: sorted(x)[:k]],
)
def test_floats_are_learned_and_saved(function, tmp_path):
    draws = {"x": lambda r: [v / 8 for v in numbers(r)], "k": lambda r: r.randint(1, 5)}
    nvm.learn(examples(function, draws, 12)).save(tmp_path / "run")
    assert nvm.load(tmp_path / "run").function()([0.3, 0.1, 7.5], 2) == function([0.3, 0.1, 7.5], 2)


def test_floats_with_no_rule_are_saved(tmp_path):
    model = nvm.learn([({"x": x + 0.5}, x**0.37) for x in range(2, 40)], time_limit=0.2)
    model.save(tmp_path / "run")
    assert nvm.load(tmp_path / "run").trust == "low"


def test_a_field_is_read_by_its_name_though_some_lists_are_empty():
    rows = [[("al", 3), ("bo", 9)], [("cy", 30)], [("di", 1), ("ed", 2), ("fa", 50)], []]
    pairs = [({"x": [{"name": n, "age": a} for n, a in r]}, [n for n, _ in r]) for r in rows]
    assert nvm.learn(pairs).function("symbolic")([{"age": 3, "name": "al"}]) == ["al"]


def test_a_field_is_read_by_its_name():
    model = nvm.learn([({"p": {"w": w, "h": w * w % 17}}, 2 * w) for w in range(3, 30, 4)])
    assert model.function("symbolic")({"h": 1, "w": 50}) == 100


@pytest.mark.parametrize(
    "pairs",
    [
        [
            ({"a": a, "b": b}, a)
            for a, b in ((9, 2), (30, 11), (7, 6), (100, 45), (18, 3), (52, 20))
        ],
        [({"s": s}, s.capitalize()) for s in ("abc", "hello", "one", "moon", "quick")],
    ],
    ids=["always the larger", "always one word"],
)
def test_what_the_examples_happen_to_share_is_asked_about(pairs):
    model = nvm.learn(pairs, time_limit=300)
    assert model.trust == "low" and model.question.output != model.question.rival_output


def test_examples_too_large_for_the_sample_still_check_the_program():
    model = nvm.learn([(n, 2 * n) for n in (10**20, 5, 10**30 + 7, 99, 12)])
    assert str(model.program).endswith("return 2 * n")


def test_factorials_are_numbers():
    model = nvm.learn([*zip(range(1, 8), (1, 2, 6, 24, 120, 720, 5040), strict=True)])
    assert model.run(10) == 3628800


def test_a_case_that_rests_on_one_example_is_doubted():
    pairs = [({"x": x}, x[::-1]) for x in (numbers(Random(k)) for k in range(12))]
    model = nvm.learn([*pairs, ({"x": [4, 77, 1]}, [4, 77, 1])], time_limit=300)
    assert (model.fits, model.trust) == (True, "low"), str(model)
    assert "single example" in str(model.verdict)


STEPS = """
def steps(n):
    count = 0
    while n > 1:
        n = 3 * n + 1 if n % 2 else n // 2
        count += 1
    return count
"""


def test_a_users_function_is_one_more_operation():
    steps = nvm.compile(STEPS).function("symbolic")
    pairs = examples(lambda x: max(map(steps, x)), {"x": lambda r: numbers(r, 1, 30)}, 15)
    model = nvm.learn(pairs, using=STEPS, time_limit=300)
    assert "return max(steps(v) for v in x)" in str(model.program)
    assert model.function("neural")([6, 3]) == 8


@pytest.mark.parametrize(
    ("using", "message"),
    [
        ("def f(n):\n    return open(n)", "using: line 2"),
        ("def f(:", "using: line 1"),
        ("x = 1", "no function"),
        ("def program(n): return n", "kept for"),
    ],
)
def test_functions_outside_the_language_are_refused(using, message):
    with pytest.raises(InputError, match=message):
        nvm.learn([(1, 2), (2, 3)], using=using)
