"""What the typed rows say for a function: its rivals, its forms and its weak spots."""

import re
from collections import Counter
from collections.abc import Sequence

from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.effects import effects_of
from glasswork.nvm.filling.forms import OR, RESULT, forms_of
from glasswork.nvm.filling.function import MEMORISES, Evidence, Scope, titles_of
from glasswork.nvm.filling.ties import ties
from glasswork.nvm.synthesis.text.calculations import is_one_number
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.shapes import rough_shape, shape
from glasswork.nvm.synthesis.text.steps import LIBRARY, Fit, branches, calls_in, parts_of, text_of
from glasswork.nvm.synthesis.text.support import THIN, cases, shows_no_rule, thin_cases
from glasswork.nvm.synthesis.text.tables import entries
from glasswork.nvm.synthesis.trust import saves_enough
from glasswork.nvm.terms.operations.cutting import BY_POSITION
from glasswork.nvm.terms.operations.decimals import BELOW, UP_TO
from glasswork.nvm.terms.operations.editing import APPEND, LITERAL, literal_bits
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import Constant, Term, Variable, is_call, variables

_MOST_THIN, _REPEATS = 1 / 3, 2
_ZERO = re.compile(r"\D?0+([.,]0+)?%?")


def evidence_for(fits: Sequence[Fit], problem: Problem, scope: Scope, column: Column) -> Evidence:
    """The evidence for the first of some fits."""
    (term, bits), examples = fits[0], problem.examples
    cells, shared = scope.of(term).cells, dict[str, dict[str, str]]()
    for name, forms in forms_of(term).items():
        if name == RESULT or name in cells:
            texts = problem.outputs if name == RESULT else examples.values(Variable(name))
            seen = {title: set(map(form, texts)) for title, form in forms.items()}
            most = max(len(texts) / _REPEATS, 1)  # Where forms seldom repeat, a new one is no sign.
            shared[name] = {t: OR.join(sorted(s)) for t, s in seen.items() if len(s) <= most}
    thin = thin_cases(term, problem)
    return Evidence(
        [Fit(rival.term, rival.bits - bits) for rival in fits[1:]]
        + [Fit(rival, 0) for rival in ties(term, problem)],
        shared,
        _unseen(column, is_one_number(problem.outputs)),
        _weakness(fits[0], problem, thin),
        thin,
        _vouched(term, cells, problem) if thin else [],
        sorted(effects_of(term, examples)),
    )


def kinds_of(term: Term, cells: Sequence[str], rows: Rows) -> list[str]:
    """For each row, the branch that it takes, and then the shapes of its cells."""
    measured = bool(calls_in(term, *BY_POSITION))
    form = rough_shape if calls_in(term, BELOW, UP_TO) else shape
    given = zip(cases(term, rows), *(rows.values(Variable(name)) for name in cells), strict=True)
    return [
        "\t".join([str(case), *(form(text) + f" {len(text)}" * measured for text in texts)])
        for case, *texts in given
    ]


def _vouched(term: Term, cells: Sequence[str], problem: Problem) -> list[str]:
    """The kinds of typed row whose shape alone tells their branch, if that memorises nothing.

    Whatever the right test is, it will hardly tell such a row from the typed one. A test of
    a number's size, rather than its sign, may well, so a function with one has no such rows.
    """
    tests = calls_in(term, BELOW, UP_TO)
    if any(test.arguments[1] != Constant(0) for test in tests) or not is_call(term, IF):
        return []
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


def _weakness(fit: Fit, problem: Problem, thin: Sequence[int]) -> str:
    outputs, known = problem.outputs, entries(fit.term)
    if why := shows_no_rule(fit.term, problem):
        return why
    if known:
        return "" if len(outputs) >= len(known) + _REPEATS else MEMORISES
    labels = all(is_call(text, LITERAL) for _, text in branches(fit.term))
    if not labels and not _explains(fit, outputs):  # For labels, the rivals say what to rely on.
        return MEMORISES
    count = sum(case in thin for case in cases(fit.term, problem.examples))
    if count == len(outputs):
        return MEMORISES
    cuts = (problem.examples.values(p) for p in parts_of(fit.term) if is_call(p, *BY_POSITION))
    # A piece that is empty in all typed rows but one is in effect a branch for that row.
    count += any(sum(map(bool, texts)) == 1 for texts in cuts)
    return THIN * (count >= _MOST_THIN * len(outputs))


def _explains(fit: Fit, outputs: Sequence[str]) -> bool:
    """Whether a fit is too short to have memorised the outputs. Fixed text counts for neither."""
    fixed = sum(literal_bits(text) for text in map(text_of, parts_of(fit.term)) if text)
    listing = sum(APPEND.bits + literal_bits(output) - fixed for output in dict.fromkeys(outputs))
    return saves_enough(fit.bits - fixed, listing)
