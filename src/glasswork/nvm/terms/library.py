"""The primitives in use, and the one scale of bits on which every learner's result is priced."""

import ast
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache
from math import comb, log2
from typing import Any

import attrs

from glasswork.nvm.terms.operations import numbers, sequences, strings
from glasswork.nvm.terms.primitive import BINDERS, Primitive
from glasswork.nvm.terms.term import Call, Constant, Term, variables

VARIABLE_BITS = 2
SHARED_BITS = 4.5
"""For a call that the term has made before, since a variable can hold its result."""
_TIE_BITS, _UNUSED_BITS = 1 / 64, 3


@cache
def _built_in() -> tuple[Primitive, ...]:
    declared = (each for module in (numbers, sequences, strings) for each in vars(module).values())
    return tuple(each for each in declared if isinstance(each, Primitive))


@attrs.frozen
class Library:
    """The `primitives` that the search enumerates, and lower prices for some `familiar` constants.

    Those are constants that stand out in a task's examples. Their keys are their `repr`.
    """

    primitives: tuple[Primitive, ...] = attrs.Factory(_built_in)
    familiar: Mapping[str, float] = attrs.Factory(dict)

    def bits(self, term: Term) -> float:
        """The price of a term."""
        return self._bits(term, set())

    def constant_bits(self, value: Any) -> float:
        """The price of a constant, which may be a list or a table of others."""
        if isinstance(value, dict):
            return 4 + self._sum(value) + self._sum(value.values())
        if isinstance(value, list | tuple | set):
            return 4 + self._sum(value)
        return min(_plain_bits(value), self.familiar.get(repr(value), float("inf")))

    def with_alphabet(self, symbols: Collection[str]) -> "Library":
        """The same library, in which each of these symbols is priced as a choice among them."""
        bits = VARIABLE_BITS + log2(max(len(symbols), 1))
        return attrs.evolve(self, familiar={**self.familiar, **{repr(s): bits for s in symbols}})

    @staticmethod
    def table_bits(entries: Sequence[Hashable], choices: int) -> float:
        """The price of listing every entry, or of naming the commonest and listing the others."""
        count, each = len(entries), log2(choices)
        others = count - max(Counter(entries).values())
        places = log2(count + 1) + log2(comb(count, others))
        return min(count * each, places + (others + 1) * each)

    def source_bits(self, source: str) -> float:
        """The price of a program that is no term, as if each node of its syntax were one."""
        nodes = list(ast.walk(ast.parse(source)))
        constants = (node.value for node in nodes if isinstance(node, ast.Constant))
        others = sum(
            isinstance(n, ast.expr | ast.stmt) != isinstance(n, ast.Constant) for n in nodes
        )
        return self._sum(constants) + VARIABLE_BITS * others

    def _sum(self, values: Iterable[Any]) -> float:
        return sum(map(self.constant_bits, values))

    def _bits(self, term: Term, seen: set[Call]) -> float:
        if isinstance(term, Constant):
            return self.constant_bits(term.value)
        if not isinstance(term, Call):
            return VARIABLE_BITS
        if term in seen:
            return SHARED_BITS
        seen.add(term)
        arguments = zip(term.primitive.names, term.arguments, strict=True)
        options = term.primitive.options
        prices = (
            options[name](argument.value)
            if name in options and isinstance(argument, Constant)
            else self._bits(argument, seen)
            for name, argument in arguments
            if name not in BINDERS
        )
        return _idle_bits(term) + term.primitive.bits + sum(prices)


def _idle_bits(term: Call) -> float:
    """Of terms with the same price the smaller is better, and so is one that uses its variables."""
    if term.primitive.names[:1] != BINDERS[:1]:
        return _TIE_BITS
    unused = variables(term.arguments[0]).difference(*map(variables, term.arguments[2:]))
    return _TIE_BITS + _UNUSED_BITS * len(unused) * term.primitive.code.startswith("[body")


def _plain_bits(value: Any) -> float:
    if value is None or isinstance(value, bool):
        return 3
    if isinstance(value, int):
        if 0 <= value <= 2:
            return 4
        if -1 <= value <= 10:
            return 6
        if value == -2 or (value >= 100 and len(str(value).rstrip("0")) == 1):
            return 8 + log2(int(str(value)[0]) + len(str(value)) - 3) * 0.7 if value > 0 else 10
        return 5 + 1.2 * log2(abs(value)) + 4 * (value < 0) - 1.5 * (value % 10 == 0)
    if isinstance(value, str):
        return 4 if value in ("", " ") else 4 + sum(5 if c.isalnum() else 3 for c in value)
    return 4 + 3.4 * len(str(value))
