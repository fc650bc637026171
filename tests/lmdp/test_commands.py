"""The command line, run folders, plots, studies and the Gymnasium environment."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose

from glasswork import InputError, lmdp
from glasswork.report.canvas import canvas, png
from glasswork.report.lmdp import figures
from glasswork.report.lmdp.plans import draw_plan
from oracles import lmdp as oracle


@pytest.fixture(autouse=True)
def in_examples(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2] / "examples" / "lmdp")


def run(cli, line):
    return cli(*line.split())


def test_solve(cli):
    found = run(cli, "lmdp solve rooms.txt --goal 17,1 --start S --moves 8 --step-cost 1e6 --json")
    path = np.array([cell.split(",") for cell in found.json["path"]], int)
    assert path[[0, -1]].tolist() == [[3, 8], [17, 1]]
    assert found.json["path_length"] == pytest.approx(np.hypot(*np.diff(path.T)).sum())
    assert found.json["cost_to_go"] / 1e6 == pytest.approx(found.json["path_length"], rel=1e-5)
    assert found.json["residual"] < 1e-12


def test_rewards_steer_the_path(cli):
    for reward, end in ((5, "library"), (-5, "cafe")):
        line = f"lmdp solve campus.csv --goal cafe --goal library={reward} --start home --json"
        assert cli(*line.split()).json["path"][-1] == end


def test_learn_goals_and_physics(cli):
    assert (
        max(run(cli, "lmdp learn campus.csv --tasks errands.csv --check --json").json["errors"])
        < 0.02
    )
    line = "lmdp goals rooms.txt walks.csv --goal A --goal B --goal C --fit fixed --json"
    found = cli(*line.split(), "--held-out", "walks.csv").json
    assert found["weights"] == pytest.approx([1 / 6, 4 / 6, 1 / 6], abs=1e-4)
    assert found["held_out_log_likelihood"] == found["log_likelihood"]
    assert found["posteriors"]["2"][-1][2] > 0.99
    found = run(cli, "lmdp physics campus.csv trips.csv --tasks errands.csv --json").json
    assert found["unidentified"]["unvisited"] == ["library", "cafe"]
    world = lmdp.read_world("campus.csv")
    shown = lmdp.read_demonstrations("trips.csv", world, lmdp.read_tasks("errands.csv"))
    assert [len(paths) for _, paths in shown] == [30, 30]
    expected = lmdp.infer_physics(world, shown).passive.data
    assert_allclose([move["probability"] for move in found["moves"]], expected)


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("solve hanoi:3 --goal 333 --start 111 --samples 3", "cost_to_go.png path.csv samples.csv"),
        ("learn rooms.txt --goal A --goal B --goal C --steps 1000", "cost_to_go.csv"),
        (
            "goals rooms.txt walks.csv --goal A --goal B --switch 0.1 --held-out walks.csv",
            "posterior.png",
        ),
        (
            "physics campus.csv trips.csv --goal cafe --goal library --only task=either",
            "physics.csv",
        ),
        ("beliefs office.toml breaks.csv --actual-column world", "beliefs.png steps.csv"),
        ("hierarchy rooms.txt --subtasks 4,2 --goal B --start S", "subtasks.png states.csv"),
        (
            "reason rooms.txt --goal A --goal C --start S --paths walks.csv --only episode=2",
            "actors.png posterior.csv",
        ),
        (
            "roles doorway.txt --goal A --simulate help --actor S --partner P --samples 2",
            "roles.png rounds.csv",
        ),
        ("learn campus.csv --goal cafe --steps 1000 --check", "cost_to_go.csv"),
        ("goals tracks.csv --cell-size 1", "map.png episodes.csv"),
        ("routes streets.csv rides.csv --features minutes,hill", "flows.png estimates.csv"),
        (
            "fit rooms.txt walks.csv --terms goals --goal A --goal B --goal C --nulls 1",
            "map.png models.png estimates.png",
        ),
    ],
)
def test_a_saved_result_opens_as_it_was(line, files, cli, tmp_path):
    made = cli("lmdp", *line.split(), "--out", tmp_path / "run")
    assert made.status == 0
    assert set(files.split()) <= {file.name for file in (tmp_path / "run").iterdir()}
    assert cli("show", tmp_path / "run").out == made.out


def test_fit_gives_each_model_and_subject(cli):
    line = "lmdp fit rooms.txt commutes.csv --features floor.csv --subject-column subject --json"
    options = (
        "--terms goals,features --goal B --goal C --bootstrap 0 --nulls 0 --held-out commutes.csv"
    )
    found = run(cli, f"{line} {options}").json
    models = {model["name"]: model for model in found["models"]}
    assert found["chosen"] == "goals + features" and not models[found["chosen"]]["baseline"]
    assert models["random walk"]["baseline"]
    assert models["random walk"]["held_out"] < models[found["chosen"]]["held_out"] < 0
    assert [each["ranking"][0] for each in found["subjects"].values()] == ["B", "C"]


def test_episodes_of_two_worlds_may_share_a_name(cli, tmp_path):
    rows = [f"1,{world},{x},0" for world in ("soup", "shut") for x in (1, 0)]
    (tmp_path / "paths.csv").write_text("\n".join(["episode,world,x,y", *rows]))
    found = run(cli, f"lmdp beliefs office.toml {tmp_path}/paths.csv --actual-column world --json")
    assert list(found.json["desires"]) == ["soup/1", "shut/1"]


def test_exported_rounds_are_read_back(cli, tmp_path):
    line = "lmdp roles doorway.txt --goal A --goal B --json"
    made = run(
        cli, f"{line} --simulate hinder --actor S --partner P --samples 1 --out {tmp_path}"
    ).json
    assert made["roles"] == {"0": "hinder"}
    assert run(cli, f"{line} {tmp_path / 'rounds.csv'}").json["posteriors"] == made["posteriors"]


def test_bases_and_blends_are_stored_exactly(tmp_path):
    basis = lmdp.solve_basis(oracle.random_world(1, scale=1e5), [0, 1])
    for name, result in {"basis": basis, "blend": basis.blend({0: 3.0, 1: -2000.0})}.items():
        result.save(tmp_path / name)
        loaded = lmdp.load(tmp_path / name)
        assert type(loaded) is type(result)
        assert np.array_equal(loaded.cost_to_go, result.cost_to_go)
        assert loaded.summary() == result.summary()


def test_users_text_stays_text():
    plan = lmdp.solve(lmdp.graph([("=1+1", "$\\bad$<b>")]), "$\\bad$<b>", start="=1+1")
    assert b"'=1+1" in plan.to_run().attachments["cost_to_go.csv"]
    assert "<b>" not in plan._repr_html_()
    assert png(figures(plan)["cost_to_go"]).startswith(b"\x89PNG")


def test_every_move_in_the_hanoi_picture_has_the_same_length():
    with canvas() as (_, axes):
        draw_plan(axes, lmdp.solve(lmdp.hanoi(4), 0))
    ends = np.array(axes.collections[0].get_segments())
    assert_allclose(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1), 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve rooms.txt --goal 0,0", "blocked"),
        ("solve rooms.txt", "--goal"),
        ("solve rooms.txt --goal A --moves 6", "4 or 8"),
        ("solve rooms.txt --goal A --step-cost nan", "finite"),
        ("solve rooms.txt --goal A --step-cost -1", "no finite solution"),
        ("solve rooms.txt --goal A=much", "not a reward"),
        ("solve campus.csv --goal Cafe", "did you mean 'cafe'"),
        ("solve campus.csv --goal home --start cafe", "no goal can be reached from 'cafe'"),
        ("solve hanoi:40 --goal 1", "past the limit"),
        ("solve nowhere.txt --goal 1", "cannot read"),
        ("goals campus.csv trips.csv --goal cafe --state-column place", "no column named 'place'"),
        ("learn campus.csv --goal cafe --tasks errands.csv", "either --goal or --tasks"),
        ("beliefs office.toml breaks.csv --actual sop", "did you mean 'soup'"),
        ("hierarchy rooms.txt --subtasks four", "whole numbers"),
        ("hierarchy rooms.txt --subtasks 4 --start S", "need --goal"),
        ("roles doorway.txt --goal A", "either EPISODES"),
        ("solve campus.csv", "--discount"),
        ("goals rooms.txt tracks.csv --goal A", "--cell-size"),
        ("goals tracks.csv --cell-size 0", "above 0"),
        ("goals tracks.csv --cell-size 0.001", "past the limit"),
        ("goals hall.txt tracks.csv --cell-size 0.1", "off the map"),
        ("routes streets.csv rides.csv --features slope", "no column named 'slope'"),
        ("recover ../../tests/saved/lmdp.fit", "without its paths"),
        ("recover ../../tests/saved/lmdp.plan", "only a result of `lmdp fit`"),
        ("fit rooms.txt walks.csv --subject-column mouse", "no column named 'mouse'"),
    ],
)
def test_bad_input(line, message, cli):
    outcome = cli("lmdp", *line.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_gymnasium():
    checker = pytest.importorskip("gymnasium.utils.env_checker")
    from glasswork.lmdp.gym import WorldEnv

    world = lmdp.graph([("s", "a"), ("s", "pit"), ("s", "s"), ("a", "s"), ("a", "g"), ("a", "h")])
    env = WorldEnv(world, {"g": 2.0, "h": 0.0}, start="s")
    checker.check_env(env, skip_render_check=True)
    returns = []
    for seed in range(600):
        env.reset(seed=seed)
        total, ended = 0.0, False
        while not ended:
            _, reward, ended, _, _ = env.step(env.optimal_action())
            total += reward
        returns.append(total)
    assert abs(np.mean(returns) + env.plan.cost_from("s")) < 4 * np.std(returns) / 600**0.5


def test_an_environment_s_wrappers_are_used_or_refused():
    gymnasium = pytest.importorskip("gymnasium")
    from glasswork.lmdp.gym import read_env

    def cliff():
        return gymnasium.make("CliffWalking-v1")

    tripled = gymnasium.wrappers.TransformReward(cliff(), lambda reward: 3 * reward)
    assert_allclose(read_env(tripled)[0].cost, 3 * read_env(cliff())[0].cost)
    with pytest.raises(InputError, match="NormalizeReward"):
        read_env(gymnasium.wrappers.NormalizeReward(cliff()))
    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    with pytest.raises(InputError, match="fickle"):
        read_env(gymnasium.make(taxi, fickle_passenger=True))


def test_a_colour_means_one_thing_in_the_plot_of_beliefs():
    scene = lmdp.read_scene("office.toml")
    found = lmdp.infer_beliefs(scene, lmdp.read_paths("breaks.csv", scene.layout))
    meanings = {
        (line.get_label(), to_hex(line.get_color()))
        for k, axes in enumerate(figures(found)["beliefs"].axes)
        for line in axes.lines
        if k % 3
    }
    names, colours = map(set, zip(*meanings, strict=True))
    assert len(names) == len(colours) == len(meanings) == 4  # Cake and soup are in both panels.


def test_a_plot_names_its_axes_letters_and_goals():
    plan = lmdp.solve(lmdp.read_world("rooms.txt"), {"A": 0.0, "B": 2.5, "C": -np.inf}, start="S")
    figure = figures(plan)["cost_to_go"]
    axes = figure.axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("X", "Y")
    assert {text.get_text() for text in axes.texts} == {*"ABCS", "reward 0", "reward 2.5"}
    key = {text.get_text() for text in figure.legends[0].texts}
    assert key == {"most probable path", "start", "goal", "forbidden"}


def test_no_path_is_left_out_in_silence():
    world = lmdp.read_world("rooms.txt")
    basis = lmdp.solve_basis(world, ["A", "B", "C"])
    few = lmdp.infer_goals(basis, lmdp.read_paths("walks.csv", world))
    assert len(figures(few)["posterior"].axes) == 6
    ends = [world.index(goal) for goal in few.columns("episodes")["goal"]]
    assert ends == [world.index(path[-1]) for path in few.paths]
    many = lmdp.infer_goals(basis, basis["A"].sample("S", 25))
    assert figures(many)["posterior"].get_suptitle() == "the first 12 of 25 paths"
    assert "(the first 20 of 25)" in str(many)


def test_a_lake_of_letters(cli, tmp_path):
    (tmp_path / "lake.txt").write_text("SFFF\nFHFH\nFFFH\nHFFG\n")
    options = ["--start", "S", "--goal", "G", "--goal", "H=-inf", "--json"]
    assert cli("lmdp", "solve", tmp_path / "lake.txt", *options).json["path_length"] == 6
