"""A term as Python: as the text of an expression, and as a function that the search can call.

Only the primitives' own definitions are given to Python. Users' names are replaced, their constants
are written by `repr`, and their functions are run by the symbolic engine.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from glasswork.nvm.terms.primitive import FAILURES, Primitive, namespace
from glasswork.nvm.terms.term import Constant, Term, Variable

FAILED = ...
"""The value of a term that has no result."""
_MOST_BUILT = 2_000_000


def expression(
    term: Term, name: Callable[[Variable], str], spelt: Callable[[Primitive], str]
) -> str:
    """The term's text, given each variable's name and each primitive's template."""
    if isinstance(term, Variable):
        return name(term)
    if isinstance(term, Constant):
        return repr(term.value)
    return spelt(term.primitive).format(*(expression(each, name, spelt) for each in term.arguments))


def as_function(term: Term, parameters: Sequence[Variable]) -> Callable[..., Any]:
    """A function that gives the term's value, or `FAILED`. It fails rather than build too much."""
    names = {variable: f"v{k}" for k, variable in enumerate(parameters)}
    scope: dict[str, Any] = {**namespace(), "_fold": reduce}
    left = _MOST_BUILT

    def bounded(primitive: Primitive) -> Callable[..., Any]:
        def function(*arguments: Any) -> Any:
            nonlocal left
            if (left := left - max(primitive.measure(*arguments), 0)) < 0:
                raise OverflowError
            return primitive.function(*arguments)

        return function

    def spelt(primitive: Primitive) -> str:
        if not (primitive.size or primitive.runner):
            return primitive.template
        scope[f"p{id(primitive)}"] = bounded(primitive)
        return f"p{id(primitive)}({'{}, ' * len(primitive.names)})"

    header = ", ".join(names.values())
    body = expression(term, lambda each: names.setdefault(each, f"v{len(names)}"), spelt)
    compiled = eval(f"lambda {header}: {body}", scope)

    def run(*arguments: Any) -> Any:
        nonlocal left
        left = _MOST_BUILT
        try:
            return compiled(*arguments)
        except FAILURES:
            return FAILED

    return run
