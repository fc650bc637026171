"""Rewrites that keep an expression's meaning, and make it read as a programmer would write it."""

import ast
import operator
from inspect import isfunction, signature
from itertools import permutations

from glasswork.nvm.terms.primitive import namespace

_OPPOSITE = {ast.Eq: ast.NotEq, ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.In: ast.NotIn}
_OPPOSITE |= {b: a for a, b in _OPPOSITE.items()}
_MIRROR = {ast.Eq: ast.Eq, ast.NotEq: ast.NotEq, ast.Lt: ast.Gt, ast.LtE: ast.GtE}
_MIRROR |= {b: a for a, b in _MIRROR.items()}
_FOLDED = {ast.Add: operator.add, ast.Sub: operator.sub}
_CONSUMERS = {"sum", "any", "all", "max", "min", "prod", "set", "sorted", "tuple"}


def tidied(code: str) -> str:
    """An expression, without needless brackets or roundabout ways."""
    for _ in range(2):  # One rewrite may open the way for another.
        code = ast.unparse(_Tidier().visit(ast.parse(code, mode="eval")))
    return code


def _number(node: ast.expr | None) -> int | None:
    match node:
        case ast.Constant(value=int(value)) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(value))):
            return -value
    return None


def _parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body


def _same(a: ast.expr, b: ast.expr) -> bool:
    return ast.unparse(a) == ast.unparse(b)


def _mentions(name: ast.expr, *nodes: ast.expr) -> bool:
    return any(isinstance(n, ast.Name) and _same(n, name) for node in nodes for n in ast.walk(node))


def _iterable(node: ast.expr) -> ast.expr:
    """What is only looped over need not be made a list."""
    match node:
        case ast.Call(func=ast.Name(id="list"), args=[inner]):
            return inner
    return node


def _numeral(digits: ast.expr) -> ast.expr | None:
    """The text that a list of digits was read from, if it was."""
    match digits:
        case ast.ListComp(
            ast.Call(ast.Name("int"), [ast.Name()]),
            [
                ast.comprehension(
                    _, ast.Call(ast.Name("str"), [ast.Call(ast.Name("abs"))]) as text, []
                )
            ],
        ):
            return text
    return None


def _ascending(test: ast.Compare) -> ast.Compare | None:
    """An inequality with its smaller side first."""
    if isinstance(op := test.ops[0], ast.Gt | ast.GtE):
        return ast.Compare(test.comparators[0], [_MIRROR[type(op)]()], [test.left])
    return test if isinstance(op, ast.Lt | ast.LtE) else None


def _bounds(cut: ast.Slice) -> tuple[int | None, int | None]:
    return _number(cut.lower) if cut.lower else 0, _number(cut.upper)


def _merged(start: int, stop: int | None, lower: int | None, upper: int | None, ends: bool) -> str:
    """The bounds of `x[start:stop][lower:upper]`, where `start` is not negative."""
    if lower is None or lower < 0 or (ends and not upper):
        return ""
    if stop and upper and (stop > 0 or upper > 0):
        return ""
    last = stop if not upper else upper + (start if upper > 0 else stop or 0)
    return f"{start + lower or ''}:{last or ''}"


def _shifted_letter(code: ast.expr, size: ast.expr, base: int) -> ast.expr:
    """`chr(code % size + base)`, with the code counted from the first letter."""
    shift, first, count = base, f"ord({chr(base)!r})", _number(size) or 1
    match code:
        case ast.BinOp(rest, ast.Add() | ast.Sub() as op, ast.Constant(int(amount))):
            code, shift = rest, _FOLDED[type(op)](base, amount)
    moved = f" + {shift % count}" * bool(shift % count)
    return _parsed(f"chr((({ast.unparse(code)}) - {first}{moved}) % {count} + {first})")


def _drop_defaults(node: ast.Call) -> None:
    """A function of the library need not be given the arguments that it has by default."""
    function = namespace().get(getattr(node.func, "id", ""))
    if isfunction(function):
        usual = {name: repr(each.default) for name, each in signature(function).parameters.items()}
        node.keywords = [k for k in node.keywords if ast.unparse(k.value) != usual[str(k.arg)]]
        while node.args and ast.unparse(node.args[-1]) == [*usual.values()][len(node.args) - 1]:
            node.args.pop()


def _inlined(target: ast.expr, value: ast.expr, uses: list[ast.expr]) -> list[ast.expr] | None:
    """Some expressions with a value in place of a loop's variables, if that repeats no work."""
    names, values = (getattr(each, "elts", [each]) for each in (target, value))
    names, values = (names, values) if isinstance(target, ast.Tuple) else ([target], [value])
    nodes = [node for use in uses for node in ast.walk(use)]
    if len(names) != len(values) or any(
        isinstance(n, ast.comprehension | ast.Lambda) for n in nodes
    ):
        return None
    new = {ast.unparse(name): each for name, each in zip(names, values, strict=True)}
    used = [node.id for node in nodes if isinstance(node, ast.Name)]
    if not all(
        name.isidentifier() and (isinstance(new[name], ast.Name) or used.count(name) == 1)
        for name in new
    ):
        return None

    class Replacer(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return new.get(node.id, node)

    return [Replacer().visit(use) for use in uses]


class _Tidier(ast.NodeTransformer):
    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.UnaryOp(op=ast.Not(), operand=ast.UnaryOp(op=ast.Not(), operand=value)):
                return ast.Call(ast.Name("bool"), [value], [])
            case ast.UnaryOp(op=ast.Not(), operand=ast.Compare(ops=[op]) as test):
                return ast.Compare(test.left, [_OPPOSITE[type(op)]()], test.comparators)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        first = type(node.ops[0])
        constant = isinstance(node.left, ast.Constant) or _number(node.left) is not None
        if constant and len(node.ops) == 1 and first in _MIRROR:
            return ast.Compare(node.comparators[0], [_MIRROR[first]()], [node.left])
        match node:
            case ast.Compare(
                ast.Call(ast.Attribute(items, "count"), [item]), [_], [ast.Constant(0)]
            ) if first in (ast.Eq, ast.NotEq, ast.Gt):
                return ast.Compare(item, [ast.NotIn() if first is ast.Eq else ast.In()], [items])
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        values: list[ast.expr] = []
        for each in node.values:
            alike = isinstance(each, ast.BoolOp) and type(each.op) is type(node.op)
            values += each.values if isinstance(each, ast.BoolOp) and alike else [each]
        match values, node.op:
            case [ast.Compare(ops=[_]) as first, ast.Compare(ops=[_]) as second], ast.And():
                for low, high in permutations(map(_ascending, (first, second))):
                    if low and high and _same(low.comparators[0], high.left):
                        return ast.Compare(
                            low.left, low.ops + high.ops, low.comparators + high.comparators
                        )
        return ast.BoolOp(node.op, values)

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        match node.test:
            case ast.UnaryOp(op=ast.Not(), operand=test):
                return ast.IfExp(test, node.orelse, node.body)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        left, right, kind = _number(node.left), _number(node.right), type(node.op)
        if left is not None and right is not None and kind in _FOLDED:
            return _parsed(str(_FOLDED[kind](left, right)))
        if kind is ast.Add and left is not None:
            return self.visit_BinOp(ast.BinOp(node.right, node.op, node.left))
        if right is not None and right < 0 and kind in _FOLDED:
            opposite = ast.Sub() if kind is ast.Add else ast.Add()
            return ast.BinOp(node.left, opposite, ast.Constant(-right))
        match node:
            case ast.BinOp(
                ast.BinOp(base, ast.Pow(), ast.Constant(int(n))), ast.Mult(), other
            ) | ast.BinOp(other, ast.Mult(), ast.BinOp(base, ast.Pow(), ast.Constant(int(n)))) if (
                _same(base, other)
            ):
                return ast.BinOp(base, ast.Pow(), ast.Constant(n + 1))
            case ast.BinOp(ast.List(elts=first), ast.Add(), ast.List(elts=second)):
                return ast.List([*first, *second])
            case ast.BinOp(
                ast.BinOp(start, ast.Add(), ast.List() as a), ast.Add(), ast.List() as b
            ):
                return ast.BinOp(start, ast.Add(), ast.List([*a.elts, *b.elts]))
            case ast.BinOp(a, ast.Add() | ast.Mult(), ast.BinOp(b, op, c)) if type(op) is kind:
                return self.visit_BinOp(ast.BinOp(ast.BinOp(a, op, b), op, c))
        return node

    def visit_Slice(self, node: ast.Slice) -> ast.expr:
        self.generic_visit(node)
        bounds = [node.lower, node.upper]
        for k, bound in enumerate(bounds):
            match bound:
                case ast.Call(
                    ast.Name("max"),
                    [ast.BinOp(ast.Call(ast.Name("len")), ast.Sub(), back), ast.Constant(0)],
                ) if (_number(back) or 0) > 0:
                    bounds[k] = ast.UnaryOp(ast.USub(), back)
        return ast.Slice(None if _number(bounds[0]) == 0 else bounds[0], bounds[1], node.step)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        """A slice of a slice is one slice, if all the bounds are constants that allow it."""
        self.generic_visit(node)
        match node:
            case ast.Subscript(ast.Subscript(whole, ast.Slice(step=None) as outer), inner):
                start, stop = _bounds(outer)
                if start is None or start < 0 or (outer.upper and not stop):
                    return node
                if (index := _number(inner)) is not None:
                    if index >= 0 and not stop:
                        return ast.Subscript(whole, ast.Constant(start + index))
                    if index < 0 and stop and stop < 0 and not start:
                        return ast.Subscript(whole, _parsed(str(stop + index)))
                elif isinstance(inner, ast.Slice) and not inner.step:
                    merged = _merged(start, stop, *_bounds(inner), bool(inner.upper))
                    if merged:
                        return _parsed(f"({ast.unparse(whole)})[{merged}]")
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        self.generic_visit(node)
        node.iter = _iterable(node.iter)
        for k, test in enumerate(node.ifs):
            match test:
                case ast.Call(ast.Name("bool"), [value]):
                    node.ifs[k] = value
        return node

    def visit_ListComp(self, node: ast.ListComp) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.ListComp(v, [ast.comprehension(row, ast.ListComp() as rows, []), inner]) if (
                _same(inner.iter, row) and _same(inner.target, v) and not inner.ifs
            ):  # Flattening a list of lists that is made on the spot.
                if isinstance(rows.elt, ast.ListComp):
                    return ast.ListComp(rows.elt.elt, rows.generators + rows.elt.generators)
                items = ast.comprehension(v, _iterable(rows.elt), [], 0)
                return ast.ListComp(v, [*rows.generators, items])
            case ast.ListComp(body, [ast.comprehension(item, ast.ListComp() as inner, tests)]) if (
                new := _inlined(item, inner.elt, [body, *tests])
            ):
                inner.generators[-1].ifs += new[1:]
                return ast.ListComp(new[0], inner.generators)
            case ast.ListComp(v, [ast.comprehension(item, items, [])]) if _same(v, item):
                return ast.Call(ast.Name("list"), [items], [])
            case ast.ListComp(
                body,
                [
                    ast.comprehension(
                        ast.Tuple([index, ast.Name() as item]),
                        ast.Call(ast.Name("enumerate"), [items]),
                        tests,
                    )
                ],
            ) if not _mentions(item, body, *tests):
                places = _parsed(f"range(len({ast.unparse(items)}))")
                return ast.ListComp(body, [ast.comprehension(index, places, tests, 0)])
            case ast.ListComp(body, [ast.comprehension(ast.Name() as item, items, [])]) if (
                not _mentions(item, body)
            ):
                return ast.ListComp(body, [ast.comprehension(ast.Name("_"), items, [], 0)])
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        _drop_defaults(node)
        match node:
            case ast.Call(ast.Name("len"), [ast.ListComp(_, [loop])]) if len(loop.ifs) == 1:
                counted = ast.GeneratorExp(ast.Constant(1), [loop])
                return ast.Call(ast.Name("sum"), [counted], [])
            case ast.Call(ast.Name("max" | "min" as name), [_, _] as both, []):
                merged: list[ast.expr] = []
                for each in both:
                    nested = isinstance(each, ast.Call) and _same(each.func, ast.Name(name))
                    inner = each.args if isinstance(each, ast.Call) and nested else []
                    merged += inner if len(inner) > 1 else [each]
                node.args = merged
            case ast.Call(
                ast.Name("next"), [ast.Call(ast.Name("iter"), [ast.ListComp() as listed]), _]
            ):
                node.args[0] = ast.GeneratorExp(listed.elt, listed.generators)
            case ast.Call(
                ast.Name("chr"),
                [
                    ast.BinOp(
                        ast.BinOp(code, ast.Mod(), size), ast.Add(), ast.Constant(97 | 65 as base)
                    )
                ],
            ) if _number(size):
                return _shifted_letter(code, size, 97 if base == 97 else 65)
            case ast.Call(
                ast.Attribute(ast.Constant(""), "join"),
                [ast.ListComp(body, [ast.comprehension(v, ast.Subscript(digits, cut), [])])],
            ) if (numeral := _numeral(digits)) and ast.unparse(body) == f"str({ast.unparse(v)})":
                return ast.Subscript(numeral, cut)
            case ast.Call(ast.Name("range"), [ast.Constant(0), stop]):
                node.args = [stop]
            case ast.Call(ast.Name("len"), [ast.Call(ast.Name("list"), [ast.Name() as items])]):
                node.args = [items]
            case ast.Call(ast.Name("enumerate" | "zip" | "pairwise"), arguments):
                node.args = [*map(_iterable, arguments)]
            case ast.Call(func, [only]) if (
                ast.unparse(func) in _CONSUMERS or getattr(func, "attr", "") == "join"
            ):
                if isinstance(only, ast.ListComp) and not node.keywords:
                    node.args = [ast.GeneratorExp(only.elt, only.generators)]
                else:
                    node.args = [_iterable(only)]
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Lambda(
                ast.arguments(args=[ast.arg(name)]),
                ast.Call(
                    ast.Name("len" | "abs" | "sum" | "int") as function, [ast.Name(given)], []
                ),
            ) if name == given:
                return function
        return node
