"""Deep linear learning as the slides write it: every product in full, on every row."""

import numpy as np


def chain(weights, size):
    total = np.eye(size)
    for layer in weights:
        total = layer @ total
    return total


def descend(x, y, weights, rate, steps):
    """Plain gradient descent. Returns the loss and the map at every step, and the last weights."""
    weights = [np.array(layer, float) for layer in weights]
    losses, maps = [], []
    for step in range(steps + 1):
        total = chain(weights, x.shape[1])
        error = y - x @ total.T
        losses.append((error**2).sum() / (2 * len(x)))
        maps.append(total)
        if step < steps:
            weights = [
                layer
                + rate
                * chain(weights[i + 1 :], len(layer)).T
                @ (error.T @ x / len(x))
                @ chain(weights[:i], x.shape[1]).T
                for i, layer in enumerate(weights)
            ]
    return np.array(losses), np.array(maps), weights


def descend_scalars(layers, s, rate, steps, variance=1.0):
    """The same with one unit in each layer. Returns the product at every step."""
    layers, products = list(layers), []
    for _ in range(steps + 1):
        a = 1.0
        for b in layers:
            a *= b
        products.append(a)
        layers = [b + rate * (s - variance * a) * a / b for b in layers]
    return np.array(products)


def crossing(curve, level):
    """The step at which a rising curve reaches the level, by linear interpolation."""
    step = next(k for k, value in enumerate(curve) if value >= level)
    return step - (curve[step] - level) / (curve[step] - curve[step - 1])


def tanh_outputs(weights, x):
    for layer in weights[:-1]:
        x = np.tanh(x @ layer.T)
    return x @ weights[-1].T


def numerical_gradient(function, weights, size=1e-6):
    """Central differences, one weight at a time."""
    gradients = [np.zeros_like(layer) for layer in weights]
    for layer, gradient in zip(weights, gradients, strict=True):
        for index in np.ndindex(layer.shape):
            value = layer[index]
            layer[index] = value + size
            above = function(weights)
            layer[index] = value - size
            gradient[index] = (above - function(weights)) / (2 * size)
            layer[index] = value
    return gradients


def train_autoencoder(x, width, rng, rate=0.02, steps=4000):
    """Descent on ‖x − WᵀWx‖², from small weights."""
    w = 0.01 * rng.standard_normal((width, x.shape[1]))
    for _ in range(steps):
        error = x - x @ w.T @ w
        w = w + rate * w @ (error.T @ x + x.T @ error) / len(x)
    return w


def white_data(cross):
    """Rows whose Σx is the identity and whose Σyx is `cross`."""
    cross = np.array(cross, float)
    x = np.sqrt(cross.shape[1]) * np.eye(cross.shape[1])
    return x, x @ cross.T


def random_data(rng, inputs, targets, rows=60, white=False):
    """Correlated inputs with a mean, or white ones, and noisy linear targets."""
    x = rng.standard_normal((rows, inputs))
    if white:
        x = np.linalg.qr(x)[0] * np.sqrt(rows)
    else:
        x = x * np.geomspace(1, 0.2, inputs) + 0.3 * rng.standard_normal((rows, 1)) + 0.1
    teacher = rng.standard_normal((targets, inputs)) / np.sqrt(inputs)
    return x, x @ teacher.T + 0.1 * rng.standard_normal((rows, targets))
