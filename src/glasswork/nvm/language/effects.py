"""Whether code may change a list, a set or a dict, judged from its text alone."""

import ast
from collections.abc import Mapping

from glasswork.nvm.language.names import BuiltIn
from glasswork.nvm.language.scopes import walk
from glasswork.nvm.language.syntax import Definition

_CHANGING_METHODS = (
    *("append", "extend", "insert", "pop", "popitem", "remove", "clear", "sort", "reverse"),
    *("add", "discard", "update", "setdefault", "subtract", "move_to_end"),
    *("appendleft", "extendleft", "popleft", "rotate", "difference_update", "intersection_update"),
)
_IN_PLACE = ast.Add | ast.Sub | ast.Mult | ast.BitAnd | ast.BitOr | ast.BitXor


def changes(node: ast.AST) -> bool:
    """Whether a node may do so by itself. Printing, and taking from an iterator, count too."""
    match node:
        case ast.Attribute(attr=method):
            return method in _CHANGING_METHODS
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | BuiltIn(id="print" | "next"):
            return True
        case ast.AugAssign(op=sign, value=value) if isinstance(sign, _IN_PLACE):
            return isinstance(sign, ast.Mult) or type(getattr(value, "value", "")) is not int
    return isinstance(node, ast.NamedExpr)


def may_change(code: ast.AST, module: Mapping[str, Definition]) -> bool:
    """It is False only if neither the code nor any function of `module` that it names can."""
    waiting, seen = [code], set[str]()
    while waiting:
        for node in walk(waiting.pop()):
            if changes(node):
                return True
            if isinstance(node, ast.Name) and node.id in module and node.id not in seen:
                seen.add(node.id)
                waiting += filter(None, [module[node.id].function])
    return False


def matters(message: ast.expr, module: Mapping[str, Definition]) -> bool:
    """Whether the message of an exception must be evaluated, though its text is lost.

    That is so if it may have an effect, or may itself raise something for a `try` to catch.
    """
    if may_change(message, module):
        return True
    nodes = (node for each in module.values() for node in walk(each.node))
    return any(map(_may_raise, walk(message))) and any(isinstance(n, ast.Try) for n in nodes)


def _may_raise(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") not in ("str", "repr", "len", "type", "class name")
    if isinstance(node, ast.BinOp):
        return not isinstance(node.op, ast.Add | ast.Sub | ast.Mult)
    return isinstance(node, ast.Subscript)
