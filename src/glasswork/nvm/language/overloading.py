"""Matching a call with the function that takes its arguments."""

import ast
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from glasswork.nvm.language import types
from glasswork.nvm.language.instructions import Call, Constant, Operand
from glasswork.nvm.language.names import Classes, Function
from glasswork.nvm.language.scopes import defaults
from glasswork.nvm.language.types import Clash, Type, describe

_LOOKING = ("for", "unordered", "items", "unordered items", "len", "bool", "in")
_WATCHING = ("size", "same size", "keys", "same keys")
_INDEXED = (*_LOOKING, *_WATCHING, "[]")
_TABLE = (
    *(*_INDEXED, "[]=", "del", "==", "dict", ".get", ".keys", ".values", ".pop", ".clear"),
    *(".popitem", ".setdefault", ".update", "take in", "keys view", "values view", "items view"),
)
_QUEUE = (
    *(*_INDEXED, "[]=", "del", ".append", ".extend", ".index", ".count", ".remove", ".insert"),
    *(".clear", ".reverse"),
)
_INHERITED = {
    **dict.fromkeys(types.TABLES, _TABLE),
    **dict.fromkeys(("dict_keys", "dict_values", "dict_items"), (*_LOOKING, *_WATCHING)),
    "range": (*_INDEXED, ".index", ".count"),
    "deque": _QUEUE,
}
"""The operations that a record has from what it is stored as."""


def _is_record(name: str, kind: Type) -> bool:
    return isinstance(kind, types.RecordType) and kind.name == name


def _has_floats(kind: Type, depth: int = 0) -> bool:
    """A record that is not a float has its own way to compare."""
    if isinstance(kind, types.RecordType) or depth > types.MAX_DEPTH:
        return kind == types.FLOAT
    return any(_has_floats(part, depth + 1) for part in types.parts(kind))


_UNCLASSED = (types.NUMBER, types.SYMBOL, types.NOTHING)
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
    "Floats": _has_floats,
    "Sets": lambda kind: any(isinstance(item, types.SetType) for item in types.parts(kind)),
    "Real": lambda kind: kind in types.NUMBERS or kind == types.FLOAT,
    "Exact": lambda kind: kind in types.NUMBERS or kind == types.DECIMAL,
    "Fraction": lambda kind: kind in (types.FLOAT, types.DECIMAL),
    "Union": lambda kind: isinstance(kind, types.UnionType),
    "Single": lambda kind: [kind] == types.members(kind) and kind not in _UNCLASSED,
    "Ordered": lambda kind: (
        not isinstance(kind, types.SetType | types.UnionType | types.OptionalType)
    ),
    "Countable": lambda kind: kind in (None, *types.NUMBERS) or isinstance(kind, types.SetType),
    "Watched": lambda kind: _is_record("deque", kind) or _is_record("dict_values", kind),
    "Generator": lambda kind: isinstance(kind, types.GeneratorType),
    "Function": lambda kind: isinstance(kind, Function),
    "Classes": lambda kind: isinstance(kind, Classes),
    **{
        name: partial(_is_record, name)
        for name in ("float", "Decimal", *_INHERITED, "comparer", "ordered")
    },
    "Empty": lambda kind: kind == types.TupleType(()),
}
"""What each annotation of a built-in function's parameter admits."""
_VERBS = {
    "[]": "indexing",
    "[:]": "slicing",
    "[]=": "assigning an item",
    "[:]=": "assigning a slice",
    "del[:]": "del",
    **dict.fromkeys(("unordered", "items", "unordered items"), "a loop"),
    "negative": "-",
    "take in": "update",
    "==": "comparing",
    "compare": "comparing",
    "bool": "a condition",
    "for": "a loop",
    "part": "join",
    "unpack": "unpacking",
    "write": "a program's result",
    "item": "a program's result",
}


@cache
def is_primitive(function: ast.FunctionDef) -> bool:
    """Whether the compiler carries a function out itself."""
    return any(getattr(each, "id", "") == "primitive" for each in function.decorator_list)


def bind(function: ast.FunctionDef, call: Call) -> list[Operand]:
    """A call's operands in the order of the parameters, with the defaults filled in."""
    if function.args.vararg and is_primitive(function):
        return list(call.operands)
    if not call.keywords and len(call.operands) == len(function.args.args):
        return list(call.operands)
    names, count = [arg.arg for arg in function.args.args], len(call.operands) - len(call.keywords)
    named = [*names[:count], *call.keywords]
    if count > len(names) or len({*named}) < len(named) or not {*named} <= {*names}:
        raise Clash(f"{function.name} takes ({', '.join(names)}), and not these arguments")
    bound: dict[str, Operand] = {k: Constant(v) for k, v in defaults(function).items()}
    bound |= dict(zip(named, call.operands, strict=True))
    if missing := [name for name in names if name not in bound]:
        raise Clash(f"{function.name} needs a value for {missing[0]}")
    return [bound[name] for name in names]


class Choice(NamedTuple):
    """A function, its operands in order, and the places of those that must not be None.

    Those that are `inherited` are records, which it takes as what they are stored as.
    """

    function: ast.FunctionDef
    operands: Sequence[Operand]
    required: tuple[int, ...] = ()
    inherited: tuple[int, ...] = ()


def choose(
    functions: Sequence[ast.FunctionDef], call: Call, type_of: Callable[[Operand], Type]
) -> Choice | None:
    """The first function whose annotations admit the operands of a call, None aside."""
    count, types_given = len(call.operands), [*map(type_of, call.operands)]
    for function in functions:
        annotations = _annotations(function)
        if count > len(annotations):
            continue
        operands, given = call.operands, types_given
        if call.keywords or count < len(annotations):
            try:
                given = [*map(type_of, operands := bind(function, call))]
            except Clash:
                continue
        required, inherited = [], []
        for place, kind in enumerate(given):
            annotation = annotations[place]
            if annotation == "Known" and not isinstance(operands[place], Constant):
                break
            if (takes := _TAKES[annotation])(kind):
                continue
            if isinstance(kind, types.OptionalType):
                required.append(place)
                if (kind := kind.present) is None or takes(kind):
                    continue
            if not isinstance(kind, types.RecordType) or not takes(kind.inner):
                break
            if call.name not in _INHERITED.get(kind.name, ()):
                break
            inherited.append(place)
        else:
            return Choice(function, operands, tuple(required), tuple(inherited))
    return None


@cache
def _annotations(function: ast.FunctionDef) -> list[str]:
    return [getattr(each.annotation, "id", "Any") for each in function.args.args]


def mismatch(name: str, given: Sequence[Type]) -> Clash:
    """The error for an operation that has no function for these types."""
    ordered = name in ("for", "items", "str", "repr", "[]", ".pop", "unpack")
    if ordered and isinstance(types.present(given[0]), types.SetType):
        return Clash("the order of a set is not defined; put it in sorted(...) first")
    if name in ("commutes", "adds up"):
        return Clash("this adds up a set, whose order could matter; put it in sorted(...) first")
    if name.endswith("defaultdict"):
        return Clash("defaultdict takes one function, which may use no variable of another")
    if name == "number":
        hint = "; divide with //, or use int(...)" * (given[0] == types.FLOAT)
        return Clash(f"a count cannot take {describe(given[0])}{hint or types.advice(*given)}")
    if name in ("[]=", "[:]=", "del") and (given[0] is types.TEXT or _TAKES["Row"](given[0])):
        return Clash(f"{describe(given[0])} cannot be changed; make a new one")
    what = _VERBS.get(name, name.lstrip(".").removesuffix(" by"))
    listed = " and ".join(map(describe, given)) or "nothing"
    return Clash(
        f"{'this format' if 'numeral' in name else what} cannot take {listed}{types.advice(*given)}"
    )
