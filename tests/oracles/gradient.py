"""The paper's training equations, one episode and one gate at a time, in float64.

Derivatives are central differences, so nothing here shares a formula with backpropagation.
"""

from itertools import product

import numpy as np

from glasswork.nvm.machine.gates import Gates
from glasswork.nvm.machine.neural import NeuralEngine
from glasswork.nvm.machine.wiring import wire


def groups(machine):
    """Each layer's incoming pathways, and the plastic pathways."""
    numbered = list(enumerate(machine.pathways))
    incoming = [[p for p, way in numbered if way.target == q.name] for q in machine.layers]
    return incoming, [p for p, way in numbered if way.plastic]


def episode(task, wiring, codes, given, choices):
    """The watched activity before each tick, and the output after it, under forced gates."""
    machine, engine = task.machine, NeuralEngine(wiring, codes)
    incoming, plastic = groups(machine)
    fed = ["" if symbol == task.blank else symbol for symbol in task.clock.feed(given)]
    seen, outputs = [], []
    for t in range(task.clock.window(len(given)).stop):
        if t < len(fed):
            engine.write(machine.index[machine.input], fed[t])
        layers = zip(machine.layers, engine.activity, strict=True)
        seen.append(np.concatenate([v for layer, v in layers if layer.holds == "symbols"]))
        recall = tuple(ways[c] for ways, c in zip(incoming, choices[t], strict=False))
        learn = tuple(p for p, c in zip(plastic, choices[t][len(incoming) :], strict=True) if c)
        engine.tick(Gates(recall, learn))
        outputs.append(engine.read(machine.index[machine.output]))
    return seen, outputs


def rewards(task, given, wanted, outputs):
    """The reward of each tick."""
    paid, said = np.zeros(len(outputs)), []
    share = 1 / (len(wanted) + 1) if task.reward == "dense" else 0
    for t in task.clock.window(len(given)):
        if outputs[t] != "":
            said.append(outputs[t])
            paid[t] += share * (tuple(said) == wanted[: len(said)])
    paid[-1] += (share or 1) * (tuple(said) == wanted)
    return paid


def distributions(machine, drive, readout, relu, seen):
    """Eq. 6 to 8: for each tick, each group's probabilities. Last comes ppo's value."""
    incoming, plastic = groups(machine)
    width = max([*map(len, incoming), 2 * bool(plastic)])
    hidden, ticks, values = np.zeros(len(drive)), [], []
    for activity in seen:
        total = drive @ np.concatenate([hidden, activity, [1, 1]])
        hidden = np.maximum(total, 0) if relu else np.tanh(total)
        logits = readout @ np.append(hidden, 1)
        odds = [np.exp(logits[q * width :][: len(ways)]) for q, ways in enumerate(incoming)]
        on = [
            1 / (1 + np.exp(-logits[(len(incoming) + i) * width + 1])) for i in range(len(plastic))
        ]
        ticks.append([o / o.sum() for o in odds] + [np.array([1 - p, p]) for p in on])
        values.append(logits[-1])
    return ticks, values


def log_policy(ticks, choices):
    """Eq. 15, for each tick."""
    return [
        sum(np.log(group[c]) for group, c in zip(tick, chosen, strict=True))
        for tick, chosen in zip(ticks, choices, strict=False)
    ]


def entropy(ticks):
    """Summed over ticks and groups."""
    return -sum(group @ np.log(group) for tick in ticks for group in tick)


def variance(machine, episodes, mean):
    """Eq. 18, or with `mean` the authors' form of it."""
    layers, duration, total = len(machine.layers), max(map(len, episodes)), 0.0
    for t in range(duration):
        ticks = [ticks[t] for ticks in episodes if t < len(ticks)]
        blocks = [np.array([tick[q] for tick in ticks]) for q in range(layers)]
        blocks.append(np.array([[group[1] for group in tick[layers:]] for tick in ticks]))
        for block in blocks:
            if block.size:
                total += ((block - block.mean(0)) ** 2).sum() / (
                    duration * block.shape[1] if mean else 1
                )
    return total / len(episodes)


def expected_reward(task, codes, relu):
    """E[R] as a function of the weights, summed over every gate sequence of every example."""
    incoming, plastic = groups(task.machine)
    actions = list(product(*(range(len(ways)) for ways in incoming), *([0, 1] for _ in plastic)))
    wiring, paying = wire(task.machine, task.alphabet), []
    for given, wanted in task.examples:
        for choices in product(actions, repeat=task.clock.window(len(given)).stop):
            seen, outputs = episode(task, wiring, codes, given, choices)
            if reward := rewards(task, given, wanted, outputs).sum():
                paying.append((reward, seen, choices))

    def value(drive, readout):
        total = 0.0
        for reward, seen, choices in paying:
            ticks, _ = distributions(task.machine, drive, readout, relu, seen)
            total += reward * np.exp(sum(log_policy(ticks, choices)))
        return total / len(task.examples)

    return value


def slope(function, point, direction, step=1e-5):
    """The derivative of `function(*point)` along `direction`."""

    def at(sign):
        return function(*(x + sign * step * d for x, d in zip(point, direction, strict=True)))

    return (at(1) - at(-1)) / (2 * step)


def gradient(function, point):
    """The derivative along every coordinate, as one flat array."""
    sizes = np.cumsum([x.size for x in point])

    def direction(unit):
        return [d.reshape(x.shape) for d, x in zip(np.split(unit, sizes[:-1]), point, strict=True)]

    return np.array([slope(function, point, direction(unit)) for unit in np.eye(sizes[-1])])
