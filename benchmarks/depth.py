"""Speed and memory of glasswork.depth: python benchmarks/depth.py [--one-core] [PART]...

The parts are steps, optimizers, sweep, memory, tables, items and judges.
GLASSWORK_DATA names the folder that holds mnist/ and tables/. Run it on an idle machine, or with
--one-core, which keeps to one core and counts processor seconds (Linux only).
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
PLAIN_STEPS = 3
ONE_CORE = "--one-core" in sys.argv


def timed(function, *arguments, **options):
    start = now()
    result = function(*arguments, **options)
    return now() - start, result


def now():
    if ONE_CORE:
        used = os.times()
        return time.process_time() + used.children_user + used.children_system
    return time.perf_counter()


def command(*arguments):
    line = [sys.executable, "-m", "glasswork", *map(str, arguments), "--json"]
    seconds, done = timed(subprocess.run, line, capture_output=True, check=True)
    return seconds, json.loads(done.stdout)


def plain_loop(x, y, weights, rate, optimizer="sgd", **settings):
    """Seconds a step, without compiling, and the losses, for a jitted JAX loop in float64."""
    import jax
    import optax

    rule = getattr(optax, optimizer)(rate, **settings)

    def loss(weights, x, y):
        for layer in weights:
            x = x @ layer.T
        return ((y - x) ** 2).sum() / (2 * len(y))

    def step(weights, state, x, y):
        value, gradient = jax.value_and_grad(loss)(weights, x, y)
        updates, state = rule.update(gradient, state)
        return optax.apply_updates(weights, updates), state, value

    with jax.enable_x64(True):
        weights, x, y = jax.device_put((weights, x, y))
        state = rule.init(weights)
        compiled = jax.jit(step).lower(weights, state, x, y).compile()
        times, losses = [], []
        for _ in range(PLAIN_STEPS):
            seconds, (weights, state, value) = timed(
                lambda *held: jax.block_until_ready(compiled(*held, x, y)), weights, state
            )
            times.append(seconds)
            losses.append(float(value))
    return min(times), losses


def compare(whiten, kind, hidden, count, rate=0.002, **options):
    """A whole call of predict, from arrays: the correlations and every check are in the time."""
    data = depth.read_mnist(DATA / "mnist", rows=50_000, whiten=whiten)
    (x, y), weights = data.rows(), depth.Init(kind, hidden).weights(data)
    seconds, forecast = timed(depth.predict, x, y, weights, rate=rate, steps=count, **options)
    plain, losses = plain_loop(x, y, weights, rate, **options)
    gap = np.abs(forecast.loss[:PLAIN_STEPS] - losses).max()
    print(
        f"{'whitened' if whiten else 'raw'}, {kind}, depth {len(weights)}, {forecast.optimizer} | "
        f"{forecast.method} | {count} steps | plain {plain:.2f} s | ours "
        f"{1e3 * seconds / count:.3f} ms | ratio {plain * count / seconds:.0f} | gap {gap:.0e}",
        flush=True,
    )


def steps():
    compare(False, "glorot", [1000], 2000)
    compare(False, "glorot", [1000] * 2, 1000)
    compare(True, "orthogonal", [1000], 20_000)
    compare(True, "orthogonal", [1000] * 2, 20_000)
    compare(False, "orthogonal", [1000] * 2, 1000)


def optimizers():
    for hidden, count in (([1000], 2000), ([1000] * 2, 1000)):
        compare(False, "glorot", hidden, count, momentum=0.9)
        compare(False, "glorot", hidden, count, rate=1e-4, optimizer="adam")


def sweep():
    seconds, result = command("reproduce", "mnist-depth", "--data", DATA)
    print(f"MNIST depth sweep: {seconds:.1f} s; {result['claims'][0]['measured']}")


def memory():
    """The peak of everything allocated after the arrays exist."""
    digits = depth.read_mnist(DATA / "mnist")
    adam = {
        "optimizer": "adam",
        "biases": True,
        "test": depth.read_mnist(DATA / "mnist", split="test"),
    }
    for learn, options, settings in (
        (depth.predict, {}, {}),
        (depth.predict, {"centre": True, "whiten": True}, {}),
        (depth.predict, {}, {"momentum": 0.9}),
        (depth.predict, {}, adam),
        (depth.simulate, {}, {}),
    ):
        peaks = []
        for rows in (6000, 60_000):
            data = depth.Dataset(digits.x[:rows], digits.y[:rows], scale=1 / 255, **options)
            tracemalloc.start()
            learn(data, steps=1, **settings)
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB at {rows} rows")
            tracemalloc.stop()
        print(learn.__name__, *options, *settings, "|", ", ".join(peaks))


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


def items():
    table = np.random.default_rng(0).normal(size=(3000, 20))
    for options in ({}, {"biases": True}, {"centre": True}):
        data = depth.Dataset.of_items(table, centre="centre" in options)
        seconds, _ = timed(depth.predict, data, steps=500, biases="biases" in options)
        print(f"3,000 items by 20 features, 500 steps, {options}: {seconds:.1f} s")


def judges():
    """Hide a tenth of the known votes. Choose the step on a tenth of the others."""
    table = depth.read_data(DATA / "tables" / "judges.csv", fill="mask")
    for seed in range(5):
        seen, hidden = depth.split(table, 0.1, seed=seed)
        train, validation = depth.split(seen, 0.1, seed=seed)
        seconds, forecast = timed(depth.predict, train, test=validation)
        plain = masked_loop(train.y, forecast.initial, forecast.rate, forecast.steps[-1])
        ours, means = (
            np.nanmean((guess - hidden.y) ** 2)
            for guess in (forecast.filled, np.nanmean(seen.y, axis=0))
        )
        print(
            f"split {seed}: {seconds:.1f} s; best step {forecast.best_step} of {len(plain) - 1}; "
            f"mean squared error {ours:.4f}, column means {means:.4f}; "
            f"gap from a plain loop {np.abs(forecast.loss - plain).max():.0e}"
        )


def masked_loop(table, weights, rate, steps):
    (first, second), losses = weights, []
    for _ in range(steps + 1):
        error = np.nan_to_num(table.T - second @ first)
        losses.append((error**2).sum() / (2 * len(table)))
        error *= rate / len(table)
        first, second = first + second.T @ error, second + error @ first.T
    return losses


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (steps, optimizers, sweep, memory, tables, items, judges)
    }
    if ONE_CORE and len(cores := os.sched_getaffinity(0)) > 1:
        os.sched_setaffinity(0, {min(cores)})
        os.execv(sys.executable, sys.orig_argv)  # BLAS has already counted the cores.
    for name in [each for each in sys.argv[1:] if each != "--one-core"] or parts:
        parts[name]()
