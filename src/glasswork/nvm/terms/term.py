"""The one kind of tree that learners build: a variable, a constant, or a call of a primitive.

Comprehensions and loops are calls too. Their primitives, in `operations/forms.py`, take the loop's
variables as an argument.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import attrs

from glasswork.nvm.terms.primitive import BINDERS, Primitive


class Variable(NamedTuple):
    """A parameter, at `depth` 0, or a variable of a loop that is inside `depth` - 1 others."""

    name: str
    depth: int = 0


@attrs.frozen
class Constant:
    """A plain value. `1` and `True` are different constants."""

    value: Any = attrs.field(eq=repr)


@attrs.frozen(cache_hash=True)
class Call:
    """A primitive with a term for each of its parameters."""

    primitive: Primitive
    arguments: tuple["Term", ...]


Term = Variable | Constant | Call


def call(primitive: Primitive, *arguments: Term) -> Call:
    """A call of a primitive."""
    return Call(primitive, arguments)


def is_call(term: Term, *primitives: Primitive) -> bool:
    """Whether a term is a call of one of these primitives."""
    return isinstance(term, Call) and term.primitive in primitives


def subterms(term: Term) -> Iterator[Term]:
    """A term and all the terms inside it, outermost first."""
    yield term
    if isinstance(term, Call):
        for argument in term.arguments:
            yield from subterms(argument)


def variables(term: Term) -> set[Variable]:
    """Those that occur anywhere in a term."""
    return {each for each in subterms(term) if isinstance(each, Variable)}


def free_variables(term: Term) -> set[Variable]:
    """Those that no loop within the term binds."""
    if not isinstance(term, Call):
        return variables(term)
    inner, bound, outer = set[Variable](), set[Variable](), set[Variable]()
    for name, argument in zip(term.primitive.names, term.arguments, strict=True):
        found = bound if name in BINDERS else outer if name in ("items", "start") else inner
        found.update(free_variables(argument))
    return outer | (inner - bound)


def substituted(term: Term, new: Mapping[Any, Term]) -> Term:
    """A term with others in place of some of its subterms, wherever those occur."""
    if term in new:
        return new[term]
    if isinstance(term, Call):
        return Call(term.primitive, tuple(substituted(each, new) for each in term.arguments))
    return term
