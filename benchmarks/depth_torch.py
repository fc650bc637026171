"""The forecast against PyTorch: python benchmarks/depth_torch.py [optimizers|schedules|gates]...

It needs torch, and GLASSWORK_DATA must name the folder that holds mnist/ and tables/. Everything is
in float64. The exit status is 1 if a loss differs by more than 1e-8 at any of 500 steps.
Two parts are outside that check. `relu` compares ReLU networks, and `rounding` shows
how far PyTorch differs from itself at large rates.
"""

import os
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
import torch
from torch.optim import lr_scheduler

from glasswork import depth

DATA = Path(os.environ.get("GLASSWORK_DATA", "data"))
STEPS, TOLERANCE = 500, 1e-8
OPTIMIZERS = {
    "SGD": ("sgd", 0.01, {}),
    "momentum": ("sgd", 0.01, {"momentum": 0.9}),
    "Nesterov": ("sgd", 0.01, {"momentum": 0.9, "nesterov": True}),
    "Adam": ("adam", 0.001, {}),
    "AdamW": ("adamw", 0.001, {}),
}
CLASSES = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam, "adamw": torch.optim.AdamW}
SCHEDULES = {
    "step:100,0.5": lambda o: lr_scheduler.StepLR(o, 100, 0.5),
    "exponential:0.99": lambda o: lr_scheduler.ExponentialLR(o, 0.99),
    "cosine": lambda o: lr_scheduler.CosineAnnealingLR(o, STEPS),
    "linear:0.1,1,50": lambda o: lr_scheduler.LinearLR(o, 0.1, 1, 50),
    "warmup:20+exponential:0.99": lambda o: lr_scheduler.ChainedScheduler(
        [lr_scheduler.LinearLR(o, 1 / 20, 1, 19), lr_scheduler.ExponentialLR(o, 0.99)]
    ),
}


def problems():
    """Training rows, held-out rows and hidden widths, by name."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 12)) @ rng.normal(size=(12, 12)) / 4 + 0.3
    y = x @ rng.normal(size=(12, 4)) / 3 + 0.3 * rng.normal(size=(400, 4))
    yield "regression", (x[:300], y[:300]), (x[300:], y[300:]), [16, 16]
    digits = (depth.read_mnist(DATA / "mnist", split=s, rows=300) for s in ("train", "test"))
    yield "300 digits", *(each.rows() for each in digits), [16]
    train, test = depth.split(depth.read_data(DATA / "tables" / "animals.csv"), 0.1)
    yield "animals, masked", train.rows(), test.rows(), [16]


def in_torch(train, test, weights, biases, chosen, decay, schedule=None, gates=None):
    """The training and the held-out loss at every step of a plain PyTorch loop."""
    kind, rate, settings = chosen
    weights, biases = ([torch.tensor(a, requires_grad=True) for a in s] for s in (weights, biases))
    optimizer = CLASSES[kind](weights + biases, lr=rate, weight_decay=decay, **settings)
    scheduler = SCHEDULES[schedule](optimizer) if schedule else None

    def loss(x, y):
        opened, h = gates(x) if gates else [], torch.tensor(x)
        for i, w in enumerate(weights):
            h = torch.nn.functional.linear(h, w, biases[i] if biases else None)
            h = h * torch.tensor(opened[i]) if i < len(opened) else h
        error = (h - torch.tensor(np.nan_to_num(y))) * torch.tensor(~np.isnan(y))
        return 0.5 * (error**2).sum(1).mean()

    losses = []
    for _ in range(STEPS + 1):
        optimizer.zero_grad()
        (value := loss(*train)).backward()
        losses.append([value.item(), loss(*test).item()])
        optimizer.step()
        if scheduler:
            scheduler.step()
    return np.array(losses)


def gap(train, test, hidden, name, biased=True, decay=0.01, **options):
    """The largest difference between the forecast and PyTorch, in either loss."""
    data, rng = depth.Dataset(*train, fill="mask"), np.random.default_rng(1)
    weights = depth.Init("glorot", hidden).weights(data)
    biases = [rng.uniform(-0.1, 0.1, len(w)) for w in weights if biased]
    kind, rate, settings = OPTIMIZERS[name]
    settings = settings | {"rate": rate, "steps": STEPS, "weight_decay": decay, "optimizer": kind}
    ours = depth.predict(data, weights=weights, biases=biases, test=test, **settings, **options)
    theirs = in_torch(train, test, weights, biases, OPTIMIZERS[name], decay, **options)
    return np.abs(np.c_[ours.loss, ours.test_loss] - theirs).max()


def optimizers():
    for (title, *problem), name in product(problems(), OPTIMIZERS):
        cases = product((False, True), (0, 0.01))
        yield f"{title}, {name}", max(gap(*problem, name, *case) for case in cases)


def schedules():
    _, *problem = next(problems())
    for text in SCHEDULES:
        yield text, max(gap(*problem, name, schedule=text) for name in ("momentum", "AdamW"))


def gates():
    _, train, test, hidden = next(problems())
    rng = np.random.default_rng(2)
    patterns = [rng.random((4, width)) < 0.6 for width in hidden]

    def by_quadrant(x):
        return [pattern[(x[:, :2] > 0) @ [1, 2]] for pattern in patterns]

    for name in OPTIMIZERS:
        yield f"gated, {name}", gap(train, test, hidden, name, gates=by_quadrant)


def relu():
    """Steps to a fifth of the first loss in a ReLU network, and the processor time of a step."""
    torch.set_num_threads(1)
    semantic = np.hsplit(np.loadtxt(DATA / "tables" / "sem_data.txt"), [12])
    for title, (x, y), hidden, rate in (
        ("1,000 digits", depth.read_mnist(DATA / "mnist", rows=1000).rows(), [64], 0.1),
        ("animals", depth.read_data(DATA / "tables" / "animals.csv").rows(), [32, 32], 0.05),
        ("Rogers and McClelland", semantic, [64], 0.1),
    ):
        weights = depth.Init("small", hidden, strength=0.01).weights(depth.Dataset(x, y))
        tensors = [torch.tensor(w, requires_grad=True) for w in weights]
        optimizer, losses = torch.optim.SGD(tensors, rate), []
        inputs, targets, start = torch.tensor(x), torch.tensor(y), time.process_time()
        while len(losses) < 2 or losses[len(losses) // 2] > losses[0] / 5:
            h = inputs
            for w in tensors[:-1]:
                h = torch.relu(h @ w.T)
            optimizer.zero_grad()
            (loss := 0.5 * ((targets - h @ tensors[-1].T) ** 2).sum(1).mean()).backward()
            optimizer.step()
            losses.append(loss.item())
        plain, goal = time.process_time() - start, losses[0] / 5
        options = {"rate": rate, "steps": len(losses) - 1}
        start, ours = time.process_time(), depth.predict(x, y, weights, gates="relu", **options)
        cost = (time.process_time() - start) / plain
        fixed = depth.predict(x, y, weights, gates="initial", rate=rate, steps=5000, until=goal)
        print(
            f"{title}: PyTorch {np.argmax(np.array(losses) <= goal)} steps; forecast "
            f"{ours.steps_to(goal)}, in {cost:.2f} of its time; fixed gates {fixed.steps_to(goal)}"
        )
    return []


def rounding():
    """Once Adam has converged it can amplify rounding errors. Reversing the rows shows as much."""
    for (title, train, test, hidden), rate in product(problems(), (0.01, 0.03)):
        data = depth.Dataset(*train, fill="mask")
        weights = depth.Init("glorot", hidden).weights(data)
        ours = depth.predict(data, None, weights, rate=rate, steps=STEPS, optimizer="adam").loss
        theirs, again = (
            in_torch(rows, test, weights, [], ("adam", rate, {}), 0)[:, 0]
            for rows in (train, [np.flipud(array).copy() for array in train])
        )
        print(
            f"{title}, Adam at rate {rate}: {np.abs(ours - theirs).max():.0e}; "
            f"PyTorch with its rows reversed: {np.abs(again - theirs).max():.0e}"
        )
    return []


if __name__ == "__main__":
    parts, worst = (
        {part.__name__: part for part in (optimizers, schedules, gates, relu, rounding)},
        0.0,
    )
    print("PyTorch", torch.__version__)
    for chosen in sys.argv[1:] or parts:
        for case, difference in parts[chosen]():
            print(f"{case}: {difference:.0e}", flush=True)
            worst = np.maximum(worst, difference)
    sys.exit(int(not worst <= TOLERANCE))
