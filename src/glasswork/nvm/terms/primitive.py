"""An operation, declared once: its signature, its definition in Python, and its price."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import attrs

from glasswork.nvm.language import library
from glasswork.nvm.terms.spelling import Spelling
from glasswork.nvm.terms.types import Type, annotated

IMPORTS = {
    "collections": ("Counter",),
    "decimal": ("Decimal",),
    "itertools": ("accumulate", "combinations", "count", "dropwhile", "pairwise", "takewhile"),
    "math": ("comb", "factorial", "gcd", "isqrt", "lcm", "prod"),
}
"""What a definition may use of the standard library. The printer writes the imports."""
BINDERS = ("item", "running")
"""Parameters that take the variables of a loop, rather than a value."""
FAILURES = (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError, ValueError)
"""What a definition raises where it has no result."""


@attrs.frozen(eq=False, slots=False, repr=False)
class Primitive:
    """An operation that terms can call.

    Args:
        signature: Such as "x: S, n: int -> S". `T` is any type, `A` any but a container,
            and `S` is `list[T]`, or `str` with `T` as `str`.
        code: A Python expression of the parameters. Its own variables start with "_". Arguments are
            substituted as text, so a parameter can be the variable of a comprehension.
        bits: Its price.
        options: For a parameter that is mostly a constant, the price of each such constant.
        where: A condition on the arguments, outside which the search does not try it.
        size: How much it builds or loops, if the size of its arguments does not bound that.
        kernel: The same function for NumPy arrays. Plain arithmetic needs none.
        symmetric: Its two arguments can be exchanged.
        name: For a variable that holds its result.
        item: For the variables of a loop over its result, with spaces between them.
        formula: Its spelling in a spreadsheet, with "{0}" for the first argument. See `spelling`.
        sql: Its spelling in DuckDB, in the same way.
        definition: The text of any function of the user's that `code` calls.
        runner: Runs it in the search, in place of `code`. Users' functions never go to Python.
    """

    signature: str
    code: str
    bits: float
    options: Mapping[str, Callable[[Any], float]] = attrs.Factory(dict)
    where: str = ""
    size: str = ""
    kernel: Callable[..., Any] | None = None
    symmetric: bool = False
    name: str = ""
    item: str = ""
    formula: Spelling = ""
    sql: Spelling = ""
    definition: str = ""
    runner: Callable[..., Any] | None = None

    def __repr__(self) -> str:
        return f"Primitive({self.code!r})"

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Those of its parameters."""
        return tuple(each.arg for each in self._header.args.args)

    @cached_property
    def parameters(self) -> tuple[Type, ...]:
        """The types of its parameters."""
        return tuple(annotated(each.annotation or ast.Name("T")) for each in self._header.args.args)

    @cached_property
    def result(self) -> Type:
        """The type of its result."""
        return annotated(self._header.returns or ast.Name("T"))

    @cached_property
    def calls(self) -> set[str]:
        """The names that its definition uses, besides its parameters."""
        nodes = ast.walk(ast.parse(self.code))
        return {node.id for node in nodes if isinstance(node, ast.Name)} - set(self.names)

    @cached_property
    def function(self) -> Callable[..., Any]:
        """Its definition, as a function of its arguments."""
        return self.runner or self.compiled(self.code)

    @cached_property
    def measure(self) -> Callable[..., int]:
        """Its `size`, as a function of its arguments."""
        return self.compiled(self.size or "0")

    @cached_property
    def template(self) -> str:
        """Its code, with a field of `str.format` for each argument."""
        tree = ast.parse(self.code, mode="eval")
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id in self.names:
                node.id = f"({chr(0)}{self.names.index(node.id)})"
            elif isinstance(node, ast.arg) and node.arg in self.names:
                node.arg = f"{chr(0)}{self.names.index(node.arg)}"
        return re.sub(r"\0(\d+)", r"{\1}", re.sub(r"([{}])", r"\1\1", ast.unparse(tree)))

    def compiled(self, code: str) -> Callable[..., Any]:
        """An expression of its parameters as a function."""
        return eval(f"lambda {', '.join(self.names)}: {code}", namespace())

    @cached_property
    def _header(self) -> ast.FunctionDef:
        parameters, _, result = self.signature.partition("->")
        header = ast.parse(f"def f({parameters}) -> {result or 'T'}: ...").body[0]
        assert isinstance(header, ast.FunctionDef)
        return header


@cache
def namespace() -> dict[str, Any]:
    """What definitions may call: the language's library, and a few standard functions."""
    found: dict[str, Any] = {"nan": float("nan")}
    for module in iter_modules(library.__path__):
        found |= vars(import_module(f"{library.__name__}.{module.name}"))
    for module_name, names in IMPORTS.items():
        found |= {name: getattr(import_module(module_name), name) for name in names}
    return {name: each for name, each in found.items() if not name.startswith("__")}
