"""Reading numbers from text, arithmetic in exact decimals, rounding, and writing the result."""

import re
from decimal import Decimal

from glasswork.nvm.language.library.numerals import read_number
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.spelling import Spelt, formula_text, sql_text

WAY_BITS = {"nearest": 0, "down": 3, "up": 3.5, "towards zero": 4, "from zero": 5}
_LEADING_BITS = {"1": 0, "5": 2, "2": 3.5, "2.5": 4, "1.5": 5, "3": 5.5, "4": 6, "6": 6.5}
STEP_BITS = {
    f"{Decimal(leading).scaleb(power).normalize():f}": bits + 0.3 * min(abs(power), 6)
    for leading, bits in _LEADING_BITS.items()
    for power in (range(-12, 10) if leading == "1" else range(-3, 7) if bits < 5 else range(3))
}
"""The steps to round to."""
UNITS = [
    *map(Decimal, ["7", "12", "24", "52", "60", "365", "365.25", "1024", "1440", "3600"]),
    *map(Decimal, ["2.54", "25.4", "0.3048", "0.9144", "1.609344", "1.852"]),
    *map(Decimal, ["0.45359237", "28.349523125", "3.785411784", "29.5735295625", "273.15"]),
]
"""Constants that define the calendar's units, and the customary ones in metric units."""
_TWO, _ORDER = "a: Decimal, b: Decimal -> Decimal", "a: Decimal, b: Decimal -> bool"
_FORMULA_WAYS = {"nearest": "ROUND", "towards zero": "ROUNDDOWN", "from zero": "ROUNDUP"}
_SQL_WAYS = {"nearest": "round", "down": "floor", "up": "ceil", "towards zero": "trunc"}
_NOISE = 9  # Past so many decimals, a spreadsheet's sum holds only the noise of binary fractions.


def number_bits(number: Decimal | int) -> float:
    """For a constant, by its significant digits and its size. Rates near 1 are common."""
    size = abs(Decimal(number)).normalize()
    digits, power = size.as_tuple().digits, abs(size.adjusted())
    if digits in ((0,), (1,)):
        return 1 + 0.3 * power + 2 * (number < 0)
    if size in UNITS:
        return 6 + (len(digits) > 2) + 2 * (number < 0)
    lead = 1.5 if digits == (5,) or 1 < size < 2 else 3
    return 2 + lead + 3.8 * (len(digits) - 1) + 0.7 * power + 2 * (number < 0)


def places(number: Spelt) -> int:
    """The most decimals that any of an argument's values needs."""
    return max(len(f"{Decimal(each):f}".partition(".")[2].rstrip("0")) for each in number.values)


def _strays(text: Spelt, point: str) -> list[str] | None:
    """The characters that stand around or among the digits, if leaving them out does no harm."""
    strays = sorted(set("".join(text.values)) - set(f"-0123456789{point}"))
    table = str.maketrans(point, ".", "".join(strays))
    for each in text.values:
        bare = each.translate(table)
        if not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", bare) or Decimal(bare) != read_number(
            each, point
        ):
            return None
    return strays


def _formula_number(text: Spelt, point: str = ".") -> str:
    if text.stored:
        return text.stored
    if (strays := _strays(text, point)) is None or len(strays) > 8:
        return ""
    for stray in strays:
        text = Spelt(f'SUBSTITUTE({text},{formula_text(stray)},"")')
    return f'_xlfn.NUMBERVALUE({text},"{point}","_")'


def sql_number(text: Spelt, point: str = ".") -> str:
    """The number in a text, with room for more decimals than it has so far."""
    if (strays := _strays(text, point)) is None:
        return ""
    scale = max(6, places(Spelt.of("", [read_number(each, point) for each in text.values])))
    bare = f"regexp_replace({text}, '[^-0-9{point}]', '', 'g')" if strays else text
    bare = bare if point == "." else f"replace({bare}, ',', '.')"
    return f"TRY_CAST({bare} AS DECIMAL(38, {scale}))"


def sql_decimal(double: str) -> str:
    """A binary fraction, as DuckDB's quotients are, as the decimal that it stands for."""
    return f"TRY_CAST(printf('%.15g', {double}) AS DECIMAL(38, 18))"


def formula_exact(number: str) -> str:
    """A formula's number without the noise that a difference leaves."""
    return f"ROUND({number},{_NOISE})" if re.search(r"[-+]|SUM", number) else number


def _formula_rounded(number: Spelt, step: Spelt, way: Spelt) -> str:
    size, name = Decimal(step.value), _FORMULA_WAYS.get(way.value)
    if not name and min(number.values) >= 0:
        name = "ROUNDDOWN" if way.value == "down" else "ROUNDUP"
    if name and size.normalize().as_tuple().digits == (1,):
        return f"{name}({formula_exact(number)},{-size.adjusted()})"
    count = f"ROUND({number.factor}/{size},{_NOISE})"
    if name:
        return f"{name}({count},0)*{size}"
    return f"INT({count})*{size}" if way.value == "down" else f"-INT(-{count})*{size}"


def _sql_rounded(number: Spelt, step: Spelt, way: Spelt) -> str:
    size, name = Decimal(step.value), _SQL_WAYS.get(way.value)
    if name in ("round", "trunc") and size.normalize().as_tuple().digits == (1,):
        return f"{name}({number}, {-size.adjusted()})"
    count = number if size == 1 else sql_decimal(f"{number.factor} / {size}")
    whole = f"{name}({count})" if name else f"sign({count}) * ceil(abs({count}))"
    return whole if size == 1 else f"{whole} * {size}"


def _formula_written(number: Spelt, *options: Spelt) -> str:
    decimals, digits, thousands, point, fill = (each.value for each in options)
    if fill != "0" or (most := places(number)) > 15:
        return ""
    whole = ("0" * digits).rjust(4 if thousands else 1, "#")
    whole = f"{whole[:-3]},{whole[-3:]}" if thousands else whole
    pattern = '"' + f"{whole}.{('0' * decimals).ljust(most, '#')}".removesuffix(".") + '"'
    if most and not decimals:  # Excel would end a whole number in a point.
        pattern = f'IF(MOD(ROUND({number},{most}),1)=0,"{whole}",{pattern})'
    return _with_marks(f"TEXT({number},{pattern})", thousands, point, 'SUBSTITUTE({},"{}",{})')


def _sql_written(number: Spelt, *options: Spelt) -> str:
    decimals, digits, thousands, point, fill = (each.value for each in options)
    most = max(decimals, places(number))
    padded = digits > 1 and (thousands or min(number.values) < 0)
    if fill != "0" or most > 15 or padded or digits == 0:
        return ""
    width = f"0{digits + most + bool(most)}" * (digits > 1)
    text = f"format('{{:{width}{',' * bool(thousands)}.{most}f}}', {number.atom}::DOUBLE)"
    if most > decimals:
        zeros = rf"'(\.\d{{{decimals}}}\d*?)0+$', '\1'" if decimals else r"'\.?0+$', ''"
        text = f"regexp_replace({text}, {zeros})"
    return _with_marks(text, thousands, point, "replace({}, '{}', {})")


def _with_marks(text: str, thousands: str, point: str, template: str) -> str:
    """A number that has a comma and a point, with other marks in their places."""
    quoted = formula_text if template.isupper() else sql_text
    swaps = [(".", "_"), (",", thousands), ("_", point)] if thousands else [(".", point)]
    for old, new in swaps if (thousands or ",", point) != (",", ".") else ():
        text = template.format(text, old, quoted(new))
    return text


def _formula_minutes(text: Spelt) -> str:
    parts = [f'TRIM(MID(SUBSTITUTE({text},":",REPT(" ",20)),{20 * k + 1},20))' for k in range(3)]
    read = f'{parts[0]}*60+{parts[1]}+("0"&{parts[2]})/60'
    return f"{text.stored}*1440" if text.stored else read * (min(text.values) >= "0")


def _sql_minutes(text: Spelt) -> str:
    parts = [f"TRY_CAST(split_part({text}, ':', {k}) AS INTEGER)" for k in (1, 2, 3)]
    seconds = sql_decimal(f"coalesce({parts[2]}, 0) / 60")
    return f"{parts[0]} * 60 + {parts[1]} + {seconds}" * (min(text.values) >= "0")


def _formula_duration(minutes: Spelt, digits: Spelt, seconds: Spelt) -> str:
    whole = f"ROUND({minutes.factor}*60,0)/86400" if seconds.value else f"ROUND({minutes},0)/1440"
    pattern = f"[{'h' * digits.value}]:mm{':ss' * seconds.value}"
    return f'TEXT({whole},"{pattern}")' * (min(minutes.values) >= 0)


def _sql_duration(minutes: Spelt, digits: Spelt, seconds: Spelt) -> str:
    total = (
        f"round({minutes.factor} * 60)::BIGINT" if seconds.value else f"round({minutes})::BIGINT"
    )
    parts = f"{total} // 3600, {total} // 60 % 60" if seconds.value else f"{total} // 60"
    text = f"printf('%0{digits.value}d:%02d{':%02d' * seconds.value}', {parts}, {total} % 60)"
    return text * (min(minutes.values) >= 0)


def _binary(signature: str, code: str, bits: float, formula: str, sql: str) -> Primitive:
    options = {"a": number_bits, "b": number_bits}
    return Primitive(signature, code, bits, options=options, name="value", formula=formula, sql=sql)


READ_NUMBER = Primitive(
    "s: str, point: str -> Decimal",
    "read_number(s, point)",
    2,
    options={"point": lambda point: 3 * (point != ".")},
    name="number",
    formula=lambda s, point: _formula_number(s, point.value),
    sql=lambda s, point: sql_number(s, point.value),
)
READ_PLAIN = Primitive(
    "s: str -> Decimal", "Decimal(s)", 2, name="number", formula=_formula_number, sql=sql_number
)
OR_ZERO = Primitive(
    "s: str -> str",
    's or "0"',
    1,
    formula='IF({0}="","0",{0})',
    sql="coalesce(nullif({0}, ''), '0')",
)
READ_MINUTES = Primitive(
    "s: str -> Decimal",
    "read_minutes(s)",
    2,
    name="minutes",
    formula=_formula_minutes,
    sql=_sql_minutes,
)
READ_ROMAN = Primitive("s: str -> int", "read_roman(s)", 8, formula="_xlfn.ARABIC({0})")
READ_DIGITS = Primitive(
    "s: str, base: int -> int",
    "int(s, base)",
    8,
    options={"base": lambda _: 1},
    formula="_xlfn.DECIMAL({0},{1})",
)
READ_WHOLE = Primitive(
    "s: str -> int",
    "int(s)",
    2,
    name="number",
    formula=_formula_number,
    sql="TRY_CAST({0} AS INTEGER)",
)
AS_DECIMAL = Primitive("n: int -> Decimal", "Decimal(n)", 0, name="value", formula="{0}", sql="{0}")
AS_WHOLE = Primitive(
    "a: Decimal -> int", "int(a)", 0, formula="TRUNC({0})", sql="trunc({0})::INTEGER"
)

PLUS = _binary(_TWO, "a + b", 2, "{0}+{1}", "{0} + {1}")
MINUS = _binary(_TWO, "a - b", 2, "{0}-{1.factor}", "{0} - {1.factor}")
TIMES = _binary(_TWO, "a * b", 2, "{0.factor}*{1.factor}", "{0.factor} * {1.factor}")
OVER = _binary(_TWO, "a / b", 2.5, "{0.factor}/{1.atom}", sql_decimal("{0.factor} / {1.atom}"))
GREATEST = _binary(_TWO, "max(a, b)", 4, "MAX({0},{1})", "greatest({0}, {1})")
LEAST = _binary(_TWO, "min(a, b)", 4, "MIN({0},{1})", "least({0}, {1})")
APART = _binary(_TWO, "abs(a - b)", 6, "ABS({0}-{1.factor})", "abs({0} - {1.factor})")
MODULO = _binary(
    _TWO, "a % b", 7, "{0}-{1.factor}*TRUNC({0.factor}/{1.atom})", "{0.atom} % {1.atom}"
)
BELOW = Primitive(
    _ORDER,
    "a < b",
    1,
    options={"b": number_bits},
    formula=lambda a, b: f"{formula_exact(a)}<{formula_exact(b)}",
    sql="{0} < {1}",
)
UP_TO = Primitive(
    _ORDER,
    "a <= b",
    1,
    options={"b": number_bits},
    formula=lambda a, b: f"{formula_exact(a)}<={formula_exact(b)}",
    sql="{0} <= {1}",
)

ROUND = Primitive(
    "a: Decimal, step: str, way: str -> Decimal",
    "round_number(a, step, way)",
    2,
    options={"step": STEP_BITS.__getitem__, "way": WAY_BITS.__getitem__},
    name="rounded",
    formula=_formula_rounded,
    sql=_sql_rounded,
)
ROUND_DIGITS = Primitive(
    "a: Decimal, n: int -> Decimal",
    "round_digits(a, n)",
    5,
    options={"n": lambda _: 1},
    name="rounded",
    formula="ROUND({0},{1}-1-INT(LOG10(ABS({0})+({0}=0))))",
    sql="TRY_CAST(printf('%.{1}g', {0.atom}::DOUBLE * (1 + 4e-16)) AS DECIMAL(38, 18))",
)

WRITE_NUMBER = Primitive(
    "a: Decimal, decimals: int, digits: int, thousands: str, point: str, fill: str -> str",
    "format_number(a, decimals=decimals, digits=digits, thousands=thousands, point=point, "
    "fill=fill)",
    0.5,
    options={
        "decimals": lambda _: 0,
        "digits": lambda digits: 2 * (digits != 1),
        "thousands": lambda mark: 2 * bool(mark),
        "point": lambda mark: 2 * (mark != "."),
        "fill": lambda fill: 6.5 * (fill != "0"),
    },
    formula=_formula_written,
    sql=_sql_written,
)
WRITE_MINUTES = Primitive(
    "a: Decimal, digits: int, seconds: bool -> str",
    "format_minutes(a, digits, seconds)",
    2,
    options={"digits": lambda digits: 0.5 * (digits - 1), "seconds": lambda _: 0},
    formula=_formula_duration,
    sql=_sql_duration,
)
WRITE_ROMAN = Primitive("n: int -> str", "format_roman(n)", 8, formula="ROMAN({0})")
WRITE_DIGITS = Primitive(
    "n: int, code: str -> str", "format(n, code)", 8, options={"code": lambda code: len(code)}
)
ORDINAL = Primitive(
    "n: int -> str",
    "ordinal_suffix(n)",
    6,
    formula='MID("thstndrdth",MIN(9,2*MOD({0},10)*(INT(MOD({0},100)/10)<>1)+1),2)',
    sql="['th', 'st', 'nd', 'rd', 'th']"
    "[least({0.atom} % 10 * ({0.atom} % 100 // 10 <> 1)::INT, 4) + 1]",
)
ONE_LESS = Primitive("n: int -> int", "n - 1", 1, formula="{0}-1", sql="{0} - 1")
