"""Branches, comprehensions, loops and displays, which the search builds in ways of their own.

A parameter called `item` or `running` is a variable, or a tuple of them, that the form binds.
"""

from functools import cache

from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.term import Call, Term

_FARTHEST = 10_000  # The search gives up on a count that goes on for longer.

IF = Primitive(
    "test, yes, no",
    "yes if test else no",
    6,
    formula="IF({0},{1},{2})",
    sql="CASE WHEN {0} THEN {1} ELSE {2} END",
)

# Each of these works out `body` once for each item, in order.
_EACH = "item, items: list[T], body: {} -> {}".format
MAP = Primitive(_EACH("U", "list[U]"), "[body for item in items]", 1)
FILTER = Primitive(_EACH("bool", "list[T]"), "[item for item in items if body]", 2)
SORT_BY = Primitive(
    _EACH("U", "list[T]"), "sorted(items, key=lambda item: body)", 6, name="ordered"
)
MAX_BY = Primitive(_EACH("int", "T"), "max(items, key=lambda item: body)", 6, name="best")
MIN_BY = Primitive(_EACH("int", "T"), "min(items, key=lambda item: body)", 6, name="least")
TAKE_WHILE = Primitive(_EACH("bool", "list[T]"), "list(takewhile(lambda item: body, items))", 6)
DROP_WHILE = Primitive(_EACH("bool", "list[T]"), "list(dropwhile(lambda item: body, items))", 6)

SORT_DOWN_BY = Primitive(
    "item, items, body", "sorted(items, key=lambda item: body, reverse=True)", 8
)
MAP_SOME = Primitive("item, items, body, test", "[body for item in items if test]", 3)
MAP_TO_DICT = Primitive("item, items, key, body", "{key: body for item in items}", 2)
MAP_SOME_TO_DICT = Primitive(
    "item, items, key, body, test", "{key: body for item in items if test}", 4
)
FIRST_PASSING = Primitive("item, items, body", "next(item for item in items if body)", 4)
LOOP = Primitive(
    "item, items, running, start, step, result",
    "[result for running in [_fold(lambda *_now: [step for running, item in [_now]][0], "
    "items, start)]][0]",
    6,
)
"""`running` starts as `start`, and becomes `step` at each item. It prints as a `for` statement."""

MAX_OR = Primitive("x, default", "max(x, default=default)", 5)
MIN_OR = Primitive("x, default", "min(x, default=default)", 5)
FIRST_OR = Primitive("x, default", "next(iter(x), default)", 4)
LAST_OR = Primitive("x, default", "x[-1] if x else default", 6)
GROUPED = Primitive("keys, values", "grouped(keys, values)", 4, name="groups")
PLACED = Primitive("x, marks, values", "placed(x, marks, values)", 2)
TO_LIST = Primitive("x", "list(x)", 0)
TO_TUPLE = Primitive("x", "tuple(x)", 1)
TO_SET = Primitive("x", "set(x)", 1)

# What loops go through, besides lists.
ENUMERATE = Primitive("x", "enumerate(x)", 2)
NEIGHBOURS = Primitive("x: S -> list[tuple[T, T]]", "pairwise(x)", 3, item="a b")
TRIPLES = Primitive("x: S -> list[tuple[T, T, T]]", "zip(x, x[1:], x[2:])", 8, item="a b c")
MIRRORED = Primitive("x: S -> list[tuple[T, T]]", "zip(x, x[::-1])", 6, item="a b")
PAIRS = Primitive("x: S -> list[tuple[T, T]]", "combinations(x, 2)", 6, item="a b")
ZIP = Primitive("x: list[T], y: list[U] -> list[tuple[T, U]]", "zip(x, y)", 0, item="a b")
ZIP_TEXTS = Primitive("x: str, y: str -> list[tuple[str, str]]", "zip(x, y)", 0, item="a b")
CROSS = Primitive(
    "x: list[T], y: list[U] -> list[tuple[T, U]]",
    "[(_a, _b) for _a in x for _b in y]",
    6,
    item="a b",
)
COUNT_UP = Primitive("n", "count(n)", 4, item="k", runner=lambda n: range(n, n + _FARTHEST))
COUNT_DOWN = Primitive("n", "range(n, 0, -1)", 4, item="k", size="n")
RANGE_FROM = Primitive("a, b", "range(a, b)", 2, item="k", size="b - a")
ENTRIES = Primitive("d: dict[A, T] -> list[tuple[A, T]]", "d.items()", 0, item="key value")


def display(kind: type, *items: Term) -> Call:
    """A list or a tuple of some terms."""
    return Call(_display(kind, len(items)), items)


@cache
def _display(kind: type, count: int) -> Primitive:
    names = ", ".join(f"v{k}" for k in range(count))
    code = f"[{names}]" if kind is list else f"({names},)"
    return Primitive(names, code, 2 * count if kind is list else 0, name=kind.__name__)
