"""The parts of an f-string."""

import ast
import re
from collections.abc import Callable

from glasswork.nvm.language.flattening.writer import Writer
from glasswork.nvm.language.instructions import Constant, Operand

_COMPUTED = "\0"  # Stands for a width or a precision in braces of its own.
_FORMAT = re.compile(
    r"(?:(?P<fill>[^\0])?(?P<side>[<>^]))?(?P<plus>\+?)(?P<zero>0?)"
    r"(?P<width>[1-9][0-9]{0,3}|\0)?(?P<comma>,?)"
    r"(?P<kind>[sdboxX]?|(?:\.(?P<places>[0-9]{1,2}|\0))?[feg%])"
)
_DIGITS = {"b": "01", "o": "01234567", "x": "0123456789abcdef", "X": "0123456789ABCDEF"}


def formatted(writer: Writer, value: Callable[[ast.expr], Operand], part: ast.expr) -> Operand:
    """Write the code for one part's text. `value` does so for an expression."""
    if not isinstance(part, ast.FormattedValue):
        return value(part)
    pieces = getattr(part.format_spec, "values", [])
    written = "".join(str(p.value) if isinstance(p, ast.Constant) else _COMPUTED for p in pieces)
    computed = [piece for piece in pieces if not isinstance(piece, ast.Constant)]
    form = _FORMAT.fullmatch(written)
    if (
        not form
        or part.conversion not in (-1, ord("s"), ord("r"))
        or len(computed) != [form["width"], form["places"]].count(_COMPUTED)
        or any(piece.format_spec or piece.conversion != -1 for piece in computed)
        or (form["zero"] and (form["side"] or form["comma"]))
        or (form["comma"] and form["kind"] in _DIGITS)
    ):
        raise writer.refusal(
            "a format is such as {x}, {n:02d}, {n:,}, {n:b}, {x:.2f} or {s:>{width}}"
        )
    shown = value(part.value)
    sizes = [writer.apply("width", value(piece.value)) for piece in computed]
    if not written or part.conversion != -1:
        shown = writer.apply("repr" if part.conversion == ord("r") else "str", shown)
    if not written:
        return shown
    width = sizes[0] if form["width"] == _COMPUTED else Constant(int(form["width"] or 0))
    side = form["zero"] or form["side"] or ""
    if form["kind"] == "s":
        shown = writer.apply("+", Constant(""), shown)
    if form["kind"] not in ("", "s") or form["plus"] or form["comma"]:
        if form["kind"] in _DIGITS:
            shown = writer.apply("numeral", shown, Constant(_DIGITS[form["kind"]]))
        elif form["kind"] not in ("", "d"):
            places = form["places"] or "-1"
            count = sizes[-1] if places == _COMPUTED else Constant(int(places))
            shown = writer.apply(f"numeral {form['kind'][-1]}", shown, count)
        else:
            shown = writer.apply(f"numeral{' d' * (form['kind'] == 'd')}", shown)
        shown = writer.apply("grouped", shown) if form["comma"] else shown
        shown = writer.apply("signed", shown) if form["plus"] else shown
        side = "=" if form["zero"] else side or ">"
    if not form["width"] and form["kind"]:
        return shown
    return writer.apply("format", shown, Constant(side), width, Constant(form["fill"] or " "))
