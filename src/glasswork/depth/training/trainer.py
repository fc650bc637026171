"""The training loop: steps on batches of rows, and measurements on all of them."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import attrs
import numpy as np
from numpy.random import Generator

from glasswork.core.errors import InputError, check_limit
from glasswork.core.progress import Progress, silent
from glasswork.depth.data.arrays import Array
from glasswork.depth.data.columns import Rows
from glasswork.depth.data.dataset import Dataset
from glasswork.depth.forecasting import stability
from glasswork.depth.methods.equivalent_rows import MAX_ACTIVITIES, sparse_if_cheaper
from glasswork.depth.methods.problem import Problem
from glasswork.depth.networks.optimizers import Updater
from glasswork.depth.networks.parameters import Parameters
from glasswork.depth.networks.rules import Rule, Unsettled
from glasswork.depth.networks.weights import distances

Batch = tuple[Array, Array]
"""The inputs and the targets of some rows."""
Pass = tuple[list[Array], Array]
"""The activity of every layer on some rows, and those rows' targets."""


class Record(NamedTuple):
    """The state after some steps. The layers' changes are measured less often than the rest."""

    step: int
    loss: float
    strengths: Array
    test_loss: float
    changes: Array | None


class Outcome(NamedTuple):
    """The records of a run, its last parameters, and those with the least held-out loss."""

    records: list[Record]
    final: Parameters
    best: Parameters


class Diverged(Exception):
    """The loss blew up by this step."""

    def __init__(self, step: int) -> None:
        self.step = step


class Trainer:
    """Runs that all start from the same weights and seed."""

    def __init__(self, problem: Problem, rule: Rule, batch: int | None, seed: int) -> None:
        self.problem, self.rule, self.batch, self.seed = problem, rule, batch, seed
        self.data = data = problem.data
        chunks = list(data._chunks())
        held = max(batch or 0, min(chunks[0].stop, len(data))) * sum(problem.widths)
        check_limit("the number of rows in a batch times units", held, MAX_ACTIVITIES)
        if rule.loss != "squared":
            for name, each in (("y", data), ("the test y", problem.test)):
                if each is not None:
                    _check_classes(name, each)
        self._small_data = None
        if len(chunks) == 1 or (data._is_item_table and not (data.centre or data.whiten)):
            rows = (self._rows(data, chunk) for chunk in chunks)
            self._small_data = [(sparse_if_cheaper(x), y) for x, y in rows]
        self.stable_rate, self.default_rate = stability.rates(
            attrs.evolve(problem, activation=rule.activation), batch=batch
        )

    def run(
        self,
        rate: float,
        steps: int,
        progress: Progress = silent,
        *,
        until: float = -math.inf,
        surge: float = stability.BLOW_UP,
    ) -> Outcome:
        """Learn for this many steps, or `until` a loss. To grow `surge`-fold is to diverge."""
        problem, now = self.problem, self.problem.start.copy()
        updater, rng = Updater(problem.optimizer, now.arrays()), np.random.default_rng(self.seed)
        batches, every = self._batches(rng), self._measuring_interval(steps)
        records: list[Record] = []
        best, least, ceiling, next_change = now, math.inf, math.inf, 0
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            for step in range(steps + 1):
                if step % every == 0 or step == steps:
                    loss, strengths, kept = self._measure(now)
                    ceiling = min(ceiling, surge * (loss + self.data.moments.energy))
                    if not (loss <= ceiling and math.isfinite(loss)):
                        raise Diverged(step)
                    changes, test_loss = None, self._test_loss(now)
                    if step >= next_change or step == steps:
                        changes = distances(now.weights, problem.start.weights)
                        next_change = step + step // 20
                    if self.data.masked and test_loss < least:
                        best, least = now.copy(), test_loss
                    records.append(Record(step, loss, strengths, test_loss, changes))
                    progress(step / max(steps, 1), f"loss {loss:.4g}")
                if step == steps or loss <= until:
                    break
                rows = [self._rows(self.data, next(batches))] if self.batch else self._all_rows()
                passes = kept if kept and not self.batch else self._passes(now, rows)
                updater.begin_step(problem.rate_at(rate, step))
                try:
                    self._step(now, updater, passes, rng)
                except Unsettled:
                    if rate > self.stable_rate:
                        raise Diverged(step) from None
                    raise
        return Outcome(records, now, best)

    def losses(
        self, rate: float, steps: int, until: float, surge: float = stability.SURGE
    ) -> Array | None:
        """The loss at each record until it falls to `until`, or None if it grows `surge`-fold."""
        try:
            outcome = self.run(rate, steps, until=until, surge=surge)
        except Diverged:
            return None
        return np.array([record.loss for record in outcome.records])

    def _measuring_interval(self, steps: int) -> int:
        """Measuring takes a pass over all the rows, and should not cost much more than learning."""
        if not self.batch:
            return 1
        return max(1, steps // 2000, min(steps // 25, len(self.data) // (4 * self.batch)))

    def _step(
        self, now: Parameters, updater: Updater, passes: Iterable[Pass], rng: Generator
    ) -> None:
        total: list[Array] = []
        count = 0
        for layers, y in passes:
            moves = self.rule._directions(now.weights, layers, y, rng, now.biases)
            total = [a + b for a, b in zip(total, moves, strict=True)] if total else moves
            count += len(y)
        for index, move in enumerate(total):
            updater.update(index, move / -count)

    def _measure(self, now: Parameters) -> tuple[float, Array, list[Pass]]:
        """The loss and the modes' strengths. Small data also returns its forward pass, to reuse."""
        losses, kept = [], []

        def batches() -> Iterator[Batch]:
            for layers, y in self._passes(now, self._all_rows()):
                losses.append(self.rule._total_loss(layers[-1], y))
                if self._small_data:
                    kept.append((layers, y))
                yield layers[0], self.rule._response(layers[-1])

        meter = self.problem.meter
        strengths = meter.modes._along(meter.correlation(batches()))
        return sum(losses) / len(self.data), strengths, kept

    def _test_loss(self, now: Parameters) -> float:
        if (test := self.problem.test) is None:
            return math.nan
        passes = self._passes(now, (self._rows(test, chunk) for chunk in test._chunks()))
        return sum(self.rule._total_loss(layers[-1], y) for layers, y in passes) / len(test)

    def _passes(self, now: Parameters, rows: Iterable[Batch]) -> Iterator[Pass]:
        return ((self.rule.forward(now.weights, x, now.biases), y) for x, y in rows)

    def _all_rows(self) -> Iterable[Batch]:
        return self._small_data or (self._rows(self.data, chunk) for chunk in self.data._chunks())

    def _rows(self, data: Dataset, rows: Rows) -> Batch:
        x, y = data.rows(rows)
        return x, (y if self.rule.loss == "squared" else np.asarray(data.y[rows], float))

    def _batches(self, rng: Generator) -> Iterator[Rows]:
        """Whole batches from one shuffle after another. A pass skips the rows left over."""
        size = self.batch or len(self.data)
        while True:
            order = rng.permutation(len(self.data))
            yield from order[: len(order) // size * size].reshape(-1, size)


def _check_classes(name: str, data: Dataset) -> None:
    for chunk in data._chunks():
        y = data.y[chunk]
        one_hot = np.isin(y, (0, 1)).all(axis=1) & (y.sum(axis=1) == 1)
        if not one_hot.all() or y.shape[1] < 2:
            raise InputError(
                "AGREL and the cross-entropy need one class a sample, but "
                f"{name}[{chunk.start + one_hot.argmin()}] is not a single 1 among 0s; choose a "
                "target column of text, or use --categorical"
            )
