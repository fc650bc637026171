"""Cutting a piece out of a text: by a delimiter, by a run of characters, or by position.

An index counts occurrences as Python counts items. Those near either end are cheapest.
"""

import re
from collections.abc import Callable
from functools import partial
from math import log2
from typing import Any

from glasswork.nvm.language.library.text import find_runs, run_spans
from glasswork.nvm.terms.primitive import Primitive
from glasswork.nvm.terms.spelling import Spelt, sql_text

KIND_BITS = {
    "digits": 2.6,
    "letters": 2.8,
    "number": 3.0,
    "letters or digits": 3.4,
    "capitals": 4.5,
    "capitalised": 4.2,
    "small letters": 5.0,
}
_WIDE = 255  # A formula moves words this far apart, and so takes no longer text.
_CHARACTERS = f'MID({{}},ROW(INDIRECT("1:{_WIDE}")),1)'
_DIGIT, _CASED = 'ISNUMBER(FIND({0},"0123456789"))', "(1-EXACT(UPPER({0}),LOWER({0})))"
_RUNS: dict[str, tuple[str, Callable[[str], bool], str]] = {
    "digits": (_DIGIT, "0123456789".__contains__, r"\p{Nd}+"),
    "letters": (_CASED, lambda c: c.upper() != c.lower(), r"[\pL\pM]+"),
    "letters or digits": (
        f"{_DIGIT}+{_CASED}",
        lambda c: c.upper() != c.lower() or c in "0123456789",
        r"[\pL\pM\pN]+",
    ),
    "capitals": ("1-EXACT({0},LOWER({0}))", lambda c: c != c.lower(), r"\p{Lu}+"),
    "small letters": ("1-EXACT({0},UPPER({0}))", lambda c: c != c.upper(), r"\p{Ll}+"),
    "capitalised": (_CASED, lambda c: c.upper() != c.lower(), r"\p{Lu}\p{Ll}+"),
    "number": (
        'ISNUMBER(FIND({0},"0123456789.,-"))',
        "0123456789.,-".__contains__,
        r"(?:\B-)?\d+(?:\.\d+|,\d{3}\b)*",
    ),
}
"""For each kind, a formula's test of a character, that test in Python, and a pattern for SQL."""


def index_bits(index: int) -> float:
    """For choosing an occurrence."""
    return 1 + 1.5 * log2(1 + index) if index >= 0 else 1.4 + 1.6 * log2(-index)


def mark_bits(mark: str) -> float:
    """For a delimiter: punctuation, a key such as `id=`, or a word."""
    if not any(map(str.isalpha, mark)):
        return 2.9 if mark == " " else 2.2 + 0.3 * len(mark)
    return 4.5 if mark.rstrip("\"' ").endswith(("=", ":")) else 6.5 if mark.isalpha() else 6.0


def has_plain_spaces(text: Spelt) -> bool:
    """Whether a text is short, and has no white space but ordinary spaces."""
    return not any(len(each) >= _WIDE or re.search(r"[^\S ]", each) for each in text.values)


def formula_word(text: str, index: int) -> str:
    """One of the words of a text."""
    spread = f'SUBSTITUTE(TRIM({text})," ",REPT(" ",{_WIDE}))'
    if index >= 0:
        return f"TRIM(MID({spread},{index * _WIDE + 1},{_WIDE}))"
    return f"TRIM(LEFT(RIGHT({spread},{-index * _WIDE}),{_WIDE}))"


def formula_mask(text: Spelt, kind: str) -> str:
    """A text with spaces in place of all that is not of a kind, if its words are then the runs."""
    test, holds, _ = _RUNS[kind]
    for each in text.values:
        words = "".join(c if holds(c) else " " for c in each).split()
        if len(each) >= _WIDE or words != find_runs(each, kind):
            return ""
    characters = _CHARACTERS.format(text)
    return f'_xlfn.CONCAT(IF({test.format(characters)},{characters}," "))'


def sql_runs(text: Spelt, kind: Spelt) -> str:
    """The list of a text's runs of one kind."""
    pattern = _RUNS[kind.value][2]
    for each in text.values if kind.value == "number" else ():
        if re.findall(pattern, each, re.ASCII) != find_runs(each, "number"):
            return ""
    return f"regexp_extract_all({text}, {sql_text(pattern)})"


def _nth(items: str, index: Spelt) -> str:
    """An item of a list in DuckDB, which counts from 1."""
    return items and f"{items}[{index.value + (index.value >= 0)}]"


def _place(text: str, mark: Spelt, index: int) -> str:
    """Where an occurrence of a delimiter starts, in a formula."""
    if index == 0:
        return f"FIND({mark},{text})"
    count = f'(LEN({text})-LEN(SUBSTITUTE({text},{mark},"")))/{len(mark.value)}'.removesuffix("/1")
    number = index + 1 if index > 0 else f"{count}{index + 1:+}".removesuffix("+0")
    return f"FIND(CHAR(1),SUBSTITUTE({text},{mark},CHAR(1),{number}))"


def _after(text: str, mark: Spelt, index: int) -> str:
    return f"MID({text},{_place(text, mark, index)}+{len(mark.value)},32767)"


def _field(text: Spelt, mark: Spelt, index: Spelt) -> str:
    k = index.value
    if k < 0:
        rest = _after(f"{mark}&{text.term}", mark, k)
    else:
        rest = _after(text, mark, k - 1) if k else text.term
    return rest if k == -1 else f"LEFT({rest},FIND({mark},{rest}&{mark})-1)"


def _run(text: Spelt, kind: Spelt, index: Spelt) -> str:
    mask = formula_mask(text, kind.value)
    return mask and formula_word(mask, index.value)


def _beside_run(in_sql: bool, template: str, text: Spelt, kind: Spelt, index: Spelt) -> str:
    """A run's place is found by its text, which must therefore not occur earlier."""
    for each in text.values:
        start, end = run_spans(each, kind.value)[index.value]
        if each.find(each[start:end]) != start:
            return ""
    run = _nth(sql_runs(text, kind), index) if in_sql else _run(text, kind, index)
    return run and template.format(text=text, run=run)


def _at_run(name: str, bits: float, formula: str, sql: str) -> Primitive:
    return Primitive(
        "s: str, kind: str, k: int -> str",
        f"{name}(s, kind, k)",
        bits,
        options={"kind": KIND_BITS.__getitem__, "k": index_bits},
        name="piece",
        formula=partial(_beside_run, False, formula),
        sql=partial(_beside_run, True, sql),
    )


def _at_mark(code: str, bits: float, **spellings: Any) -> Primitive:
    options: dict[str, Callable[[Any], float]] = {"mark": mark_bits, "k": index_bits}
    signature = "s: str, mark: str, k: int -> str"
    return Primitive(signature, code, bits, options=options, name="piece", **spellings)


def _if_counts(template: str, text: Spelt, *counts: Spelt) -> str:
    """Python counts a negative position from the end, and a spreadsheet an emoji as two."""
    wide = any(max(each, default="") > "\uffff" for each in text.values)
    return "" if wide or min(min(n.values) for n in counts) < 0 else template.format(text, *counts)


def _at_position(code: str, bits: float, formula: str, sql: str) -> Primitive:
    names = [name for name in "mn" if re.search(rf"\b{name}\b", code)]
    return Primitive(
        f"s: str, {', '.join(f'{name}: int' for name in names)} -> str",
        code,
        bits,
        options=dict.fromkeys(names, lambda n: 1.2 * log2(max(n, 1))),
        name="piece",
        formula=partial(_if_counts, formula),
        sql=partial(_if_counts, sql),
    )


FIELD = _at_mark(
    "s.split(mark)[k]",
    0,
    formula=_field,
    sql=lambda s, mark, k: _nth(f"string_split({s}, {mark})", k),
)
AFTER = _at_mark(
    "text_after(s, mark, k)",
    0.6,
    formula=lambda s, mark, k: _after(s, mark, k.value),
    sql=lambda s, mark, k: (
        f"array_to_string(string_split({s}, {mark})[{k.value + 2 * (k.value >= 0)}:], {mark})"
    ),
)
BEFORE = _at_mark(
    "text_before(s, mark, k)",
    0.7,
    formula=lambda s, mark, k: f"LEFT({s},{_place(s, mark, k.value)}-1)",
    sql=lambda s, mark, k: (
        f"array_to_string(string_split({s}, {mark})[:{k.value + 1 - 2 * (k.value < 0)}], {mark})"
    ),
)
WORD_WITH = _at_mark(
    "words_with(s, mark)[k]",
    1.5,
    sql=lambda s, mark, k: (
        _nth(rf"[word FOR word IN regexp_extract_all({s}, '\S+') IF contains(word, {mark})]", k)
        * has_plain_spaces(s)
    ),
)
WORD = Primitive(
    "s: str, k: int -> str",
    "s.split()[k]",
    2.2,
    options={"k": index_bits},
    name="word",
    formula=lambda s, k: formula_word(s, k.value) * has_plain_spaces(s),
    sql=lambda s, k: _nth(rf"regexp_extract_all({s}, '\S+')", k) * has_plain_spaces(s),
)
RUN = Primitive(
    "s: str, kind: str, k: int -> str",
    "find_runs(s, kind)[k]",
    0,
    options={"kind": KIND_BITS.__getitem__, "k": index_bits},
    name="piece",
    formula=_run,
    sql=lambda s, kind, k: _nth(sql_runs(s, kind), k),
)
FROM_RUN = _at_run(
    "from_run", 2, "MID({text},FIND({run},{text}),32767)", "substr({text}, strpos({text}, {run}))"
)
THROUGH_RUN = _at_run(
    "through_run",
    2.2,
    "LEFT({text},FIND({run},{text})+LEN({run})-1)",
    "left({text}, strpos({text}, {run}) + length({run}) - 1)",
)
BEFORE_RUN = _at_run(
    "before_run",
    2.4,
    "LEFT({text},FIND({run},{text})-1)",
    "left({text}, strpos({text}, {run}) - 1)",
)
AFTER_RUN = _at_run(
    "after_run",
    2.6,
    "MID({text},FIND({run},{text})+LEN({run}),32767)",
    "substr({text}, strpos({text}, {run}) + length({run}))",
)

INITIAL = Primitive("s: str -> str", "s[0]", 2, formula="LEFT({0},1)", sql="left({0}, 1)")
LEFT = _at_position("s[:n]", 4, "LEFT({0},{1})", "left({0}, {1})")
RIGHT = _at_position("s[max(len(s) - n, 0) :]", 4.5, "RIGHT({0},{1})", "right({0}, {1})")
WITHOUT_LEFT = _at_position("s[n:]", 5, "MID({0},{1}+1,32767)", "substr({0}, {1} + 1)")
WITHOUT_RIGHT = _at_position(
    "s[: max(len(s) - n, 0)]",
    5.5,
    "LEFT({0},MAX(LEN({0})-{1.factor},0))",
    "left({0}, greatest(length({0}) - {1.factor}, 0))",
)
MIDDLE = _at_position("s[m : m + n]", 6, "MID({0},{1}+1,{2})", "substr({0}, {1} + 1, {2})")
BETWEEN = _at_position("s[m:n]", 6, "MID({0},{1}+1,MAX({2}-{1.factor},0))", "{0.atom}[{1} + 1:{2}]")
BY_POSITION = (LEFT, RIGHT, WITHOUT_LEFT, WITHOUT_RIGHT, MIDDLE)
BY_LANDMARK = (
    FIELD,
    AFTER,
    BEFORE,
    WORD_WITH,
    WORD,
    RUN,
    FROM_RUN,
    THROUGH_RUN,
    BEFORE_RUN,
    AFTER_RUN,
)
