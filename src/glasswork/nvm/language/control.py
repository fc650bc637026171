"""`finally` and the caches of `functools`, written out with plainer statements."""

import ast
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from glasswork.nvm.language.failures import LEAVE, Refusal
from glasswork.nvm.language.names import BuiltIn, built_in_name, load
from glasswork.nvm.language.scopes import walk

MEMO = "#memo"
"""After a function's name, this names the dict of its cache."""
_CACHES = {"functools.cache": None, "functools.lru_cache": 128}
_KEEPING_ALL = """
memo = {}
def f():
    if (key := ()) not in memo:
        memo[key] = plain()
    return memo[key]
"""
_KEEPING_RECENT = """
memo = {{}}
def f():
    found = memo.pop(key) if (key := ()) in memo else plain()
    memo.setdefault(key, found)
    if len(memo) > {size}:
        del memo[next(iter(memo))]
    return found
"""


def without_cache(function: ast.FunctionDef) -> list[ast.stmt]:
    """A cached function is three: a dict, the plain function, and one that looks first."""
    given, name, size = function.args, function.name, _size(function)
    if given.vararg or given.kwonlyargs or given.posonlyargs:
        raise Refusal(function.lineno, "a cached function takes plain parameters")
    names = {"memo": name + MEMO, "plain": f"{name}#plain", "key": "key#", "found": "found#"}
    text = _KEEPING_ALL if size is None else _KEEPING_RECENT.format(size=size)
    table, outer = _Template(function, names).visit(ast.parse(text)).body
    vars(outer).update(name=name, args=deepcopy(given), returns=function.returns)
    function.name, function.decorator_list = names["plain"], []
    return [table, outer, function]


def _size(function: ast.FunctionDef) -> int | None:
    """How many results a function's cache keeps."""
    match function.decorator_list:
        case [BuiltIn(id=name) | ast.Call(func=BuiltIn(id=name), args=[], keywords=[])]:
            if name in _CACHES:
                return _CACHES[name]
        case [ast.Call(func=BuiltIn(id="functools.lru_cache")) as call]:
            match [*call.args, *(k.value if k.arg == "maxsize" else k for k in call.keywords)]:
                case [ast.Constant(value=int() | None as size)]:
                    return size
            raise Refusal(call.lineno, "lru_cache takes only maxsize, as a number or None")
    cause = "the only decorators are functools.cache and lru_cache"
    raise Refusal(function.decorator_list[0].lineno, cause)


class _Template(ast.NodeTransformer):
    """Gives the names their meanings, and the key and the call the function's arguments."""

    def __init__(self, function: ast.FunctionDef, names: Mapping[str, str]) -> None:
        self.function, self.names = function, names

    def visit(self, node: Any) -> Any:
        self.generic_visit(node)
        arguments = [load(each.arg) for each in self.function.args.args]
        match node:
            case ast.Name(id=name) if name in self.names:
                node.id = self.names[name]
            case ast.Name(id=name):
                node = built_in_name(name)
            case ast.Tuple():
                node.elts = arguments
            case ast.Call(args=[]):
                node.args = arguments
        return ast.fix_missing_locations(ast.copy_location(node, self.function))


def without_finally(node: ast.Try) -> ast.stmt:
    """The last block comes twice: once for an exception, and once for every other way out."""
    last, node.finalbody = node.finalbody, []
    for each in (each for part in last for each in walk(part) if hasattr(each, "had_finally")):
        raise Refusal(getattr(each, "lineno", node.lineno), "finally cannot stand in a finally")
    exits = _Exits(f"{node.lineno}#")
    body: list[Any] = exits.block([node] if node.handlers else node.body)
    if exits.after:
        leaving = ast.ExceptHandler(load(LEAVE), None, [ast.Pass()])
        body = [_assignment(exits.way, ast.Constant(0)), ast.Try(body, [leaving], [], [])]
    handler = ast.ExceptHandler(None, None, [*deepcopy(last), ast.Raise()])
    made = ast.Try(body, [handler], [*last, *exits.after], [])
    vars(made)["had_finally"] = True
    return made


class _Exits(ast.NodeTransformer):
    """Each `return`, `break` or `continue` notes its number and raises. It is done `after`."""

    def __init__(self, mark: str) -> None:
        self.way, self.result = f"way{mark}", f"result{mark}"
        self.after, self.loops = list[ast.stmt](), 0

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        self.generic_visit(holder := ast.Module(statements, []))
        return holder.body

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.For | ast.While):
            self.loops += 1
            node.body = self.block(node.body)
            self.loops -= 1
            node.orelse = self.block(node.orelse)
        elif isinstance(node, ast.Return if self.loops else ast.Return | ast.Break | ast.Continue):
            return [ast.copy_location(each, node) for each in self._leaving(node)]
        elif not isinstance(node, ast.FunctionDef | ast.expr):
            self.generic_visit(node)
        return node

    def _leaving(self, node: Any) -> list[ast.stmt]:
        steps, number = list[ast.stmt](), ast.Constant(len(self.after) + 1)
        if getattr(node, "value", None):
            steps.append(_assignment(self.result, node.value))
            node.value = load(self.result)
        test = ast.Compare(load(self.way), [ast.Eq()], [number])
        self.after.append(ast.copy_location(ast.If(test, [node], []), node))
        return [*steps, _assignment(self.way, number), ast.Raise(load(LEAVE))]


def _assignment(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)
