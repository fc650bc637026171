"""Which function, lambda or comprehension each name belongs to, by Python's rules."""

import ast
from collections.abc import Iterator
from typing import Any

COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.comprehension)


def children(node: ast.AST) -> list[ast.AST]:
    """Like `ast.iter_child_nodes`, but without contexts, and several times faster."""
    found: list[ast.AST] = []
    if type(node) is not ast.Name and type(node) is not ast.Constant:
        for field in node._fields:
            if type(value := getattr(node, field, None)) is list:
                found += [each for each in value if isinstance(each, ast.AST)]
            elif isinstance(value, ast.AST) and field != "ctx":
                found.append(value)
    return found


def walk(node: ast.AST) -> list[ast.AST]:
    """A node and all inside it, each before its children."""
    found = [node]
    for each in found:
        found += children(each)
    return found


def own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a function, but not those inside the scopes that it opens."""
    waiting = [function]
    while waiting:
        yield (node := waiting.pop())
        if node is function or type(node) not in _SCOPES:
            waiting += children(node)
        elif isinstance(node, ast.comprehension):
            waiting += [node.iter, *node.ifs]  # With :=, these assign in the function.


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


def nodes_in(root: ast.AST) -> list[tuple[ast.AST, frozenset[str]]]:
    """A node and all inside it, each with the names that the scopes on the way there bind."""
    found: list[tuple[ast.AST, frozenset[str]]] = [(root, frozenset())]
    for node, hidden in found:
        parts, inside, outside = children(node), hidden, list[Any]()
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            outside = [*node.args.defaults, *node.args.kw_defaults]
            outside += getattr(node, "decorator_list", [])
            parts, inside = [*children(node.args), *parts[1:]], hidden | local_names(node)
        elif isinstance(node, COMPREHENSIONS):
            first = node.generators[0]
            parts, outside = [*children(first), *(p for p in parts if p is not first)], [first.iter]
            inside = hidden.union(*(local_names(clause.target) for clause in node.generators))
        found += [(part, hidden if part in outside else inside) for part in parts]
    return found


def free_names(root: ast.AST) -> list[ast.Name]:
    """The names in a node that no function, lambda or comprehension within it binds."""
    return [n for n, hidden in nodes_in(root) if isinstance(n, ast.Name) and n.id not in hidden]
