"""The finite-state learner's gradient, worked out episode by episode from its definition."""

import numpy as np
from scipy.special import softmax

from glasswork.nvm.reinforce.finite import kernel


def probabilities(weights, starts):
    logits = weights.shared[weights.rows].sum(1).astype(float)
    return [softmax(part, axis=1) for part in np.split(logits, starts[1:-1], axis=1)]


def surrogate(game, weights, batch, short, log, firsts):
    """A function of the weights whose gradient is the estimate, for episodes that were played."""
    groups, total = probabilities(weights, game.starts), 0.0
    whole = np.repeat(game.bounds[batch, 2] - game.bounds[batch, 1] + 1, kernel.GROUP)
    rewards = np.where(short < whole, kernel.SHORTFALL**short, 0)
    means = np.repeat(rewards.reshape(-1, kernel.GROUP).mean(1), kernel.GROUP)
    for episode, (reward, mean) in enumerate(zip(rewards, means, strict=True)):
        for *gates, situation in log[firsts[episode] : firsts[episode + 1]]:
            for group, gate in zip(groups, gates, strict=True):
                probs = group[situation]
                total += (reward - mean) / (mean or 1) * np.log(probs[gate])
                total -= kernel.ENTROPY * (1 - mean) * probs @ np.log(probs + 1e-300)
    return total / len(rewards)
