"""A data set: inputs and targets, read in chunks so that memory does not grow with the rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.pairing import in_order_of
from glasswork.core.results import Summary
from glasswork.core.settings import check_choice, check_not_path
from glasswork.core.tables import Frame
from glasswork.depth.data.arrays import Array, as_matrix, check_positive
from glasswork.depth.data.columns import Columns, Rows, check_columns, prepare_columns
from glasswork.depth.data.described import Described
from glasswork.depth.data.frames import column_labels, item_labels
from glasswork.depth.data.modes import Modes, find_modes
from glasswork.depth.data.moments import Moments

if TYPE_CHECKING:
    from jaxtyping import Float, Real

MAX_INPUTS = 5_000
MAX_CORRELATIONS = 25_000_000  # Inputs times targets.
FILLS = ("mean", "zero", "mask")
_CHUNK_CELLS = 2**20
_CHUNK_ROWS = 4096


def _as_given(values: ArrayLike) -> Any:
    """The fields take any array, and become matrices once their labels have been read."""
    return values


@attrs.frozen(eq=False)
class Dataset(Described):
    """Inputs and targets, one sample a row. The arrays are never copied whole or changed.

    Args:
        x: The inputs.
        y: The targets. A vector is one column. Rows from pandas are paired by their labels.
        input_names: A name for each column of `x`. A data frame brings its own.
        target_names: A name for each column of `y`.
        fill: What to do with missing cells (NaN, None, `pd.NA` or masked): put in their
            column's "mean" or "zero", or "mask" them, so that they add nothing to the loss.
        centre: Take the mean off every input and target.
        scale: Multiply the inputs by this.
        whiten: Give the inputs unit variance in every direction in which they vary.
        notes: How a file was read. Results repeat them.
        like: For held-out data, the training data. Its means and whitening are then used in place
            of `fill`, `centre` and `whiten`, and missing targets are always masked.

    Examples:
        >>> data = Dataset([[1, 0], [3, 4]], [10, 20], centre=True)
        >>> data.rows()[0].tolist()
        [[-1.0, -2.0], [1.0, 2.0]]
    """

    x: Real[np.ndarray, "samples inputs"] = attrs.field(converter=_as_given, repr=False)
    y: Real[np.ndarray, "samples targets"] = attrs.field(converter=_as_given, repr=False)
    input_names: Sequence[str] = attrs.field(default=(), kw_only=True, repr=False)
    target_names: Sequence[str] = attrs.field(default=(), kw_only=True, repr=False)
    fill: str | None = attrs.field(default=None, kw_only=True)
    centre: bool = attrs.field(default=False, kw_only=True)
    scale: float = attrs.field(default=1.0, kw_only=True)
    whiten: bool = attrs.field(default=False, kw_only=True)
    notes: Sequence[str] = attrs.field(default=(), kw_only=True)
    like: Dataset | None = attrs.field(default=None, kw_only=True, repr=False)

    def __attrs_post_init__(self) -> None:
        for field, value in {
            "x": as_matrix("x", self.x),
            "y": as_matrix("y", in_order_of(self.x, self.y)),
            "input_names": self.input_names if len(self.input_names) else column_labels(self.x),
            "target_names": self.target_names if len(self.target_names) else column_labels(self.y),
            "notes": [*self.notes],
        }.items():
            object.__setattr__(self, field, value)
        if len(self.x) != len(self.y):
            raise InputError(
                f"x has {len(self.x)} rows and y has {len(self.y)}; each needs one row a sample"
            )
        check_shape(self.x.shape[1], self.y.shape[1])
        check_positive("the scale", self.scale)
        if self.fill is not None:
            check_choice("fill", self.fill, FILLS)
        for name, names, values in (
            ("x", self.input_names, self.x),
            ("y", self.target_names, self.y),
        ):
            if len(names) not in (0, values.shape[1]):
                raise InputError(f"{name} has {values.shape[1]} columns but {len(names)} names")

    @classmethod
    def of_items(
        cls,
        table: ArrayLike,
        items: Sequence[str] = (),
        features: Sequence[str] = (),
        **options: Any,
    ) -> Self:
        """An item-by-feature table: each item is one input unit, and its row is the target.

        For P items, Σx = I/P, and the singular values are the table's divided by P.

        Args:
            table: One row an item. A pandas data frame brings its own names: the items' in its
                index or in a column of text.
            items: The rows' names.
            features: The columns' names.
            **options: Further arguments of `Dataset`.

        Examples:
            >>> Dataset.of_items([[4, 0], [0, 2]], ["ant", "bee"]).modes.s.tolist()
            [2.0, 1.0]
        """
        if isinstance(table, Frame):
            table, items, features = item_labels(table, items, features)
        y = as_matrix("the table", table)
        check_shape(*y.shape, inputs_are="items")
        x = np.eye(len(y), dtype=np.uint8)
        return cls(x, y, input_names=items, target_names=features, **options)

    def __len__(self) -> int:
        return len(self.x)

    def summary(self) -> Summary:
        """The data's size, and how it is prepared."""
        facts = {"samples": len(self), "inputs": self.x.shape[1], "targets": self.y.shape[1]}
        options = {"missing cells": self.fill, "centred": self.centre, "whitened": self.whiten}
        title = "Items by features" if self._is_item_table else "Samples"
        return Summary(title, facts | {k: v for k, v in options.items() if v}, notes=self.notes)

    @cached_property
    def _is_item_table(self) -> bool:
        """Whether each row has an input unit of its own, as in `of_items`."""
        rows, inputs = self.x.shape
        return rows == inputs == np.count_nonzero(self.x) and bool((np.diag(self.x) == 1).all())

    @cached_property
    def masked(self) -> bool:
        """Whether some targets are missing, and left out of the loss."""
        if self.fill != "mask" and self.like is None:
            return False
        return any(np.isnan(self.y[chunk]).any() for chunk in self._chunks())

    def rows(
        self, rows: Rows = slice(None)
    ) -> tuple[Float[np.ndarray, "rows inputs"], Float[np.ndarray, "rows targets"]]:
        """Some rows as the network sees them, with every option applied.

        Args:
            rows: A slice, or an array of row numbers.

        Returns:
            The inputs and the targets. Masked targets are NaN.
        """
        x, y = self._unwhitened(rows)
        return (x if self._whitener is None else x @ self._whitener), y

    def _chunks(self) -> Iterator[slice]:
        """Runs of rows that cover the data, each small enough to hold as float64."""
        size = min(_CHUNK_ROWS, max(256, _CHUNK_CELLS // (self.x.shape[1] + self.y.shape[1])))
        return (slice(start, start + size) for start in range(0, len(self), size))

    @cached_property
    def moments(self) -> Moments:
        """The correlations of the inputs and targets. A masked target counts as zero."""
        if self.whiten and self.like is None:
            return self._whitening[1]
        return self._accumulate(self._whitener)

    @cached_property
    def _covariances(self) -> Moments:
        """The moments about the means, which are what a network with biases has to learn."""
        if self.centre and self.like is None:
            return self.moments
        centred = attrs.evolve(self, centre=True, whiten=False, like=None).moments
        return centred if self._whitener is None else centred.within(self._whitener)

    @cached_property
    def modes(self) -> Modes:
        """The singular value decomposition of `moments.cross`.

        With masked cells these are only the directions in which small weights first move. A
        result has the modes that its network learns.
        """
        return find_modes(self.moments, self.input_names, self.target_names)

    def _original_targets(
        self, outputs: Float[np.ndarray, "rows targets"]
    ) -> Float[np.ndarray, "rows targets"]:
        """A network's `outputs` in the units of `y`: with the means put back after `centre`."""
        shift = self._columns[1].shift
        return outputs if shift is None else outputs + shift

    @property
    def _whitener(self) -> Float[np.ndarray, "inputs inputs"] | None:
        if self.like is not None:
            return self.like._whitener
        return self._whitening[0] if self.whiten else None

    def _unwhitened(self, rows: Rows) -> tuple[Array, Array]:
        x, y = (columns(rows) for columns in self._columns)
        return (x if self.scale == 1 else x * self.scale), y

    def _accumulate(self, transform: Float[np.ndarray, "inputs inputs"] | None = None) -> Moments:
        width = self.x.shape[1]
        inputs, cross, energy = np.zeros((width, width)), np.zeros((self.y.shape[1], width)), 0.0
        known = self._is_item_table and transform is None and self.like is None
        if known:  # xᵀx needs no products: x is the identity, less its mean.
            np.fill_diagonal(inputs, self.scale**2)
            inputs -= self.centre * self.scale**2 / width
        with np.errstate(over="ignore", invalid="ignore"):
            for chunk in self._chunks():
                x, y = self._unwhitened(chunk)
                x = x if transform is None else x @ transform
                y = np.nan_to_num(y) if self.masked else y
                if not known:
                    inputs += x.T @ x
                cross += y.T @ x
                energy += float(np.vdot(y, y))
        if not max(energy, np.trace(inputs)) < 1e120:
            raise InputError("the data holds values too large to square; rescale its columns")
        return Moments(inputs / len(self), cross / len(self), energy / len(self))

    @cached_property
    def _whitening(self) -> tuple[Float[np.ndarray, "inputs inputs"], Moments]:
        """The whitening matrix, and the moments after it. A second round mends the first's
        rounding errors, which grow with the spread of the variances.
        """
        first = self._accumulate()._whitener()
        rough = self._accumulate(first)
        second = rough._whitener(floor=1e-3)
        return first @ second, rough.within(second)

    @cached_property
    def _columns(self) -> tuple[Columns, Columns]:
        chunks = list(self._chunks())
        if self.like is not None:
            x, y = self.like._columns
            check_columns("the test x", self.x, chunks, missing=x.filler is not None)
            check_columns("the test y", self.y, chunks, missing=True)
            return x._replace(values=self.x), Columns(self.y, None, y.shift)
        if self.fill == "mask":
            self._check_maskable()
        options: dict[str, Any] = {"fill": self.fill, "centre": self.centre}
        x = prepare_columns("x", self.x, self.input_names, chunks, **options)
        return x, prepare_columns("y", self.y, self.target_names, chunks, **options)

    def _check_maskable(self) -> None:
        for chunk in self._chunks():
            if (missing := np.isnan(self.x[chunk])).any():
                row, column = np.argwhere(missing)[0]
                name = quote(self.input_names[column]) if len(self.input_names) else column
                raise InputError(
                    f"input {name} is missing in x[{chunk.start + row}], and only targets can be "
                    "masked; give it, or use --fill mean or --fill zero"
                )
            if (empty := np.isnan(self.y[chunk]).all(axis=1)).any():
                row = chunk.start + int(empty.argmax())
                named = self._is_item_table and len(self.input_names)
                which = f"item {quote(self.input_names[row])}" if named else f"row {row} of y"
                raise InputError(
                    f"{which} has no known cell, so nothing can be learned from it; leave the row "
                    "out, or give it a value"
                )


def check_complete(data: Dataset, what: str) -> None:
    """Refuse masked data, for a method that needs every cell."""
    if data.masked:
        raise InputError(f"{what} needs every cell; use --fill mean or --fill zero, not mask")


def check_shape(inputs: int, targets: int, *, inputs_are: str = "inputs") -> None:
    """Refuse data whose correlations would be too large to hold."""
    check_limit(f"the number of {inputs_are}", inputs, MAX_INPUTS)
    check_limit(f"the number of {inputs_are} times targets", inputs * targets, MAX_CORRELATIONS)


def as_dataset(x: ArrayLike | Dataset, y: ArrayLike | None) -> Dataset:
    """The data that an entry point was given: two arrays, a Dataset, or a frame of items."""
    check_not_path(x, "data", "depth.read_data")
    if isinstance(x, Dataset):
        if y is not None:
            raise InputError("a Dataset holds its own targets; pass the weights as weights=...")
        return x
    if y is None and isinstance(x, Frame):
        return Dataset.of_items(x)
    if y is None:
        raise InputError("the targets y are missing; for items, use Dataset.of_items(table)")
    return Dataset(x, y)
