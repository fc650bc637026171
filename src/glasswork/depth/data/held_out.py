"""Held-out data: a split of the training data, or test rows matched to its columns."""

import numbers
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from glasswork.core.errors import InputError, quote
from glasswork.core.settings import check_not_path, check_type
from glasswork.depth.data.arrays import check_count
from glasswork.depth.data.dataset import Dataset, as_dataset

HeldOut = Dataset | tuple[ArrayLike, ArrayLike] | float | None


def split(data: Dataset, share: float, *, seed: int = 0) -> tuple[Dataset, Dataset]:
    """Hold out a random share of the data.

    Samples are held out as whole rows. An item is an input unit, about which the other items say
    nothing, so from an item table known cells are held out instead. Every row and column keeps
    at least one. Held-out cells are missing from the training data: masked, unless its `fill`
    says otherwise.

    Args:
        data: The data. Its arrays are copied.
        share: The share of the rows or known cells to hold out, between 0 and 1.
        seed: Decides which are held out.

    Returns:
        The training data, and the held-out data, which is prepared like it.

    Examples:
        >>> train, test = split(Dataset(np.arange(10), np.arange(10)), 0.2)
        >>> len(train), len(test)
        (8, 2)
    """
    check_type(data, Dataset, "depth.Dataset or depth.read_data")
    if not (isinstance(share, numbers.Real) and 0 < share < 1):
        raise InputError(f"the share to hold out must lie between 0 and 1, not {share}")
    check_count("the seed", seed, 2**64, least=0)
    divide = _split_cells if data._is_item_table else _split_rows
    train, test = divide(data, share, np.random.default_rng(seed))
    return train, attrs.evolve(test, like=train)


def with_held_out(data: Dataset, test: HeldOut) -> tuple[Dataset, Dataset | None]:
    """The training and held-out data of an entry point that was given `test`."""
    check_not_path(test, "held-out data", "depth.read_data")
    if test is None:
        return data, None
    if isinstance(test, numbers.Real):
        return split(data, float(test))
    if isinstance(test, tuple | list) and len(test) == 2:
        try:
            test = attrs.evolve(as_dataset(*test), scale=data.scale)
        except InputError as error:
            raise InputError(f"in the test set, {error}") from None
    if not isinstance(test, Dataset):
        raise InputError("test must be a pair (x, y), a Dataset, or a share such as 0.2")
    x = _matched(
        "item" if data._is_item_table else "input",
        test.x,
        test.input_names,
        data.x,
        data.input_names,
    )
    y = _matched("target", test.y, test.target_names, data.y, data.target_names)
    matched = attrs.evolve(data, x=x, y=y, scale=test.scale, notes=test.notes, like=data)
    if all(np.isnan(y[chunk]).all() for chunk in matched._chunks()):
        raise InputError("the test set has no known target")
    return data, matched


def _split_rows(data: Dataset, share: float, rng: Generator) -> tuple[Dataset, Dataset]:
    count = round(share * len(data))
    if not 0 < count < len(data):
        raise InputError(f"a share of {share:g} of {len(data)} rows leaves one side with none")
    held = rng.permutation(len(data)) < count
    note = f"{count:,} of the {len(data):,} rows are held out."
    train = attrs.evolve(data, x=data.x[~held], y=data.y[~held], notes=[*data.notes, note])
    return train, attrs.evolve(data, x=data.x[held], y=data.y[held], notes=())


def _split_cells(data: Dataset, share: float, rng: Generator) -> tuple[Dataset, Dataset]:
    known = ~np.isnan(data.y)
    priority = np.where(known, rng.random(known.shape), np.inf)
    rows, columns = map(np.arange, known.shape)
    free = known.copy()
    free[rows, priority.argmin(axis=1)] = free[priority.argmin(axis=0), columns] = False
    count, total = round(share * np.count_nonzero(known)), np.count_nonzero(known)
    if not 0 < count <= free.sum():
        raise InputError(
            f"a share of {share:g} is {count:,} of the {total:,} known cells; hold out at least "
            f"1 and at most {free.sum():,}, so that every row and column keeps one"
        )
    held = np.zeros_like(known)
    held.flat[rng.choice(np.flatnonzero(free), count, replace=False)] = True
    notes = [*data.notes, f"{count:,} of the {total:,} known cells are held out."]
    y = np.where(held, np.nan, data.y)
    train = attrs.evolve(data, y=y, fill=data.fill or "mask", notes=notes)
    return train, attrs.evolve(data, y=np.where(held, data.y, np.nan), notes=())


def _matched(
    role: str,
    values: NDArray[Any],
    names: Sequence[str],
    training: NDArray[Any],
    wanted: Sequence[str],
) -> NDArray[Any]:
    """The test set's columns in the training data's order, by name if both have names."""
    if not (len(names) and len(wanted)) or list(names) == list(wanted):
        if values.shape[1] != training.shape[1]:
            raise InputError(
                f"the test set has {values.shape[1]} {role} columns, but the training data has "
                f"{training.shape[1]}; both need the same columns, with one row a sample"
            )
        return values
    places = {str(name): place for place, name in enumerate(names)}
    wanted = [*map(str, wanted)]
    # A category that no test row has, such as "kind=pear", is a column of zeros.
    coded = {name.partition("=")[0] for name in places if "=" in name}
    absent = [n for n in wanted if n not in places and n.partition("=")[0] not in coded]
    if absent:
        raise InputError(f"the test set lacks the {role} {quote(absent[0])} of the training data")
    if extra := sorted(places.keys() - set(wanted)):
        raise InputError(f"the test set has the {role} {quote(extra[0])}, which training lacks")
    zeros = np.zeros(len(values))
    return np.column_stack([values[:, places[n]] if n in places else zeros for n in wanted])
