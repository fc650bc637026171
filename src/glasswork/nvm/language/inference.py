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

from glasswork.nvm.language import dispatching, primitives, types
from glasswork.nvm.language import instructions as code
from glasswork.nvm.language.flattening.statements import flatten
from glasswork.nvm.language.instances import FOREGONE, Instance, Site, Variables
from glasswork.nvm.language.instructions import Constant, Operand, Routine
from glasswork.nvm.language.lattice import Lattice
from glasswork.nvm.language.names import Classes, Function
from glasswork.nvm.language.overloading import Choice, bind, choose, is_primitive, mismatch
from glasswork.nvm.language.sources import builtins, overloads
from glasswork.nvm.language.syntax import Definition, Refusal
from glasswork.nvm.language.types import Clash, Fatal, ListType, NeedsGeneral, Type, identity

__all__ = ["Inference", "Instance", "Site", "settled"]

MAX_INSTANCES, MAX_CALL_DEPTH = 5_000, 60
_PLAIN = (*types.REALS, types.TEXT, types.NONE)
_PLAIN_NAMES = ("int", "bool", "str", "float", "Decimal", None)
_TAKE_NO_VALUE = ("_holds", "_store", "commutes")
TypeOf = Callable[[Operand], Type]


class Inference:
    """The types of a program. `own` names the definitions of `module` that the user wrote."""

    def __init__(
        self, module: Mapping[str, Definition], own: Sequence[str], general: bool = False
    ) -> None:
        self.lattice, self.general, self.orders_symbols = Lattice(general), general, False
        self.result: Type = None
        self.recurses, self.digits = general, 0
        self._module, self._own = module, own
        functions = filter(None, (each.function for each in module.values()))
        self._routines = {function: flatten(function, module, general) for function in functions}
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
        for routine in () if self.general else self._routines.values():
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
        if self.general and (clash := _standing_clash(root, {})):
            raise clash
        if self.digits and not self.general:
            raise NeedsGeneral
        called = root.sites[len(names)].callee
        assert isinstance(called, Instance)
        self.result = called.result
        self.recurses |= any(instance.recursive for instance in self._visited)
        return root

    def settle(self, function: ast.FunctionDef, given: Sequence[Type]) -> Instance:
        """Type a built-in function on its own."""
        root = self._new_instance(function, given)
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

    def _instance(self, function: ast.FunctionDef, given: Sequence[Type]) -> Instance:
        key = function, *map(identity, given)
        if key not in self._instances and function not in self._routines:
            returns = getattr(function.returns, "id", getattr(function.returns, "value", ""))
            if returns in _PLAIN_NAMES and all(kind in _PLAIN for kind in given):
                self._instances[key] = settled(function, *given)
        return self._new_instance(function, given)

    def _flow_until_settled(self, root: Instance) -> None:
        changes = -1
        while changes != self.lattice.changes:
            changes = self.lattice.changes
            self._visited.clear()
            self._visit(root)

    def _new_instance(self, function: ast.FunctionDef, given: Sequence[Type]) -> Instance:
        own = function in self._routines and function.name in self._own
        routine, built_in = self._routine(function), function not in self._routines
        return self._kept(
            function, given, lambda: Instance(routine, own, built_in, given, [*given])
        )

    def _kept(self, what: object, given: Sequence[Type], make: Callable[[], Instance]) -> Instance:
        key = what, *map(identity, given)
        if key not in self._instances:
            if len(self._instances) == MAX_INSTANCES:
                raise Fatal(f"the program makes more than {MAX_INSTANCES:,} kinds of call")
            self._instances[key] = make()
        return self._instances[key]

    def _routine(self, function: ast.FunctionDef) -> Routine:
        return self._routines.get(function) or _built_in(function)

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
        for at, each in enumerate(routine.code):
            if self.general and held is not None:
                instance.before[at] = dict(held)
            try:
                if isinstance(each, code.Label):
                    if held is not None:
                        self._merge(instance, at, held)
                    held = dict(instance.labels[at]) if at in instance.labels else None
                elif held is not None:
                    jumps = self._step(instance, at, each, held)
                    if isinstance(each, code.Jump | code.Branch) and jumps is not False:
                        place = routine.places[each.label]
                        again |= self._merge(instance, place, held) and place < at
                    if jumps or isinstance(each, code.Jump | code.Return | code.Fail):
                        held = None
            except Clash as clash:
                if instance.own:
                    raise Refusal(each.line, str(clash)) from None
                raise Fatal(str(clash)) from None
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
        shown = identity if self.general else types.describe
        for name in known.keys() - live:
            if name not in held or shown(held[name]) != shown(known[name]):
                del known[name]
                changed = True
        return changed

    def _step(
        self, instance: Instance, at: int, each: code.Instruction, held: Variables
    ) -> bool | None:
        """For a branch whose outcome follows from the types, returns whether it jumps."""

        def type_of(operand: Operand) -> Type:
            return held.get(operand) if isinstance(operand, str) else self.lattice.of(operand.value)

        match each:
            case code.Copy(target=target, operands=[operand]):
                held[target] = type_of(operand)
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
            case code.Return(operands=operands):
                given = type_of(operands[0]) if operands else types.NOTHING
                instance.result = self._widen(instance.result, given)
            case code.Mark() if instance.own:
                shown = ((name, kind) for name, kind in held.items() if "#" not in name)
                instance.marks[at] = {name: kind for name, kind in shown if kind}
        return None

    def _widen(self, kind: Type, other: Type) -> Type:
        joined = self.lattice.join(kind, other)
        self.lattice.changes += identity(joined) != identity(kind)
        return joined

    def _branch(
        self, instance: Instance, at: int, each: code.Branch, type_of: TypeOf
    ) -> bool | None:
        given, relation = [*map(type_of, each.operands)], each.relation
        if relation == "raised" and not self.general:
            raise NeedsGeneral
        if None in given or not given:
            return None
        if self.general and (holds := self._foregone(relation, given)) is not None:
            instance.sites[at] = Site(None, FOREGONE[holds], [types.INT] * 2)
            return holds == each.when
        values, required = [*map(types.present, given)], tuple[int, ...]()
        if relation == "bool":
            direct = given[0] in types.NUMBERS
        elif types.NOTHING in given:
            raise Clash("comparing cannot take no value")
        elif relation == "is" or types.NONE in given:
            if relation not in ("is", "=="):
                return None
            direct = not isinstance(given[1], Classes)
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
            ordered = relation[0] in "<>" and not any(map(_has_no_order, values))
            call = code.Call(each.line, "", "compare" if ordered else relation, each.operands)
            self._call(instance, at, call, type_of)
        return None

    def _foregone(self, relation: str, given: Sequence[Type]) -> bool | None:
        """The outcome of a test, where the types alone settle it."""
        if relation == "bool" and isinstance(given[0], types.TupleType):
            return bool(given[0].items)
        if relation == "bool" and isinstance(given[0], Function | types.GeneratorType):
            return True
        if relation == "is" and given[1] == types.NONE and given[0] is not types.NOTHING:
            optional = isinstance(given[0], types.OptionalType)
            return given[0] == types.NONE or (None if optional else False)
        if relation == "is" and isinstance(given[1], Classes):
            names = {*map(types.class_name, types.members(given[0]))}
            names |= {"NoneType"} if isinstance(given[0], types.OptionalType) else set()
            return names <= given[1].names or (None if names & given[1].names else False)
        if relation == "==" and all([k] == types.members(k) for k in given):
            known = not {*given} & {types.NOTHING, types.NUMBER, types.SYMBOL}
            return False if known and dispatching.are_unlike(*given) else None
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
        elif not (choice := choose(overloads().get(call.name, []), call, type_of)):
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
            callee = self._callee(instance, at, function, given)
        instance.sites[at] = Site(callee, operands, given, required)
        self._visit(callee)
        return callee.result

    def _primitive(self, instance: Instance, at: int, name: str) -> Type:
        _, operands, given, _ = site = instance.sites[at]
        if name == "_generator":
            return self._generator(instance)
        if name in ("_name_of", "_class_name") and not self.general:
            raise NeedsGeneral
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

    def _generator(self, origin: Instance) -> Type:
        if not self.general:
            raise NeedsGeneral
        if not origin.generator:
            assert origin.routine.resume
            made = origin.generator = types.GeneratorType(len(self._instances), origin)
            body = origin.routine.resume
            made.resume = Instance(body, origin.own, origin.built_in, [made], [made], types.TRUTH)
            self._instances[made] = made.resume
        return origin.generator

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

        callee = self._kept((*what, not call.target), given, make)
        instance.sites[at] = Site(callee, call.operands, callee.parameters, required)
        self._visit(callee)
        return callee.result

    def _callee(
        self, caller: Instance, at: int, function: ast.FunctionDef, given: Sequence[Type]
    ) -> Instance:
        """A recursive call widens the instance that it is inside. Others keep theirs if it fits."""
        routine, site = self._routine(function), caller.sites.get(at)
        before = site.callee if site and isinstance(site.callee, Instance) else None
        if function in self._routines and at not in caller.recursive:
            inside = (each for each in self._stack if each.routine in (routine, routine.resume))
            if outer := next(inside, None):
                before = getattr(outer.given[0], "origin") if routine.resume else outer  # noqa: B009
                caller.recursive.add(at)
        if before and at in caller.recursive:
            before.parameters = [*map(self._widen, before.parameters, given)]
            return before
        same = before and [*map(identity, before.given)] == [*map(identity, given)]
        if before and same and before.routine is routine:
            return before
        return self._instance(function, given)


def _standing_clash(instance: Instance, known: dict[Instance, Clash | None]) -> Clash | None:
    """A clash that no run could get past. One for only some members of a union fails in a run."""
    if instance.settled or instance in known:
        return known.get(instance)
    known[instance], found = None, []
    for at in instance.before:
        callee = instance.sites[at].callee if at in instance.sites else None
        inner = _standing_clash(callee, known) if isinstance(callee, Instance) else None
        if clash := instance.clashes.get(at) or inner:
            if instance.own:
                raise Refusal(instance.routine.code[at].line, str(clash))
            found.append(clash)
    known[instance] = found[0] if found and len(found) >= instance.members else None
    return known[instance]


def _has_no_order(kind: Type) -> bool:
    """Whether two values may be neither in order nor equal, as sets and NaN are."""
    return kind == types.FLOAT or isinstance(kind, types.SetType | types.UnionType)


@cache
def _built_in(function: ast.FunctionDef) -> Routine:
    return flatten(function, builtins())


@cache
def settled(function: ast.FunctionDef, *given: Type) -> Instance:
    """A built-in function of numbers and text, typed once for all programs."""
    return Inference({}, []).settle(function, given)


def _is_short(value: object) -> bool:
    return isinstance(value, str) and len(value) <= 1
