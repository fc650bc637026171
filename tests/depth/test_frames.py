"""pandas frames and series bring their labels."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, depth
from glasswork.nvm.examples.texts import text_pairs

X = pd.DataFrame({"size": [1.0, 2, 4], "age": [3.0, 1, 0]}, index=["ant", "bee", "cat"])
Y = pd.Series([1.0, 0, 2], X.index, name="speed")


def test_a_dataset_keeps_the_names_of_columns():
    data = depth.Dataset(X, Y, centre=True)
    assert (data.input_names, data.target_names, data.notes) == (["size", "age"], ["speed"], [])
    assert depth.Dataset(X, Y, input_names=["a", "b"]).input_names == ["a", "b"]


@pytest.mark.parametrize("frame", [X, X.reset_index()], ids=["index", "column"])
def test_a_frame_alone_is_a_table_of_items(frame):
    forecast = depth.predict(frame, steps=3)
    assert list(forecast.modes.input_names) == ["ant", "bee", "cat"]
    assert_allclose(forecast.modes.s, np.linalg.svd(X, compute_uv=False) / 3)


def test_the_columns_of_a_test_frame_are_matched_by_name():
    forecast = depth.predict(X, Y, steps=30, test=(X[["age", "size"]], Y))
    assert_allclose(forecast.test_loss, forecast.loss)


def test_rows_are_paired_by_their_labels():
    for y in (Y.sort_values(), Y[::-1].to_frame(), Y.reset_index(drop=True)):
        assert depth.Dataset(X, y).y[:, 0].tolist() == [1, 0, 2]
    forecast = depth.predict(X, Y, steps=30, test=(X[::-1], Y))
    assert_allclose(forecast.test_loss, forecast.loss)
    for left, right in (("abc", "abd"), ("aab", "aba"), ([0, 1, 2], [1, 2, 3])):
        with pytest.raises(InputError, match="row labels of x and y differ"):
            depth.Dataset(X.set_axis([*left]), Y.set_axis([*right]))


def test_text_examples_are_paired_by_their_labels():
    words = pd.Series(["b", "a"])
    assert [*text_pairs((words, words.str.upper().sort_values()))[0]] == [("b", "B"), ("a", "A")]


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"a": [1, pd.NA, 3], "b": [True, False, True]}),
        pd.DataFrame({"a": [1, None, 3], "b": [True, False, True]}).convert_dtypes(),
        pd.DataFrame({"item": [*"xyz"], "a": [1, pd.NA, 3], "b": [1, 0, 1]}),
        np.ma.masked_equal([[1, 1], [-99, 0], [3, 1]], -99),
    ],
)
def test_every_kind_of_missing_cell_is_filled(table):
    assert depth.Dataset.of_items(table, fill="mean").rows()[1].tolist() == [[1, 1], [2, 0], [3, 1]]
    with pytest.raises(InputError, match=r"y\[1, 0\] is missing"):
        depth.predict(depth.Dataset.of_items(table))


def test_a_long_frame_is_read_by_the_names_of_its_columns():
    long = X.reset_index(names="animal").melt("animal", var_name="trait", value_name="score")
    roles = {"item": "animal", "feature": "trait", "value": "score"}
    assert_allclose(depth.read_data(long.assign(year=2020), columns=roles).y, X)


def test_a_missing_target_names_the_remedy():
    with pytest.raises(InputError, match=r'y\[1, 0\] is missing.*"mask"'):
        depth.predict(X, Y.replace(0, np.nan))
