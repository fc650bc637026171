"""What each name means: an import, or a built-in. Nothing is ever imported."""

import ast
import builtins
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from glasswork.nvm.language.failures import BY_NAME, Refusal, unknown
from glasswork.nvm.language.names import FUNCTIONS, NATIVE, built_in_name
from glasswork.nvm.language.scopes import bound_names, children, nodes_in

MODULES = (
    *("bisect", "collections", "decimal", "functools", "heapq", "itertools", "math", "operator"),
    *("string", "sys"),
)
_HINTS = {
    "__future__": ("annotations",),
    "collections.abc": (
        *("Callable", "Collection", "Generator", "Hashable", "Iterable", "Iterator", "Mapping"),
        "Sequence",
    ),
    "typing": (
        *("List", "Tuple", "Set", "Dict", "Optional", "Union", "Any", "Callable", "Iterable"),
        *("Iterator", "Generator", "Mapping", "Sequence", "Counter", "Deque", "DefaultDict"),
        *("Collection", "Hashable", "Final", "Literal", "NoReturn", "TypeVar"),
    ),
}
"""The imports that serve only annotations."""
_LISTED = ", ".join([*MODULES, "typing"])
_CLASSES = ("int", "float", "str", "bool", "list", "tuple", "set", "dict", "range", "object", "any")
Members = Callable[[str], Collection[str]]
"""The public names of one of the `MODULES`."""


def resolve(tree: ast.Module, members: Members, prefix: str = "") -> None:
    """Put full names such as `math.gcd` in place of imported ones, and mark the built-ins.

    Any other name of Python's is refused here, wherever it stands. The module's own definitions
    get the `prefix`.
    """
    meanings = {name: name for name in FUNCTIONS}
    own = {name: at for at, node in enumerate(tree.body) for name in bound_names(node)}
    meanings |= {name: f"{prefix}{name}#" for name in own}
    for at, node in enumerate(tree.body):
        for name, meaning in _imported(node, members):
            if own.get(name, at) > at:
                continue
            if meanings.get(name, "")[-1:] == "#" and not is_import(tree.body[own[name]]):
                raise Refusal(node.lineno, f"{name} is defined twice")
            meanings[name] = meaning
        if getattr(node, "module", "") == "__future__" and at > bool(ast.get_docstring(tree)):
            raise Refusal(node.lineno, "an import from __future__ comes first")
        if alias := _alias(node, meanings):
            meanings[alias], tree.body[at] = f"typing.{alias}", ast.copy_location(ast.Pass(), node)
    tree.body = [_Resolver(node, meanings, members).visit(node) for node in tree.body]
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            node.name = prefix + node.name


def is_import(node: ast.AST) -> bool:
    """Whether a statement is either form of `import`."""
    return isinstance(node, ast.Import | ast.ImportFrom)


def _alias(node: ast.stmt, meanings: Mapping[str, str]) -> str | None:
    """The name in `Grid = list[list[int]]` or `T = TypeVar("T")`, which serves only annotations."""

    def meaning(part: ast.AST) -> str:
        if isinstance(part, ast.Attribute) and isinstance(part.value, ast.Name):
            return f"{meaning(part.value)}.{part.attr}" * (part.attr in _HINTS["typing"])
        return meanings.get(part.id, "") if isinstance(part, ast.Name) else ""

    def is_type(part: ast.AST) -> bool:
        if isinstance(part, ast.Subscript | ast.BinOp):
            first, *others = (each for each in children(part) if not isinstance(each, ast.BitOr))
            return is_type(first) and all(map(is_argument, others))
        return meaning(part) in _CLASSES or meaning(part).rpartition(".")[0] in _HINTS

    def is_argument(part: ast.AST) -> bool:
        if isinstance(part, ast.Tuple | ast.List):
            return all(map(is_argument, part.elts))
        return isinstance(part, ast.Constant) or is_type(part)

    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(func=maker) as call):
            given = [*call.args, *(each.value for each in call.keywords)]
            is_variable = meaning(maker) == "typing.TypeVar" and all(map(is_argument, given))
            return name if is_variable else None
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Subscript() | ast.BinOp() as value):
            return name if is_type(value) else None
    return None


def _imported(node: ast.AST, members: Members) -> Iterator[tuple[str, str]]:
    """The names that a statement imports, each with its full name."""
    match node:
        case ast.Import(names=names):
            for each in names:
                _members(each.name, members, node.lineno)
                yield each.asname or each.name, each.name
        case ast.ImportFrom(module=module, names=names, level=level):
            known = _members(module := "." * level + (module or ""), members, node.lineno)
            for each in names:
                if each.name not in (*known, "*"):
                    raise unknown(node.lineno, "name", f"{module}.{each.name}", known)
                for name in known if each.name == "*" else [each.name]:
                    yield each.asname or name, f"{module}.{name}"


def _members(module: str, members: Members, line: int) -> Collection[str]:
    if module not in (*MODULES, *_HINTS):
        cause = f"{module} cannot be imported; the language has parts of {_LISTED}"
        raise Refusal(line, cause)
    return _HINTS.get(module) or members(module)


class _Resolver(ast.NodeTransformer):
    """For one statement of a module. A meaning that ends in # is a definition of the module's."""

    def __init__(self, statement: ast.stmt, meanings: dict[str, str], members: Members) -> None:
        self.hidden, self.members = dict(nodes_in(statement)), members
        imports = (node for node in self.hidden if is_import(node) and node is not statement)
        self.meanings = meanings | {k: v for node in imports for k, v in _imported(node, members)}

    def visit_Import(self, node: ast.stmt) -> ast.AST:
        return ast.copy_location(ast.Pass(), node)

    visit_ImportFrom = visit_Import

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return self._annotated(node, "returns")

    def visit_arg(self, node: ast.AST) -> ast.AST:
        return self._annotated(node, "annotation")

    visit_AnnAssign = visit_arg

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self.hidden[node]:
            return node
        if meaning := self.meanings.get(node.id):
            return self._meaning(meaning, node)
        if node.id[:2] == "__" or (hasattr(builtins, node.id) and node.id not in BY_NAME):
            what = "exception" if node.id.endswith("Error") else "function"
            raise unknown(node.lineno, what, node.id, FUNCTIONS)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        owner: Any = node.value
        free = isinstance(owner, ast.Name) and owner.id not in self.hidden[owner]
        if not free or (module := self.meanings.get(owner.id, "")) not in MODULES:
            return self.generic_visit(node)
        if node.attr not in (known := self.members(module)):
            raise unknown(node.lineno, "name", f"{module}.{node.attr}", known)
        return self._meaning(f"{module}.{node.attr}", node)

    def _meaning(self, name: str, node: ast.Name | ast.Attribute) -> ast.AST:
        if name[-1] != "#" and not isinstance(node.ctx, ast.Load):
            raise Refusal(node.lineno, f"{name} cannot be assigned")
        if name in FUNCTIONS or name in NATIVE:
            return ast.copy_location(built_in_name(name), node)
        return ast.copy_location(ast.Name(name.removesuffix("#"), node.ctx), node)

    def _annotated(self, node: ast.AST, field: str) -> ast.AST:
        """An annotation stays as it is. Python must be able to load it in an export."""
        annotation = getattr(node, field)
        for part in ast.walk(annotation) if annotation else ():
            if isinstance(part, ast.Attribute):
                module = self.meanings.get(getattr(part.value, "id", ""), "")
                if part.attr not in _members(module or "this", self.members, part.lineno):
                    raise unknown(part.lineno, "name", ast.unparse(part), [])
            elif isinstance(part, ast.Name):
                meaning = self.meanings.get(part.id, "#")
                if part.id not in _CLASSES and (meaning[-1] == "#" or meaning in FUNCTIONS):
                    hint = f"; it needs from typing import {part.id}" * (
                        part.id in _HINTS["typing"]
                    )
                    raise Refusal(part.lineno, f"an annotation cannot name {part.id}{hint}")
        setattr(node, field, None)
        self.generic_visit(node)
        setattr(node, field, annotation)
        return node
