"""Learning time against depth for one mode: direct, pretrained, and at the best rate."""

import numpy as np

from glasswork.depth import predict, theory
from glasswork.report.canvas import canvas, png
from glasswork.report.depth import FORECAST
from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.depth._common import listed, log_slope

S, B0, A0, ERROR = 3.0, 0.3, 0.001, 0.01
DEPTHS, GREAT_DEPTHS = range(2, 9), (2, 3, 9, 30, 100, 300, 1000)


def study(request: Request) -> Findings:
    direct = np.array([_time(S, B0, depth) for depth in DEPTHS])
    pretrained = np.array([depth * _time(1, B0, 2) + _time(S, 1, depth) for depth in DEPTHS])
    rates = np.array([theory.max_rate(S, depth=depth) / 2 for depth in GREAT_DEPTHS])
    steps = [_steps(S, A0 ** (1 / d), d, r) for d, r in zip(GREAT_DEPTHS, rates, strict=True)]
    strengths = [0.05, 0.07, 0.1]
    exponent = -log_slope(strengths, [_time(S, b0, 4) for b0 in strengths])
    delay = theory.infinite_depth_delay(S, A0)
    with canvas(1, 2) as (figure, (left, right)):
        for name, times, formula in (
            ("direct", direct, theory.direct_time),
            ("pretrained", pretrained, theory.pretrained_time),
        ):
            left.semilogy(DEPTHS, times, "o", label=name)
            left.semilogy(DEPTHS, [formula(S, B0, depth=depth) for depth in DEPTHS], **FORECAST)
        left.set(xlabel="weight layers", ylabel="rate × steps", title=f"Every layer starts at {B0}")
        left.legend()
        right.semilogx(GREAT_DEPTHS, steps, "o-")
        right.axhline(steps[0] + delay, **FORECAST, label="infinite depth")
        right.set(xlabel="weight layers", ylabel="steps", title=f"The mode starts at {A0}")
        right.legend()
    factors, increments = direct[-3:] / direct[-4:-1], np.diff(pretrained)[-3:]
    claims = [
        Claim(
            "Direct training time grows exponentially with depth",
            "O(1/b₀^N)",
            f"each further layer multiplies it by {listed(factors)}",
            factors.min() > 2,
        ),
        Claim(
            "Pretraining and fine-tuning take time linear in depth",
            "O(N log(1/(b₀²ε)))",
            f"each further layer adds {listed(increments)}",
            np.ptp(increments) < 0.05 * increments.mean(),
        ),
        Claim(
            "With a fixed initial mode strength, depth costs only a finite delay",
            f"about s/a₀ = {S / A0:.0f} steps",
            f"{steps[-1] - steps[0]} steps at {GREAT_DEPTHS[-1]} layers",
            abs((steps[-1] - steps[0]) / delay - 1) < 0.05,
        ),
    ]
    note = (
        f"The slides' exponent is too large. With N = 5 layers of units, the time grew as "
        f"1/b₀^{exponent:.2f}, which is N − 3 and not N."
    )
    settings = {"s": S, "b0": B0, "a0": A0, "error": ERROR}
    return Findings(
        "Direct and pretrained learning", claims, {"times": png(figure)}, settings, [note]
    )


def _steps(s: float, layer: float, depth: int, rate: float) -> int:
    goal = (ERROR * s) ** 2 / 2
    forecast = predict([[1]], [[s]], [[[layer]]] * depth, rate=rate, steps=10**6, until=goal)
    return int(np.argmax(forecast.loss <= goal))


def _time(s: float, layer: float, depth: int) -> float:
    rate = theory.max_rate(s, depth=depth) / 10
    return rate * _steps(s, layer, depth, rate)
