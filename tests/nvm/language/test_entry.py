"""Any signature in, and any plain value out."""

import functools
import inspect
import json
import math
import re
from collections import Counter
from re import findall

import numpy as np
import pytest

from glasswork import GlassworkError, InputError, nvm
from glasswork.nvm.language.failures import Status
from oracles.cpython import outcome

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
def test_only_a_function_without_a_result_changes_its_arguments(engine):
    clear = nvm.compile("def clear(rows, *, k=0): rows[k].clear()").function(engine)
    assert (clear(rows := [[1], [2]]), rows) == (None, [[], [2]])
    last = nvm.compile("def last(rows): return rows.pop()").function("symbolic")
    assert (last(rows), rows) == ([2], [[], [2]])
    with pytest.raises(InputError, match="plain dict"):
        last(Counter("ab"))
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
    said = cli("nvm", "run", file, "--function", "first", "[(1, 'a b')]", "--json", "--trace")
    assert json.loads(said.out)["outputs"] == [["(1, 'a b')"]]


@pytest.mark.parametrize(
    ("definition", "word", "result"),
    [
        ("f(x: str): return x[::-1]", "'a b'", ["b a"]),
        ("f(x: str): return x[::-1]", "a b", ["b a"]),
        ("program(x: str): return x[::-1]", "'ab'", ["'ba'"]),
        ("f(x: list): return sorted(x)", "['9', '10']", ["10", "9"]),
        ("f(x: list): return x[0]", "[(1, 'a'), 2]", ["(1, 'a')"]),
        ("f(x: list[str]): return x", "['a, b', '']", ["a, b", ""]),
        ("f(x: float): return -x", "inf", ["-inf"]),
    ],
)
def test_a_function_takes_literals_on_the_command_line(definition, word, result, cli, tmp_path):
    (file := tmp_path / "p.py").write_text(f"def {definition}")
    said = cli("nvm", "run", file, word, "--json", "--engine", "symbolic")
    assert json.loads(said.out)["outputs"] == [result]


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        (["1"], "[1, '!']"),
        (["'1'", "mark='?'"], "['1', '?']"),
        (["mark=2", "v=a=b"], "['a=b', 2]"),
        (["1", "v=2"], "second value"),
        (["mark=2", "1"], "follows a keyword"),
        (["true"], "write True"),
        (["1", "--function", "g"], "there is no function named g; there are f"),
    ],
)
def test_the_command_line_is_a_call_in_python(words, printed, cli, tmp_path):
    (file := tmp_path / "p.py").write_text("def f(v, mark='!'): return [v, mark]")
    said = cli("nvm", "run", file, *words, "--engine", "symbolic")
    assert (printed in said.out + said.err, said.status) == (True, 2 * (printed[0] != "["))


LIMIT = 10


def clipped(value):
    return min(math.gcd(value, 24), LIMIT)


def test_a_function_compiles_with_all_that_it_refers_to():
    step = 2

    def total(values):
        """An
        indented text."""
        return sum(clipped(v) for v in values[::step]), repr(Counter(values))

    assert nvm.compile(total).function("symbolic")([12, 5, 8]) == total([12, 5, 8])
    assert nvm.compile(lambda n: n + LIMIT).function()(1) == 11
    with pytest.raises(InputError, match="json cannot be imported"):
        nvm.compile(lambda text: json.loads(text))
    with pytest.raises(InputError, match="text or a Python function"):
        nvm.compile(len)


def test_a_function_keeps_its_defaults_and_the_tables_that_it_shares():
    first, table = [], {"clip": clipped, "size": abs, "far": [math.inf]}
    second = first
    for k in (1, 2):

        def step(v, by=k * LIMIT):
            first.append(table["clip"](v) + table["size"](-by))
            return second, table["far"]

    assert nvm.compile(step).function("symbolic")(8) == step(8) == ([28], [math.inf])


def test_a_function_is_refused_if_its_text_is_not_all_of_it():
    plus_one = functools.wraps(clipped)(lambda value: clipped(value) + 1)
    rows, pattern = [[0]] * 2, re.compile("a")
    for function, message in [
        (plus_one, "clipped has a decorator"),
        (functools.cache(clipped), "clipped has a decorator"),
        (lambda k: rows[k], "rows shares a list"),
        (lambda text: pattern.split(text), "an object of the class Pattern"),
        (lambda text: findall("a", text), "re cannot be imported.*'from re import findall"),
    ]:
        with pytest.raises(InputError, match=message):
            nvm.compile(function)


SCRIPT = """import sys
def half(n):
    print("halving", n)
    return [n // 2, "left"]
def unused(): return open("f")
print(half(4))
if __name__ == "__main__":
    half(int(sys.argv[1]))
"""


def test_a_script_runs_and_exports_without_what_was_not_checked(cli, tmp_path):
    (file := tmp_path / "half.py").write_text(SCRIPT)
    said = cli("nvm", "run", file, "--function", "half", "9", "--json", "--trace")
    assert (json.loads(said.out)["outputs"], said.err) == ([["4", "left"]], "halving 9\n")
    assert cli("nvm", "export", file, "--function", "half", "--to", tmp_path / "out.py").status == 0
    assert (tmp_path / "out.py").read_text().splitlines()[2:] == SCRIPT.splitlines()[1:4]


@pytest.mark.parametrize(
    "line",
    [
        "print(T.pop())",
        "print(heappop(T))",
        "print(reset())",
        "for i in range(2): T[i] = 0",
        "for N in range(2): print(f())",
        "if True: from math import pow",
        "alias().clear(); pass",
    ],
)
def test_a_line_that_changes_what_the_program_sees_is_not_left_out(line):
    head = "from heapq import heappop\nT = [1, 2]\nN = 1\ndef f(): return T[0], N, pow(2, 3)\n"
    helpers = "def alias(): return T\ndef reset():\n global N\n N = 2\n"
    with pytest.raises(InputError, match=r"line \d: (only functions and constants|global)"):
        nvm.compile(head + helpers + line, name="f")


def test_lines_that_only_try_a_function_out_are_left_out():
    program = "T = [5, 6]\ndef f(n):\n out = []\n for i in T: out.append(i + n)\n return out"
    trials = "def test_f(): assert f(0)\ntest_f()\nn = int(input())\nfor i in T: print(f(n))"
    trials += "\nimport unittest\nclass Check(unittest.TestCase):\n def test(self): assert f(1)"
    model = nvm.compile(f"import re\n{program}\n{trials}")
    assert (str(model.program), model.function("symbolic")(1)) == (program, [6, 7])


def test_an_exception_has_no_value():
    with pytest.raises(InputError, match="line 3: an exception has no value, so e cannot"):
        nvm.compile("def f(s):\n try: return int(s)\n except ValueError as e: print(e)")


@pytest.mark.parametrize("use", ["return [b - a for a, b in z]", "if (n := len(list(z))): pass"])
def test_an_iterator_that_is_named_and_used_at_once_is_not_kept(use):
    source = f"def f(x: list[int]):\n z = zip(x, x[1:])\n {use}"
    assert not nvm.compile(source).program.inference.general


@both
def test_equal_numbers_in_a_plain_list_are_equal(engine):
    model = nvm.compile("def program(x: list): return x.count(x[0])")
    assert model.run([1, 1.0, True], engine) == 3


@pytest.mark.parametrize(
    "body",
    [
        "out = ''\n for v in s: out += str(v)\n return out",
        "for v in s: last = v\n return last",
        "for v in s:\n  if v > 1: return v",
        "n = 0\n for v in s: n += n * v\n return n",
        "n = 0\n for v in s:\n  n += v\n  if v: break\n return n",
        "n = 1\n for v in s:\n  n += v\n  n *= 2\n return n",
        "out = []\n for v in s: out.append(v)\n first = out[0]\n out.sort()\n return first",
        "out = list(s)\n other = out\n return other",
        "for v in s: print(v)",
        "n = t = 0\n for v in s:\n  if v > 1: t = v\n  n += t\n return n",
        "n = 0\n for v in s:\n  while n < v: n += 3\n return n",
        "for v in s: s.discard(v)",
        "t = s\n for v in s: t.add(v + 1)",
        "t, n = set(), 0\n u = t\n for v in s:\n  t.add(v + 1)\n  n += v in u\n return n",
        "t, n = set(), 0\n u = [t]\n for v in s:\n  t |= {v + 1}\n  n += v in u[0]\n return n",
        "t, n, g = set(), 0, [{1}]\n u = t\n for v in s:\n  t |= g[0]\n  n += v in u\n return n",
        "t, g = {1}, [{1}]\n for v in s:\n  w = t\n  w -= g[v]\n  if v in t: return 1",
        "n = 0\n def g():\n  nonlocal n\n  for v in s:\n   n += v\n   if v: return 0\n g()",
        "def g(t):\n  for v in s:\n   t |= {v}\n   if v: return 0\n g(set())",
        "for v in s: OUT.append(v)",
        "n = 0\n it = iter([1, 2])\n for v in s: n += v in it\n return n",
        "def g(): yield 1\n it = g()\n n = 0\n for v in s: n += sum(v * w for w in it)\n return n",
        "def g(it):\n  n = 0\n  for v in s: n += v in it\n  return n\n return g(iter([1, 2]))",
        "n = 0\n a = iter([1, 2])\n it = a\n for v in s: n += v in it\n return n",
        "n = 0\n its = [iter([1, 2])]\n for v in list(s): n += v in its[0]\n return n",
        "it = iter([1, 2])\n def g(v): return v in it\n return sum(g(v) for v in s)",
        "it = iter([1, 2])\n g = [lambda v: v in it][0]\n return {v for v in s if g(v)}",
        "OUT.append(iter([1]))\n def g(v): return v * sum(OUT[0])\n return max(g(v) for v in s)",
        "it = iter([1, 2])\n return {v: sum(it) for v in s}",
        "it = iter([1, 2])\n return any(v in it for v in s)",
        "it = iter([1, 2])\n return sorted(s, key=lambda v: v - 9 * sum(it))",
        "it = iter([1, 2])\n return max(s, key=lambda v: v * sum(it))",
        "n = 0\n it = iter([1, 2])\n for v in list(list(s)): n += v in it\n return n",
        "n = 0\n for v in list(w for w in s): n += v / 3\n return n",
        "x = [1, 2]\n return sorted(s, key=lambda v: x.pop())",
        "x = [1, 2]\n def g(v):\n  y = x\n  return y.pop()\n return min(s, key=g)",
        "def g(x, v): return x.pop()\n return max(s, key=partial(g, [1, 2]))",
        "d = {v: 1 for v in s}\n return list(d)",
        "return {v % 2: v for v in s}",
        "def g(): return {v: 1 for v in s}\n return list(g())",
        "d = {}\n for v in s: d[v] = len(d)\n return d",
        "d = {}\n for v in s:\n  v %= 2\n  d[v] = 1\n return d",
        "d = {}\n for v in s: d[v] = 1\n return max(d, key=d.get)",
        "n = 0\n g = [lambda: n][0]\n for v in s: n += v * g() + 1\n return n",
        "n = ''\n g = [lambda: n][0]\n for v in s: n += str(v)\n return g()",
        "out = []\n g = [out.append][0]\n len([g(v) for v in s])\n return out",
        "try: return any(6 // v for v in s)\n except ZeroDivisionError: return False",
        "n = 0\n try:\n  for v in s: n += 6 // v\n except ZeroDivisionError: pass\n return n",
    ],
)
def test_a_loop_that_could_show_the_order_of_a_set_is_refused(body):
    with pytest.raises(InputError, match=r"order of a set|order could matter"):
        nvm.compile(f"from functools import partial\nOUT = []\ndef f(s: set[int]):\n {body}")


SHARING = """from collections import defaultdict
SEEN, LOG = {0}, []
def noted():
 LOG.append(0)
 return len(LOG)
def fill(s, t, u):
 n = 0
 for v in s:
  t.add(v + 1)
  n += v in u
 return n
def f(s: set[int]):
 d, n = defaultdict(int), 0
 """
READ = "for v in s: n += d[v]\n "


@pytest.mark.parametrize(
    "body",
    [
        *(READ + f"return {shown}" for shown in ("list(d)", "d", "dict(d)", "d.popitem()")),
        *(READ + f"return {shown}" for shown in ("[d]", "list(d.items())", "[*d.values()]")),
        READ + "return max(d, key=abs)",
        READ + "return sum(k / 7 for k in d)",
        READ + "for k in d: print(k)",
        READ + "e = {}\n e.update(d)\n return list(e)",
        READ + "e = [d, 1][n]\n return next(iter(e))",
        "e = [d]\n n = sum(e[0][v] for v in s)\n return list(d)",
        "def g(v): return d[v]\n n = {g(v) for v in s}\n return list(d)",
        "n = sorted(s, key=lambda v: v + d[v])\n return list(d)",
        "e = defaultdict(lambda: defaultdict(int))\n for v in s: n += e[0][v]\n return list(e[0])",
        "for v in s: n += d[v] + v * len(d)\n return n",
        "for v in s: n += d[v] + (v + 1 in d)\n return n",
        "for v in s: n += (v in d) + d[v + 1]\n return n",
        "for v in s: n += d[v] + d.get(v + 1, 5)\n return n",
        "for v in s:\n  v %= 2\n  n += (v in d) + d[v]\n return n",
        "for v in s: n += d[v] + v * sum(sorted(d))\n return n",
        "n = any(d[v] < v for v in s)\n return len(d)",
        "for v in s:\n  if d[v] < v:\n   n = 1\n   break\n return n, 1 in d",
        "try: n = sum(1 // d[v] for v in s)\n except ZeroDivisionError: return sorted(d)",
        "e = defaultdict(noted)\n return sum(v * e[v] for v in s)",
        "t = set()\n return fill(s, t, t)",
        "return fill(s, s, {1})",
        "t = set()\n return fill(s, t, t if s else {1})",
        "def g(t, u):\n  for v in s:\n   t.add(v)\n   u.discard(v + 1)\n t = {1}\n g(t, t)",
        "def g(t, u):\n  n = 0\n  for v in s:\n   t |= {v}\n   n += v * len(u[0])\n"
        " t = {1}\n g(t, [t])",
        "def g(t):\n  n = 0\n  for v in s:\n   t.add(v)\n   n += v * len(SEEN)\n g(SEEN)",
        "t = u = {1}\n def g():\n  n = 0\n  for v in s:\n   t.add(v)\n   n += v * len(u)\n g()",
        "def g(t, u):\n  n = 0\n  for v in s:\n   t.add(v)\n   n += v * len(u)\n  yield n\n"
        " t = {1}\n return list(g(t, t))",
    ],
)
def test_an_order_that_shows_through_a_defaultdict_or_a_second_name_is_refused(body):
    with pytest.raises(InputError, match=r"line \d+: the order of a set decides.*use sorted"):
        nvm.compile(SHARING + body, name="f")
    in_order = SHARING + body.replace("in s:", "in sorted(s):").replace("in s)", "in sorted(s))")
    if "sorted(s)" in in_order:
        nvm.compile(in_order, name="f")


@both
@pytest.mark.parametrize(
    "body",
    [
        READ + "d[1] += 2\n return n, len(d), 8 in d, d.get(1), sorted(d), max(d)",
        READ + "e = defaultdict(int)\n e[2], e[1] = 1, 2\n return list(e)",
        "d[8] = 3\n return any(d[v] for v in s), d[8]",
        "d[8] = 3\n for v in s:\n  if v in d: n += d[v]\n return n, len(d)",
        "near = defaultdict(set)\n for v in range(9): near[v].add(v + 3)\n seen = set(s)\n"
        " while s:\n  s = {w for v in s for w in near[v]} - seen\n  seen |= s\n"
        " return sorted(seen)",
        "t = set()\n return fill(s, t, {1}), fill(s, t, s), sorted(t)",
        "def g(t):\n  for v in list(t): t.discard(v - 1)\n g(s)\n return sorted(s)",
    ],
)
def test_a_loop_over_a_set_may_look_things_up_and_fill_a_parameter(body, engine):
    exec(SHARING + body, plain := {})
    compiled = nvm.compile(SHARING + body, name="f").function(engine)
    assert compiled({8, 1, 2}) == plain["f"]({8, 1, 2})


@pytest.mark.parametrize(
    ("body", "given"),
    [
        ("for k in x: x[k.upper()] = x.pop(k)", {"a": 1, "b": 2}),
        ("view = x.values()\n for v in view: x['c'] = v", {"a": 1}),
        ("q = deque(x)\n for v in q: q.rotate()", [1, 2]),
        ("return sorted(x)", [{1, 2}, {3}, {1}]),
        ("return sorted(x)", [(3.0,), (math.nan,), (1.0,)]),
    ],
)
def test_a_network_fails_where_the_result_is_an_accident_of_cpythons(body, given):
    model = nvm.compile(f"from collections import deque\ndef f(x):\n {body}")
    assert outcome(model, given, "words") == Status.VALUE


@both
def test_a_tuple_for_a_list_stays_a_tuple(engine):
    backwards = nvm.compile("def f(x: list[int]): return x[::-1]").function(engine)
    assert (backwards((1, 2, 3)), backwards([1, 2])) == ((3, 2, 1), [2, 1])
    with pytest.raises(InputError, match=r"x takes list\[int\]"):
        backwards((1, "a"))
    with pytest.raises(InputError, match="append cannot take a tuple"):
        nvm.compile("def f(x: list[int]): x.append(1); return x").function(engine)((1, 2))


@both
def test_a_tie_among_the_items_of_a_set_has_no_result(engine):
    commonest = nvm.compile("def f(x: list[int]): return max(set(x), key=x.count)").function(engine)
    assert commonest([1, 2, 2]) == 2
    with pytest.raises(GlassworkError, match="cannot handle"):
        commonest([1, 2])


def test_a_trace_shows_mixed_values_alike_on_both_engines():
    model = nvm.compile("def f(n):\n y = [n, 'a']\n g = (v for v in y)\n z = [*g, *g]\n return z")
    engines = "neural", "symbolic"
    neural, symbolic = (model.trace(["3"], e).recording.steps[-1].variables for e in engines)
    assert neural == symbolic == {"n": 3, "y": [3, "a"], "g": "...", "z": [3, "a"]}


def test_deep_generators_run_out_of_memory_rather_than_stack():
    source = "def up(n):\n yield from up(n + 1)\ndef f(n: int): return list(up(n))"
    with pytest.raises(GlassworkError, match="out of memory"):
        nvm.compile(source).function("symbolic")(0)


@both
def test_symbols_go_through_a_kept_iterator(engine):
    source = """def program(x: list):
    pairs = zip(x, x[1:])
    assert x, "bad: " + str(x)
    return [b for a, b in pairs if a < b and b != "end"]"""
    assert nvm.compile(source).output(["a", "b", "a", "end"], engine) == ["b"]
    assert nvm.compile(source).program.item


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("net.safetensors", b"\x08\0\0\xff", "holds only weights.*load_state_dict"),
        ("net.onnx", b"\x08\xff", "is an export for onnxruntime"),
        ("manifest.json", b"{}", "for a run, name its folder"),
        ("pairs.csv", b"input,output\na,b", "give it to nvm learn"),
        ("stub.py", b"def f(k): ...\nassert f(1) == 2", "line 1: .* not written yet.*nvm learn"),
        ("tests.py", b"assert f(1) == 2", "no function named program.*nvm learn"),
    ],
)
def test_a_file_that_is_no_program_is_told_what_it_is(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        nvm.load(tmp_path / name)


def test_a_program_loads_whatever_its_files_name(tmp_path):
    (tmp_path / "rules.csv").write_text("1: emit 7, halt")
    assert nvm.load(tmp_path / "rules.csv").run([], "symbolic") == ["7"]


def test_a_missing_alphabet_is_named_for_python_and_the_command_line(tmp_path):
    with pytest.raises(InputError, match='alphabet="a b c" or --alphabet'):
        nvm.compile("def program(x: list): return x").export(tmp_path / "same.onnx")
