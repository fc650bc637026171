import math
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init
from oracles import depth_training as oracle
from oracles.depth import random_data, white_data

OPTIMIZERS = {
    "sgd": {},
    "momentum": {"momentum": 0.9},
    "nesterov": {"momentum": 0.8, "nesterov": True},
    "adam": {"optimizer": "adam"},
    "adamw": {"optimizer": "adamw", "betas": (0.8, 0.99), "eps": 1e-6},
}
CLOSE = {"rtol": 0, "atol": 1e-9}


def problem(seed, inputs, targets, hidden, biases, rows=60):
    rng = np.random.default_rng(seed)
    x, y = random_data(rng, inputs, targets, rows=rows + 20)
    weights = Init("glorot", hidden, seed=seed, gain=0.7).weights(Dataset(x, y))
    vectors = [0.1 * rng.standard_normal(len(w)) for w in weights if biases]
    return (x[:rows], y[:rows] + 0.5, weights), {"biases": vectors, "test": (x[rows:], y[rows:])}


def assert_matches(result, x, y, expected):
    assert_allclose(result.loss, expected.loss, **CLOSE)
    assert_allclose(result.test_loss, expected.test_loss, **CLOSE)
    modes, centred = result.modes, bool(expected.biases)
    strengths = oracle.strengths(x, expected.outputs, modes.u, modes.v, centred)
    assert_allclose(result.strengths, strengths, **CLOSE)
    pairs = zip(result.weights + result.biases, expected.weights + expected.biases, strict=True)
    for ours, theirs in pairs:
        assert_allclose(ours, theirs, rtol=0, atol=1e-8)


@pytest.mark.parametrize("ends", [(6, 3), (3, 6)])
@pytest.mark.parametrize("decay", [0, 0.02])
@pytest.mark.parametrize("biases", [False, True])
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_every_optimizer_matches_a_plain_loop(name, biases, decay, ends):
    arrays, options = problem(0, *ends, [5, 4], biases)
    rate = 0.002 if "adam" in name else 0.02
    options |= OPTIMIZERS[name] | {"weight_decay": decay, "rate": rate, "steps": 500}
    forecast = depth.predict(*arrays, **options)
    assert_matches(forecast, *arrays[:2], oracle.train(*arrays, **options))
    assert forecast.loss[-1] < (forecast.loss[0] + forecast.least_loss) / 2


@pytest.mark.parametrize("seed", range(50))
def test_any_case_matches_a_plain_loop(seed):
    """Random shapes, optimisers, biases, masks, gates and activations."""
    rng = np.random.default_rng(seed)
    inputs, targets, rows = rng.integers(1, 8), rng.integers(2, 6), rng.integers(8, 90)
    hidden = rng.integers(1, 7, rng.integers(4))
    (x, y, weights), options = problem(seed, inputs, targets, hidden, rng.random() < 0.5, rows)
    options |= [*OPTIMIZERS.values()][seed % 5] | {"rate": 0.005, "steps": 30}
    options |= {"weight_decay": rng.choice([0, 0.1]), "schedule": lambda k: 1 / (1 + k / 10)}
    if rng.random() < 0.5:
        y[2::3, 0] = y[1::3, 1] = options["test"][1][::2, 1] = np.nan
    data, units = Dataset(x, y, fill="mask"), rng.choice(["linear", "tanh", "relu"])
    run = depth.simulate(data, weights=weights, rule=depth.Rule(activation=units), **options)
    assert_matches(run, x, y, oracle.train(x, y, weights, units=units, **options))
    assert_matches(run.forecast, x, y, oracle.train(x, y, weights, **options))
    if len(hidden):
        keys = [rng.standard_normal((inputs, width)) for width in hidden]

        def gates(x):
            return [(x @ key > 0) * 0.5 + 0.5 * (x[:, :1] > 0) for key in keys]

        gated = depth.predict(data, weights=weights, gates=gates, **options)
        assert_matches(gated, x, y, oracle.train(x, y, weights, units=gates, **options))


@pytest.mark.parametrize("name", ["momentum", "adam"])
def test_large_layers_are_updated_in_bands(name):
    arrays, options = problem(0, 250, 2, [301, 299], biases=True)
    options |= OPTIMIZERS[name] | {"rate": 1e-4, "steps": 3}
    assert_matches(depth.predict(*arrays, **options), *arrays[:2], oracle.train(*arrays, **options))


@pytest.mark.parametrize(
    ("text", "factor"),
    [
        ("step:10,0.5", lambda k: 0.5 ** math.floor(k / 10)),
        ("exponential:0.9", lambda k: 0.9**k),
        ("cosine", lambda k: math.cos(math.pi * k / 80) ** 2),
        ("linear:0.2,1e+0,8", lambda k: np.interp(k, [0, 8], [0.2, 1])),
        ("warmup:4 + cosine:50", lambda k: min(k + 1, 4) / 4 * math.cos(math.pi * k / 100) ** 2),
    ],
)
def test_schedules(text, factor):
    arrays, options = problem(1, 4, 2, [3], biases=False)
    options |= {"rate": 0.1, "steps": 40, "momentum": 0.5}
    forecast = depth.predict(*arrays, schedule=text, **options)
    assert_matches(forecast, *arrays[:2], oracle.train(*arrays, schedule=factor, **options))
    assert text in str(forecast)


@pytest.mark.parametrize("hidden", [[], [4], [4, 4]])
def test_weight_decay_ends_where_it_says(hidden):
    x, y = white_data(np.diag([3.0, 1.0, 0.5, 0.2]))
    start = Init("decoupled", hidden, strength=0.5)
    forecast = depth.predict(0.8 * x, y, start, rate=0.05, steps=4000, weight_decay=0.3)
    assert_allclose(forecast.strengths[-1] / forecast.modes.s, forecast.final_shares, atol=1e-6)
    lost = {0: "rules out no mode", 1: "learn mode 4.", 2: "learn modes 3–4."}[len(hidden)]
    assert lost in forecast.notes[0]
    assert "No formula" not in forecast.notes[0]


def test_weight_decay_holds_a_small_deep_start_at_zero():
    x, y = white_data(np.diag([3.0, 1.0]))
    start = Init("decoupled", [4, 4], strength=0.005)
    forecast = depth.predict(x, y, start, rate=0.05, steps=2000, weight_decay=0.3)
    assert forecast.final_shares[0] > 0.9
    assert_allclose(forecast.strengths[-1] / [3, 1], forecast.final_shares, atol=1e-6)
    assert "never let the network learn mode 2" in forecast.notes[0]
    assert not depth.predict(x, y, start, rate=0.05, weight_decay=0.3).failures


@pytest.mark.parametrize("seed", range(4))
def test_what_a_short_deep_run_says_of_the_end_is_true(seed):
    data = Dataset(*white_data(np.diag(np.geomspace(3, 0.5, 6))))
    options = {"weights": Init(hidden=[8, 8], strength=0.01, seed=seed), "weight_decay": 0.15}
    end = depth.predict(data, rate=0.05, steps=2500, **options).strengths[-1] / data.modes.s
    for steps in (0, 10, 40, 150, 600):
        shares = depth.predict(data, rate=0.05, steps=steps, **options).final_shares
        told = ~np.isnan(shares)
        assert_allclose(shares[told], end[told], atol=1e-4)
    assert told.all() and 0 < np.count_nonzero(shares) < 6


def test_weight_decay_on_the_animals(data):
    table = depth.read_data(data / "tables" / "animals.csv")
    forecast = depth.predict(table, weight_decay=0.1)
    shares = forecast.strengths[-1] / forecast.modes.s
    assert_allclose(shares, np.maximum(1 - 0.1 / forecast.modes.s, 0), atol=0.006)
    assert 0 < np.count_nonzero(forecast.final_shares) < len(shares)
    assert not forecast.failures
    assert "never" in str(forecast)


def test_estimates_and_adamw_are_named_as_such():
    x, y = random_data(np.random.default_rng(0), 4, 2)
    assert "No formula" in depth.predict(x, y, steps=1, weight_decay=0.1).notes[0]
    adamw = depth.predict(x, y, steps=1, optimizer="adamw")
    assert (adamw.final_shares, adamw.rate, adamw.optimizer.weight_decay) == (None, 1e-3, 0.01)


@pytest.mark.parametrize("name", ["sgd", "momentum", "nesterov"])
@pytest.mark.parametrize(
    ("depth_", "extra"), [(1, {"weight_decay": 0.5, "biases": True}), (2, {}), (3, {})]
)
def test_the_stable_rate_is_where_the_solution_turns_unstable(name, depth_, extra):
    x, y = white_data(np.diag([3.0, 1.0]))
    options = OPTIMIZERS[name] | extra
    stable = depth.stable_rate(Dataset(x, y), Init("decoupled", [2] * (depth_ - 1)), **options)
    near = [np.diag([3 - 1e-6, 1.0]) ** (1 / depth_)] * depth_
    options["biases"] = [np.zeros(2)] * ("biases" in extra)
    below, above = (
        oracle.train(x, y, near, rate=share * stable, steps=400, **options).outputs[-2:]
        for share in (0.98, 1.02)
    )
    assert np.ptp(below, axis=0).max() < 1e-4 < 1e-2 < np.ptp(above, axis=0).max()


def test_momentum_keeps_the_default_rate_and_learns_sooner():
    data = Dataset(*white_data(np.diag([3.0, 1.0])))
    plain, fast = depth.predict(data), depth.predict(data, momentum=0.9)
    assert fast.rate == plain.rate
    assert fast.stable_rate == pytest.approx(1.9 * plain.stable_rate)
    assert (fast.half_times < plain.half_times / 2).all()
    assert (plain.formula is None, fast.formula is None) == (False, True)


@pytest.mark.parametrize("whiten", [False, True])
def test_biases_learn_the_means_and_leave_the_covariance(whiten):
    x, y = random_data(np.random.default_rng(0), 3, 2)
    data = Dataset(x + 1, y + 3, whiten=whiten)
    x, y = data.rows()
    forecast = depth.predict(data, biases=True, momentum=0.9)
    covariance = np.cov(y.T, x.T, bias=True)[:2, 2:]
    assert_allclose(forecast.modes.s, np.linalg.svd(covariance, compute_uv=False))
    residue = np.linalg.lstsq(np.c_[x, np.ones(len(x))], y)[1].sum() / (2 * len(x))
    assert forecast.least_loss == pytest.approx(residue)
    assert forecast.loss.min() == pytest.approx(residue, rel=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learn", [depth.predict, depth.simulate])
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_diverging_rate_names_one_that_works(name, learn):
    arrays, options = problem(0, 4, 2, [5], biases=True)
    options |= OPTIMIZERS[name] | {"steps": 100}
    with pytest.raises(InputError, match=r"rate 500 diverges by step \d+.* so try") as failure:
        learn(*arrays, rate=500, **options)
    named = learn(*arrays, rate=float(str(failure.value).split()[-1]), **options)
    assert np.isfinite(named.loss).all()


@pytest.mark.parametrize("targets", [3, 30])
def test_memory_does_not_grow_with_the_rows(targets):
    x, y = random_data(np.random.default_rng(0), 20, targets, rows=80_000)
    peaks = []
    for rows in (10_000, 80_000):
        tracemalloc.start()
        some = x[:rows], y[:rows]
        depth.predict(*some, steps=2, optimizer="adam", biases=True, test=some)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"optimizer": "adan"}, "did you mean 'adam'"),
        ({"optimizer": print}, "by name"),
        ({"momentun": 0.9}, "did you mean 'momentum'"),
        ({"momentum": 1}, "below 1"),
        ({"momentum": -0.1}, "0 or more"),
        ({"nesterov": True}, "needs a momentum"),
        ({"optimizer": "adam", "momentum": 0.5}, "first of its betas"),
        ({"betas": (0.5, 0.5)}, "not of sgd"),
        ({"optimizer": "adam", "betas": 0.9}, "two numbers"),
        ({"weight_decay": math.nan}, "weight decay must"),
        ({"schedule": "cosine"}, "needs a length"),
        ({"schedule": "step:10"}, "step:STEPS,GAMMA"),
        ({"schedule": "warmup:0"}, "above 0"),
        ({"schedule": "exponential:2"}, "at most 1"),
        ({"schedule": lambda step: -1}, "factor at step 0"),
        ({"biases": [np.zeros(64)]}, "2 layers but 1 vectors"),
        ({"biases": [np.zeros(64), np.zeros(3)]}, r"b2 has shape \(3,\), but W2 gives 2"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        depth.predict(np.eye(3), np.ones((3, 2)), **options)
