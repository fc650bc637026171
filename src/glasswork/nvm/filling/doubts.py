"""Running a function on a column's empty rows, and telling which results the evidence supports."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glasswork.core.errors import quote
from glasswork.core.grids import Broken
from glasswork.core.headers import key
from glasswork.nvm.filling.column import Column
from glasswork.nvm.filling.evidence import is_nothing, kinds_of
from glasswork.nvm.filling.forms import RESULT, forms_of, punctuation
from glasswork.nvm.filling.function import Function, place_of, titles_of
from glasswork.nvm.synthesis.text.learner import cases
from glasswork.nvm.synthesis.trust import weight_of
from glasswork.nvm.terms.operations.columns import ABOVE
from glasswork.nvm.terms.operations.editing import LOOK_UP
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import Call, Variable, is_call, subterms

NO_INPUT = "its input is empty"
_MOST_DISSENT = 0.2  # The share of the weight that rivals may have against a cell that is written.
_CHUNK, _MOST_ASKED = 10_000, 3
_LAST_ZEROS = re.compile(r"(?<=\d)[.,]0+(?!\d)|(?<=[.,]\d)(\d*?)0+(?!\d)")


class Doubt(NamedTuple):
    """Why a cell is not supported. Typing a row settles the others of its `kind`, if it has one."""

    why: str
    kind: object = None


class Outcome(NamedTuple):
    """The function's text for each empty row that has one, and the doubt about any row."""

    texts: dict[int, str]
    doubts: dict[int, Doubt]

    def to_type(self) -> list[int]:
        """The first row of each of the largest kinds of doubt."""
        sizes = Counter(doubt.kind for doubt in self.doubts.values() if doubt.kind)
        kinds = [kind for kind, _ in sizes.most_common(_MOST_ASKED)]
        groups = [[k for k, doubt in self.doubts.items() if doubt.kind == kind] for kind in kinds]
        return sorted(rows[0] for rows in groups)


def outcome_of(function: Function, column: Column) -> Outcome:
    """The results for the empty rows. A row keeps the first doubt that is found."""
    evidence, empty = function.evidence, column.empty
    weights = [weight_of(rival.bits) for rival in evidence.rivals]
    rivals = evidence.rivals if sum(weights) > _MOST_DISSENT * (1 + sum(weights)) else ()
    terms = [function.term, *(rival.term for rival in rivals)]
    everything, outcome = function.scope.of(*terms).rows(column, empty, terms), Outcome({}, {})
    outcome.doubts.update(_broken(function, column))
    for start in range(0, len(empty), _CHUNK):
        lines = empty[start : start + _CHUNK]
        rows = everything.select(range(start, start + len(lines)))
        texts = rows.values(function.term)
        found = [
            _unfit(function, rows),
            _unsupported(function, rows) if evidence.weakness or evidence.thin else (),
            _disputed(function, rows) if rivals else (),
            _unlike(function, rows),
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
    for place in (
        place_of(column, title) for title in function.own.titles if "sheet" in column.table.form
    ):
        for k in (k for k in column.empty if isinstance(column.table.rows[k][place], Broken)):
            yield k, Doubt("its input is an error, or a formula with no saved value")


def _unfit(function: Function, rows: Rows) -> Iterator[tuple[int, Doubt]]:
    """The rows that have no input, or no result."""
    term, texts, evidence = function.term, rows.values(function.term), function.evidence
    names = function.own.cells
    cells = [rows.values(Variable(name)) for name in names]
    calls = [each for each in subterms(term) if isinstance(each, Call)]
    above = [rows.values(each) for each in calls if is_call(each, ABOVE)]
    never_empty = any("filled" in evidence.forms.get(name, ()) for name in names)
    for k, given in enumerate(zip(*cells, strict=True)):
        if not any(given) and (never_empty or not texts[k]):
            yield k, Doubt(NO_INPUT)
    for k in (k for k, text in enumerate(texts) if not text):
        unknown = [each for each in calls if each.primitive is LOOK_UP and not rows.values(each)[k]]
        if above and not all(each[k] for each in above):
            yield k, Doubt(NO_INPUT)
        elif unknown and isinstance(unknown[-1].arguments[1], Variable):
            title = function.own.lookups[unknown[-1].arguments[1].name].key
            given = rows.values(unknown[-1].arguments[0])[k]
            yield k, Doubt(f"the other table has no one value for the {title} {quote(given)}")
        elif unknown:
            given = rows.values(unknown[-1].arguments[0])[k]
            yield k, Doubt(evidence.weakness or f"no typed row has {quote(given)}", given)
        else:
            why = "the function " + ("has no result" if texts[k] is None else "gives empty text")
            yield k, Doubt(why, (why, *(punctuation(each[k]) for each in cells)))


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
            yield k, Doubt("only one typed row is a case like this", ("case", case))


def _disputed(function: Function, rows: Rows) -> Iterator[tuple[int, Doubt]]:
    """A rival that only leaves out last zeros, as in 1.5 for 1.50, disputes nothing."""
    rivals = function.evidence.rivals
    weights = [weight_of(rival.bits) for rival in rivals]
    others = [function.further_columns(rival.term) for rival in rivals]
    answers = zip(rows.values(function.term), *(rows.values(r.term) for r in rivals), strict=True)
    for k, (text, *theirs) in enumerate(answers):
        if text and theirs.count(text) < len(theirs):
            agreed = (None, "", text, _LAST_ZEROS.sub(r"\1", text))
            against = tuple(r for r, answer in enumerate(theirs) if answer not in agreed)
            voting = 1 + sum(
                weight for weight, answer in zip(weights, theirs, strict=True) if answer
            )
            if sum(weights[r] for r in against) > _MOST_DISSENT * voting:
                first = against[0]
                why = f"it may be {quote(text)} or {quote(theirs[first])}"
                if others[first]:  # Its result would give away what that column holds.
                    why = f"it may be {quote(text)}, or depend on {quote(others[first][0])}"
                yield k, Doubt(why, against)


def _unlike(function: Function, rows: Rows) -> Iterator[tuple[int, Doubt]]:
    """The rows that lack a form which all the typed rows share."""
    for name, forms in forms_of(function.term).items():
        shared = function.evidence.forms.get(name, {})
        for title in (each for each in forms if each in shared):
            texts = rows.values(function.term if name == RESULT else Variable(name))
            seen = {text: forms[title](text) for text in set(texts) if text or title == "filled"}
            odd = {text for text, form in seen.items() if form != shared[title]}
            for k in (k for k in range(rows.count) if texts[k] in odd) if odd else ():
                what = f"a result like {quote(texts[k])}"
                if name != RESULT:
                    column = quote(function.own.inputs[name].title)
                    what = f"anything like {quote(texts[k])} in {column}"
                    what = what if texts[k] else f"an empty {column}"
                yield k, Doubt(f"no typed row has {what}", (name, seen[texts[k]]))


def _unseen(function: Function, column: Column) -> Iterator[tuple[int, Doubt]]:
    keys: Sequence[str] = [*map(key, titles_of(column))]
    for title in (each for each in function.evidence.unseen if key(each) in keys):
        place, why = keys.index(key(title)), f"no typed row has anything in {quote(title)}"
        rows = column.table.rows
        yield from ((k, Doubt(why, why)) for k in column.empty if not is_nothing(rows[k][place]))
