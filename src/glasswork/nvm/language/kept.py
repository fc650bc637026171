"""Lambdas and generator expressions that outlive their expression become inner functions.

The rest are consumed where they stand, and `flattening` writes them out as loops.
"""

import ast
from collections.abc import Iterator
from itertools import count
from typing import Any

from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.names import IGNORE_ORDER, KEEP_ORDER, BuiltIn, Function, built_in
from glasswork.nvm.language.scopes import COMPREHENSIONS, local_names, names_in, walk

_CONSUMERS = (
    *(*IGNORE_ORDER, *KEEP_ORDER, "list", "dict", "any", "all", "next"),
    *(".extend", ".update"),
)
_PASS_ON = ("enumerate", "zip", "iter", "map", "filter")
_SORTING = ("sorted", "min", "max", ".sort")
_SOURCE = "source#"


def callee_name(node: ast.Call) -> str:
    """The name of the built-in function, or with a dot of the method, that is called."""
    if isinstance(node.func, ast.Attribute):
        return f".{node.func.attr}"
    return node.func.id if isinstance(node.func, BuiltIn) else ""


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
            case ast.Call(args=given) if not any(isinstance(each, ast.Starred) for each in given):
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
        return any(name.id in own - hidden for each in kept for name, hidden in names_in(each))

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
        source, node.generators[0].iter = node.generators[0].iter, ast.Name(_SOURCE, ast.Load())
        for clause in reversed(node.generators):
            for test in reversed(clause.ifs):
                body = [ast.If(test, body, [])]
            body = [ast.For(clause.target, clause.iter, body, [])]
        self.consumed = {k: v for k, v in self.consumed.items() if k not in {*_sources(source)}}
        parameters = ast.arguments([], [ast.arg(_SOURCE)], None, [], [], None, [])
        function = self._define("generator", node, parameters, body)
        generator = ast.Call(function, [built_in("iter", self.visit(source))], [])
        kind = {ast.ListComp: "list", ast.SetComp: "set", ast.DictComp: "dict"}.get(type(node))
        return built_in(kind, generator) if kind else generator

    def _define(self, what: str, at: ast.AST, given: ast.arguments, body: list[Any]) -> ast.Name:
        name = f"<{what} {next(self.numbers)}>"
        function = ast.FunctionDef(name, given, body, [], None)  # type: ignore[call-overload,unused-ignore]
        self.made.append(ast.fix_missing_locations(ast.copy_location(function, at)))
        return ast.Name(name, ast.Load())


def _sources(node: ast.AST) -> Iterator[ast.AST]:
    """An iterable, and those that it only passes on."""
    yield node
    if isinstance(node, ast.Call) and callee_name(node) in _PASS_ON:
        for each in node.args:
            yield from _sources(each)
