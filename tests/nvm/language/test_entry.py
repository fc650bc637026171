"""Any signature in, and any plain value out."""

import inspect
import json

import numpy as np
import pytest

from glasswork import InputError, nvm

both = pytest.mark.parametrize("engine", ["neural", "symbolic"])
VALUES = {
    "bool": [True, False],
    "list[list[int]]": [[], [[], [1, -2]]],
    "tuple[str, int | None, bool]": [("é a", None, True), ("", -7, False)],
    "tuple[int, ...]": [(), (3, 4, 5)],
    "dict[str, list[str]]": [{}, {"b": ["x", ""], "a": []}],
    "set[tuple[int, int]]": [set(), {(1, 2), (2, 1)}],
    "list[int | None] | None": [None, [], [None], [0, None]],
    "list": [["10", "9"], [3, 1], [[1], []]],
}


@both
@pytest.mark.parametrize("annotation", VALUES)
def test_a_value_comes_back_as_it_went_in(annotation, engine):
    same = nvm.compile(f"def same(k: int, v: {annotation}, s: str): return v").function(engine)
    for value in VALUES[annotation]:
        assert (result := same(1, value, "s")) == value
        assert isinstance(value, set) or repr(result) == repr(value)


@both
def test_types_that_are_not_annotated_come_from_the_call(engine):
    twice = nvm.compile("def twice(v, n=2):\n    'Again.'\n    return v * n").function(engine)
    assert (twice(4), twice("ab"), twice(n=3, v=[1]), twice(np.int8(3))) == (8, "abab", [1] * 3, 6)
    assert (str(inspect.signature(twice)), twice.__doc__) == ("(v, n=2)", "Again.")


@both
def test_the_arguments_are_left_as_they_were(engine):
    clear = nvm.compile("def clear(rows): rows[0].clear()").function(engine)
    assert (clear(rows := [[1], [2]]), rows) == (None, [[1], [2]])
    with pytest.raises(InputError, match="stands twice"):
        clear([[1]] * 2)


def test_arguments_must_fit_the_annotations():
    f = nvm.compile("def f(k: int, b: list[int]): return b[k]").function()
    with pytest.raises(InputError, match=r"b takes list\[int\], and .\['a'\]. is not"):
        f(0, ["a"])
    with pytest.raises(TypeError, match="missing a required argument: 'b'"):
        f(0)


def test_the_entry_is_named_or_plain(cli, tmp_path):
    source = "def up(n): return n + 1\ndef pair(n, s): return {s: up(n)}\n"
    assert nvm.compile(source).run((1, "a")) == {"a": 2}
    nvm.compile(source, name="up").save(tmp_path / "run")
    assert nvm.load(tmp_path / "run").function()(4) == 5
    (file := tmp_path / "p.py").write_text(source + "def first(x): return x[0]\n")
    assert "pair, first" in cli("nvm", "run", file, "1").err
    outcome = cli("nvm", "run", file, "--function", "first", "[(1, 'a b')]", "--json", "--trace")
    assert json.loads(outcome.out)["outputs"] == [["(1, 'a b')"]]
