"""A plain training loop, with the optimisers written out as `torch.optim` documents them."""

from typing import NamedTuple

import numpy as np


class Trained(NamedTuple):
    loss: np.ndarray
    test_loss: np.ndarray
    outputs: np.ndarray  # On the training rows, at every step.
    weights: list
    biases: list


def forward(weights, biases, x, units):
    """The activity of each layer, and each hidden unit's slope.

    `units` is "linear", "tanh", "relu", or a function from the inputs to fixed gates.
    """
    layers, slopes = [x], []
    for i, w in enumerate(weights):
        drive = layers[-1] @ w.T + (biases[i] if biases else 0)
        if i == len(weights) - 1 or units == "linear":
            activity, slope = drive, 1
        elif units == "tanh":
            activity, slope = np.tanh(drive), np.cosh(drive) ** -2
        else:
            slope = drive > 0 if units == "relu" else units(x)[i]
            activity = slope * drive
        layers.append(activity)
        slopes.append(slope)
    return layers, slopes


def loss_of(outputs, y):
    return np.nansum((y - outputs) ** 2) / (2 * len(y))


def gradients(weights, biases, x, y, units):
    layers, slopes = forward(weights, biases, x, units)
    error = np.nan_to_num(layers[-1] - y) / len(x)
    of_weights, of_biases = [], []
    for i in reversed(range(len(weights))):
        error = error * slopes[i]
        of_weights.insert(0, error.T @ layers[i])
        of_biases.insert(0, error.sum(axis=0))
        error = error @ weights[i]
    return of_weights + (of_biases if biases else [])


def sgd(p, g, state, t, rate, momentum=0, nesterov=False, weight_decay=0):
    g = g + weight_decay * p
    if momentum:
        state["buffer"] = g if t == 1 else momentum * state["buffer"] + g
        g = g + momentum * state["buffer"] if nesterov else state["buffer"]
    return p - rate * g


def adam(p, g, state, t, rate, betas=(0.9, 0.999), eps=1e-8, weight_decay=0):
    g = g + weight_decay * p
    state["m"] = betas[0] * state.get("m", 0) + (1 - betas[0]) * g
    state["v"] = betas[1] * state.get("v", 0) + (1 - betas[1]) * g**2
    m, v = state["m"] / (1 - betas[0] ** t), state["v"] / (1 - betas[1] ** t)
    return p - rate * m / (np.sqrt(v) + eps)


def adamw(p, g, state, t, rate, weight_decay=0.01, **settings):
    return adam(p - rate * weight_decay * p, g, state, t, rate, **settings)


def train(
    x,
    y,
    weights,
    *,
    rate,
    steps,
    biases=(),
    test=None,
    units="linear",
    optimizer="sgd",
    schedule=lambda step: 1,
    **settings,
):
    """Full-batch training on every row. NaN in `y` is a masked cell."""
    rule, depth = {"sgd": sgd, "adam": adam, "adamw": adamw}[optimizer], len(weights)
    parameters = [np.array(p, float) for p in (*weights, *biases)]
    states = [{} for _ in parameters]
    outputs, test_losses = [], []
    for step in range(steps + 1):
        weights, biases = parameters[:depth], parameters[depth:]
        outputs.append(forward(weights, biases, x, units)[0][-1])
        if test is not None:
            test_losses.append(loss_of(forward(weights, biases, test[0], units)[0][-1], test[1]))
        if step < steps:
            parts = zip(parameters, gradients(weights, biases, x, y, units), states, strict=True)
            now = rate * schedule(step)
            parameters = [rule(p, g, s, step + 1, now, **settings) for p, g, s in parts]
    losses = np.array([loss_of(each, y) for each in outputs])
    return Trained(losses, np.array(test_losses), np.array(outputs), weights, biases)


def strengths(x, outputs, u, v, centred=False):
    """uᵀ E[ŷxᵀ] v, at every step."""
    if centred:
        outputs = outputs - outputs.mean(axis=1, keepdims=True)
    return np.einsum("om,kpo,pm->km", u, outputs, x @ v) / len(x)
