"""A learner for rare, all-or-nothing rewards. It ascends, by Adam on small batches,

    mean over inputs x of log E[R | x]  +  (1 − r) α × entropy  −  (1 − c) λ₀ D

The logarithm makes a rare success on a hard input count as much as many on an easy one, so a policy
that serves half of the inputs is no optimum. Its gradient is estimated from a group of episodes on
each input. The entropy bonus fades as the running mean r of the scaled reward reaches 1.

D shares what worked on one input with all the others. That helps while successes are rare, and
afterwards only keeps the controller from branching. So λ follows c, the running share of inputs
whose group holds a success.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import jax.numpy as jnp
import optax

from glasswork.nvm.reinforce.gradient import policy
from glasswork.nvm.reinforce.gradient.circuit import Array
from glasswork.nvm.reinforce.gradient.policy import Weights
from glasswork.nvm.reinforce.gradient.rewards import to_go
from glasswork.nvm.reinforce.gradient.sample import Sample, Update

if TYPE_CHECKING:
    from jaxtyping import Float

_ADAM = optax.scale_by_adam(b2=0.99)
_SMOOTHING = 0.05


class Memory(NamedTuple):
    """Adam's moments, and the running r and c."""

    adam: Any
    success: Float[Array, ""]
    coverage: Float[Array, ""]


def start(weights: Weights) -> Memory:
    """Nothing has succeeded yet."""
    return Memory(_ADAM.init(weights), jnp.float32(0), jnp.float32(0))


def update(sample: Sample, memory: Memory) -> Update:
    """One step of Adam."""
    settings, episodes = sample.agent.settings, sample.episodes
    returns = to_go(sample.rewards).reshape(len(sample.rewards), -1, settings.group)
    earned = returns[0] - returns[0].min().clip(max=0)  # A logarithm needs rewards from 0 up.
    advantage = (returns - returns.mean(2, keepdims=True)) / (earned.mean(1, keepdims=True) + 1e-8)

    penalty = settings.variance * (1 - memory.coverage) ** 2
    variance, variance_slope = sample.variance()
    slopes = (
        advantage.reshape(len(returns), 1, 1, -1)
        * policy.likelihood_slope(episodes.probs, episodes.gates)
        + settings.entropy * (1 - memory.success) * policy.entropy_slope(jnp, episodes.probs)
        - penalty * variance_slope
    )
    direction, adam = _ADAM.update(sample.gradient(slopes), memory.adam)

    success, coverage = earned.mean() / earned.max().clip(1), (earned.max(1) > 0).mean()
    memory = Memory(
        adam,
        memory.success + _SMOOTHING * (success - memory.success),
        memory.coverage + _SMOOTHING * (coverage - memory.coverage),
    )
    return Update(sample.moved(direction), memory, variance, penalty)
