"""A workbook's number as its sheet shows it, by the number formats of ECMA-376, 18.8.31."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general)|.', re.DOTALL)
_DIGITS = ("0", "#", "?")
_ROOMY = Context(prec=400)


def shown(value: str, number_format: str) -> str:
    """The text of a number in a format. Fractions, exponents and conditions leave it as it is.

    >>> shown("2108", "00000"), shown("0.5", "0%"), shown("-1234.5", "$#,##0.00;($#,##0.00)")
    ('02108', '50%', '($1,234.50)')
    """
    number, sections = Decimal(value), _sections(number_format)
    chosen = 1 if number < 0 else 2 if number == 0 else 0
    tokens = sections[chosen if chosen < len(sections) else 0] if sections else ()
    if not tokens:
        return value
    places = [k for k, token in enumerate(tokens) if token in _DIGITS]
    texts = [
        value.lstrip("-") if token.lower() == "general" else _literal(token) for token in tokens
    ]
    if places:
        number *= 100 ** tokens.count("%")
        number = _write_digits(number, tokens, places, texts)
    return "-" * (number < 0 and len(sections) == 1) + "".join(texts).strip()


def _write_digits(
    number: Decimal, tokens: tuple[str, ...], places: list[int], texts: list[str]
) -> Decimal:
    """Put a number's digits into `texts` at these places, and give the number as it was rounded."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = [k for k in places if k < point], [k for k in places if k > point]
    commas = [k for k, token in enumerate(tokens) if token == "," and k > places[0]]
    grouped = bool(before) and any(k < before[-1] for k in commas)
    for k in commas:
        texts[k] = ""
        number /= 1 if before and k < before[-1] else 1000
    number = number.quantize(Decimal(1).scaleb(-len(after)), ROUND_HALF_UP, _ROOMY)
    whole, _, fraction = f"{abs(number):f}".partition(".")
    whole, fraction = whole.lstrip("0"), fraction.rstrip("0")
    for k, digit in zip(after, fraction.ljust(len(after)), strict=True):
        texts[k] = digit.strip() or "0" * (tokens[k] == "0")
    if grouped and whole:
        whole = f"{int(whole):,}"
    for k in reversed(before):
        whole, digit = ("", whole) if k == before[0] else (whole[:-1], whole[-1:])
        texts[k] = digit or "0" * (tokens[k] == "0")
    if not before:
        texts[point] = whole + "."
    return number


@cache
def _sections(number_format: str) -> tuple[tuple[str, ...], ...]:
    """The tokens for positive numbers, and perhaps for negative ones and zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if (token in ("/", "E", "e", "@") and len(sections) < 4) or token[:2] in ("[<", "[>", "[="):
            return ()
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return tuple(map(tuple, sections))


def _literal(token: str) -> str:
    if token.startswith("[$"):  # A currency, and then its locale.
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1]}.get(token[0], "")  # The rest is colour and padding.
