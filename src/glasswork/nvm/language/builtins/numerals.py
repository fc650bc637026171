"""Numbers to text and back, and padding."""

from glasswork.nvm.language.builtins import Whole, operation
from glasswork.nvm.language.builtins.machine import _address, _property, _tens, _times_ten, _units


@operation("str", "part")
def _same_text(text: str) -> str:
    return text


@operation("str")
def _truth_text(truth: bool) -> str:
    return "True" if truth else "False"


@operation("str")
def _numeral(number: Whole) -> str:
    left = abs(number)
    digits = ["0123456789"[_units(left)]]
    while left >= 10:
        left = _tens(left)
        digits.append("0123456789"[_units(left)])
    if number < 0:
        digits.append("-")
    return "".join(digits[::-1])


def _without_blanks(text: str) -> str:
    """Not all of what `strip` takes may stand round a number."""
    start, stop = 0, len(text)
    while start < stop and _property(text[start], "isblank"):
        start += 1
    while start < stop and _property(text[stop - 1], "isblank"):
        stop -= 1
    return text[start:stop]


@operation("int")
def _zero() -> int:
    return 0


@operation("str")
def _no_text() -> str:
    return ""


@operation("int")
def _number(text: str) -> int:
    text = _without_blanks(text)
    number, after_digit = 0, False
    for k, character in enumerate(text):
        digit = _property(character, "decimal")
        if digit >= 0:
            number = _times_ten(number) + digit
        elif not (character == "_" if after_digit else k == 0 and character in "+-"):
            raise ValueError
        after_digit = digit >= 0
    if not after_digit:
        raise ValueError
    return -number if text[0] == "-" else number


@operation("int")
def _number_in(text: str, base: int) -> int:
    text = _without_blanks(text)
    sign, digits = text[:1], text[int(text[:1] in ("+", "-")) :]
    if base == 0:  # The prefix says which. With none, only zero may start with a 0.
        letter = "bBoOxX".find(digits[1:2] or "?") if digits[:1] == "0" else 6
        base = (2, 2, 8, 8, 16, 16, 10, 1)[letter]
    elif not 2 <= base <= 36:
        raise ValueError
    prefix = "0b0B" if base == 2 else "0o0O" if base == 8 else "0x0X"
    if base in (2, 8, 16) and digits[:2] in (prefix[:2], prefix[2:]):
        digits = digits[2:].removeprefix("_")
    number, after_digit = 0, False
    for character in digits:
        digit = _property(character, "digit")
        if 0 <= digit < base:
            number = number * base + digit
        elif character != "_" or not after_digit:
            raise ValueError
        after_digit = character != "_"
    if not after_digit:
        raise ValueError
    return -number if sign == "-" else number


@operation("numeral", "numeral d")
def _decimal_numeral(number: int) -> str:
    return str(_address(number))


@operation("numeral")
def _numeral_in(number: int, digits: str) -> str:
    left = abs(number)
    written = [digits[left % len(digits)]]
    while left >= len(digits):
        left //= len(digits)
        written.append(digits[left % len(digits)])
    return "-" * (number < 0) + "".join(written[::-1])


@operation("bin")
def _bin(number: int) -> str:
    return "-" * (number < 0) + "0b" + _numeral_in(abs(number), "01")


@operation("oct")
def _oct(number: int) -> str:
    return "-" * (number < 0) + "0o" + _numeral_in(abs(number), "01234567")


@operation("hex")
def _hex(number: int) -> str:
    return "-" * (number < 0) + "0x" + _numeral_in(abs(number), "0123456789abcdef")


@operation("grouped")
def _grouped(numeral: str) -> str:
    end = start = int(numeral[0] == "-")
    while end < len(numeral) and "0" <= numeral[end] <= "9":
        end += 1
    for place in range(end - 3, start, -3):
        numeral = numeral[:place] + "," + numeral[place:]
    return numeral


@operation("signed")
def _signed(numeral: str) -> str:
    return numeral if numeral[0] == "-" else "+" + numeral


@operation("width")
def _width(width: Whole) -> int:
    if width < 0:
        raise NotImplementedError
    return width


def _padding(text: str, width: int, fill: str) -> str:
    if len(fill) != 1:
        raise NotImplementedError
    return fill * (width - len(text))


@operation(".ljust")
def _ljust(text: str, width: int, fill: str = " ") -> str:
    return text + _padding(text, width, fill)


@operation(".rjust")
def _rjust(text: str, width: int, fill: str = " ") -> str:
    return _padding(text, width, fill) + text


@operation(".center")
def _center(text: str, width: int, fill: str = " ") -> str:
    padding = _padding(text, width, fill)
    before = (len(padding) + width % 2) // 2
    return padding[:before] + text + padding[before:]


@operation(".zfill")
def _zfill(text: str, width: int) -> str:
    sign = int(text[:1] == "-" or text[:1] == "+")
    return text[:sign] + _padding(text, width, "0") + text[sign:]


@operation("format")
def _format_number(number: int, side: str, width: int, fill: str) -> str:
    return _format_text(str(_address(number)), "=" if side == "0" else side or ">", width, fill)


@operation("format")
def _format_text(text: str, side: str, width: int, fill: str) -> str:
    """The side "=" is a number's zeros, which follow its sign, and "0" is a text's."""
    if side == "=":
        return text.zfill(width)
    padding = _padding(text, width, side if side == "0" else fill)
    before = len(padding) if side == ">" else len(padding) // 2 if side == "^" else 0
    return padding[:before] + text + padding[before:]
