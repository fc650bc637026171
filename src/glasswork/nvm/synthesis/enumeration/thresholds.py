"""How far each threshold of a term can move before it misses another example."""

from collections.abc import Callable, Iterator
from functools import partial

from glasswork.nvm.synthesis.enumeration.search import Result, Search
from glasswork.nvm.terms.operations.numbers import AT_LEAST, BETWEEN, DIVIDE, GREATER
from glasswork.nvm.terms.term import Call, Constant, Term, call, substituted, subterms

_FARTHEST = 10**15


def gaps(search: Search, result: Result) -> Iterator[dict[int, Term]]:
    """For each threshold that can move, its least and greatest value with the term for each.

    A number moves wherever it stands, so the 40 of `h - 40 if h > 40 else 0` is fixed by the
    outputs. Tests against 0 and 1 are about signs and emptiness, and have rivals of their own.
    """
    term = substituted(result.term, dict(_undivided(result.term)))

    def moved(limit: int, by: int) -> Term:
        return substituted(term, {Constant(limit): Constant(limit + by)})

    def fits(limit: int, sign: int, by: int) -> bool:
        misses = search.misses(moved(limit, sign * by), len(result.misses) + 1)
        return len(misses) <= len(result.misses)

    calls = (each for each in subterms(term) if isinstance(each, Call))
    tests = (each for each in calls if each.primitive in (GREATER, AT_LEAST, BETWEEN))
    values = (each.value for test in tests for each in test.arguments if isinstance(each, Constant))
    for limit in dict.fromkeys(n for n in values if type(n) is int and abs(n) > 1):
        moves = [sign * _farthest(partial(fits, limit, sign)) for sign in (-1, 1)]
        if any(moves):
            yield {limit + by: moved(limit, by) for by in moves}


def _undivided(term: Term) -> Iterator[tuple[Term, Term]]:
    """Each test such as `n // 10 < 4` with the one that it stands for, `n < 40`."""
    for test in subterms(term):
        if not (isinstance(test, Call) and test.primitive in (GREATER, AT_LEAST)):
            continue
        for step in (1, -1):
            match test.arguments[::step]:
                case Call(primitive, (n, Constant(int(unit)))), Constant(int(limit)):
                    if primitive is DIVIDE and unit > 0:
                        last = (test.primitive is GREATER) == (step == 1)
                        plain = n, Constant(limit * unit + (unit - 1) * last)
                        yield test, call(test.primitive, *plain[::step])


def _farthest(holds: Callable[[int], bool]) -> int:
    """The last of 0, 1, 2, … for which a test holds, by doubling and then halving the step."""
    reached, step = 0, 1
    while step < _FARTHEST and holds(reached + step):
        reached, step = reached + step, 2 * step
    while step := step // 2:
        reached += step * holds(reached + step)
    return reached
