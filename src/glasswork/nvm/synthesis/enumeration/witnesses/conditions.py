"""Witnesses for truth values and for branches, which split the columns into smaller goals."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from glasswork.nvm.synthesis.enumeration.cells import Indices, Mask, firsts, hashes
from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.witnesses.predicates import (
    Tests,
    bounds,
    fitted_tests,
    kept_tests,
    negated,
)
from glasswork.nvm.synthesis.enumeration.witnesses.reductions import WITH_DEFAULT
from glasswork.nvm.terms.operations import numbers
from glasswork.nvm.terms.operations.forms import IF
from glasswork.nvm.terms.operations.sequences import EMPTY, LENGTH
from glasswork.nvm.terms.term import (
    Call,
    Constant,
    Term,
    call,
    free_variables,
    substituted,
    subterms,
    variables,
)

_PAIRED, _MOST_SIDES, _MOST_TESTS, _CONSTANTS = 80, 400, 1500, 4
_GRACE_BITS, _MOST_STRETCHES, _FEWEST_EQUAL = 10, 12, 3


def conjunctions(goal: Goal) -> Iterator[Term]:
    """`p and q` needs a p that is true wherever the goal is, and `p or q` is its mirror image."""
    wanted, kept = goal.cells > 0, kept_tests(goal, 0)
    if wanted.all() or not wanted.any():
        return
    partial: list[Any] = []
    for truth in (True, False):
        inside, options = wanted == truth, []
        for tests in (kept, *fitted_tests(goal, wanted == truth)):
            usable = np.flatnonzero(tests.holds[:, inside].all(axis=1) & (tests.bits < goal.limit))
            usable = usable[firsts(hashes(tests.holds[usable]))]
            ruled_out = ~tests.holds[usable] @ goal.worth
            best = np.argsort(tests.bits[usable] - 2 * ruled_out, kind="stable")[:4]
            for k in {*range(min(len(usable), _PAIRED * (tests is kept))), *best.tolist()}:
                options.append((tests.bits[usable[k]], ruled_out[k], tests, usable[k]))
        options = sorted((each for each in options if each[1]), key=lambda each: each[0])
        holds = np.array([tests.holds[k] for *_, tests, k in options]).reshape(-1, len(wanted))
        yield from _covers(goal, options, holds[:, ~inside], truth)
        for (bits, ruled_out, tests, k), row in zip(options, holds, strict=True):
            if row[~inside].any():
                partial.append((bits - 2 * ruled_out, len(partial), truth, row, tests, k))
    seen: list[Any] = []
    for _, _, truth, row, tests, k in sorted(partial):
        if len(seen) < goal.width(1, 5) and goal.effort > 2e-3 and row.tobytes() not in seen:
            seen.append(row.tobytes())
            test = tests.terms(k)[0]
            if rest := goal.solve(
                goal.values, 4 + goal.bits(test), 0.35 / (1 + len(seen)), where=row
            ):
                yield (
                    call(numbers.AND, test, rest)
                    if truth
                    else call(numbers.OR, negated(test), rest)
                )


def _covers(goal: Goal, options: list[Any], left: Mask, truth: bool) -> Iterator[Term]:
    """One test, or else two, that leave none of the columns in which the goal is not `truth`."""

    def terms(k: int) -> list[Term]:
        found = options[k][2].terms(options[k][3])
        return found if truth else [*map(negated, found)]

    alone: Any = ~left.any(axis=1)
    for k in np.flatnonzero(alone)[:2]:
        yield from terms(k)[:3]
    bits = np.array([each[0] for each in options])
    apart = (left.astype(np.float32) @ left.T == 0) & ~alone & ~alone[:, None]
    first, second = np.nonzero(np.triu(apart))
    goal.spend(left.size * 5, 4)
    for k in np.argsort(bits[first] + bits[second], kind="stable")[:2]:
        if bits[first[k]] + bits[second[k]] < goal.limit:
            yield call(
                numbers.AND if truth else numbers.OR, terms(first[k])[0], terms(second[k])[0]
            )


def equalities(goal: Goal) -> Iterator[Term]:
    """Two terms that agree wherever the goal is true, and nowhere else. A hash pairs them."""
    for truth, kind in product((True, False), (int, list, str)):
        same = (goal.cells > 0) == truth
        if _FEWEST_EQUAL <= same.sum() < len(same):
            table, cells = goal.rows(kind, 6, 0.3)
            rows = np.flatnonzero(np.ptp(cells[:, same], axis=1) > 0)
            keys = hashes(cells[rows][:, same])
            _, first, group = np.unique(keys, return_index=True, return_inverse=True)
            partners = rows[first[group]]
            goal.spend(8 * cells.size + 40 * len(rows), 3)
            apart = (np.abs(cells[rows] - cells[partners])[:, ~same] > 0).all(axis=1)
            for k in np.flatnonzero(apart)[:2]:
                pair = table.term(rows[k]), table.term(partners[k])
                yield call(numbers.EQUAL if truth else numbers.UNEQUAL, *pair)


def two_cases(goal: Goal) -> Iterator[Term]:
    """Two terms of which one or the other is right in each column, and a test that says which."""
    sides = _sides(goal)
    if len(sides.holds) < 2:
        return
    yield from _both_kept(goal, sides, kept_tests(goal, 10))
    for k in _widest(goal, sides)[: goal.width(1, 4)]:
        for other in np.flatnonzero(sides.holds[:, ~sides.holds[k]].all(axis=1))[:1]:
            yes, no = sides.terms(k)[0], sides.terms(other)[0]
            differ, spent = sides.holds[k] != sides.holds[other], IF.bits + goal.bits(yes, no)
            if test := goal.solve(sides.holds[k].tolist(), spent, 0.08, where=differ):
                yield call(IF, test, yes, no)


def chains(goal: Goal) -> Iterator[Term]:
    """A term that is right in some columns, a test that picks those, and a goal for the others.

    A case gets little effort if it costs more than it explains, as it is then likely to be chance.
    """
    sides = _sides(goal)
    for n, (test, side, taken) in enumerate(_cases(goal, sides) if len(sides.holds) else ()):
        spent = IF.bits + goal.bits(test, side)
        share = 0.35 / (1 + n) * min((goal.worth[taken].sum() + _GRACE_BITS) / spent, 1) ** 3
        if rest := goal.solve(goal.values, spent, share, where=~taken):
            yield call(IF, test, side, rest)


def thresholds(goal: Goal) -> Iterator[Term]:
    """A constant for each stretch of some term's range. Other cuts in the gaps are its rivals."""
    count = len(set(goal.cells.tolist()))
    if not 2 < count <= min(_MOST_STRETCHES, len(goal.values) / 3):
        return
    table, rows = goal.rows(int, 20, 0.02)
    order = np.argsort(rows, axis=1, kind="stable")
    changes, rises = np.diff(goal.cells[order]) != 0, np.diff(np.sort(rows, axis=1)) > 0
    goal.spend(25 * order.size, 3)
    stepped = (changes.sum(axis=1) == count - 1) & (rises | ~changes).all(axis=1)
    for k in np.flatnonzero(stepped & ~np.isnan(rows).any(axis=1))[:1]:
        lowest, *starts = order[k, np.append(True, changes[k])]
        tests = [bounds(goal, table.term(k), rows[k], rows[k] >= rows[k, n], 1) for n in starts]
        chain: Term = Constant(goal.values[lowest])
        for options, start in zip(tests, starts, strict=True):
            chain = call(IF, options[0], Constant(goal.values[start]), chain)
        yield chain
        yield from (substituted(chain, {each[0]: other}) for each in tests for other in each[1:3])


def defaults(goal: Goal) -> Iterator[Term]:
    """Values of one type, and a constant of another where some list has too few items for them."""
    kind = Counter(type(v) for v in goal.values if v is not None).most_common(1)[0][0]
    usual = np.array([type(value) is kind for value in goal.values])
    if len(set(goal.cells[~usual].tolist())) > 1:
        return
    default = Constant(goal.values[int(usual.argmin())])
    if not (term := goal.solve(goal.values, goal.bits(default), 0.7, where=usual)):
        return
    if isinstance(term, Call) and term.primitive in WITH_DEFAULT:
        yield call(WITH_DEFAULT[term.primitive], *term.arguments, default)
    for part in dict.fromkeys(subterms(term)):
        if variables(part) and free_variables(part) <= {*goal.bank.variables}:
            short = call(numbers.GREATER, Constant(2), call(LENGTH, part))
            yield from (call(IF, test, default, term) for test in (call(EMPTY, part), short))


def _widest(goal: Goal, sides: Tests) -> Indices:
    return np.argsort(sides.bits - sides.holds @ goal.worth, kind="stable")


def splits(goal: Goal) -> Iterator[Term]:
    """The cheapest tests, with a goal for each side."""
    tests, seen = kept_tests(goal, 14), set()
    balanced = np.flatnonzero(np.minimum(tests.holds.sum(1), (~tests.holds).sum(1)) > 1)
    count = 2 * goal.width(2, 8)
    for k in balanced[: 2 * count]:
        holds = tests.holds[k]
        if (~holds).tobytes() not in seen:
            seen.add(holds.tobytes())
            test = tests.terms(k)[0]
            spent = IF.bits + goal.bits(test)
            yes = goal.solve(goal.values, spent + 2, 0.25 / count, where=holds)
            if yes and (no := goal.solve(goal.values, spent + goal.bits(yes), 0.1, where=~holds)):
                yield call(IF, test, yes, no)


def _sides(goal: Goal) -> Tests:
    """Terms, and where each is right. No two are right in just the same columns."""
    table, rows = goal.rows(goal.kind, 10, 0.5)
    right = rows == goal.cells
    some = np.flatnonzero(right.any(axis=1))
    some = some[firsts(hashes(right[some]))]
    common = Counter(goal.cells.tolist()).most_common(_CONSTANTS)
    places = [int(np.argmax(goal.cells == cell)) for cell, n in common if n > 1 or len(common) < 4]
    short = [k for k in goal.telling[-2:] if goal.values[k] in (None, 0, 1, -1, "", [])]
    extra = [*(Constant(goal.values[k]) for k in (*places, *short)), *goal.hints]
    agree = [goal.cells == goal.cells[k] for k in (*places, *short)]
    for hint in goal.hints:
        values = goal.bank.values(hint, goal.columns.tolist())
        agree.append(np.array([a == b for a, b in zip(values, goal.values, strict=True)]))
    holds = np.vstack([right[some], *agree])
    bits = np.append(table.bits[some], [*map(goal.bits, extra)])
    order = np.argsort(bits, kind="stable")
    order = order[firsts(hashes(holds[order]))]
    order = order[holds[order].any(axis=1) & ~holds[order].all(axis=1)]
    goal.spend(2 * rows.size, 6)

    def terms(k: int) -> list[Term]:
        return [table.term(some[order[k]]) if order[k] < len(some) else extra[order[k] - len(some)]]

    return Tests(holds[order], bits[order], terms)


def _within(tests: Mask, sides: Mask) -> Mask:
    """For each test and side, whether the side is right wherever the test holds."""
    return tests.astype(np.float32) @ (~sides).T.astype(np.float32) == 0


def _both_kept(goal: Goal, sides: Tests, tests: Tests) -> Iterator[Term]:
    scale = min(0.1 + 10 * goal.effort, 3)
    holds = tests.holds[: int(_MOST_TESTS * scale)]
    chosen = np.sort(_widest(goal, sides)[: int(_MOST_SIDES * scale)])
    yes, no = _within(holds, sides.holds[chosen]), _within(~holds, sides.holds[chosen])
    goal.spend(yes.size * (1 + len(goal.columns) / 40), 3)
    usable = np.flatnonzero(yes.any(axis=1) & no.any(axis=1))
    first, second = chosen[yes[usable].argmax(axis=1)], chosen[no[usable].argmax(axis=1)]
    bits = tests.bits[usable] + sides.bits[first] + sides.bits[second]
    for k in np.argsort(bits, kind="stable")[:3]:
        if bits[k] + 3 < goal.limit:
            for test in tests.terms(usable[k])[:2]:
                yield call(IF, test, sides.terms(first[k])[0], sides.terms(second[k])[0])


def _cases(goal: Goal, sides: Tests) -> Iterator[tuple[Term, Term, Mask]]:
    """The tests and sides that settle most for their price, and the columns that they take."""
    tests, best = kept_tests(goal, 10), _widest(goal, sides)[:24]
    cheap = np.flatnonzero(sides.bits <= 6)
    chosen, options = np.union1d(best, cheap[:12]), list[Any]()
    usable = _within(tests.holds, sides.holds[chosen])
    gains = np.where(usable, (tests.holds @ goal.worth - tests.bits / 2)[:, None], -np.inf)
    goal.spend(usable.size * 2, 3)
    for n, k in enumerate(chosen if len(gains) else ()):
        if usable[t := gains[:, n].argmax(), n]:
            options.append((sides.bits[k] / 2 - gains[t, n], len(options), k, tests.holds[t], t))
    for k in best[: goal.width(1, 4)]:
        holds = sides.holds[k]
        if not any((each[3] == holds).all() for each in options):
            price = sides.bits[k] / 2 + 8 - holds @ goal.worth
            options.append((price, len(options), k, holds, None))
    seen: set[bytes] = set()
    for _, _, k, holds, t in sorted(options):
        if holds.tobytes() not in seen and len(seen) < goal.width(2, 5):
            side = sides.terms(k)[0]
            spent = IF.bits + goal.bits(side) + 2
            test = goal.solve(holds.tolist(), spent, 0.05) if t is None else tests.terms(t)[0]
            if test:
                seen.add(holds.tobytes())
                yield test, side, holds
