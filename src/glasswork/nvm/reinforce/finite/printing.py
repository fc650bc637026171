"""A controller as Python, with the names of its layers for variables and None for the blank."""

import json
from collections.abc import Collection, Iterator, Sequence

from glasswork.nvm.examples.style import Style
from glasswork.nvm.language.program import DIGITS
from glasswork.nvm.machine.symbols import integer, order_of
from glasswork.nvm.reinforce.finite import design as d
from glasswork.nvm.reinforce.finite.policy import Fork, Policy, Test

_STEPS = {d.RIGHT: "+", d.LEFT: "-"}

Blanks = dict[str, bool]
"""For the layers whose tests have been passed on the way to a rule, whether they are blank."""


def python(policy: Policy, as_text: bool) -> str:
    """A function that does in every situation what the greedy controller does.

    With `as_text`, it takes and gives every symbol as a `str`, even one that spells a number.
    """
    return "\n".join(_Printer(policy, as_text).function()) + "\n"


def needs_text(policy: Policy, style: Style, inputs: Collection[str]) -> bool:
    """Whether a program for a plain list would mistake symbols of the types that the examples had.

    In such a program `1` is a number and `"a"` a word, and `<` ranks "10" before "9".
    """
    named = [test.other for test in policy.tested if test.relation == "is"]
    read = [*named, *(inputs if policy.ranks else ())]
    sides = (read, style.numeric_inputs), (policy.constants, style.numeric_outputs)
    return not all(_is_plain(symbol, numeric) for symbols, numeric in sides for symbol in symbols)


class _Printer:
    def __init__(self, policy: Policy, as_text: bool) -> None:
        self.policy, self.used, self.as_text = policy, policy.layers, as_text
        self.backwards = policy.design.backwards

    def function(self) -> Iterator[str]:
        kind = "list[str]" if self.as_text else "list"
        starts = {"i": "1 % len(tape)", "j": "0", "a": "None", "memory": "{}", "state": "1"}
        needed = {"i": True, "state": len(self.policy.trees) > 1}
        needed |= {"j": "t" in self.used, "a": "a" in self.used, "memory": "m" in self.used}
        reads = {"s": "tape[i]", "t": "tape[j]", "m": "memory.get(a)"}
        yield f"def program(x: {kind}) -> {kind}:"
        yield f"    tape, out = [None] + {'x[::-1]' if self.backwards else 'x'}, []"
        yield f"    {_assignment({name: starts[name] for name in starts if needed[name]})}"
        yield "    while True:"
        yield f"        {_assignment({q: reads[q] for q in reads if q == 's' or q in self.used})}"
        states = [
            (f"state == {state + 1}", self._block(state, tree, {}))
            for state, tree in self.policy.trees.items()
        ]
        yield from _indented(_indented(_chain(states)))

    def _block(self, state: int, tree: Fork | int, blanks: Blanks) -> list[str]:
        branches = []
        while isinstance(tree, Fork):
            test = tree.test
            condition = self._condition(test, blanks)
            implied = {"blank": {test.layer: True}, "==": {}, "is": {"s": False}}
            holding = blanks | implied.get(test.relation, {"s": False, "a": False})
            branches.append((condition, self._block(state, tree.then, holding)))
            blanks = blanks | ({test.layer: False} if test.relation == "blank" else {})
            tree = tree.otherwise
        return _chain([*branches, ("", [*self._rule(state, tree, blanks)] or ["pass"])])

    def _condition(self, test: Test, blanks: Blanks) -> str:
        if test.relation == "blank":
            return f"{test.layer} is None"
        if test.relation == "is":
            return f"s == {self._literal(test.other)}"
        if test.relation == "==":
            return f"s == {test.other}"
        guards = [f"{layer} is not None" for layer in "sa" if blanks.get(layer) is not False]
        left, right = ("s", "a") if test.relation == "<" else ("a", "s")
        ranked = f"precedes({left}, {right})" if self.as_text else f"s {test.relation} a"
        return " and ".join([*guards, ranked])

    def _rule(self, state: int, row: int, blanks: Blanks) -> Iterator[str]:
        """The machine opens these gates at once. In this order, each sees the old values too."""
        opened = self.policy.opened(state, row)
        if (gate := opened.get(d.EMIT, d.SILENT)) >= d.FIRST_CONSTANT:
            yield f"out.append({self._literal(self.policy.design.named[gate - d.FIRST_CONSTANT])})"
        elif (source := d.SOURCES.get(gate)) and source not in blanks:
            yield from (f"if {source} is not None:", f"    out.append({source})")
        elif source and not blanks[source]:
            yield f"out.append({source})"
        if d.STORE in opened and "m" in self.used:
            yield "memory[a] = s"
        if d.LOAD in opened and "a" in self.used:
            yield "a = s"
        if (gate := opened.get(d.MOVE_SECOND, d.STAY)) and "t" in self.used:
            yield "j = i" if gate == d.JOIN else f"j = (j {_STEPS[gate]} 1) % len(tape)"
        if d.MOVE in opened:
            yield f"i = (i {_STEPS[opened[d.MOVE]]} 1) % len(tape)"
        if d.GOTO in opened:
            yield f"state = {opened[d.GOTO] + 1}"
        if d.HALT in opened:
            yield "return out[::-1][: len(tape)]" if self.backwards else "return out"

    def _literal(self, symbol: str) -> str:
        if self.as_text or integer(symbol) is None:
            return json.dumps(symbol, ensure_ascii=False) if symbol.isprintable() else repr(symbol)
        return symbol


def _is_plain(symbol: str, numeric: bool) -> bool:
    """Whether it is a whole number that was given as one, or else a word."""
    if numeric:
        return integer(symbol) is not None and len(symbol) < DIGITS
    return order_of([symbol]) == "text"


def _assignment(values: dict[str, str]) -> str:
    return f"{', '.join(values)} = {', '.join(values.values())}"


def _chain(branches: Sequence[tuple[str, list[str]]]) -> list[str]:
    """`if`, `elif` and `else`. The last branch needs no condition."""
    *tested, (_, last) = branches
    lines = []
    for place, (condition, block) in enumerate(tested):
        lines += [f"{'elif' if place else 'if'} {condition}:", *_indented(block)]
    return [*lines, "else:", *_indented(last)] if tested else last


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]
