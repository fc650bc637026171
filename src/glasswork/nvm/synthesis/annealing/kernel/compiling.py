"""How the kernel's functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba.extending import register_jitable

from glasswork.core.jit import jit

F = TypeVar("F", bound=Callable[..., Any])

# No reference counts, and no zero checks. Numba has no public switch for the first, and with
# reference counts the search takes 24 million ticks a second in place of 40.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def entry(function: F) -> F:
    """For functions that Python calls."""
    return jit(**_OPTIONS)(function)


def compiled(function: F) -> F:
    """For functions that only compiled code calls."""
    register_jitable(**_OPTIONS)(function)
    return function


def inlined(function: F) -> F:
    """Like `compiled`, for functions that are small or in the innermost loop."""
    register_jitable(forceinline=True, **_OPTIONS)(function)
    return function
