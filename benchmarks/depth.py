"""Speed and memory of glasswork.depth: python benchmarks/depth.py [steps|sweep|memory|tables]...

GLASSWORK_DATA names the folder that holds mnist/ and tables/. Run it on an idle machine.
"""

import json
import os
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np

from glasswork import depth

DATA = Path(os.environ.get("GLASSWORK_DATA", "data"))
PLAIN_STEPS = 2


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def command(*arguments):
    line = [sys.executable, "-m", "glasswork", *map(str, arguments), "--json"]
    seconds, done = timed(subprocess.run, line, capture_output=True, check=True)
    return seconds, json.loads(done.stdout)


def plain_descent(x, y, weights, rate):
    """Seconds a step, without compiling, and the losses, for a jitted JAX loop in float64."""
    import jax

    def loss(weights, x, y):
        for layer in weights:
            x = x @ layer.T
        return ((y - x) ** 2).sum() / (2 * len(y))

    def step(weights, x, y):
        value, gradient = jax.value_and_grad(loss)(weights, x, y)
        return [w - rate * g for w, g in zip(weights, gradient, strict=True)], value

    with jax.enable_x64(True):
        weights, x, y = jax.device_put((weights, x, y))
        compiled = jax.jit(step).lower(weights, x, y).compile()
        times, losses = [], []
        for _ in range(PLAIN_STEPS):
            seconds, (weights, value) = timed(
                lambda w: jax.block_until_ready(compiled(w, x, y)), weights
            )
            times.append(seconds)
            losses.append(float(value))
    return min(times), losses


def steps():
    """Whole calls of predict, from arrays: the correlations and every check are in the time."""
    print("inputs, weights, layers | method | steps | plain step | our step | ratio | loss gap")
    for whiten, kind, hidden, count in (
        (False, "glorot", [1000], 2000),
        (False, "glorot", [1000] * 2, 1000),
        (True, "orthogonal", [1000], 20_000),
        (True, "orthogonal", [1000] * 2, 20_000),
        (False, "orthogonal", [1000] * 2, 1000),
    ):
        data = depth.read_mnist(DATA / "mnist", rows=50_000, whiten=whiten)
        (x, y), weights = data.rows(), depth.Init(kind, hidden).weights(data)
        seconds, forecast = timed(depth.predict, x, y, weights, rate=0.002, steps=count)
        plain, losses = plain_descent(x, y, weights, 0.002)
        gap = np.abs(forecast.loss[:PLAIN_STEPS] - losses).max()
        print(
            f"{'whitened' if whiten else 'raw'}, {kind}, {len(weights)} | {forecast.method} | "
            f"{count} | {plain:.2f} s | {1e3 * seconds / count:.3f} ms | "
            f"{plain * count / seconds:.0f} | {gap:.0e}",
            flush=True,
        )


def sweep():
    seconds, result = command("reproduce", "mnist-depth", "--data", DATA)
    print(f"MNIST depth sweep: {seconds:.1f} s; {result['claims'][0]['measured']}")


def memory():
    """The peak of everything allocated after the arrays exist."""
    digits = depth.read_mnist(DATA / "mnist")
    for learn, options in (
        (depth.predict, {}),
        (depth.predict, {"centre": True, "whiten": True}),
        (depth.simulate, {}),
    ):
        peaks = []
        for rows in (6000, 60_000):
            data = depth.Dataset(digits.x[:rows], digits.y[:rows], scale=1 / 255, **options)
            tracemalloc.start()
            learn(data, steps=1)
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB at {rows} rows")
            tracemalloc.stop()
        print(learn.__name__, *options, "|", ", ".join(peaks))


def tables():
    for name in ("animals.csv", "zoo.csv"):
        seconds, forecast = command("depth", "predict", DATA / "tables" / name)
        _, run = command("depth", "simulate", DATA / "tables" / name)
        actual = np.array([mode["half_time"] for mode in run["modes"]])
        exact, flow = (
            np.abs(np.array([mode[key] for mode in forecast["modes"]], float) / actual - 1)
            for key in ("half_time", "formula_half_time")
        )
        print(
            f"{name}: {seconds:.2f} s; {len(actual)} half-times within {exact.max():.0e} of "
            f"simulation; formula: median {np.nanmedian(flow):.2%}, worst {np.nanmax(flow):.2%}"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (steps, sweep, memory, tables)}
    for name in sys.argv[1:] or parts:
        parts[name]()
