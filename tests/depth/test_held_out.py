import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init
from oracles import depth_training as oracle
from oracles.depth import random_data


def noisy(rows, seed):
    """Two strong modes, and six that are only noise."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, 10))
    return x, x @ np.eye(10, 8) * [3, 2, 0, 0, 0, 0, 0, 0] + 0.7 * rng.standard_normal((rows, 8))


def test_the_best_step_comes_between_the_signal_and_the_noise():
    forecast = depth.predict(Dataset(*noisy(40, 0), whiten=True), test=noisy(2000, 1))
    assert forecast.half_times[1] < forecast.best_step < forecast.half_times[2]
    assert (forecast.test_gains > 0).tolist() == [True] * 2 + [False] * 6
    assert forecast.test_loss.min() < forecast.test_loss[-1] < forecast.test_baseline
    assert "hurts by" in str(forecast)


@pytest.mark.parametrize("missing", [0, np.nan])
@pytest.mark.parametrize("biases", [False, True])
@pytest.mark.parametrize("learn", [depth.predict, depth.simulate])
def test_a_gain_is_the_fall_in_the_loss_when_the_mode_is_added(learn, biases, missing):
    (x, y), (x_test, y_test) = noisy(30, 0), noisy(20, 1)
    y_test[::2, 1::3] = missing
    run = learn(x, y + 1, steps=150, biases=biases, test=(x_test, y_test))
    outputs = oracle.forward(run.weights, run.biases, x_test, "linear")[0][-1]
    means = (y + 1).mean(axis=0)
    origin, leading = biases * means, (run.modes.u[:, :k] for k in range(len(run.modes) + 1))
    losses = [oracle.loss_of(origin + (outputs - origin) @ u @ u.T, y_test) for u in leading]
    assert_allclose(run.test_gains, -np.diff(losses), atol=1e-12)
    assert run.test_baseline == pytest.approx(oracle.loss_of(means, y_test))


@pytest.mark.parametrize("wrap", [tuple, lambda pair: Dataset(*pair, centre=True, scale=2)])
def test_test_rows_are_prepared_with_the_training_statistics(wrap):
    x, y = random_data(np.random.default_rng(0), 4, 2)
    x[3, 1] = x[50, 1] = y[4, 0] = y[51, 0] = np.nan
    data = Dataset(x[:40], y[:40], fill="mean", centre=True, whiten=True, scale=2)
    forecast = depth.predict(data, steps=200, test=wrap((x[40:], y[40:])))
    inputs = 2 * np.nan_to_num(x - np.nanmean(x[:40], axis=0))
    variances, axes = np.linalg.eigh(inputs[:40].T @ inputs[:40] / 40)
    white = inputs[40:] @ (axes / np.sqrt(variances)) @ axes.T
    outputs = white @ forecast.weights[0].T @ forecast.weights[1].T + np.nanmean(y[:40], axis=0)
    assert forecast.test_loss[-1] == pytest.approx(oracle.loss_of(outputs, y[40:]), abs=1e-12)


def test_named_test_columns_are_matched_by_name():
    x, y = random_data(np.random.default_rng(0), 3, 1)
    data = Dataset(x, y, input_names=["a", "b", "kind=c"])
    test = Dataset(x[:, [2, 0, 1]], y, input_names=["kind=c", "a", "b"])
    forecast = depth.predict(data, steps=50, test=test)
    assert_allclose(forecast.test_loss, forecast.loss)
    with pytest.raises(InputError, match="lacks the input 'b'"):
        depth.predict(data, test=Dataset(x, y, input_names=["a", "B", "kind=c"]))


@pytest.mark.parametrize("seed", range(5))
def test_a_split_divides_rows_or_known_cells(seed):
    x = np.arange(20.0)
    train, test = depth.split(Dataset(x, -x), 0.25, seed=seed)
    assert (len(test), sorted([*train.x[:, 0], *test.x[:, 0]])) == (5, x.tolist())
    assert np.array_equal(test.y, -test.x)
    table = np.where(np.eye(5, 6), np.nan, np.arange(30.0).reshape(5, 6))
    train, test = depth.split(Dataset.of_items(table, fill="mask"), 0.4, seed=seed)
    kept, held = ~np.isnan(train.y), ~np.isnan(test.y)
    assert (held.sum(), (kept & held).sum()) == (10, 0)
    assert_allclose(np.where(kept, train.y, test.y), table)
    assert kept.any(axis=0).all() and kept.any(axis=1).all()


@pytest.mark.parametrize("learn", [depth.predict, depth.simulate])
def test_masked_cells_of_a_low_rank_table_are_predicted(learn):
    rng = np.random.default_rng(0)
    table = rng.standard_normal((20, 2)) @ rng.standard_normal((2, 30))
    hidden = rng.random(table.shape) < 0.2
    data = Dataset.of_items(np.where(hidden, np.nan, table), fill="mask")
    filled = learn(data, steps=1500).filled
    assert np.array_equal(filled[~hidden], table[~hidden])
    assert np.abs(filled - table).max() < 0.01


def test_the_noise_in_a_masked_table_hurts():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((30, 2)) @ rng.standard_normal((2, 40))
    forecast = depth.predict(
        Dataset.of_items(table + 0.5 * rng.standard_normal((30, 40))), test=0.1
    )
    assert (forecast.test_gains[:2] > 0).all()
    assert forecast.test_gains[2:].sum() < 0


def test_a_large_masked_item_table_matches_a_plain_loop():
    y = np.random.default_rng(0).standard_normal((220, 3))
    y[::2, 0] = np.nan
    forecast = depth.predict(Dataset.of_items(y, fill="mask"), biases=True, rate=0.1, steps=20)
    zeros = [np.zeros(64), np.zeros(3)]
    plain = oracle.train(np.eye(220), y, forecast.initial, biases=zeros, rate=0.1, steps=20)
    assert_allclose(forecast.loss, plain.loss, rtol=0, atol=1e-12)


def test_many_masked_rows_match_a_plain_loop():
    x, y = random_data(np.random.default_rng(0), 3, 2, rows=13_000)
    y[::3, 0] = y[1::3, 1] = np.nan
    forecast = depth.predict(Dataset(x, y, fill="mask"), weights=Init("glorot", 3), steps=10)
    plain = oracle.train(x, y, forecast.initial, rate=forecast.rate, steps=10)
    assert_allclose(forecast.loss, plain.loss, rtol=0, atol=1e-12)
    assert forecast.method == "masked correlations"


@pytest.mark.parametrize("centre", [False, True])
def test_hidden_votes_of_judges(data, centre):
    judges = depth.read_data(data / "tables" / "judges.csv", fill="mask", centre=centre)
    seen, hidden = depth.split(judges, 0.1)
    train, validation = depth.split(seen, 0.1, seed=1)
    forecast = depth.predict(train, weights=Init(hidden=16), test=validation, steps=300)
    options = {"rate": forecast.rate, "steps": 300, "test": validation.rows()}
    plain = oracle.train(*train.rows(), forecast.initial, **options)
    assert_allclose(forecast.loss, plain.loss, rtol=0, atol=1e-9)
    assert_allclose(forecast.test_loss, plain.test_loss, rtol=0, atol=1e-9)
    best = train._original_targets(plain.outputs[plain.test_loss.argmin()])
    assert_allclose(forecast.filled, np.where(np.isnan(train.y), best, train.y), atol=1e-9)
    means = np.nanmean(seen.y, axis=0)
    assert oracle.loss_of(forecast.filled, hidden.y) < oracle.loss_of(means, hidden.y)


X, Y = np.arange(12.0).reshape(4, 3), np.ones((4, 2))


@pytest.mark.parametrize("learn", [depth.predict, depth.simulate])
@pytest.mark.parametrize(
    ("test", "message"),
    [
        ((X[:, :2], Y), "test set has 2 input columns, but the training data has 3"),
        ((X, Y[:, 0]), "test set has 1 target columns, but the training data has 2"),
        ((X, Y[:3]), "in the test set, x has 4 rows and y has 3"),
        ((X, Y * np.nan), "no known target"),
        ((X * np.nan, Y), r"the test x\[0, 0\] is missing"),
        (X, "must be a pair"),
        (1.5, "between 0 and 1"),
        (0.01, "leaves one side with none"),
    ],
)
def test_bad_test_sets(learn, test, message):
    with pytest.raises(InputError, match=message):
        learn(X, Y, steps=1, test=test)


def test_what_cannot_be_masked():
    def items(table):
        return Dataset.of_items(table, ["ant", "bee"], ["flies", "stings"], fill="mask")

    nan = np.nan
    with pytest.raises(InputError, match="item 'bee' has no known cell"):
        depth.predict(items([[1, 2], [nan, nan]]))
    with pytest.raises(InputError, match="row 1 of y has no known cell"):
        depth.simulate(Dataset([1, 2], [1, nan], fill="mask"))
    with pytest.raises(InputError, match="column 'stings' has no values"):
        depth.predict(items([[1, nan], [2, nan]]))
    with pytest.raises(InputError, match="only targets can be masked"):
        depth.predict(Dataset([1, nan], [1, 2], fill="mask"))
    with pytest.raises(InputError, match="every row and column keeps one"):
        depth.split(items([[1, nan], [nan, 2]]), 0.5)
    masked = items([[1, nan], [2, 3]])
    for needs_all in (
        depth.advise,
        depth.theory.hidden_similarity,
        lambda data: list(depth.theory.fixed_points(data)),
        lambda data: depth.sweep_rates(data, None, [0.1], goal=0),
    ):
        with pytest.raises(InputError, match="needs every cell"):
            needs_all(masked)
