"""Stepping through a program in headless Chromium."""

import sys
from pathlib import Path

import attrs
import pytest

from glasswork import nvm
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.machine.network import read_digits
from glasswork.nvm.results.checking import check
from glasswork.nvm.results.evidence import Question, Verdict
from glasswork.nvm.results.program_model import ProgramModel
from glasswork.nvm.rules.parser import parse_program
from oracles.pages import on_first_screen, signs, texts

SAVED = Path(__file__).parents[1] / "saved"
SORT = """
def smaller(a, b):
    return a < b  # </li><b>

def program(x: list[int]) -> list[int]:
    for i in range(1, len(x)):
        while i > 0 and smaller(x[i], x[i - 1]):
            kept = x[i]
            x[i] = x[i - 1]
            x[i - 1] = kept
            i -= 1
    return x
"""


@pytest.fixture
def saved(tmp_path):
    def save(model):
        (nvm.compile(model) if isinstance(model, str) else model).save(tmp_path / "run")
        return tmp_path / "run"

    return save


def cpython_lines(source, argument):
    """Each line that CPython runs, with the variables before it."""
    lines, names, before = [], {}, sys.gettrace()

    def watch(frame, event, _):
        if event == "line":
            lines.append((frame.f_lineno, {k: repr(v) for k, v in frame.f_locals.items()}))
        return watch

    exec(source, names)
    sys.settrace(watch)
    try:
        names["program"](argument)
    finally:
        sys.settrace(before)
    return lines


def test_lines_and_variables_are_cpythons(visit, saved):
    page, lines = visit(saved(SORT), "--input", "3 -1 2"), SORT.splitlines()
    assert texts(page, "#source li") == lines
    first, *later = cpython_lines(SORT, [3, -1, 2])
    for line, variables in [first, *(step for step in later if step[0] != 6)]:  # `for` is one step.
        assert texts(page, "#source .current") == [lines[line - 1]]
        shown = zip(texts(page, "#variables th"), texts(page, "#variables td"), strict=True)
        for name, lines_set in (("kept", range(9, 12)), ("i", range(7, 12))):
            if line not in lines_set:  # Not every way to the other lines sets it.
                variables.pop(name, None)
        assert dict(shown) == variables
        page.keyboard.press("ArrowRight")
    assert page.is_disabled("#next") and not texts(page, "#source .current")
    assert texts(page, "#output span") == ["-1", "2", "3"]


def test_a_click_goes_to_a_line_and_the_changed_item_is_marked(visit, saved):
    page = visit(saved(SORT), "--input", "3 -1 2")
    page.click("#source li:nth-child(10)")
    assert texts(page, "#variables td")[0] == "[3, 3, 2]"
    assert texts(page, "#variables .new") == ["3"]
    page.click("#source li:nth-child(10)")
    assert texts(page, "#variables td")[0] == "[-1, 3, 3]"


def test_ticks_and_activities_are_one_click_away(visit, saved):
    page = visit(saved(SORT), "--input", "3 -1 2")
    recording = nvm.compile(SORT).trace(["3", "-1", "2"]).recording
    assert page.is_hidden("#raster")
    page.click("#ticks summary")
    for number in range(5, len(recording.ticks) - 2, 97):
        page.fill("#network-tick", str(number - 1))
        page.click("#tick-next")
        tick = recording.ticks[number]
        words = [layers[::-1] for layers in tick.words.values()]
        assert texts(page, "#gates .open") == tick.gates
        assert texts(page, "#registers th") == [*tick.words]
        assert texts(page, "#registers code") == ["".join(map(str, read_digits(w))) for w in words]
        assert signs(page, "#registers canvas") == [(w > 0).ravel().tolist() for w in words]
        line = [step.line for step in recording.steps if step.tick <= number][-1:]
        assert texts(page, ".code .current") == [SORT.split("\n")[(line or [6])[0] - 1]]
    page.click("#raster", position={"x": 1, "y": 5})
    assert texts(page, "#tick-position")[0].startswith(f"tick {number - number % 150:,} of")


def test_a_failure_is_shown_on_its_line(visit, saved):
    page = visit(saved("def program(x: list):\n    y = x[7]\n    return [y]"))
    page.click("#play")
    page.wait_for_selector("#next[aria-disabled=true]")
    assert texts(page, "#source .failed") == ["    y = x[7]"]
    assert "on line 2" in page.inner_text("#output") and "made up" in page.inner_text(".note")


def test_text_stays_text_and_columns_are_a_row_of_csv(visit, saved, cli):
    folder = saved("def program(a: str, b: str) -> str:\n    return b + '</script>' + a")
    page = visit(folder, "--input", '"<b>, x",&amp;', phone=True)
    assert texts(page, "#variables td") == ["'<b>, x'", "'&amp;'"]
    assert texts(page, "#output span") == ["&amp;</script><b>, x"]
    refused = cli("report", folder, "--input", "one column")
    assert refused.status == 2 and "2 columns" in refused.err


def test_the_keys_the_focus_and_what_changed(visit, saved):
    table = "".join(f"RULE_{k} = {k}\n" for k in range(60))
    page = visit(saved(f"{table}def program(x: list):\n    x.pop()\n    return x"))
    assert page.evaluate("byId('source').scrollTop") == 0
    page.click("#next")
    assert texts(page, "#variables .new") == ["[", "]"]
    page.keyboard.press("Enter")
    assert page.is_disabled("#next") and page.evaluate("document.activeElement.id") == "next"
    page.click("#ticks summary")
    page.click("#tick-back")
    tick = int(page.input_value("#network-tick"))
    page.keyboard.press("ArrowLeft")
    assert int(page.input_value("#network-tick")) == tick - 1


def test_a_program_of_one_line_shows_its_neurons_and_its_library(visit, saved):
    page = visit(saved("def program(x: list):\n    return unique(x)"))
    assert page.is_visible("#raster")
    assert any(line.startswith("def unique(") for line in texts(page, "#library li"))


@pytest.mark.parametrize("trust", ["high", "low"])
def test_trust_and_its_reasons_come_first(visit, saved, cli, trust):
    model = nvm.compile("def program(x: list):\n    return x[:1]")
    examples, tests = Examples.of([("abc", "a")]), Examples.of([("de", "e"), ("fgh", "h")])
    model = attrs.evolve(
        model,
        examples=examples,
        checked=check(model.output, examples),
        test=check(model.output, tests) if trust == "low" else None,
        verdict=Verdict("high", ["it is <short>", "no rival comes close"]),
        question=Question(("q",), ("q",)),
    )
    page = visit(folder := saved(model), phone=True)
    assert texts(page, "#result > :first-child strong") == [f"Trust: {trust}"]
    assert texts(page, "#trust li") == cli("show", folder, "--json").json["reasons"]
    assert texts(page, "#trust #question td") == ["q", "q"]
    missed = ["d e (missed in the test)"] * (trust == "low")
    assert texts(page, "#run option") == ["a b c", *missed, "q (left open by the examples)"]
    if missed:
        assert on_first_screen(page, ".trust.failing") and "0 of 2 right" in page.inner_text(
            "#result"
        )
        assert texts(page, ".listing td:nth-child(2)") == ["d e", "f g h"]
        page.select_option("#run", index=1)
        assert texts(page, "#streams span") == ["d", "e", "d", "e"]


@pytest.mark.parametrize("kind", ["source", "states"])
def test_the_menu_names_the_trace_that_is_shown_even_after_back(visit, saved, kind):
    folder = saved(SORT) if kind == "source" else SAVED / "nvm.program"
    page = visit(folder, "--input", "1 2", "--input", "5 4 3")
    assert texts(page, "#run option") == ["1 2", "5 4 3"]
    page.select_option("#run", index=1)
    page.fill("#tick", "3")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_timeout(100)  # Chromium restores a form's fields after the page has loaded.
    assert " ".join(texts(page, "#streams tr:first-child span")) == page.input_value("#run")
    assert (page.input_value("#tick") == "0") == page.is_disabled("#back")


def test_arrow_keys_that_scroll_do_not_step(visit):
    page = visit(SAVED / "nvm.program", phone=True)
    for scrolling in ("#result pre", ".diagram"):
        page.click(scrolling)
        page.keyboard.press("ArrowRight")
    assert page.input_value("#tick") == "0"
    page.click("h1")
    page.keyboard.press("ArrowRight")
    assert page.input_value("#tick") == "1"


def test_only_the_rule_and_the_arrow_that_are_taken_are_lit(visit, saved):
    rules = '1: if tape[i] == blank: halt\n elif tape[i] == "a": i = i + 1\n else: i = i + 2'
    page, taken = visit(saved(ProgramModel(parse_program(rules))), "--input", "a b c"), []
    while not page.is_disabled("#next"):
        page.click("#next")
        lit = [
            [part.get_attribute("data-rule") for part in page.locator(selector).all()]
            for selector in (".rule.current", ".arrow.current")
        ]
        taken += [lit] * (lit != [[], []] and [lit] != taken[-1:])
    assert taken == [[["2"], ["2"]], [["3"], ["3"]], [["1"], []]]
