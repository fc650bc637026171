import json

import openpyxl
import pytest

from glasswork import InputError, nvm

CLEAN = [(("1", "007", "NA"), ("NA", "0")), ((), ("é",)), (("слово",), ())]
OBJECTS = [{"input": list(given), "output": list(wanted)} for given, wanted in CLEAN]
FILES = {
    "plain.csv": "input,output\n1 007 NA,NA 0\n,é\nслово,\n",
    "excel.csv": "\ufeffMy examples;;\r\n;;\r\nID;INPUT; Output \r\n"
    "1;1,007,NA;NA,0\r\n2;;é\r\n3;слово;\r\n",
    "quoted.csv": 'output,input\n"NA, 0","1, 007, NA"\n\ne\u0301,\n,слово',
    "lists.csv": 'input,output\n"[1, ""007"", ""NA""]","[""NA"", 0]"\n'
    '[],"[""\\u00e9""]"\n[слово],[]\n',
    "python.tsv": "input\toutput\n['1', '007', 'NA']\t['NA', 0]\n[]\t['é']\n['слово']\t[]\n",
    "objects.json": json.dumps(OBJECTS).replace('"1"', "1"),
    "wrapped.json": json.dumps({"name": "task", "examples": OBJECTS}),
    "pairs.json": json.dumps(CLEAN),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, OBJECTS)).replace("input", "Input"),
    "text.jsonl": "\n".join(
        json.dumps({"input": " ".join(a), "output": " ".join(b)}) for a, b in CLEAN
    ),
}


def read(tmp_path, name, text, **options):
    (tmp_path / name).write_bytes(text.encode())
    return nvm.read_examples(tmp_path / name, **options)


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_examples(tmp_path, name):
    assert read(tmp_path, name, FILES[name]).pairs == CLEAN


def test_a_workbook_gives_the_same_examples(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Title"],
        [],
        ["Input", "Output"],
        ["1 007 NA", "NA 0"],
        [None, "é"],
        ["слово"],
        [12, 3.0],
    ):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert nvm.read_examples(tmp_path / "a.xlsx").pairs == [*CLEAN, (("12",), ("3",))]


@pytest.mark.parametrize(
    ("rows", "symbols", "first"),
    [
        ("007,700\n12,21", None, ("0", "0", "7")),
        ("007,700\n1 2,2 1", None, ("007",)),
        ("007,700\n12,21", "separated", ("007",)),
        ("a b,b a\nc,c", "characters", ("a", " ", "b")),
        ("[],1\n[[],0", None, ("[", "]")),
    ],
)
def test_symbols_are_characters_only_if_no_cell_has_a_separator(tmp_path, rows, symbols, first):
    examples = read(tmp_path, "a.csv", f"input,output\n{rows}", symbols=symbols)
    assert examples.pairs[0][0] == first
    assert examples.style.characters == (len(first) > 1)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "input,output\n", "no rows"),
        ("a.csv", "input,answer\n1,2\n", "no column named 'output'"),
        ("a.csv", "input,output\n1 2,2 1\n3 4", "row 3.*cut off"),
        ("a.csv", 'input,output\n1 2,"2 1', "row 2.*cut off"),
        ("a.csv", "input,output\n1,2,2,1\n", "row 2.*quotes"),
        ("a.tsv", "input\toutput\n[1, 2]\t[2, 1", "row 2.*cut off"),
        ("a.csv", "input;output\n1,5 2,5;2,5 1,5", "row 2.*decimal mark or a separator"),
        ("a.json", '[{"input": [1], "output": [', "row 1.*cut off"),
        ("a.json", "[[[1], [1]],\n]", "row [12].*stray comma"),
        ("a.jsonl", "[\n[[1], [1]]\n]", "name it .json "),
        ("a.json", "[" + "1," * 2_500_001, "commas.*past the limit"),
        ("a.csv", "input,output\n1,1\n" + "1 " * 2_000_000 + ",1", "row 3.*passes the limit"),
        ("a.csv", "input,output\n" + "a" * 2_000_001 + ",a", "row 2.*passes the limit"),
        ("a.json", "[]", "no examples"),
        ("a.json", '[{"input": [1], "output": null}]', "example 1: 'null' cannot be a symbol"),
        ("a.json", '[{"input": [[1]], "output": []}]', "example 1.*cannot be a symbol"),
        ("a.json", '[{"input": [""], "output": []}]', "example 1: empty text"),
        ("a.jsonl", '{"input": 1, "output": 1}\n{"input": 2}', "row 2.*no key named 'output'"),
        ("a.xlsx", "PK", "not a whole xlsx"),
        ("a.csv", "input,output\n" + "1,1\n" * 100_001, "past the limit of 100,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_named_with_its_row_and_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, name, text)
