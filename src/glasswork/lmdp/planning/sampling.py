"""Running a policy."""

import numpy as np

from glasswork.core.errors import InputError
from glasswork.core.jit import jit
from glasswork.lmdp.numerics.arrays import Floats, Ints
from glasswork.lmdp.worlds.paths import Paths, draw
from glasswork.lmdp.worlds.world import World

MAX_SAMPLED = 20_000_000


def sample_paths(
    world: World, chances: Floats, start: int, count: int, max_steps: int, seed: int
) -> Paths:
    """Follow the moves' `chances` until there is no move to make, or for `max_steps`."""
    uniforms = np.random.default_rng(seed)
    room = 2**12
    visited, bounds = np.empty(0, np.int32), np.zeros(count + 1, np.int64)
    done, filled = 0, 0
    while done < count:
        if filled > MAX_SAMPLED:
            raise InputError(
                f"the sampled paths pass the limit of {MAX_SAMPLED:,} steps; ask for fewer paths, "
                "cut them with max_steps, or raise the step cost"
            )
        visited = np.append(visited, np.empty(room, np.int32))
        layout = (world.passive.indptr, world.targets, chances)
        done = _extend(*layout, start, max_steps, uniforms.random(room), visited, bounds, done)
        filled, room = len(visited), min(2 * room, 2**22)
    return Paths(world, visited[: bounds[-1]], bounds, [str(i) for i in range(count)])


@jit()
def _extend(
    indptr: Ints,
    targets: Ints,
    chances: Floats,
    start: int,
    max_steps: int,
    uniforms: Floats,
    visited: Ints,
    bounds: Ints,
    done: int,
) -> int:
    """Fill the end of `visited`, one state for each uniform. Returns the paths now finished."""
    offset = len(visited) - len(uniforms)
    for at in range(offset, len(visited)):
        if at > bounds[done]:
            state = visited[at - 1]
            move = draw(chances, indptr[state], indptr[state + 1], uniforms[at - offset])
            if move >= 0 and at - bounds[done] <= max_steps:
                visited[at] = targets[move]
                continue
            done += 1
            bounds[done] = at
            if done == len(bounds) - 1:
                break
        visited[at] = start
    return done
