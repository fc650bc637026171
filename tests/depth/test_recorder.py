import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init, Recorder
from oracles import depth_training as oracle
from oracles.depth import crossing, random_data

X, Y = random_data(np.random.default_rng(0), 5, 3)
START = Init("small", [8], strength=1e-3).weights(Dataset(X, Y))


@pytest.mark.parametrize("biases", [[], [np.zeros(8), np.full(3, 0.1)]])
@pytest.mark.parametrize("options", [{"momentum": 0.9}, {"optimizer": "adam"}])
def test_a_linear_network_has_the_forecast_half_times(options, biases):
    plain = oracle.train(X, Y, START, rate=0.01, steps=400, biases=biases, **options)
    recorder = Recorder(X, Y, biases=biases)
    for outputs in plain.outputs:
        recorder.record(outputs)
    recording = recorder.result(START, rate=0.01, **options)
    assert np.isfinite(recording.half_times).all()
    assert_allclose(recording.half_times, recording.forecast.half_times, rtol=1e-9)
    assert recording.gap < 1e-8


def test_any_model_recorded_now_and_then(tmp_path):
    plain = oracle.train(X, Y, START, rate=0.2, steps=600, units="tanh")
    recorder = Recorder(X, Y, test=(X[:9], Y[:9] + 1))
    for step in range(0, 601, 2):
        recorder.record(plain.outputs[step], step=step, test=plain.outputs[step, :9])
    recording, modes = recorder.result(), Dataset(X, Y).modes
    curves = oracle.strengths(X, plain.outputs, modes.u, modes.v).T
    expected = [crossing(curve, s / 2) for curve, s in zip(curves, modes.s, strict=True)]
    assert_allclose(recording.half_times, expected, rtol=0.01)
    assert recording.test_loss[-1] == pytest.approx(
        oracle.loss_of(plain.outputs[-1, :9], Y[:9] + 1)
    )
    assert recording.forecast.half_times[0] == pytest.approx(expected[0], rel=0.03)
    assert "was fitted" in recording.notes[-1]
    recording.save(tmp_path / "run")
    assert depth.load(tmp_path / "run").fields() == recording.fields()


@pytest.mark.parametrize("dtype", [jnp.float32, jnp.bfloat16])
def test_jax_arrays(dtype):
    recorder = Recorder(jnp.asarray(X), jnp.asarray(Y))
    recorder.record(jnp.asarray(Y / 2, dtype))
    recording = recorder.result()
    assert_allclose(recording.strengths[0], recording.modes.s / 2, rtol=0.01)
    assert recording.forecast is None


def test_a_refused_record_loses_nothing():
    recorder = Recorder(X, Y)
    with pytest.raises(InputError, match="nothing is recorded"):
        recorder.result()
    recorder.record(0 * Y, step=5)
    for predictions, options, message in (
        (Y[:8], {}, r"shape \(8, 3\), but the targets have \(60, 3\)"),
        (Y * np.inf, {}, "at step 6 are not finite"),
        (Y, {"step": 5}, "must rise"),
        (Y, {"test": Y}, "give test="),
    ):
        with pytest.raises(InputError, match=message):
            recorder.record(predictions, **options)
    recorder.record(Y)
    assert recorder.result().steps.tolist() == [5, 6]


@pytest.mark.parametrize("first", [0.95, 1.007])
def test_a_mode_that_starts_learned_has_no_time_to_fit_the_rate_to(first):
    recorder = depth.Recorder(np.eye(2), np.diag([4.0, 2.0]))
    for step in range(0, 200, 10):
        left = 0.5 ** (step / 50)
        recorder.record(np.diag([4 * (1 + (first - 1) * left), 2 * (1 - left)]), step=step)
    recording = recorder.result()
    assert recording.half_times == pytest.approx([0, 50])
    assert recording.summary().listings[0].records()[0]["half-time"] == "already learned"
    assert recording.forecast.half_times[1] == pytest.approx(50, rel=0.02)
    assert "half-time of mode 2" in recording.notes[-1]
