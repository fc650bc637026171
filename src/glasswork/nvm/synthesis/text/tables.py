"""A look-up table, for outputs that are names for the inputs rather than made from them."""

from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.steps import Fit, branches
from glasswork.nvm.terms.operations.editing import APPEND, LITERAL, LOOK_UP, literal_bits
from glasswork.nvm.terms.term import Call, Constant, Term, call, is_call

_MAX_ENTRIES = 300


def table(problem: Problem) -> Fit | None:
    """The shortest table from one column to the outputs. It fails on any other text."""
    found, outputs = [], [*problem.outputs]
    for column in problem.pieces("text"):
        known = dict(zip(column.values, outputs, strict=True))
        if (
            1 < len(known) <= _MAX_ENTRIES
            and [*map(known.get, column.values)] == outputs
            and None not in known
        ):
            bits = sum(APPEND.bits + literal_bits(f"{key} {text}") for key, text in known.items())
            found.append(Fit(call(LOOK_UP, column.term, Constant(known)), bits + column.bits))
    return min(found, key=lambda fit: fit.bits, default=None)


def entries(term: Term) -> dict[str, str]:
    """Those of a term that is such a table, and otherwise none."""
    match term:
        case Call(primitive, (_, Constant(known))) if primitive is LOOK_UP:
            return dict(known)
    return {}


def is_better_as_table(fit: Fit, listed: Fit) -> bool:
    """Whether a fit is longer than the table, or only gives each of its names a branch.

    The last of such branches would be a guess for every name that no example has.
    """
    known, ends = entries(listed.term), [end for _, end in branches(fit.term)]
    names = all(key.replace(" ", "", 2).isalpha() for key in known)
    spelt_out = len(ends) == len(known) and all(is_call(end, LITERAL) for end in ends)
    return fit.bits > listed.bits or (names and spelt_out)
