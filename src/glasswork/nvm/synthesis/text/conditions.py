"""Tests on a row that tell some examples from the others."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, pairwise, permutations

from glasswork.nvm.synthesis.text.constants import solutions
from glasswork.nvm.synthesis.text.steps import Fit, Piece, Step, combined, composed, literal, step
from glasswork.nvm.terms.operations import calendars, cutting, editing, sequences, strings
from glasswork.nvm.terms.operations.decimals import BELOW, UP_TO
from glasswork.nvm.terms.operations.editing import HOLDS, IS, MORE_THAN, literal_bits
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.term import call, variables

BRANCH_BITS = IF.bits + 2  # The search has many ways to split the examples by chance.
_MAX_WORDS, _MAX_COMPARED, _MAX_DATES = 40, 6, 2
_DATE_LIMITS = {"u": [5], "m": [6, 3, 9], "H": [11, 17, 5], "d": [15]}  # Weekends, halves, ...
_TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
_QUANTITY = re.compile(r"-?[$€£]?(0|[1-9][\d,]*)(\.\d+)?|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}")
_LOWER, _UNLESS = step(strings.LOWER), step(editing.UNLESS)
_CLASSES = (strings.IS_DIGIT, strings.IS_LETTER, strings.IS_UPPER, strings.IS_LOWER)
_SPELLING_BITS = 6  # For asking how an amount or a date is spelt, rather than how large it is.


def conditions(
    texts: Sequence[Piece],
    numbers: Sequence[Piece],
    dates: Sequence[Piece],
    delimiters: Sequence[str],
) -> Iterator[Piece]:
    """The conditions that hold for some examples and not for the others."""
    texts, numbers, dates = (
        [p for p in each if None not in p.values] for each in (texts, numbers, dates)
    )
    found: list[Iterable[Piece]] = [_comparisons(texts, numbers, dates)]
    for text in texts:
        extra = _SPELLING_BITS * all(map(_QUANTITY.fullmatch, text.values))
        subject = text._replace(bits=text.bits + extra)
        found.append(map(subject.then, _text_tests(text.values, delimiters)))
    found += [map(number.then, _thresholds(number.values)) for number in numbers]
    found += [map(date.then, _date_tests()) for date in dates[:_MAX_DATES]]
    for condition in chain(*found):
        if set(condition.values) == {True, False}:
            yield from (condition, condition.then(_UNLESS))


def with_exceptions(
    fit: Fit, columns: Sequence[Piece], outputs: Sequence[str], misses: Sequence[int]
) -> Fit | None:
    """The fit after a branch for each row that it misses, if a column singles those out."""
    for column in (each for each in columns if each.term in variables(fit.term)):
        counts, (term, bits) = Counter(column.values), fit
        if all(counts[column.values[miss]] == 1 for miss in misses):
            for miss in reversed(misses):
                test = column.then(step(IS, column.values[miss]))
                term = call(IF, test.term, literal(outputs[miss]), term)
                bits += BRANCH_BITS + test.bits + editing.APPEND.bits + literal_bits(outputs[miss])
            return Fit(term, bits)
    return None


def _comparisons(
    texts: Sequence[Piece], numbers: Sequence[Piece], dates: Sequence[Piece]
) -> Iterator[Piece]:
    """One column against another."""

    def apart(pieces: Sequence[Piece]) -> Iterator[tuple[Piece, Piece]]:
        pairs = permutations(pieces[:_MAX_COMPARED], 2)
        return ((a, b) for a, b in pairs if not variables(a.term) & variables(b.term))

    found = [(combined(IS, a, b), b) for a, b in apart(texts)]
    for a, b in apart(numbers):
        found += [(combined(primitive, a, b), b) for primitive in (BELOW, UP_TO)]
    for a, b in apart(dates):
        found.append((combined(calendars.DAYS_BETWEEN, a, b).then(step(MORE_THAN, 0)), b))
    for test, second in found:  # The second is read as the first is, so only its column costs.
        yield test._replace(bits=test.bits - second.bits + second.chain[0].bits)


def _text_tests(texts: Sequence[str], delimiters: Sequence[str]) -> Iterator[Step]:
    for text in dict.fromkeys(texts):
        yield from (step(IS, text), composed(_LOWER, step(IS, text.lower())))
    yield composed(step(strings.STRIP), step(IS, ""))
    for test in (step(primitive).dearer(1) for primitive in _CLASSES):
        yield test
        yield composed(step(cutting.LEFT, 1).dearer(-3), test)
        yield composed(step(cutting.RIGHT, 1).dearer(-2.5), test)
    yield from (step(HOLDS, mark) for mark in delimiters)
    yield from _word_tests(texts)
    yield from _count_tests(texts, delimiters)


def _word_tests(texts: Sequence[str]) -> Iterator[Step]:
    """Tests for a word or a character. A word that only one example has is less likely."""
    tokens = [found for text in texts if (found := _TOKEN.findall(text))]

    def rarity(word: str) -> float:
        return 2.5 * (word.isalnum() and sum(word in found for found in tokens) < 2)

    for word in list(dict.fromkeys(filter(str.isalnum, chain(*tokens))))[:_MAX_WORDS]:
        yield step(HOLDS, word).dearer(rarity(word))
        yield composed(_LOWER, step(HOLDS, word.lower()).dearer(rarity(word)))
    for primitive, end in ((editing.STARTS, 0), (editing.ENDS, -1)):
        for word in dict.fromkeys(found[end] for found in tokens):
            yield step(primitive, word).dearer(rarity(word))
            yield step(primitive, word[end]).dearer(3)


def _count_tests(texts: Sequence[str], delimiters: Sequence[str]) -> Iterator[Step]:
    counts = [step(editing.COUNT_RUNS, kind) for kind in cutting.KIND_BITS]
    counts += [step(editing.COUNT_WORDS), step(sequences.LENGTH)]
    counts += [step(editing.COUNT_MARKS, mark) for mark in delimiters]
    for count in counts:
        seen = sorted(set(count.over(texts)))
        for low, high in pairwise(seen):
            yield from (composed(count, step(MORE_THAN, n)) for n in sorted({low, high - 1}))
        yield from (composed(count, step(editing.EXACTLY, value)) for value in seen[1:-1])


def _date_tests() -> Iterator[Step]:
    """Whether a date lies in the later part of its week, year, day or month."""
    for code, limits in _DATE_LIMITS.items():
        for k, limit in enumerate(limits):
            test = step(MORE_THAN, limit)
            yield composed(
                step(calendars.DATE_FIELD, code), test.dearer(1 + 2 * bool(k) - test.bits)
            )


def _thresholds(numbers: Sequence[Decimal]) -> Iterator[Step]:
    """In each gap between the numbers, the roundest thresholds and those nearest its ends."""
    for low, high in pairwise(sorted(set(numbers))):
        ends = [(low, high)] if low * high > 0 else [(low, low / 100), (high / 100, high)]
        found = (each.value for a, b in ends for each in solutions(float(a), float(b), False))
        for limit in dict.fromkeys([*found, *[Decimal(0)] * (low <= 0 <= high)]):
            value = limit if limit % 1 else int(limit)
            yield from [step(BELOW, value).dearer(2)] * (low < limit <= high)
            yield from [step(UP_TO, value).dearer(2.5)] * (low <= limit < high)
