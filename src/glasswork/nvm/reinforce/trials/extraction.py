"""A readable program from a controller's greedy behaviour.

Ticks are assigned to states: a few in a row, and then a loop. Each state gets the test, and the
gates on either side of it, that best match what the controller did in those ticks. The smallest
program with the most agreement wins. Agreement is never inferred: both are run, and compared.
"""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations, zip_longest
from pathlib import Path
from typing import Protocol

import attrs
import numpy as np

from glasswork.core.errors import GlassworkError, InputError
from glasswork.core.files import AnyPath
from glasswork.core.saving import SEAL, check_file, write_file
from glasswork.nvm.compiler.running import Runner
from glasswork.nvm.compiler.translation import Timetable, translate
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.machine.description import Machine
from glasswork.nvm.machine.symbols import BLANK, Value, order_of
from glasswork.nvm.reinforce.tasks.task import Clock, Example
from glasswork.nvm.reinforce.trials.relevance import Relevance, gate_relevance
from glasswork.nvm.reinforce.trials.task_spec import TaskSpec
from glasswork.nvm.rules.program import SIGNS, Program, Rule, State, Test
from glasswork.nvm.rules.tidy import tidy
from glasswork.nvm.rules.trace import Trace
from glasswork.nvm.synthesis.found import Episode

Inputs = Sequence[Sequence[str]]
_STUDIED, _MOST_STATES, _LONGEST_LOOP, _USUAL_LENGTH = 200, 16, 2, 5
_WORTH_A_TEST = 0.02  # The share of a state's ticks that its test must put right.


class ClockedModel(Protocol):
    """What extraction needs of a `TrainedModel`."""

    @property
    def task_spec(self) -> TaskSpec: ...
    @property
    def machine(self) -> Machine: ...
    def output(self, symbols: Sequence[str], engine: str) -> list[str]: ...
    def trace(self, symbols: Sequence[str], engine: str) -> Trace: ...


@attrs.frozen
class Extraction:
    """A program that was fitted to a controller, and how often the two give the same output.

    Attributes:
        program: States and rules have no halt: like the controller, they run by its clock.
        agreement: The share of the inputs on which they agree.
        inputs: How many inputs both were run on.

    Examples:
        >>> nvm.train("swap").best.model.extract().agreement
        1.0
    """

    program: Program | PythonProgram
    agreement: float
    inputs: int
    _python: Callable[[], object] = attrs.field(repr=False, eq=False)

    def __str__(self) -> str:
        return f"{self.program}\n\n{self.verdict}"

    def export(self, path: AnyPath, *, overwrite: bool = False) -> None:
        """Write the program as Python, under a comment that states the agreement.

        Args:
            path: A file whose name ends in `.py`.
            overwrite: Replace an earlier export, if it has not been changed since.

        Examples:
            >>> nvm.train("swap").best.model.extract().export("swap.py")
        """
        if Path(path).suffix.lower() != ".py":
            raise InputError(f"{path}: the name of an extracted program ends in .py")
        check_file(path, overwrite=overwrite, sealed=True)
        remark = textwrap.fill(self.verdict, 100, initial_indent="# ", subsequent_indent="# ")
        text = f"# {SEAL}\n{remark}\n\n{self._python()}\n"
        write_file(path, text.encode(), overwrite=overwrite)

    @property
    def verdict(self) -> str:
        """The agreement in words."""
        agreed = round(self.agreement * self.inputs)
        text = f"The program agrees with the controller on {agreed} of {self.inputs} inputs"
        if self.agreement >= 0.9:
            return f"{text} ({self.agreement:.1%})."
        return (
            f"{text} ({self.agreement:.1%}). One test of the layers a tick does not explain its "
            "gates; it may keep symbols in its hidden state. `nvm extract --search` looks for a "
            "program with the same outputs."
        )


def compare(model: ClockedModel, program: Program, inputs: Inputs) -> Extraction:
    """Run both on every input."""
    misses = _misses(model, program, inputs, _answers(model, inputs), len(inputs))
    timetable = Timetable(model.task_spec.blank, **attrs.asdict(model.task_spec.clock))
    python = partial(translate, program, timetable)
    return Extraction(program, 1 - misses / len(inputs), len(inputs), python)


def alongside(program: Program, trace: Trace) -> Trace:
    """A controller's trace, with the states and rules that the program takes on the same layers."""
    state, states, rules = 0, [], []
    for tick in trace.ticks:
        held = dict(zip(trace.machine.index, tick.registers, strict=True))
        passed = [_passes(rule.test, held, program) for rule in program.states[state]]
        states.append(state + 1)
        rules.append(passed.index(True) + 1)
        state = program.states[state][passed.index(True)].goto
    return attrs.evolve(trace, states=states, rules=rules)


def _passes(test: Test | None, held: Mapping[str, Value | None], program: Program) -> bool:
    if test is None:
        return True
    left, right = held.get(test.left), held.get(test.right) if test.right else test.value
    return left is not None and test.sign(left, right, program.order) in SIGNS[test.relation]


def relevance_on(model: ClockedModel, symbols: Sequence[str]) -> Relevance:
    """What the controller does on one input, and which of it matters."""
    spec, ticks = model.task_spec, model.trace(symbols, _engine(model)).ticks
    fed, first = spec.clock.feed(symbols), spec.clock.window(len(symbols)).start
    return gate_relevance(model.machine, spec.scope(len(symbols)), fed, ticks, first)


def telling_inputs(model: ClockedModel) -> list[tuple[str, ...]]:
    """A typical input that the controller gets right, and the shortest that it misses."""
    spec, right, missed = model.task_spec, list[Example](), list[tuple[str, ...]]()
    for given, said, wanted in zip_longest(spec.probes, _answers(model, spec.probes), spec.answers):
        if said is not None and (wanted is None or [*wanted] == said):
            right.append((tuple(given), tuple(said)))
        elif said is not None:
            missed.append(tuple(given))

    def plainness(example: Example) -> tuple[bool, int, int]:
        given, said = example
        return said in ((), given), abs(len(given) - _USUAL_LENGTH), -len({*given})

    return [given for given, _ in sorted(right, key=plainness)[:1]] + sorted(missed, key=len)[:1]


def extract(model: ClockedModel, inputs: Inputs) -> Extraction:
    """Fit programs to the first inputs, and measure the best on all of them."""
    studied = inputs[:_STUDIED]
    answers = _answers(model, studied)
    runs = [
        relevance_on(model, x)
        for x, answer in zip(studied, answers, strict=True)
        if answer is not None
    ]
    best, fewest = Program(model.machine, ((Rule(),),)), len(studied) + 1
    for program in dict.fromkeys(_candidates(model, runs) if runs else ()):
        if (misses := _misses(model, program, studied, answers, fewest)) < fewest:
            best, fewest = program, misses
    return compare(model, best, inputs)


def search_for_equivalent(model: ClockedModel, inputs: Inputs, seconds: float) -> Extraction:
    """Search for a program that gives the controller's outputs on the first inputs."""
    from glasswork.nvm.synthesis.annealing.driver import search  # Numba is slow to import.

    if not 0 < seconds < 1e9:
        raise InputError("the time to search must be a positive number of seconds")
    studied, clock = inputs[:_STUDIED], model.task_spec.clock
    pairs = zip(studied, _answers(model, studied), strict=True)
    episodes = [clocked(clock, symbols, answer or ()) for symbols, answer in pairs]
    found = search(model.task_spec.machine, episodes, seed=0, time_limit=seconds)
    return compare(model, found.program, inputs)


def clocked(clock: Clock, symbols: Sequence[str], output: Sequence[str]) -> Episode:
    """An example as search takes it."""
    window = clock.window(len(symbols))
    return Episode(clock.feed(symbols), tuple(output), ticks=window.stop, first_scored=window.start)


def _engine(model: ClockedModel) -> str:
    """The faster engine, where it is exact."""
    return "symbolic" if model.machine.codes == "hadamard" else "neural"


def _answers(model: ClockedModel, inputs: Inputs) -> list[list[str] | None]:
    def answer(symbols: Sequence[str]) -> list[str] | None:
        try:
            return model.output(symbols, _engine(model))
        except GlassworkError:  # Noisy codes gave a pattern that stands for no symbol.
            return None

    return [*map(answer, inputs)]


def _misses(
    model: ClockedModel, program: Program, inputs: Inputs, answers: Sequence[object], enough: int
) -> int:
    runner, clock, misses = Runner(program), model.task_spec.clock, 0
    for symbols, answer in zip(inputs, answers, strict=True):
        if misses >= enough:
            break
        emitted = runner.stream(clock.feed(symbols), "symbolic", clock.window(len(symbols)).stop)
        misses += model.task_spec.scored(emitted, len(symbols)) != answer
    return misses


def _candidates(model: ClockedModel, runs: Sequence[Relevance]) -> Iterator[Program]:
    """Programs in order of their number of states."""
    machine, alphabet = model.machine, model.task_spec.alphabet
    ticks = np.concatenate([np.arange(len(run.registers)) for run in runs])
    tests, truths = _tests(machine, alphabet, [held for run in runs for held in run.registers])
    kinds = ("equal", "harmless", "taken")  # The freest reading tends to the plainest program.
    readings = [np.concatenate([getattr(run, kind) for run in runs]) for kind in kinds]
    for size in range(1, min(ticks.max() + 1, _MOST_STATES) + 1):
        for back in range(max(size - _LONGEST_LOOP, 0), size)[::-1]:
            states = np.where(ticks < size, ticks, back + (ticks - back) % (size - back))
            following = [*range(1, size), back]
            for allowed in readings:
                fitted = (
                    _state(machine, tests, truths[:, states == s], allowed[states == s], goto)
                    for s, goto in enumerate(following)
                )
                yield tidy(Program(machine, tuple(fitted), order_of(alphabet), alphabet[1:]))


def _tests(
    machine: Machine, alphabet: Sequence[str], registers: Sequence[Sequence[object]]
) -> tuple[list[Test], np.ndarray]:
    """Every test of the observed layers, the plainest first, and its truth at each tick."""
    places: dict[object, int] = {symbol: i for i, symbol in enumerate(alphabet)}
    held = {
        layer.name: np.array([places[row[q]] for row in registers])
        for q, layer in enumerate(machine.layers)
        if layer.holds == "symbols"
    }
    found = {Test(name, "==", value=BLANK): values == 0 for name, values in held.items()}
    for left, right in combinations(held, 2):
        found[Test(left, ">", right)] = held[left] > held[right]
        found[Test(left, "<", right)] = held[left] < held[right]
        found[Test(left, "==", right)] = held[left] == held[right]
    for name, values in held.items():
        for place, symbol in enumerate(alphabet[1:], 1):
            found[Test(name, ">", value=symbol)] = values > place
            found[Test(name, "==", value=symbol)] = values == place
    return list(found), np.array(list(found.values()))


def _state(
    machine: Machine, tests: Sequence[Test], truths: np.ndarray, allowed: np.ndarray, goto: int
) -> State:
    """The rules that choose the most `allowed` gates: (ticks, groups, choices)."""
    overall = allowed.sum(0)
    then = np.tensordot(truths.astype(np.float32), allowed.astype(np.float32), 1)
    gains = (then.max(2) + (overall - then).max(2) - overall.max(1)).sum(1)
    best = int(gains.argmax())
    if gains[best] <= _WORTH_A_TEST * len(allowed):
        return (_rule(machine, None, overall, goto),)
    otherwise = overall - then[best]
    return _rule(machine, tests[best], then[best], goto), _rule(machine, None, otherwise, goto)


def _rule(machine: Machine, test: Test | None, votes: np.ndarray, goto: int) -> Rule:
    choices = votes.argmax(1).tolist()
    moves = [
        machine.incoming(layer.name)[c] for layer, c in zip(machine.layers, choices, strict=False)
    ]
    learning = zip(machine.learnable, choices[len(moves) :], strict=True)
    return Rule(test, tuple(moves), goto, learn=tuple(name for name, on in learning if on))
