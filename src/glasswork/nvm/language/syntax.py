"""From text to a module of functions and constants. The text is parsed, and never executed."""

import ast
import operator
import re
import warnings
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import attrs

from glasswork.core.errors import check_limit, quote
from glasswork.nvm.language.failures import Refusal, unknown
from glasswork.nvm.language.names import BuiltIn, Function
from glasswork.nvm.language.scopes import children, defaults, free_names, walk

MAX_CHARACTERS, MAX_NESTING, MAX_DIGITS = 2**20, 60, 400
IF_EXAMPLES = "if the file holds examples, give it to nvm learn"

_ALLOWED = frozenset(
    """
    FunctionDef arguments arg Return Assign AugAssign AnnAssign Delete For While If Raise Assert
    Expr Pass Break Continue BoolOp BinOp UnaryOp Lambda IfExp Dict ListComp DictComp GeneratorExp
    comprehension Compare Call keyword JoinedStr FormattedValue Constant Attribute Subscript Slice
    Name List Tuple Load Store Del And Or Add Sub Mult FloorDiv Mod Pow Not UAdd USub
    Eq NotEq Lt LtE Gt GtE In NotIn Is IsNot Set SetComp Starred Nonlocal NamedExpr
    BitAnd BitOr BitXor LShift RShift Invert Div Import ImportFrom alias Try ExceptHandler
    Yield YieldFrom
    """.split()  # noqa: SIM905
)
_CALLED = {
    "ClassDef": "class",
    "Global": "global (pass the value, or keep it in a list or a dict)",
    "MatMult": "@",
    "AsyncFunctionDef": "async",
}
_ANNOTATIONS = (
    ast.Name,
    ast.Attribute,
    ast.Subscript,
    ast.Tuple,
    ast.List,
    ast.Constant,
    ast.BinOp,
)
_TOO_DEEP = f"this is nested too deeply (the limit is {MAX_NESTING} levels)"
_OUTSIDE = (
    "only functions and constants stand outside a function; build a table in one, as in "
    'TABLE = table(), and put trial runs under if __name__ == "__main__"'
)
_FOLDED = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}


@attrs.frozen(eq=False)
class Definition:
    """A function, or a constant with its `value`. `text` is how it was written, after `imports`."""

    node: ast.stmt
    text: str
    value: Any = None
    imports: Collection[str] = ()

    @property
    def function(self) -> ast.FunctionDef | None:
        """Its syntax tree, if it is a function."""
        return self.node if isinstance(self.node, ast.FunctionDef) else None

    def uses(self) -> list[str]:
        """The global names in its code, and the functions among its value or its defaults."""
        values = [self.value, *(defaults(self.function).values() if self.function else ())]
        functions = (leaf for leaf in leaves(values) if isinstance(leaf, Function) and leaf.defined)
        return [*(name.id for name in free_names(self.node)), *(each.name for each in functions)]


Fold = Callable[[ast.expr, Mapping[str, Definition]], Any]
"""Finds the value of a constant's expression, from the definitions before it."""


def nodes_of(module: Mapping[str, Definition]) -> Iterator[ast.AST]:
    """The nodes of all a module's definitions."""
    return (node for each in module.values() for node in walk(each.node))


def prints(module: Mapping[str, Definition]) -> bool:
    """Whether a module may call `print`."""
    return any(isinstance(node, BuiltIn) and node.id == "print" for node in nodes_of(module))


def lines_of(text: str) -> list[str]:
    """The lines of a text, as Python counts them."""
    return re.split(r"\r\n|\r|\n", text)


def parsed(text: str) -> ast.Module:
    """The syntax tree of a user's text."""
    check_limit("the length of a program", len(text), MAX_CHARACTERS)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise Refusal(error.lineno or 1, f"this is not Python ({error.msg})") from error
    except ValueError as error:
        raise Refusal(text.count("\n", 0, text.find("\0")) + 1, "this is not text") from error
    except (RecursionError, MemoryError) as error:
        lines = text.split("\n")
        raise Refusal(lines.index(max(lines, key=len)) + 1, _TOO_DEEP) from error


def check(tree: ast.Module) -> None:
    """Refuse any construct that is not in the language."""
    for statement in tree.body:
        if isinstance(statement, ast.If | ast.For | ast.While | ast.Try):
            raise Refusal(statement.lineno, _OUTSIDE)
        _check(statement, statement.lineno, 0)


def check_attributes(tree: ast.Module, methods: Collection[str]) -> None:
    """Refuse any attribute that is not one of these, wherever it stands. Annotations aside."""
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Attribute) and node.attr not in methods and not names_class(node):
            raise unknown(node.lineno, "method", node.attr, [*methods])
        hint = getattr(node, "annotation", None) or getattr(node, "returns", None)
        waiting += (child for child in children(node) if child is not hint)


def names_class(node: ast.AST) -> bool:
    """Whether a node is `type(x).__name__`."""
    match node:
        case ast.Attribute(attr="__name__", ctx=ast.Load(), value=ast.Call(keywords=[]) as call):
            return isinstance(call.func, BuiltIn) and (call.func.id, len(call.args)) == ("type", 1)
    return False


def definitions(tree: ast.Module, text: str, fold: Fold) -> dict[str, Definition]:
    """A module's functions and constants by name. Imports and docstrings are passed over."""
    found: dict[str, Definition] = {}
    lines = lines_of(text)
    for node in tree.body:
        written = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        match node:
            case ast.FunctionDef(name=name):
                definition = Definition(_with_parameters(node, found, fold), written)
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                definition = Definition(node, written, fold(value, found))
            case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(value=ast.Constant()):
                continue
            case ast.Assert() | ast.Expr(value=ast.Call(func=ast.Name() | BuiltIn())):
                raise Refusal(node.lineno, f"{_OUTSIDE}, above all if they change a constant")
            case _:
                raise Refusal(node.lineno, _OUTSIDE)
        if found.setdefault(name, definition) is not definition:
            raise Refusal(node.lineno, f"{name} is defined twice")
    return found


def _with_parameters(
    function: ast.FunctionDef, earlier: Mapping[str, Definition], fold: Fold
) -> ast.FunctionDef:
    """The function with every kind of parameter in `args.args`, and each default as a constant."""
    given = function.args

    def known(node: ast.expr) -> ast.expr:
        return ast.copy_location(ast.Constant(fold(node, earlier)), node)

    given.defaults = [*map(known, given.defaults)]
    given.kw_defaults = [node and known(node) for node in given.kw_defaults]
    given.args = [*given.posonlyargs, *given.args, *filter(None, [given.vararg]), *given.kwonlyargs]
    return function


def constant(node: ast.expr, earlier: Mapping[str, Definition]) -> Any:
    """The value of a literal, which may use earlier constants and arithmetic on numbers."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name) if name in earlier:
            return Function(name) if earlier[name].function else earlier[name].value
        case BuiltIn(id=name):
            return Function(name, defined=False)
        case ast.List(elts=items):
            return [constant(item, earlier) for item in items]
        case ast.Tuple(elts=items):
            return tuple(constant(item, earlier) for item in items)
        case ast.Set(elts=items):
            return {_key(item, earlier) for item in items}
        case ast.Dict(keys=keys, values=values) if None not in keys:
            pairs = zip(filter(None, keys), values, strict=True)
            return {_key(key, earlier): constant(item, earlier) for key, item in pairs}
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            if type(number := constant(operand, earlier)) in (int, float):
                return -number
        case ast.BinOp(left=left, op=sign, right=right):
            a, b = constant(left, earlier), constant(right, earlier)
            if type(a) is type(b) is float and type(sign) in _FOLDED:
                return _FOLDED[type(sign)](a, b)
            if type(a) is type(b) is str and isinstance(sign, ast.Add) and len(a + b) < 1_000:
                return a + b
            if type(a) is type(b) is int and max(abs(a), abs(b)) < 10**MAX_DIGITS:
                if type(sign) in _FOLDED:
                    return _FOLDED[type(sign)](a, b)
                if isinstance(sign, ast.Pow) and 0 <= b <= 4 * MAX_DIGITS:
                    return a**b
    raise Refusal(node.lineno, "a constant is a number, text, or a list, tuple or dict of these")


def leaves(value: Any) -> Iterator[Any]:
    """The numbers and texts in a constant. Names can repeat a part, so each is visited once."""
    waiting, seen = [value], set()
    while waiting:
        part = waiting.pop()
        if not isinstance(part, list | tuple | set | dict | deque | range):
            yield part
        elif id(part) not in seen:
            seen.add(id(part))
            waiting += [*part, *part.values()] if isinstance(part, dict) else part


def _key(node: ast.expr, earlier: Mapping[str, Definition]) -> Any:
    waiting, parts = [key := constant(node, earlier)], 0
    while waiting:  # Names can repeat a part, so a short text may spell a huge key.
        part, parts = waiting.pop(), parts + 1
        if isinstance(part, list | set | dict) or parts > MAX_DIGITS:
            raise Refusal(node.lineno, "a key is a number, text, or a short tuple of these")
        waiting += part if isinstance(part, tuple) else ()
    return key


def _check(node: ast.AST, line: int, depth: float) -> None:
    line, kind = getattr(node, "lineno", line), type(node).__name__
    depth += len(getattr(node, "generators", ()))  # Each `for` is a loop inside the one before.
    if depth > MAX_NESTING:
        raise Refusal(line, _TOO_DEEP)
    if kind not in _ALLOWED:
        raise Refusal(line, f"{_CALLED.get(kind, kind.lower())} is not in the language")
    if kind != "Name" and (fault := _fault(node)):
        raise Refusal(line, fault)
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if field in ("annotation", "returns") and child:
                _check_annotation(child, line)
            elif isinstance(child, ast.AST) and field != "ctx":
                chained = isinstance(node, ast.If) and node.orelse == [child]  # As elif is.
                _check(child, line, depth + (0.5 if chained else 1))


def _check_annotation(node: ast.expr, line: int) -> None:
    parts = [part for part in ast.walk(node) if isinstance(part, ast.expr | ast.operator)]
    if len(parts) > MAX_NESTING or not all(
        isinstance(p, (*_ANNOTATIONS, ast.BitOr)) for p in parts
    ):
        raise Refusal(line, "an annotation is a type, such as list[int] or str | None")


def _parameter_names(node: ast.arguments) -> list[str]:
    return [each.arg for each in ast.iter_child_nodes(node) if isinstance(each, ast.arg)]


def _fault(node: ast.AST) -> str | None:
    match node:
        case ast.Constant(value=value) if value is ...:
            return f"... stands for code that is not written yet; {IF_EXAMPLES}"
        case ast.Constant(value=value) if not isinstance(value, int | float | str | None):
            return f"{quote(value)} is not in the language, which has real numbers and text"
        case ast.Constant(value=int(value)) if value >= 10**MAX_DIGITS:
            return f"a number may have at most {MAX_DIGITS} digits"
        case ast.FunctionDef() if getattr(node, "type_params", None):
            return "type parameters are not in the language"
        case ast.AnnAssign(value=None, simple=0):
            return "only a name is annotated without a value"
        case ast.arguments(kwarg=ast.arg()):
            return "parameters with ** are not in the language"
        case ast.arguments() if len({*(names := _parameter_names(node))}) < len(names):
            return "a parameter is named twice"
        case ast.Lambda() | ast.comprehension() if any(
            isinstance(part, ast.NamedExpr) for part in ast.walk(getattr(node, "iter", node))
        ):
            return ":= cannot stand in a lambda, or in what a comprehension loops over"
        case ast.keyword(arg=None):
            return "** in a call is not in the language"
        case ast.comprehension(is_async=1):
            return "async is not in the language"
    return None
