"""MNIST from decoupled weights: the time to criterion and the best rate, for 3 to 100 layers.

The slides derive their claims for white inputs, so whitened digits decide them. The same figures
for raw pixels stand beside.
"""

from typing import NamedTuple

import attrs
import numpy as np

from glasswork.depth import Dataset, Init, predict, sweep_rates
from glasswork.depth.data.arrays import Array
from glasswork.report.canvas import COLOURS, canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.depth._common import MNIST_GOAL, agrees, listed, log_slope, mnist

LAYERS = np.array([3, 5, 8, 10, 14, 20, 28, 36, 44, 54, 64, 74, 84, 94, 100])
DIGITS, A0, STEPS = 50_000, 0.001, 1000
RATES = DIGITS * np.geomspace(1e-7, 1e-4, 20)  # The published rates are on the summed loss.


class Sweeps(NamedTuple):
    """For each depth: the fewest steps to criterion, their rate, and the largest stable rate."""

    times: Array
    fastest: Array
    stable: Array

    def gains(self) -> Array:
        """The steps that a doubling of depth adds, at 10 layers and at the most.

        A time that stays finite must gain less with each doubling. A power or a logarithm does not.
        """
        depths, times = np.log2(LAYERS[LAYERS >= 10]), np.minimum(self.times, STEPS)[LAYERS >= 10]
        return np.asarray(np.polynomial.Polynomial.fit(depths, times, 2).deriv()(depths[[0, -1]]))

    def exponent(self, rates: str) -> float:
        """How one of the two rates falls with depth, from 10 layers."""
        return log_slope(LAYERS[LAYERS >= 10], getattr(self, rates)[LAYERS >= 10])

    def timing(self) -> str:
        """The times, for a claim."""
        shown = np.isin(LAYERS, (3, 10, 54, 100))
        return (
            f"{listed(self.times[shown], '.0f')} steps at {listed(LAYERS[shown])} layers, and a "
            "doubling adds {:.0f} at first and {:.0f} at last".format(*self.gains())
        )


def study(request: Request) -> Findings:
    pixels = mnist(request, rows=DIGITS)
    digits = attrs.evolve(pixels, whiten=True)
    white, raw = (_sweep(data, request, part) for part, data in enumerate((digits, pixels)))
    narrow, wide = (
        predict(pixels, weights=_start(5, request, width), rate=raw.stable[1], steps=200).loss
        for width in (10, 1000)
    )

    with canvas(1, 2) as (figure, (left, right)):
        for name, sweeps, colour in (("whitened", white, COLOURS[0]), ("raw", raw, COLOURS[1])):
            left.plot(LAYERS, sweeps.times, "o-", color=colour, label=name)
            right.loglog(LAYERS, sweeps.fastest, "o-", color=colour, label=f"{name}, fastest")
            right.loglog(
                LAYERS, sweeps.stable, "s--", color=colour, label=f"{name}, largest stable"
            )
        left.set(xlabel="layers", ylabel="steps", ylim=(0, None), title="Time to criterion")
        right.set(xlabel="layers", ylabel="rate", title="Optimal rate")
        left.legend()
        right.legend(fontsize=8)
    first, last = white.gains()
    claims = [
        Claim(
            "A very deep network is only a finite time slower (from 10 layers, each doubling of "
            "depth adds fewer steps than the last)",
            "only a finite time slower",
            f"whitened: {white.timing()}; raw: {raw.timing()}",
            np.isfinite(white.times).all() and last < first,
        ),
        *(
            Claim(
                f"The optimal rate, taken as the {name} one, scales as 1/depth (exponent within "
                "10%, from 10 layers)",
                "exponent −1",
                f"exponent {white.exponent(rates):.2f} whitened; {raw.exponent(rates):.2f} raw",
                agrees(white.exponent(rates), -1),
            )
            for name, rates in (("largest stable", "stable"), ("fastest", "fastest"))
        ),
    ]
    unstable = [np.sum(each.fastest > each.stable) for each in (white, raw)]
    notes = [
        "The slides derive these claims for white inputs, so whitened digits decide them.",
        f"Of {len(LAYERS)} depths, the fastest rate was not stable at {unstable[0]} when whitened "
        f"and at {unstable[1]} when raw: its loss rose at some step, and its time can shift by a "
        "few steps with rounding. The slides treat the two rates as one, so both are checked.",
        "Decoupled weights have rank 10, so 10 hidden units learn exactly as the slides' 1,000 do. "
        f"At 5 layers the two losses differed by {np.abs(narrow - wide).max():.1g}.",
    ]
    settings = {"digits": DIGITS, "a0": A0, "goal": MNIST_GOAL, "steps": STEPS}
    lists = {"layers": LAYERS.tolist(), "rates": RATES.tolist()}
    return Findings("MNIST by depth", claims, {"depth": png(figure)}, settings | lists, notes)


def _start(layers: int, request: Request, width: int = 10) -> Init:
    return Init("decoupled", [width] * (layers - 2), strength=A0, seed=request.seed)


def _sweep(data: Dataset, request: Request, half: int) -> Sweeps:
    found = []
    for i, layers in enumerate(LAYERS):
        request.progress((half + LAYERS[:i].sum() / LAYERS.sum()) / 2, f"{layers} layers")
        sweep = sweep_rates(data, _start(layers, request), RATES, goal=MNIST_GOAL, steps=STEPS)
        found.append([sweep.steps.min(), sweep.fastest_rate, sweep.largest_stable_rate])
    return Sweeps(*np.array(found, float).T)
