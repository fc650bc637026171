import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init, theory
from oracles import depth as oracle


def assert_matches_descent(x, y, weights, steps=120, share=0.2):
    """Compare the loss, the modes, the final weights and their changes with the oracle's."""
    rate = share * depth.stable_rate(Dataset(x, y), weights)
    before = [layer.copy() for layer in weights]
    forecast = depth.predict(x, y, weights, rate=rate, steps=steps)
    losses, maps, final = oracle.descend(x, y, weights, rate, steps)
    u, v = forecast.modes.u, forecast.modes.v
    close = {"rtol": 0, "atol": 1e-9}
    assert_allclose(forecast.loss, losses, **close)
    assert_allclose(
        forecast.strengths, np.einsum("om,koi,im->km", u, maps, x.T @ x @ v) / len(x), **close
    )
    for i, layer in enumerate(final):
        assert_allclose(forecast.weights[i], layer, **close)
        assert_allclose(forecast.changes[-1, i], np.linalg.norm(layer - before[i]), **close)
        assert np.array_equal(weights[i], before[i])
    return forecast


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("method", "white", "ends", "init"),
    [
        ("closed form", False, (7, 3), {"kind": "glorot", "hidden": []}),
        (
            "decoupled modes",
            True,
            (7, 3),
            {"kind": "decoupled", "hidden": [9, 5], "strength": 0.05},
        ),
        ("decoupled modes", True, (5, 6), {"kind": "decoupled", "hidden": [2], "strength": 0.01}),
        ("subspace", True, (20, 2), {"kind": "orthogonal", "hidden": [30, 30, 30]}),
        ("subspace", True, (20, 2), {"kind": "orthogonal", "hidden": [14, 14], "gain": 0.8}),
        ("subspace", False, (20, 2), {"kind": "decoupled", "hidden": [30, 25], "strength": 0.05}),
        ("correlations", False, (7, 3), {"kind": "glorot", "hidden": [9, 2, 6]}),
        ("correlations", False, (3, 8), {"kind": "small", "hidden": [5, 4], "strength": 0.1}),
        ("correlations", False, (12, 2), {"kind": "orthogonal", "hidden": [16, 16]}),
    ],
)
def test_each_method_matches_plain_descent(method, white, ends, init, seed):
    x, y = oracle.random_data(np.random.default_rng(seed), *ends, white=white)
    forecast = assert_matches_descent(x, y, Init(**init, seed=seed).weights(Dataset(x, y)))
    assert forecast.method == method
    assert forecast.loss[-1] < 0.9 * forecast.loss[0]


@pytest.mark.parametrize("seed", range(2))
def test_the_krylov_subspace_grows_as_needed(seed):
    x, y = oracle.random_data(np.random.default_rng(seed), 120, 1, rows=200)
    weights = Init("orthogonal", [130, 130], seed=seed).weights(Dataset(x, y))
    assert assert_matches_descent(x, y, weights, steps=100).method == "krylov subspace"


@pytest.mark.parametrize("seed", range(60))
def test_any_case_matches_plain_descent(seed):
    rng = np.random.default_rng(seed)
    inputs, targets = rng.integers(1, 25), rng.integers(1, 5)
    x, y = oracle.random_data(rng, inputs, targets, rows=rng.integers(3, 40))
    x[:, 0] = [x[:, 0], 1, x[:, -1]][seed % 3]
    x = Dataset(x, y, whiten=rng.random() < 0.5).rows()[0]
    kind = rng.choice(["small", "glorot", "orthogonal", "decoupled", "pretrained"])
    hidden = rng.integers(1, 40, rng.integers(4)) if seed % 2 else [30] * rng.integers(4)
    weights = Init(kind, hidden, seed=seed).weights(Dataset(x, y))
    weights = [layer * rng.uniform(0.7, 1.3) for layer in weights]
    if seed % 5 == 0:
        weights = [layer.astype(np.float32).astype(float) for layer in weights]
    assert_matches_descent(x, y, weights, steps=50)


def test_large_layers_are_updated_in_bands():
    x, y = oracle.random_data(np.random.default_rng(0), 250, 2)
    assert_matches_descent(x, y, Init("glorot", [301, 299]).weights(Dataset(x, y)), steps=3)


def test_unbalanced_modes_with_unequal_variances():
    x = np.diag([2.0, 1.5, 1.0])
    weights = [np.diag([0.1, -0.2, 0.9]), np.diag([0.8, 0.5, 0.05])]
    forecast = assert_matches_descent(x, np.diag([3.0, 2.0, 1.0]), weights, 2500, share=0.01)
    assert (forecast.method, forecast.formula) == ("decoupled modes", "unbalanced sigmoid")
    assert not forecast.assumptions["white inputs"]
    assert not forecast.assumptions["balanced weights"]
    assert_allclose(forecast.formula_half_times, forecast.half_times, rtol=0.02)


def test_nearly_decoupled_weights_are_not_taken_for_decoupled():
    x, y = oracle.white_data(np.diag([3, 2, 1]))
    weights = Init("decoupled", [3], strength=0.01).weights(Dataset(x, y))
    weights[0][0, 1] += 1e-7
    assert assert_matches_descent(x, y, weights).method == "correlations"


@pytest.mark.parametrize("kind", ["small", "decoupled"])
def test_equal_singular_values(kind):
    x, y = (
        np.eye(4),
        np.array([[1, 1, 0, 0, 0], [1, 0, 1, 0, 0], [1, 0, 0, 1, 0], [1, 0, 0, 0, 1.0]]),
    )
    forecast = assert_matches_descent(x, y, Init(kind, [8]).weights(Dataset(x, y)), steps=400)
    assert not forecast.assumptions["distinct singular values"]
    assert np.isfinite(forecast.half_times).all()
    assert "Modes 2–4" in forecast.notes[0]


@pytest.mark.parametrize(
    ("white", "init", "formula"),
    [
        (True, Init("small", []), "exponential"),
        (True, Init("decoupled"), "sigmoid"),
        (True, Init("decoupled", [4, 4], strength=0.01), "deep sigmoid"),
        (True, Init("small"), "sigmoid from small weights, approximate"),
        (True, Init("glorot", [4]), None),
        (True, Init("small", [8, 8], strength=0.01), None),
        (False, Init("decoupled"), None),
        (False, Init("small", []), None),
    ],
)
def test_a_formula_is_used_only_within_its_assumptions(white, init, formula):
    x, y = oracle.random_data(np.random.default_rng(1), 5, 2, white=white)
    forecast = depth.predict(x, y, init, rate=0.01, steps=2500 if formula else 5)
    assert forecast.formula == formula
    assert forecast.assumptions["white inputs"] == white
    if formula:
        assert_allclose(forecast.formula_half_times, forecast.half_times, rtol=0.02)
    else:
        assert np.isnan(forecast.formula_half_times).all()


@pytest.mark.parametrize("name", ["animals.csv", "zoo.csv"])
def test_half_times_on_real_tables_match_plain_descent(data, name):
    table = depth.read_data(data / "tables" / name)
    forecast = depth.predict(table)
    steps = int(forecast.half_times.max()) + 2
    maps = oracle.descend(*table.rows(), forecast.initial, forecast.rate, steps)[1]
    u, s, vt = np.linalg.svd(table.y.T / len(table), full_matrices=False)
    curves = np.sum(u * (maps @ vt.T), axis=1) / len(table)
    times = [oracle.crossing(curve, value / 2) for curve, value in zip(curves.T, s, strict=True)]
    assert_allclose(forecast.half_times, times, rtol=1e-6)


def test_items_and_relations_are_rank_deficient_inputs(data):
    rows = np.loadtxt(data / "tables" / "sem_data.txt")
    x, y = rows[:, :12], rows[:, 12:]
    assert Dataset(x, y).moments._nonzero.sum() == 11
    assert_matches_descent(x, y, Init("small", [16]).weights(Dataset(x, y)), steps=500)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("init", [Init("decoupled"), Init("small", [8] * 3), Init(hidden=[])])
def test_a_diverging_rate_names_the_stable_one(init):
    x, y = oracle.white_data(np.diag([3, 1]))
    stable = theory.max_rate(3, depth=len(init.hidden) + 1)
    for learn in (depth.predict, depth.simulate):
        with pytest.raises(InputError, match=f"stable rate is about {stable:.6g}"):
            learn(x, y, init, rate=20 * stable, steps=500)


def test_an_oscillating_rate_is_reported():
    forecast = depth.predict(*oracle.white_data([[3]]), Init("decoupled"), rate=0.36, steps=300)
    assert not forecast.assumptions["stable rate"]
    assert "0.333333" in forecast.notes[-1]


@pytest.mark.parametrize("hidden", [[6], [6, 6, 6]])
def test_the_stable_rate_on_raw_inputs(hidden):
    data = Dataset(*oracle.random_data(np.random.default_rng(2), 4, 2))
    u, s, vt = np.linalg.svd(data.moments.solution(), full_matrices=False)
    share = s ** (1 / (len(hidden) + 1))
    near = [1.001 * share[:, None] * vt, *[np.diag(share)] * (len(hidden) - 1), u * share]
    rates = depth.stable_rate(data, Init("small", hidden)) * np.array([0.97, 1.03])
    assert depth.sweep_rates(data, near, rates, goal=0, steps=150).stable.tolist() == [True, False]


def test_sweep_matches_plain_descent():
    x, y = oracle.random_data(np.random.default_rng(3), 5, 2)
    data = Dataset(x, y)
    weights, rates = Init("glorot", [6, 4]).weights(data), [1e-4, 50, 0.05, 0.1]
    sweep = depth.sweep_rates(data, weights, rates, goal=0.05, steps=300)
    steps = [np.argmax(oracle.descend(x, y, weights, r, 300)[0] <= 0.05) for r in rates[2:]]
    assert sweep.steps.tolist() == [np.inf, np.inf, *steps]
    assert sweep.stable.tolist() == [True, False, True, True]
    assert sweep.fastest_rate == sweep.largest_stable_rate == 0.1


def test_lengths():
    x, y = oracle.white_data(np.diag([3, 1]))
    assert len(depth.predict(x, y, steps=0).loss) == 1
    assert_allclose(depth.predict(x, y).strengths[-1], [3, 1], rtol=0.011)
    early = depth.predict(x, y, steps=10_000, until=1.0)
    assert early.steps_to(1.0) <= early.steps[-1] < early.steps_to(1.0) + 20
    narrow = depth.predict(x, y, Init(hidden=1))
    assert np.isnan(narrow.half_times).tolist() == [False, True]
    assert not narrow.assumptions["room for every mode"]


def test_targets_of_zero():
    x, y = np.eye(3), np.zeros((3, 2))
    assert not len(assert_matches_descent(x, y, Init("glorot", [4]).weights(Dataset(x, y))).modes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [np.ones((4, 2)), np.ones((2, 4))]}, "W1 has shape .4, 2.*data has 3"),
        ({"weights": [np.ones((4, 3)), np.ones((2, 5))]}, "W2 .* takes 5 inputs, but W1 gives 4"),
        ({"weights": [np.ones((4, 3))]}, "gives 4 outputs, but the data has 2 targets"),
        ({"weights": [np.full((2, 3), np.nan)]}, r"W1\[0, 0\] is missing"),
        ({"weights": [[[1, 2, 3], [4]]]}, "the rows of W1 differ in length"),
        ({"weights": np.ones((2, 3))}, "a list of matrices"),
        ({"weights": Init(hidden=[3] * 400, gain=50)}, "overflows"),
        ({"weights": Init(hidden=[10**6] * 2)}, "number of weights .* past the limit"),
        ({"rate": 0}, "the rate must"),
        ({"rate": float("nan")}, "the rate must"),
        ({"steps": 2.5}, "whole number"),
        ({"steps": 10**12}, "past the limit"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        depth.predict(np.eye(3), np.ones((3, 2)), **options)
