"""What the page of a trained controller shows."""

from pathlib import Path

import attrs

from glasswork import nvm
from glasswork.report.stepper.runs import stepper

SAVED = Path(__file__).parents[1] / "saved"


def test_a_telling_run_comes_first_and_a_wrong_one_is_marked():
    model = nvm.load(SAVED / "nvm.controller")  # It keeps the symbols above 4.
    probes, answers = ["57896", "52791", "72"], ["57896", "579", "2"]
    spec = attrs.evolve(model.task_spec, probes=[*map(list, probes)], answers=[*map(list, answers)])
    runs = stepper(attrs.evolve(model, task_spec=spec), [])["runs"]
    shown = [(run["input"], run["remark"], run["wanted"]) for run in runs]
    assert shown == [(list("52791"), "", None), (list("72"), "missed", ["2"])]


def test_the_diagram_lights_the_rule_that_emits():
    for kind, given in (("nvm.controller", "7 2 5 1"), ("nvm.finite", "a b a c")):
        page = stepper(nvm.load(SAVED / kind), [given])
        ticks = [tick for tick in page["runs"][0]["ticks"] if tick["rule"]]
        lit = [page["diagram"].boxes[t["state"] - 1].lines[t["rule"] - 1] for t in ticks]
        assert len(set(lit)) > 1
        assert all(
            "emit" in line.actions for line, t in zip(lit, ticks, strict=True) if t["output"]
        )
