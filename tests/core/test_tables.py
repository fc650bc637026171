import math

import openpyxl
import pytest

from glasswork import InputError
from glasswork.core import tables
from glasswork.core.numbers import parse_number
from glasswork.core.tables import read_table

CLEAN = "item,weight,legs\nCafé owl,1.5,2\n007,1250.25,0\nNA,-3,4\n"
NAMES = ["Café owl", "007", "NA"]
VALUES = [[1.5, 2], [1250.25, 0], [-3, 4]]


def read(tmp_path, content, required=(), name="table.csv"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, required)


def assert_clean(table):
    assert [row[table.column("item")] for row in table.rows] == NAMES
    assert table.numbers([table.column("weight"), table.column("legs")]).tolist() == VALUES


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Birds of the wood\n\n" + CLEAN,
    "padded title": "Birds of the wood,,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "upper-case header": CLEAN.replace("item,weight,legs", "ITEM,Weight,LEGS"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "left margin": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "repeated header": CLEAN.replace("007", "item,weight,legs\n007"),
    "thousands": CLEAN.replace("1250.25", '"1,250.25"'),
    "full-width digits": CLEAN.replace("1.5", "１．５"),
    "typeset minus": CLEAN.replace("-3", "−3"),
}


@pytest.mark.parametrize("required", [(), (["item"], ["legs"])])
@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_give_the_clean_table(tmp_path, form, required):
    assert_clean(read(tmp_path, FORMS[form], required))


def test_workbook_with_a_title_and_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    rows = [[name, *values] for name, values in zip(NAMES, VALUES, strict=True)]
    for row in [["Birds"], [], ["item", "weight", "legs"], *rows]:
        sheet.append(row)
    book.save(tmp_path / "table.xlsx")
    assert_clean(read_table(tmp_path / "table.xlsx", [["item"]]))
    assert_clean(read_table(tmp_path / "table.xlsx"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("a,b\n", "no rows below the header"),
        ("a,b\n1,2\n3\n", "row 3: it has 1 of the 2 cells"),
        ("a,b\n1,2\n1,2\n3,4,5\n", "row 4: it has 3 cells"),
        ('a,b\n1,"2\n', "row 2: a quote is misplaced"),
        ("a,b\n1,2\né,3\n".encode("cp1252"), "row 3: this is not UTF-8"),
        ("a,b\n1,2\n3,\n", "row 3, column 'b': the value is missing"),
        ("a,b\n1,2\n3,many\n", "row 3, column 'b': 'many' is not a finite number"),
        ("a,b\n1,1e999\n", "not a finite number"),
        ("a;b\n1;1,500\n", "could mark decimals or thousands"),
        ("a;b\n1.5;1,5\n", "could mark decimals or thousands"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content).numbers([0, 1])


def test_missing_values_can_be_asked_for(tmp_path):
    values = read(tmp_path, "a,b\n1,NA\n,2\n").numbers([0, 1], missing=True)
    assert [math.isnan(value) for value in values.ravel()] == [False, True, True, False]


def test_columns_must_be_present_once(tmp_path):
    with pytest.raises(InputError, match="no column named 'wings'"):
        read(tmp_path, CLEAN, [["wings"]])
    with pytest.raises(InputError, match="2 columns are named 'a'"):
        read(tmp_path, "a,A\n1,2\n").column("a")


def test_other_workbooks_and_broken_ones_are_refused(tmp_path):
    with pytest.raises(InputError, match="save it as xlsx or CSV"):
        read(tmp_path, CLEAN, name="table.ods")
    with pytest.raises(InputError, match="not a whole xlsx workbook"):
        read(tmp_path, CLEAN, name="table.xlsx")


def test_cell_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="past the limit of 5"):
        read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("1.234,5", ",", 1234.5),
        ("1 234.5", ".", 1234.5),
        ("1,5E-3", ",", 0.0015),
        ("TRUE", ".", 1),
        ("No", ".", 0),
        ("1_000", ".", None),
        ("2²", ".", None),
    ],
)
def test_parse_number(text, mark, value):
    assert parse_number(text, mark) == value


def long_table(tmp_path, name, count):
    """Rows under a title, with empty rows between them."""
    rows = [["Birds", None], ["item", "legs"]]
    for k in range(count):
        rows += [[f"bird {k}", 2], [None, None]]
    if name.endswith(".csv"):
        (tmp_path / name).write_text("".join(f"{a or ''},{b or ''}\n" for a, b in rows))
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / name)
    return tmp_path / name


@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
@pytest.mark.parametrize("count", [3, 49, 50, 120])
def test_the_row_limit_counts_only_data(tmp_path, name, count):
    path = long_table(tmp_path, name, count)
    assert len(read_table(path, max_rows=count).rows) == count
    with pytest.raises(InputError, match=f"past the limit of {count - 1}"):
        read_table(path, max_rows=count - 1)


@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
def test_a_long_table_is_screened_by_its_top(tmp_path, name):
    seen = []
    read_table(long_table(tmp_path, name, 120), screen=lambda *top: seen.append(top))
    [(top, count)] = seen
    assert (top.header, count) == (["item", "legs"], 120) and len(top.rows) < 60


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["a"]}, "columns must give the column for each role"),
        ({"separator": 5}, "unknown separator"),
        ({"decimal": True}, "unknown decimal"),
        ({"ignore": 3}, "no column named '3'"),
    ],
)
def test_an_option_of_the_wrong_type_is_named(tmp_path, options, message):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "table.csv", **options)
