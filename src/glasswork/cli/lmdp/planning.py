"""The commands that find behaviour: `solve`, `learn` and `hierarchy`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from glasswork.cli.groups import with_groups
from glasswork.cli.lmdp.options import (
    Candidates,
    Discount,
    Output,
    PathOptions,
    Slip,
    TasksFile,
    Terminals,
    WorldOptions,
    parse_rewards,
    parse_tasks,
)
from glasswork.cli.options import Seed, option
from glasswork.cli.output import progress_bar
from glasswork.core.errors import InputError, needing_extras, quote

if TYPE_CHECKING:
    from glasswork.lmdp import World


@with_groups
def solve(
    *,
    source: WorldOptions,
    goal: Terminals = None,
    start: Annotated[str | None, option("STATE", "Give the most probable path from here.")] = None,
    slip: Slip = 0.0,
    discount: Discount = 1.0,
    samples: Annotated[int, option("N", "Also draw N paths from --start.", min=0)] = 0,
    max_steps: Annotated[int | None, option("N", "Cut sampled paths after N steps.", min=1)] = None,
    seed: Seed = 0,
    output: Output,
) -> None:
    """Find the optimal plan for a goal.

    WORLD may also be a toy-text environment of Gymnasium, such as gym:FrozenLake-v1. Its rewards
    are multiplied by --step-cost.
    """
    import attrs

    from glasswork import lmdp

    output.check()
    if samples and start is None:
        raise InputError("--samples needs --start")
    world, rewards = _task(source, goal, slip, discount)
    plan = lmdp.solve(world, rewards, start=start)
    if samples and start is not None:
        plan = attrs.evolve(
            plan, samples=plan.sample(start, samples, seed=seed, max_steps=max_steps)
        )
    output.deliver(plan)


def _task(
    source: WorldOptions, goals: list[str] | None, slip: float, discount: float
) -> tuple["World", dict[Any, float]]:
    """The world and its terminal rewards. An environment brings terminals of its own."""
    if not source.world_name.startswith("gym:"):
        world = source.open(slip, discount)
        return world, parse_rewards(world, goals)
    if slip or source.stay or source.moves or source.undirected:
        raise InputError("of the options for a world, gym:ID takes only --step-cost and --discount")
    with needing_extras():
        from glasswork.lmdp.gym import read_env
    world, ends = read_env(source.world_name[4:], reward_scale=source.step_cost, discount=discount)
    rewards = {str(state): reward for state, reward in ends.items()}
    return world, rewards | (parse_rewards(world, goals) if goals else {})


@with_groups
def learn(
    *,
    source: WorldOptions,
    goal: Candidates = None,
    tasks: TasksFile = None,
    steps: Annotated[int, option("N", "How many moves to learn from.", min=1)] = 1_000_000,
    paths: Annotated[Path | None, option("FILE", "Replay these paths; else simulate.")] = None,
    rate: Annotated[float | None, option("R", "A constant rate. [default: falling]")] = None,
    shared: Annotated[bool, typer.Option(help="Every goal ends every task, for blending.")] = True,
    check: Annotated[
        bool, typer.Option("--check", help="Compare with the exact solution.")
    ] = False,
    reading: PathOptions,
    seed: Seed = 0,
    output: Output,
) -> None:
    """Learn several tasks at once by z-learning."""
    import attrs

    from glasswork import lmdp

    output.check()
    world = source.open()
    columns = reading.keywords()
    seen = lmdp.read_paths(paths, world, **columns) if paths else None
    options: dict[str, Any] = {"steps": steps, "rate": rate, "shared": shared, "seed": seed}
    with progress_bar("Learning") as progress:
        learned = lmdp.learn(
            world, parse_tasks(goal, tasks), paths=seen, progress=progress, **options
        )
    output.deliver(attrs.evolve(learned, errors=learned.errors()) if check else learned)


@with_groups
def hierarchy(
    *,
    source: WorldOptions,
    subtasks: Annotated[str, option("N,M", "How many subtasks each layer has, finest first.")],
    steps: Annotated[int | None, option("N", "Learn them from N moves. [default: solve]")] = None,
    goal: Annotated[str | None, option("STATE", "Plan for this goal through the layers.")] = None,
    start: Annotated[str | None, option("STATE", "Give the most probable path from here.")] = None,
    goal_steps: Annotated[
        int | None, option("N", "Learn the goal from N moves. [default: solve]")
    ] = None,
    seed: Seed = 0,
    output: Output,
) -> None:
    """Discover subtasks, stack layers on them, and plan or learn through the layers."""
    import attrs

    from glasswork import lmdp

    output.check()
    if not re.fullmatch(r" *\d{1,9} *(, *\d{1,9} *)*", subtasks):
        raise InputError(f"--subtasks {quote(subtasks)}: give whole numbers, such as 16,4")
    if goal is None and (start is not None or goal_steps is not None):
        raise InputError("--start and --goal-steps need --goal")
    world, counts = source.open(), [int(count) for count in subtasks.split(",")]
    for state in filter(None, (goal, start)):
        world.index(state)  # A mistyped state is refused before the work starts.
    with progress_bar("Finding subtasks") as progress:
        found = lmdp.discover_subtasks(world, counts, steps=steps, seed=seed, progress=progress)
    if goal is not None and goal_steps is not None:
        found = attrs.evolve(
            found, plan=found.learn(goal, steps=goal_steps, start=start, seed=seed)
        )
    elif goal is not None:
        found = attrs.evolve(found, plan=found.solve(goal, start=start))
    output.deliver(found)
