"""The values of terms on many rows, worked out a column at a time and each only once."""

from collections.abc import Callable, Mapping, Sequence
from itertools import repeat
from operator import is_
from typing import Any

from glasswork.nvm.terms.evaluation import FAILED, as_function
from glasswork.nvm.terms.operations.forms import IF, MAP
from glasswork.nvm.terms.primitive import FAILURES
from glasswork.nvm.terms.term import Call, Constant, Term, Variable


class Rows:
    """So many rows, for which the values of some terms are `given`, such as the parameters'.

    Where a term has no result, its value is None.
    """

    def __init__(self, given: Mapping[Term, Sequence[Any]], count: int) -> None:
        self.given, self.count = given, count
        self._known = dict(given)

    def select(self, rows: Sequence[int]) -> "Rows":
        """Some of the rows."""
        given = {term: [values[k] for k in rows] for term, values in self.given.items()}
        return Rows(given, len(rows))

    def values(self, term: Term) -> Sequence[Any]:
        """A term's value in each row."""
        if isinstance(term, Constant):
            return [term.value] * self.count
        if term not in self._known:
            assert isinstance(term, Call), term
            self._known[term] = self._called(term)
        return self._known[term]

    def _called(self, term: Call) -> list[Any]:
        if term.primitive is MAP:
            item, items, body = term.arguments
            assert isinstance(item, Variable)
            each = as_function(body, [item])
            lists = (parts and [*map(each, parts)] for parts in self.values(items))
            return [None if parts and FAILED in parts else parts for parts in lists]
        columns = [*map(self.values, term.arguments)]
        if term.primitive is IF:
            rows = zip(*columns, strict=True)
            return [None if test is None else yes if test else no for test, yes, no in rows]
        return over(term.primitive.function, *columns)


def over(function: Callable[..., Any], *columns: Sequence[Any]) -> list[Any]:
    """A function's result for each row, or None where it fails or an argument is None."""
    results: list[Any] = []
    if not any(any(map(is_, column, repeat(None))) for column in columns):
        pending = map(function, *columns)
        while True:
            try:
                results.extend(pending)
                return results
            except FAILURES:
                results.append(None)
    for arguments in zip(*columns, strict=True):
        try:
            results.append(None if any(map(is_, arguments, repeat(None))) else function(*arguments))
        except FAILURES:
            results.append(None)
    return results
