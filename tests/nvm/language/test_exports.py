"""Exports, run by onnxruntime and by CPython with no help from Glasswork."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from glasswork import InputError, nvm

SAVED = Path(__file__).parents[2] / "saved"


class Exported:
    def __init__(self, model, folder, **bounds):
        model.export(path := folder / "network.onnx", overwrite=True, **bounds)
        onnx.checker.check_model(path, full_check=True)
        self.graph, options = onnx.load(path).graph, onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options)
        metadata = self.session.get_modelmeta().custom_metadata_map
        self.metadata = {key: json.loads(value) for key, value in metadata.items()}

    def __call__(self, symbols):
        known = self.metadata["input_symbols"]
        tokens = [known.index(None if type(s) is int else s) for s in symbols]
        numbers = {"numbers": [s for s in symbols if type(s) is int]} if None in known else {}
        return self.run(tokens=tokens, **numbers)

    def run(self, **inputs):
        inputs = {name: np.array(values, np.int64) for name, values in inputs.items()}
        output, status = self.session.run(["output", "status"], inputs)
        said = " ".join(self.metadata["output_symbols"][token] for token in output)
        return said if status == 0 else (self.metadata["statuses"][status], said)

    def operators(self):
        [loop] = (node for node in self.graph.node if node.op_type == "Loop")
        return [node.op_type for node in (*self.graph.node, *loop.attribute[0].g.node)]


def test_a_sort_and_a_reverse_differ_only_in_their_weights(tmp_path):
    sort, reverse = (
        Exported(
            nvm.compile(f"def program(x: list): return {body}"),
            tmp_path,
            alphabet=[10, 9, 2],
            max_length=4,
        )
        for body in ("sorted(x)", "x[::-1]")
    )
    assert [sort(["9", "10", "2"]), sort([])] == ["2 9 10", ""]
    assert reverse(["9", "10", "2", "2"]) == "2 2 10 9"
    assert {*sort.operators()} == {*reverse.operators()}
    for tokens in ([0, -1, 1], [0, 3, 1], [0] * 5):
        assert reverse.run(tokens=tokens) == ("input", "")


def test_any_signature_takes_its_numbers_beside_its_tokens(tmp_path):
    model = nvm.compile("def program(text: str, times: int): return text * times + str(times)")
    run = Exported(model, tmp_path, alphabet="ab", max_length=4)
    assert [run(["a", "b", "", 2]), run(["a", "", -70])] == ["a b a b 2", "- 7 0"]
    for wrong in (["a", "", 10**12], ["a", "", 1, 1]):
        assert run(wrong) == ("input", "")
    assert run.run(tokens=[0, 2, 3], numbers=[]) == ("input", "")

    model = nvm.compile("def f(rows: list[list[int]], b: bool): return [sum(r) + b for r in rows]")
    assert Exported(model, tmp_path)([0, 5, -1, "", 0, "", "", 1]) == "< 5 > < 1 >"


def test_floats_and_unions_enter_as_numbers(tmp_path):
    model = nvm.compile("def f(a: float, b: int | str): return a < 0, isinstance(b, str)")
    run = Exported(model, tmp_path, alphabet="x")
    tags = run.metadata["tags"]
    assert run([-1, 2**52, -53, tags["str"], "x", ""]) == "( True True >"
    assert run([1, 2**52, -53, tags["int"], 7]) == "( False False >"


def test_computed_numbers_leave_as_digits_and_failures_as_statuses(tmp_path):
    source = """def program(x: list[int]):
    while x[0] == 3:
        pass
    return [x[0], 70 // x[0] * x[0] - 100]"""
    run = Exported(nvm.compile(source), tmp_path, alphabet=[0, 3, 50], max_length=2, max_ticks=1500)
    assert run(["50"]) == "50 < - 5 0 >"
    assert [run([]), run(["0"]), run(["3"])] == [("index", ""), ("zero", ""), ("endless", "")]


def test_columns_of_text_are_parted_by_the_empty_symbol(tmp_path):
    model = nvm.compile("def program(a: str, b: str): return b.upper() + a")
    assert Exported(model, tmp_path, alphabet="ab", max_length=4)(["a", "", "b"]) == "B a"


@pytest.mark.parametrize(
    ("kind", "given", "wanted"),
    [("nvm.program", "abc", "cba"), ("nvm.training", "12", "21"), ("nvm.controller", "725", "75")],
)
def test_folders_of_the_first_release_export_both_ways(kind, given, wanted, cli, tmp_path):
    assert cli("nvm", "export", SAVED / kind, "--to", tmp_path / "exported.py").status == 0
    script = f"from exported import program; print(*program({[*given]}), sep='')"
    done = subprocess.run(
        [sys.executable, "-S", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == f"{wanted}\n", done.stderr
    run = Exported(nvm.load(SAVED / kind), tmp_path, alphabet=given, max_length=3)
    assert run(given) == " ".join(wanted)


def test_a_python_export_has_just_the_library_that_it_uses(tmp_path):
    nvm.compile("def program(x: list): return unique(x)").export(path := tmp_path / "p.py")
    exec(path.read_text(encoding="utf-8"), namespace := {})
    assert namespace.keys() == {"__builtins__", "program", "unique"}
    assert namespace["program"]([2, 1, 2]) == nvm.load(path).run([2, 1, 2]) == [2, 1]


@pytest.mark.parametrize(
    ("name", "bounds", "message"),
    [
        ("p.txt", {}, r"ends in \.py or \.onnx"),
        ("p.onnx", {}, "--alphabet"),
        ("p.onnx", {"alphabet": "a", "max_length": 0}, "max_length must be a positive"),
        ("p.onnx", {"alphabet": "a", "max_length": 10**9}, "longest input"),
    ],
)
def test_bad_bounds_are_refused(name, bounds, message, tmp_path):
    with pytest.raises(InputError, match=message):
        nvm.compile("def program(x): return x").export(tmp_path / name, **bounds)
    assert not [*tmp_path.iterdir()]
