"""A controller as Python, with the names of its layers for variables and None for the blank."""

import json
from collections.abc import Iterator, Sequence

from glasswork.nvm.language.program import DIGITS
from glasswork.nvm.machine.symbols import integer, order_of
from glasswork.nvm.reinforce.finite import design as d
from glasswork.nvm.reinforce.finite.policy import Fork, Policy, Test, forks, leaves

_SOURCES = {d.FROM_S: "s", d.FROM_A: "a", d.FROM_T: "t", d.FROM_M: "m"}
_STEPS = {d.RIGHT: "+", d.LEFT: "-"}

Blanks = dict[str, bool]
"""For the layers whose tests have been passed on the way to a rule, whether they are blank."""


def python(policy: Policy, words: bool = False) -> str:
    """A function that does in every situation what the greedy controller does.

    With `words`, its symbols are text even where they spell numbers.
    """
    return "\n".join(_Printer(policy, words).function()) + "\n"


class _Printer:
    def __init__(self, policy: Policy, words: bool) -> None:
        self.policy = policy
        tests = [test for tree in policy.trees.values() for test in forks(tree)]
        rules = [row for tree in policy.trees.values() for row in leaves(tree)]
        emitted = set(policy.choices[rules, d.EMIT].tolist())
        self.used = {test.layer for test in tests} | {_SOURCES.get(gate) for gate in emitted}
        self.used |= {test.other for test in tests if test.relation != "is"}
        self.used |= {"a"} if "m" in self.used else set()
        symbols = {test.other for test in tests if test.relation == "is"}
        symbols |= {self._constant(gate) for gate in emitted if gate >= d.FIRST_CONSTANT}
        self.words = words or not all(map(_is_plain, symbols))

    def function(self) -> Iterator[str]:
        kind = "list[str]" if self.words else "list"
        starts = {"i": "1 % len(tape)", "j": "0", "a": "None", "memory": "{}", "state": "1"}
        needed = {"i": True, "state": len(self.policy.trees) > 1}
        needed |= {"j": "t" in self.used, "a": "a" in self.used, "memory": "m" in self.used}
        reads = {"s": "tape[i]", "t": "tape[j]", "m": "memory.get(a)"}
        yield f"def program(x: {kind}) -> {kind}:"
        yield "    tape, out = [None] + x, []"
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
        ranked = f"precedes({left}, {right})" if self.words else f"s {test.relation} a"
        return " and ".join([*guards, ranked])

    def _rule(self, state: int, row: int, blanks: Blanks) -> Iterator[str]:
        """The machine opens these gates at once. In this order, each sees the old values too."""
        opened = self.policy.opened(state, row)
        if (gate := opened.get(d.EMIT, d.SILENT)) >= d.FIRST_CONSTANT:
            yield f"out.append({self._literal(self._constant(gate))})"
        elif (source := _SOURCES.get(gate)) and source not in blanks:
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
            yield "return out"

    def _constant(self, gate: int) -> str:
        return self.policy.design.named[gate - d.FIRST_CONSTANT]

    def _literal(self, symbol: str) -> str:
        if self.words or integer(symbol) is None:
            return json.dumps(symbol, ensure_ascii=False) if symbol.isprintable() else repr(symbol)
        return symbol


def _is_plain(symbol: str) -> bool:
    """Whether a program of any symbols can name it: a word, or a whole number as it is written."""
    return order_of([symbol]) == "text" or (integer(symbol) is not None and len(symbol) < DIGITS)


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
