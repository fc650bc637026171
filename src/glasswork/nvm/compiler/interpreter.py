"""The symbolic engine's controller. It takes the compiled one's steps, by looking at values."""

from collections.abc import Callable, Sequence

from glasswork.nvm.compiler.lowering import Microcode
from glasswork.nvm.machine.gates import Gates, RunError
from glasswork.nvm.machine.symbolic import SymbolicEngine
from glasswork.nvm.machine.symbols import Order, Value
from glasswork.nvm.rules.program import SIGNS, Test


class Interpreter:
    """A policy for the symbolic engine. With `watch`, it finds endless loops by Brent's method."""

    def __init__(
        self, code: Microcode, engine: SymbolicEngine, order: Order, length: int, watch: bool
    ) -> None:
        self.steps, self.at, self.last = code.steps, code.start, code.steps[code.start]
        self.engine, self.unread, self.watch = engine, length, watch
        self.tests = [
            _predicate(s.test, code, order, length) if s.test else None for s in code.steps
        ]
        self.ticks, self.checkpoint, self.rule = 0, 1, 0
        self.seen_at, self.seen = -1, engine.registers

    def __call__(self) -> Gates:
        registers, step, test = self.engine.registers, self.steps[self.at], self.tests[self.at]
        if self.at == self.seen_at and registers == self.seen:
            raise RunError(
                f"the program never halts: it loops through state {(step.state or 0) + 1}"
            )
        gates, goto, rule = step.then if test is None or test(registers) else step.otherwise
        self.ticks += 1
        if self.ticks == self.checkpoint and self.watch:
            self.checkpoint, self.seen_at, self.seen = 2 * self.ticks, self.at, list(registers)
        if gates.learn or (self.unread > 0 and not gates.hold):  # More than registers changes.
            self.unread -= not gates.hold
            self.seen_at = -1
        self.at, self.last, self.rule = goto, step, self.rule if rule is None else rule
        return gates


def _predicate(
    test: Test, code: Microcode, order: Order, length: int
) -> Callable[[Sequence[Value]], bool]:
    left, *others = (code.machine.index[name] for name in test.layers)
    signs, constant = SIGNS[test.relation], test.constant(length)
    if others:
        return lambda held: test.sign(held[left], held[others[0]], order) in signs
    if test.relation == "==":
        return lambda held: held[left] == constant
    return lambda held: test.sign(held[left], constant, order) in signs
