from pathlib import Path

import numpy as np
import pytest

from glasswork import depth
from glasswork.core.results import Result

EXAMPLES = Path(__file__).parents[2] / "examples" / "depth"
THINGS, FRUIT = EXAMPLES / "living-things.csv", EXAMPLES / "fruit.csv"


def test_predict_prints_the_distinctions_in_order(cli):
    outcome = cli("depth", "predict", THINGS)
    assert outcome.status == 0
    assert outcome.out.index("has roots") < outcome.out.index("has gills")


def test_predict_and_simulate_agree(cli):
    options = (THINGS, "--hidden", "16x2", "--rate", 0.1, "--steps", 700, "--json")
    forecast, run = (cli("depth", command, *options).json for command in ("predict", "simulate"))
    assert (forecast["method"], len(forecast["loss"])) == ("correlations", 701)
    assert run["loss"] == pytest.approx(forecast["loss"])
    times = [[mode["half_time"] for mode in result["modes"]] for result in (forecast, run)]
    assert times[0][0] > 0
    assert times[0] == pytest.approx(times[1])


@pytest.mark.parametrize(
    ("arguments", "files"),
    [
        (["predict", THINGS], {"modes.csv", "curves.csv", "layers.csv", "modes.png"}),
        (["simulate", THINGS, "--activation", "tanh", "--batch", 2, "--steps", 50], {"layers.png"}),
        (
            ["simulate", FRUIT, "--targets", "kind", "--rule", "agrel", "--steps", 9],
            {"learning.png"},
        ),
        (["advise", FRUIT, "--targets", "sugar,acid", "--whiten"], {"advice.png"}),
    ],
)
def test_a_saved_result_opens_as_it_was(cli, tmp_path, arguments, files):
    first = cli("depth", *arguments, "--out", tmp_path / "run")
    assert first.status == 0
    assert files <= {path.name for path in (tmp_path / "run").iterdir()}
    assert cli("show", tmp_path / "run").out == first.out
    loaded = depth.load(tmp_path / "run")
    assert isinstance(loaded, Result)
    loaded.save(tmp_path / "again")
    stored = (tmp_path / name / "arrays.safetensors" for name in ("run", "again"))
    assert len({path.read_bytes() for path in stored}) == 1


def test_advised_weights_can_be_exported_and_used(cli, tmp_path):
    file = tmp_path / "start.safetensors"
    advice = cli("depth", "advise", THINGS, "--hidden", "8,8", "--export", file, "--json").json
    options = ("--weights", file, "--rate", advice["rate"], "--json")
    loss = np.array(cli("depth", "predict", THINGS, *options).json["loss"])
    assert np.argmax(loss <= advice["goal"]) == advice["steps"]


def test_names_stay_text(cli, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("item,$\\frac$,<b>\n=1+1,3,0\n[red]x,0,1\n")
    assert "[red]x" in cli("depth", "predict", table, "--out", tmp_path / "run").out
    assert "'=1+1" in (tmp_path / "run" / "modes.csv").read_text(encoding="utf-8-sig")
    assert "&lt;b&gt;" in depth.load(tmp_path / "run")._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rate", 50], "largest stable rate"),
        (["--hidden", "wide"], "--hidden takes widths"),
        (["--hidden", "4,0"], "width must be"),
        (["--hidden", "4x999999999999"], "past the limit"),
        (["--init", "glorot", "--strength", 1], "take a gain"),
        (["--weights", "w.npz", "--gain", 2], "leave out --gain"),
        (["--export", "w.txt"], "must end in .safetensors"),
        (["--digits", 5], "applies to MNIST"),
    ],
)
def test_bad_options(cli, options, message):
    outcome = cli("depth", "predict", THINGS, *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
