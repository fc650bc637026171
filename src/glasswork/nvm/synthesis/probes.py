"""Inputs on which to compare programs that fit: like the examples, but without what those share.

Examples may all happen to be short, sorted, distinct or positive, or never have two symbols meet.
Each probe breaks one such habit, and keeps the rest of an example as it is.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import cycle, islice
from random import Random
from typing import Any

from glasswork.nvm.examples.style import Side
from glasswork.nvm.examples.tasks import input_for
from glasswork.nvm.synthesis.learner import Request
from glasswork.nvm.terms.task import Arguments, atoms, size_of

_COUNT, _LARGEST, _MOST_MODELS, _MOST_UNLABELLED = 60, 40, 100, 500
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def probes(request: Request, count: int = _COUNT) -> list[Side]:
    """The inputs that the program will be run on if those are known, and otherwise made-up ones."""
    known = {repr(given) for given, _ in request.pairs}
    if request.unlabelled:
        made: Any = request.unlabelled[:: 1 + len(request.unlabelled) // _MOST_UNLABELLED]
    elif request.style.text and not request.style.plain:
        from glasswork.nvm.synthesis.text.variations import variations

        return variations([given for given, _ in request.pairs])
    else:
        inputs = request.task.inputs[:: 1 + len(request.pairs) // _MOST_MODELS]
        models = [each for each in inputs if 0 < size_of(each) <= _LARGEST] or inputs[:1]
        made = (input_for(each, request.style) for each in islice(_varied(models), 4 * count))

    def is_new(side: Side) -> bool:
        before = len(known)
        known.add(repr(side))
        return len(known) > before

    return [*islice(filter(is_new, made), None if request.unlabelled else count)]


def probes_between(low: int | Decimal, high: int | Decimal, request: Request) -> Iterator[Side]:
    """Short examples with one number put in a gap. Its middle comes first, as that tells most."""
    unit = Decimal(1).scaleb(min(int(Decimal(end).as_tuple().exponent) for end in (low, high, 0)))
    middle = ((low + high) / Decimal(2 * unit)).to_integral_value("ROUND_CEILING") * unit
    for number in dict.fromkeys([middle, Decimal(high), Decimal(low)]):
        changed = (each for given, _ in request.pairs for each in _with_number(given, number))
        yield from islice(changed, _COUNT)


def _with_number(value: Any, number: Decimal) -> Iterator[Any]:
    """A value with each of its numbers replaced in turn. Lengths and numbers in texts count too."""
    if type(value) in (int, float):
        yield type(value)(number)
    elif isinstance(value, str):
        spans = (found.span() for found in _NUMBER.finditer(value))
        yield from (f"{value[:start]}{number:f}{value[end:]}" for start, end in spans)
    elif isinstance(value, dict):
        yield from (value | {k: new} for k in value for new in _with_number(value[k], number))
    elif isinstance(value, list | tuple):
        for k, item in enumerate(value):
            for new in _with_number(item, number):
                yield type(value)([*value[:k], new, *value[k + 1 :]])
    if isinstance(value, str | list) and 0 < number <= _LARGEST:
        yield (value * int(number))[: int(number)]


def _varied(models: Sequence[Arguments]) -> Iterator[Arguments]:
    rng = Random(0)

    @cache
    def column(place: int, kind: Any) -> _Column:
        return _Column([each[place] for each in models if type(each[place]) is kind], rng)

    for change in cycle(_CHANGES):
        model, place = rng.choice(models), rng.randrange(len(models[0]))
        nearby = [*atoms(model, letters=False)]
        kind: Any = type(model[place])
        new = column(place, kind).changed(model[place], change, nearby)
        yield (*model[:place], new, *model[place + 1 :])


class _Column:
    """The values of one type that one argument has in the examples."""

    def __init__(self, values: Sequence[Any], rng: Random) -> None:
        self.values, self.rng = values, rng
        lists = [each for each in values if isinstance(each, list | tuple | str)]
        self.items = [item for each in lists for item in each]
        self.distinct = all(each.count(item) == 1 for each in lists for item in each)
        self.numbers = {n for n in atoms(values) if type(n) is int}

    def changed(self, value: Any, change: "_Change", nearby: Sequence[Any]) -> Any:
        """Another value of the same type. A number may become one that is `nearby` in the input."""
        rng = self.rng
        if type(value) is int:
            others = [n for n in nearby if type(n) is int]
            drawn = (self.number(), self.number(), value + 1, value - 1, rng.choice(others or [0]))
            return 2 * value + 1 if change in (_longer, _far_longer) else rng.choice(drawn)
        if (
            isinstance(value, str) and change is _one_negated
        ):  # Text gets a second word or a capital.
            return rng.choice([f"{value} {rng.choice(self.values)}", value.swapcase()])
        if not isinstance(value, list | tuple | str) or not value:
            return rng.choice(self.values)
        items = change([*value], self)
        if self.distinct and change is not _repeated:
            items = [item for k, item in enumerate(items) if item not in items[:k]]
        if isinstance(value, tuple) and len({*map(len, self.values)}) == 1:
            place = rng.randrange(len(value))
            items = [*value[:place], rng.choice(self.values)[place], *value[place + 1 :]]
        return "".join(items) if isinstance(value, str) else type(value)(items)

    def number(self) -> int:
        """One from the range of the examples' own."""
        return self.rng.randint(min(self.numbers), max(self.numbers))

    def item(self) -> Any:
        """One of the examples' own, or for numbers of many kinds, any in their range."""
        item = self.rng.choice(self.items)
        return self.number() if type(item) is int and len(self.numbers) > 6 else item


_Change = Callable[[list[Any], _Column], list[Any]]


def _shuffled(items: list[Any], column: _Column) -> list[Any]:
    return column.rng.sample(items, len(items))


def _redrawn(items: list[Any], column: _Column) -> list[Any]:
    return [column.item() for _ in items]


def _one_redrawn(items: list[Any], column: _Column) -> list[Any]:
    items[column.rng.randrange(len(items))] = column.item()
    return items


def _spliced(items: list[Any], column: _Column) -> list[Any]:
    place = column.rng.randrange(len(items))
    return [*items[:place], *column.rng.choice(column.values)[place:]]


def _repeated(items: list[Any], column: _Column) -> list[Any]:
    items[column.rng.randrange(len(items))] = column.rng.choice(items)
    return items


def _longer(items: list[Any], column: _Column) -> list[Any]:
    return items + [column.item() for _ in range(column.rng.randint(1, 2 + len(items) // 2))]


def _far_longer(items: list[Any], column: _Column) -> list[Any]:
    """The example's own items come last, as its start might settle the answer."""
    return [column.item() for _ in range(min(2 * len(items) + 2, _LARGEST))] + items


def _shorter(items: list[Any], column: _Column) -> list[Any]:
    return items[: column.rng.randint(1, len(items))]


def _one_negated(items: list[Any], column: _Column) -> list[Any]:
    place = column.rng.randrange(len(items))
    return [-v if k == place and type(v) is int else v for k, v in enumerate(items)]


def _one_zeroed(items: list[Any], column: _Column) -> list[Any]:
    place = column.rng.randrange(len(items))
    near = min(column.numbers, default=1) <= 0
    return [0 if k == place and near and type(v) is int else v for k, v in enumerate(items)]


_CHANGES: Sequence[_Change] = (
    *(_shuffled, _redrawn, _one_redrawn, _spliced, _repeated, _longer, _one_zeroed),
    *(_shuffled, _redrawn, _one_redrawn, _repeated, _shorter, _far_longer, _one_negated),
)
