"""The text of a program, gathered from a live function and all that it refers to."""

import ast
import builtins
import inspect
import math
import sys
import textwrap
from decimal import Decimal
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType, NoneType
from typing import Any

from glasswork.core.errors import InputError, quote
from glasswork.nvm.language.imports import MODULES
from glasswork.nvm.language.scopes import free_names
from glasswork.nvm.language.types import MAX_DEPTH

_CACHED = type(cache(len))
_DISPLAYS: dict[type, str] = {list: "[{}]", tuple: "({},)"}


def source_of(function: Any) -> tuple[str, str]:
    """A module's text, and the function's name in it. Nothing of the user's is called."""
    if not isinstance(plain := inspect.unwrap(function), FunctionType):
        raise InputError(f"a program is text or a Python function, not {quote(function)}")
    name = plain.__name__.strip("<>").replace("lambda", "program")
    gathering = _Gathering()
    gathering.define(name, function)
    parts = "\n".join(gathering.imports), *gathering.definitions
    return "\n\n\n".join(parts).strip() + "\n", name


class _Gathering:
    """Each definition comes after those that it refers to."""

    def __init__(self) -> None:
        self.imports, self.definitions, self.values = list[str](), list[str](), dict[str, Any]()
        self._holders: dict[int, str] = {}  # The constant that has each list, set or dict.

    def define(self, name: str, value: Any) -> None:
        if name in self.values:
            if self.values[name] is not value:
                raise InputError(f"the function uses two things called {name}; rename either")
            return
        self.values[name] = value
        if line := _import(name, value):
            self.imports.append(line)
        elif isinstance(plain := inspect.unwrap(value), FunctionType):
            self._function(name, plain, value)
        else:
            self.definitions.append(f"{name} = {self._literal(name, value, 0)}")

    def _literal(self, name: str, value: Any, depth: int) -> str:
        kind = type(value)
        if kind in (list, set, dict) and id(value) in self._holders:
            holder = self._holders[id(value)]
            if self.values[holder] is value and holder != name:
                return holder
            raise InputError(f"{name} shares a {kind.__name__} with {holder}; pass a copy")
        if kind in (list, set, dict):
            self._holders[id(value)] = name
        if kind in (list, tuple, set, dict) and value and depth <= MAX_DEPTH:
            items = [self._literal(name, each, depth + 1) for each in value]
            if kind is dict:
                entries = (self._literal(name, each, depth + 1) for each in value.values())
                items = [*map("{}: {}".format, items, entries)]
            inside = ", ".join(sorted(items) if kind is set else items)
            return _DISPLAYS.get(kind, "{{{}}}").format(inside)
        if kind is float and not math.isfinite(value):
            return f"float('{value}')"
        if kind is Decimal:
            self.define("Decimal", Decimal)
        if kind in (bool, int, float, str, NoneType, Decimal, range, list, tuple, set, dict):
            return repr(value)
        own = getattr(value, "__name__", "") if callable(value) else ""
        if vars(builtins).get(own) is value:
            return own
        if own and (_import(own, value) or isinstance(inspect.unwrap(value), FunctionType)):
            self.define(own := own.replace("<lambda>", f"lambda_{len(self.values)}"), value)
            return own
        raise InputError(f"{name} is or holds {_described(value)}, which is not in the language")

    def _function(self, name: str, function: FunctionType, wrapped: Any) -> None:
        module = str(function.__module__).partition(".")[0]  # Its import is refused later.
        if module in sys.stdlib_module_names and _is_standard(function):
            self.imports.append(f"from {module} import {function.__name__} as {name}")
            return
        text = _text(name, function)
        tree = ast.parse(text)
        decorators = getattr(tree.body[0], "decorator_list", [])
        cached = type(wrapped) is _CACHED and wrapped.__wrapped__ is function
        if (wrapped is not function) != bool(decorators) or not (cached or wrapped is function):
            cause = "the only decorators are functools.cache and lru_cache, written with @"
            raise InputError(f"{name} has a decorator; {cause}")
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        outer = function.__globals__ | {key: cell.cell_contents for key, cell in cells}
        if self._name_defaults(name, function, tree, outer):
            text = ast.unparse(tree)
        for other in dict.fromkeys(node.id for node in free_names(tree)):
            if other in outer:
                self.define(other, outer[other])
        self.definitions.append(text)

    def _name_defaults(
        self, name: str, function: FunctionType, tree: ast.AST, outer: dict[str, Any]
    ) -> bool:
        """A default was computed once, from names that may have changed since, or be gone."""
        given = next(node for node in ast.walk(tree) if isinstance(node, ast.arguments))
        parameters = inspect.signature(function).parameters.values()
        known = [each for each in parameters if each.default is not each.empty]
        blocks: list[list[Any]] = [given.defaults, given.kw_defaults]
        places = [(block, at) for block in blocks for at, node in enumerate(block) if node]
        renamed = False
        for (block, at), each in zip(places, known, strict=True):
            if any(isinstance(node, ast.Name) for node in ast.walk(block[at])):
                block[at], renamed = ast.Name(own := f"{name}_{each.name}"), True
                outer[own] = each.default
        return renamed


def _is_standard(function: FunctionType) -> bool:
    """A user's own module may have the name of one of Python's."""
    return Path(function.__code__.co_filename).is_relative_to(Path(inspect.__file__).parent)


def _described(value: Any) -> str:
    kind = value if isinstance(value, type) else type(getattr(value, "__self__", value))
    return f"{'the class' if kind is value else 'an object of the class'} {kind.__name__}"


def _text(name: str, function: FunctionType) -> str:
    try:
        lines, first = inspect.findsource(function)
    except (OSError, TypeError):
        raise InputError(f"Python has kept no source for {name}; pass its text") from None
    if function.__name__ == "<lambda>":
        nodes = (
            node for node in ast.walk(ast.parse("".join(lines))) if isinstance(node, ast.Lambda)
        )
        found = [node for node in nodes if node.lineno == function.__code__.co_firstlineno]
        if len(found) != 1:
            raise InputError(f"{name} shares its line with another lambda; define it with def")
        return f"{name} = {ast.unparse(found[0])}"
    written = "".join(inspect.getblock(lines[first:]))
    block: Any = ast.parse("if 1:\n" * written[0].isspace() + written).body[0]
    node: Any = block.body[0] if isinstance(block, ast.If) else block
    text = textwrap.dedent(written).rstrip()
    if text[0].isspace() or ast.dump(ast.parse(text).body[0]) != ast.dump(node):
        text = ast.unparse(node)  # Taking the indentation away would change a string.
    return text if name == node.name else f"{text}\n\n\n{name} = {node.name}"


def _import(name: str, value: Any) -> str | None:
    """The statement that gives a name to a module, or to a class or function from one."""
    if isinstance(value, ModuleType):
        return f"import {value.__name__}" + f" as {name}" * (name != value.__name__)
    for module in (*MODULES, "typing") if callable(value) else ():
        members = vars(import_module(module))
        for own in (name, getattr(value, "__name__", name)):
            if members.get(own) is value and not (own[0] == "_" or value.__module__ == "builtins"):
                return f"from {module} import {own}" + f" as {name}" * (name != own)
    return None
