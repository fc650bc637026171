"""The commands of `glasswork depth`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from glasswork.cli.depth.options import (
    Activation,
    CheckOptions,
    DataOptions,
    HasBiases,
    Hidden,
    LearningOptions,
    NetworkOptions,
    OutputOptions,
    TablePath,
    WeightFile,
)
from glasswork.cli.options import Seed, option
from glasswork.cli.output import progress_bar

if TYPE_CHECKING:
    from glasswork.depth import Forecast, Simulation


def predict(
    table: TablePath,
    data: DataOptions,
    network: NetworkOptions,
    learning: LearningOptions,
    checks: CheckOptions,
    output: OutputOptions,
    gates: Annotated[
        str | None,
        option("relu|initial", "Forecast a ReLU network, or one that keeps its first gates."),
    ] = None,
) -> None:
    """Forecast what a linear or ReLU network learns, in what order and when."""
    from glasswork import depth

    output.check()
    if gates and not network.activation:
        network = network._replace(activation="relu")
    options = network.arguments() | learning.arguments() | {"gates": gates}
    options |= checks.arguments(table, data, network.seed)
    _learn("Predicting", depth.predict, options, checks.seeds, output)


def simulate(
    table: TablePath,
    data: DataOptions,
    network: NetworkOptions,
    learning: LearningOptions,
    checks: CheckOptions,
    output: OutputOptions,
    batch: Annotated[int | None, option("N", "Rows in each step. [default: all]")] = None,
    rule: Annotated[str, option("NAME", "gradient, generec or agrel.")] = "gradient",
    loss: Annotated[str | None, option("NAME", "squared (default) or cross-entropy.")] = None,
    feedback: Annotated[float, option("F", "GeneRec's feedback.")] = 0.01,
) -> None:
    """Train a network on the rows, and compare it with the forecast."""
    from glasswork import depth

    output.check()
    chosen = {"loss": loss} if loss else {}
    own = {"rule": depth.Rule(rule, feedback=feedback, **chosen)}
    options = network.arguments() | learning.arguments() | own
    options |= checks.arguments(table, data, network.seed)
    options |= {"batch": batch, "seed": network.seed}
    _learn("Simulating", depth.simulate, options, checks.seeds, output)


def curriculum(
    tables: Annotated[
        list[Path], typer.Argument(metavar="TABLE...", help="The tasks, named after their files.")
    ],
    data: DataOptions,
    network: NetworkOptions,
    learning: LearningOptions,
    output: OutputOptions,
    phases: Annotated[
        str | None,
        option(
            "A:200,B:200",
            "Tasks, by name or number, and their steps, which default to --steps. A/B interleaves, "
            "A+B mixes and -A reverses. [default: each task, and then the first again]",
        ),
    ] = None,
) -> None:
    """Forecast learning, forgetting and savings over a sequence of tasks."""
    from glasswork import depth

    output.check()
    options = network.arguments() | learning.arguments()
    names = [re.sub(r"[,:/+]", " ", table.stem) for table in tables]
    if len({*names}) < len(names):
        names = [str(number + 1) for number in range(len(names))]
    tasks = {name: data.read(table) for name, table in zip(names, tables, strict=True)}
    with progress_bar("Predicting") as progress:
        run = depth.curriculum(tasks, phases, progress=progress, **options)
    output.deliver(run, run.weights, run.biases, options["activation"])


def advise(
    table: TablePath,
    data: DataOptions,
    output: OutputOptions,
    hidden: Hidden = None,
    biases: HasBiases = False,
    weights: WeightFile = None,
    activation: Activation = None,
    tolerance: Annotated[
        float, option("SHARE", "The share of the removable loss that may stay.")
    ] = 0.05,
    goal: Annotated[float | None, option("LOSS", "The loss to reach, in place of that.")] = None,
    steps: Annotated[int | None, option("N", "The most steps to give a candidate.")] = None,
    seed: Seed = 0,
) -> None:
    """Recommend an initialisation, a gain and a rate, by trying them."""
    import numpy as np

    from glasswork import depth

    output.check()
    options = NetworkOptions(hidden, biases, activation, weights=weights).arguments()
    if weights is None:
        options["hidden"] = options.pop("weights").hidden
    options |= {"tolerance": tolerance, "goal": goal, "steps": steps}
    dataset = data.read(table)
    with progress_bar("Comparing") as progress:
        advice = depth.advise(dataset, seed=seed, progress=progress, **options)
    start, given = advice.forecast, options["biases"]
    first_biases = given if isinstance(given, list) else [*map(np.zeros_like, start.biases)]
    output.deliver(advice, start.initial, first_biases, advice.activation)


def _learn(
    label: str,
    learn: Callable[..., "Forecast | Simulation"],
    options: dict[str, Any],
    seeds: int,
    output: OutputOptions,
) -> None:
    """Run once, or from several seeds. The weights to export are those of the first seed."""
    from glasswork import depth

    with progress_bar(label) as progress:
        if seeds > 1:
            spread = depth.spread(seeds=seeds, learn=learn, progress=progress, **options)
        run = spread.first if seeds > 1 else learn(progress=progress, **options)
    output.deliver(spread if seeds > 1 else run, run.weights, run.biases, options["activation"])
