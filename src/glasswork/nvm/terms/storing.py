"""Terms in JSON's types. A primitive goes by its signature and code, which give its meaning."""

from decimal import Decimal
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from glasswork.nvm.terms import operations
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.term import Call, Constant, Term, Variable


@cache
def _declared() -> dict[tuple[str, str], Primitive]:
    names = (f"{operations.__name__}.{each.name}" for each in iter_modules(operations.__path__))
    found = (each for name in names for each in vars(import_module(name)).values())
    primitives = sorted((p for p in found if isinstance(p, Primitive)), key=lambda p: bool(p.sql))
    return {(each.signature, each.code): each for each in primitives}


def to_plain(term: Term) -> Any:
    """A call is a list, and a variable or a constant is a dict of one entry."""
    if isinstance(term, Call):
        return [term.primitive.signature, term.primitive.code, *map(to_plain, term.arguments)]
    if isinstance(term, Variable):
        return {"variable": [*term]}
    return (
        {"decimal": str(term.value)} if isinstance(term.value, Decimal) else {"value": term.value}
    )


def from_plain(plain: Any) -> Term:
    """The inverse of `to_plain`. Undeclared code is a `KeyError`, and never runs."""
    if isinstance(plain, list):
        return Call(_declared()[plain[0], plain[1]], tuple(map(from_plain, plain[2:])))
    if "variable" in plain:
        name, depth = plain["variable"]
        return Variable(str(name), int(depth))
    return Constant(Decimal(plain["decimal"]) if "decimal" in plain else plain["value"])
