"""Type inference, which also chooses the function behind each operation.

A function is typed afresh for each kind of arguments that it is called with, and each of those is
an `Instance`. Types flow forwards through the code, in passes, until none widens any more.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import attrs

from glasswork.nvm.language import instructions as code
from glasswork.nvm.language import primitives, types
from glasswork.nvm.language.flattening.statements import flatten
from glasswork.nvm.language.instructions import Constant, Operand, Routine
from glasswork.nvm.language.overloading import Choice, bind, choose, is_primitive
from glasswork.nvm.language.sources import builtins, overloads
from glasswork.nvm.language.syntax import Definition, Refusal
from glasswork.nvm.language.types import Clash, ListType, Type, identity

MAX_INSTANCES, MAX_CALL_DEPTH = 5_000, 60
_PLAIN = (*types.NUMBERS, types.TEXT, types.NONE)
Variables = dict[str, Type]


class Site(NamedTuple):
    """What an instruction calls: an instance, a primitive by name, or nothing.

    The run fails if one of the operands at the places in `required` is None.
    """

    callee: "Instance | str | None"
    operands: Sequence[Operand]
    types: Sequence[Type]
    required: tuple[int, ...] = ()


@attrs.define(eq=False)
class Instance:
    """A function with the types of its parameters. `own` says that the user wrote it.

    `sites` has each call and branch that can be reached, and `marks` the variables at each line.
    One that is `settled` neither takes nor gives a list, and so serves every program as it is.
    """

    routine: Routine
    own: bool
    built_in: bool
    given: Sequence[Type]
    parameters: list[Type]
    result: Type = None
    settled: bool = False
    sites: dict[int, Site] = attrs.Factory(dict)
    marks: dict[int, Variables] = attrs.Factory(dict)
    labels: dict[int, Variables] = attrs.Factory(dict)
    lists: dict[int, ListType] = attrs.Factory(dict)
    recursive: set[int] = attrs.Factory(set)


class Inference:
    """The types of a program. `own` names the definitions of `module` that the user wrote."""

    def __init__(self, module: Mapping[str, Definition], own: Sequence[str]) -> None:
        self.lattice, self.orders_symbols = types.Lattice(), False
        self.result: Type = None
        self.recurses = False
        self._module, self._own = module, own
        self._routines = {
            d.node: flatten(d.function, module) for d in module.values() if d.function
        }
        self._instances: dict[object, Instance] = {}
        self._visited: set[Instance] = set()
        self._stack: list[Instance] = []

    def run(
        self,
        function: ast.FunctionDef,
        given: Sequence[Type],
        writes: bool = True,
        words: bool = False,
    ) -> Instance:
        """Type a whole run: reading the arguments, calling `function`, and writing its result.

        With `words`, the input is a list whose texts each arrive as one word.
        """
        names = [f"#{k}" for k in range(len(given))]
        steps: list[code.Instruction] = [
            *(code.Call(0, name, "read words" if words else "read", [name]) for name in names),
            code.Call(0, "#result", function.name, names, defined=True),
            *[code.Call(0, "#", "write", ["#result"])] * writes,
            code.Return(0, []),
        ]
        root = Instance(Routine("#main", names, steps), False, True, given, list(given))
        self._flow_until_settled(root)
        called = root.sites[len(names)].callee
        assert isinstance(called, Instance)
        self.result = called.result
        self.recurses = any(instance.recursive for instance in self._visited)
        return root

    def _instance(self, function: ast.FunctionDef, given: Sequence[Type]) -> Instance:
        key = function, *map(identity, given)
        if key not in self._instances and function not in self._routines:
            returns = getattr(function.returns, "id", getattr(function.returns, "value", ""))
            if returns in ("int", "bool", "str", None) and all(kind in _PLAIN for kind in given):
                self._instances[key] = _settled(function, *given)
        return self._new_instance(function, given)

    def settle(self, function: ast.FunctionDef, given: Sequence[Type]) -> Instance:
        """Type a built-in function on its own."""
        root = self._new_instance(function, given)
        self._flow_until_settled(root)
        root.settled = True
        return root

    def _flow_until_settled(self, root: Instance) -> None:
        changes = -1
        while changes != self.lattice.changes:
            changes = self.lattice.changes
            self._visited.clear()
            self._visit(root)

    def _new_instance(self, function: ast.FunctionDef, given: Sequence[Type]) -> Instance:
        key = function, *map(identity, given)
        if key not in self._instances:
            if len(self._instances) == MAX_INSTANCES:
                raise Clash(f"the program makes more than {MAX_INSTANCES:,} kinds of call")
            own = function in self._routines and function.name in self._own
            routine, built_in = self._routine(function), function not in self._routines
            self._instances[key] = Instance(routine, own, built_in, given, list(given))
        return self._instances[key]

    def _routine(self, function: ast.FunctionDef) -> Routine:
        return self._routines.get(function) or _built_in(function)

    def _visit(self, instance: Instance) -> None:
        if instance in self._visited or instance.settled:
            return
        if len(self._stack) == MAX_CALL_DEPTH:
            raise Clash("calls are nested too deeply")
        self._visited.add(instance)
        self._stack.append(instance)
        while self._flow(instance):
            pass
        self._stack.pop()

    def _flow(self, instance: Instance) -> bool:
        """One pass over the code. Returns whether a jump backwards brought anything new."""
        routine, again = instance.routine, False
        held: Variables | None = dict(zip(routine.parameters, instance.parameters, strict=True))
        for at, each in enumerate(routine.code):
            try:
                if isinstance(each, code.Label):
                    if held is not None:
                        self._merge(instance, at, held)
                    held = dict(instance.labels[at]) if at in instance.labels else None
                elif held is not None:
                    self._step(instance, at, each, held)
                    if isinstance(each, code.Jump | code.Branch):
                        place = routine.places[each.label]
                        again |= self._merge(instance, place, held) and place < at
                    if isinstance(each, code.Jump | code.Return | code.Fail):
                        held = None
            except Clash as clash:
                if instance.own:
                    raise Refusal(each.line, str(clash)) from None
                raise
        return again

    def _merge(self, instance: Instance, at: int, held: Variables) -> bool:
        """Join the variables at a label. Those that are never read again may differ in type."""
        live, changed = instance.routine.live[at], at not in instance.labels
        kept = {name: kind for name, kind in held.items() if name in live or "#" not in name}
        known = instance.labels.setdefault(at, kept)
        for name in live & held.keys():
            try:
                joined = self.lattice.join(known.get(name), held[name])
            except Clash as clash:
                raise Clash(str(clash) if "#" in name else f"in {name}, {clash}") from None
            changed |= identity(joined) != identity(known.get(name))
            known[name] = joined
        for name in known.keys() - live:
            if name not in held or types.describe(held[name]) != types.describe(known[name]):
                del known[name]
                changed = True
        return changed

    def _step(self, instance: Instance, at: int, each: code.Instruction, held: Variables) -> None:
        def type_of(operand: Operand) -> Type:
            return held.get(operand) if isinstance(operand, str) else self.lattice.of(operand.value)

        match each:
            case code.Copy(target=target, operands=[operand]):
                held[target] = type_of(operand)
            case code.Call(target=target):
                held[target] = self._call(instance, at, each, type_of)
            case code.Branch():
                self._branch(instance, at, each, type_of)
            case code.Return(operands=operands):
                given = type_of(operands[0]) if operands else types.NOTHING
                instance.result = self._widen(instance.result, given)
            case code.Mark() if instance.own:
                instance.marks[at] = {n: kind for n, kind in held.items() if "#" not in n and kind}

    def _widen(self, kind: Type, other: Type) -> Type:
        joined = self.lattice.join(kind, other)
        self.lattice.changes += identity(joined) != identity(kind)
        return joined

    def _branch(
        self, instance: Instance, at: int, each: code.Branch, type_of: Callable[[Operand], Type]
    ) -> None:
        given, relation = [*map(type_of, each.operands)], each.relation
        if None in given:
            return
        values, required = [*map(types.present, given)], tuple[int, ...]()
        if relation == "bool":
            direct = given[0] in types.NUMBERS
        elif types.NOTHING in given:
            raise Clash("comparing cannot take no value")
        elif relation == "is" or types.NONE in given:
            if relation not in ("is", "=="):
                return
            direct = True
        elif all(kind in types.ATOMS for kind in values):
            direct = True
            if relation != "==":
                required = tuple(k for k, kind in enumerate(given) if kind != values[k])
            if types.SYMBOL in values:
                self.lattice.join(values[0], values[1])
                self.orders_symbols |= relation != "=="
        else:  # Texts of one character or none are stored once each.
            short = any(isinstance(o, Constant) and _is_short(o.value) for o in each.operands)
            direct = relation == "==" and short and values[0] is values[1]
        if direct:
            instance.sites[at] = Site(None, each.operands, given, required)
        else:
            partial = isinstance(values[0], types.SetType)  # Sets have no total order.
            name = relation if relation in ("bool", "==") or partial else "compare"
            self._call(instance, at, code.Call(each.line, "", name, each.operands), type_of)

    def _call(
        self, instance: Instance, at: int, call: code.Call, type_of: Callable[[Operand], Type]
    ) -> Type:
        if call.name != "_holds" and None in map(type_of, call.operands):
            return None
        if call.defined or call.name[0] == "_":
            written = call.defined and (not instance.built_in or instance.routine.name == "#main")
            function = (self._module if written else builtins())[call.name].function
            assert function
            choice = Choice(function, bind(function, call))
        else:
            choice = choose(overloads().get(call.name, []), call, type_of)
        function, operands, required = choice
        given = [*map(type_of, operands)]
        for place in required:
            given[place] = types.present(given[place])
            if given[place] is None:
                return None
        if is_primitive(function):
            instance.sites[at] = Site(function.name, operands, given, required)
            return primitives.result_type(
                function.name,
                given,
                operands,
                self.lattice,
                lambda: instance.lists.setdefault(at, ListType()),
            )
        callee = self._callee(instance, at, function, given)
        instance.sites[at] = Site(callee, operands, given, required)
        self._visit(callee)
        return callee.result

    def _callee(
        self, caller: Instance, at: int, function: ast.FunctionDef, given: Sequence[Type]
    ) -> Instance:
        """A recursive call widens the instance that it is inside. Others keep theirs if it fits."""
        routine, site = self._routine(function), caller.sites.get(at)
        before = site.callee if site and isinstance(site.callee, Instance) else None
        outer = next((each for each in self._stack if each.routine is routine), None)
        if outer and function in self._routines and at not in caller.recursive:
            before = outer
            caller.recursive.add(at)
        if before and at in caller.recursive:
            before.parameters = [*map(self._widen, before.parameters, given)]
            return before
        same = before and [*map(identity, before.given)] == [*map(identity, given)]
        if before and same and before.routine is routine:
            return before
        return self._instance(function, given)


@cache
def _built_in(function: ast.FunctionDef) -> Routine:
    return flatten(function, builtins())


@cache
def _settled(function: ast.FunctionDef, *given: Type) -> Instance:
    return Inference({}, []).settle(function, given)


def _is_short(value: object) -> bool:
    return isinstance(value, str) and len(value) <= 1
