"""Python's operators, built-ins and methods as the evaluator uses them: within a budget."""

import ast
import builtins
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from glasswork.nvm.language.failures import Failure, Status

_OPERATORS: dict[type, tuple[Callable[[Any, Any], Any], ...]] = {
    ast.Add: (operator.add, operator.iadd),
    ast.Sub: (operator.sub, operator.isub),
    ast.Mult: (operator.mul, operator.imul),
    ast.FloorDiv: (operator.floordiv,) * 2,
    ast.Mod: (operator.mod,) * 2,
    ast.Pow: (operator.pow,) * 2,
    ast.BitAnd: (operator.and_, operator.iand),
    ast.BitOr: (operator.or_, operator.ior),
    ast.BitXor: (operator.xor, operator.ixor),
    ast.LShift: (operator.lshift,) * 2,
    ast.RShift: (operator.rshift,) * 2,
}
_ITEMS_PER_STEP = 64  # Python's own loops are that much faster than the evaluator's.
_CHEAP = (
    *("len", "range", "enumerate", "zip", "reversed", "iter", "str", "bool", "ord", "chr"),
    *("bin", "oct", "hex"),
)
_CHEAP_METHODS = (
    *("get", "keys", "values", "items", "append", "pop", "add", "discard", "setdefault"),
)
_SIZED, _NESTED = (list, str, tuple, dict, set), (list, tuple, dict)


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
        if type(value) is dict:
            value = [*value.values()]
        if type(value) in (list, tuple) and value:
            nested = type(value) is tuple or value[0] is None or type(value[0]) in _NESTED
            self.step(len(value) // (8 if nested else _ITEMS_PER_STEP))
            for item in value if nested else ():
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
                raise ValueError
            self.take(int(width))
        return format(value, form)

    def operator(self, sign: ast.operator, in_place: bool = False) -> Callable[[Any, Any], Any]:
        """An arithmetic operator."""
        plain, made, largest = _OPERATORS[type(sign)][in_place], self.made, self._largest

        def checked(a: Any, b: Any) -> Any:
            if type(result := plain(a, b)) is int:
                if -largest <= result < largest:
                    return result
                raise Failure(Status.OVERFLOW)
            grows = type(a) is str or result is a  # As on the machine, that costs only the growth.
            made(b if grows and sign_is_plus else result)
            if type(result) in (str, tuple):
                self.inspect(result)
            return result

        def extend(a: Any, b: Any) -> Any:
            return checked(a, self.listed(b) if type(a) is list else b)

        def product(a: Any, b: Any) -> Any:
            if type(a) in _SIZED or type(b) in _SIZED:
                self.take(max(len(a) * b if type(a) in _SIZED else a * len(b), 0))
            return checked(a, b)

        def power(a: int, b: int) -> int:
            if a is not None and b < 0:
                raise ValueError
            return checked(a, b if abs(a) < 2 else min(b, largest.bit_length() + 1))

        def shift(a: int, b: int) -> int:
            return checked(a, min(b, largest.bit_length() + 1))

        sign_is_plus = isinstance(sign, ast.Add)
        special = {ast.Mult: product, ast.Pow: power, ast.LShift: shift, ast.RShift: shift}
        return extend if in_place and sign_is_plus else special.get(type(sign), checked)

    def function(self, name: str) -> Callable[..., Any]:
        """A built-in function, by a name that the checker has admitted."""
        plain = getattr(builtins, name)
        if name in _CHEAP:
            return plain
        if name in ("any", "all"):
            return lambda items: plain(map(self._counted, items))
        special: dict[str, Callable[..., Any]] = {
            "abs": lambda number: self._number(abs(number)),
            "divmod": lambda a, b: tuple(map(self._number, divmod(a, b))),
            "int": self._int,
            "next": _next,
            "pow": self._pow,
            "sum": self._sum,
        }
        return special.get(name) or (
            lambda *given, **named: self.made(plain(*map(self.listed, given), **named))
        )

    def method(self, name: str) -> Callable[..., Any]:
        """A method, as a function of its owner, by a name that the checker has admitted."""
        if name in _CHEAP_METHODS:
            return lambda owner, *given: getattr(owner, name)(*given)

        def call(owner: Any, *given: Any, **named: Any) -> Any:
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
            return self.made(method(*given, **named))

        return call

    def _counted(self, item: Any) -> Any:
        self.step()
        return item

    def _number(self, number: int) -> int:
        if not -self._largest <= number < self._largest:
            raise Failure(Status.OVERFLOW)
        return number

    def _int(self, value: Any, *rest: int, **named: int) -> int:
        if 0 in (*rest, *named.values()):
            raise ValueError
        return self._number(int(value, *rest, **named))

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
        pow(base, 0, divisor + 0)
        if exponent < 0:
            raise ValueError
        result, base = 1 % divisor, base % divisor
        while exponent:
            result = self._number(result * base) % divisor if exponent % 2 else result
            exponent //= 2
            base = self._number(base * base) % divisor if exponent else base
        return result


def _next(items: Iterator[Any], *default: Any) -> Any:
    """StopIteration would end a loop of the evaluator's own."""
    for item in items:
        return item
    if not default:
        raise ValueError
    return default[0]
