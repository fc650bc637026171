"""A finite-state controller as a model. It runs on its own weights, and is exactly its program."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

import attrs
import numpy as np

from glasswork.core.errors import InputError, check_limit
from glasswork.core.results import Summary
from glasswork.core.runs import Run
from glasswork.core.settings import check_choice
from glasswork.nvm.compiler.running import ENGINES
from glasswork.nvm.compiler.source_trace import SourceTrace
from glasswork.nvm.language import types
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.machine.codes import make_codes
from glasswork.nvm.machine.episode import ControllerPolicy, Tick, play, record
from glasswork.nvm.machine.gates import OutOfTicks
from glasswork.nvm.machine.maps import Scope
from glasswork.nvm.machine.neural import NeuralEngine
from glasswork.nvm.machine.symbols import alphabet_of, order_of
from glasswork.nvm.machine.wiring import wire
from glasswork.nvm.reinforce.dense.assembly import MAX_INPUT, USUAL_LENGTH, Assembly, endless
from glasswork.nvm.reinforce.dense.exports import Exports
from glasswork.nvm.reinforce.finite import network, printing
from glasswork.nvm.reinforce.finite.design import Design
from glasswork.nvm.reinforce.finite.policy import Policy
from glasswork.nvm.reinforce.trials.extraction import Extraction
from glasswork.nvm.results.program_model import ProgramModel
from glasswork.nvm.rules.trace import Trace

T = TypeVar("T")
MAX_SYMBOLS, MAX_TRACE = 255, 5000
_COMPARED = 500
_SHORT = 30  # NumPy has run such an input before Numba has started.


@attrs.frozen(eq=False, repr=False)
class FiniteModel(Exports, ProgramModel):
    """What `nvm.learn(learner="tuned")` returns: a controller, and the program that it is.

    The neural engine runs the controller's own weights, and the symbolic one runs the program.

    Attributes:
        policy: The machine's parts, and the trained weights.
        episodes: How many it was trained on, over all attempts.
        first_fit: After how many episodes a controller first fitted, if one did.

    Examples:
        >>> words = ["a", "ab", "cba", "bcab", "cacbb"]
        >>> model = nvm.learn([(word, word[::-1]) for word in words], learner="tuned")
        >>> model.fits, model.run("aabbccdd")
        (True, ['d', 'd', 'c', 'c', 'b', 'b', 'a', 'a'])
    """

    KIND = "nvm.finite"

    policy: Policy = attrs.field(kw_only=True)
    episodes: int = attrs.field(kw_only=True)
    first_fit: int | None = attrs.field(kw_only=True)

    def output(self, symbols: Sequence[Any], engine: str) -> list[Any]:
        check_choice("engine", engine, ENGINES)
        if engine == "symbolic":
            self._check_order(symbols)
            return super().output(symbols, engine)
        assembly = self._assembly(symbols, len(symbols), None)
        if len(symbols) > _SHORT:
            from glasswork.nvm.reinforce.dense.kernel import run

            return run(assembly, symbols)
        return [symbol for symbol in _run(play, assembly, symbols, assembly.max_ticks) if symbol]

    def trace(self, symbols: Any, engine: str = "neural") -> Trace | SourceTrace:
        if engine != "neural":
            return super().trace(symbols, engine)
        given = [*map(str, symbols)]
        assembly = self._assembly(given, len(given), None)
        ticks: list[Tick] = _run(record, assembly, given, min(assembly.max_ticks, MAX_TRACE))
        machine = assembly.wiring.machine
        return Trace(
            machine, ticks, *zip(*network.places(self.policy, machine, ticks), strict=True)
        )

    def extract(self, *, search: float | None = None) -> Extraction:
        """The program, and on what share of the examples' inputs the controller agrees with it."""
        if search is not None:
            raise InputError("this controller is exactly its program, so no search is needed")

        def said(given: Sequence[str], engine: str) -> list[str] | None:
            try:
                return self.output(given, engine)
            except OutOfTicks:
                return None

        inputs = self.known_inputs[:: 1 + len(self.known_inputs) // _COMPARED]
        agreed = sum(said(given, "neural") == said(given, "symbolic") for given in inputs)
        return Extraction(self.python(), agreed / len(inputs), len(inputs), self._source)

    def summary(self) -> Summary:
        summary, first = super().summary(), self.first_fit
        episodes = f"{self.episodes:,}" + ("" if first is None else f", the first fit at {first:,}")
        own = {"machine": ", ".join(self.policy.parts), "episodes": episodes}
        return attrs.evolve(summary, facts={**summary.facts, **own})

    def fields(self) -> dict[str, Any]:
        """The program's fields, the machine's parts, and the counts of episodes."""
        own = {"episodes": self.episodes, "first_fit": self.first_fit}
        return super().fields() | own | {"design": attrs.asdict(self.policy.design)}

    def to_run(self) -> Run:
        run = super().to_run()
        metrics = {name: value for name, value in run.metrics.items() if name != "network_states"}
        return attrs.evolve(run, kind=self.KIND, metrics=metrics | {"episodes": self.episodes})

    def _assembly(
        self, alphabet: Sequence[str] | None, length: int | None, max_ticks: int | None
    ) -> Assembly:
        """Only the codes depend on the alphabet and the length. The read-out is the trained one."""
        if alphabet is None:
            alphabet = alphabet_of({s for given in self.known_inputs for s in given}, "numeric")[1:]
        length = max(USUAL_LENGTH, *map(len, self.known_inputs)) if length is None else length
        advice = "on the neural engine (the symbolic one takes more),"
        check_limit(f"{advice} the length of the input", length, MAX_INPUT)
        check_limit(f"{advice} the number of distinct symbols", len({*alphabet}), MAX_SYMBOLS)
        self._check_order(alphabet)
        design = self.policy.design
        machine = network.machine_of(design)
        own = *network.phases(design), *network.state_names(design)
        values = alphabet_of({*alphabet, *design.named, *own}, "numeric")
        wiring = wire(machine, values, Scope(length, values))
        codes = make_codes(wiring, np.random.default_rng(0))
        named = dict(zip(machine.index, codes, strict=True))
        controller = network.controller_of(self.policy, machine, values, named, {*alphabet})
        limit = max_ticks or self.max_ticks or 3000 + 200 * length
        inputs = {symbol: symbol for symbol in alphabet}
        return Assembly(wiring, codes, controller, inputs, length, max_ticks=limit)

    def _on_text(self, **bounds: Any) -> str:
        """It is exactly its program, which needs no bounds."""
        program = PythonProgram(printing.python(self.policy, as_text=True))
        return re.sub(r"(?m)^def program\(", "def controller(", str(program))

    def _notes(self) -> list[str]:
        using = "raise --time-limit, or write a step of the rule yourself and pass it with --using"
        return [note.replace(using, "or raise --time-limit") for note in super()._notes()]

    def _check_order(self, symbols: Sequence[str]) -> None:
        """A program ranks numbers as text if there is a word beside them. Weights cannot."""
        ranks = self.policy.ranks and self.python().item is types.SYMBOL
        if ranks and alphabet_of(symbols, order_of(symbols)) != alphabet_of(symbols, "numeric"):
            raise InputError("this controller ranks numbers, or words, but not the two together")

    def _weights(self) -> dict[str, Any]:
        return {"logits": self.policy.logits, "rows": self.policy.rows}


def with_controller(model: ProgramModel, **own: Any) -> FiniteModel:
    """The model of a program, with the controller that it was read from."""
    fields = attrs.fields(ProgramModel)
    return FiniteModel(**{str(field.alias): getattr(model, field.name) for field in fields}, **own)


def with_saved_controller(model: ProgramModel, run: Run) -> FiniteModel:
    """The inverse of `to_run`, given the program's part of it."""
    policy = Policy(Design(**run.data["design"]), run.arrays["logits"], run.arrays["rows"])
    counts = {name: run.data[name] for name in ("episodes", "first_fit")}
    return with_controller(model, policy=policy, **counts)


def _run(
    how: Callable[..., Iterator[T]], assembly: Assembly, symbols: Sequence[str], limit: int
) -> list[T]:
    engine = NeuralEngine(assembly.wiring, assembly.codes)
    policy = ControllerPolicy(assembly.controller, engine)
    ticks = [*islice(how(assembly.wiring.machine, engine, policy, symbols), limit + 1)]
    if len(ticks) > limit:
        raise endless(limit)
    return ticks
