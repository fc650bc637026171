"""Bottom-up enumeration with observational equivalence: one term for each row of values.

A bank's columns are examples. Each list that is worth looping over has a `Scope`, which is a bank
whose columns are that list's items. Its terms come back as comprehensions.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import attrs
import numpy as np

from glasswork.nvm.synthesis.enumeration.blocks import (
    CALL_SECONDS,
    CELL_SECONDS,
    STEP_SECONDS,
    Group,
    Meter,
    blocks,
)
from glasswork.nvm.synthesis.enumeration.cells import Cells, Indices, Store
from glasswork.nvm.synthesis.enumeration.shelves import Shelf, Table
from glasswork.nvm.synthesis.enumeration.signatures import Signature, level_of
from glasswork.nvm.synthesis.enumeration.sources import Source, sources
from glasswork.nvm.terms.evaluation import as_function
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.operations import forms
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.term import Term, Variable, call, variables
from glasswork.nvm.terms.types import BOOL, INT, Type

_FORMS = (
    *(forms.MAP, forms.FILTER, forms.SORT_BY, forms.MAX_BY, forms.MIN_BY),
    *(forms.TAKE_WHILE, forms.DROP_WHILE),
)
_DEEPEST, _MOST_ITEMS, _LAST_LEVEL = 2, 500, 24
_OUTER_LISTS, _OUTER_NUMBERS = 6, 9  # The last levels that a scope takes from the bank around it.
_MOST_CUTS, _RESERVE = 4, 0.4


@attrs.frozen(eq=False)
class Space:
    """What the banks of one search share. `origins` has the shelves and hashes of a term."""

    library: Library
    signatures: Sequence[Signature]
    types: frozenset[Type]
    store: Store
    meter: Meter
    origins: dict[Term, dict[Shelf, int]] = attrs.Factory(dict)


class _Job(NamedTuple):
    """Work that gives more terms. It is `fast` if it is done in NumPy alone."""

    seconds: float
    fast: bool
    kind: Type
    own: bool
    cells: Callable[[], Cells]
    term: Callable[[int], Term]
    deepest: int = 0  # The highest level among its arguments.


class Bank:
    """Terms over some typed `variables`, whose values in each column are its `environment`.

    `leaves` are the terms to start from, each with its type and level.
    """

    depth = 0

    def __init__(
        self,
        space: Space,
        typed: dict[Variable, Type],
        environments: Sequence[tuple[Any, ...]],
        leaves: Sequence[tuple[Term, Type, int]],
    ) -> None:
        self.space, self.variables, self.environments = space, typed, environments
        self.width, self.level, self.whole, self._deepened_for = len(environments), 0, 0, 0.0
        self.groups: dict[Type, list[Group]] = {}
        self._leaves = leaves
        self._shelves: dict[Type, Shelf] = {}
        self._tables: dict[type, Table] = {}
        self._scopes: dict[Source, Scope] = {}

    @cached_property
    def sources(self) -> list[Source]:
        """The lists that its variables offer to loop over."""
        return [*sources(self.variables, self.depth, self.space.library)][
            : 40 * (self.depth < _DEEPEST)
        ]

    def scope(self, source: Source) -> "Scope":
        """The bank for the items of a list."""
        if source not in self._scopes:
            self._scopes[source] = Scope(self, source)
        return self._scopes[source]

    def values(self, term: Term, columns: Sequence[int] | None = None) -> list[Any]:
        """Any term's values, with `FAILED` where it has none."""
        chosen = self.environments if columns is None else [self.environments[k] for k in columns]
        self.space.meter.spend(3 * STEP_SECONDS + 3 * CALL_SECONDS * len(chosen))
        function = as_function(term, [*self.variables])
        return [function(*each) for each in chosen]

    def table(self, kind: type) -> Table:
        """All the terms whose values may be of a Python type, or of any for `object`."""
        if kind not in self._tables:
            groups = [group for each in self.groups.values() for group in each]
            self._tables[kind] = Table.of(groups, kind, self.width)
        return self._tables[kind]

    def deepen(self, seconds: float, last: int = _LAST_LEVEL, fast_share: float = 0.5) -> None:
        """Add levels until it has had about so much work, of which NumPy's kernels get a share.

        Of a level that is too large, it takes the blocks with the shallowest arguments.
        """
        if seconds < 2 * self._deepened_for or self.whole >= last:
            return
        self._rewind()
        self._deepened_for, meter, spare = seconds, self.space.meter, seconds
        left = {True: fast_share * spare, False: (1 - fast_share) * spare}
        start, cuts = meter.seconds, {True: 0, False: 0}
        while self.level < min(last, _LAST_LEVEL) and min(cuts.values()) < _MOST_CUTS:
            if cuts[True] and meter.seconds - start > spare:
                break
            before = meter.seconds
            jobs = self._jobs(left[False] / 2 if cuts[False] < _MOST_CUTS else 0, not cuts[False])
            left[False] -= meter.seconds - before
            kept, skipped = {fast: _RESERVE * each for fast, each in left.items()}, set()
            for job in jobs:
                if job.seconds < left[job.fast] - kept[job.fast] or self.level < 3:
                    before = meter.seconds
                    self._run(job)
                    left[job.fast] -= meter.seconds - before
                else:
                    skipped.add(job.fast)
            self._close_level()
            cuts = {fast: count + (fast in skipped) for fast, count in cuts.items()}
            self.whole += self.whole + 1 == self.level and not skipped
        if self.whole >= last:  # It may be asked for more levels later, with no more work.
            self._deepened_for = 0

    def reach(self, level: int, seconds: float) -> bool:
        """Add whole levels up to one, unless a level would take too long."""
        while self.level < level:
            jobs = self._jobs(seconds / 2)
            if sum(job.seconds for job in jobs) > seconds and self.level > 1:
                break
            for job in jobs:
                self._run(job)
            self._close_level()
            self.whole += self.whole + 1 == self.level
        return self.level >= level

    def _rewind(self) -> None:
        """Drop the levels that are not whole."""
        if self.level > self.whole:
            self.level = self.whole
            self._tables.clear()
            for kind, shelf in self._shelves.items():
                shelf.rewind(self.level)
                self.groups[kind] = [each for each in self.groups[kind] if each.level <= self.level]

    def _run(self, job: _Job) -> None:
        if job.kind not in self._shelves:
            self._shelves[job.kind] = Shelf(job.kind, self.space.store, self.space.origins)
        self._shelves[job.kind].offer(job.cells(), job.term, job.own, self.level + 1)

    def _close_level(self) -> None:
        self.level += 1
        self._tables.clear()
        for kind, shelf in self._shelves.items():
            self.groups.setdefault(kind, []).extend(shelf.close(self.level))
        self.space.meter.spend(2 * STEP_SECONDS * len(self._shelves))

    def _jobs(self, slow_seconds: float, loops: bool = True) -> list[_Job]:
        """The next level's work: what lies outside first, and then the rest, shallowest first."""
        level, meter = self.level + 1, self.space.meter
        if not self.width:
            return []
        jobs, slow = [*self._given(level)], slow_seconds > 0
        wanted = (s for s in self.space.signatures if s.level < level and (s.kernel or slow))
        for block in blocks(wanted, level, self.groups):
            seconds, cells = block.seconds(self.width), partial(block.cells, meter)
            fast, kind = bool(block.signature.kernel), block.signature.result
            deepest = max([group.level for group in block.groups])
            jobs.append(_Job(seconds, fast, kind, True, cells, block.term, deepest))
        meter.spend(5e-7 * len(self.space.signatures) + 1e-5 * len(jobs))
        for source in self.sources if slow and loops else ():
            if level > source.level + 2:
                scope = self.scope(source)
                scope.reach(level - source.level - 1, slow_seconds / (1 + source.level) ** 1.5)
                jobs += scope.comprehensions(level)
        return sorted(jobs, key=lambda job: (job.own, job.deepest))

    def _given(self, level: int) -> Iterator[_Job]:
        for term, kind, at in self._leaves:
            if at == level and kind in self.space.types:
                own = isinstance(term, Variable) or bool(variables(term))
                yield _Job(0, True, kind, own, partial(self._row, term, kind), lambda _, t=term: t)  # type: ignore[misc]

    def _row(self, term: Term, kind: Type) -> Cells:
        if isinstance(term, Variable):
            values = [*map(itemgetter([*self.variables].index(term)), self.environments)]
        elif hasattr(term, "value"):
            return np.tile(self.space.store.cells([term.value], kind), (1, self.width))
        else:
            values = self.values(term)
        return self.space.store.cells(values, kind)[None]


class Scope(Bank):
    """The bank inside a loop. Its columns are the source's items in each `outer` column.

    `lists` has those items, or None where the source fails or is too long. It may be given, for a
    loop that stops before the source ends. The loop's `carried` numbers have a value at each item.
    """

    def __init__(
        self,
        outer: Bank,
        source: Source,
        carried: Mapping[Variable, Sequence[int]] | None = None,
        lists: Sequence[list[Any] | None] = (),
    ) -> None:
        self.outer, self.source, self.depth = outer, source, outer.depth + 1
        self.index = Variable("i", self.depth)
        self._unindexed: dict[Group, Group] = {}
        self.lists = _within_limit(lists or outer.values(source.listed))
        self.sound = np.array([each is not None for each in self.lists])
        self.lengths = np.array([len(each or ()) for each in self.lists])
        self.bounds = np.append(0, self.lengths.cumsum())
        self.owners = np.repeat(np.arange(outer.width), self.lengths)
        environments = [
            (*around, *(item if len(source.variables) > 1 else [item]), k)
            for around, items in zip(outer.environments, self.lists, strict=True)
            for k, item in enumerate(items or ())
        ]
        own = dict(source.variables)
        leaves: list[tuple[Term, Type, int]] = [(name, kind, 1) for name, kind in own.items()]
        leaves += [(self.index, INT, 2)] * source.indexed
        leaves += [(source.term, source.kind, 2)] * (
            len(own) == 1 and source.level > 2 and source.indexed
        )
        typed = {**outer.variables, **own, self.index: INT}
        for name, values in (carried or {}).items():
            typed[name] = INT
            environments = [(*each, v) for each, v in zip(environments, values, strict=True)]
            leaves.append((name, INT, 1))
        super().__init__(outer.space, typed, environments, leaves)

    def columns(self, outer: Indices) -> Indices:
        """Those for the items of some outer columns, which are in order."""
        return np.flatnonzero(np.isin(self.owners, outer))

    def loop(self, form: Primitive, *bodies: Term) -> Term:
        """A form over the source, which counts the items if a body needs their index."""
        item, items = self.source.pattern, self.source.term
        if any(self.index in variables(body) for body in bodies):
            item, items = forms.display(tuple, self.index, item), call(forms.ENUMERATE, items)
        return call(form, item, items, *bodies)

    def listed(self, body: Term, test: Term | None = None) -> Term:
        """The plainest term for the body's values at the items that pass a test."""
        if body != self.source.pattern or (test and self.index in variables(test)):
            return self.loop(forms.MAP_SOME, body, test) if test else self.loop(forms.MAP, body)
        return self.loop(forms.FILTER, test) if test else self.source.term

    def comprehensions(self, level: int) -> Iterator[_Job]:
        """The outer bank's work for the loops of a level."""
        [item] = self.source.kind.parts
        for form in _FORMS[: len(_FORMS) if len(self.source.variables) == 1 else 1]:
            wanted = level - self.source.level - max(level_of(form.bits), 1)
            for kind, groups in self.groups.items() if self.width else ():
                result = form.result.bound({Type("T"): item, Type("U"): kind})
                if result in self.space.types and kind in (form.parameters[2], _any(form, kind)):
                    for group in (each for each in groups if each.own and each.level == wanted):
                        usable = self._without_index(group) if "lambda" in form.code else group
                        if len(usable.cells):
                            yield self._job(form, usable, result)

    def _job(self, form: Primitive, group: Group, result: Type) -> _Job:
        seconds = len(group.cells) * (self.outer.width + self.width / 8) * CALL_SECONDS

        def cells() -> Cells:
            self.space.meter.spend(2 * STEP_SECONDS + seconds)
            store, spans = self.space.store, [*pairwise(self.bounds.tolist())]
            bodies = [row[start:stop] for row in group.values for start, stop in spans]
            found = store.results(_applied(form), result, self.lists * len(group.cells), bodies)
            failures = np.isnan(group.cells) @ (self.owners[:, None] == np.arange(len(spans)))
            return np.where(failures | ~self.sound, np.nan, found.reshape(failures.shape))

        def term(row: int) -> Term:
            body = group.term(row)
            return (
                self.listed(self.source.pattern, body)
                if form is forms.FILTER
                else self.loop(form, body)
            )

        return _Job(seconds, False, result, True, cells, term, group.level)

    def _without_index(self, group: Group) -> Group:
        """The terms that a lambda of the item can be made from."""
        if group not in self._unindexed:
            self.space.meter.spend(10 * CALL_SECONDS * len(group.cells))
            rows = [
                k for k in range(len(group.cells)) if self.index not in variables(group.term(k))
            ]
            self._unindexed[group] = group.select(np.array(rows, np.intp))
        return self._unindexed[group]

    def _given(self, level: int) -> Iterator[_Job]:
        yield from super()._given(level)
        if level <= 3:
            self.outer.reach(level, 1)
        for kind, groups in self.outer.groups.items():
            if level <= (_OUTER_NUMBERS if kind in (INT, BOOL) else _OUTER_LISTS):
                for group in (each for each in groups if each.level == level):
                    seconds = CELL_SECONDS * len(group.cells) * self.width
                    cells = partial(self._spread, group, seconds)
                    yield _Job(seconds, True, kind, False, cells, group.term)

    def _spread(self, group: Group, seconds: float) -> Cells:
        self.space.meter.spend(STEP_SECONDS / 2 + seconds)
        return group.cells[:, self.owners]


def _any(form: Primitive, kind: Type) -> Type | None:
    """The body of a map may have any type, and a sort key any that is worth sorting by."""
    return kind if form is forms.MAP or (form is forms.SORT_BY and kind in (INT, BOOL)) else None


@cache
def _applied(form: Primitive) -> Callable[..., Any]:
    """A form as a function of the items, and of its body's value at each."""
    if form is forms.MAP:
        return lambda _, bodies: bodies
    function = form.compiled(form.template.format("_", "items", "next(body)"))
    return lambda items, bodies: function(None, items, iter(bodies))


def _within_limit(lists: Sequence[Any]) -> list[Any]:
    """The lists, without the longest if they have too many items together."""
    lengths = sorted(len(each) for each in lists if isinstance(each, list))
    kept = [
        n for n, total in zip(lengths, accumulate(lengths), strict=True) if total <= _MOST_ITEMS
    ]
    longest = max(kept, default=0)
    return [each if isinstance(each, list) and len(each) <= longest else None for each in lists]
