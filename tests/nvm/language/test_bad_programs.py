"""Texts that are refused, and runs that end without a result."""

import attrs
import pytest

from glasswork import InputError, nvm
from glasswork.nvm.language.failures import Status
from glasswork.nvm.machine.gates import RunError
from oracles.cpython import assert_agree

both = pytest.mark.parametrize("engine", ["neural", "symbolic"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("import os", "os cannot be imported"),
        ("return __import__('os')", "there is no function __import__"),
        ("return eval('1')", "there is no function eval"),
        ("return x.__class__", "no method __class__"),
        ("return '{0.real}'.format(1)", "braces do not match"),
        ("return _load(0)", "there is no function _load"),
        ("import re", "re cannot be imported"),
        ("from math import log", "no name math.log in the language, which has only some of math$"),
        ("from math import factorail", "did you mean factorial"),
        ("class A: pass", "class is not in the language"),
        ("assert x, open('f', 'w')", "no function open"),
        ("raise ValueError(x.__len__())", "no method __len__"),
        ("return '{0}'.format(x, exit)", "no function exit"),
        ("open('f', 'w')[0]: int", "only a name is annotated"),
        ("y: open('f', 'w') = 1", "an annotation is a type"),
        ("y: exit = 1", "cannot name exit"),
        ("def f(a=exit): pass", "no function exit"),
        ("from math import isqrt; return isqrt(4.0)", "cannot take a float"),
        ("return type(zip(x)).__name__", "has no name here"),
        ("s = str(x[0]); s[0] = 'a'", "text cannot be changed"),
        ("return ' '.join(x)", "join cannot take a whole number"),
        ("return [*range(len(x) / 2)]", "divide with //"),
        ("return 1j", "real numbers and text"),
        ("return sortd(x)", "did you mean sorted"),
        ("y = yield 1", "yield is a statement"),
        ("global g", "global"),
        ("print(set(x))", "order of a set is not defined"),
        ("return '{}'.format(*x)", r"format takes no arguments with \*"),
        ("return list(zip(x, strict=True))", "only for two iterables"),
        ("nonlocal g", "no function round this one has a variable g"),
        ("return x is x", "is goes only with None"),
        ("return x + 1", r"\+ cannot take a list of \(a whole number\) and a whole number"),
        ("y = []; y.append(y)", "a list contains itself"),
        ("return [v for v in set(x)]", "order of a set is not defined"),
        ("return {x: 1}[x]", "cannot be a key"),
        ("return list(set(x))", "order of a set is not defined"),
        ("return sum(v / 3 for v in set(x))", "whose order could matter"),
        ("return [x.append(v) for v in set(x)]", "order of a set is not defined"),
        ("return f'{x[0]:#x}'", "a format is such as"),
        ("return 1" + "0" * 400, "at most 400 digits"),
        ("return (", "this is not Python"),
        ("return " + "[" * 70 + "]" * 70, "nested too deeply"),
        ("return [1 " + "for v in x " * 70 + "]", "nested too deeply"),
        ("return " + "(" * 5000 + "1" + ")" * 5000, "not Python"),
        ("return " + "-" * 100_000 + "1", "nested too deeply"),
        ("return " + "1+" * 100_000 + "1", "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_line_is_refused_with_its_number(line, message):
    with pytest.raises(InputError, match=f"^line 3: .*{message}"):
        nvm.compile(f"def program(x: list[int]):\n    pass\n    {line}\n")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "line 1: there is no function named program"),
        ("def program(x: bytes): return x", "line 1: an annotation cannot name bytes"),
        ("def program(x: int): return range(x)", r"line 1: .*put it in list\(...\)"),
        ("def program(x: list[int]) -> str:\n return x", "line 1: .*annotation says otherwise"),
        ("def program(x): return x\nlen([])", "line 2: only functions and constants"),
        ("def program(x):\n " + "".join(f"v{k} = " for k in range(250)) + "0", "line 1: .*250 var"),
        ("A = [0] * 10**9\ndef program(x): return x", "line 1: .*it is too large"),
        ("def f(): print(1)\nA = f()\ndef program(x): return x", "line 2: a constant cannot print"),
        ("A = f()\ndef f(): return 1\ndef program(x): return x", "line 1: there is no function f"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_file_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        nvm.compile(source)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("print(e)", "e cannot be used"),
        ("raise e", "write raise without e"),
        ("e = 5", "e names the exception"),
        ("for e in range(n): pass", "e names the exception"),
    ],
)
def test_the_name_of_an_exception_may_only_be_unused(line, message):
    source = "def f(n: int):\n try: return 6 // n\n except ZeroDivisionError as e:\n  "
    assert assert_agree(f"{source}return -1", 0, 2, engines=["words"]) == ["-1", "3"]
    with pytest.raises(InputError, match=f"^line 4: .*{message}"):
        nvm.compile(source + line)


def test_no_command_executes_a_file(cli, tmp_path):
    marker, file, folder = tmp_path / "marker", tmp_path / "p.py", tmp_path / "run"
    nvm.compile("def program(x): return x").save(folder)
    for path in (file, folder / "program.txt"):
        path.write_text(f"def program(x): return x\nopen({str(marker)!r}, 'w')\n")
    for path in (file, folder):
        for command in (("run", path, "a"), ("export", path, "--to", tmp_path / "out.py")):
            outcome = cli("nvm", *command)
            assert (outcome.status, "line 2" in outcome.err) == (2, True)
    assert cli("show", folder).status == 2
    assert not marker.exists()


@both
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("n = [1][n]", Status.INDEX, "index is out of range"),
        ("n = {1: 2}[n]", Status.LOOKUP, "no entry"),
        ("n = 1 // (n - 5000)", Status.ZERO, "divides by zero"),
        ("n = int('x' * (n % 7))", Status.VALUE, "cannot handle a value .ValueError: invalid"),
        ("raise TypeError(f'not {n}')", Status.VALUE, "not 5000"),
        ("n = 2 ** (1 - n)", Status.VALUE, "Glasswork cannot do a negative power"),
        ("n = {1: 2}.get(n) + 1", Status.UNASSIGNED, "None"),
        ("m = m + 1", Status.UNASSIGNED, "never set"),
        ("while n: n = -n", Status.ENDLESS, "did not halt"),
    ],
)
def test_a_failed_run_names_its_cause_and_line(line, status, message, engine):
    model = nvm.compile(f"def program(n: int):\n    pass\n    {line}\n    return n")
    with pytest.raises(RunError, match=f"{message}.*on line 3") as failure:
        attrs.evolve(model, max_ticks=20_000).run(5000, engine)
    assert failure.value.status == status


@both
def test_memory_is_bounded(engine):
    with pytest.raises(RunError, match="runs out of memory"):
        nvm.compile("def program(n: int): return len([0] * n)").run(10**11, engine)


@both
def test_the_width_of_numbers_can_be_set(engine):
    product = "def program(a: int, b: int): return a * b"
    assert nvm.compile(product, digits=2).run((9, 11), engine) == 99
    with pytest.raises(RunError, match="overflows its 2 digits"):
        nvm.compile(product, digits=2).run((10, 10), engine)
    a, b = 2**100 - 1, -(3**63)
    assert nvm.compile(product, digits=61).run((a, b), engine) == a * b


@both
def test_numbers_get_more_digits(engine):
    power = nvm.compile("def power(n: int): return (1 << n) - 1").function(engine)
    assert (power(30), power(45)) == (2**30 - 1, 2**45 - 1)


def test_a_number_has_at_most_400_digits():
    power = nvm.compile("def power(n: int): return 2**n").function("symbolic")
    assert power(1300) == 2**1300
    with pytest.raises(RunError, match=r"overflows its 400 digits.*on line 1"):
        power(5000)


def test_the_largest_numbers_are_exact():
    source = """def program(a: int, b: int):
    return [a // b, a % b, a - a // 2, int(a < b), int(a > 999999999998), int(str(a))]"""
    most = 10**12 - 1
    assert_agree(source, (most, most - 1), (-most, 7), (most - 1, -most), (-1, most))
