from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import log_softmax

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init, Rule
from oracles import depth as oracle

X, Y = oracle.random_data(np.random.default_rng(0), 4, 3, rows=12)
CLASSES = np.eye(3)[Y.argmax(axis=1)]
START = Init("glorot", [5, 4]).weights(Dataset(X, Y))


def squared(weights):
    return ((Y - oracle.tanh_outputs(weights, X)) ** 2).sum() / (2 * len(X))


def cross_entropy(weights):
    return -(CLASSES * log_softmax(oracle.tanh_outputs(weights, X), axis=1)).sum() / len(X)


def step_error(loss, x, y, rule):
    """How far one step is from minus the gradient, as a share of it, in the worst layer."""
    end = depth.simulate(x, y, START, rate=1e-3, steps=1, rule=rule).weights
    parts = zip(START, end, oracle.numerical_gradient(loss, START), strict=True)
    return max(np.linalg.norm((a - b) / 1e-3 - g) / np.linalg.norm(g) for a, b, g in parts)


@pytest.mark.parametrize("copies", [1, 400])
def test_linear_simulation_is_plain_descent(copies):
    run = depth.simulate(
        np.tile(X, (copies, 1)), np.tile(Y, (copies, 1)), START, rate=0.1, steps=40
    )
    losses, _, final = oracle.descend(X, Y, START, 0.1, 40)
    assert_allclose(run.loss, losses, atol=1e-12)
    assert_allclose(
        run.changes[-1], [np.linalg.norm(a - b) for a, b in zip(final, START, strict=True)]
    )
    assert_allclose(run.strengths, run.forecast.strengths, atol=1e-12)
    assert run.gap < 1e-12


def test_tanh_steps_follow_the_gradient():
    assert step_error(squared, X, Y, Rule(activation="tanh")) < 1e-7
    rule = Rule(activation="tanh", loss="cross-entropy")
    assert step_error(cross_entropy, X, CLASSES, rule) < 1e-7
    run = depth.simulate(X, CLASSES, START, rate=0.1, steps=5, rule=rule)
    assert run.loss[-1] == pytest.approx(cross_entropy(run.weights))
    assert run.forecast is None


def test_generec_tends_to_the_gradient_as_feedback_weakens():
    rules = (Rule("generec", activation="tanh", feedback=f) for f in (1e-2, 1e-3))
    strong, weak = (step_error(squared, X, Y, rule) for rule in rules)
    assert strong / weak == pytest.approx(10, rel=0.1)
    assert weak < 0.01


def test_agrel_follows_the_cross_entropy_gradient_on_average():
    rule = Rule("agrel", activation="tanh")
    assert step_error(cross_entropy, X, CLASSES, rule) > 0.1
    many = np.tile(X, (20_000, 1)), np.tile(CLASSES, (20_000, 1))
    assert step_error(cross_entropy, *many, rule) < 0.02


@pytest.mark.parametrize("kind", ["generec", "agrel"])
def test_other_rules_learn(kind):
    run = depth.simulate(X, CLASSES, START, rate=0.1, steps=200, rule=Rule(kind))
    assert run.loss[-1] < 0.6 * run.loss[0]
    assert (run.changes[-1] > 0).all()


def test_stochastic_descent_is_seeded_and_nears_the_forecast_at_small_rates():
    def run(rate, seed=0):
        return depth.simulate(X, Y, START, rate=rate, steps=round(3 / rate), batch=2, seed=seed)

    assert np.array_equal(run(0.05).loss, run(0.05).loss)
    assert not np.array_equal(run(0.05).loss, run(0.05, seed=1).loss)
    assert 0 < run(0.005).gap < run(0.05).gap / 4


def test_the_rate_named_after_stochastic_divergence_works():
    with pytest.raises(InputError, match="stable rate") as failure:
        depth.simulate(X, Y, START, rate=0.9, steps=500, batch=1)
    run = depth.simulate(
        X, Y, START, rate=float(str(failure.value).split()[-1]), steps=500, batch=1
    )
    assert run.loss[-1] < run.loss[0]


def test_refusals():
    with pytest.raises(InputError, match=r"y\[0\] is not a single 1"):
        depth.simulate(X, Y, rule=Rule("agrel"))
    with pytest.raises(InputError, match="does not settle"):
        depth.simulate(X, Y, START, rule=Rule("generec", feedback=5), steps=1)
    with pytest.raises(InputError, match="lost in rounding"):
        depth.simulate(X, Y, Init("orthogonal", [4] * 9), rule=Rule("generec"), steps=1)
    with pytest.raises(InputError, match="did you mean 'generec'"):
        Rule("generic")


def test_a_surge_that_switches_relu_units_off_is_reported():
    data = depth.read_data(Path(__file__).parents[2] / "examples" / "depth" / "living-things.csv")
    rule = Rule(activation="relu")
    [failure] = depth.simulate(data, rule=rule, rate=30, steps=20).failures
    assert "rate is too large" in failure
    assert depth.simulate(data, rule=rule, steps=20).failures == []


def test_a_rule_by_name_is_told_how_to_give_one():
    with pytest.raises(InputError, match="Rule"):
        depth.simulate([[1.0]], [[2.0]], rule="generec")


@pytest.mark.parametrize("loss", ["squared", "cross-entropy"])
def test_a_run_that_is_cut_short_on_a_plateau_says_so(loss, monkeypatch):
    data, rule = Dataset.of_items(np.eye(3)), Rule(activation="relu", loss=loss)
    assert not depth.simulate(data, steps=10, rule=rule).failures
    monkeypatch.setattr("glasswork.depth.training.simulating._AUTOMATIC_WORK", 1)
    run = depth.simulate(data, rule=rule)
    assert run.loss[-1] > 0.999 * run.loss[0]
    assert "not complete after 10 steps" in run.failures[0]
