"""Pieces that read a number, scale, round or shift it, and write it as the outputs do."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import chain, product
from math import floor
from typing import NamedTuple

from glasswork.nvm.synthesis.text.steps import Piece, Step, composed, step
from glasswork.nvm.terms.operations import cutting, decimals
from glasswork.nvm.terms.operations.decimals import AS_DECIMAL, AS_WHOLE, STEP_BITS, WRITE_NUMBER
from glasswork.nvm.terms.operations.editing import PAD_LEFT

_MAX_SOURCES, _MAX_SCALED, _MAX_TRIED, _MAX_LENGTH = 20, 6, 400, 200
_SCALES = [step(decimals.TIMES, 10**power) for power in (2, 3, 1, 6, 4)]
_SCALES += [step(decimals.OVER, 10**power) for power in (3, 2, 6, 1, 9, 4)]
_SCALES = [scale.dearer(2 * (scale.constants[0] in (10, 10_000)) + 0.5) for scale in _SCALES]
_STEPS = [size for size in STEP_BITS if float(size) >= 1e-6]
_POWERS_OF_TEN = [size for size in _STEPS if size.strip("0.") == "1"]
_MARKS = [("", "."), (",", "."), ("", ","), (".", ","), (" ", ","), (" ", "."), ("'", ".")]
_MARKS += [("\xa0", ","), ("\u202f", ",")]  # As French spreadsheets save them.
_OTHER_READERS = [step(decimals.READ_ROMAN), *(step(decimals.READ_DIGITS, b) for b in (2, 8, 16))]
_OTHER_WRITERS = [step(decimals.ORDINAL), step(decimals.WRITE_ROMAN)]
_OTHER_WRITERS += [
    step(decimals.WRITE_DIGITS, code) for code in ("b", "o", "X", "x", "02X", "02x", "08b")
]


class _Numeral(NamedTuple):
    """How an output writes a number. The widths count zeros, and then spaces too."""

    marks: tuple[str, str]
    digits: int
    decimals: int
    spaced: tuple[int, int]
    width: int  # Of all of it, if two spaces or more stand before it, or one starts the output.


def number_sources(regions: Sequence[Piece]) -> list[Piece]:
    """The cheapest ways to read numbers. Those with the same values follow one another."""
    sources: dict[tuple, list[Piece]] = {}
    for region in regions[:_MAX_TRIED]:
        if any(text and len(text) > _MAX_LENGTH for text in region.values):
            continue
        commas = any(text and "," in text for text in region.values)
        by_position = region.chain[-1].primitive in (cutting.INITIAL, *cutting.BY_POSITION)
        for source in map(region.then, _readers(by_position)[: 1 + commas]):
            if _most(number is not None for number in source.values):
                sources.setdefault(source.values, []).append(source)
    cheapest = sorted(sources.values(), key=lambda each: each[0].bits)[:_MAX_SOURCES]
    return [source for equivalents in cheapest for source in _with_comma(equivalents[:4])]


def _with_comma(readings: Sequence[Piece]) -> Sequence[Piece]:
    """Cutting ",00" off a cell does not save the price of reading its decimal comma."""
    point, comma = _readers(False)
    cells = {each.chain[0] for each in readings if each.chain[1:] == (comma,)}
    return [
        each._replace(bits=each.bits + comma.bits - point.bits)
        if each.chain[0] in cells and each.chain[-1] is point
        else each
        for each in readings
    ]


def other_numerals(regions: Sequence[Piece], outputs: Sequence[str]) -> Iterator[Piece]:
    """Numbers that are read from Roman numerals or in another base, if every output has them."""
    for region in regions[:_MAX_TRIED] if len(outputs) > 1 else ():
        if all(text and len(text) < 33 and text.isalnum() for text in region.values):
            for number in map(region.then, _OTHER_READERS):
                if all(str(n) in output for n, output in zip(number.values, outputs, strict=True)):
                    yield number.then(step(AS_DECIMAL))


def number_pieces(
    sources: Sequence[Piece], calculated: Sequence[Piece], outputs: Sequence[str]
) -> Iterator[Piece]:
    """The pieces whose numbers most of the outputs hold. The sources' values must differ.

    The `calculated` numbers are only written, even if few of the outputs hold them.
    """
    numerals = [_numerals(output) for output in outputs]
    targets = [{_approximately(number) for number in found} for found in numerals]

    def written(piece: Piece) -> list[list[_Numeral]]:
        pairs = zip(piece.values, numerals, strict=True)
        return [[] if number is None else found.get(abs(number), []) for number, found in pairs]

    for rank, source in enumerate(sources):
        if all(number is None or number == int(number) for number in source.values):
            writers = (
                _OTHER_WRITERS if rank < _MAX_SCALED and len(outputs) > 1 else _OTHER_WRITERS[:1]
            )
            yield from map(source.then(step(AS_WHOLE)).then, writers)
        for piece, places in (
            _calculations(source, targets, rank < _MAX_SCALED) if any(numerals) else ()
        ):
            if _most(map(bool, found := written(piece))):
                unchanged = piece.values == source.values
                cents = places is None and {each[0].decimals for each in found if each} == {2}
                formats = _formats([*chain(*found)], 2 if cents else places, unchanged)
                yield from map(piece.then, formats)
    for piece in calculated:
        shown = {each[0].decimals for each in written(piece) if each}
        unchanged = piece.chain[-1].primitive is decimals.READ_NUMBER
        places = min(shown) if len(shown) == 1 else 0
        yield from map(piece.then, _formats([*chain(*written(piece))], places, unchanged))
        if all(":" in output for output in outputs):
            options = product((1, 2), (False, True))
            yield from (piece.then(step(decimals.WRITE_MINUTES, *each)) for each in options)


@cache
def _readers(by_position: bool) -> list[Step]:
    """With a decimal point and with a comma. Digits cut out by position are seldom a quantity."""
    return [step(decimals.READ_NUMBER, point).dearer(3 * by_position) for point in ".,"]


def _most(truths: Iterator[bool]) -> bool:
    """Whether at least half are true. The rest may belong to another branch."""
    listed = list(truths)
    return 2 * sum(listed) >= len(listed)


def _approximately(number: Decimal) -> float:
    return float(f"{number:.12g}")


def _numerals(output: str) -> dict[Decimal, list[_Numeral]]:
    """Every number that a part of an output could stand for, without its sign."""
    found: dict[Decimal, list[_Numeral]] = {}
    for thousands, point in [*_MARKS, ("", "\0")]:
        groups = rf"\d{{1,3}}(?:{re.escape(thousands)}\d{{3}})+" if thousands else r"\d*"
        for match in re.finditer(rf"( *-?)({groups})(?:({re.escape(point)})(\d*)( *))?", output):
            lead, whole, mark, fraction, spaces = match.groups("")
            whole = whole.replace(thousands, "")
            if 0 < len(whole + fraction) <= 15:
                marks = (thousands, point if fraction or thousands else ".")
                digits = len(whole) if whole[:1] in ("0", "") else 1
                spaced = (len(lead + whole), len(fraction + spaces))
                padded = lead.startswith(" ") or bool(mark and spaces)
                aligned = lead.startswith("  " if match.start() else " ")
                width = len(match[0].rstrip(" ").removesuffix(point)) * aligned
                numeral = _Numeral(
                    marks, digits, len(fraction), spaced if padded else (0, 0), width
                )
                found.setdefault(Decimal(f"0{whole}.{fraction}"), []).append(numeral)
    return found


def _calculations(
    source: Piece, targets: Sequence[set[float]], scale: bool
) -> Iterator[tuple[Piece, int | None]]:
    """What may be made of a number, each with the decimals that its rounding leaves."""
    yield source, None
    yield from _roundings(source, targets, ranges=True)
    for scaled in map(source.then, _SCALES if scale else ()):
        yield scaled, None
        yield from _roundings(scaled, targets, ranges=False)


def _roundings(
    source: Piece, targets: Sequence[set[float]], ranges: bool
) -> Iterator[tuple[Piece, int]]:
    """Roundings that land on a number in the outputs, and the ends of the ranges around them."""
    pairs = zip(source.values, targets, strict=True)
    known = [(abs(_approximately(x)), found) for x, found in pairs if x is not None]
    largest = 30 * max(x for x, _ in known)
    for size in _STEPS if ranges else _POWERS_OF_TEN:
        if float(size) > largest or not _most(_lands(x, float(size), found) for x, found in known):
            continue
        places = len(size.partition(".")[2])
        for way in decimals.WAY_BITS:
            if "zero" in way and not any(number and number < 0 for number in source.values):
                continue
            rounded = source.then(step(decimals.ROUND, size, way))
            yield rounded, places
            for shift in _range_ends(Decimal(size), way) if ranges else ():
                yield rounded.then(shift), places


def _lands(number: float, size: float, targets: set[float]) -> bool:
    """Whether a target is one of the multiples of half a step that lie around a number."""
    low = floor(number / size + 1e-9) * size
    return any(float(f"{low + k * size / 2:.12g}") in targets for k in range(-1, 3))


@cache
def _range_ends(size: Decimal, way: str) -> list[Step]:
    """The shifts from a rounded number to the ends of its range, as in 10-20, 10-19 or 11-20.

    The size of the range implies them, so they cost less than other constants do.
    """
    units = [unit for unit in map(Decimal, ("1", "0.1", "0.01")) if unit < size]
    shifts: dict[str, dict[Decimal, float]] = {
        "down": {size: 0.5, **{size - u: 2 for u in units}, **dict.fromkeys(units[:1], 4)},
        "up": {-size: 2, **{u - size: 2 for u in units}},
        "nearest": {size / 2: 4, -size / 2: 4, **{size / 2 - u: 5 for u in units[:1]}},
    }
    steps = {
        step(decimals.PLUS, by if by % 1 else int(by)): bits
        for by, bits in shifts.get(way, {}).items()
    }
    return [each.dearer(bits - each.bits) for each, bits in steps.items()]


def _formats(numerals: Sequence[_Numeral], places: int | None, unchanged: bool) -> Iterator[Step]:
    """The formats that the numerals suggest. As many decimals as the rounding has is cheapest."""
    all_marks = dict.fromkeys(numeral.marks for numeral in numerals)
    all_digits = sorted({1} | {numeral.digits for numeral in numerals})
    all_decimals = sorted({0} | {numeral.decimals for numeral in numerals})
    for marks, digits, shown in product(all_marks, all_digits, all_decimals):
        bits = 0 if shown == (places or 0) else 1 if shown in (0, 2) else 2
        if unchanged and (marks, digits, shown) == (_MARKS[0], 1, 0):
            bits += 4  # A substring is likelier, and would keep leading zeros.
        yield (plain := step(WRITE_NUMBER, shown, digits, *marks, "0").dearer(bits))
        for width in sorted({numeral.width for numeral in numerals} - {0}):
            padding = step(PAD_LEFT, width, " ")
            yield composed(plain, padding.dearer(4 - padding.bits))
    for digits, shown in dict.fromkeys(n.spaced for n in numerals if any(n.spaced)):
        yield step(WRITE_NUMBER, shown, digits, "", ".", " ")
