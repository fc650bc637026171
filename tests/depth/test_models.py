"""PyTorch modules, state dicts and Flax parameters, taken as they are."""

from collections import OrderedDict

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_allclose

from glasswork import InputError, depth
from oracles.depth import random_data

torch = pytest.importorskip("torch")
nn = torch.nn
X, Y = random_data(np.random.default_rng(0), 4, 4, rows=30)
RUN = {"rate": 0.05, "steps": 30, "momentum": 0.5}


def square(*between, layers=3, bias=True):
    """Square layers, whose shapes cannot give away their order or a transposition."""
    torch.manual_seed(0)
    parts = [part for _ in range(layers) for part in (*between, nn.Linear(4, 4, bias=bias))]
    return nn.Sequential(*parts[len(between) :]).double()


def losses(model):
    optimizer, found = torch.optim.SGD(model.parameters(), 0.05, momentum=0.5), []
    for _ in range(31):
        optimizer.zero_grad()
        (loss := 0.5 * ((torch.tensor(Y) - model(torch.tensor(X))) ** 2).sum(1).mean()).backward()
        optimizer.step()
        found.append(loss.item())
    return found


@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize("between", [[], [nn.ReLU()], [nn.Tanh(), nn.Dropout(0), nn.Identity()]])
def test_a_sequential_learns_as_it_does_in_pytorch(between, bias):
    model = nn.Sequential(nn.Flatten(), square(*between, bias=bias))
    learners = [depth.simulate] if len(between) > 1 else [depth.simulate, depth.predict]
    runs = [learn(torch.tensor(X), Y, model, **RUN) for learn in learners]
    expected = losses(model)
    for run in runs:
        assert_allclose(run.loss, expected, rtol=0, atol=1e-12)


def test_state_dicts_and_flax_parameters_give_the_same_network(tmp_path):
    model = square(layers=12)
    flax = {
        f"Dense_{i}": {
            "kernel": layer.weight.detach().numpy().T.copy(),
            "bias": layer.bias.detach(),
        }
        for i, layer in enumerate(model)
    }
    flat = {f"{a}/{b}": np.array(array.tolist()) for a in flax for b, array in flax[a].items()}
    safetensors.numpy.save_file(flat, tmp_path / "flax.safetensors")
    weights, biases = depth.load_weights(tmp_path / "flax.safetensors", biases=True)
    runs = [
        depth.predict(X, Y, model.state_dict(), **RUN),
        depth.predict(X, Y, {"params": dict(sorted(flax.items()))}, activation="linear", **RUN),
        depth.predict(X, Y, weights, biases=biases, activation="linear", **RUN),
    ]
    expected = losses(model)
    for run in runs:
        assert_allclose(run.loss, expected, rtol=0, atol=1e-12)


def named_forms(model):
    """A network's parameters under the names that Flax, a custom module and a script give."""
    layers = [layer.weight.detach().numpy() for layer in model if isinstance(layer, nn.Linear)]
    yield {"params": {f"Dense_{i}": {"kernel": w.T} for i, w in enumerate(layers)}}
    for key in ("fc{}.weight", "layers.{}.weight", "{}.0.weight", "W{}"):
        yield {key.format(i): w for i, w in enumerate(layers)}
    yield model.state_dict()


@pytest.mark.parametrize("learn", [depth.predict, depth.simulate, depth.advise, depth.curriculum])
def test_parameters_without_their_activation_are_not_taken_for_linear(learn):
    data = ([(X, Y)], None) if learn is depth.curriculum else (X, Y)
    for form in named_forms(square(nn.ReLU(), bias=False)):
        with pytest.raises(InputError, match="do not say what lies between"):
            learn(*data, form, steps=1)


def test_parameters_with_their_activation_learn_as_the_module_does():
    relu, expected = {"activation": "relu", **RUN}, losses(square(nn.ReLU(), bias=False))
    for form in named_forms(square(nn.ReLU(), bias=False)):
        runs = [
            depth.predict(X, Y, form, **relu),
            depth.predict(X, Y, form, gates="relu", **RUN),
            depth.simulate(X, Y, form, **relu),
            depth.simulate(X, Y, form, rule=depth.Rule(activation="relu"), **RUN),
            depth.curriculum([(X, Y)], "1", form, **relu)["1"],
        ]
        assert_allclose([run.loss for run in runs], [expected] * 5, rtol=0, atol=1e-12)
    with pytest.raises(InputError, match="do not say"):
        depth.simulate(X, Y, form, rule=depth.Rule("generec"))
    with pytest.raises(InputError, match="not known to be one"):
        depth.stable_rate(depth.Dataset(X, Y), form)


def test_matrices_from_a_file_keep_its_activation_or_need_it_named(tmp_path):
    weights = depth.Init("glorot", [4]).weights(depth.Dataset(X, Y))
    for name in ("linear", "relu"):
        depth.save_weights(file := tmp_path / f"{name}.safetensors", weights, activation=name)
        run = depth.predict(X, Y, depth.load_weights(file), **RUN)
        assert_allclose(run.loss, depth.predict(X, Y, weights, activation=name, **RUN).loss)

    named = {"fc1.weight": weights[0], "fc2.weight": weights[1]}
    for metadata, message in [(None, "do not say"), ({"activation": "gelu"}, "unknown activation")]:
        safetensors.numpy.save_file(named, file, metadata)
        with pytest.raises(InputError, match=message):
            depth.predict(X, Y, depth.load_weights(file), **RUN)
    assert depth.predict(X, Y, list(depth.load_weights(file)), **RUN).assumptions["linear units"]


def test_a_recording_names_the_units_of_its_forecast():
    model, recorder = square(nn.ReLU()), depth.Recorder(X, Y, biases=True)
    recorder.record(model(torch.tensor(X)))
    assert "ReLU network" in recorder.result(model, rate=0.05).summary().facts


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


def dense(**options):
    return nn.Linear(4, 4, **options)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (square(nn.GELU()), r"layer '1' \(GELU\) cannot be followed"),
        (square(nn.Dropout(0.1)), r"layer '1' \(Dropout\) cannot .* model.eval\(\)"),
        (square(nn.ReLU(), nn.Tanh()), r"layer '2' \(Tanh\) cannot"),
        (square(nn.Tanh()), r"layer '1' \(Tanh\) has no forecast"),
        (nn.Sequential(nn.ReLU(), dense()), r"layer '0' \(ReLU\) cannot"),
        (nn.Sequential(dense(), nn.ReLU()), r"'1' \(ReLU\) .* outputs must be linear"),
        (nn.Sequential(square(nn.ReLU()), dense()), r"'0.4' \(Linear\) .* all must be alike"),
        (nn.Sequential(OrderedDict(skip=Residual(dense()))), r"'skip' \(Residual\) cannot"),
        (nn.Sequential(dense(), dense(bias=False)), r"'1' \(Linear\) has no biases"),
        (nn.Sequential(dense(), dense().requires_grad_(False)), "'1' .* frozen"),
        (nn.Sequential(*[dense()] * 2), "'1' .* shares its weights"),
        (nn.utils.parametrizations.weight_norm(dense()), "computed from other parameters"),
        (square(nn.BatchNorm1d(4)).state_dict(), "'1.bias' is neither"),
        ({"Conv_0": {"kernel": np.ones((3, 4, 4))}}, "'Conv_0.kernel' is neither"),
        ({"Embed_0": {"embedding": np.eye(4)}}, "'Embed_0.embedding' is neither"),
        ({"up": {"kernel": np.eye(4)}, "down": {"kernel": np.eye(4)}}, "order of .* is unclear"),
        (nn.Linear(5, 4), "takes 5 inputs, but the data has 4"),
    ],
    ids=range(17),
)
def test_what_cannot_be_followed_is_refused_by_name(model, message):
    with pytest.raises(InputError, match=message):
        depth.predict(X, Y, model, steps=1)


def test_weightless_layers_that_leave_no_gap_in_a_state_dicts_numbers():
    blocks = nn.Sequential(*(nn.Sequential(dense(), nn.ReLU()) for _ in range(2)))
    blocks.append(nn.Sequential(dense())).double()
    named = nn.Sequential(OrderedDict(fc1=dense(), act=nn.ReLU(), fc2=dense())).double()
    for model in (blocks, named):
        with pytest.raises(InputError, match="do not say what lies between"):
            depth.predict(X, Y, model.state_dict(), **RUN)
        run = depth.predict(X, Y, model.state_dict(), gates="relu", **RUN)
        assert_allclose(run.loss, losses(model), rtol=0, atol=1e-12)

    flat = nn.Sequential(nn.Flatten(), *square())
    run = depth.predict(X, Y, flat.state_dict(), **RUN)
    assert_allclose(run.loss, losses(flat), rtol=0, atol=1e-12)
    with pytest.raises(InputError, match=r"layer '5' cannot .* after the last weights"):
        depth.predict(X, Y, square(nn.ReLU()).append(nn.Sigmoid()).state_dict(), gates="relu")


@pytest.mark.parametrize(
    ("alter", "message"),
    [
        (lambda m: m[0].register_forward_hook(lambda _, x, y: 2 * y), "'0' .* hook"),
        (lambda m: m.register_forward_pre_hook(lambda _, x: 2 * x[0]), "'model' .* hook"),
        (lambda m: m[1].register_full_backward_hook(lambda _, g, h: (-g[0],)), "'1' .* hook"),
        (lambda m: m[2].weight.register_hook(torch.triu), "'2' .* hook"),
        (lambda m: setattr(m[1], "forward", torch.sin), "'1' .* forward has been replaced"),
        (lambda m: setattr(m[2], "bias", m[0].bias), "'2' .* shares its weights"),
    ],
    ids=range(6),
)
def test_a_layer_that_was_altered_in_place_is_refused_by_name(alter, message):
    alter(model := square(nn.ReLU(), layers=2))
    with pytest.raises(InputError, match=message):
        depth.predict(X, Y, model, steps=1)


def test_a_model_and_the_arguments_must_agree():
    with pytest.raises(InputError, match="are relu, not tanh"):
        depth.simulate(X, Y, square(nn.ReLU()), rule=depth.Rule(activation="tanh"))
    for between, options, message in [
        ([], {"gates": "relu"}, "are linear, not relu"),
        ([], {"gates": "initial"}, "are linear, not relu"),
        ([nn.ReLU()], {"activation": "linear"}, "are relu, not linear"),
        ([nn.ReLU()], {"gates": [np.ones((30, 4))] * 2}, "are relu, not linear"),
        ([], {"gates": "relu", "activation": "linear"}, "gates are for relu units"),
        ([], {"activation": "gelu"}, "are linear, not gelu"),
    ]:
        with pytest.raises(InputError, match=message):
            depth.predict(X, Y, square(*between), **options)
    with pytest.raises(InputError, match="give the rule activation='tanh'"):
        depth.simulate(X, Y, activation="tanh", rule=depth.Rule(activation="relu"))
    with pytest.raises(InputError, match="give the rule activation='relu'"):
        depth.simulate(X, Y, square(nn.ReLU()), rule=depth.Rule())
    with pytest.raises(InputError, match="biases of its own"):
        depth.predict(X, Y, square(), biases=[np.zeros(4)] * 3)
    with pytest.raises(InputError, match="for linear networks"):
        depth.stable_rate(depth.Dataset(X, Y), square(nn.ReLU()))


def test_biases_that_do_not_fit_the_weights_are_not_saved(tmp_path):
    weights, path = [np.ones((3, 2)), np.ones((1, 3))], tmp_path / "net.safetensors"
    for biases in ([np.ones(3)], [np.ones(2), np.ones(1)]):
        with pytest.raises(InputError, match=r"vectors of biases|b1 has shape"):
            depth.save_weights(path, weights, biases)
    assert not path.exists()
