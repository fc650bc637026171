"""State-and-rule programs as Python, against a literal reading of their rules."""

from random import Random

import pytest

from glasswork import InputError, nvm
from glasswork.nvm.compiler.execution import Executor
from glasswork.nvm.compiler.running import Runner
from glasswork.nvm.rules.parser import parse_program
from oracles.programs import SYMBOLS, Reading, random_machine, random_program


def halting(seed, count):
    """Programs, each with the inputs on which it halts and says something."""
    rng = Random(seed)
    machine = random_machine(rng)
    while count:
        program, cases = random_program(rng, machine), []
        for symbols in (rng.choices(SYMBOLS, k=length) for length in (0, 1, 3, 5)):
            try:
                reading = Reading(program, symbols).run(30)
            except (KeyError, ValueError):
                continue
            if reading.halted and max(map(len, reading.seen), default=0) < 12:
                cases.append((symbols, reading.output))
        if any(output for _, output in cases):
            count -= 1
            yield program, cases


def check(seed, count, neural):
    for number, (program, cases) in enumerate(halting(seed, count)):
        executor, namespace = Executor(program), {}
        exec(str(executor.python), namespace)
        for symbols, output in cases:
            assert namespace["program"]([*symbols]) == output, f"{program}\n{symbols}"
            assert executor.evaluate(symbols) == output, f"{program}\n{symbols}"
            if number < neural:
                assert executor.network(SYMBOLS, 5).value(symbols) == output


@pytest.mark.parametrize("seed", range(4))
def test_a_translation_does_what_the_rules_say(seed):
    check(seed, count=6, neural=1)


def test_words_and_decimals_keep_their_order():
    text = "1: if tape[i] == blank: emit a, halt\n elif tape[i] > a: a = tape[i]\n else: i = i + 1"
    rng, pool = Random(0), ["pear", "10", "9", "-2.5", "1e2", "007", "7", ".5", "Z", "-0", "+8"]
    for order in ("", "order: text\n"):
        executor = Executor(program := parse_program(order + text))
        for symbols in (rng.sample(pool, 2) for _ in range(60)):
            assert executor.evaluate(symbols) == Runner(program).output(symbols)


def test_a_failure_is_told_in_the_programs_own_terms():
    executor = Executor(parse_program("1: emit tape[i] + 1, halt"))
    with pytest.raises(InputError, match=r"tape\[i\] \+ 1 is not defined when tape\[i\] is 'x'"):
        executor.output(["x"], "neural")


def test_a_run_and_its_trace_use_one_network():
    model = nvm.ProgramModel(parse_program("1: emit tape[i] + 1, halt"))
    assert model.run([41]) == [42]
    ran = model._executor._network
    assert model.trace([41]).network is ran
