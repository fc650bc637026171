from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init, theory
from oracles import depth as oracle

S, A0 = 3, 0.001
COUPLED = Dataset(*oracle.white_data([[2, 1], [0, 1]]))


def golden(value):
    return pytest.approx(value, abs=6e-7)


def test_golden_sigmoid():
    strengths = theory.mode_strength([0.5, 1, 1.5, 2], S, A0)
    assert strengths.tolist() == golden([0.0199586, 0.355712, 2.189612, 2.945721])


@pytest.mark.parametrize(
    ("layers", "time"),
    [(1, 0.692814), (2, 1.334339), (3, 3.136267), (4, 5.217433), (9, 10.281209), (99, 2.994982)],
)
def test_golden_half_times(layers, time):
    exact = theory.learning_time(S, A0, depth=layers)
    assert exact == golden(time)
    assert theory.mode_strength(exact, S, A0, depth=layers) == pytest.approx(S / 2, rel=1e-8)


def test_golden_unbalanced():
    assert theory.mode_strength(0.5, S, A0, imbalance=2) == golden(2.484285)
    assert theory.learning_time(S, A0, share=2.484285 / S, imbalance=2) == golden(0.5)


def test_golden_discrete_steps():
    forecast = depth.predict([[1]], [[S]], [[[A0**0.5]]] * 2, rate=0.01, steps=100)
    assert forecast.strengths[-1, 0] == golden(0.330451)


def test_golden_rates_and_steps():
    rates = [theory.max_rate(S, depth=layers) for layers in (2, 4, 9)]
    assert rates == golden([0.333333, 0.096225, 0.031519])
    steps = [theory.learning_steps(S, A0, depth=layers) for layers in (2, 3, 9, 99)]
    assert steps == [12, 46, 659, 2617]


def test_golden_coupled_map():
    total = theory.coupled_map(COUPLED, [[[0.3, 0.4]], [[0.5], [0]]], 1)
    assert total.ravel().tolist() == golden([1.693603, 1.119479, 0.407061, 0.269069])


def test_golden_mean_field():
    field = depth.mean_field(1.1)
    assert (field.q, field.chi) == golden((0.112750, 1.010189))
    assert depth.critical_gain() == 1
    assert depth.critical_gain(bias_variance=0.05) == golden(1.327010)


def test_golden_mnist(data):
    moments = depth.read_mnist(data / "mnist", rows=50_000).moments
    assert moments.spectrum[0].max() == golden(38.288839)
    assert moments.least_loss() == golden(0.197113)


def assert_first_order(error_at, rate=2e-3):
    coarse, fine = error_at(rate), error_at(rate / 10)
    assert coarse / fine == pytest.approx(10, rel=0.05)


@pytest.mark.parametrize(
    ("layers", "variance"),
    [
        ([0.01], 1),
        ([0.1, 0.1], 1),
        ([0.1, 0.1], 0.4),
        ([2.5, 2.5], 1),
        ([0.5, -0.5], 1),
        ([0.05, 1.2], 1),
        ([1.0, -0.3], 2),
        ([0.3] * 3, 1),
        ([0.6] * 5, 0.7),
        ([1.5] * 4, 1),
        ([0.8] * 9, 1),
    ],
)
def test_flow_error_falls_tenfold_with_the_rate(layers, variance):
    options = {"depth": len(layers), "variance": variance}
    options["imbalance"] = layers[-1] ** 2 - layers[0] ** 2

    def error_at(rate):
        steps = round(2 / rate)
        actual = oracle.descend_scalars(layers, S, rate, steps, variance)[:: steps // 200]
        flow = theory.mode_strength(np.linspace(0, 2, 201), S, np.prod(layers), **options)
        return np.abs(actual - flow).max()

    assert_first_order(error_at, 5e-4)


@pytest.mark.parametrize("layers", [[0.01], [0.1] * 2, [0.05, 1.2], [0.3] * 3, [0.7] * 6])
def test_half_time_error_falls_tenfold_with_the_rate(layers):
    imbalance = layers[-1] ** 2 - layers[0] ** 2
    time = theory.learning_time(S, np.prod(layers), depth=len(layers), imbalance=imbalance)

    def error_at(rate):
        curve = oracle.descend_scalars(layers, S, rate, round(1.2 * time / rate))
        return abs(oracle.crossing(curve, S / 2) * rate - time)

    assert_first_order(error_at, time / 5000)


@pytest.mark.parametrize("imbalance", [0, 0.7, -0.2])
def test_coupled_error_falls_tenfold_with_the_rate(imbalance):
    rng = np.random.default_rng(0)
    x, y = oracle.white_data(rng.standard_normal((3, 4)))
    x = 0.8 * x
    turns = [np.linalg.qr(rng.standard_normal((n, 2)))[0] for n in (4, 2, 3)]
    sizes = np.array([0.5, 0.8])
    weights = [turns[1] * sizes @ turns[0].T, turns[2] * np.sqrt(sizes**2 + imbalance) @ turns[1].T]
    flow = theory.coupled_map(Dataset(x, y), weights, [1.0, 0.5])

    def error_at(rate):
        steps = round(1 / rate)
        return np.abs(
            oracle.descend(x, y, weights, rate, steps)[1][[steps, steps // 2]] - flow
        ).max()

    assert_first_order(error_at, 1e-2)


def test_imbalances_drift_tenfold_less_with_the_rate():
    x, y = oracle.random_data(np.random.default_rng(1), 4, 3)
    start = Init("glorot", [5, 4]).weights(Dataset(x, y))

    def error_at(rate):
        end = oracle.descend(x, y, start, rate, round(1 / rate))[2]
        pairs = zip(theory.imbalances(start), theory.imbalances(end), strict=True)
        return max(np.abs(a - b).max() for a, b in pairs)

    assert_first_order(error_at, 1e-2)


def test_shallow_map_is_exact_with_singular_inputs():
    x, y = oracle.random_data(np.random.default_rng(2), 6, 2, rows=4)
    weights = Init("glorot", []).weights(Dataset(x, y))
    total = theory.shallow_map(Dataset(x, y), weights, rate=0.3, steps=40)
    assert_allclose(total, oracle.descend(x, y, weights, 0.3, 40)[1][-1], atol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{"depth": d} for d in (1, 2, 3, 99)] + [{"imbalance": 2}])
@pytest.mark.parametrize("a0", [1e-12, A0, 7])
def test_no_overflow_at_long_times(options, a0):
    assert_allclose(theory.mode_strength([1e15, 1e300, np.inf], S, a0, **options), S)


@pytest.mark.filterwarnings("error")
def test_saddles_and_matrices_at_long_times():
    assert theory.mode_strength(1e9, S, -0.5) == 0
    assert theory.mode_strength(1e9, S, 0) == 0
    assert theory.learning_time(S, -0.5) == theory.learning_time(S, A0, share=1) == np.inf
    assert theory.mode_strength(2, 0, 1, depth=4) == pytest.approx(13 ** (-2 / 3))
    total = theory.coupled_map(COUPLED, [[[0.3, 0.4]], [[0.5], [0]]], 1e9)
    assert_allclose(total, COUPLED.moments.solution(1), atol=1e-10)
    total = theory.shallow_map(COUPLED, Init(hidden=[]), rate=0.1, steps=10**15)
    assert_allclose(total, [[2, 1], [0, 1]], atol=1e-12)


@pytest.mark.parametrize("layers", [2, 3, 7])
@pytest.mark.parametrize(("a0", "share"), [(0.02, 0.999), (9, 1.01)])
def test_learning_time_is_the_integral(layers, a0, share):
    integral = quad(lambda a: 1 / (layers * a ** (2 - 2 / layers) * (S - a)), a0, share * S)[0]
    assert theory.learning_time(S, a0, share=share, depth=layers) == pytest.approx(integral)


@pytest.mark.parametrize("layers", [1, 2, 4, 9])
def test_max_rate_divides_stable_from_unstable(layers):
    near, limit = (
        [(1.0001 * S / 2) ** (1 / layers)] * layers,
        theory.max_rate(S, depth=layers, variance=2),
    )
    below, above = (oracle.descend_scalars(near, S, k * limit, 200, 2)[-1] for k in (0.98, 1.02))
    assert abs(below - S / 2) < 1e-6
    assert abs(above - S / 2) > 1e-2


def test_infinite_depth_delay():
    delay = theory.learning_steps(S, A0, depth=10**5) - theory.learning_steps(S, A0, depth=2)
    assert theory.infinite_depth_delay(S, A0) == pytest.approx(delay, rel=0.005)


def test_direct_time_is_exponential_and_pretrained_time_linear():
    for layers in (4, 8, 200):
        expected = 1 / ((layers - 2) * S * 0.03 ** (layers - 2))
        assert theory.direct_time(S, 0.03, depth=layers) == pytest.approx(expected, rel=0.01)
    assert theory.direct_time(S, 0.03, depth=1000) == np.inf
    each = (
        theory.pretrained_time(S, 0.03, depth=200) - theory.pretrained_time(S, 0.03, depth=100)
    ) / 100
    assert each == pytest.approx(np.log(1 / (0.03**2 * 0.01)) / 2, rel=0.01)


def test_small_random_weights_follow_their_effective_strengths():
    rng = np.random.default_rng(3)
    u, v = (np.linalg.qr(rng.standard_normal((5, 3)))[0] for _ in range(2))
    data = Dataset(*oracle.white_data(u * [3, 2, 1] @ v.T))
    weights = Init("small", [6], strength=1e-8).weights(data)
    _, maps, final = oracle.descend(data.x, data.y, weights, 2e-3, 9000)
    for mode, a0 in enumerate(theory.effective_strengths(data, weights)):
        s, curve = data.modes.s[mode], data.modes.u[:, mode] @ maps @ data.modes.v[:, mode]
        assert theory.learning_time(s, a0) == pytest.approx(
            2e-3 * oracle.crossing(curve, s / 2), rel=0.005
        )
    assert_allclose(final[0].T @ final[0], theory.hidden_similarity(data), atol=0.01)


def test_fixed_points_have_no_gradient_and_one_is_the_end_point():
    x, y = oracle.random_data(np.random.default_rng(4), 4, 3)
    data = Dataset(x, y)
    points = list(theory.fixed_points(data, rank=2))
    assert [point.learned for point in points if point.is_minimum] == [(0, 1)]
    assert len(points) == 7
    for point in points:
        u, s, vt = np.linalg.svd(point.map)
        root = np.sqrt(s[:2] * (s[:2] > 1e-12))
        losses, maps, _ = oracle.descend(x, y, [root[:, None] * vt[:2], u[:, :2] * root], 0.1, 1)
        assert_allclose(maps[1], point.map, atol=1e-12)
        assert losses[0] == pytest.approx(point.loss)
    end = depth.predict(data, weights=Init("glorot", [5, 2]), rate=0.2, steps=6000)
    assert_allclose(oracle.chain(end.weights, 4), points[4].map, atol=1e-5)
    assert end.loss[-1] == pytest.approx(end.least_loss)
    assert len(list(islice(theory.fixed_points(Dataset.of_items(np.eye(60))), 3))) == 3


def test_formulas_refuse_what_they_do_not_cover():
    raw = Dataset(*oracle.random_data(np.random.default_rng(5), 3, 2))
    refusals = {
        "white inputs": lambda: theory.coupled_map(raw, Init("decoupled"), 1),
        "needs white": lambda: theory.effective_strengths(raw, Init()),
        "λI": lambda: theory.coupled_map(COUPLED, Init("glorot"), 1),
        "for depth 2, not 3": lambda: theory.coupled_map(COUPLED, Init(hidden=[2, 2]), 1),
        "only depth 2": lambda: theory.mode_strength(1, S, A0, depth=3, imbalance=1),
        "a0 ≥ 0": lambda: theory.learning_time(S, -1, depth=3),
        "times must": lambda: theory.mode_strength(-1, S, A0),
        "0.333333": lambda: theory.learning_steps(S, A0, rate=1),
        "stable rate is 2": lambda: theory.shallow_map(COUPLED, Init(hidden=[]), rate=3, steps=1),
    }
    for message, call in refusals.items():
        with pytest.raises(InputError, match=message):
            call()


@pytest.mark.parametrize("rank", [-1, 1.5])
def test_a_rank_is_a_count(rank):
    data = Dataset.of_items(np.diag([2, 1]))
    for call in (data.moments.least_loss, data.moments.solution):
        with pytest.raises(InputError, match="the rank"):
            call(rank)
    with pytest.raises(InputError, match="the rank"):
        theory.hidden_similarity(data, rank=rank)
