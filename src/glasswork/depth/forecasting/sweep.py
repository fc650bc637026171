"""Many learning rates side by side: how soon each reaches a loss, and whether it stays stable."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError
from glasswork.core.progress import Progress, silent
from glasswork.core.results import Listing, Summary
from glasswork.core.runs import plain
from glasswork.core.settings import check_type
from glasswork.depth.data.arrays import check_count, check_positive
from glasswork.depth.data.dataset import Dataset, check_complete
from glasswork.depth.data.described import Described
from glasswork.depth.forecasting.stability import BLOW_UP
from glasswork.depth.methods.descent import RotatedNetwork
from glasswork.depth.networks.initialisation import Start
from glasswork.depth.networks.parameters import linear_network
from glasswork.depth.networks.weights import count_weights, widths_of

if TYPE_CHECKING:
    from jaxtyping import Bool, Float


_SIDE_BY_SIDE = 2**19  # Copies of a network run together up to this many weights in all.


@attrs.frozen(eq=False)
class RateSweep(Described):
    """The result of `sweep_rates`.

    Attributes:
        rates: The rates that were tried.
        steps: The steps until the loss first reached the goal, or inf if it did not.
        stable: Whether the loss never rose. The fastest rate need not be stable: it may oscillate
            on the way to the goal, or diverge after touching it.

    Examples:
        >>> sweep = sweep_rates(Dataset([1], [1]), [[[0.0]]], [0.5, 1, 3], goal=0.01)
        >>> sweep.fastest_rate, sweep.stable.tolist()
        (1.0, [True, True, False])
    """

    rates: Float[np.ndarray, " rates"]
    steps: Float[np.ndarray, " rates"]
    stable: Bool[np.ndarray, " rates"]

    def summary(self) -> Summary:
        """The best rates, and how each rate did."""
        facts = {"fastest rate": self.fastest_rate, "largest stable rate": self.largest_stable_rate}
        steps = [int(count) if np.isfinite(count) else "not reached" for count in self.steps]
        rows = list(zip(self.rates, steps, self.stable, strict=True))
        listing = Listing("Each rate", ["rate", "steps to the goal", "stable"], rows)
        return Summary("Sweep of rates", facts, listings=[listing])

    def fields(self) -> dict[str, Any]:
        """The sweep as plain data. A goal that was not reached has None for its steps."""
        names = ("rates", "steps", "stable", "fastest_rate", "largest_stable_rate")
        return {name: plain(getattr(self, name)) for name in names}

    @property
    def fastest_rate(self) -> float | None:
        """The rate that reached the goal first, if any did."""
        return float(self.rates[self.steps.argmin()]) if np.isfinite(self.steps).any() else None

    @property
    def largest_stable_rate(self) -> float | None:
        """The largest rate that was stable, if any was."""
        return float(self.rates[self.stable].max()) if self.stable.any() else None


def sweep_rates(
    data: Dataset,
    weights: Start,
    rates: ArrayLike,
    *,
    goal: float,
    steps: int = 1000,
    progress: Progress = silent,
) -> RateSweep:
    """Follow plain descent in a linear network at many rates, side by side.

    Args:
        data: The training data.
        weights: The initial matrices, or an `Init`.
        rates: The rates to try.
        goal: The loss to reach.
        steps: How long each rate runs, unless it diverges.
        progress: Called now and then with the share of the work done.

    Returns:
        How soon each rate reached the goal, and whether it was stable.

    Examples:
        >>> sweep_rates(Dataset([1], [1]), [[[0.0]]], [0.5, 1, 3], goal=0.01).steps.tolist()
        [3.0, 1.0, inf]
    """
    check_type(data, Dataset, "depth.Dataset or depth.read_data")
    check_complete(data, "a sweep of rates")
    rates = np.array(rates, float).ravel()
    for rate in rates:
        check_positive("a rate", rate)
    check_count("the number of rates", len(rates))
    check_positive("the goal", goal, zero=True)
    check_count("the number of steps", steps)
    start, biases = linear_network(data, weights)
    if biases:
        raise InputError("a sweep of rates is for networks without biases; try depth.advise")
    sweep = RateSweep(rates, np.full(len(rates), np.inf), np.ones(len(rates), bool))
    together = max(1, _SIDE_BY_SIDE // count_weights(widths_of(start)))
    for first in range(0, len(rates), together):
        group = np.arange(len(rates))[first : first + together]
        with np.errstate(over="ignore", invalid="ignore"):
            _follow(RotatedNetwork(data.moments, start, len(group)), sweep, group, goal, steps)
        progress((group[-1] + 1) / len(rates), "")
    return sweep


def _follow(
    network: RotatedNetwork, sweep: RateSweep, running: np.ndarray, goal: float, steps: int
) -> None:
    """Fill in the sweep's entries for the rates at the indices `running`."""
    loss = network.loss()
    size = loss[0] + network.energy
    sweep.steps[running[loss <= goal]] = 0
    for step in range(1, steps + 1):
        network.step(sweep.rates[running, None, None])
        last, loss = loss, network.loss()
        bounded = np.abs(loss) <= BLOW_UP * size
        sweep.steps[running[bounded & (loss <= goal) & np.isinf(sweep.steps[running])]] = step
        sweep.stable[running[loss > last + 1e-12 * size]] = False
        if not bounded.all():
            sweep.stable[running[~bounded]] = False
            running, loss = running[bounded], loss[bounded]
            if not running.size:
                return
            network.keep(bounded)
