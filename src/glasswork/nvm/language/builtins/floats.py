"""IEEE 754 doubles, from whole numbers. A float is sign · significand · 2^power.

Each operation finds the exact result, or enough bits of it with a last one that says whether any
were lost, and then rounds once, to even. The significand has 53 bits unless the power is the least.
"""

from glasswork.nvm.language.builtins import Real, _do, operation
from glasswork.nvm.language.builtins.machine import _address, _inner, _needs, _record

_LEAD = 2**52
_LEAST = -1074
_SPECIAL = 972  # The power of infinity, whose significand is _LEAD, and of NaN.


def _float(sign: int, significand: int, power: int) -> float:
    _needs(34)  # Digits for the product of two significands.
    return _record((sign, significand, power), "float")


def _infinity(sign: int) -> float:
    return _float(sign, _LEAD, _SPECIAL)


def _nan() -> float:
    return _float(1, _LEAD + 1, _SPECIAL)


def _is_nan(x: float) -> bool:
    return _inner(x)[2] == _SPECIAL and _inner(x)[1] != _LEAD


def _is_finite(x: float) -> bool:
    return _inner(x)[2] != _SPECIAL


def _bits(number: int) -> int:
    count, above = (52, _LEAD) if number >= _LEAD else (0, 1)
    while above <= number:
        count, above = count + 1, above + above
    return count


def _nearest(number: int, unit: int) -> int:
    """The quotient, with a tie going to the even one."""
    quotient = number // unit
    excess = number - quotient * unit
    return quotient + (excess + excess + quotient % 2 > unit)


def _rounded(sign: int, number: int, power: int) -> float:
    """The float nearest to sign · number · 2^power."""
    bits = _bits(number)
    shift = max(bits - 53, _LEAST - power)
    if number == 0 or shift > bits:
        return _float(sign, 0, _LEAST)
    number = _nearest(number, 1 << shift) if shift > 0 else number << -shift
    if number == _LEAD + _LEAD:
        number, shift = _LEAD, shift + 1
    return _float(sign, number, power + shift) if power + shift < _SPECIAL else _infinity(sign)


def _ratio(sign: int, above: int, below: int, power: int) -> float:
    """The float nearest to sign · above / below · 2^power."""
    shift = max(55 + _bits(below) - _bits(above), 0)
    above <<= shift
    quotient = above // below
    return _rounded(sign, quotient + quotient + (quotient * below != above), power - shift - 1)


def _in_range(x: float) -> float:
    if not _is_finite(x):
        raise OverflowError
    return x


@operation("float", "real")
def _same_float(x: float) -> float:
    return x


@operation("float", "real")
def _whole_as_float(number: int = 0) -> float:
    return _in_range(_rounded(-1 if number < 0 else 1, abs(number), 0))


@operation("math.copysign")
def _copysign(x: Real, y: Real) -> float:
    _, significand, power = _inner(float(x))
    return _float(_inner(float(y))[0], significand, power)


@operation("abs")
def _abs_float(x: float) -> float:
    return _copysign(x, 1)


@operation("negative")
def _negative_float(zero: int, x: float) -> float:
    return _copysign(x, -_inner(x)[0])


@operation("positive")
def _positive_float(zero: int, x: float) -> float:
    return x


@operation("bool")
def _is_true_float(x: float) -> bool:
    return _inner(x)[1] != 0


def _add_floats(a: float, b: float) -> float:
    if _compare_sizes(a, b) < 0:
        a, b = b, a
    sign, large, power = _inner(a)
    other, small, least = _inner(b)
    if power == _SPECIAL:
        return _nan() if least == _SPECIAL and sign != other else a
    if power - least > 55:
        return a
    total = (large << (power - least)) + (small if sign == other else -small)
    return _rounded(sign if total or sign == other else 1, total, least)


@operation("+", "+=")
def _float_sum(a: Real, b: Real) -> float:
    return _add_floats(float(a), float(b))


@operation("-", "-=")
def _float_difference(a: Real, b: Real) -> float:
    return _add_floats(float(a), -float(b))


@operation("*", "*=")
def _float_product(a: Real, b: Real) -> float:
    return _multiply_floats(float(a), float(b))


def _multiply_floats(a: float, b: float) -> float:
    sign = _inner(a)[0] * _inner(b)[0]
    if _is_finite(a) and _is_finite(b):
        return _rounded(sign, _inner(a)[1] * _inner(b)[1], _inner(a)[2] + _inner(b)[2])
    return _infinity(sign) if a and b and not _is_nan(a) and not _is_nan(b) else _nan()


@operation("/")
def _whole_quotient(a: int, b: int) -> float:
    if b == 0:
        raise ZeroDivisionError
    return _in_range(_ratio(-1 if (a < 0) != (b < 0) else 1, abs(a), abs(b), 0))


@operation("/")
def _float_quotient(a: Real, b: Real) -> float:
    return _divide_floats(float(a), float(b))


def _divide_floats(a: float, b: float) -> float:
    sign = _inner(a)[0] * _inner(b)[0]
    if not b:
        raise ZeroDivisionError
    if _is_nan(a) or _is_nan(b) or not (_is_finite(a) or _is_finite(b)):
        return _nan()
    if _is_finite(a) and _is_finite(b):
        return _ratio(sign, _inner(a)[1], _inner(b)[1], _inner(a)[2] - _inner(b)[2])
    return _rounded(sign, 0, 0) if _is_finite(a) else _infinity(sign)


def _truncated_remainder(a: float, b: float) -> float:
    """It has the sign of `a`, and is exact."""
    if not b:
        raise ZeroDivisionError
    if _is_nan(b) or not _is_finite(a):
        return _nan()
    if _compare_sizes(a, b) < 0:
        return a
    _, divisor, power = _inner(b)
    left = _inner(a)[1] % divisor
    for _ in range(_inner(a)[2] - power):
        left += left - divisor if left + left >= divisor else left
    return _rounded(_inner(a)[0], left, power)


@operation("%")
def _float_remainder(a: Real, b: Real) -> float:
    left = _truncated_remainder(float(a), float(b))
    if not left:
        return _copysign(0, b)
    return left if _inner(left)[0] == _inner(float(b))[0] else left + b


@operation("//")
def _float_floor_quotient(a: Real, b: Real) -> float:
    """As in CPython, it is the whole number nearest to what is left once the remainder is gone."""
    left = _truncated_remainder(float(a), float(b))
    quotient = (a - left) / b
    if left and _inner(left)[0] != _inner(float(b))[0]:
        quotient -= 1
    if not quotient:
        return _copysign(0, a / b)
    if _inner(quotient)[2] >= 0:
        return quotient
    below = float(_floor(quotient))
    return below + 1 if quotient - below > 1 / 2 else below


@operation("divmod")
def _float_divmod(a: Real, b: Real) -> tuple:
    return a // b, a % b


def _compare_sizes(a: float, b: float) -> int:
    return _inner(a)[2] - _inner(b)[2] or _inner(a)[1] - _inner(b)[1]


@operation("order")
def _order_floats(a: float, b: float) -> int:
    """The sign of a - b, or 2 if either is NaN."""
    if _is_nan(a) or _is_nan(b):
        return 2
    if _inner(a)[0] != _inner(b)[0]:
        return _inner(a)[0] if a or b else 0
    return _inner(a)[0] * max(min(_compare_sizes(a, b), 1), -1)


@operation("order")
def _order_with_whole(a: float, b: int) -> int:
    """It is exact, where the whole number has no float."""
    near = _rounded(-1 if b < 0 else 1, abs(b), 0)
    if not _is_finite(a):
        return 2 if _is_nan(a) else _inner(a)[0]
    return _order_floats(a, near) or max(min(int(a) - b, 1), -1)


@operation("order")
def _order_whole_with(a: int, b: float) -> int:
    return 2 if _is_nan(b) else -_order_with_whole(b, a)


@operation("==")
def _equal_floats(a: Real, b: Real) -> bool:
    return _do("order", a, b) == 0


@operation("<")
def _float_below(a: Real, b: Real) -> bool:
    return _do("order", a, b) < 0


@operation("<=")
def _float_at_most(a: Real, b: Real) -> bool:
    return _do("order", a, b) <= 0


@operation(">")
def _float_above(a: Real, b: Real) -> bool:
    return b < a


@operation(">=")
def _float_at_least(a: Real, b: Real) -> bool:
    return b <= a


@operation("int", "math.trunc")
def _truncated(x: float) -> int:
    sign, significand, power = _inner(x)
    if _is_nan(x):
        raise ValueError
    if power == _SPECIAL:
        raise OverflowError
    if power >= 0:
        return sign * (significand << power)
    return sign * (significand // (1 << -power)) if power > -53 else 0


@operation(".is_integer")
def _is_integer(x: float) -> bool:
    _, significand, power = _inner(x)
    if power >= 0:
        return _is_finite(x)
    return significand % (1 << -power) == 0 if power > -53 else significand == 0


@operation("math.floor")
def _floor(x: float) -> int:
    return int(x) - (_inner(x)[0] < 0 and not x.is_integer())


@operation("math.ceil")
def _ceil(x: float) -> int:
    return -_floor(-x)


@operation("math.floor", "math.ceil", "round")
def _already_whole(number: int) -> int:
    return _address(number)


def _square_root(number: int, power: int, bits: int) -> tuple:
    """That of number · 2^power, with more than so many bits. The last is set if any were lost."""
    shift = bits + bits - _bits(number)
    shift += (power - shift) % 2
    number <<= shift
    root = 1 << (bits + 1)
    better = (root + number // root) // 2
    while better < root:
        root, better = better, (better + number // better) // 2
    return root + root + (root * root != number), (power - shift) // 2 - 1


@operation("math.sqrt")
def _sqrt(number: Real) -> float:
    x = float(number)
    if x < 0:
        raise ValueError
    if not x or not _is_finite(x):
        return x
    root, power = _square_root(_inner(x)[1], _inner(x)[2], 55)
    return _rounded(1, root, power)


def _wide_product(a: tuple, b: tuple) -> tuple:
    """Of two pairs of a significand and a power, to 78 bits."""
    product = a[0] * b[0]
    shift = max(_bits(product) - 78, 0)
    kept = product // (1 << shift)
    return kept + (kept % 2 == 0 and kept << shift != product), a[1] + b[1] + shift


@operation("** 2")
def _float_squared(x: float) -> float:
    if not _is_finite(x):
        raise NotImplementedError
    return _in_range(x * x)


@operation("** 0.5")
def _power_of_a_half(base: Real) -> float:
    x = float(base)
    if not (_is_finite(x) and x >= 0):
        raise NotImplementedError
    return _do("math.sqrt", abs(x))


@operation("**", "pow", "negative power")
def _float_power(base: Real, exponent: Real) -> float:
    """By squaring for the exponent's whole part, and by square roots for its fraction."""
    _needs(50)
    x, y = float(base), float(exponent)
    if not y:
        return float(1)
    if not (_is_finite(x) and abs(y) <= 100_000 and (x >= 0 or y.is_integer())):
        raise NotImplementedError
    whole = abs(int(y))
    sign = _inner(x)[0] if whole % 2 and y.is_integer() else 1
    if not x:
        return _ratio(sign, 0, 1, 0) if y > 0 else 1 / x
    result, square, fraction = (1, 0), (_inner(x)[1], _inner(x)[2]), abs(y) - whole
    root = square
    while whole:
        result = _wide_product(result, square) if whole % 2 else result
        whole //= 2
        square = _wide_product(square, square) if whole else square
    while fraction:
        root, fraction = _square_root(root[0], root[1], 77), fraction + fraction
        if fraction >= 1:
            result, fraction = _wide_product(result, root), fraction - 1
    if y < 0:
        return _in_range(_ratio(sign, 1, result[0], -result[1]))
    return _in_range(_rounded(sign, result[0], result[1]))
