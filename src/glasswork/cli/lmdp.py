"""`glasswork lmdp`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from glasswork.cli.options import Json, Out, Overwrite, Seed, option
from glasswork.cli.output import check_out, deliver, progress_bar, say
from glasswork.core.errors import InputError, quote

if TYPE_CHECKING:
    from glasswork.lmdp import World

app = typer.Typer(
    no_args_is_help=True,
    help="Linearly solvable control: from two of physics, desires and actions, infer the third.",
)

WorldName = Annotated[
    str,
    typer.Argument(metavar="WORLD", help="An edge table, a maze, a MovingAI map, or hanoi:DISCS."),
]
PathsFile = Annotated[Path, typer.Argument(metavar="PATHS", help="A table of observed paths.")]
StepCost = Annotated[float, option("Q", "The cost of a step; on a grid, of a unit of length.")]
Moves = Annotated[int | None, option("4|8", "Moves on a grid. [default: 4 in a maze, 8 on a map]")]
Undirected = Annotated[bool, typer.Option("--undirected", help="A table's edges go both ways.")]
Terminals = Annotated[
    list[str] | None,
    option("STATE", "A state or a query, perhaps with =REWARD. Repeat it for more.", "--goal"),
]
Candidates = Annotated[
    list[str] | None, option("STATE", "One task's goal: a state or a query. Repeat it.", "--goal")
]
TasksFile = Annotated[Path | None, option("FILE", "A table with columns task, state and reward.")]
EpisodeColumn = Annotated[str, option("NAME", "The column that names each path.")]
StateColumn = Annotated[str, option("NAME", "The column of states.")]
Only = Annotated[list[str] | None, option("COLUMN=VALUE", "Use only these rows of the paths.")]
HeldOut = Annotated[Path | None, option("FILE", "Also give the log-likelihood of these paths.")]


@app.command()
def solve(
    world_name: WorldName,
    goal: Terminals = None,
    start: Annotated[str | None, option("STATE", "Give the most probable path from here.")] = None,
    step_cost: StepCost = 1.0,
    moves: Moves = None,
    undirected: Undirected = False,
    samples: Annotated[int, option("N", "Also draw N paths from --start.", min=0)] = 0,
    seed: Seed = 0,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Find the optimal plan for a goal."""
    import attrs

    from glasswork import lmdp

    check_out(out, overwrite)
    if samples and start is None:
        raise InputError("--samples needs --start")
    world = _world(world_name, step_cost, moves, undirected)
    plan, drawn = lmdp.solve(world, _rewards(world, goal), start=start), {}
    if samples and start is not None:
        paths = plan.sample(start, samples, seed=seed)
        plan, drawn = attrs.evolve(plan, samples=paths), {"samples": list(paths)}
    deliver(plan, plan.report() | drawn, as_json=as_json, out=out, overwrite=overwrite)


@app.command()
def learn(
    world_name: WorldName,
    goal: Candidates = None,
    tasks: TasksFile = None,
    steps: Annotated[int, option("N", "How many moves to learn from.", min=1)] = 1_000_000,
    paths: Annotated[Path | None, option("FILE", "Replay these paths; else simulate.")] = None,
    rate: Annotated[float | None, option("R", "A constant rate. [default: falling]")] = None,
    shared: Annotated[bool, typer.Option(help="Every goal ends every task, for blending.")] = True,
    check: Annotated[
        bool, typer.Option("--check", help="Compare with the exact solution.")
    ] = False,
    step_cost: StepCost = 1.0,
    moves: Moves = None,
    undirected: Undirected = False,
    episode_column: EpisodeColumn = "episode",
    state_column: StateColumn = "state",
    only: Only = None,
    seed: Seed = 0,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Learn several tasks at once by z-learning."""
    from glasswork import lmdp

    check_out(out, overwrite)
    world = _world(world_name, step_cost, moves, undirected)
    columns = _columns(episode_column, state_column, only)
    seen = lmdp.read_paths(paths, world, **columns) if paths else None
    options: dict[str, Any] = {"steps": steps, "rate": rate, "shared": shared, "seed": seed}
    with progress_bar("Learning") as progress:
        learned = lmdp.learn(world, _tasks(goal, tasks), paths=seen, progress=progress, **options)
    fields = {"tasks": learned.names, "steps": steps, "residuals": learned.residuals}
    fields["residual"] = max(learned.residuals)
    if check:
        errors = learned.errors()
        fields |= {"errors": errors, "largest_error": errors.max()}
    deliver(learned, fields, as_json=as_json, out=out, overwrite=overwrite)
    if check and not as_json:
        say(f"\nThe largest error in a cost-to-go is {errors.max():.3g}.")


@app.command()
def goals(
    world_name: WorldName,
    paths: PathsFile,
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
    held_out: HeldOut = None,
    step_cost: StepCost = 1.0,
    moves: Moves = None,
    undirected: Undirected = False,
    episode_column: EpisodeColumn = "episode",
    state_column: StateColumn = "state",
    only: Only = None,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Infer the goals behind observed paths."""
    import attrs

    from glasswork import lmdp

    check_out(out, overwrite)
    if fit and switch:
        raise InputError("give --switch or --fit, not both; --fit changing finds the switch rate")
    world = _world(world_name, step_cost, moves, undirected)
    columns = _columns(episode_column, state_column, only)
    seen = lmdp.read_paths(paths, world, **columns)
    unseen = lmdp.read_paths(held_out, world, **columns) if held_out else None
    together = fit == "blend" if shared is None else shared
    basis = lmdp.solve_basis(world, _tasks(goal, tasks), shared=together)
    with progress_bar("Fitting") as progress:
        if fit:
            found = lmdp.fit_goals(basis, seen, model=fit, progress=progress)
        else:
            found = lmdp.infer_goals(basis, seen, switch=switch)
    if unseen:
        found = attrs.evolve(found, held_out=found.score(unseen))
    fields = found.report() | {
        "tasks": basis.names,
        "ranking": found.ranking(),
        "weights": found.weights,
        "shares": found.shares,
        "posteriors": dict(zip(seen.episodes, found.posteriors, strict=True)),
    }
    deliver(found, fields, as_json=as_json, out=out, overwrite=overwrite)
    if not found.converged:
        raise typer.Exit(1)


@app.command()
def physics(
    world_name: WorldName,
    paths: PathsFile,
    goal: Terminals = None,
    tasks: TasksFile = None,
    task_column: Annotated[str, option("NAME", "With --tasks, each path's task.")] = "task",
    prior: Annotated[float, option("N", "The prior's worth, in steps from each state.")] = 1.0,
    held_out: HeldOut = None,
    step_cost: StepCost = 1.0,
    moves: Moves = None,
    undirected: Undirected = False,
    episode_column: EpisodeColumn = "episode",
    state_column: StateColumn = "state",
    only: Only = None,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Infer passive dynamics from the paths of agents with known goals.

    WORLD gives the possible moves, their costs and the prior.
    """
    import attrs

    from glasswork import lmdp

    check_out(out, overwrite)
    world = _world(world_name, step_cost, moves, undirected)
    wanted, columns = _tasks(goal, tasks), _columns(episode_column, state_column, only)

    def read(file: Path) -> Any:
        if tasks:
            return lmdp.read_demonstrations(file, world, wanted, task=task_column, **columns)
        return [(_rewards(world, goal), lmdp.read_paths(file, world, **columns))]

    seen, unseen = read(paths), held_out and read(held_out)
    with progress_bar("Fitting") as progress:
        found = lmdp.infer_physics(world, seen, prior=prior, progress=progress)
    if unseen:
        found = attrs.evolve(found, held_out=found.score(unseen))
    estimates = [dict(zip(found.COLUMNS, row, strict=True)) for row in found.rows()]
    fields = found.report() | {"moves": estimates, "unidentified": found.unidentified}
    deliver(found, fields, as_json=as_json, out=out, overwrite=overwrite)
    if not found.converged:
        raise typer.Exit(1)


def _world(name: str, step_cost: float, moves: int | None, undirected: bool) -> "World":
    from glasswork import lmdp

    if tower := re.fullmatch(r"hanoi:(-?\d{1,9})", name, re.IGNORECASE):
        return lmdp.hanoi(int(tower[1]), step_cost=step_cost)
    return lmdp.read_world(name, step_cost=step_cost, moves=moves, undirected=undirected)


def _rewards(world: "World", goals: list[str] | None) -> dict[str, float]:
    if not goals:
        raise InputError("give a goal with --goal")
    rewards: dict[str, float] = {}
    for text in goals:
        state, equals, number = text.rpartition("=")
        if not equals or world.states.find(text) is not None:
            state, number = text, "0"
        try:
            reward = float(number)
        except ValueError:
            raise InputError(f"--goal {quote(text)}: {quote(number)} is not a reward") from None
        if state.strip() in rewards:
            raise InputError(f"--goal {quote(state)} is given twice")
        rewards[state.strip()] = reward
    return rewards


def _tasks(goals: list[str] | None, file: Path | None) -> Any:
    from glasswork import lmdp

    if bool(goals) == bool(file):
        raise InputError("give either --goal or --tasks")
    return lmdp.read_tasks(file) if file else goals


def _columns(episode: str, state: str, only: list[str] | None) -> dict[str, Any]:
    for text in only or []:
        if "=" not in text:
            raise InputError(f"--only {quote(text)}: write it as COLUMN=VALUE")
    filters = dict(text.split("=", 1) for text in only or [])
    if len(filters) < len(only or []):
        raise InputError("--only names a column twice")
    return {"episode": episode, "state": state, "only": filters}
