"""Data sets from users' tables: items by features, wide or long, or samples by chosen columns."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.numbers import is_number
from glasswork.core.settings import check_choice
from glasswork.core.tables import Source, Table, read_table
from glasswork.depth.data.arrays import Array
from glasswork.depth.data.coding import ITEM_TITLES, Encoder, numbered
from glasswork.depth.data.dataset import MAX_INPUTS, Dataset, check_shape

MAX_ROWS = 500_000
_FEATURE = ("feature", "attribute", "property", "variable")
_COUNTED_ROWS = 10  # In fewer rows than this, 0, 1, 2, … may well be data.
Items = tuple[Array, list[str], list[str]]
"""An item-by-feature matrix, the items' names and the features' names."""


def read_data(
    path: Source,
    *,
    inputs: Sequence[str] = (),
    targets: Sequence[str] = (),
    categorical: Sequence[str] = (),
    ignore: Sequence[str] = (),
    layout: str | None = None,
    repeats: str | None = None,
    fill: str | None = None,
    centre: bool = False,
    whiten: bool = False,
    **options: Any,
) -> Dataset:
    """Read a table of items and their features, or with `targets` a table of samples.

    Args:
        path: A CSV or xlsx file, or a pandas data frame.
        inputs: The input columns. By default, all but the targets and labels such as names.
        targets: The target columns. Chosen columns of text become one unit for each value.
        categorical: More columns to code as one unit for each value.
        ignore: Columns to leave out.
        layout: "wide" (a row an item) or "long" (a row for each item and feature).
        repeats: If a long table gives a pair twice: "mean", "sum", or "separate" items.
        fill: What replaces missing cells; see `Dataset`.
        centre: Take the mean off every column.
        whiten: Give the inputs unit variance in every direction.
        **options: The other `TableOptions`. A long table's roles are item, feature and value.

    Returns:
        The data, with the table's labels as its names, and notes on whatever was left out.

    Examples:
        >>> _ = open("pairs.csv", "w").write("item,feature\\ncanary,flies\\nsalmon,swims")
        >>> depth.read_data("pairs.csv").target_names
        ['flies', 'swims']
    """
    inputs, targets, categorical, ignore = (
        [names] if isinstance(names, str) else [*map(str, names)]
        for names in (inputs, targets, categorical, ignore)
    )
    check_choice("layout", layout or "wide", ("wide", "long"))
    check_choice("way to combine repeats", repeats or "mean", ("mean", "sum", "separate"))
    if inputs and not targets:
        raise InputError("input columns are chosen but no target columns are; choose those too")

    def screen(top: Table, rows: int) -> None:
        if targets and not inputs:
            count = sum(map(is_number, top.rows[0])) - len(targets) - len(ignore)
            check_limit(f"{top.source}: the number of inputs", count - top.is_index(0), MAX_INPUTS)
        if rows <= MAX_INPUTS or targets or layout == "long":
            return
        if layout or (len(Encoder(top, True).text) < 2 and top.find(*_FEATURE) is None):
            raise InputError(
                f"{top.source}: the number of items is past the limit of {MAX_INPUTS:,}; if the "
                "rows are samples, choose target columns with --targets"
            )

    named = [[name] for name in (*inputs, *targets, *categorical, *ignore) if not name.isdecimal()]
    options["ignore"] = ignore
    table = read_table(path, (), MAX_ROWS, screen, hints=[ITEM_TITLES, _FEATURE, *named], **options)
    x, y, _ = ([*map(table.named, names)] for names in (inputs, targets, ignore))
    columns = Encoder(table, fill is not None, categorical, [*x, *y])
    shared: dict[str, Any] = {
        "fill": fill,
        "centre": centre,
        "whiten": whiten,
        "notes": columns.notes,
    }
    if targets:
        return _samples(columns, x, y, shared)
    long = None if layout == "wide" else _long_columns(columns, certain=layout == "long")
    values, items, features = _long(columns, *long, repeats) if long else _wide(columns)
    if repeated := [name for name, count in Counter(items).items() if count > 1]:
        columns.notes.append(
            f"Repeated names are kept as separate items: {quote(', '.join(repeated))}."
        )
    return Dataset.of_items(values, numbered(items), features, **shared)


def _samples(columns: Encoder, inputs: list[int], targets: list[int], shared: Any) -> Dataset:
    table = columns.table
    if both := sorted({*inputs} & {*targets}):
        raise InputError(f"{columns.titles(both)} is both an input and a target")
    assumed = ["the other columns are the inputs"] * (not inputs)
    inputs = inputs or columns.features({*targets, table.find(*ITEM_TITLES[:-1])})
    (x, input_names), (y, target_names) = columns.coded(inputs), columns.coded(targets)
    table.report({"inputs": inputs, "targets": targets}, assumed)
    return Dataset(x, y, input_names=input_names, target_names=target_names, **shared)


def _wide(columns: Encoder) -> Items:
    table = columns.table
    column, text = (
        table.find(*ITEM_TITLES),
        [c for c in columns.text if c not in columns.categorical],
    )
    if column is None or (table.is_index(column) and column not in text and column + 1 in text):
        labels = text or [c for c in columns.numeric if table.is_index(c)]
        column = max(labels, key=lambda c: len({row[c] for row in table.rows}), default=None)
    names = [""] * len(table.rows) if column is None else table.texts(column, missing=True)
    counter = bool(column) and len(names) >= _COUNTED_ROWS and table.counts_rows(0)
    used = columns.features({column}, counter=0 if counter else None)
    check_shape(len(names), len(used), inputs_are="items")
    values, features = columns.coded(used)
    table.report({"item": column, "features": used}, ["each row is an item"])
    return values, [a or f"row {b}" for a, b in zip(names, table.lines, strict=True)], features


def _long_columns(columns: Encoder, *, certain: bool) -> tuple[int, int, int | None] | None:
    """The item, feature and value columns, if the table is long. Values are optional."""
    table, text = columns.table, columns.text
    item, feature, value = table.find(*ITEM_TITLES), table.find(*_FEATURE), table.find("value")
    certain |= bool({"feature", "value"} & {*table.options.get("columns", ())})
    if item is not None and feature is not None and (value is not None or certain):
        text = [item, feature]
    numeric = [c for c in columns.numeric if c not in text and not table.is_index(c)]
    numeric = numeric if value is None else [value]
    if len(text) == 2 and len(numeric) <= 1:
        first, second = text[::-1] if text[1] == item or text[0] == feature else text
        repeating = all(len({*table.texts(c, missing=True)}) < len(table.rows) for c in text)
        plain = [item, feature, value] == [first, second, *numeric] or not (
            numeric or columns.categorical
        )
        if certain or repeating or plain:
            return first, second, next(iter(numeric), None)
    if certain:
        raise InputError(
            f"{table.source}: a long table has columns item, feature and value; choose them with "
            "--columns item=COLUMN,feature=COLUMN,value=COLUMN"
        )
    return None


def _long(
    columns: Encoder, item: int, feature: int, value: int | None, repeats: str | None
) -> Items:
    table = columns.table
    numbers = np.ones(len(table.rows)) if value is None else columns.numbers([value])[:, 0]
    items: dict[tuple[str, int], int] = {}
    features: dict[str, int] = {}
    seen: Counter[tuple[str, str]] = Counter()
    cells = []
    for row, pair in enumerate(zip(columns.labels(item), columns.labels(feature), strict=True)):
        if seen[pair] and not repeats:
            raise InputError(
                f"{table.where(row)}: {quote(pair[1])} is given twice for {quote(pair[0])}; "
                "pass --repeats mean, --repeats sum, or --repeats separate for two such items"
            )
        seen[pair] += value is not None
        at = items.setdefault((pair[0], seen[pair] * (repeats == "separate")), len(items))
        cells.append((at, features.setdefault(pair[1], len(features))))
    check_shape(len(items), len(features), inputs_are="items")
    sums, counts = np.zeros((2, len(items), len(features)))
    known = ~np.isnan(numbers)
    np.add.at(sums, tuple(np.array(cells)[known].T), numbers[known])
    np.add.at(counts, tuple(np.array(cells)[known].T), 1)
    values = sums if repeats == "sum" else sums / np.maximum(counts, 1)
    values[counts == 0] = 0 if value is None else np.nan
    names = [name for name, _ in items]
    for row, column in np.argwhere(np.isnan(values))[: not columns.fill]:
        raise InputError(
            f"{table.source}: no row gives {quote([*features][column])} for {quote(names[row])}; "
            f"add it, or use --fill zero, mean or mask. {' '.join(columns.notes)}".strip()
        )
    assumed = ["a listed pair is 1 and any other is 0"] * (value is None)
    table.report({"item": item, "feature": feature, "value": value}, assumed)
    return values, names, [*features]
