"""Keeping Python's cycle collector from going over and over objects that are meant to stay."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

SELDOM, NEVER = 100_000, 0
"""How many more objects there must be before the next collection."""


@contextmanager
def collecting(after: int) -> Iterator[None]:
    """Collect `SELDOM` or `NEVER` for the time being."""
    usual = gc.get_threshold()
    gc.set_threshold(after)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
