"""An export of a trained controller is the controller, however badly it was trained."""

import json
import runpy
from pathlib import Path

import attrs
import numpy as np
import onnx
import onnxruntime
import pytest

from glasswork import GlassworkError, InputError, nvm
from glasswork.nvm.examples.style import Style
from glasswork.nvm.reinforce.gradient.policy import to_controller
from glasswork.nvm.reinforce.gradient.settings import Settings
from glasswork.nvm.reinforce.trials.experiment import Experiment
from glasswork.nvm.results.exporting import Bounds, network_of

SAVED = Path(__file__).parents[2] / "saved"


def untrained(name, seed=1, **changes):
    """Large random weights, which no program of one test a tick explains."""
    own = nvm.Task([("abbbbba", "a"), ("a", "a")], clock=nvm.Clock(pace=2, wait=-3))
    task = own if name == "tape" else nvm.paper_task(name)
    task = attrs.evolve(task, machine=attrs.evolve(task.machine, **changes))
    experiment = Experiment(task, settings := Settings(episodes=1, hidden=8), seed)
    weights = experiment.weights(0)
    weights = weights._replace(readout=weights.readout * 20)
    controller = to_controller(experiment.circuit, weights, settings)
    return nvm.TrainedModel(
        experiment.task_spec, task.machine, weights.codes, controller, "", False
    )


def through_onnx(model, folder, **bounds):
    model.export(path := folder / "network.onnx", **bounds)
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    known = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}

    def run(symbols):
        tokens = [s if isinstance(s, int) else known["input_symbols"].index(s) for s in symbols]
        output, status = session.run(["output", "status"], {"tokens": np.array(tokens, np.int64)})
        if status:
            raise ValueError(known["statuses"][status])
        return [known["output_symbols"][token] for token in output]

    return run


def through_python(model, folder, **bounds):
    model.export(path := folder / "network.py", **bounds)
    return runpy.run_path(path)["program"]


def through_torch(model, folder, **bounds):
    pytest.importorskip("torch")
    return model.torch(**bounds).run


def outcome(run, given):
    try:
        return run(given)
    except (GlassworkError, ValueError):
        return None


@pytest.mark.parametrize("way", [through_onnx, through_python, through_torch])
@pytest.mark.parametrize(
    ("make", "alphabet", "longest"),
    [
        (lambda: untrained("reverse"), "0123", 6),
        (lambda: untrained("key-value", rule="linear"), "0ab12", 6),
        (lambda: untrained("tape"), "ab", 10),
        (lambda: untrained("tape", 2, codes="random"), "ab", 7),
        (lambda: nvm.load(SAVED / "nvm.controller"), "2579", 7),
        (lambda: nvm.load(SAVED / "nvm.finite"), "abcxy", 7),
        (lambda: nvm.load(SAVED / "nvm.finite-backwards"), "01", 5),
    ],
)
def test_an_export_is_the_model(make, alphabet, longest, way, tmp_path):
    model, rng = make(), np.random.default_rng(0)
    run = way(model, tmp_path, alphabet=alphabet, max_length=longest)
    inputs = [rng.choice([*alphabet], length).tolist() for length in [*range(longest + 1)] * 2]
    wanted = [outcome(model.run, given) for given in inputs]
    if way is through_onnx:  # Its symbols are text.
        wanted = [each and [*map(str, each)] for each in wanted]
    assert [outcome(run, given) for given in inputs] == wanted
    assert len({str(each) for each in wanted}) > 2


@pytest.mark.parametrize("kind", ["nvm.controller", "nvm.finite"])
def test_a_bad_token_or_too_many_is_a_failure(kind, tmp_path):
    run = through_onnx(nvm.load(SAVED / kind), tmp_path, max_length=3)
    assert run([0, 1, 2]) is not None
    for tokens in ([0, -1, 1], [0, 99], [0, 1, 2, 0]):
        with pytest.raises(ValueError, match="input"):
            run(tokens)


def test_python_and_torch_give_the_types_that_the_model_does(tmp_path):
    model = untrained("reverse")
    style = Style(numeric_outputs=True, single_outputs=True, function="mirror")
    model = attrs.evolve(model, task_spec=attrs.evolve(model.task_spec, style=style))
    model.export(tmp_path / "network.py", max_length=4)
    mirror, inputs = runpy.run_path(tmp_path / "network.py")["mirror"], ["1", "32", "2131", [3], 2]
    assert repr([*map(mirror, inputs)]) == repr(wanted := [*map(model.run, inputs)])
    assert repr(model.torch(max_length=4)(inputs).outputs) == repr(wanted)
    assert {*map(type, wanted)} == {int, list}


def test_spaces_in_an_alphabet_separate_its_symbols():
    model = nvm.load(SAVED / "nvm.finite")
    for alphabet, symbols in [("a b c", "abc"), ("abc ", "abc "), ("10, ( )", ["10", "(", ")"])]:
        assert [*model._bounded(alphabet=alphabet, max_length=2).inputs] == [*symbols]
    lists, text = (nvm.compile(f"def program(x: {kind}): return x") for kind in ("list", "str"))
    assert {*network_of(lists, Bounds("a b c", 2)).alphabet} == {*"abc"}
    assert {*network_of(text, Bounds("ab ,", 2)).alphabet} == {*"ab ,"}
    copy = nvm.distil(lambda x: x, "a b")
    assert {symbol for given in copy.known_inputs for symbol in given} == {*"ab"}


def test_a_run_that_does_not_halt_in_time_is_a_failure(tmp_path):
    with pytest.raises(ValueError, match="endless"):
        through_onnx(nvm.load(SAVED / "nvm.finite"), tmp_path, max_ticks=5)("abc")


def test_a_module_runs_the_weights_that_it_now_has():
    pytest.importorskip("torch")
    net = nvm.load(SAVED / "nvm.finite").torch(alphabet="ab", max_length=5)
    assert net.run("abba") == ["a", "b"]
    net.gates.bias.data[-1] = 100  # Halt at once.
    assert net.run("abba") == []


@pytest.mark.parametrize("kind", ["nvm.controller", "nvm.finite"])
def test_a_module_takes_batches_and_has_gradients(kind):
    model, inputs = nvm.load(SAVED / kind), [[*"725"], [*"9"], [*"55279"]]
    net = model.torch(alphabet="2579", max_length=5)
    runs = net(inputs, record=True)
    assert runs.outputs == [model.run(given) for given in inputs]
    assert runs.ticks == [len(model.trace(given).ticks) for given in inputs]
    assert len(net.neurons().rows) == runs.layers.shape[2] + runs.gates.shape[2]
    net(inputs, record=True, temperature=1, ticks=4).layers.sum().backward()
    for weights in (net.controller.bias, net.gates.readout, net.layers.pathways[0]):
        assert 0 < weights.grad.abs().max() < np.inf


def test_the_extracted_program_is_written_only_with_its_agreement(cli, tmp_path):
    untrained("swap").save(tmp_path / "run")
    found = cli("nvm", "extract", tmp_path / "run", "--to", tmp_path / "p.py", "--json").json
    assert found["agreement"] < 1
    assert f"({found['agreement']:.1%})" in (tmp_path / "p.py").read_text()
    assert callable(runpy.run_path(tmp_path / "p.py")["program"])


def test_what_cannot_be_exported_whole_is_refused(tmp_path):
    for model, name, bounds, message in [
        (untrained("tape", codes="random"), "a.onnx", {"max_length": 9}, "not orthogonal"),
        (untrained("swap"), "a.onnx", {"alphabet": "1x"}, "no code for 'x'"),
        (untrained("swap"), "a.py", {"memory": 9}, "its tape"),
        (untrained("swap"), "a.dot", {}, "no program"),
    ]:
        with pytest.raises(InputError, match=message):
            model.export(tmp_path / name, **bounds)
    assert not [*tmp_path.iterdir()]
