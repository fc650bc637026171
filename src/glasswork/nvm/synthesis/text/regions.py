"""Substrings of the columns, found by cutting them again and again.

Terms with the same values on the examples make one region, and only the cheapest is cut further.
Regions are expanded in order of their price, and of how much of the outputs they start or end with.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import nlargest, nsmallest
from operator import attrgetter

from glasswork.nvm.language.library.text import without_accents
from glasswork.nvm.synthesis.text.cuts import Cuts
from glasswork.nvm.synthesis.text.steps import Piece, Values, step
from glasswork.nvm.terms.operations.editing import ONLY, UNACCENTED

_ROUNDS = ((30, 25), (0, 30), (0, 10))  # How many cheap and how many promising regions are cut.
_CHEAP_BITS, _STEP_BITS = 15.0, 11.0
_IDLE_BITS = 2  # For a cut that no example shows any need for.
_MAX_EQUIVALENTS, _MAX_WORK = 10, 1_000_000
_CHARACTERS = 100  # So many count as much work as one more text.
_DIGITS = step(ONLY, "digits")


class Regions:
    """The regions of the examples.

    `equivalents` has the cheapest observationally equivalent pieces. `work` counts the cuts made.
    Without `cutting`, the columns are the only regions.
    """

    def __init__(self, columns: Sequence[Piece], outputs: Sequence[str], cutting: bool) -> None:
        self.equivalents: dict[Values, list[Piece]] = defaultdict(list)
        self.work = 0
        self._outputs = [output.casefold() for output in outputs]
        self._overlap = cache(self._longest_overlap)
        self._done: set[Values] = set()
        self.cuts = Cuts([column.values for column in columns])
        roots = [*columns, *(clean for column in columns for clean in _cleaned(column, outputs))]
        for root in roots:
            self.equivalents[root.values].append(root)
        if cutting:
            self._explore(roots)

    def _explore(self, roots: Sequence[Piece]) -> None:
        bits = min(root.bits for root in roots)
        for root in roots:
            self._cut(root, float("inf"))
        for cheap, promising in _ROUNDS:
            waiting = [each[0] for v, each in self.equivalents.items() if v not in self._done]
            for region in nlargest(promising, waiting, key=self._priority):
                self._cut(region, _STEP_BITS)
            for region in nsmallest(cheap, waiting, key=attrgetter("bits")):
                self._cut(region, _CHEAP_BITS + bits - region.bits)

    def cheapest_first(self) -> list[Piece]:
        """The cheapest term of each region."""
        return sorted((each[0] for each in self.equivalents.values()), key=attrgetter("bits"))

    def _cut(self, region: Piece, most_bits: float) -> None:
        if region.values in self._done or (self.work > _MAX_WORK and len(region.chain) > 1):
            return
        size = len(region.values) + sum(map(len, filter(None, region.values))) // _CHARACTERS
        self._done.add(region.values)
        for cut, values in self.cuts.of(region.values, most_bits):
            self.work += size
            if not any(values) or (values == region.values and len(region.chain) > 1):
                continue
            if values == region.values:
                cut = cut.dearer(_IDLE_BITS)
            equivalents, bits = self.equivalents[values], region.bits + cut.bits
            if len(equivalents) < _MAX_EQUIVALENTS or bits < equivalents[-1].bits:
                equivalents.append(Piece((*region.chain, cut), bits, values))
                equivalents.sort(key=attrgetter("bits"))
                del equivalents[_MAX_EQUIVALENTS:]

    def _priority(self, region: Piece) -> float:
        """About the bits that a further cut could save over literals."""
        overlaps = [self._overlap(k, text) for k, text in enumerate(region.values) if text]
        if all(whole for _, whole in overlaps):
            return -region.bits
        shared = sum(min(length, 6) + 0.1 * length for length, _ in overlaps)
        return 4 * shared / len(region.values) - region.bits

    def _longest_overlap(self, example: int, text: str) -> tuple[int, bool]:
        """The length of the longest start or end of a text in the output, and if that is all."""
        output, text = self._outputs[example], text.casefold()
        if text in output:
            return len(text), True
        length = 0
        while text[: length + 1] in output or text[-length - 1 :] in output:
            length += 1
        return length, False


def _cleaned(column: Piece, outputs: Sequence[str]) -> Iterator[Piece]:
    """A column without accents, or only its digits or letters, if the outputs suggest that."""
    plain, digits = column.then(step(UNACCENTED)), column.then(_DIGITS)
    if plain.values != column.values and all(without_accents(text) == text for text in outputs):
        yield plain
    both = zip(digits.values, _DIGITS.over(outputs), strict=True)
    if all(own and own[-4:] in wanted for own, wanted in both) and any(
        own not in text for own, text in zip(digits.values, column.values, strict=True)
    ):
        yield digits
    for kind in ("letters or digits", "letters"):
        kept = column.then(step(ONLY, kind))
        pairs = list(zip(kept.values, column.values, outputs, strict=True))
        if all(own and own.lower() in wanted.lower() for own, _, wanted in pairs) and any(
            own not in text for own, text, _ in pairs
        ):
            yield kept
