"""Everything around the search, on plain values, with a learner that offers set programs."""

import io
import json
import runpy
from itertools import product
from random import Random

import pytest

from glasswork import InputError, nvm
from glasswork.nvm import learning
from glasswork.nvm.examples.style import Style
from glasswork.nvm.results.evidence import Question
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import GaveUp, Work
from glasswork.nvm.synthesis.portfolio import LearnerSpec

SPLIT = """def program(k: int, b: list[int]) -> tuple[list[int], dict[int, str]]:
    return b[:k], {v: str(v) for v in b[k:]}"""


def split(k, b):
    return b[:k], {v: str(v) for v in b[k:]}


PAIRS = [({"k": k, "b": b}, split(k, b)) for k, b in [(1, [3, 50]), (0, []), (2, [9, 8, 7])]]


@pytest.fixture
def proposing(monkeypatch):
    """Makes the portfolio offer, for each signature of a task, a program and its bits."""

    def propose(programs):
        def learner(request):
            yield Work(0.001)
            requests.append(request)
            if (key := ", ".join(map(str, request.task.types))) not in programs:
                raise GaveUp("it has nothing")
            yield Found(nvm.PythonProgram(programs[key][0]), programs[key][1], ())

        monkeypatch.setattr(learning, "proposer", learner, raising=False)
        monkeypatch.setattr(
            learning, "LEARNERS", {"given": LearnerSpec(f"{learning.__name__}:proposer")}
        )
        return requests

    requests = []
    return propose


@pytest.mark.parametrize(
    ("pairs", "signature"),
    [
        ([([1, 2], [2]), ([], [])], "x: list[int] -> list[int]"),
        ([(["a", "b"], 2)], "x: list -> int"),
        ([([2.5, 10], [10])], "x: list -> list"),
        ([([1, 2], True)], "x: list[int] -> bool"),
        ([(5, 120)], "n: int -> int"),
        ([([[1], [2]], [[1, 2]])], "x: list[list[int]] -> list[list[int]]"),
        ([(["a", "a"], {"a": 2})], "x: list[str] -> dict[str, int]"),
        ([(("ab", 1), "bc")], "a: str, b: int -> str"),
        ([(3, "Fizz")], "n: int -> str"),
        ([((1, [2]), 2)], "a: int, b: list[int] -> int"),
        (
            [({"Unit price": 1, "in": "a"}, (1, "a"))],
            "unit_price: int, in_: str -> tuple[int, str]",
        ),
    ],
)
def test_every_kind_of_example_is_a_typed_task(pairs, signature):
    task = nvm.Examples.of(pairs).task
    parameters = ", ".join(map("{}: {}".format, task.names, task.types))
    assert f"{parameters} -> {task.result}" == signature


def test_a_function_runs_saves_and_exports_with_its_types(proposing, tmp_path):
    proposing({"int, list[int]": (SPLIT, 20)})
    wrong = ({"k": 1, "b": [4]}, ([], {1: "x"}))
    nvm.learn([*PAIRS, wrong]).save(tmp_path / "m")
    model = nvm.load(tmp_path / "m")
    [miss] = model.misses
    assert (miss.place, miss.input, miss.wanted, miss.got) == ("example 4", *wrong, ([4], {}))
    assert model.examples == nvm.Examples.of([*PAIRS, wrong])
    assert "k=1, b=[4]" in str(model)
    wanted = [6], {70: "70"}
    assert model.run({"b": [6, 70], "k": 1}) == model.run((1, range(6, 71, 64))) == wanted
    assert model.function()(1, b=[6, 70]) == wanted
    with pytest.raises(InputError, match="give the arguments k, b"):
        model.run({"k": 1})
    model.export(tmp_path / "f.py")
    assert runpy.run_path(tmp_path / "f.py")["program"](1, [6, 70]) == wanted


def test_a_question_keeps_its_values_when_stored():
    style = Style(plain=True, titles=("k", "t"))
    question = Question.of(style, (1, (2, "a")), ({3: True},), None)
    assert str(question) == "What should k=1, t=(2, 'a') give? This program gives {3: True}."
    assert Question.from_table(json.loads(json.dumps(question.to_table()))) == question


@pytest.fixture
def saved(proposing, cli, tmp_path):
    proposing({"int, list[int]": ("def program(k: int, b: list[int]): return b[k:]", 20)})
    (tmp_path / "a.py").write_text("assert f(k=1, b=[3, 50]) == [50]\nassert f(k=0, b=[]) == []")
    (tmp_path / "test.csv").write_text("b,k,output\n1 2 3,2,3\n4 5,0,5\n")
    options = "--test", tmp_path / "test.csv", "--out", tmp_path / "m", "--json"
    [miss] = cli("nvm", "learn", tmp_path / "a.py", *options).json["test"]["misses"]
    assert miss == {"place": "row 3", "input": {"k": 0, "b": [4, 5]}, "wanted": [5], "got": [4, 5]}
    return tmp_path / "m"


def test_run_takes_literals_and_files(cli, saved, tmp_path):
    for words in (["1", "[7, 8, 9]"], ["1", "7", "8", "9"], ["b=[7,8,9]", "k=1"]):
        assert cli("nvm", "run", saved, *words, "--engine", "symbolic").out == "[8, 9]\n"
    for name, text in {
        "in.txt": "1, [7, 8, 9]\n",
        "in.csv": "B,K\n7 8 9,1\n",
        "in.jsonl": '{"k": 1, "b": [7, 8, 9]}',
        "lists.json": "[[1, [7, 8, 9]]]",
        "pairs.json": '[[{"k": 1, "b": [7, 8, 9]}, []]]',
    }.items():
        (tmp_path / name).write_text(text)
        done = cli("nvm", "run", saved, "--file", tmp_path / name, "--json").json
        assert (done["outputs"], done["results"]) == ([["8", "9"]], [[8, 9]])
    assert "takes 2 values (k, b), not 1" in cli("nvm", "run", saved, "1").err
    assert "b[k:]" in cli("nvm", "run", saved, "1", "[7]", "--trace").out
    assert cli("report", saved, "--input", "1, [7, 8]").status == 0
    assert "k=1, b=[7, 8]" in (saved / "report.html").read_text()


@pytest.mark.parametrize(("digit_bits", "output"), [(9, "0021\n"), (11, "21\n")])
def test_the_reading_with_the_shorter_program_wins(proposing, cli, tmp_path, digit_bits, output):
    as_digits = "def program(x: list): return x[::-1]", digit_bits
    as_number = "def program(n: int): return int(str(n)[::-1])", 10
    proposing({"list[int]": as_digits, "int": as_number})
    (tmp_path / "a.csv").write_text("input,output\n12,21\n345,543\n")
    cli("nvm", "learn", tmp_path / "a.csv", "--out", tmp_path / "m")
    assert cli("nvm", "run", tmp_path / "m", "1200").out == output


def test_characters_are_compared_as_text(proposing, cli, tmp_path):
    proposing({"list": ("def program(x: list[str]): return [x[0], str(len(x))]", 9)})
    (tmp_path / "a.csv").write_text("input,output\naaa,a3\nb,b1\n")
    (tmp_path / "test.csv").write_text(f"input,output\n{'c' * 12},c12\n")
    options = "--test", tmp_path / "test.csv", "--out", tmp_path / "m", "--json"
    assert cli("nvm", "learn", tmp_path / "a.csv", *options).json["test_accuracy"] == 1
    assert nvm.load(tmp_path / "m").function()("d" * 10) == "d10"


def test_a_function_of_symbols_gives_what_its_examples_did(proposing, tmp_path):
    proposing({"list": ("def program(x: list[str]): return [str(len(x))]", 9)})
    (tmp_path / "a.csv").write_text("input,output\na b,2\nb,1\n")
    for examples in ([(["a", "b"], 2), (["b"], 1)], nvm.read_examples(tmp_path / "a.csv")):
        assert nvm.learn(examples).function()(["c"] * 6) == 6


def test_an_answer_becomes_an_example(monkeypatch):
    from types import SimpleNamespace

    from glasswork.cli.asking import answered

    examples = nvm.Examples.of([({"k": 1, "b": [3]}, [3])])
    question = Question.of(examples.style, (2, [4]), None)
    monkeypatch.setattr("sys.stdin", io.StringIO("{\n4 5\n"))
    more = answered(SimpleNamespace(examples=examples, style=examples.style, question=question))
    assert (more.pairs[1], more.places[1]) == (((2, [4]), ([4, 5],)), "answer 1")


def test_the_search_gets_the_source_of_the_users_functions(proposing):
    requests = proposing({})
    model = nvm.learn(PAIRS, using=[split, "def same(v): return v"])
    assert requests[0].using.startswith("def split(k, b):")
    assert requests[0].using.endswith("def same(v): return v")
    assert str(model).startswith("No program was found")
    assert "ValueError" not in str(model) and "What to try" in str(model)
    with pytest.raises(InputError, match="cannot be found"):
        nvm.learn(PAIRS, using=len)


def test_a_written_function_reads_files_and_has_a_page(cli, tmp_path):
    source = "def cut(words: list[str], k: int, fill: dict[str, int]): return words[k:], fill"
    nvm.compile(source).save(folder := tmp_path / "m")
    (tmp_path / "in.csv").write_text("k,words,fill\n1,7 to 8,{'a': 1}\n")
    assert (
        cli("nvm", "run", folder, "--file", tmp_path / "in.csv").out == "(['to', '8'], {'a': 1})\n"
    )
    for options in ([], ["--input", "['a'], 0, {}"]):
        assert cli("report", folder, "--overwrite", *options).status == 0
        assert 'id="runs"' in (folder / "report.html").read_text()


def test_each_line_of_a_text_file_is_an_input(cli, tmp_path):
    (tmp_path / "size.py").write_text("def program(line: str): return len(line)")
    (tmp_path / "in.txt").write_text(" a \n\nbc\n")
    assert cli("nvm", "run", tmp_path / "size.py", "--file", tmp_path / "in.txt").out == "3\n0\n2\n"


def test_an_export_has_the_name_in_the_asserts(saved, tmp_path):
    nvm.load(saved).export(tmp_path / "out.py")
    exported = runpy.run_path(tmp_path / "out.py")
    assert exported["f"](b=[1, 2], k=1) == exported["program"](1, [1, 2]) == [2]


def test_exports_order_symbols_as_the_model_does(proposing, tmp_path):
    proposing({"list[int]": ("def program(x: list) -> list:\n    return sorted(x)", 5)})
    model = nvm.learn([([10, 9], [9, 10])])
    assert model.run(["10", "9", "2"]) == ["2", "9", "10"]
    model.export(tmp_path / "sort.py")
    assert "def program(x: list[int])" in (tmp_path / "sort.py").read_text()
    with pytest.raises(InputError, match="only numbers or only words"):
        model.export(tmp_path / "sort.onnx", alphabet=["10", "9", "a"])


def test_an_export_reads_numerals_if_the_examples_were_text(tmp_path):
    (tmp_path / "sort.csv").write_text("input,output\n10 9 2,2 9 10\n3 21 1 99,1 3 21 99\n7 5,5 7")
    nvm.learn(nvm.read_examples(tmp_path / "sort.csv")).export(tmp_path / "sort.py")
    exported = runpy.run_path(tmp_path / "sort.py")["program"]
    assert exported(["10", "9", "2"]) == exported([10, 9, 2]) == [2, 9, 10]
    assert nvm.compile((tmp_path / "sort.py").read_text()).run([10, 9, 2]) == [2, 9, 10]


def test_a_question_shows_a_rival_that_gives_none():
    question = Question([], 0, None, "def program(x): return None", plain=True)
    assert str(question).endswith("This program gives 0, and another that fits gives None.")


def test_an_automaton_takes_a_named_argument():
    rng = Random(0)
    words = ["".join(rng.choices("ab", k=rng.randint(1, 9))) for _ in range(150)]
    model = nvm.learn([({"word": w}, w.count("a") % 3 == 0) for w in words], learner="merging")
    assert "def program(word: str) -> bool:" in str(model.program)
    assert [model.function()(word="ab" * n) for n in (20, 21)] == [False, True]


def test_a_grammar_asks_in_the_types_of_a_named_argument():
    terms = product(range(1, 6), "+*", range(1, 6))
    pairs = [({"sum": f"{a}{op}{b}"}, a + b if op == "+" else a * b) for a, op, b in terms]
    model = nvm.learn([*pairs, ({"sum": "2+3+4"}, 9), ({"sum": "7"}, 7)], learner="grammar")
    question = model.question
    assert {*"+*"} <= {*question.input["sum"]}
    assert model.run(question.input, "symbolic") == question.output != question.rival_output


def test_the_verdict_agrees_with_trust_after_a_poor_black_box(proposing):
    proposing({"list[int]": ("def program(x: list): return x[::-1]", 6)})
    model = nvm.distil(lambda x: x[::-1] if len(x) < 9 else x, alphabet=range(10))
    assert model.fits and model.trust == "low" and str(model.verdict).startswith("low: it gets")
