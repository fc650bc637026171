"""What a stranger sees on a page in headless Chromium, above all on a phone."""

import io
from importlib import import_module
from pathlib import Path

import pytest
from matplotlib.text import Text
from PIL import Image

from glasswork import depth, lmdp
from glasswork.core.runs import load_run
from glasswork.report import fonts
from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings, Survey
from glasswork.report.kinds import PARTS, open_result
from glasswork.report.lmdp import figures
from glasswork.report.page import page as html
from glasswork.report.sweep import Sweep
from oracles.pages import on_first_screen, texts
from oracles.plots import unlabelled

SAVED = Path(__file__).parents[1] / "saved"
EXAMPLES = SAVED.parents[1] / "examples"
RED = "rgb(166, 27, 27)"


@pytest.fixture(scope="module")
def findings():
    with canvas(1, 3) as (figure, _):
        pass
    wordy = "a claim that takes a good many words to state, " * 3
    claims = [Claim(f"{wordy}{k}", wordy, wordy, k != 3) for k in range(5)]
    return Findings("A study", claims, {"wide": png(figure)})


@pytest.mark.parametrize("phone", [False, True])
@pytest.mark.parametrize("several", [False, True])
def test_a_claim_that_fails_stands_out(visit, tmp_path, findings, phone, several):
    survey = Survey({"one": findings}, {}, {}, {"full": False, "seed": 0})
    (survey if several else findings).save(tmp_path / "run")
    page = visit(tmp_path / "run", phone=phone)
    assert texts(page, "#result .facts td")[0] == "4 of 5"
    [failure] = texts(page, "#result .failures li")
    assert failure.endswith(findings.claims[3].claim)
    assert on_first_screen(page, ".failures") and on_first_screen(page, "#result .facts td")
    assert texts(page, "#result [data-name=holds]") == ["yes", "yes", "yes", "no", "yes"]
    failed = page.locator("#result .fails")
    box = failed.bounding_box()
    assert box["x"] + box["width"] <= page.viewport_size["width"]
    assert failed.evaluate("cell => getComputedStyle(cell).color") == RED
    natural = Image.open(io.BytesIO(findings.plots["wide"])).width
    assert page.locator("img").bounding_box()["width"] > 0.55 * natural  # Its text is 9 px or more.


def test_every_path_has_its_goal_and_its_plot(visit, tmp_path):
    basis = lmdp.solve_basis(lmdp.read_world(EXAMPLES / "lmdp" / "campus.csv"), ["cafe", "library"])
    goals = ["cafe", "library"] * 3
    desires = lmdp.infer_goals(basis, [["home", "park", goal] for goal in goals])
    desires.save(tmp_path / "run")
    page = visit(tmp_path / "run", phone=True)
    assert texts(page, ".wide:last-of-type td:nth-child(3)") == goals
    assert len(figures(desires)["posterior"].axes) == 6


def test_a_sweep_shows_its_grid_and_what_failed(visit, tmp_path):
    outcomes = {"a": {"results": {"loss": 1.0}}, "b": {"error": "too fast"}}
    sweep = Sweep("depth predict", {}, {"rate": [0.1, 9]}, [0], ["loss"], ["a", "b"], outcomes)
    sweep.save(tmp_path / "run")
    page = visit(tmp_path / "run", phone=True)
    assert texts(page, ".failures li") == ["1 of 2 trials failed"]
    assert texts(page, "#result .wide:last-of-type td") == ["9", "1", "too fast"]
    page = visit(SAVED / "sweep")
    settings = dict(zip(texts(page, "#repeat th"), texts(page, "#repeat td"), strict=True))
    grid = load_run(SAVED / "sweep").settings["grid"]
    assert settings["grid: rate"] == ", ".join(map(str, grid["rate"]))


def test_a_simulation_lists_its_assumptions_and_how_its_table_was_read(visit, cli, tmp_path):
    table = EXAMPLES / "depth" / "long.csv"
    outcome = cli("depth", "simulate", table, "--steps=5", "--json", "--out", tmp_path / "run")
    page = visit(tmp_path / "run", phone=True)
    assert "assumptions that hold" in texts(page, "#result th")
    assert texts(page, "#read p") == [outcome.json["read"][0]["text"]]


@pytest.mark.filterwarnings("error", "ignore:.* deprecated - use :DeprecationWarning")
def test_names_that_no_font_has_are_spelled_out(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "_installed", dict)
    monkeypatch.setattr(fonts, "_family", fonts._family.__wrapped__)
    plan = lmdp.solve(lmdp.graph([("カナリア", "घर")]), "घर")
    labels = {text.get_text() for text in figures(plan)["cost_to_go"].findobj(Text)}
    assert {"kanaria", "ghr"} <= labels
    plan.save(tmp_path / "run")
    page = visit(tmp_path / "run")
    assert page.locator("img").count() == 1 and "kanaria for カナリア" in page.inner_text("#plots")


@pytest.mark.parametrize(
    "kind", sorted(each.name for each in SAVED.iterdir() if each.name.split(".")[0] in PARTS)
)
def test_every_plot_names_its_axes_and_has_a_key(kind):
    drawer = import_module(f"glasswork.report.{kind.split('.')[0]}")
    for name, figure in drawer.figures(open_result(SAVED / kind)).items():
        assert unlabelled(figure) == [], name


def test_a_plot_of_beliefs_names_the_places(tmp_path):
    worlds = {"tea": {"A": "water", "B": "tea"}, "none": {"A": "water"}}
    scene = lmdp.Scene(lmdp.maze("ASvvB"), worlds, {"B": "v"})
    lmdp.infer_beliefs(scene, [["S", "A"]]).save(tmp_path / "run")
    figure = figures(lmdp.load(tmp_path / "run"))["beliefs"]
    assert figure.get_supxlabel() == "A has water; B has tea or nothing"
    assert {text.get_text() for text in figure.axes[0].texts} == {"A", "S", "B"}


def test_stored_advice_comes_first_in_its_table():
    advice = depth.load(SAVED / "depth.advice")
    assert advice.trials[0]["init"] != advice.init.kind == advice.summary().listings[0].rows[0][0]


def test_a_made_up_input_that_does_not_suit_a_program_is_not_shown_as_its_fault():
    content = html(SAVED / "nvm.program-function")
    assert "no examples to trace" in content and "There is no trace" not in content
