"""The search for a start and a rate that reach a loss soonest, and stay there.

Rates and gains lie on geometric grids, and go by their indices. Each kind of start does a local
search of both, on short runs. The runs grow longer until one reaches the goal, and each round drops
the worst kind. The fastest wins if its rate, and the next one up, also hold over a far longer run.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from glasswork.core.errors import InputError
from glasswork.core.progress import Progress
from glasswork.depth.data.arrays import Array

_OCTAVE = 4  # The grid's rates in each doubling.
_RATES = range(-20 * _OCTAVE, 12 * _OCTAVE)
_FIRST_ROUND, _GROWTH = 25, 3
_CHECK, _LEAST_CHECK = 5, 500  # A winner runs this many times its steps, and at least this many.


class Runner(NamedTuple):
    """A network at its start. `losses(rate, steps, until)` is its curve, or None if it surges."""

    first_rate: float
    losses: Callable[[float, int, float], Array | None]


class Trial(NamedTuple):
    """One run. Trials sort from the best: by the steps to the goal, and then by the least loss."""

    steps: float
    loss: float
    kind: str
    gain: int
    rate_index: int
    length: int


class Search:
    """`runner(kind, gain)` makes a start, for one of the indices that `gains` gives that kind."""

    def __init__(
        self, runner: Callable[[str, int], Runner], gains: Mapping[str, range], goal: float
    ) -> None:
        self._runner, self._gains, self._goal = cache(runner), gains, goal
        self._trials: dict[tuple[str, int, int], Trial] = {}
        self._held: dict[tuple[str, int, int], bool] = {}

    def race(self, kinds: list[str], most: int, progress: Progress) -> Trial:
        """The best trial of at most `most` steps that holds."""
        length, leaders = min(_FIRST_ROUND, most), [self._trial(k, 0, 0, 0) for k in kinds]
        while True:
            progress(length / max(most, 1), f"runs of {length:,} steps")
            leaders = sorted(self._best_gain(leader, length) for leader in leaders)
            if leaders[0].steps <= length or length == most:
                break
            if length > _FIRST_ROUND:
                leaders = leaders[:-1] or leaders
            length = min(_GROWTH * length, most)
        for near in self._ranked(kinds)[:2]:
            for index in range(near.rate_index - _OCTAVE + 1, near.rate_index + _OCTAVE):
                self._trial(near.kind, near.gain, index, length)
        progress(1, "a longer run")
        return self._first_that_holds(kinds, min(_GROWTH * length, most))

    def rate(self, trial: Trial, higher: int = 0) -> float:
        """A trial's rate, or one so many grid points higher, to three figures."""
        first = self._runner(trial.kind, trial.gain).first_rate
        return float(f"{first * 2 ** ((trial.rate_index + higher) / _OCTAVE):.3g}")

    def unstable_rate(self, trial: Trial) -> float | None:
        """The lowest rate above the trial's that does not hold, if there is one within 32-fold."""
        failing = (up for up in range(1, 5 * _OCTAVE + 1) if not self._holds(trial, up))
        return next((self.rate(trial, up) for up in failing), None)

    def best_of_each_start(self, winner: Trial) -> list[Trial]:
        """The winner, and then the best trial of every other kind and gain, bar those that fail."""
        best = {(winner.kind, winner.gain): winner}
        for trial in self._ranked([*self._gains]):
            best.setdefault((trial.kind, trial.gain), trial)
        return [*best.values()]

    def _ranked(self, kinds: list[str]) -> list[Trial]:
        return sorted(
            trial
            for place, trial in self._trials.items()
            if trial.kind in kinds
            and np.isfinite(trial.loss)
            and self._held.get(place, True)
            and self._held.get((*place[:2], trial.rate_index + 1), True)
        )

    def _first_that_holds(self, kinds: list[str], length: int) -> Trial:
        while ranked := self._ranked(kinds):
            best = ranked[0]
            if self._holds(best, 1) and self._holds(best, 0):
                return best
            for index in range(best.rate_index - 1, _RATES.start, -1):  # Leave a slower one.
                if self._trial(best.kind, best.gain, index, length) in self._ranked(kinds):
                    break
        raise InputError("learning diverges at every rate that was tried; use smaller weights")

    def _holds(self, trial: Trial, higher: int) -> bool:
        """Whether a long run ends at the goal, or else as low as the trial got."""
        if (place := (trial.kind, trial.gain, trial.rate_index + higher)) not in self._held:
            reached = trial.steps <= trial.length
            length = max(_CHECK * int(trial.steps) if reached else 2 * trial.length, _LEAST_CHECK)
            loss = self._runner(*place[:2]).losses(self.rate(trial, higher), length, -np.inf)
            level = self._goal if reached else trial.loss * (1 + 1e-6)
            self._held[place] = (
                loss is not None and float(np.median(loss[-length // 10 :])) <= level
            )
        return self._held[place]

    def _best_gain(self, leader: Trial, length: int) -> Trial:
        def best_rate(gain: int) -> Trial:
            # A neighbour's best rate is the first to try.
            ratio = self.rate(leader) / self._runner(leader.kind, gain).first_rate
            known = [t for t in self._ranked([leader.kind]) if t.gain == gain and t.length]
            index = known[0].rate_index if known else _OCTAVE * round(np.log2(ratio))
            trial = partial(self._trial, leader.kind, gain, length=length)
            while index - _OCTAVE in _RATES and not np.isfinite(trial(index).loss):
                index -= _OCTAVE
            return _local_search(trial, index, _OCTAVE, _RATES)

        return _local_search(cache(best_rate), leader.gain, 1, self._gains[leader.kind])

    def _trial(self, kind: str, gain: int, index: int, length: int) -> Trial:
        trial = self._trials.get((kind, gain, index))
        if trial is None or (
            trial.length < length and trial.steps > trial.length and np.isfinite(trial.loss)
        ):
            trial = Trial(np.inf, np.inf, kind, gain, index, length)
            loss = self._runner(kind, gain).losses(self.rate(trial), length, self._goal)
            if loss is not None:
                steps = np.append(np.flatnonzero(loss <= self._goal), np.inf)[0]
                trial = trial._replace(steps=float(steps), loss=float(loss.min()))
            self._trials[kind, gain, index] = trial
        return trial


def _local_search(trial: Callable[[int], Trial], start: int, stride: int, grid: range) -> Trial:
    """Go up the grid, or else down it, for as long as the trials improve."""
    best = start
    for move in (stride, -stride):
        while best + move in grid and trial(best + move)[:2] < trial(best)[:2]:
            best += move
    return trial(best)
