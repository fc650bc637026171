"""Everyday functions of our own, with named arguments. The learner sees only their examples."""

from collections import Counter
from collections.abc import Callable, Iterator
from random import Random
from string import ascii_lowercase
from typing import Any

EXAMPLES, TESTS = 40, 30
WORDS = ["the", "cat", "dog", "sat", "on", "a", "mat", "ran", "far"]
Problem = tuple[str, list[tuple[Any, Any]], list[tuple[Any, Any]]]


def fibonacci(n: int) -> int:
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


def shifted(text: str, k: int) -> str:
    return "".join(chr((ord(c) - 97 + k) % 26 + 97) for c in text)


def word(rng: Random) -> str:
    return "".join(rng.choices(ascii_lowercase + "aeiou", k=rng.randint(2, 9)))


def numbers(rng: Random, count: int) -> list[int]:
    return [rng.randint(-9, 20) for _ in range(count)]


def matrix(rng: Random) -> list[list[int]]:
    width = rng.randint(1, 4)
    return [numbers(rng, width) for _ in range(rng.randint(1, 4))]


def vectors(rng: Random) -> dict[str, list[int]]:
    count = rng.randint(1, 6)
    return {"a": numbers(rng, count), "b": numbers(rng, count)}


def year(rng: Random) -> int:
    """Centuries are drawn often, since nothing else can show their rule."""
    return rng.randrange(1600, 2800, rng.choice((1, 2, 4, 100, 100)))


def haystack(rng: Random) -> dict[str, Any]:
    items = sorted(rng.sample(range(40), rng.randint(2, 9)))
    return {"items": items, "wanted": rng.choice([*items, rng.randrange(40), rng.randrange(40)])}


TASKS: dict[str, tuple[Callable[..., Any], Callable[[Random], dict[str, Any]]]] = {
    "fibonacci": (fibonacci, lambda rng: {"n": rng.randrange(70)}),
    "fizzbuzz": (
        lambda n: "Fizz" * (n % 3 == 0) + "Buzz" * (n % 5 == 0) or str(n),
        lambda rng: {"n": rng.randint(1, 200)},
    ),
    "leap years": (
        lambda year: year % 4 == 0 and (year % 100 != 0 or year % 400 == 0),
        lambda rng: {"year": year(rng)},
    ),
    "caesar shift by 3": (lambda text: shifted(text, 3), lambda rng: {"text": word(rng)}),
    "caesar shift by k": (shifted, lambda rng: {"text": word(rng), "k": rng.randrange(26)}),
    "counting vowels": (
        lambda text: sum(c in "aeiou" for c in text),
        lambda rng: {"text": word(rng)},
    ),
    "transposition": (
        lambda rows: [list(column) for column in zip(*rows, strict=True)],
        lambda rng: {"rows": matrix(rng)},
    ),
    "word counts": (
        lambda text: dict(Counter(text.split())),
        lambda rng: {"text": " ".join(rng.choices(WORDS, k=rng.randint(1, 7)))},
    ),
    "dot product": (lambda a, b: sum(u * v for u, v in zip(a, b, strict=True)), vectors),
    "binary search": (
        lambda items, wanted: items.index(wanted) if wanted in items else -1,
        haystack,
    ),
}


def problems(seed: int = 0) -> Iterator[Problem]:
    """40 different examples of each task, and 30 others to score it on."""
    for name, (function, draw) in TASKS.items():
        rng = Random(f"{name} {seed}")
        drawn = {repr(given): given for given in (draw(rng) for _ in range(10 * EXAMPLES))}
        pairs = [(given, function(**given)) for given in drawn.values()]
        yield name, pairs[:EXAMPLES], pairs[EXAMPLES : EXAMPLES + TESTS]
