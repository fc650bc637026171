"""From typed instances to procedures. Instances whose code would be the same share one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from glasswork.nvm.compiler.graph import reachable
from glasswork.nvm.language.instances import Instance, Site
from glasswork.nvm.language.instructions import Constant
from glasswork.nvm.language.primitives import CASTS
from glasswork.nvm.language.types import ATOMS, TEXT, TupleType, Type, describe, present

# The most instructions that are inlined: anywhere, in a loop, and where an argument is a constant.
_SHORT, _IN_LOOP, _SPECIALISED = 12, 24, 100
_LARGE_PROGRAM = 2_000  # From this many nodes on, only short procedures are inlined.


class Linked:
    """The `procedures` that a run can reach, the entry first."""

    def __init__(self, entry: Instance) -> None:
        self._shared: dict[Instance, Instance] = {}
        self._by_code: dict[object, Instance] = {}
        self._callees: dict[Instance, dict[int, Instance]] = {}
        self._sizes: dict[Instance, int] = {}
        self.procedures = [self._share(entry)]
        seen = set(self.procedures)
        for procedure in self.procedures:
            for callee in self.callees(procedure).values():
                if callee not in seen:
                    seen.add(callee)
                    self.procedures.append(callee)

    def callees(self, procedure: Instance) -> dict[int, Instance]:
        """The procedure that each instruction calls, where it calls one."""
        if procedure not in self._callees:
            calls = ((at, site.callee) for at, site in procedure.sites.items())
            self._callees[procedure] = {
                a: self._shared[c] for a, c in calls if isinstance(c, Instance)
            }
        return self._callees[procedure]

    def inlines(self, callee: Instance, in_loop: bool, constant: bool, written: int) -> bool:
        """Whether a call gets its own copy of a procedure, once `written` nodes are there."""
        if callee in self.reach[callee]:
            return False
        most = _SPECIALISED if constant and in_loop else _IN_LOOP if in_loop else _SHORT
        most = most if written < _LARGE_PROGRAM else _SHORT
        return self._calls[callee] == 1 or self._size(callee) <= most

    def _size(self, procedure: Instance) -> int:
        """The instructions that do work in a copy of a procedure, and in the copies within it."""
        if procedure not in self._sizes:
            working = sum(site.callee not in CASTS for site in procedure.sites.values())
            inner = (
                c for c in self.callees(procedure).values() if self.inlines(c, False, False, 0)
            )
            self._sizes[procedure] = working + sum(map(self._size, inner))
        return self._sizes[procedure]

    @cached_property
    def _calls(self) -> Counter[Instance]:
        return Counter(c for procedure in self.procedures for c in self.callees(procedure).values())

    @cached_property
    def recurses(self) -> bool:
        """Whether any procedure may call itself, so that a run needs a stack."""
        return any(procedure in reached for procedure, reached in self.reach.items())

    @cached_property
    def reach(self) -> dict[Instance, set[Instance]]:
        """For each procedure, all that may run before it returns."""
        callees = {each: self.callees(each).values() for each in self.procedures}
        return {each: reachable(each, callees.__getitem__) for each in self.procedures}

    def uses(self, primitive: str) -> Iterator[Sequence[object]]:
        """The operands of each use of a primitive."""
        sites = (site for procedure in self.procedures for site in procedure.sites.values())
        return (site.operands for site in sites if site.callee == primitive)

    def constants(self) -> Iterator[object]:
        """Every constant that a procedure may use as a value."""
        for procedure in self.procedures:
            for at, instruction in enumerate(procedure.routine.code):
                site = procedure.sites.get(at)
                operands = getattr(site or instruction, "operands", ())
                if site and site.callee == "_property":
                    operands = operands[:1]
                yield from (each.value for each in operands if isinstance(each, Constant))

    def _share(self, instance: Instance) -> Instance:
        if instance not in self._shared:
            self._shared[instance] = instance  # For recursive calls, which come back here.
            calls = tuple(
                (at, self._share(callee) if isinstance(callee, Instance) else callee, required)
                for at, (callee, _, _, required) in sorted(instance.sites.items())
            )
            shown = tuple(map(describe, instance.parameters)) if instance.own else ()
            key = instance.routine, calls, shown, _tuple_sizes(instance), _loaded(instance)
            self._shared[instance] = self._by_code.setdefault(key, instance)
        return self._shared[instance]


def _tuple_sizes(instance: Instance) -> tuple[int, ...]:
    """These decide where a negative index into a tuple leads."""
    indexed = (site.types[0] for site in instance.sites.values() if site.callee == "_field")
    return tuple(len(kind.items) for kind in indexed if isinstance(kind, TupleType))


def loaded_type(site: Site) -> Type:
    """The type that a primitive gives to a word from memory, if it is one that does."""
    kinds: Any = site.types
    match site.callee, site.operands:
        case "_like", _:
            return kinds[1]
        case "_item_of", _:
            return kinds[1].item
        case "_field", [_, Constant(value=place)]:
            return kinds[0].items[place]
    return None


def _loaded(instance: Instance) -> tuple[object, ...]:
    """These decide the ranges of the words. All that is not an atom is an address, like a text."""
    kinds = (loaded_type(site) for _, site in sorted(instance.sites.items()))
    return tuple(
        k and (present(k) if present(k) in ATOMS else TEXT, present(k) is k) for k in kinds
    )
