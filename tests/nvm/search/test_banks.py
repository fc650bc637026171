"""The banks' arrays against plain evaluation of each term, and against plain enumeration."""

from itertools import product
from math import inf
from random import Random

import numpy as np
import pytest

from glasswork import nvm
from glasswork.nvm.synthesis.enumeration.bank import Bank, Space
from glasswork.nvm.synthesis.enumeration.blocks import Meter
from glasswork.nvm.synthesis.enumeration.cells import Store
from glasswork.nvm.synthesis.enumeration.signatures import (
    _is_arithmetic,
    guarded,
    signatures,
    universe,
)
from glasswork.nvm.terms.evaluation import FAILED, as_function
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.primitive import FAILURES, Primitive, namespace
from glasswork.nvm.terms.printing import source
from glasswork.nvm.terms.task import Task
from glasswork.nvm.terms.term import Constant, Variable, subterms
from glasswork.nvm.terms.types import INT

INPUTS = {
    "numbers": [([3, -1, 4, 1], 2), ([5, 5, 0], 1), ([2, 7, 1, 8, 2], 3), ([], 0)],
    "text": [("to be", "e"), ("Or 42 x", " "), ("a-b", "-"), ("7", "")],
    "rows": [([[1, 2], [3, 4]], {"a": 1}), ([[5], [0, -2], []], {"a": 2, "b": 2})],
}
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def bank_for(inputs, level):
    task = Task.of("xy", inputs, [0] * len(inputs))
    types, store = universe(task)[0], Store([[0] * 200])
    space = Space(
        Library(), signatures(Library().primitives, types), types, store, Meter(lambda: inf)
    )
    typed = dict(zip(map(Variable, task.names), task.types, strict=True))
    leaves = [(name, kind, 1) for name, kind in typed.items()] + [(Constant(2), INT, 2)]
    bank = Bank(space, typed, inputs, leaves)
    bank.reach(level, inf)
    return task, bank


def rows_of(bank, most=inf):
    """Each term, or some from each group, with its values."""
    for group in (group for groups in bank.groups.values() for group in groups):
        for row in Random(0).sample(range(len(group.cells)), min(len(group.cells), most)):
            yield group.term(row), group.values[row]


@pytest.fixture(scope="module", params=INPUTS)
def grown(request):
    return bank_for(INPUTS[request.param], 7)


def test_every_row_holds_the_values_of_its_term(grown):
    _, bank = grown
    for each in (bank, *map(bank.scope, bank.sources)):
        for term, values in rows_of(each, 25):
            known = [k for k, value in enumerate(values) if value is not None]
            assert each.values(term, known) == [values[k] for k in known], source(
                term, "", [], None
            )


def test_the_printed_program_means_what_the_term_does(grown):
    task, bank = grown
    for term, _ in rows_of(bank, 40):
        exec(source(term, task.names, task.types, None), scope := dict(namespace()))
        function = as_function(term, [*bank.variables])
        for given in task.inputs:
            assert (wanted := function(*given)) is FAILED or scope["program"](*given) == wanted


def test_every_operation_gives_the_same_in_the_language(grown):
    task, bank = grown
    tried = set()
    for term, values in rows_of(bank, 200):
        primitives = {getattr(each, "primitive", None) for each in subterms(term)}
        if not primitives <= tried and len(primitives - tried) > 1:
            tried |= primitives
            function = nvm.compile(source(term, task.names, task.types, None)).function("symbolic")
            for given, wanted in zip(task.inputs, values, strict=True):
                assert wanted is None or function(*given) == wanted
    assert len(tried) > 30


def test_the_bank_has_all_that_plain_enumeration_finds():
    inputs = INPUTS["numbers"][:3]
    _, bank = bank_for(inputs, 5)
    leaves = [
        (1, kind, list(values))
        for kind, values in zip(bank.variables.values(), zip(*inputs, strict=True), strict=True)
    ]
    found = [*leaves, (2, INT, [2] * 3)]
    for level in range(2, 6):
        for each in bank.space.signatures:
            choices = [
                [f for f in found if f[1] == kind and f[0] < level] for kind in each.parameters
            ]
            for arguments in product(*choices):
                varies = any(len({*map(repr, values)}) > 1 for *_, values in arguments)
                if each.level + sum(a[0] for a in arguments) == level and varies:
                    try:
                        values = [*map(guarded(each.primitive), *(a[2] for a in arguments))]
                    except FAILURES:
                        continue
                    if all(
                        v == v and len(repr(v)) < 15 + 100 * (each.result != INT) for v in values
                    ):
                        found.append((level, each.result, values))
    kept = {
        (g.kind, repr(row)) for groups in bank.groups.values() for g in groups for row in g.values
    }
    assert len(found) > 300
    assert [each for each in found if (each[1], repr(each[2])) not in kept] == []


@pytest.mark.parametrize(
    ("result", "code", "on_arrays"),
    [("int", "3 * a + 1", True), ("int", "a ^ (a >> 3)", False), ("bool", "0 < a < 10", False)],
)
def test_a_new_operation_is_its_own_kernel_only_if_numpy_can_run_it(result, code, on_arrays):
    primitive = Primitive(f"a: int -> {result}", code, 10)
    assert _is_arithmetic(primitive) == on_arrays


def test_every_kernel_agrees_with_its_definition():
    _, bank = bank_for(INPUTS["numbers"], 1)
    rng = Random(0)
    for each in bank.space.signatures:
        if each.kernel and all(not kind.parts for kind in each.parameters):
            choices = [range(-7, 8) if kind == INT else (False, True) for kind in each.parameters]
            for _ in range(40):
                arguments = [*map(rng.choice, choices)]
                got = float(each.kernel(*(np.array([a], float) for a in arguments))[0])
                try:
                    assert got == each.primitive.function(*arguments)
                except ZeroDivisionError:
                    assert not np.isfinite(got) or each.result != INT
