"""Floats in decimal: rounding to places, reading, and writing. All of it is exact arithmetic."""

from glasswork.nvm.language.builtins import Fraction, Real, Whole, _do, operation
from glasswork.nvm.language.builtins.floats import (
    _LEAD,
    _LEAST,
    _in_range,
    _infinity,
    _is_finite,
    _is_nan,
    _nan,
    _nearest,
    _ratio,
    _rounded,
)
from glasswork.nvm.language.builtins.machine import _inner, _property, _tens, _times_ten
from glasswork.nvm.language.builtins.numerals import _without_blanks


def _shifted(number: int, places: int) -> int:
    """number · 10^places, or the number itself if those are negative."""
    for _ in range(places):
        number = _times_ten(number)
    return number


def _digits(number: int) -> int:
    count = 1
    while number > 9:
        number, count = _tens(number), count + 1
    return count


def _scaled(x: float, places: int) -> int:
    """The whole number nearest to |x| · 10^places."""
    _, significand, power = _inner(x)
    if power + 54 + 4 * max(places, 0) < 0:
        return 0
    fives = 5 ** abs(places)
    above, below = (significand * fives, 1) if places > 0 else (significand, fives)
    return _nearest(above << max(power + places, 0), below << max(-power - places, 0))


def _from_digits(sign: int, number: int, exponent: int) -> float:
    """The float nearest to sign · number · 10^exponent."""
    if number == 0 or exponent + _digits(number) < -324:
        return _rounded(sign, 0, 0)
    if exponent > 308:
        return _infinity(sign)
    return _ratio(sign, number * 5 ** max(exponent, 0), 5 ** max(-exponent, 0), exponent)


@operation("round")
def _round_float(x: float) -> int:
    return _inner(x)[0] * _scaled(x, 0) if _is_finite(x) else int(x)


@operation("round")
def _round_float_to(x: float, ndigits: int) -> float:
    if not _is_finite(x) or ndigits >= max(-_inner(x)[2], 0):
        return x
    return _in_range(_from_digits(_inner(x)[0], _scaled(x, max(ndigits, -309)), -ndigits))


@operation("round")
def _round_whole_to(number: int, ndigits: int) -> int:
    if ndigits < -_digits(abs(number)):
        return 0
    return _shifted(_nearest(number + 0, _shifted(1, -ndigits)), -ndigits)


def _scanned(text: str) -> tuple:
    """The digits of an unsigned numeral as one number, or else -1, and its power of ten."""
    body, mark, scale = text.lower().partition("e")
    whole, _, fraction = body.partition(".")
    parts = whole, fraction, scale[int(scale[:1] in ("+", "-")) :]
    for part in parts:
        runs = part.split("_") if part else []
        if not all(run.isdecimal() for run in runs):
            return -1, 0
    if not (whole or fraction) or (mark and not parts[2]):
        return -1, 0
    number = 0
    for character in (whole + fraction).replace("_", ""):
        number = _times_ten(number) + _property(character, "decimal")
    return number, (int(scale) if mark else 0) - len(fraction.replace("_", ""))


@operation("float")
def _read_float(text: str) -> float:
    text = _without_blanks(text).lower()
    sign, text = -1 if text[:1] == "-" else 1, text[int(text[:1] in ("+", "-")) :]
    if text in ("inf", "infinity", "nan"):
        return _nan() * sign if text == "nan" else _infinity(sign)
    number, exponent = _scanned(text)
    if number < 0:
        raise ValueError
    return _from_digits(sign, number, exponent)


def _shortest(x: float) -> tuple:
    """The fewest digits that read back as |x|, and the power of ten of the first.

    This is Steele and White's method: x is left / unit, and its neighbours' halfway points lie
    `below` and `above` it.
    """
    _, significand, power = _inner(x)
    above, unit = 2 << max(power, 0), 4 << max(-power, 0)
    below = above // 2 if significand == _LEAD and power > _LEAST else above
    left, even, exponent = significand * (above + above), 1 - significand % 2, -1
    while left + above + even > unit:
        unit, exponent = _times_ten(unit), exponent + 1
    while _times_ten(left + above) + even <= unit:
        left, above, below = _times_ten(left), _times_ten(above), _times_ten(below)
        exponent -= 1
    number = 0
    while True:
        number, left = _times_ten(number), _times_ten(left)
        above, below = _times_ten(above), _times_ten(below)
        while left >= unit:
            number, left = number + 1, left - unit
        down, up = left < below + even, left + above + even > unit
        if down or up:
            return number + (up and (not down or left + left + number % 2 > unit)), exponent


def _pointed(number: int, places: int) -> str:
    """number / 10^places, written out."""
    digits = str(number).zfill(places + 1)
    return digits[:-places] + "." + digits[-places:] if places > 0 else digits + "0" * -places


def _scientific(number: int, places: int, exponent: int) -> str:
    return f"{_pointed(number, places)}e{exponent:+03d}"


def _with_sign(x: float, text: str) -> str:
    if _is_nan(x):
        return "nan"
    return "-" * (_inner(x)[0] < 0) + (text if _is_finite(x) else "inf")


@operation("str", "repr", "numeral")
def _float_text(x: float) -> str:
    if not x or not _is_finite(x):
        return _with_sign(x, "0.0")
    number, exponent = _shortest(x)
    places = _digits(number) - 1
    if not -4 <= exponent < 16:
        return _with_sign(x, _scientific(number, places, exponent))
    return _with_sign(x, _pointed(number, places - exponent) + ".0" * (places <= exponent))


@operation("numeral f")
def _fixed(number: Real, places: Whole) -> str:
    x, places = float(number), 6 if places < 0 else places
    return _with_sign(x, _pointed(_scaled(x, places) if _is_finite(x) else 0, places))


@operation("numeral %")
def _percentage(number: Real, places: Whole) -> str:
    return _fixed(float(number) * 100, places) + "%"


def _significant(x: float, places: int) -> tuple:
    """|x| rounded to 1 + `places` digits, and the power of ten of the first."""
    if not x or not _is_finite(x):
        return 0, 0
    exponent = _shortest(x)[1] - 1
    while _digits(_scaled(x, places - exponent)) > places + 1:
        exponent += 1
    return _scaled(x, places - exponent), exponent


@operation("numeral e")
def _exponential(number: Real, places: Whole) -> str:
    x, places = float(number), 6 if places < 0 else places
    digits, exponent = _significant(x, places)
    return _with_sign(x, _scientific(digits, places, exponent))


@operation("numeral g")
def _general(number: Real, precision: Whole) -> str:
    x, most = float(number), 5 if precision < 0 else max(precision - 1, 0)
    digits, exponent = _significant(x, most)
    places = most
    while places and digits % 10 == 0:
        digits, places = _tens(digits), places - 1
    if -4 <= exponent <= most:
        return _with_sign(x, _pointed(digits, places - exponent))
    return _with_sign(x, _scientific(digits, places, exponent))


@operation("format")
def _format_fraction(x: Fraction, side: str, width: int, fill: str) -> str:
    return _do("format", str(x), "=" if side == "0" else side or ">", width, fill)
