"""Choosing the few examples that a bank is built on. The others only check what it finds."""

from collections import Counter
from itertools import zip_longest
from math import log2
from random import Random
from typing import Any

from glasswork.nvm.synthesis.enumeration.cells import LARGEST
from glasswork.nvm.terms.task import Task, atoms, size_of

MOST_EXAMPLES = 48
_LEAST, _MOST, _ENOUGH_BITS, _MOST_ITEMS, _BEST_SIZE, _MOST_WEIGHED = 6, 24, 90, 260, 7, 500


def first_sample(task: Task, errors: int, rng: Random) -> list[int]:
    """Examples of middling size with different outputs, until a fit by chance is unlikely."""
    pool = [*range(0, len(task.inputs), 1 + len(task.inputs) // _MOST_WEIGHED)]
    exact = [
        k for k in pool if all(map(_is_exact, atoms((task.inputs[k], task.outputs[k]), False)))
    ]
    pool = exact if len(exact) > 1 else pool
    sizes = {k: size_of(task.inputs[k]) + _magnitude(task.inputs[k]) for k in pool}
    alike: dict[str, list[int]] = {}
    for k in sorted(pool, key=lambda k: abs(log2((sizes[k] + 0.5) / _BEST_SIZE)) + rng.random()):
        alike.setdefault(repr(task.outputs[k]), []).append(k)
    counts = Counter({k: len(each) for each in alike.values() for k in each})
    sample: list[int] = []
    bits = items = 0.0
    for k in (k for turn in zip_longest(*alike.values()) for k in turn if k is not None):
        enough = bits >= _ENOUGH_BITS * (1 + errors) and len(sample) >= _LEAST * (1 + errors)
        items += size_of(task.inputs[k])
        if (
            enough
            or len(sample) >= _MOST + 6 * errors
            or (items > _MOST_ITEMS and len(sample) >= 3)
        ):
            break
        sample.append(k)
        bits += min(log2(len(pool) / counts[k]), log2(len(alike))) + size_of(task.outputs[k]) - 1
    return sorted(sample)


def _is_exact(atom: Any) -> bool:
    return type(atom) is not int or abs(atom) <= LARGEST


def _magnitude(arguments: tuple[Any, ...]) -> float:
    """A number that is an argument may well be the length of a loop."""
    return sum(
        min(abs(each), _BEST_SIZE * 4) / 2 if abs(each) < 1e9 else 1e5
        for each in arguments
        if type(each) is int
    )
