"""By default, `nvm fill` writes only the cells that the typed ones support."""

import io

import pytest

NAMES = "name,short\nred fox,fox\nbarn owl,owl\nroe deer,{}\ngreat crested newt,{}\n"
YEARS = "born,short\n14/03/87,1987-03-14\n02/11/04,2004-11-02\n27/06/72,1972-06-27\n21/12/99,{}\n"
# Each table has one row that may be filled, and then one that may not.
DOUBTS = {
    "rivals": (NAMES, "deer", "it may be"),
    "century": (YEARS + "30/09/58,{}\n", "1999-12-21", "1958-09-30"),
    "a column that no typed row uses": (
        "first,middle,last,short\nAda,,King,Ada King\nAl,,Ross,Al Ross\nBo,,Li,{}\nJo,von,Eck,{}\n",
        "Bo Li",
        "anything in 'middle'",
    ),
    "an empty cell": (
        "name,dept,short\nAda,HR,Ada (HR)\nAlan,Law,Alan (Law)\nBo,IT,{}\nEmmy,,{}\n",
        "Bo (IT)",
        "an empty 'dept'",
    ),
    "another unit": (
        "way,short\n5.2 km,5200\n13.75 km,13750\n0.8 km,800\n2.5 km,{}\n300 m,{}\n",
        "2500",
        "like '300 m'",
    ),
    "another length": (
        "n,short\n5550123,555-0123\n7771234,777-1234\n1230045,{}\n2025550100,{}\n",
        "123-0045",
        "it may be",
    ),
    "a negative difference": (
        "a,b,short\n90.5,12.25,78.25\n47.1,3.33,43.77\n61,8.02,52.98\n20,1.55,{}\n5,7.25,{}\n",
        "18.45",
        "-2.25",
    ),
    "the gap at a threshold": (
        "n,short\n45,low\n1500,high\n12,low\n7800,high\n2000,high\n9000,{}\n300,{}\n",
        "high",
        "it may be",
    ),
}


@pytest.mark.parametrize("case", DOUBTS)
def test_a_cell_in_doubt_stays_empty_and_is_asked_for(fill, case):
    table, supported, why = DOUBTS[case]
    done, copy = fill(table.format("", ""), "--json")
    assert (done.status, copy) == (1, table.format(supported, ""))
    [left] = done.json["left_empty"]
    assert why in left["why"] and done.json["to_type"] == [left["row"]] == [table.count("\n")]


def test_guess_writes_it_and_names_it(fill):
    done, copy = fill(NAMES.format("", ""), "--guess", "--json")
    assert done.status == 0 and copy in (NAMES.format("deer", w) for w in ("newt", "crested"))
    assert (done.json["trust"], [each["row"] for each in done.json["doubts"]]) == ("low", [5])


def test_ask_takes_one_answer_at_a_time(fill, monkeypatch):
    table = YEARS + "30/09/58,{}\n11/02/66,{}\n"
    monkeypatch.setattr("sys.stdin", io.StringIO("1958-09-30\n"))
    done, copy = fill(table.format("", "", ""), "--ask")
    assert (done.status, copy) == (0, table.format("1999-12-21", "1958-09-30", "1966-02-11"))
    assert done.err.count("Type its cell") == 1 and "Row 6 has 30/09/58" in done.err


def test_a_function_that_memorises_writes_nothing(fill):
    table = "country,short\nFrance,Paris\nPeru,Lima\nNorway,Oslo\nKenya,\n"
    done, copy = fill(table)
    assert (done.status, copy) == (1, table) and "out of reach" in done.out


def test_a_table_that_the_typed_cells_confirm_is_used_for_its_own_keys(fill):
    table = "team,short\nred,Lyon\nblue,Oslo\nred,Lyon\nblue,Oslo\nblue,{}\ngreen,\n"
    done, copy = fill(table.format(""))
    assert (done.status, copy) == (1, table.format("Oslo"))


def test_one_odd_row_among_thousands_stays_empty(fill):
    rows = [f"item-{k},\n" for k in range(12_000)]
    rows[11_321] = "item-4/5,\n"
    done, _ = fill("name,short\nitem-a1,A1\nitem-7,7\nitem-bb,BB\n" + "".join(rows), "--json")
    assert (done.json["filled"], done.json["to_type"]) == (11_999, [11_326])


def test_a_time_limit_ends_the_search(fill):
    done, copy = fill(NAMES.format("", ""), "--time-limit", "0.000001")
    assert done.status == 1 and "time limit" in done.out and copy in (None, NAMES.format("", ""))
