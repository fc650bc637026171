"""The two fast engines against the dense equations, and a network with nothing beside it."""

import random
from unittest.mock import Mock

import attrs
import numpy as np
import pytest

from glasswork import InputError, nvm
from glasswork.nvm.compiler import compiling, scheduling
from glasswork.nvm.compiler.compiling import build
from glasswork.nvm.compiler.execution import Executor
from glasswork.nvm.language.evaluator import Evaluator
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.machine import engine as engine_module
from glasswork.nvm.machine import kernel, ticks
from glasswork.nvm.machine import network as net
from glasswork.nvm.machine.engine import Engine
from glasswork.nvm.machine.gates import RunError
from glasswork.nvm.machine.kernel import run_ticks
from glasswork.nvm.machine.symbolic import SymbolicEngine
from glasswork.nvm.machine.ticks import ACTIVE, HALTED, STEP, TICKS
from glasswork.nvm.rules.parser import parse_program
from oracles.dense import DenseNetwork
from oracles.random_python import random_program

EVERY_ACTION = """
def program(x: list[int]):
    x[0] -= x[1]
    return x[0] * 10 if x[0] < x[1] else x[0] + x[1] // 10
"""


@pytest.mark.parametrize("loop", [ticks.run_ticks, run_ticks], ids=["python", "numba"])
@pytest.mark.parametrize("given", [["-95", "7"], ["999", "-1"]])
def test_the_engine_follows_the_dense_equations_tick_by_tick(given, loop, monkeypatch):
    monkeypatch.setattr(kernel, "run_ticks", loop)
    network = build(PythonProgram(EVERY_ACTION, digits=7), (), max_length=2, cells=300)
    engine, words, outputs = network.engine, network.spell(network.words(given)), []
    state, of_states = engine.start(words), [u.state is not None for u in network.circuit.units]
    dense = DenseNetwork(network.weights.arrays()).run(words)
    for tick, (h, activity, memory, said) in enumerate(dense, 1):
        assert engine.run(state, words, tick).tolist() == said
        active = sorted(state.active[: state.counts[ACTIVE]])
        assert active == np.flatnonzero((h > -1 + 1e-6) & of_states).tolist()
        assert np.abs(state.activity - activity).max() < 1e-4
        assert np.abs(STEP * state.memory.swapaxes(1, 2).ravel() - memory.ravel()).max() < 1e-4
        outputs += said
    assert state.counts[HALTED]
    assert network.conclude(state, outputs) == {"7": -1020, "-1": 999}[given[1]]


def test_an_attractor_puts_any_one_wrong_neuron_right_in_a_tick():
    codes = net.digit_codes()
    flipped = codes[:, None] * (1 - 2 * np.eye(net.NEURONS))
    assert (np.sign(np.tanh(flipped @ net.attractor())) == np.sign(codes)[:, None]).all()


@pytest.fixture
def no_other_engine(monkeypatch):
    def fail(*_, **__):
        raise AssertionError("only the network may run")

    monkeypatch.setattr(Evaluator, "__init__", fail)
    monkeypatch.setattr(Evaluator, "run", fail)
    monkeypatch.setattr(SymbolicEngine, "__init__", fail)


REVERSE = "1: i = last, goto 2\n2: if tape[i] == blank: halt\n   else: emit tape[i], i = i - 1"


@pytest.mark.parametrize("form", ["python", "rules"])
def test_one_network_serves_every_input_within_its_bounds(form, no_other_engine, monkeypatch):
    if form == "python":
        program, wanted = PythonProgram("def program(x: list): return sorted(x)"), sorted
    else:
        program, wanted = Executor(parse_program(REVERSE)).python, lambda x: x[::-1]
    alphabet, rng = ["a", "b", "pear", "é"], random.Random(0)
    network = build(program, alphabet, max_length=12)
    before = {name: array.copy() for name, array in network.weights.arrays().items()}
    monkeypatch.delattr(compiling, "build")
    for _ in range(60):
        given = rng.choices(alphabet, k=rng.randint(0, 12))
        assert network.value(given) == wanted(given)
    assert all(np.array_equal(before[k], v) for k, v in network.weights.arrays().items())
    with pytest.raises(InputError, match="'z' is not in this network's alphabet"):
        network.value(["z"])
    with pytest.raises(InputError, match=r"length of this network's input.*12"):
        network.value(["a"] * 13)


def test_the_weights_alone_decide():
    doubling = build(PythonProgram("def program(n: int): return n + n"), (), 9)
    negating = build(PythonProgram("def program(n: int): return -n"), (), 9)
    assert attrs.evolve(doubling, engine=negating.engine).value(["21"]) == -21
    weights = doubling.weights
    cut = weights._replace(readout=weights.readout._replace(values=0 * weights.readout.values))
    with pytest.raises(RunError, match="did not halt"):
        attrs.evolve(doubling, engine=Engine(cut, 0 * weights.recurrent.targets)).value(["21"], 100)


def test_a_trace_does_not_lend_out_weights_to_be_changed():
    weights = nvm.compile("def program(x): return x").trace("ab").network.weights
    with pytest.raises(ValueError, match="read-only"):
        weights.matrices[:] = 0


def run(program, given):
    executor = Executor(program)
    network = executor.network_for(given)
    state = network.engine.start(words := network.spell(network.words(given)))
    outputs = network.engine.run(state, words, 10**6).tolist()
    try:
        return network.conclude(state, outputs), state.counts[TICKS]
    except RunError as error:
        return str(error), state.counts[TICKS]


@pytest.mark.parametrize("seed", range(100, 103))
def test_scheduling_saves_ticks_and_changes_no_result_or_message(seed, monkeypatch):
    source, (given, _) = random_program(seed)
    program, given = PythonProgram(source), [*map(str, given)]
    result, ticks = run(program, given)
    monkeypatch.setattr(compiling, "reuse_values", lambda procedure: None)
    monkeypatch.setattr(scheduling, "_MOST_OPS", 0)
    plain_result, plain_ticks = run(program, given)
    assert result == plain_result
    assert ticks < plain_ticks


def test_a_process_starts_in_python_and_turns_to_the_kernel_when_runs_take_long(monkeypatch):
    monkeypatch.setattr(engine_module, "_KERNEL", "not loaded")
    monkeypatch.setattr(engine_module, "_NUMBA_SECONDS", 1e6)
    monkeypatch.setattr(kernel, "run_ticks", spy := Mock(wraps=run_ticks))
    network = build(PythonProgram("def program(x: list[int]): return x"), (), 1000)
    assert (network.value(["7"]), spy.called) == ([7], False)
    assert (network.value([*map(str, range(600))]), spy.called) == ([*range(600)], True)
    spy.reset_mock()
    monkeypatch.setattr(engine_module, "_NUMBA_SECONDS", 0)  # Short runs add up.
    assert (network.value(["7"]), spy.called) == ([7], True)
