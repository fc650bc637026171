"""Reading, rounding and writing numbers, in exact decimals."""

from decimal import Decimal

from glasswork.nvm.language.library.text import plain_spans

ROUNDINGS = {
    "nearest": "ROUND_HALF_UP",
    "down": "ROUND_FLOOR",
    "up": "ROUND_CEILING",
    "towards zero": "ROUND_DOWN",
    "from zero": "ROUND_UP",
}
ROMAN_VALUES = {
    "M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40,
    "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1,
}  # fmt: skip


def read_number(text: str, point: str = ".") -> Decimal:
    """The one number in a text, to 15 digits. It may have thousands marks and an exponent.

    >>> read_number("-$1,234.50"), read_number("2,5 kg", ","), read_number("1e-3")
    (Decimal('-1234.50'), Decimal('2.5'), Decimal('0.001'))
    """
    spans = plain_spans(text, "digits")
    if len(spans) == 0:
        raise ValueError("there is no number")
    lead = text[: spans[0][0]]
    whole = ""
    fraction = ""
    exponent = ""
    end = 0
    for start, stop in spans:
        gap = text[end:start]
        digits = text[start:stop]
        if end == 0 and (not lead.endswith(point) or lead[-2:-1].isalpha()):
            whole = digits
        elif end == 0 or (gap == point and fraction + exponent == ""):
            fraction = digits
        elif gap.lower() in ["e", "e+", "e-"] and exponent == "" and len(digits) < 3:
            exponent = gap[1:].strip("+") + digits
        elif len(gap) == 1 and gap in ",.' \xa0\u202f" and len(digits + fraction + exponent) == 3:
            whole += digits
        else:
            raise ValueError("there is more than one number")
        end = stop
    power = int(exponent) if exponent != "" else 0
    whole = whole.lstrip("0")
    if len(whole) + max(power, 0) > 15 or power < -15:
        raise ValueError("the number has more than 15 digits")
    fraction = fraction[: 16 - len(whole)]
    units = int("0" + whole + fraction)
    places = len(fraction)
    if len(whole) + places > 15:
        units = (units + 5) // 10
        places -= 1
    sign = lead.removesuffix(point).rstrip("$€£¥₹")
    if sign.endswith("−") or (sign.endswith("-") and not sign[-2:-1].isalnum()):
        units = -units
    return Decimal(units).scaleb(power - places)


def read_numbers(cells: list[str], point: str = ".") -> list[Decimal]:
    """The numbers in those cells of a column that are not empty."""
    return [read_number(cell, point) for cell in cells if cell != ""]


def round_number(number: Decimal, step: str, way: str = "nearest") -> Decimal:
    """A multiple of the step, in one of the `ROUNDINGS`. Halves go away from zero.

    >>> round_number(Decimal("3.14"), "0.25", "down")
    Decimal('3.00')
    """
    return (number / Decimal(step)).quantize(Decimal(1), ROUNDINGS[way]) * Decimal(step)


def round_digits(number: Decimal, digits: int) -> Decimal:
    """The nearest number with so many significant digits."""
    whole, _, fraction = f"{abs(number):f}".partition(".")
    size = len((whole + fraction).lstrip("0")) - len(fraction)
    return number.quantize(Decimal(1).scaleb(size - digits), "ROUND_HALF_UP")


def format_number(
    number: Decimal,
    decimals: int = 0,
    digits: int = 1,
    thousands: str = "",
    point: str = ".",
    fill: str = "0",
) -> str:
    """A number, filled out to at least `digits` before the point and `decimals` after it.

    >>> format_number(Decimal("1234.5"), decimals=2, thousands=",")
    '1,234.50'
    """
    whole, _, fraction = f"{abs(number):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals, fill)
    if fill == "0":
        whole = whole.lstrip("0").rjust(digits, "0")
    if thousands != "":
        for position in range(len(whole) - 3, 0, -3):
            whole = whole[:position] + thousands + whole[position:]
    if number < 0:
        whole = "-" + whole
    return whole.rjust(digits) + (point + fraction if fraction != "" else "")


def read_minutes(text: str) -> Decimal:
    """The minutes in a duration such as 37:30 or 0:05:45."""
    parts = text.removeprefix("-").split(":")
    if not 2 <= len(parts) <= 3 or not "".join(parts).isdecimal():
        raise ValueError("there is no duration")
    seconds = 3600 * int(parts[0]) + 60 * int(parts[1]) + (int(parts[2]) if len(parts) > 2 else 0)
    return Decimal(-seconds if text.startswith("-") else seconds) / 60


def format_minutes(minutes: Decimal, digits: int = 1, seconds: bool = False) -> str:
    """A duration as hours of so many `digits`, minutes and perhaps seconds.

    >>> format_minutes(Decimal(2250)), format_minutes(Decimal("5.75"), 2, True)
    ('37:30', '00:05:45')
    """
    total = int(round_number(abs(minutes) * 60, "1" if seconds else "60"))
    text = str(total // 3600).zfill(digits) + f":{total // 60 % 60:02}"
    return ("-" if minutes < 0 else "") + text + (f":{total % 60:02}" if seconds else "")


def format_roman(number: int) -> str:
    """A number from 1 to 3999 in Roman numerals."""
    if not 0 < number < 4000:
        raise ValueError("there is no such Roman numeral")
    text = ""
    for letters, value in ROMAN_VALUES.items():
        text += letters * (number // value)
        number %= value
    return text


def read_roman(text: str) -> int:
    """The number that a Roman numeral in capitals stands for."""
    values = [ROMAN_VALUES[letter] for letter in text]
    number = sum([-a if a < b else a for a, b in zip(values, values[1:] + [0])])
    if format_roman(number) != text:
        raise ValueError("there is no such Roman numeral")
    return number


def ordinal_suffix(count: int) -> str:
    """The English ending of 1st, 2nd, 3rd, 4th and so on."""
    if count % 10 > 3 or count % 100 // 10 == 1:
        return "th"
    return ["th", "st", "nd", "rd"][count % 10]
