"""What the studies of deep networks share, including how they read the slides' words.

A figure or an exponent agrees with the slides if it is within 10%, and O(·) is read as "scales
as". A difference is marked ("heavy", "exceptional") from twofold, and "independent" means less.
"""

import numpy as np
from numpy.typing import ArrayLike

from glasswork.depth import Dataset, read_mnist
from glasswork.depth.networks.initialisation import random_orthogonal
from glasswork.studies.catalogue import Request

OWN = "none: Glasswork's own prediction"
MARKED = 2
MNIST_GOAL = 0.26  # The loss, a sample, that counts as having learned the digits.


def mnist(request: Request, split: str = "train", rows: int | None = None) -> Dataset:
    """Raw digits from the outside data."""
    return read_mnist(request.need("mnist"), split=split, rows=rows)


def white_task(singular_values: ArrayLike, seed: int) -> Dataset:
    """Five whitened inputs, and modes of these strengths in random directions."""
    s, rng = np.asarray(singular_values, float), np.random.default_rng(seed)
    u, v = (random_orthogonal(5, len(s), rng) for _ in range(2))
    x = np.sqrt(5) * np.eye(5)
    return Dataset(x, x @ (v * s) @ u.T)


def agrees(measured: ArrayLike, published: float) -> bool:
    """Whether every measured value is within 10% of the published one."""
    return bool(np.all(np.abs(np.divide(measured, published) - 1) <= 0.1))


def log_slope(x: ArrayLike, y: ArrayLike) -> float:
    """The exponent of the power law that fits best."""
    return float(np.polyfit(np.log(x), np.log(y), 1)[0])


def listed(values: ArrayLike, form: str = ".3g") -> str:
    """Numbers for a claim."""
    return ", ".join(format(value, form) for value in np.ravel(values))
