"""Choosing among terms that fit, with the rows that have no output yet as evidence.

A term is likelier if it gives those rows outputs of the same shape as the examples have.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from heapq import nsmallest
from math import log2

from glasswork.nvm.synthesis.text.calculations import is_one_number
from glasswork.nvm.synthesis.text.concatenation import REUSE_BITS
from glasswork.nvm.synthesis.text.problem import Problem
from glasswork.nvm.synthesis.text.shapes import rough_shape, shape
from glasswork.nvm.synthesis.text.steps import LIBRARY, Fit, Row, branches, calls_in, parts_of
from glasswork.nvm.synthesis.text.variations import variations
from glasswork.nvm.terms.library import SHARED_BITS
from glasswork.nvm.terms.operations.calendars import IN_CENTURY, ROUND_TIME, WRITE_DATE
from glasswork.nvm.terms.operations.decimals import (
    BELOW,
    OVER,
    ROUND,
    ROUND_DIGITS,
    TIMES,
    UP_TO,
    WRITE_NUMBER,
)
from glasswork.nvm.terms.operations.editing import APPEND, LITERAL, LOOK_UP
from glasswork.nvm.terms.operations.forms import IF, MAP
from glasswork.nvm.terms.rows import Rows
from glasswork.nvm.terms.term import (
    Call,
    Constant,
    Term,
    Variable,
    is_call,
    substituted,
    subterms,
    variables,
)

Equivalents = Callable[[Term], list[Fit]]
_MAX_RIVALS, _RIVAL_BITS, _MAX_VARIANTS, _MAX_MOVES, _MAX_WRITTEN = 8, 6.0, 60, 4, 8
_FORMAT_BITS, _ROUNDING_BITS = 4, 5  # For each further way to write, or to round, in one text.
_SIZE = re.compile(r"(?<![\d.,:])-?(?:[1-9]\d*+|0(?!\d))(?!:)(?:\.\d+)?")
_CLOSE_BITS, _WEEK_BITS = 3.0, 6.5
_IDLE_BITS = 2.5  # For a step that changes no example, on a cell that is otherwise copied whole.
_EVIDENCE_BITS = 3.0  # For each doubling of the rows that go wrong.


def rank(fits: Sequence[Fit], equivalents: Equivalents, problem: Problem) -> list[Fit]:
    """The best fit or variant of one, and then its close rivals.

    Terms that mean the same pool their weight. A rival's bits exceed the winner's by as much as its
    price and the evidence together do.
    """
    outputs, unlabelled = [*problem.outputs], problem.unlabelled
    plain = partial(_SIZE.sub, "1") if is_one_number(outputs) else str  # An amount has any size.
    shapes, rough = ({form(plain(text)) for text in outputs} for form in (shape, rough_shape))
    scored: dict[Term, tuple[float, Fit]] = {}

    known = problem.texts(problem.examples)
    marks, most = set(map(_marks, known)), max(map(_decimals, known))
    words = set(map(_words, known))
    alike = [
        _marks(row) in marks and _decimals(row) <= most and (len(words) > 1 or _words(row) in words)
        for row in problem.texts(unlabelled)
    ]

    def oddness(text: str | None, is_alike: bool) -> float:
        """An input of another form may well have another shape of output too, or none."""
        if text is None or (not text and "" not in shapes):
            return 1.0 if is_alike else 0.5
        if not is_alike:
            return 0.0
        return (
            0.6
            if rough_shape(text := plain(text)) not in rough
            else 0.1 * (shape(text) not in shapes)
        )

    def score(fit: Fit) -> float:
        if fit.term not in scored:
            odd = sum(map(oddness, unlabelled.values(fit.term), alike))
            penalty = _EVIDENCE_BITS * log2(1 + odd)
            scored[fit.term] = fit.bits + _inconsistency(fit.term) + penalty, fit
        return scored[fit.term][0]

    def fitting(variants: Iterable[Fit]) -> list[Fit]:
        return [each for each in variants if problem.examples.values(each.term) == outputs]

    inconsistent = (fit for fit in fits if _inconsistency(fit.term))
    mended = fitting(each for fit in inconsistent for each in _alike_variants(fit))
    best = min([*fits, *mended], key=score)
    for _ in range(_MAX_MOVES):
        variants = nsmallest(_MAX_VARIANTS, _variants(best, equivalents, problem), lambda f: f.bits)
        best, before = min([best, *fitting([*variants, *_alike_variants(best)])], key=score), best
        if best is before:
            break
    meanings: dict[object, list[Fit]] = defaultdict(list)
    probes = unlabelled if unlabelled.count else _made_up(problem)
    for bits, fit in sorted(scored.values(), key=lambda entry: entry[0]):
        if (excess := bits - score(best)) <= _RIVAL_BITS:
            close = excess < _CLOSE_BITS and _skeleton(fit.term) == _skeleton(best.term)
            meaning = (*probes.values(fit.term), _limits(fit.term if close else best.term))
            meanings[meaning].append(Fit(fit.term, excess))
    weighed = [
        Fit(same[0].term, -log2(sum(2**-f.bits for f in same))) for same in meanings.values()
    ]
    weighed = sorted(weighed, key=lambda fit: fit.bits)[: 1 + _MAX_RIVALS]
    return [Fit(fit.term, best.bits + fit.bits - weighed[0].bits) for fit in weighed]


def _skeleton(term: Term) -> object:
    """A term without its tests and its numbers."""
    if isinstance(term, Call):
        return term.primitive, *map(_skeleton, term.arguments[term.primitive is IF :])
    return None if isinstance(term, Constant) and not isinstance(term.value, str) else term


def _limits(term: Term) -> tuple[object, ...]:
    """The thresholds and factors, in which terms may differ on rows too rare for any sample."""
    limits = (each.arguments[1] for each in calls_in(term, BELOW, UP_TO, TIMES, OVER, IN_CENTURY))
    return tuple(each for each in limits if isinstance(each, Constant))


def _made_up(problem: Problem) -> Rows:
    columns = [each.term for each in problem.sources]
    if not all(isinstance(each, Variable) for each in columns):
        return problem.examples
    rows = variations(problem.texts(problem.examples))
    return Rows({term: [row[k] for row in rows] for k, term in enumerate(columns)}, len(rows))


def _marks(row: Row) -> frozenset[str]:
    """The kinds of character in a row, and its punctuation."""
    return frozenset(rough_shape("".join(row)).lower())


def _words(row: Row) -> int:
    return len(" ".join(row).split())


def _decimals(row: Row) -> int:
    """The most digits that follow a point."""
    return max(map(len, re.findall(r"\.(\d+)", " ".join(row))), default=0)


def _repeats(term: Term) -> int:
    """How often a term uses a call that it has made before."""
    calls = set(calls_in(term))
    return 1 + sum(isinstance(a, Call) for each in calls for a in each.arguments) - len(calls)


def _price(term: Term) -> float:
    """As the concatenation has it, to which using a call again costs next to nothing."""
    return LIBRARY.bits(term) - (SHARED_BITS - REUSE_BITS) * _repeats(term)


def _variants(fit: Fit, equivalents: Equivalents, problem: Problem) -> Iterator[Fit]:
    """The fit with one of its subterms replaced, wherever it occurs, by one of its equivalents."""
    shares, price = _repeats(fit.term), _price(fit.term)
    copied = {part for _, text in branches(fit.term) for part in parts_of(text)}
    for part in dict.fromkeys(_parts(fit.term, problem)):
        is_whole = part in problem.examples.given and (part in copied or is_call(part, LOOK_UP))
        others, listed = equivalents(part), LIBRARY.bits(part)
        own = next((other.bits for other in others if other.term == part), None)
        for other in (each for each in others if each.term != part):
            term = substituted(fit.term, {part: other.term})
            alone = LIBRARY.bits(other.term) - listed
            wraps = part in subterms(other.term)
            dearer = alone if own is None or wraps else other.bits - own
            unshared = max(_price(term) - price - alone, 0) if shares else 0
            yield Fit(term, fit.bits + dearer + unshared + _IDLE_BITS * (wraps and is_whole))


def _parts(term: Term, problem: Problem) -> Iterator[Term]:
    """The subterms that have a value for each row, and are neither literal nor mere joints."""
    if term in problem.examples.given:
        yield term
    elif isinstance(term, Call) and term.primitive is not LITERAL:
        if not is_call(term, APPEND, IF):
            yield term
        for argument in term.arguments[1:2] if term.primitive is MAP else term.arguments:
            yield from _parts(argument, problem)


def _inconsistency(term: Term) -> float:
    """The bits for writing like things in unlike ways, or rounding the ends of a range unalike.

    A week's number goes with the year of that week, which is not always that of the day, and
    significant digits go with no fixed number of decimals.
    """
    bits = 0.0
    for _, text in branches(term):
        dates = {t: repr(t.arguments[1]) for t in calls_in(text, WRITE_DATE)}
        clocks = [t for t, pattern in dates.items() if re.search("[HI]", pattern)]
        codes = set(re.findall(r"%-?(\w)", "".join(dates.values())))
        cut = any(variables(each) and each not in dates for each in parts_of(text))
        bits += _WEEK_BITS * (codes == {"V", "Y"} or (codes == {"V"} and cut))
        for number, places, *_ in (each.arguments for each in calls_in(text, WRITE_NUMBER)):
            bits += _ROUNDING_BITS * (is_call(number, ROUND_DIGITS) and places != Constant(0))
        for written, rounding in ((clocks, ROUND_TIME), (calls_in(text, WRITE_NUMBER), ROUND)):
            formats = {each.arguments[1:] for each in written}
            ways = {tuple(_grid(r) for r in calls_in(each, rounding)) for each in written}
            bits += _FORMAT_BITS * len([*formats][1:]) + _ROUNDING_BITS * len([*ways][1:])
    return bits


def _grid(rounding: Call) -> tuple[object, ...]:
    """What a rounding rounds to. Down and up go together, as the ends of a range do."""
    _, size, way, *start = rounding.arguments
    return size, way == Constant("nearest"), *start


def _alike_variants(fit: Fit) -> Iterator[Fit]:
    """The fit with dates or numbers written, or rounded, as another of them is. It may not fit."""
    for primitive in (WRITE_DATE, WRITE_NUMBER):
        written = calls_in(fit.term, primitive)
        for chosen in written if 1 < len(written) <= _MAX_WRITTEN else ():
            changes: list[dict[Term, Term]] = [
                {
                    each: Call(primitive, (each.arguments[0], *chosen.arguments[1:]))
                    for each in written
                }
            ]
            for rounded in calls_in(chosen, ROUND, ROUND_TIME):
                changes += [{t: Call(primitive, (rounded, *t.arguments[1:]))} for t in written]
            for term in (substituted(fit.term, change) for change in changes):
                yield Fit(term, fit.bits + _price(term) - _price(fit.term))
