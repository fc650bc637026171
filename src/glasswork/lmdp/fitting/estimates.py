"""An agent's parameters in their own units, with 95% intervals where the paths identify them.

A variance is the larger of two: that of Laplace's approximation to the posterior, and that of a
bootstrap over whole paths, which still holds if the model is wrong.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax, stdtrit

from glasswork.lmdp.fitting import posterior
from glasswork.lmdp.fitting.filtering import Steps
from glasswork.lmdp.fitting.models import Agent
from glasswork.lmdp.fitting.posterior import Optimum
from glasswork.lmdp.numerics.arrays import Floats, Ints, Mask

SHARES = ("switch", "lapse", "goal", "no goal")
_MOST_REWARDS, _MOST_HABITS = 1500, 600  # That vary, in the Hessian.
_CLOSE = 1e-4  # The tolerance of the fits here.


class Estimate(NamedTuple):
    """One parameter. Its error and its interval are None unless the paths identify it."""

    kind: str
    name: str
    estimate: float
    low: float | None = None
    high: float | None = None
    standard_error: float | None = None
    identified: bool = True


def values(agent: Agent, x: Floats, offered: Mask | None = None) -> dict[tuple[str, str], float]:
    """Each parameter by its kind and name. Tasks that are not `offered` have no weight."""
    parameters, design, found = agent.split(x), agent.design, dict[tuple[str, str], float]()

    def add(kind: str, names: Iterable[object], numbers: Floats) -> None:
        found.update(zip(((kind, str(n)) for n in names), numbers.tolist(), strict=True))

    if "step cost" in parameters:
        add("step cost", [""], np.exp(parameters["step cost"]) / agent.world.cost.mean())
    for kind in ("switch", "lapse", "turning back", "offset"):
        if kind in parameters:
            add(kind, [""], expit(parameters[kind]) if kind in SHARES else parameters[kind])
    if "features" in parameters:
        add("feature", design.features, slopes := parameters["features"] / design.scales[1])
        add("feature", design.sums, np.array([row @ slopes for row in design.sums.values()]))
    if "goals" in parameters:
        weights = softmax(
            np.where(True if offered is None else offered, parameters["goals"], -np.inf)
        )
        add("no goal", [""], weights[-1:])
        add("goal", agent.goals, weights[:-1])
    if "tendencies" in parameters:
        add("tendency", design.tendencies[0], parameters["tendencies"])
    if "rewards" in parameters:
        add("reward", agent.world.states, parameters["rewards"] - parameters["rewards"].mean())
    return found


def on_offer(agent: Agent, steps: Steps) -> Mask:
    """Whether each task could ever be drawn. One whose goal is where all paths start cannot."""
    moves = steps.moves if "switch" in agent.sizes else steps.moves[steps.bounds[:-1]]
    return np.asarray(agent.tasks.active[np.unique(agent.graph.sources[moves])].any(axis=0))


def estimate(
    agent: Agent, steps: Steps, rough: Optimum, resamples: int, seed: int
) -> tuple[list[Estimate], bool]:
    """The estimates, and whether their fit converged. Without resamples they have no intervals.

    The prior that predicts best pulls large rewards towards 0. So here the rewards' prior is twice
    as wide as the widest that the paths find plausible.
    """
    if not values(agent, rough.x):
        return [], True
    widths = {**rough.widths, **({"rewards": 2 * rough.widest} if rough.widest else {})}
    best = posterior.maximise(agent, steps, agent.split(rough.x), widths, _CLOSE)
    offered, fixed = on_offer(agent, steps), posterior.fixed_effects(agent)
    point = values(agent, best.x, offered)
    kinds, value = np.array([kind for kind, _ in point], str), np.array([*point.values()])
    chosen = np.concatenate(
        [
            fixed,
            posterior.best_known(agent, best, steps, "rewards", _MOST_REWARDS),
            posterior.best_known(agent, best, steps, "habits", _MOST_HABITS),
        ]
    )
    jacobian, covariance = _laplace(agent, steps, best, chosen)
    variance = ((jacobian @ covariance) * jacobian).sum(axis=1)
    vague = _rests_on_priors(agent, steps, best)
    if (rewards := kinds == "reward").any():  # The paths must cut the prior's variance by a fifth.
        unvaried = ~np.isin(np.arange(agent.size), chosen)[agent.blocks["rewards"]]
        vague[rewards] = unvaried | (variance[rewards] > 0.8 * widths["rewards"] ** 2)
    if resamples:
        moved = _resampled(agent, steps, best, resamples, seed)[:, chosen] @ covariance @ jacobian.T
        variance = np.maximum(variance, (moved**2).mean(axis=0))

    paths, shares = len(steps.repeats), np.isin(kinds, SHARES)
    error, quantile = np.sqrt(variance), stdtrit(paths - 1, 0.975)
    ends = _linked(kinds, value)[:, None] + np.outer(error, [-quantile, quantile])
    ends[shares], costs = expit(ends[shares]), kinds == "step cost"
    ends[costs] = np.exp(ends[costs].clip(max=700))
    error *= np.where(shares, value * (1 - value), np.where(costs, value, 1))
    draws = paths + len(steps.moves) * point.get(("switch", ""), 0)
    trials = np.where(np.isin(kinds, ("switch", "lapse")), len(steps.moves), draws)
    # What is expected under three times, or only the prior keeps from 0, may never happen.
    ends[shares & ((value * trials < 3) | (vague & (value < 0.5))), 0] = 0.0
    ends[shares & ((1 - value) * trials < 3), 1] = 1.0
    vague &= ~shares | (ends[:, 1] - ends[:, 0] > 0.5)
    vague[kinds == "goal"] |= ~offered[:-1]
    figures = np.column_stack([value, ends, error])[:, : 4 if resamples else 1].tolist()
    rows = [
        Estimate(*key, point[key], identified=False) if unknown else Estimate(*key, *numbers)
        for key, numbers, unknown in zip(point, figures, vague, strict=True)
    ]
    return rows, best.converged


def _linked(kinds: np.ndarray, value: Floats) -> Floats:
    """On the scales where errors are nearest to normal: logits of shares, and the cost's log."""
    linked, shares = value.copy(), np.isin(kinds, SHARES)
    linked[shares] = logit(value[shares].clip(1e-12, 1 - 1e-12))
    linked[kinds == "step cost"] = np.log(value[kinds == "step cost"])
    return linked


def _laplace(agent: Agent, steps: Steps, best: Optimum, chosen: Ints) -> tuple[Floats, np.ndarray]:
    """The Jacobian of the linked values by the chosen parameters, and those ones' covariance."""
    offered, fixed = on_offer(agent, steps), posterior.fixed_effects(agent)
    kinds = np.array([kind for kind, _ in values(agent, best.x)], str)
    moved = (best.x + 1e-6 * (np.arange(agent.size) == k) for k in (-1, *fixed))
    linked = np.array(
        [_linked(kinds, np.array([*values(agent, x, offered).values()])) for x in moved]
    )
    jacobian = np.zeros((len(kinds), len(chosen)))
    jacobian[:, fixed] = (linked[1:] - linked[0]).T / 1e-6
    if where := agent.blocks.get("rewards"):
        own = np.arange(where.start, where.stop)[:, None] == chosen
        jacobian[kinds == "reward"] = own - own.mean(axis=0)
    prior = np.diag(posterior.precisions(agent, best.widths)[chosen])
    return jacobian, np.linalg.inv(posterior.curvature(agent, best.x, steps, chosen) + prior)


def _rests_on_priors(agent: Agent, steps: Steps, best: Optimum) -> Mask:
    """Whether each value's error doubles when the wide priors are made four times as wide."""
    widths = dict.fromkeys(agent.sizes, 4 * posterior.WIDE) | dict(best.widths)
    loose, variances = posterior.maximise(agent, steps, agent.split(best.x), widths, _CLOSE), []
    for optimum in (best, loose):
        jacobian, covariance = _laplace(agent, steps, optimum, posterior.fixed_effects(agent))
        variances.append(((jacobian @ covariance) * jacobian).sum(axis=1))
    return np.asarray(variances[1] > 4 * variances[0])


def _resampled(agent: Agent, steps: Steps, best: Optimum, count: int, seed: int) -> Floats:
    """How far each resample of the paths moves the gradient, from which one Newton step refits."""
    random, paths = np.random.default_rng([seed, 2]), len(steps.repeats)
    drawn = random.multinomial(paths, np.full(paths, 1 / paths), count) - 1.0
    pulls = np.array(
        [agent.evaluate(best.x, steps._replace(repeats=row)).gradient for row in drawn]
    )
    return np.asarray(pulls * (paths / (paths - 1)) ** 0.5)
