"""How much the half-times, and the order of the modes, depend on the seed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError
from glasswork.core.progress import Progress, silent
from glasswork.core.results import Listing, Summary
from glasswork.core.runs import Run, plain
from glasswork.depth.data.arrays import Array, check_count
from glasswork.depth.data.dataset import Dataset, as_dataset
from glasswork.depth.data.modes import LISTED_MODES
from glasswork.depth.forecasting.forecast import Forecast
from glasswork.depth.forecasting.prediction import predict
from glasswork.depth.networks.initialisation import Init, Start
from glasswork.depth.results import tables
from glasswork.depth.results.network import assumption_facts
from glasswork.depth.results.storage import Packed, holds
from glasswork.depth.training.simulating import simulate
from glasswork.depth.training.simulation import Simulation

if TYPE_CHECKING:
    from jaxtyping import Bool, Float

MAX_SEEDS = 1_000


@attrs.frozen(eq=False, kw_only=True, repr=False)
class Spread(Packed):
    """The half-times of the same learning from several seeds.

    Attributes:
        seeds: The seeds.
        half_times: Each seed's half-time for each mode; NaN where it was not reached.
        first: The whole result for the first seed.
        assumptions: Each assumption of the closed forms, and whether it holds in every seed.
        failures: Which runs were incomplete, if any were.

    Examples:
        >>> found = spread(Dataset.of_items(np.diag([9, 3, 3])), seeds=8)
        >>> found.stages, found.always_before[0].tolist()
        ([[0], [1, 2]], [False, True, True])
    """

    KIND = "depth.spread"

    seeds: list[int]
    half_times: Float[np.ndarray, "seeds modes"]
    first: Forecast | Simulation = attrs.field(metadata=holds(Forecast, Simulation))
    assumptions: Mapping[str, bool] = attrs.Factory(dict)
    failures: list[str]

    def __repr__(self) -> str:
        return f"<Spread: {len(self.seeds)} seeds, {self.half_times.shape[1]} modes>"

    @property
    def intervals(self) -> Float[np.ndarray, "modes 2"]:
        """Student's 95% interval of each mean half-time, cut at 0; NaN unless all reached it."""
        from scipy.special import stdtrit  # Slow to import.

        count = len(self.seeds)
        half = stdtrit(count - 1, 0.975) * self.half_times.std(axis=0, ddof=1) / np.sqrt(count)
        return np.maximum(self.half_times.mean(axis=0)[:, None] + np.outer(half, [-1, 1]), 0)

    @property
    def always_before(self) -> Bool[np.ndarray, "modes modes"]:
        """Whether mode i reaches its half-time before mode j does, if ever, in every seed."""
        before = np.ones((self.half_times.shape[1],) * 2, bool)
        for times in np.nan_to_num(self.half_times, nan=np.inf):
            before &= times[:, None] < times
        return before

    @property
    def stages(self) -> list[list[int]]:
        """The finest groups of modes that follow one another in every seed, earliest first."""
        order, before = self._order(), self.always_before
        ordered = before[np.ix_(order, order)]
        cuts = [k for k in range(1, len(order)) if ordered[:k, k:].all()]
        return [sorted(order[a:b].tolist()) for a, b in pairwise([0, *cuts, len(order)]) if b > a]

    def summary(self) -> Summary:
        first = self.first.summary()
        shared = ("network", "initialisation", "optimiser", "rate", "rule", "batch")
        facts = {name: first.facts[name] for name in shared if name in first.facts}
        facts["seeds"] = f"{self.seeds[0]} to {self.seeds[-1]}"
        stages = [
            f"modes {tables.mode_numbers(s)} in any order" if len(s) > 1 else f"mode {s[0] + 1}"
            for s in self.stages
        ]
        facts["order in every seed"] = ", then ".join(stages) if len(stages) > 1 else "none"
        if self.assumptions:
            facts |= assumption_facts(self.assumptions)
        title = f"{first.title}, from {len(self.seeds)} seeds"
        return Summary(title, facts, "", [self._listing()], self.first.notes, self.failures)

    def fields(self) -> dict[str, Any]:
        """The first seed's fields, with the modes of all the seeds. Modes count from 1 here."""
        fields, modes = self.first.fields(), tables.mode_records(self.first.modes, self._figures())
        for mode, times, later in zip(modes, self.half_times.T, self.always_before, strict=True):
            mode |= {"half_times": times, "always_before": np.flatnonzero(later) + 1}
        stages = [np.add(stage, 1) for stage in self.stages]
        notes = [*self.first.notes, *self.failures]
        own = {"seeds": self.seeds, "stages": stages, "modes": modes, "notes": notes}
        own["assumptions"] = self.assumptions or self.first.assumptions
        return fields | dict(plain(own))

    def to_run(self) -> Run:
        first, by_seed = self.first.to_run(), zip(self.seeds, self.half_times, strict=True)
        figures = self._figures() | {f"seed_{seed}": times for seed, times in by_seed}
        settings = {**first.settings, "seeds": len(self.seeds)}
        metrics = {"half_times": figures["half_time"], "stages": len(self.stages)}
        exports = {"modes.csv": tables.modes_csv(self.first.modes, figures)}
        return self._packed(settings, self.seeds[0], metrics, exports)

    def _order(self) -> np.ndarray:
        """By the number of modes that always come earlier, and then by the mean half-time."""
        return np.lexsort((self.half_times.mean(axis=0), self.always_before.sum(axis=0)))

    def _figures(self) -> dict[str, Array]:
        low, high = self.intervals.T
        mean = self.half_times.mean(axis=0)
        return {"half_time": mean, "half_time_low": low, "half_time_high": high}

    def _listing(self) -> Listing:
        modes, before, intervals = self.first.modes, self.always_before, self.intervals
        rows = []
        for i in np.argsort(self.half_times.mean(axis=0), kind="stable")[:LISTED_MODES]:
            times, later = self.half_times[:, i], np.flatnonzero(before[i])
            figures = [f"reached in {np.isfinite(times).sum()} of {len(times)} seeds", "–", "–"]
            if self.first.never[i] and np.isnan(times).all():
                figures[0] = "never"
            elif not times.any():
                figures[0] = "already learned"
            elif np.isfinite(times).all():
                spans = (intervals[i], (times.min(), times.max()))
                figures = [f"{times.mean():.1f}", *(f"{a:.1f} to {b:.1f}" for a, b in spans)]
            figures.append(tables.mode_numbers(later) if later.size else "–")
            rows.append([i + 1, f"{modes.s[i]:.4g}", *figures, modes.items(i).brief()])
        header = ["mode", "singular value", "mean half-time", "95% interval", "range"]
        title = "Modes, by their mean half-time (in steps)"
        title += f": the first {len(rows)} of {len(modes)}" * (len(modes) > len(rows))
        return Listing(title, [*header, "always before", "separates"], rows)


def spread(
    x: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    weights: Start = None,
    *,
    seeds: int = 10,
    learn: Callable[..., Forecast | Simulation] = predict,
    progress: Progress = silent,
    **options: Any,
) -> Spread:
    """Repeat a forecast or a simulation from several seeds, all at the same rate.

    Args:
        x: The inputs, one sample a row, or a `Dataset`, which holds the targets too.
        y: The targets.
        weights: An `Init`, whose seed is the first. A simulation may also start from given
            matrices, and then only its batches and choices differ.
        seeds: How many seeds, 2 or more.
        learn: `predict` or `simulate`.
        progress: Called now and then with the share of the work done.
        **options: Further arguments of `learn`. Held-out data is the same for every seed.

    Returns:
        The half-times with their intervals, and the orders of modes that hold in every seed.

    Examples:
        >>> found = spread(Dataset.of_items([[1, 1, 0], [1, 0, 1]]), seeds=5, momentum=0.5)
        >>> found.half_times.shape, found.stages
        ((5, 2), [[0], [1]])
    """
    data, start = as_dataset(x, y), Init() if weights is None else weights
    check_count("the number of seeds", seeds, MAX_SEEDS, least=2)
    if not isinstance(start, Init) and learn is not simulate:
        raise InputError("given weights have one exact forecast; seeds need random initial weights")
    base = start.seed if isinstance(start, Init) else 0
    order = options.pop("seed", base)
    first, times, failures, assumptions = None, [], list[str](), dict[str, bool]()
    for i in range(seeds):
        progress(i / seeds, f"seed {i + 1} of {seeds}")
        given = attrs.evolve(start, seed=base + i) if isinstance(start, Init) else start
        own = {"seed": order + i} if learn is simulate else {}
        run = learn(data, weights=given, **options, **own)
        first, options["rate"] = first or run, run.rate
        times.append(run.half_times)
        if first.filled is not None:  # Each seed would complete the table in its own way.
            options["modes"] = first.modes
        assumptions = {k: held and assumptions.get(k, True) for k, held in run.assumptions.items()}
        failures += run.failures[:1]
    assert first is not None
    used = base if isinstance(start, Init) else order
    return Spread(
        seeds=list(range(used, used + seeds)),
        half_times=np.array(times),
        first=first,
        assumptions=assumptions,
        failures=[f"In {len(failures)} of {seeds} seeds: {first}" for first in failures[:1]],
    )
