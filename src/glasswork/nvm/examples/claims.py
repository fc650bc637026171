"""What a Python file's asserts and doctests claim about calls. The file is never run."""

import ast
import doctest
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from glasswork.core.errors import InputError, check_limit

_TRUE, _FALSE, _NONE = map(ast.Constant, (True, False, None))
_EQUAL = {f"assert{kind}Equal" for kind in ("", "List", "Tuple", "Dict", "MultiLine")} | {
    "assertIs"
}
_TRUTHS = {"assertTrue": _TRUE, "assertFalse": _FALSE}
_MOST_NODES = 2_000_000
Known = Mapping[str, ast.expr]
"""What some variables were last assigned."""


class Claim(NamedTuple):
    """A line that says what a call gives. `call` is None if the line says something else.

    A `loose` claim says only whether the result counts as true.
    """

    line: int
    call: ast.Call | None = None
    result: ast.expr = _NONE
    loose: bool = False

    @property
    def name(self) -> str:
        """That of the function that is called."""
        return _name(self.call) if self.call else ""


def parsed(text: str, path: str, lines_before: int = 0) -> ast.Module:
    """The tree of some Python that starts after so many lines of a file."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of odd escapes.
            return ast.parse(text)
    except SyntaxError as error:
        line = lines_before + (error.lineno or 1)
        raise InputError(f"{path}, line {line}: this is not valid Python ({error.msg})") from None
    except (RecursionError, MemoryError, ValueError):
        raise InputError(f"{path}: this Python is nested too deeply, or is not text") from None


def claims(block: Sequence[ast.AST], path: str, given: Known) -> Iterator[Claim]:
    """Those of some statements. A variable is known until anything but a claim mentions it."""
    known = dict(given)
    for node in block:
        match node:
            case ast.Assert(test):
                yield from _asserted(node.lineno, test, known)
                continue
            case ast.Expr(ast.Call(ast.Attribute(attr=method), arguments)) if (
                method[:6] == "assert"
            ):
                yield _method(node.lineno, method, arguments, known)
                continue
            case ast.Assign([ast.Name(name)], value) if _is_value(value):
                resolved = _resolved(value, known)
                _forget(known, node)
                known[name] = resolved
                continue
            case ast.Expr(ast.Constant(str(docstring))):
                yield from _doctests(docstring, node.lineno, path)
            case ast.FunctionDef(body=body, decorator_list=decorators):
                rows = _parameters(decorators)
                size = len(rows) * sum(1 for each in body for _ in ast.walk(each))
                check_limit(f"{path}, line {node.lineno}: the size of a test", size, _MOST_NODES)
                for row in rows:
                    yield from claims(body, path, row)
            case ast.stmt() | ast.excepthandler() | ast.match_case():
                for field in ("body", "handlers", "cases", "orelse", "finalbody"):
                    yield from claims(getattr(node, field, ()), path, {})
        _forget(known, node)


def _forget(known: dict[str, ast.expr], node: ast.AST) -> None:
    """Drop the variables that a statement mentions, since it may change them."""
    for each in ast.walk(node) if known else ():
        known.pop(getattr(each, "id", ""), None)


def _is_value(node: ast.expr) -> bool:
    """Whether it is written out, or is a plain function's result on names and such values."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        arguments = [*node.args, *(each.value for each in node.keywords)]
        return all(isinstance(each, ast.Name) or _is_written(each) for each in arguments)
    return _is_written(node)


def _is_written(node: ast.expr) -> bool:
    return not any(isinstance(each, ast.Name) for each in ast.walk(node))


def _resolved(node: ast.expr, known: Known) -> ast.expr:
    """A variable's value, or a call with its arguments' values."""
    if isinstance(node, ast.Call):
        keywords = [ast.keyword(each.arg, _value(each.value, known)) for each in node.keywords]
        return ast.Call(node.func, [_value(each, known) for each in node.args], keywords)
    return _value(node, known)


def _value(node: ast.expr, known: Known) -> ast.expr:
    return known.get(node.id, node) if isinstance(node, ast.Name) else node


def _parameters(decorators: Sequence[ast.expr]) -> list[Known]:
    """The rows of pytest's `parametrize`, or else one row with no variables."""
    match decorators:
        case [ast.Call(_, [ast.Constant(str(text)), ast.List(rows)]) as mark] if (
            _name(mark) == "parametrize"
        ):
            names = text.replace(",", " ").split()
            values = (getattr(row, "elts", []) if names[1:] else [row] for row in rows)
            return [dict(zip(names, each, strict=False)) for each in values]
    return [{}]


def _doctests(docstring: str, first_line: int, path: str) -> Iterator[Claim]:
    try:
        examples = doctest.DocTestParser().get_examples(docstring)
    except ValueError as error:
        raise InputError(f"{path}, line {first_line}: a doctest is malformed ({error})") from None
    for example in examples:
        line, shown = first_line + example.lineno, example.want.strip()
        if example.options.get(doctest.SKIP) or example.exc_msg:  # An exception is no result.
            continue
        match parsed(example.source, path, line - 1).body:
            case [ast.Assert(test)]:
                yield from _asserted(line, test, {})
            case [ast.Expr(ast.Compare() as test)] if shown in ("", "True"):
                yield from _asserted(line, test, {})
            case [ast.Expr(ast.Call(ast.Name("print")))]:  # It shows 7 and "7" alike.
                yield Claim(line)
            case [ast.Expr(call)]:
                match parsed(shown or "None", path, line).body:
                    case [ast.Expr(result)]:
                        yield _equal(line, call, result, {})
                    case _:
                        yield Claim(line)


def _method(line: int, method: str, arguments: Sequence[ast.expr], known: Known) -> Claim:
    """One of `unittest`'s."""
    if method in _EQUAL and len(arguments) > 1:
        return _equal(line, arguments[0], arguments[1], known)
    if method in _TRUTHS and arguments:
        return _equal(line, arguments[0], _TRUTHS[method], known)._replace(loose=True)
    if method == "assertIsNone" and arguments:
        return _equal(line, arguments[0], _NONE, known)
    return Claim(line)


def _asserted(line: int, test: ast.expr, known: Known) -> Iterator[Claim]:
    match test:
        case ast.BoolOp(ast.And(), tests):
            yield from (claim for each in tests for claim in _asserted(line, each, known))
        case ast.Compare(left, [ast.Eq() | ast.Is()], [right]):
            yield _equal(line, left, right, known)
        case ast.UnaryOp(ast.Not(), call):
            yield _equal(line, call, _FALSE, known)._replace(loose=True)
        case _:
            yield _equal(line, test, _TRUE, known)._replace(loose=True)


def _equal(line: int, left: ast.expr, right: ast.expr, known: Known) -> Claim:
    """A call inside another, as in `len(f(1))`, makes no example of either."""
    left, right = _resolved(left, known), _resolved(right, known)
    for call, result in ((left, right), (right, left)):
        if isinstance(call, ast.Call) and _name(call):
            nested = any(isinstance(each, ast.Call) for each in call.args)
            return Claim(line) if nested else Claim(line, call, result)
    return Claim(line)


def _name(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")
