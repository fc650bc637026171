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
    "a third unit": (
        "mass,short\n2 kg,2000\n500 g,500\n1.5 kg,1500\n250 g,250\n12 kg,12000\n80 g,{}\n3 lb,{}\n",
        "80",
        "like '3 lb'",
    ),
    "a third category": (
        "sum,code,short\n120.50,EUR,130.14\n33.10,GBP,42.04\n75.25,EUR,81.27\n410.00,GBP,520.70\n"
        "19.99,EUR,21.59\n60.00,GBP,{}\n1000.00,JPY,{}\n",
        "76.20",
        "it may be",
    ),
    "a sign beside a currency": (
        "n,short\n34.59,$34.59\n642.36,$642.36\n4.86,$4.86\n7.15,{}\n-1.38,{}\n",
        "$7.15",
        "'$-1.38'",
    ),
    "past midnight": (
        "at,short\n12:36,14:06\n14:28,15:58\n10:56,12:26\n11:05,{}\n23:03,{}\n",
        "12:35",
        "24:33",
    ),
    "a second group": (
        "g,n,short\nA,10.5,10.5\nA,25.2,35.7\nA,4.4,40.1\nA,7.1,47.2\nA,3.3,{}\nB,5.1,{}\n",
        "50.5",
        "depend on 'g'",
    ),
    "last zeros": (
        "oz,short\n37,4.625\n33,4.125\n123,15.375\n45,5.625\n7,{}\n2,{}\n",
        "0.875",
        "'0.25'",
    ),
    "a longer code": (
        "tel,short\n(212) 555-0100,2125550100\n415.555.2671,4155552671\n310 555 1111,3105551111\n"
        "718-555-4321,{}\n1 415 555 2671,{}\n",
        "7185554321",
        "4155552671",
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


def test_a_mistyped_amount_is_named_and_spoils_no_cell(fill):
    table = "n,short\n10.00,12.00\n25.50,30.60\n4.25,5.10\n7.10,8.52\n3.30,3.69\n100.00,120.00\n"
    table += "55.00,{}\n2.00,{}\n"
    done, copy = fill(table.format("", ""), "--json")
    assert (done.json["suspects"], copy) == ([6], table.format("66.00", ""))
    assert fill(table.format("", ""), "--errors", "1")[1] == table.format("66.00", "2.40")


@pytest.mark.parametrize("space", " \xa0\u202f")
def test_thousands_may_be_grouped_by_any_space(fill, space):
    table = "n;price;short\n3;1_250,50;4_501,80\n7;4,10;34,44\n2;19,99;47,98\n5;312,75;1_876,50\n"
    table = (table + "4;2_100,25;{}\n").replace("_", space)
    assert fill(table.format(""))[1] == table.format(f"10{space}081,20")


def test_subtotals_are_named_and_not_added_up(fill):
    table = "item,n,short\na,10.5,10.5\nb,25.2,35.7\nc,4.4,40.1\nd,7.1,47.2\nNorth total,47.2,\n"
    table += "Total gas,5.1,{}\nSubtotal,5.1,\nf,2.2,{}\n"
    done, copy = fill(table.format("", ""), "--json")
    assert (done.status, copy) == (0, table.format("52.3", "54.5"))
    assert [each["row"] for each in done.json["left_empty"]] == [6, 8]


def test_a_row_without_a_result_gets_its_cause(fill):
    table = "a,b,short\n91,7,13\n345,15,23\n68,4,17\n1207,17,71\n5,0,\nn/a,2,\n8,,\n"
    causes = [each["why"] for each in fill(table, "--json")[0].json["left_empty"]]
    assert ["zero" in causes[0], "'n/a' is no number" in causes[1], causes[2]] == [
        True,
        True,
        "its 'b' is empty",
    ]


def test_a_saved_function_minds_what_the_next_table_changes(fill, tmp_path):
    run, prices = tmp_path / "run", tmp_path / "prices.csv"
    prices.write_text("sku,price\nA,0.25\nB,3.17\nC,12.40\n")
    table = "sku,n,short\nA,7,1.75\nB,3,9.51\nC,11,136.40\nB,2,\n"
    assert fill(table, "--lookup", prices, "--out", run)[0].status == 0
    table = 'sku,n,short\nA,"1,200.00",{}\nB,3 boxes,\n'
    assert fill(table.format(""), "--using", run)[1] == table.format("300.00")
    prices.write_text("sku,unit price\nA,0.50\n")
    done, copy = fill(table.format(""), "--using", run, "--lookup", prices)
    assert (done.status, copy) == (2, None) and "'price'" in done.err


def test_dates_that_show_another_order_put_the_ambiguous_ones_in_doubt(fill, tmp_path):
    fill(
        "day,short\n14/03/2021,2021-03-14\n25/12/2020,2020-12-25\n07/08/2019,2019-08-07\n1/1/2000,\n",
        *("--out", run := tmp_path / "run"),
    )
    table = "day,short\n01/02/2025,\n12/25/2025,\n03/03/2025,{}\n"
    assert fill(table.format(""), "--using", run)[1] == table.format("2025-03-03")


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
