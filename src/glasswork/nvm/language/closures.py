"""Lambda lifting: a function inside another moves to the top of the file, as `outer.inner`.

The outer variables that it uses become its first parameters. One that is declared `nonlocal` is
kept in a dict, which both functions share. So is one that may change after a generator, or a
function that is used as a value, has taken it.
"""

import ast
from collections import Counter
from collections.abc import Iterator
from typing import Any

from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.names import Cell, built_in, load
from glasswork.nvm.language.scopes import local_names, nodes_in, own_nodes, walk

_SHARED = "value"  # The key of a nonlocal variable in its dict.


def lifted(tree: ast.Module) -> ast.Module:
    """The module with no function inside another."""
    tree.body = [
        each
        for node in tree.body
        for each in (_lifted(node) if isinstance(node, ast.FunctionDef) else [node])
    ]
    return tree


def _lifted(outer: ast.FunctionDef) -> Iterator[ast.FunctionDef]:
    nodes = [node for node in own_nodes(outer) if node is not outer]
    for node in (node for node in nodes if isinstance(node, ast.Nonlocal) and node.names):
        raise Refusal(node.lineno, f"no function round this one has a variable {node.names[0]}")
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)][::-1]
    yield outer
    if not functions:
        return
    bound = Counter(function.name for function in functions)
    bound.update(n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    bound.update(node.arg for node in nodes if isinstance(node, ast.arg))
    for function in (function for function in functions if bound[function.name] > 1):
        raise Refusal(function.lineno, f"{function.name} is defined twice")
    for function in functions:
        for default in filter(None, (*function.args.defaults, *function.args.kw_defaults)):
            if not isinstance(default, ast.Constant | ast.UnaryOp):
                raise Refusal(default.lineno, "inside a function, a default is a number or text")
    _Lifting(outer, functions, bound).rewrite()
    for function in (outer, *functions):
        ast.fix_missing_locations(function)
    for function in functions:
        yield from _lifted(function)


class _Lifting(ast.NodeTransformer):
    def __init__(
        self, outer: ast.FunctionDef, functions: list[ast.FunctionDef], bound: Counter[str]
    ) -> None:
        self.outer, self.functions = outer, functions
        self.hidden = {node: names for part in outer.body for node, names in nodes_in(part)}
        local = local_names(outer)
        self.uses = {function.name: self._free(function) & local for function in functions}
        self.variables = local - self.uses.keys()
        for used in self.uses.values():
            while more := {v for name in used & self.uses.keys() for v in self.uses[name]} - used:
                used |= more
        self.shared = {
            name
            for node, hidden in self.hidden.items()
            if isinstance(node, ast.Nonlocal)
            for name in (self.variables - hidden).intersection(node.names)
        }
        called = {node.func for node in self.hidden if isinstance(node, ast.Call)}
        values = {n.id for n in self.hidden if isinstance(n, ast.Name) and n not in called}
        for function in functions:
            parts = (part for part in walk(function) if part is not function)
            if function.name in values or any(
                isinstance(p, ast.Yield | ast.FunctionDef) for p in parts
            ):
                late = (v for v in self._captured(function.name) if self._is_late(v, function))
                self.shared.update(late, (v for v in self._captured(function.name) if bound[v] > 1))

    def _is_late(self, variable: str, function: ast.FunctionDef) -> bool:
        """Whether a variable may be assigned in a loop, or after a function has been defined."""
        plain = (node for node in self.outer.body if isinstance(node, ast.Assign | ast.AnnAssign))
        before = [node for node in plain if (node.end_lineno or 0) < function.lineno]
        return not any(variable in local_names(node) for node in (self.outer.args, *before))

    def rewrite(self) -> None:
        """Change the outer function and the inner ones in place."""
        outer = self.outer
        outer.body = [self.visit(statement) for statement in outer.body]
        parameters = local_names(outer.args)
        for name in sorted(self.shared):
            given = [load(name)] * (name in parameters)
            entries = ast.Dict([ast.Constant(_SHARED)] * len(given), [*given])
            outer.body.insert(
                0, ast.Assign([ast.Name(name, ast.Store())], entries, lineno=outer.lineno)
            )
        for function in self.functions:
            function.args.posonlyargs[:0] = map(ast.arg, self._captured(function.name))
            function.name = f"{outer.name}.{function.name}"

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        return ast.copy_location(ast.Pass(), node) if node in self.functions else node

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
        node.names = [n for n in node.names if n not in self.shared - self.hidden[node]]
        return node if node.names else ast.copy_location(ast.Pass(), node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self.uses.keys() - self.hidden[node]:
            function, captured = self._outside(node)
            value = built_in("functools.partial", function, *captured) if captured else function
            return ast.copy_location(value, node)
        if node.id not in self.shared - self.hidden[node]:
            return node
        entry = Cell(load(node.id), ast.Constant(_SHARED), node.ctx)
        return ast.copy_location(entry, node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "id", "")
        if name not in self.uses.keys() - self.hidden[node]:
            return self.generic_visit(node)
        node.func, captured = self._outside(node.func)
        node.args = [*captured, *map(self.visit, node.args)]
        node.keywords = [*map(self.visit, node.keywords)]
        return node

    def _outside(self, node: Any) -> tuple[ast.expr, list[ast.expr]]:
        """An inner function's name at the top of the file, and its first arguments."""
        name, captured = node.id, self._captured(node.id)
        for other in (other for other in captured if other in self.hidden[node]):
            raise Refusal(node.lineno, f"{name} uses another {other} than this one; rename either")
        function = load(f"{self.outer.name}.{name}")
        return function, [load(variable) for variable in captured]

    def _captured(self, function: str) -> list[str]:
        return sorted(self.uses[function] & self.variables)

    def _free(self, function: ast.FunctionDef) -> set[str]:
        names = (node for node in walk(function) if isinstance(node, ast.Name))
        return {name.id for name in names if name.id not in self.hidden[name]}
