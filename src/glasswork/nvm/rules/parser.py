"""Reading a program's text form. Every error names its line."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import cast

import attrs

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.settings import check_choice
from glasswork.nvm.machine.description import Machine, Pathway, general_machine
from glasswork.nvm.machine.symbols import BLANK, Order, Value, integer
from glasswork.nvm.rules.program import LAST, MAX_STATES, SIGNS, Program, Rule, State, Test
from glasswork.nvm.rules.text import expression

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|#.*|[0-9][\w.]*|\w[\w\[\]]*|->|//|[=!<>]=|\S')
Tokens = Sequence[str]
_PLACE = "register, head or cell"
_TESTS = "write X == Y, with any of == != < <= > >=, or X is even, or X is odd"
_ACTIONS = "write X = ..., emit ..., goto STATE, halt or pass, with commas between them"
_ARITHMETIC = {"+", "-", "*", "/", "//", "%"}
_JOINING = {
    "and": "goto a state that makes the second",
    "or": "make the second in an elif",
    "not": "use the opposite comparison",
}


def parse_program(text: str, machine: Machine | None = None, source: str = "program") -> Program:
    """Read a program for `machine`, by default the general one. `source` starts each message."""
    return _Parser(machine or general_machine(), source).parse(text)


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if not token.startswith("#")]


def _split(tokens: Tokens, separator: str) -> list[list[str]]:
    return [list(run) for gap, run in groupby(tokens, lambda t: t == separator) if not gap]


def _shown(tokens: Tokens) -> str:
    """Tokens for a message, spaced as people write them."""
    return quote(re.sub(r" (?=[\])(:;,'])|(?<=[(\[']) |(?<=[-+*]) (?==)", "", " ".join(tokens)))


def _symbol(tokens: Tokens) -> str | None:
    """The symbol that the tokens spell, if they spell one."""
    text = "".join(tokens)
    if re.fullmatch(r"-?[0-9][\w.]*", text) and len(tokens) == 1 + text.startswith("-"):
        return text
    if len(tokens) == 1 and len(text) > 1 and text.startswith('"'):
        try:
            return str(json.loads(text))
        except ValueError:
            raise InputError(r"in quotes, write a backslash as \\ and a tab as \t") from None
    return BLANK if text == "blank" else None


def _required_symbol(tokens: Tokens) -> str:
    if (symbol := _symbol(tokens)) is None:
        raise InputError(f"{_shown(tokens)} is not a symbol; put a word in double quotes")
    return symbol


class _Parser:
    def __init__(self, machine: Machine, source: str) -> None:
        self.machine, self.source = machine, source
        self.order: Order = "numeric"
        self.symbols: list[str] = []
        self.tables: dict[str | None, dict[str, str]] = {
            pathway.name: {} for pathway in machine.pathways if pathway.name and pathway.is_family
        }
        self.labels: dict[str, int] = {}
        self.starts: dict[str, int] = {}  # The line of each label.

    def parse(self, text: str) -> Program:
        blocks: list[list[tuple[int, Tokens]]] = []
        for number, line in enumerate(text.split("\n"), start=1):
            tokens = _tokens(line)
            with self._on_line(number):
                if tokens[1:2] == [":"] and tokens[0] != "else":
                    if self._declare(tokens[0], tokens[2:]):
                        continue
                    if self.labels.setdefault(tokens[0], len(blocks)) != len(blocks):
                        raise InputError(f"there is already a state {tokens[0]}")
                    self.starts[tokens[0]] = number
                    blocks.append([])
                    check_limit("the number of states", len(blocks), MAX_STATES)
                    tokens = tokens[2:]
                if tokens and not blocks:
                    raise InputError("a program starts with a state's label, such as 1:")
                if tokens:
                    blocks[-1].append((number, tokens))
        if not blocks:
            raise InputError(f"{self.source}: there are no states; start one with a label, as 1:")
        states = tuple(self._state(label, blocks[i]) for label, i in self.labels.items())
        return Program(self.machine, states, self.order, tuple(self.symbols))

    @contextmanager
    def _on_line(self, number: int) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise InputError(f"{self.source}, line {number}: {error}") from error

    def _declare(self, name: str, tokens: Tokens) -> bool:
        if name == "order":
            check_choice("order", " ".join(tokens), ("numeric", "text"))
            self.order = cast(Order, tokens[0])
        elif name == "symbols":
            self.symbols += map(_required_symbol, _split(tokens, ","))
        elif name in self.tables:
            for entry in _split(tokens, ","):
                if len(sides := _split(entry, "->")) != 2:
                    raise InputError(f'{name}: starts a table; write each entry like "a" -> "b"')
                key, value = map(_required_symbol, sides)
                if self.tables[name].setdefault(key, value) != value:
                    raise InputError(f"{quote(key)} has two entries in {name}")
        else:
            return False
        return True

    def _state(self, label: str, lines: Sequence[tuple[int, Tokens]]) -> State:
        rules: list[Rule] = []
        for number, tokens in lines:
            with self._on_line(number):
                word, test = tokens[0], None
                self._check_place(word, rules)
                if word in ("if", "elif", "else"):
                    colon = tokens.index(":") if ":" in tokens else 0
                    if not colon or (word == "else") != (colon == 1):
                        raise InputError(
                            "write if TEST: ACTIONS, elif TEST: ACTIONS, else: ACTIONS"
                        )
                    test = None if word == "else" else self._test(tokens[1:colon])
                    tokens = tokens[colon + 1 :]
                rules.append(self._rule(test, tokens, self.labels[label]))
        with self._on_line(lines[-1][0] if lines else self.starts[label]):
            if not rules:
                raise InputError(f"state {label} has no actions; write pass to do nothing")
            if rules[-1].test:
                raise InputError(f"state {label} has no else; end it with a line else: ACTIONS")
        return tuple(rules)

    def _check_place(self, word: str, earlier: Sequence[Rule]) -> None:
        """Whether a line that starts with this word may follow a state's earlier rules."""
        if word in ("elif", "else") and not earlier:
            raise InputError(f"{word} needs an if before it, in the same state")
        if earlier and not (word in ("elif", "else") and earlier[-1].test):
            raise InputError(
                "a state is one line of actions, or if ... elif ... else with a line for each; "
                "join this to the line before with a comma, or start a new state with a label"
                if word not in ("if", "elif", "else") or not earlier[-1].test
                else "a state has only one if; write elif"
            )
        if word == "elif" and not self.machine.can_wait:
            raise InputError(
                "this machine has no elif, which needs a tick in which nothing happens; "
                "put the second test in a state of its own"
            )

    def _test(self, tokens: Tokens) -> Test:
        machine, left, relation = self.machine, tokens[0], "".join(tokens[1:2])
        testable = [q for q in machine.index if q != machine.output or not machine.can_wait]
        for word in (word for word in tokens if word in _JOINING and word not in testable):
            raise InputError(f"a test is one comparison, with no {word!r}; {_JOINING[word]}")
        if " ".join(tokens[1:]) in ("is even", "is odd"):
            check_choice(_PLACE, left, testable)
            return Test(left, " ".join(tokens[1:]))
        if _symbol(tokens[:1]) is not None and left not in testable:
            raise InputError(f"a test starts with a {_PLACE}; put the constant on the right")
        if not _ARITHMETIC.isdisjoint([relation, *tokens[3:]]):
            raise InputError("a test does no arithmetic; compute the value in an earlier rule")
        check_choice(_PLACE, left, testable)
        if relation not in SIGNS or not tokens[2:] or not SIGNS.keys().isdisjoint(tokens[2:]):
            raise InputError(f"{_shown(tokens)} is not a test; {_TESTS}")
        right, positional = " ".join(tokens[2:]), machine.holds_positions(left)
        if right in testable or right == LAST:
            if positional != (right == LAST or machine.holds_positions(right)):
                raise InputError(
                    "a position cannot be compared with a symbol; "
                    "a head goes with another head, a whole number or last"
                )
            return Test(left, relation, right)
        if "[" in right and not right.startswith('"'):
            check_choice(_PLACE, right, testable)
        symbol = _required_symbol(tokens[2:])
        if (value := integer(symbol) if positional else symbol) is None:
            raise InputError(f"{left} is a head, so compare it with a head, a whole number or last")
        return Test(left, relation, value=value)

    def _rule(self, test: Test | None, tokens: Tokens, state: int) -> Rule:
        machine, moves, learn, goto = self.machine, {}, [], state
        flags: set[str] = set()
        if not tokens or tokens[-1] == ",":
            raise InputError("an action is missing; a rule is one line, and pass does nothing")
        if ":" in tokens:
            raise InputError("each rule needs a line of its own, and an if cannot hold another")
        for action in _split(tokens, ","):
            match action:
                case ["halt" | "pass" as word]:
                    flags.add(word)
                case ["hold"] if machine.hold:
                    flags.add("hold")
                case ["goto", label]:
                    check_choice("state", label, self.labels)
                    goto = self.labels[label]
                case ["learn" | "hold" as word, *_] if not (
                    machine.learnable if word == "learn" else machine.hold
                ):
                    raise InputError(f"this machine has no action {word}")
                case ["learn", name]:
                    check_choice("memory", name, machine.learnable)
                    learn.append(name)
                case ["emit", *right] | [_, "=", *right]:
                    target = machine.output if action[0] == "emit" else action[0]
                    check_choice(_PLACE, target, machine.index)
                    if target in moves:
                        what = "emit" if target == machine.output else f"assign to {target}"
                        raise InputError(f"a rule may {what} only once; use another state for more")
                    moves[target] = self._pathway(target, right)
                case _:
                    raise InputError(f"{_shown(action)} is not an action; {_ACTIONS}")
        rests = machine.rest
        ordered = tuple(moves[q] for q in machine.index if moves.get(q, rests[q]) != rests[q])
        halt = "halt" in flags
        return Rule(
            test, ordered, 0 if halt else goto, tuple(sorted(set(learn))), "hold" in flags, halt
        )

    def _pathway(self, target: str, tokens: Tokens) -> Pathway:
        """The pathway that is spelled like this."""
        families = self.machine.incoming(target)
        for pathway in (each for family in families for each in self._members(family, tokens)):
            constant = pathway.kind.takes == "symbol" and _symbol(tokens) == str(pathway.value)
            if (constant and not pathway.name) or _tokens(expression(pathway)) == list(tokens):
                return pathway
        if self.machine.layer(target).cell and len(families) == 1:
            raise InputError(f"{target} can only be read")
        if {*tokens} & {"=", "emit", "goto", "halt"}:
            raise InputError(f"{_shown(tokens)} is not one value; put a comma between actions")
        spellings = ", ".join(self._spelling(family) for family in families)
        what = "emit" if target == self.machine.output else f"{target} ="
        fault = f"cannot take {_shown(tokens)}" if tokens else "needs a value"
        raise InputError(f"{what} {fault}; on this machine it takes {spellings}")

    def _spelling(self, family: Pathway) -> str:
        """What a message offers. K stands for a whole number, as in the manual."""
        takes_symbols = not self.machine.holds_positions(family.target)
        if family.is_family and family.kind.takes == "symbol" and takes_symbols:
            return "a whole number, a word in double quotes"
        return expression(family).format(value="K")

    def _members(self, family: Pathway, tokens: Tokens) -> list[Pathway]:
        if not family.is_family:
            return [family]
        if family.kind.takes == "pairs":
            return [attrs.evolve(family, pairs=self.tables[family.name])]
        values: list[Value] = []
        if family.kind.takes == "symbol" and not self.machine.holds_positions(family.target):
            values = [symbol] if (symbol := _symbol(tokens)) else []
        elif number := integer("".join(tokens[-1:])):
            values = [number, -number]
        elif not (family.kind.signed or family.kind.divides):
            values = [0]
        return [attrs.evolve(family, value=value) for value in values]
