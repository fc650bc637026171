"""The commands about what agents believe, and what they make of each other."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from glasswork.cli.groups import with_groups
from glasswork.cli.lmdp.options import (
    Candidates,
    Discount,
    Output,
    PathOptions,
    PathsFile,
    TasksFile,
    WorldOptions,
    parse_tasks,
)
from glasswork.cli.options import Seed, option
from glasswork.cli.output import progress_bar
from glasswork.core.errors import InputError


@with_groups
def beliefs(
    *,
    scene: Annotated[Path, typer.Argument(metavar="SCENE", help="A scene's TOML file.")],
    paths: PathsFile,
    actual: Annotated[
        str | None, option("WORLD", "The possible world of the paths. [default: inferred]")
    ] = None,
    actual_column: Annotated[str | None, option("NAME", "Or each path's possible world.")] = None,
    finished: Annotated[
        bool | None,
        typer.Option(help="Each path ends by taking a thing. [default: where there is one]"),
    ] = None,
    rationality: Annotated[float, option("B", "The inverse temperature of choices.")] = 2.5,
    resolution: Annotated[int, option("N", "Initial beliefs are multiples of 1/N.")] = 3,
    doubt: Annotated[float, option("P", "The share of a belief that is spread evenly.")] = 0.075,
    true_belief: Annotated[
        bool, typer.Option("--true-belief", help="Assume that the agent knows the world.")
    ] = False,
    reading: PathOptions,
    output: Output,
) -> None:
    """Infer desires and initial beliefs together, at each step of observed paths."""
    import attrs

    from glasswork import lmdp
    from glasswork.lmdp.readers import read_groups
    from glasswork.lmdp.worlds.paths import joined

    output.check()
    if actual and actual_column:
        raise InputError("give --actual or --actual-column, not both")
    setting, columns = lmdp.read_scene(scene), reading.keywords()
    if actual_column:
        groups = read_groups(paths, setting.layout, [actual_column], **columns)
        seen = joined([*groups.values()])
        worlds: list[str | None] = [name for (name,), part in groups.items() for _ in part.episodes]
        if len(set(seen.episodes)) < len(seen):  # Each world numbers its own.
            names = [f"{world}/{name}" for world, name in zip(worlds, seen.episodes, strict=True)]
            seen = attrs.evolve(seen, episodes=names)
    else:
        seen = lmdp.read_paths(paths, setting.layout, **columns)
        worlds = [actual] * len(seen)
    with progress_bar("Inferring") as progress:
        found = lmdp.infer_beliefs(
            setting,
            seen,
            actual=worlds,
            finished=finished,
            rationality=rationality,
            resolution=resolution,
            doubt=doubt,
            true_belief=true_belief,
            progress=progress,
        )
    output.deliver(found)


@with_groups
def reason(
    *,
    source: WorldOptions,
    goal: Candidates = None,
    tasks: TasksFile = None,
    start: Annotated[str, option("STATE", "Where the actors begin.")],
    intent: Annotated[
        Literal["legible", "deceptive"], typer.Option(help="What actors want of the observer.")
    ] = "legible",
    level: Annotated[int, option("N", "The highest level of reasoning.")] = 1,
    strength: Annotated[float, option("L", "How much the observer's opinion matters.")] = 2.0,
    paths: Annotated[Path | None, option("FILE", "Let each level explain these paths.")] = None,
    reading: PathOptions,
    output: Output,
) -> None:
    """Plan for actors who want to be read or to mislead, and observers who allow for that."""
    import attrs

    from glasswork import lmdp

    output.check()
    world, goals = source.open(), parse_tasks(goal, tasks)
    seen = lmdp.read_paths(paths, world, **reading.keywords()) if paths else None
    with progress_bar("Reasoning") as progress:
        found = lmdp.reason(
            world,
            goals,
            start=start,
            intent=intent,
            level=level,
            strength=strength,
            progress=progress,
        )
    output.deliver(attrs.evolve(found, paths=seen))


@with_groups
def roles(
    *,
    source: WorldOptions,
    episodes: Annotated[
        Path | None,
        typer.Argument(metavar="[EPISODES]", help="A table of episode, actor and partner."),
    ] = None,
    goal: Candidates = None,
    tasks: TasksFile = None,
    care: Annotated[float, option("C", "How much the actor's costs matter to the partner.")] = 10.0,
    effort: Annotated[float, option("E", "The partner's share of a move's cost.")] = 0.5,
    discount: Discount = 0.95,
    simulate: Annotated[
        Literal["help", "hinder", "ignore"] | None,
        typer.Option(help="Simulate episodes with this role and the first goal."),
    ] = None,
    actor: Annotated[str | None, option("STATE", "Where a simulated actor begins.")] = None,
    partner: Annotated[str | None, option("STATE", "Where a simulated partner begins.")] = None,
    samples: Annotated[int, option("N", "How many episodes to simulate.", min=1)] = 6,
    seed: Seed = 0,
    output: Output,
) -> None:
    """Infer whether a partner helps, hinders or ignores an actor."""
    from glasswork import lmdp

    output.check()
    pair = lmdp.Pair(
        source.open(), parse_tasks(goal, tasks), care=care, effort=effort, discount=discount
    )
    if episodes and not (simulate or actor or partner):
        found = lmdp.infer_roles(pair, episodes)
    elif simulate and actor and partner and not episodes:
        found = lmdp.infer_roles(
            pair, pair.sample(0, simulate, (actor, partner), samples, seed=seed)
        )
    else:
        raise InputError("give either EPISODES, or --simulate with --actor and --partner")
    output.deliver(found)
