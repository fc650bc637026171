"""Whether code may change a list, a set or a dict, judged from its text alone."""

import ast
from collections.abc import Callable, Iterator, Mapping

from glasswork.nvm.language.control import MEMO
from glasswork.nvm.language.failures import BY_NAME
from glasswork.nvm.language.names import BuiltIn, Function, callee_name
from glasswork.nvm.language.scopes import COMPREHENSIONS, local_names, walk
from glasswork.nvm.language.syntax import Definition, nodes_of

_REMOVING_METHODS = ("pop", "popitem", "popleft", "remove", "clear", "rotate", "move_to_end")
_CHANGING_METHODS = (
    *(*_REMOVING_METHODS, "append", "extend", "insert", "sort", "reverse", "add", "discard"),
    *("update", "setdefault", "subtract", "appendleft", "extendleft"),
    *("difference_update", "intersection_update"),
)
_NEVER_RAISE = ("str", "repr", "len", "abs", "bool", "type", "class name")
MAKERS = ("list", "set", "dict", "sorted", ".copy", ".union", ".intersection", ".difference")
_NEW = COMPREHENSIONS | ast.List | ast.Tuple | ast.Set | ast.Dict | ast.BinOp | ast.Constant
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


def removes(node: ast.AST) -> bool:
    """Whether a node may take an item out of its place in a dict or a deque."""
    if isinstance(node, ast.Attribute):
        return node.attr in _REMOVING_METHODS
    return isinstance(node, ast.Delete)


def may_change(
    code: ast.AST, module: Mapping[str, Definition], test: Callable[[ast.AST], bool] = changes
) -> bool:
    """It is False only if the `test` holds nowhere in the code, or in what that may call.

    What a function changes only in its own private variables does not count.
    """
    waiting, seen, calls_values = [code], set[str](), False
    while waiting:
        part = waiting.pop()
        private = _private(part) if test is changes and isinstance(part, ast.FunctionDef) else ()
        for node in walk(part):
            if test(node) and _changed_name(node) not in private:
                return True
            if isinstance(node, ast.Name) and node.id in module and node.id not in seen:
                seen.add(node.id)
                waiting += filter(None, [module[node.id].function])
            elif isinstance(node, ast.Call) and not calls_values and _is_value(node.func, module):
                calls_values = True
                waiting += _function_values(module)
    return False


def makes_new(node: ast.expr) -> bool:
    """Whether an expression gives a new list, set or dict, or a value that cannot change."""
    return callee_name(node) in MAKERS if isinstance(node, ast.Call) else isinstance(node, _NEW)


def _given_new(target: ast.expr, value: ast.expr) -> Iterator[ast.expr]:
    """The parts of a target that get such a value."""
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _given_new(*pair)
    elif makes_new(value):
        yield target


def _private(function: ast.FunctionDef) -> set[str]:
    """The variables that only ever have what one call has made, and the function's cache."""
    nodes, fresh = walk(function), set[ast.AST]()
    for node in nodes:
        if isinstance(node, ast.AugAssign):
            fresh.add(node.target)
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
            fresh.update(_given_new(node.target, node.value))
        elif isinstance(node, ast.Assign):
            fresh.update(_given_new(node.targets[0], node.value))
    stored = (n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    shared = {name.id for name in stored if name not in fresh}
    shared |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return local_names(function) - shared | {function.name + MEMO}


def _changed_name(node: ast.AST) -> str | None:
    """The variable in `x.append`, `x[i] = v`, `x += v` or `x := v`."""
    changed = getattr(node, "target", None) or getattr(node, "value", None)
    return changed.id if isinstance(changed, ast.Name) else None


def _is_value(callee: ast.expr, module: Mapping[str, Definition]) -> bool:
    if isinstance(callee, ast.Name) and callee.id in module:
        return not module[callee.id].function
    if isinstance(callee, ast.Name):
        return callee.id not in BY_NAME
    return not isinstance(callee, BuiltIn | ast.Attribute)


def _function_values(module: Mapping[str, Definition]) -> Iterator[ast.AST]:
    """Each place where a program may name a function without calling it."""
    nodes = [*nodes_of(module)]
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        if isinstance(node, ast.Name | BuiltIn) and node not in called:
            yield node
        elif isinstance(node, ast.Constant) and isinstance(value := node.value, Function):
            name = ast.Name(value.name)
            yield ast.Attribute(name, value.name[1:]) if value.name[0] == "." else name


def matters(code: ast.expr, module: Mapping[str, Definition]) -> bool:
    """Whether it could show that an expression was left out, even if its value is not used.

    That is so if it may have an effect, or may raise something for a `try` to catch.
    """
    if may_change(code, module):
        return True
    nodes = nodes_of(module)
    return any(map(_may_raise, walk(code))) and any(isinstance(n, ast.Try) for n in nodes)


def _may_raise(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=BuiltIn(id="min" | "max"), args=[_, _, *_]):
            return False
        case ast.Call(func=callee):
            return getattr(callee, "id", "") not in _NEVER_RAISE
        case ast.BinOp(op=ast.Mod() | ast.FloorDiv(), right=ast.Constant(value=divisor)):
            return not divisor
        case ast.BinOp(op=sign):
            return not isinstance(sign, ast.Add | ast.Sub | ast.Mult)
    return isinstance(node, ast.Subscript)
