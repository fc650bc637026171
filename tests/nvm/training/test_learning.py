"""That the learners learn, and what comes out of them."""

import json
from itertools import product

import attrs
import jax
import numpy as np
import pytest

from glasswork import nvm
from glasswork.core.errors import GlassworkError, InputError
from glasswork.core.runs import load_run
from glasswork.nvm.reinforce.gradient.settings import Settings
from glasswork.nvm.reinforce.trials.experiment import Experiment
from glasswork.nvm.reinforce.trials.extraction import compare
from glasswork.nvm.rules.parser import parse_program
from glasswork.report.canvas import png
from glasswork.report.training import figures

WORDS = [word for length in range(1, 5) for word in product(["0", "007", "NA"], repeat=length)]


def test_max_follows_the_authors_published_curves(data):
    theirs = np.array([*json.loads((data / "nvm-curves/maxavggen.json").read_text()).values()])
    training = nvm.train(nvm.paper_task("max", preset="authors"), trials=5)
    ours = np.median([trial.curves["test_reward"] for trial in training.trials], axis=0)
    assert abs(ours - np.median(theirs, axis=0)).max() < 0.12
    assert abs(ours[-1] - np.median(theirs[:, -1])) < 0.02
    assert str(training.program).startswith("1: if in > out: emit in")
    assert nvm.length_test(training, "max", lengths=[30], samples=20).rewards == [1]


def test_tuned_solves_reverse_and_stops(reverse):
    [trial] = reverse.trials
    assert trial.solved
    assert trial.test_reward > 0.98
    assert trial.episodes < 2_000_000
    for given, wanted in nvm.paper_task("reverse").examples:
        assert reverse.run(given) == reverse.run(given, engine="symbolic") == list(wanted)
    assert reverse.run([1, 2, 3, 3, 0]) == reverse.run([1, 2, 3, 3]) == [3, 3, 2, 1]


def test_tuned_escapes_the_half_right_answer_to_key_value():
    training = nvm.train("key-value", learner="tuned")
    assert training.fits
    assert training.best.test_accuracy > 0.95
    assert training.best.model.extract(search=30).agreement > 0.95


@pytest.mark.parametrize("name", ["echo", "filter", "key-value", "reverse"])
def test_search_solves_the_papers_tasks_on_the_papers_machine(name, tmp_path):
    task = nvm.paper_task(name)
    training = nvm.train(task, learner="search")
    assert training.trials[0].solved
    assert training.trials[0].test_reward == 1
    assert set(training.best.model.machine.pathways) <= set(task.machine.pathways)
    training.save(tmp_path / "run")
    loaded, (given, wanted) = nvm.load(tmp_path / "run"), task.examples[-1]
    assert loaded.run(given) == list(wanted)
    assert (str(loaded.program), loaded.best.model.extraction.agreement) == (
        str(training.program),
        1,
    )


@pytest.mark.parametrize("learner", ["reinforce", "ppo"])
def test_examples_of_mixed_lengths_keep_their_symbols(learner, tmp_path):
    examples = [(word, [symbol for symbol in word if symbol != "NA"]) for word in WORDS]
    nvm.learn(examples, learner=learner).save(tmp_path / "run")
    model = nvm.load(tmp_path / "run")
    assert (model.fits, model.learner) == (True, learner)
    assert all(model.run(given) == wanted for given, wanted in examples)
    longer = ["007", "NA", "0"] * 9  # The tape grows, and needs new codes.
    assert model.run(longer) == model.run(longer, engine="symbolic")
    with pytest.raises(InputError, match="no code for '7'"):
        model.run([7])


def test_a_python_reward_is_what_gets_maximised():
    def at_rest(episode):
        return [float(symbol == "") for symbol in episode.ticks]

    task = nvm.Task([(word, word) for word in WORDS], clock=nvm.Clock(), reward=at_rest)
    training = nvm.train(task, epochs=60, episodes=50, rate=0.5)
    assert training.run(WORDS[-1]) == []
    assert training.best.train_reward > 3
    assert not training.fits


def test_a_saved_controller_is_the_papers_matrices(reverse, tmp_path):
    reverse.save(tmp_path / "run")
    arrays = {name.removeprefix("1/"): a for name, a in load_run(tmp_path / "run").arrays.items()}
    seen = {"in": 2, "out": 0, "m": 0}
    drive = sum(arrays[f"W[h,layer {q}]"] @ arrays[f"codes[{q}]"][a] for q, a in seen.items())
    hidden = np.maximum(drive + arrays["b[h]"], 0)
    [first, *_] = reverse.trace("2311").ticks
    logits = arrays["W[layer out,h]"] @ hidden + arrays["b[layer out]"]
    assert first.gates.recall[1] == 1 + logits.argmax()
    loaded = nvm.load(tmp_path / "run")
    assert loaded.records() == reverse.records()
    assert loaded.trace("2311").ticks == reverse.trace("2311").ticks
    assert all(png(figure) for figure in figures(loaded).values())
    assert set(figures(loaded)) == {"curves", "gates"}


def test_agreement_is_the_share_of_inputs_with_the_same_output(reverse):
    model = reverse.best.model
    assert (model.extraction.agreement, model.extraction.inputs) == (1, 81)
    assert "learn tape" in str(model.program)
    repeat_last = parse_program(
        "1: if in == blank: goto 2\n else: emit in\n2: goto 3\n3: goto 4\n4: emit in", model.machine
    )
    assert compare(model, repeat_last, model.task_spec.probes).agreement == pytest.approx(3 / 81)


def test_trained_codes_move_and_are_saved(tmp_path):
    task = nvm.paper_task("swap")
    training = nvm.train(task, train_codes=True, test_curve=False)
    training.save(tmp_path / "run")
    model, start = nvm.load(tmp_path / "run").best.model, Experiment(task, Settings(), 0).codes(0)
    assert abs(model.codes[0] - start[0]).max() > 1e-3
    assert abs(model.codes[0]).max() <= np.float32(0.99)
    assert training.trials[0].solved
    assert model.run([4, 9]) == [9, 4]
    with pytest.raises(InputError, match="only the neural engine is exact"):
        model.run([4, 9], engine="symbolic")


def test_the_orthogonal_start_is_orthogonal():
    recurrent = (
        Experiment(nvm.paper_task("swap"), Settings(init="orthogonal"), 0).weights(0).drive[:, :32]
    )
    np.testing.assert_allclose(recurrent @ recurrent.T, np.eye(32), atol=1e-6)


def test_the_length_test_shows_where_the_tape_ends(reverse, tmp_path):
    test = nvm.length_test(reverse, "reverse", lengths=[4, 8], samples=30)
    assert (test.lengths, test.examples, test.rewards[0]) == ([4, 8], [30, 30], 1)
    assert test.rewards[1] < 0.2
    mixed = nvm.length_test(reverse, [("1231", "1321"), ("1231", "1111"), ("9", "9")])
    assert (mixed.lengths, mixed.rewards) == ([1, 4], [0, 0.5])
    assert "no code for '9'" in mixed.summary().notes[0]
    mixed.save(tmp_path / "run")
    assert nvm.load(tmp_path / "run") == mixed
    with pytest.raises(InputError, match="past the limit"):
        nvm.length_test(reverse, "reverse", lengths=range(1, 10**9))


def test_a_non_finite_value_stops_training():
    task = nvm.paper_task("swap")
    with pytest.raises(
        GlassworkError, match=r"trial 1 stopped: the weights are not finite.*lower the rate"
    ):
        nvm.train(task, rate=1e30, activation="relu", epochs=20)
    with pytest.raises(GlassworkError, match="the reward is not finite in epoch 1"):
        nvm.train(attrs.evolve(task, reward=lambda _: float("inf")), epochs=2)


def test_a_fault_in_a_reward_function_comes_out_as_it_is():
    with pytest.raises(InputError, match="one for each of the 3 ticks"):
        nvm.train(attrs.evolve(nvm.paper_task("swap"), reward=lambda _: [1, 2]), epochs=2)


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_batched_trials_match_single_ones_on_the_cpu(device):
    try:
        [chosen, *_] = jax.devices(device)
    except RuntimeError:
        pytest.skip("there is no GPU")
    options = {"trials": 3, "epochs": 3, "episodes": 50}
    with jax.default_device(jax.devices("cpu")[0]):
        single = nvm.train("swap", batch=1, **options)
    with jax.default_device(chosen):
        batched = nvm.train("swap", batch=3, **options)
    for one, other in zip(single.trials, batched.trials, strict=True):
        for name, array in one.model._arrays().items():
            np.testing.assert_allclose(other.model._arrays()[name], array, atol=1e-5)
    assert (
        abs(single.trials[0].model.controller.bias - single.trials[1].model.controller.bias).max()
        > 0.1
    )
