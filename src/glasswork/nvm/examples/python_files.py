"""Examples in a Python file of asserts or doctests. The file is parsed, and never run."""

import ast
import doctest
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.files import read_text
from glasswork.core.reading import Reading, brief
from glasswork.nvm.examples.cells import Sheet

MAX_BYTES = 2**21
_FORM = "write it as assert f(1, 2) == 3, with literal values"
_METHODS = {"assertTrue": ast.Constant(True), "assertFalse": ast.Constant(False)}


class _Claim(NamedTuple):
    """A line that says what a call gives. `call` is None if the line says something else."""

    line: int
    call: ast.Call | None
    result: ast.expr


def python_sheet(path: str, chosen: str | None, outputs: bool) -> Sheet:
    """The calls of the `chosen` function, or of the only one that the file makes claims about."""
    tree = _parsed(read_text(path, MAX_BYTES), path, 0)
    claims = sorted(_claims(tree, path), key=lambda claim: claim.line)
    called = [*dict.fromkeys(_name(claim.call) for claim in claims if claim.call)]
    if not claims:
        raise InputError(f"{path}: there are no asserts or doctests; {_FORM}")
    if chosen and chosen not in called:
        raise InputError(f"{path}: no example calls {quote(chosen)}, only {brief(called)}")
    for claim in claims:
        if not claim.call and not chosen:
            raise InputError(f"{path}, line {claim.line}: this is not an example; {_FORM}")
    if not chosen and len(called) > 1:
        raise InputError(f"{path}: the examples call {brief(called)}; choose with --output NAME")
    name = chosen or called[0]
    kept = [(line, call, result) for line, call, result in claims if call and _name(call) == name]
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef) and n.name == name)
    signature = next((function.args for function in functions), None)
    titles = _titles(signature, [call for _, call, _ in kept])
    places, rows = [f"line {line}" for line, _, _ in kept], []
    for place, (_, call, result) in zip(places, kept, strict=True):
        nodes = [*_bound(call, titles, signature, f"{path}, {place}"), result]
        rows.append([_value(node, f"{path}, {place}") for node in nodes])
    *inputs, results = map(list, zip(*rows, strict=True))
    left_out = [other for other in called if other != name]
    reading = Reading(path, len(kept), [f"calls of {name}, not run"], left_out=left_out)
    wanted = results if outputs else None
    return Sheet(places, inputs, wanted, tuple(titles), reading, typed=True, function=name)


def _parsed(text: str, path: str, lines_before: int) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of odd escapes.
            return ast.parse(text)
    except SyntaxError as error:
        line = lines_before + (error.lineno or 1)
        raise InputError(f"{path}, line {line}: this is not valid Python ({error.msg})") from None
    except (RecursionError, MemoryError, ValueError):
        raise InputError(f"{path}: this Python is nested too deeply, or is not text") from None


def _claims(tree: ast.Module, path: str) -> Iterator[_Claim]:
    for node in ast.walk(tree):
        match node:
            case ast.Assert(test):
                yield _asserted(node.lineno, test)
            case ast.Call(ast.Attribute(attr="assertEqual"), [left, right, *_]):
                yield _equal(node.lineno, left, right)
            case ast.Call(ast.Attribute(attr=method), [call, *_]) if method in _METHODS:
                yield _equal(node.lineno, call, _METHODS[method])
            case ast.Expr(ast.Constant(str(docstring))):
                yield from _doctests(docstring, node.lineno, path)


def _doctests(docstring: str, first_line: int, path: str) -> Iterator[_Claim]:
    try:
        examples = doctest.DocTestParser().get_examples(docstring)
    except ValueError as error:
        raise InputError(f"{path}, line {first_line}: a doctest is malformed ({error})") from None
    for example in examples:
        line = first_line + example.lineno
        match _parsed(example.source, path, line - 1).body:
            case [ast.Assert(test)]:
                yield _asserted(line, test)
            case [ast.Expr(ast.Compare() as test)] if example.want.strip() in ("", "True"):
                yield _asserted(line, test)
            case [ast.Expr(call)] if example.exc_msg is None:  # An exception is no result.
                match _parsed(example.want.strip() or "None", path, line).body:
                    case [ast.Expr(result)]:
                        yield _equal(line, call, result)
                    case _:
                        yield _Claim(line, None, call)


def _asserted(line: int, test: ast.expr) -> _Claim:
    match test:
        case ast.Compare(left, [ast.Eq() | ast.Is()], [right]):
            return _equal(line, left, right)
        case ast.UnaryOp(ast.Not(), call):
            return _equal(line, call, ast.Constant(False))
    return _equal(line, test, ast.Constant(True))


def _equal(line: int, left: ast.expr, right: ast.expr) -> _Claim:
    for call, result in ((left, right), (right, left)):
        if isinstance(call, ast.Call) and _name(call):
            return _Claim(line, call, result)
    return _Claim(line, None, right)


def _name(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _titles(signature: ast.arguments | None, calls: Sequence[ast.Call]) -> list[str]:
    """The names in the function's definition, or else those in its calls, or else letters."""
    if signature and not signature.vararg:
        return [p.arg for p in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs)]
    call = min(calls, key=lambda each: len(each.args))
    named = [keyword.arg or "" for keyword in call.keywords]
    letters = "x" if len(call.args) == 1 and "x" not in named else "abcdefghijklmnopqrstuvwxyz"
    check_limit("the number of arguments", len(call.args), len(letters))
    return [*[letter for letter in letters if letter not in named][: len(call.args)], *named]


def _bound(
    call: ast.Call, titles: Sequence[str], signature: ast.arguments | None, where: str
) -> list[ast.expr]:
    """A call's argument for each parameter, with the definition's defaults."""
    given: dict[Any, Any] = dict(zip(titles, call.args, strict=False))
    given |= {keyword.arg: keyword.value for keyword in call.keywords}
    repeats = len(given) < len(call.args) + len(call.keywords)
    if signature:
        ordered = [*signature.posonlyargs, *signature.args][::-1]
        defaults = zip(ordered, signature.defaults[::-1], strict=False)
        keywords = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
        given = {p.arg: value for p, value in (*defaults, *keywords) if value} | given
    if repeats or given.keys() != set(titles) or not titles:
        wanted = f"the arguments {', '.join(titles)}" if titles else "at least one argument"
        raise InputError(f"{where}: every call must give {wanted}")
    return [given[title] for title in titles]


def _value(node: ast.expr, where: str) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"{where}: a value is not written out; {_FORM}") from None
