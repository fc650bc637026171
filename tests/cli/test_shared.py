"""What all commands have in common, and `show`, `report` and `reproduce`."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from glasswork import __version__, lmdp
from glasswork.cli.app import app
from glasswork.core.runs import Run, load_run, save_run
from glasswork.studies import catalogue, survey

TABLE = Path(__file__).parents[2] / "examples" / "depth" / "living-things.csv"


def leaves(command):
    inner = getattr(command, "commands", {}).values()
    return [leaf for each in inner for leaf in leaves(each)] or [command]


def test_options_agree_across_commands():
    for command in leaves(typer.main.get_command(app)):
        options = {name for parameter in command.params for name in parameter.opts}
        assert "--json" in options and command.help, command.name
        assert bool({"--out", "--to"} & options) == ("--overwrite" in options), command.name


def test_starting_imports_no_heavy_library():
    code = "import sys, glasswork.cli.app; print({'numpy', 'jax', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_version(cli):
    citation = (TABLE.parents[2] / "CITATION.cff").read_text(encoding="utf-8")
    assert cli("--version").out == f"glasswork {__version__}\n"
    assert f"\nversion: {__version__}\n" in citation


def test_the_recorded_command_repeats_the_run(cli, tmp_path):
    first = cli("depth", "predict", TABLE, "--steps=9", "--seed", 4, "--out", tmp_path, "--json")
    run = load_run(tmp_path)
    assert run.options.items() >= {"steps": 9, "seed": 4, "whiten": False}.items()
    assert cli(*shlex.split(run.command)[1:], "--json").json == first.json


def test_the_terminal_obeys_nothing_in_users_text(cli, tmp_path):
    (tmp_path / "a.csv").write_text("item,x,y\n[red]a[/b],1,0\n\x1b[2Jb,0,2\n")
    out = cli("depth", "predict", tmp_path / "a.csv", "--steps=1").out
    assert "[red]a[/b]" in out and r"\x1b[2Jb" in out and "\x1b" not in out


@pytest.mark.parametrize("command", ["show", "report"])
def test_folders_that_cannot_be_opened(cli, tmp_path, command):
    save_run(tmp_path / "newer", Run("unheard-of"))
    for folder, message in [(tmp_path, "not a run folder"), (tmp_path / "newer", "upgrade")]:
        outcome = cli(command, folder)
        assert (outcome.status, outcome.out) == (2, "") and message in outcome.err


def test_report_replaces_only_its_own_page(cli, tmp_path):
    folder, mine = tmp_path / "run", tmp_path / "mine.html"
    cli("lmdp", "solve", "hanoi:1", "--goal=3", "--out", folder)
    for _ in range(2):
        assert cli("report", folder, "--json").json == {"page": str(folder / "report.html")}
    mine.write_text("mine")
    assert cli("report", folder, "--out", mine).status == 2 and mine.read_text() == "mine"
    assert "--input is for a model of nvm" in cli("report", folder, "--input=a").err


def test_studies_are_listed_and_suggested(cli):
    listed = cli("reproduce", "--json").json["studies"]
    assert [row["study"] for row in listed] == list(catalogue.studies())
    assert all(row["about"] for row in listed)
    assert "did you mean 'hanoi'" in cli("reproduce", "hanio").err


def test_a_study_keeps_its_plots_without_out(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("pretraining", "pretraining-2"):
        folder = Path(cli("reproduce", "pretraining", "--json").json["folder"])
        assert folder == Path("runs", name)
        assert list(folder.glob("*.png")) and (folder / "report.html").exists()


def test_all_names_what_it_skipped_and_survives_a_failure(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("GLASSWORK_DATA", raising=False)
    monkeypatch.setattr(survey, "studies", lambda: ["broken", "mnist-depth", "pretraining"])
    outcome = cli("reproduce", "all", "--workers=1", "--out", tmp_path / "all", "--json")
    found = outcome.json
    assert (outcome.status, [*found["skipped"]], [*found["failed"]]) == (
        1,
        ["mnist-depth"],
        ["broken"],
    )
    page = (tmp_path / "all" / "report.html").read_text(encoding="utf-8")
    assert "this study needs mnist" in page and 'id="study-pretraining"' in page
    assert {claim["study"] for claim in found["claims"]} == {"pretraining"}
    assert page.count('class="holds"') == 2 * sum(
        claim["holds"] is True for claim in found["claims"]
    )
    assert (tmp_path / "all.checkpoints" / __version__ / "pretraining").exists()


def test_the_app_saves_when_python_calls_it(tmp_path):
    app(["lmdp", "solve", "hanoi:1", "--goal=3", "--out", str(tmp_path)], standalone_mode=False)
    assert lmdp.load(tmp_path).path("1") == ["1", "3"] and load_run(tmp_path).command is None
