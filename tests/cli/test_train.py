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
