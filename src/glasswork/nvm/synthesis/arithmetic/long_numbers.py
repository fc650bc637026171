"""A term over whole numbers as calls of the library's long numbers, which have any length."""

import ast
from functools import cache

from glasswork.nvm.terms.evaluation import expression
from glasswork.nvm.terms.library import Library
from glasswork.nvm.terms.term import Term
from glasswork.nvm.terms.types import INT

_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.FloorDiv: "divide",
    ast.Mod: "remainder",
}
_FUNCTIONS = ("min", "max", "gcd", "abs", "isqrt")


@cache
def long_library() -> Library:
    """The primitives on whole numbers that have a spelling in long numbers."""
    numeric = (p for p in Library().primitives if {*p.parameters, p.result} == {INT})
    return Library(tuple(p for p in numeric if _is_spelt(p.code)))


def long_text(term: Term) -> str | None:
    """The term's text, or None if long numbers lack one of its operations."""
    text = expression(term, lambda variable: variable.name, lambda primitive: primitive.template)
    return _spelt(ast.parse(text, mode="eval").body) if _is_spelt(text) else None


def _is_spelt(text: str) -> bool:
    try:
        return bool(_spelt(ast.parse(text, mode="eval").body))
    except LookupError:
        return False


def _spelt(node: ast.expr) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Constant(int()) | ast.UnaryOp(ast.USub(), ast.Constant(int())):
            return f"long_number({ast.unparse(node)})"
        case ast.BinOp(base, ast.Pow(), ast.Constant(2)):
            return _spelt(ast.BinOp(base, ast.Mult(), base))
        case ast.BinOp(left, operator, right):
            return f"long_{_OPERATORS[type(operator)]}({_spelt(left)}, {_spelt(right)})"
        case ast.Call(ast.Name(name), arguments) if name in _FUNCTIONS:
            return f"long_{name}({', '.join(map(_spelt, arguments))})"
    raise LookupError
