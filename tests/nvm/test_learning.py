import os
from functools import reduce
from itertools import count, product
from random import Random

import numpy as np
import pytest

from glasswork import InputError, nvm

LOOP = []
LOOP.append(LOOP)


def examples(task, number=40, longest=8, alphabet=range(1, 10), seed=0):
    rng = Random(seed)
    inputs = [rng.choices(alphabet, k=rng.randint(1, longest)) for _ in range(number)]
    return [(w, task(w)) for w in inputs]


def reverse(w):
    return w[::-1]


@pytest.fixture(scope="module")
def reverser():
    return nvm.learn(examples(reverse))


@pytest.mark.parametrize(
    "task",
    [
        lambda w: [max(w)],
        lambda w: [x for x in w if x > 4],
        lambda w: list(dict.fromkeys(w)),
        lambda w: w + w,
        lambda w: [x * 7 % 10 for x in w],
        lambda w: [len(w)],
        lambda w: [sum(w)],
    ],
    ids=["max", "filter", "unique", "duplicate", "cipher", "length", "sum"],
)
def test_a_learned_program_is_right_far_past_the_examples_lengths(task):
    model, w = nvm.learn(examples(task), time_limit=300), Random(1).choices(range(1, 10), k=60)
    assert model.fits
    assert model.run(w, engine="neural") == model.run(w, engine="symbolic") == task(w)


def test_the_program_is_short_and_leaves_nothing_open(reverser):
    assert str(reverser.program) == "def program(x: list) -> list:\n    return x[::-1]"
    assert (reverser.learner, reverser.question, reverser.cut) == ("enumeration", None, None)
    assert (reverser.checked.shortest, reverser.checked.longest) == (1, 8)
    assert (reverser.checked.neural, reverser.trust) == (8, "high")


def test_annealing_gives_states_and_rules():
    assert str(nvm.learn(examples(reverse), learner="search", time_limit=300).program) == (
        "1: i = last, goto 2\n2: if tape[i] == blank: halt\n   else: emit tape[i], i = i - 1"
    )


@pytest.mark.parametrize("symbols", [["007", "NA", "7"], [0, -3, 2.5], [True, "x"], "añb", []])
def test_symbols_come_back_in_their_own_type(reverser, symbols):
    output = reverser.run(symbols)
    assert [(type(x), x) for x in output] == [(type(x), x) for x in reversed(symbols)]


def test_new_symbols_take_the_type_of_the_examples_outputs():
    model = nvm.learn(examples(lambda w: [len(w)], alphabet="abc"))
    assert model.run("abcabcabcabc") == [12]
    assert nvm.learn([(np.array([k]), np.array([k, 9])) for k in range(5)]).run([7]) == [7, 9]


@pytest.mark.parametrize("learner", ["auto", "search"])
def test_the_result_depends_on_neither_the_order_of_examples_nor_the_cores(monkeypatch, learner):
    def course(pairs, cores):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
        turns = []
        model = nvm.learn(pairs, seed=5, learner=learner, progress=lambda _, s: turns.append(s))
        return str(model.program), model.question, model.verdict, turns

    pairs = examples(lambda w: w[2:] + w[:1], number=14)
    assert course(pairs, 1) == course(pairs[::-1], 5)


def test_all_or_nothing_reward_learns_too():
    model = nvm.learn(examples(reverse), learner="search", reward="all-or-nothing", time_limit=300)
    assert model.run(range(30)) == list(range(30))[::-1]


def test_a_users_own_machine_is_searched():
    machine = nvm.Machine.read("examples/stream-machine.toml")
    model = nvm.learn(examples(reverse), machine=machine, time_limit=300)
    assert model.fits
    assert "learn tape" in str(model.program)
    assert model.run(range(30)) == list(range(30))[::-1]


@pytest.mark.parametrize(
    "task",
    [
        lambda w: [sum(w) % 5],
        lambda w: list("yes" if sum(w) % 3 else "no"),
        lambda w: [sum(w[: k + 1]) % 4 for k in range(len(w))],
    ],
    ids=["one answer", "longer answers", "an output for each symbol"],
)
def test_state_merging_learns_finite_state_tasks(task):
    model = nvm.learn(examples(task, 600, 12, alphabet=range(3)), learner="merging")
    w = Random(1).choices(range(3), k=80)
    assert (model.fits, model.learner) == (True, "merging")
    assert model.run(w) == task(w)


def test_the_portfolio_says_which_learner_found_the_program():
    model = nvm.learn(
        examples(
            lambda w: [reduce(lambda s, v: (s * s + v) % 7, w, 0)], 900, 12, alphabet=range(-1, 3)
        ),
        time_limit=300,
    )
    assert (model.fits, model.learner) == (True, "merging")


def test_state_merging_is_not_trusted_on_a_task_that_is_not_finite_state():
    pairs = examples(lambda w: [int(2 * sum(w) > len(w))], 400, 30, alphabet=range(2))
    model = nvm.learn(pairs, learner="merging")
    assert model.trust == "low"
    assert "learned without the longest quarter" in str(model.verdict)


def test_examples_that_leave_the_task_open_get_a_question_like_themselves():
    palindromes = [w + w[::-1] for w in map("".join, product("abc", repeat=2))] + ["a", "bab"]
    model = nvm.learn([(w, w) for w in palindromes])
    question = model.question
    assert model.trust == "low"
    assert 2 <= len(question.input) <= 4 and set(question.input) <= set("abc")
    assert {question.output, question.rival_output} == {question.input, question.input[::-1]}


def corrupted():
    pairs = examples(reverse, 48)
    for k in (3, 17, 30):
        pairs[k][1][0] = pairs[k][1][0] % 9 + 1
    return pairs


def test_mistakes_are_named_when_errors_are_allowed(reverser):
    model = nvm.learn(corrupted(), errors=4, time_limit=300)
    assert model.fits
    assert model.program == reverser.program
    assert [miss.place for miss in model.misses] == ["example 4", "example 18", "example 31"]


def test_words_are_not_taken_for_characters():
    model = nvm.learn([(x, x[::-1]) for x in (["to", "be"], ["b", "a", "c"], [*"dafe"])])
    with pytest.raises(InputError, match=r"text\.split\(\) for words"):
        model.run("to be or not")


def test_a_mistake_that_a_fit_patches_up_is_named():
    lists = [[3, 9, 4], [50, 20], [60, 5], [8, 1, 30, 6, 12], [7, 2, 7, 5], [10, 25, 3, 41, 18, 2]]
    lists += [[14, 11, 9, 9], [14, 2, 33, 8, 21, 40, 1], [6, 1], []]
    counts = 2, 1, 3, 3, 2, 4, 2, 5, 0, 1
    pairs = [({"k": k, "x": x}, sum(sorted(x)[:k])) for k, x in zip(counts, lists, strict=True)]
    pairs[1] = pairs[1][0], 50
    model = nvm.learn(pairs, time_limit=300)
    assert (model.fits, model.trust, model.suggestion.places) == (True, "low", ["example 2"])
    assert "return sum(sorted(x)[:k])" in model.suggestion.program


def test_allowing_errors_is_suggested_when_a_small_program_misses_a_few():
    calls = count()

    def interrupt_soon(done, status):
        if next(calls) > 12:
            raise KeyboardInterrupt

    with pytest.raises(nvm.Interrupted) as stop:
        nvm.learn(corrupted(), progress=interrupt_soon)
    model = stop.value.model
    assert model.cut == "interrupt"
    assert model.suggestion.places == ["example 4", "example 18", "example 31"]


def test_a_saved_model_opens_whole(reverser, tmp_path):
    reverser.save(tmp_path / "m")
    loaded = nvm.load(tmp_path / "m")
    assert loaded.fields() == reverser.fields()
    assert loaded.run([1, 20]) == [20, 1]


@pytest.mark.parametrize(
    ("pairs", "options", "message"),
    [
        ([], {}, "no examples"),
        ([[1, 2, 3]], {}, "example 1 is not a pair"),
        ([([1], object())], {}, "example 1: a value of type object"),
        ([({"a": 1}, 1), ({"b": 1}, 1)], {}, "example 2: the arguments must be those of the first"),
        ([({1: 2}, 1)], {}, "example 1: .*to pass a dict itself, name it"),
        ([({"a": [1]}, 1), ({"a": [1]}, 2)], {}, r"example 2: the input a=\[1\] has two outputs"),
        ([({"a": 10**100}, 1)], {}, "limit of 100 digits"),
        ([({"a": range(10**30)}, 1)], {}, "limit of 1,000"),
        ([({"a": [[[0] * 999] * 999] * 999}, 1)], {}, "limit of 2,000,000 in all"),
        ([(LOOP, 1)], {}, "nesting is past the limit of 8"),
        ([([1, "1"], [])], {}, "both as a number and as text"),
        ([([1], [1]), ([1], [2])], {}, "example 2.*two outputs.*example 1"),
        ([([1] * 1001, [])], {}, "limit of 1,000"),
        ([([1], [1])], {"time_limit": float("nan")}, "positive"),
        ([([1], [1])], {"errors": 1}, "under half"),
        ([([1], [1])], {"learner": "serch"}, "did you mean 'search'"),
    ],
)
def test_bad_arguments_are_refused(pairs, options, message):
    with pytest.raises(InputError, match=message):
        nvm.learn(pairs, **options)
