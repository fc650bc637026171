"""Training from one start after another, until the controllers that fit have stopped shrinking.

Only the deadline is a matter of the clock, so the same seed otherwise gives the same controller.
"""

import math
import time
from collections.abc import Iterator
from itertools import count

import attrs

from glasswork.core.progress import Progress
from glasswork.nvm.reinforce.finite.attempts import Outcome, Trainer
from glasswork.nvm.reinforce.finite.design import LADDER, Design
from glasswork.nvm.reinforce.finite.policy import Policy
from glasswork.nvm.synthesis.found import MISS_BITS
from glasswork.nvm.synthesis.learner import Request

_STATES = (1, 2, 2, 3, 3, 4, 4, 6, 6, 8)
_MOST_CASES = 24  # States times outcomes of the tests. More would serve only to memorise.
_FAVOURITES = 3


class Restarts:
    """After `run`, it has the pruned controllers that fit, or else the one that came closest.

    `first_fit` is the number of episodes after which one fitted, if any did.
    """

    def __init__(self, request: Request, saved: Policy | None = None) -> None:
        self.request, self.saved = request, saved
        self.trainer = Trainer(request.pairs, request.seed, request.graded)
        self.attempts, self.out_of_time = 0, False
        self.first_fit: int | None = None
        self._fits: list[Outcome] = []
        self._closest: Outcome | None = None
        self._fewest_misses = dict.fromkeys(LADDER, math.inf)
        self._stop_at = math.inf

    def outcomes(self) -> list[Outcome]:
        """The best first. There are none before the first attempt has ended."""
        if self._fits or not self._closest:
            return sorted(self._fits, key=_cost)
        return [self.trainer.pruned(self._closest.policy)]

    def run(self, progress: Progress) -> None:
        """Make attempts."""
        request, trainer = self.request, self.trainer
        progress(0, "loading the kernel, which the first run must compile")
        with request.compiling():
            trainer.warm_up()
        seconds = request.deadline - time.monotonic()
        for rung, states, saved in self._starts():
            design = attrs.evolve(rung, states=states, named=trainer.named)
            outcome = trainer.attempt(design, saved, request.errors, request.deadline)
            self.attempts += 1
            self._fewest_misses[rung] = min(self._fewest_misses[rung], len(outcome.misses))
            if len(outcome.misses) <= request.errors:
                self._take(outcome.policy)
            elif not self._closest or len(outcome.misses) < len(self._closest.misses):
                self._closest = outcome
            if trainer.episodes >= self._stop_at or (saved and self.first_fit == 0):
                return
            if (left := request.deadline - time.monotonic()) <= 0:
                self.out_of_time = True
                return
            progress(max(1 - left / seconds, 0), self._status())

    def _starts(self) -> Iterator[tuple[Design, int, Policy | None]]:
        """Each round has more machines and states, and repeats those that have come closest."""
        for number in count():
            favourites = sorted(LADDER, key=self._fewest_misses.__getitem__)[:_FAVOURITES]
            for rung in (*LADDER[: 4 + 2 * number], *favourites * min(number // 2, 3)):
                most = _MOST_CASES // math.prod(rung.situations[2:])
                states = min(int(self.trainer.rng.choice(_STATES[: 3 + 2 * number])), most)
                if self.saved:
                    yield rung, states, self.saved
                yield rung, states, None

    def _take(self, policy: Policy) -> None:
        episodes, best = self.trainer.episodes, min(map(_cost, self._fits), default=math.inf)
        self._fits.append(fit := self.trainer.pruned(policy, worth=3 * best))
        self.first_fit = episodes if self.first_fit is None else self.first_fit
        if _cost(fit) < best:
            self._stop_at = episodes + _patience(_cost(fit), episodes)

    def _status(self) -> str:
        if self._fits:
            return f"{self.trainer.episodes:,} episodes; one fits, and a smaller one still may"
        missed, total = len(self._closest.misses) if self._closest else 0, len(self.request.pairs)
        return f"{self.trainer.episodes:,} episodes; right on {total - missed:,} of {total:,}"


def _cost(outcome: Outcome) -> float:
    return outcome.policy.bits + MISS_BITS * len(outcome.misses)


def _patience(bits: float, spent: int) -> float:
    """The episodes in which to beat a fit. The larger it is, the likelier it has only memorised."""
    return min(20_000 * 2 ** min(bits / 8, 50), spent + 3e6 + 75_000 * max(bits - 80, 0))
