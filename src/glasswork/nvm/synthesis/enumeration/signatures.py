"""The library's primitives at the types that a task has use for."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.task import Task
from glasswork.nvm.terms.tuples import AS_LIST
from glasswork.nvm.terms.types import BOOL, ELLIPSIS, FLOAT, INT, SYMBOL, TEXT, Type, list_of

BITS_PER_LEVEL = 2
_MOST_BUILT = 400
_T, _U, _A, _S = map(Type, "TUAS")
_NUMBERS = {INT, BOOL}
_ARITHMETIC = (
    *(ast.BinOp, ast.UnaryOp, ast.Compare, ast.Name, ast.Load, ast.Constant),
    *(ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.Pow, ast.USub),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)


class Signature(NamedTuple):
    """A primitive at certain types. `kernel` works it out on arrays of cells, if that can be."""

    primitive: Primitive
    parameters: tuple[Type, ...]
    result: Type
    level: int
    kernel: Callable[..., Any] | None


def level_of(bits: float) -> int:
    """Terms are enumerated in levels, by their price."""
    return ceil(round(bits) / BITS_PER_LEVEL)


def universe(task: Task) -> tuple[frozenset[Type], frozenset[Type]]:
    """The types that a task may need, and those lists of lists among them that are not its own."""
    own = {inner for each in (*task.types, task.result) for inner in each.walk()}
    items = {part for each in own if each.name in ("dict", "tuple", "set") for part in each.parts}
    given = {inner for each in task.types for inner in each.walk()}
    lists = {list_of(each) for each in (items - {ELLIPSIS}) | (own & {TEXT, FLOAT}) | _NUMBERS}
    groups = {list_of(each) for each in given if each.name == "list" and not each.parts[0].parts}
    return frozenset(own | _NUMBERS | lists | groups), frozenset(groups - own)


@lru_cache(maxsize=64)
def signatures(
    primitives: tuple[Primitive, ...], types: frozenset[Type], rare: frozenset[Type] = frozenset()
) -> list[Signature]:
    """Each primitive at each of the types that it can take and give.

    It comes later at a `rare` type, unless it was declared for such types.
    """

    def level(primitive: Primitive, bound: Sequence[Type]) -> int:
        declared = (*primitive.parameters, primitive.result)
        by_chance = sum(
            b in rare and not (d.parts and d.parts[0] != _T)
            for d, b in zip(declared, bound, strict=True)
        )
        return level_of(primitive.bits) + by_chance + (by_chance and bound[-1] in rare)

    own = (primitive for each in sorted(types) for primitive in _primitives_of(each))
    return [
        Signature(
            each, tuple(bound), result, level(each, [*bound, result]), _kernel(each, bound, result)
        )
        for each in (*primitives, *own)
        for *bound, result in _instances(each, types)
    ]


def result_type(primitive: Primitive, arguments: Sequence[Type]) -> Type | None:
    """The type of a call on arguments of these types, if they suit the primitive."""
    found: dict[Type, Type] = {}
    suits = len(arguments) == len(primitive.parameters)
    if suits and all(map(_unifies, primitive.parameters, arguments, [found] * len(arguments))):
        return primitive.result.bound(found)
    return None


def _unifies(pattern: Type, actual: Type, found: dict[Type, Type]) -> bool:
    if pattern == _S:
        item = actual.item
        return bool(item and found.setdefault(_S, actual) == actual and _unifies(_T, item, found))
    if pattern in (_T, _U, _A):
        return found.setdefault(pattern, actual) == actual and (pattern != _A or _is_atom(actual))
    parts = zip(pattern.parts, actual.parts, strict=False)
    alike = pattern.name == actual.name and len(pattern.parts) == len(actual.parts)
    return (
        alike
        and (pattern == actual or ELLIPSIS not in actual.parts)
        and all(_unifies(a, b, found) for a, b in parts)
    )


def _is_atom(kind: Type) -> bool:
    return all(map(_is_atom, kind.parts)) if kind.name == "|" else not kind.parts


def _instances(primitive: Primitive, types: frozenset[Type]) -> Iterator[list[Type]]:
    """A list of truth values is only counted and tested, unless the task has lists of those."""
    patterns = [*primitive.parameters, primitive.result]
    masks = list_of(list_of(BOOL)) in types

    def extended(done: list[Type], found: dict[Type, Type]) -> Iterator[list[Type]]:
        if len(done) == len(patterns):
            if masks or BOOL not in found.values():
                yield done
            return
        pattern = patterns[len(done)]
        choices = {pattern.bound(found)} & types or _named(types, pattern.name)
        for actual in sorted(choices):
            if _unifies(pattern, actual, more := dict(found)):
                yield from extended([*done, actual], more)

    return extended([], {})


@cache
def _named(types: frozenset[Type], name: str) -> Iterable[Type]:
    return [each for each in types if name in (each.name, "T", "U", "A", "S")]


@cache
def _primitives_of(kind: Type) -> list[Primitive]:
    """Those that take a tuple, a set or a union apart."""
    name, parts = kind
    spelt = str(kind).replace("list]", f"list[{SYMBOL}]]")
    if name == "|":
        tests = {each: f"isinstance(v, {each.name})" for each in parts if each.name != "None"}
        found = [Primitive(f"v: {spelt} -> bool", test, 4) for test in tests.values()]
        found += [Primitive(f"v: {spelt} -> {t}", "v", 1, where=test) for t, test in tests.items()]
        found += [Primitive(f"v: {each} -> {spelt}", "v", 1) for each in tests]
        listed = "v if isinstance(v, list) else [v]"
        found += [
            Primitive(f"v: {spelt} -> {t}", listed, 6) for t in tests if _holds_others(t, parts)
        ]
        return found + [Primitive(f"v: {spelt} -> bool", "v is None", 4)] * (
            tests.keys() != {*parts}
        )
    if name not in ("tuple", "set"):
        return []
    items = [each for each in parts if each != ELLIPSIS]
    found = [Primitive(f"t: {spelt} -> {each}", f"t[{k}]", 2) for k, each in enumerate(items)]
    as_list = Primitive(
        f"t: {spelt} -> list[{items[0]}]", "sorted(t)" if name == "set" else AS_LIST, 1
    )
    return found * (name == "tuple") + [as_list] * (len(set(items)) == 1)


def _holds_others(kind: Type, members: Sequence[Type]) -> bool:
    """Whether one member of a union is a list whose items may be any of the other members."""
    return kind.name == "list" and set(members) - {kind} <= {*kind.parts, *kind.parts[0].parts}


def _kernel(primitive: Primitive, parameters: Sequence[Type], result: Type) -> Any:
    if primitive.kernel in (np.equal, np.not_equal):
        return primitive.kernel
    if not {*parameters, result} <= _NUMBERS:
        return None
    return primitive.kernel or (primitive.function if _is_arithmetic(primitive) else None)


@cache
def _is_arithmetic(primitive: Primitive) -> bool:
    """Whether its definition, as it stands, also works on arrays of floats."""
    nodes = ast.walk(ast.parse(primitive.code.replace("abs(", "("), mode="eval").body)
    plain = all(isinstance(n, _ARITHMETIC) and len(getattr(n, "ops", ())) < 2 for n in nodes)
    return plain and not (primitive.where or primitive.size or primitive.runner)


@cache
def guarded(primitive: Primitive) -> Callable[..., Any]:
    """The primitive's function, which gives NaN where the search should not try it."""
    size = primitive.size and f"{primitive.size} <= {_MOST_BUILT}"
    if conditions := " and ".join(filter(None, (primitive.where, size))):
        return primitive.compiled(f"({primitive.code}) if {conditions} else nan")
    return primitive.function
