"""A mean over seeds, with its 95% confidence interval."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import ndtri, stdtrit

_UPPER = 0.975


class Estimate(NamedTuple):
    """The mean of `n` values. One number alone has no interval."""

    n: int
    mean: float
    low: float | None
    high: float | None


def estimate(values: Sequence[float]) -> Estimate:
    """Wilson's interval if all values are true or false, and otherwise Student's."""
    n, mean = len(values), float(statistics.mean(values))
    if all(isinstance(value, bool) for value in values):
        pull = float(ndtri(_UPPER)) ** 2 / n
        centre = (mean + pull / 2) / (1 + pull)
        half = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
        low, high = (centre - half if mean > 0 else 0.0), (centre + half if mean < 1 else 1.0)
        return Estimate(n, mean, low, high)
    if n == 1:
        return Estimate(n, mean, None, None)
    half = float(stdtrit(n - 1, _UPPER)) * statistics.stdev(values) / math.sqrt(n)
    return Estimate(n, mean, mean - half, mean + half)
