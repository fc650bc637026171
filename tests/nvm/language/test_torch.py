"""A program's network in PyTorch: against the engine, onnxruntime and CPython, and under damage."""

import copy
import json
import random
from collections import Counter

import numpy as np
import onnxruntime
import pytest
import torch
from safetensors.torch import load_file

from glasswork import InputError, nvm
from glasswork.nvm.language.failures import Status
from glasswork.nvm.machine.gates import RunError
from glasswork.nvm.machine.ticks import TICKS
from glasswork.nvm.results.exporting import Bounds, network_of
from glasswork.nvm.rules.parser import parse_program

REVERSE = "def program(x: list): return x[::-1]"
SCORE = """\
def program(x: list[int]):
    total, seen = 0, False
    for v in x:
        step = v + v if seen else v
        total = total + step
        seen = v == 3
    return total, seen
"""


@pytest.fixture(scope="module")
def reverse():
    return nvm.compile(REVERSE).torch(alphabet="abcde", max_length=12, max_ticks=300)


def noisy(net, level, seed):
    net, generator = copy.deepcopy(net), torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for weights in net.parameters():
            weights *= 1 + level * torch.randn(weights.shape, generator=generator)
    return net


def test_reverse_is_small(reverse):
    parts = [row["part"] for row in reverse.neurons().records()]
    assert len(parts) + 15 * parts.count("layer") <= 1000
    assert reverse([[*"abcdeedcbaab"]]).ticks[0] <= 20 * 12


@pytest.mark.parametrize(
    ("body", "inputs"),
    [("sorted(x)", ["312", "", "22"]), ("[x[1], x[0] - x[1] * 2]", ["13", "32", "1"])],
)
def test_the_module_the_engine_and_onnxruntime_agree(body, inputs, tmp_path):
    model = nvm.compile(f"def program(x: list[int]): return {body}")
    bounds = {"alphabet": [1, 2, 3], "max_length": 3}
    with torch.no_grad():
        runs = model.torch(**bounds)([[*map(int, given)] for given in inputs])
    network = network_of(model, Bounds(**bounds))
    model.export(tmp_path / "n.onnx", **bounds)
    session = onnxruntime.InferenceSession(tmp_path / "n.onnx")
    names = json.loads(session.get_modelmeta().custom_metadata_map["output_symbols"])
    for given, output, ticks in zip(inputs, runs.outputs, runs.ticks, strict=True):
        state = network.engine.start(words := network.spell(network.words([*given])))
        said = network.engine.run(state, words, 10**5).tolist()
        tokens, status, count = session.run(None, {"tokens": np.array([*given], "int64") - 1})
        assert ticks == state.counts[TICKS] == count
        if status:
            assert output.status == status == Status.INDEX
        else:
            assert output == network.conclude(state, said) == model.run([*map(int, given)])
            spelled = "".join(names[token] for token in tokens)
            assert spelled.replace("<", "").replace(">", "") == "".join(map(str, output))


def assigning(line, name, value, visit, given):
    """What CPython gives with an assignment put in before a line, for one visit."""
    lines = SCORE.splitlines()
    indent = lines[line - 1][: -len(lines[line - 1].lstrip())]
    lines.insert(line - 1, f"{indent}if next(visits) == {visit}: {name} = {value!r}")
    exec("\n".join(lines), namespace := {"visits": iter(range(99))})
    return namespace["program"](given)


def test_patching_a_variable_is_assigning_it():
    net, rng = nvm.compile(SCORE).torch(alphabet=range(5), max_length=3), random.Random(0)
    places = [row for row in net.variables().records() if row["variable"] != "x"]
    assert len(places) >= 12
    for row in places:
        line, name, visit = row["line"], row["variable"], rng.randrange(1 + (3 < row["line"] < 7))
        number = rng.randint(max(row["low"], -50), min(row["high"], 500))
        value, inputs = bool(number) if name == "seen" else number, [[3, 1], [2, 3, 4]]
        with net.variable(name, line).patch(value, visit), torch.no_grad():
            found = net(inputs).outputs
        assert found == [assigning(line, name, value, visit, given) for given in inputs], row


def test_a_variable_is_read_and_patched_in_its_own_type():
    model = nvm.compile("def program(x: list):\n    v = x[0]\n    return [v, v]")
    net = model.torch(alphabet=[10, 20, 30], max_length=2)
    v = net.variable("v", line=3)
    [[pattern]] = v.activity(net([[20, 10]], record=True))
    assert v.value(pattern) == "20"
    with v.patch(30):
        assert net.run([10]) == [30, 30]
    with pytest.raises(InputError, match="cannot hold '2'"):
        v.pattern(2)
    with pytest.raises(InputError, match="no variable 'v' at line 2; it has one at lines 3"):
        net.variable("v", line=2)


def test_a_little_noise_does_nothing_and_a_lot_is_reported(reverse):
    inputs = [[*"abcde"], [*"eeba"]]
    with torch.no_grad():
        for seed in range(3):
            assert noisy(reverse, 0.02, seed)(inputs).outputs == [x[::-1] for x in inputs]
            with pytest.raises(RunError, match="damaged"):
                noisy(reverse, 0.3, seed).run(inputs[0])
    assert reverse.run("ab") == ["b", "a"]


def test_a_wrong_neuron_is_cleaned_up_or_reported_and_never_misread(reverse):
    count = len(reverse.start)

    def outcomes(neurons, tick):
        """Run k has those neurons flipped in layer k."""

        def flip(module, arguments, layers):
            flips = torch.eye(count)[:, :, None] * (torch.arange(16) < neurons)
            return layers * (1 - 2 * flips) if reverse.tick == tick else layers

        with reverse.layers.register_forward_hook(flip), torch.no_grad():
            outputs = reverse([[*"abcd"]] * count).outputs
        return Counter(getattr(each, "status", None) or "".join(each) for each in outputs)

    for tick in (4, 20, 30):
        assert (one := outcomes(1, tick)).keys() <= {"dcba", Status.DAMAGED}
        assert one["dcba"] > count / 4  # Those in which the layer rests.
    assert outcomes(5, 20) == {Status.DAMAGED: count}


def test_soft_gates_let_gradients_reach_every_kind_of_weight(reverse):
    net = copy.deepcopy(reverse)
    runs = net([[*"abc"]], temperature=1, record=True)
    assert runs.outputs == [[*"cba"]]
    runs.layers[:, -1].sum().backward()
    assert all(weights.grad.abs().max() > 0 for weights in net.parameters())


def test_saved_weights_load_back(reverse, tmp_path):
    broken = noisy(reverse, 0.5, 0)
    reverse.save(path := tmp_path / "net.safetensors")
    broken.load_state_dict(load_file(path))
    assert broken.run("abc") == [*"cba"]
    with pytest.raises(InputError):
        reverse.save(path)


@pytest.mark.parametrize(
    ("source", "alphabet", "given"),
    [
        ("def f(a: str, n: int): return a[n:]", "xy", ("xyy", 1)),
        ("def f(n: int): return n // 10", [0, 98765], 54321),
        ("def f(k: int, b: list[int]): return {k: b}", None, {"k": -2, "b": [500]}),
        ("def f(x: list[float]): return [-v for v in x]", None, [0.5]),
        ("1: emit tape[i], halt", [4, 5], [5, 4]),
    ],
)
def test_a_module_takes_and_gives_what_its_model_does(source, alphabet, given):
    model = nvm.compile(source) if "def" in source else nvm.ProgramModel(parse_program(source))
    assert model.torch(alphabet=alphabet, max_length=4).run(given) == model.run(given)


def test_inputs_past_the_bounds_are_refused(reverse):
    for given, message in (("az", "'z' is not in"), ("a" * 13, "length")):
        with pytest.raises(InputError, match=message):
            reverse.run(given)


def test_distil_takes_tensors_and_modules():
    class Last(torch.nn.Module):
        def forward(self, tokens):
            return torch.nn.functional.one_hot(tokens[:, -1], 10).float()

    for box in (Last(), lambda x: torch.tensor(x)[-1]):
        assert nvm.distil(box, torch.arange(10), time_limit=300).run([4, 9, 7]) == 7
