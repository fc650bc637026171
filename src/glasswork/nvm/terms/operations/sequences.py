"""Operations on lists, many of which serve text too, and on dicts."""

from glasswork.nvm.terms.operations import spellings
from glasswork.nvm.terms.primitive import Primitive

_ITEM, _ITEM_AT = "x: S -> T", "x: S, n: int -> T"
_SAME, _CUT = "x: S -> S", "x: S, n: int -> S"
_LIST, _LIST_AT = "x: list[T] -> list[T]", "x: list[T], n: int -> list[T]"
_TOTAL, _NUMBERS = "x: list[int] -> int", "x: list[int] -> list[int]"
_NUMBER_AT, _SETS = "x: list[int], n: int -> int", "x: list[A], y: list[A] -> list[A]"

# One item.
FIRST = Primitive(_ITEM, "x[0]", 2, name="first")
LAST = Primitive(_ITEM, "x[-1]", 4.25, name="last")
AT = Primitive(_ITEM_AT, "x[n]", 2, where="n >= 0")
NTH = Primitive(_ITEM_AT, "x[n - 1]", 4, where="n > 0")
NTH_LAST = Primitive(_ITEM_AT, "x[-n]", 4, where="n > 0")
FROM_END = Primitive(_ITEM_AT, "x[-1 - n]", 6, where="n >= 0")
NEXT = Primitive(_ITEM_AT, "x[n + 1]", 4, where="n >= 0")
PREVIOUS_OR_ZERO = Primitive(_NUMBER_AT, "x[n - 1] if n > 0 else 0", 5, where="n >= 0")
NEXT_OR_ZERO = Primitive(_NUMBER_AT, "x[n + 1] if n + 1 < len(x) else 0", 5, where="n >= 0")
MIDDLE = Primitive(_ITEM, "x[len(x) // 2]", 8, name="middle")
MAX = Primitive(_ITEM, "max(x)", 4, name="largest")
MIN = Primitive(_ITEM, "min(x)", 4, name="smallest")
MODE = Primitive("x: list[A] -> A", "max(x, key=lambda _v: x.count(_v))", 10, name="mode")

# Counts, positions and totals.
LENGTH = Primitive("x: S -> int", "len(x)", 4, name="length", **spellings.LENGTH)
COUNT = Primitive("x: S, v: T -> int", "x.count(v)", 4, name="count")
DISTINCT = Primitive("x: list[A] -> int", "len(set(x))", 6, name="distinct")
INDEX = Primitive("x: S, v: T -> int", "x.index(v)", 6, name="position")
FIND = Primitive("x: list[A], v: A -> int", "x.index(v) if v in x else -1", 8, name="position")
LAST_INDEX = Primitive(
    "x: list[A], v: A -> int", "len(x) - 1 - x[::-1].index(v)", 10, name="position"
)
ARGMAX = Primitive("x: list[int] -> int", "x.index(max(x))", 8, name="position")
ARGMIN = Primitive("x: list[int] -> int", "x.index(min(x))", 8, name="position")
SUM = Primitive(_TOTAL, "sum(x)", 4, name="total")
PRODUCT = Primitive(_TOTAL, "prod(x)", 6, name="product")
MEAN = Primitive(_TOTAL, "sum(x) // len(x)", 8, name="mean")
FLOAT_SUM = Primitive("x: list[float] -> float", "sum(x)", 4, name="total")
COMMON_DIVISOR = Primitive(_TOTAL, "common_divisor(x)", 10, name="divisor")
FROM_DIGITS = Primitive(_TOTAL, 'int("".join([str(_v) for _v in x]))', 8, name="number")
HOW_MANY = Primitive("x: list[bool] -> int", "sum(x)", 2, name="count")
STREAK = Primitive("x: list[bool] -> int", "longest_streak(x)", 8, name="streak")
FIRST_TRUE = Primitive("x: list[bool] -> int", "x.index(True)", 6, name="position")

# Tests.
ANY = Primitive("x: list[bool] -> bool", "any(x)", 2)
ALL = Primitive("x: list[bool] -> bool", "all(x)", 2)
EMPTY = Primitive("x: S -> bool", "not x", 4)
IN = Primitive("v: T, x: S -> bool", "v in x", 4)
NOT_IN = Primitive("v: T, x: S -> bool", "v not in x", 5)
ALL_DIFFERENT = Primitive("x: list[A] -> bool", "len(set(x)) == len(x)", 8)
IS_SORTED = Primitive("x: list[A] -> bool", "x == sorted(x)", 8)

# Slices.
REVERSE = Primitive(_SAME, "x[::-1]", 4, name="backwards")
TAIL = Primitive(_SAME, "x[1:]", 4, name="rest")
BUT_LAST = Primitive(_SAME, "x[:-1]", 4, name="front")
HEAD = Primitive(_SAME, "x[:1]", 4)
END = Primitive(_SAME, "x[-1:]", 4)
TAKE = Primitive(_CUT, "x[:n]", 4, where="n >= 0", name="front")
DROP = Primitive(_CUT, "x[n:]", 4, where="n >= 0", name="rest")
THROUGH = Primitive(_CUT, "x[: n + 1]", 6, where="n >= 0", name="front")
BEYOND = Primitive(_CUT, "x[n + 1 :]", 6, where="n >= 0", name="rest")
ONLY = Primitive(_CUT, "x[n : n + 1]", 5, where="n >= 0")
ONLY_NTH = Primitive(_CUT, "x[n - 1 : n]", 6, where="n >= 0")
TAKE_LAST = Primitive(_CUT, "x[max(len(x) - n, 0) :]", 6, where="n >= 0")
DROP_LAST = Primitive(_CUT, "x[: max(len(x) - n, 0)]", 6, where="n >= 0")
SLICE = Primitive("x: S, a: int, b: int -> S", "x[a:b]", 6, where="a >= 0 <= b")
SLICE_NTH = Primitive("x: S, a: int, b: int -> S", "x[a - 1 : b]", 5, where="a > 0 <= b")
EVEN_PLACES = Primitive(_SAME, "x[::2]", 6)
ODD_PLACES = Primitive(_SAME, "x[1::2]", 6)
EVERY = Primitive(_CUT, "x[::n]", 6, where="n > 0")
STRIDE = Primitive("x: S, a: int, n: int -> S", "x[a::n]", 8, where="a >= 0 < n")
BEFORE_VALUE = Primitive("x: S, v: T -> S", "x[: x.index(v)]", 6, name="front")
FROM_VALUE = Primitive("x: S, v: T -> S", "x[x.index(v) :]", 6, name="rest")
AFTER_VALUE = Primitive("x: list[A], v: A -> list[A]", "x[x.index(v) + 1 :]", 7, name="rest")

# Other lists.
JOIN = Primitive("x: S, y: S -> S", "x + y", 2)
WRAP = Primitive("v: T -> list[T]", "[v]", 2)
SORT = Primitive(_LIST, "sorted(x)", 4, name="ordered")
SORT_DOWN = Primitive(_LIST, "sorted(x, reverse=True)", 6, name="ordered")
UNIQUE = Primitive(_LIST, "unique(x)", 4, name="distinct")
SORTED_SET = Primitive("x: list[A] -> list[A]", "sorted(set(x))", 7, name="distinct")
DELETE = Primitive(_CUT, "x[:n] + x[n + 1 :]", 6, where="n >= 0")
REMOVE = Primitive("x: list[A], v: A -> list[A]", "without_first(x, [v])", 6)
PUT = Primitive("x: list[A], n: int, v: A -> list[A]", "with_item(x, n, v)", 6)
SWAP = Primitive("x: list[A], a: int, b: int -> list[A]", "swapped(x, a, b)", 8)
INSERT = Primitive("x: list[A], n: int, v: A -> list[A]", "x[:n] + [v] + x[n:]", 6, where="n >= 0")
ROTATE = Primitive(_LIST_AT, "rotated(x, n)", 6)
ROTATE_RIGHT = Primitive(_LIST_AT, "rotated(x, -n)", 8)
INTERLEAVE = Primitive("x: list[T], y: list[T] -> list[T]", "interleave(x, y)", 6)
REPEAT = Primitive(_CUT, "x * n", 3, size="len(x) * n")
REPEAT_EACH = Primitive(_LIST_AT, "[_v for _v in x for _ in range(n)]", 6, size="len(x) * n")
KEEP = Primitive(
    "x: list[A], y: list[bool] -> list[A]",
    "[_v for _v, _kept in zip(x, y) if _kept]",
    4,
    where="len(x) == len(y)",
)
TRUE_PLACES = Primitive(
    "x: list[bool] -> list[int]", "[_i for _i, _holds in enumerate(x) if _holds]", 6
)
RUNNING_SUM = Primitive(_NUMBERS, "list(accumulate(x))", 6, name="totals")
RUNNING_PRODUCT = Primitive(_NUMBERS, "running_product(x)", 8, name="products")
RUNNING_MAX = Primitive("x: list[A] -> list[A]", "running_max(x)", 6, name="highs")
RUNNING_MIN = Primitive("x: list[A] -> list[A]", "running_min(x)", 6, name="lows")

# Lists as sets.
INTERSECTION = Primitive(_SETS, "sorted(set(x) & set(y))", 10, name="common", symmetric=True)
DIFFERENCE = Primitive(_SETS, "sorted(set(x) - set(y))", 10, name="rest")
SYMMETRIC_DIFFERENCE = Primitive(_SETS, "sorted(set(x) ^ set(y))", 10, symmetric=True)
SUBSET = Primitive("x: list[A], y: list[A] -> bool", "set(x) <= set(y)", 8)

# Lists from numbers.
RANGE = Primitive("n: int -> list[int]", "list(range(n))", 6, size="n", item="k")
UP_TO = Primitive("n: int -> list[int]", "list(range(1, n + 1))", 5, size="n", item="k")
FROM_TO = Primitive(
    "a: int, b: int -> list[int]", "list(range(a, b + 1))", 6, size="b - a", item="k"
)
DIGITS = Primitive(
    "n: int -> list[int]", "[int(_d) for _d in str(abs(n))]", 7, name="digits", item="digit"
)
DIGITS_IN_BASE = Primitive("n: int, b: int -> list[int]", "digits_in_base(n, b)", 10, name="digits")
DIVISORS = Primitive(
    "n: int -> list[int]", "divisors(n)", 10, size="isqrt(abs(n))", name="factors", item="d"
)
PRIME_FACTORS = Primitive(
    "n: int -> list[int]", "prime_factors(n)", 12, size="isqrt(abs(n))", name="factors"
)

# Lists of lists.
RUNS = Primitive("x: list[A] -> list[list[A]]", "runs(x)", 6, name="groups", item="run")
CHUNKS = Primitive(
    "x: S, n: int -> list[S]", "[x[_k : _k + n] for _k in range(0, len(x), n)]", 6, item="chunk"
)
WINDOWS = Primitive(
    "x: S, n: int -> list[S]",
    "[x[_k : _k + n] for _k in range(len(x) - n + 1)]",
    8,
    where="n > 0",
    item="window",
)
SPLIT_AT = Primitive(
    "x: list[A], v: A -> list[list[A]]",
    "split_where(x, [_v == v for _v in x])",
    7,
    name="groups",
    item="group",
)
SUBLISTS = Primitive(
    "x: S -> list[S]",
    "[x[_i:_j] for _i in range(len(x)) for _j in range(_i + 1, len(x) + 1)]",
    10,
    size="len(x) ** 2",
    item="part",
)
COMBINATIONS = Primitive(
    "x: list[A], n: int -> list[list[A]]",
    "[list(_group) for _group in combinations(x, n)]",
    8,
    size="n + n * comb(len(x), n)",
    item="chosen",
)
FLATTEN = Primitive("x: list[list[T]] -> list[T]", "[_v for _row in x for _v in _row]", 3)
TRANSPOSE = Primitive(
    "x: list[list[T]] -> list[list[T]]",
    "[list(_column) for _column in zip(*x)]",
    7,
    name="columns",
    item="column",
)
ZIPPED = Primitive("x: list[T], y: list[U] -> list[tuple[T, U]]", "list(zip(x, y))", 4)
NUMBERED = Primitive("x: list[T] -> list[tuple[int, T]]", "list(enumerate(x))", 4)

# Dicts.
COUNTS = Primitive("x: list[A] -> dict[A, int]", "dict(Counter(x))", 4, name="counts")
PAIRED = Primitive("x: list[A], y: list[T] -> dict[A, T]", "dict(zip(x, y))", 6)
KEYS = Primitive("d: dict[A, T] -> list[A]", "list(d)", 4, name="keys", item="key")
VALUES = Primitive("d: dict[A, T] -> list[T]", "list(d.values())", 6, name="values", item="value")
ITEMS = Primitive("d: dict[A, T] -> list[tuple[A, T]]", "list(d.items())", 4, name="entries")
LOOK_UP = Primitive("d: dict[A, T], key: A -> T", "d[key]", 2)
GET = Primitive("d: dict[A, T], key: A, default: T -> T", "d.get(key, default)", 4)
HAS_KEY = Primitive("key: A, d: dict[A, T] -> bool", "key in d", 4)
MERGE = Primitive("d: dict[A, T], e: dict[A, T] -> dict[A, T]", "d | e", 4)
