"""Python's operators, built-in functions and methods, written in the language for the compiler.

These files are read as text, and never run by Python. A function carries out the operations that
its decorator names, on arguments that its annotations admit; the first that fits is taken. The
symbolic engine uses Python's own instead, and the tests hold the two equal.
"""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F")

Whole = int  # A whole number that is certainly not a truth value.
Symbol = Any
Nothing = None  # What a call gives that returns no value.
Known = int  # A constant.
Bound = int | None
Optional = Any  # A value that may be None.
Present = Any  # A value that may not.
Sized = list | tuple | set | str
Row = tuple  # Of any length, where `tuple` admits only those whose length is known before the run.
Atoms = list  # Of numbers or symbols.
Floats = list  # Whose items are floats, or have some inside.
Sets = list
Empty = tuple[()]
Real = Any  # A float or a whole number.
Exact = Any  # A decimal or a whole number.
Fraction = Any  # A float or a decimal.
Union = Any  # A value of one of several classes.
Single = Any  # A value whose class is known.
Ordered = Any  # Anything but a set.
Watched = Any  # A deque or the view of a dict's values, which must keep its size during a loop.
Countable = Any  # A whole number or a set.
Decimal = Generator = Function = Classes = comparer = ordered = Any
Counter = defaultdict = OrderedDict = deque = dict_keys = dict_items = Any


def operation(*names: str) -> Callable[[F], F]:
    """Marks the function behind operations such as "+", "len" or ".split"."""
    return lambda function: function


def primitive(function: F) -> F:
    """Marks a function that the compiler carries out itself."""
    return function


def _do(name: str, *arguments: Any) -> Any:
    """Carries out an operation that has no spelling in Python."""
