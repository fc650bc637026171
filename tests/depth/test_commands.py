from pathlib import Path

import numpy as np
import pytest

from glasswork import depth
from glasswork.core.results import Result
from glasswork.depth.forecasting import trajectory
from glasswork.report.depth import figures
from oracles.plots import unlabelled

EXAMPLES = Path(__file__).parents[2] / "examples" / "depth"
THINGS, FRUIT = EXAMPLES / "living-things.csv", EXAMPLES / "fruit.csv"
LONG = EXAMPLES / "long.csv"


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
        (
            ["simulate", FRUIT, "--targets", "kind", "--rule", "agrel", "--batch", 2, "--steps", 9],
            {"learning.png", "layers.png"},
        ),
        (["predict", THINGS, "--biases", "--split", 0.1, "--steps", 50], {"held_out.png"}),
        (
            ["simulate", THINGS, "--activation", "relu", "--seeds", 2, "--steps", 99],
            {"half_times.png"},
        ),
        (["curriculum", THINGS, LONG, "--biases", "--steps", 40], {"measures.csv", "tasks.png"}),
        (["advise", LONG, "--activation", "relu", "--hidden", 4], {"candidates.csv"}),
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


def test_the_optimiser_options_mean_what_they_do_in_python(cli):
    line = "--optimizer adamw --betas 0.8,0.9 --eps 1e-6 --weight-decay 0.1 --schedule cosine"
    options = {"optimizer": "adamw", "betas": (0.8, 0.9), "eps": 1e-6, "weight_decay": 0.1}
    for words, given in (
        (line, options | {"schedule": "cosine"}),
        ("--momentum 0.9 --nesterov --biases", {"momentum": 0.9, "nesterov": True, "biases": True}),
        ("--split 0.2 --gates relu", {"test": 0.2, "gates": "relu"}),
    ):
        printed = cli("depth", "predict", THINGS, *words.split(), "--steps", 30, "--json").json
        expected = depth.predict(depth.read_data(THINGS), steps=30, **given).fields()
        assert {name: printed[name] for name in expected} == expected


def test_a_test_file_may_order_its_columns_otherwise_and_lack_a_category(cli, tmp_path):
    rows = [line.split(",") for line in FRUIT.read_text().splitlines()[:6]]
    (tmp_path / "test.csv").write_text("\n".join(",".join(row[::-1]) for row in rows))
    options = ("--targets", "kind", "--steps", 20, "--test", tmp_path / "test.csv", "--json")
    data = depth.read_data(FRUIT, targets="kind")
    expected = depth.predict(data, steps=20, test=(data.x[:5], data.y[:5]))
    printed = cli("depth", "predict", FRUIT, *options).json
    assert printed["test_loss"] == pytest.approx(expected.test_loss)


def test_a_short_test_file_has_the_categories_of_the_training_data(cli, tmp_path):
    (tmp_path / "test.csv").write_text("\n".join(FRUIT.read_text().splitlines()[:3]))
    options = ("--targets", "acid", "--steps", 5, "--test", tmp_path / "test.csv", "--json")
    data = depth.read_data(FRUIT, targets="acid")
    expected = depth.predict(data, steps=5, test=(data.x[:2], data.y[:2])).test_loss
    assert cli("depth", "predict", FRUIT, *options).json["test_loss"] == pytest.approx(expected)


def test_masked_cells_are_exported_and_an_empty_row_is_refused(cli, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("item,a,b\n=ant,1,2\nbee,2,4\ncod,3,\n")
    cli("depth", "predict", table, "--fill", "mask", "--hidden", 1, "--out", tmp_path / "run")
    _, first, _, last = (tmp_path / "run" / "filled.csv").read_text("utf-8-sig").splitlines()
    assert first.startswith("'=ant")
    assert float(last.split(",")[2]) == pytest.approx(6, abs=0.2)
    table.write_text("item,a,b\nant,1,2\nbee,,\ncod,3,\n")
    outcome = cli("depth", "predict", table, "--fill", "mask")
    assert (outcome.status, "item 'bee' has no known cell" in outcome.err) == (2, True)


def test_seeds_keep_the_fields_of_one_run(cli):
    one, many = (cli("depth", "predict", THINGS, "--seeds", n, "--json").json for n in (1, 3))
    assert (many["method"], many["loss"], many["seeds"]) == (one["method"], one["loss"], [0, 1, 2])
    mode = many["modes"][0]
    assert mode["half_times"][0] == one["modes"][0]["half_time"]
    assert mode["half_time_low"] < mode["half_time"] < mode["half_time_high"]
    assert many["stages"][0] == [1]


def test_biases_are_exported_and_read_again(cli, tmp_path):
    file, options = (
        tmp_path / "net.safetensors",
        ("depth", "predict", THINGS, "--steps", 9, "--json"),
    )
    before = cli(*options, "--biases", "--export", file).json
    assert cli(*options, "--weights", file).json["loss"][0] == pytest.approx(before["loss"][-1])


def test_a_file_of_weights_keeps_its_activation_or_needs_it_named(cli, tmp_path):
    file, plain = tmp_path / "net.safetensors", tmp_path / "net.npz"
    options = (THINGS, "--steps", 9, "--json")
    first = ("--activation", "relu", "--init", "glorot", "--export", file)
    loss = pytest.approx(cli("depth", "simulate", *options, *first).json["loss"][-1])
    np.savez(plain, **{f"W{i}": w for i, w in enumerate(depth.load_weights(file))})

    def again(*words):
        return cli("depth", "predict", *options, "--weights", *words)

    assert again(file).json["loss"][0] == loss
    assert again(file, "--activation", "linear").json["loss"][0] != loss
    assert "name it with --activation" in again(plain).err
    assert again(plain, "--gates", "relu").json["loss"][0] == loss


@pytest.mark.parametrize("options", [[], ["--loss", "cross-entropy", "--batch", 4]])
def test_a_simulation_lists_its_assumptions(cli, options):
    line = ("depth", "simulate", FRUIT, "--targets", "kind", "--activation", "tanh", "--steps", 5)
    failing = cli(*line, *options).out.split("assumptions that fail")[1].splitlines()[0]
    assert "linear units" in failing
    assert ("full batch" in failing) == ("squared loss" in failing) == bool(options)


@pytest.mark.parametrize("command", ["predict", "simulate"])
@pytest.mark.parametrize("hidden", ["0", "8"])
def test_a_run_of_no_set_length_finishes_or_says_so(cli, tmp_path, command, hidden):
    """The intercept and the height are nearly parallel, so the last of the loss goes slowly."""
    heights = np.linspace(1.45, 1.85, 15)
    x, y = np.c_[heights, np.ones(15)], 59 * heights - 36 + 0.5 * np.cos(np.arange(15))
    table = tmp_path / "height.csv"
    np.savetxt(table, np.c_[x, y], "%.6f", ",", header="height,one,mass", comments="")
    least = np.linalg.lstsq(x, y)[1][0] / 30
    line = ("depth", command, table, "--targets", "mass", "--hidden", hidden, "--json")
    printed = cli(*line, "--rate", 0.4 if hidden == "0" else 0.003).json
    assert printed["loss"][-1] == pytest.approx(least, rel=0.002)
    assert not any("not complete" in note for note in printed["notes"])


def test_a_run_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(trajectory, "_AUTOMATIC_STEPS", (10, 10))
    for learn in (depth.predict, depth.simulate):
        assert "! Learning is not complete after 10 steps" in str(learn(depth.read_data(THINGS)))


def test_every_plot_names_its_axes_and_has_a_key():
    data, relu = depth.read_data(THINGS), depth.Rule(activation="relu")
    recorder = depth.Recorder(data)
    recorder.record(data.y)
    for result in (
        depth.spread(data, seeds=2, learn=depth.simulate, rule=relu, test=0.1, steps=99),
        recorder.result(rate=0.1),
        depth.advise(data),
        depth.curriculum([data], "1:9,-1:9"),
    ):
        for figure in figures(result).values():
            assert unlabelled(figure) == []


def test_what_is_not_a_result_prints_as_its_summary():
    data = depth.read_data(THINGS)
    sweep = depth.sweep_rates(data, None, [0.5, 50], goal=0.5)
    for thing, words in (
        (data, "Items by features"),
        (data.modes, "canary"),
        (data.moments, "least loss"),
        (sweep, "not reached"),
        (depth.mean_field(1.1), "1.01019"),
        (next(depth.theory.fixed_points(data)), "A saddle"),
    ):
        assert words in str(thing)
        assert words in thing._repr_html_()
    assert sweep.fields()["stable"] == [True, False]


def test_advised_weights_can_be_exported_and_used(cli, tmp_path):
    file = tmp_path / "start.safetensors"
    advice = cli("depth", "advise", THINGS, "--hidden", "8,8", "--export", file, "--json").json
    options = ("--weights", file, "--rate", advice["rate"], "--json")
    loss = np.array(cli("depth", "predict", THINGS, *options).json["loss"])
    assert np.argmax(loss <= advice["goal"]) == advice["steps"]


def test_the_help_groups_the_options(cli):
    sections = dict(
        part.split(":\n", 1) for part in cli("depth", "simulate", "--help").out.split("\n\n")[2:]
    )
    places = {
        "Data": "--whiten",
        "Learning": "--rate",
        "Checks": "--split",
        "Table files": "--sheet",
    }
    assert all(option in sections[heading] for heading, option in places.items())
    assert max(text.count("\n  --") for text in sections.values()) < 12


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
        (["--momentum", 0.9, "--rate", 50], "diverges by step"),
        (["--test", FRUIT], "the test set lacks the item 'canary'"),
        (["--test", THINGS, "--split", 0.1], "choose one"),
        (["--optimizer", "adam", "--betas", "high"], "write --betas as"),
        (["--layers", "a,b"], "give it with --weights"),
        (["--digits", 5], "applies to MNIST"),
    ],
)
def test_bad_options(cli, options, message):
    outcome = cli("depth", "predict", THINGS, *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
