"""Grids, their tables, and what a rerun does. Real processes are in test_sweep_processes.py."""

import shutil
from pathlib import Path

import pytest

from glasswork import depth
from glasswork.core.runs import Run, save_run
from glasswork.report.sweep import Sweep
from glasswork.report.sweep_plots import figures
from glasswork.studies import workers

EXAMPLES = Path(__file__).parents[2] / "examples"
DEPTH = 'command = "depth predict"\nseeds = 2\n[settings]\ntable = "t.csv"\nsteps = 60\n'


@pytest.fixture
def sweep(cli, tmp_path, monkeypatch):
    """Write a grid, and run it in this process and without plots."""

    def inline(work, jobs, **_):
        return ((job, workers._attempt(job, work)) for job in jobs)

    def run(text, *options):
        (tmp_path / "grid.toml").write_text(text)
        return cli("sweep", tmp_path / "grid.toml", "--json", *options)

    monkeypatch.setattr(workers, "run_locally", inline)
    monkeypatch.setattr("glasswork.report.kinds.pictures", lambda *_: {})
    shutil.copy(EXAMPLES / "depth" / "living-things.csv", tmp_path / "t.csv")
    return run


def test_each_row_is_the_librarys_own_result(sweep, tmp_path):
    grid = "[grid]\nrate = [0.1, 0.4]\nhidden = [[8], [8, 4]]\ncentre = [false, true]"
    found = sweep(DEPTH + grid).json
    assert len(found["trials"]) == 16
    for row in found["trials"]:
        data = depth.read_data(tmp_path / "t.csv", centre=row["centre"])
        init = depth.Init(hidden=[*map(int, row["hidden"].split(","))], seed=row["seed"])
        loss = depth.predict(data, weights=init, rate=row["rate"], steps=60).loss
        assert row["final_loss"] == loss[-1]
    pair = [row["final_loss"] for row in found["trials"][:2]]
    assert found["summary"][0]["mean"] == pytest.approx(sum(pair) / 2)
    plot = figures(Sweep.load(found["folder"]))["final_loss"]
    assert [axes.get_title() for axes in plot.axes] == ["centre = no", "centre = yes"]
    assert plot.axes[0].lines[0].get_ydata()[0] == found["summary"][0]["mean"]


def test_a_rerun_does_only_what_is_missing(sweep, tmp_path):
    def ran(rates, *options):
        return sweep(f"{DEPTH}[grid]\nrate = {rates}", *options).json["ran"]

    assert [ran([0.1]), ran([0.1]), ran([0.2, 0.1]), ran([0.2]), ran([0.1, 0.2])] == [2, 0, 2, 0, 0]
    with (tmp_path / "grid.sweep" / "trials.jsonl").open("a") as journal:
        journal.write('{"key": "cut sh')
    assert [ran([0.1, 0.3]), ran([0.1, 0.3])] == [2, 0]
    with (tmp_path / "t.csv").open("a") as table:
        table.write((tmp_path / "t.csv").read_text().splitlines()[-1] + "\n")
    assert [ran([0.1]), ran([0.1], "--overwrite")] == [2, 2]


def test_a_failing_trial_stops_no_other_and_is_tried_again(sweep, tmp_path):
    (tmp_path / "=bad.csv").write_text("item,x\na,1\nb,\n")
    text = 'command = "depth predict"\n[grid]\ntable = ["=bad.csv", "t.csv"]\nsteps = [5]'
    outcome = sweep(text)
    bad, good = outcome.json["trials"]
    assert outcome.status == 1 and bad["error"].startswith("=bad.csv, row 3")
    assert good["error"] is None and good["final_loss"] > 0
    assert "\n'=bad.csv,5,0," in (tmp_path / "grid.sweep" / "trials.csv").read_text("utf-8-sig")
    assert sweep(text).json["ran"] == 1


def test_trials_of_another_version_run_again(sweep, monkeypatch):
    assert [sweep(DEPTH).json["ran"], sweep(DEPTH).json["ran"]] == [2, 0]
    monkeypatch.setattr("glasswork.__version__", "99.0")
    assert sweep(DEPTH).json["ran"] == 2


def test_half_times_that_are_not_reached_give_a_lower_bound(sweep, cli, tmp_path):
    def first_mode(steps):
        found = sweep(DEPTH.replace("= 2", "= 6").replace("60", f"{steps}\nrate = 0.1")).json
        [row] = [row for row in found["summary"] if row["result"] == "half_time_1"]
        return row, sorted(trial["half_time_1"] or steps for trial in found["trials"])

    truth, times = first_mode(400)
    assert truth["censored"] == 0 and times[-1] < 400
    steps = int(times[1]) + 1
    bound, late = first_mode(steps)[0], sum(time > steps for time in times)
    assert (bound["n"], bound["censored"], bound["high"]) == (6, late, None) and late > 2
    assert bound["mean"] == pytest.approx(sum(min(time, steps) for time in times) / 6)
    assert bound["mean"] < truth["mean"]
    shown = cli("show", tmp_path / "grid.sweep").out
    assert f"≥ {bound['mean']:.4g} ({late} of 6 not reached)" in shown and "failed  0" in shown
    plot = figures(Sweep.load(tmp_path / "grid.sweep"))["half_time_1"]
    assert [text.get_text() for text in plot.legends[0].get_texts()] == ["lower bound"]


def test_a_sweep_says_what_the_command_alone_says(sweep, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("name,id,flies,swims\nant,7,0,0\nbee,9,1,0\ncod,4,0,1\n")
    alone = cli("depth", "predict", "t.csv", "--steps", 60).err.strip()
    assert "Left out 'id'" in alone and {"note": alone, "trials": 2} in sweep(DEPTH).json["notes"]
    assert alone in cli("show", "grid.sweep").out


def test_the_held_out_loss_is_among_the_means(sweep, cli, tmp_path):
    means = {row["result"]: row["mean"] for row in sweep(DEPTH + "split = 0.2").json["summary"]}
    command = ("depth", "predict", tmp_path / "t.csv", "--steps", 60, "--split", 0.2, "--json")
    losses = [cli(*command, "--seed", seed).json["test_loss"] for seed in (0, 1)]
    assert means["final_test_loss"] == pytest.approx(sum(loss[-1] for loss in losses) / 2)
    assert means["best_test_loss"] == pytest.approx(sum(map(min, losses)) / 2)


def test_a_world_may_be_an_environment(sweep, cli):
    text = 'command = "lmdp solve"\n[settings]\nworld = "gym:FrozenLake-v1"\nstart = 0'
    alone = cli("lmdp", "solve", "gym:FrozenLake-v1", "--start", 0, "--json").json
    assert sweep(text).json["trials"][0]["cost_to_go"] == alone["cost_to_go"]


def test_tables_give_key_value_options(sweep):
    text = (
        'command = "lmdp solve"\n[settings]\nworld = "hanoi:1"\nstart = 1\n[grid]\ngoal.3 = [0, 2]'
    )
    plain, rewarded = sweep(text).json["trials"]
    assert (plain["goal.3"], plain["cost_to_go"] - rewarded["cost_to_go"]) == (0, pytest.approx(2))


def test_a_miss_of_nvm_is_a_result(sweep):
    text = 'command = "nvm train"\n[settings]\ntask = "swap"\nepochs = 1\nset.rate = 1e-9'
    outcome = sweep(text)
    assert outcome.status == 0 and outcome.json["trials"][0]["solved"] is False


def test_another_result_is_not_replaced(sweep, tmp_path):
    save_run(tmp_path / "grid.sweep", Run("test"))
    assert "already holds a result" in sweep(DEPTH).err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds = 2", "the key 'command' is missing"),
        ('command = "depth predikt"', "did you mean 'depth predict'"),
        ('command = "depth predict"', "needs table"),
        ('command = "lmdp goals"\nseeds = 2', "leave out seeds"),
        (DEPTH + "rat = 1", "did you mean 'rate'"),
        (DEPTH + "out = 'x'", "unknown setting 'out'"),
        (DEPTH + "seed = 1", "give seeds at the top"),
        (DEPTH + "rate = [1, 2]", "go under [grid]"),
        (DEPTH + "rate = nan", "a finite number"),
        (DEPTH + "rate.a = 1", "not a table"),
        (DEPTH + "centre = 'yes'", "must be true or false"),
        (DEPTH + "[grid]\nrate = 1", "needs a list"),
        (DEPTH + "[grid]\nrate = [1, 1.0]", "twice"),
        (DEPTH + "[grid]\nrate = [1, 'fast']", "--rate"),
        (DEPTH + "[grid]\nsteps = [1]", "in both"),
        (DEPTH + "[grid]\nweights = ['absent.npz']", "absent.npz: cannot read it"),
        (DEPTH.replace("= 2", "= [1, 1]"), "different whole numbers"),
        (DEPTH.replace("= 2", "= 60000") + "[grid]\nrate = [1, 2]", "past the limit of 100,000"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_bad_grid_is_refused_before_any_work(sweep, tmp_path, text, message):
    outcome = sweep(text)
    assert outcome.status == 2 and "grid.toml: " in outcome.err and message in outcome.err
    assert not (tmp_path / "grid.sweep").exists()
