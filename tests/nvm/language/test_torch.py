"""A program's network in PyTorch: against the engine, onnxruntime and CPython, and under damage."""

import copy
import random
from collections import Counter

import pytest
import torch
from safetensors.torch import load_file

from glasswork import InputError, nvm
from glasswork.nvm.language.failures import Status
from glasswork.nvm.machine.gates import RunError
from glasswork.nvm.machine.network import HALT
from glasswork.nvm.rules.parser import parse_program
from oracles.networks import EXAMPLES, check_agreement, check_patches, example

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
    ("source", "alphabet", "inputs"),
    [
        ("def f(x: list[int]): return [x[1], x[0] - x[1] * 2]", [1, 2, 3], [[1, 3], [3, 2], [1]]),
        ("def f(x: list): return [x[0], x[-1]], len(x)", "abc", [["c", "a"], ["b"], []]),
        ("def f(k: int | None, a: str): return a[:k]", "ab", [(None, "ba"), (1, "ab")]),
    ],
)
def test_the_module_the_engine_and_onnxruntime_agree(source, alphabet, inputs):
    check_agreement(source, nvm.compile(source).torch(alphabet=alphabet, max_length=4), inputs)


def test_patching_a_variable_is_assigning_it():
    net = nvm.compile(SCORE).torch(alphabet=range(5), max_length=3)
    counts = check_patches(SCORE, net, [2, 3, 4], random.Random(0), in_torch=4)
    assert counts["with another result"] > 30
    assert counts["in PyTorch too"] == 4


@pytest.mark.parametrize("name", ["merge_sort", "run_length"])
def test_examples_agree_and_take_patches(name):
    """benchmarks/networks.py does this for every example, and in PyTorch too."""
    (source, net), rng = example(name), random.Random(0)
    given = EXAMPLES[name][2](rng)[:2]
    check_agreement(source, net, [given], in_torch=False)
    assert check_patches(source, net, given, rng, in_torch=0)["with another result"]


def test_a_patch_of_a_visit_that_never_comes_is_an_error():
    net = nvm.compile(SCORE).torch(alphabet=range(5), max_length=3)
    with net.variable("total", line=5).patch(40, visit=1), torch.no_grad():
        missed, patched = net([[2], [2, 1]]).outputs
        assert copy.deepcopy(net).run([2]) == (2, False)
    assert (type(missed), patched) == (InputError, (41, False))
    with (
        net.variable("total", line=3).patch(7, visit=1),
        pytest.raises(InputError, match=r"nothing was patched.* reaches line 3 1 time"),
    ):
        net.run([2, 1])


def test_a_tensor_holds_numbers_or_else_places_in_the_alphabet(reverse):
    assert reverse(torch.tensor([[0, 4], [2, 1]])).outputs == [[*"ea"], [*"bc"]]
    assert nvm.compile(REVERSE).torch(alphabet=[5, 7]).run(torch.tensor([7, 5])) == [5, 7]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: net(3), "give a list of one or more"),
        (lambda net: net(torch.tensor([[0, 5]])), "5 is no place in an alphabet of 5"),
        (lambda net: net(torch.tensor([[0.5]])), "0.5 is no place"),
        (lambda net: net(["a"], ticks=2.5), "ticks must be a whole number"),
        (lambda net: net(["a"], temperature="1"), "temperature must be a number"),
        (lambda net: net.variable("x", "1"), "line must be a whole number"),
        (lambda net: net.variable("x", 1, copy=1), "line 1 has 1 copy"),
        (lambda net: net.variable("x", 1).patch(0, visit=-1).__enter__(), "visit must be"),
        (lambda net: net.variable("x", 1).patch(torch.zeros(3)).__enter__(), "tensor of shape"),
        (lambda net: net.variable("x", 1).value([1]), "tensor of shape"),
        (lambda net: net.variable("x", 1).activity([]), "record=True"),
    ],
)
def test_a_bad_argument_is_named(call, message, reverse):
    with pytest.raises(InputError, match=message):
        call(reverse)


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


def test_a_stray_halt_is_a_failure(reverse):
    net = copy.deepcopy(reverse)
    net.gates.bias.data[HALT] = 10
    with pytest.raises(RunError, match="damaged"):
        net.run("ab")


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
