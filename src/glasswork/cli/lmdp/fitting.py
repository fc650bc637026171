"""The commands that fit models of behaviour, and check them."""

from pathlib import Path
from typing import Annotated, Any

import typer

from glasswork.cli.groups import with_groups
from glasswork.cli.lmdp.observing import Groups, Observations
from glasswork.cli.lmdp.options import HeldOut, Output, PathOptions, Undirected, WorldOptions
from glasswork.cli.options import Seed, option
from glasswork.cli.output import progress_bar
from glasswork.cli.tables import split_names


@with_groups
def fit(
    *,
    source: WorldOptions,
    observed: Observations,
    goal: Annotated[
        list[str] | None,
        option("STATE", "A candidate goal. Repeat it. [default: those that the paths suggest]"),
    ] = None,
    features: Annotated[Path | None, option("FILE", "A table of states and features.")] = None,
    terms: Annotated[
        str | None,
        option(
            "A,B",
            "Fit just these of goals, switching, features, rewards, lapse, tendencies, habits "
            "and history.",
        ),
    ] = None,
    history: Annotated[int, option("N", "The most earlier states that a habit depends on.")] = 3,
    folds: Annotated[int, option("N", "The folds of cross-validation.")] = 5,
    bootstrap: Annotated[int, option("N", "Resamples for the intervals, or 0 for none.")] = 60,
    nulls: Annotated[int, option("N", "The most sets of aimless paths to simulate.")] = 19,
    subject_column: Annotated[
        str | None, option("NAME", "Estimate the population of these subjects.")
    ] = None,
    condition_column: Annotated[
        str | None, option("NAME", "Contrast these conditions or groups.")
    ] = None,
    reading: PathOptions,
    seed: Seed = 0,
    output: Output,
) -> None:
    """Fit models of behaviour to paths or tracks, and say whether they show goals or rewards."""
    from glasswork import lmdp

    output.check()
    by = [*filter(None, [subject_column, condition_column])]
    world, seen, unseen = observed.read(source, reading, goal or None, by)

    def keyed(groups: Groups) -> Any:
        if condition_column:
            return {(None, *names)[-2:]: paths for names, paths in groups.items()}
        return {name: paths for (name,), paths in groups.items()} if by else groups[()]

    with progress_bar("Fitting") as progress:
        found = lmdp.fit(
            world,
            keyed(seen),
            held_out=keyed(unseen) if unseen else None,
            goals=goal or None,
            features=features,
            terms=None if terms is None else [term.strip() for term in split_names([terms])],
            history=history,
            folds=folds,
            bootstrap=bootstrap,
            nulls=nulls,
            seed=seed,
            progress=progress,
        )
    output.deliver(found)


@with_groups
def recover(
    *,
    folder: Annotated[Path, typer.Argument(metavar="FIT", help="What `lmdp fit --out` saved.")],
    runs: Annotated[int, option("N", "How many times to simulate and fit again.")] = 20,
    seed: Seed = 0,
    output: Output,
) -> None:
    """Simulate from a fit and fit again: bias, coverage, and how often the wrong model wins."""
    from glasswork import lmdp

    output.check()
    with progress_bar("Recovering") as progress:
        found = lmdp.recover(lmdp.load(folder), runs=runs, seed=seed, progress=progress)
    output.deliver(found)


@with_groups
def routes(
    *,
    edges: Annotated[
        Path, typer.Argument(metavar="EDGES", help="A table of from, to and features.")
    ],
    trips: Annotated[
        Path,
        typer.Argument(metavar="TRIPS", help="A table of paths, each ending at its destination."),
    ],
    features: Annotated[str, option("A,B", "The columns of EDGES to find rewards for.")],
    held_out: HeldOut = None,
    undirected: Undirected = False,
    output: Output,
) -> None:
    """Fit rewards for the features of edges to trips: the recursive logit model of route choice."""
    from glasswork import lmdp

    output.check()
    names = [name.strip() for name in split_names([features])]
    with progress_bar("Fitting") as progress:
        found = lmdp.fit_routes(
            edges, trips, names, held_out=held_out, undirected=undirected, progress=progress
        )
    output.deliver(found)
