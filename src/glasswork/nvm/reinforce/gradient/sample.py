"""What a learner is given in each epoch, and what it gives back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import jax
import jax.numpy as jnp

from glasswork.nvm.reinforce.gradient import policy
from glasswork.nvm.reinforce.gradient.backprop import Backprop, Pullback
from glasswork.nvm.reinforce.gradient.circuit import Array, Batch
from glasswork.nvm.reinforce.gradient.policy import Weights
from glasswork.nvm.reinforce.gradient.rollout import Agent, Rollout

if TYPE_CHECKING:
    from jaxtyping import Float


class Update(NamedTuple):
    """New weights, the learner's own state, and the epoch's D and λ."""

    weights: Weights
    memory: Any
    variance: Float[Array, ""]
    penalty: Float[Array, ""]


@attrs.frozen(eq=False)
class Sample:
    """Episodes that were played under `weights`, with their rewards."""

    agent: Agent
    method: Backprop
    weights: Weights
    batch: Batch
    episodes: Rollout
    pullback: Pullback
    rewards: Float[Array, "ticks episodes"]

    def variance(self) -> tuple[Float[Array, ""], Float[Array, "ticks groups choices episodes"]]:
        """D and its slope."""
        circuit, settings = self.agent.circuit, self.agent.settings
        return policy.variance(circuit, settings, self.episodes.probs, self.batch.running)

    def gradient(
        self,
        slopes: Float[Array, "ticks groups choices episodes"],
        value_slopes: Float[Array, "ticks episodes"] | None = None,
    ) -> Weights:
        """The mean gradient over episodes, from the slopes of their gates' logits and values."""
        ticks, count = self.rewards.shape
        rows = (slopes * self.agent.circuit.free[..., None]).reshape(ticks, -1, count)
        if value_slopes is not None:
            rows = jnp.concat([rows, value_slopes[:, None]], axis=1)
        return self.pullback(rows * self.batch.running[:, None] / count)

    def moved(self, direction: Weights) -> Weights:
        """The weights after a step of η. Trained codes stay within ±ρ, where Eq. 5 is finite."""
        step = jax.tree.map(lambda part: self.agent.settings.rate * part, direction)
        drive, readout, codes = self.weights
        if step.codes:
            rho = self.agent.circuit.machine.rho
            codes = tuple(
                (old + by).clip(-rho, rho) for old, by in zip(codes, step.codes, strict=True)
            )
        kept = 1 - self.agent.settings.decay
        return Weights(kept * drive + step.drive, kept * readout + step.readout, codes)

    def replayed(self, weights: Weights) -> Sample:
        """The same inputs and gates under other weights."""
        episodes, pullback = self.method(self.agent, weights, self.batch, self.episodes.gates)
        return attrs.evolve(self, weights=weights, episodes=episodes, pullback=pullback)
