"""The one judge of doubt: by the bits that a fit saves, and by whether its rivals agree with it.

A rival is another program that fits. Its weight halves with every 1.5 bits that it is longer.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from glasswork.nvm.examples.style import Side, Style
from glasswork.nvm.results.evidence import Question, Verdict
from glasswork.nvm.synthesis.found import Found, Gap, Rival
from glasswork.nvm.synthesis.learner import Request
from glasswork.nvm.synthesis.probes import probes, probes_between
from glasswork.nvm.terms.task import atoms

ENOUGH_BITS = 12
"""A difference in size that is unlikely to be chance."""
OVERWHELMING = 10
"""A program this many times shorter than the outputs needs no further search."""
_MOST_PROGRAMS, _MOST_RIVALS, _CLOSE_BITS = 8, 40, 12
_BITS_PER_HALVING, _MOST_LISTED, _MANY_PROBES = 1.5, 500, 400
_MARGIN, _SHORT_BITS, _RUN_BITS = 7, 32, 3
_OFTEN = 0.4  # A rival that differs on this share of the probes has its whole weight against.
_MOST_DOUBT = 0.11  # The share of all the weight that may be against a program that is trusted.
_MOST_DISSENT = 0.2  # The same for its answer to one input, such as a cell that is filled.
_MORE = "more examples are needed"


class _Dissent(NamedTuple):
    """A rival, its weight, and its answers where they differ, by the number of the probe."""

    rival: Rival
    weight: float
    answers: dict[int, Side]


def listing_bits(request: Request) -> float:
    """The bits that it takes to list the outputs, for someone who has the inputs."""
    pairs: Any = request.pairs
    outputs = Counter(map(repr if request.style.plain else tuple, map(itemgetter(1), pairs)))
    if 1 < len(outputs) <= len(pairs) / 4:
        return sum(count * math.log2(len(pairs) / count) for count in outputs.values())
    pairs = pairs[:: 1 + len(pairs) // _MOST_LISTED]  # The others are taken to be like these.
    if not request.style.symbols:
        pairs = [
            ([*atoms(given, words=False)], [*atoms(wanted, words=False)]) for given, wanted in pairs
        ]
    alphabet = math.log2(max(len({atom for pair in pairs for side in pair for atom in side}), 2))
    bits = len(pairs) * math.log2(len({len(wanted) for _, wanted in pairs}))
    for given, wanted in pairs:
        seen = set(given)
        copied = min(math.log2(len(seen) + 1), alphabet)
        runs = [
            (_atom_bits(a, copied if a in seen else 0, alphabet), len([*run]))
            for a, run in groupby(wanted)
        ]
        bits += sum(min(each * count, each + _RUN_BITS) for each, count in runs)
    return bits * len(request.pairs) / len(pairs)


def _atom_bits(atom: Any, copied: float, alphabet: float) -> float:
    digits = len(str(atom)) if isinstance(atom, int) or str(atom).isdecimal() else 0
    return copied or max(alphabet, 3.0 * digits - 1)


def saves_enough(bits: float, listing: float) -> bool:
    """Whether a program is so much shorter than the outputs that it cannot just memorise them."""
    return listing - bits >= _MARGIN + bits / 4 + min(
        max(bits - _SHORT_BITS, 0) / 2, 3 * ENOUGH_BITS
    )


def weight_of(excess: float) -> float:
    """The weight of a rival that is so many bits longer than a program, whose own weight is 1."""
    return float(2 ** -max(excess / _BITS_PER_HALVING, 0))


def may_dispute(weights: Sequence[float]) -> bool:
    """Whether rivals of these weights, if they all disagree, put an answer in doubt."""
    return bool(dissenters([False] * len(weights), weights))


def dissenters(agreeing: Sequence[bool | None], weights: Sequence[float]) -> tuple[int, ...]:
    """The rivals that put the answer to one input in doubt. One without an answer has no say."""
    against = tuple(k for k, agrees in enumerate(agreeing) if agrees is False)
    voting = sum(weights[k] for k, agrees in enumerate(agreeing) if agrees is not None)
    return against if sum(weights[k] for k in against) > _MOST_DISSENT * (1 + voting) else ()


def judge(
    fits: Sequence[Found], request: Request, out_of_time: bool = False
) -> tuple[Verdict, Question | None]:
    """The verdict on the first of some fits, which come cheapest first, and an open question."""
    best, listing, style = fits[0], listing_bits(request), request.style
    rivals = _rivals(fits, style)
    inputs = probes(request) if rivals or request.unlabelled else []
    answers = [*map(best.as_rival(style).answer, inputs)]
    dissents = _dissents(best, rivals, inputs, answers)
    answered = max(sum(answer is not None for answer in answers), 1)
    against = sum(
        each.weight * min(len(each.answers) / answered / _OFTEN, 1) ** 0.5 for each in dissents
    )
    doubt = against / (1 + sum(each.weight for each in dissents))
    question = _question(style, dissents, inputs, answers)
    failed = [k for k, answer in enumerate(answers) if answer is None] if request.unlabelled else []

    reasons = []
    if doubt > _MOST_DOUBT:
        reasons.append("another program that is about as short fits too, and gives other answers")
    for gap in best.gaps:
        is_wide = gap.high - gap.low > 1 and not request.unlabelled  # Even if no probe lands in it.
        if (inside := _question_in(gap, best, request)) or is_wide:
            reasons.append(f"the examples allow any threshold from {gap.low} to {gap.high}")
            question = question if doubt > _MOST_DOUBT and question else inside or question
            break
    if len(failed) > 0.05 * len(inputs):
        reasons.append(
            f"it has no result for {len(failed)} of {len(inputs)} inputs that it is meant for"
        )
        question = Question.of(style, inputs[failed[0]], None)
    if not saves_enough(best.cost, listing):
        reasons.append(f"it may only memorise the examples, or fit them by chance, so {_MORE}")
    if out_of_time and best.cut and listing < OVERWHELMING * best.cost:
        reasons.append("time ran out while a shorter program might still have been found")
    if best.doubt:
        reasons.append(best.doubt)
    if reasons:
        if not (question or best.question or any(_MORE in reason for reason in reasons)):
            reasons.append(_MORE)
        return Verdict("low", reasons, best.cost, listing), question
    rivalry = "the others that fit give the same answers" if rivals else "no other as short fits"
    if dissents:
        rivalry = "the others that fit are longer, or nearly always give the same answers"
    reasons = ["it is far too short to fit so many examples by chance", rivalry]
    return Verdict(
        "high", reasons, best.cost, listing
    ), question if doubt > _MOST_DOUBT / 2 else None


def disagreement(one: Found, other: Found, request: Request) -> Question | None:
    """The shortest of many probes on which two fits give different answers, if there is one."""
    inputs = sorted(probes(request, _MANY_PROBES), key=len)
    return _first_difference(one, [other.as_rival(request.style)], inputs, request.style)


def _question_in(gap: Gap, best: Found, request: Request) -> Question | None:
    """An input for which it matters where a threshold lies. Ordinary probes may miss the gap."""
    aimed = () if request.unlabelled else probes_between(gap.low, gap.high, request)
    inputs = chain(aimed, probes(request, _MANY_PROBES))
    return _first_difference(best, gap.ends, inputs, request.style)


def _first_difference(
    found: Found, rivals: Sequence[Rival], inputs: Iterable[Side], style: Style
) -> Question | None:
    own = found.as_rival(style)
    for given in inputs:
        ours = own.answer(given)
        for rival in rivals:
            if (theirs := rival.answer(given)) not in (None, ours):
                return Question.of(style, given, ours, theirs, rival.text())
    return None


def _rivals(fits: Sequence[Found], style: Style) -> list[Rival]:
    best = fits[0]
    close = {each.program: each for each in reversed(fits) if each.cost <= best.cost + _CLOSE_BITS}
    others = sorted(
        (each for each in close.values() if each.program != best.program), key=lambda f: f.cost
    )
    rivals = [each.as_rival(style) for each in others[:_MOST_PROGRAMS]]
    rivals += [rival for each in fits if each.program in close for rival in each.rivals]
    rivals = [rival for rival in rivals if rival.bits <= best.cost + _CLOSE_BITS]
    return sorted(rivals, key=lambda rival: rival.bits)[:_MOST_RIVALS]


def _dissents(
    best: Found, rivals: Sequence[Rival], inputs: Sequence[Side], answers: Sequence[Side | None]
) -> list[_Dissent]:
    """Of rivals that give the same answers as each other, only the cheapest counts."""
    found: dict[str, _Dissent] = {}
    for rival in rivals:
        asked = ((k, rival.answer(inputs[k])) for k, own in enumerate(answers) if own is not None)
        differing = {k: other for k, other in asked if other is not None and other != answers[k]}
        if differing:
            weight = weight_of(rival.bits - best.cost)
            found.setdefault(repr(differing), _Dissent(rival, weight, differing))
    return [*found.values()]


def _question(
    style: Style,
    dissents: Sequence[_Dissent],
    inputs: Sequence[Side],
    answers: Sequence[Side | None],
) -> Question | None:
    """The shortest of the inputs on which most weight is against the program."""
    if not dissents:
        return None
    total = sum(each.weight for each in dissents)

    def rank(k: int) -> tuple[float, int]:
        share = sum(each.weight for each in dissents if k in each.answers) / total
        return -round(share, 1), len(repr(inputs[k]))

    k = min(sorted({k for each in dissents for k in each.answers}), key=rank)
    first = next(each for each in dissents if k in each.answers)
    return Question.of(style, inputs[k], answers[k], first.answers[k], first.rival.text())
