"""The names of Python's that a program may use, and the nodes and constants that stand for them."""

import ast
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any

import attrs

ITERATORS = ("range", "enumerate", "zip", "reversed", "iter")
VIEWS = ("keys", "values", "items")
FUNCTIONS = (
    *("len", "min", "max", "sum", "abs", "sorted", "any", "all", "divmod", "round", "pow"),
    *("list", "int", "float", "str", "bool", "set", "dict", "tuple", "ord", "chr", "repr"),
    *("next", "map", "filter", "bin", "oct", "hex", "format", "print", "isinstance", "type"),
    *ITERATORS,
)
NATIVE = (
    *("math.sqrt", "math.floor", "math.ceil", "math.trunc", "math.copysign", "decimal.Decimal"),
    *("collections.Counter", "collections.defaultdict", "collections.deque"),
    *("collections.OrderedDict", "functools.partial", "functools.cmp_to_key"),
    *("functools.cache", "functools.lru_cache"),
)
"""The members of the standard library that are built in. The rest are written in `stdlib`."""
IGNORE_ORDER = (
    *("min", "max", "sum", "sorted", "set", ".union", ".intersection", ".difference"),
    *(".symmetric_difference", ".issubset", ".issuperset", ".isdisjoint"),
)
KEEP_ORDER = ("tuple", ".join", "collections.deque", "dict.fromkeys")
"""These and those before take all the items of their first argument at once."""


class BuiltIn(ast.expr):
    """A name that certainly means Python's own function, whatever the program has defined."""

    _fields = __match_args__ = ("id",)
    id: str


def built_in_name(name: str) -> BuiltIn:
    """A built-in function as a node."""
    return BuiltIn(name)  # type: ignore[call-arg,arg-type,unused-ignore]


def built_in(name: str, *arguments: ast.expr) -> ast.Call:
    """The call of a built-in function."""
    return ast.Call(built_in_name(name), [*arguments], [])


def load(name: str) -> ast.expr:
    """A name that is read."""
    return ast.Name(name, ast.Load())


def plain_parameters(*names: str) -> ast.arguments:
    """Parameters with no star and no default."""
    return ast.arguments([], [*map(ast.arg, names)], None, [], [], None, [])


def function_node(name: str, parameters: ast.arguments, body: list[Any]) -> ast.FunctionDef:
    """A definition with no decorator and no annotation."""
    return ast.FunctionDef(name, parameters, body, [], None)  # type: ignore[call-overload,no-any-return,unused-ignore]


def has_star(nodes: Iterable[ast.expr]) -> bool:
    """Whether some arguments or items have a `*` among them."""
    return any(isinstance(node, ast.Starred) for node in nodes)


def callee_name(node: ast.Call) -> str:
    """The name of the built-in function, or with a dot of the method, that is called."""
    if isinstance(node.func, ast.Attribute):
        return f".{node.func.attr}"
    return node.func.id if isinstance(node.func, BuiltIn) else ""


class Formatted(ast.JoinedStr):
    """`format` or `%` as an f-string, all of whose values are evaluated before any is shown."""


class Cell(ast.Subscript):
    """A variable that functions share, as the one entry of a dict."""


RESOLVE: ContextVar[Callable[[str], Callable[..., Any]]] = ContextVar("RESOLVE")
"""During a run on the symbolic engine, finds a function by its name."""


@attrs.frozen
class Function:
    """A function as a value, and its type too. A method's name starts with a dot."""

    name: str
    defined: bool = True

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return RESOLVE.get()(self.name if self.defined else f"#{self.name}")(*arguments, **keywords)


@attrs.frozen
class Classes:
    """`x is Classes(...)` tests for a value of exactly one of these. It is its own type too."""

    names: frozenset[str]
