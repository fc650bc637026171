"""Changing a text, joining texts, and testing one, as the text learner does."""

import re
from collections.abc import Callable
from math import log2

from glasswork.nvm.terms.operations.cutting import (
    KIND_BITS,
    formula_mask,
    has_plain_spaces,
    mark_bits,
    sql_runs,
)
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.spelling import Spelt

_EDIT, _WITH = "s: str -> str", "s: str, t: str -> str"
_TEST_WITH, _PAD = "s: str, t: str -> bool", "s: str, n: int, t: str -> str"
_KIND = {"kind": KIND_BITS.__getitem__}


def character_bits(char: str, previous: str) -> float:
    """For one character of a literal. Starting a word or a number costs most."""
    if not char.isalnum():
        return 1.0 if char == previous else 2.0
    bits = 3.0 if char == "0" else 6.0 if char.isdecimal() else 4.5
    return bits if previous.isalnum() else bits + 4 + char.isupper()


def literal_bits(text: str) -> float:
    """For the characters of a literal."""
    return sum(character_bits(char, text[k - 1 : k]) for k, char in enumerate(text))


def _word_bits(word: str) -> float:
    """For a word or a mark that a test looks for."""
    if not any(map(str.isalnum, word)):
        return 0.5 * len(word)
    return 1.5 + 2 * word.isdecimal() + len(word) / 20


def _unless(pattern: str, template: str) -> Callable[..., str]:
    """A template that is wrong for texts in which a pattern occurs."""

    def spelling(text: Spelt, *others: Spelt) -> str:
        wrong = any(re.search(pattern, each) for each in text.values)
        return "" if wrong else template.format(text, *others)

    return spelling


def _strip_left(text: str, mark: Spelt) -> str:
    first = f'LEFT(SUBSTITUTE({text},{mark},"")&CHAR(1),1)'
    return f"MID({text},FIND({first},{text}&CHAR(1)),32767)"


def _strip(text: Spelt, mark: Spelt) -> str:
    """With the marks and spaces exchanged, TRIM does it, unless marks are doubled inside."""
    doubled = any(2 * mark.value in each.strip(mark.value) for each in text.values)
    trimmed = f'TRIM(SUBSTITUTE(SUBSTITUTE({text}," ",CHAR(1)),{mark}," "))'
    return "" if doubled else f'SUBSTITUTE(SUBSTITUTE({trimmed}," ",{mark}),CHAR(1)," ")'


def _count_words(words: str) -> str:
    return words and f'LEN(TRIM({words}))-LEN(SUBSTITUTE({words}," ",""))+(TRIM({words})<>"")'


LITERAL = Primitive("t: str -> str", "t", 0, options={"t": literal_bits}, formula="{0}", sql="{0}")
APPEND = Primitive(_WITH, "s + t", 3, formula="{0}&{1}", sql="{0} || {1}")
LOOK_UP = Primitive("key: str, table: dict[str, str] -> str", "table[key]", 2, name="found")
"""The exports spell it themselves, as it depends on where the table is."""

STRIP_MARK = Primitive(
    _WITH, "s.strip(t)", 6, options={"t": lambda _: 0}, formula=_strip, sql="trim({0}, {1})"
)
STRIP_ZEROS = Primitive(
    _EDIT,
    's.lstrip("0")',
    6,
    formula=lambda s: _strip_left(s.term, Spelt('"0"')),
    sql="ltrim({0}, '0')",
)
PAD_ZEROS = Primitive(
    "s: str, n: int -> str",
    "s.zfill(n)",
    4,
    options={"n": log2},
    formula=_unless("^[-+]", 'REPT("0",MAX({1}-LEN({0}),0))&{0}'),
    sql=_unless("^[-+]", "repeat('0', {1} - length({0})) || {0}"),
)
PAD_LEFT = Primitive(
    _PAD,
    "s.rjust(n, t)",
    8,
    options={"n": log2, "t": lambda _: 0},
    formula="REPT({2},MAX({1}-LEN({0}),0))&{0}",
    sql="repeat({2}, {1} - length({0})) || {0}",
)
PAD_RIGHT = Primitive(
    _PAD,
    "s.ljust(n, t)",
    8,
    options=PAD_LEFT.options,
    formula="{0}&REPT({2},MAX({1}-LEN({0}),0))",
    sql="{0} || repeat({2}, {1} - length({0}))",
)
SUBSTITUTE = Primitive(
    "s: str, old: str, new: str -> str",
    "s.replace(old, new)",
    5,
    options={
        "old": lambda old: 3 + literal_bits(old) / 2 if any(map(str.isalnum, old)) else 0,
        "new": literal_bits,
    },
    formula="SUBSTITUTE({0},{1},{2})",
    sql=lambda s, old, new: f"replace({s}, {old}, {new})" * all(old.values),
)
UNACCENTED = Primitive(_EDIT, "without_accents(s)", 5, name="plain")
ONLY = Primitive(
    "s: str, kind: str -> str",
    '"".join(find_runs(s, kind))',
    4.4,
    options=_KIND,
    name="kept",
    formula=lambda s, kind: (mask := formula_mask(s, kind.value)) and f'SUBSTITUTE({mask}," ","")',
    sql=lambda s, kind: (runs := sql_runs(s, kind)) and f"array_to_string({runs}, '')",
)
HEADLINE = Primitive(_WITH, "headline(s, t)", 6, options={"t": lambda words: len(words) / 50})

# Lists of parts, and their lengths.
RUNS = Primitive(
    "s: str, kind: str -> list[str]", "find_runs(s, kind)", 0, options=_KIND, sql=sql_runs
)
FIELDS = Primitive(
    "s: str, mark: str -> list[str]",
    "s.split(mark)",
    0.4,
    options={"mark": mark_bits},
    sql="string_split({0}, {1})",
)
CHUNKS = Primitive(
    "s: str, n: int -> list[str]",
    "[s[_i : _i + n] for _i in range(0, len(s), n)]",
    6,
    options={"n": log2},
    sql="regexp_extract_all({0}, '(?s).{{1,{1}}}')",
)
JOINED = Primitive(
    "parts: list[str], t: str -> str",
    "t.join(parts)",
    4.5,
    options={"t": literal_bits},
    formula=lambda parts, t: f"_xlfn.TEXTJOIN({t},TRUE,{parts})" * all(map(all, parts.values)),
    sql="array_to_string({0}, {1})",
)
COUNT_RUNS = Primitive(
    "s: str, kind: str -> int",
    "len(find_runs(s, kind))",
    0,
    options=_KIND,
    formula=lambda s, kind: _count_words(formula_mask(s, kind.value)),
    sql=lambda s, kind: (runs := sql_runs(s, kind)) and f"len({runs})",
)
COUNT_WORDS = Primitive(
    "s: str -> int",
    "len(s.split())",
    2.5,
    formula=lambda s: _count_words(s) * has_plain_spaces(s),
    sql=lambda s: rf"len(regexp_extract_all({s}, '\S+'))" * has_plain_spaces(s),
)
COUNT_MARKS = Primitive(
    "s: str, mark: str -> int",
    "s.count(mark)",
    1,
    options={"mark": mark_bits},
    formula='(LEN({0})-LEN(SUBSTITUTE({0},{1},"")))/LEN({1})',
    sql="len(string_split({0}, {1})) - 1",
)

# Tests.
UNLESS = Primitive("p: bool -> bool", "not p", 0.5, formula="NOT({0})", sql="NOT ({0})")
IS = Primitive(
    _TEST_WITH,
    "s == t",
    1,
    options={"t": lambda text: 3 + literal_bits(text) / 4 if text else 0},
    formula="EXACT({0},{1})",
    sql="{0} = {1}",
)
HOLDS = Primitive(
    _TEST_WITH,
    "t in s",
    3.5,
    options={"t": _word_bits},
    formula=lambda s, t: f"ISNUMBER(FIND({t},{s}))" * all(t.values),
    sql="contains({0}, {1})",
)
STARTS = Primitive(
    _TEST_WITH,
    "s.startswith(t)",
    3.1,
    options={"t": lambda word: max(_word_bits(word), 1.5)},
    formula="EXACT(LEFT({0},LEN({1})),{1})",
    sql="starts_with({0}, {1})",
)
ENDS = Primitive(
    _TEST_WITH,
    "s.endswith(t)",
    3.1,
    options=STARTS.options,
    formula="EXACT(RIGHT({0},LEN({1})),{1})",
    sql="ends_with({0}, {1})",
)
MORE_THAN = Primitive(
    "count: int, n: int -> bool",
    "count > n",
    1,
    options={"n": lambda n: 1.5 + log2(n) / 2 if n else 0},
    formula="{0}>{1}",
    sql="{0} > {1}",
)
EXACTLY = Primitive(
    "count: int, n: int -> bool",
    "count == n",
    4,
    options={"n": lambda n: log2(max(n, 1)) / 2},
    formula="{0}={1}",
    sql="{0} = {1}",
)
