"""Running a function on a column's empty rows, and telling which results the evidence supports."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from operator import ne
from typing import NamedTuple

from glasswork.core.errors import quote
from glasswork.core.grids import Broken
from glasswork.core.headers import key
from glasswork.core.numbers import Exact
from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.effects import effects_of
from glasswork.nvm.filling.evidence import is_nothing, kinds_of
from glasswork.nvm.filling.failures import NO_INPUT, SUMS_UP, Doubt, failure
from glasswork.nvm.filling.forms import FRACTION, OR, RESULT, forms_of
from glasswork.nvm.filling.function import Function, place_of, titles_of
from glasswork.nvm.synthesis.text.steps import calls_in
from glasswork.nvm.synthesis.text.support import cases
from glasswork.nvm.synthesis.trust import dissenters, may_dispute, weight_of
from glasswork.nvm.terms.operations.calendars import PARSE_DATE
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import Constant, Term, Variable, call

_CHUNK, _MOST_ASKED = 10_000, 3
_DAY_AND_MONTH = re.compile(r"^(%[dm])(\W)(%[dm])")
_FIXED = re.compile(r"\D*\d[\d,. ]*[.,]\d\d?\D*")
_LAST_ZEROS = re.compile(r"(?<=\d)[.,]0+(?!\d)|(?<=[.,]\d)(\d*?)0+(?!\d)")


class Outcome(NamedTuple):
    """The function's text for each empty row that has one, and the doubt about any row."""

    texts: dict[int, str]
    doubts: dict[int, Doubt]

    def to_type(self) -> list[int]:
        """The first row of each of the largest kinds of doubt."""
        sizes = Counter(doubt.kind for doubt in self.doubts.values() if doubt.kind)
        kinds = [kind for kind, _ in sizes.most_common(_MOST_ASKED)]
        firsts = {doubt.kind: k for k, doubt in reversed(self.doubts.items())}
        return sorted(firsts[kind] for kind in kinds)


def outcome_of(function: Function, column: Column) -> Outcome:
    """The results for the empty rows. A row keeps the first doubt that is found."""
    evidence, empty = function.evidence, column.empty
    typed = [column.table.rows[k][column.place] for k in column.typed]
    as_numbers = bool(typed) and all(isinstance(cell, Exact) for cell in typed)
    terms = function.terms
    everything, outcome = function.scope.of(*terms).rows(column, empty, terms), Outcome({}, {})
    outcome.doubts.update(_broken(function, column))
    outcome.doubts.update(
        (k, Doubt(SUMS_UP)) for k in column.totals if not column.table.rows[k][column.place]
    )
    for start in range(0, len(empty), _CHUNK):
        lines = empty[start : start + _CHUNK]
        rows = everything.select(range(start, start + len(lines)))
        texts = rows.values(function.term)
        found = [
            _unfit(function, rows),
            _unsupported(function, rows) if evidence.weakness or evidence.thin else (),
            _unrounded(function, rows),
            _disputed(function, rows, as_numbers),
            _swapped(function.term, rows),
            _unlike(function, rows),
            _unshown(function, rows),
        ]
        for k, doubt in (each for doubts in found for each in doubts):
            outcome.doubts.setdefault(lines[k], doubt)
        outcome.texts.update((k, text) for k, text in zip(lines, texts, strict=True) if text)
    for k, doubt in _unseen(function, column):
        outcome.doubts.setdefault(k, doubt)
    for k in (k for k, doubt in outcome.doubts.items() if not doubt.kind):
        outcome.texts.pop(k, None)
    return outcome


def _broken(function: Function, column: Column) -> Iterator[tuple[int, Doubt]]:
    for title in function.own.titles if column.table.is_sheet else ():
        place = place_of(column, title)
        for k in (k for k in column.empty if isinstance(column.table.rows[k][place], Broken)):
            yield k, Doubt("its input is an error, or a formula with no saved value")


def _unfit(function: Function, rows: Rows) -> Iterator[tuple[int, Doubt]]:
    """The rows that have no input, or no result."""
    texts, names = rows.values(function.term), function.own.cells
    cells = [rows.values(Variable(name)) for name in names]
    never_empty = any(function.evidence.forms.get(n, {}).get("filled") == "yes" for n in names)
    if all(texts) and any(map(all, cells)):
        return
    for k, given in enumerate(zip(*cells, strict=True)):
        if not any(given) and (never_empty or not texts[k]):
            yield k, Doubt(NO_INPUT)
    yield from ((k, failure(function, rows, k)) for k, text in enumerate(texts) if not text)


def _unsupported(function: Function, rows: Rows) -> Iterator[tuple[int, Doubt]]:
    """The rows on which the function, or their branch of it, rests on too little."""
    term, evidence = function.term, function.evidence
    kinds = kinds_of(term, function.own.cells, rows) if evidence.vouched else [""] * rows.count
    for k, case in enumerate(cases(term, rows)):
        if kinds[k] in evidence.vouched:
            continue
        if evidence.weakness:
            yield k, Doubt(evidence.weakness, k % _MOST_ASKED + 1)
        elif case in evidence.thin:
            yield k, Doubt("too few typed rows are a case like this", ("case", case))


def _unrounded(function: Function, rows: Rows) -> Iterator[tuple[int, Doubt]]:
    """The results that have more decimals than money has, if no typed result has."""
    is_long = forms_of(function.term)[RESULT].get(FRACTION)
    if is_long and function.evidence.forms.get(RESULT, {}).get(FRACTION) == "":
        for k, text in enumerate(rows.values(function.term)):
            if text and is_long(text):
                why = f"it comes to {quote(text)} unrounded, and no typed row shows how to round"
                yield k, Doubt(why, FRACTION)


def _disputed(function: Function, rows: Rows, as_numbers: bool) -> Iterator[tuple[int, Doubt]]:
    """A rival that ties with the function disputes a row by itself, and the others vote.

    Those that are too light to dispute a row even together run only where another does.
    """
    rivals, texts = function.evidence.rivals, rows.values(function.term)
    weights = [weight_of(rival.bits) if rival.bits else 0 for rival in rivals]
    tied = [r for r, rival in enumerate(rivals) if not rival.bits]
    others = [function.further_columns(rival.term) for rival in rivals]
    heavy = [rival for r, rival in enumerate(rivals) if r in tied or may_dispute(weights[r:])]
    results = (rows.values(rival.term) for rival in heavy)
    pairs = (pair for each in results for pair in compress(enumerate(each), map(ne, each, texts)))
    unequal = ((k, other) for k, other in pairs if other and texts[k])
    differing = {k for k, other in unequal if not _agrees(texts[k], other, as_numbers)}
    few = rows.select(places := sorted(differing))
    for k, *theirs in zip(places, *(few.values(rival.term) for rival in rivals), strict=True):
        agreeing = [_agrees(texts[k], other, as_numbers) if other else None for other in theirs]
        alone = tuple(r for r in tied if agreeing[r] is False)
        if against := dissenters(agreeing, weights) or alone:
            why = f"it may be {quote(texts[k])} or {quote(theirs[against[0]])}"
            if titles := others[against[0]]:  # Its result would give away what that column holds.
                why = f"it may be {quote(texts[k])}, or depend on {quote(titles[0])}"
            yield k, Doubt(why, against)


def _agrees(text: str, other: str, as_numbers: bool) -> bool:
    """Last zeros matter only in text, and an amount such as 1.50 is taken to keep its own."""
    if as_numbers:
        return _LAST_ZEROS.sub(r"\1", text) == _LAST_ZEROS.sub(r"\1", other)
    return other == text or (bool(_FIXED.fullmatch(text)) and other == _LAST_ZEROS.sub(r"\1", text))


def _swapped(term: Term, rows: Rows) -> Iterator[tuple[int, Doubt]]:
    """The dates that can be read both ways, if more of the others have day and month swapped."""
    for each in dict.fromkeys(calls_in(term, PARSE_DATE)):
        if None in rows.values(each):
            text, dates = each.arguments[0], rows.values(each)
            for pattern in rows.values(each.arguments[1])[0]:
                ways = (pattern, _DAY_AND_MONTH.sub(r"\3\2\1", pattern))
                own, other = (rows.values(call(PARSE_DATE, text, Constant([w]))) for w in ways)
                if own.count(None) > other.count(None):
                    why = "other rows have the day and the month the other way round"
                    both = (k for k, date in enumerate(dates) if date and other[k])
                    yield from ((k, Doubt(why, why)) for k in both if other[k] != dates[k])


def _unlike(function: Function, rows: Rows) -> Iterator[tuple[int, Doubt]]:
    """The rows that have none of the few forms of the typed rows."""
    for name, forms in forms_of(function.term).items():
        shared = function.evidence.forms.get(name, {})
        for title in (each for each in forms if each in shared and each != FRACTION):
            texts = rows.values(function.term if name == RESULT else Variable(name))
            seen = {text: forms[title](text) for text in set(texts) if text or title == "filled"}
            known = {"", *shared[title].split(OR)}
            odd = {text for text, form in seen.items() if form not in known}
            for k in (k for k in range(rows.count) if texts[k] in odd) if odd else ():
                what = f"a result like {quote(texts[k])}"
                if name != RESULT:
                    column = quote(function.own.inputs[name].title)
                    what = f"anything like {quote(texts[k])} in {column}"
                    what = what if texts[k] else f"an empty {column}"
                yield k, Doubt(f"no typed row has {what}", (name, seen[texts[k]]))


def _unshown(function: Function, rows: Rows) -> Iterator[tuple[int, Doubt]]:
    """The rows on which the function has an effect that it has on no typed row."""
    if (shown := function.evidence.effects) is not None:
        texts = rows.values(function.term)
        for effect, having in effects_of(function.term, rows, shown).items():
            for k in (k for k in having if texts[k]):
                yield k, Doubt(f"{quote(texts[k])} {effect}, as no typed row does", effect)


def _unseen(function: Function, column: Column) -> Iterator[tuple[int, Doubt]]:
    keys: Sequence[str] = [*map(key, titles_of(column))]
    for title in (each for each in function.evidence.unseen if key(each) in keys):
        place, why = keys.index(key(title)), f"no typed row has anything in {quote(title)}"
        rows = column.table.rows
        yield from ((k, Doubt(why, why)) for k in column.empty if not is_nothing(rows[k][place]))
