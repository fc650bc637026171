"""`nvm fill` on delimited text. Whole files are compared, byte for byte."""

import codecs
import csv
import io
from random import Random

import pytest

from glasswork import nvm
from glasswork.core.tables import read_table
from glasswork.nvm.filling.delimited import DelimitedSheet

TOP = "name,short\nred fox,R.F.\ngrey heron,G.H.\n"


def test_it_fills_and_prints_the_function_and_its_trust(fill):
    done, copy = fill(TOP + "barn owl,B.O.\nsea otter,\n")
    assert (done.status, copy) == (0, TOP + "barn owl,B.O.\nsea otter,S.O.\n")
    assert "def program(name: str) -> str:" in done.out
    assert "Filled 1 of 1" in done.out and "trust   high" in done.out


@pytest.mark.parametrize(
    ("first", "cell"),
    [
        ("-,$,-", "'-'"),
        ("pieces,,USD", "'pieces'"),
        ("5,n/a,9.5", "'n/a'"),
        ("2,１．５,3", "'１．５'"),
    ],
)
def test_a_cell_that_stops_a_calculation_is_named(fill, first, cell):
    rows = "3,1.25,3.75\n7,4.1,28.7\n2,19.99,39.98\n12,250.5,3006\n9,0.35,3.15\n4,8.2,\n"
    done, _ = fill(f"qty,price,total\n{first}\n{rows}", column="total")
    assert done.status == 1 and f"In row 2, {cell} cannot be read as a number" in done.out
    assert "delete the row if it holds units" in done.out


def test_accents_survive(fill):
    rows = "écureuil roux,{}\ne\u0301lan d'Europe,{}\n"  # The second is typed as two characters.
    assert fill(TOP + rows.format("", ""), "--guess")[1] == TOP + rows.format("É.R.", "É.D.")


def test_other_scripts_survive(fill):
    rows = "бурый медведь,{}\nκόκκινη αλεπού,{}\n赤 狐,{}\nثعلب أحمر,{}\n"
    wanted = rows.format("Б.М.", "Κ.Α.", "赤.狐.", "ث.أ.")
    assert fill(TOP + rows.format("", "", "", ""))[1] == TOP + wanted


def test_empty_cells_survive(fill):
    table = (
        "id,name,note,short\n1,red fox,,R.F.\n2,sea otter,a,S.O.\n\n3,,b,\n,,,\n4,barn owl,,{}\n"
        "5,wild cat,,W.C.\n"
    )
    done, copy = fill(table.format(""), "--json")
    assert (done.status, copy) == (0, table.format("B.O."))
    assert [(r["row"], r["why"]) for r in done.json["left_empty"]] == [(5, "its input is empty")]


def test_leading_zeros_survive(fill):
    table = "code,other,short\nA-007,0.50,007\nB-0120,1e3,0120\nC-00042,NA,{}\n"
    assert fill(table.format(""))[1] == table.format("00042")


@pytest.mark.parametrize(
    ("table", "mark", "encoding"),
    [
        ("name;short\r\nred fox;R.F.\r\nroe deer;R.D.\r\nbarn owl;{}", codecs.BOM_UTF8, "utf-8"),
        ("name\tshort\nżółw błotny\tŻ.B.\nbarn owl\t{}\n", codecs.BOM_UTF16_LE, "utf-16-le"),
        ('Survey\r\r,Short,"Name"\r,R.F.,"red\rfox" \r,{},  barn owl\r', b"", "utf-8"),
        ("name, short\nred fox, R.F.\nroe deer, R.D.\nbarn owl,{}\n", b"", "utf-8"),
        ('note,name,short\n"a ""b"",c",red fox,R.F.\n"d,\ne\nf",barn owl,{}\n', b"", "utf-8"),
    ],
)
def test_every_other_byte_stays(fill, table, mark, encoding):
    copy = fill(mark + table.format("").encode(encoding), "--guess")[1]
    assert copy == mark + table.format("B.O.").encode(encoding)


def test_a_row_may_leave_out_its_last_cell(fill):
    assert fill(TOP + "barn owl\n")[1] == TOP + "barn owl,B.O.\n"


def test_typed_padding_is_learned(fill):
    table = "code,short\nab,    ab\nxyz,   xyz\nq,{}\n"
    assert fill(table.format(""))[1] == table.format('"     q"')


@pytest.mark.parametrize("seed", range(20))
def test_edited_text_reads_back_as_the_csv_module_would_write_it(seed, tmp_path):
    rng = Random(seed)
    mark, target = rng.choice(",;\t"), rng.randrange(3)

    def cell():
        return "x" + "".join(rng.choices(['"', ",", ";", "\t", " ", "é", "\nb\n"], k=3)) + "x"

    rows = [["a", "b", "c"], *([cell() * (c != target) for c in range(3)] for _ in range(5))]
    with (file := tmp_path / "table.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=mark).writerows(rows)
    texts = {k: cell() for k in rng.sample(range(5), 3)}
    for k, text in texts.items():
        rows[k + 1][target] = text
    sheet = DelimitedSheet(read_table(file, header=1, separator=mark), target)
    copy = io.StringIO(sheet.filled(texts).decode(), newline="")
    assert list(csv.reader(copy, delimiter=mark)) == rows


def test_a_computed_formula_stays_text(fill):
    table = "name,short\nx:ab,ab\nyy:cde,cde\nz:=1+1,{}\nz:@A1,{}\nz:-5,{}\n"
    assert fill(table.format("", "", ""), "--guess")[1] == table.format("'=1+1", "'@A1", "-5")


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        *((text, False) for text in ["-3,75", "-1.200,00", "+1 202 555 0100", "-$5", "-4 kg"]),
        *((text, True) for text in ["+SUM(A1:A9)", "-A1", "-2+3+cmd|' /C x'!A0", "=1", "+1:2"]),
    ],
)
def test_only_what_could_be_a_call_or_a_reference_is_marked(text, marked, tmp_path):
    (file := tmp_path / "table.csv").write_text("a;b\nx;+44 20\ny;\n")
    copy = DelimitedSheet(read_table(file, header=1), 1).filled({1: text})
    assert copy.decode().endswith("y;" + "'" * marked + text + "\n")


def test_a_row_that_it_cannot_handle_stays_empty_and_is_named(fill):
    table = "name,short\n1.26 kg,1.3\n20.04 kg,20.0\nnothing here,\n3 kg,{}\n"
    done, copy = fill(table.format(""))
    assert (done.status, copy) == (1, table.format("3.0"))
    assert "Left empty" in done.out and "4     nothing here" in done.out


def test_mistakes_may_be_allowed_and_the_model_saved(fill, tmp_path):
    table = TOP + "roe deer,R.D.\nwild cat,oops\nmute swan,M.S.\nbarn owl,{}\n"
    done, copy = fill(table.format(""), "--errors", 1, "--out", tmp_path / "run")
    assert (done.status, copy) == (0, table.format("B.O."))
    assert nvm.load(tmp_path / "run").run("sea otter", "symbolic") == "S.O."


def test_nothing_is_written_if_no_program_fits(fill):
    rng = Random(0)
    rows = (f"{a},{b},{rng.getrandbits(24):x}\n" for a in "abc" for b in "xyz")
    done, copy = fill("one,two,short\n" + "".join(rows) + "d,x,\n")
    assert (done.status, copy) == (1, None)
    assert done.out.startswith("Nothing was written")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("name,other\na,b\n", "no column named 'short'"),
        ("name,short\na,\n", "no text to learn from"),
        ("short\na\n", "no other column"),
        (TOP + "red fox,X\n", "row 4: the same row is typed as 'R.F.' in row 2"),
    ],
)
def test_bad_tables_are_refused(fill, table, message):
    done, copy = fill(table)
    assert (done.status, copy) == (2, None) and message in done.err


def test_no_file_is_lost(cli, tmp_path):
    table, other = tmp_path / "table.csv", tmp_path / "other.csv"
    table.write_text(TOP + "barn owl,\n")
    other.write_text("mine")
    (tmp_path / "link.csv").hardlink_to(table)
    for to, options, message in [
        (table, ["--overwrite"], "table.csv is an input, and so is never changed"),
        (tmp_path / "link.csv", ["--overwrite"], f"name for {table}, which is never changed"),
        (tmp_path / "nowhere" / ".." / "table.csv", ["--overwrite"], "never changed"),
        (other, ["--overwrite", "--lookup", other], "never changed"),
        (tmp_path / "copy.csv", ["--formula"], "writes into a workbook"),
        (other, [], "already exists"),
        (tmp_path / "copy.xlsx", [], "own format"),
    ]:
        done = cli("nvm", "fill", table, "--column", "short", "--to", to, *options)
        assert done.status == 2 and message in done.err
    assert (table.read_text(), other.read_text()) == (TOP + "barn owl,\n", "mine")


def test_what_is_made_of_a_private_table_is_private(cli, tmp_path):
    table, run = tmp_path / "table.csv", tmp_path / "run"
    rows = "fox,red,91234,R. fox\nowl,barn,87654,B. owl\nvole,bank,76543,B. vole\ncat,wild,65432,\n"
    table.write_text("kind,colour,salary,short\n" + rows)
    table.chmod(0o600)
    for again in ([], ["--overwrite"]):
        to = ["--to", run / "filled.csv", "--out", run, *again]
        assert cli("nvm", "fill", table, "--column", "short", *to).status == 0
    assert (run / "filled.csv").read_text().endswith("65432,W. cat\n")
    assert {path.stat().st_mode & 0o077 for path in [run, *run.iterdir()]} == {0}
    assert cli("report", run).status == 0
    for name in ("manifest.json", "report.html"):
        text = (run / name).read_text(encoding="utf-8")
        assert "W. cat" in text and "91234" not in text and "65432" not in text


def test_the_copy_keeps_its_encoding(fill):
    table = TOP + "élan brun,É.B.\nécureuil roux,{}\n"
    assert "--encoding" in fill(table.format("").encode("cp1252"))[0].err
    copy = fill(table.format("").encode("cp1252"), "--encoding", "cp1252")[1]
    assert copy == table.format("É.R.").encode("cp1252")
