"""A threshold that the examples leave open is asked about, and one that they fix is trusted."""

from math import inf
from random import Random

import pytest

from glasswork import nvm
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.synthesis.enumeration.blocks import Meter
from glasswork.nvm.synthesis.enumeration.search import Result, Search
from glasswork.nvm.synthesis.enumeration.thresholds import gaps
from glasswork.nvm.synthesis.learner import Request
from glasswork.nvm.terms.evaluation import as_function
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.operations.numbers import AT_LEAST, DIVIDE, GREATER
from glasswork.nvm.terms.term import Constant, Variable, call


def passes(marks):
    return [mark for mark in marks if mark >= 65]


def test_answering_the_questions_closes_the_gap():
    rng, marks = Random(0), [*range(1, 60), *range(70, 100)]
    inputs = [[59, 70], *(rng.choices(marks, k=rng.randint(2, 6)) for _ in range(15))]
    model = nvm.learn([(x, passes(x)) for x in inputs], time_limit=300)
    assert model.trust == "low" and "any threshold from" in str(model.verdict)
    while model.trust == "low" and len(inputs) < 21:
        assert model.question.output != model.question.rival_output
        inputs.append([*map(int, model.question.input)])
        model = nvm.learn([(x, passes(x)) for x in inputs], time_limit=300)
    assert model.trust == "high"
    assert model.run([64, 65], "symbolic") == [65]


def test_a_threshold_on_a_length():
    rng = Random(0)
    inputs = [["x" * rng.choice((1, 2, 3, 9, 10, 11)) for _ in range(4)] for _ in range(14)]
    model = nvm.learn([({"x": x}, [w for w in x if len(w) > 5]) for x in inputs], time_limit=300)
    assert model.trust == "low" and "from 3 to 8" in str(model.verdict)
    assert any(3 < len(word) < 9 for word in model.question.input["x"])


def test_a_threshold_that_the_outputs_show_is_not_open():
    rng = Random(0)
    inputs = [rng.choices([*range(30), *range(50, 80)], k=4) for _ in range(20)]
    pairs = [({"x": x}, [v if v < 37 else 37 for v in x]) for x in inputs]
    assert nvm.learn(pairs, time_limit=300).trust == "high"


@pytest.mark.parametrize(("near", "trust"), [((), "low"), ((39, 40), "high")])
def test_a_threshold_in_a_text(near, trust):
    amounts = 3, 12, 18, 25, 31, 33, 52, 57, 66, 74, 81, 95, *near
    pairs = [(f"{n} kg", f"{n * (0.9 if n >= 40 else 1):.2f}") for n in amounts]
    model = nvm.learn(pairs, text=True, time_limit=300)
    assert model.trust == trust, str(model)
    assert near or 33 < int(model.question.input[0].split()[0]) < 52


@pytest.mark.parametrize("seed", range(24))
def test_a_gap_ends_where_trying_every_number_says(seed):
    rng, n = Random(seed), Variable("n")
    sides = (call(DIVIDE, n, Constant(10)), Constant(4)) if seed % 2 else (n, Constant(45))
    term = call(rng.choice([GREATER, AT_LEAST]), *sides[:: rng.choice([1, -1])])
    function, numbers = as_function(term, [n]), [0, 99, *rng.sample(range(99), 6)]
    given = Examples.of([({"n": k}, function(k)) for k in numbers])
    task = Request(given.distinct(), given.style, deadline=inf).task
    search = Search(task, Library(), Meter(lambda: inf), inf)
    [ends] = gaps(search, Result(term, 0, ()))
    low, high = (as_function(each, [n]) for each in ends.values())
    below = max(k for k in numbers if function(k) == function(0))
    above = min(k for k in numbers if function(k) == function(99))
    assert [k for k in range(100) if low(k) != high(k)] == [*range(below + 1, above)]
