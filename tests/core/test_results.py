"""Users' text stays text in exports and in notebooks."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest

from glasswork.core.export import csv_bytes
from glasswork.core.results import Listing, Summary, display


def read_back(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "\r=1", "-1-1"])
def test_formulas_are_exported_as_text(text):
    assert read_back(csv_bytes([text], [[text]])) == [[f"'{text}"]] * 2


def test_other_cells_are_exported_unchanged():
    texts = ["-3", "+2.5", "007", 'a "b", c', "two\nlines", "鳥", "a=b"]
    rows = read_back(csv_bytes(texts, [[-3, 0.1 + 0.2, None, np.float64(-1e-9)]]))
    assert rows == [texts, ["-3", "0.30000000000000004", "", "-1e-09"]]


def test_every_part_of_a_summary_is_escaped():
    text = '<b a="1">&amp;</b>'
    summary = Summary(text, {text: text}, text, [Listing(text, [text], [[text]])], [text])
    root = ElementTree.fromstring(f"<div>{summary.html()}</div>")
    assert [part for part in root.itertext() if part.strip()] == [text] * 8
    assert root.find(".//b") is None


def test_values_as_people_read_them():
    values = [True, np.False_, None, 1 / 3, np.float32(2), 1234567, "007"]
    assert [*map(display, values)] == ["yes", "no", "–", "0.333333", "2", "1234567", "007"]
