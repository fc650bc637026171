"""Type inference, which also chooses the function behind each operation.

A function is typed afresh for each kind of arguments that it is called with, and each of those is
an `Instance`. Types flow forwards through the code, in passes, until none widens any more.

Most programs give each place one type, and their values are plain words. One that does not, or
that has floats, `try` or functions as values, is typed again as a `general` one. Types may then be
unions, an operation on a union is tried on each member, and `boxing.py` adds the conversions.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from glasswork.nvm.language import dispatching, primitives, relations, types
from glasswork.nvm.language import instructions as code
from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.flattening.statements import flatten
from glasswork.nvm.language.instances import FOREGONE, Instance, Site, Variables, standing_clash
from glasswork.nvm.language.instructions import Constant, Operand, Routine
from glasswork.nvm.language.lattice import Lattice
from glasswork.nvm.language.overloading import Choice, bind, choose, is_primitive, mismatch
from glasswork.nvm.language.sources import builtins, overloads
from glasswork.nvm.language.specialising import Instances
from glasswork.nvm.language.syntax import Definition
from glasswork.nvm.language.typed_orders import check_orders
from glasswork.nvm.language.types import Clash, Fatal, ListType, NeedsGeneral, Type, identity

MAX_CALL_DEPTH = 60
_JUMPS, _ENDS = (code.Jump, code.Branch), (code.Jump, code.Return, code.Fail)
_TAKE_NO_VALUE = ("_holds", "_store", "commutes")
TypeOf = Callable[[Operand], Type]


class Inference:
    """The types of a program. `own` names the definitions of `module` that the user wrote."""

    def __init__(
        self, module: Mapping[str, Definition], own: Sequence[str], general: bool = False
    ) -> None:
        self.lattice, self.general = Lattice(general), general
        self.result: Type = None
        self.recurses, self.digits = general, 0
        self._module = module
        self._instances = Instances(module, own, self.lattice, settled)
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
        for routine in () if self.general else self._instances.routines.values():
            self._check_plain(routine)
        names = [f"#{k}" for k in range(len(given))]
        steps: list[code.Instruction] = [
            *(code.Call(0, name, "read words" if words else "read", [name]) for name in names),
            code.Call(0, "#result", function.name, names, defined=True),
            *[code.Call(0, "#", "write", ["#result"])] * writes,
            code.Return(0, []),
        ]
        root = Instance(Routine("#main", names, steps), False, True, given, list(given))
        self._flow_until_settled(root)
        self.digits = max(self.digits, self.lattice.digits)
        if self.general and (clash := standing_clash(root, {})):
            raise clash
        if self.general:
            check_orders(root, self._module, self.lattice)
        if self.digits and not self.general:
            raise NeedsGeneral
        called = root.sites[len(names)].callee
        assert isinstance(called, Instance)
        self.result = called.result
        self.recurses |= any(instance.recursive for instance in self._visited)
        return root

    def settle(self, function: ast.FunctionDef, given: Sequence[Type]) -> Instance:
        """Type a built-in function on its own."""
        root = self._instances.of(function, given)
        self._flow_until_settled(root)
        root.settled, root.digits = True, self.digits
        return root

    def _check_plain(self, routine: Routine) -> None:
        """Even code that is never reached has its constants laid out."""
        for each in routine.code:
            for operand in getattr(each, "operands", ()):
                if isinstance(operand, Constant) and not isinstance(operand.value, int | str):
                    try:
                        self.lattice.of(operand.value)
                    except Clash:
                        raise NeedsGeneral from None

    def _flow_until_settled(self, root: Instance) -> None:
        changes = -1
        while changes != self.lattice.changes:
            changes = self.lattice.changes
            self._visited.clear()
            self._visit(root)

    def _visit(self, instance: Instance) -> None:
        self.digits = max(self.digits, instance.digits)
        if instance in self._visited or instance.settled:
            return
        if len(self._stack) == MAX_CALL_DEPTH:
            raise Fatal("calls are nested too deeply")
        self._visited.add(instance)
        self._stack.append(instance)
        while self._flow(instance):
            pass
        self._stack.pop()

    def _flow(self, instance: Instance) -> bool:
        """One pass over the code. Returns whether a jump backwards brought anything new."""
        routine, again = instance.routine, False
        held: Variables | None = dict(zip(routine.parameters, instance.parameters, strict=True))
        instance.before.clear()

        def type_of(operand: Operand) -> Type:
            assert held is not None
            return held.get(operand) if isinstance(operand, str) else self.lattice.of(operand.value)

        for at, each in enumerate(routine.code):
            if self.general and held is not None:
                instance.before[at] = dict(held)
            try:
                if isinstance(each, code.Label):
                    if held is not None:
                        self._merge(instance, at, held)
                    held = dict(instance.labels[at]) if at in instance.labels else None
                elif held is not None:
                    jumps = self._step(instance, at, each, held, type_of)
                    if isinstance(each, _JUMPS) and jumps is not False:
                        place = routine.places[each.label]
                        again |= self._merge(instance, place, held) and place < at
                    if jumps or isinstance(each, _ENDS):
                        held = None
            except Clash as clash:
                if instance.own:
                    raise Refusal(each.line, str(clash)) from None
                raise Fatal(str(clash)) from None
        return again

    def _merge(self, instance: Instance, at: int, held: Variables) -> bool:
        """Join the variables at a label. Those that are never read again may differ in type."""
        live, changed = instance.routine.live[at], False
        if at not in instance.labels:
            kept = (name for name in held if name in live or "#" not in name)
            instance.labels[at] = {name: held[name] for name in kept}
            return True
        known = instance.labels[at]
        for name in live & held.keys():
            if known.get(name, ...) is held[name]:
                continue
            try:
                joined = self.lattice.join(known.get(name), held[name])
            except Clash as clash:
                raise Clash(str(clash) if "#" in name else f"in {name}, {clash}") from None
            changed |= identity(joined) != identity(known.get(name))
            known[name] = joined
        shown = identity if self.general else types.describe
        for name in known.keys() - live:
            if (kind := held.get(name, ...)) is known[name]:
                continue
            if kind is ... or shown(kind) != shown(known[name]):
                del known[name]
                changed = True
        return changed

    def _step(
        self, instance: Instance, at: int, each: code.Instruction, held: Variables, type_of: TypeOf
    ) -> bool | None:
        """For a branch whose outcome follows from the types, returns whether it jumps."""

        match each:
            case code.Call() | code.Branch():
                try:
                    instance.clashes.pop(at, None)
                    if isinstance(each, code.Branch):
                        return self._branch(instance, at, each, type_of)
                    result = self._call(instance, at, each, type_of)
                except Clash as clash:
                    if isinstance(clash, Fatal) or not self.general:
                        raise
                    instance.clashes[at], result = clash, None  # The types may yet widen.
                    instance.sites.pop(at, None)
                if isinstance(each, code.Call):
                    is_none = self.general and result is types.NOTHING and not instance.built_in
                    held[each.target] = types.NONE if is_none else result
            case code.Copy(target=target, operands=[operand]):
                held[target] = type_of(operand)
            case code.Return(operands=operands):
                given = type_of(operands[0]) if operands else types.NOTHING
                instance.result = self.lattice.widen(instance.result, given)
            case code.Mark() if instance.own:
                shown = ((name, kind) for name, kind in held.items() if "#" not in name)
                instance.marks[at] = {name: kind for name, kind in shown if kind}
        return None

    def _branch(
        self, instance: Instance, at: int, each: code.Branch, type_of: TypeOf
    ) -> bool | None:
        given, relation = [*map(type_of, each.operands)], each.relation
        if relation == "raised" and not self.general:
            raise NeedsGeneral
        if None in given or not given:
            return None
        if self.general and (holds := relations.foregone(relation, given)) is not None:
            instance.sites[at] = Site(None, FOREGONE[holds], [types.INT] * 2)
            return holds == each.when
        match relations.tested_by(each, given, self.lattice):
            case Site() as site:
                instance.sites[at] = site
            case str(operation):
                self._call(
                    instance, at, code.Call(each.line, "", operation, each.operands), type_of
                )
        return None

    def _call(self, instance: Instance, at: int, call: code.Call, type_of: TypeOf) -> Type:
        if call.name not in _TAKE_NO_VALUE and None in map(type_of, call.operands):
            return None
        choice: Choice | None
        if call.defined or call.name[0] == "_":
            written = call.defined and (not instance.built_in or instance.routine.name == "#main")
            function = (self._module if written else builtins())[call.name].function
            assert function
            choice = Choice(function, bind(function, call))
        elif not (choice := choose(overloads(call.name), call, type_of)):
            return self._written(instance, at, call, [*map(type_of, call.operands)])
        function, operands, required, inherited = choice
        given = [*map(type_of, operands)]
        for place in required:
            given[place] = types.present(given[place])
            if given[place] is None:
                return None
        for place in inherited:
            given[place] = types.inner(given[place])
        if is_primitive(function) and function.name != "_resume":
            instance.sites[at] = Site(function.name, operands, given, required)
            return self._primitive(instance, at, function.name)
        if function.name == "_resume":
            assert isinstance(given[0], types.GeneratorType)
            callee = given[0].resume
        else:
            callee = self._instances.called(self._stack, at, function, given)
        instance.sites[at] = Site(callee, operands, given, required)
        self._visit(callee)
        return callee.result

    def _primitive(self, instance: Instance, at: int, name: str) -> Type:
        _, operands, given, _ = site = instance.sites[at]
        if name in ("_generator", "_name_of", "_class_name") and not self.general:
            raise NeedsGeneral
        if name == "_generator":
            return self._instances.generator(instance)
        if name == "_needs":
            self.digits = max(self.digits, getattr(operands[0], "value", 0))
        if name in primitives.SAME_AS and not (self.general and name == "_adopts"):
            count = 1 if name == "_reach" else 0
            instance.sites[at] = site._replace(
                callee=primitives.SAME_AS[name], operands=operands[:count]
            )
        return primitives.result_type(
            name, given, operands, self.lattice, lambda: instance.lists.setdefault(at, ListType())
        )

    def _written(self, instance: Instance, at: int, call: code.Call, given: list[Type]) -> Type:
        """An operation that no built-in function takes. Its code is written for these types."""
        values, what = [*map(types.present, given)], (call.name, *call.keywords)
        calls = call.name in ("call", "spread")
        unions = [k for k, kind in enumerate(values) if isinstance(kind, types.UnionType)]
        if calls:
            spread = [len(given) - len(call.keywords) - 1] * (call.name == "spread")
            unions = [k for k in unions if k in (0, *spread)]
        if not unions and not calls:
            raise mismatch(call.name, given)
        place = unions[0] if unions else 0
        required = (place,) * (given[place] != values[place])
        given[place] = kind = values[place]
        if kind is None:
            return None

        def make() -> Instance:
            if isinstance(kind, types.UnionType):
                routine = dispatching.for_members(call, place, kind, tests=not call.target)
                return Instance(routine, False, False, given, [*given], members=len(kind.members))
            try:
                routine = flatten(dispatching.for_function(call, given, self._module), self._module)
            except Refusal as refusal:
                raise Clash(str(refusal).partition(": ")[2]) from None
            return Instance(routine, False, False, given, [types.inner(kind), *given[1:]])

        callee = self._instances.kept((*what, not call.target), given, make)
        instance.sites[at] = Site(callee, call.operands, callee.parameters, required)
        self._visit(callee)
        return callee.result


@cache
def settled(function: ast.FunctionDef, *given: Type) -> Instance:
    """A built-in function of numbers and text, typed once for all programs."""
    return Inference({}, []).settle(function, given)
