"""Learning from text. The search is tested alone where the neural check would add nothing."""

import json
import subprocess
import sys
from random import Random

import pandas as pd
import pytest

from glasswork import InputError, nvm
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.synthesis.text.cuts import Cuts
from glasswork.nvm.synthesis.text.fitting import Fitting
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.search import Search
from glasswork.nvm.synthesis.text.tidying import tidy
from glasswork.nvm.terms.printing import source
from glasswork.nvm.terms.types import TEXT

NAMES = [("Ada Lovelace", "A.L."), ("grace brewster hopper", "G.B.H."), ("émilie dupré", "É.D.")]
ANIMALS = ["red fox", "grey heron", "barn owl", "pine marten", "sea otter", "roe deer", "wild cat"]
# The last pair of each is not shown to the learner.
TASKS = {
    "initials": NAMES,
    "columns": [(("Ada", "Lovelace"), "A. L."), (("Alan", "Turing"), "A. T.")],
    "delimiter": [("a/b/notes.txt", "notes"), ("c/plan 2.md", "plan 2"), ("d/e/f/x1.jpeg", "x1")],
    "class": [("lot 17b", "17"), ("A4096 left", "4096"), ("no. 007", "007")],
    "position": [("5550123", "555-0123"), ("0071234", "007-1234")],
    "greek": [("οδυσσεύς ελύτης", "ΕΛΎΤΗΣ"), ("νίκος γκάτσος", "ΓΚΆΤΣΟΣ")],
    "no case": [("山田 太郎", "山田様"), ("佐々木 花", "佐々木様"), ("林 一", "林様")],
    "accents": [("Zoë Müller", "zoe.muller"), ("Łukasz Wójcik", "lukasz.wojcik")],
    "condition": [("ID-12", "ID-12"), ("345", "ID-345"), ("ID-6", "ID-6"), ("78", "ID-78")],
    "money": [("1234.567", "$1,234.57"), ("8.101", "$8.10"), ("-0.004", "$0.00")],
    "aligned": [("3.709", "    3.7"), ("45.98", "   46.0"), ("1234.56", " 1234.6")],
    "date": [("3 March 2021", "2021-03-03"), ("17 Nov 2019", "2019-11-17")],
    "window": [("11:12", "11:00-11:30"), ("08:47", "08:30-09:00"), ("23:59", "23:30-00:00")],
    "conversion": [("4 in", "101.6 mm"), ("13 in", "330.2 mm"), ("7.5 in", "190.5 mm")],
    "numerals": [("XIV", "14"), ("MCMXC", "1990"), ("XLII", "42")],
    "offset": [
        ("1976-04-28", "1976-06-12"),
        ("2010-06-21", "2010-08-05"),
        ("2023-12-30", "2024-02-13"),
    ],
}


class Best:
    """The best term for some pairs."""

    def __init__(self, pairs, unlabelled=()):
        rows, outputs = zip(*Examples.of(pairs, text=True).pairs, strict=True)
        self.names = [f"c{k}" for k in range(len(rows[0]))]
        fitting = Fitting(Problem.of(self.names, rows, [text for (text,) in outputs], unlabelled))
        list(fitting.run())
        self.term = fitting.fits[0].term
        self.misses = fitting.misses(self.term)

    def over(self, rows):
        return Problem.of(self.names, rows, []).examples.values(self.term)


def printed(term, names):
    return nvm.PythonProgram(source(tidy(term), names, [TEXT] * len(names), TEXT))


@pytest.mark.parametrize("task", TASKS)
def test_a_new_row_is_right_in_the_term_the_evaluator_and_python(task):
    found = Best(TASKS[task][:-1])
    [(given, (wanted,))] = Examples.of(TASKS[task][-1:], text=True).pairs
    program, namespace = printed(found.term, found.names), {}
    exec(str(program), namespace)
    assert found.over([given]) == [wanted]
    assert program.evaluate(*given) == namespace["program"](*given) == wanted


@pytest.mark.parametrize("task", ["accents", "window"])
def test_a_new_row_is_right_on_neurons(task):
    *shown, (given, wanted) = TASKS[task]
    assert nvm.learn(shown, text=True).run(given, engine="neural") == wanted


def test_fast_cuts_equal_their_steps():
    rng = Random(0)
    for _ in range(20):
        texts = tuple("".join(rng.choices("aBé山09 ,-=.", k=rng.randrange(12))) for _ in range(3))
        cuts = list(Cuts([texts]).of(texts, float("inf")))
        assert len(cuts) > 10
        assert [values for _, values in cuts] == [step.over(texts) for step, _ in cuts]


@pytest.mark.parametrize("seed", range(6))
def test_every_term_means_what_its_printed_source_does(seed):
    rng = Random(seed)
    words = [
        "ab",
        "Cd",
        "7",
        "08",
        "1.5",
        "'",
        '"',
        "\\",
        "%",
        "{",
        "é",
        " ",
        "-",
        "3/4/2020",
        "\n",
    ]
    rows = [tuple("".join(rng.choices(words, k=4)) for _ in "ab") for _ in range(12)]
    outputs = [a[rng.randrange(3) :].upper() + rng.choice(words) + b[:3] for a, b in rows[:2]]
    names = ["class_", "len"]
    fits = Search(Problem.of(names, rows[:2], outputs)).fits()
    assert fits
    for fit in fits[:4]:
        namespace, results = {}, Problem.of(names, rows, []).examples.values(fit.term)
        exec(str(printed(fit.term, names)), namespace)
        assert results[:2] == outputs
        for row, wanted in zip(rows, results, strict=True):
            if wanted is None:
                with pytest.raises((ArithmeticError, ValueError, LookupError)):
                    namespace["program"](*row)
            else:
                assert namespace["program"](*row) == wanted


def test_rows_without_outputs_settle_an_open_choice():
    pairs, other = [("06/06/2020", "6 June")], ("25/12/2021",)
    assert Best(pairs).over([other]) == [None]
    assert Best(pairs, unlabelled=[other]).over([other]) == ["25 December"]


def test_a_rare_form_among_many_examples_is_learned():
    pairs = [(f"{k} kg", f"{k}") for k in range(10, 400)] + [("n/a", "?"), ("none", "?")]
    found = Best(pairs)
    assert not found.misses
    assert found.over([("12345 kg",)]) == ["12345"]


def test_a_mistyped_output_is_named_and_lowers_trust():
    pairs = [(name, name.title() + "!") for name in ANIMALS] + [("mute swan", "Mtue Sawn")]
    model = nvm.learn(pairs, text=True)
    assert (model.trust, model.suggestion.places) == ("low", ["example 8"])
    model = nvm.learn(pairs, text=True, errors=1)
    assert [miss.place for miss in model.misses] == ["example 8"]
    assert model.run("mute swan", "symbolic") == "Mute Swan!"


def test_names_for_inputs_become_a_table_that_guesses_nothing():
    found = Best([("SF", "San Francisco"), ("LA", "Los Angeles"), ("NY", "New York")])
    assert found.over([("LA",), ("DC",)]) == ["Los Angeles", None]


def test_two_examples_are_trusted_only_beside_the_rows_to_be_run():
    pairs = [("Ada Lovelace", "Lovelace, Ada"), ("Grace Hopper", "Hopper, Grace")]
    assert "two examples" in str(nvm.learn(pairs, text=True).verdict)
    assert nvm.learn(pairs, text=True, unlabelled=["Alan Turing"]).trust == "high"


def test_a_constant_is_not_trusted():
    assert nvm.learn([("7", "no value was measured here")], text=True).trust == "low"


def test_a_model_saves_and_exports(cli, tmp_path):
    model = nvm.learn(NAMES, text=True)
    assert (model.fits, model.trust, model.learner) == (True, "high", "text")
    model.save(tmp_path / "run")
    assert nvm.load(tmp_path / "run").run("Alan Turing") == "A.T."
    assert cli("nvm", "run", tmp_path / "run", "Alan Turing").out == "A.T.\n"
    model.export(tmp_path / "initials.py")
    code = "from initials import program; print(program('a b c'))"
    done = subprocess.run([sys.executable, "-S", "-c", code], cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"A.B.C."


def test_pandas_columns_work_as_they_are():
    frame = pd.DataFrame(
        {"kind": ["fox", "owl", "vole", None], "number": [7, 12, 305, None]}, index=[*"abcd"]
    )
    frame["tag"] = ["F-7", "O-12", None, None]
    inputs = frame[["kind", "number"]]
    rows = zip(zip(frame.kind, frame.number, strict=True), frame.tag, strict=True)
    for examples in (rows, (inputs, frame.tag), frame):
        model = nvm.learn(examples, text=True)
        assert model.run(("vole", 305), "symbolic") == "V-305"
    assert "def program(kind: str, number: str)" in str(model.program)
    tags = model.run(frame, "symbolic").fillna("gap").to_dict()
    assert tags == {"a": "F-7", "b": "O-12", "c": "V-305", "d": "gap"}
    reordered = frame[["tag", "number", "kind"]][:3]
    assert reordered.apply(model.run, axis=1, args=["symbolic"]).tolist() == [*tags.values()][:3]
    model = nvm.learn((frame.kind[:2], frame.kind[:2].str.upper()), text=True)
    assert model.run(frame.kind[:3]).tolist() == ["FOX", "OWL", "VOLE"]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([(("a", "b"), "x"), ("a", "y")], "example 2: the input has 1 columns"),
        ([("a", ["x", "y"])], "example 1: .* is not text"),
        ([(b"a", "x")], "example 1: .* is not text"),
        ([("a", "x"), ("a", "y")], "two outputs"),
        ([("a", None)], "no examples"),
        ([("a", "x" * 1001)], "limit of 1,000"),
        ([("a" * 10_001, "x")], "limit of 10,000"),
        ([(("a",) * 65, "x")], "limit of 64"),
    ],
)
def test_bad_examples_are_refused(pairs, message):
    with pytest.raises(InputError, match=message):
        nvm.learn(pairs, text=True)


@pytest.mark.parametrize(
    ("pairs", "is_text"),
    [
        ([("red fox", "R.F."), ("grey heron", "G.H."), ("barn owl", "B.O.")], True),
        ([("Ada Lovelace", "Lovelace, Ada"), ("Alan Turing", "Turing, Alan")], True),
        ([("2021-03-04", "4/3/2021"), ("1999-12-25", "25/12/1999")], True),
        ([("ada@one.example", "Ada"), ("alan@two.example", "Alan")], True),
        ([("red fox", "fox red"), ("a grey heron", "heron grey a")], False),
        ([("abc", "cba"), ("de", "ed")], False),
        ([("ab", "AB"), ("bba", "BBA"), ("a", "A")], False),
        ([("12 7 30", "49"), ("5 81", "86"), ("44 100 2", "146")], False),
        ([("[1, 22]", "[2]"), ("[33, 4]", "[3]")], False),
        ([("jump twice", "JUMP JUMP"), ("walk", "WALK"), ("walk twice", "WALK WALK")], False),
        ([("the cat sat", "yes"), ("cat the sat", "no"), ("a dog ran", "yes")], False),
    ],
)
def test_text_is_recognised_and_symbols_keep_their_reading(pairs, is_text, tmp_path):
    file = tmp_path / "examples.json"
    file.write_text(json.dumps([{"input": a, "output": b} for a, b in pairs]))
    assert nvm.read_examples(file).style.text == is_text
    assert nvm.read_examples(file, symbols="text").pairs == [((a,), (b,)) for a, b in pairs]
    assert not nvm.read_examples(file, symbols="separated").style.text


def test_learn_says_that_it_read_text_and_takes_several_columns(cli, tmp_path):
    file, new = tmp_path / "names.csv", tmp_path / "new.csv"
    file.write_text("input,output\nred fox,R.F.\ngrey heron,G.H.\nbarn owl,B.O.\n")
    done = cli("nvm", "learn", file, "--json")
    assert "each cell is one text" in done.err
    assert (done.json["symbols"], done.json["learner"]) == ("text", "text")

    file.write_text("first,last,output\nAda,Lovelace,A. Lovelace\nAlan,Turing,A. Turing\n")
    new.write_text("last,first\nHopper,Grace\n")
    assert cli("nvm", "learn", file, "--symbols", "text", "--out", tmp_path / "run").status == 0
    assert cli("nvm", "run", tmp_path / "run", "--file", new).out == "G. Hopper\n"
    assert cli("nvm", "run", tmp_path / "run", "Emmy", "Noether").out == "E. Noether\n"
