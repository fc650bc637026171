"""Every later version must open the folders in saved/. Add to them, and never write them again."""

import re
from pathlib import Path

import pytest
from pytest import approx

from glasswork import lmdp
from glasswork.core.runs import load_run
from glasswork.report.kinds import open_result

SAVED = Path(__file__).parent / "saved"
CONTENT = {
    "nvm.program": (lambda model: model.run(["x", "y", "z"]), ["z", "y", "x"]),
    "nvm.program-python": (lambda model: model.run([7, 2, 7]), [7 * 10**13, 2 * 10**13]),
    "nvm.program-function": (lambda model: model.function("symbolic")([3, 4]), {"length": 5.0}),
    "nvm.program-values": (
        lambda model: (model.run({"word": "ab", "k": 2}), model.examples.pairs[0][1]),
        (("a", {2: "ab"}), (("x", {1: "xy"}),)),
    ),
    "nvm.training": (lambda training: training.run(["1", "2"]), ["2", "1"]),
    "nvm.controller": (lambda model: model.run(["7", "2", "5"]), ["7", "5"]),
    "nvm.filling": (
        lambda model: (model.run("P-07", "symbolic"), model.report.filled, bool(model.fills)),
        ("Padlock", 3, True),
    ),
    "nvm.finite": (lambda model: model.run(list("abbaccd" * 9)), list("abcd")),
    "nvm.finite-backwards": (lambda model: model.run([1, 0] + [1] * 9), [1, 1] + [0] * 9),
    "nvm.lengths": (lambda test: (test.lengths[-1], min(test.rewards)), (8, 1)),
    "lmdp.plan": (
        lambda plan: plan.cost_to_go - lmdp.solve(plan.world, "B").cost_to_go,
        approx(0, abs=1e-9),
    ),
    "lmdp.basis": (lambda basis: basis["33"].path("21"), ["21", "23", "33"]),
    "lmdp.blend": (lambda blend: blend.cost_from("33"), approx(-2)),
    "lmdp.learned": (lambda learned: learned["33"].path("21"), ["21", "23", "33"]),
    "lmdp.desires": (lambda desires: desires.log_likelihood, approx(-67.5114)),
    "lmdp.physics": (lambda physics: physics.log_likelihood, approx(-97.647, abs=1e-3)),
    "lmdp.fit": (lambda fit: [each.ranking()[0] for each in fit.subjects.values()], ["B", "C"]),
    "lmdp.fit-groups": (
        lambda fit: [*fit.subjects, fit.contrasts[0]["against"]],
        ["s1", "s2", "s1"],
    ),
    "lmdp.desires-tracks": (lambda found: found.paths.world.states.size, 1.0),
    "lmdp.recovery": (lambda found: found.chosen, ["goals", "goals"]),
    "lmdp.routes": (lambda found: found.flows([("A1", "D3")]).sum() > 5, True),
    "lmdp.beliefs": (lambda found: found.desires[0][-1].argmax(), 1),
    "lmdp.hierarchy": (lambda hierarchy: hierarchy.solve("333").path_length("111"), 7),
    "lmdp.reasoning": (lambda levels: levels.actor("A").path_length("S"), 13),
    "lmdp.roles": (lambda roles: roles.columns()["role"], ["hinder"]),
    "depth.forecast": (lambda forecast: forecast.half_times[0], approx(61.7, abs=0.05)),
    "depth.simulation": (lambda run: run.loss[-1], approx(0.0645957, abs=1e-7)),
    "depth.recording": (lambda recording: recording.half_times, approx([25, 25])),
    "depth.spread": (lambda found: found.first.test_loss[-1], approx(0.1666989, abs=1e-7)),
    "depth.advice": (lambda advice: (advice.init.kind, advice.steps), ("pretrained", 5)),
    "depth.advice-tried": (
        lambda advice: (advice.activation, advice.rate < advice.unstable_rate),
        ("relu", True),
    ),
    "depth.curriculum": (lambda run: run["long"].loss[60], approx(0.373263, abs=1e-6)),
    "study": (lambda findings: [claim.holds for claim in findings.claims], [True] * 3),
    "survey": (lambda found: [*found.studies, *found.skipped], ["pretraining", "mnist-depth"]),
    "sweep": (lambda sweep: sweep.estimates["half_time_1"][0.1, "16"].mean, approx(112, abs=0.1)),
    "sweep-bounds": (lambda sweep: sweep.estimates["half_time_1"][0.05, "16,16"].censored, 1),
}


def test_every_documented_kind_is_kept():
    manual = (SAVED.parents[1] / "docs" / "files.md").read_text(encoding="utf-8")
    documented = re.findall(r"(?m)^\| `([\w.]+)` \|", manual.split("### Kinds")[1].split("\n#")[0])
    assert set(CONTENT) == {folder.name for folder in SAVED.iterdir()}
    assert set(documented) == {name.partition("-")[0] for name in CONTENT}  # A format follows "-".


@pytest.mark.parametrize("kind", CONTENT)
def test_it_opens_shows_and_reports(kind, cli, tmp_path):
    folder, (probe, expected) = SAVED / kind, CONTENT[kind]
    result = open_result(folder)
    assert probe(result) == expected
    title = result.summary().title
    assert title in result._repr_html_()
    assert cli("show", folder).out.startswith(title)
    assert cli("show", folder, "--json").json["kind"] == kind.partition("-")[0]

    assert cli("report", folder, "--out", tmp_path / "page.html").status == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert f"<h1>{title}</h1>" in page
    assert (load_run(folder).command or "saved from Python") in page
    drawn = {
        "nvm.filling": "Rope 10m",
        "nvm.finite": "<svg",
        "nvm.finite-backwards": "<svg",
        "nvm.program": "<svg",
        "nvm.program-python": "The first occurrence of each item.",
        "nvm.program-values": "What should this give?",
        "nvm.program-function": "length",
    }
    assert drawn.get(kind, "data:image/png") in page
    assert re.findall("Trust: (.*?)<", page) in ([], [result.fields().get("trust")])
    assert not re.search(r'(src|href)="(?!data:|#)', page)
