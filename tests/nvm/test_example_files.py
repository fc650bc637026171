import json
from datetime import datetime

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
        ("a.json", f"[[{'[' * 9}{']' * 9}, 1]]", "example 1: the nesting is past the limit of 8"),
        ("a.json", f"[[{'[' * 9999}{']' * 9999}, 1]]", "nested too deeply"),
        ("a.json", f'[[{{"n": {"9" * 101}}}, 1]]', "example 1: .* limit of 100 digits"),
        ("a.json", f"[[{'9' * 9999}, 1]]", "limit of 100 digits"),
        ("a.json", '[[{"a": 1}, 1], [{"b": 1}, 1]]', "example 2: there is no key named 'a'"),
        ("a.json", '[[{"a": 1}, 1], [{"a": 2, "b": 1}, 1]]', "example 2: .* the same keys"),
        ("a.csv", "a,b,output\n" + "1,2,3\n" * 5 + "Total,10,15", "row 7.*'Total' is not a number"),
        ("a.csv", "a,b,output\n" + "1,2,3\n" * 5 + "1,,15", "row 7.*'b'.*it is empty"),
        ("a.csv", "input,output\na b,b a\nc,c\n,\nlab notes,\n", "row 5.*a note below"),
        ("a.csv", "input,output\na b,b a\nc,c\nSource: lab notes,\n", "row 4.*a note below"),
        ("a.csv", "a,b,output\n1,2,3\n4,5,9\n#N/A,1,2", "row 4.*'#N/A' is not a number"),
        ("a.json", '[[{"a": NaN}, 1]]', "example 1: NaN is not a finite number"),
        ("a.py", "x = 1", "no asserts or doctests"),
        ("a.py", "assert f(1) == 2\nassert f(2) > 2", "line 2: this is not an example"),
        ("a.py", "assert f(1) == 2\nassert f(n) == 2", "line 2: a value is not written out"),
        ("a.py", "assert f(1) == 2\nassert g(1) == 2", "call f, g; choose with --output"),
        ("a.py", "assert f(1) == 2\nassert f(1, 2) == 2", "line 2: every call must give"),
        ("a.py", "assert f({1}) == 2", "line 1: a set has no order"),
        ("a.py", "assert f(1) == 2\nassert f(7)", "line 2: this is not an example.*--output f"),
        ("a.py", "assert f(1) == 2\nassert len(f(7)) == 1", "line 2: this is not an example"),
        ("a.py", "assert f(1) == 2\nself.assertIn(f(7), [1])", "line 2: this is not an example"),
        ("a.py", "x = [1]\nx.append(2)\nassert f(x) == 2", "line 3: a value is not written out"),
        ("a.py", "if p:\n  x = 1\nelse:\n  assert f(x) == 2", "line 4: a value is not written"),
        ("a.csv", "a,b,output\n1,2,3\n4,5,\n2,2,4", "row 3: the other outputs are numbers"),
        ("a.py", "assert f(1) == (2", "line 1: this is not valid Python"),
        ("a.py", f"assert f({'-' * 50_000}1) == 2", "nested too deeply"),
        ("a.jsonl", '{"input": 1, "output": 1}\n{"input": 2}', "row 2.*no key named 'output'"),
        ("a.xlsx", "PK", "not a whole xlsx"),
        ("a.csv", "input,output\n" + "1,1\n" * 100_001, "past the limit of 100,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_named_with_its_row_and_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, name, text)


NAMED = [({"k": 1, "items": [30, 5]}, [5]), ({"k": 0, "items": []}, [])]
NAMED_FILES = {
    "objects.json": json.dumps([{"input": a, "output": b} for a, b in NAMED]),
    "pairs.json": json.dumps(NAMED),
    "flat.jsonl": "\n".join(json.dumps({**a, "Output": b}) for a, b in NAMED),
    "columns.json": '{"k": [1, 0], "items": [[30, 5], []], "output": [[5], []]}',
    "lists.csv": 'id,k,items,output\n1,1,"[30, 5]",[5]\n2,0,[],[]\n',
    "cases.csv": 'k,items,Case,output\n1,"[30, 5]",t01,[5]\n0,[],t02,[]\n',
    "numbered.csv": 'No,example_id,k,items,output\n1,0,1,"[30, 5]",[5]\n2,1,0,[],[]\n',
    "numbered.json": json.dumps([{"id": k, **a, "output": b} for k, (a, b) in enumerate(NAMED)]),
    "ids.json": '{"taskId": [1, 2], "k": [1, 0], "items": [[30, 5], []], "output": [[5], []]}',
    "spaces.csv": "k;items;output\n1;30 5;5\n0;;\n",
    "pandas.csv": 'k,items,output\n1.0,"[30, 5]",[5]\n0.0,[],[]\n',
    "pandas.json": json.dumps(NAMED).replace("1,", "1.0,").replace("30", "30.0"),
    "keywords.py": "assert drop(k=1, items=[30, 5]) == [5]\nassert [] == drop(items=[], k=0)",
    "pytest.py": "def drop(k=0, items=[]): open('ran', 'w')\ndrop()\ndef test_it():\n"
    "    assert drop(1, [30, 5]) == [5], 'why'\n    self.assertEqual(module.drop(), [])",
    "unittest.py": "def test(self):\n    self.assertListEqual(f(k=1, items=[30, 5]), [5])"
    "\n    self.assertEqual([], f(k=0, items=[]))",
    "variables.py": "def test():\n    xs = [30, 5]\n    got = f(k=1, items=xs)\n    want = [5]\n"
    "    assert got == want and f(k=0, items=[]) == []",
    "parametrize.py": "@pytest.mark.parametrize('n, xs, want', [(1, [30, 5], [5]), (0, [], [])])\n"
    "def test(n, xs, want):\n    assert f(k=n, items=xs) == want",
    "skipped.py": '"""\n>>> f(k=1, items=[30, 5])\n[5]\n>>> f(k=0, items=[])\n[]\n'
    '>>> f(k=2, items=[])  # doctest: +SKIP\n7\n"""',
    "doctests.py": 'def drop(k, items):\n    """\n    >>> import os\n    >>> drop(1, [30, 5])\n'
    '    [5]\n    >>> drop(0, []) == []\n    True\n    """',
}


@pytest.mark.parametrize("name", NAMED_FILES)
def test_every_format_can_name_arguments(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    task = read(tmp_path, name, NAMED_FILES[name]).task
    assert (task.names, [*map(str, task.types)]) == (("k", "items"), ["int", "list[int]"])
    assert (task.inputs, task.outputs) == ([(1, [30, 5]), (0, [])], [[5], []])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("examples", "options", "names"),
    [
        ([{"id": 7, "k": 1}, {"id": 3, "k": 2}], {}, ("id", "k")),
        ([{"PAID": 1, "k": 5}, {"PAID": 2, "k": 3}], {}, ("PAID", "k")),
        ([{"id": 1}, {"id": 2}], {}, ("id",)),
        ([{"input": {"id": 1, "k": 5}}, {"input": {"id": 2, "k": 3}}], {}, ("id", "k")),
        ([{"id": 1, "k": 5}, {"id": 2, "k": 3}], {"columns": {"input": ["id", "k"]}}, ("id", "k")),
    ],
    ids=["no count", "no id", "alone", "within the input", "chosen"],
)
def test_an_id_may_be_an_argument(tmp_path, examples, options, names):
    file = tmp_path / "a.json"
    file.write_text(json.dumps([each | {"output": 0} for each in examples]))
    assert nvm.read_examples(file, **options).task.names == names


@pytest.mark.parametrize(
    ("name", "text", "readings"),
    [
        ("a.csv", "3,6\n5,120", [([5], [1, 2, 0]), (5, 120)]),
        ("a.csv", "007,3\n12,2", [([1, 2], 2), ("12", 2)]),
        ("a.csv", '7,14\n"1,500","3,000"', [(1500, 3000), ([1, 500], [3, "000"])]),
        ("a.csv", "1 2,2 1\n30 4,4 30", [([30, 4], [4, 30])]),
        (
            "a.csv",
            "7,5.040\n10,3.628.800",
            [([1, 0], [3, ".", 6, 2, 8, ".", 8, 0, 0]), (10, 3628800)],
        ),
        ("a.csv", "7,5 040\n9,362 880", [(9, [362, 880]), (9, 362880)]),
        ("a.csv", "1,1\n3,1 2 3", [(3, [1, 2, 3])]),
        ("a.csv", "1 2,TRUE\n3,FALSE", [([3], "FALSE"), ([3], False)]),
        ("a.csv", '[[1]],1\n"[[1, 2], [3]]",6', [([[1, 2], [3]], 6)]),
        ("a.csv", """a,{}\nb,"{'b': 1}\"""", [("b", {"b": 1})]),
        ("a.json", "[[3, 6], [5, 120]]", [(5, 120)]),
        ("a.json", "[[[1], false], [[2, 30], true]]", [([2, 30], True)]),
        ("a.json", '[["[1]", 1], ["[[]]", 2]]', [([*"[[]]"], 2), ("[[]]", 2)]),
        ("a.json", '[[{"s": "007"}, " 7"]]', [("007", " 7")]),
        ("a.py", "assert f((1, 'a'))\nassert not f((2, ''))", [((2, ""), False)]),
    ],
)
def test_the_readings_of_a_file(tmp_path, name, text, readings):
    examples = read(tmp_path, name, "input,output\n" * (name == "a.csv") + text)
    tasks = [each.task for each in (examples, *examples.alternatives)]
    assert repr([(*task.inputs[-1], task.outputs[-1]) for task in tasks]) == repr(readings)


def test_several_columns_are_chosen_as_the_input(tmp_path):
    text = "a,note,b,gcd\n12,x,18,6\n"
    examples = read(tmp_path, "a.csv", text, columns={"input": ["b", "a"], "output": "gcd"})
    assert (examples.style.titles, examples.pairs) == (("b", "a"), [((18, 12), (6,))])
    assert examples.alternatives[0].pairs == [(("18", "12"), ("6",))]


def workbook(tmp_path, rows, merged=None):
    book = openpyxl.Workbook()
    for row in [["input", "output"], *rows]:
        book.active.append(row)
    if merged:
        book.active.merge_cells(merged)
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_what_a_spreadsheet_does_to_cells(tmp_path):
    with pytest.raises(InputError, match=r"row 3, column 'input'.*into the date"):
        nvm.read_examples(workbook(tmp_path, [["4 5", "5 4"], [datetime(2003, 1, 2), "3 2 1"]]))
    with pytest.raises(InputError, match="cell E2"):
        nvm.read_examples(workbook(tmp_path, [["a b", "b a", None, None, "checked"], ["c", "c"]]))
    labels = workbook(tmp_path, [["a a", "yes"], ["b b"], ["a b", "no"]], merged="B2:B3")
    assert nvm.read_examples(labels).task.outputs == ["yes", "yes", "no"]
