"""The commands of `glasswork depth`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from glasswork.cli.depth.options import (
    DataOptions,
    Hidden,
    LearningOptions,
    NetworkOptions,
    OutputOptions,
    widths,
)
from glasswork.cli.options import Seed, option
from glasswork.cli.output import progress_bar

if TYPE_CHECKING:
    from glasswork.depth import Forecast, Simulation


def predict(
    data: DataOptions,
    network: NetworkOptions,
    learning: LearningOptions,
    output: OutputOptions,
    gates: Annotated[
        str | None,
        option("relu|initial", "Forecast a ReLU network, or one that keeps its first gates."),
    ] = None,
) -> None:
    """Forecast what a linear network learns, in what order and when."""
    from glasswork import depth

    output.check()
    options = network.arguments() | learning.arguments(data, network.seed) | {"gates": gates}
    _learn("Predicting", depth.predict, options, network.seeds, output)


def simulate(
    data: DataOptions,
    network: NetworkOptions,
    learning: LearningOptions,
    output: OutputOptions,
    batch: Annotated[int | None, option("N", "Rows in each step. [default: all]")] = None,
    activation: Annotated[str, option("linear|tanh|relu", "Of the hidden units.")] = "linear",
    rule: Annotated[str, option("NAME", "gradient, generec or agrel.")] = "gradient",
    loss: Annotated[str | None, option("NAME", "squared (default) or cross-entropy.")] = None,
    feedback: Annotated[float, option("F", "GeneRec's feedback.")] = 0.01,
) -> None:
    """Train a network on the rows, and compare it with the forecast."""
    from glasswork import depth

    output.check()
    chosen = {"loss": loss} if loss else {}
    own = {"rule": depth.Rule(rule, activation=activation, feedback=feedback, **chosen)}
    options = network.arguments() | learning.arguments(data, network.seed) | own
    options |= {"batch": batch, "seed": network.seed}
    _learn("Simulating", depth.simulate, options, network.seeds, output)


def advise(
    data: DataOptions,
    output: OutputOptions,
    hidden: Hidden = None,
    activation: Annotated[str, option("linear|tanh", "Of the hidden units.")] = "linear",
    tolerance: Annotated[
        float, option("SHARE", "The share of the removable loss that may stay.")
    ] = 0.05,
    steps: Annotated[int | None, option("N", "The most steps to give a candidate.")] = None,
    seed: Seed = 0,
) -> None:
    """Recommend an initialisation, a gain and a rate."""
    from glasswork import depth
    from glasswork.depth.networks.parameters import Parameters

    output.check()
    shape, table = widths(hidden), data.read()
    options: dict[str, Any] = {"activation": activation, "tolerance": tolerance, "steps": steps}
    with progress_bar("Comparing") as progress:
        advice = depth.advise(table, hidden=shape, seed=seed, progress=progress, **options)
    output.deliver(advice, Parameters(advice.init.weights(table) if output.export else []))


def _learn(
    label: str,
    learn: Callable[..., "Forecast | Simulation"],
    options: dict[str, Any],
    seeds: int,
    output: OutputOptions,
) -> None:
    """Run once, or from several seeds. The weights to export are those of the first seed."""
    from glasswork import depth
    from glasswork.depth.networks.parameters import Parameters

    with progress_bar(label) as progress:
        if seeds > 1:
            spread = depth.spread(seeds=seeds, learn=learn, progress=progress, **options)
        run = spread.first if seeds > 1 else learn(progress=progress, **options)
    output.deliver(spread if seeds > 1 else run, Parameters(run.weights, run.biases))
