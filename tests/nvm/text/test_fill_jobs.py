"""Arithmetic, dates, lookups and other rows, and what users take away of each.

Plain Python gives each right cell. DuckDB, LibreOffice and CPython run the exports.
"""

import os
import runpy
import shutil
import subprocess
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random
from types import SimpleNamespace

import duckdb
import openpyxl
import pandas as pd
import pytest

from glasswork import InputError, nvm
from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.completing import Options, complete
from glasswork.nvm.filling.copying import filled_copy
from glasswork.nvm.terms.operations import columns
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.rows import over
from glasswork.nvm.terms.term import Variable

NAMES = {"P-1": "Bolt M8", "P-2": 'O\'Ring "XL"', "P-3": "=Valve", "P-4": "Hose", "P-5": "Pump"}
TYPED = 6


def cents(value):
    return value.quantize(Decimal("0.01"), ROUND_HALF_UP)


JOBS = {
    "tax": ("qty price", lambda r: cents(r.qty * r.price * Decimal("1.19"))),
    "rate": ("qty price", lambda r: f'it\'s "{cents(r.price / r.qty)}" each'),
    "comparison": ("price cost", lambda r: "gain" if r.price > r.cost else "loss"),
    "days": ("start end", lambda r: (r.end - r.start).days),
    "due": ("start qty", lambda r: f"{r.start + timedelta(r.qty):%d %b %Y}"),
    "lookup": ("sku qty", lambda r: f"{r.qty} x {NAMES[r.sku]}"),
    "running total": ("sku price", lambda r: sum(each.price for each in r.so_far)),
    "group total": ("sku price", lambda r: sum(e.price for e in r.all if e.sku == r.sku)),
    "rank": ("sku price", lambda r: 1 + sum(each.price > r.price for each in r.all)),
    "cut": ("code", lambda r: r.code.split("/")[1].upper()),
}


def table_of(name):
    """The header, the rows and each row's right cell."""
    rng, (header, rule) = Random(1), JOBS[name]
    rows = [
        SimpleNamespace(
            qty=rng.randint(2, 40),
            price=Decimal(rng.randint(100, 90_000)).scaleb(-2),
            cost=Decimal(rng.randint(100, 90_000)).scaleb(-2),
            start=date(2023, 1, 1) + timedelta(rng.randrange(300)),
            end=date(2024, 1, 1) + timedelta(rng.randrange(300)),
            sku=rng.choice([*NAMES]),
            code="/".join("".join(rng.choices("abcé", k=rng.randint(2, 5))) for _ in range(3)),
        )
        for _ in range(20)
    ]
    for k, row in enumerate(rows):
        row.all, row.so_far = rows, rows[: k + 1]
    cells = [[getattr(row, title) for title in header.split()] for row in rows]
    return header.split(), cells, [rule(row) for row in rows]


@pytest.fixture(scope="module")
def fillings(tmp_path_factory):
    """Each job, filled in a workbook that stores numbers and dates as such."""
    folder, found = tmp_path_factory.mktemp("jobs"), {}
    for name in JOBS:
        (header, rows, wanted), book = table_of(name), openpyxl.Workbook()
        book.active.append([*header, "out"])
        for k, row in enumerate(rows):
            book.active.append([*row, wanted[k] if k < TYPED else None])
        products = book.create_sheet("Ada's products")
        for row in [("sku", "name"), *NAMES.items()]:
            products.append(row)
        products["B4"].data_type = "s"
        book.save(folder / f"{name}.xlsx")
        found[name] = complete(Column.read(folder / f"{name}.xlsx", "out"), Options())
    return found


def as_wanted(got, wanted):
    return Decimal(f"{float(got):.6f}") if isinstance(wanted, Decimal | int) else got


@pytest.mark.parametrize("name", JOBS)
def test_the_cells_the_query_and_the_python_file_are_right(name, fillings, tmp_path):
    (header, rows, wanted), filling = table_of(name), fillings[name]
    texts, model = filling.texts, filling.model
    assert {k: as_wanted(text, wanted[k]) for k, text in texts.items()} == {
        k: wanted[k] for k in range(TYPED, len(rows))
    }
    model.export(tmp_path / "query.sql")
    for data in (pd.DataFrame(rows, columns=header), pd.DataFrame(rows, columns=header).map(str)):
        database = duckdb.connect()
        database.register("data", data)
        results = database.execute((tmp_path / "query.sql").read_text("utf-8")).fetchall()
        assert {k: results[k][-1] for k in texts} == texts

    model.export(tmp_path / "function.py")
    program, scope = runpy.run_path(str(tmp_path / "function.py"))["program"], model.fills.own
    given = scope.rows(filling.column, [*texts])
    arguments = [*zip(*(given.values(Variable(name)) for name in scope.inputs), strict=True)]
    assert [program(*row) for row in arguments] == [*texts.values()]
    assert nvm.load(tmp_path / "function.py").function("symbolic")(*arguments[-1]) == texts[19]


def test_libreoffice_calculates_the_same_from_the_formulas(fillings, tmp_path):
    if not shutil.which("soffice") and "GLASSWORK_NEED_OFFICE" not in os.environ:
        pytest.skip("install LibreOffice Calc")
    for name, filling in fillings.items():
        (file := tmp_path / f"{name}.xlsx").write_bytes(filled_copy(filling, formula=True))
        book = openpyxl.load_workbook(file)
        assert book.active.cell(21, book.active.max_column).data_type == "f"
        book.save(file)  # This drops the saved values.
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done"]
    subprocess.run([*command, *(f"{name}.xlsx" for name in JOBS)], cwd=tmp_path, check=True)
    for name in JOBS:
        sheet, wanted = (
            openpyxl.load_workbook(tmp_path / "done" / f"{name}.xlsx", data_only=True).active,
            table_of(name)[2],
        )
        assert [as_wanted(row[-1], wanted[0]) for row in [*sheet.values][1:]] == wanted, name


def test_the_function_runs_on_neurons(fillings):
    assert fillings["days"].model.run(("2023-12-30", "2024-03-01"), engine="neural") == "62"


def test_an_export_names_the_operation_that_it_cannot_spell(tmp_path):
    book = openpyxl.Workbook()
    for row in [["name", "out"], ["Zoë", "Zoe"], ["Łódź", "Lodz"], ["Árpád", "Arpad"], ["café"]]:
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    filling = complete(Column.read(tmp_path / "table.xlsx", "out"), Options())
    with pytest.raises(InputError, match="without_accents, which has no formula"):
        filled_copy(filling, formula=True)
    with pytest.raises(InputError, match="without_accents, which has no spelling in SQL"):
        filling.model.export(tmp_path / "query.sql")


@pytest.mark.parametrize("seed", range(5))
def test_the_kernels_of_whole_columns_equal_their_definitions(seed):
    rng = Random(seed)
    cells = rng.choices(["1", "2.5", "-3", "1,200", "", *["n/a"] * (seed == 0)], k=9)
    given = {"cells": cells, "point": ".", "groups": rng.choices("abc", k=9)}
    for each in (p for p in vars(columns).values() if isinstance(p, Primitive) and p.kernel):
        literal = [range(9) if name == "row" else [given[name]] * 9 for name in each.names]
        fast = each.kernel(*(given[name] for name in each.names if name != "row"))
        assert fast == over(each.function, *literal), each


def test_an_unknown_key_is_never_given_a_value(fill, tmp_path):
    (tmp_path / "parts.csv").write_text(
        "sku,name\nA1,bolt\nB2,nut\nC3,pin\nD4,cap\nD4,lid\nE5,rod\n"
    )
    table = "sku,short\nA1,bolt\nB2,nut\nC3,pin\nE5,{}\nZ9,\nD4,\n"
    done, copy = fill(table.format(""), "--lookup", tmp_path / "parts.csv", "--guess")
    assert (done.status, copy) == (1, table.format("rod")) and "'Z9'" in done.out


def test_a_run_or_a_corrected_file_fills_the_next_table(cli, fill, tmp_path):
    run, file = tmp_path / "run", tmp_path / "day.py"
    table = "id,when,short\n1,04/03/2021,4 March\n2,25/12/2020,25 December\n3,02/07/2019,\n"
    assert fill(table, "--out", run)[0].status == 0
    done, copy = fill("When,note\n09/01/2024,x\nsoon,y\n", "--using", run)
    assert done.status == 1 and copy.startswith("When,note,short\n09/01/2024,x,")
    assert copy.endswith("9 January\nsoon,y,\n")

    assert cli("nvm", "export", run, "--to", file).status == 0
    assert len(file.read_text().splitlines()) < 45
    file.write_text(file.read_text().replace('%B"', '%b"'))
    assert (
        fill("when,short\n19/01/2024,\n", "--using", file)[1] == "when,short\n19/01/2024,19 Jan\n"
    )
    assert "names no column" in fill("day,short\n19/01/2024,\n", "--using", file)[0].err
    assert "but" in fill("when,short\n19/01/2024,x\n20/01/2024,\n", "--using", run)[0].err


def test_a_frame_keeps_its_index_and_its_types():
    days = pd.to_datetime(["2024-01-30", "2023-05-17", "2022-11-21", "2024-02-27"])
    frame = pd.DataFrame({"day": days, "qty": [3, 17, 25, 4]}, index=[*"wxxz"])
    cases = {
        "double": pd.array([6, 34, 50, 8], "Int64"),
        "price": [3.75, 21.25, 31.25, 5.0],
        "due": days + pd.to_timedelta([3, 17, 25, 4], "D"),
        "tag": pd.array(["#003", "#017", "#025", "#004"], "string"),
    }
    for name, values in cases.items():
        whole = frame.assign(**{name: values})
        typed = whole.copy()
        typed.iloc[-1, -1] = None
        pd.testing.assert_frame_equal(nvm.fill(typed, name), whole)
        assert typed[name].isna().sum() == 1


def test_a_frame_warns_of_the_rows_that_stay_missing():
    frame = pd.DataFrame({"sku": [*"abcz", "d"], "name": ["bolt", "nut", "pin", None, None]})
    parts = pd.DataFrame({"sku": [*"abcd"], "name": ["bolt", "nut", "pin", "cap"]})
    with pytest.warns(UserWarning, match="At index 3"):
        filled = nvm.fill(frame, "name", lookup=parts)
    assert filled.name.fillna("-").tolist() == ["bolt", "nut", "pin", "-", "cap"]
    assert [*filled.attrs["glasswork"]["left_empty"]] == [3]


DOUBLES = {"n": [3, 17, 25, 4], "double": [6, 34, 50, None]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": ["double"]}, "has no column"),
        ({"errors": -1}, "errors must be a whole number"),
        ({"errors": "1"}, "errors must be a whole number"),
        ({"time_limit": None}, "time limit must be in seconds"),
        ({"time_limit": float("nan")}, "time limit must be in seconds"),
        ({"lookup": 3}, "expected a path, or a data frame"),
        ({"using": len}, "using must be the path"),
    ],
)
def test_a_frames_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        nvm.fill(pd.DataFrame(DOUBLES), **{"column": "double"} | options)


def test_a_saved_function_adds_a_column_of_any_label(tmp_path, monkeypatch):
    nvm.fill(pd.DataFrame(DOUBLES), "double", lookup=None, out=tmp_path / "run")
    assert nvm.fill(pd.DataFrame({"n": [12]}), 0, using=tmp_path / "run")[0].tolist() == [24]
    monkeypatch.delattr("glasswork.nvm.filling.frames.complete")  # Refused before any work.
    with pytest.raises(InputError, match="already holds a result"):
        nvm.fill(pd.DataFrame(DOUBLES), "double", out=tmp_path / "run")


def test_a_frames_warning_says_that_time_ran_out():
    with pytest.warns(UserWarning, match="time limit cut the search short"):
        nvm.fill(pd.DataFrame(DOUBLES), "double", time_limit=0)


@pytest.mark.parametrize("cell", ['"1,2,3"', "9" * 40])
def test_a_run_is_saved_although_a_cell_keeps_it_from_having_a_query(fill, cli, tmp_path, cell):
    rows = f"n,sum\n37,37\n40,77\n34,111\n22,133\n8,141\n34,175\n25,{{}}\n{cell},\n"
    done, copy = fill(rows.format(""), "--out", tmp_path / "run", column="sum")
    assert (done.status, copy) == (1, rows.format(200))
    refused = cli("nvm", "export", tmp_path / "run", "--to", tmp_path / "sum.sql")
    assert refused.status == 2 and "no spelling in SQL for these cells" in refused.err


def test_a_query_tells_short_years_from_long_ones(tmp_path):
    days = {"14.03.2021": "2021-03-14", "25.12.1999": "1999-12-25", "19.12.97": "1997-12-19"}
    days |= {"30.01.2004": "2004-01-30"}
    rows = [f"{given},{wanted}" for given, wanted in days.items()]
    (tmp_path / "table.csv").write_text("\n".join(["day,out", *rows, "17.05.2011,"]))
    complete(Column.read(tmp_path / "table.csv", "out"), Options()).model.export(tmp_path / "q.sql")
    database = duckdb.connect()
    database.register("data", pd.DataFrame({"day": [*days]}))
    assert dict(database.execute((tmp_path / "q.sql").read_text()).fetchall()) == days
