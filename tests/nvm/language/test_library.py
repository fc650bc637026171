"""Every function of the library compiles, and on both engines gives what CPython does."""

import ast
import builtins
import copy
import inspect
import typing
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from random import Random

import pytest

from glasswork.nvm.language import builtins as sources_of_builtins
from glasswork.nvm.language import library, sources
from glasswork.nvm.language.evaluator import Evaluator
from glasswork.nvm.language.failures import Failure
from glasswork.nvm.language.folders import Folder
from oracles.cpython import assert_agree

TEXTS = ["", "7", "12", "-3.50", "1,234.5", "a b", "Ada É. LOVELACE-2", "2024-03-09", "9:05 pm"]
TEXTS += ["3 March 1999", "0", "1", "_ + _", "+", "1:30"]


def draw(rng, kind, texts):
    origin, parts = typing.get_origin(kind) or kind, typing.get_args(kind)
    if origin is list:
        return [draw(rng, (*parts, int)[0], texts) for _ in range(rng.randint(1, 3))]
    if origin is tuple:
        return tuple(draw(rng, part, texts) for part in parts)
    if origin is dict:
        return dict(draw(rng, list[tuple[parts]], texts))
    if origin is Decimal:
        return Decimal(rng.choice(["0", "7", "-3.50", "1234.567"]))
    if origin is str:
        return rng.choice(rng.choice([TEXTS, texts or TEXTS]))
    return rng.random() < 0.5 if origin is bool else rng.choice([0, 1, 1, 2, 3, 7, 12, -1, 2024])


def calls(function, count):
    """Tests of calls that succeed, on values of the annotated types and the function's texts."""
    name, rng = function.__name__, Random(function.__name__)
    module = sources.with_library(sources.beside(name))
    nodes = (node for each in module.values() for node in ast.walk(each.node))
    texts = sorted({n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) is str})
    texts, evaluator = [text for text in texts if len(text) < 12], Evaluator(module, [], 12)
    parameters, found = inspect.signature(function).parameters.values(), []
    for _ in range(500):
        given = [draw(rng, parameter.annotation, texts) for parameter in parameters]
        call = f"{name}({', '.join(map(repr, given))})"
        try:
            evaluator.run(name, copy.deepcopy(given), 1000, 1000)
        except Failure:
            continue
        found.append(f"{call} == {function(*given)!r}")
        if len(found) == count:
            break
    return found or [f"not {call}"]


def check(file, count):
    module = import_module(f"{library.__name__}.{file}")
    functions = [
        f for f in vars(module).values() if getattr(f, "__module__", "") == module.__name__
    ]
    tests = [test for function in functions for test in calls(function, count)]
    lines = [f"    if k == {k}: return {test}" for k, test in enumerate(tests)]
    source = "\n".join(
        ["from decimal import Decimal", "def program(k: int):", *lines, "    return False"]
    )
    outcomes = assert_agree(source, *range(len(tests)))
    assert outcomes.count("True") >= 0.8 * len(tests)


@pytest.mark.parametrize("file", [module.name for module in iter_modules(library.__path__)])
def test_it_equals_cpython(file):
    check(file, count=1)


def test_no_name_is_defined_twice_or_hides_one_of_pythons():
    texts = (
        inspect.getsource(import_module(f"{library.__name__}.{module.name}"))
        for module in iter_modules(library.__path__)
    )
    nodes = [node for text in texts for node in ast.parse(text).body]
    names = [node.name for node in nodes if isinstance(node, ast.FunctionDef)]
    names += [node.targets[0].id for node in nodes if isinstance(node, ast.Assign)]
    assert len(names) == len(set(names) - vars(builtins).keys())


@pytest.mark.parametrize("folder", [library, sources_of_builtins])
def test_a_folder_finds_what_parsing_its_files_whole_does(folder):
    files = sorted(Path(folder.__file__).parent.glob("[a-z]*.py"))
    nodes = [node for file in files for node in ast.parse(file.read_text("utf-8")).body]
    whole = [
        node for node in nodes if isinstance(node, ast.FunctionDef | ast.Assign | ast.AnnAssign)
    ]
    found = Folder(folder.__name__.rpartition(".")[2])
    assert [ast.dump(each.node) for each in found.values() if not each.function] == [
        ast.dump(node) for node in whole if not isinstance(node, ast.FunctionDef)
    ]
    functions = [node for node in whole if isinstance(node, ast.FunctionDef)]
    operations = {}
    for node in functions:
        assert [*map(ast.dump, found[node.name].node.body)] == [*map(ast.dump, node.body)]
        for name in (name for each in node.decorator_list for name in getattr(each, "args", ())):
            operations.setdefault(name.value, []).append(node.name)
    assert (found.operations(), len(found)) == (operations, len(whole))
