"""The arguments and options that the commands of `glasswork lmdp` share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from glasswork.cli.options import Json, Out, Overwrite, option
from glasswork.cli.output import check_out, deliver
from glasswork.core.errors import InputError, quote

if TYPE_CHECKING:
    from glasswork.core.results import Result
    from glasswork.lmdp import World

WorldName = Annotated[
    str,
    typer.Argument(metavar="WORLD", help="An edge table, a maze, a MovingAI map, or hanoi:DISCS."),
]
PathsFile = Annotated[Path, typer.Argument(metavar="PATHS", help="A table of observed paths.")]
StepCost = Annotated[float, option("Q", "The cost of a step; on a grid, of a unit of length.")]
Moves = Annotated[int | None, option("4|8", "Moves on a grid. [default: 4 in a maze, 8 on a map]")]
Undirected = Annotated[bool, typer.Option("--undirected", help="A table's edges go both ways.")]
Slip = Annotated[float, option("P", "On a grid, the probability that a move goes sideways.")]
Discount = Annotated[float, option("G", "What the future is multiplied by at each step.")]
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


class WorldOptions(NamedTuple):
    """WORLD, and the options that say how to build it."""

    world_name: WorldName
    step_cost: StepCost = 1.0
    moves: Moves = None
    undirected: Undirected = False
    stay: Annotated[bool, typer.Option("--stay", help="On a grid, staying put is a move.")] = False

    def open(self, slip: float = 0.0, discount: float = 1.0) -> "World":
        """The world in a file, or the Tower of Hanoi."""
        from glasswork import lmdp

        if tower := re.fullmatch(r"hanoi:(-?\d{1,9})", self.world_name, re.IGNORECASE):
            if slip or self.stay or discount != 1:
                raise InputError("--slip, --stay and --discount do not apply to hanoi:DISCS")
            return lmdp.hanoi(int(tower[1]), step_cost=self.step_cost)
        return lmdp.read_world(
            self.world_name,
            step_cost=self.step_cost,
            moves=self.moves,
            undirected=self.undirected,
            slip=slip,
            stay=self.stay,
            discount=discount,
        )


class PathOptions(NamedTuple):
    """The options that say how to read a table of paths."""

    episode_column: EpisodeColumn = "episode"
    state_column: StateColumn = "state"
    only: Only = None

    def keywords(self) -> dict[str, Any]:
        """The keyword arguments of `read_paths`."""
        filters = _parse_only(self.only)
        return {"episode": self.episode_column, "state": self.state_column, "only": filters}


class Output(NamedTuple):
    """Where a result goes."""

    out: Out = None
    overwrite: Overwrite = False
    as_json: Json = False

    def check(self) -> None:
        """Refuse an unusable --out before the work starts."""
        check_out(self.out, self.overwrite)

    def deliver(self, result: "Result") -> None:
        """Save and print the result. A fit that has not converged is a miss."""
        deliver(result, as_json=self.as_json, out=self.out, overwrite=self.overwrite)
        if not getattr(result, "converged", True):
            raise typer.Exit(1)


def parse_rewards(world: "World", goals: list[str] | None) -> dict[str, float]:
    """One task's terminal rewards, from each --goal STATE=REWARD."""
    if not goals and world.discount == 1:
        raise InputError("give a goal with --goal; or to solve for rewards without end, --discount")
    rewards: dict[str, float] = {}
    for text in goals or []:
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


def parse_tasks(goals: list[str] | None, file: Path | None) -> Any:
    """Several tasks, from each --goal or from --tasks."""
    from glasswork import lmdp

    if bool(goals) == bool(file):
        raise InputError("give either --goal or --tasks")
    return lmdp.read_tasks(file) if file else goals


def _parse_only(texts: list[str] | None) -> dict[str, str]:
    for text in texts or []:
        if "=" not in text:
            raise InputError(f"--only {quote(text)}: write it as COLUMN=VALUE")
    pairs = dict(text.split("=", 1) for text in texts or [])
    if len(pairs) < len(texts or []):
        raise InputError("--only names a column twice")
    return pairs
