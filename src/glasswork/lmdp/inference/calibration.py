"""Goals behind tracks, at a step cost that the tracks themselves set.

A cost for each cell would make confidence depend on the cell size, and on how often positions were
taken. So the cost is the one under which the posteriors along the way best predict where paths end.

That cost, the ends that are moved into goals, and candidates that the tracks suggest all favour the
goals. So whether there are any is tested apart, on the tracks as they were.
"""

from collections.abc import Callable, Sequence

import attrs
import numpy as np
import scipy  # It loads scipy.optimize, which is slow, only on first use.
from scipy.special import bdtrc, ndtr, ndtri, softmax

from glasswork.core.errors import InputError
from glasswork.core.settings import check_type
from glasswork.lmdp.inference import wandering
from glasswork.lmdp.inference.desires import Desires, infer_goals
from glasswork.lmdp.numerics.arrays import Floats, Ints, rows_of
from glasswork.lmdp.planning.composition import Basis, solve_basis
from glasswork.lmdp.worlds.grids import Cells
from glasswork.lmdp.worlds.paths import Paths
from glasswork.lmdp.worlds.tasks import Goals, as_tasks
from glasswork.lmdp.worlds.tracks import BESIDE, arrive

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
        >>> found = lmdp.calibrate_goals(tracks, ["4,2", "4,-2"])
        >>> [int(each[-1].argmax()) for each in found.posteriors], found.explained  # Two are few.
        ([0, 1], False)
    """
    check_type(tracks, Paths, "lmdp.read_tracks")
    if not isinstance(tracks, Paths) or not isinstance(cells := tracks.world.states, Cells):
        raise InputError("calibrating needs paths on a grid, as `read_tracks` gives them")
    tasks = as_tasks(
        tracks.world, _destinations(tracks, cells) if goals is None else goals, shared=False
    )
    ends = [tasks.task(k) for k in range(len(tasks.names))]
    paths = arrive(tracks, np.concatenate([task.terminals for task in ends]))
    named = {
        name: {cells.name(state): float(reward) for state, reward in zip(*task, strict=True)}
        for name, task in zip(tasks.names, ends, strict=True)
    }

    def basis(log_cost: float) -> Basis:
        scaled = tracks.world._with(cost=np.exp(log_cost) * tracks.world.cost)
        return solve_basis(scaled, named, shared=False)

    def misfit(log_cost: float) -> float:
        scores = infer_goals(basis(log_cost), paths).log_likelihoods
        return -float(scores[np.isfinite(scores)].sum())

    loss = _loss(paths, basis) if len(named) > 1 else misfit  # One goal's posterior is always 1.
    best = int(np.argmin([*map(loss, _COSTS)]))
    near = _COSTS[[max(best - 1, 0), min(best + 1, len(_COSTS) - 1)]]
    found = scipy.optimize.minimize_scalar(loss, bounds=near, options={"xatol": 0.05}).x
    solved, by_name = basis(found), np.argsort(tracks.episodes)
    moved = by_name[tracks._lengths[by_name] > 0]
    if goals is None:  # Each half of the tracks is tested on the places that the other suggests.
        halves = [tracks._subset(moved[k::2]) for k in range(2 * (len(moved) > 1))]
        tests = [
            infer_goals(solve_basis(solved.world, _destinations(other, cells), shared=False), own)
            for own, other in zip(halves, halves[::-1], strict=True)
        ]
    else:
        tests = [infer_goals(solved, tracks._subset(moved))]
    p_value = _p_value(tests, cells, tracks.visited)
    return attrs.evolve(infer_goals(solved, paths), step_cost=float(np.exp(found)), p_value=p_value)


def _p_value(tests: Sequence[Desires], cells: Cells, visited: Ints) -> float:
    """How often aimless walkers would steer for their goals as much, or stop beside them as often.

    Such a walker is as likely to be beside a goal at its end as anywhere in its second half.
    """
    place, scores = cells.x + 1j * cells.y, np.zeros(2)
    edges = _edges(place, visited)
    for test in tests:
        paths, near = test.paths, np.zeros(len(place), bool)
        for state in test.basis._tasks.boundary:
            near |= np.abs(place - place[state]) < BESIDE
        middles = (paths.bounds[:-1] + paths.bounds[1:]) // 2
        late = np.arange(len(paths.visited)) >= middles[rows_of(paths.bounds)]
        ended, share = near[paths._ends], near[paths.visited[late]].mean()
        stopping = -ndtri(np.clip(bdtrc(ended.sum() - 1, len(paths), share), 1e-300, 0.99))
        scores += stopping, wandering.steering(test.basis, paths, test._beliefs, edges)
    return min(1.0, 2 * float(ndtr(-scores.max() / max(len(tests), 1) ** 0.5)))


def _edges(place: np.ndarray, visited: Ints) -> Floats:
    """How near each cell is to the rim of the tracks, by several measures.

    An arena's walls may not be on the map, and to turn away from them is to turn towards any goal.
    """
    depth = np.full(len(place), np.inf)
    for turn in np.exp(2j * np.pi * np.arange(16) / 16):
        depth = np.minimum(depth, (place[visited] * turn).real.max() - (place * turn).real)
    outside = 3.0 * (depth < -1e-9)  # Scaled, since the prior on each tilt is narrow.
    return np.column_stack([outside, *(3 * np.exp(-depth.clip(0) / n) for n in (0.5, 2, 8))])


def _loss(paths: Paths, basis: Callable[[float], Basis]) -> Callable[[float], float]:
    """The mean surprise along the way at each path's last goal, by the log of the step cost."""
    path, lengths = rows_of(paths.bounds), np.diff(paths.bounds)

    def posterior(solved: Basis) -> Floats:
        costs = np.nan_to_num(solved.cost_to_go[paths.visited], posinf=1e100)
        return softmax(np.where(costs < 1e100, costs[paths.bounds[path]] - costs, -1e100), axis=1)

    plain = basis(0.0)
    last = posterior(plain)[paths._last_rows]
    last += np.array([np.isin(paths._ends, plain[k].goals) for k in range(len(plain))]).T
    doubt = 1 / (len(paths) + 2)  # Laplace's rule, so that few paths do not give certainty.
    labels = (1 - doubt) * np.eye(len(plain))[last.argmax(axis=1)] + doubt / len(plain)
    weights = labels[path] / lengths[path, None]
    return lambda log_cost: -float((weights * np.log(_SURPRISE + posterior(basis(log_cost)))).sum())


def _destinations(paths: Paths, cells: Cells) -> list[str]:
    """The middles of the crowds of the paths' ends, from the largest down."""
    place, moved = cells.x + 1j * cells.y, paths._lengths > 0
    states, counts = np.unique(paths._ends[moved], return_counts=True)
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
