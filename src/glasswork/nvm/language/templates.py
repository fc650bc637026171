"""`"...".format(...)` and `"..." % ...`, as f-strings."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from string import Formatter

from glasswork.nvm.language.failures import Refusal
from glasswork.nvm.language.names import Formatted, built_in

_PERCENT = re.compile(
    r"%(?:(?P<flag>[-0]?)(?P<plus>\+?)(?P<width>[1-9][0-9]*|)"
    r"(?P<kind>[disrxXo]|(?:\.[0-9]+)?[feg])|(?P<other>.?))"
)
_Field = tuple[str, int | None, str, str | None]  # Text, and then an argument's place and format.


def braces(text: str, call: ast.Call) -> ast.expr:
    """`text.format(...)`"""
    return _joined(_braces(text, call), [*call.args, *(k.value for k in call.keywords)], call)


def percents(text: str, node: ast.BinOp) -> ast.expr:
    """`text % ...`, where %d takes the whole part of any number, and %f makes it a float."""
    given = node.right
    values = given.elts if isinstance(given, ast.Tuple) else [given]
    fields = _percents(text, len(values), node.lineno)
    for _, place, form, _ in (field for field in fields if field[1] is not None):
        assert place is not None
        if form[-1] == "d":
            values[place] = built_in("math.trunc", values[place])
        elif form[-1] in "feg":
            values[place] = built_in("real", values[place])
        elif not isinstance(given, ast.Tuple):
            values[place] = built_in("one value", given)
    return _joined(fields, values, node)


def formatted(value: ast.expr, form: str) -> ast.expr:
    """`format(value, form)`"""
    return _joined([("", 0, form, None)], [value], value)


def _braces(text: str, call: ast.Call) -> list[_Field]:
    places = {str(k): k for k in range(len(call.args))}
    places |= {str(each.arg): k for k, each in enumerate(call.keywords, len(call.args))}
    automatic = iter(range(len(call.args)))
    with suppress(ValueError, KeyError, StopIteration):
        fields = list(Formatter().parse(text))
        names = {name for _, name, _, _ in fields if name is not None}
        if "" not in names or not any(map(str.isdigit, names)):
            return [
                (
                    before,
                    None if name is None else places[name] if name else next(automatic),
                    form or "",
                    how,
                )
                for before, name, form, how in fields
            ]
    raise Refusal(call.lineno, "the braces do not match the arguments of format")


def _percents(text: str, count: int, line: int) -> list[_Field]:
    def fields() -> Iterator[_Field]:
        end, places = 0, iter(range(count + len(text)))
        for found in _PERCENT.finditer(text):
            before, end = text[end : found.start()], found.end()
            if found["other"] == "%":
                yield f"{before}%", None, "", None
            elif found["kind"]:
                kind = {"i": "d", "r": "s"}.get(found["kind"], found["kind"])
                is_text = kind == "s"
                side = {"-": "<", "0": ">" if is_text else "0"}.get(found["flag"], ">")
                form = ("" if side == "0" else side) + found["plus"] * (not is_text)
                form += "0" * (side == "0") + found["width"] + kind
                yield before, next(places), form, found["kind"] if is_text else None
            else:
                raise Refusal(line, "% takes forms such as %s, %02d and %.2f")
        yield text[end:], None, "", None
        if next(places, count) != count:
            raise Refusal(line, "the values do not match the % signs")

    return list(fields())


def _joined(fields: Sequence[_Field], values: Sequence[ast.expr], at: ast.expr) -> ast.expr:
    """An f-string, which must evaluate the values in their own order."""
    used = [place for _, place, _, _ in fields if place is not None]
    plain = all(isinstance(value, ast.Name | ast.Constant) for value in values)
    if used != list(range(len(values))) and not plain:
        raise Refusal(at.lineno, "format takes each computed value once, in order; name them first")
    parts: list[ast.expr] = []
    for before, place, form, conversion in fields:
        parts += [ast.Constant(before)] * bool(before)
        if place is not None:
            value = deepcopy(values[place]) if plain else values[place]
            spec = ast.JoinedStr([ast.Constant(form)]) if form else None
            parts.append(ast.FormattedValue(value, ord(conversion) if conversion else -1, spec))
    return ast.JoinedStr(parts) if plain or len(values) < 2 else Formatted(parts)
