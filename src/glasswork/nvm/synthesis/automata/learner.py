"""The learner named "merging": finite automata by evidence-driven state merging.

It applies where the outputs are a few fixed answers (a Moore machine), or where each input symbol
gives one output symbol (a Mealy machine). Merging can fit any labels at all, so the first attempt
leaves out the longest quarter of the examples. An automaton that needs those too is doubted, and
counts only if it is about as short as the list of its labels, or if the first one came close.
"""

import math
from collections import Counter
from collections.abc import Generator, Iterator
from itertools import pairwise, starmap
from random import Random

import attrs

from glasswork.nvm.examples.pairs import Pair
from glasswork.nvm.language.program import PythonProgram
from glasswork.nvm.results.automata.automaton import Automaton
from glasswork.nvm.results.automata.source import source_of
from glasswork.nvm.synthesis.automata.blue_fringe import Merger, Moves
from glasswork.nvm.synthesis.automata.climbing import climbed
from glasswork.nvm.synthesis.automata.sample import Sample
from glasswork.nvm.synthesis.found import MISS_BITS, Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.synthesis.sequences import on_sequences
from glasswork.nvm.terms.library import Library

MOST_STATES, MOST_TRANSITIONS = 1_000, 50_000
_NOISES = (0.02, 0.06, 0.15)  # The shares of wrong labels that are tried where none fits.
_SLACK = 16  # Bits by which a fit may be longer than its labels.
_SPARE = 1.1  # Merging may pass the limit on states by this factor, as some prove equivalent.
_RARE, _DEFERENCE = 0.05, 1.5  # Rare symbols for each example; seconds of others' work.
_NEARLY = 0.005  # Of the examples that were left out.
_CLOSE = 0.2  # An automaton comes close if it misses this share of what guessing would.


@on_sequences
def learn(request: Request) -> Iterator[Found | Work]:
    """Yield ever better automata, and stop at one that is far shorter than the examples.

    Args:
        request: The examples, of which `request.errors` may be wrong.

    Raises:
        GaveUp: If the examples are not of an automaton's form, or no automaton fits them.
    """
    sample, rng = _sample(request), Random(request.seed)
    held_out = len(request.pairs) // 4
    early, merger = sample.first(len(request.pairs) - held_out), Merger()
    listing = sample.listing_bits()
    most = min(MOST_STATES, MOST_TRANSITIONS // sample.width)
    allowed = request.errors / sample.counts.total()
    doubt = "no automaton was found without the longest quarter of the examples"
    longest, least, least_fit = listing + _SLACK, math.inf, math.inf
    settled = 0  # The states of a first attempt that is nearly right, and one to spare.
    attempts = [(early, allowed, False), *((sample, *each) for each in _attempts(allowed, sample))]
    for part, noise, perturbed in attempts:
        limit = _affordable(min(listing + _SLACK, least_fit), most)
        moves = yield from _moves(merger, part, noise, limit, rng if perturbed else None)
        if moves is None:
            continue
        automaton, misses = sample.labelled(moves)
        bits, fits = automaton.bits(), len(misses) <= request.errors
        if part is early:
            late = sum(k >= len(early.words) for k in misses)
            doubt = "" if fits else _doubt(late, held_out)
            if late < _CLOSE * held_out * sample.guessing_error() - 2:
                longest = math.inf
            if late <= _NEARLY * held_out:
                settled = len(automaton.moves) + 1
        elif fits and len(automaton.moves) <= settled:
            doubt = ""  # The longest examples only mended a few rare transitions.
        cost = bits + MISS_BITS * len(misses)
        if len(automaton.moves) <= most and bits <= longest:
            if cost < (least_fit if fits else least):
                program = PythonProgram(source_of(automaton))
                found = Found(program, bits + _frame_bits(automaton), misses, doubt=doubt)
                is_table = fits and sample.mealy and len(automaton.moves) == 1
                yield from _as_table(found, request) if is_table else [found]
            least, least_fit = min(least, cost), min(least_fit, cost if fits else math.inf)
            if fits and cost == least and bits < listing / (4 if doubt else 2):
                return
        if not (part is early and settled):  # Otherwise the next attempt is likely to fit.
            yield Work(2e-4 + 2e-7 * sample.length)
    if least_fit == math.inf:
        raise GaveUp(
            f"no automaton of up to {most:,} states both fits the examples and is shorter than a "
            "list of their outputs"
        )


def _frame_bits(automaton: Automaton) -> float:
    """The price of all but its tables: a loop that looks up a state, and the symbols in it."""
    written = {symbol for output in automaton.outputs for symbol in output}
    library = Library().with_alphabet(written.union(automaton.symbols))
    symbols = sum(map(library.constant_bits, (*automaton.symbols, *written)))
    return library.source_bits("STATES[state][symbol]") + symbols


def _as_table(found: Found, request: Request) -> Iterator[Found | Work]:
    """An automaton of one state is a table of symbols, so a formula gets time to replace it.

    The symbols that only one example has tell how often a new input will lack an entry (Good 1953).
    """
    counts = Counter(symbol for given, _ in request.pairs for symbol in set(given))
    if (rare := sum(count == 1 for count in counts.values())) > _RARE * len(request.pairs):
        doubt = f"it is a table, and {rare} of its {len(counts)} entries rest on one example each"
        found = attrs.evolve(found, doubt=doubt)
    yield attrs.evolve(found, cut=True)
    yield Work(_DEFERENCE)
    yield found


def _sample(request: Request) -> Sample:
    """The examples, for the kind of automaton that they allow."""
    pairs = request.pairs
    answers = len({wanted for _, wanted in pairs})
    if answers == 1:
        raise GaveUp("every output is the same")
    uneven = sum(len(given) != len(wanted) for given, wanted in pairs)
    kinds = [True] * (uneven <= request.errors) + [False] * (answers <= len(pairs) / 3)
    for mealy in kinds:
        if mealy and _contradictions(request) > 2 * request.errors + len(pairs) // 20:
            continue
        sample = Sample(pairs, mealy)
        if 0 < sample.width <= MOST_TRANSITIONS and 0 < len(sample.labels) <= MOST_STATES:
            return sample
    raise GaveUp(
        "the outputs are neither a few fixed answers, nor one symbol for each symbol of the input"
    )


def _contradictions(request: Request) -> int:
    """How many examples start like the one before in sorted order, but with other outputs."""

    def part_early(one: Pair, other: Pair) -> bool:
        for a, b, x, y in zip(*one, *other, strict=False):
            if a != x or b != y:
                return a == x
        return False

    return sum(starmap(part_early, pairwise(sorted(request.pairs))))


def _moves(
    merger: Merger, sample: Sample, noise: float, most: int, rng: Random | None
) -> Generator[Work, None, Moves | None]:
    """Merge, and then climb if labels are taken to be wrong."""
    moves = yield from merger.merged(sample, noise, most, rng)
    if moves and noise and not sample.mealy:
        moves = yield from climbed(sample, moves)
    return moves


def _attempts(allowed: float, sample: Sample) -> Iterator[tuple[float, bool]]:
    """The share of wrong labels to assume in each attempt, and whether to perturb the evidence."""
    noises = list(dict.fromkeys([allowed, 0.0, *_NOISES]))
    yield from ((noise, False) for noise in noises)
    for _ in range(max(2, min(20, 50_000 // sample.length))):
        yield from ((noise, True) for noise in noises[: 3 if allowed else 2])


def _affordable(bits: float, most: int) -> int:
    """The number of states beyond which merging is dropped: each costs at least its way in."""
    sizes = range(1, math.ceil(most * _SPARE) + 1)
    return max((n for n in sizes if n * math.log2(n) <= bits), default=1)


def _doubt(misses: int, held_out: int) -> str:
    return (
        "more examples may change it, as an automaton learned without the longest quarter of them "
        f"misses {misses:,} of those {held_out:,}"
    )
