"""Expressions and the targets of assignments, as closures over a function's variables."""

import ast
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import Any

from glasswork.nvm.language.evaluator.budget import Budget
from glasswork.nvm.language.failures import Failure, Status
from glasswork.nvm.language.flattening.expressions import is_negative
from glasswork.nvm.language.names import BuiltIn, Classes, Formatted, Function
from glasswork.nvm.language.scopes import COMPREHENSIONS, local_names
from glasswork.nvm.language.syntax import Definition

Frame = dict[str, Any]
Expression = Callable[[Frame], Any]
_KINDS: dict[type, type] = {
    **{ast.List: list, ast.Tuple: tuple, ast.Set: set},
    **{ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict},
}
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: lambda a, b: type(a).__name__ in b.names if isinstance(b, Classes) else a is b,
    ast.IsNot: operator.is_not,
}


class Expressions:
    """Makes closures for the functions of `module`. Numbers have at most `digits`."""

    def __init__(self, module: Mapping[str, Definition], digits: int) -> None:
        self._module, self._budget = module, Budget(digits)
        self._functions: dict[str, Callable[..., Any]] = {}
        self._constants = {name: each.value for name, each in module.items() if not each.function}
        self._names: dict[str, str] = {}  # From the source's variables to the frame's.

    def _setter(self, target: ast.expr) -> Callable[[Frame, Any], None]:
        if isinstance(target, ast.Name):
            name = self._names[target.id]
            return lambda frame, value: frame.__setitem__(name, value)
        if isinstance(target, ast.Subscript):
            whole, index = self._expression(target.value), self._expression(target.slice)
            if isinstance(target.slice, ast.Slice):
                listed, made = self._budget.listed, self._budget.made
                return lambda frame, v: whole(frame).__setitem__(index(frame), made(listed(v)))
            return lambda frame, value: whole(frame).__setitem__(index(frame), value)
        assert isinstance(target, ast.Tuple | ast.List)
        setters = [*map(self._setter, target.elts)]

        def unpack(frame: Frame, value: Any) -> None:
            for setter, item in [*zip(setters, value, strict=True)]:
                setter(frame, item)

        return unpack

    def _expression(self, node: ast.expr | None) -> Expression:
        budget, make = self._budget, self._expression
        match node:
            case None:
                return lambda _: None
            case ast.Constant(value=value):
                return lambda _: value
            case ast.Name(id=name) if name in self._names:
                return _variable(self._names[name])
            case ast.Name(id=name) if name in self._constants:
                constants = self._constants
                return lambda _: constants[name]
            case ast.Name(id=name) | BuiltIn(id=name):
                function = Function(name, defined=isinstance(node, ast.Name))
                return lambda _: function
            case ast.NamedExpr(target=target, value=assigned):
                a, setter = make(assigned), self._setter(target)
                return lambda frame: (setter(frame, value := a(frame)), value)[1]
            case ast.BinOp(left=left, op=sign, right=right):
                combine, a, b = (
                    budget.operator(sign, negative=is_negative(right)),
                    make(left),
                    make(right),
                )
                return lambda frame: combine(a(frame), b(frame))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                a = make(operand)
                return lambda frame: not a(frame)
            case ast.UnaryOp(op=ast.Invert(), operand=operand):
                return make(ast.BinOp(ast.Constant(-1), ast.Sub(), operand))
            case ast.UnaryOp(op=sign, operand=operand):
                a, unary = (
                    make(operand),
                    operator.neg if isinstance(sign, ast.USub) else operator.pos,
                )
                return lambda frame: budget.number(unary(a(frame)))
            case ast.BoolOp(op=sign, values=values):
                return _first_deciding([*map(make, values)], isinstance(sign, ast.Or))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                holds, a, b = make(test), make(body), make(otherwise)
                return lambda frame: a(frame) if holds(frame) else b(frame)
            case ast.Compare():
                return self._comparison(node)
            case ast.Subscript(value=whole, slice=ast.Slice() as part):
                a, b = make(whole), make(part)
                return lambda frame: budget.made(a(frame)[b(frame)])
            case ast.Slice():
                low, high, step = map(make, (node.lower, node.upper, node.step))
                return lambda frame: slice(low(frame), high(frame), step(frame))
            case ast.Subscript(value=whole, slice=index):
                a, b = make(whole), make(index)
                return lambda frame: a(frame)[b(frame)]
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                kind, parts = _KINDS[type(node)], [*map(make, items)]
                return lambda frame: budget.made(kind([part(frame) for part in parts]))
            case ast.Dict(keys=keys, values=values):
                pairs = [*zip(map(make, keys), map(make, values), strict=True)]
                return lambda frame: budget.made({k(frame): v(frame) for k, v in pairs})
            case Formatted(values=pieces):
                fields = [piece for piece in pieces if isinstance(piece, ast.FormattedValue)]
                names, pieces = [f"#{id(each)}" for each in fields], [*map(copy, pieces)]
                self._names |= dict(zip(names, names, strict=True))
                parts = [make(each.value) for each in fields]
                for name, piece in zip(
                    names, (p for p in pieces if isinstance(p, ast.FormattedValue)), strict=True
                ):
                    piece.value = ast.Name(name)
                a = make(ast.JoinedStr(pieces))
                return lambda frame: a(
                    {n: part(frame) for n, part in zip(names, parts, strict=True)}
                )
            case ast.JoinedStr(values=pieces):
                parts = [*map(make, pieces)]
                return lambda frame: budget.made("".join([part(frame) for part in parts]))
            case ast.FormattedValue(value=shown, format_spec=form):
                a, b = make(shown), make(form)
                how = {ord("s"): "str", ord("r"): "repr"}.get(node.conversion)
                convert = budget.function(how) if how else lambda value: value
                return lambda frame: budget.formatted(convert(a(frame)), b(frame) or "")
            case ast.Lambda(args=ast.arguments(args=[ast.arg(arg=name)]), body=body):
                outer, self._names = (
                    self._names,
                    self._names | {name: (own := f"{name}#{id(node)}")},
                )
                a, self._names = make(body), outer
                return lambda frame: lambda item: a(frame | {own: item})
            case ast.Call():
                return self._call(node)
        assert isinstance(node, COMPREHENSIONS)
        return self._comprehension(node)

    def _comparison(self, node: ast.Compare) -> Expression:
        first, inspect = self._expression(node.left), self._budget.inspect
        contains = self._budget.contains
        relations = _COMPARISONS | {ast.In: contains, ast.NotIn: lambda *pair: not contains(*pair)}
        signs = [relations[type(sign)] for sign in node.ops]
        links = [*zip(signs, map(self._expression, node.comparators), strict=True)]

        def compare(frame: Frame) -> bool:
            left = first(frame)
            for holds, other in links:
                if type(right := other(frame)) in (list, tuple, str):
                    inspect(right)
                if not holds(left, right):
                    return False
                left = right
            return True

        return compare

    def _call(self, node: ast.Call) -> Expression:
        stars = [isinstance(each, ast.Starred) for each in node.args]
        nodes = (each.value if isinstance(each, ast.Starred) else each for each in node.args)
        arguments, name = [*map(self._expression, nodes)], getattr(node.func, "id", "")
        keywords = {str(each.arg): self._expression(each.value) for each in node.keywords}
        if isinstance(node.func, ast.Attribute):
            arguments.insert(0, self._expression(node.func.value))
            method = self._budget.method(node.func.attr)
            callee: Expression = lambda _: method  # noqa: E731
        elif isinstance(node.func, BuiltIn):
            function = self._budget.function(node.func.id)
            callee = lambda _: function  # noqa: E731
        elif name not in self._names and name in self._module and name not in self._constants:
            functions = self._functions
            callee = lambda _: functions[name]  # noqa: E731
        else:
            callee = self._expression(node.func)
        if any(stars):
            listed, pairs = self._budget.listed, [*zip(stars, arguments, strict=True)]
            return lambda frame: callee(frame)(
                *[v for star, a in pairs for v in (listed(a(frame)) if star else [a(frame)])],
                **{k: v(frame) for k, v in keywords.items()},
            )
        if keywords:
            return lambda frame: callee(frame)(
                *[each(frame) for each in arguments], **{k: v(frame) for k, v in keywords.items()}
            )
        if len(arguments) == 1:
            [only] = arguments
            return lambda frame: callee(frame)(only(frame))
        return lambda frame: callee(frame)(*[each(frame) for each in arguments])

    def _comprehension(self, node: COMPREHENSIONS) -> Expression:
        outer, budget, first = self._names, self._budget, self._expression(node.generators[0].iter)
        targets = {name for clause in node.generators for name in local_names(clause.target)}
        self._names = outer | {name: f"{name}#{id(node)}" for name in targets}
        sources = [first, *(self._expression(clause.iter) for clause in node.generators[1:])]
        setters = [self._setter(clause.target) for clause in node.generators]
        tests = [[*map(self._expression, clause.ifs)] for clause in node.generators]
        pair = isinstance(node, ast.DictComp) and ast.Tuple([node.key, node.value])
        item, self._names = self._expression(pair or getattr(node, "elt", None)), outer

        def generate(frame: Frame, level: int, source: Iterable[Any]) -> Iterator[Any]:
            setter, conditions, innermost = setters[level], tests[level], level == len(tests) - 1
            for each in source:
                budget.step()
                setter(frame, each)
                if not conditions or all(holds(frame) for holds in conditions):
                    if innermost:
                        yield item(frame)
                    else:
                        yield from generate(frame, level + 1, sources[level + 1](frame))

        if isinstance(node, ast.GeneratorExp):
            return lambda frame: generate(frame, 0, iter(first(frame)))
        kind = _KINDS[type(node)]
        return lambda frame: budget.made(kind(generate(frame, 0, first(frame))))


def _variable(name: str) -> Expression:
    def variable(frame: Frame) -> Any:
        try:
            return frame[name]
        except KeyError:
            raise Failure(Status.UNASSIGNED) from None

    return variable


def _first_deciding(parts: Sequence[Expression], deciding: bool) -> Expression:
    def decide(frame: Frame) -> Any:
        for part in parts:
            if bool(value := part(frame)) == deciding:
                break
        return value

    return decide
