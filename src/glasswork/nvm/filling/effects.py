"""What a function does to a row's text: which letters change case, and which pieces overlap.

The function is relied on only for the effects that it has on some typed row too.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, combinations, pairwise
from operator import add

from glasswork.nvm.language.library.text import delimiter_spans, run_spans
from glasswork.nvm.synthesis.text.shapes import marks_of
from glasswork.nvm.synthesis.text.steps import branches, parts_of
from glasswork.nvm.synthesis.text.support import cases
from glasswork.nvm.terms.operations import cutting, editing, strings
from glasswork.nvm.terms.operations.forms import MAP
from glasswork.nvm.terms.rows import Rows, over
from glasswork.nvm.terms.term import Call, Constant, Term, is_call

_Having = Iterator[tuple[str, Sequence[int]]]
"""Effects, each with the rows that have it. A run saves their names, so those stay as they are."""
_OVERLAP = "takes two pieces that overlap"
_THROUGHOUT = {strings.UPPER: "raises a letter", strings.LOWER: "lowers a capital"}
_CASES = (*_THROUGHOUT, strings.TITLE, strings.CAPITALIZE, strings.SWAP_CASE, editing.HEADLINE)
_PLACES = {"a": "a small letter", "A": "a capital", "9": "a digit", " ": "a space"}
_PLACES |= dict.fromkeys("'’", "an apostrophe")
_PARTS = (cutting.WORD, cutting.FIELD, cutting.RUN, cutting.WORD_WITH)
_STARTS = [cutting.INITIAL, cutting.LEFT, cutting.WITHOUT_RIGHT, cutting.BEFORE]
_STARTS += [cutting.THROUGH_RUN, cutting.BEFORE_RUN]
_ENDS = (cutting.RIGHT, cutting.WITHOUT_LEFT, cutting.AFTER, cutting.FROM_RUN, cutting.AFTER_RUN)
_CUTS = (*_PARTS, *_STARTS, *_ENDS, cutting.MIDDLE, strings.STRIP)


def effects_of(term: Term, rows: Rows, but: Collection[str] = ()) -> dict[str, list[int]]:
    """The rows that have each effect in the branch that they take, `but` for some effects."""
    found: dict[str, list[int]] = defaultdict(list)
    taken: Sequence[int] = ()
    for case, (_, text) in enumerate(branches(term)):
        pieces = [*dict.fromkeys(parts_of(text))]
        own = [each for piece in pieces for each in _changes_of_case(piece, rows, but)]
        own += _overlaps(pieces, rows) if _OVERLAP not in but else ()
        for effect, having in (each for each in own if each[1] and each[0] not in but):
            taken = taken or cases(term, rows)
            found[effect] += (k for k in having if taken[k] == case)
    return {effect: having for effect, having in found.items() if having}


def _changes_of_case(piece: Term, rows: Rows, but: Collection[str]) -> _Having:
    """Where letters are not all treated alike, a change is told by what stands before it."""
    if is_call(piece, editing.JOINED) and is_call(loop := _first(piece), MAP):
        assert isinstance(loop, Call)
        if is_call(loop.arguments[2], *_CASES):
            lists = (rows.values(each) for each in (loop.arguments[1], loop))
            yield from _by_place(*(over(" ".join, each) for each in lists))
    elif isinstance(piece, Call) and piece.primitive in _CASES:
        before, after = rows.values(_first(piece)), rows.values(piece)
        if not (effect := _THROUGHOUT.get(piece.primitive)):
            yield from _by_place(before, after)
        elif effect not in but:
            yield effect, [k for k in range(rows.count) if before[k] != after[k]]


def _by_place(before: Sequence[str | None], after: Sequence[str | None]) -> _Having:
    found: dict[tuple[str, str], list[int]] = defaultdict(list)
    for k, marks in enumerate(zip(_marks(before), _marks(after), strict=True)):
        found[marks].append(k)
    for marks, having in found.items():
        yield from ((effect, having) for effect in _changes(*marks))


def _marks(texts: Sequence[str | None]) -> list[str]:
    """Those of each text. One long text is translated much faster than many short ones."""
    marks = marks_of("".join(filter(None, texts)))
    edges = accumulate((len(text or "") for text in texts), initial=0)
    return [marks[start:end] for start, end in pairwise(edges)]


@lru_cache(maxsize=10_000)
def _changes(old: str, new: str) -> list[str]:
    """The changes between the marks of two texts. A ligature such as "ﬁ" may become two letters."""
    if len(old) != len(new):
        return ["turns one letter into two"]
    found = set()
    for k in (k for k in range(len(old)) if old[k] != new[k]):
        place = f"after {_PLACES.get(old[k - 1], 'punctuation')}" if k else "at the start"
        found.add(f"{'raises a letter' if new[k] == 'A' else 'lowers a capital'} {place}")
    return sorted(found)


def _overlaps(pieces: Sequence[Term], rows: Rows) -> _Having:
    """The rows in which two pieces that are cut out of one text share a character of it."""
    for first, second in combinations(map(_chain, pieces), 2):
        if shared := next((each for each in first if each in second), None):
            a, b = first[: first.index(shared)], second[: second.index(shared)]
            if a and b and not _are_apart(a[-1], b[-1]):
                spans = enumerate(zip(_spans(a, rows), _spans(b, rows), strict=True))
                having = [k for k, (x, y) in spans if x and y and x[0] < y[1] and y[0] < x[1]]
                yield _OVERLAP, having


def _chain(piece: Term) -> list[Term]:
    """A piece in its own letter case, the text that it is cut from, and so on."""
    if is_call(piece, *_CASES):
        return _chain(_first(piece))
    return [piece, *_chain(_first(piece))] if is_call(piece, *_CUTS) else [piece]


def _are_apart(a: Term, b: Term) -> bool:
    """Whether two cuts take unlike parts of the same kind, and count them from the same end."""
    match a, b:
        case Call(p, (*x, Constant(int(m)))), Call(q, (*y, Constant(int(n)))):
            return p is q and p in _PARTS and x == y and (m < 0) == (n < 0)
    return False


def _spans(cuts: Sequence[Term], rows: Rows) -> list[tuple[int, int] | None]:
    """Where the first of a chain of cuts lies in the text that the last is given."""
    starts = [0] * rows.count
    for cut in (each for each in cuts if not is_call(each, *_STARTS)):
        starts = [*map(add, starts, _starts(cut, rows))]
    pairs = zip(starts, rows.values(cuts[0]), strict=True)
    return [(start, start + len(piece)) if piece else None for start, piece in pairs]


def _starts(cut: Term, rows: Rows) -> Sequence[int]:
    """Where each piece starts in the text that it is cut from."""
    assert isinstance(cut, Call)
    texts, *others = map(rows.values, cut.arguments)
    if cut.primitive is cutting.MIDDLE:
        return [start or 0 for start in others[0]]
    pairs = zip(texts, rows.values(cut), strict=True)
    if cut.primitive in _ENDS:
        return [len(text) - len(piece) if piece else 0 for text, piece in pairs]
    starts = []
    for k, (text, piece) in enumerate(pairs):
        start = text.find(piece) if piece else 0
        if piece and others and start != text.rfind(piece):
            *landmark, index = (each[k] for each in others)
            start = _part_starts(cut, text, *landmark)[index]
        starts.append(start)
    return starts


def _part_starts(cut: Call, text: str, landmark: str = "") -> list[int]:
    """Where each of the words, fields or runs starts among which a cut chooses."""
    if cut.primitive is cutting.RUN:
        return [start for start, _ in run_spans(text, landmark)]
    if cut.primitive is cutting.FIELD:
        return [0, *(end for _, end in delimiter_spans(text, landmark))]
    return [word.start() for word in re.finditer(r"\S+", text) if landmark in word[0]]


def _first(term: Term) -> Term:
    assert isinstance(term, Call)
    return term.arguments[0]
