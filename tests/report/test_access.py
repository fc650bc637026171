"""Pages on a phone, and to a screen reader."""

from pathlib import Path

import pytest

from glasswork.report.canvas import canvas, literal, png
from glasswork.report.embedding import images

SAVED = Path(__file__).parents[1] / "saved"


def test_only_what_is_cut_off_says_that_it_slides(visit):
    page = visit(SAVED / "sweep")
    table = page.locator("#result .cue")
    assert table.count() == 1 and not table.is_visible()
    page.set_viewport_size({"width": 390, "height": 780})
    table.wait_for()
    assert "more columns" in table.inner_text()
    page.locator("#trials summary").click()
    page.locator("#trials .cue").wait_for()


@pytest.mark.parametrize("kind", ["lmdp.recovery", "lmdp.roles"])
def test_a_number_stays_on_one_line(visit, kind):
    broken = """cells => cells.filter((cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return /^[-\\d.e%]+$/.test(cell.textContent) && range.getClientRects().length > 1;
    }).map((cell) => cell.textContent)"""
    assert visit(SAVED / kind, phone=True).locator("td").evaluate_all(broken) == []


def test_the_alt_text_says_what_a_plot_shows():
    with canvas() as (figure, axes):
        axes.plot([1, 2], label=literal('"Сова" <$5'))
        axes.set(title="Learning", xlabel="step", ylabel="loss")
        axes.legend()
    said = "A plot: Learning (loss against step). The legend has &quot;Сова&quot; &lt;$5."
    assert f'alt="{said}"' in images({"curve": png(figure)})
    with canvas() as (bare, _):
        pass
    assert 'alt="A plot of hidden units."' in images({"hidden-units": png(bare)})


def test_a_phone_shows_a_narrow_plot_whole_and_a_program_with_its_lines_unbroken(visit):
    page = visit(SAVED / "lmdp.plan")
    page.set_viewport_size({"width": 390, "height": 780})
    assert page.locator(".plot img").bounding_box()["width"] < 390
    page = visit(SAVED / "nvm.finite-backwards")
    page.set_viewport_size({"width": 390, "height": 780})
    page.get_by_text("more of the program").wait_for()
    assert page.eval_on_selector("#result pre", "box => box.scrollHeight <= box.clientHeight")
