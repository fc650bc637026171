"""The types of the entry's parameters: from its annotations, or else from a call's arguments."""

import ast
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import reduce
from inspect import Parameter, Signature
from typing import Any

from glasswork.core.errors import InputError, quote
from glasswork.nvm.language import types
from glasswork.nvm.language.lattice import Lattice
from glasswork.nvm.language.scopes import defaults, positional
from glasswork.nvm.language.types import (
    DictType,
    ListType,
    OptionalType,
    RowType,
    SetType,
    TupleType,
    Type,
)

_SCALARS: dict[str, Type] = {
    "int": types.INT,
    "bool": types.TRUTH,
    "str": types.TEXT,
    "none": types.NONE,
}
_SCALARS |= {"float": types.FLOAT, "decimal": types.DECIMAL}
_CONTAINERS = (list, tuple, set)
_MISSPELT = {"true": "True", "false": "False", "null": "None"}
_NO_LITERAL = (SyntaxError, ArithmeticError, ValueError, TypeError, RecursionError, MemoryError)


def annotated(node: ast.expr | None) -> Type:
    """The type that an annotation names. Where it says nothing, that part is None."""
    if isinstance(node, ast.BinOp):
        return _either([node.left, node.right])
    inner = node.slice if isinstance(node, ast.Subscript) else None
    name = ast.unparse(getattr(node, "value", node) if inner else node).lower() if node else ""
    name = name.rpartition(".")[2]
    parts = inner.elts if isinstance(inner, ast.Tuple) else [inner] if inner else []
    first, second, *_ = *map(annotated, parts), None, None
    match name:
        case "list" | "sequence" | "iterable":
            return ListType(first if inner and ast.unparse(inner) != "Any" else types.SYMBOL)
        case "set":
            return SetType(ListType(first))
        case "dict":
            return DictType(ListType(first), ListType(second))
        case "tuple" if inner and ast.unparse(inner)[-4:] != "...)":
            return TupleType(tuple(map(annotated, parts)))
        case "tuple":
            return RowType(ListType(first))
        case "optional" | "union":
            return _either([*parts, *[ast.Constant(None)] * (name == "optional")])
    return _SCALARS.get(name)


def _either(nodes: Sequence[ast.expr]) -> Type:
    kinds = [*map(annotated, nodes)]
    try:
        return None if None in kinds else reduce(Lattice(general=True).join, kinds, None)
    except types.Clash:
        return None


def is_complete(kind: Type) -> bool:
    """Whether an annotation's type leaves nothing open."""
    return kind is not None and (kind == types.NONE or all(map(is_complete, types.parts(kind))))


def fits(value: Any, kind: Type, loosely: bool = False) -> bool:
    """Whether a value has a type. `loosely` is as Python's annotations mean it."""
    match kind:
        case None | types.SYMBOL:
            return loosely
        case OptionalType(present=present):
            return value is None or (present is not None and fits(value, present, loosely))
        case ListType() | RowType() | SetType():
            [item], container = types.parts(kind), {ListType: list, RowType: tuple, SetType: set}
            return type(value) is container[type(kind)] and all(
                fits(each, item, loosely) for each in value
            )
        case types.UnionType(members=members):
            return any(fits(value, member, loosely) for member in members)
        case TupleType(items=items):
            same = type(value) is tuple and len(value) == len(items)
            return same and all(map(fits, value, items, [loosely] * len(items)))
        case DictType(keys=keys, values=values):
            return (
                type(value) is dict
                and fits([*value], keys, loosely)
                and fits([*value.values()], values, loosely)
            )
    exact = types.SCALARS.get(type(value))
    narrower = {types.INT: [types.TRUTH], types.FLOAT: types.NUMBERS}
    return exact == kind or (loosely and exact in narrower.get(kind, ()))


def plain(value: Any, seen: list[int] | None = None, depth: int = 0) -> Any:
    """A copy of an argument, in Python's own types. `seen` gets the id of each changeable part."""
    if depth > types.MAX_DEPTH:
        raise InputError(f"an argument is nested more than {types.MAX_DEPTH} deep")
    if hasattr(value, "tolist"):
        value = value.tolist()  # NumPy's numbers and arrays.
    elif seen is not None and isinstance(value, list | set | dict):
        seen.append(id(value))
    if type(value) in types.SCALARS:
        return value
    if type(value) is dict:
        return dict(plain(entry, seen, depth) for entry in value.items())
    for container in _CONTAINERS:
        if isinstance(value, container):
            return container(plain(each, seen, depth + 1) for each in value)
    raise InputError(f"{quote(value)} is no number, text, None, list, tuple, set or plain dict")


def python_signature(function: ast.FunctionDef) -> Signature:
    """The parameters, with their annotations as text, and their defaults."""
    given, known = function.args, defaults(function)

    def parameter(each: ast.arg) -> Parameter:
        kind: Any = (
            Parameter.KEYWORD_ONLY if each in given.kwonlyargs else Parameter.POSITIONAL_OR_KEYWORD
        )
        return Parameter(
            each.arg,
            Parameter.VAR_POSITIONAL if each is given.vararg else kind,
            default=known.get(each.arg, Parameter.empty),
            annotation=ast.unparse(each.annotation) if each.annotation else Parameter.empty,
        )

    return Signature([*map(parameter, given.args)])


def declared(function: ast.FunctionDef) -> list[Type]:
    """The types that a function's annotations give its parameters."""
    given = function.args
    kinds = ((each, annotated(each.annotation)) for each in given.args)
    return [RowType(ListType(kind)) if each is given.vararg else kind for each, kind in kinds]


def check_arguments(function: ast.FunctionDef, arguments: Sequence[Any]) -> None:
    """Refuse arguments that the annotations do not admit.

    A tuple may stand for a list. It stays a tuple, as in CPython, and gets a network of its own.
    """
    check_count(function, len(arguments))
    for parameter, kind, value in zip(
        function.args.args, declared(function), arguments, strict=True
    ):
        if fits(value, kind, True) or (type(value) is tuple and fits([*value], kind, True)):
            continue
        wanted = ast.unparse(parameter.annotation or ast.Name(""))
        is_default = value is defaults(function).get(parameter.arg, ...)
        if not is_default and not re.search("Sequence|Iterable", wanted):
            raise InputError(f"{parameter.arg} takes {wanted}, and {quote(value)} is not that")


def check_count(function: ast.FunctionDef, given: int) -> None:
    """Refuse a wrong number of arguments."""
    if given != (count := len(function.args.args)):
        names = ", ".join(parameter.arg for parameter in function.args.args)
        raise InputError(
            f"the program takes {count} value{'s' * (count > 1)} ({names}), not {given}"
        )


def from_literals(function: ast.FunctionDef, texts: Sequence[str]) -> list[Any]:
    """Arguments as typed on a command line: Python literals, but a `str` needs no quotes.

    The last ones may be given by keyword, as in `k=3`.
    """
    given, count = function.args, len(positional(function))
    kinds = dict(zip((each.arg for each in given.args), declared(function), strict=True))
    first = next((k for k, text in enumerate(texts) if _keyword(function, text)), len(texts))
    written = dict(zip(kinds, texts[: min(first, count)], strict=False))
    for text in texts[first:]:
        if not (name := _keyword(function, text)) or name in written:
            raise InputError(
                f"{quote(text)} follows a keyword, or gives a parameter a second value"
            )
        written[name] = text.partition("=")[2]
    rest = tuple(_literal(text, None) for text in texts[count:first])
    known = defaults(function) | ({given.vararg.arg: rest} if given.vararg else {})
    known |= {name: _literal(text, kinds[name]) for name, text in written.items()}
    if rest and not given.vararg:
        check_count(function, len(texts))
        raise InputError(f"the program takes at most {count} values by position")
    if missing := [name for name in kinds if name not in known]:
        check_count(function, len(texts))
        raise InputError(f"the program needs a value for {missing[0]}")
    return [known[name] for name in kinds]


def is_spelled_out(function: ast.FunctionDef, text: str) -> bool:
    """Whether a word on a command line is a keyword, or a Python literal in brackets or quotes."""
    try:
        literal = text[:1] in [*"['\""] and isinstance(ast.literal_eval(text), list | str)
    except _NO_LITERAL:
        return False
    return literal or bool(_keyword(function, text))


def _keyword(function: ast.FunctionDef, text: str) -> str | None:
    """The parameter that a word such as `k=3` names."""
    named = (each.arg for each in function.args.args if each is not function.args.vararg)
    return next((name for name in named if text.startswith(f"{name}=")), None)


def _literal(text: str, kind: Type) -> Any:
    try:
        if kind == types.DECIMAL:
            return Decimal(text)
        if kind == types.FLOAT and text in ("inf", "-inf", "nan"):
            return float(text)
        value = ast.literal_eval(text.strip())
    except _NO_LITERAL:
        if types.present(kind) is not types.TEXT and text in _MISSPELT:
            raise InputError(
                f"write {_MISSPELT[text]}, or {text!r} in quotes for the text"
            ) from None
        if types.present(kind) is types.TEXT or (kind is None and text[:1] not in [*"[({"]):
            return text
        raise InputError(f"{quote(text)} is not a Python literal, such as [1, 2]") from None
    return text if types.present(kind) is types.TEXT and not fits(value, kind) else value
