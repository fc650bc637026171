"""What the typed rows say for a function: its rivals, its forms and its weak spots."""

import re
from collections import Counter
from collections.abc import Sequence

from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.forms import RESULT, forms_of
from glasswork.nvm.filling.function import Evidence, Scope, titles_of
from glasswork.nvm.synthesis.text.calculations import is_one_number
from glasswork.nvm.synthesis.text.learner import cases
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.shapes import shape
from glasswork.nvm.synthesis.text.steps import LIBRARY, Fit, branches, parts_of
from glasswork.nvm.synthesis.text.tables import entries
from glasswork.nvm.synthesis.trust import saves_enough
from glasswork.nvm.terms.operations.cutting import BY_POSITION
from glasswork.nvm.terms.operations.editing import APPEND, LITERAL, literal_bits
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import Call, Constant, Term, Variable, is_call, subterms, variables

_MOST_THIN, _REPEATS = 1 / 3, 2
_MEMORISES = "the function may only memorise the typed cells"
_ZERO = re.compile(r"\D?0+([.,]0+)?%?")


def evidence_for(fits: Sequence[Fit], problem: Problem, scope: Scope, column: Column) -> Evidence:
    """The evidence for the first of some fits."""
    (term, bits), examples = fits[0], problem.examples
    cells, shared = scope.of(term).cells, dict[str, dict[str, str]]()
    for name, forms in forms_of(term).items():
        if name == RESULT or name in cells:
            texts = problem.outputs if name == RESULT else examples.values(Variable(name))
            seen = {title: set(map(form, texts)) for title, form in forms.items()}
            shared[name] = {title: each.pop() for title, each in seen.items() if len(each) == 1}
    taken = cases(term, examples)
    thin = [case for case in set(taken) if taken.count(case) == 1]
    return Evidence(
        [Fit(rival.term, rival.bits - bits) for rival in fits[1:]],
        shared,
        _unseen(column, is_one_number(problem.outputs)),
        _weakness(fits[0], problem, len(thin)),
        thin,
        _vouched(term, cells, problem) if thin else [],
    )


def kinds_of(term: Term, cells: Sequence[str], rows: Rows) -> list[str]:
    """For each row, the branch that it takes, and then the shapes of its cells."""
    measured = any(is_call(each, *BY_POSITION) for each in subterms(term))
    given = zip(cases(term, rows), *(rows.values(Variable(name)) for name in cells), strict=True)
    return [
        "\t".join([str(case), *(shape(text) + f" {len(text)}" * measured for text in texts)])
        for case, *texts in given
    ]


def _vouched(term: Term, cells: Sequence[str], problem: Problem) -> list[str]:
    """The kinds of typed row whose shape alone tells their branch, if that memorises nothing.

    Whatever the right test is, it will hardly tell such a row from the typed one.
    """
    taken, kinds = cases(term, problem.examples), kinds_of(term, cells, problem.examples)
    shapes, found = Counter(kind.partition("\t")[2] for kind in set(kinds)), set[str]()
    for case, (_, text) in enumerate(branches(term)):
        own = [k for k in range(len(taken)) if taken[k] == case]
        outputs = [problem.outputs[k] for k in own]
        if variables(text) and _explains(Fit(text, LIBRARY.bits(text)), outputs):
            found.update(kinds[k] for k in own if shapes[kinds[k].partition("\t")[2]] == 1)
    return sorted(found)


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
    if len(outputs) == 1:
        return "one typed cell shows no rule"
    if known:
        return "" if len(outputs) >= len(known) + _REPEATS else _MEMORISES
    labels = all(is_call(text, LITERAL) for _, text in branches(fit.term))
    if not labels and not _explains(fit, outputs):  # For labels, the rivals say what to rely on.
        return _MEMORISES
    cuts = (problem.examples.values(p) for p in parts_of(fit.term) if is_call(p, *BY_POSITION))
    thin += any(sum(map(bool, texts)) == 1 for texts in cuts)  # Such a piece is a case in disguise.
    return "a case of the function rests on one typed cell" * (thin >= _MOST_THIN * len(outputs))


def _explains(fit: Fit, outputs: Sequence[str]) -> bool:
    """Whether a fit is too short to have memorised the outputs."""
    fixed = _fixed_bits(fit.term)
    listing = sum(APPEND.bits + literal_bits(output) - fixed for output in dict.fromkeys(outputs))
    return saves_enough(fit.bits - fixed, listing)


def _fixed_bits(term: Term) -> float:
    """For the text that every result has, which any account of them must spell once."""
    found = 0.0
    for part in parts_of(term):
        match part:
            case Call(primitive, (Constant(str(text)),)) if primitive is LITERAL:
                found += literal_bits(text)
    return found
