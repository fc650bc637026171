"""The paper's learner: recurrent policy gradients with plain ascent.

    ∇E[R] ≈ (1/E) Σ ∇log π(a[t,e]) (R[t,e] − b[t])      (Eq. 17)
    θ ← θ + η ∇(E[R] − λD)                              (Eq. 20, 21)

R[t,e] is the reward from tick t on, and the baseline b[t] is its mean over the episodes.
"""

from typing import Any

import jax.numpy as jnp

from glasswork.nvm.reinforce.gradient import policy
from glasswork.nvm.reinforce.gradient.policy import Weights
from glasswork.nvm.reinforce.gradient.rewards import to_go
from glasswork.nvm.reinforce.gradient.sample import Sample, Update


def start(weights: Weights) -> Any:
    """Plain ascent remembers nothing."""
    return ()


def update(sample: Sample, memory: Any) -> Update:
    """One step of ascent."""
    settings, episodes = sample.agent.settings, sample.episodes
    returns = to_go(sample.rewards)
    advantage = returns - policy.mean_over(returns, sample.batch.running)
    slopes = advantage[:, None, None] * policy.likelihood_slope(episodes.probs, episodes.gates)
    if settings.entropy:
        slopes += settings.entropy * policy.entropy_slope(jnp, episodes.probs)
    variance = penalty = jnp.nan
    if settings.variance:
        (variance, variance_slope), penalty = sample.variance(), settings.variance
        slopes -= penalty * variance_slope
    return Update(sample.moved(sample.gradient(slopes)), memory, variance, penalty)
