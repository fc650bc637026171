"""`nvm fill` on xlsx. openpyxl is the independent reader of what was written."""

import re
import zipfile
from datetime import datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from openpyxl.worksheet.table import Table

from glasswork.nvm.filling.number_formats import shown

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["name", "short"], ["red fox", "R.F."], ["grey heron", "G.H."], ["barn owl"]]


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def parts(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def fill(cli, tmp_path):
    """Fill a workbook, after `edits` of its parts' XML. Gives the outcome and the filled sheet."""

    def run(book, edits=None, *options):
        table, copy = tmp_path / "table.xlsx", tmp_path / "copy.xlsx"
        book.save(table)
        saved = parts(table)
        with zipfile.ZipFile(table, "w") as archive:
            for name, content in saved.items():
                archive.writestr(name, (edits or {}).get(name, str)(content.decode()))
        before = table.read_bytes()
        done = cli("nvm", "fill", table, "--column", "short", "--to", copy, "--json", *options)
        assert table.read_bytes() == before
        return done, copy.exists() and openpyxl.load_workbook(copy)["Sheet"]

    return run


def test_other_sheets_and_formats_survive(fill, tmp_path):
    book = workbook([["Survey"], [], [None, "name", "short", "code", "twice"]])
    sheet, notes = book.active, book.create_sheet("Notes", 0)
    names = [("red fox", "R.F."), ("roe deer", "R.D."), ("élan", None), ("бурый медведь", None)]
    for k, (name, short) in enumerate(names, start=4):
        sheet.append([None, name, short, f"00{k}", f"=D{k}*2"])
    sheet["B4"].font, sheet["C6"].fill = Font(bold=True), PatternFill("solid", "FFFF00")
    sheet["B5"].comment, sheet.freeze_panes = Comment("seen twice", "survey"), "A4"
    sheet.column_dimensions["C"].font = Font(italic=True)
    for row in ([1, 2], [3, 4]):
        notes.append(row)
    chart = BarChart()
    chart.add_data(Reference(notes, 1, 1, 2, 2))
    notes.add_chart(chart)

    done, filled = fill(book, None, "--ignore", "twice", "--guess")
    assert (done.status, filled["C6"].value, filled["C7"].value) == (0, "É.", "Б.М.")
    assert filled["C6"].fill.fgColor.rgb == "00FFFF00" and filled["C7"].font.italic
    before, after = parts(tmp_path / "table.xlsx"), parts(tmp_path / "copy.xlsx")
    edited = "xl/worksheets/sheet2.xml"
    assert any("chart" in name for name in before)
    assert before | {edited: b""} == after | {edited: b""}
    new_cells = re.compile(rb'<c r="C[67]"[^>]*?(/>|>.*?</c>)')
    assert new_cells.sub(b"", before[edited]) == new_cells.sub(b"", after[edited])


def test_computed_text_stays_text(fill):
    rows = [["name", "short"], ["x:ab", "ab"], ["yy:cde", "cde"]]
    wanted = ["=1+1", "007", "12", "<b> & c", "#N/A"]
    _, sheet = fill(workbook(rows + [[f"z:{text}"] for text in wanted]), None, "--guess")
    assert [(cell.value, cell.data_type) for cell in sheet["B"][3:]] == [(w, "s") for w in wanted]


def test_numbers_are_written_as_the_typed_ones_are(fill):
    book = workbook([["name", "short"], ["a:1.5", 1.5], ["bb:20", 20], ["c:3.25"], ["d:007"]])
    book.active["B2"].number_format = book.active["B3"].number_format = "0.00"
    _, sheet = fill(book, None, "--guess")
    assert (sheet["B4"].value, sheet["B4"].number_format, sheet["B5"].value) == (
        3.25,
        "0.00",
        "007",
    )


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
def test_dates_are_written_as_dates(fill, epoch):
    book = workbook([["name", "short"], ["3 March 2021", datetime(2021, 3, 3)], ["17 Nov 2019"]])
    book.epoch, book.active["B2"].number_format = epoch, "dd/mm/yy"
    cell = fill(book, None, "--guess")[1]["B3"]
    assert (cell.value, cell.number_format) == (datetime(2019, 11, 17), "dd/mm/yy")


def test_times_are_written_as_times(fill):
    rows = [["name", "short"], ["at 09:30", time(9, 30)], ["at 18:05"]]
    assert fill(workbook(rows), None, "--guess")[1]["B3"].value == time(18, 5)


def test_typed_padding_is_learned(fill):
    rows = [["name", "short"], ["ab", "    ab"], ["xyz", "   xyz"], ["q"]]
    assert fill(workbook(rows))[1]["B4"].value == "     q"


def test_errors_formulas_and_merged_cells_are_left_alone(fill):
    book = workbook([*ROWS, ["#N/A"], ["sea otter", '=""'], ["roe deer"], ["wild cat"]])
    book.active.merge_cells("B7:B8")
    saved = {SHEET: lambda xml: xml.replace('<c r="B6"', '<c r="B6" t="str"')}
    done, sheet = fill(book, saved)
    assert [cell.value for cell in sheet["B"][3:]] == ["B.O.", None, '=""', "R.D.", None]
    assert (done.status, done.json["filled"]) == (1, 2)
    assert [each["row"] for each in done.json["left_empty"]] == [5]


def test_saved_formulas_are_read_and_marked_for_recalculation(fill, tmp_path):
    book = workbook([*ROWS[:3], ['="barn owl"']])
    edits = {
        SHEET: lambda xml: re.sub(r"<v ?/>|<v></v>", "<v>barn owl</v>", xml).replace(
            '<c r="A4"', '<c r="A4" t="str"'
        ),
        "xl/workbook.xml": lambda xml: xml.replace(' fullCalcOnLoad="1"', ""),
    }
    assert fill(book, edits)[1]["B4"].value == "B.O."
    assert b"fullCalcOnLoad" in parts(tmp_path / "copy.xlsx")["xl/workbook.xml"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: re.sub(r"<(c|row|/row)\b", r"\n  <\1", xml),
    ],
    ids=["no references", "prefixes", "indented"],
)
def test_other_writers_xml(fill, edit):
    _, sheet = fill(workbook(ROWS), {SHEET: edit})
    assert [list(row) for row in sheet.values] == [*ROWS[:3], ["barn owl", "B.O."]]


CALCULATED = {"xl/workbook.xml": lambda xml: xml.replace(' fullCalcOnLoad="1"', "")}


@pytest.mark.parametrize(
    ("number_format", "values", "texts"),
    [
        ("00000", [73301, 80202, 2108], ["73301", "80202", "02108"]),
        ("0%", [0.25, 0.37, 0.5], ["25%", "37%", "50%"]),
        ("[h]:mm", [timedelta(hours=h) for h in (8.5, 12.25, 37.5)], ["8:30", "12:15", "37:30"]),
        ("General", [1.5, 2.25, 1.1 * 3], ["1.5", "2.25", "3.3"]),
    ],
)
def test_a_cell_is_read_as_the_sheet_shows_it(fill, number_format, values, texts):
    names = ["fox", "heron", "owl"]
    labels = [f"{name} {text}" for name, text in zip(names, texts, strict=True)]
    book = workbook([["name", "n", "short"], *zip(names, values, [*labels[:2], None], strict=True)])
    for cell in book.active["B"][1:]:
        cell.number_format = number_format
    assert fill(book)[1]["C4"].value == labels[2]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        ("1234.565", "#,##0.00", "1,234.57"),
        ("-0.001", "0.00", "0.00"),
        ("-5", '"$"#,##0_);[Red]\\("$"#,##0\\)', "($5)"),
        ("2025550100", "(000) 000-0000", "(202) 555-0100"),
        ("1500000", '0.0,, "M"', "1.5 M"),
        ("0.5", "#.##", ".5"),
        ("3.5", "#,##0.00 [$€-407]", "3.50 €"),
        ("0", '0;-0;"none"', "none"),
        ("0.75", "# ?/?", "0.75"),
    ],
)
def test_number_formats(value, number_format, text):
    assert shown(value, number_format) == text


def test_arithmetic_takes_the_digits_that_a_format_hides(fill):
    prices = [1.234, 20.567, 3.891, 45.678]
    rows = [
        [k + 2, price, round((k + 2) * price, 2) if k < 3 else None]
        for k, price in enumerate(prices)
    ]
    book = workbook([["qty", "price", "short"], *rows])
    for cell in book.active["B"][1:]:
        cell.number_format = "0.0"
    assert fill(book)[1]["C5"].value == 228.39


def test_a_formula_that_reads_the_column_is_no_input(fill):
    rows = [[*[*row, None][:2], f'=B{k}&"!"'] for k, row in enumerate(ROWS, 1)]
    saved = iter(["R.F.!", "G.H.!", "!"])

    def with_values(xml):
        xml = re.sub(r"<v ?/>|<v></v>", lambda _: f"<v>{next(saved)}</v>", xml)
        return re.sub(r'(<c r="C[234]")', r'\1 t="str"', xml)

    done, sheet = fill(
        workbook([["name", "short", "loud"], *rows[1:]]), {SHEET: with_values} | CALCULATED
    )
    assert sheet["B4"].value == "B.O." and "loud" not in done.json["program"]


def test_a_typed_row_that_awaits_calculation_is_refused(fill):
    done, sheet = fill(workbook([ROWS[0], ['="red fox"', "R.F."], *ROWS[2:]]))
    assert (done.status, sheet) == (2, False) and "no saved value" in done.err


def test_a_totals_row_is_left_alone(fill):
    book = workbook([*ROWS, ["all birds"]])
    book.active.add_table(Table(displayName="Animals", ref="A1:B5", totalsRowCount=1))
    done, sheet = fill(book)
    assert (done.status, sheet["B4"].value, sheet["B5"].value) == (0, "B.O.", None)


def test_escapes_and_early_dates_are_written_as_the_standard_has_them(fill, tmp_path):
    fill(
        workbook([["name", "short"], ["a.png", "a"], ["b_c.png", "b_c"], ["d_x005F_x1080_.png"]]),
        None,
        "--guess",
    )
    assert b">d_x005F_x1080_<" in parts(tmp_path / "copy.xlsx")[SHEET]
    typed = [["3 March 2021", datetime(2021, 3, 3)], ["17 July 1999", datetime(1999, 7, 17)]]
    book = workbook([["name", "short"], *typed, ["6 May 1902"], ["10 June 1815"]])
    for cell in book.active["B"][1:3]:
        cell.number_format = "yyyy-mm-dd"
    sheet = fill(book, None, "--overwrite")[1]
    assert (sheet["B4"].value, sheet["B5"].value) == (datetime(1902, 5, 6), "1815-06-10")
