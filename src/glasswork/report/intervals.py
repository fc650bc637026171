"""A mean over seeds, with its 95% confidence interval."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import stdtrit

_LEVEL = 0.95


class Estimate(NamedTuple):
    """The mean over `n` seeds. One number alone has no interval.

    Of those seeds, `censored` gave only a lower bound. The mean is then a lower bound too, and
    its interval has no upper end. If any are `missing` a value altogether, there is no mean.
    """

    n: int
    mean: float | None
    low: float | None
    high: float | None
    censored: int = 0
    missing: int = 0


def estimate(
    values: Sequence[float | None], bounds: Sequence[float] = (), *, signed: bool = True
) -> Estimate:
    """Wilson's interval if all values are true or false, and otherwise Student's.

    `bounds` are lower bounds on further values. The mean of some seeds alone would be biased, as
    those that lack a value are the slow ones, or the ones that diverged. Unless the quantity is
    `signed`, or a value shows it to be, the interval stops at 0.
    """
    known, n = [*(value for value in values if value is not None), *bounds], len([*values, *bounds])
    if len(known) < n:
        return Estimate(n, None, None, None, len(bounds), n - len(known))
    mean = float(statistics.mean(known))
    if all(isinstance(value, bool) for value in known):
        from scipy.stats import binomtest  # It is slow to import, and few results need it.

        low, high = binomtest(int(sum(known)), n).proportion_ci(_LEVEL, method="wilson")
        return Estimate(n, mean, float(low), float(high))
    if n == 1:
        return Estimate(n, mean, None, None, len(bounds))
    half = float(stdtrit(n - 1, (1 + _LEVEL) / 2)) * statistics.stdev(known) / math.sqrt(n)
    low = mean - half if signed or min(known) < 0 else max(mean - half, 0.0)
    return Estimate(n, mean, low, None if bounds else mean + half, len(bounds))
