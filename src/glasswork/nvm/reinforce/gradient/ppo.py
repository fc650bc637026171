"""Proximal policy optimisation (Schulman et al. 2017), with generalised advantages (2016).

One more read-out of the hidden layer learns the value V. With δ[t] = r[t] + V[t+1] − V[t], the
advantage is A[t] = Σ gae^k δ[t+k], standardised over the batch. Each of a few passes replays the
same episodes, and takes an Adam step up

    min(qA, clip(q, 1 − ε, 1 + ε) A)  −  (V − target)² / 2  +  α × entropy  −  λD

where q is the ratio of a tick's new probability to the one that it was sampled with.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import optax

from glasswork.nvm.reinforce.gradient import policy
from glasswork.nvm.reinforce.gradient.circuit import Array
from glasswork.nvm.reinforce.gradient.policy import Weights
from glasswork.nvm.reinforce.gradient.rewards import to_go
from glasswork.nvm.reinforce.gradient.rollout import Rollout
from glasswork.nvm.reinforce.gradient.sample import Sample, Update

if TYPE_CHECKING:
    from jaxtyping import Float


_ADAM = optax.scale_by_adam(b2=0.99)


def start(weights: Weights) -> Any:
    """Adam's moments."""
    return _ADAM.init(weights)


def advantages(
    sample: Sample,
) -> tuple[Float[Array, "ticks episodes"], Float[Array, "ticks episodes"]]:
    """Standardised advantages, and the targets of the value."""
    running = sample.batch.running
    values = sample.episodes.logits[:, -1] * running
    td_error = sample.rewards + jnp.pad(values[1:], ((0, 1), (0, 0))) - values
    advantage = to_go(td_error, sample.agent.settings.gae)
    centred = advantage - advantage.mean(where=running)
    return centred / (advantage.std(where=running) + 1e-8), advantage + values


def gradient(
    sample: Sample,
    before: Float[Array, "ticks episodes"],
    advantage: Float[Array, "ticks episodes"],
    target: Float[Array, "ticks episodes"],
) -> Weights:
    """Of the objective above. `before` is `log_likelihood` under the weights that sampled."""
    settings, episodes = sample.agent.settings, sample.episodes
    ratio = jnp.exp((log_likelihood(episodes) - before).clip(max=20))
    trusted = jnp.where(advantage > 0, ratio <= 1 + settings.clip, ratio >= 1 - settings.clip)
    push = (trusted * ratio * advantage)[:, None, None]
    slopes = push * policy.likelihood_slope(episodes.probs, episodes.gates)
    slopes += settings.entropy * policy.entropy_slope(jnp, episodes.probs)
    if settings.variance:
        slopes -= settings.variance * sample.variance()[1]
    return sample.gradient(slopes, target - episodes.logits[:, -1])


def log_likelihood(episodes: Rollout) -> Float[Array, "ticks episodes"]:
    """log π of each tick's gates (Eq. 15)."""
    taken = policy.total(episodes.probs * policy.chosen(episodes.probs, episodes.gates))
    return jnp.log(taken + 1e-30).sum((1, 2))


def update(sample: Sample, memory: Any) -> Update:
    """Every pass over one batch."""
    settings = sample.agent.settings
    fixed = log_likelihood(sample.episodes), *advantages(sample)

    def step(current: Sample, adam: Any) -> tuple[Weights, Any]:
        direction, adam = _ADAM.update(gradient(current, *fixed), adam)
        return current.moved(direction), adam

    weights, memory = jax.lax.fori_loop(
        1,
        settings.passes,
        lambda _, done: step(sample.replayed(done[0]), done[1]),
        step(sample, memory),
    )
    return Update(weights, memory, sample.variance()[0], settings.variance)
