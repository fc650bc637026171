"""A file as people save it: which function to run, and what is only there to try it out."""

import ast
from collections.abc import Iterable, Sequence
from itertools import pairwise

from glasswork.core.errors import InputError
from glasswork.nvm.language.effects import changes
from glasswork.nvm.language.imports import is_import
from glasswork.nvm.language.scopes import bound_names

ENTRY = "program"


def entry_name(tree: ast.Module) -> str:
    """`program`, or else the one function that no other calls. A script's `main` comes last."""
    functions = {
        name: node for node in tree.body if _is_function(node) for name in bound_names(node)
    }
    if ENTRY in functions or not functions:
        return ENTRY
    others = {name: node for name, node in functions.items() if name != "main"} or functions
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

    These are the block `if __name__ == "__main__"`, loose calls of `print` and assertions, and
    whatever only those use. Unless the entry is `program`, so is all that it does not use.
    """
    pairs = (pair for pair in pairwise(tree.body) if pair[0].end_lineno == pair[1].lineno)
    alone = {*tree.body} - {node for pair in pairs for node in pair}  # Each has lines of its own.
    trials = [node for node in alone if _is_main_block(node) or _is_trial(node)]
    if entry == ENTRY and not trials:
        return []
    definitions = [node for node in alone if bound_names(node) and not is_import(node)]
    spare = _reached(trials, tree.body) if entry == ENTRY else {*definitions}
    spare = {node for node in spare if entry not in bound_names(node)} | {*trials}
    spare |= {node for node in _reached(spare, tree.body) if is_import(node)}
    spare = {node for node in spare if node in alone and not isinstance(node, ast.ClassDef)}
    while True:
        kept = _reached([node for node in tree.body if node not in spare], tree.body)
        changing = {node for node in spare - kept if _may_change(node, kept, tree.body)}
        if not changing:
            return [node for node in tree.body if node not in kept]
        spare -= changing


def _may_change(node: ast.stmt, kept: set[ast.stmt], body: Sequence[ast.stmt]) -> bool:
    """Whether a statement that runs on import might change a constant that the program has."""
    if _is_function(node) or _is_main_block(node):
        return False
    reached = _reached([node], body)
    values = (getattr(each, "value", None) for each in reached & kept if not _is_function(each))
    shared = any(value and not isinstance(value, ast.Constant | ast.BinOp) for value in values)
    shared |= any(isinstance(part, ast.List) for each in reached & kept for part in _value(each))
    return shared and any(changes(part) for each in reached for part in ast.walk(each))


def _value(node: ast.stmt) -> Iterable[ast.AST]:
    return ast.walk(node) if isinstance(node, ast.Assign | ast.AnnAssign) else ()


def _reached(start: Iterable[ast.stmt], body: Sequence[ast.stmt]) -> set[ast.stmt]:
    """These statements, and those that define what they use."""
    defining: dict[str, list[ast.stmt]] = {}
    for node in body:
        for name in bound_names(node):
            defining.setdefault(name, []).append(node)
    waiting = [*start]
    reached = {*waiting}
    while waiting:
        more = {node for name in _uses(waiting.pop()) for node in defining.get(name, ())} - reached
        reached |= more
        waiting += more
    return reached


def _uses(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _is_function(node: ast.stmt) -> bool:
    named = isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)
    return named or isinstance(node, ast.FunctionDef)


def _is_main_block(node: ast.stmt) -> bool:
    match node:
        case ast.If(test=ast.Compare(left=a, ops=[ast.Eq()], comparators=[b]), orelse=[]):
            return {(getattr(n, "id", ""), getattr(n, "value", "")) for n in (a, b)} == {
                ("__name__", ""),
                ("", "__main__"),
            }
    return False


def _is_trial(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id="print" | "main"))) | ast.Assert():
            return True
    return False
