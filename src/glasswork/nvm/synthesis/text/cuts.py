"""The steps that cut a substring out of a text, and a fast way to try them all.

Most cuts are made at one of a text's landmarks: the occurrences of a delimiter, or the runs of a
kind of character. The landmarks are found once, and each cut is then only a slice.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from math import inf
from typing import NamedTuple

from glasswork.nvm.language.library import text as library
from glasswork.nvm.synthesis.text.steps import Step, Values, step
from glasswork.nvm.terms.operations import cutting, editing, strings
from glasswork.nvm.terms.operations.cutting import KIND_BITS, index_bits, mark_bits
from glasswork.nvm.terms.primitive import Primitive

Spans = list[tuple[int, int]]
_INDICES = sorted(range(-12, 24), key=index_bits)
_MAX_DELIMITERS, _MAX_LABELS, _MAX_POSITION = 20, 12, 60
_INITIAL = step(cutting.INITIAL)
_INNER_SLICES = [step(cutting.MIDDLE, m, n).dearer(0.5) for m in range(1, 25) for n in range(1, 9)]
_SIDES: dict[str, Callable[[str, tuple[int, int]], str]] = {
    "at": lambda text, span: text[span[0] : span[1]],
    "before": lambda text, span: text[: span[0]],
    "through": lambda text, span: text[: span[1]],
    "from": lambda text, span: text[span[0] :],
    "after": lambda text, span: text[span[1] :],
}


class _Cut(NamedTuple):
    """Keeps one side of a landmark. `at` makes the step for the landmark's index."""

    side: str
    bits: float
    at: Callable[[int], Step]


class _Landmarks(NamedTuple):
    find: Callable[[str], Spans]
    cuts: list[_Cut]
    needs: str = ""  # Not worth trying unless some text holds this.


class Cuts:
    """The cuts that suit some texts, given their delimiters and their length."""

    def __init__(self, columns: Sequence[Sequence[str]]) -> None:
        texts = [text for column in columns for text in column if text]
        self.delimiters = _delimiters(texts)
        self._landmarks = [*map(_runs, KIND_BITS), _words()]
        for mark in dict.fromkeys([*self.delimiters, *_labels(columns)]):
            self._landmarks += _around(mark)
        self._trims = [step(strings.STRIP), step(editing.STRIP_ZEROS)]
        self._trims += [step(editing.STRIP_MARK, m) for m in self.delimiters if len(m) == 1]
        self._positions = [_at_position(k) for k in range(1, _MAX_POSITION)]

    def of(self, texts: Values, most_bits: float) -> Iterator[tuple[Step, Values]]:
        """Each cut within the price, with its results. A text or a result may be None."""
        present = [text for text in texts if text]
        for find, cuts, needs in self._landmarks:
            if needs and not any(needs in text for text in present):
                continue
            found = [[] if text is None else find(text) for text in texts]
            most = max(map(len, found))
            for index in (k for k in _INDICES if -most <= k < most):
                left = most_bits - index_bits(index)
                if left < cuts[0].bits:
                    break
                spans = [s[index] if -len(s) <= index < len(s) else None for s in found]
                pairs = list(zip(texts, spans, strict=True))
                for side, bits, at in cuts:
                    if bits <= left:
                        keep = _SIDES[side]
                        yield at(index), tuple([span and keep(t, span) for t, span in pairs])
        if all(text[:2].isalpha() for text in present) and _INITIAL.bits <= most_bits:
            yield _INITIAL, _INITIAL.over(texts)
        longest = max(map(len, present), default=1)
        if most_bits == inf:
            inner = (each for each in _INNER_SLICES if sum(each.constants) < longest)
            yield from ((each, each.over(texts)) for each in inner)
        for steps in [self._trims, *self._positions[: longest - 1]]:
            for fixed in steps:
                if fixed.bits <= most_bits:
                    yield fixed, fixed.over(texts)


@cache
def _at_position(k: int) -> list[Step]:
    ends = (cutting.LEFT, cutting.RIGHT, cutting.WITHOUT_LEFT, cutting.WITHOUT_RIGHT)
    return [step(primitive, k).dearer(0.5 * (k == 1)) for primitive in ends]


def _cut(side: str, primitive: Primitive, *landmark: str) -> _Cut:
    at = cache(partial(step, primitive, *landmark))
    return _Cut(side, at(0).bits - index_bits(0), at)


def _runs(kind: str) -> _Landmarks:
    cuts = [
        _cut("at", cutting.RUN, kind),
        _cut("from", cutting.FROM_RUN, kind),
        _cut("through", cutting.THROUGH_RUN, kind),
        _cut("before", cutting.BEFORE_RUN, kind),
        _cut("after", cutting.AFTER_RUN, kind),
    ]
    return _Landmarks(cache(partial(library.run_spans, kind=kind)), cuts)


def _word_spans(text: str, part: str = "") -> Spans:
    return [word.span() for word in re.finditer(r"\S+", text) if part in word[0]]


def _words() -> _Landmarks:
    return _Landmarks(_word_spans, [_cut("at", cutting.WORD)])


def _around(mark: str) -> list[_Landmarks]:
    """The cuts at a delimiter: the fields between, the text on either side, the words with it."""
    occurrences = cache(partial(library.delimiter_spans, delimiter=mark))

    def fields(text: str) -> Spans:
        edges = [0, *(edge for span in occurrences(text) for edge in span), len(text)]
        return list(zip(edges[::2], edges[1::2], strict=True))

    sides = [_cut("after", cutting.AFTER, mark), _cut("before", cutting.BEFORE, mark)]
    landmarks = [
        _Landmarks(fields, [_cut("at", cutting.FIELD, mark)], mark),
        _Landmarks(occurrences, sides, mark),
    ]
    if len(mark) == 1 and not mark.isspace():
        words = _cut("at", cutting.WORD_WITH, mark)
        landmarks.append(_Landmarks(partial(_word_spans, part=mark), [words], mark))
    return landmarks


def _delimiters(texts: Sequence[str]) -> list[str]:
    """The commonest punctuation and white space, alone and in short runs."""
    counts: Counter[str] = Counter()
    for text in texts:
        inside = library.kind_marks(text, "letters or digits")
        marks = [char for char, is_inside in zip(text, inside, strict=True) if not is_inside]
        groups = [run for run in re.findall(r"[\W_]{2,4}", text) if set(run) <= set(marks)]
        counts.update(dict.fromkeys(marks + groups, 1))
    return sorted(counts, key=lambda mark: (len(mark) > 1, -counts[mark]))[:_MAX_DELIMITERS]


def _labels(columns: Sequence[Sequence[str]]) -> list[str]:
    """Words that serve as delimiters: those in most rows of a column, and keys such as `id=`."""
    labels = []
    for texts in columns:
        counts: Counter[str] = Counter()
        for text in filter(None, texts):
            found = re.findall(r"[^\W\d_]{1,20}[\W_]{1,4}", text)
            found += re.findall(r"[\W_]{1,4}[^\W\d_]{1,20}", text)
            counts.update(dict.fromkeys(found + re.findall(r"[^\W\d_]{1,20}", text), 1))
        for label, count in counts.items():
            is_key = label.rstrip("\"' ").endswith(("=", ":")) and 2 * count > len(texts)
            labels += [label] * (is_key or count >= max(2, len(texts) - 1))
    return sorted(dict.fromkeys(labels), key=mark_bits)[:_MAX_LABELS]
