"""The most probable parameters of an agent, and the widths of their priors.

Every prior is normal, with a mean of 0. Rewards and habits are random effects, with one parameter
for each state or move. Their widths are those under which the paths are most likely (empirical
Bayes, with Laplace's approximation). The others are fixed effects, with priors too wide to matter.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from glasswork.core.errors import InputError
from glasswork.lmdp.fitting.filtering import Steps
from glasswork.lmdp.fitting.models import Agent, Parameters
from glasswork.lmdp.fitting.optimising import Pairs, minimise
from glasswork.lmdp.numerics.arrays import Floats, Ints

WIDE = 3.0
WIDTHS = np.geomspace(0.01, 5.0, 91)  # Those that can be learned.
_STARTS = {"step cost": -1.0, "switch": -3.0, "finish": -1.0, "cut": -4.0, "lapse": -3.0}
_FIRST_WIDTH, _ROUNDS, _SETTLED, _MOST_REWARDS = 0.4, 6, 0.1, 200


class Optimum(NamedTuple):
    """The most probable parameters, and what the search learned on the way."""

    x: Floats
    widths: Mapping[str, float]  # By block. The others are `WIDE`.
    converged: bool
    pairs: Pairs
    widest: float = 0.0  # The widest prior of the rewards that the paths find plausible.


def is_random_effect(block: str) -> bool:
    """Whether the width of a block's prior comes from the paths."""
    return block.startswith(("rewards", "habits"))


def precisions(agent: Agent, widths: Mapping[str, float]) -> Floats:
    """The inverse of each parameter's prior variance."""
    return np.repeat([widths.get(b, WIDE) for b in agent.sizes], [*agent.sizes.values()]) ** -2.0


def maximise(
    agent: Agent,
    steps: Steps,
    start: Parameters,
    widths: Mapping[str, float],
    tolerance: float,
    pairs: Pairs | None = None,
) -> Optimum:
    """Maximise the posterior density under priors of given widths."""
    x = agent.join({block: np.array([value]) for block, value in _STARTS.items()} | start)
    while agent.policy(first := agent.split(x)) is None:
        if (cheaper := min(first["step cost"][0], 0.0) - 1) < -13:
            raise InputError("the goals are too far away to be fitted in float64")
        kept = {b: first[b] / 2 for b in first.keys() - {"features", "offset", "rewards"}}
        x = agent.join(kept | {"step cost": np.array([cheaper])})
    precision = precisions(agent, widths)

    def loss(x: Floats) -> tuple[float, Floats]:
        found, pull = agent.evaluate(x, steps), precision * x
        return float(x @ pull) / 2 - found.log_likelihood, pull - found.gradient

    variances = 1 / (precision + information(agent, x, steps))
    best, converged, pairs = minimise(loss, x, variances, tolerance, pairs)
    return Optimum(best, widths, converged, pairs)


def learn(
    agent: Agent, steps: Steps, start: Parameters, widths: Mapping[str, float], tolerance: float
) -> Optimum:
    """Maximise the posterior density and learn the priors' widths, in turns, from these."""
    widths = {b: max(widths.get(b, _FIRST_WIDTH), 0.1) for b in agent.sizes if is_random_effect(b)}
    best, widest = maximise(agent, steps, start, widths, tolerance), 0.0
    if "rewards" in widths:
        rewards = best_known(agent, best, steps, "rewards", _MOST_REWARDS)
        spread = _marginal_curvature(agent, best, steps, rewards)
    for _ in range(_ROUNDS if widths else 0):
        pull = precisions(agent, best.widths) * best.x  # The likelihood's gradient.
        evidence = _evidence_of_habits(agent, best.x, pull, steps)
        if "rewards" in widths:
            strengths, axes = spread
            seen = strengths * (best.x[rewards] @ axes) + pull[rewards] @ axes
            evidence["rewards"] = curve = _evidence(strengths, seen, 1.0)
            widest = float(WIDTHS[curve > curve.max() - 2][-1])
        widths = {block: float(WIDTHS[curve.argmax()]) for block, curve in evidence.items()}
        if max(abs(np.log(widths[b] / best.widths[b])) for b in widths) < _SETTLED:
            break
        best = maximise(agent, steps, agent.split(best.x), widths, tolerance)
    return best._replace(widest=widest)


def curvature(agent: Agent, x: Floats, steps: Steps, chosen: Ints) -> Floats:
    """Minus the log-likelihood's Hessian in the chosen parameters, less any negative part."""
    gradient, rows = agent.evaluate(x, steps).gradient[chosen], np.empty((len(chosen), len(chosen)))
    for row, index in enumerate(chosen):
        for step in (1e-5, -1e-5):  # One side may be out of range.
            moved = x.copy()
            moved[index] += step
            if np.isfinite((other := agent.evaluate(moved, steps)).log_likelihood):
                break
        rows[row] = (gradient - other.gradient[chosen]) / step
    strengths, axes = np.linalg.eigh((rows + rows.T) / 2)
    return (axes * strengths.clip(0)) @ axes.T


def fixed_effects(agent: Agent) -> Ints:
    """The positions of the parameters whose priors are wide. They come first."""
    return np.arange(sum(n for block, n in agent.sizes.items() if not is_random_effect(block)))


def best_known(agent: Agent, best: Optimum, steps: Steps, kind: str, most: int) -> Ints:
    """The positions of the "rewards" or the "habits" about which the paths say most."""
    mine = np.repeat([b.startswith(kind) for b in agent.sizes], [*agent.sizes.values()])
    known = (information(agent, best.x, steps) / precisions(agent, best.widths))[mine]
    return np.sort(np.flatnonzero(mine)[np.argsort(-known, stable=True)[:most]])


def information(agent: Agent, x: Floats, steps: Steps) -> Floats:
    """A rough Fisher information of each parameter, by which the search scales its axes."""
    graph, paths, parameters = agent.graph, steps.repeats.sum(), agent.split(x)
    made, visits = _counts(agent, steps)
    varied, total = made * (1 - made / visits.clip(1)), made.sum()
    draws = paths + 0.02 * total * ("switch" in parameters)
    entered = np.bincount(graph.state[graph.targets], varied, len(agent.world))
    single = {"step cost": total / 10, "switch": draws, "finish": paths / 4, "cut": paths / 2}
    single |= {"offset": total / 4, "lapse": total / 100, "turning back": varied @ graph.back}
    weights = np.exp(parameters.get("goals", np.zeros(1)))
    rough: dict[str, np.ndarray] = {
        "goals": draws * weights / weights.sum(),
        "features": entered @ agent.design.columns**2,
        "tendencies": total / 2 * steps.options[:500].var(axis=0) if len(steps.options) else x[:0],
        "rewards": entered,
    } | {block: np.bincount(context, varied) for block, context in agent.contexts.items()}
    return agent.join(rough | {block: np.array([value]) for block, value in single.items()})


def _counts(agent: Agent, steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """How often each move was made, and how often it was open."""
    repeats, sources = np.repeat(steps.repeats, np.diff(steps.bounds)), agent.graph.sources
    made = np.bincount(steps.moves, repeats, len(sources))
    return made, np.bincount(sources, made)[sources]


def _marginal_curvature(
    agent: Agent, best: Optimum, steps: Steps, chosen: Ints
) -> tuple[Floats, Floats]:
    """The eigenvalues and axes of the chosen parameters' curvature, with fixed effects free."""
    count = len(first := fixed_effects(agent))
    whole = curvature(agent, best.x, steps, np.append(first, chosen))
    own, across = whole[:count, :count] + np.eye(count) / WIDE**2, whole[:count, count:]
    strengths, axes = np.linalg.eigh(
        whole[count:, count:] - across.T @ np.linalg.solve(own, across)
    )
    return strengths.clip(0), axes


def _evidence_of_habits(agent: Agent, x: Floats, pull: Floats, steps: Steps) -> dict[str, Floats]:
    """For each length of history, as if the moves out of each node were a multinomial sample."""
    (made, visits), found = _counts(agent, steps), {}
    share = (made + agent.habits(agent.split(x))) / (visits + 1)
    for block, context in agent.contexts.items():
        expected, where = np.bincount(context, visits * share), agent.blocks[block]
        free, met = np.bincount(context, visits * share * (1 - share)), expected > 0
        seen = expected * x[where] + pull[where]
        found[block] = _evidence(expected[met], seen[met], free[met] / expected[met])
    return found


def _evidence(strengths: np.ndarray, seen: Floats, freedom: Floats | float) -> Floats:
    """For each of the `WIDTHS`, log ∫ prior·exp(seen·θ − strengths·θ²/2), over independent θ."""
    variances = WIDTHS[:, None] ** 2
    growth = 1 + variances * strengths
    return (variances * seen**2 / growth - freedom * np.log(growth)).sum(axis=1) / 2
