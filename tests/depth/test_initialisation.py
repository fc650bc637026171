import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_allclose
from scipy.integrate import quad

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init, theory
from glasswork.depth.networks.initialisation import random_orthogonal
from oracles import depth as oracle

DATA = Dataset(*oracle.random_data(np.random.default_rng(0), 5, 3))


def test_scales():
    for layer in Init("orthogonal", [8, 8, 4], gain=1.1).weights(DATA):
        assert_allclose(np.linalg.svd(layer, compute_uv=False), 1.1)
    assert Init("glorot", [100, 300]).weights(DATA)[1].var() == pytest.approx(2 / 400, rel=0.03)
    small = Init("small", [200, 200], strength=1e-3).weights(DATA)[1]
    assert small.var() == pytest.approx(0.01 / 200, rel=0.03)


def test_decoupled_weights_are_balanced_and_aligned():
    weights = Init("decoupled", [6, 4], strength=0.2).weights(DATA)
    assert_allclose(oracle.chain(weights, 5), 0.2 * DATA.modes.u @ DATA.modes.v.T, atol=1e-14)
    assert max(np.abs(difference).max() for difference in theory.imbalances(weights)) < 1e-14


@pytest.mark.parametrize("hidden", [[3, 2], [7, 4]])
def test_pretrained_layers_are_where_autoencoders_end(hidden):
    rng = np.random.default_rng(1)
    x = rng.standard_normal((80, 5)) * [2, 1.6, 1.2, 0.8, 0.5]
    for layer in Init("pretrained", hidden).weights(Dataset(x, x[:, :2]))[:-1]:
        trained = oracle.train_autoencoder(x, len(layer), rng)
        assert_allclose(layer.T @ layer, trained.T @ trained, atol=1e-5)
        x = x @ layer.T


def test_weights_round_trip_in_order(tmp_path):
    weights, path = Init("glorot", range(2, 14)).weights(DATA), tmp_path / "w.safetensors"
    depth.save_weights(path, [np.asfortranarray(layer) for layer in weights])
    assert_allclose(safetensors.numpy.load_file(path)["11.weight"], weights[11])
    np.savez(tmp_path / "w.npz", *weights)
    for file in (path, tmp_path / "w.npz"):
        assert all(map(np.array_equal, depth.load_weights(file), weights))
    with pytest.raises(InputError, match="exists"):
        depth.save_weights(path, weights[:1])


def test_unusable_weight_files(tmp_path):
    path = tmp_path / "w.safetensors"
    for content, message in (
        (safetensors.numpy.save({"0.weight": np.eye(2), "0.bias": np.ones(2)}), "no biases"),
        (safetensors.numpy.save({"in": np.eye(2), "out": np.eye(2)}), "number the matrices"),
        (b"not weights", "cannot read it"),
    ):
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            depth.load_weights(path)


def test_jacobian_matches_differences():
    weights, x = Init("glorot", [6, 4], gain=1.5).weights(DATA), DATA.x[0]
    ahead, behind = (oracle.tanh_outputs(weights, x + h * np.eye(5)) for h in (1e-6, -1e-6))
    expected = np.linalg.svd((ahead - behind) / 2e-6, compute_uv=False)
    assert_allclose(depth.jacobian_spectrum(weights, x), expected, atol=1e-8)


@pytest.mark.parametrize("gain", [1.3, 3, 40])
def test_mean_field_solves_its_equation(gain):
    field = depth.mean_field(gain)

    def expect(function):
        def weighted(h):
            return function(np.tanh(h)) * np.exp(-(h**2) / (2 * field.q))

        return quad(weighted, -30, 30)[0] / np.sqrt(2 * np.pi * field.q)

    assert field.q == pytest.approx(gain**2 * (1 - expect(lambda t: 1 - t**2)))
    assert field.chi == pytest.approx(gain**2 * expect(lambda t: (1 - t**2) ** 2))


@pytest.mark.parametrize("orthogonal", [True, False])
def test_mean_field_matches_a_wide_network(orthogonal):
    rng, width, gain = np.random.default_rng(0), 400, 1.2
    field = depth.mean_field(gain, layers=4, orthogonal=orthogonal)
    weights = [
        gain
        * (
            random_orthogonal(width, width, rng)
            if orthogonal
            else rng.normal(0, 0.05, (width, width))
        )
        for _ in range(4)
    ]
    inputs = np.tanh(rng.normal(0, field.q**0.5, (4, width)))
    squares = (
        np.array([depth.jacobian_spectrum(weights, x, squash_output=True) for x in inputs]) ** 2
    )
    assert squares.mean() == pytest.approx(field.mean, rel=0.1)
    assert squares.var() / squares.mean() ** 2 == pytest.approx(field.spread, rel=0.15)
