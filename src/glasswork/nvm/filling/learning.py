"""Learning the function of a column from its typed cells."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.progress import Progress
from glasswork.core.tables import Source
from glasswork.nvm.examples.pairs import MAX_EXAMPLES, MAX_LENGTH, MAX_TEXT
from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.evidence import evidence_for
from glasswork.nvm.filling.function import Function, place_of
from glasswork.nvm.filling.lookups import lookup_tables
from glasswork.nvm.filling.sources import Sources
from glasswork.nvm.filling.specialising import specialised
from glasswork.nvm.synthesis.text.calculations import Calculations, is_one_number
from glasswork.nvm.synthesis.text.fitting import Fitting
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.steps import Fit
from glasswork.nvm.synthesis.text.tidying import tidy
from glasswork.nvm.terms.operations.strings import STRIP
from glasswork.nvm.terms.term import Term, Variable, call, substituted

_ABOUT_AS_SHORT = 24  # A mistyped number keeps most of its digits, so a case for it is cheap.
_FEW_MISSES, _FAR_SHORTER, _MANY_ROWS = 0.25, 24, 10_000


class Learned(NamedTuple):
    """A function, if any fits.

    Attributes:
        suspects: Typed rows without which a far shorter function would fit.
        cut: Whether the time limit ended the search.
    """

    function: Function | None
    suspects: Sequence[int] = ()
    cut: bool = False


def learn(
    column: Column, lookup: Sequence[Source], errors: int, seconds: float, progress: Progress
) -> Learned:
    """The likeliest function that misses at most so many `errors` of the typed cells."""
    start, sources = time.monotonic(), _sources(column, lookup, errors)
    fitting = Fitting(problem := sources.problem(), errors)
    for _ in fitting.run(start + seconds):
        progress(min((time.monotonic() - start) / seconds, 1), "trying more of the typed rows")
    fits, typed = fitting.fits, [*column.typed]
    shorter = -_ABOUT_AS_SHORT if is_one_number(problem.outputs) else _FAR_SHORTER
    most, bar = _FEW_MISSES * len(typed), fitting.cost(fits[0]) - shorter if fits else 1e9
    near = [
        f for f in fitting.near if len(fitting.misses(f.term)) <= most and fitting.cost(f) < bar
    ]
    suspects = [typed[k] for each in near for k in fitting.misses(each.term)]
    if not fits:
        return Learned(None, suspects, fitting.is_cut)
    right = [k for k in range(len(typed)) if k not in fitting.misses(fits[0].term)]
    problem, scope = problem.select(right), sources.scope.of(*(each.term for each in fits))
    terms = _for_the_table([each.term for each in fits], column, sources, problem)
    fits = [Fit(term, each.bits) for term, each in zip(terms, fits, strict=True)]
    return Learned(
        Function(terms[0], scope, evidence_for(fits, problem, scope, column)),
        suspects,
        fitting.is_cut,
    )


def _sources(column: Column, lookup: Sequence[Source], errors: int) -> Sources:
    """A long table's other sheets and rows are left unread if each row's own numbers suffice."""
    _check_typed(column, errors)
    sources, outputs = Sources(column), [*column.typed.values()]
    if len(column.empty) > _MANY_ROWS and not lookup:
        few = sources.problem().select(range(min(len(outputs), 8)))
        if Calculations(few).are_settled:
            return sources
    sources.add_lookups(lookup_tables(column.table, lookup))
    if all(re.search(r"\d", output) for output in outputs) and len(outputs) > 1:
        sources.add_counts()
        if is_one_number(outputs):
            sources.add_other_rows()
    return sources


def _check_typed(column: Column, errors: int) -> None:
    table = column.table
    if not column.typed:
        raise InputError(
            f"{table.source}: the column {quote(column.title)} has no text to learn from; type the "
            "right value into a few of its cells and save the file, or name a run with --using"
        )
    check_limit(f"{table.source}: the number of typed cells", len(column.typed), MAX_EXAMPLES)
    if 2 * errors >= len(column.typed):
        raise InputError(f"--errors must be under half of the typed cells, not {errors}")
    others, firsts = column.others(), dict[tuple[str, ...], int]()
    for k, text in column.typed.items():
        first = firsts.setdefault(tuple(table.rows[k][c] for c in others), k)
        if column.typed[first] != text and not errors and not re.search(r"\d", text):
            raise InputError(  # Numbers may differ, as those that count the rows do.
                f"{table.where(k)}: the same row is typed as {quote(column.typed[first])} in row "
                f"{table.lines[first]}; mend one of them, or pass --errors 1. Marking the rows "
                "that repeat is out of reach, but counting them with 1, 2, 3 is not"
            )
        check_limit(f"{table.where(k)}: the length of the typed cell", len(text), MAX_LENGTH)
        check_limit(
            f"{table.where(k)}: the length of the row", sum(map(len, table.rows[k])), MAX_TEXT
        )


def _for_the_table(
    terms: Sequence[Term], column: Column, sources: Sources, problem: Problem
) -> list[Term]:
    """The terms as they suit all rows: with the table's own formats, and trimming what needs it."""
    scope = sources.scope.of(*terms)
    rows = scope.rows(column, [*column.typed, *column.empty], terms)
    comma = column.table.options.get("decimal") == ","
    trimmed: dict[Term, Term] = {
        Variable(name): call(STRIP, Variable(name))
        for name, (title, view) in scope.inputs.items()
        if view == "shown" and column.sheet.has_space(place_of(column, title))
    }
    found, terms = [], [*map(tidy, terms)]
    for term, special in zip(terms, specialised(terms, rows, comma), strict=True):
        fits = problem.examples.values(special) == [*problem.outputs]
        found.append(substituted(special if fits else term, trimmed))
    return found
