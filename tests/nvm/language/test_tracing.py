"""The variables that a trace decodes from the neurons are those that the evaluator has."""

import pytest

from glasswork import nvm
from oracles.random_python import random_program

SOURCE = """\
def half(n):
    return n // 2

def program(x: list[int]):
    seen, best = {}, None
    for v in x:
        seen[str(v)] = (half(v), {v})
        best = v
    return best
"""


def test_a_trace_has_each_line_with_its_variables():
    steps = nvm.compile(SOURCE).trace([-15], "neural").recording.steps
    assert [step.line for step in steps] == [5, 6, 7, 2, 8, 9]
    assert steps[2].variables == {"x": [-15], "seen": {}, "best": None, "v": -15}
    assert (steps[3].function, steps[3].variables) == ("half", {"n": -15})
    assert steps[-1].variables["seen"] == {"-15": (-8, {-15})}
    assert [step.tick for step in steps] == sorted({step.tick for step in steps})


def check(seed):
    source, (given, _) = random_program(seed)
    model = nvm.compile(source)
    neural, symbolic = (model.trace(given, engine).recording for engine in ("neural", "symbolic"))
    assert [step[:2] for step in neural.steps] == [step[:2] for step in symbolic.steps]
    for decoded, held in zip(neural.steps, symbolic.steps, strict=True):
        assert decoded.variables == {name: held.variables[name] for name in decoded.variables}
    assert neural.result == symbolic.result


@pytest.mark.parametrize("seed", range(200, 203))
def test_both_engines_trace_alike(seed):
    check(seed)


@pytest.mark.parametrize("engine", ["neural", "symbolic"])
@pytest.mark.parametrize(
    ("result", "wanted"),
    [
        ("x[::-1]", ["b", "a"]),
        ("[[v + v, v] for v in x]", ["['aa', 'a']", "['bb', 'b']"]),
        ("'-'.join(x)", ["a-b"]),
        ("-len(x)", ["-2"]),
    ],
)
def test_the_ticks_have_the_fields_of_any_trace(result, wanted, engine):
    trace = nvm.compile(f"def program(x: list[str]):\n    return {result}").trace("ab", engine)
    rows = trace.listing().records()
    assert [tick.output for tick in trace.ticks] == [row["output"] for row in rows]
    assert [row["output"] for row in rows if row["output"]] == wanted
    assert [row["gates"] for row in rows] == [", ".join(tick.gates) for tick in trace.ticks]
    assert [row["state"] for row in rows] == [tick.state for tick in trace.ticks]
    assert [row["variables"] for row in rows if row["source"]] == ["x = ['a', 'b']"]
