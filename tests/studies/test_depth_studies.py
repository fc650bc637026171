import attrs
import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError
from glasswork.depth import Dataset, Init, Rule, predict, simulate, theory
from glasswork.depth.networks import rules
from glasswork.studies.catalogue import MissingData, Request, reproduce, studies
from glasswork.studies.depth import (
    _classifier,
    critical_periods,
    error_surface,
    few_labels,
    gated_networks,
    initialisations,
    jacobian_spectra,
    large_gain,
    mnist_depth,
    perceptual_decision,
    perceptual_learning,
    plateaus,
    pretraining,
    semantic_stages,
    tanh_table,
)
from glasswork.studies.depth._classifier import Training
from oracles.plots import unlabelled

VERDICTS = {
    plateaus: [True] * 3,
    pretraining: [True, False, True, True, True],  # The slides' exponent of b₀ is too large.
    error_surface: [True] * 3,
    jacobian_spectra: [True] * 2,
    semantic_stages: [True] * 2,
    perceptual_learning: [True] * 4,
    critical_periods: [True] * 2,
    perceptual_decision: [True] * 2,
    gated_networks: [True] * 4,
    few_labels: [False, False, True, True],  # H4 fails with a random readout.
}
NEED_MNIST = [mnist_depth, initialisations, tanh_table, large_gain]


@pytest.fixture
def verdicts(monkeypatch):
    """Run a study, check that its plots can be read, and return whether each claim holds."""

    def check(figure):
        assert unlabelled(figure) == []
        return b""

    def run(module, **request):
        monkeypatch.setattr(module, "png", check)
        return [claim.holds for claim in module.study(Request(**request)).claims]

    return run


def short(module):
    return module.__name__.rpartition(".")[2]


def test_every_study_is_tested_here():
    modules = {module for module in studies().values() if ".depth." in module}
    assert modules == {module.__name__ for module in [*VERDICTS, *NEED_MNIST]}
    assert {case[0] for case in BROKEN} == set(VERDICTS)


@pytest.mark.parametrize("module", VERDICTS, ids=short)
def test_verdicts_without_outside_data(module, verdicts):
    assert verdicts(module) == VERDICTS[module]


def test_gated_networks_on_items_and_relations(data, verdicts):
    assert verdicts(gated_networks, data=data) == [True] * 8


@pytest.mark.parametrize("text", ["1 0 1", "item relation"])
def test_a_damaged_table_of_items_and_relations_is_named(text, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "sem_data.txt").write_text(text)
    with pytest.raises(InputError, match="expected rows of numbers"):
        gated_networks.study(Request(data=tmp_path))


def untrained(x, depth, rng):
    layers = [pretraining.B0 * np.eye(len(x))] * depth
    return pretraining.Pretrained(layers, [1.0] * depth)


def shallow(data, weights, **options):
    return predict(data, weights=attrs.evolve(weights, hidden=[]), **options)


def with_adam(*arguments, **options):
    return predict(*arguments, **options | {"optimizer": "adam", "rate": 1e-3, "steps": 3000})


def rewarded_only(chances, y, rng, true=rules._reward_error):
    return np.maximum(true(chances, y, rng), 0)


def twice_as_fast(t, s, a0, depth, true=theory.mode_strength):
    return true(2 * t, s, a0, depth=depth)


def never_pretrained(kind, *shape, **options):
    return Init(kind.replace("pretrained", "orthogonal"), *shape, **options)


def without_gates(data, gates, **options):
    return predict(data, **options)


BROKEN = [  # A study, the changes that break its method, and the claims that must then fail.
    (plateaus, [(theory, "mode_strength", twice_as_fast)], [2]),
    (pretraining, [(pretraining, "_pretrain", untrained), (pretraining, "_LONGEST", 3000)], [2]),
    (
        error_surface,
        [
            (error_surface, "_factors", lambda _: [np.eye(2, 5), np.eye(5, 2)]),
            (error_surface, "STARTS", 1),  # The other two claims do not use the factors.
            (error_surface, "_line", lambda *_: 1 - error_surface.LINE),
        ],
        [0],
    ),
    (
        jacobian_spectra,
        [(jacobian_spectra, "random_orthogonal", lambda n, m, rng: rng.normal(0, 0.04, (n, m)))],
        [0, 1],
    ),
    (semantic_stages, [(semantic_stages, "predict", shallow)], [0, 1]),
    (perceptual_learning, [(perceptual_learning, "predict", with_adam)], [1]),
    (critical_periods, [(critical_periods, "WINDOW", 0)], [0, 1]),
    (perceptual_decision, [(rules, "_reward_error", rewarded_only)], [1]),
    (few_labels, [(few_labels, "Init", never_pretrained), (few_labels, "STEPS", 200)], [2, 3]),
    (gated_networks, [(gated_networks, "predict", without_gates)], [0, 1, 2, 3]),
]


@pytest.mark.parametrize(
    ("module", "changes", "failing"), BROKEN, ids=[short(c[0]) for c in BROKEN]
)
def test_a_broken_method_fails_a_claim(module, changes, failing, monkeypatch, verdicts):
    for change in changes:
        monkeypatch.setattr(*change)
    found = verdicts(module)
    assert [found[claim] for claim in failing] == [False] * len(failing)


def test_fine_tuning_from_weak_encoders_is_not_linear_in_depth(monkeypatch, verdicts):
    def weakened(x, depth, rng, true=pretraining._pretrain):
        stack = true(x, depth, rng)
        return stack._replace(layers=[0.6 * layer for layer in stack.layers])

    monkeypatch.setattr(pretraining, "PRETRAINED_DEPTHS", (4, 8, 16))
    monkeypatch.setattr(pretraining, "GREAT_DEPTHS", (2, 3))  # They are for another claim.
    monkeypatch.setattr(pretraining, "_pretrain", weakened)
    monkeypatch.setattr(pretraining, "_LONGEST", 60_000)
    assert verdicts(pretraining)[3] is False


@pytest.mark.parametrize("module", NEED_MNIST, ids=short)
def test_the_others_ask_for_mnist(module):
    with pytest.raises(MissingData, match="mnist"):
        module.study(Request())


def test_mnist_times_to_criterion(data, monkeypatch):
    monkeypatch.setattr(mnist_depth, "LAYERS", np.array([3, 5, 10, 12, 14]))
    monkeypatch.setattr(mnist_depth, "STEPS", 200)
    claim = reproduce("mnist-depth", Request(data=data)).claims[0]
    assert "raw: 49, 152 steps at 3, 10 layers" in claim.measured


@pytest.mark.parametrize(
    ("module", "layers"),
    [
        (mnist_depth, np.array([3, 5, 10, 11, 12])),
        (initialisations, (3, 4)),
        (large_gain, 2),
        (tanh_table, 2),
    ],
    ids=["mnist_depth", "initialisations", "large_gain", "tanh_table"],
)
def test_a_study_of_blank_digits_fails_its_first_claim(module, layers, monkeypatch, verdicts):
    digits = Dataset(np.ones((200, 4), np.uint8), np.eye(10)[np.arange(200) % 10])
    monkeypatch.setattr(module, "mnist", lambda *_, **__: digits)
    monkeypatch.setattr(module, "LAYERS", layers)
    assert verdicts(module)[0] is False


def test_the_table_is_judged_only_at_its_own_size(monkeypatch, verdicts):
    table = dict(tanh_table.PUBLISHED)
    monkeypatch.setattr(tanh_table, "mnist", lambda *_, **__: None)
    monkeypatch.setattr(Training, "errors", lambda run, *_: [table[run.init.kind, run.init.gain]])
    assert verdicts(tanh_table) == [True] + [None] * 5
    assert verdicts(tanh_table, full=True) == [True] * 6
    table["orthogonal", 1.0] = (2.0, 2.9)
    assert verdicts(tanh_table, full=True) == [True] * 4 + [False] * 2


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
    assert initialisations.study(Request()).claims[3].holds == holds
