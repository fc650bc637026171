"""Running learners side by side, until the evidence is in or the time is up.

Scheduling is cooperative: the learner that has reported the least work runs next. The search ends
at a count of work too, and only the deadline reads a clock, so the result is the same anywhere.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from math import inf
from pkgutil import resolve_name
from typing import NamedTuple

from glasswork.core.progress import Progress
from glasswork.nvm.synthesis.found import Found
from glasswork.nvm.synthesis.learner import GaveUp, Learner, Request, Work
from glasswork.nvm.synthesis.trust import ENOUGH_BITS, OVERWHELMING, listing_bits

_UNHURRIED = 10.0  # Under a shorter time limit than this, the learners join in sooner.
_LARGE_BITS = 400  # If the evidence for so large a program is overwhelming, no formula will do.
_PATIENCE = 4.0  # Seconds of work that go into looking for a shorter fit, at most.
_BRIEF = 2.5  # Seconds of work after which the typed search has tried the shortest terms.
_FIRST_TRY, _DOZEN = 0.7, 12  # Seconds of work, for a dozen examples or more.
_SHORT_ROUND = 0.3  # Seconds of announced work that are always worth waiting for.
_READING_BITS = 0.5


class LearnerSpec(NamedTuple):
    """A `Learner` as "module:name", which is imported when it is first scheduled.

    It `joins` once the others have each worked so many seconds, and leaves once another has a fit
    of under `least_bits`, which is shorter than any of its own would be. With fewer `examples` than
    it usually needs, it gets that much less time after its first try.
    """

    path: str
    joins: float = 0.0
    least_bits: float = 0.0
    examples: int = 1


class Candidate(NamedTuple):
    """A program, the name of the learner that found it, and which reading it is for."""

    learner: str
    found: Found
    reading: int = 0

    @property
    def cost(self) -> float:
        """A tie between readings goes to the first."""
        return self.found.cost + _READING_BITS * bool(self.reading)


class Portfolio:
    """After `run`, it has the `candidates` that were found and why learners have `given_up`.

    The `alternatives` are other readings of the same examples. A learner divides its turns between
    the readings that it applies to.
    """

    def __init__(
        self,
        specs: Mapping[str, LearnerSpec],
        request: Request,
        seconds: float,
        alternatives: Sequence[Request] = (),
    ) -> None:
        self.specs, self.requests, self.seconds = specs, [request, *alternatives], seconds
        self.candidates: list[Candidate] = []
        self.given_up: dict[str, str] = {}
        self.out_of_time = False
        hurry = min(seconds / _UNHURRIED, 1)
        self._worked = {name: spec.joins * hurry for name, spec in specs.items()}
        self._readings = {name: dict.fromkeys(range(len(self.requests)), 0.0) for name in specs}
        self._running: dict[tuple[str, int], Iterator[Found | Work]] = {}
        self._listings: dict[int, float] = {}
        self._total, self._stop_at, self._deadline = 0.0, inf, request.deadline
        self._last = (
            inf  # A learner whose work, done or announced, is past this gets no more turns.
        )

    @property
    def fits(self) -> list[Candidate]:
        """The programs that miss no more than they may, cheapest first."""
        errors = self.requests[0].errors
        fits = (each for each in self.candidates if len(each.found.misses) <= errors)
        return sorted(fits, key=lambda each: each.cost)

    def run(self, progress: Progress) -> None:
        """Give out turns."""
        while self._total < self._stop_at and min(self._worked.values(), default=inf) < self._last:
            if (left := self._deadline - time.monotonic()) <= 0:
                self.out_of_time = True
                break
            progress(max(1 - left / self.seconds, 0), self._status())
            name = min(self._worked, key=self._worked.__getitem__)
            reading = min(self._readings[name], key=self._readings[name].__getitem__)
            request = self.requests[reading]
            request.deadline = self._deadline
            self._turn(name, reading)
            self._deadline = request.deadline  # Compiling postpones it.
            self._dismiss_the_beaten()
        self.out_of_time |= not self._worked and time.monotonic() > self._deadline
        for name in self._worked:  # It may have given up on one reading, but not on all.
            self.given_up.pop(name, None)
        if self.out_of_time:
            self.given_up |= dict.fromkeys(self._worked, "it ran out of time")
        for each in self.fits:
            self.given_up.pop(each.learner, None)

    def _dismiss_the_beaten(self) -> None:
        for best in self.fits[:1]:
            for name in [*self._worked]:
                if name != best.learner and best.cost < self.specs[name].least_bits:
                    del self._worked[name]

    def _share(self, name: str) -> float:
        count = len(self.requests[0].pairs)
        first_try = self._worked[name] < _FIRST_TRY * min(count / _DOZEN, 1) ** 3
        return 1 if first_try else min(count / self.specs[name].examples, 1)

    def _turn(self, name: str, reading: int) -> None:
        try:
            if (name, reading) not in self._running:
                learner: Learner = resolve_name(self.specs[name].path)
                self._running[name, reading] = learner(self.requests[reading])
            for report in self._running[name, reading]:
                if isinstance(report, Work):
                    self._worked[name] += report.seconds / self._share(name)
                    self._readings[name][reading] += report.seconds
                    self._total += report.seconds
                    return
                self._take(Candidate(name, report, reading))
            self.given_up[name] = "it found no fit"
        except GaveUp as why:
            if self._readings[name][reading] or name not in self.given_up:
                self.given_up[name] = str(why).rstrip(".")
        del self._readings[name][reading]
        if not self._readings[name]:
            del self._worked[name]

    def _take(self, candidate: Candidate) -> None:
        """A fit that saves many bits ends the search soon, and any other does so later."""
        same = candidate.learner, candidate.reading, candidate.found.program
        older = (each for each in self.candidates if each.found.cut)
        for each in [e for e in older if (e.learner, e.reading, e.found.program) == same]:
            self.candidates.remove(each)
        self.candidates.append(candidate)
        found, request = candidate.found, self.requests[candidate.reading]
        if found.cut or len(found.misses) > request.errors:
            return
        if candidate.reading not in self._listings:
            self._listings[candidate.reading] = listing_bits(request)
        listing = self._listings[candidate.reading]
        own = sum(self._readings[candidate.learner].values())
        saved, patience = listing - found.cost, 0.02 + own / 4
        if found.cost >= _LARGE_BITS and saved >= OVERWHELMING * found.cost and not found.doubt:
            patience = 0
        elif found.misses or found.doubt or saved < 2 * ENOUGH_BITS + found.cost:
            patience = min(0.002 * 2 ** min(found.cost / 4, 50), _PATIENCE)
        if not found.answer and saved < 2 * ENOUGH_BITS + 3 * found.cost:
            patience = max(patience, _BRIEF - self._total)
        self._stop_at = min(self._stop_at, self._total + patience)
        self._last = min(self._last, self._worked[candidate.learner] + max(patience, _SHORT_ROUND))

    def _status(self) -> str:
        if self.fits:
            return "a program fits; looking for a shorter one"
        return f"trying {', '.join(self._worked)}"
