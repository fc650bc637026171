"""What the typed rows say for a function: its rivals, its forms and its weak spots."""

import re
from collections.abc import Sequence

from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.forms import RESULT, forms_of
from glasswork.nvm.filling.function import Evidence, Scope, titles_of
from glasswork.nvm.synthesis.text.calculations import is_one_number
from glasswork.nvm.synthesis.text.learner import cases
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.steps import Fit, branches, parts_of
from glasswork.nvm.synthesis.text.tables import entries
from glasswork.nvm.terms.operations.cutting import BY_POSITION
from glasswork.nvm.terms.operations.editing import APPEND, LITERAL, literal_bits
from glasswork.nvm.terms.term import Call, Constant, Term, Variable, is_call, variables

_MOST_OF_LISTING, _MOST_THIN, _REPEATS = 0.5, 1 / 3, 2
_ZERO = re.compile(r"\D?0+([.,]0+)?%?")


def evidence_for(fits: Sequence[Fit], problem: Problem, scope: Scope, column: Column) -> Evidence:
    """The evidence for the first of some fits."""
    (term, bits), examples = fits[0], problem.examples
    shared: dict[str, dict[str, str]] = {}
    for name, forms in forms_of(term).items():
        if name == RESULT or (
            name in scope.inputs and scope.inputs[name].view not in ("row", "column")
        ):
            texts = problem.outputs if name == RESULT else examples.values(Variable(name))
            seen = {form.__name__: set(map(form, texts)) for form in forms}
            shared[name] = {form: each.pop() for form, each in seen.items() if len(each) == 1}
            shared[name] |= {"filled": "yes"} if all(texts) else {}
    taken = cases(term, examples)
    thin = [case for case in set(taken) if taken.count(case) == 1]
    return Evidence(
        [Fit(rival.term, rival.bits - bits) for rival in fits[1:]],
        shared,
        _unseen(column, is_one_number(problem.outputs)),
        _weakness(fits[0], problem, len(thin)),
        thin,
    )


def _unseen(column: Column, calculates: bool) -> list[str]:
    """The columns that no typed row has anything in. To a calculation, zero is nothing."""
    titles, rows = titles_of(column), [column.table.rows[k] for k in column.typed]
    return [
        titles[c] for c in column.others() if all(is_nothing(row[c], calculates) for row in rows)
    ]


def is_nothing(cell: str, calculates: bool = True) -> bool:
    """Whether a cell is empty, or zero."""
    return not cell or (calculates and bool(_ZERO.fullmatch(cell)))


def _weakness(fit: Fit, problem: Problem, thin: int) -> str:
    outputs, known = problem.outputs, entries(fit.term)
    if not variables(fit.term):
        return "the typed cells are all the same, which shows no rule"
    if len(set(outputs)) == 1:
        return "one typed value shows no rule"
    if known:
        return (
            ""
            if len(outputs) >= len(known) + _REPEATS
            else "the function only memorises the typed cells"
        )
    cuts = (problem.examples.values(p) for p in parts_of(fit.term) if is_call(p, *BY_POSITION))
    thin += any(sum(map(bool, texts)) == 1 for texts in cuts)  # Such a piece is a case in disguise.
    if thin >= _MOST_THIN * len(outputs):
        return "a case of the function rests on one typed cell"
    if all(is_call(text, LITERAL) for _, text in branches(fit.term)):
        return ""  # Its rivals say whether the tests can be relied on.
    fixed = _fixed_bits(fit.term)
    listing = sum(APPEND.bits + literal_bits(output) - fixed for output in dict.fromkeys(outputs))
    if fit.bits - fixed > _MOST_OF_LISTING * listing:
        return "the function is hardly shorter than the typed cells, so it may only memorise them"
    return ""


def _fixed_bits(term: Term) -> float:
    """For the text that every result has, which any account of them must spell once."""
    found = 0.0
    for part in parts_of(term):
        match part:
            case Call(primitive, (Constant(str(text)),)) if primitive is LITERAL:
                found += literal_bits(text)
    return found
