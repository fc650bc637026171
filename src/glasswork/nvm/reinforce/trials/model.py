"""A trained controller with its machine and codes. It runs greedily, by its task's clock."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Self, TypeVar

import attrs
import numpy as np

from glasswork.core.errors import InputError, check_limit
from glasswork.core.results import Summary
from glasswork.core.runs import Run
from glasswork.core.settings import check_choice
from glasswork.nvm.compiler.running import ENGINES
from glasswork.nvm.examples.style import Style
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.machine.codes import make_codes
from glasswork.nvm.machine.controller import Controller, GateLayout
from glasswork.nvm.machine.description import Machine
from glasswork.nvm.machine.episode import Policy, play, record
from glasswork.nvm.machine.gates import Engine, Gates
from glasswork.nvm.machine.neural import NeuralEngine
from glasswork.nvm.machine.symbolic import SymbolicEngine
from glasswork.nvm.machine.wiring import Wiring, wire
from glasswork.nvm.reinforce.dense.assembly import MAX_INPUT, USUAL_LENGTH, Assembly
from glasswork.nvm.reinforce.dense.exports import Exports
from glasswork.nvm.reinforce.trials.extraction import (
    Extraction,
    compare,
    extract,
    search_for_equivalent,
)
from glasswork.nvm.reinforce.trials.task_spec import TaskSpec
from glasswork.nvm.results.checking import Check, test_fields, with_test
from glasswork.nvm.rules.parser import parse_program
from glasswork.nvm.rules.program import Program
from glasswork.nvm.rules.trace import Trace

if TYPE_CHECKING:
    from jaxtyping import Float

T = TypeVar("T")


@attrs.frozen(eq=False, slots=False, repr=False)
class TrainedModel(Exports):
    """A controller (Eq. 6 to 8) that opens its likeliest gates, for as long as its task's clock.

    Attributes:
        task_spec: The task's alphabet, clock and machine.
        machine: What it runs on. After search, just the parts that the program uses.
        codes: For each layer, the patterns Ω that stand for its values.
        controller: The weights.
        learner: What trained it.
        fits: Whether it is right on all its training examples.
        source: If search found it, the program that was compiled.
        test: How it does on examples that it was not trained on.

    Examples:
        >>> model = nvm.train("swap").best.model
        >>> model.fits, model.run([3, 7])
        (True, [7, 3])
    """

    KIND = "nvm.controller"

    task_spec: TaskSpec
    machine: Machine
    codes: Sequence[Float[np.ndarray, "values neurons"]]
    controller: Controller
    learner: str
    fits: bool
    source: Program | None = None
    test: Check | None = attrs.field(default=None, kw_only=True)

    @cached_property
    def extraction(self) -> Extraction:
        """A program that acts like the greedy controller, and how often the two agree."""
        return self.extract()

    @property
    def program(self) -> Program:
        """The extracted program."""
        assert isinstance(self.extraction.program, Program)
        return self.extraction.program

    @property
    def style(self) -> Style:
        return self.task_spec.style

    @property
    def trust(self) -> str:
        """Always "low": a controller is trained for the lengths of its examples."""
        return "low"

    @property
    def known_inputs(self) -> Sequence[Sequence[str]]:
        spec = self.task_spec
        return [[symbol] for symbol in (spec.blank, *spec.alphabet) if symbol]

    def python(self) -> PythonProgram:
        raise InputError(
            "a trained controller is a network, and no program: export it as .onnx or .py, or have "
            "`nvm extract --to FILE.py` write a program with its agreement"
        )

    def extract(
        self, inputs: Sequence[Sequence[object]] | None = None, *, search: float | None = None
    ) -> Extraction:
        """Fit a program to the controller's gates, and compare their outputs.

        Args:
            inputs: What to run them on. By default, a sample of the task's inputs.
            search: Seconds in which to search instead for any program with the same outputs,
                whatever its gates.

        Returns:
            The program, and how often it agrees with the controller.
        """
        given = self.task_spec.probes if inputs is None else inputs
        if not (held := [self.task_spec.read([*map(str, symbols)]) for symbols in given]):
            raise InputError("extraction needs at least one input")
        if search is not None:
            return search_for_equivalent(self, held, search)
        return compare(self, self.source, held) if self.source else extract(self, held)

    def output(self, symbols: Sequence[str], engine: str) -> list[str]:
        held = self.task_spec.read(symbols)
        return self.task_spec.scored(self._run_by_clock(play, held, engine), len(held))

    def trace(self, symbols: Sequence[str], engine: str = "neural") -> Trace:
        held = self.task_spec.read([*map(str, symbols)])
        return Trace(self.machine, self._run_by_clock(record, held, engine))

    def summary(self) -> Summary:
        facts = {
            "learner": self.learner,
            "fits": self.fits,
            "hidden units": len(self.controller.bias),
            "clock": str(self.task_spec.clock),
        }
        failures = ["It misses some of its examples"] * (not self.fits)
        notes = [self.extraction.verdict]
        summary = Summary("A trained controller", facts, str(self.program), (), notes, failures)
        return with_test(summary, self.test)

    def fields(self) -> dict[str, Any]:
        """The result as plain data."""
        found = {"program": str(self.program), "agreement": self.extraction.agreement}
        found |= test_fields(self.test)
        return {"fits": self.fits, "trust": self.trust, "learner": self.learner} | found

    def to_run(self) -> Run:
        scores = test_fields(self.test)
        test = scores.pop("test")
        return Run(
            self.KIND,
            settings={"learner": self.learner},
            metrics={"fits": self.fits, "agreement": self.extraction.agreement} | scores,
            data={"habitat": self.task_spec.to_table(), "model": self._to_table() | {"test": test}},
            arrays=self._arrays(),
            attachments={"extracted.txt": f"{self.program}\n".encode()},
        )

    @classmethod
    def from_run(cls, run: Run) -> Self:
        """The inverse of `to_run`."""
        return cls._restore(TaskSpec.from_table(run.data["habitat"]), run.data["model"], run.arrays)

    def _arrays(self) -> dict[str, np.ndarray]:
        """The paper's weight matrices and each layer's codes, by name."""
        named = zip(self.machine.layers, self.codes, strict=True)
        codes = {f"codes[{layer.name}]": rows for layer, rows in named}
        return self.controller.arrays(self.machine) | codes

    def _to_table(self) -> dict[str, Any]:
        """All that is neither an array nor part of `task_spec`."""
        return {
            "machine": self.machine.to_table(),
            "relu": self.controller.relu,
            "learner": self.learner,
            "fits": self.fits,
            "source": self.source and str(self.source),
        }

    @classmethod
    def _restore(
        cls, task_spec: TaskSpec, table: Mapping[str, Any], arrays: Mapping[str, Any]
    ) -> Self:
        """The inverse of `_to_table` and `_arrays`."""
        machine = Machine.from_table(table["machine"])
        names = [f"layer {layer.name}" for layer in machine.layers]
        order = np.argsort([p for rows in GateLayout(machine).choices for p in rows])

        def readout(form: str) -> np.ndarray:
            recall = np.concatenate([arrays[form.format(name)] for name in names])[order]
            return np.concatenate([recall, arrays[form.format("l")]])

        observe = [arrays[f"W[h,{name}]"] for name in names]
        hidden = arrays["W[h,h]"], arrays["b[h]"]
        controller = Controller(
            observe, *hidden, readout("W[{},h]"), readout("b[{}]"), table["relu"]
        )
        source = parse_program(table["source"], task_spec.machine) if table["source"] else None
        codes = [arrays[f"codes[{name}]"] for name in machine.index]
        test = Check.from_table(table["test"]) if table.get("test") else None
        learner, fits = table["learner"], table["fits"]
        return cls(task_spec, machine, codes, controller, learner, fits, source, test=test)

    def __repr__(self) -> str:
        return f"<TrainedModel for {self.task_spec.task}, by {self.learner}>"

    def _assembly(
        self, alphabet: Sequence[str] | None, length: int | None, max_ticks: int | None
    ) -> Assembly:
        spec, layers = self.task_spec, self.machine.layers
        if max_ticks:
            raise InputError("this controller runs by its clock, so it takes no max_ticks")
        noisy_head = self.machine.codes != "hadamard" and any(q.holds != "symbols" for q in layers)
        length = length or max(USUAL_LENGTH * (not noisy_head), spec.longest)
        advice = "with a head whose codes are not orthogonal, " * noisy_head
        check_limit(f"{advice}the longest input", length, spec.longest if noisy_head else MAX_INPUT)
        symbols = alphabet or [symbol for [symbol] in self.known_inputs]
        wiring, codes = self._wired(length)
        observe = [
            weights if layer.holds == "symbols" else np.zeros((len(weights), rows.shape[1]))
            for layer, weights, rows in zip(layers, self.controller.observe, codes, strict=True)
        ]
        controller = attrs.evolve(self.controller, observe=observe)
        inputs = {symbol: spec.held(symbol) for symbol in symbols}
        return Assembly(wiring, codes, controller, inputs, length, spec.longest, spec.clock)

    def _wired(self, length: int) -> tuple[Wiring, list[np.ndarray]]:
        """The machine for an input. A head gets new codes if its own are too few."""
        scope, codes = self.task_spec.scope(length), list(self.codes)
        wiring = wire(self.machine, scope.alphabet, scope)
        if any(len(rows) < len(held) for rows, held in zip(codes, wiring.values, strict=True)):
            longer = make_codes(wiring, np.random.default_rng(0))
            heads = [layer.holds == "positions" for layer in self.machine.layers]
            codes = [longer[q] if head else codes[q] for q, head in enumerate(heads)]
        return wiring, codes

    def _run_by_clock(
        self, how: Callable[..., Iterator[T]], held: Sequence[str], engine: str
    ) -> list[T]:
        check_choice("engine", engine, ENGINES)
        running, policy = self._start(len(held), engine)
        ticks = how(self.machine, running, policy, self.task_spec.clock.feed(held))
        return list(islice(ticks, self.task_spec.clock.window(len(held)).stop))

    def _start(self, length: int, engine: str) -> tuple[Engine, Policy]:
        scope = self.task_spec.scope(length)
        observed = [q for q, layer in enumerate(self.machine.layers) if layer.holds == "symbols"]
        running: NeuralEngine | SymbolicEngine
        if engine == "neural":
            running = NeuralEngine(*self._wired(length))
        elif self.machine.codes == "hadamard":
            running = SymbolicEngine(self.machine, scope)
        else:
            raise InputError("these codes are not orthogonal, so only the neural engine is exact")

        controller = attrs.evolve(
            self.controller, observe=[self.controller.observe[q] for q in observed]
        )
        layout, hidden = GateLayout(self.machine), np.zeros_like(controller.bias)

        def pattern(q: int) -> np.ndarray:
            if isinstance(running, NeuralEngine):
                return running.activity[q]
            return self.codes[q][scope.alphabet.index(running.registers[q])]

        def decide() -> Gates:
            nonlocal hidden
            hidden, logits = controller.step([pattern(q) for q in observed], hidden)
            return layout.greedy(logits)

        return running, decide
