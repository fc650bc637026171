"""Pieces that change a region's text: letter case, padding, replacements and repeated parts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product, takewhile

from glasswork.nvm.synthesis.text.steps import PART, Piece, Step, composed, step
from glasswork.nvm.terms.operations import cutting, editing, sequences, strings
from glasswork.nvm.terms.operations.editing import JOINED, SUBSTITUTE
from glasswork.nvm.terms.operations.forms import MAP
from glasswork.nvm.terms.term import call

_CASES = [*map(step, (strings.UPPER, strings.LOWER, strings.TITLE, strings.CAPITALIZE))]
_SMALL_WORDS = "a an and as at but by for in nor of on or the to"
_HEADLINES = [  # Style guides differ on the longer ones.
    step(editing.HEADLINE, _SMALL_WORDS),
    step(editing.HEADLINE, f"{_SMALL_WORDS} from into off onto over per so up upon via with yet"),
]
_RARE_CASES = [*_HEADLINES, step(strings.SWAP_CASE).dearer(2)]
_MAX_SOURCES, _MAX_PADDED, _MAX_SEPARATOR = 12, 60, 8
_SAME = Step(lambda word: word, lambda term: term, 0)
_REVERSED, _SORTED = step(sequences.REVERSE).dearer(2), step(sequences.SORT).dearer(4)
_LENGTH = composed(step(sequences.LENGTH), step(strings.WRITE).dearer(6))
_TOKEN = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)


def in_any_case(pieces: Iterable[Piece], outputs: Sequence[str]) -> Iterator[Piece]:
    """The pieces that occur in some output, as they are or in another letter case."""
    folded = [output.casefold() for output in outputs]
    for piece in pieces:
        pairs = zip(piece.values, folded, strict=True)
        if any(text and text.casefold() in output for text, output in pairs):
            yield piece
            if any(text and text.lower() != text.upper() for text in piece.values):
                changed = map(piece.then, _CASES + _RARE_CASES * (len(piece.chain) < 3))
                yield from (other for other in changed if other.values != piece.values)


def edits(
    regions: Sequence[Piece], delimiters: Sequence[str], outputs: Sequence[str]
) -> Iterator[Piece]:
    """The edits of the cheapest regions that the outputs suggest."""
    paddings = list(_paddings(outputs))
    for region in regions[:_MAX_PADDED]:
        yield from (p for p in map(region.then, paddings) if p.values != region.values)
    long = (r for r in regions if any(text and len(text) > 2 for text in r.values))
    for region in islice(long, _MAX_SOURCES):
        yield from _replacements(region, delimiters, outputs)
        yield from _repeats(region, delimiters, outputs)
        if len(region.chain) == 1:
            yield from (region.then(_REVERSED), region.then(_LENGTH))
            yield from map(region.then, _rewordings(region, outputs))


def _paddings(outputs: Sequence[str]) -> Iterator[Step]:
    zeros = {len(run) for output in outputs for run in re.findall(r"(?<!\d)0\d+", output)}
    zeros |= {len(output) for output in outputs if output.startswith("0")}
    for width in sorted(zeros):
        yield step(editing.PAD_ZEROS, width)
    for output in dict.fromkeys(filter(None, outputs)):
        for pad, fill in ((editing.PAD_LEFT, output[0]), (editing.PAD_RIGHT, output[-1])):
            if not fill.isalnum() or (pad, fill) == (editing.PAD_RIGHT, "0"):
                yield step(pad, len(output), fill)


def _replacements(
    region: Piece, delimiters: Sequence[str], outputs: Sequence[str]
) -> Iterator[Piece]:
    """One delimiter replaced or removed throughout, and then perhaps a second by the same."""
    old = [mark for mark in delimiters if any(text and mark in text for text in region.values)]
    marks = (mark for output in outputs for mark in re.findall(r"[\W_]{1,3}", output))
    for first, new in product(old, ["", *islice(dict.fromkeys(marks), 6)]):
        if first != new:
            once = region.then(step(SUBSTITUTE, first, new))
            yield once
            if len(region.chain) == 1:
                others = (mark for mark in old if mark > first and mark != new)
                yield from (once.then(step(SUBSTITUTE, mark, new)) for mark in others)


def _rewordings(column: Piece, outputs: Sequence[str]) -> Iterator[Step]:
    """The replacement of what lies between the words that an input and its output share."""
    for text, output in dict.fromkeys(zip(column.values, outputs, strict=True)):
        old, new = _TOKEN.findall(text or ""), _TOKEN.findall(output)
        for _ in ("start", "end"):
            shared = sum(takewhile(bool, map(str.__eq__, old, new)))
            old, new = old[shared:][::-1], new[shared:][::-1]
        if 0 < len(old) <= 3 and len(new) <= 3:
            yield step(SUBSTITUTE, "".join(old), "".join(new))


def _repeats(region: Piece, delimiters: Sequence[str], outputs: Sequence[str]) -> Iterator[Piece]:
    """The same steps on each word or field, joined by what stands between them in an output."""
    marks = [mark for mark in delimiters if any(text and mark in text for text in region.values)]
    listings = [step(strings.WORDS), *(step(editing.FIELDS, mark) for mark in marks)]
    listings += [step(editing.RUNS, kind) for kind in cutting.KIND_BITS]
    bodies = [_SAME, step(cutting.INITIAL), step(strings.STRIP), step(editing.STRIP_ZEROS)]
    bodies += [
        step(primitive, n) for primitive in (cutting.LEFT, editing.PAD_ZEROS) for n in (2, 3)
    ]
    bodies.append(step(strings.CAPITALIZE))
    if len(region.chain) == 1:
        listings += [step(editing.CHUNKS, n) for n in (2, 3, 4)]
        listings += [composed(s, order) for s in listings for order in (_REVERSED, _SORTED)]
        listings.append(step(strings.CHARACTERS).dearer(3))
        bodies += [step(cutting.FIELD, m, k).dearer(3) for m, k in product(marks[:6], (0, -1))]
    seen = set()
    for listing in listings:
        lists = listing.over(region.values)
        key = tuple(words and tuple(words) for words in lists if words)
        if key in seen or not any(len(words) > 1 for words in key):
            continue
        seen.add(key)
        if len(region.chain) == 1:
            yield region.then(composed(listing, _LENGTH))
        for body in bodies:
            for separator in _separators(lists, body, outputs):
                yield region.then(_joined(listing, body, separator))


def _separators(lists: Sequence[list[str] | None], body: Step, outputs: Sequence[str]) -> list[str]:
    """What stands between the first two items in the outputs, in any letter case."""
    found = []
    for words, output in zip(lists, outputs, strict=True):
        if words and len(words) > 1 and all(items := body.over(words[:2])):
            first, second, folded = items[0].lower(), items[1].lower(), output.lower()
            if (start := folded.find(first)) >= 0:
                start += len(first)
                if 0 <= (end := folded.find(second, start)) <= start + _MAX_SEPARATOR:
                    found.append(output[start:end])
    return list(dict.fromkeys(found))


def _joined(listing: Step, body: Step, separator: str) -> Step:
    joining = step(JOINED, separator)
    if body is _SAME:
        return composed(listing, joining)
    each = Step(
        lambda parts: [*map(body.apply, parts)],
        lambda parts: call(MAP, PART, parts, body.build(PART)),
        MAP.bits + body.bits,
    )
    return composed(listing, each, joining)
