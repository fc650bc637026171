"""Typed code, which is what the compiler's passes take."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs

from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.instructions import Constant, Operand, Routine
from glasswork.nvm.language.types import Clash, GeneratorType, ListType, Type

Variables = dict[str, Type]
FOREGONE = ((Constant(0), Constant(1)), (Constant(0), Constant(0)))
"""The operands of a test for equality that the types have settled: as false, and as true."""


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
    digits: int = 0  # The fewest that its words may have.
    generator: GeneratorType | None = None  # What it makes, if it is a generator function.
    members: int = 0  # How many, if it picks among the members of a union.
    clashes: dict[int, Clash] = attrs.Factory(dict)
    before: dict[int, Variables] = attrs.Factory(dict)  # In a general program, at each place.


def standing_clash(instance: Instance, known: dict[Instance, Clash | None]) -> Clash | None:
    """A clash that no run could get past. One for only some members of a union fails in a run."""
    if instance.settled or instance in known:
        return known.get(instance)
    known[instance], found = None, []
    for at in instance.before:
        callee = instance.sites[at].callee if at in instance.sites else None
        inner = standing_clash(callee, known) if isinstance(callee, Instance) else None
        if clash := instance.clashes.get(at) or inner:
            if instance.own:
                raise Refusal(instance.routine.code[at].line, str(clash))
            found.append(clash)
    known[instance] = found[0] if found and len(found) >= instance.members else None
    return known[instance]
