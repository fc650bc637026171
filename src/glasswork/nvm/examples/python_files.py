"""Examples in a Python file of asserts or doctests. The file is parsed, and never run."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from glasswork.core.errors import InputError, check_limit, quote
from glasswork.core.files import read_text
from glasswork.core.reading import Reading, brief
from glasswork.nvm.examples.cells import Sheet
from glasswork.nvm.examples.claims import Claim, claims, parsed

MAX_BYTES = 2**21
_FORM = "write it as assert f(1, 2) == 3, with literal values"


def python_sheet(path: str, chosen: str | None, outputs: bool) -> Sheet:
    """The calls of the `chosen` function, or of the only one that the file makes claims about."""
    tree = parsed(read_text(path, MAX_BYTES), path)
    try:
        found = [*claims(tree.body, path, {})]
    except RecursionError:
        raise InputError(f"{path}: this Python is nested too deeply") from None
    called = [*dict.fromkeys(claim.name for claim in found if claim.call)]
    if not found:
        raise InputError(f"{path}: there are no asserts or doctests; {_FORM}")
    if chosen and chosen not in called:
        raise InputError(f"{path}: no example calls {quote(chosen)}, only {brief(called)}")
    if not chosen and len(called) > 1:
        raise InputError(f"{path}: the examples call {brief(called)}; choose with --output NAME")
    name = chosen or next(iter(called), "")
    kept, skipped = _usable(found, name)
    if skipped and not chosen:
        hint = f", or pass --output {name} to leave such lines out" * bool(kept)
        raise InputError(f"{path}, line {skipped[0]}: this is not an example; {_FORM}{hint}")
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef) and n.name == name)
    signature = next((function.args for function in functions), None)
    calls = [claim.call for claim in kept if claim.call]
    titles, places, rows = _titles(signature, calls), [f"line {each.line}" for each in kept], []
    for place, call, claim in zip(places, calls, kept, strict=True):
        nodes = [*_bound(call, titles, signature, f"{path}, {place}"), claim.result]
        rows.append([_value(node, f"{path}, {place}") for node in nodes])
    *inputs, results = map(list, zip(*rows, strict=True))
    left_out = [*(other for other in called if other != name), *(f"line {k}" for k in skipped)]
    reading = Reading(path, len(kept), [f"calls of {name}, not run"], left_out=left_out)
    wanted = results if outputs else None
    return Sheet(places, inputs, wanted, tuple(titles), reading, True, name, _defaults(signature))


def _usable(found: Sequence[Claim], name: str) -> tuple[list[Claim], list[int]]:
    """The claims about a function, and the lines that are examples of none.

    That a result counts as true is an example only if the other results are truth values.
    """
    exact = (each.result for each in found if each.name == name and not each.loose)
    truths = all(isinstance(getattr(each, "value", None), bool) for each in exact)
    vague = [not each.call or (each.name == name and each.loose and not truths) for each in found]
    kept = [each for each, skip in zip(found, vague, strict=True) if each.name == name and not skip]
    return kept, [each.line for each, skip in zip(found, vague, strict=True) if skip]


def _defaults(signature: ast.arguments | None) -> tuple[str, ...]:
    """Those of the last parameters, as literals."""
    with suppress(ValueError, TypeError):
        if signature and not (signature.vararg or signature.kwonlyargs):
            return tuple(repr(ast.literal_eval(each)) for each in signature.defaults)
    return ()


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
