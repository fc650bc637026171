"""The arguments of the commands that take either paths in a world, or tracks."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from glasswork.cli.lmdp.options import HeldOut, PathOptions, WorldOptions
from glasswork.cli.options import option
from glasswork.core.errors import InputError, quote

if TYPE_CHECKING:
    from glasswork.lmdp import Paths, World

Groups = dict[tuple[str, ...], "Paths"]


class Observations(NamedTuple):
    """PATHS, and the options that make it a table of tracks."""

    paths: Annotated[
        Path | None,
        typer.Argument(
            metavar="PATHS",
            help="A table of paths or tracks. For tracks on open floor, give it without WORLD.",
        ),
    ] = None
    cell_size: Annotated[
        float | None, option("SIZE", "PATHS has positions over time; this is a cell's side.")
    ] = None
    origin: Annotated[
        str | None, option("X,Y", "For tracks, WORLD's top left corner. [default: 0,0]")
    ] = None
    held_out: HeldOut = None

    def read(
        self,
        source: WorldOptions,
        reading: PathOptions,
        goals: Any,
        by: Sequence[str] = (),
        slip: float = 0.0,
        discount: float = 1.0,
    ) -> tuple["World", Groups, Groups]:
        """The world, the paths and the held-out paths, for each combination of names in `by`."""
        from glasswork.lmdp.readers import read_groups
        from glasswork.lmdp.worlds.floors import position
        from glasswork.lmdp.worlds.tracking import Tracking

        columns = reading.keywords()
        if self.cell_size is None:
            if self.paths is None or self.origin:
                raise InputError("give WORLD and PATHS; or for tracks, a table and --cell-size")
            world = source.open(slip, discount)
            seen = read_groups(self.paths, world, by, **columns)
            unseen = read_groups(self.held_out, world, by, **columns) if self.held_out else {}
            return world, seen, unseen
        if source.step_cost != 1 or source.stay or slip or discount != 1:
            raise InputError(
                "tracks set their own step cost; drop --step-cost, --stay, --slip and --discount"
            )
        if (origin := position(self.origin or "0,0")) is None:
            raise InputError(f"--origin {quote(self.origin)}: write it as X,Y")
        if source.moves not in (None, 4, 8):
            raise InputError(f"a grid has 4 or 8 moves, not {source.moves}")
        del columns["state"]
        tracking = Tracking(self.cell_size, goals, origin, source.moves or 8, **columns)
        seen = tracking.read(
            self.paths or source.world_name, source.open() if self.paths else None, {}, by
        )
        world = next(iter(seen.values())).world
        return world, seen, tracking.read(self.held_out, world, {}, by) if self.held_out else {}
