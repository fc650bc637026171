"""Choosing the next chain to run.

No one setting suits every task, and many short chains do better than a few long ones. So each chain
draws its own temperature, size limit, examples, reward and part of the machine. It starts from
nothing or from an archived program. Once there is a fit, some chains shrink it and some look for a
rival that disagrees with it.
"""

from random import Random

import numpy as np

from glasswork.nvm.rules.tidy import tidy
from glasswork.nvm.synthesis.annealing.archive import Archive
from glasswork.nvm.synthesis.annealing.chains import Candidate, ChainRunner, Job
from glasswork.nvm.synthesis.annealing.kernel import layout as at
from glasswork.nvm.synthesis.annealing.kernel.acceptance import ChainSettings
from glasswork.nvm.synthesis.annealing.kernel.layout import BIT, Ints

_HELD_BACK = 6  # One example in this many, the longest, is used only to check a fit.
_SAMPLE = 256


class Planner:
    """Draws jobs from one seeded stream, so they do not depend on who runs them."""

    def __init__(self, runner: ChainRunner, archive: Archive, seed: int) -> None:
        self.runner, self.archive = runner, archive
        self.random, self.arrays = Random(seed), np.random.default_rng(seed)
        problem, machine = runner.problem, runner.problem.machine
        first_choices = [pathway.source for pathway in machine.incoming(machine.output)[:2]]
        streamed = [] if machine.loads_input else [machine.input]
        self.core = problem.needs(machine.output, *first_choices, *streamed)
        addresses = [machine.rest[cell].source for cell in machine.cells]
        extras = (problem.needs(q) for q in machine.index if q not in (*addresses, machine.input))
        self.extras = [*(layers for layers in extras if layers & ~self.core), 1 << at.TABLES]
        count = len(runner.all_examples)
        self.usable = count - count // _HELD_BACK if count >= 2 * _HELD_BACK else count
        self._generations = 0
        self._pool: list[Candidate] = []
        self._front: list[Candidate] = []

    def generation(self, size: int) -> list[Job]:
        """Jobs that can run side by side."""
        self._generations += 1
        niches = sorted(self.archive.niches.values(), key=lambda niche: niche.bits)
        self._pool, self._front = [n for n in niches if n.bits < self.archive.ceiling], []
        for niche in self._pool:
            if not self._front or niche.reward > self._front[-1].reward:
                self._front.append(niche)
        return [self._job() for _ in range(size)]

    def _job(self) -> Job:
        chance, fits, near = self.random.random(), self.archive.fits, self.archive.near
        if near and chance < 0.05:
            return self._shrinking(self.random.choice(list(near.values())))
        if fits and chance < 0.3:
            return self._shrinking(fits[int(self.random.random() ** 2 * len(fits))])
        if fits and chance < 0.45:
            return self._exploring(None)._replace(unlike=fits[0], taboo=self._gate_of(fits[0]))
        return self._exploring(
            self._parent() if self._pool and self.random.random() < 0.5 else None
        )

    def _gate_of(self, fit: Candidate) -> int | None:
        """One of a program's gates. A rival without it cannot be the same program patched."""
        problem = self.runner.problem
        moves = tidy(problem.program(fit.genome, fit.tables)).pathways()
        gates = [problem.meanings.index(move) for move in moves if move in problem.meanings]
        return int(problem.space.catalogue[self.random.choice(gates), 0]) if gates else None

    def _parent(self) -> Candidate:
        """One that no shorter program beats, or else the winner of a small tournament."""
        if self.random.random() < 0.5:
            return self.random.choice(self._front)
        price = self.random.choice((0.0005, 0.002, 0.008))
        tournament = self.random.choices(self._pool, k=self.random.choice((1, 3, 10)))
        return max(tournament, key=lambda each: each.reward - price * each.bits)

    def _exploring(self, parent: Candidate | None) -> Job:
        choose, graded = self.random.choice, self.runner.graded
        order, active = self._order(bias=choose((-1, 0, 1))), min(choose((8, 16, 32)), self.usable)
        temperature, by_symbol = choose((0.08, 0.16, 0.35)), choose((0, 0.5, 0.5, 1)) * graded
        largest = parent.bits + choose((15, 30, 60)) if parent else choose((60, 100, 150))
        passes = min(choose((2, 2, 12, 12, 12, 12, 200)), len(self.runner.problem.ring) + 2)
        settings = ChainSettings(
            temperature=temperature,
            price=temperature * choose((0.1, 0.2, 0.35)) / BIT,
            largest=int(BIT * min(largest, self.archive.ceiling)),
            passes=max(passes, choose((0, parent.passes))) if parent else passes,
            active=active,
            patience=choose((100_000, 300_000)),
            per_example=1.0 - by_symbol,
            partial=0.9 * graded,
            horizon=choose((3, 1000)),
            per_symbol=by_symbol / float(self.runner.steps[order[:active]].mean()),
            chances=choose((1, 2, 3)),
            slack=choose((0.1, 0.3)),
        )
        if self.usable >= 24 and self.random.random() < min(self._generations / 100, 0.25):
            settings = self._thorough(settings)
        return Job(self.random.getrandbits(63), settings, order, self._layers(parent), parent)

    def _thorough(self, settings: ChainSettings) -> ChainSettings:
        """A long chain that can feel small gains, for when quick ones have failed for a while."""
        return settings._replace(
            price=settings.price / 2.5,
            active=min(self.random.choice((32, 56)), self.usable),
            patience=1_000_000,
            chances=settings.chances + 3,
            slack=0.7,
        )

    def _shrinking(self, parent: Candidate) -> Job:
        """Wander among the programs that get right all that `parent` does, towards short ones."""
        order = self._order(bias=0)
        order = order[~np.isin(order, () if parent.misses is None else parent.misses)]
        temperature = self.random.choice((0.02, 0.08))
        settings = ChainSettings(
            temperature=temperature,
            price=temperature / self.random.choice((2, 3, 5)) / BIT,
            largest=int(BIT * (parent.bits + 30)),
            passes=parent.passes,
            active=min(8, len(order)),
            patience=200_000,
            partial=0.9 * self.runner.graded,
        )
        return Job(self.random.getrandbits(63), settings, order, self._layers(parent), parent)

    def _order(self, bias: int) -> Ints:
        """All examples: first a shuffled sample, in which `bias` favours the short or the long."""
        all_examples = self.runner.all_examples
        sample = all_examples[: self.usable]
        if self.usable > _SAMPLE:
            sample = np.unique(
                sample[(self.arrays.random(_SAMPLE) ** (2 - bias) * self.usable).astype(int)]
            )
        ranks = np.arange(1, len(sample) + 1)
        weights = ranks[::-bias] if bias else 1
        sample = sample[np.argsort(weights * self.arrays.uniform(0.05, 1, len(sample)))]
        return np.concatenate([sample, np.delete(all_examples, sample)])

    def _layers(self, parent: Candidate | None) -> int:
        """A part of the machine. A machine that streams its input needs most of itself."""
        loads = self.runner.problem.machine.loads_input
        share = self.random.choice((0.1, 0.35)) if loads else 0.8
        layers = self.core | (parent.layers if parent else 0)
        for extra in self.extras:
            layers |= extra * (self.random.random() < share)
        return layers
