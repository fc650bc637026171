"""Statements, and a function as a whole."""

import ast
from collections.abc import Mapping, Sequence
from typing import TypeGuard

from glasswork.nvm.language.effects import matters, may_change, removes
from glasswork.nvm.language.failures import BY_NAME, CAUGHT, LEAVE, Refusal, Status
from glasswork.nvm.language.flattening.calls import Calls
from glasswork.nvm.language.flattening.expressions import SIGNS, Value
from glasswork.nvm.language.flattening.generators import YIELD, as_generator
from glasswork.nvm.language.instructions import (
    RAISED_FLAG,
    Call,
    Constant,
    Copy,
    Fail,
    Mark,
    Operand,
    Return,
    Routine,
    exception_number,
    reads,
)
from glasswork.nvm.language.orders import Orders
from glasswork.nvm.language.scopes import own_nodes, walk, yields
from glasswork.nvm.language.sources import builtins
from glasswork.nvm.language.syntax import Definition

_NAMED = ", ".join(name for name in BY_NAME if name != LEAVE)


def flatten(
    function: ast.FunctionDef, outer: Mapping[str, Definition], general: bool = False
) -> Routine:
    """A function's three-address code. `outer` has the functions and constants that it can see."""
    routine = Statements(function, outer, general).routine()
    is_generator = any(isinstance(each, Call) and each.name == YIELD for each in routine.code)
    return as_generator(routine) if is_generator else routine


def caught(handler: ast.ExceptHandler) -> list[type[Exception]]:
    """The exceptions that a handler catches."""
    nodes = getattr(handler.type, "elts", [handler.type or ast.Name("Exception")])
    if not all(getattr(node, "id", "") in BY_NAME for node in nodes):
        raise Refusal(handler.lineno, f"except takes some of {_NAMED}")
    named = [BY_NAME[node.id] for node in nodes]
    return [kind for kind in CAUGHT if any(each in kind.__mro__ for each in named)]


def is_docstring(node: ast.stmt) -> bool:
    """Whether a statement is only a constant, and so does nothing."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _check_not_assigned(handler: ast.ExceptHandler) -> None:
    for node in own_nodes(handler):
        if (
            isinstance(node, ast.Name)
            and node.id == handler.name
            and isinstance(node.ctx, ast.Store)
        ):
            raise Refusal(node.lineno, f"{node.id} names the exception here; use another name")


def _has_distinct_keys(node: ast.expr | None) -> TypeGuard[ast.DictComp]:
    match node:
        case ast.DictComp(
            key=ast.Name(id=key), generators=[ast.comprehension(target=ast.Name(id=item))]
        ):
            return key == item
    return False


class Statements(Calls):
    """The writer of a whole function."""

    def __init__(
        self, function: ast.FunctionDef, outer: Mapping[str, Definition], general: bool
    ) -> None:
        super().__init__(function, outer, general)
        nodes = [*walk(function)]
        self._returns_value = any(isinstance(node, ast.Return) and node.value for node in nodes)
        self._yields = any(isinstance(node, ast.Yield) for node in nodes)
        targets = (node.target for node in nodes if isinstance(node, ast.NamedExpr))
        self.assigned = frozenset(getattr(target, "id", "") for target in targets)
        self._definition, self._orders = function, Orders(function, outer) if general else None
        self._over_sets: list[ast.For] = []  # The loops round here that may go in any order.
        self._caught: str | None = None  # In a handler, the number of its exception.
        self._loops: list[tuple[int, int]] = []  # Where `continue` and `break` lead.

    def routine(self) -> Routine:
        """Write the body, and then guard the variables that may be read before they are set."""
        name, parameters = self._definition.name, [arg.arg for arg in self._definition.args.args]
        self._block(self._definition.body)
        self._statement(ast.Return())
        plain = Routine(name, parameters, self.code)
        if not (doubtful := plain.live[0] - set(parameters)):
            return plain
        self.code, self.handler = [], None
        for variable in sorted(doubtful):
            self.copy(Constant(False), f"{variable}#set")
        for instruction in plain.code:
            self.line = instruction.line
            for variable in sorted(doubtful.intersection(reads(instruction))):
                self.branch("bool", f"{variable}#set", to=(past := self.label()))
                self.fail(UnboundLocalError)
                self.place(past)
            self.code.append(instruction)
            if isinstance(instruction, Call | Copy) and instruction.target in doubtful:
                self.copy(Constant(True), f"{instruction.target}#set")
        return Routine(name, parameters, self.code, doubtful)

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for node in statements:
            self.line = node.lineno
            if is_docstring(node):
                continue
            if not isinstance(node, ast.While):
                self.code.append(Mark(self.line))
            with self.scope():
                self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value=ast.Yield(value=item)):
                self.apply(YIELD, self.value(item) if item else Constant(None), defined=True)
            case ast.Expr(value=value):
                self.value(value)
            case ast.Assign(targets=[ast.Tuple() | ast.List() as target], value=value):
                self.assign(
                    target, self.collect(value) if self.lazy(value) else self._snapshot(value)
                )
            case ast.Assign(targets=targets, value=value):
                name = getattr(targets[0], "id", "") * (len(targets) == 1)
                if self._orders and name and self._orders.is_bag(name, node.lineno):
                    self.ignore_order(value)
                if self._orders and _has_distinct_keys(value):
                    self._collect_unordered(value, self._orders.is_unordered_dict(name))
                operand = self.value(value)
                kept = self.copy(operand) if len(targets) > 1 else operand
                for each in targets:
                    self.assign(each, kept)
            case ast.AnnAssign(target=named, value=ast.expr() as value):
                self.assign(named, self.value(value))
            case ast.AugAssign():
                self._augmented(node)
            case ast.Delete(targets=targets):
                for each in targets:
                    self._delete(each)
            case ast.If(test=test, body=body, orelse=otherwise):
                second, past = self.label(), self.label()
                self.condition(test, False, second)
                self._block(body)
                self.jump(past)
                self.place(second)
                self._block(otherwise)
                self.place(past)
            case ast.While() | ast.For():
                self._loop(node)
            case ast.Break() | ast.Continue():
                if not self._loops:
                    raise self.refusal("break and continue belong inside a loop")
                self.jump(self._loops[-1][isinstance(node, ast.Break)])
            case ast.Return(value=ast.expr()) if self._yields:
                raise self.refusal("a generator returns no value")
            case ast.Return(value=None) if self._returns_value:
                self.code.append(Return(self.line, [Constant(None)]))
            case ast.Return(value=result):
                if self._orders and _has_distinct_keys(result):
                    self._collect_unordered(result, self._orders.is_entry)
                self.code.append(Return(self.line, [self.value(result)] if result else []))
            case ast.Assert(test=test, msg=message):
                self.condition(test, True, past := self.label())
                self._raise(AssertionError, [message] if message else [])
                self.place(past)
            case ast.Raise(exc=None) if self._caught:
                self._raise_again(self._caught)
            case ast.Raise(
                exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name), keywords=[]) as raised,
                cause=None | ast.Name() | ast.Constant(),
            ) if name in BY_NAME and name not in (*self.variables, *self.outer):
                self._raise(BY_NAME[name], getattr(raised, "args", []))
            case ast.Raise(exc=ast.Name(id=name)) if name in self.exceptions:
                raise self.refusal(f"an exception has no value; write raise without {name}")
            case ast.Raise():
                raise self.refusal(f"raise takes one of {_NAMED}")
            case ast.Try():
                self._try(node)

    def _collect_unordered(self, node: ast.DictComp, unseen: bool) -> None:
        """Let a dict be made from a set, if its order is `unseen`."""
        if unseen and not matters(node, self.outer):
            self.unordered[node.generators[0]] = False

    def _raise(self, exception: type[Exception], messages: Sequence[ast.expr]) -> None:
        for message in (each for each in messages if matters(each, self.outer)):
            self.value(message)
        self.fail(exception)

    def _raise_again(self, number: str) -> None:
        for exception in CAUGHT:
            self.branch(
                "==", number, exception_number(exception), when=False, to=(other := self.label())
            )
            self.fail(exception)
            self.place(other)
        self.code.append(Fail(self.line, Status.VALUE))

    def _try(self, node: ast.Try) -> None:
        if yields(node):
            raise self.refusal("yield cannot stand in a try")
        outer, handler, past = self.handler, self.label(), self.label()
        self.handler = handler
        self._block(node.body)
        self.handler = outer
        self._block(node.orelse)
        self.jump(past)
        self.line, before = node.lineno, self._caught
        self.place(handler)
        self._caught = number = self.apply("_load", RAISED_FLAG)
        self.apply("_store", RAISED_FLAG, Constant(0))
        bodies = [self.label() for _ in node.handlers]
        for clause, body in zip(node.handlers, bodies, strict=True):
            for exception in caught(clause):
                self.branch("==", number, exception_number(exception), to=body)
        self._raise_again(number)
        for clause, body in zip(node.handlers, bodies, strict=True):
            self.place(body)
            with self.scope():
                if clause.name:
                    _check_not_assigned(clause)
                    self.variables.pop(clause.name, None)
                    self.exceptions |= {clause.name}
                self._block(clause.body)
            self.jump(past)
        self._caught = before
        self.place(past)

    def _snapshot(self, node: ast.expr) -> Value:
        """The values on the right of `a, b = b, a`, safe from the assignments on the left."""
        if isinstance(node, ast.Tuple):
            return tuple(map(self._snapshot, node.elts))
        return self.copy(self.value(node))

    def _delete(self, target: ast.expr) -> None:
        match target:
            case ast.Subscript(value=whole, slice=ast.Slice() as part):
                self.apply("del[:]", self.value(whole), *self.bounds(part))
            case ast.Subscript(value=whole, slice=index):
                self.apply("del", self.value(whole), self.value(index))
            case _:
                raise self.refusal("del takes an item or a slice")

    def _augmented(self, node: ast.AugAssign) -> None:
        sign = SIGNS[type(node.op)]
        lazy = sign == "+" and self.lazy(node.value)
        sign += "=" * (sign in "+*-|&^")  # These change a list or a set in place.

        def updated(value: Operand, target: str | None = None) -> Operand:
            if not lazy:
                return self.apply(sign, value, self.value(node.value), target=target)
            self.append_each(value, ".append", node.value)
            return value

        match node.target:
            case ast.Name(id=name):
                result = updated(self.value(node.target), self.variables[name])
            case ast.Subscript(value=owner, slice=place):
                whole, index = self.value(owner), self.value(place)
                self.apply("[]=", whole, index, result := updated(self.apply("[]", whole, index)))
            case _:
                raise self.refusal("only a name or one item can be assigned")
        for loop in self._over_sets:  # A set changes in place, which another name would show.
            assert self._orders
            unshared = self._orders.is_unshared(getattr(node.target, "id", ""), loop)
            self.commuting(loop.iter, result, sets=unshared)

    def _may_remove(self, loop: ast.For) -> bool:
        """Anything may happen while a generator is paused."""
        if self._yields and yields(loop):
            return True
        return self.outer is not builtins() and may_change(loop, self.outer, removes)

    def _loop(self, node: ast.While | ast.For) -> None:
        top, ended, past = self.label(), self.label(), self.label()
        before = self._over_sets
        if isinstance(node, ast.While):
            self.place(top)
            self.code.append(Mark(self.line))
            self.condition(node.test, False, ended)
        else:
            commutes = bool(self._orders and self._orders.commutes(node))
            self._over_sets = [*before, *[node] * commutes]
            self.watched = "keys" if self._may_remove(node) else "size"
            cursor, self.watched = self.cursor(node.iter, ordered=not commutes), "size"
            self.place(top)
            item = cursor(ended)
            if commutes:
                self.in_any_order(self.sources.get(node.iter))
            self.assign(node.target, item)
        self._loops.append((top, past))
        self._block(node.body)
        self._loops.pop()
        self._over_sets = before
        self.line = node.lineno
        self.jump(top)
        self.place(ended)
        self._block(node.orelse)
        self.place(past)
