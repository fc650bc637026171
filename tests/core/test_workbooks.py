"""Cells of workbooks as text. openpyxl writes the files, and is the oracle for plain values."""

import zipfile
from datetime import date, datetime, time, timedelta
from random import Random

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from glasswork.core.grids import Broken, Dated
from glasswork.core.workbooks import Workbook
from glasswork.core.xlsx import Package, column_letters, column_number, escaped, unescaped


def cells(book, file, edit=str):
    book.save(file)
    with zipfile.ZipFile(file) as old:
        parts = {name: edit(old.read(name).decode()) for name in old.namelist()}
    with zipfile.ZipFile(file, "w") as new:
        for name, xml in parts.items():
            new.writestr(name, xml)
    return {row.line: row.cells for row in Workbook(file, 10_000, 1000).rows("Sheet")}


@pytest.mark.parametrize("seed", range(3))
def test_scattered_cells_are_where_openpyxl_put_them(seed, tmp_path):
    rng, book = Random(seed), openpyxl.Workbook()
    values = [7, -3, 0.25, 1e-7, "007", "a <b> & c", "é山", True, False]
    wanted = {(rng.randint(1, 40), rng.randint(1, 30)): rng.choice(values) for _ in range(50)}
    for (row, column), value in wanted.items():
        book.active.cell(row, column, value)
    rows = cells(book, tmp_path / "a.xlsx")
    found = {(r, c): cell for r, row in rows.items() for c, cell in enumerate(row, 1) if cell}
    assert found == {place: str(value) for place, value in wanted.items()}


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
def test_dates_times_and_durations(epoch, tmp_path):
    book = openpyxl.Workbook()
    book.epoch = epoch
    wanted = [
        (date(1969, 7, 20), "dd/mm/yy", "1969-07-20"),
        (datetime(1969, 7, 20, 20, 17, 40), "d-mmm", "1969-07-20 20:17:40"),
        (datetime(1969, 7, 20), "m/d/yy h:mm", "1969-07-20 00:00"),
        (time(9, 30), "h:mm AM/PM", "09:30"),
        (timedelta(hours=37.5), "[h]:mm", "37:30"),
        (timedelta(hours=3), "[h]:mm:ss", "3:00:00"),
    ]
    for k, (value, number_format, _) in enumerate(wanted, 1):
        book.active.cell(1, k, value).number_format = number_format
    [row] = cells(book, tmp_path / "a.xlsx").values()
    assert row == [text for *_, text in wanted] and all(isinstance(c, Dated) for c in row)


def test_serial_numbers_skip_the_leap_day_of_1900(tmp_path):
    openpyxl.Workbook().save(tmp_path / "a.xlsx")
    package = Package(tmp_path / "a.xlsx")
    for serial, day in [(1, (1, 1)), (59, (2, 28)), (61, (3, 1))]:
        assert package.moment(serial) == datetime(1900, *day)
        assert package.serial(datetime(1900, *day)) == serial
    assert package.serial(datetime(1899, 12, 31)) is None


def test_numbers_have_fifteen_digits_and_keep_their_format(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([1.1 * 3, 0.5])
    book.active["B1"].number_format = '[Red]0% "days"'
    [row] = cells(book, tmp_path / "a.xlsx").values()
    assert (row, row[1].number_format) == (["3.3", "0.5"], '[Red]0% "days"')


def test_a_merged_label_belongs_to_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Title"], ["fox", 1], [None, 2], [None, 3], [None, 4]]:
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("A2:A4")
    rows = [*cells(book, tmp_path / "a.xlsx").values()]
    assert rows == [["Title", ""], ["fox", "1"], ["fox", "2"], ["fox", "3"], ["", "4"]]


@pytest.mark.parametrize(("flag", "stale"), [("1", True), ("true", True), ("false", False)])
def test_values_that_await_calculation_are_no_data(flag, stale, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["=2*3"])

    def edit(xml):
        xml = xml.replace("<v />", "<v>5</v>").replace("<v></v>", "<v>5</v>")
        return xml.replace('fullCalcOnLoad="1"', f'fullCalcOnLoad="{flag}"')

    [[cell]] = cells(book, tmp_path / "a.xlsx", edit).values()
    assert (cell, isinstance(cell, Broken)) == ("=2*3" if stale else "5", stale)


def test_escapes_are_decoded(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["a_x000D_b", "banner_x005F_x1080_wide", "_xD83D__xDE00_"])
    assert cells(book, tmp_path / "a.xlsx")[1] == ["a\rb", "banner_x1080_wide", "😀"]


def test_spellings_can_be_read_back():
    rng = Random(0)
    for _ in range(200):
        text = "".join(rng.choices(["_", "x", "_x0041_", "005F", "\x01", "\r", "é"], k=6))
        assert unescaped(escaped(text)) == text
    assert [column_number(column_letters(k)) for k in range(1, 800)] == [*range(1, 800)]
    assert column_letters(703) == "AAA"
