"""Lambdas and generator expressions that outlive their expression become inner functions.

The rest are consumed where they stand, and `flattening` writes them out as loops.
"""

import ast
from collections.abc import Iterator
from itertools import count
from typing import Any

from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.names import (
    IGNORE_ORDER,
    KEEP_ORDER,
    BuiltIn,
    Function,
    built_in,
    callee_name,
    function_node,
    has_star,
    load,
    plain_parameters,
)
from glasswork.nvm.language.scopes import COMPREHENSIONS, children, free_names, local_names, walk

_CONSUMERS = (
    *(*IGNORE_ORDER, *KEEP_ORDER, "list", "dict", "any", "all", "next"),
    *(".extend", ".update"),
)
_PASS_ON = ("enumerate", "zip", "iter", "map", "filter")
_SORTING = ("sorted", "min", "max", ".sort")
_SOURCE = "source#"


def consumed(tree: ast.AST) -> dict[ast.AST, bool]:
    """The expressions that are used up in place. True means that they may have several `for`."""
    found: dict[ast.AST, bool] = {}
    for node in walk(tree):
        match node:
            case ast.For(iter=source) | ast.YieldFrom(value=source) | ast.Starred(value=source):
                found[source] = False
            case ast.comprehension(iter=source):
                found[source] = False
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[source]):
                found[source] = True
            case ast.Assign(targets=[ast.Tuple() | ast.List()]) | ast.AugAssign(op=ast.Add()):
                found[node.value] = True
            case ast.Call(args=given) if not has_star(given):
                name = callee_name(node)
                if name in _CONSUMERS and given and not (name in ("min", "max") and given[1:]):
                    found[given[0]] = True
                elif name in _PASS_ON and node in found:
                    found |= dict.fromkeys(given[name in ("map", "filter") :], False)
                if name in _SORTING:
                    found |= {
                        each.value: True
                        for each in node.keywords
                        if isinstance(each.value, ast.Lambda)
                    }
    return found


def move_to_their_use(tree: ast.Module) -> None:
    """An iterator that is named, and used up at once by the next statement, need not be kept."""
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        blocks = [function.body]
        for block in blocks:
            for at, node in enumerate(block):
                blocks += filter(None, (getattr(node, part, None) for part in ("body", "orelse")))
                if isinstance(node, ast.Assign) and _moved(node, block[at + 1 : at + 2], function):
                    block[at] = ast.copy_location(ast.Pass(), node)


def _moved(node: ast.Assign, following: list[ast.stmt], function: ast.FunctionDef) -> bool:
    value, name = node.value, getattr(node.targets[0], "id", None)
    lazy = isinstance(value, ast.Call) and callee_name(value) in (*_PASS_ON, "range", "reversed")
    if not (lazy or isinstance(value, ast.GeneratorExp)) or not name or node.targets[1:]:
        return False
    nodes = walk(function)
    mentions = sum(name in (getattr(n, "id", ""), getattr(n, "arg", "")) for n in nodes)
    assigns = any(isinstance(each, ast.NamedExpr) for each in walk(value))
    if mentions != 2 or assigns or any(isinstance(each, ast.Nonlocal) for each in nodes):
        return False
    for statement in following:
        for use in (part for part in _leading(statement) if getattr(part, "id", "") == name):
            if use in consumed(statement):
                _replace(statement, use, value)
                return True
    return False


def _replace(root: ast.AST, old: ast.AST, new: ast.expr) -> None:
    parent = next(node for node in walk(root) if old in children(node))
    for field, value in ast.iter_fields(parent):
        if value is old:
            setattr(parent, field, new)
        elif isinstance(value, list) and old in value:
            value[value.index(old)] = new


def _leading(node: ast.AST) -> Iterator[ast.AST]:
    """The parts that are evaluated exactly once, before anything that could have an effect."""
    yield node
    parts: list[ast.expr] = []
    match node:
        case ast.Return() | ast.Assign() | ast.AnnAssign() | ast.Expr() | ast.Subscript():
            parts = [node.value] if node.value else []
        case (
            ast.AugAssign(target=ast.Name(), value=first)
            | ast.NamedExpr(value=first)
            | ast.If(test=first)
            | ast.IfExp(test=first)
            | ast.For(iter=first)
            | ast.BinOp(left=first)
            | ast.Compare(left=first)
            | ast.UnaryOp(operand=first)
            | ast.BoolOp(values=[first, *_])
        ):
            parts = [first]
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            parts = [node.generators[0].iter]
        case ast.List() | ast.Tuple():
            parts = node.elts
        case ast.Call(func=BuiltIn() | ast.Attribute(value=ast.Name() | ast.Constant())):
            parts = node.args
    for part in parts:
        yield from _leading(part)
        if not isinstance(part, ast.Name | ast.Constant):
            return


def with_inner_functions(tree: ast.Module) -> None:
    """Change a module in place."""
    numbers = count(1)
    waiting: list[ast.Module | ast.FunctionDef] = [tree]
    while waiting:
        scope = waiting.pop()
        rewriting = _Rewriting(scope, numbers)
        body = [rewriting.visit(statement) for statement in scope.body]
        scope.body = [*rewriting.made, *body]
        waiting += [*rewriting.made, *rewriting.inner]


class _Rewriting(ast.NodeTransformer):
    """For the statements of one function, or of the module."""

    def __init__(self, scope: ast.Module | ast.FunctionDef, numbers: Iterator[int]) -> None:
        self.numbers, self.made, self.inner = numbers, list[Any](), list[ast.FunctionDef]()
        self.consumed: dict[ast.AST, bool] = {}
        for statement in scope.body:
            self.consumed |= {} if isinstance(statement, ast.FunctionDef) else consumed(statement)

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.FunctionDef):
            self.inner.append(node)
            return node
        if not (self._is_kept(node) or self._is_captured(node)):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                self.consumed[node.func] = True
            return self.generic_visit(node)
        return ast.fix_missing_locations(ast.copy_location(self._value(node), node))

    def _is_kept(self, node: ast.AST) -> bool:
        if isinstance(node, ast.GeneratorExp):
            return node not in self.consumed or not (self.consumed[node] or not node.generators[1:])
        if isinstance(node, ast.Attribute):
            return node not in self.consumed and isinstance(node.ctx, ast.Load)
        return isinstance(node, ast.Lambda) and node not in self.consumed

    def _is_captured(self, node: ast.AST) -> bool:
        """Whether something kept uses a variable of this scope, which must then be a function."""
        if not isinstance(node, ast.Lambda | COMPREHENSIONS):
            return False
        scopes = [node] if isinstance(node, ast.Lambda) else [c.target for c in node.generators]
        own = set[str]().union(*map(local_names, scopes))
        inside = (n for n in walk(node) if isinstance(n, ast.Lambda | ast.GeneratorExp))
        kept = (each for each in inside if each is not node and self._is_kept(each))
        return any(name.id in own for each in kept for name in free_names(each))

    def _value(self, node: Any) -> ast.expr:
        if isinstance(node, ast.Attribute):
            method = ast.Constant(Function(f".{node.attr}", defined=False))  # type: ignore[arg-type]
            if isinstance(node.value, BuiltIn):
                return method
            return built_in("functools.partial", method, self.visit(node.value))
        if any(isinstance(each, ast.NamedExpr) for each in walk(node)):
            raise Refusal(node.lineno, ":= cannot stand in a lambda or a generator that is kept")
        if isinstance(node, ast.Lambda):
            return self._define("lambda", node, node.args, [ast.Return(node.body)])
        pair = isinstance(node, ast.DictComp) and ast.Tuple([node.key, node.value], ast.Load())
        body: list[ast.stmt] = [ast.Expr(ast.Yield(pair or node.elt))]
        source, node.generators[0].iter = node.generators[0].iter, load(_SOURCE)
        for clause in reversed(node.generators):
            for test in reversed(clause.ifs):
                body = [ast.If(test, body, [])]
            body = [ast.For(clause.target, clause.iter, body, [])]
        self.consumed = {k: v for k, v in self.consumed.items() if k not in {*_sources(source)}}
        function = self._define("generator", node, plain_parameters(_SOURCE), body)
        generator = ast.Call(function, [built_in("iter", self.visit(source))], [])
        kind = {ast.ListComp: "list", ast.SetComp: "set", ast.DictComp: "dict"}.get(type(node))
        return built_in(kind, generator) if kind else generator

    def _define(self, what: str, at: ast.AST, given: ast.arguments, body: list[Any]) -> ast.expr:
        name = f"<{what} {next(self.numbers)}>"
        function = function_node(name, given, body)
        self.made.append(ast.fix_missing_locations(ast.copy_location(function, at)))
        return load(name)


def _sources(node: ast.AST) -> Iterator[ast.AST]:
    """An iterable, and those that it only passes on."""
    yield node
    if isinstance(node, ast.Call) and callee_name(node) in _PASS_ON:
        for each in node.args:
            yield from _sources(each)
