"""A witness that solves for the coefficients of a polynomial in a goal's whole-number variables."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations_with_replacement
from math import gcd, lcm, prod
from typing import Any

from glasswork.nvm.synthesis.enumeration.goals import Goal
from glasswork.nvm.synthesis.enumeration.witnesses.arithmetic import times
from glasswork.nvm.terms.operations import numbers
from glasswork.nvm.terms.term import Constant, Term, Variable, call
from glasswork.nvm.terms.types import INT

_Monomial = tuple[Variable, ...]
_HIGHEST_DEGREE, _MOST_MONOMIALS, _SPARE_POINTS = 7, 20, 3


def polynomials(goal: Goal) -> Iterator[Term]:
    """The highest degree is tried that leaves some points to check the solution with."""
    typed, environments = goal.bank.variables, goal.bank.environments
    names = [name for name, kind in typed.items() if kind == INT]
    given = (dict(zip(typed, environments[k], strict=True)) for k in goal.columns)
    points: dict[Any, int] = {
        tuple(map(each.get, names)): n for each, n in zip(given, goal.values, strict=True)
    }
    monomials: list[_Monomial] = []
    for degree in range(_HIGHEST_DEGREE + 1):
        more = [*monomials, *combinations_with_replacement(names, degree)]
        if len(more) > min(len(points) - _SPARE_POINTS, _MOST_MONOMIALS):
            break
        monomials = more
    if len(monomials) < 3 or len(set(goal.values)) < len(points) / 2:
        return
    rows = [
        [*(prod(point[names.index(name)] for name in each) for each in monomials), value]
        for point, value in [*points.items()][: len(monomials) + 2 * _SPARE_POINTS]
    ]
    goal.spend(60 * len(rows) * len(monomials) ** 2, 4)
    if solution := _solved(rows):
        yield _factored({m: c for m, c in zip(monomials, solution, strict=True) if c})


def _solved(rows: list[list[int]]) -> list[Fraction] | None:
    """Gauss-Jordan elimination in whole numbers. Unknowns that are left free are 0."""
    pivots: dict[int, int] = {}
    for column in range(len(rows[0])):
        free = (k for k, row in enumerate(rows) if row[column] and k not in pivots.values())
        if (chosen := next(free, None)) is not None:
            pivots[column], pivot = chosen, rows[chosen]
            rows = [row if row is pivot else _cleared(row, pivot, column) for row in rows]
    if column in pivots:
        return None
    solved = {c: Fraction(rows[k][-1], rows[k][c]) for c, k in pivots.items()}
    return [solved.get(c, Fraction(0)) for c in range(column)]


def _cleared(row: Sequence[int], pivot: Sequence[int], column: int) -> list[int]:
    cleared = [a * pivot[column] - b * row[column] for a, b in zip(row, pivot, strict=True)]
    divisor = gcd(*cleared) or 1
    return [each // divisor for each in cleared]


def _factored(coefficients: Mapping[_Monomial, Fraction]) -> Term:
    """What all the monomials share, times the sum of what is left, over one divisor."""
    divisor = lcm(*(each.denominator for each in coefficients.values()))
    factor = gcd(*(int(each * divisor) for each in coefficients.values()))
    shared = reduce(Counter.__and__, map(Counter, coefficients))
    order = sorted(coefficients, key=lambda each: (coefficients[each] < 0, -len(each)))
    first, *others = [
        (int(coefficients[m] * divisor) // factor, Counter(m) - shared) for m in order
    ]
    term = _product(*first)
    for n, powers in others:
        term = call(numbers.ADD if n > 0 else numbers.SUBTRACT, term, _product(abs(n), powers))
    if shared or factor > 1:
        term = call(numbers.MULTIPLY, _product(factor, shared), term)
    return call(numbers.DIVIDE, term, Constant(divisor)) if divisor > 1 else term


def _product(coefficient: int, powers: Mapping[Variable, int]) -> Term:
    if not powers:
        return Constant(coefficient)
    factors = [_power(name, n) for name, n in powers.items()]
    return times(coefficient, reduce(partial(call, numbers.MULTIPLY), factors))


def _power(name: Variable, n: int) -> Term:
    if n > 2:
        return call(numbers.POWER, name, Constant(n))
    return call(numbers.SQUARE, name) if n == 2 else name
