"""Where the order of a set's items could show, judged from the types of the whole program.

`orders.py` lets a loop go in any order by its text. Only the types show that such a loop takes from
an iterator, fills a set that has a second name, or adds keys to a defaultdict by reading it.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from glasswork.nvm.language import instructions as code
from glasswork.nvm.language import types
from glasswork.nvm.language.effects import may_change
from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.instances import Instance, Site
from glasswork.nvm.language.lattice import Lattice
from glasswork.nvm.language.names import built_in_name, load
from glasswork.nvm.language.syntax import Definition, nodes_of
from glasswork.nvm.language.types import DictType, ListType, Type

_FILLING = (".append", ".add", ".discard", "|=", "&=", "-=", "^=")
_BY_KEY = {"[]": 1, ".get": 1, "in": 0}  # The place of the key among the operands.
_BLIND = (
    *(*_BY_KEY, "[]=", "del", ".pop", ".setdefault", ".clear", "len", "bool", "=="),
    *("unordered", "unordered items", "size", "same size"),
)
_OVER_ITEMS = ("_any_order", "commutes", "adds up")  # For a dict, these check nothing.


class _Step(NamedTuple):
    """A call or a test that a run can reach. The `line` is the user's that leads to it."""

    instance: Instance
    at: int
    line: int

    @property
    def site(self) -> Site:
        return self.instance.sites[self.at]

    @property
    def name(self) -> str:
        each: Any = self.instance.routine.code[self.at]
        return str(each.name if isinstance(each, code.Call) else each.relation)

    def takes(self, table: DictType) -> bool:
        """Whether an operand may be this dict, or a defaultdict that is stored as it."""
        return types.identity(table) in (types.identity(types.inner(k)) for k in self.site.types)


_Test = Callable[[_Step], bool]


def check_orders(root: Instance, module: Mapping[str, Definition], lattice: Lattice) -> None:
    """Refuse a typed run, if a loop in it that may go in any order could show which it took."""
    catches = any(isinstance(node, ast.Try) for node in nodes_of(module))
    for step in _steps(root, root.before, 0):
        starts = step.name == "_any_order"
        if starts and any(isinstance(k, types.SetType) for k in types.members(step.site.types[0])):
            loop = _Loop(step)
            loop.check_names(lattice.constant_types())
            for table, factory in loop.defaultdicts():
                if may_change(factory, module) or loop.shows_keys(table, root, catches):
                    raise loop.refusal("how a defaultdict gains keys")


class _Loop:
    """A loop over a set, whose rounds `start` at a step."""

    def __init__(self, start: _Step) -> None:
        self.start, self.routine = start, start.instance.routine
        self.places = min(self.routine.loops_round(start.at), key=len)
        self.body = self.routine.code[start.at + 1 : self.places.stop]
        self.steps = partial(_steps, start.instance, self.places, start.line)

    def refusal(self, what: str) -> Refusal:
        return Refusal(self.start.line, f"the order of a set decides {what} here; use sorted(...)")

    def check_names(self, constants: list[Type]) -> None:
        """Its rounds may share no iterator, and a parameter that they fill has no other name."""
        instance, routine = self.start.instance, self.routine
        held = instance.before[self.start.at]
        code_run = (routine.code[at] for at in self.places if at != self.start.at)
        used = {name for each in code_run for name in code.reads(each)}
        used &= routine.live[self.places.start]

        def reached(names: set[str]) -> list[Type]:
            return types.inside(*map(held.get, names), *constants)

        if any(isinstance(kind, types.GeneratorType) for kind in reached(used)):
            raise self.refusal("what an iterator gives")
        parameters = routine.parameters
        match instance.given:
            case [types.GeneratorType(origin=origin, resume=resume)] if resume is instance:
                parameters = origin.routine.parameters
        calls = [each for each in self.body if isinstance(each, code.Call)]
        for name in sorted(used.intersection(parameters)):
            fills = any(each.name in _FILLING and each.operands[0] == name for each in calls)
            if fills and _lists(types.members(held.get(name))) & _lists(reached(used - {name})):
                raise self.refusal(f"what a second name for {name} sees")

    def defaultdicts(self) -> Iterator[tuple[DictType, ast.expr]]:
        """Those that it reads, and so may add keys to, each with its factory."""
        for step in (step for step in self.steps() if step.name == "[]"):
            match step.site.types[0]:
                case types.RecordType(inner=DictType() as table, factory=made) if made:
                    yield table, (load if made.defined else built_in_name)(made.name)

    def shows_keys(self, table: DictType, root: Instance, catches: bool) -> bool:
        """Whether a run could tell which keys of a defaultdict came first.

        Reading by key cannot. Asking which keys there are can, if the loop is under way or ended
        early. Anything else counts wherever it stands, as the types do not say what runs later.
        """
        steps = self.steps(lambda step: step.name in _BY_KEY and step.takes(table))
        by_key = [step for step in steps if step.name in _BY_KEY and step.takes(table)]
        apart = all(map(self._has_item_as_key, by_key))
        after = ("[]", "[]=") if catches or self._leaves_early() else _BLIND

        def is_safe(step: _Step) -> bool:
            return step.name == "[]" or (apart and step in by_key)

        anywhere = partial(_steps, root, root.before, 0)
        return _sees(table, self.steps, is_safe) or _sees(
            table, anywhere, lambda s: s.name in after
        )

    def _has_item_as_key(self, step: _Step) -> bool:
        """Whether a step's key is the loop's own item, which no other round has."""
        first = self.body[0]
        return (
            step.instance is self.start.instance
            and isinstance(first, code.Copy)
            and step.site.operands[_BY_KEY[step.name]] == first.target
            and not any(getattr(each, "target", "") == first.target for each in self.body[1:])
        )

    def _leaves_early(self) -> bool:
        jumps = (each for each in self.body if isinstance(each, code.Jump | code.Branch))
        leaves = any(self.routine.places[each.label] not in self.places for each in jumps)
        return leaves or any(isinstance(each, code.Return) for each in self.body)


def _steps(
    instance: Instance, places: Iterable[int], line: int, skips: _Test = lambda _: False
) -> Iterator[_Step]:
    """The steps at some places, and in all that they call.

    Of the operations that it `skips`, it only looks into what a defaultdict's factory does.
    """
    waiting, seen = [(instance, places, line)], set[Instance]()
    for caller, places, line in waiting:
        for at in (at for at in places if at in caller.sites and at in caller.before):
            yield (step := _Step(caller, at, caller.routine.code[at].line if caller.own else line))
            if not isinstance(callee := step.site.callee, Instance):
                continue
            if skips(step):
                calls = (k for k in callee.sites if _Step(callee, k, 0).name == "call")
                waiting.append((callee, [*calls], step.line))
            elif callee not in seen:
                seen.add(callee)
                waiting.append((callee, callee.before, step.line))


def _sees(table: DictType, steps: Callable[[_Test], Iterator[_Step]], is_safe: _Test) -> bool:
    """Whether some steps get at a dict's entries, other than through safe operations."""

    def skips(step: _Step) -> bool:
        return is_safe(step) and step.takes(table)

    return any(
        (step.site.callee in ("_keys", "_values") or step.name in _OVER_ITEMS) and step.takes(table)
        for step in steps(skips)
    )


def _lists(kinds: Iterable[Type]) -> set[ListType]:
    """What the lists and the sets among some types are stored in."""
    stored = (kind.items if isinstance(kind, types.SetType) else kind for kind in kinds)
    return {kind.root for kind in stored if isinstance(kind, ListType)}
