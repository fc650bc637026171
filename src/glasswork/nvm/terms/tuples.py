"""The search treats a tuple as a list. The printed program need not, where the tuple will do."""

from glasswork.nvm.terms.operations.forms import TO_TUPLE
from glasswork.nvm.terms.term import Call, Term
from glasswork.nvm.terms.types import Type

AS_LIST = "list(t)"
"""The code of the primitives that make a list of a tuple."""
_SEQUENCE = Type("S")


def with_tuples(term: Term) -> Term:
    """The term without conversions that change nothing, as in `tuple(list(t)[::-1])`."""
    if not isinstance(term, Call):
        return term
    primitive, arguments = term.primitive, [*map(with_tuples, term.arguments)]
    if primitive is TO_TUPLE and (direct := _as_tuple(arguments[0])):
        return direct
    if primitive.parameters[:1] == (_SEQUENCE,) and _SEQUENCE not in primitive.result.walk():
        arguments[0] = _as_tuple(arguments[0]) or arguments[0]
    return Call(primitive, tuple(arguments))


def _as_tuple(term: Term) -> Term | None:
    """A term for a list's items as a tuple, if the list is only cut and joined from tuples."""
    if not isinstance(term, Call):
        return None
    if term.primitive.code == AS_LIST:
        return term.arguments[0]
    typed = zip(term.arguments, term.primitive.parameters, strict=True)
    arguments = [_as_tuple(each) if kind == _SEQUENCE else each for each, kind in typed]
    if term.primitive.result == _SEQUENCE and None not in arguments:
        return Call(term.primitive, tuple(filter(None, arguments)))
    return None
