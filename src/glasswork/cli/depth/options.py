"""The lists of options that the commands of `depth` share, and what each list describes."""

import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from glasswork.cli.options import Json, Out, Overwrite, Seed, option
from glasswork.cli.output import check_out, deliver, tell
from glasswork.cli.tables import split_names
from glasswork.core.errors import InputError, check_limit, quote

if TYPE_CHECKING:
    from glasswork.core.results import Result
    from glasswork.depth import Dataset

Names = list[str] | None
TablePath = Annotated[
    Path, typer.Argument(metavar="TABLE", help="A CSV or xlsx table, or an MNIST folder or npz.")
]
WeightFile = Annotated[
    Path | None, option("FILE", "Start from a safetensors or npz file of weights and biases.")
]
HasBiases = Annotated[bool, typer.Option("--biases", help="Give every layer biases, from zero.")]
Activation = Annotated[
    str | None, option("linear|tanh|relu", "Of the hidden units. [default: the file's, or linear]")
]
Hidden = Annotated[
    str | None, option("64,64", "Hidden widths: 64x30 repeats, and 0 is none. [default: 64]")
]


def _switch(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text)


class DataOptions(NamedTuple):
    """How to read and prepare the data."""

    targets: Annotated[Names, option("A,B", "Target columns. Rows are then samples.")] = None
    inputs: Annotated[Names, option("A,B", "Input columns. [default: all the others]")] = None
    categorical: Annotated[Names, option("A,B", "Columns to code as one unit a value.")] = None
    ignore: Annotated[Names, option("A,B", "Columns to leave out.")] = None
    layout: Annotated[
        str | None, option("wide|long", "An item table's layout. [default: detected]")
    ] = None
    repeats: Annotated[
        str | None, option("mean|sum|separate", "If a long table gives a pair twice.")
    ] = None
    fill: Annotated[
        str | None, option("mean|zero|mask", "Fill missing cells, or leave them out of the loss.")
    ] = None
    centre: Annotated[bool, _switch("Take off every column's mean.", "--centre", "--center")] = (
        False
    )
    whiten: Annotated[bool, _switch("Give the inputs equal variances.", "--whiten")] = False
    digits: Annotated[int | None, option("N", "Use only the first N digits of MNIST.")] = None
    download: Annotated[bool, _switch("Fetch MNIST into the folder TABLE.", "--download")] = False

    def read(self, table: Path) -> "Dataset":
        """The training data."""
        from glasswork import depth

        prepared: dict[str, Any] = {"centre": self.centre, "whiten": self.whiten}
        if not (self.download or _is_mnist(table)):
            if self.digits is not None:
                raise InputError("--digits applies to MNIST, not to a table")
            return depth.read_data(table, **self._reading(), **prepared)
        if used := [name for name, value in self._reading().items() if value]:
            raise InputError(f"--{used[0]} applies to a table, not to MNIST")
        if self.download:
            depth.download_mnist(table)
        return depth.read_mnist(table, rows=self.digits, **prepared)

    def read_test(self, path: Path, train: "Dataset") -> "Dataset":
        """Held-out data, read as `train` was. Its empty cells are not scored."""
        from glasswork import depth

        if _is_mnist(path):
            return depth.read_mnist(path, split="test")
        options = self._replace(fill="mask")._reading()
        if self.targets and not self.inputs:  # A few rows may not show that a column has groups.
            titles = Counter(name.partition("=")[0] for name in train.input_names if "=" in name)
            options["categorical"] += [title for title, units in titles.items() if units > 1]
        return depth.read_data(path, **options)

    def _reading(self) -> dict[str, Any]:
        lists = ("targets", "inputs", "categorical", "ignore")
        named = {name: split_names(getattr(self, name) or []) for name in lists}
        return {"layout": self.layout, "repeats": self.repeats, "fill": self.fill, **named}


class NetworkOptions(NamedTuple):
    """The network's shape and its start."""

    hidden: Hidden = None
    biases: HasBiases = False
    activation: Activation = None
    init: Annotated[
        str | None, option("NAME", "small (default), glorot, orthogonal, decoupled or pretrained.")
    ] = None
    gain: Annotated[float | None, option("G", "Multiply every initial layer by this.")] = None
    strength: Annotated[
        float | None, option("A0", "Initial mode strength, if small or decoupled.")
    ] = None
    weights: WeightFile = None
    layers: Annotated[Names, option("A,B", "The matrices in --weights, in order.")] = None
    seed: Seed = 0

    def arguments(self) -> dict[str, Any]:
        """The `weights`, `biases` and `activation` of `predict` and the others."""
        from glasswork import depth
        from glasswork.depth.networks.weight_files import read_model

        recipe = {name: getattr(self, name) for name in ("init", "gain", "strength", "hidden")}
        given = {name: value for name, value in recipe.items() if value is not None}
        if self.weights is None:
            if self.layers:
                raise InputError("--layers names the matrices in a file; give it with --weights")
            kind, hidden = given.pop("init", "small"), _widths(given.pop("hidden", None))
            start = depth.Init(kind, hidden, seed=self.seed, **given)
            return {
                "weights": start,
                "biases": self.biases,
                "activation": self.activation or "linear",
            }
        if given:
            raise InputError(f"--weights fixes the network, so leave out --{next(iter(given))}")
        model = read_model(self.weights, split_names(self.layers or []))
        biases, activation = model.biases or self.biases, model.units(self.activation)
        return {"weights": model.weights, "biases": biases, "activation": activation}


class LearningOptions(NamedTuple):
    """The optimiser, and the length of the run."""

    rate: Annotated[
        float | None,
        option("R", "Learning rate. [default: a tenth of the stable one; for Adam, 0.001]"),
    ] = None
    steps: Annotated[
        int | None, option("N", "Number of steps. [default: until learned, or a cap]")
    ] = None
    optimizer: Annotated[
        str, option("sgd|adam|adamw", "As in torch.optim.", "--optimizer", "--optimiser")
    ] = "sgd"
    momentum: Annotated[float | None, option("M", "SGD's momentum, such as 0.9.")] = None
    nesterov: Annotated[bool, _switch("Use Nesterov's momentum.", "--nesterov")] = False
    weight_decay: Annotated[
        float | None, option("L", "Weight decay. [default: 0; for AdamW, 0.01]")
    ] = None
    betas: Annotated[str | None, option("B1,B2", "Adam's betas. [default: 0.9,0.999]")] = None
    eps: Annotated[float | None, option("E", "Adam's epsilon. [default: 1e-8]")] = None
    schedule: Annotated[
        str | None,
        option(
            "NAME",
            "Of the rate: cosine, warmup:STEPS, step:STEPS,GAMMA, exponential:GAMMA or "
            "linear:START,END,STEPS. Join several with +.",
        ),
    ] = None

    def arguments(self) -> dict[str, Any]:
        """The arguments of `predict`, `simulate` and `curriculum` that these describe."""
        from glasswork import depth

        names = ("momentum", "nesterov", "weight_decay", "eps")
        settings = {name: value for name in names if (value := getattr(self, name)) is not None}
        if self.betas is not None:
            try:
                settings["betas"] = [float(part) for part in self.betas.split(",")]
            except ValueError:
                raise InputError(f"write --betas as 0.9,0.999, not {quote(self.betas)}") from None
        optimizer = depth.Optimizer(self.optimizer.lower(), **settings)
        length = {"rate": self.rate, "steps": self.steps, "schedule": self.schedule}
        return {"optimizer": optimizer, **length}


class CheckOptions(NamedTuple):
    """What is held out from a run, and how often it is repeated."""

    test: Annotated[
        Path | None, option("FILE", "Held-out data with the same columns, or MNIST's test digits.")
    ] = None
    split: Annotated[
        float | None, option("SHARE", "Hold out this share of the samples, or of an item's cells.")
    ] = None
    seeds: Annotated[
        int, option("N", "Repeat from this many seeds, and give the half-times' spread.", min=1)
    ] = 1

    def arguments(self, table: Path, source: DataOptions, seed: int) -> dict[str, Any]:
        """The training and held-out data of `predict` and `simulate`."""
        from glasswork import depth

        if self.test is not None and self.split is not None:
            raise InputError("--test and --split both give held-out data; choose one")
        data = source.read(table)
        test = None if self.test is None else source.read_test(self.test, data)
        if self.split is not None:
            data, test = depth.split(data, self.split, seed=seed)
        return {"x": data, "test": test}


class OutputOptions(NamedTuple):
    """Where the result goes."""

    export: Annotated[Path | None, option("FILE", "Write the weights to a safetensors file.")] = (
        None
    )
    out: Out = None
    overwrite: Overwrite = False
    as_json: Json = False

    def check(self) -> None:
        """Refuse what could not be written, before the work starts."""
        from glasswork.depth.networks.weight_files import check_new

        check_out(self.out, self.overwrite)
        if self.export:
            check_new(self.export, overwrite=self.overwrite)

    def deliver(self, result: "Result", weights: Any, biases: Any, activation: str) -> None:
        """Save and print the result, and export the network."""
        from glasswork.depth import save_weights

        deliver(result, as_json=self.as_json, out=self.out, overwrite=self.overwrite)
        if self.export:
            save_weights(
                self.export, weights, biases, activation=activation, overwrite=self.overwrite
            )
            tell(f"Wrote the weights to {self.export}")


def _widths(text: str | None) -> list[int]:
    """The hidden widths that --hidden lists."""
    from glasswork.depth.networks.weights import MAX_LAYERS

    if text is not None and text.strip().lower() in ("", "0", "none"):
        return []
    found: list[int] = []
    for part in (text or "64").replace(",", " ").split():
        if not (match := re.fullmatch(r"(\d{1,18})(?:[xX×](\d{1,18}))?", part)):
            raise InputError(f"--hidden takes widths such as 64,64 or 64x30, not {quote(text)}")
        repeats = int(match[2] or 1)
        check_limit("the number of layers", len(found) + repeats + 1, MAX_LAYERS)
        found += [int(match[1])] * repeats
    return found


def _is_mnist(path: Path) -> bool:
    return path.is_dir() or path.suffix == ".npz"
