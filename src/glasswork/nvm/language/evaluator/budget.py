"""Python's operators, built-ins and methods as the symbolic engine uses them: within a budget."""

import ast
import operator
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any

from glasswork.nvm.language.evaluator.natives import PLAIN, real_power
from glasswork.nvm.language.failures import Failure, Status
from glasswork.nvm.language.syntax import MAX_DIGITS
from glasswork.nvm.language.types import TABLES

_OPERATORS: dict[type, tuple[Callable[[Any, Any], Any], ...]] = {
    ast.Add: (operator.add, operator.iadd),
    ast.Sub: (operator.sub, operator.isub),
    ast.Mult: (operator.mul, operator.imul),
    ast.Div: (operator.truediv,) * 2,
    ast.FloorDiv: (operator.floordiv,) * 2,
    ast.Mod: (operator.mod,) * 2,
    ast.Pow: (operator.pow,) * 2,
    ast.BitAnd: (operator.and_, operator.iand),
    ast.BitOr: (operator.or_, operator.ior),
    ast.BitXor: (operator.xor, operator.ixor),
    ast.LShift: (operator.lshift,) * 2,
    ast.RShift: (operator.rshift,) * 2,
}
_ITEMS_PER_STEP = 64  # Python's own loops are that much faster than this engine's.
_CHEAP = (
    *("len", "range", "enumerate", "zip", "reversed", "iter", "bool", "ord", "chr", "bin", "oct"),
    *("hex", "functools.partial", "functools.cmp_to_key", "class name", "same truth", "one value"),
)
_NUMERIC = ("abs", "int", "math.floor", "math.ceil", "math.trunc", "decimal.Decimal")
_CHEAP_METHODS = (
    *("get", "keys", "values", "items", "append", "pop", "add", "discard", "setdefault"),
    *("appendleft", "popleft", "elements"),
)
_SIZED = frozenset({list, str, tuple, dict, set, deque, *TABLES.values()})
_NESTED = _SIZED - {str, set}


class Budget:
    """The `steps` and the `cells` of memory that are left. Numbers have at most `digits`."""

    def __init__(self, digits: int) -> None:
        self.steps, self.cells, self._largest = 0, 0, 10**digits

    def step(self, count: int = 1) -> None:
        """Pay for a round of a loop, or for a call."""
        self.steps -= count
        if self.steps < 0:
            raise Failure(Status.ENDLESS)

    def take(self, cells: int) -> None:
        """Pay for memory."""
        self.cells -= cells
        if self.cells < 0:
            raise Failure(Status.MEMORY)

    def made(self, value: Any) -> Any:
        """Pay for a value, if it is a new list, text or the like."""
        if type(value) in _SIZED:
            self.take(len(value))
        return value

    def inspect(self, value: Any) -> None:
        """Pay for looking through a value, in which one list may stand many times."""
        if type(value) in _NESTED and value:
            items = value.values() if isinstance(value, dict) else value
            nested = not _NESTED.isdisjoint(map(type, items))
            self.step(len(value) // (8 if nested else _ITEMS_PER_STEP) + nested)
            for item in items if nested else ():
                self.inspect(item)
        elif type(value) is str and len(value) > _ITEMS_PER_STEP:
            self.step(len(value) // _ITEMS_PER_STEP)

    def listed(self, value: Any) -> Any:
        """An argument, with an iterator as a list."""
        if isinstance(value, Iterable) and type(value) not in _SIZED:
            value = self.made(list(islice(value, self.cells + 1)))
        self.inspect(value)
        return value

    def contains(self, item: Any, whole: Any) -> bool:
        """`item in whole`"""
        return item in (whole if type(whole) in _SIZED else map(self._counted, whole))

    def formatted(self, value: Any, form: str) -> str:
        """One part of an f-string. A computed width may be huge, or negative."""
        for width in re.findall(r"-?[0-9]+", form):
            if width[0] == "-":
                raise NotImplementedError
            self.take(int(width))
        self.inspect(value)
        return format(value, form)

    def operator(
        self, sign: ast.operator, in_place: bool = False, negative: bool = False
    ) -> Callable[[Any, Any], Any]:
        """An arithmetic operator. Only a plainly `negative` power of a whole number is a float."""
        plain, made, largest = _OPERATORS[type(sign)][in_place], self.made, self._largest

        def checked(a: Any, b: Any) -> Any:
            if type(result := plain(a, b)) is int:
                if -largest <= result < largest:
                    return result
                raise Failure(Status.OVERFLOW)
            if type(result) is Decimal:
                return self.number(result)
            grows = type(a) is str or result is a  # As on the machine, that costs only the growth.
            made(b if grows and sign_is_plus else result)
            if type(result) in (str, tuple):
                self.inspect(result)
            return result

        def extend(a: Any, b: Any) -> Any:
            if type(a) is not list or type(b) in _SIZED:
                return checked(a, b)
            return plain(a, map(self._counted, b))

        def product(a: Any, b: Any) -> Any:
            if type(a) in _SIZED or type(b) in _SIZED:
                self.take(max(len(a) * b if type(a) in _SIZED else a * len(b), 0))
            return checked(a, b)

        def power(a: Any, b: Any) -> Any:
            if type(a) is Decimal:
                if not a and b <= 0:
                    raise NotImplementedError
                return checked(a, b)
            if negative or float in (type(a), type(b)):
                return real_power(a + 0.0 if type(a) is not float else a, b + 0.0)
            if a is not None and b < 0:
                raise NotImplementedError("a negative power of a whole number")
            return checked(a, b if abs(a) < 2 else min(b, largest.bit_length() + 1))

        def shift(a: int, b: int) -> int:
            return checked(a, min(b, largest.bit_length() + 1))

        sign_is_plus = isinstance(sign, ast.Add)
        special = {ast.Mult: product, ast.Pow: power, ast.LShift: shift, ast.RShift: shift}
        return extend if in_place and sign_is_plus else special.get(type(sign), checked)

    def function(self, name: str) -> Callable[..., Any]:
        """A built-in function, by a name that the checker has admitted."""
        plain = PLAIN[name]
        if name in _CHEAP:
            return plain
        if name in ("any", "all"):
            return lambda items: plain(map(self._counted, items))
        special: dict[str, Callable[..., Any]] = {
            **dict.fromkeys(_NUMERIC, lambda *given, **named: self.number(plain(*given, **named))),
            "divmod": lambda a, b: tuple(map(self.number, divmod(a, b))),
            "next": _next,
            "round": lambda *given, **named: self.number(_round(*given, **named)),
            "pow": self._pow,
            "sum": self._sum,
            **dict.fromkeys(("str", "repr"), lambda *given: self._shown(plain, *given)),
            **dict.fromkeys(("min", "max", "sorted"), partial(self._ordered, plain)),
            "print": self._print,
        }
        return special.get(name) or (
            lambda *given, **named: self.made(plain(*map(self.listed, given), **named))
        )

    def method(self, name: str) -> Callable[..., Any]:
        """A method, as a function of its owner, by a name that the checker has admitted."""
        if name in _CHEAP_METHODS:
            return lambda owner, *given: getattr(owner, name)(*given)

        def call(owner: Any, *given: Any, **named: Any) -> Any:
            if name in ("extend", "update") and type(given[0]) not in _SIZED:
                return getattr(owner, name)(
                    map(self._counted, given[0])
                )  # It may look at its owner.
            method, given = getattr(owner, name), tuple(map(self.listed, given))
            self.inspect(owner if name != "extend" else None)
            if type(owner) is str and None in given[name in ("split", "rsplit") :]:
                raise Failure(Status.UNASSIGNED)
            if name in ("join", "extend", "update"):
                self.take(len(given[0]) * (len(owner) if name == "join" else 1))
                self.take(sum(map(len, given[0])) if name == "join" else 0)
            elif name == "replace":
                self.take(owner.count(given[0]) * len(given[1]))
            elif name in ("zfill", "ljust", "rjust", "center"):
                self.take(max(given[0], 0))
            return self.number(self.made(method(*given, **named)))

        return call

    def _counted(self, item: Any) -> Any:
        self.step()
        self.take(1)
        return item

    def number(self, value: Any) -> Any:
        """A value, which must be within the limits if it is a number."""
        if type(value) is int and not -self._largest <= value < self._largest:
            raise Failure(Status.OVERFLOW)
        if type(value) is Decimal and not value.is_finite():
            raise NotImplementedError
        if type(value) is Decimal and abs(value.adjusted()) > MAX_DIGITS:
            raise Failure(Status.OVERFLOW)
        return value

    def _shown(self, show: Callable[..., str], *given: Any) -> str:
        self.inspect(given[0] if given else None)
        return self.made(show(*given))

    def _print(self, *given: Any, sep: str = " ", end: str = "\n") -> None:
        sys.stdout.write(self.made(sep.join([self._shown(str, each) for each in given]) + end))

    def _ordered(self, plain: Callable[..., Any], *given: Any, **named: Any) -> Any:
        """`min`, `max` or `sorted`. Among a set's items, a tie between keys has no right answer."""
        items, key = given[0], named.get("key")
        if key and len(given) == 1 and type(items) is set:
            keys = {item: key(item) for item in items}
            values, named["key"] = [*keys.values()], keys.get
            self.step(len(values) ** 2 // _ITEMS_PER_STEP)
            watched = values if plain is sorted or not values else [plain(values)]
            if any(values.count(each) > 1 for each in watched):
                raise NotImplementedError("a tie between a set's items")
        elif key and len(given) == 1 and type(items) not in _SIZED:
            return self.made(plain(map(self._counted, items), **named))
        return self.made(plain(*map(self.listed, given), **named))

    def _sum(self, items: Iterable[Any], start: Any = 0) -> Any:
        """Like the machine's, it overflows if a partial sum does."""
        add = self.operator(ast.Add())
        for item in self.listed(items):
            start = add(start, item)
        return start

    def _pow(self, base: int, exponent: int, *modulus: int) -> int:
        """Like the machine's, it overflows if a product does on the way."""
        if not modulus:
            return self.operator(ast.Pow())(base, exponent)
        [divisor] = modulus
        if exponent < 0 or divisor + 0 == 0:
            raise NotImplementedError
        result, base = 1 % divisor, base % divisor
        while exponent:
            result = self.number(result * base) % divisor if exponent % 2 else result
            exponent //= 2
            base = self.number(base * base) % divisor if exponent else base
        return result


def _round(number: Any, *given: Any, **named: Any) -> Any:
    """CPython works out the whole power of ten that a whole number is rounded to."""
    places = [*given, *named.values()]
    if places and isinstance(number, int):
        return round(number, max(places[0], -MAX_DIGITS - 1))
    return round(number, *places)


def _next(items: Iterator[Any], *default: Any) -> Any:
    """StopIteration would end a loop of this engine's own."""
    for item in items:
        return item
    if not default:
        raise Failure(Status.VALUE, exception=StopIteration)
    return default[0]
