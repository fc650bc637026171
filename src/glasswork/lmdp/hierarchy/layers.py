"""One layer of a hierarchy of multitask LMDPs (Saxe, Earle and Rosman, 2017).

Subgoals are extra terminals. F(x, k) is the desirability of subgoal k when the first subgoal to be
entered ends the episode. Its rows at the subgoals are the weights of the moves of the layer above.
The solution of z = M·z + b then splits exactly into

    z = local + F·z_above,        z_above = M_above·z_above + local at the subgoals,

where `local` is the solution when entering any subgoal is worth nothing. So the layer above sets
the rewards z_above with which this layer blends its subtasks.
"""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from glasswork.core.progress import Progress, silent
from glasswork.lmdp.learning.experience import Experience
from glasswork.lmdp.learning.zlearning import learn_from, passive_experience
from glasswork.lmdp.numerics import wide
from glasswork.lmdp.numerics.arrays import Floats, Ints, log, log_sum_rows
from glasswork.lmdp.worlds.tasks import Tasks
from glasswork.lmdp.worlds.world import World, log_solve, weighted_world


@attrs.frozen(eq=False)
class Layer:
    """A world, its subtasks, and log F as a (states, subtasks) array."""

    world: World
    subgoals: Ints
    membership: Floats
    log_basis: Floats

    @cached_property
    def above(self) -> World:
        """The next layer's world, whose states are this one's subgoals."""
        sources, targets = np.indices((len(self.subgoals),) * 2).reshape(2, -1)
        logs = self.log_basis[self.subgoals].ravel()
        return weighted_world(len(self.subgoals), sources, targets, logs)

    def blend(self, local: Floats, higher: Sequence["Layer"]) -> Floats:
        """log z, from the log of the local solution."""
        if higher:
            layer = higher[0]
            stops = np.isin(layer.world.targets, layer.subgoals)
            rewards = layer.blend(
                _with_sources(layer.world, local[self.subgoals], stops), higher[1:]
            )
        else:
            rewards = _with_sources(self.above, local[self.subgoals], False)
        return np.logaddexp(local, logsumexp(self.log_basis + rewards, axis=1))


def until_subgoal(
    world: World,
    subgoals: Ints,
    goal: int | None,
    steps: int | None,
    seed: int = 0,
    rate: float | None = None,
    progress: Progress = silent,
) -> Floats:
    """log z for episodes that end on entering a subgoal, solved or else learned from `steps` moves.

    With a `goal` it has one column, for that goal. Otherwise it has a column for each subgoal.
    """
    size, count = len(world), len(subgoals)
    entered = np.arange(size)
    entered[subgoals] = size + np.arange(count)  # Each subgoal gets a terminal copy.
    where = (world.sources, entered[world.targets])
    shape = (size + count, size + count)
    split = World(*(sparse.coo_array((v, where), shape) for v in (world.passive.data, world.cost)))
    boundary = size + np.arange(count) if goal is None else np.array([goal])
    rewards = log(np.eye(len(boundary)))
    tasks = Tasks(tuple(map(str, boundary)), boundary, rewards, np.ones(rewards.shape, bool))
    if steps is None:
        z = tasks.solve(split)
    else:  # The same walk as a flat learner's, which goes on through the subgoals.
        walk, same = passive_experience(world, seed, goal), split._find_moves(*where)
        source = Experience(lambda *stretch: same[walk.moves(*stretch)], np.ones(len(same)))
        z = learn_from(source, split, tasks, steps, rate, progress=progress)[0]
    return -wide.to_cost(z[:size])


def _with_sources(world: World, log_sources: Floats, stops: np.ndarray | bool) -> Floats:
    """log z for z = M·z + b, where the moves that `stops` marks are left out of M."""
    if np.isneginf(log_sources).all():
        return log_sources
    logs = np.where(stops, -np.inf, world._log_weights)
    spare = -np.expm1(log_sum_rows(logs, world.passive.indptr))
    scale = (log_sources - np.log(spare.clip(1e-12) / 2)).max()  # Then no cost is negative.
    return scale + log_solve(world.sources, world.targets, logs, log_sources - scale)
