"""Statements and functions, as closures."""

import ast
import pickle
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import suppress
from decimal import (
    ROUND_HALF_EVEN,
    Context,
    DivisionByZero,
    InvalidOperation,
    Overflow,
    localcontext,
)
from functools import cache
from typing import Any

from glasswork.nvm.language.effects import matters
from glasswork.nvm.language.evaluator.expressions import Expression, Expressions, Frame
from glasswork.nvm.language.failures import BY_NAME, CAUGHT, RAISED, Failure, Status
from glasswork.nvm.language.flattening.statements import caught, is_docstring
from glasswork.nvm.language.names import RESOLVE
from glasswork.nvm.language.scopes import defaults, local_names, positional, walk, yields
from glasswork.nvm.language.syntax import Definition

Statement = Callable[[Frame], int | None]
Watcher = Callable[[int, str, Frame], None]
"""Is told the line, the function and its variables, before each of the program's own lines."""

_BREAK, _CONTINUE, _RETURN = 1, 2, 3
_RESULT, _FAILURE = "#result", "#failure"
_ERRORS: tuple[type[Exception], ...] = (ArithmeticError, ValueError, LookupError, RuntimeError)
_ERRORS += (TypeError, AttributeError, MemoryError, Failure)
_SIMPLE = (ast.Constant, ast.Name, ast.JoinedStr, ast.FormattedValue)
_LONGEST = 200  # Of an exception's message.
Paused = Callable[[Frame], Generator[Any, None, int | None]]
"""A statement that may yield."""
_DECIMALS = Context(28, ROUND_HALF_EVEN, traps=[InvalidOperation, DivisionByZero, Overflow])


class Evaluator(Expressions):
    """Runs the functions of `module`, one run at a time. Failures name a line of those in `own`."""

    def __init__(
        self,
        module: Mapping[str, Definition],
        own: Sequence[str],
        digits: int,
        watcher: Watcher | None = None,
    ) -> None:
        super().__init__(module, digits)
        self._own, self._watcher = own, watcher
        for name, each in module.items():
            if each.function:
                self._name, self._names = name, {n: n for n in local_names(each.function)}
                self._functions[name] = self._function(each.function)
        values = ((n, v) for n, v in self._constants.items() if n.partition("=")[0] in own)
        changeable = {n: v for n, v in values if not isinstance(v, int | str | None)}
        self._fresh = changeable and pickle.dumps(changeable)  # It is far faster than deepcopy.
        self._resolve = cache(self._named)

    def run(self, name: str, arguments: Sequence[Any], steps: int, cells: int) -> Any:
        """Call a function with a value for each parameter, and a budget of steps and of memory."""
        if self._fresh:  # The last run may have changed them.
            self._constants.update(pickle.loads(self._fresh))
        self._budget.steps, self._budget.cells = steps, cells
        function, token = self._module[name].function, RESOLVE.set(self._resolve)
        assert function
        named = {each.arg: v for each, v in zip(function.args.args, arguments, strict=True)}
        try:
            with localcontext(_DECIMALS):
                result = self._functions[name](**named)
            self._budget.inspect(result)
        except RecursionError:
            raise Failure(Status.MEMORY) from None
        finally:
            RESOLVE.reset(token)
        return result

    def _named(self, name: str) -> Callable[..., Any]:
        """The function behind a `Function`."""
        if name[0] != "#":
            return self._functions[name]
        return self._budget.method(name[2:]) if name[1] == "." else self._budget.function(name[1:])

    def _function(self, node: ast.FunctionDef) -> Callable[..., Any]:
        names, rest = [each.arg for each in positional(node)], node.args.vararg
        keys = {name: f"{node.name}={name}" for name in defaults(node)}
        self._constants |= {keys[name]: value for name, value in defaults(node).items()}
        generates, budget, constants = yields(node), self._budget, self._constants
        body = self._paused_block(node.body) if generates else self._block(node.body)

        def call(*arguments: Any, **keywords: Any) -> Any:
            frame = {name: constants[key] for name, key in keys.items()} if keys else {}
            frame.update(zip(names, arguments, strict=False))
            if rest:
                frame[rest.arg] = arguments[len(names) :]
            frame |= keywords
            budget.step()
            made = body(frame)
            return made if generates else frame.get(_RESULT)

        return call

    def _block(self, nodes: Sequence[ast.stmt]) -> Statement:
        nodes = [node for node in nodes if not is_docstring(node)]
        own = self._name in self._own
        steps = [(node.lineno * own, self._watched(node, self._statement(node))) for node in nodes]

        def block(frame: Frame) -> int | None:
            line = 0
            try:
                for line, step in steps:  # noqa: B007
                    if signal := step(frame):
                        return signal
            except _ERRORS as error:
                raise _failure(error, line) from None
            return None

        return block

    def _paused_block(self, nodes: Sequence[ast.stmt]) -> Paused:
        own = self._name in self._own
        steps: list[tuple[int, bool, Any]] = [
            (node.lineno * own, True, self._watched(node, self._paused(node)))
            if yields(node)
            else (0, False, self._block([node]))
            for node in nodes
        ]

        def block(frame: Frame) -> Generator[Any, None, int | None]:
            for line, pauses, step in steps:
                try:
                    if signal := (yield from step(frame)) if pauses else step(frame):
                        return signal
                except _ERRORS as error:
                    raise _failure(error, line) from None
            return None

        return block

    def _paused(self, node: Any) -> Paused:
        """A `yield`, or an `if` or a loop with one inside."""
        if isinstance(node, ast.Expr):
            item = self._expression(getattr(node.value, "value", None))
            return lambda frame: (value for value in [item(frame)])
        body, otherwise = self._paused_block(node.body), self._paused_block(node.orelse)
        if isinstance(node, ast.If):
            holds = self._expression(node.test)
            return lambda frame: body(frame) if holds(frame) else otherwise(frame)
        (items, setter), step = self._rounds(node), self._budget.step

        def loop(frame: Frame) -> Generator[Any, None, int | None]:
            for item in items(frame):
                step()
                setter(frame, item)
                if (signal := (yield from body(frame))) and signal != _CONTINUE:
                    return None if signal == _BREAK else signal
            return (yield from otherwise(frame))

        return loop

    def _watched(self, node: ast.stmt, step: Expression, loop: bool = False) -> Expression:
        watcher, name = self._watcher, self._name
        if not watcher or name not in self._own or isinstance(node, ast.While) != loop:
            return step

        def watched(frame: Frame) -> Any:
            watcher(node.lineno, name, frame)
            return step(frame)

        return watched

    def _statement(self, node: ast.stmt) -> Statement:
        match node:
            case ast.Expr(value=value):
                effect = self._expression(value)
                return lambda frame: (effect(frame), None)[1]
            case ast.Assign(targets=targets, value=value):
                return self._assignment(targets, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                return self._assignment([target], value)
            case ast.AugAssign():
                return self._augmented(node)
            case ast.Delete(targets=targets):
                items = (each for each in targets if isinstance(each, ast.Subscript))
                places = [(self._expression(i.value), self._expression(i.slice)) for i in items]
                return lambda frame: any(a(frame).__delitem__(b(frame)) for a, b in places)
            case ast.If(test=test, body=body, orelse=otherwise):
                holds, first, second = (
                    self._expression(test),
                    self._block(body),
                    self._block(otherwise),
                )
                return lambda frame: first(frame) if holds(frame) else second(frame)
            case ast.While() | ast.For():
                return self._loop(node)
            case ast.Break() | ast.Continue() | ast.Return(value=None):
                signal = {ast.Break: _BREAK, ast.Continue: _CONTINUE}.get(type(node), _RETURN)
                return lambda _: signal
            case ast.Return(value=ast.expr() as value):
                result = self._expression(value)
                return lambda frame: _returning(frame, result(frame))
            case ast.Assert(test=test, msg=message):
                holds, fail = self._expression(test), self._failing(AssertionError, message)
                return lambda frame: None if holds(frame) else fail(frame)
            case ast.Raise(exc=ast.Call(func=ast.Name(id=name), args=arguments)):
                return self._failing(BY_NAME[name], *arguments)
            case ast.Raise(exc=ast.Name(id=name)):
                return self._failing(BY_NAME[name])
            case ast.Raise():
                return _raise_again
            case ast.Try():
                return self._try(node)
        return lambda _: None

    def _failing(self, kind: type[Exception], *messages: ast.expr | None) -> Statement:
        """A message that does not matter has no types. If it is a simple one, it is still shown."""
        given = [(each, matters(each, self._module)) for each in messages if each]
        parts = [self._expression(each) for each, typed in given if typed]
        simple = given and all(isinstance(part, _SIMPLE) for part in walk(given[0][0]))
        text = self._expression(given[0][0] if simple else None)

        def fail(frame: Frame) -> None:
            shown = next(iter([part(frame) for part in parts]), None)
            with suppress(*_ERRORS):
                shown = text(frame) if simple else shown
            detail = shown[:_LONGEST] if isinstance(shown, str) else ""
            failure = Failure(RAISED[kind], 0, detail, kind if kind in CAUGHT else None)
            failure.note = "" if detail else kind.__name__
            raise failure

        return fail

    def _try(self, node: ast.Try) -> Statement:
        body, otherwise = self._block(node.body), self._block(node.orelse)
        handlers = [(caught(each), self._block(each.body)) for each in node.handlers]

        def attempt(frame: Frame) -> int | None:
            try:
                signal = body(frame)
            except Failure as failure:
                for kinds, handler in handlers:
                    if failure.exception in kinds:
                        outer, frame[_FAILURE] = frame.get(_FAILURE), failure
                        try:
                            return handler(frame)
                        finally:
                            frame[_FAILURE] = outer
                raise
            return signal or otherwise(frame)

        return attempt

    def _assignment(self, targets: Sequence[ast.expr], value: ast.expr) -> Statement:
        result, setters = self._expression(value), [*map(self._setter, targets)]
        if len(targets) == 1 and isinstance(targets[0], ast.Name):
            name = targets[0].id
            return lambda frame: frame.__setitem__(name, result(frame))

        def assign(frame: Frame) -> None:
            given = result(frame)
            for setter in setters:
                setter(frame, given)

        return assign

    def _augmented(self, node: ast.AugAssign) -> Statement:
        combine, right = self._budget.operator(node.op, in_place=True), self._expression(node.value)
        if isinstance(node.target, ast.Name):
            name, left = node.target.id, self._expression(node.target)
            return lambda frame: frame.__setitem__(name, combine(left(frame), right(frame)))
        assert isinstance(node.target, ast.Subscript)
        owner, place = self._expression(node.target.value), self._expression(node.target.slice)

        def update(frame: Frame) -> None:
            whole, index = owner(frame), place(frame)
            whole[index] = combine(whole[index], right(frame))

        return update

    def _rounds(self, node: ast.While | ast.For) -> tuple[Expression, Callable[[Frame, Any], None]]:
        """What a loop goes over, and what it does with each item."""
        if isinstance(node, ast.For):
            return self._expression(node.iter), self._setter(node.target)
        holds = self._watched(node, self._expression(node.test), loop=True)
        return lambda frame: iter(lambda: bool(holds(frame)), False), lambda frame, item: None

    def _loop(self, node: ast.While | ast.For) -> Statement:
        body, otherwise, step = self._block(node.body), self._block(node.orelse), self._budget.step
        items, setter = self._rounds(node)

        def loop(frame: Frame) -> int | None:
            for item in items(frame):
                step()
                setter(frame, item)
                if (signal := body(frame)) and signal != _CONTINUE:
                    return None if signal == _BREAK else signal
            return otherwise(frame)

        return loop


def _returning(frame: Frame, result: Any) -> int:
    frame[_RESULT] = result
    return _RETURN


def _raise_again(frame: Frame) -> None:
    raise frame[_FAILURE]


def _failure(error: Exception, line: int) -> Failure:
    """An exception of Python's as a failure. As on the machine, one of types cannot be caught."""
    if isinstance(error, Failure):
        error.line = error.line or line
        return error
    failure, name = Failure(Status.VALUE, line), type(error).__name__
    failure.note = f"{name}: {error}"[:_LONGEST]
    if isinstance(error, RecursionError | MemoryError):
        failure.status = Status.MEMORY
        failure.note = "the recursion is too deep" * isinstance(error, RecursionError)
    elif isinstance(error, NotImplementedError):
        failure.note = f"Glasswork cannot do {str(error) or 'this'} as Python does"
    elif isinstance(error, TypeError | AttributeError):
        failure.status = Status.UNASSIGNED if "None" in str(error) else Status.VALUE
        failure.note += "; in Glasswork, no try catches this"
    else:
        failure.exception = next(kind for kind in CAUGHT if isinstance(error, kind))
        failure.status = CAUGHT[failure.exception]
        failure.note *= failure.status is Status.VALUE  # The others' own words say it all.
    return failure
