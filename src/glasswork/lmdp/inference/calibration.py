"""Goals behind tracks, at a step cost that the tracks themselves set.

A cost for each cell would make confidence depend on the cell size, and on how often positions were
taken. So the cost is the one under which the posteriors along the way best predict where paths end.
"""

from collections.abc import Callable

import attrs
import numpy as np
import scipy  # It loads scipy.optimize, which is slow, only on first use.
from scipy.special import softmax

from glasswork.core.errors import InputError
from glasswork.lmdp.inference.desires import Desires, infer_goals
from glasswork.lmdp.numerics.arrays import Floats, rows_of
from glasswork.lmdp.planning.composition import Basis, solve_basis
from glasswork.lmdp.worlds.grids import Cells
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.tasks import Goals, as_tasks
from glasswork.lmdp.worlds.tracks import arrive

_COSTS = np.log(np.geomspace(1e-4, 10, 8))
_SURPRISE = 1e-3  # The least probability that counts, so that a few odd paths do not decide.
_MOST_GOALS, _REACH, _LEAST_SHARE = 8, 0.15, 0.04


def calibrate_goals(tracks: Paths, goals: Goals | None = None) -> Desires:
    """Like `infer_goals`, at the step cost whose posteriors best predict where the tracks end.

    Args:
        tracks: Paths on a grid, as `read_tracks` gives them.
        goals: The candidate goals. By default, up to 8 places at which many tracks end.

    Returns:
        The posteriors. Its `basis` and `paths` also suit `fit_goals`.

    Examples:
        >>> rows = "episode,x,y\\n1,0,0\\n1,2.2,0.4\\n1,4,2\\n2,0,0\\n2,1.9,-1.2\\n2,4,-2"
        >>> _ = open("tracks.csv", "w").write(rows)
        >>> tracks = lmdp.read_tracks("tracks.csv", 0.5)
        >>> lmdp.calibrate_goals(tracks, ["4,2", "4,-2"]).columns("episodes")["goal"]
        ['4,2', '4,-2']
    """
    if not isinstance(tracks, Paths) or not isinstance(cells := tracks.world.states, Cells):
        raise InputError("calibrating needs paths on a grid, as `read_tracks` gives them")
    tasks = as_tasks(
        tracks.world, _destinations(tracks, cells) if goals is None else goals, shared=False
    )
    ends = [tasks.task(k) for k in range(len(tasks.names))]
    paths = arrive(tracks, (task.terminals for task in ends))
    named = {
        name: {cells.name(state): float(reward) for state, reward in zip(*task, strict=True)}
        for name, task in zip(tasks.names, ends, strict=True)
    }

    def basis(log_cost: float) -> Basis:
        return solve_basis(tracks.world._scaled(np.exp(log_cost)), named, shared=False)

    loss = _loss(paths, basis)
    best = int(np.argmin([*map(loss, _COSTS)]))
    near = _COSTS[[max(best - 1, 0), min(best + 1, len(_COSTS) - 1)]]
    found = scipy.optimize.minimize_scalar(loss, bounds=near, options={"xatol": 0.05}).x
    return attrs.evolve(infer_goals(basis(found), paths), step_cost=float(np.exp(found)))


def _loss(paths: Paths, basis: Callable[[float], Basis]) -> Callable[[float], float]:
    """The mean surprise along the way at each path's last goal, by the log of the step cost."""
    path, lengths = rows_of(paths.bounds), np.diff(paths.bounds)

    def posterior(solved: Basis) -> Floats:
        costs = np.nan_to_num(solved.cost_to_go[paths.visited], posinf=1e100)
        return softmax(np.where(costs < 1e100, costs[paths.bounds[path]] - costs, -1e100), axis=1)

    plain = basis(0.0)
    last = posterior(plain)[paths.bounds[1:] - 1]
    last += np.array(
        [np.isin(paths.visited[paths.bounds[1:] - 1], plain[k].goals) for k in range(len(plain))]
    ).T
    doubt = 1 / (len(paths) + 2)  # Laplace's rule, so that few paths do not give certainty.
    labels = (1 - doubt) * np.eye(len(plain))[last.argmax(axis=1)] + doubt / len(plain)
    weights = labels[path] / lengths[path, None]
    return lambda log_cost: -float((weights * np.log(_SURPRISE + posterior(basis(log_cost)))).sum())


def _destinations(paths: Paths, cells: Cells) -> list[str]:
    """The middles of the crowds of the paths' ends, from the largest down."""
    place, moved = cells.x + 1j * cells.y, np.diff(paths.bounds) > 1
    states, counts = np.unique(paths.visited[paths.bounds[1:] - 1][moved], return_counts=True)
    seen, least, found = place[paths.visited], max(1, _LEAST_SHARE * moved.sum()), list[str]()
    ends, reach = place[states], _REACH * np.hypot(np.ptp(seen.real), np.ptp(seen.imag))
    while len(found) < _MOST_GOALS:
        crowds = [counts @ (np.abs(ends - end) <= reach) for end in ends]
        if found and max(crowds) < least:
            break
        crowd = counts * (np.abs(ends - ends[np.argmax(crowds)]) <= reach)
        middle = np.argmin([crowd @ np.abs(ends - end) for end in ends])
        found.append(cells.name(states[middle]))
        counts = (counts - crowd) * (np.abs(ends - ends[middle]) > reach)
    return [*dict.fromkeys(found)]
