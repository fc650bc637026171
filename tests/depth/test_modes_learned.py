"""What a result says of the modes is what a plain loop's weights hold."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init
from glasswork.report.depth import figures
from oracles import depth_training as oracle
from oracles.depth import crossing, random_data, white_data

THINGS = depth.read_data(Path(__file__).parents[2] / "examples" / "depth" / "living-things.csv")


@pytest.mark.parametrize("seed", range(32))
def test_strengths_and_half_times_are_those_of_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    items, masked, biased, warm, held_out = (bool(seed >> bit & 1) for bit in range(5))
    x, y = random_data(rng, *rng.integers(3, 7, 2), rows=12 if items else 40)
    y[1:, 1:][masked & (rng.random((len(y) - 1, y.shape[1] - 1)) < 0.25)] = np.nan
    data = Dataset.of_items(y, fill="mask") if items else Dataset(x, y, fill="mask")
    train, test = depth.split(data, 0.2, seed=seed) if held_out else (data, None)
    x, y = train.rows()
    hidden = rng.integers(2, 8, rng.integers(3))
    weights = Init("glorot", hidden, gain=1.5 if warm else 0.3, seed=seed).weights(train)
    biases = [rng.normal(0, 0.1, len(layer)) for layer in weights if biased]
    plain = oracle.train(x, y, weights, biases=biases, rate=0.03, steps=120)

    recorder = depth.Recorder(train, biases=biases or False)
    for outputs in plain.outputs:
        recorder.record(outputs)
    options = {"weights": weights, "biases": biases, "test": test, "rate": 0.03, "steps": 120}
    runs = depth.predict(train, **options), depth.simulate(train, **options)
    recording = recorder.result(weights, rate=0.03)
    completed = np.where(np.isnan(y), plain.outputs[-1], y)
    cross = (completed - biased * completed.mean(axis=0)).T @ x / len(x)
    for run in (*runs, runs[1].forecast, recording, recording.forecast):
        u, s, v = run.modes.u, run.modes.s, run.modes.v
        assert_allclose(u * s @ v.T, cross, atol=1e-12)
        strengths = oracle.strengths(x, plain.outputs, u, v, biased)
        assert_allclose(run.strengths, strengths, atol=1e-12)
        first = strengths[0] * (np.abs(strengths[0]) >= 0.01 * s)
        closed = (strengths - first) / (s - first)
        times = [crossing(curve, 0.5) if curve.max() >= 0.5 else np.nan for curve in closed.T]
        times = np.where(np.abs(strengths[0] - s) <= 0.1 * s, 0, times)  # Already learned.
        assert_allclose(run.half_times, times, rtol=1e-6)


def test_with_held_out_cells_the_modes_are_those_of_the_last_weights():
    forecast = depth.predict(THINGS, test=0.2)
    held = np.linalg.svd(forecast.weights[1] @ forecast.weights[0] / 8, compute_uv=False)
    assert_allclose([*forecast.modes.s, 0], held, atol=1e-3)
    assert np.isfinite(forecast.half_times).all()
    assert np.argsort(forecast.half_times)[:3].tolist() == [0, 1, 2]
    assert not {"robin vs canary", "canary vs robin"} & {
        str(forecast.modes.items(i)) for i in range(7)
    }


def test_every_seed_measures_the_same_modes():
    found = depth.spread(THINGS, seeds=2, test=0.2, steps=200)
    options = {"test": 0.2, "steps": 200, "rate": found.first.rate, "modes": found.first.modes}
    assert_allclose(
        found.half_times[1], depth.predict(THINGS, None, Init(seed=1), **options).half_times
    )
    with pytest.raises(InputError, match="only with masked cells"):
        depth.predict(THINGS, modes=THINGS.modes)


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_a_mode_that_starts_too_strong_closes_half_its_gap(layers):
    start = [np.diag([4.0, 2.0]) ** (1 / layers)] * layers
    forecast = depth.predict(*white_data(np.diag([3, 2])), start, rate=1e-4, steps=8000)
    assert forecast.half_times == pytest.approx([crossing(-forecast.strengths[:, 0], -3.5), 0])
    assert_allclose(forecast.formula_half_times, forecast.half_times, rtol=5e-3)


@pytest.mark.parametrize("learn", [depth.predict, depth.simulate])
@pytest.mark.parametrize("steps", [None, 20])
@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"weights": Init(hidden=3)}, "narrowest layer has 3 units"),
        ({"weights": Init(hidden=3), "weight_decay": 0.01}, "narrowest layer has 3 units"),
        ({"schedule": "exponential:0.99"}, "schedule takes the rate to zero"),
        ({"schedule": "linear:1,0,300"}, "nothing changes after step 300"),
    ],
)
def test_never_is_what_a_far_longer_run_does_not_learn(learn, steps, options, reason):
    run = learn(THINGS, steps=steps, **options)
    assert (
        run.never.tolist()
        == np.isnan(depth.predict(THINGS, steps=2500, **options).half_times).tolist()
    )
    assert run.never.any() and not run.never.all()
    assert reason in str(run) and "--steps" not in str(run)
    assert ("not yet" in str(run)) == bool(steps)


def test_coupled_inputs_decide_only_at_rest_which_modes_a_narrow_layer_keeps():
    x = np.diag([1.0, 0.5]) * np.sqrt(2)
    options = {"x": x, "y": x * [1.0, 3.0], "weights": Init(hidden=1, strength=0.01, seed=1)}
    assert not depth.predict(steps=5, **options).never.any()
    assert depth.predict(**options).final_shares == pytest.approx([0, 1], abs=0.01)


def test_a_spread_states_its_assumptions_and_whose_plots_it_shows():
    found = depth.spread(THINGS, seeds=3, steps=50)
    assert "balanced weights" in found.summary().facts["assumptions that fail"]
    titles = {name: plot.get_suptitle() for name, plot in figures(found).items()}
    assert titles.pop("half_times") == ""
    assert set(titles.values()) == {"Seed 0 alone, of 3"}


@pytest.mark.parametrize(("hidden", "biases"), [([], False), ([], True), ([4], True)])
def test_coupled_modes_under_weight_decay_end_where_they_are_said_to(hidden, biases):
    data = depth.Dataset([[1, 2], [2, 0], [-2, 1]], [[3, 3], [2, -3], [3, 1]])
    options = {"weights": depth.Init(hidden=hidden), "biases": biases}
    options |= {"weight_decay": 0.7, "momentum": 0.5}
    short, whole = depth.predict(data, steps=5, **options), depth.predict(data, **options)
    assert not (short.never & np.isfinite(whole.half_times)).any()
    longer = depth.predict(data, steps=whole.steps[-1] + 500, **options)
    assert np.allclose(whole.final_shares, longer.strengths[-1] / longer.modes.s, atol=1e-6)


def test_a_narrow_layer_under_weight_decay_keeps_the_mode_that_explains_most():
    data = depth.Dataset(np.diag([2.0, 1.0]), np.diag([1.0, 1.5]))  # The weaker mode does.
    forecast = depth.predict(data, weights=depth.Init(hidden=1), weight_decay=0.075)
    assert np.allclose(forecast.final_shares, [0, 0.9], atol=1e-6)


def test_a_run_that_stops_at_a_loss_does_not_take_that_for_the_end():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(50, 3)) * [1, 0.9, 0.8]
    data, start = depth.Dataset(x, x * [3, 2, 1]), depth.Init(hidden=2)
    early = depth.predict(data, weights=start, until=0.9 * data.moments.energy / 2)
    whole = depth.predict(data, weights=start)
    assert np.isfinite(whole.half_times).sum() > np.isfinite(early.half_times).sum()
    assert not (early.never & np.isfinite(whole.half_times)).any()
