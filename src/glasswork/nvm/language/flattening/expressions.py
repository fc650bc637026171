"""Operators, literals, conditions and the targets of assignments."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Sequence

from glasswork.nvm.language.failures import Refusal, unknown
from glasswork.nvm.language.flattening.formats import formatted
from glasswork.nvm.language.flattening.writer import Writer
from glasswork.nvm.language.instructions import Constant, Operand
from glasswork.nvm.language.names import (
    FUNCTIONS,
    ITERATORS,
    VIEWS,
    BuiltIn,
    Classes,
    Formatted,
    Function,
)
from glasswork.nvm.language.sources import builtins
from glasswork.nvm.language.syntax import constant

SIGNS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not"},
    **{ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>"},
    ast.Div: "/",
}
_OPPOSITES = {"!=": "==", "not in": "in", "is not": "is"}

Value = Operand | tuple["Value", ...]
"""An operand, or a tuple that has not been put in memory, as it may only be unpacked."""


def is_negative(node: ast.expr) -> bool:
    """Whether an exponent is plainly a negative whole number, which makes a power a fraction."""
    match node:
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(size))):
            return size > 0
    return False


class Expressions(Writer, ABC):
    """Each method writes the code for an expression, and returns where its value is."""

    assigned: frozenset[str] = frozenset()  # The names that := changes, even within an expression.
    exceptions: frozenset[str] = frozenset()  # The names after `except ... as`.

    @abstractmethod
    def call(self, node: ast.Call) -> Operand:
        """A call of a function or a method."""

    @abstractmethod
    def collect(self, node: ast.expr) -> Operand:
        """A new list, set or dict, of what a comprehension or an iterable gives."""

    @abstractmethod
    def contains(self, item: Operand, node: ast.expr) -> Operand:
        """Whether an iterator gives an item."""

    def value(self, node: ast.expr) -> Operand:
        """Any expression."""
        match node:
            case ast.Constant(value=value):
                return Constant(value)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=n)) if type(n) in (
                int,
                float,
            ):
                return Constant(-n)  # type: ignore[operator]
            case ast.Name(id=name):
                return self._name(name)
            case BuiltIn(id=name):
                return Constant(Function(name, defined=False))
            case ast.BinOp(left=left, op=ast.Pow(), right=right) if is_negative(right):
                return self.apply("negative power", self.value(left), self.value(right))
            case ast.BinOp(left=left, op=ast.Pow(), right=ast.Constant(value=power)) if repr(
                power
            ) in ("2", "0.5"):  # These need a far smaller network than any power of a float does.
                return self.apply(f"** {power!r}", self.value(left))
            case ast.BinOp(left=left, op=sign, right=right):
                return self.apply(SIGNS[type(sign)], self.value(left), self.value(right))
            case ast.Compare() | ast.UnaryOp(op=ast.Not()):
                return self._choice(node, ast.Constant(True), ast.Constant(False))
            case ast.UnaryOp(op=ast.Invert(), operand=operand):
                return self.apply("-", Constant(-1), self.value(operand))
            case ast.UnaryOp(op=sign, operand=operand):
                name = "negative" if isinstance(sign, ast.USub) else "positive"
                return self.apply(name, Constant(0), self.value(operand))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return self._choice(test, body, otherwise)
            case ast.BoolOp():
                return self._first_deciding(node)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Tuple(elts=items):
                return self.operand(tuple(map(self.value, items)))
            case ast.List() | ast.Dict():
                return self._display(node)
            case ast.Set(elts=items):
                return self.apply("set", self._display(ast.List(items, ast.Load())))
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self.collect(node)
            case ast.JoinedStr(values=parts):
                shown = (p.value for p in parts if isinstance(p, ast.FormattedValue))
                known = {each: self.value(each) for each in shown if isinstance(node, Formatted)}
                texts = (formatted(self, lambda n: known.get(n) or self.value(n), p) for p in parts)
                text = next(texts, Constant(""))
                for following in texts:
                    text = self.apply("+", text, following)
                return text
            case ast.Call():
                return self.call(node)
            case ast.NamedExpr(target=ast.Name(id=name), value=value):
                return self.copy(self.copy(self.value(value), self.variables[name]))
            case ast.NamedExpr(target=target, value=value):  # It is shared with an inner function.
                self.assign(target, result := self.copy(self.value(value)))
                return result
            case ast.Attribute(attr=name):
                raise self.refusal(f"a value has no attribute {name}; a method must be called")
            case ast.Lambda() | ast.GeneratorExp():
                raise self.refusal("a lambda or a generator cannot stand here")
            case ast.Yield() | ast.YieldFrom():
                raise self.refusal("yield is a statement of its own, and gives nothing back")
            case ast.Starred():
                raise self.refusal("* unpacks only in a list, a tuple, an assignment and a call")
        raise self.refusal("a slice cannot stand here")

    def unchanged(self, node: ast.expr) -> Operand:
        """An expression whose value is only looked at, so that a flat literal needs no copy."""
        if isinstance(node, ast.List | ast.Tuple | ast.Set | ast.Dict):
            parts = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
            if all(isinstance(part, ast.Constant | ast.UnaryOp) for part in parts):
                try:
                    return Constant(constant(node, {}))
                except Refusal:
                    pass
        return self.value(node)

    def operand(self, value: Value) -> Operand:
        """A value as one word. A tuple is put in memory."""
        if not isinstance(value, tuple):
            return value
        items = [self.operand(item) for item in value]
        return self.apply("_tuple", self.apply("_new", *[Constant(len(items))] * 2), *items)

    def condition(self, node: ast.expr, when: bool, label: int) -> None:
        """Go to `label` if the expression's truth is `when`."""
        match node:
            case ast.Constant(value=value) if type(value) in (bool, int):
                if bool(value) == when:
                    self.jump(label)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                self.condition(operand, not when, label)
            case ast.BoolOp(op=connective, values=[*firsts, last]):
                deciding, past = isinstance(connective, ast.Or), self.label()
                for first in firsts:
                    self.condition(first, deciding, label if deciding == when else past)
                self.condition(last, when, label)
                self.place(past)
            case ast.Compare(left=first, ops=signs, comparators=others):
                left, past = self.unchanged(first), self.label()
                for sign, other in zip(signs, others, strict=True):
                    member = isinstance(sign, ast.In | ast.NotIn) and len(signs) == 1
                    if member and self.lazy(other):
                        found = self.contains(left, other)
                        self.branch("bool", found, when=when == isinstance(sign, ast.In), to=label)
                        break
                    right = self.unchanged(other)
                    known = isinstance(getattr(right, "value", 0), Classes | None)
                    if "is" in SIGNS[type(sign)] and not known and self.outer is not builtins():
                        raise self.refusal("is goes only with None, True and False; use ==")
                    way = (when, label) if other is others[-1] else (False, past if when else label)
                    self._compare(left, SIGNS[type(sign)], right, *way)
                    left = right
                self.place(past)
            case _:
                self.branch("bool", self.value(node), when=when, to=label)

    def items(self, node: ast.expr) -> Operand:
        """An expression that may also be a generator, a range or the like, as a list."""
        return self.collect(node) if self.lazy(node) else self.unchanged(node)

    def built_in(self, node: ast.expr) -> str | None:
        """The name of the built-in function that a node is. In `builtins`, none is marked."""
        if isinstance(node, ast.Name) and node.id in FUNCTIONS and self.outer is builtins():
            return node.id
        return node.id if isinstance(node, BuiltIn) else None

    def lazy(self, node: ast.expr) -> str | None:
        """The kind of iterator that an expression makes, if it makes one."""
        match node:
            case ast.GeneratorExp():
                return "generator"
            case ast.Call(func=ast.Attribute(attr=name)):
                return name if name in VIEWS else None
            case ast.Call(func=callee) if self.built_in(callee) in ITERATORS:
                return self.built_in(callee)
        return None

    def assign(self, target: ast.expr, value: Value) -> None:
        """Give a value to a name, an item, or several of these."""
        match target:
            case ast.Name(id=name):
                self.copy(self.operand(value), self.variables[name])
            case ast.Subscript(value=whole, slice=ast.Slice() as part):
                place = self.value(whole), *self.bounds(part)
                self.apply("[:]=", *place, self.apply("items", self.operand(value)))
            case ast.Subscript(value=whole, slice=index):
                self.apply("[]=", self.value(whole), self.value(index), self.operand(value))
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                for each, item in zip(targets, self._unpacked(value, len(targets)), strict=True):
                    self.assign(each, item)
            case _:
                raise self.refusal("only a name, an item or a slice can be assigned here")

    def bounds(self, part: ast.Slice) -> list[Operand]:
        """A slice's start, stop and step."""
        return [self.value(b) if b else Constant(None) for b in (part.lower, part.upper, part.step)]

    def _unpacked(self, value: Value, count: int) -> Sequence[Value]:
        if not isinstance(value, tuple):
            whole = self.apply(
                "_unpackable", self.apply("unpack", value, Constant(count)), Constant(count)
            )
            return [self.apply("[]", whole, Constant(k)) for k in range(count)]
        if len(value) != count:
            raise self.refusal(f"{len(value)} values cannot be unpacked into {count}")
        return value

    def _name(self, name: str) -> Operand:
        if name in self.variables:
            return (
                self.copy(self.variables[name]) if name in self.assigned else self.variables[name]
            )
        if name in self.exceptions:
            raise self.refusal(f"an exception has no value, so {name} cannot be used; write a text")
        if name not in self.outer:
            raise unknown(self.line, "variable", name, [*self.variables, *self.outer])
        if self.outer[name].function:
            return Constant(Function(name))
        return Constant(self.outer[name].value)

    def _compare(self, left: Operand, sign: str, right: Operand, when: bool, label: int) -> None:
        if sign in _OPPOSITES:
            sign, when = _OPPOSITES[sign], not when
        if sign == "in":
            self.branch("bool", self.apply("in", left, right), when=when, to=label)
        else:
            self.branch(sign, left, right, when=when, to=label)

    def _choice(self, test: ast.expr, body: ast.expr, otherwise: ast.expr) -> str:
        result, second, past = self.temporary(), self.label(), self.label()
        with self.scope():
            self.condition(test, False, second)
            self.copy(self.value(body), result)
            self.jump(past)
            self.place(second)
            self.copy(self.value(otherwise), result)
        self.place(past)
        return result

    def _first_deciding(self, node: ast.BoolOp) -> str:
        result, past = self.copy(self.value(node.values[0])), self.label()
        for following in node.values[1:]:
            self.branch("bool", result, when=isinstance(node.op, ast.Or), to=past)
            self.copy(self.value(following), result)
        self.place(past)
        return result

    def _subscript(self, node: ast.Subscript) -> str:
        whole, index = self.unchanged(node.value), node.slice
        if not isinstance(index, ast.Slice):
            return self.apply("[]", whole, self.value(index))
        return self.apply("[:]", whole, *self.bounds(index))

    def _display(self, node: ast.List | ast.Dict) -> str:
        if isinstance(node, ast.Dict):
            result = self.apply("{}", self.empty_list(), self.empty_list())
            for key, item in zip(filter(None, node.keys), node.values, strict=True):
                with self.scope():
                    self.apply("[]=", result, self.value(key), self.value(item))
            return result
        if len(node.elts) > 4 and all(isinstance(item, ast.Constant) for item in node.elts):
            return self.apply("list", self.unchanged(node))
        result = self.empty_list(len(node.elts))
        for item in node.elts:
            with self.scope():
                self.apply(".append", result, self.value(item))
        return result
