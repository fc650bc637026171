"""Numba, set up in one way for every compiled loop."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def jit(**options: Any) -> Callable[[F], F]:
    """`numba.njit` that releases the GIL, and caches wherever a folder can be written.

    Numba caches beside the source or else in the user's cache folder, and raises if both are
    read-only. It notices edits to a function's own file only, not to the files that it calls into.
    """

    def compiled(function: F) -> F:
        try:
            return cast(F, numba.njit(function, nogil=True, cache=True, **options))
        except RuntimeError:
            return cast(F, numba.njit(function, nogil=True, **options))

    return compiled
