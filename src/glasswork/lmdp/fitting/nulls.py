"""The null control: how much does a model with goals gain on walkers who are known to have none?

The walkers follow the best model without goals. Their habits are as strong as the fitted ones, but
are drawn afresh from the prior: the fitted habits would lead to the very goals that are in doubt.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import stdtrit

from glasswork.core.progress import Progress
from glasswork.lmdp.fitting.models import Model
from glasswork.lmdp.fitting.selection import Search
from glasswork.lmdp.fitting.simulation import simulate
from glasswork.lmdp.worlds.paths import Paths

_FEWEST, _BEYOND_DOUBT = 4, 0.999
_CLEAR = 4.0  # Standard errors.


def aimless_paths(search: Search, random: np.random.Generator) -> Paths:
    """Paths with the starts and the lengths of the observed ones, by walkers who want nothing."""
    trial = search.trials[search.aimless]
    agent, optimum, x = trial.agent, trial.optimum, trial.optimum.x.copy()
    for block, width in optimum.widths.items():
        x[agent.blocks[block]] = random.normal(0, width, agent.sizes[block])
    return simulate(agent, x, search.paths, random)


def gains(
    search: Search, model: Model, settings: Mapping[str, Any], progress: Progress
) -> list[float]:
    """The lead of the best model with goals or rewards, on sets of aimless paths.

    They stop at the first that reaches the lead of `model`, or once that lies above their 99.9%
    prediction limit. Each repeats the whole search, unless the lead is too clear to come from
    having tried several models.
    """
    (observed, error), found = search.lead(model), list[float]()
    random = np.random.default_rng([settings["seed"], 1])
    clear = observed > _CLEAR * max(error, _CLEAR)
    alone = clear or sum(each.motivated for each in search.trials) == 1
    while len(found) < settings["nulls"] and not _settled(observed, found):
        progress(len(found) / settings["nulls"], f"simulated null {len(found) + 1}")
        paths = aimless_paths(search, random)
        null = Search(search.design, paths, search.folds, search.goals, search.history)
        if alone:
            null.score(search.aimless)
        found.append(null.lead(model if alone else null.contender(settings["terms"]))[0])
    return found


def _settled(observed: float, found: list[float]) -> bool:
    if len(found) < _FEWEST or max(found) >= observed:
        return max(found, default=-np.inf) >= observed
    near = np.maximum(found, -observed)  # How badly a model loses says nothing of its wins.
    spread = max(float(near.std(ddof=1)), 1.0) * (1 + 1 / len(found)) ** 0.5
    return bool(observed > near.mean() + stdtrit(len(found) - 1, _BEYOND_DOUBT) * spread)
