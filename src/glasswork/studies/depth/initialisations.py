"""MNIST by depth, from Glorot, pretrained and orthogonal weights, each at its best rate."""

import math

import numpy as np

from glasswork.depth import Dataset, Init, sweep_rates
from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.depth._common import MARKED, MNIST_GOAL, listed, mnist

KINDS = ("glorot", "pretrained", "orthogonal")
LAYERS = (3, 10, 30, 60, 100)
RATES = 0.08 / 1.6 ** np.arange(14)


def study(request: Request) -> Findings:
    data = mnist(request, rows=50_000)
    width, steps = (1000, 1000) if request.full else (100, 600)
    results = np.empty((len(KINDS), len(LAYERS), 2))
    for i, j in np.ndindex(results.shape[:2]):
        request.progress((i + j / len(LAYERS)) / len(KINDS), f"{KINDS[i]}, {LAYERS[j]} layers")
        init = Init(KINDS[i], [width] * (LAYERS[j] - 2), seed=request.seed)
        results[i, j] = _best(data, init, steps)
    times, rates = results[..., 0], results[..., 1]

    with canvas(1, 2) as (figure, (left, right)):
        for kind, time, rate in zip(KINDS, times, rates, strict=True):
            (line,) = left.plot(LAYERS, time, "o-", label=kind)
            left.plot(LAYERS, np.where(np.isinf(time), steps, np.nan), "^", color=line.get_color())
            right.semilogy(LAYERS, rate, "o-")
        left.set(xlabel="layers", ylabel="steps", title="Time to criterion (▲ not reached)")
        right.set(xlabel="layers", ylabel="rate", title="Optimal rate")
        left.legend()

    def measured(row: int) -> str:
        return listed(times[row], ".0f").replace("inf", f"over {steps}") + " steps"

    bounded = np.minimum(times, steps)  # An unfinished run shows only that it needs more.
    claims = [
        *(
            Claim(
                f"{KINDS[row].title()} weights have depth-independent training times (all within "
                "twofold)",
                "depth-independent",
                measured(row),
                times[row].max() < MARKED * times[row].min(),
            )
            for row in (1, 2)
        ),
        Claim(
            "Both are fast: at every depth they take fewer steps than Glorot weights",
            "fast",
            f"Glorot weights take {measured(0)}",
            (times[1:] < bounded[0]).all(),
        ),
        Claim(
            "Glorot weights slow down with depth (the deepest network takes twice the least time)",
            "slower with more layers",
            measured(0),
            bounded[0, -1] >= MARKED * times[0].min(),
        ),
        *(
            Claim(
                f"{KINDS[row].title()} weights keep the learning time bounded (no network takes "
                "twice the steps of a shallower one)",
                "learning time O(1)",
                measured(row),
                (times[row] < MARKED * np.minimum.accumulate(times[row])).all(),
            )
            for row in (1, 2)
        ),
    ]
    settings = {"width": width, "steps": steps, "layers": LAYERS, "goal": MNIST_GOAL}
    notes = [
        "The slides' theory gives a bound: learning time O(1), and only a finite time slower. "
        "Their MNIST slide says depth-independent, which is more. Each is checked as it is worded.",
        f"Times are for {listed(LAYERS)} layers of {width} units. The slides give no width here, "
        "and 1,000 for their other MNIST runs.",
    ]
    return Findings("Initialisations by depth", claims, {"times": png(figure)}, settings, notes)


def _best(data: Dataset, init: Init, steps: int) -> tuple[float, float]:
    """Lower the rate until that stops helping. Return the fewest steps, and their rate."""
    weights, best, misses = init.weights(data), (math.inf, math.nan), 0
    for rate in RATES:
        sweep = sweep_rates(data, weights, [rate], goal=MNIST_GOAL, steps=int(min(steps, best[0])))
        if sweep.steps[0] < best[0]:
            best = sweep.steps[0], rate
        elif sweep.stable[0] and (misses := misses + 1) == 2:
            break
    return best
