"""The error surface: saddles but no false minima, and the loss along the line to the solution."""

import numpy as np

from glasswork.depth import Dataset, Init, Rule, predict, simulate, theory
from glasswork.depth.data.arrays import Array
from glasswork.depth.networks.weights import Weights
from glasswork.report.canvas import canvas, png
from glasswork.report.findings import Claim, Findings
from glasswork.studies.catalogue import Request
from glasswork.studies.depth._common import white_task

RANK, STARTS = 2, 40
LINE = np.linspace(0, 1, 101)


def study(request: Request) -> Findings:
    task = white_task([1.2, 0.8, 0.4], request.seed)
    x = np.random.default_rng(request.seed).standard_normal((100, 5)) * np.linspace(1, 0.7, 5)
    data = Dataset(x, x @ task.moments.cross.T)
    points = list(theory.fixed_points(data, rank=RANK))
    lowest = np.array([_curvatures(data, _factors(point.map))[0] for point in points])
    minimum = np.array([point.is_minimum for point in points])
    recipes = (Init("glorot", RANK, seed=request.seed + i) for i in range(STARTS))
    ends = [predict(data, weights=init, rate=0.1, steps=2500) for init in recipes]
    excess = max(end.loss[-1] - end.least_loss for end in ends)
    origin = _curvatures(data, [np.zeros(shape) for shape in ((2, 5), (2, 2), (5, 2))])
    lines = {name: _line(data, name, request.seed) for name in ("linear", "relu")}

    with canvas(1, 3, (12, 3.6)) as (figure, (surface, fixed, line)):
        b = np.linspace(-2, 2, 201)
        height = np.log10((1 - np.outer(b, b)) ** 2 / 2 + 0.01)
        figure.colorbar(
            surface.contourf(b, b, height, 20, cmap="Blues_r"), label="log₁₀(loss + 0.01)"
        )
        surface.plot(0, 0, "kx", label="saddle")
        surface.legend(frameon=True, loc="upper left")
        surface.set(
            xlabel="first layer", ylabel="second layer", title="One mode: a saddle, two valleys"
        )
        losses = np.array([point.loss for point in points])
        fixed.plot(losses[minimum], lowest[minimum], "o", label="global minimum")
        fixed.plot(losses[~minimum], lowest[~minimum], "x", label="saddles")
        fixed.set(xlabel="loss", ylabel="lowest curvature", title="Every fixed point")
        fixed.legend(frameon=True)
        for name, curve in lines.items():
            line.plot(LINE, curve, label=name.replace("relu", "ReLU"))
        line.set(xlabel="from start (0) to solution (1)", ylabel="loss", title="Along a line")
        line.legend()
    shapes = [_shape(curve) for curve in lines.values()]
    claims = [
        Claim(
            "All fixed points are global minima or saddle points",
            "all",
            f"{np.sum(lowest[~minimum] < -1e-6)} of the {np.sum(~minimum)} others curve downwards",
            (lowest[~minimum] < -1e-6).all() and (lowest[minimum] > -1e-6).all(),
        ),
        Claim(
            "There are no local optima: descent ends at the global minimum",
            "no local optima",
            f"{STARTS} random starts end within {abs(excess):.1g} of the least loss",
            excess < 1e-6,
        ),
        Claim(
            "A nonlinear network's error surface is qualitatively similar (along the line from "
            "start to solution: the same barriers and plateau)",
            "qualitatively similar",
            "linear: {}; ReLU: {}".format(*shapes),
            shapes[0] == shapes[1],
        ),
    ]
    notes = [
        "With three weight layers the origin is flat to second order: its largest curvature is "
        f"{np.abs(origin).max():.1g}. The slides' nonlinear network is a large convolutional "
        "maxout one; this is a small ReLU one."
    ]
    settings = {"rank": RANK, "starts": STARTS}
    return Findings("The error surface", claims, {"surface": png(figure)}, settings, notes)


def _shape(curve: Array) -> str:
    """A barrier is a rise of over 0.1%, and a plateau has under a tenth of the steepest slope."""
    fall = -np.diff(curve)
    barrier = (curve - np.minimum.accumulate(curve)).max() > 1e-3 * curve[0]
    start = "a plateau" if fall[0] < fall.max() / 10 else "no plateau"
    return f"{start}, then {'a' if barrier else 'no'} barrier"


def _factors(total: Array) -> Weights:
    u, s, vt = np.linalg.svd(total)
    root = np.sqrt(s[:RANK])
    return [root[:, None] * vt[:RANK], u[:, :RANK] * root]


def _curvatures(data: Dataset, weights: Weights) -> Array:
    """The Hessian's eigenvalues, lowest first, from differences of the gradient."""
    rule, (x, y), size = Rule(), data.rows(), 1e-5
    cuts = np.cumsum([layer.size for layer in weights])

    def gradient(shift: Array) -> Array:
        parts = zip(weights, np.split(shift, cuts[:-1]), strict=True)
        moved = [layer + part.reshape(layer.shape) for layer, part in parts]
        moves = rule._directions(moved, rule.forward(moved, x), y, np.random.default_rng(0))
        return -np.concatenate(moves, axis=None) / len(x)

    shifts = size * np.eye(cuts[-1])
    hessian = np.array([gradient(h) - gradient(-h) for h in shifts]) / (2 * size)
    return np.linalg.eigvalsh(hessian)


def _line(data: Dataset, activation: str, seed: int) -> Array:
    rule, (x, y) = Rule(activation=activation), data.rows()
    init = Init("small", [16, 16], strength=0.003, seed=seed)
    run = simulate(data, weights=init, rate=0.1, steps=1500, rule=rule)
    ends = list(zip(run.initial, run.weights, strict=True))
    outputs = (rule.forward([a + t * (b - a) for a, b in ends], x)[-1] for t in LINE)
    return np.array([rule._total_loss(output, y) / len(x) for output in outputs])
