"""How far to trust a fit: by the bits that it saves, and by whether its close rivals agree with it.

Rivals are compared on inputs like the examples: their symbols drawn afresh, shuffled or spliced, at
their lengths. A rival's weight halves with every bit that it is longer.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from random import Random

from glasswork.core.errors import GlassworkError
from glasswork.nvm.compiler.execution import Executor
from glasswork.nvm.examples.pairs import Word
from glasswork.nvm.results.evidence import Question, Verdict
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import Request

ENOUGH_BITS = 12
"""A difference in size that is unlikely to be chance."""
OVERWHELMING = 10
"""A program this many times shorter than the outputs needs no further search."""
_BITS_PER_HALVING, _MOST_RIVALS, _CLOSE_BITS = 1, 12, 12
_MARGIN = 5  # With a quarter of its own size, what a program must save to be trusted.
_PROBES, _LONGEST_PROBE, _MOST_UNLABELLED = 48, 30, 500
_MOST_DOUBT = 0.05  # The rivals' share of the weight where they disagree, on the average probe.


def listing_bits(request: Request) -> float:
    """The bits that it takes to list the outputs, for someone who has the inputs."""
    if request.style.plain and not request.style.text:
        return sum(3.0 * len(repr(result)) for _, (result,) in request.pairs)
    outputs = Counter(map(itemgetter(1), request.pairs))
    total = len(request.pairs)
    if 1 < len(outputs) <= total / 4:
        return sum(count * math.log2(total / count) for count in outputs.values())
    pairs = [("".join(a), b[0]) for a, b in request.pairs] if request.style.text else request.pairs
    alphabet = math.log2(max(len({s for pair in pairs for side in pair for s in side}), 2))
    bits = total * math.log2(len({len(wanted) for _, wanted in pairs}))
    for given, wanted in pairs:
        seen = set(given)
        copied = min(math.log2(len(seen) + 1), alphabet)
        bits += sum(copied if symbol in seen else alphabet for symbol in wanted)
    return bits


def judge(
    fits: Sequence[Found], request: Request, out_of_time: bool = False
) -> tuple[Verdict, Question | None]:
    """The verdict on the first of some fits, which come cheapest first, and an open question."""
    best = fits[0]
    close = [each for each in fits[1:] if each.cost <= best.cost + _CLOSE_BITS]
    rivals = [*{each.program: each for each in close if each.program != best.program}.values()]
    rivals = rivals[:_MOST_RIVALS]
    doubts = _doubts(best, rivals, request)
    doubt = sum(share for share, _ in doubts) / max(len(doubts), 1)
    asked = [(share, question) for share, question in doubts if question]
    question = (
        min(asked, key=lambda pair: (-round(pair[0], 2), len(pair[1].input)))[1] if asked else None
    )

    listing = listing_bits(request)
    sizes = f"it takes {best.cost:,.0f} bits, and listing the outputs takes {listing:,.0f}"
    against, parted = [], f"{len(asked)} of {len(doubts)} inputs like the examples"
    if listing - best.cost < _MARGIN + best.cost / 4:
        against.append(f"it may only memorise the examples, as {sizes}")
    if doubt > _MOST_DOUBT:
        against.append(f"it has no result, or a close rival has another, on {parted}")
    if out_of_time and listing < OVERWHELMING * best.cost:
        against.append("time ran out while a shorter program might still have been found")
    if best.doubt:
        against.append(best.doubt)
    if against:
        return Verdict("low", against, best.cost, listing), question
    rivalry = "no rival nearly as short was found"
    if rivals:
        rivalry = (
            f"close rivals differ on only {parted}" if asked else "its close rivals agree with it"
        )
    return Verdict("high", [sizes, rivalry], best.cost, listing), question


def probes(request: Request) -> list[Word]:
    """Inputs like the examples' own, but none of those."""
    if request.style.plain and not request.style.text:
        return []
    known = {given for given, _ in request.pairs}
    if request.style.text and not request.unlabelled:
        from glasswork.nvm.synthesis.text.variations import variations

        return variations([given for given, _ in request.pairs])
    if request.unlabelled:
        stride = 1 + len(request.unlabelled) // _MOST_UNLABELLED
        return [word for word in dict.fromkeys(request.unlabelled[::stride]) if word not in known]
    inputs = [given for given, _ in request.pairs if given]
    inputs = [word for word in inputs if len(word) <= _LONGEST_PROBE] or inputs[:1]
    drawn = islice(_variations(inputs, Random(0)), 4 * _PROBES) if inputs else ()
    return [word for word in dict.fromkeys(drawn) if word not in known][:_PROBES]


def _variations(inputs: Sequence[Word], rng: Random) -> Iterator[Word]:
    symbols = [symbol for word in inputs for symbol in word]
    while True:
        word, other = rng.choice(inputs), rng.choice(inputs)
        place = rng.randrange(len(word))
        yield tuple(rng.sample(word, len(word)))
        yield (*word[:place], rng.choice(symbols), *word[place + 1 :])
        yield word[:place] + other[place:]
        yield tuple(rng.choices(symbols, k=len(word)))


def _doubts(
    best: Found, rivals: Sequence[Found], request: Request
) -> list[tuple[float, Question | None]]:
    """For each probe, the share of the weight against the best program's answer."""
    own, others = Executor(best.program), [Executor(rival.program) for rival in rivals]
    weights = [2 ** ((best.cost - rival.cost) / _BITS_PER_HALVING) for rival in rivals]
    doubts: list[tuple[float, Question | None]] = []
    for word in probes(request) if rivals or request.unlabelled else ():
        answer, answers = _answer(own, word), [_answer(other, word) for other in others]
        against = [k for k, other in enumerate(answers) if other not in (None, answer)]
        if against:
            share = sum(weights[k] for k in against) / (1 + sum(weights))
            rival = str(rivals[against[0]].program)
            question = Question.of(request.style, word, answer, answers[against[0]], rival)
            doubts.append((share, question))
        elif answer is None and request.unlabelled:  # A made-up input may just be ill-formed.
            doubts.append((1, Question.of(request.style, word, None)))
        elif answer is not None:
            doubts.append((0, None))
    return doubts


def _answer(executor: Executor, word: Word) -> Word | None:
    executor.max_ticks = 100_000 + 1_000 * len(word) ** 2
    try:
        return tuple(executor.output(word))
    except GlassworkError:
        return None
