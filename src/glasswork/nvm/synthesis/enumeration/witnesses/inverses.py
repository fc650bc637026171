"""Witnesses that undo a conversion, or another operation that can be undone."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import gcd, isqrt
from typing import Any

import numpy as np

from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.witnesses.arithmetic import times
from glasswork.nvm.terms.operations import forms, numbers, sequences, strings
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.term import Call, Constant, Term, call

_SEPARATORS = 2


def conversions(goal: Goal) -> Iterator[Term]:
    """A text, a tuple or a set, from a list or a number."""
    for primitive, values, share in _unconverted(goal):
        if term := goal.solve(values, primitive.bits, share):
            yield call(primitive, term)
    texts: Any = goal.values if goal.kind is str and goal.after.count(conversions) < 3 else []
    if _are_padded(texts) and (term := goal.solve([*map(int, texts)], 18, 0.4)):
        yield call(strings.PAD, call(strings.WRITE, term), Constant(len(texts[0])))
    marks = Counter(
        c for text in texts for c in dict.fromkeys(text) if not (c.isalnum() or c == " ")
    )
    for mark, count in marks.most_common(_SEPARATORS):
        mark += " " * all(text.count(mark) == text.count(f"{mark} ") for text in texts)
        parts: list[list[str]] = [text.split(mark) if text else [] for text in texts]
        if 2 * count > len(texts) and (term := goal.solve(parts, 8, 0.3)):
            yield call(strings.JOIN_WITH, Constant(mark), term)


def _are_padded(texts: list[str]) -> bool:
    """Whether they are numerals of one length, and some start with a zero that is not needed."""
    numerals = all(re.fullmatch(r"[0-9]{2,15}", text) for text in texts)
    return numerals and len({*map(len, texts)}) == 1 and min(texts)[0] == "0"


def _unconverted(goal: Goal) -> Iterator[tuple[Primitive, list[Any], float]]:
    """Conversions that could have given the values, what from, and how likely each is."""
    values = goal.values
    if goal.kind is not str:
        is_set = goal.kind is set
        listed = [sorted(value, key=repr) if is_set else list(value) for value in values]
        yield forms.TO_SET if is_set else forms.TO_TUPLE, listed, 0.8
        return
    if goal.lengths.max() == goal.lengths.min() == 1:
        yield strings.CHARACTER, [*map(ord, values)], 0.5
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", value) for value in values):
        yield strings.WRITE, [*map(int, values)], 0.4
    if all(re.fullmatch(r"0|-?1[01]{0,48}", value) for value in values):
        yield strings.WRITE_BINARY, [int(value, 2) for value in values], 0.4
    if all(re.fullmatch(r"-?[0-9]{1,3}(,[0-9]{3}){0,4}", v) for v in values) and "," in "".join(
        values
    ):
        yield strings.WRITE_GROUPED, [int(value.replace(",", "")) for value in values], 0.4
    if goal.lengths.max() > 1 and goal.after.count(conversions) < 3:
        if 2 * sum(" " in value for value in values) > len(values):
            yield strings.JOIN_WORDS, [value.split(" ") if value else [] for value in values], 0.3
        yield strings.CONCATENATE, [*map(list, values)], 0.6


def undone(goal: Goal) -> Iterator[Term]:
    """Undo an operation that can be undone, and solve what is left."""
    if undone in goal.after[:-1] and goal.effort < 0.1:
        return
    if goal.kind is int:
        yield from _undone_arithmetic(goal)
    elif goal.lengths.max() > 1:
        if term := goal.solve([value[::-1] for value in goal.values], 4, 0.15):
            twice = isinstance(term, Call) and term.primitive is sequences.REVERSE
            yield (
                term.arguments[0]
                if isinstance(term, Call) and twice
                else call(sequences.REVERSE, term)
            )
        evens = goal.solve([value[::2] for value in goal.values], 10, 0.05)
        if evens and (
            odds := goal.solve([v[1::2] for v in goal.values], 6 + goal.bits(evens), 0.1)
        ):
            yield call(sequences.INTERLEAVE, evens, odds)
        yield from _cut_short(goal)
        if all(type(item) is int for item in goal.items):
            steps = [[b - a for a, b in pairwise([0, *value])] for value in goal.values]
            if term := goal.solve(steps, 6, 0.06):
                yield call(sequences.RUNNING_SUM, term)


def _cut_short(goal: Goal) -> Iterator[Term]:
    """Two lists in turns, of which only so many items are taken."""
    table = goal.bank.table(list)
    evens = goal.related(
        list, lambda value, wanted: value[: (len(wanted) + 1) // 2] == wanted[::2], 14
    )
    odds = (
        goal.related(list, lambda value, wanted: value[: len(wanted) // 2] == wanted[1::2], 14)
        if len(evens)
        else evens
    )
    if len(odds):
        both = call(sequences.INTERLEAVE, table.term(evens[0]), table.term(odds[0]))
        if count := goal.solve(goal.lengths.tolist(), 4 + goal.bits(both), 0.02):
            yield call(sequences.TAKE, both, count)


def _undone_arithmetic(goal: Goal) -> Iterator[Term]:
    values = goal.values
    if (factor := gcd(*values)) > 1 and (term := goal.solve([n // factor for n in values], 6, 0.3)):
        yield times(factor, term)
    squares = max(values) > 1 and all(n >= 0 and isqrt(n) ** 2 == n for n in values)
    if squares and (term := goal.solve([*map(isqrt, values)], 6, 0.3)):
        yield call(numbers.SQUARE, term)
    powers = len(set(values)) > 3 and all(n > 0 and n.bit_count() == 1 for n in values)
    if powers and (term := goal.solve([n.bit_length() - 1 for n in values], 8, 0.3)):
        yield call(numbers.POWER_OF_TWO, term)
    if set(values) == {0, 1} and (term := goal.solve([*map(bool, values)], 4, 0.3)):
        yield call(numbers.ONE_IF, term)
    long = min(values) >= 0 and max(values) > 99 and goal.effort > 0.1
    if long and (term := goal.solve([[*map(int, str(n))] for n in values], 8, 0.1)):
        yield call(sequences.FROM_DIGITS, term)
    table, rows = goal.rows(int, 10)
    divides = (rows != 0).all(axis=1) & (np.abs(rows) > 1).any(axis=1) & table.own[: len(rows)]
    divides = np.flatnonzero(divides)[:2000]
    for row in divides[(goal.cells % rows[divides] == 0).all(axis=1)][: 2 * (len(set(values)) > 3)]:
        quotients = [n // int(d) for n, d in zip(values, rows[row], strict=True)]
        if term := goal.solve(quotients, 4 + table.bits[row], 0.1):
            yield call(numbers.MULTIPLY, table.term(row), term)
