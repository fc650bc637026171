"""`decimal.Decimal` in its default context: sign · coefficient · 10^exponent, to 28 digits."""

from decimal import InvalidOperation

from glasswork.nvm.language.builtins import Decimal, Exact, Whole, _do, operation
from glasswork.nvm.language.builtins.float_numerals import (
    _digits,
    _from_digits,
    _pointed,
    _scanned,
    _shifted,
)
from glasswork.nvm.language.builtins.floats import _is_finite, _nearest
from glasswork.nvm.language.builtins.machine import _inner, _needs, _record, _tens

_PRECISION = 28


def _decimal(sign: int, coefficient: int, exponent: int) -> Decimal:
    _needs(40)
    return _record((sign, coefficient, exponent), "Decimal")


def _fitted(sign: int, coefficient: int, exponent: int) -> Decimal:
    """Rounded to the precision, with a tie going to the even digit."""
    while _digits(coefficient) > _PRECISION:
        excess = _digits(coefficient) - _PRECISION
        coefficient, exponent = _nearest(coefficient, _shifted(1, excess)), exponent + excess
    return _decimal(sign, coefficient, exponent)


@operation("decimal.Decimal")
def _same_decimal(x: Decimal) -> Decimal:
    return x


@operation("decimal.Decimal")
def _whole_as_decimal(number: int = 0) -> Decimal:
    return _decimal(-1 if number < 0 else 1, abs(number), 0)


@operation("decimal.Decimal")
def _float_as_decimal(x: float) -> Decimal:
    if not _is_finite(x):
        raise NotImplementedError
    sign, significand, power = _inner(x)
    while power < 0 and significand % 2 == 0:
        significand, power = significand // 2, power + 1
    return _decimal(
        sign, significand * 5**-power if power < 0 else significand << power, min(power, 0)
    )


@operation("decimal.Decimal")
def _read_decimal(text: str) -> Decimal:
    text = text.strip().replace("_", "").lower()
    unsigned = text[int(text[:1] in ("+", "-")) :]
    if unsigned in ("inf", "infinity") or unsigned.startswith(("nan", "snan")):
        raise NotImplementedError
    coefficient, exponent = _scanned(unsigned)
    if coefficient < 0:
        raise InvalidOperation
    return _decimal(-1 if text[0] == "-" else 1, coefficient, exponent)


def _fields(number: Exact) -> tuple:
    return _inner(_do("decimal.Decimal", number))


def _aligned(a: Exact, b: Exact) -> tuple:
    """The two as signed whole numbers of one unit, and the exponent of that."""
    (s, m, e), (t, n, f) = _fields(a), _fields(b)
    return s * _shifted(m, e - f), t * _shifted(n, f - e), min(e, f)


@operation("+", "+=")
def _decimal_sum(a: Exact, b: Exact) -> Decimal:
    first, second, exponent = _aligned(a, b)
    negative = first + second < 0 or _fields(a)[0] + _fields(b)[0] == -2
    return _fitted(-1 if negative else 1, abs(first + second), exponent)


@operation("-", "-=")
def _decimal_difference(a: Exact, b: Exact) -> Decimal:
    sign, coefficient, exponent = _fields(b)
    return a + _decimal(-sign, coefficient, exponent)


@operation("positive")
def _positive_decimal(zero: int, x: Decimal) -> Decimal:
    return _decimal(1, 0, _inner(x)[2]) + x


@operation("negative")
def _negative_decimal(zero: int, x: Decimal) -> Decimal:
    return _decimal(1, 0, _inner(x)[2]) - x


@operation("abs")
def _abs_decimal(x: Decimal) -> Decimal:
    return _fitted(1, _inner(x)[1], _inner(x)[2])


@operation("*", "*=")
def _decimal_product(a: Exact, b: Exact) -> Decimal:
    (s, m, e), (t, n, f) = _fields(a), _fields(b)
    return _fitted(s * t, m * n, e + f)


def _check_divisor(dividend: int, divisor: int) -> None:
    if divisor == 0 and dividend == 0:
        raise InvalidOperation
    if divisor == 0:
        raise ZeroDivisionError


@operation("/")
def _decimal_quotient(a: Exact, b: Exact) -> Decimal:
    """Long division, until nothing is left or there is a digit to spare."""
    (s, m, e), (t, n, f) = _fields(a), _fields(b)
    _check_divisor(m, n)
    quotient, left, exponent, enough = m // n, m % n, e - f, _shifted(1, _PRECISION)
    while left and quotient < enough:
        quotient, left, exponent = _shifted(quotient, 1), _shifted(left, 1), exponent - 1
        while left >= n:
            quotient, left = quotient + 1, left - n
    if left:
        quotient, exponent = _shifted(quotient, 1) + 1, exponent - 1
    return _fitted(s * t, quotient, exponent)


@operation("//")
def _decimal_whole_quotient(a: Exact, b: Exact) -> Decimal:
    """Unlike that of whole numbers, it rounds towards zero."""
    first, second, _ = _aligned(a, b)
    _check_divisor(first, second)
    if _digits(abs(first) // abs(second)) > _PRECISION:
        raise InvalidOperation
    return _decimal(_fields(a)[0] * _fields(b)[0], abs(first) // abs(second), 0)


@operation("%")
def _decimal_remainder(a: Exact, b: Exact) -> Decimal:
    first, second, exponent = _aligned(a, b)
    if second == 0 or _digits(abs(first) // abs(second)) > _PRECISION:
        raise InvalidOperation
    return _fitted(_fields(a)[0], abs(first) % abs(second), exponent)


@operation("divmod")
def _decimal_divmod(a: Exact, b: Exact) -> tuple:
    return a // b, a % b


@operation("** 2")
def _decimal_squared(x: Decimal) -> Decimal:
    return pow(x, 2)


@operation("**", "pow", "negative power")
def _decimal_power(x: Decimal, times: int) -> Decimal:
    sign, coefficient, exponent = _inner(x)
    if coefficient == 0 and times <= 0:
        raise NotImplementedError
    count = abs(times)
    sign, coefficient, exponent = (
        sign**count,
        coefficient**count,
        exponent * count * (coefficient > 0),
    )
    if times < 0:
        return 1 / _decimal(sign, coefficient, exponent)
    return _fitted(sign, coefficient, exponent)


@operation("compare")
def _compare_decimals(a: Exact, b: Exact) -> int:
    first, second, _ = _aligned(a, b)
    return first - second


@operation("==")
def _equal_decimals(a: Exact, b: Exact) -> bool:
    return _compare_decimals(a, b) == 0


@operation("bool")
def _is_true_decimal(x: Decimal) -> bool:
    return _inner(x)[1] != 0


def _in_units(x: Decimal, exponent: int, rounding: str) -> int:
    """How many times 10^exponent goes into |x|, by a rule of rounding."""
    sign, coefficient, own = _inner(x)
    unit = _shifted(1, min(exponent - own, _digits(coefficient) + 1))
    count, left = divmod(_shifted(coefficient, own - exponent), unit)
    half = left + left - unit
    ups = {
        "ROUND_DOWN": False,
        "ROUND_UP": True,
        "ROUND_CEILING": sign > 0,
        "ROUND_FLOOR": sign < 0,
        "ROUND_HALF_UP": half >= 0,
        "ROUND_HALF_DOWN": half > 0,
        "ROUND_HALF_EVEN": half + count % 2 > 0,
        "ROUND_05UP": count % 5 == 0,
    }
    if rounding not in ups:
        raise NotImplementedError
    return count + (left > 0 and ups[rounding])


@operation(".quantize")
def _quantize(x: Decimal, like: Exact, rounding: str = "ROUND_HALF_EVEN") -> Decimal:
    count = _in_units(x, _fields(like)[2], rounding)
    if _digits(count) > _PRECISION:
        raise InvalidOperation
    return _decimal(_inner(x)[0], count, _fields(like)[2])


@operation(".to_integral_value")
def _to_integral_value(x: Decimal, rounding: str = "ROUND_HALF_EVEN") -> Decimal:
    exponent = max(_inner(x)[2], 0)
    return _decimal(_inner(x)[0], _in_units(x, exponent, rounding), exponent)


@operation(".normalize")
def _normalize(x: Decimal) -> Decimal:
    sign, coefficient, exponent = _inner(_fitted(_inner(x)[0], _inner(x)[1], _inner(x)[2]))
    while coefficient and coefficient % 10 == 0:
        coefficient, exponent = _tens(coefficient), exponent + 1
    return _decimal(sign, coefficient, exponent if coefficient else 0)


@operation(".scaleb")
def _scaleb(x: Decimal, places: int) -> Decimal:
    return _fitted(_inner(x)[0], _inner(x)[1], _inner(x)[2] + places)


@operation("round")
def _round_decimal(x: Decimal) -> int:
    return _inner(x)[0] * _in_units(x, 0, "ROUND_HALF_EVEN")


@operation("round")
def _round_decimal_to(x: Decimal, ndigits: int) -> Decimal:
    return x.quantize(_decimal(1, 1, -ndigits))


@operation("int", "math.trunc")
def _truncated_decimal(x: Decimal) -> int:
    return _inner(x)[0] * _in_units(x, 0, "ROUND_DOWN")


@operation("math.floor")
def _floor_decimal(x: Decimal) -> int:
    return _inner(x)[0] * _in_units(x, 0, "ROUND_FLOOR")


@operation("math.ceil")
def _ceil_decimal(x: Decimal) -> int:
    return _inner(x)[0] * _in_units(x, 0, "ROUND_CEILING")


@operation("float", "real")
def _decimal_as_float(x: Decimal) -> float:
    return _from_digits(_inner(x)[0], _inner(x)[1], _inner(x)[2])


@operation("str", "numeral")
def _decimal_text(x: Decimal) -> str:
    sign, coefficient, exponent = _inner(x)
    places = _digits(coefficient) - 1
    if exponent <= 0 and exponent + places >= -6:
        return "-" * (sign < 0) + _pointed(coefficient, -exponent)
    return "-" * (sign < 0) + f"{_pointed(coefficient, places)}E{exponent + places:+}"


@operation("repr")
def _decimal_literal(x: Decimal) -> str:
    return f"Decimal('{x}')"


@operation("numeral f")
def _fixed_decimal(x: Decimal, places: Whole) -> str:
    places = max(-_inner(x)[2], 0) if places < 0 else places
    return "-" * (_inner(x)[0] < 0) + _pointed(_in_units(x, -places, "ROUND_HALF_EVEN"), places)


@operation("numeral %")
def _decimal_percentage(x: Decimal, places: Whole) -> str:
    return _fixed_decimal(_decimal(_inner(x)[0], _inner(x)[1], _inner(x)[2] + 2), places) + "%"
