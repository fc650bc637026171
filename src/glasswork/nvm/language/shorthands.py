"""Python's shorter ways to say something, written out in the forms that both engines know."""

import ast
from collections.abc import Sequence
from copy import copy
from typing import Any

from glasswork.nvm.language import templates
from glasswork.nvm.language.class_tests import class_test, is_one_of
from glasswork.nvm.language.control import without_cache, without_finally
from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.kept import consumed, move_to_their_use
from glasswork.nvm.language.names import (
    BuiltIn,
    built_in,
    callee_name,
    function_node,
    has_star,
    load,
    plain_parameters,
)
from glasswork.nvm.language.scopes import own_nodes
from glasswork.nvm.language.syntax import names_class

_PLAIN = (ast.Name, ast.Constant, ast.expr_context, ast.operator, ast.cmpop, ast.arg, BuiltIn)
_LITERALS = (ast.Constant, ast.UnaryOp)
_OF_MANY_SETS = (".union", ".intersection", ".difference")


def write_out(tree: ast.Module) -> None:
    """Change a module in place."""
    tree.body = [each for node in tree.body for each in _one_at_a_time(node)]
    move_to_their_use(tree)
    _Shorthands(tree).visit(tree)


def _one_at_a_time(node: ast.stmt) -> list[ast.stmt]:
    """Constants such as `LOW, HIGH = 0, 9`."""
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)):
            if len(names) == len(values):
                pairs = zip(names, values, strict=True)
                return [ast.copy_location(ast.Assign([a], b), node) for a, b in pairs]
    return [node]


class _Shorthands(ast.NodeTransformer):
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.function: ast.FunctionDef | None = None
        self.consumed: dict[ast.AST, bool] | None = None

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, _PLAIN):
            return node
        if isinstance(node, ast.Call) and callee_name(node) in ("map", "filter"):
            self.consumed = self.consumed or consumed(self.tree)
        outer = self.function
        self.function = node if isinstance(node, ast.FunctionDef) else outer
        self.generic_visit(node)
        self.function = outer
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            return without_cache(node)
        made = self._rewritten(node)
        return _at(node, made) if made else node

    def _rewritten(self, node: ast.AST) -> ast.AST | None:
        match node:
            case ast.Call():
                return self._call(node)
            case ast.Compare(left=left, ops=[sign], comparators=[right]):
                return class_test(left, sign, right)
            case ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod()):
                return templates.percents(text, node)
            case ast.BinOp(
                left=ast.Constant(value=int(base)),
                op=ast.Pow(),
                right=ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(power))),
            ) if 0 < base < 1000 and 0 < power < 1000:
                return ast.Constant(base**-power)
            case ast.BinOp(op=ast.Pow(), right=ast.UnaryOp(op=ast.USub(), operand=size)):
                if not isinstance(size, ast.Constant):
                    return ast.Call(load("builtins._power"), [node.left, node.right], [])
            case ast.Attribute(value=ast.Call(args=given)) if names_class(node):
                return built_in("class name", *given)
            case ast.Dict() if None in node.keys:
                return built_in("dict", _concatenated([*map(_entries, node.keys, node.values)]))
            case ast.Lambda() if self.function:
                return _with_defaults_bound(node)
            case ast.For(target=ast.Tuple(elts=targets) | ast.List(elts=targets)):
                if unpacking := _starred_assignment(targets, _at(node, load("row#"))):
                    node.target = _at(node, ast.Name("row#", ast.Store()))
                    node.body.insert(0, _at(node, unpacking))
            case ast.List(ctx=ast.Load()) if has_star(node.elts):
                return _concatenated(node.elts)
            case ast.Tuple(ctx=ast.Load()) | ast.Set() if has_star(node.elts):
                return built_in(type(node).__name__.lower(), _concatenated(node.elts))
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(args=args, body=body)):
                if not self._is_assigned_again(name):
                    return function_node(name, args, [ast.Return(body)])
            case ast.Assign(targets=[ast.Tuple(elts=targets) | ast.List(elts=targets)]):
                return _starred_assignment(targets, node.value)
            case ast.Expr(value=ast.YieldFrom(value=source)):
                each = ast.Expr(ast.Yield(load("item#")))
                return ast.For(ast.Name("item#", ast.Store()), source, [each], [])
            case ast.Try(finalbody=[_, *_]):
                return without_finally(node)
        return None

    def _is_assigned_again(self, name: str) -> bool:
        nodes = own_nodes(self.function) if self.function else ()
        stores = (n for n in nodes if not isinstance(getattr(n, "ctx", None), ast.Load))
        return sum(name in (getattr(n, "id", ""), getattr(n, "arg", "")) for n in stores) > 1

    def _is_parameter(self, node: ast.expr) -> bool:
        parameters = (each.arg for each in ast.walk(self.tree) if isinstance(each, ast.arg))
        return isinstance(node, ast.Name) and node.id in parameters

    def _call(self, node: ast.Call) -> ast.expr | None:
        name, given, keywords = callee_name(node), node.args, node.keywords
        match name, given, node.func:
            case "dict", [], _ if len({each.arg for each in keywords}) == len(keywords):
                return ast.Dict(
                    [ast.Constant(k.arg) for k in keywords], [k.value for k in keywords]
                )
            case ".format", _, ast.Attribute(value=ast.Constant(value=str(text))):
                if has_star(given):
                    raise Refusal(
                        node.lineno, "format takes no arguments with *; unpack them first"
                    )
                return templates.braces(text, node)
            case "sorted" | "min" | "max" | ".sort", _, _:
                for keyword in (each for each in keywords if each.arg == "key"):
                    if applied := self._applied(keyword.value, 1):
                        [item], body = applied
                        if self._is_parameter(keyword.value):
                            absent = ast.Compare(
                                copy(keyword.value), [ast.Is()], [ast.Constant(None)]
                            )
                            body = ast.IfExp(absent, load(item), body)
                        keyword.value = _at(node, ast.Lambda(plain_parameters(item), body))
            case "print", _, _:
                node.keywords = [
                    k for k in keywords if k.arg != "flush" or not isinstance(k.value, ast.Constant)
                ]
            case "zip", _, _ if [each.arg for each in keywords] == ["strict"]:
                return _zipped(node)
            case _, _, ast.Attribute(value=owner) if name in _OF_MANY_SETS and not keywords:
                of_class = isinstance(owner, BuiltIn) and owner.id == "set"
                if of_class or len(given) != 1 or has_star(given):
                    sets = given if of_class else [owner, *given]
                    return ast.Call(load(f"builtins._{name[1:]}"), sets, [])
            case _ if keywords or has_star(given):
                pass
            case ".fromkeys", _, ast.Attribute(value=BuiltIn(id="dict")):
                return built_in("dict.fromkeys", *given)
            case ".from_iterable", _, ast.Attribute(value=ast.Name(id="itertools.chain")):
                return ast.Call(load("itertools._flattened"), given, [])
            case _, [_, *_], ast.Attribute(value=BuiltIn(id="str")):
                text = ast.BinOp(ast.Constant(""), ast.Add(), given[0])  # type: ignore[assignment]
                return ast.Call(ast.Attribute(text, name[1:], ast.Load()), given[1:], [])  # type: ignore[arg-type]
            case "format", [value, ast.Constant(value=str(form))], _:
                return templates.formatted(value, form)
            case "isinstance", [value, classes], _:
                return is_one_of(value, classes, exactly=False)
            case "map" | "filter", [function, _, *_], _:
                return self._mapped(node, function, given[1:])
        return None

    def _mapped(self, node: ast.Call, function: ast.expr, sources: list[ast.expr]) -> ast.expr:
        """`map` or `filter`: a generator expression, or if it is kept a call of `stdlib`."""
        name, applied = callee_name(node), self._applied(function, len(sources))
        if name == "filter" and sources[1:]:
            raise Refusal(node.lineno, "filter takes a function and one iterable")
        if name == "filter" and isinstance(function, ast.Constant) and function.value is None:
            applied = ["item#"], load("item#")
        if not applied or node not in (self.consumed or ()):
            iterators = [built_in("iter", each) for each in sources]
            return ast.Call(load(f"builtins._{name}"), [function, *iterators], [])
        (names, body), source = applied, built_in("zip", *sources) if sources[1:] else sources[0]
        if name == "filter":
            return ast.GeneratorExp(load(names[0]), _clauses(names, source, body))
        return ast.GeneratorExp(body, _clauses(names, source))

    def _applied(self, function: ast.expr, count: int) -> tuple[list[str], ast.expr] | None:
        """Names for a function's arguments, and the expression that calls it on them."""
        names = [f"argument{k}#" for k in range(count)]
        match function:
            case ast.Lambda(args=ast.arguments(args=args, defaults=[], vararg=None, kwonlyargs=[])):
                return ([arg.arg for arg in args], function.body) if len(args) == count else None
            case ast.Call(func=ast.Name(id="operator.itemgetter"), args=[ast.Constant() as place]):
                return names, ast.Subscript(load(names[0]), place, ast.Load())
            case (
                ast.Name()
                | BuiltIn()
                | ast.Attribute(value=ast.Name() | ast.Constant() | BuiltIn())
            ):
                call = _at(function, ast.Call(function, [*map(load, names)], []))
                return names, self._call(call) or call
        return None


def _zipped(node: ast.Call) -> ast.expr:
    """`zip(..., strict=...)`"""
    strict = getattr(node.keywords[0].value, "value", None)
    if strict is False:
        return built_in("zip", *node.args)
    if strict is not True or len(node.args) != 2 or has_star(node.args):
        raise Refusal(node.lineno, "zip takes strict=True only for two iterables")
    return ast.Call(load("builtins._zip_strictly"), [built_in("iter", a) for a in node.args], [])


def _entries(key: ast.expr | None, value: ast.expr) -> ast.expr:
    """A part of `{**a, k: v}`, as that of a list of pairs."""
    if key:
        return ast.Tuple([key, value], ast.Load())
    return ast.Starred(ast.Call(ast.Attribute(value, "items", ast.Load()), [], []), ast.Load())


def _with_defaults_bound(node: ast.Lambda) -> ast.expr | None:
    """`lambda v, k=k: ...` keeps the present k. It is `(lambda k: lambda v: ...)(k)`."""
    given, values = node.args, node.args.defaults
    if given.vararg or given.posonlyargs or all(isinstance(v, _LITERALS) for v in values):
        return None
    bound = plain_parameters(*(each.arg for each in given.args[-len(values) :]))
    given.args, given.defaults = given.args[: -len(values)], []
    return ast.Call(ast.Lambda(bound, node), values, [])


def _at(place: ast.AST, node: Any) -> Any:
    return ast.fix_missing_locations(ast.copy_location(node, place))


def _clauses(names: Sequence[str], source: ast.expr, *tests: ast.expr) -> list[ast.comprehension]:
    targets: list[ast.expr] = [ast.Name(name, ast.Store()) for name in names]
    target = ast.Tuple(targets, ast.Store()) if targets[1:] else targets[0]
    return [ast.comprehension(target, source, [*tests], 0)]


def _listed(source: ast.expr) -> ast.expr:
    return ast.ListComp(load("item#"), _clauses(["item#"], source))


def _concatenated(items: Sequence[ast.expr]) -> ast.expr:
    """Halves, so that a long list does not become a deep tree."""
    if len(items) > 1:
        half = len(items) // 2
        return ast.BinOp(_concatenated(items[:half]), ast.Add(), _concatenated(items[half:]))
    [item] = items
    return _listed(item.value) if isinstance(item, ast.Starred) else ast.List([item], ast.Load())


def _starred_assignment(targets: Sequence[ast.expr], value: ast.expr) -> ast.stmt | None:
    """`a, *b = x` takes the one item of [(all[0], all[1:]) for all in [list(x)] if all]."""
    stars = [(k, target) for k, target in enumerate(targets) if isinstance(target, ast.Starred)]
    if len(stars) != 1:
        return None
    [(place, star)], count = stars, len(targets)
    after = count - place - 1
    indices = [*map(str, range(place)), f"{place}:{-after or ''}", *map(str, range(-after, 0))]
    enough = f"x[{count - 2}:]" if count > 1 else "1"
    parts: Any = ast.parse(f"[({''.join(f'x[{k}],' for k in indices)}) for x in [0] if {enough}]")
    for node in ast.walk(parts):
        ast.copy_location(node, value)
        if isinstance(node, ast.Name):
            node.id = "all#"
    parts.body[0].value.generators[0].iter.elts = [_listed(value)]
    plain = ast.Tuple([star.value if t is star else t for t in targets], ast.Store())
    return ast.Assign([ast.Tuple([plain], ast.Store())], parts.body[0].value)
