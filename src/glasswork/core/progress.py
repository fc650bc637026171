"""How long computations report progress without printing."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called now and then with the share of the work done, from 0 to 1, and a short status."""


def silent(done: float, status: str) -> None:
    """The default callback, which shows nothing."""
