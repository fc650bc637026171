"""Advice against a grid search: python benchmarks/depth_advice.py [SEED] [PROBLEM NUMBER]...

The grid has three kinds of start, five gains, and rates a factor of √2 apart from 1e-4 to 6.5. Its
best is the first to touch the advice's goal, stable or not. The advice then runs on for 2,000
steps, or three times its own. Both use the plain loop below.
GLASSWORK_DATA names the folder that holds mnist/ and tables/.
"""

import os
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np

from glasswork import depth

DATA = Path(os.environ.get("GLASSWORK_DATA", "data"))
RATES = 1e-4 * 2 ** (np.arange(33) / 2)
GAINS = {
    "linear": (0.9, 1, 1.1, 1.25, 1.5),
    "tanh": (0.9, 1, 1.1, 1.25, 1.5),
    "relu": (1.2, 1.3, 1.414, 1.55, 1.8),
}
UNITS = {
    "linear": (lambda h: h, lambda h: 1),
    "tanh": (np.tanh, lambda h: 1 - h * h),
    "relu": (lambda h: np.maximum(h, 0), lambda h: h > 0),
}


def problems(seed):
    """Each activation meets each depth and each data set once."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(100, 10)) * np.geomspace(1, 0.2, 10) + 0.3
    pixels, labels = (a[100 * seed :] for a in depth.read_mnist(DATA / "mnist", rows=2000).rows())
    small = pixels[:100].reshape(-1, 7, 4, 7, 4).mean(axis=(2, 4)).reshape(100, -1)
    zoo = DATA / "tables" / "zoo.csv"
    sets = {
        "regression": depth.Dataset(x, np.tanh(x @ rng.normal(size=(10, 4)))),
        "digits": depth.Dataset(small, labels[:100]),
        "zoo": depth.read_data(zoo, targets="type", categorical="type", centre=True),
        "animals": depth.read_data(DATA / "tables" / "animals.csv"),
    }
    for (i, units), (j, layers) in product(enumerate(UNITS), enumerate((3, 6, 11, 20))):
        name = [*sets][(i + j + seed) % 4]
        yield name, sets[name], units, layers


def descend(data, weights, units, rates, steps, goal):
    """The steps until any rate reaches the goal, and every loss. The rates run side by side."""
    (x, y), (function, slope), losses = data.rows(), UNITS[units], []
    weights, rates = [np.tile(w, (len(rates), 1, 1)) for w in weights], np.array(rates)
    for step in range(steps + 1):
        layers = [x]
        for w in weights[:-1]:
            layers.append(function(layers[-1] @ w.mT))
        error = layers[-1] @ weights[-1].mT - y
        losses.append(loss := (error**2).sum(axis=(1, 2)) / (2 * len(x)))
        if (loss <= goal).any():
            return step, losses
        for i in reversed(range(len(weights))):
            gradient = error.mT @ layers[i] / len(x)
            error = error @ weights[i] * slope(layers[i]) if i else None
            weights[i] -= rates[:, None, None] * gradient
        if not (alive := loss < 1e12).all():
            weights, rates = [w[alive] for w in weights], rates[alive]
            if not alive.any():
                break
    return np.inf, losses


def grid_search(data, hidden, units, goal, steps, seed):
    """The fewest steps below `steps`. Rates 50 times under the highest that lasts are hopeless."""
    for kind, gain in product(("orthogonal", "pretrained", "glorot"), GAINS[units]):
        weights = depth.Init(kind, hidden, gain=gain, seed=seed).weights(data)
        lasting = len(descend(data, weights, units, RATES, min(steps, 8), goal)[1][-1])
        rates = RATES[max(lasting - 12, 0) : lasting + 1]
        steps = min(steps, descend(data, weights, units, rates, steps, goal)[0])
    return steps


if __name__ == "__main__":
    seed, *chosen = [*map(int, sys.argv[1:])] or [0]
    np.seterr(all="ignore")
    print("data, units, layers: advised steps / the grid's best; margin; stable; seconds")
    for number, (name, data, units, layers) in enumerate(problems(seed)):
        if chosen and number not in chosen:
            continue
        hidden, start = [16] * (layers - 1), time.process_time()
        advice = depth.advise(data, hidden=hidden, activation=units, seed=seed)
        seconds = time.process_time() - start
        run = (data, advice.init.weights(data), units, [advice.rate])
        steps = descend(*run, 5000, advice.goal)[0]
        later = descend(*run, length := int(np.clip(3 * steps, 2000, 15_000)), -1)[1]
        stable = len(later) > length and np.median(later[-100:]) <= advice.goal
        best = grid_search(data, hidden, units, advice.goal, int(min(2 * steps, 5000)), seed)
        margin = (advice.unstable_rate or np.inf) / advice.rate
        print(
            f"{number} {name}, {units}, {layers}: {steps} / {best} = {steps / best:.2f}; "
            f"{margin:.2f}; {stable}; {seconds:.1f} s; {advice.init.kind} {advice.init.gain}",
            flush=True,
        )
