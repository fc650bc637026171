"""The commands that explain observed behaviour."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from glasswork.cli.groups import with_groups
from glasswork.cli.lmdp.observing import Observations
from glasswork.cli.lmdp.options import (
    Candidates,
    Discount,
    HeldOut,
    Output,
    PathOptions,
    PathsFile,
    Slip,
    TasksFile,
    Terminals,
    WorldOptions,
    parse_rewards,
    parse_tasks,
)
from glasswork.cli.options import option
from glasswork.cli.output import progress_bar
from glasswork.core.errors import InputError


@with_groups
def goals(
    *,
    source: WorldOptions,
    observed: Observations,
    goal: Candidates = None,
    tasks: TasksFile = None,
    fit: Annotated[
        Literal["fixed", "blend", "changing"] | None,
        typer.Option(help="Fit task weights under this model. [default: an even prior]"),
    ] = None,
    switch: Annotated[float, option("P", "The chance of a new goal before each step.")] = 0.0,
    shared: Annotated[
        bool | None, typer.Option(help="Every goal ends every task. [default: with --fit blend]")
    ] = None,
    slip: Slip = 0.0,
    discount: Discount = 1.0,
    reading: PathOptions,
    output: Output,
) -> None:
    """Infer the goals behind observed paths or tracks.

    Without --goal, the candidates for tracks are the places at which many end.
    """
    import attrs

    from glasswork import lmdp
    from glasswork.lmdp.worlds.tracks import arrive

    output.check()
    if fit and switch:
        raise InputError("give --switch or --fit, not both; --fit changing finds the switch rate")
    tracked = observed.cell_size is not None
    if tracked and (shared or fit == "blend"):
        raise InputError("tracks may pass through other goals; use --fit fixed, without --shared")
    wanted = parse_tasks(goal, tasks) if goal or tasks or (observed.paths and not tracked) else None
    world, groups, unseen = observed.read(source, reading, wanted, slip=slip, discount=discount)
    seen, calibrated = groups[()], dict[str, Any]()
    if tracked:
        found = lmdp.calibrate_goals(seen, wanted)
        basis, seen = found.basis, found.paths
        calibrated = {"step_cost": found.step_cost, "p_value": found.p_value}
        unseen = {key: arrive(paths, basis._tasks.boundary) for key, paths in unseen.items()}
    else:
        together = fit == "blend" if shared is None else shared
        basis = lmdp.solve_basis(world, wanted or [], shared=together)
    with progress_bar("Fitting") as progress:
        if fit:
            found = lmdp.fit_goals(basis, seen, model=fit, progress=progress)
        else:
            found = lmdp.infer_goals(basis, seen, switch=switch)
    held_out = found.score(unseen[()]) if unseen else None
    found = attrs.evolve(found, held_out=held_out, **calibrated)
    output.deliver(found)


@with_groups
def physics(
    *,
    source: WorldOptions,
    paths: PathsFile,
    goal: Terminals = None,
    tasks: TasksFile = None,
    task_column: Annotated[str, option("NAME", "With --tasks, each path's task.")] = "task",
    prior: Annotated[float, option("N", "The prior's worth, in steps from each state.")] = 1.0,
    held_out: HeldOut = None,
    reading: PathOptions,
    output: Output,
) -> None:
    """Infer passive dynamics from the paths of agents with known goals.

    WORLD gives the possible moves, their costs and the prior.
    """
    import attrs

    from glasswork import lmdp

    output.check()
    world = source.open()
    wanted, columns = parse_tasks(goal, tasks), reading.keywords()

    def read(file: Path) -> Any:
        if tasks:
            return lmdp.read_demonstrations(file, world, wanted, task=task_column, **columns)
        return [(parse_rewards(world, goal), lmdp.read_paths(file, world, **columns))]

    seen, unseen = read(paths), held_out and read(held_out)
    with progress_bar("Fitting") as progress:
        found = lmdp.infer_physics(world, seen, prior=prior, progress=progress)
    if unseen:
        found = attrs.evolve(found, held_out=found.score(unseen))
    output.deliver(found)
