"""Python's shorter ways to say something, written out in the forms that both engines know."""

import ast
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from glasswork.nvm.language import templates
from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.kept import callee_name, consumed
from glasswork.nvm.language.names import BuiltIn, Classes, built_in
from glasswork.nvm.language.scopes import own_nodes

_CLASSES = ("int", "bool", "float", "str", "list", "tuple", "set", "dict", "range", "Decimal")
_CLASSES += ("Counter", "defaultdict", "OrderedDict", "deque")  # type: ignore[assignment]
_SUBCLASSES = {"int": ("bool",), "dict": ("Counter", "defaultdict", "OrderedDict")}
_PLAIN = (ast.Name, ast.Constant, ast.expr_context, ast.operator, ast.cmpop, ast.arg, BuiltIn)
_CACHES = ("functools.cache", "functools.lru_cache")


def written_out(tree: ast.Module) -> bool:
    """Change a module in place. Returns whether it may then have a function as an expression."""
    tree.body = [each for node in tree.body for each in _one_at_a_time(node)]
    (shorthands := _Shorthands(tree)).visit(tree)
    return shorthands.has_functions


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
        self.tree, self.has_functions = tree, False
        self.called: set[ast.AST] = set()
        self.consumed: dict[ast.AST, bool] | None = None

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, _PLAIN):
            return node
        if isinstance(node, ast.Call) and callee_name(node) in ("map", "filter"):
            self.consumed = self.consumed or consumed(self.tree)
        self.called.update([node.func] if isinstance(node, ast.Call) else ())
        self.generic_visit(node)
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            return _cached(node)
        made = self._rewritten(node)
        result = ast.fix_missing_locations(ast.copy_location(made, node)) if made else node
        self.has_functions |= isinstance(result, ast.Lambda | ast.GeneratorExp)
        self.has_functions |= isinstance(node, ast.Attribute) and node not in self.called
        return result

    def _rewritten(self, node: ast.AST) -> ast.AST | None:
        match node:
            case ast.Call():
                return self._call(node)
            case ast.Compare(left=left, ops=[sign], comparators=[right]):
                return _class_test(left, sign, right)
            case ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod()):
                return templates.percents(text, node)
            case ast.List(ctx=ast.Load()) if _has_star(node.elts):
                return _concatenated(node.elts)
            case ast.Tuple(ctx=ast.Load()) | ast.Set() if _has_star(node.elts):
                return built_in(type(node).__name__.lower(), _concatenated(node.elts))
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(args=args, body=body)):
                return ast.FunctionDef(name, args, [ast.Return(body)], [], None)  # type: ignore[call-overload,unused-ignore]
            case ast.Assign(targets=[ast.Tuple(elts=targets) | ast.List(elts=targets)]):
                return _starred_assignment(targets, node.value)
            case ast.Expr(value=ast.YieldFrom(value=source)):
                each = ast.Expr(ast.Yield(_name("item#")))
                return ast.For(ast.Name("item#", ast.Store()), source, [each], [])
            case ast.Try(finalbody=[_, *_]):
                return _without_finally(node)
        return None

    def _call(self, node: ast.Call) -> ast.expr | None:
        name, given, keywords = callee_name(node), node.args, node.keywords
        match name, given, node.func:
            case "dict", [], _ if len({each.arg for each in keywords}) == len(keywords):
                return ast.Dict(
                    [ast.Constant(k.arg) for k in keywords], [k.value for k in keywords]
                )
            case ".format", _, ast.Attribute(value=ast.Constant(value=str(text))):
                return templates.braces(text, node)
            case "sorted" | "min" | "max" | ".sort", _, _:
                for keyword in (each for each in keywords if each.arg == "key"):
                    if applied := self._applied(keyword.value, 1):
                        names = ast.arguments([], [ast.arg(applied[0][0])], None, [], [], None, [])
                        key = ast.copy_location(ast.Lambda(names, applied[1]), node)
                        keyword.value = ast.fix_missing_locations(key)
            case _ if keywords or _has_star(given):
                pass
            case ".fromkeys", _, ast.Attribute(value=BuiltIn(id="dict")):
                return built_in("dict.fromkeys", *given)
            case ".from_iterable", _, ast.Attribute(value=ast.Name(id="itertools.chain")):
                return ast.Call(_name("itertools._flattened"), given, [])
            case _, [_, *_], ast.Attribute(value=BuiltIn(id="str")):
                text = ast.BinOp(ast.Constant(""), ast.Add(), given[0])  # type: ignore[assignment]
                return ast.Call(ast.Attribute(text, name[1:], ast.Load()), given[1:], [])  # type: ignore[arg-type]
            case "format", [value, ast.Constant(value=str(form))], _:
                return templates.formatted(value, form)
            case "isinstance", [value, classes], _:
                return _is_one_of(value, classes, exactly=False)
            case "map" | "filter", [function, _, *_], _:
                return self._mapped(node, function, given[1:])
        return None

    def _mapped(self, node: ast.Call, function: ast.expr, sources: list[ast.expr]) -> ast.expr:
        """`map` or `filter`: a generator expression, or if it is kept a call of `stdlib`."""
        name, applied = callee_name(node), self._applied(function, len(sources))
        if name == "filter" and sources[1:]:
            raise Refusal(node.lineno, "filter takes a function and one iterable")
        if name == "filter" and isinstance(function, ast.Constant) and function.value is None:
            applied = ["item#"], _name("item#")
        if not applied or node not in (self.consumed or ()):
            iterators = [built_in("iter", each) for each in sources]
            return ast.Call(_name(f"builtins._{name}"), [function, *iterators], [])
        (names, body), source = applied, built_in("zip", *sources) if sources[1:] else sources[0]
        if name == "filter":
            return ast.GeneratorExp(_name(names[0]), _clauses(names, source, body))
        return ast.GeneratorExp(body, _clauses(names, source))

    def _applied(self, function: ast.expr, count: int) -> tuple[list[str], ast.expr] | None:
        """Names for a function's arguments, and the expression that calls it on them."""
        names = [f"argument{k}#" for k in range(count)]
        match function:
            case ast.Lambda(args=ast.arguments(args=args, defaults=[], vararg=None, kwonlyargs=[])):
                return ([arg.arg for arg in args], function.body) if len(args) == count else None
            case ast.Call(func=ast.Name(id="operator.itemgetter"), args=[ast.Constant() as place]):
                return names, ast.Subscript(_name(names[0]), place, ast.Load())
            case (
                ast.Name()
                | BuiltIn()
                | ast.Attribute(value=ast.Name() | ast.Constant() | BuiltIn())
            ):
                call = ast.copy_location(ast.Call(function, [*map(_name, names)], []), function)
                return names, self._call(ast.fix_missing_locations(call)) or call
        return None


def _class_test(left: ast.expr, sign: ast.cmpop, right: ast.expr) -> ast.expr | None:
    """`type(x) == int` and `x is True`, with their opposites."""
    test: ast.expr
    match left, sign, right:
        case ast.Call(func=BuiltIn(id="type"), args=[value]), _, _ if not isinstance(
            sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE
        ):
            other = (
                right.args if isinstance(right, ast.Call) and callee_name(right) == "type" else []
            )
            if other and not isinstance(other[0], ast.Constant):
                first, second = (built_in("class name", each) for each in (value, other[0]))
                same = ast.NotEq() if isinstance(sign, ast.NotEq | ast.IsNot) else ast.Eq()
                return ast.Compare(first, [same], [second])
            test = _is_one_of(value, right, exactly=True)
        case _, ast.Is() | ast.IsNot(), ast.Constant(value=bool()):
            test = built_in("same truth", left, right)
        case _:
            return None
    negated = isinstance(sign, ast.NotEq | ast.IsNot | ast.NotIn)
    return ast.UnaryOp(ast.Not(), test) if negated else test


def _is_one_of(value: ast.expr, classes: ast.expr, exactly: bool) -> ast.expr:
    def names(node: ast.expr) -> list[str]:
        match node:
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                return [name for part in parts for name in names(part)]
            case ast.BinOp(left=a, op=ast.BitOr(), right=b):
                return names(a) + names(b)
            case ast.Call(func=BuiltIn(id="type"), args=[ast.Constant() as example]):
                return [type(example.value).__name__]
            case ast.Constant(value=None) if not exactly:
                return ["NoneType"]
            case BuiltIn(id=full) if (name := full.rpartition(".")[2]) in _CLASSES:
                return [name]
        raise Refusal(node.lineno, "a class is named here, such as int or (list, tuple)")

    found = names(classes)
    found += [] if exactly else [sub for name in found for sub in _SUBCLASSES.get(name, ())]
    return ast.Compare(value, [ast.Is()], [ast.Constant(Classes(frozenset(found)))])  # type: ignore[arg-type]


def _cached(function: ast.FunctionDef) -> list[ast.stmt]:
    """A function under `@cache` is three: a dict, the plain function, and one that looks first."""
    [decorator, *others], given, name = function.decorator_list, function.args, function.name
    decorator = getattr(decorator, "func", decorator)
    if others or not isinstance(decorator, BuiltIn) or decorator.id not in _CACHES:
        raise Refusal(decorator.lineno, "the only decorators are functools.cache and lru_cache")
    if given.vararg or given.kwonlyargs or given.posonlyargs:
        raise Refusal(function.lineno, "a cached function takes plain parameters")
    text = (
        "memo = {}\ndef f():\n if (key := ()) not in memo: memo[key] = plain()\n return memo[key]"
    )
    table, outer = made = ast.parse(text).body
    meanings = {"memo": f"{name}#memo", "plain": f"{name}#plain", "key": "key#"}
    for node in [*ast.walk(table), *ast.walk(outer)]:
        ast.copy_location(node, function)
        if isinstance(node, ast.Name):
            node.id = meanings[node.id]
        elif isinstance(node, ast.Tuple | ast.Call):
            arguments = [_name(each.arg) for each in given.args]
            setattr(node, "elts" if isinstance(node, ast.Tuple) else "args", arguments)
    vars(outer).update(name=name, args=deepcopy(given), returns=function.returns)
    function.name, function.decorator_list = meanings["plain"], []
    return [*made, function]


def _without_finally(node: ast.Try) -> ast.stmt:
    """The last block comes twice: once for an exception, and once for none."""
    parts = (
        part for each in (*node.body, *node.handlers, *node.orelse) for part in own_nodes(each)
    )
    for part in (p for p in parts if isinstance(p, ast.Return | ast.Break | ast.Continue)):
        raise Refusal(part.lineno, "with finally, a try is left only at its end or by an exception")
    last, node.finalbody = node.finalbody, []
    handler = ast.ExceptHandler(None, None, [*deepcopy(last), ast.Raise()])
    return ast.Try([node] if node.handlers else node.body, [handler], last, [])


def _has_star(nodes: Sequence[ast.expr]) -> bool:
    return any(isinstance(node, ast.Starred) for node in nodes)


def _name(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _clauses(names: Sequence[str], source: ast.expr, *tests: ast.expr) -> list[ast.comprehension]:
    targets: list[ast.expr] = [ast.Name(name, ast.Store()) for name in names]
    target = ast.Tuple(targets, ast.Store()) if targets[1:] else targets[0]
    return [ast.comprehension(target, source, [*tests], 0)]


def _listed(source: ast.expr) -> ast.expr:
    return ast.ListComp(_name("item#"), _clauses(["item#"], source))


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
