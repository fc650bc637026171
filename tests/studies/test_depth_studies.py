import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork.depth import Dataset, Init, Rule, simulate
from glasswork.studies.catalogue import MissingData, Request, reproduce
from glasswork.studies.depth import (
    _classifier,
    initialisations,
    large_gain,
    mnist_depth,
    tanh_table,
)
from glasswork.studies.depth._classifier import Training


@pytest.mark.parametrize(
    "name",
    [
        "plateaus",
        "pretraining",
        "error-surface",
        "jacobian-spectra",
        "semantic-stages",
        "perceptual-learning",
        "critical-periods",
        "perceptual-decision",
    ],
)
def test_claims_hold_without_outside_data(name):
    findings = reproduce(name, Request())
    assert len(findings.claims) >= 3
    assert [claim for claim in findings.claims if not claim.holds] == []
    assert all(plot.startswith(b"\x89PNG") for plot in findings.plots.values())


@pytest.mark.parametrize("name", ["mnist-depth", "initialisations", "tanh-table", "large-gain"])
def test_the_others_ask_for_mnist(name):
    with pytest.raises(MissingData, match="mnist"):
        reproduce(name, Request())


def test_mnist_times_to_criterion(data, monkeypatch):
    monkeypatch.setattr(mnist_depth, "LAYERS", np.array([3, 5, 10, 14]))
    monkeypatch.setattr(mnist_depth, "STEPS", 200)
    claim = reproduce("mnist-depth", Request(data=data)).claims[0]
    assert claim.measured.startswith("49, 152 steps at 3, 10 layers")


@pytest.mark.parametrize("module", [initialisations, large_gain, tanh_table])
def test_claims_can_fail(module, monkeypatch):
    """Blank images cannot be learned, so a study must report a failed claim."""
    images, labels = np.ones((200, 2, 2), np.uint8), np.arange(200) % 10
    digits = Dataset(images.reshape(200, 4), np.eye(10)[labels])
    monkeypatch.setattr(module, "mnist", lambda *_, **__: digits)
    monkeypatch.setattr(module, "LAYERS", (3, 4) if module is initialisations else 2)
    assert not all(claim.holds for claim in module.study(Request()).claims)


def toy_digits(rows):
    x = np.random.default_rng(0).standard_normal((rows, 6))
    return Dataset(x, np.eye(3)[x[:, :3].argmax(axis=1)])


def test_the_classifier_takes_the_same_step_as_simulate():
    data, init = toy_digits(100), Init("orthogonal", [5] * 3, gain=1.1)
    start = Training(init, 1, 0.1)._start(data)
    x, labels = data.x.astype(np.float32), data.y.argmax(axis=1)
    end = _classifier._epoch(start, x, labels, np.arange(100)[None], 0.1)
    rule = Rule(activation="tanh", loss="cross-entropy")
    expected = simulate(data, weights=init, rate=0.1, steps=1, rule=rule).weights
    for ours, theirs in zip([end["first"], *end["middle"], end["last"]], expected, strict=True):
        assert_allclose(ours, theirs, atol=1e-6)


def test_an_interrupted_training_resumes_to_the_same_result(tmp_path, monkeypatch):
    monkeypatch.setattr(_classifier, "SAVE_SECONDS", 0)
    data, training = toy_digits(300), Training(Init("orthogonal", [5] * 3), 4, 0.5)

    def interrupt(done, _):
        if done == 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.errors(data, data, tmp_path, interrupt)
    seen = []
    resumed = training.errors(data, data, tmp_path, lambda done, _: seen.append(done))
    assert seen == [0.75, 1]
    assert np.array_equal(resumed, training.errors(data, data))
    assert resumed[-1, 0] < resumed[0, 0]


@pytest.mark.parametrize(("shallow", "holds"), [(100, True), (500, False)])
def test_an_unfinished_run_shows_only_that_it_needs_more_steps(shallow, holds, monkeypatch):
    def best(data, init, steps):
        return (shallow if len(init.hidden) < 10 else np.inf), 0.1

    monkeypatch.setattr(initialisations, "mnist", lambda *_, **__: None)
    monkeypatch.setattr(initialisations, "_best", best)
    assert initialisations.study(Request()).claims[0].holds == holds
