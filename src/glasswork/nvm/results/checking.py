"""Checking a model against examples, and saying how it did."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Sized
from typing import Any, Self

import attrs

from glasswork.core.errors import GlassworkError
from glasswork.core.results import Listing, Summary
from glasswork.nvm.compiler.execution import Executor
from glasswork.nvm.examples.pairs import Examples
from glasswork.nvm.examples.style import Side, Style
from glasswork.nvm.examples.values import parts
from glasswork.nvm.machine.gates import OutOfTicks
from glasswork.nvm.results.evidence import Case

_LISTED = 20
_SYMBOLIC, _NEURAL = (1_000, 5_000), (8, 40)  # Samples, of so many examples and symbols at most.
_PATIENCE = 20  # Runs that use up their ticks, which is slow, before a check gives up.
Output = Callable[[Side, str], Sequence[Any]]
"""From an input and an engine to an output, both in the form of the examples' own."""


def output_of(executor: Executor, style: Style) -> Output:
    """How a program runs on examples of this style."""
    if style.plain:
        return lambda arguments, engine: [executor.call(arguments, engine)]
    return executor.output


@attrs.frozen
class Miss(Case):
    """An example that a model gets wrong. `got` is None if there is no result."""

    VALUES = ("input", "wanted", "got")
    place: str
    input: Any
    wanted: Any
    got: Any


@attrs.frozen
class Check:
    """How many examples were run, how long their inputs were, and which were missed.

    `neural` of them, from the longest down, were run on the neural engine too.
    If a program keeps running out of ticks, the rest are `skipped`, and count as missed.
    """

    count: int
    shortest: int
    longest: int
    neural: int
    misses: tuple[Miss, ...]
    skipped: int = 0

    def fields(self) -> dict[str, Any]:
        """The check as plain data."""
        return attrs.asdict(self, recurse=False) | {"misses": [*map(Miss.fields, self.misses)]}

    def to_table(self) -> dict[str, Any]:
        """The same, as it is stored."""
        return self.fields() | {"misses": [*map(Miss.to_table, self.misses)]}

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        """The inverse of `to_table`."""
        return cls(**{**table, "misses": tuple(map(Miss.from_table, table["misses"]))})

    def failure(self, what: str) -> str:
        """The number of misses in words."""
        return f"it gets {len(self.misses):,} of {self.count:,} {what} wrong"

    def __str__(self) -> str:
        lengths = f", at lengths {self.shortest} to {self.longest}" * (self.longest > 1)
        right = f"{self.count - len(self.misses):,} of {self.count:,} right{lengths}"
        skipped = f"; {self.skipped:,} not run, since {_PATIENCE} had not halted"
        return f"{right} ({self.neural} run on the neural engine too{skipped * bool(self.skipped)})"


def check(
    output: Output,
    examples: Examples,
    known_misses: Sequence[int] | None = None,
    on_neurons: bool = True,
) -> Check:
    """Run a model's `output` on examples: on all, or on the known misses and a sample."""
    pairs, style, firsts = examples.pairs, examples.style, dict[Hashable, int]()
    ids = [firsts.setdefault(key, k) for k, key in enumerate(examples.keys())]
    rows = Counter(ids)  # An example goes by its first row.
    effort = {k: _effort(pairs[k][0], style) for k in rows}
    ordered = sorted(rows, key=effort.__getitem__, reverse=True)

    def missed(chosen: Iterable[int], engine: str) -> tuple[dict[int, Side | None], set[int]]:
        ran = _attempts(output, {k: pairs[k][0] for k in chosen}, engine)
        return {k: got for k, got in ran.items() if not _same(got, pairs[k][1], style)}, set(ran)

    suspects = [*rows]
    if known_misses is not None:
        suspects = [*_spread(ordered, effort, *_SYMBOLIC), *(ids[k] for k in known_misses)]
    wrong, ran = missed(suspects, "symbolic")
    skipped = set(suspects) - ran
    wrong |= dict.fromkeys(skipped)
    right = [k for k in ordered if k not in wrong]
    sample = _spread(right, effort, *_NEURAL) if on_neurons else []
    wrong |= missed(sample, "neural")[0]
    misses = tuple(
        Miss(place, style.given(a), style.result(b), style.result(wrong[k]), plain=style.plain)
        for place, (a, b), k in zip(examples.places, pairs, ids, strict=True)
        if k in wrong
    )
    lengths = [_length(pairs[k][0], style) for k in rows]
    neural, unrun = (sum(rows[k] for k in chosen) for chosen in (sample, skipped))
    return Check(len(pairs), min(lengths), max(lengths), neural, misses, unrun)


def misses_listing(title: str, misses: Sequence[Miss]) -> Listing:
    """The first few misses as a table."""
    rows = [(miss.place, *map(miss.shown, Miss.VALUES)) for miss in misses[:_LISTED]]
    more = f" (the first {_LISTED} of {len(misses):,}; --json has all)" * (len(misses) > _LISTED)
    return Listing(title + more, ("where", "input", "wanted", "got"), rows)


def with_test(summary: Summary, test: Check | None) -> Summary:
    """A model's summary, with how it did on test examples."""
    if test is None:
        return summary
    missed = bool(test.misses)
    return attrs.evolve(
        summary,
        title=summary.title + " (it fails its test)" * missed,
        facts={**summary.facts, "test": test},
        listings=[
            *summary.listings,
            *[misses_listing("Test examples missed", test.misses)] * missed,
        ],
        failures=[*summary.failures, *[test.failure("test examples")] * missed],
    )


def test_fields(test: Check | None) -> dict[str, Any]:
    """How a model did on test examples, as plain data."""
    if test is None:
        return {"test": None}
    return {"test": test.fields(), "test_accuracy": 1 - len(test.misses) / test.count}


def _same(got: Side | None, wanted: Side, style: Style) -> bool:
    """Characters are compared as text, since a program may give a count of 12 as one symbol."""
    if got is not None and style.symbols and style.characters:
        return "".join(got) == "".join(wanted)
    return got == wanted


def _length(given: Side, style: Style) -> int:
    if style.symbols:
        return len(given)
    return sum(len(argument) for argument in given if isinstance(argument, Sized))


def _effort(given: Side, style: Style) -> int:
    """A guess at how long a run takes, in symbols. A number may be how often a loop goes round."""
    if not style.plain:
        return _length(given, style)
    rounds = sum(min(abs(argument), 10_000) // 4 for argument in given if type(argument) is int)
    return rounds + sum(len(part) if isinstance(part, str) else 1 for part in parts(given)) - 1


def _attempts(output: Output, inputs: Mapping[int, Side], engine: str) -> dict[int, Side | None]:
    got, overruns = dict[int, Side | None](), 0
    for k, given in inputs.items():
        try:
            got[k] = tuple(output(given, engine))
        except GlassworkError as error:
            got[k] = None
            overruns += isinstance(error, OutOfTicks)
        if overruns == _PATIENCE:
            break
    return got


def _spread(ordered: Sequence[int], effort: Mapping[int, int], most: int, total: int) -> list[int]:
    """At least one of some examples, which come longest first, and no more than both limits."""
    sizes = [effort[k] for k in ordered if effort[k] <= total]
    stride = 1 + max((len(sizes) - 1) // most, sum(sizes) // total, 0)
    return [*ordered[-len(sizes) or -1 :: stride]]
