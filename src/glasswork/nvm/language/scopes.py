"""Which function, lambda or comprehension each name belongs to, by Python's rules."""

import ast
from collections.abc import Iterator
from typing import Any

COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a function, but not those inside the scopes that it opens."""
    waiting = [function]
    while waiting:
        yield (node := waiting.pop())
        if node is function or not isinstance(
            node, ast.FunctionDef | ast.Lambda | ast.comprehension
        ):
            waiting.extend(ast.iter_child_nodes(node))
        elif isinstance(node, ast.comprehension):
            waiting += node.ifs  # With :=, these assign in the function.


def local_names(function: ast.AST) -> set[str]:
    """The parameters of a function, and the names that its statements assign or define."""
    names, outer = set(), set()
    for node in own_nodes(function):
        match node:
            case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()):
                names.add(name)
            case ast.FunctionDef(name=name) if node is not function:
                names.add(name)
            case ast.ExceptHandler(name=str(name)):
                names.add(name)
            case ast.Nonlocal():
                outer.update(node.names)
    return names - outer


def bound_names(statement: ast.stmt) -> set[str]:
    """The names that a statement of a module defines or imports."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return {each.asname or each.name for each in names}
        case ast.Assign(targets=targets):
            return set[str]().union(*map(local_names, targets))
    return local_names(statement.target) if isinstance(statement, ast.AnnAssign) else set()


def yields(node: ast.AST) -> bool:
    """Whether a function, or a statement, has a `yield` of its own."""
    return any(isinstance(each, ast.Yield) for each in own_nodes(node))


def positional(function: ast.FunctionDef) -> list[ast.arg]:
    """The parameters before any star. Once a function is defined, `args.args` has all of them."""
    given = function.args
    return [
        each for each in given.args if each is not given.vararg and each not in given.kwonlyargs
    ]


def defaults(function: ast.FunctionDef) -> dict[str, Any]:
    """The values of the parameters that have a default."""
    given = function.args
    pairs = (
        *zip(positional(function)[::-1], given.defaults[::-1], strict=False),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    )
    return {each.arg: node.value for each, node in pairs if isinstance(node, ast.Constant)}


def nodes_in(
    node: ast.AST, hidden: frozenset[str] = frozenset()
) -> Iterator[tuple[ast.AST, frozenset[str]]]:
    """A node and all inside it, each with the names that the scopes on the way there bind."""
    yield node, hidden
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        outside = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        outside += getattr(node, "decorator_list", [])
        inside = hidden | local_names(node)
        for child in children:
            for part in ast.iter_child_nodes(child) if child is node.args else [child]:
                yield from nodes_in(part, hidden if part in outside else inside)
        return
    if isinstance(node, COMPREHENSIONS):
        first = node.generators[0]
        yield from nodes_in(first.iter, hidden)
        hidden = hidden.union(*(local_names(clause.target) for clause in node.generators))
        children = [first.target, *first.ifs, *(child for child in children if child is not first)]
    for child in children:
        yield from nodes_in(child, hidden)


def names_in(node: ast.AST) -> Iterator[tuple[ast.Name, frozenset[str]]]:
    """The names among `nodes_in`."""
    return ((name, hidden) for name, hidden in nodes_in(node) if isinstance(name, ast.Name))
