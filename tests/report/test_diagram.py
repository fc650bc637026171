"""The state diagram, and the traces that a page picks."""

import random
import re
from itertools import combinations

import attrs
import pytest

from glasswork import nvm
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.results.checking import check
from glasswork.nvm.results.program_model import ProgramModel
from glasswork.nvm.rules.parser import parse_program
from glasswork.report.stepper.diagram import lay_out, rules_of
from glasswork.report.stepper.runs import traces


def tangle(states, seed):
    rng = random.Random(seed)

    def goto():
        return f"goto {rng.randint(1, states)}"

    rules = "{}: if tape[i] == blank: halt\n elif tape[i] < a: {}\n else: i = i + 1, {}"
    return parse_program("\n".join(rules.format(k + 1, goto(), goto()) for k in range(states)))


@pytest.mark.parametrize("states", [1, 2, 7, 60])
def test_arrows_join_their_states_and_share_a_lane_only_with_their_own(states):
    program = tangle(states, seed=states)
    diagram, spans = lay_out(rules_of(program)), []
    wanted = [(k + 1, r.goto + 1) for k, state in enumerate(program.states) for r in state[1:]]
    assert [(arrow.source, arrow.target) for arrow in diagram.arrows] == wanted
    for arrow in diagram.arrows:
        _, start, x, _, _, dx, _, corner, *_, dy, _ = map(int, re.findall(r"-?\d+", arrow.path))
        lane, end, box = x + dx, corner + dy, diagram.boxes[arrow.target - 1]
        assert start in [line.y for line in diagram.boxes[arrow.source - 1].lines]
        assert box.top < end < box.top + box.height
        assert 0 < lane < diagram.left or diagram.right < lane < diagram.width
        spans.append((arrow.target, lane, min(start, end), max(start, end)))
    for (target, lane, low, high), (other, its_lane, its_low, its_high) in combinations(spans, 2):
        assert target == other or lane != its_lane or high < its_low or its_high < low


def test_a_missed_example_is_traced_too():
    model = ProgramModel(parse_program("1: emit tape[i], halt"))
    examples = Examples.of([("abc", "a"), ("de", "e"), ("fghijklm", "f")])
    model = attrs.evolve(model, examples=examples, checked=check(model.output, examples))
    runs = traces(model, [])["runs"]
    assert [(run["title"], run["wanted"]) for run in runs] == [("a b c", None), ("d e", ("e",))]


def test_a_program_that_never_halts_still_gets_a_page(cli, tmp_path):
    (tmp_path / "loop.txt").write_text("1: a = tape[i]")
    nvm.load(tmp_path / "loop.txt").save(tmp_path / "run")
    assert cli("report", tmp_path / "run").status == 0
    assert "never halts" in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert cli("report", tmp_path / "run", "--input", "a").status == 2
