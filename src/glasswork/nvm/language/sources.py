"""From text to definitions: a user's, and the three folders of code written in the language.

`builtins` has Python's operators, functions and methods, `stdlib` the modules that a program may
import, and `library` what it may call without any import.
"""

import ast
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from glasswork.nvm.language import imports, scripts, syntax
from glasswork.nvm.language.closures import lifted
from glasswork.nvm.language.failures import BY_NAME
from glasswork.nvm.language.folders import Folder
from glasswork.nvm.language.kept import with_inner_functions
from glasswork.nvm.language.names import NATIVE
from glasswork.nvm.language.shorthands import write_out
from glasswork.nvm.language.syntax import Definition, Fold, constant, definitions
from glasswork.nvm.language.types import TABLES

_HERE = Path(__file__).parent
_ALSO = {"items": "for", "unordered items": "unordered"}
"""Operations that are another, but for the functions that they have themselves."""
_SPECIAL = (*TABLES, "deque", "dict_items", "Watched", "Generator", "Floats", "Sets")
_FIRST = {"Optional": -2} | dict.fromkeys(_SPECIAL, -1)
_LAST = {"Real": 1, "Exact": 2}
"""Functions with these annotations are tried before, or after, the others of an operation."""


class Parsed(NamedTuple):
    """A user's definitions, the name of the entry, and the lines that are part of the program."""

    definitions: dict[str, Definition]
    entry: str
    text: str


def parse(text: str, fold: Fold, name: str | None) -> Parsed:
    """Check a user's text, and rewrite it in the forms that both engines know."""
    tree = syntax.parsed(text)
    entry, lines = scripts.entry_name(tree, name), syntax.lines_of(text)
    kept = text
    if unused := {*scripts.left_out(tree, entry)}:
        tree.body = [node for node in tree.body if node not in unused]
        gone = {line for node in unused for line in _lines(node, lines)}
        kept = "\n".join(line for k, line in enumerate(lines, 1) if k not in gone)
    return Parsed(_prepared(tree, text, fold), entry, kept)


def _lines(node: ast.stmt, lines: list[str]) -> range:
    """Those of a statement, with its decorators and the empty ones after it."""
    first, last = node.lineno, node.end_lineno or node.lineno
    for decorator in getattr(node, "decorator_list", [])[:1]:
        first = next(k for k in range(decorator.lineno, 0, -1) if lines[k - 1].lstrip()[:1] == "@")
    while last < len(lines) and not lines[last].strip():
        last += 1
    return range(first, last + 1)


def _prepared(tree: ast.Module, text: str, fold: Fold, prefix: str = "") -> dict[str, Definition]:
    syntax.check(tree)
    imports.resolve(tree, _members, prefix)
    syntax.check_attributes(tree, methods())
    write_out(tree)
    with_inner_functions(tree)
    return definitions(lifted(tree), text, fold)


@cache
def library() -> Folder:
    """What any program may use without defining it, as it is written."""
    return Folder("library")


@cache
def builtins() -> Folder:
    """The functions behind Python's operators, built-in functions and methods."""
    return Folder("builtins")


@cache
def overloads(operation: str) -> list[ast.FunctionDef]:
    """The functions that carry out an operation, such as "+", "len" or ".split"."""
    names = (n for each in (operation, _ALSO.get(operation, "")) for n in _named().get(each, ()))
    return sorted(filter(None, (builtins()[name].function for name in names)), key=_priority)


@cache
def methods() -> list[str]:
    """The names of all methods."""
    written_out = ["items", "sort", "format", "fromkeys", "from_iterable"]
    return [*(name[1:] for name in _named() if re.fullmatch(r"\.\w+", name)), *written_out]


@cache
def _named() -> dict[str, list[str]]:
    return builtins().operations()


def _priority(function: ast.FunctionDef) -> int:
    names = [getattr(each.annotation, "id", "") for each in function.args.args]
    return min([0, *(_FIRST.get(n, 0) for n in names)]) or max(
        [0, *(_LAST.get(n, 0) for n in names)]
    )


def with_library(own: Mapping[str, Definition]) -> dict[str, Definition]:
    """A program's own definitions, and then those of `library` and `stdlib` that it needs."""
    needed, waiting = dict(own), list(own.values())
    while waiting:
        for name in waiting.pop().uses():
            if name not in needed and name not in BY_NAME and (found := beside(name)):
                needed[name] = found[name]
                waiting.append(found[name])
    return needed


def with_copies(text: str, own: Mapping[str, Definition], module: Mapping[str, Definition]) -> str:
    """A program's text, followed by what it needs from the library."""
    names = [name for name in module if name not in own and "." not in name]
    copied = [library()[name] for name in library() if name in names] if names else []
    lines = dict.fromkeys(line for each in copied for line in each.imports)
    return "\n\n\n".join([text, *["\n".join(lines)] * bool(lines), *(each.text for each in copied)])


def beside(name: str) -> Mapping[str, Definition]:
    """The definitions among which one of `library` or `stdlib` is, or none."""
    first = name.partition(".")[0]
    if "." in name and first in (*imports.MODULES, "builtins"):
        found = _standard(first)
    else:
        found = _from_library(first) if first in library() else {}
    return found if name in found else {}


@cache
def _standard(module: str) -> dict[str, Definition]:
    text = _standard_text(module)
    return _prepared(ast.parse(text), text, constant, f"{module}.")


def _standard_text(module: str) -> str:
    return (_HERE / "stdlib" / f"{module}.py").read_text(encoding="utf-8")


@cache
def _members(module: str) -> list[str]:
    written = re.findall(r"(?m)^(?:def )?([a-zA-Z]\w*)(?: = |\()", _standard_text(module))
    return [
        *written,
        *(n.partition(".")[2] for n in (*NATIVE, *BY_NAME) if n.startswith(f"{module}.")),
    ]


@cache
def _from_library(name: str) -> dict[str, Definition]:
    written = library()[name]
    if not written.function:
        return {name: written}
    text = "\n".join([*written.imports, written.text])
    return _prepared(ast.parse(text), text, lambda node, _: constant(node, library()))
