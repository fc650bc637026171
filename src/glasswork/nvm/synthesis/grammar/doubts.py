"""What a grammar decides although no example does: what happens where two words first meet.

The probes are examples with one word swapped for another that is used much like it. If there are
few examples, they also have one example in place of another's value.
"""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise, product
from typing import NamedTuple

from glasswork.nvm.examples.pairs import Word
from glasswork.nvm.machine.symbols import integer
from glasswork.nvm.synthesis.grammar.search import FEW, Grammar, Search
from glasswork.nvm.synthesis.grammar.syntax import SLOT, Shape

_EDGE = "\0"  # What comes before an input's first word, and after its last.
_ALIKE, _MOST_SWAPS, _MOST_WORDS = 0.7, 1_000, 60
_CHANCE = 7  # A pair that is expected this often is absent by chance in one sample of 1,000.


class Doubt(NamedTuple):
    """A reason, an input that would settle it, and any grammar that fits and answers otherwise."""

    reason: str
    probe: Word
    rival: Grammar | None = None


def doubt_about(grammar: Grammar, search: Search) -> Doubt | None:
    """The first doubt on the shortest probes, if there is any."""
    values, inputs = search.semantics.lexicon, [given for given, _ in search.pairs]
    counts = Counter(chain.from_iterable(pairwise((_EDGE, *given, _EDGE)) for given in inputs))
    everywhere = set(inputs[0]).intersection(*inputs)
    enclosing = (s.items for s in grammar.syntax.shapes if SLOT in s.items[1:-1] and not s.is_open)
    fixed, words = everywhere.union([_EDGE], *enclosing), Counter[str]()  # No swap suits a bracket.
    for (word, _), count in counts.items():
        if word not in fixed and integer(word) is None:
            words[word] += count
    alike = _alike([word for word, _ in words.most_common(_MOST_WORDS)], counts)
    sample, swapped = [inputs[k] for k in search.sample], list[Word]()
    for given, k, other in islice(_swaps(sample, alike), _MOST_SWAPS):
        swapped.append(probe := (*given[:k], other, *given[k + 1 :]))
        for start in range(max(k - 1, 0), min(k + 1, len(probe) - 1)):
            a, b = pair = probe[start], probe[start + 1]
            expected = counts[given[start], given[start + 1]] * words[other] / words[given[k]]
            if pair not in counts and expected >= _CHANCE and words.keys() >= {a, b}:
                return Doubt(f"no example has {a} followed by {b}", probe)
    nested = _nestings(sample, values) if len(inputs) < FEW and not everywhere else ()
    probes = {*swapped, *islice(nested, _MOST_SWAPS)}
    return _open_priority(grammar, search, sorted(probes, key=lambda p: (len(p), p)))


def _alike(words: Sequence[str], neighbours: Iterable[tuple[str, str]]) -> Mapping[str, list[str]]:
    """For each word, the others that have nearly the same words before and after them."""
    contexts = {word: set[tuple[int, str]]() for word in words}
    for pair, side in product(neighbours, (0, 1)):
        neighbour = pair[1 - side] if integer(pair[1 - side]) is None else SLOT  # Any number.
        contexts.get(pair[side], set()).add((side, neighbour))
    return {
        word: [
            other
            for other, theirs in contexts.items()
            if other != word and len(own & theirs) >= _ALIKE * len(own | theirs)
        ]
        for word, own in contexts.items()
    }


def _swaps(
    inputs: Sequence[Word], alike: Mapping[str, list[str]]
) -> Iterator[tuple[Word, int, str]]:
    """An input, a place in it, and a word that could stand there."""
    for given in inputs:
        for k, word in enumerate(given):
            yield from ((given, k, other) for other in alike.get(word, ()))


def _nestings(inputs: Sequence[Word], values: Container[str]) -> Iterator[Word]:
    for outer, inner in product(inputs, repeat=2):
        if len(outer) > 1 and len(inner) > 1 and outer[-1] in values:
            yield (*outer[:-1], *inner)


def _open_priority(grammar: Grammar, search: Search, probes: Sequence[Word]) -> Doubt | None:
    """A probe on which two shapes compete, where another order of them fits the examples too."""
    syntax, semantics = grammar.syntax, search.semantics
    rivals: dict[Shape, list[Grammar]] = {}
    for probe in probes:
        parse = syntax.parse(probe)
        value = semantics.evaluate(parse, grammar.meanings) if parse.rest == (SLOT,) else None
        for shape in dict.fromkeys(parse.contested) if value else ():
            if shape not in rivals:
                moved = (grammar._replace(syntax=each) for each in syntax.moving(shape))
                rivals[shape] = [each for each in moved if search.fits(each, search.sample)]
            for rival in list(rivals[shape]):
                other = rival.syntax.parse(probe)
                if other.rest == parse.rest and semantics.evaluate(other, rival.meanings) != value:
                    if search.fits(rival, range(len(search.pairs))):
                        return Doubt(_unordered(parse.contested), probe, rival)
                    rivals[shape].remove(rival)
    return None


def _unordered(shapes: Sequence[Shape]) -> str:
    words = [*dict.fromkeys(" ".join(filter(None, shape.items)) or "a pair" for shape in shapes)]
    return f"no example shows how {' and '.join(words)} group{'s' * (len(words) == 1)}"
