"""Choosing the next chain to run.

No one setting suits every task, and short chains with varied settings do better than long ones. So
each chain draws its own temperature, size limit, examples, reward and part of the machine. It starts
from nothing, or from an archived program, or it shrinks a fit.
"""

from random import Random

import numpy as np

from glasswork.nvm.learners.search.archive import RIVAL_BITS, Archive, cost
from glasswork.nvm.learners.search.chains import Candidate, Job, Workshop
from glasswork.nvm.learners.search.kernel import layout as at
from glasswork.nvm.learners.search.kernel.annealing import Schedule
from glasswork.nvm.learners.search.kernel.layout import BIT, Ints

_HELD_BACK = 6  # One example in this many, the longest, is used only to check a fit.


class Planner:
    """Draws jobs from one seeded stream, so they do not depend on who runs them."""

    def __init__(self, workshop: Workshop, archive: Archive, seed: int) -> None:
        self.workshop, self.archive = workshop, archive
        self.random, self.arrays = Random(seed), np.random.default_rng(seed)
        problem, machine = workshop.problem, workshop.problem.machine
        first_choices = [pathway.source for pathway in machine.incoming(machine.output)[:2]]
        streamed = [] if machine.loads_input else [machine.input]
        self.core = problem.needs(machine.output, *first_choices, *streamed)
        addresses = {machine.rest[layer.name].source for layer in machine.layers if layer.cell}
        extras = (problem.needs(q) for q in machine.index if q not in (*addresses, machine.input))
        self.extras = [layers for layers in extras if layers & ~self.core]
        self.symbols = len(problem.ring)
        count = len(workshop.everyone)
        self.usable = count - count // _HELD_BACK if count >= 2 * _HELD_BACK else count
        self.pool: list[Candidate] = []

    def generation(self, size: int) -> list[Job]:
        """Jobs that can run side by side."""
        archive = self.archive
        limit = cost(archive.fits[0]) + RIVAL_BITS if archive.fits else np.inf
        self.pool = [niche for niche in archive.niches.values() if niche.bits < limit]
        return [self._job() for _ in range(size)]

    def _job(self) -> Job:
        chance, archive = self.random.random(), self.archive
        if archive.fits and chance < 0.3:
            return self._shrinking(archive.fits[int(self.random.random() ** 2 * len(archive.fits))])
        if archive.near and chance < 0.05:
            return self._shrinking(self.random.choice(list(archive.near.values())))
        return self._exploring(self._parent() if self.pool and self.random.random() < P['parent'] else None)

    def _parent(self) -> Candidate:
        price = self.random.choice(P['price'])
        entrants = self.random.choices(self.pool, k=self.random.choice(P['k']))
        return max(entrants, key=lambda entrant: entrant.reward - price * entrant.bits)

    def _exploring(self, parent: Candidate | None) -> Job:
        choose, graded = self.random.choice, self.workshop.graded
        order = self._order(choose(P['bias']))
        active = min(choose(P['active']), self.usable)
        temperature = choose(P['T']) / active
        by_symbol = choose(P['sym']) if graded else 0.0
        largest = parent.bits + choose(P['grow']) if parent else choose(P['cap'])
        if self.archive.fits:
            largest = min(largest, cost(self.archive.fits[0]) + RIVAL_BITS)
        schedule = Schedule(
            temperature=temperature,
            price=temperature * choose(P['ratio']) / BIT,
            per_example=1 - by_symbol,
            per_symbol=by_symbol / float(self.workshop.steps[order[:active]].mean()),
            partial=0.9 * graded,
            slack=choose(P['slack']),
            largest=int(BIT * largest),
            passes=max(min(choose(P['passes']), self.symbols + 2) if self.random.random() < 0.9 else self.symbols + 2, parent.passes if parent and self.random.random() < 0.5 else 0),
            active=active,
            patience=choose(P['pat']) * active // 8,
        )
        return Job(self.random.getrandbits(63), schedule, order, self._layers(parent), parent)

    def _shrinking(self, parent: Candidate) -> Job:
        """Wander among the programs that get right all that `parent` does, preferring short ones."""
        order = self._order(0)
        order = order[~np.isin(order, () if parent.misses is None else parent.misses)]
        temperature = self.random.choice((0.002, 0.01))
        schedule = Schedule(
            temperature=temperature,
            price=temperature / self.random.choice((2, 3, 5)) / BIT,
            per_example=1.0,
            per_symbol=0.0,
            partial=0.9 * self.workshop.graded,
            slack=0.3,
            largest=int(BIT * (parent.bits + 30)),
            passes=parent.passes,
            active=min(8, len(order)),
            patience=200_000,
        )
        return Job(self.random.getrandbits(63), schedule, order, self._layers(parent), parent)

    def _order(self, bias: int) -> Ints:
        """All examples: first a shuffled sample, in which `bias` favours the short or the long."""
        everyone = self.workshop.everyone
        sample = np.unique((self.arrays.random(256) ** (2 - bias) * self.usable).astype(np.int64))
        if self.usable <= 256:
            sample = everyone[: self.usable]
        ranks = np.arange(1, len(sample) + 1)
        weights = {-1: ranks, 0: 1, 1: ranks[::-1]}[bias]
        sample = sample[np.argsort(weights * self.arrays.uniform(0.05, 1, len(sample)))]
        return np.concatenate([sample, np.delete(everyone, sample)])

    def _layers(self, parent: Candidate | None) -> int:
        layers, share = self.core | (parent.layers if parent else 0), self.random.choice(P['share'])
        share = share if self.workshop.problem.machine.loads_input else 0.8
        for extra in (*self.extras, 1 << at.TABLES):
            if self.random.random() < share:
                layers |= extra
        return layers


P = dict(parent=0.5, price=(0.001, 0.003, 0.008), k=(1, 3, 10), active=(8, 16, 32), bias=(-1,0,1), slack=(0.3,), passes=(2, 12, 12), T=(0.04, 0.08, 0.16), sym=(0.0, 0.5, 0.5, 1.0), grow=(15, 30, 60), cap=(60, 100, 150), ratio=(0.1, 0.2, 0.35), pat=(100_000, 200_000), share=(0.1, 0.3))
