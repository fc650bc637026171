"""The enumerator as a learner of the portfolio: it learns from a few examples, and adds misses."""

from collections.abc import Iterator, Sequence
from random import Random

import attrs

from glasswork.nvm.synthesis.enumeration.operations import MASK, TRUTH, signatures
from glasswork.nvm.synthesis.enumeration.plain import Values, levels
from glasswork.nvm.synthesis.enumeration.referee import Referee
from glasswork.nvm.synthesis.enumeration.task import MOST_IN_SAMPLE, Task
from glasswork.nvm.synthesis.enumeration.terms import as_list
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import GaveUp, Request, Work
from glasswork.nvm.synthesis.portfolio import patience_for

_PLAIN_COST, _PLAIN_EXAMPLES, _STARTING_SECONDS = 4, 6, 0.05
_SECONDS_PER_EXAMPLE = 4e-5  # Many examples favour the learners that use them all at once.
_MANY = 5_000
_THOROUGH_SECONDS = 1.4  # About when the bank is full.


def learn(request: Request) -> Iterator[Found | Work]:
    """Programs in Python, over lists of numbers or of any other symbols.

    A fit is `cut` until the search has gone far enough for a shorter one to be unlikely.
    """
    if not request.style.symbols:
        raise GaveUp("it works on lists of symbols, not on text")
    if len(request.pairs) > _MANY and len({wanted for _, wanted in request.pairs}) == 2:
        yield Work(2 * _STARTING_SECONDS)  # These are an automaton's examples, so merging is first.
    referee = Referee(Task(request))
    samples = referee.task.samples()
    yield from _cheapest_terms(referee, samples[0][:_PLAIN_EXAMPLES])
    yield Work(_STARTING_SECONDS + _SECONDS_PER_EXAMPLE * len(request.pairs))
    best, worked = None, 0.0
    for report in _compiled_search(referee, samples):
        if isinstance(report, Work):
            worked += report.seconds / len(samples) ** 0.5
            if best and worked >= min(patience_for(best), _THOROUGH_SECONDS):
                yield best
                best = None
            yield report
        else:
            if len(report.misses) <= request.errors and not (best and best.cost <= report.cost):
                best = report
            yield attrs.evolve(report, cut=True)
    if best:
        yield best
    raise GaveUp("none of the terms that it can reach fits")


def _cheapest_terms(referee: Referee, sample: Sequence[int]) -> Iterator[Found | Work]:
    task = referee.task
    values, outputs = Values([task.inputs[k] for k in sample]), [task.outputs[k] for k in sample]
    seconds = sum(2 + len(given) / 4 for given in values.inputs) * 1e-7
    allowed, fitting = min(task.request.errors + (len(task.inputs) > 8), len(sample) // 2), []
    for count, term in enumerate(levels(task.leaves, signatures(), values, _PLAIN_COST), 1):
        wrong = sum(as_list(a) != b for a, b in zip(values.of(term), outputs, strict=True))
        if wrong <= allowed and (term.kind in (TRUTH, MASK)) == task.truths:
            fitting.append(term)
        if count % 50 == 0:
            yield Work(50 * seconds)
    yield from referee.considered(fitting)


def _compiled_search(referee: Referee, samples: Sequence[Sequence[int]]) -> Iterator[Found | Work]:
    """A search for each sample, in turns. One starts anew when its sample proves too small."""
    from glasswork.nvm.synthesis.enumeration.search import CAPACITY, Search

    task, request = referee.task, referee.task.request
    rng, capacity = Random(request.seed), CAPACITY // len(samples)
    searches = [Search(task, sample, capacity) for sample in samples]
    while searches:
        search = min(searches, key=lambda each: each.work)
        search.limit, before = min(search.limit, referee.limit), search.work
        with request.compiling():
            terms = next(search.steps, None)
        fitting = [t for t in terms or () if next(task.misses(t, search.sample), None) is None]
        fitting.sort(key=lambda term: term.cost)
        yield from referee.considered(fitting, search.bank.equivalents)
        yield Work(search.work - before + referee.take_work())
        if terms is None:
            searches.remove(search)
        elif fitting and len(misses := referee.misses(fitting[0])) > request.errors:
            added = rng.choice(misses[: 2 + 4 * request.errors])
            sample = [*search.sample, added][-MOST_IN_SAMPLE:]
            searches[searches.index(search)] = Search(task, sample, capacity)
