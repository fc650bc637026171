import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glasswork import InputError, depth
from glasswork.depth import Dataset, Init

EXAMPLES = Path(__file__).parents[2] / "examples" / "depth"
WIDE = "item,moves,flies,has bark\ncanary,1,1,0\nsalmon,1,0,0\noak,0,0,1\n"
LONG = (EXAMPLES / "long.csv").read_text()


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return depth.read_data(tmp_path / "table.csv", **options)

    return read


@pytest.mark.parametrize("centre", [False, True])
def test_chunked_moments_are_the_plain_ones(centre):
    rng = np.random.default_rng(0)
    x, y = rng.normal(1e6, 1, (9000, 3)), rng.integers(256, size=(9000, 2), dtype=np.uint8)
    moments = Dataset(x, y, centre=centre).moments
    x, y = x - centre * x.mean(0), y - centre * y.mean(0)
    assert_allclose(moments.inputs, x.T @ x / 9000, atol=1e-9)
    assert_allclose(moments.cross, y.T @ x / 9000, atol=1e-7)
    assert moments.energy == pytest.approx((y**2).sum() / 9000)


def test_whitening_with_constant_repeated_and_ill_scaled_columns():
    rng = np.random.default_rng(1)
    x = rng.standard_normal((70, 3)) @ rng.standard_normal((3, 3)) * [1e3, 1, 1e-2]
    data = Dataset(np.c_[x, x[:, 1], np.full(70, 1e9 + 0.1)], x[:, :2], centre=True, whiten=True)
    white = data.rows()[0]
    assert_allclose(np.linalg.eigvalsh(white.T @ white / 70), [0, 0, 1, 1, 1], atol=1e-9)
    assert_allclose(data.moments.inputs, white.T @ white / 70, atol=1e-9)
    assert data.moments.white_variance == pytest.approx(1)


@pytest.mark.parametrize("learn", [depth.predict, depth.simulate])
def test_memory_does_not_grow_with_the_rows(learn):
    def peak(rows):
        x = np.random.default_rng(0).random((rows, 20), np.float32)
        tracemalloc.start()
        learn(Dataset(x, x[:, :2], centre=True, whiten=True), weights=Init(hidden=4), steps=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(100_000) < 1.1 * peak(10_000)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([[1, 2], [3, np.nan]], r"x\[1, 1\] is missing"),
        ([[1, None], [3, 4]], r"x\[0, 1\] is missing"),
        ([[1, 2], [np.inf, 4]], r"x\[1, 0\] is infinite"),
        ([[1, 2], ["three", 4]], r"x\[1, 0\] is 'three', not a number"),
        ([[1, 2], [3, 4j]], "not a number"),
        ([[1, 2], [3]], "differ in length"),
        ([[1, 2]], "x has 1 rows and y has 2"),
        (np.ones((2, 2, 2)), "needs rows and columns"),
        (np.full((2, 2), 1e200), "too large"),
        (np.ones((2, 5001)), "past the limit"),
    ],
)
def test_bad_arrays(x, message):
    with pytest.raises(InputError, match=message):
        depth.predict(x, [1, 2])


def test_modes_name_what_they_separate():
    modes = depth.read_data(EXAMPLES / "living-things.csv").modes
    ends = {frozenset(end) for end in modes.items(1)}
    assert frozenset({"canary", "robin", "salmon", "cod"}) in ends
    animal = "canary" not in modes.items(1).positive
    assert "moves" in modes.features(1)[animal]
    assert "has roots" in modes.features(1)[not animal]


def test_tied_modes_are_made_sparse():
    table = np.c_[np.ones(4), np.kron(np.eye(2), [[1], [1]]), np.eye(4)]
    modes = Dataset.of_items(table, "abcd").modes
    assert [modes.items(i).brief() for i in (1, 2, 3)] == ["a, b vs c, d", "a vs b", "c vs d"]
    assert_allclose(modes.u * modes.s @ modes.v.T, table.T / 4, atol=1e-14)


FORMS = {
    "wide": WIDE,
    "long": LONG,
    "long with other titles": LONG.replace("item,feature,value", "thing,trait,score"),
    "long, reordered": "".join(",".join(row.split(",")[::-1]) + "\n" for row in LONG.splitlines()),
    "pairs": "item,feature\ncanary,moves\ncanary,flies\nsalmon,moves\noak,has bark\n",
    "blank corner": WIDE.removeprefix("item"),
    "yes and no": WIDE.replace("1", "Yes").replace("0", "no"),
    "names last": "moves,flies,has bark,thing\n1,1,0,canary\n1,0,0,salmon\n0,0,1,oak\n",
    "remarks": WIDE.replace("\n", ",fine\n"),
    "totals": WIDE + "Total,2,1,1\n",
    "several summaries": WIDE + "Total,2,1,1\nAverage:,0.67,0.33,0.33\nMax,1,1,1\nSD,.58,.58,.58\n",
    "a total on top": WIDE.replace("canary", "Grand total,2,1,1\ncanary"),
    "subtotals": WIDE.replace("oak", "Subtotal,2,1,0\noak") + "Subtotal,0,0,1\nTotal,2,1,1\n",
    "a row of dashes": WIDE.replace("canary", ",-,-,NA\ncanary"),
    "Y and N": WIDE.replace("1", "Y").replace("0", "n"),
    "T and F": WIDE.replace("1", "T").replace("0", "F"),
    "crosses": WIDE.replace("1", "x").replace("0", ""),
    "counted crosses": WIDE.replace("1", "X").replace("0", "") + "Total,2,1,1\n",
    "ticks and crosses": WIDE.replace("1", "✓").replace("0", "✗"),
    "row numbers": ",thing,moves,flies,has bark\n0,canary,1,1,0\n1,salmon,1,0,0\n2,oak,0,0,1\n",
    "title and semicolons": "Living things\n\n" + WIDE.replace(",", ";").replace("1", "1,0"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_item_table(read, form):
    data = read(FORMS[form])
    assert data.input_names == ["canary", "salmon", "oak"]
    assert data.target_names == ["moves", "flies", "has bark"]
    assert data.y.tolist() == [[1, 1, 0], [1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("text", "features"),
    [
        (
            "legs,name,flies\n0,snake,0\n1,snail,0\n2,bird,1\n",
            {"legs": [0, 1, 2], "flies": [0, 0, 1]},
        ),
        ("name,has_id,hasId\na,1,0\nb,0,1\nc,1,1\n", {"has_id": [1, 0, 1], "hasId": [0, 1, 1]}),
        ("name,a,tag_id\nx,1,71\ny,0,12\nz,1,40\n", {"a": [1, 0, 1]}),
        (
            "name,a,sex\nx,1,M\ny,0,F\nz,1,M\n",
            {"a": [1, 0, 1], "sex=F": [0, 1, 0], "sex=M": [1, 0, 1]},
        ),
        ("name,a,b\nRex,1,0\nBo,0,1\nMax,1,0\n", {"a": [1, 0, 1], "b": [0, 1, 0]}),
        (
            "sex,who,a\nM,p,1\nF,q,0\nM,r,1\n",
            {"a": [1, 0, 1], "sex=F": [0, 1, 0], "sex=M": [1, 0, 1]},
        ),
        ("n,name,a\n" + "".join(f"{i},x{i},1\n" for i in range(10)), {"a": [1] * 10}),
    ],
    ids=range(7),
)
def test_only_what_identifies_the_rows_is_left_out(read, text, features):
    data = read(text)
    assert dict(zip(data.target_names, data.y.T.tolist(), strict=True)) == features


def test_y_and_n_are_one_input_or_two_classes(read):
    text = "dose,treated,y\n1,Y,11\n2,N,2\n3,Y,13\n"
    assert read(text, targets="y").x.tolist() == [[1, 1], [2, 0], [3, 1]]
    assert read(text, targets="treated").target_names == ["treated=N", "treated=Y"]


@pytest.mark.parametrize("centre", [False, True])
def test_the_moments_of_many_items_are_the_plain_ones(centre):
    y = np.random.default_rng(0).standard_normal((210, 3))
    data = Dataset.of_items(y, centre=centre, scale=2)
    x = data.rows()[0]
    assert_allclose(data.moments.inputs, x.T @ x / 210, atol=1e-15)
    for moments in (data.moments, data.moments._with_constant(x.mean(0), y.mean(0))):
        variances, axes = moments.spectrum
        assert_allclose(axes * variances @ axes.T, moments.inputs, atol=1e-14)
        assert_allclose(moments._times_inputs(axes), axes @ moments.inputs, atol=1e-14)
        expected = moments.cross @ np.linalg.pinv(moments.inputs, 1e-10)
        assert_allclose(moments.solution(), expected, atol=1e-10)
    assert depth.simulate(data, steps=5, biases=True).gap < 1e-12


def test_repeated_names_are_separate_items(read):
    wide = read("item,a,b\nfrog,1,0\nfrog,1,1\n")
    long = read("item,feature,value\nfrog,a,1\nfrog,a,1\nfrog,b,0\nfrog,b,1\n", repeats="separate")
    for data in (wide, long):
        assert data.input_names == ["frog", "frog (2)"]
        assert data.y.tolist() == [[1, 0], [1, 1]]
        assert "'frog'" in data.notes[0]


def test_labels_that_look_alike(read):
    text = "size,kind\n1,caf\u00e9\n2,cafe\u0301\n3,Tea\n4,tea.\n5,Aa\n6,AA\n"
    with pytest.raises(InputError, match=r"row 5, column 'kind': 'tea\.' is almost 'Tea'"):
        read(text, targets="kind")
    assert len(read(text, targets="kind", categorical="kind").target_names) == 5
    names = read(text.replace("tea.", "Tea"), targets="kind").target_names
    assert names == ["kind=AA", "kind=Aa", "kind=Tea", "kind=café"]
    with pytest.raises(InputError, match="'OAK' is almost 'oak'"):
        read(LONG.replace("oak", "OAK", 1))


def test_only_a_long_table_may_have_more_rows_than_the_item_limit(read):
    with pytest.raises(InputError, match=r"past the limit of 5,000.*--targets"):
        read("a,b\n" + "1,2\n" * 6000)
    rows = (f"thing {i},trait {j},1\n" for j in range(60) for i in range(100))
    assert read("thing,trait,score\n" + "".join(rows)).y.shape == (100, 60)


def test_names_stay_text(read):
    assert read("id,a\n007,1\n1e3,2\n").input_names == ["007", "1e3"]
    assert read("country,a\nNA,1\nZA,2\n").input_names == ["NA", "ZA"]
    assert read("item,a\nrent,1\nfood,2\nTotal,9\n").input_names[-1] == "Total"


def test_chosen_columns():
    data = depth.read_data(EXAMPLES / "fruit.csv", targets="KIND")
    assert data.input_names == ["width", "height", "sugar", "acid"]
    assert data.target_names == ["kind=apple", "kind=lemon", "kind=pear"]
    assert data.y.argmax(axis=1).tolist() == [0] * 4 + [2] * 4 + [1] * 4
    data = depth.read_data(EXAMPLES / "fruit.csv", inputs=["acid", "kind"], targets=["sugar"])
    assert (data.x[0].tolist(), data.y[0].tolist()) == ([0.5, 1, 0, 0], [10.5])


def test_categorical_and_ignored_columns(read):
    data = read("item,legs,type\nant,6,1\ncow,4,2\n", categorical=["legs"], ignore=["type"])
    assert (data.target_names, data.y.tolist()) == (["legs=4", "legs=6"], [[0, 1], [1, 0]])


@pytest.mark.parametrize(("fill", "value"), [("mean", 0.5), ("zero", 0)])
def test_filling(read, fill, value):
    for text in (WIDE.replace("salmon,1,0", "salmon,1,NA"), LONG.replace("salmon,flies,0\n", "")):
        assert read(text, fill=fill).rows()[1][1].tolist() == [1, value, 0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (WIDE.replace("salmon,1", "salmon,"), {}, "row 3, column 'moves': .* missing.*--fill"),
        (WIDE.replace("salmon,1", "salmon,often"), {}, "row 3, column 'moves': 'often' is not"),
        ("item,a,b\nx,1,one\ny,2,two\nz,3,3\n", {}, "row 2, column 'b': 'one' is not"),
        ("a,b\n1,$1\n2,$2\n", {"targets": ["b"]}, "row 2, column 'b': '.1' is not"),
        ("item,a,b\nx,1,5%\ny,2,7%\n", {}, "row 2, column 'b': '5%' is not"),
        (LONG.replace("oak,flies,0\n", ""), {}, "no row gives 'flies' for 'oak'"),
        (WIDE.partition("\n")[2], {}, "add a row of column names"),
        ("x,1.5,2.5\ny,3,4\n", {}, "add a row of column names"),
        (WIDE + "Total,2,1,7\n", {}, "row 5, column 'has bark': the row looks like the 'total'"),
        ("item,a,b\nw,1,p\nx,2,q\ny,3,r\nz,4,r\n", {}, "'b' has 3 different labels in 4 rows"),
        ("item\ncanary\n", {}, "no columns of numbers"),
        (WIDE, {"targets": ["swims"]}, "no column named 'swims'"),
        (WIDE, {"inputs": ["moves"]}, "no target columns"),
        (WIDE, {"inputs": ["moves"], "targets": ["moves"]}, "both an input and a target"),
        (WIDE, {"layout": "long"}, "a long table has"),
        (WIDE, {"fill": "median"}, "unknown fill"),
        ("item,a,b\nx,1,\ny,2,\n", {"fill": "mean"}, "column 'b' has no values"),
        ("a,b\n" + "1,2\n" * 5001, {}, "number of items .* past the limit"),
    ],
    ids=range(18),
)
def test_bad_tables(read, text, options, message):
    with pytest.raises(InputError, match=message):
        depth.predict(read(text, **options), steps=1)
