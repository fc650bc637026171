"""Python's own operations on text."""

from glasswork.nvm.terms.operations import spellings
from glasswork.nvm.terms.primitive import Primitive

_EDIT, _TEST, _PARTS = "s: str -> str", "s: str -> bool", "s: str -> list[str]"
_WITH, _TEST_WITH = "s: str, t: str -> str", "s: str, t: str -> bool"

LOWER = Primitive(_EDIT, "s.lower()", 4, **spellings.LOWER)
UPPER = Primitive(_EDIT, "s.upper()", 4, **spellings.UPPER)
SWAP_CASE = Primitive(_EDIT, "s.swapcase()", 6)
CAPITALIZE = Primitive(_EDIT, "s.capitalize()", 6, **spellings.CAPITALIZE)
TITLE = Primitive(_EDIT, "s.title()", 6, **spellings.TITLE)
STRIP = Primitive(_EDIT, "s.strip()", 6, **spellings.STRIP)
STRIP_LEFT = Primitive(_WITH, "s.lstrip(t)", 8)
STRIP_RIGHT = Primitive(_WITH, "s.rstrip(t)", 8)
ERASE = Primitive(_WITH, 's.replace(t, "")', 5, where="t")
REPLACE = Primitive(
    "s: str, t: str, u: str -> str", "s.replace(t, u)", 6, where="t", size="len(s) * len(u) // 8"
)
PAD = Primitive("s: str, n: int -> str", "s.zfill(n)", 10, size="n")
SORT_CHARACTERS = Primitive(_EDIT, '"".join(sorted(s))', 6)
SORTED = Primitive(_PARTS, "sorted(s)", 5, name="ordered")

CHARACTERS = Primitive("s: str -> list[str]", "list(s)", 3, name="characters", item="c")
WORDS = Primitive(
    "s: str -> list[str]", "s.split()", 3, name="words", item="word", **spellings.WORDS
)
SPLIT = Primitive("s: str, t: str -> list[str]", "s.split(t)", 4, name="parts", item="part")
_RUNS = '"".join([{} for _c in s]).split()'.format
DIGIT_RUNS = Primitive(_PARTS, _RUNS('_c if _c.isdecimal() else " "'), 6, name="numerals")
LETTER_RUNS = Primitive(_PARTS, _RUNS('_c if _c.isalpha() else " "'), 7, name="words")
AT_CAPITALS = Primitive(_PARTS, _RUNS('" " + _c if _c.isupper() else _c'), 7, name="words")
CONCATENATE = Primitive("x: list[str] -> str", '"".join(x)', 2)
JOIN_WORDS = Primitive("x: list[str] -> str", '" ".join(x)', 4)
JOIN_WITH = Primitive("t: str, x: list[str] -> str", "t.join(x)", 4, size="len(t) * len(x) // 8")

IS_DIGIT = Primitive(_TEST, "s.isdigit()", 4, **spellings.IS_DIGIT)
IS_LETTER = Primitive(_TEST, "s.isalpha()", 4, **spellings.IS_LETTER)
IS_UPPER = Primitive(_TEST, "s.isupper()", 4, **spellings.IS_UPPER)
IS_LOWER = Primitive(_TEST, "s.islower()", 4, **spellings.IS_LOWER)
IS_ALPHANUMERIC = Primitive(_TEST, "s.isalnum()", 6)
STARTS_WITH = Primitive(_TEST_WITH, "s.startswith(t)", 6)
ENDS_WITH = Primitive(_TEST_WITH, "s.endswith(t)", 6)
FIND_TEXT = Primitive("s: str, t: str -> int", "s.find(t)", 7, name="position")
FIND_LAST_TEXT = Primitive("s: str, t: str -> int", "s.rfind(t)", 8, name="position")

CODE = Primitive("s: str -> int", "ord(s)", 6)
CHARACTER = Primitive("n: int -> str", "chr(n)", 6, where="32 <= n < 127")
READ = Primitive("s: str -> int", "int(s)", 4, name="number")
READ_EACH = Primitive("x: list[str] -> list[int]", "[int(_v) for _v in x]", 4, name="numbers")
READ_IN_BASE = Primitive("s: str, b: int -> int", "int(s, b)", 8, where="b > 1", name="number")
WRITE = Primitive(
    "n: int -> str", "str(n)", 4, name="digits", formula='{0}&""', sql="{0.atom}::VARCHAR"
)
WRITE_BINARY = Primitive("n: int -> str", 'format(n, "b")', 8, name="bits")
WRITE_GROUPED = Primitive("n: int -> str", 'format(n, ",")', 10)
WRITE_HEXADECIMAL = Primitive("n: int -> str", 'format(n, "x")', 12)
