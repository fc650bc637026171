"""From typed functions to control-flow graphs.

Most calls are inlined, and a branch on constants is decided at once. So `x[::-1]` gets only the
part of slicing that steps backwards by one.
"""

import operator
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import attrs

from glasswork.nvm.compiler.constants import HEADER, Constants
from glasswork.nvm.compiler.graph import NUMBERS, Action, Node, Procedure, Range, Word
from glasswork.nvm.compiler.linking import Linked, loaded_type
from glasswork.nvm.compiler.sizing import Sizes
from glasswork.nvm.language import instructions as code
from glasswork.nvm.language import types
from glasswork.nvm.language.failures import Status
from glasswork.nvm.language.instances import Instance, Site
from glasswork.nvm.language.instructions import Constant, Operand, Routine
from glasswork.nvm.language.primitives import CASTS
from glasswork.nvm.language.types import INT, NOTHING, TRUTH, Type

RELATIONS = {
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_CALCULATIONS: dict[object, Action] = {
    **{"_plus": "sum", "_minus": "difference"},
    **{"_times_ten": "multiply", "_tens": "divide", "_units": "remainder"},
}
_ARITHMETIC = (
    *("+", "+=", "-", "-=", "*", "*=", "//", "%", "**", "abs", "sum", "int", "pow"),
    *("&", "&=", "|", "|=", "^", "^=", "<<", ">>"),
)


class SourceLine(NamedTuple):
    """A line that is about to run, and the type of each variable. Its node has them as operands.

    The operands go on with one for each of the `guarded`, which says if it has a value yet.
    """

    line: int
    function: str
    variables: dict[str, Type]
    guarded: Sequence[str]


@attrs.define
class _Copy:
    """A function as it is being written. If it is inlined, its result goes to `target`."""

    function: Instance
    number: int
    end: Node | None = None
    target: str = ""
    in_loop: bool = False
    aliases: dict[str, Word] = attrs.Factory(dict)
    labels: dict[int, Node] = attrs.Factory(dict)
    waiting: list[tuple[int, Node]] = attrs.Factory(list)

    def variable(self, name: str) -> str:
        return f"{name}@{self.number}"

    def label(self, label: int) -> Node:
        if label not in self.labels:
            self.labels[label] = Node()
            self.waiting.append((self.function.routine.places[label] + 1, self.labels[label]))
        return self.labels[label]


def emit(linked: Linked, constants: Constants, sizes: Sizes) -> list[Procedure]:
    """The procedures that are left after inlining, the entry first."""
    return _Emitter(linked, constants, sizes).procedures()


@lru_cache(maxsize=4096)
def _assignments(routine: Routine) -> Counter[str]:
    return Counter(getattr(each, "target", "") for each in routine.code)


class _Emitter:
    def __init__(self, linked: Linked, constants: Constants, sizes: Sizes) -> None:
        self.linked, self.constants, self.sizes = linked, constants, sizes
        self.called: dict[Instance, Procedure] = {}
        self.waiting: list[_Copy] = []
        self.copies = self.written = self.line = 0
        self.tail: Node | None = None  # The empty node that is filled next, if any can be reached.

    def procedures(self) -> list[Procedure]:
        self._procedure(self.linked.procedures[0])
        for copy in self.waiting:
            self.line, self.tail = 0, self.called[copy.function].start
            self._write("pass")
            self._function(copy)
        return list(self.called.values())

    def _procedure(self, function: Instance) -> Procedure:
        if function not in self.called:
            self.waiting.append(copy := self._copy(function))
            parameters = [*map(copy.variable, function.routine.parameters)]
            self.called[function] = Procedure(function.routine.name, parameters)
        return self.called[function]

    def _copy(self, function: Instance, **inlining: Any) -> _Copy:
        self.copies += 1
        return _Copy(function, self.copies, **inlining)

    def _write(self, action: Action, target: str = "", *operands: Word, detail: Any = None) -> None:
        if node := self.tail:
            node.line, node.action, node.target = self.line, action, target
            node.operands, node.detail, self.written = operands, detail, self.written + 1
            self.tail = None if action in ("halt", "return") else Node()
            node.then = [self.tail] if self.tail else []

    def _jump(self, node: Node) -> None:
        if self.tail:
            self.tail.then, self.tail = [node], None

    def _test(self, a: Word, relation: str, b: Word, holds: bool, then: Any) -> None:
        """Go to the node `then()` if the relation's truth is `holds`."""
        if isinstance(a, int) and isinstance(b, int):
            if RELATIONS[relation](a, b) == holds:
                self._jump(then())
        elif node := self.tail:
            self._write("test", "", a, b, detail=relation)
            node.then.insert(not holds, then())

    def _require(self, a: Word, relation: str, b: Word, otherwise: Status) -> None:
        self._test(a, relation, b, False, lambda: Node(self.line, "halt", detail=otherwise))

    def _function(self, copy: _Copy) -> None:
        assert self.tail
        instructions, line = copy.function.routine.code, self.line
        copy.waiting.append((0, self.tail))
        while copy.waiting:
            at, self.tail = copy.waiting.pop()
            while self.tail:
                self.line = instructions[at].line if copy.function.own else line
                self._instruction(copy, at, instructions[at])
                at += 1
        self.line = line

    def _word(self, copy: _Copy, operand: Operand) -> Word:
        if isinstance(operand, str):
            return copy.aliases[operand] if operand in copy.aliases else copy.variable(operand)
        return self.constants.word(operand.value)

    def _instruction(self, copy: _Copy, at: int, each: code.Instruction) -> None:
        function = copy.function
        site = function.sites.get(at)
        operands = getattr(site or each, "operands", ())
        operands = operands[:1] if site and site.callee == "_property" else operands
        words = [self._word(copy, operand) for operand in operands]
        for place in site.required if site else ():
            self._require(words[place], "!=", self.sizes.none, Status.UNASSIGNED)
        match each:
            case _ if not self.tail:
                pass
            case code.Call() if site:
                self._call(copy, at, each, site, words)
            case code.Branch() if site:
                self._branch(copy, at, each, site, words)
            case code.Call() | code.Branch():  # No value but None ever comes here.
                self._write("halt", detail=Status.UNASSIGNED)
            case code.Label(label=label) | code.Jump(label=label):
                self._jump(copy.label(label))
            case code.Fail(status=status):
                self._write("halt", detail=status)
            case code.Mark() if at in function.marks:
                self._mark(copy, function.marks[at])
            case code.Copy(target=target) if not _is_merged(function.routine, at):
                self._move(copy, target, words[0])
            case code.Return() if copy.end:
                self._write("move", copy.target, words[0] if words else 0)
                self._jump(copy.end)
            case code.Return():
                self._write("return", "", words[0] if words else 0, detail=self.called[function])

    def _move(self, copy: _Copy, name: str, word: Word) -> None:
        """A variable that only ever holds something fixed becomes another name for that."""
        function = copy.function
        self._write("move", copy.variable(name), word)
        hidden = not function.own or name[0] == "#"
        once = _assignments(function.routine)[name] == 1 and name not in function.routine.parameters
        if hidden and once and (isinstance(word, int) or word in copy.aliases.values()):
            copy.aliases[name] = word

    def _mark(self, copy: _Copy, held: dict[str, Type]) -> None:
        routine = copy.function.routine
        variables = {name: kind for name, kind in held.items() if kind is not NOTHING}
        guarded = [name for name in variables if name in routine.guarded]
        names = map(copy.variable, [*variables, *(f"{name}#set" for name in guarded)])
        shown = SourceLine(self.line, routine.name, variables, guarded)
        self._write("mark", "", *names, detail=shown)

    def _branch(
        self, copy: _Copy, at: int, each: code.Branch, site: Site, words: list[Word]
    ) -> None:
        relation = each.relation
        if isinstance(site.callee, Instance):
            self._invoke(copy, at, words, result := copy.variable(f"#branch{at}"))
            words, relation = [result], "bool" if site.callee.result is TRUTH else relation
        left, right = (*words, 0)[:2]
        relation = {"bool": "!=", "is": "=="}.get(relation, relation)
        self._test(left, relation, right, each.when, lambda: copy.label(each.label))

    def _call(self, copy: _Copy, at: int, each: code.Call, site: Site, words: list[Word]) -> None:
        function = copy.function
        last: Any = function.routine.code[at + 1] if _is_merged(function.routine, at + 1) else each
        target = copy.variable(last.target)
        if isinstance(site.callee, Instance):
            self._invoke(copy, at, words, target)
        else:
            self._primitive(copy, site, last.target, words)
        limit = 10**self.sizes.digits
        gives = site.callee.result if isinstance(site.callee, Instance) else INT
        arithmetic = gives is INT and each.name in _ARITHMETIC and not each.defined
        if arithmetic and limit < self.sizes.limit and not function.built_in:
            self._require(target, "<", limit, Status.OVERFLOW)
            self._require(target, ">=", -limit, Status.OVERFLOW)

    def _invoke(self, copy: _Copy, at: int, words: Sequence[Word], target: str) -> None:
        callee = self.linked.callees(copy.function)[at]
        in_loop = copy.in_loop or bool(copy.function.routine.loops_round(at))
        constant = any(isinstance(word, int) for word in words)
        if not self.linked.inlines(callee, in_loop, constant, self.written):
            self._write("call", target, *words, detail=self._procedure(callee))
            return
        end = Node(self.line, "halt", detail=Status.UNASSIGNED)  # Unless the callee returns.
        inner = self._copy(callee, end=end, target=target, in_loop=in_loop)
        for name, word in zip(callee.routine.parameters, words, strict=True):
            if callee.own or _assignments(callee.routine)[name]:
                self._write("move", inner.variable(name), word)
            else:
                inner.aliases[name] = word
        self._function(inner)
        returns = any(isinstance(each, code.Return) for each in callee.routine.code)
        if returns and callee.result is not None:
            end.action, self.tail = "pass", end

    def _primitive(self, copy: _Copy, site: Site, name: str, words: list[Any]) -> None:
        target, primitive, sizes = copy.variable(name), site.callee, self.sizes
        known: dict[object, Word] = {
            "_stack": "stack" if self.linked.recurses else sizes.cells,
            "_constants_end": len(self.constants.cells),
            "_known_characters": self.constants.known_characters,
            "_absent": sizes.none,
        }
        kinds: Any = site.types
        match primitive:
            case _ if primitive in known:
                self._move(copy, name, known[primitive])
            case _ if primitive in CASTS:
                self._assume(words[0], loaded_type(site))
                self._move(copy, name, words[0])
            case _ if primitive in _CALCULATIONS:
                self._write(_CALCULATIONS[primitive], target, *words)
            case "_load":
                self._write("load", target, words[0], 0)
            case "_header" | "_length" | "_keys" | "_values":
                self._write("load", target, words[0], int(primitive == "_values"))
                self._write("assume", "", target, detail=sizes.addresses)
            case "_in_memory" if isinstance(words[0], str):
                self._write("assume", "", words[0], detail=sizes.addresses)
            case "_field":
                place = words[1] % len(kinds[0].items)
                self._write("load", target, words[0], HEADER + place)
                self._assume(target, loaded_type(site))
            case "_property":
                asked = site.operands[1]
                assert isinstance(asked, Constant)
                place, values = self.constants.property(asked.value)
                self._write("load", target, words[0], place)
                self._write("assume", "", target, detail=values)
            case "_rest":
                self._write("sum", target, words[0], 1)
            case "_store":
                self._write("store", "", words[0], 0, words[1])
            case "_tuple":
                for offset, item in enumerate(words[1:], start=HEADER):
                    self._write("store", "", words[0], offset, item)
                self._write("move", target, words[0])
            case "_heap":
                self._write("move", target, "heap")
            case "_set_heap":
                self._write("move", "heap", words[0])
            case "_read":
                self._write("read", target)
            case "_emit":
                self._write("emit", "", *words)
            case _:
                self._write("move", target, 0)

    def _assume(self, word: Word, kind: Type) -> None:
        if isinstance(word, str) and kind not in (None, NOTHING):
            self._write("assume", "", word, detail=range_of(kind, self.sizes))


def range_of(kind: Type, sizes: Sizes) -> Range:
    """The words that values of a type can be."""
    present = types.present(kind)
    known: dict[object, Range] = {TRUTH: Range(0, 1), types.SYMBOL: sizes.symbols}
    words = known.get(present, NUMBERS) if present in types.ATOMS else sizes.addresses
    return words._replace(none=present is not kind)


def _is_merged(routine: Routine, at: int) -> bool:
    """Whether a copy takes the result of the call before it, which can write it at once."""
    match routine.code[at - 1 : at + 1]:
        case [code.Call(target=made), code.Copy(operands=[str(source)])]:
            return made == source and source[0] == "#" and source not in routine.live[at + 1]
    return False
