"""Arithmetic beyond sums, done digit by digit as on paper."""

from typing import Any

from glasswork.nvm.language.builtins import operation
from glasswork.nvm.language.builtins.machine import _address, _tens, _times_ten, _units


@operation("abs")
def _abs(a: int) -> int:
    return -a if a < 0 else _address(a)


@operation("bool")
def _is_not_zero(a: int) -> bool:
    return a != 0


@operation("*", "*=")
def _product(a: int, b: int) -> int:
    if abs(a) < abs(b):
        a, b = b, a
    if b < 0:
        a, b = -a, -b
    total = 0
    while True:
        digit = _units(b)
        while digit:
            total += a
            digit -= 1
        b = _tens(b)
        if b == 0:
            return total
        a = _times_ten(a)


def _divide(a: int, b: int, remainder: bool) -> int:
    """Long division, which rounds down as Python does."""
    if b == 10:
        return _units(a) if remainder else _tens(a)
    if b == 0:
        raise ZeroDivisionError
    if b == 2:
        digit = _units(a)
        half = 0 if digit < 2 else 1 if digit < 4 else 2 if digit < 6 else 3 if digit < 8 else 4
        if remainder:
            return 0 if digit == 0 or digit == 2 or digit == 4 or digit == 6 or digit == 8 else 1
        tens = _tens(a)
        twice = tens + tens
        return twice + twice + tens + half if tens else half
    if 0 <= a < b:
        return a if remainder else 0
    left, divisor = abs(a), abs(b)
    multiple, tenth, quotient = divisor, _tens(left), 0
    while multiple <= tenth:
        multiple = _times_ten(multiple)
    while True:
        while left >= multiple:
            left -= multiple
            quotient += 1
        if multiple == divisor:
            break
        multiple, quotient = _tens(multiple), _times_ten(quotient)
    if (a < 0) != (b < 0):
        quotient = -quotient
        if left:
            quotient, left = quotient - 1, divisor - left
    if remainder:
        return -left if b < 0 else left
    return quotient


@operation("//")
def _quotient(a: int, b: int) -> int:
    return _divide(_address(a), _address(b), False)


@operation("%")
def _remainder(a: int, b: int) -> int:
    return _divide(_address(a), _address(b), True)


@operation("divmod")
def _divmod(a: int, b: int) -> tuple:
    return a // b, a % b


@operation("**", "pow")
def _power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise NotImplementedError
    if exponent > 2 and -1 <= base <= 1:
        exponent = 2 - exponent % 2
    result = 1
    for _ in range(exponent):
        result *= base
    return result


@operation("** 2")
def _squared(base: int) -> int:
    return base * base


@operation("pow")
def _modular_power(base: int, exponent: int, modulus: int) -> int:
    if exponent < 0 or modulus == 0:
        raise NotImplementedError
    result = 1 % modulus
    base %= modulus
    while exponent:
        if exponent % 2:
            result = result * base % modulus
        exponent //= 2
        if exponent:
            base = base * base % modulus
    return result


@operation("sum")
def _sum(items: list, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def _reached(number: int, stop: int, step: int) -> bool:
    return number >= stop if step > 0 else number <= stop
