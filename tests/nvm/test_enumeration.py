"""The enumerating learner, through the portfolio: what it finds, prints and trusts."""

import io
import math
from itertools import groupby, pairwise
from random import Random

import pytest

from glasswork import GlassworkError, InputError, nvm
from glasswork.nvm.language.library import integers


def examples(task, count=14, numbers=range(-9, 30), longest=8, seed=0):
    rng = Random(seed)
    inputs = [rng.choices(numbers, k=rng.randint(2, longest)) for _ in range(count)]
    return [(x, task(x)) for x in inputs]


def learn(pairs, **options):
    return nvm.learn(pairs, time_limit=300, **options)


def body(model):
    return model.program.source.strip().split("\n", 1)[1].strip()


@pytest.mark.parametrize(
    "text",
    [
        "sorted(x)[:3]",
        "sum(x)",
        "max(x) - min(x)",
        "sorted(x, reverse=True)",
        "[v ** 3 for v in x]",
        "[v for v in x if v % 2 == 0][::-1]",
        "[8, 2, 7, 0, 3]",
        "[9, 6, 3, 8] + x",
    ],
)
def test_it_writes_what_a_programmer_would(text):
    assert body(learn(examples(eval(f"lambda x: {text}")))) == f"return {text}"


@pytest.mark.parametrize(
    "task",
    [
        lambda x: [b - a for a, b in pairwise(x)],
        lambda x: [n for v, run in groupby(x) for n in (v, len(list(run)))],
        lambda x: x[::-1] if x[0] > x[-1] else x,
        lambda x: sum(v * 2**k for k, v in enumerate(reversed(x))),
        lambda x: x == x[::-1],
    ],
    ids=["neighbours", "groups", "condition", "fold", "truth"],
)
def test_it_is_right_on_longer_inputs_on_both_engines(task):
    model = learn(examples(task, 60, range(3)))
    assert (model.learner, model.trust) == ("enumeration", "high")
    for given, wanted in examples(task, 3, range(3), longest=25, seed=1):
        assert model.run(given, "neural") == model.run(given, "symbolic") == wanted


@pytest.mark.parametrize(
    ("task", "text"),
    [
        (lambda n: n**3, "n ** 3"),
        (lambda n: n % 3 == 0, "n % 3 == 0"),
        (integers.is_prime, "is_prime(n)"),
    ],
)
def test_a_single_number_is_an_argument(task, text):
    model = learn([(n, task(n)) for n in range(1, 30)])
    assert model.program.source.startswith("def program(n: int)")
    assert (body(model), model.run(97), model.run(99)) == (f"return {text}", task(97), task(99))


def test_the_library_agrees_with_math():
    for n in [*range(-3, 300), 10**12, 10**12 - 1]:
        assert integers.isqrt(n) == math.isqrt(max(n, 0))
    for n in range(-3, 300):
        assert integers.is_prime(n) == (sum(n % d == 0 for d in range(1, n + 1)) == 2)


def test_the_divisor_of_large_negative_numbers_takes_euclids_steps():
    inputs = [[-k * (10**11 + n) for n in (1, 2, k)] for k in range(5, 25)]
    pairs = [(x, math.gcd(*x)) for x in inputs]
    assert body(learn(pairs)) == "return common_divisor(x)"


def test_a_model_learned_from_numbers_sorts_words():
    assert learn(examples(sorted)).run(["pear", "fig", "apple"]) == ["apple", "fig", "pear"]


def test_a_rare_case_among_thousands_of_examples_is_learned():
    pairs = examples(lambda x: x, 3000, range(1, 50), longest=20)
    model = learn([*pairs, ([4, 0, 7], [4, 7]), ([0, 0, 9, 9, 0], [9, 9]), ([0, 3], [3])])
    assert model.fits and model.run([0, 5, 0, 60]) == [5, 60]


def test_a_mistake_among_eight_examples_is_named():
    pairs = examples(lambda x: sorted(x)[1:], 8)
    pairs[5][1].append(77)
    model = learn(pairs, errors=1)
    assert body(model) == "return sorted(x)[1:]"
    assert [miss.place for miss in model.misses] == ["example 6"]


def test_a_formula_is_preferred_to_a_table_of_symbols():
    model = learn(examples(lambda x: [max(0, min(v, 10)) for v in x], 16, range(-20, 21)))
    assert model.run([-500, 7, 500]) == [0, 7, 10]


def test_a_table_with_rare_entries_is_doubted_and_invents_none():
    rng = Random(0)
    table = {v: rng.randrange(100, 1000) for v in range(40)}
    pairs = examples(lambda x: [table[v] for v in x], 25, range(40))
    model = learn(pairs, learner="merging")
    assert (model.fits, model.trust) == (True, "low")
    assert "rest on one example each" in str(model.verdict)
    with pytest.raises(GlassworkError):
        model.run([pairs[0][1][0]])


def test_a_program_as_long_as_its_outputs_is_not_trusted():
    model = learn([([1, 2], [7]), ([3, 4], [21])])
    assert (model.fits, model.trust) == (True, "low")
    assert "memorise" in str(model.verdict)


def test_a_learner_that_fails_gives_its_name_and_reason():
    model = learn(examples(sorted), learner="merging")
    assert (model.fits, model.learner) == (False, "merging")
    assert "merging: the outputs are neither" in str(model)


def test_ask_adds_the_answer_and_learns_again(cli, tmp_path, monkeypatch):
    file = tmp_path / "open.csv"
    file.write_text("input,output\n1 2 3,3\n4 9,9\n2 5 7 8,8\n3 4 6,6\n0 1 2 4 5,5\n")
    question = cli("nvm", "learn", file, "--json").json["question"]
    assert question["output"] != question["rival_output"]
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{max(question['input'])}\n"))
    result = cli("nvm", "learn", file, "--ask", "--json").json
    assert "max(x)" in result["program"] and result["checked"]["count"] == 6


def test_distil_finds_what_only_longer_inputs_show():
    model = nvm.distil(lambda x: x[:12], range(10), time_limit=300)
    assert body(model) == "return x[:12]"
    assert (model.test.count, len(model.test.misses), model.trust) == (200, 0, "high")
    assert model.test.longest > 30


def test_distil_leaves_out_inputs_that_fail_and_keeps_its_own_intact():
    model = nvm.distil(lambda x: x.pop(2), range(10), time_limit=300)
    assert model.run([5, 6, 70, 8]) == 70
    with pytest.raises(InputError, match="failed on every input"):
        nvm.distil(lambda x: 1 // 0, "ab")


def test_distil_keeps_its_program_if_the_function_is_erratic_on_longer_inputs():
    def network(x):
        return x[::-1] if len(x) <= 8 else Random(str(x)).choices(x, k=3)

    model = nvm.distil(network, range(10), time_limit=4)
    assert (body(model), model.trust) == ("return x[::-1]", "low")
    assert {len(miss.input) > 8 for miss in model.test.misses} == {True}
