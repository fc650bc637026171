"""`isinstance` and its like, as tests of the form `x is Classes(...)`."""

import ast

from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.names import BuiltIn, Classes, built_in, callee_name

_CLASSES = (
    *("int", "bool", "float", "str", "list", "tuple", "set", "dict", "range", "Decimal"),
    *("Counter", "defaultdict", "OrderedDict", "deque"),
)
_SUBCLASSES = {"int": ("bool",), "dict": ("Counter", "defaultdict", "OrderedDict")}


def class_test(left: ast.expr, sign: ast.cmpop, right: ast.expr) -> ast.expr | None:
    """`type(x) == int` and `x is True`, with their opposites."""
    test: ast.expr
    match left, sign, right:
        case ast.Call(func=BuiltIn(id="type"), args=[value]), _, _ if not isinstance(
            sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE
        ):
            other = (
                right.args if isinstance(right, ast.Call) and callee_name(right) == "type" else []
            )
            if other and not isinstance(other[0], ast.Constant):
                first, second = (built_in("class name", each) for each in (value, other[0]))
                same = ast.NotEq() if isinstance(sign, ast.NotEq | ast.IsNot) else ast.Eq()
                return ast.Compare(first, [same], [second])
            test = is_one_of(value, right, exactly=True)
        case _, ast.Is() | ast.IsNot(), ast.Constant(value=bool()):
            test = built_in("same truth", left, right)
        case _:
            return None
    negated = isinstance(sign, ast.NotEq | ast.IsNot | ast.NotIn)
    return ast.UnaryOp(ast.Not(), test) if negated else test


def is_one_of(value: ast.expr, classes: ast.expr, exactly: bool) -> ast.expr:
    """The test for some classes. Unless it is `exactly`, their subclasses count too."""

    def names(node: ast.expr) -> list[str]:
        match node:
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                return [name for part in parts for name in names(part)]
            case ast.BinOp(left=a, op=ast.BitOr(), right=b):
                return names(a) + names(b)
            case ast.Call(func=BuiltIn(id="type"), args=[ast.Constant() as example]):
                return [type(example.value).__name__]
            case ast.Constant(value=None) if not exactly:
                return ["NoneType"]
            case BuiltIn(id=full) if (name := full.rpartition(".")[2]) in _CLASSES:
                return [name]
        raise Refusal(node.lineno, "a class is named here, such as int or (list, tuple)")

    found = names(classes)
    found += [] if exactly else [sub for name in found for sub in _SUBCLASSES.get(name, ())]
    return ast.Compare(value, [ast.Is()], [ast.Constant(Classes(frozenset(found)))])  # type: ignore[arg-type]
