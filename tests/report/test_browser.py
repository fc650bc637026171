"""The report in headless Chromium."""

from pathlib import Path

import pytest

from glasswork import nvm
from oracles.pages import signs, texts

SAVED = Path(__file__).parents[1] / "saved"
MARKUP = ["</script>", "<img/src=x>", "&amp;", "<!--", "=1+1"]


def test_every_tick_is_the_machines(visit):
    page = visit(SAVED / "nvm.program", "--input", " ".join(MARKUP))
    trace = nvm.load(SAVED / "nvm.program").trace(MARKUP, "symbolic")
    for number, (tick, state) in enumerate(zip(trace.ticks, trace.states, strict=True)):
        if number % 2:
            page.click("#next")
        elif number:
            page.keyboard.press("ArrowRight")
        assert texts(page, "#position")[0].startswith(f"tick {number} of {len(trace.ticks) - 1}")
        assert texts(page, "#registers span") == [str(value) or "·" for value in tick.registers]
        assert sorted(texts(page, "#gates .open")) == sorted(trace.gates(tick))
        assert texts(page, ".state.current .number") == [str(state)] * bool(state)
        [tape] = tick.memories.values()
        cells = texts(page, "#streams tr:nth-child(2) span")
        assert cells == [tape.get(position) or "·" for position in range(len(cells))]
    assert cells[1:6] == MARKUP and texts(page, "#output span") == MARKUP[::-1]
    assert page.is_disabled("#next")
    page.fill("#tick", "1")
    page.click("#back")
    assert texts(page, "#output span") == [] and page.is_disabled("#back")


def test_each_input_plays_to_its_output(visit):
    page = visit(SAVED / "nvm.training", "--input", "1 2", "--input", "2 1")
    first = nvm.load(SAVED / "nvm.training").trace(["1", "2"]).ticks[0]
    assert signs(page, "#registers canvas") == [(layer > 0).tolist() for layer in first.activity]
    page.select_option("#run", index=1)
    page.click("#play")
    page.wait_for_selector("#next[aria-disabled=true]")
    assert texts(page, "#output span") == ["1", "2"]


@pytest.mark.parametrize("kind", ["survey", "sweep"])
def test_plots_are_inside_the_page(visit, kind):
    widths = visit(SAVED / kind).eval_on_selector_all("img", "all => all.map(i => i.naturalWidth)")
    assert widths and min(widths) > 300


def test_users_text_stays_text(visit, cli, tmp_path):
    names = [*MARKUP, r"$\frac$"]
    edges = "".join(f"{name},goal\n" for name in names)
    (tmp_path / "<b>.csv").write_text(f"from,to\n{edges}")
    folder = tmp_path / "run"
    cli("lmdp", "solve", tmp_path / "<b>.csv", "--goal=goal", "--start", names[1], "--out", folder)
    page = visit(folder)
    assert names[1] in page.inner_text("#result") and "<b>.csv" in page.inner_text(".command")
    assert page.locator("b").count() == 0
    [ours] = page.locator("script").all_text_contents()
    assert "Slide sideways" in ours
