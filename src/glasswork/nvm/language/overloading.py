"""Matching a call with the function that takes its arguments."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from glasswork.nvm.language import types
from glasswork.nvm.language.instructions import Call, Constant, Operand
from glasswork.nvm.language.syntax import constant
from glasswork.nvm.language.types import Clash, Type, describe

_SEQUENCES = types.ListType | types.TupleType | types.RowType | types.SetType
_TAKES: dict[str, Callable[[Type], bool]] = {
    "Any": lambda kind: kind is not types.NOTHING,
    "bool": lambda kind: kind is types.TRUTH,
    "int": lambda kind: kind in types.NUMBERS,
    "Whole": lambda kind: kind is types.INT,
    "Symbol": lambda kind: kind is types.SYMBOL,
    "str": lambda kind: kind is types.TEXT,
    "Nothing": lambda kind: kind is types.NOTHING,
    "Known": lambda kind: kind in types.NUMBERS,
    "Bound": lambda kind: types.present(kind) in (None, *types.NUMBERS),
    "Optional": lambda kind: isinstance(kind, types.OptionalType),
    "Present": lambda kind: not isinstance(kind, types.OptionalType),
    "Sized": lambda kind: kind is types.TEXT or isinstance(kind, _SEQUENCES),
    "Row": lambda kind: isinstance(kind, types.TupleType | types.RowType),
    "set": lambda kind: isinstance(kind, types.SetType),
    "list": lambda kind: isinstance(kind, types.ListType),
    "dict": lambda kind: isinstance(kind, types.DictType),
    "tuple": lambda kind: isinstance(kind, types.TupleType),
    "Atoms": lambda kind: isinstance(kind, types.ListType) and kind.item in types.ATOMS,
    "Empty": lambda kind: kind == types.TupleType(()),
}
"""What each annotation of a built-in function's parameter admits."""
_VERBS = {
    "[]": "indexing",
    "[:]": "slicing",
    "[]=": "assigning an item",
    "[:]=": "assigning a slice",
    "del[:]": "del",
    "unordered": "a loop",
    "numeral": "this format",
    "==": "comparing",
    "compare": "comparing",
    "bool": "a condition",
    "for": "a loop",
    "number": "counting",
    "unpack": "unpacking",
    "write": "a program's result",
    "item": "a program's result",
}


def is_primitive(function: ast.FunctionDef) -> bool:
    """Whether the compiler carries a function out itself."""
    return any(getattr(each, "id", "") == "primitive" for each in function.decorator_list)


def bind(function: ast.FunctionDef, call: Call) -> list[Operand]:
    """A call's operands in the order of the parameters, with the defaults filled in."""
    if function.args.vararg:
        return list(call.operands)
    if not call.keywords and len(call.operands) == len(function.args.args):
        return list(call.operands)
    names, count = [arg.arg for arg in function.args.args], len(call.operands) - len(call.keywords)
    named = [*names[:count], *call.keywords]
    if count > len(names) or len({*named}) < len(named) or not {*named} <= {*names}:
        raise Clash(f"{function.name} takes ({', '.join(names)}), and not these arguments")
    bound = _defaults(function) | dict(zip(named, call.operands, strict=True))
    if missing := [name for name in names if name not in bound]:
        raise Clash(f"{function.name} needs a value for {missing[0]}")
    return [bound[name] for name in names]


class Choice(NamedTuple):
    """A function, its operands in order, and the places of those that must not be None."""

    function: ast.FunctionDef
    operands: list[Operand]
    required: tuple[int, ...] = ()


def choose(
    functions: Sequence[ast.FunctionDef], call: Call, type_of: Callable[[Operand], Type]
) -> Choice:
    """The first function whose annotations admit the operands of a call, None aside."""
    for function in functions:
        try:
            operands = bind(function, call)
        except Clash:
            continue
        required = []
        for place, (arg, operand) in enumerate(zip(function.args.args, operands, strict=True)):
            annotation, kind = getattr(arg.annotation, "id", "Any"), type_of(operand)
            if annotation == "Known" and not isinstance(operand, Constant):
                break
            if not _TAKES[annotation](kind):
                if kind != types.NONE and not _TAKES[annotation](types.present(kind)):
                    break
                required.append(place)
        else:
            return Choice(function, operands, tuple(required))
    given = [*map(type_of, call.operands)]
    if call.name == "for" and isinstance(types.present(given[0]), types.SetType):
        raise Clash("the order of a set is not defined; put it in sorted(...) first")
    what = _VERBS.get(call.name, call.name.lstrip(".").removesuffix(" by"))
    listed = " and ".join(map(describe, given)) or "nothing"
    raise Clash(f"{what} cannot take {listed}{types.advice(*given)}")


def _defaults(function: ast.FunctionDef) -> dict[str, Operand]:
    pairs = zip(reversed(function.args.args), reversed(function.args.defaults), strict=False)
    return {arg.arg: Constant(constant(node, {})) for arg, node in pairs}
