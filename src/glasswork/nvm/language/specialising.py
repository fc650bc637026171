"""Which instance a call goes to. A function has one for each kind of arguments that it gets."""

import ast
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from glasswork.nvm.language import types
from glasswork.nvm.language.flattening.statements import flatten
from glasswork.nvm.language.instances import Instance
from glasswork.nvm.language.instructions import Routine
from glasswork.nvm.language.lattice import Lattice
from glasswork.nvm.language.sources import builtins
from glasswork.nvm.language.syntax import Definition
from glasswork.nvm.language.types import Fatal, Type, identity

MAX_INSTANCES = 5_000
_PLAIN = (*types.REALS, types.TEXT, types.NONE)
_PLAIN_NAMES = ("int", "bool", "str", "float", "Decimal", None)


class Instances:
    """Those of one program. `settled` gives the ones that all programs share."""

    def __init__(
        self,
        module: Mapping[str, Definition],
        own: Sequence[str],
        lattice: Lattice,
        settled: Callable[..., Instance],
    ) -> None:
        self._own, self._lattice, self._settled = own, lattice, settled
        functions = filter(None, (each.function for each in module.values()))
        self.routines = {each: flatten(each, module, lattice.general) for each in functions}
        self._made: dict[object, Instance] = {}

    def called(
        self, stack: Sequence[Instance], at: int, function: ast.FunctionDef, given: Sequence[Type]
    ) -> Instance:
        """For a call in the last of the `stack`. Recursion widens the instance that it is in."""
        caller = stack[-1]
        routine, site = self._routine(function), caller.sites.get(at)
        before = site.callee if site and isinstance(site.callee, Instance) else None
        if function in self.routines and at not in caller.recursive:
            inside = (each for each in stack if each.routine in (routine, routine.resume))
            if outer := next(inside, None):
                before = getattr(outer.given[0], "origin") if routine.resume else outer  # noqa: B009
                caller.recursive.add(at)
        if before and at in caller.recursive:
            before.parameters = [*map(self._lattice.widen, before.parameters, given)]
            return before
        kinds = [*map(identity, given)]
        if before and before.routine is routine and [*map(identity, before.given)] == kinds:
            return before
        if found := self._made.get(key := (function, *kinds)):
            return found
        if function not in self.routines and all(kind in _PLAIN for kind in given):
            returns = getattr(function.returns, "id", getattr(function.returns, "value", ""))
            if returns in _PLAIN_NAMES:
                return self._made.setdefault(key, self._settled(function, *given))
        return self.of(function, given)

    def of(self, function: ast.FunctionDef, given: Sequence[Type]) -> Instance:
        """The program's own instance of a function."""
        own = function in self.routines and function.name in self._own
        routine, built_in = self._routine(function), function not in self.routines
        return self.kept(function, given, lambda: Instance(routine, own, built_in, given, [*given]))

    def kept(self, what: object, given: Sequence[Type], make: Callable[[], Instance]) -> Instance:
        """The instance of anything for some types, which is made only once."""
        key = what, *map(identity, given)
        if key not in self._made:
            if len(self._made) >= MAX_INSTANCES:
                raise Fatal(f"the program makes more than {MAX_INSTANCES:,} kinds of call")
            self._made[key] = make()
        return self._made[key]

    def generator(self, origin: Instance) -> Type:
        """The type of what a generator function makes, with the instance that resumes it."""
        if not origin.generator:
            assert origin.routine.resume
            made = origin.generator = types.GeneratorType(len(self._made), origin)
            body = origin.routine.resume
            made.resume = Instance(body, origin.own, origin.built_in, [made], [made], types.TRUTH)
            self._made[made] = made.resume
        return origin.generator

    def _routine(self, function: ast.FunctionDef) -> Routine:
        return self.routines.get(function) or _built_in(function)


@cache
def _built_in(function: ast.FunctionDef) -> Routine:
    return flatten(function, builtins())
