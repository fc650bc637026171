import subprocess
import sys

import pytest


def test_train_then_run_show_extract_and_lengths(cli, tmp_path):
    folder = tmp_path / "swap"
    trained = cli(
        "nvm", "train", "swap", "--trials", 3, "--set", "init=orthogonal", "--out", folder, "--json"
    )
    assert trained.status == 0
    trials = trained.json["trials"]
    assert [trial["solved"] for trial in trials] == [True] * 3
    assert min(min(trial["train_reward"], trial["test_reward"]) for trial in trials) > 0.9
    assert trained.json["settings"]["init"] == "orthogonal"
    assert [path.name for path in tmp_path.iterdir()] == ["swap"]
    assert {"curves.png", "gates.png", "trials.csv"} <= {path.name for path in folder.iterdir()}

    assert cli("nvm", "run", folder, 4, 7, "--json").json["outputs"] == [["7", "4"]]
    assert "emit in" in cli("nvm", "run", folder, 4, 7, "--trace").out
    assert "3 of 3 trials" in cli("show", folder).out
    assert cli("nvm", "extract", folder, "--trial", 2, "--json").json["agreement"] == 1
    assert cli("nvm", "extract", folder, "--trial", 4).status == 2
    lengths = cli("nvm", "lengths", folder, "--longest", 3, "--out", tmp_path / "lengths", "--json")
    assert (lengths.json["lengths"], lengths.json["rewards"][1]) == ([1, 2, 3], 1)
    assert (tmp_path / "lengths/lengths.png").exists()
    assert cli("nvm", "run", tmp_path / "lengths", 1).status == 2

    script = (
        "import sys; from glasswork import nvm; model = nvm.load(sys.argv[1]); "
        "print(model.run([1, 2]), 'jax' in sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True)
    assert ran.stdout == "[2, 1] False\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sort"], "unknown task"),
        (["swap", "--learner", "tunde"], "did you mean 'tuned'"),
        (["swap", "--preset", "mine"], "unknown preset"),
        (["swap", "--set", "rate"], "KEY=VALUE"),
        (["swap", "--set", "seed=3"], "unknown setting"),
        (["swap", "--set", "hidden=2.5"], "whole number"),
        (["swap", "--trials", 10**6], "past the limit"),
        (["swap", "--time-limit", 0], "positive number"),
    ],
)
def test_bad_options_are_refused(cli, arguments, message):
    outcome = cli("nvm", "train", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_your_own_task_trains_goes_on_and_has_a_length_test(cli, tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "from glasswork import nvm\n"
        "words = [[a, b] for a in 'xyz' for b in 'xyz'] + [[a] for a in 'xyz']\n"
        "task = nvm.Task([(w, w) for w in words], test=[], clock=nvm.Clock(), reward='dense')\n"
    )
    options = "--set", "episodes=100", "--set", "test_curve=false", "--json"
    first = cli("nvm", "train", file, "--epochs", 60, "--out", tmp_path / "run", *options).json
    assert (first["solved"], first["settings"]["reward"]) == (1, "dense")
    lengths = cli("nvm", "lengths", tmp_path / "run", "--json").json
    assert (lengths["lengths"], lengths["rewards"]) == ([1, 2], [1, 1])
    assert cli("nvm", "lengths", tmp_path / "run", "--longest", 1, "--json").json["lengths"] == [1]

    still = "--epochs", 60, "--set", "rate=0", *options
    assert cli("nvm", "train", file, "--from", tmp_path / "run", *still).json["solved"] == 1
    refused = cli("nvm", "train", "swap", "--from", tmp_path / "run")
    assert (refused.status, "another machine" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.py", "x = 1\ntask = x / 0\n", "a.py, line 2: ZeroDivisionError"),
        ("a.py", "task = 3\n", "must be an nvm.Task"),
        ("a.csv", "input,output\na b,a\na b,b\n", "has two outputs"),
    ],
)
def test_a_bad_task_file_is_refused(cli, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    outcome = cli("nvm", "train", tmp_path / name)
    assert (outcome.status, message in outcome.err) == (2, True)
