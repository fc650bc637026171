"""A file as people save it: which function to run, and what is only there to try it out."""

import ast
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import pairwise

from glasswork.core.errors import InputError
from glasswork.nvm.language.effects import changes
from glasswork.nvm.language.scopes import bound_names, free_names, local_names, walk

ENTRY = "program"
_COMPOUND = (ast.For, ast.While, ast.If, ast.Try, ast.With)
_UNCHANGING = (
    *(ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp),
    *(ast.operator, ast.unaryop, ast.expr_context),
)
_HARMLESS = (
    *("__future__", "collections", "decimal", "functools", "itertools", "math", "string"),
    *("sys", "time", "typing", "unittest"),
)
_HINTS = ("annotation", "returns")


def entry_name(tree: ast.Module, wanted: str | None) -> str:
    """By default `program`, or the one function that no other calls. `main` and tests come last."""
    functions = {
        name: node for node in tree.body if _is_function(node) for name in bound_names(node)
    }
    if wanted and functions and wanted not in functions:
        raise InputError(f"there is no function named {wanted}; there are {', '.join(functions)}")
    if wanted or ENTRY in functions or not functions:
        return wanted or ENTRY
    trying = {name for name in functions if name == "main" or _is_test(functions[name])}
    others = {name: node for name, node in functions.items() if name not in trying} or functions
    constants = (
        node for node in tree.body if isinstance(node, ast.Assign) and not _is_function(node)
    )
    called = {used for name, node in others.items() for used in _uses(node) - {name}}
    names = [name for name in others if name not in called] or [*others]
    held = {name for node in constants for name in _uses(node)}
    names = [name for name in names if name not in held] or names
    if len(names) > 1:
        listed = ", ".join(names)
        raise InputError(f"say which function to run (name= or --function): {listed}")
    return names[0]


def left_out(tree: ast.Module, entry: str) -> list[ast.stmt]:
    """The statements that are no part of the program: they are not checked, run or exported.

    These are the block `if __name__ == "__main__"`, the loose statements that try the functions
    out, and whatever only those use. Unless the entry is `program`, so is all that it does not use.
    """
    pairs = (pair for pair in pairwise(tree.body) if pair[0].end_lineno == pair[1].lineno)
    alone = {*tree.body} - {node for pair in pairs for node in pair}  # Each has lines of its own.
    own = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    trials = {node for node in alone if _is_main_block(node) or _is_trial(node, own)}
    if entry == ENTRY and not trials:
        return []
    script = _Script(tree.body)
    spare = script.reached(trials) if entry == ENTRY else {*filter(_defines, alone), *trials}
    spare = {node for node in spare & alone if entry not in _binds(node) and not _stays(node)}
    while True:
        kept = script.reached(node for node in tree.body if node not in spare)
        changing = {node for node in spare - kept if script.may_change(node, kept)}
        if not changing:
            return [node for node in tree.body if node not in kept]
        spare -= changing


class _Script:
    """What the statements of a file have to do with each other."""

    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self._body, self._uses = body, cache(_uses)
        self._defining: dict[str, list[ast.stmt]] = {}
        for node in body:
            for name in _binds(node):
                self._defining.setdefault(name, []).append(node)

    def reached(self, start: Iterable[ast.stmt]) -> set[ast.stmt]:
        """These statements, and those that define what they use."""
        waiting = [*start]
        reached = {*waiting}
        while waiting:
            names = self._uses(waiting.pop())
            more = {node for name in names for node in self._defining.get(name, ())} - reached
            reached |= more
            waiting += more
        return reached

    def may_change(self, node: ast.stmt, kept: set[ast.stmt]) -> bool:
        """Whether a statement that runs on import might change a constant that the program has."""
        if _is_function(node) or _is_main_block(node):
            return False
        reached = self.reached([node])
        parts = [part for each in reached for part in ast.walk(each)]
        if any(isinstance(part, ast.Global) for part in parts):
            return True
        shared = {
            each: [*ast.walk(each.value)]
            for each in reached & kept
            if isinstance(each, ast.Assign | ast.AnnAssign)
            and each.value
            and not _is_function(each)
        }
        if all(isinstance(p, (*_UNCHANGING, ast.Name)) for value in shared.values() for p in value):
            return False
        exposed = any(_is_exposed(each, value, parts) for each, value in shared.items())
        return exposed and any(changes(part) or _imports_changes(part) for part in parts)


def _is_exposed(constant: ast.stmt, value: Sequence[ast.AST], code: Sequence[ast.AST]) -> bool:
    """Whether some code can get hold of a list, a set or a dict of a constant's."""
    top, *inside = value
    if not all(isinstance(part, _UNCHANGING) for part in inside):
        return True
    if isinstance(top, _UNCHANGING):
        return False
    if not isinstance(top, ast.List | ast.Set | ast.Dict):
        return True
    names, looked = bound_names(constant), {*map(_looked_into, code), *ast.walk(constant)}
    return any(isinstance(n, ast.Name) and n.id in names and n not in looked for n in code)


def _looked_into(node: ast.AST) -> ast.AST | None:
    match node:
        case (
            ast.Subscript(value=whole, ctx=ast.Load())
            | ast.Attribute(value=whole, attr="get" | "items" | "keys" | "values" | "index")
            | ast.For(iter=whole)
            | ast.comprehension(iter=whole)
            | ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[whole])
            | ast.Call(func=ast.Name(id="len" | "enumerate" | "sorted" | "print"), args=[whole])
        ):
            return whole
    return None


def _imports_changes(node: ast.AST) -> bool:
    """Whether it imports a module that has functions which change their arguments."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return False
    return any(getattr(node, "module", each.name) not in _HARMLESS for each in node.names)


def _binds(node: ast.stmt) -> set[str]:
    """The names that a statement gives a value when the file is imported."""
    if isinstance(node, (*_COMPOUND, ast.AugAssign)) and not _is_main_block(node):
        return local_names(node)
    return {name.partition(".")[0] for name in bound_names(node)}


def _defines(node: ast.stmt) -> bool:
    return bool(_binds(node)) and not isinstance(node, _COMPOUND)


def _stays(node: ast.stmt) -> bool:
    """Whether a statement counts even if nothing names it."""
    future = getattr(node, "module", "") == "__future__"
    is_class = isinstance(node, ast.ClassDef) and not _is_test(node)
    return future or is_class or "*" in bound_names(node)


def _uses(node: ast.AST) -> set[str]:
    hints = (getattr(each, field, None) for each in walk(node) for field in _HINTS)
    return {name.id for part in (node, *hints) if part for name in free_names(part)}


def _is_function(node: ast.stmt) -> bool:
    named = isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)
    return named or isinstance(node, ast.FunctionDef)


def _is_test(node: ast.stmt) -> bool:
    """Whether it is a function or a class as pytest and unittest find them."""
    if isinstance(node, ast.ClassDef):
        names = node.name, *map(ast.unparse, node.bases)
        return any(name[:4] == "Test" or name.endswith("TestCase") for name in names)
    return isinstance(node, ast.FunctionDef) and node.name[:4] == "test" and not node.args.args


def _is_main_block(node: ast.stmt) -> bool:
    match node:
        case ast.If(test=ast.Compare(left=a, ops=[ast.Eq()], comparators=[b]), orelse=[]):
            return {(getattr(n, "id", ""), getattr(n, "value", "")) for n in (a, b)} == {
                ("__name__", ""),
                ("", "__main__"),
            }
    return False


def _is_trial(node: ast.stmt, functions: Collection[str]) -> bool:
    """Whether a statement is of a kind that tries the file's `functions` out."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id=name))):
            return name == "print" or name in functions
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="setrecursionlimit"))) | ast.Assert():
            return True
        case ast.ClassDef():
            return _is_test(node)
    hidden = (ast.Import, ast.ImportFrom, ast.ClassDef, ast.Delete, ast.NamedExpr)  # They bind too.
    return isinstance(node, _COMPOUND) and not any(isinstance(p, hidden) for p in ast.walk(node))
