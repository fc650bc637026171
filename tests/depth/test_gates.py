import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init, Rule
from glasswork.depth.methods.equivalent_rows import equivalent_rows
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.parameters import Parameters
from oracles import depth_training as oracle
from oracles.depth import random_data

XOR = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]]), np.array([[-1.0], [1], [1], [-1]])
RELU = Rule(activation="relu")


def open_gates(weights):
    return lambda x: oracle.forward(weights, (), x, "relu")[1][:-1]


@pytest.mark.parametrize("options", [{}, {"momentum": 0.9}, {"optimizer": "adam"}])
def test_the_gated_forecast_is_a_network_with_those_gates(options):
    rng = np.random.default_rng(0)
    x, y = random_data(rng, 3, 2, rows=200)
    contexts = rng.integers(4, size=len(x))
    gates = [(rng.random((4, width)) < 0.6)[contexts] for width in (7, 5)]
    weights, options = Init("glorot", [7, 5]).weights(Dataset(x, y)), options | {"rate": 0.003}
    forecast = depth.predict(x, y, weights, gates=gates, steps=500, **options)
    plain = oracle.train(x, y, weights, units=lambda _: gates, steps=500, **options)
    assert_allclose(forecast.loss, plain.loss, rtol=0, atol=1e-10)
    assert (forecast.method, forecast.least_loss) == ("gated correlations", None)
    assert not forecast.assumptions["linear units"]


def test_its_rows_are_bounded_by_the_patterns_of_gates():
    data = Dataset(*random_data(np.random.default_rng(0), 3, 2, rows=20_000))
    start = Parameters(Init(hidden=2).weights(data))
    problem = Problem(data, start, gating=lambda x, rows: [x[:, :2] > 0])
    assert len(equivalent_rows(problem, data).y) == 4 * (3 + 1)


def test_initial_gates_are_those_of_the_first_weights():
    x, y = random_data(np.random.default_rng(1), 3, 2)
    weights = Init("glorot", [6, 4]).weights(Dataset(x, y))
    options = {"rate": 0.05, "steps": 50, "test": (-x, y)}
    forecast = depth.predict(x, y, weights, gates="initial", **options)
    plain = oracle.train(x, y, weights, units=open_gates(weights), **options)
    assert_allclose(forecast.test_loss, plain.test_loss, rtol=0, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_a_relu_forecast_is_a_relu_network(seed):
    rng = np.random.default_rng(seed)
    x, y = random_data(rng, 6, 2)
    y[::5, 0] = np.nan
    data, biases = Dataset(x, y, fill="mask"), [rng.normal(0, 0.1, n) for n in (9, 7, 2)]
    options = {"rate": 0.05, "steps": 80, "momentum": 0.5, "biases": biases, "test": (-x, y)}
    forecast = depth.predict(data, weights=Init("glorot", [9, 7]), gates="relu", **options)
    plain = oracle.train(x, y, forecast.initial, units="relu", **options)
    assert_allclose(forecast.loss, plain.loss, rtol=0, atol=1e-12)
    assert_allclose(forecast.test_loss, plain.test_loss, rtol=0, atol=1e-12)
    assert str(forecast).startswith("Forecast of learning in a ReLU network")


def test_a_relu_simulation_reports_its_gap_from_the_gated_forecast():
    run = depth.simulate(*XOR, rule=RELU, biases=True, rate=0.1, steps=400, batch=2)
    options = {"biases": [np.zeros(64), np.zeros(1)], "rate": 0.1, "steps": 400}
    full = oracle.train(*XOR, run.initial, units="relu", **options)
    assert run.gated_gap == pytest.approx(np.abs(run.loss - full.loss).max())
    assert 0 < run.gated_gap < run.gap
    assert "largest gap from the gated forecast" in str(run)


def test_the_defaults_learn_xor_although_it_has_no_modes():
    for run in (depth.simulate(*XOR, rule=RELU), depth.predict(*XOR, gates="relu")):
        assert (len(run.modes), run.failures) == (0, [])
        assert run.loss[-1] < 1e-3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gates": "tanh"}, "unknown gates"),
        ({"gates": np.ones((4, 64))}, "a matrix for each of the 1 hidden"),
        ({"gates": [np.ones((3, 64))]}, r"shape \(3, 64\), but it needs .* \(4, 64\)"),
        ({"gates": [np.full((4, 64), np.nan)]}, "is missing"),
        ({"gates": [np.ones((4, 64))], "test": (2 * XOR[0], XOR[1])}, "as a function"),
        ({"gates": "relu", "weights": Init(hidden=[])}, "has none"),
    ],
)
def test_bad_gates(options, message):
    with pytest.raises(InputError, match=message):
        depth.predict(*XOR, steps=1, **options)
