"""Running a state-and-rule program tick by tick, on the very machine that it was written for.

This is the symbolic engine of such a program, and its neural one if the codes are random.
That machine has a code for each symbol, and arithmetic can make symbols without end. So its neurons
start with codes for those nearest to the input, and are built again with more if the run needs one
that they lack.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from glasswork.core.errors import check_limit
from glasswork.core.settings import check_choice
from glasswork.nvm.compiler.controller import compile_controller, first_units
from glasswork.nvm.compiler.interpreter import Interpreter
from glasswork.nvm.compiler.lowering import Microcode, lower
from glasswork.nvm.machine.codes import make_codes
from glasswork.nvm.machine.controller import Controller
from glasswork.nvm.machine.description import MAX_UNITS
from glasswork.nvm.machine.episode import ControllerPolicy, play, record
from glasswork.nvm.machine.gates import Gates, OutOfTicks, RunError
from glasswork.nvm.machine.maps import Scope, initial_map, reachable_symbols, undefined
from glasswork.nvm.machine.neural import NeuralEngine
from glasswork.nvm.machine.symbolic import SymbolicEngine
from glasswork.nvm.machine.symbols import alphabet_of
from glasswork.nvm.machine.wiring import wire
from glasswork.nvm.rules.program import SIGNS, Program
from glasswork.nvm.rules.trace import Trace

ENGINES = ("neural", "symbolic")
MAX_INPUT, MAX_NEURAL_TAPE, MAX_TRACE = 10_000_000, MAX_UNITS - 1, 5_000
_FIRST_CODES = 32
T = TypeVar("T")


class _NoCode(RunError):
    """A pathway should recall a symbol that the neurons have no code for."""


class Runner:
    """Runs one program on any number of inputs."""

    def __init__(self, program: Program, max_ticks: int | None = None) -> None:
        self.program, self.max_ticks = program, max_ticks
        self.code = lower(program)

    def output(self, symbols: Sequence[str], engine: str = "symbolic") -> list[str]:
        """What the program emits before it halts."""
        return [symbol for symbol in self.stream(symbols, engine) if symbol]

    def stream(self, symbols: Sequence[str], engine: str, ticks: int | None = None) -> list[str]:
        """The output layer after each tick, blanks included: until the halt, or for `ticks`."""
        size = len(symbols) + 2
        quadratic = 100_000 + 20 * size * (size + len(self._scope(symbols).alphabet))
        limit = self.max_ticks or min(quadratic, 10_000_000 + 20 * size)

        def run(machine: SymbolicEngine | NeuralEngine, policy: "_Policy") -> list[str]:
            emitted = play(self.code.machine, machine, policy, symbols)
            return [*islice(emitted, ticks or limit + 1)]

        emitted = self._on(engine, symbols, run, watch=ticks is None)
        if ticks is None and len(emitted) > limit:
            raise OutOfTicks(
                f"the program did not halt within {limit:,} ticks; see max_ticks= or --max-ticks"
            )
        return emitted

    def trace(self, symbols: Sequence[str], engine: str, ticks: int | None = None) -> Trace:
        """Every tick of a run."""
        check_limit("the length of a traced input", len(symbols), MAX_TRACE)
        if engine == "neural" and len(symbols) > MAX_TRACE / 10:
            self.trace(symbols, "symbolic", ticks)  # Only so that too many ticks are refused soon.

        def run(machine: SymbolicEngine | NeuralEngine, policy: "_Policy") -> Trace:
            recorded, states, rules = [], [], []
            all_ticks = record(self.code.machine, machine, policy, symbols)
            for tick in islice(all_ticks, ticks or MAX_TRACE + 1):
                recorded.append(tick)
                states.append(0 if policy.last.state is None else policy.last.state + 1)
                rules.append(policy.rule)
            return Trace(self.code.machine, recorded, states, rules)

        trace = self._on(engine, symbols, run, watch=ticks is None)
        check_limit("the number of ticks in a trace", len(trace.ticks), MAX_TRACE)
        return trace

    def network(self, symbols: Sequence[str]) -> tuple[NeuralEngine, Controller]:
        """The neural machine for this input, before its first tick."""
        return next(self._networks(symbols))

    def _on(self, engine: str, symbols: Sequence[str], run: Callable[..., T], watch: bool) -> T:
        check_choice("engine", engine, ENGINES)
        check_limit("the length of the input", len(symbols), MAX_INPUT)
        scope = self._scope(symbols)
        if engine == "symbolic":
            exact = SymbolicEngine(self.code.machine, scope)
            return run(
                exact, Interpreter(self.code, exact, self.program.order, len(symbols), watch)
            )
        for network, controller in self._networks(symbols):
            try:
                return run(network, _Watched(self.code, scope, controller, network))
            except _NoCode as lack:
                failure = lack
        raise failure

    def _scope(self, symbols: Sequence[str]) -> Scope:
        walks = any(p.kind.needs_alphabet for p in self.code.machine.pathways)
        ring = (*self.program.symbols, *symbols) if walks else ()
        return Scope(len(symbols), alphabet_of(ring, self.program.order))

    def _networks(self, symbols: Sequence[str]) -> Iterator[tuple[NeuralEngine, Controller]]:
        """Networks with ever more codes, until the layers are full."""
        machine, order, scope = self.code.machine, self.program.order, self._scope(symbols)
        advice = "on the neural engine (the symbolic one takes more), the"
        if any(layer.holds == "positions" for layer in machine.layers):
            check_limit(f"{advice} length of the input", len(symbols), MAX_NEURAL_TAPE)
        check_limit(f"{advice} number of distinct symbols", len(set(symbols)), MAX_UNITS - 1)
        sizes = (q.size for q in machine.layers if q.size and q.holds == "symbols")
        most = min(sizes, default=MAX_UNITS) if machine.codes == "hadamard" else MAX_UNITS
        given = {"", *symbols, *(layer.start for layer in machine.layers)}
        known, further = set(given), reachable_symbols(machine, scope, symbols)
        further, count = (symbol for symbol in further if symbol not in given), 0
        while count < most and len(known) >= count:
            count = min(max(2 * len(known), _FIRST_CODES), most)
            known.update(islice(further, max(count - len(known), 0)))
            wiring = wire(machine, alphabet_of(known, order), scope)
            codes = make_codes(wiring, np.random.default_rng(0))
            yield NeuralEngine(wiring, codes), compile_controller(self.code, wiring, codes, order)


class _Watched(ControllerPolicy):
    """The controller decides. This reads its `last` step, and stops a recall that must fail."""

    def __init__(
        self, code: Microcode, scope: Scope, controller: Controller, engine: NeuralEngine
    ) -> None:
        super().__init__(controller, engine)
        self.code, self.scope, self.firsts = code, scope, first_units(code)[:-1]
        self.last, self.rule, wiring = code.steps[code.start], 0, engine.wiring
        self.gaps = [
            {wiring.values[source][k] for k in np.flatnonzero(wiring.table(p) < 0).tolist()}
            for p, source in enumerate(wiring.sources)
        ]

    def __call__(self) -> Gates:
        gates, engine, machine = super().__call__(), self.engine, self.code.machine
        self._read_step()
        for p in (p for p in gates.recall if self.gaps[p]):
            pathway, key = machine.pathways[p], engine.read(engine.wiring.sources[p])
            if key is None or key not in self.gaps[p]:
                continue
            if not pathway.plastic or engine.peek(p, key) is None:
                if (symbol := initial_map(machine, pathway, self.scope)(key)) is None:
                    raise undefined(pathway, key)
                raise _NoCode(f"the layer {pathway.target} has no room for a code for {symbol}")
        return gates

    def _read_step(self) -> None:
        """The active step, and the rule that its units for "above" and "below" choose."""
        at = int(self.hidden[self.firsts].argmax())
        self.last = step = self.code.steps[at]
        branch = step.then
        if step.test:
            above, below = self.hidden[self.firsts[at] + 1 :][:2] > 0
            branch = (
                branch if int(above) - int(below) in SIGNS[step.test.relation] else step.otherwise
            )
        self.rule = self.rule if branch.rule is None else branch.rule


_Policy = Interpreter | _Watched
