import numpy as np
import pytest

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init
from oracles import depth_training as oracle
from oracles.depth import random_data

DATA = Dataset(*random_data(np.random.default_rng(0), 5, 3, rows=30))


def plain_loss(weights, rate, steps, units, biases=()):
    with np.errstate(all="ignore"):
        options = {"rate": rate, "steps": steps, "units": units, "biases": biases}
        outputs = oracle.train(*DATA.rows(), weights, **options).outputs
        return ((outputs - DATA.y) ** 2).sum(axis=(1, 2)) / (2 * len(DATA))


@pytest.mark.parametrize("units", ["linear", "tanh", "relu"])
def test_advice_is_near_the_best_rate_and_stays_stable(units):
    advice = depth.advise(DATA, hidden=[12] * 4, activation=units)
    weights = advice.init.weights(DATA)
    loss = plain_loss(weights, advice.rate, 800, units)
    assert np.argmax(loss <= advice.goal) == advice.steps == advice.trials[0]["steps"]
    assert loss[-50:].min() <= advice.goal
    for rate in advice.rate * 2 ** np.linspace(-2, 3, 11):
        assert not (plain_loss(weights, rate, int(advice.steps / 1.5), units) <= advice.goal).any()
    assert advice.unstable_rate > 1.18 * advice.rate
    assert not np.median(plain_loss(weights, advice.unstable_rate, 500, units)[-50:]) <= advice.goal
    assert "times the advice" in str(advice)


def test_the_unstable_rate_of_one_layer_is_just_past_its_exact_limit():
    advice = depth.advise(DATA, hidden=[])
    assert 1 <= advice.unstable_rate / depth.stable_rate(DATA, Init(hidden=[])) < 1.2


def test_advice_for_a_model_is_for_its_weights_as_they_are(tmp_path):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(5, 8), torch.nn.Tanh(), torch.nn.Linear(8, 3))
    advice = depth.advise(*DATA.rows(), model)
    arrays = [array.detach().numpy() for array in model.parameters()]
    loss = plain_loss(arrays[::2], advice.rate, advice.steps, "tanh", arrays[1::2])
    assert loss[-1] <= advice.goal < loss[-2]
    assert (advice.init, advice.activation) == (None, "tanh")
    assert {"given weights", "orthogonal"} <= {trial["init"] for trial in advice.trials}
    advice.save(tmp_path / "run")
    assert str(depth.load(tmp_path / "run")) == str(advice)


def test_relu_units_aim_past_what_a_linear_network_can_do():
    xor = [[1, 1], [1, -1], [-1, 1], [-1, -1]], [-1, 1, 1, -1]
    advice = depth.advise(*xor, hidden=16, activation="relu")
    assert advice.forecast.loss[advice.steps] <= advice.goal == pytest.approx(0.025)
    with pytest.raises(InputError, match="nothing to learn"):
        depth.advise(*xor)


def test_a_goal_out_of_reach_is_a_failure_with_a_rate_that_holds():
    advice = depth.advise(DATA, hidden=[4], goal=0, steps=30)
    assert advice.steps is None and advice.summary().failures
    assert (
        plain_loss(advice.init.weights(DATA), advice.rate, 500, "linear")[-1]
        < advice.forecast.loss[0]
    )


def test_the_gain_of_a_deep_relu_network_does_not_hold_its_rate_down():
    advice = depth.advise(DATA, hidden=[12] * 19, activation="relu", steps=8)
    assert min(trial["rate"] for trial in advice.trials) > 1e-3
