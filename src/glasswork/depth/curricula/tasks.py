"""Tasks that share one network. Each uses the input and output units that its columns name."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.depth.curricula.phases import Phase, trained_in
from glasswork.depth.data.dataset import Dataset, as_dataset, check_complete, check_shape
from glasswork.depth.networks.parameters import Parameters

MAX_TASKS = 100
Tasks = Mapping[str, Any] | Sequence[Any]
Units = np.ndarray | slice


class Task(NamedTuple):
    """A task's data, and where its inputs and targets lie among the network's."""

    data: Dataset
    inputs: Units
    targets: Units

    def places(self, network: Parameters) -> list[Any]:
        """The index of this task's part in each of the network's arrays."""
        hidden = [slice(None)] * (len(network.weights) - 1)
        rows: list[Units] = [*hidden, self.targets]
        columns: list[Units] = [self.inputs, *hidden]
        matrices = [
            (a, b) if isinstance(a, slice) or isinstance(b, slice) else np.ix_(a, b)
            for a, b in zip(rows, columns, strict=True)
        ]
        return [*matrices, *rows[: len(network.biases)]]

    def part(self, network: Parameters) -> Parameters:
        """The network without the units that this task does not use."""
        arrays = [a[at] for a, at in zip(network.arrays(), self.places(network), strict=True)]
        return Parameters(arrays[: len(network.weights)], arrays[len(network.weights) :])


def named_data(tasks: Tasks) -> dict[str, Dataset]:
    """The tasks that an entry point was given. Those of a list are named 1, 2, 3, …"""
    if not isinstance(tasks, Mapping | list | tuple) or not tasks:
        raise InputError("give the tasks as a dict or a list, of Datasets or of pairs (x, y)")
    check_limit("the number of tasks", len(tasks), MAX_TASKS)
    found = {}
    for name, task in tasks.items() if isinstance(tasks, Mapping) else enumerate(tasks, 1):
        x, y = task if isinstance(task, tuple | list) and len(task) == 2 else (task, None)
        try:
            found[str(name)] = as_dataset(x, y)
            check_complete(found[str(name)], "a curriculum")
        except InputError as error:
            raise InputError(f"in task {quote(name)}, {error}") from None
    return found


def with_reversals(data: Mapping[str, Dataset], phases: Sequence[Phase]) -> dict[str, Dataset]:
    """The tasks, and those with negated targets that the phases name."""
    return {**data} | {
        name: attrs.evolve(data[name[1:]], y=-data[name[1:]].y.astype(float))
        for name in trained_in(phases)
        if name not in data
    }


def share_units(data: Mapping[str, Dataset]) -> tuple[dict[str, Task], Dataset]:
    """The tasks, and the first one's data with every unit of the network, to start it from."""
    inputs, x_places = _units("inputs", {k: (d.input_names, d.x.shape[1]) for k, d in data.items()})
    targets, y_places = _units(
        "targets", {k: (d.target_names, d.y.shape[1]) for k, d in data.items()}
    )
    tasks = {name: Task(each, x_places[name], y_places[name]) for name, each in data.items()}
    first = next(iter(data.values()))
    extra = [max(len(inputs) - first.x.shape[1], 0), max(len(targets) - first.y.shape[1], 0)]
    if not any(extra):
        return tasks, first
    check_shape(first.x.shape[1] + extra[0], first.y.shape[1] + extra[1])
    x, y = (np.pad(a, [(0, 0), (0, n)]) for a, n in zip(first.rows(), extra, strict=True))
    return tasks, Dataset(x, y, input_names=inputs, target_names=targets)


def _units(
    side: str, columns: Mapping[str, tuple[Sequence[str], int]]
) -> tuple[list[str], dict[str, Units]]:
    """All the units' names, in the order in which they appear, and each task's units."""
    if not all(len({*names}) == count for names, count in columns.values()):
        if len({count for _, count in columns.values()}) > 1:
            counts = ", ".join(f"{count} in {quote(task)}" for task, (_, count) in columns.items())
            raise InputError(
                f"the numbers of {side} differ ({counts}); name them all to match them"
            )
        return [], dict.fromkeys(columns, slice(None))
    units = [*dict.fromkeys(name for names, _ in columns.values() for name in names)]
    place = {name: number for number, name in enumerate(units)}
    return units, {
        task: slice(None) if [*names] == units else np.array([place[name] for name in names])
        for task, (names, _) in columns.items()
    }
