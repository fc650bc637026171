"""Statements and functions, as closures."""

import ast
import pickle
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from glasswork.nvm.language.evaluator.expressions import Expression, Expressions, Frame
from glasswork.nvm.language.failures import BY_NAME, RAISED, Failure, Status
from glasswork.nvm.language.flattening.statements import is_docstring
from glasswork.nvm.language.scopes import local_names
from glasswork.nvm.language.syntax import Definition, constant

Statement = Callable[[Frame], int | None]
Watcher = Callable[[int, str, Frame], None]
"""Is told the line, the function and its variables, before each of the program's own lines."""

_BREAK, _CONTINUE, _RETURN = 1, 2, 3
_RESULT = "#result"
_CAUGHT: tuple[type[Exception], ...] = (*RAISED, AttributeError)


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
        values = self._constants.items()
        changeable = {n: v for n, v in values if n in own and not isinstance(v, int | str)}
        self._fresh = changeable and pickle.dumps(changeable)  # It is far faster than deepcopy.
        for name, each in module.items():
            if each.function:
                self._name, self._names = name, {n: n for n in local_names(each.function)}
                self._functions[name] = self._function(each.function)

    def run(self, name: str, arguments: Sequence[Any], steps: int, cells: int) -> Any:
        """Call a function, with a budget of steps and of cells of memory."""
        if self._fresh:  # The last run may have changed them.
            self._constants.update(pickle.loads(self._fresh))
        self._budget.steps, self._budget.cells = steps, cells
        result = self._functions[name](*arguments)
        self._budget.inspect(result)
        return result

    def _function(self, node: ast.FunctionDef) -> Callable[..., Any]:
        names, body, budget = [a.arg for a in node.args.args], self._block(node.body), self._budget
        pairs = zip(reversed(names), reversed(node.args.defaults), strict=False)
        defaults = {name: constant(default, {}) for name, default in pairs}

        def call(*arguments: Any, **keywords: Any) -> Any:
            frame = {**defaults, **dict(zip(names, arguments, strict=False)), **keywords}
            budget.step()
            body(frame)
            return frame.get(_RESULT)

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
            except Failure as failure:
                failure.line = failure.line or line
                raise
            except RecursionError:
                raise Failure(Status.MEMORY, line) from None
            except _CAUGHT as error:
                if isinstance(error, TypeError | AttributeError) and "None" in str(error):
                    raise Failure(Status.UNASSIGNED, line) from None
                raise Failure(RAISED.get(type(error), Status.VALUE), line) from None
            return None

        return block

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
                holds, fail = self._expression(test), _failing(AssertionError, message)
                return lambda frame: None if holds(frame) else fail(frame)
            case ast.Raise(exc=ast.Call(func=ast.Name(id=name), args=arguments)):
                return _failing(BY_NAME[name], *arguments[:1])
            case ast.Raise(exc=ast.Name(id=name)):
                return _failing(BY_NAME[name])
        return lambda _: None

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

    def _loop(self, node: ast.While | ast.For) -> Statement:
        body, otherwise, step = self._block(node.body), self._block(node.orelse), self._budget.step
        if isinstance(node, ast.For):
            items, setter = self._expression(node.iter), self._setter(node.target)
        else:
            holds = self._watched(node, self._expression(node.test), loop=True)
            items = lambda frame: iter(lambda: bool(holds(frame)), False)  # noqa: E731
            setter = lambda frame, item: None  # noqa: E731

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


def _failing(kind: type[Exception], message: ast.expr | None = None) -> Statement:
    def fail(_: Frame) -> None:
        detail = message.value if isinstance(message, ast.Constant) else ""
        raise Failure(RAISED[kind], detail=str(detail))

    return fail
